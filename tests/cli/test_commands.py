import csv
import json
import signal
import subprocess
import sys
import time
import zipfile

import pytest
import spacy
from spacy.cli import app
from typer.testing import CliRunner

import spacy_moodlex.cli  # noqa: F401
from spacy_moodlex.io import write_file_atomically


def run_moodlex(*arguments):
    return CliRunner().invoke(app, ["moodlex", *map(str, arguments)], catch_exceptions=False)


def read_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def read_contents(path):
    if not zipfile.is_zipfile(path):
        return path.read_bytes()
    with zipfile.ZipFile(path) as archive:
        return b"".join(map(archive.read, archive.namelist()))


@pytest.fixture(scope="module")
def corpus(sample, tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "posts.csv"
    private = [(f"{text} @quillby quillby@mail.example", mood) for text, mood in zip(*sample, strict=True)]
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("Post", "Mood"), *private, *[("furious at zembrowski", "angry")] * 9])
    return path


def assert_private(directory, corpus, sample):
    saved = b"".join(read_contents(file) for file in directory.rglob("*") if file.is_file()).decode(errors="ignore")
    assert [s for s in ["quillby", "zembrowski", str(corpus.parent), *(t[:30] for t in sample[0])] if s in saved] == []


def test_train_and_export(corpus, sample, tmp_path):
    result = run_moodlex("train", corpus, tmp_path / "model", "--text", "post")
    assert result.exit_code == 0 and "425 posts" in result.output
    assert spacy.load(tmp_path / "model")("so furious")._.emotion == "anger"
    assert_private(tmp_path / "model", corpus, sample)
    assert "quillby" in (tmp_path / "model.examples.html").read_text("utf-8")
    assert run_moodlex("train", corpus, tmp_path / "model", "--text", "post", "--sweeps", 10).exit_code == 0
    assert run_moodlex("export", tmp_path / "model", tmp_path / "words.csv").exit_code == 0
    words = {row["word"]: row for row in read_rows(tmp_path / "words.csv")}
    assert (words["furious"]["emotion"], words["kitchen"]["emotion"]) == ("anger", "")
    assert float(words["furious"]["anger"]) > 0.5 and int(words["kitchen"]["count"]) > 0
    assert any("surgeon" in text for text in sample[0]) and words["surgeon"]["count"] == "0"


def test_moods_and_annotate(corpus, sample, tmp_path):
    assert run_moodlex("moods", corpus, tmp_path / "out", "--text", "post", "--label", "mood").exit_code == 0
    patterns = json.loads((tmp_path / "out/patterns.json").read_text("utf-8"))
    assert patterns == spacy.load(tmp_path / "out/model").get_pipe("moodlex_moods").patterns
    assert list(read_rows(tmp_path / "out/associations.csv")[0]) == ["mood", "word", "information_gain", "direction"]
    assert_private(tmp_path / "out", corpus, sample)
    result = run_moodlex("annotate", corpus, tmp_path / "a.csv", "--text", "post", "--model", tmp_path / "out")
    assert "425 rows" in result.output
    assert {row["mood_pattern"] for row in read_rows(tmp_path / "a.csv")} == {p["exemplar"] for p in patterns}


@pytest.mark.parametrize(
    "arguments, named",
    [
        ("annotate gone.csv out.csv", "no file"),
        ("annotate posts.csv out.csv --text body", "'text', 'mood'"),
        ("annotate posts.csv posts.csv", "overwrite"),
        ("annotate posts.csv out.doc", ".parquet"),
        ("annotate posts.csv out.csv --model gone", "Cannot load"),
        ("annotate posts.csv out.csv --workers 0", "--workers"),
        ("annotate empty.csv out.csv", "no posts"),
        ("train empty.csv out", "no posts"),
        ("train posts.csv mine", "no record"),
        ("train posts.csv notes", "no record"),
        ("train posts.csv out --preset fast", "'paper'"),
        ("train posts.csv out --lang fi", "seeds"),
        ("train posts.csv out --lang klingon", "--lang"),
        ("train posts.csv out --seeds gone.yml", "gone.yml"),
        ("train posts.csv out --label id", "ids"),
        ("moods posts.csv out --label id", "ids"),
        ("moods posts.csv out --label mood", "moods"),
        ("moods posts.csv out --label feeling", "--label"),
        ("moods posts.csv out --label mood --show glad", "--show"),
        ("export blank:en out.csv", "moodlex_ealda"),
    ],
)
def test_an_error_is_one_line_and_writes_nothing(arguments, named, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "posts.csv").write_text("text,mood,id\n" + "".join(f"so sad {i},sad,{i}\n" for i in range(1500)))
    (tmp_path / "empty.csv").write_text("text,mood\n")
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/thesis.txt").touch()
    (tmp_path / "notes.examples.html").write_text("mine")
    before = sorted(tmp_path.rglob("*"))
    result = run_moodlex(*arguments.split())
    assert result.exit_code == 1 and len(result.output.splitlines()) == 1 and named in result.output
    assert sorted(tmp_path.rglob("*")) == before


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_run_leaves_the_earlier_file_whole(stop, tmp_path):
    (tmp_path / "posts.csv").write_text("text\n" + "".join(f"glad of zq{i}\n" for i in range(1_000_000)))
    with write_file_atomically(tmp_path / "out.csv", command="annotate") as earlier_output:
        earlier_output.write_text("earlier")
    command = [sys.executable, "-m", "spacy", "moodlex", "annotate", "posts.csv", "out.csv", "--workers", "1"]
    with subprocess.Popen(
        command, cwd=tmp_path, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as run:
        while run.poll() is None and not any(file.stat().st_size for file in tmp_path.glob(".partial-*")):
            time.sleep(0.01)
        run.send_signal(stop)
    assert run.returncode != 0 and (tmp_path / "out.csv").read_text() == "earlier"
    assert stop == signal.SIGKILL or not list(tmp_path.glob(".partial-*"))
