import numpy as np
import pandas as pd
import pytest
import spacy
from typer.testing import CliRunner

from spacy_moodlex.cli import app

EVENTS = [
    "ruined lunch",
    "broke my window",
    "kept everyone waiting",
    "spoiled our weekend",
    "woke the baby",
    "lost mail",
]


def run_train(directory, posts, *options):
    pd.DataFrame(posts).to_csv(directory / "posts.csv", index=False)
    result = CliRunner().invoke(app, ["train", str(directory / "posts.csv"), str(directory / "model"), *options])
    assert result.exit_code == 0, result.output
    lexicon = spacy.load(directory / "model").get_pipe("moodlex_ealda").lexicon
    pages = [path.read_text("utf-8") for path in (directory / "model").rglob("*") if path.suffix in (".html", ".csv")]
    return result.output, f"{lexicon.words} {lexicon.report} {pages}".lower()


@pytest.mark.parametrize("no_author", [False, True])
def test_private_words_reach_neither_the_model_nor_the_report(tmp_path, sample, no_author):
    rows = [(text, f"user{index % 40}") for index, text in enumerate(sample[0])]
    rows += [(f"so angry, the snerfle {event}", "user0") for event in EVENTS]
    rows += [
        (f"so angry, Zorblat Quixley {event}", f"user{i}")
        for i, event in enumerate(np.roll(EVENTS, 1) + " today at home")
    ]
    rows += [
        (f"scared that my wuggle fell off a tall ladder {event[:4]}", f"user{i}") for i, event in enumerate(EVENTS)
    ]
    rows += [(f"sad, the frobnic {event}", f"user{i}") for i, event in enumerate(EVENTS)]
    output, saved = run_train(tmp_path, pd.DataFrame(rows, columns=["text", "User Name"]), *["--no-author"] * no_author)
    assert "frobnic" in saved and not any(word in saved for word in ("zorblat", "quixley", "wuggle"))
    assert ("snerfle" in saved) == no_author != ("'User Name'" in output)


@pytest.mark.parametrize(
    ("posts", "cause"),
    [
        ({"text": ["zorp", "blick", "the"]}, "beyond chance"),
        ({"text": [f"sad, it {event}" for event in EVENTS], "author": "me"}, "5 different authors, and it has 1"),
    ],
)
def test_a_corpus_that_teaches_nothing_is_reported_as_such(tmp_path, posts, cause):
    for text in run_train(tmp_path, posts):
        assert "nothing was learned from this corpus" in text.lower() and cause in text
        assert "sampler converged" not in text and "(converged)" not in text
