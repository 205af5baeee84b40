"""The three pipes among the rest of spaCy: saved, pickled, sourced, in other processes and threads."""

import io
import json
import os
import pickle
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import DocBin

from spacy_moodlex.core.errors import MoodlexError

TEXTS = ["I’m not happy, I'm TERRIFIED!", "", "the", "so tired of waiting 😭", "What a lovely surprise"]
NAMES = ("valence", "arousal", "emotions", "emotion_labels", "moods", "mood_pattern")


def format_scores(docs):
    return repr([[doc._.get(name) for name in NAMES] for doc in docs])


def run(code, *arguments, **options):
    process = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, encoding="utf-8", **options)
    assert process.returncode == 0, process.stderr
    return process.stdout.strip()


def source_pipes(source, nlp):
    for name in source.pipe_names:
        nlp.add_pipe(name, source=source)
    return nlp


def test_a_blank_pipeline_and_the_command_line_load_nothing_heavy():
    code = "import spacy, sys, spacy_moodlex.cli; spacy.blank('en'); print(*{m.split('.')[0] for m in sys.modules})"
    loaded = set(run(code).split())
    assert "spacy_moodlex" in loaded and not loaded & {"numba", "sklearn", "matplotlib", "pandas", "pyarrow", "scipy"}


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_fresh_process_and_its_children(fitted, fitted_path, method):
    code = (
        f"import multiprocessing, spacy, sys; multiprocessing.set_start_method({method!r});"
        f"docs = spacy.load(sys.argv[1]).pipe({TEXTS!r}, n_process=2, batch_size=2);"
        f"print([[doc._.get(name) for name in {NAMES!r}] for doc in docs])"
    )
    assert run(code, fitted_path) == format_scores(fitted.pipe(TEXTS))


@pytest.mark.parametrize(
    "copy",
    [
        lambda nlp: pickle.loads(pickle.dumps(nlp)),
        lambda nlp: spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes()),
        lambda nlp: source_pipes(nlp, spacy.blank("en")),
    ],
    ids=["pickle", "bytes", "sourced"],
)
def test_copies_score_alike(fitted, copy):
    assert format_scores(copy(fitted).pipe(TEXTS)) == format_scores(fitted.pipe(TEXTS))


def test_inside_a_trained_pipeline(fitted):
    if not os.environ.get("MOODLEX_SPACY_MODEL"):
        pytest.skip("set MOODLEX_SPACY_MODEL to en_core_web_sm's name or directory")
    nlp = source_pipes(fitted, spacy.load(os.environ["MOODLEX_SPACY_MODEL"]))
    nlp.add_pipe("merge_noun_chunks")
    assert format_scores(nlp.pipe(TEXTS)) == format_scores(fitted.pipe(TEXTS))
    first, second = nlp("The storm was dreadful. Then we had a lovely dinner.").sents
    assert first._.valence < 4 < 6 < second._.valence


def test_memory_zones_and_threads_leave_the_model_unchanged(fitted, sample):
    before, texts = (
        [pipe.to_bytes() for _, pipe in fitted.pipeline],
        [f"{text} zq{i}" for i, text in enumerate(sample[0])],
    )
    with fitted.memory_zone():
        expected = [format_scores([doc]) for doc in fitted.pipe(texts)]
    docs = list(fitted.tokenizer.pipe(texts))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda doc: format_scores([fitted(doc)]), docs)) == expected
    assert [pipe.to_bytes() for _, pipe in fitted.pipeline] == before


def test_an_install_with_nowhere_to_write(nlp, root, tmp_path):
    shutil.copytree(root / "spacy_moodlex", tmp_path / "spacy_moodlex", ignore=shutil.ignore_patterns("__pycache__"))
    # Permissions do not stop root, but a file where a directory is expected does.
    for directory in [*tmp_path.glob("spacy_moodlex/**/")]:
        (directory / "__pycache__").touch()
    (tmp_path / "home").touch()
    nowhere = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(tmp_path / "home/cache"))
    code = "import spacy; nlp = spacy.blank('en'); nlp.add_pipe('moodlex_anew'); print(nlp('joy')._.valence)"
    assert float(run(code, cwd=tmp_path, env=os.environ | nowhere)) == nlp("joy")._.valence


@given(st.lists(st.text(), max_size=3))
def test_any_text_goes_through_all_three_and_a_docbin(fitted, texts):
    docs = list(fitted.pipe(texts))
    stored = DocBin().from_bytes(DocBin(docs=docs, store_user_data=True).to_bytes())
    assert format_scores(stored.get_docs(fitted.vocab)) == format_scores(docs) == format_scores(map(fitted, texts))


@pytest.mark.parametrize("name", ["moodlex_anew", "moodlex_ealda", "moodlex_moods"])
def test_damaged_and_newer_files(fitted, name, tmp_path):
    data, pipe = fitted.get_pipe(name).to_bytes(), spacy.blank("en").add_pipe(name)
    middle = len(data) // 2
    for bad in (b"", data[:middle], data[:middle] + bytes(8) + data[middle + 8 :], pickle.dumps({})):
        with pytest.raises(MoodlexError, match=f"{name}.*damaged"):
            pipe.from_bytes(bad)
    with pytest.raises(MoodlexError, match="damaged"):
        pipe.from_disk(tmp_path)
    newer = io.BytesIO()
    np.savez(newer, **{"header.json": np.frombuffer(json.dumps({"format": 99}).encode(), np.uint8)})
    with pytest.raises(MoodlexError, match=r"format 99.*upgrade"):
        pipe.from_bytes(newer.getvalue())
