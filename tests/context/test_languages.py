"""The bundled tables of the languages other than English. The sentences are model-written."""

import numpy as np
import pytest
import spacy

from spacy_moodlex import explain_scores, score_texts
from spacy_moodlex.data import list_languages, load_json, load_tables
from spacy_moodlex.text.encoder import load_bundled_encoder


def test_the_bundled_languages():
    assert " ".join(list_languages()) == "ar de en es fr hi id it ja nl pl pt ro ru sv tr uk zh"


@pytest.mark.parametrize("language", list_languages())
def test_most_seeds_have_their_emotion(language):
    pairs = [(seed, emotion) for emotion, seeds in load_json(language, "seeds").items() for seed in seeds]
    seeds, emotions = zip(*pairs, strict=True)
    assert (score_texts(seeds, lang=language).emotion == list(emotions)).mean() >= 0.8
    tables = load_tables(language)
    assert np.isnan(tables.norms[tables.protected]).all() and np.isnan(tables.probabilities[tables.protected]).all()


@pytest.mark.parametrize(
    "language, pleasant, negated",
    [
        ("de", "Der Garten gefällt mir", "Der Garten gefällt mir nicht"),
        ("es", "Me gusta el jardín", "No me gusta el jardín"),
        ("fr", "Elle est contente du jardin", "Elle n'est pas contente du jardin"),
        ("tr", "Bahçeyi sevdim", "Bahçeyi sevmedim"),
        ("ru", "Мне нравится сад", "Мне не нравится сад"),
        ("zh", "我喜欢这个花园", "我不喜欢这个花园"),
        ("ja", "庭は楽しい", "庭は楽しくない"),
    ],
)
def test_negation(language, pleasant, negated):
    valences = score_texts([negated, pleasant], lang=language).valence
    assert valences[0] < 5 < valences[1]


@pytest.mark.parametrize(
    "language, spelling, normal_form",
    [("de", "SPASS", "Spaß"), ("tr", "KIRGIN", "kırgın"), ("tr", "İYİ", "iyi"),
     ("ar", "سَعِيد", "سعيد"), ("zh", "開心", "开心")],
)  # fmt: skip
def test_case_and_spelling_follow_the_language(language, spelling, normal_form):
    encoder = load_bundled_encoder(language)
    assert encoder.normalize_entry(spelling) == encoder.normalize_entry(normal_form) in load_tables(language).words


def test_chinese_is_read_as_words_on_their_characters():
    nlp = spacy.blank("zh")
    nlp.add_pipe("moodlex_anew")
    doc = nlp("今天ok，我很高兴！")
    assert {"text": "高兴", "start": 7, "end": 9}.items() <= explain_scores(doc)["terms"][-1].items()
    assert doc[7:9].as_doc(copy_user_data=True)._.valence == doc[7]._.valence > 7


@pytest.mark.parametrize(
    "text, negated", [("wir freuen uns nicht", ["freuen"]), ("der schöne Tag war nicht lang", ["lang"])]
)
def test_a_trailing_negator_applies_where_no_content_follows(text, negated):
    words = load_bundled_encoder("de").encode_texts([text]).words
    assert [word[1:] for word in words if word.startswith("¬")] == negated
