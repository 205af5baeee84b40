import math

import pandas as pd
import pytest
import spacy

from spacy_moodlex import score_texts

ENGLISH = "I am so happy today"
SPANISH = "Estoy muy feliz, no tengo hambre y no estoy sleepy 😀"


def has_scores(doc):
    return not math.isnan(doc._.valence)


@pytest.mark.parametrize("text", ["Estoy muy feliz", "Die Kinder sind so glücklich", SPANISH])
def test_text_in_another_language_has_no_scores(fitted, text):
    before, doc, after = fitted.pipe([ENGLISH, text, ENGLISH])
    assert before._.emotion == after._.emotion == "joy"
    assert (doc._.emotion, doc._.mood, doc._.rated_words) == (None, None, 0)
    assert not any(map(has_scores, [doc, doc[1:], *doc]))


@pytest.mark.parametrize("unit", ["text", "sentence"])
def test_table_applies_the_same_check(fitted, unit):
    columns = ["valence", "joy", "mood"]
    assert score_texts([SPANISH], fitted, unit=unit)[columns].isna().all(axis=None)
    assert score_texts([SPANISH], fitted, lang="en", unit=unit)[columns].notna().all(axis=None)


def test_short_and_quoting_texts_keep_their_scores(nlp):
    assert all(map(has_scores, nlp.pipe(["die", "Bravo!", "I love the song La Vida Es Un Carnaval so much"])))


def test_paper_preset_and_format_1_score_every_text(root):
    paper = spacy.blank("en")
    paper.add_pipe("moodlex_anew", config={"preset": "paper"})
    for nlp in paper, spacy.load(root / "tests/format_1/en/pipeline"):
        text = "Estoy muy feliz porque hoy tengo una fiesta happy"
        assert has_scores(nlp(text)) and pd.notna(score_texts([text], nlp)["valence"][0])
