"""What was stored in format 1 opens with the same scores. Never remake these files: migrate them on loading.

Commit 2fa886b fitted both pipelines to the model-written samples, the German one with invented norms.
"""

import json
from pathlib import Path

import pytest
import spacy
from spacy.tokens import DocBin

FIXTURE_DIRECTORY = Path(__file__).with_name("format_1")
NUMBERS = ("valence", "arousal", "dominance", "emotionality")


def get_scores(doc):
    """Every attribute of the Doc and its tokens, under flat keys."""
    flat = {name: doc._.get(name) for name in ("rated_words", "coverage", "mood", "mood_pattern")}
    flat |= {"labels": " ".join(doc._.emotion_labels)} | {f"mood {name}": p for name, p in doc._.moods.items()}
    for index, part in [("doc", doc), *enumerate(doc)]:
        values = {name: part._.get(name) for name in (*NUMBERS, "emotion")} | part._.emotions
        flat |= {f"{index} {name}": value for name, value in values.items()}
    return flat | {f"{token.i} negated": token._.negated for token in doc}


@pytest.mark.filterwarnings(r"ignore:\[W095\]")  # spaCy's, of its own version
@pytest.mark.parametrize("language", ["de", "en"])
def test_the_pipeline_and_the_docs_keep_their_scores(language):
    directory = FIXTURE_DIRECTORY / language
    nlp, expected = spacy.load(directory / "pipeline"), json.loads((directory / "scores.json").read_text("utf-8"))
    stored = list(DocBin().from_disk(directory / "docs.spacy").get_docs(nlp.vocab))
    assert [doc.text for doc in stored] == list(expected)
    for doc in (*stored, *nlp.pipe(expected)):
        assert get_scores(doc) == pytest.approx(expected[doc.text], abs=1e-6, nan_ok=True)
