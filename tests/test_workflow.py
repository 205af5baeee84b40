import csv
import html
import io
import json
import os
import shutil
import subprocess
import sys
import zipfile

import numpy as np
import pytest
import spacy
import srsly
from spacy.tokens import DocBin
from weasel.util import get_checksum

from spacy_moodlex.io import open_corpus

TEXTS = ["I am not happy, just furious!", "Thank you all so much", "Alone again tonight"]
HANDLE, ADDRESS, RARE, COMMON = "@quenbyfox", "quenby@example.org", "zorblax", "flumbered"
SCORE = "[[doc._.valence, doc._.arousal, doc._.emotions, doc._.moods] for doc in nlp.pipe(texts)]"


# spaCy's CLI as it runs on Windows: weasel splits commands in shlex's non-POSIX mode, and Typer expands globs.
WINDOWS_CLI = """
import os, types, typer.core, weasel.util.commands, spacy.cli, spacy_moodlex.cli.windows
weasel.util.commands.is_windows = True
typer.core.os = spacy_moodlex.cli.windows.os = types.SimpleNamespace(**vars(os) | {"name": "nt", "sep": chr(92)})
spacy.cli.setup_cli()
"""


def run_workflow(project, command, windows=False, **variables):
    options = [part for name, value in variables.items() for part in (f"--vars.{name}", str(value))]
    launcher = ["-c", WINDOWS_CLI] if windows else ["-m", "spacy"]
    command = [sys.executable, *launcher, "project", "run", command, str(project), *options]
    environment = os.environ | {"PWD": str(project.parents[1])}
    return subprocess.run(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8")


def copy_project(root, base_directory):
    shutil.copytree(root / "configs", base_directory / "configs")
    outputs = shutil.ignore_patterns("assets", "corpus", "training", "metrics", "packages", "project.lock")
    return shutil.copytree(root / "projects/moodlex", base_directory / "projects/moodlex", ignore=outputs)


def read_cats(path):
    return {doc.text: doc.cats for doc in DocBin().from_disk(path).get_docs(spacy.blank("en").vocab)}


@pytest.fixture(scope="module")
def base_directory(tmp_path_factory):
    return tmp_path_factory.mktemp("workflow") / "Zoë's files"


@pytest.fixture(scope="module")
def project(root, base_directory, sample):
    """A run as on Windows, on the sample, with other column names, ratings, and text that must stay private."""
    project = copy_project(root, base_directory)
    rows = [
        [text, mood, 7 if mood in ("happy", "excited") else 3, "private" if mood == "scared" else "public"]
        for text, mood in zip(*sample, strict=True)
    ]
    for i, row in enumerate(row for row in rows if row[1] == "angry"):
        row[0] += f" {COMMON} {HANDLE} {ADDRESS}" + f" {RARE}" * (i < 3)
    with (base_directory / "my posts.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["My Post", "Feeling", "Valence", "security"], *rows])
    result = run_workflow(project, "all", windows=True, corpus="my posts.csv", text="My Post", label="Feeling")
    assert result.returncode == 0, result.stdout
    return project


@pytest.fixture(scope="module")
def wheel(project):
    (path,) = project.glob("packages/**/*.whl")
    with zipfile.ZipFile(path) as archive:
        yield archive


def test_reports_and_scores(project):
    for name in ("lexicon/report.html", "lexicon.examples.html", "moods/report.html", "moods/patterns.json"):
        assert (project / "training" / name).stat().st_size
    scores = json.loads((project / "metrics/scores.json").read_bytes())
    assert set(scores["emotions_per_type"]["joy"]) == set("prf")
    assert scores["emotions_auc_per_type"]["joy"] > 0.5 and scores["valence_r"] > 0 and scores["mood_acc"] > 1 / 16
    assert "arousal_r" not in scores


def test_private_posts_are_not_quoted(project, sample):
    page = html.unescape((project / "training/lexicon.examples.html").read_text("utf-8"))
    quoted_moods = {mood for text, mood in zip(*sample, strict=True) if text in page}
    assert "scared" in sample[1] and quoted_moods and "scared" not in quoted_moods


def test_globs_and_backslashes_on_windows(root, tmp_path):
    project = copy_project(root, tmp_path)
    for index, text in enumerate(TEXTS):
        (project / f"part-{index}.jsonl").write_text(json.dumps({"text": text, "user_id": index}))
    emotions = "..\\moodlex\\emotions.yml"
    result = run_workflow(project, "convert", windows=True, corpus=project / "part-*", emotions=emotions, held_out=0)
    assert result.returncode == 0, result.stdout
    (batch,) = open_corpus(project / "corpus/moods/train.spacy").iter_batches()
    assert batch.to_pydict() == {"text": TEXTS, "author": ["0", "1", "2"]}
    command = [sys.executable, "-c", WINDOWS_CLI, "moodlex", "annotate", "part-*", "out.csv", "--workers", "1"]
    assert "Wrote 3 rows" in subprocess.check_output(command, cwd=project, text=True)


def test_asset_checksums_match_the_public_data(root, data_dir):
    assets = srsly.read_yaml(root / "projects/moodlex/project.yml")["assets"]
    files = [*data_dir.glob("goemotions/*"), *data_dir.glob("glasgow/*.csv")]
    assert {asset["checksum"] for asset in assets if "checksum" in asset} == set(map(get_checksum, files))


def test_held_out_posts_are_not_fitted(project, sample):
    train, dev = (read_cats(project / f"corpus/moods/{part}.spacy") for part in ("train", "dev"))
    assert len(train) + len(dev) == len(sample[0]) and dev and not train.keys() & dev.keys()
    nlp = spacy.load(project / "training/pipeline")
    assert nlp.get_pipe("moodlex_ealda").lexicon.report["n_posts"] == len(train)
    assert nlp.get_pipe("moodlex_moods").result.n_posts == len(train)


def test_the_wheel_gives_the_scores_from_before_packaging(project, wheel, tmp_path):
    wheel.extractall(tmp_path)
    code = f"import json, spacy; nlp = spacy.load('en_moodlex_lexicon'); texts = {TEXTS}; print(json.dumps({SCORE}))"
    packaged = json.loads(subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path))
    lexicon, moods = (spacy.load(project / "training" / name) for name in ("lexicon", "moods/model"))
    expected = [
        [(doc := lexicon(text))._.valence, doc._.arousal, doc._.emotions, moods(text)._.moods] for text in TEXTS
    ]
    assert packaged == expected


def test_the_wheel_leaks_nothing(wheel, base_directory, sample):
    parts = [wheel.read(name) for name in wheel.namelist()]
    for name in (name for name in wheel.namelist() if name.endswith(".npz")):
        parts += [array.tobytes() for array in np.load(io.BytesIO(wheel.read(name))).values()]
    content = b"\n".join(parts).decode("utf-8", "ignore").lower()
    assert COMMON in content  # so the search does see the learned words
    secrets = [RARE, "quenby", "example.org", base_directory.parent.name, "my posts", "training/", "<html", *sample[0]]
    assert [secret for secret in secrets if secret.lower() in content] == []


def test_the_wheel_accepts_later_releases_and_names_its_norms(wheel):
    metadata = wheel.read("en_moodlex_lexicon-0.1.0.dist-info/METADATA").decode().splitlines()
    requirements = [line.replace(" ", "") for line in metadata if line.startswith("Requires-Dist")]
    assert requirements == ["Requires-Dist:spacy-moodlex>=0.2.0"]
    norms = json.loads(wheel.read("en_moodlex_lexicon/meta.json"))["norms"]["moodlex_anew"]
    assert "estimated" in norms["source"] and "MIT" in norms["terms"]


def test_own_norms_need_consent_and_the_new_wheel_replaces_the_old(project, tmp_path):
    copy = shutil.copytree(project, tmp_path / "project")
    (tmp_path / "mine.csv").write_text("word,valence,arousal\nhappy,8.5,6\nsad,1.5,4\n")
    nlp = spacy.load(copy / "training/pipeline")
    nlp.get_pipe("moodlex_anew").load_norms(tmp_path / "mine.csv", scale=(1, 9))
    nlp.to_disk(copy / "training/pipeline")

    refused = run_workflow(copy, "package", version="2.0.0")
    assert refused.returncode and "mine.csv" in refused.stdout and "--vars.may_share_norms true" in refused.stdout
    assert "Traceback" not in refused.stdout and not list(copy.glob("packages/*2.0.0*"))
    assert run_workflow(copy, "package", version="2.0.0", may_share_norms="true").returncode == 0
    assert [path.name for path in copy.glob("packages/**/*.whl")] == ["en_moodlex_lexicon-2.0.0-py3-none-any.whl"]


def test_a_corpus_without_tags_drops_the_earlier_moods(project, tmp_path):
    copy = shutil.copytree(project, tmp_path / "project")
    (copy / "posts.tsv").write_text("".join(f"{i}\t{text}\n" for i, text in enumerate(TEXTS)))
    for command in ("convert", "moods"):
        assert run_workflow(copy, command, corpus="posts.tsv", layout="header=id,text", held_out=0).returncode == 0
    assert list(read_cats(copy / "corpus/emotions/train.spacy")) == TEXTS
    assert not (copy / "training/moods/model").exists()


def test_goemotions_keeps_its_tags_apart_from_the_emotions(root, tmp_path):
    project, data = copy_project(root, tmp_path), tmp_path / "go emotions"
    data.mkdir()
    (data / "emotions.txt").write_text("anger\nannoyance\njoy\nneutral\n")
    (data / "ekman_mapping.json").write_text('{"anger": ["anger", "annoyance"], "joy": ["joy"]}')
    (data / "train.tsv").write_text('"Yes\t2\ta\nNo\t0\tb\n')
    (data / "dev.tsv").write_text("Yes and no\t0,2\tc\n")
    (data / "test.tsv").write_text("Ugh\t1\td\nA table\t3\te\n")
    result = run_workflow(project, "convert-goemotions", goemotions="../../go emotions")
    assert result.returncode == 0, result.stdout
    assert list(read_cats(project / "corpus/moods/train.spacy")) == ['"Yes', "No", "Yes and no"]
    assert read_cats(project / "corpus/moods/dev.spacy") == {"Ugh": {"annoyance": 1}, "A table": {"neutral": 1}}
    emotions = read_cats(project / "corpus/emotions/dev.spacy")
    assert emotions == {"Ugh": {"anger": 1, "joy": 0}, "A table": {"anger": 0, "joy": 0}}
