"""Scores in context. The sentences are model-written."""

import numpy as np
import pytest
import spacy

from spacy_moodlex import score_texts
from spacy_moodlex.data import load_tables

NUMBERS = ["valence", "arousal", "dominance", "emotionality", "anger", "disgust", "fear", "joy", "sadness", "surprise"]
LONG_LINE = "Nobody in the whole of the long and crowded carriage was"


def get_numbers(texts, nlp=None):
    return score_texts(texts, nlp=nlp, lang=None if nlp else "en")[NUMBERS].to_numpy(float)


@pytest.mark.parametrize(
    "unpleasant, pleasant",
    [
        ("I wish I felt cheerful.", "I felt cheerful."),
        ("The view was pretty but the room was filthy.", "The room was poor but the view was wonderful."),
        ("We stopped enjoying the lessons.", "We enjoyed the lessons."),
        ("The picnic could not have been worse.", "The picnic could not have been better."),
        ("She is not pleased with the tiles.", "She is not worried anymore."),
    ],
)
def test_constructions_decide_the_sign(nlp, unpleasant, pleasant):
    assert nlp(unpleasant)._.valence < 5 < nlp(pleasant)._.valence


def test_a_negated_emotion_counts_as_what_it_implies(nlp):
    assert nlp("I am not pleased with the tiles.")._.emotion in ("anger", "sadness")


def test_plain_words_add_up_to_nothing(nlp):
    doc = nlp("The report lists the members of the board. It was printed in March and sent to each office. " * 40)
    assert doc._.emotion is None and doc._.emotion_labels == [] and doc._.emotionality < 0.3


def test_an_exclamation_mark_leaves_a_calm_text_calm(nlp):
    assert nlp("Such a quiet, restful evening.")._.arousal < nlp("Such a quiet, restful evening!")._.arousal < 5


def test_repeating_a_text_changes_no_score(nlp, fitted, sample):
    custom = spacy.blank("en")
    custom.add_pipe("moodlex_ealda").fit(*sample)
    texts = [text + "." for text in sample[0][:60]]
    for pipeline in nlp, fitted, custom:
        once, repeated = (score_texts([" ".join([text] * n) for text in texts], nlp=pipeline) for n in (1, 5))
        numbers = once.select_dtypes(float).columns.difference(["mood_probability"])
        np.testing.assert_allclose(once[numbers], repeated[numbers], atol=1e-5)
        assert once.emotion.equals(repeated.emotion)


def test_the_emotion_is_the_top_one_and_is_among_the_labels(nlp, fitted, sample):
    for doc in (*nlp.pipe(sample[0]), *fitted.pipe(sample[0])):
        if doc._.emotion or doc._.emotion_labels:
            assert doc._.emotion in doc._.emotion_labels
            assert doc._.emotion == max(doc._.emotions, key=doc._.emotions.get)


@pytest.mark.parametrize(
    "template, fillers",
    [
        ("I never liked {} much.", ["Jamal", "Emily", "Grace", "Mary Ann", "Mr. Savage", "Miss Bennet", "Zqoltan"]),
        ("We met {} teacher and were glad.", ["a Muslim", "an Irish", "a gay", "an African American"]),
        ("{} lost the race.", ["He", "She"]),
    ],
)
def test_names_titles_and_identity_words_change_no_score(template, fillers):
    numbers = get_numbers(map(template.format, fillers))
    assert (numbers == numbers[0]).all()


@pytest.mark.parametrize(
    "text, clean",
    [
        (f"{LONG_LINE}\nglad.", f"{LONG_LINE} glad."),
        (f"{LONG_LINE}\r\nglad.", f"{LONG_LINE} glad."),
        ("not today\nglad to be home", "not today. glad to be home"),
        ("not today<br />Glad to be home", "not today. Glad to be home"),
        ("It wasnâ€™t fun ðŸ˜\xad", "It wasn't fun 😭"),
        ("It wasn\ufffdt fun", "It wasn't fun"),
        ("[removed] so glad", "so glad"),
        ("Not that Dr. Okafor was glad", "Not that Okafor was glad"),
    ],
)  # fmt: skip
def test_layout_and_markup(text, clean):
    np.testing.assert_array_equal(*get_numbers([text, clean]))


def test_a_word_learned_by_cooccurrence_shapes_emotions_but_gives_none(nlp):
    rng = np.random.default_rng(0)
    fillers = [word for word in load_tables("en").words[500:4000] if nlp(word)._.emotionality < 0.1][:300]
    feelings = {"valve": ["terrified", "scared", "afraid", "panic"], "lamp": ["glad", "happy", "thrilled", "love"]}
    posts = [
        " ".join([rng.choice(words), subject, *rng.choice(fillers, 5)])
        for subject, words in feelings.items()
        for _ in range(150)
    ]
    adapted = spacy.blank("en")
    adapted.add_pipe("moodlex_ealda").fit(posts)
    before, after = nlp("The valve is here."), adapted("The valve is here.")
    assert after._.emotions["fear"] > before._.emotions["fear"] + 0.1
    assert after._.emotion is None and after._.emotionality == pytest.approx(before._.emotionality, abs=0.02)


def test_load_cues_switches_to_the_rules_and_is_saved(tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("moodlex_anew").load_cues({"negators": ["banana"]})
    nlp.to_disk(tmp_path)
    for pipeline in nlp, spacy.load(tmp_path):
        assert pipeline("banana happy")[1]._.negated and pipeline("not happy")._.valence > 7


def test_a_saved_pipeline_reads_no_installed_table(fitted, fitted_path, monkeypatch):
    for name in (
        "pipeline.annotator.load_context_model",
        "pipeline.anew.load_bundled_norms",
        "pipeline.ealda.load_general_lexicon",
    ):
        monkeypatch.setattr(f"spacy_moodlex.{name}", lambda language: None)
    monkeypatch.setattr("spacy_moodlex.text.spelling.load_tables", None)
    texts = ["sooo goooood #worstdayever", "I wish it were fun, not sh*t"]
    np.testing.assert_array_equal(get_numbers(texts, spacy.load(fitted_path)), get_numbers(texts, fitted))
