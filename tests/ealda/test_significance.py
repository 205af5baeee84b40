"""A fit learns what exceeds chance, and nothing else."""

import numpy as np
import pytest
import spacy
from sklearn.metrics import roc_auc_score

from spacy_moodlex.core.metrics import estimate_macro_auc, tune_thresholds
from spacy_moodlex.ealda import load_general_lexicon

GENERAL = load_general_lexicon("en")
PLAIN_WORDS = (  # noqa: SIM905
    "valve report pipe table meter cable sheet panel bolt frame gauge hose plate shelf wire tube lever switch motor "
    "filter bracket column file binder page chart label crate box pallet rail beam duct flange gasket nozzle"
).split()
EMOTION_WORDS = {"anger": ["angry", "furious"], "fear": ["scared", "afraid"], "joy": ["happy", "delighted"]}


def fit_lexicon(texts, **options):
    return spacy.blank("en").add_pipe("moodlex_ealda").fit(texts, n_chains=1, n_sweeps=10, **options).lexicon


def make_plain_posts(n_posts, seed):
    return [" ".join(words) for words in np.random.default_rng(seed).choice(PLAIN_WORDS, (n_posts, 6))]


def add_emotion_words(posts, emotions):
    return [
        f"{post} {EMOTION_WORDS[emotion][i % 2]}" for i, (post, emotion) in enumerate(zip(posts, emotions, strict=True))
    ]


def assert_same_lexicon(lexicon, expected):
    assert lexicon.words == expected.words
    for field in ("probabilities", "alpha", "thresholds"):
        np.testing.assert_allclose(getattr(lexicon, field), getattr(expected, field), atol=1e-6)


@pytest.mark.parametrize(
    "texts",
    [
        make_plain_posts(600, 0),
        add_emotion_words(make_plain_posts(600, 1), np.random.default_rng(1).choice(list(EMOTION_WORDS), 600)),
        ["so happy today", "the valve made me sad", "what a report"],
        ["zorp", "blick", "the"],
    ],
    ids=["emotionless", "independent emotions", "three posts", "no known word"],
)
def test_a_corpus_without_associations_leaves_the_general_lexicon_unchanged(texts, caplog):
    lexicon = fit_lexicon(texts)
    assert_same_lexicon(lexicon, GENERAL)
    assert not lexicon.report["adapted"] and not any(lexicon.report["learned_words"].values())
    assert "Nothing was learned from this corpus" in caplog.text


def test_only_the_planted_association_is_learned():
    emotions = np.random.default_rng(0).choice(list(EMOTION_WORDS), 600)
    posts = add_emotion_words(make_plain_posts(600, 0), emotions)
    posts = [f"{post} zorp" if emotions[i] == "fear" and i % 3 == 0 else post for i, post in enumerate(posts)]
    lexicon = fit_lexicon(posts)
    assert {emotion: words for emotion, words in lexicon.report["learned_words"].items() if words} == {"fear": ["zorp"]}
    top_emotions = lexicon.get_top_emotions()
    assert lexicon.emotions[top_emotions[lexicon.words.index("zorp")]] == "fear"
    rows = [GENERAL.words.index(word) for word in PLAIN_WORDS if word in GENERAL.words]
    assert (top_emotions[rows] == GENERAL.get_top_emotions()[rows]).all()


@pytest.mark.parametrize("seed", range(3))
def test_random_tags_change_nothing(sample, seed, caplog):
    tags = np.random.default_rng(seed).choice(GENERAL.emotions, len(sample[0])).tolist()
    assert_same_lexicon(fit_lexicon(sample[0], labels=tags), fit_lexicon(sample[0]))
    assert "The tags were not used" in caplog.text


def test_random_custom_tags_give_no_word_an_emotion(sample):
    tags = np.random.default_rng(0).choice(["red", "green", "blue"], len(sample[0])).tolist()
    lexicon = fit_lexicon(sample[0], labels=tags)
    assert not lexicon.report["adapted"] and not np.nan_to_num(lexicon.probabilities).any()


def test_few_labels_keep_every_general_emotion_and_neutral_is_none_of_them():
    emotions = [*EMOTION_WORDS] * 10
    posts = add_emotion_words(make_plain_posts(30, 0), emotions) + make_plain_posts(10, 1)
    lexicon = fit_lexicon(posts, labels=emotions + ["neutral", "None"] * 5)
    assert lexicon.emotions == GENERAL.emotions
    assert not any(lexicon.report["tag_weights"].values())  # the general lexicon already ranks these posts correctly
    np.testing.assert_allclose(lexicon.probabilities, GENERAL.probabilities, atol=1e-6)


def test_auc_and_its_standard_error_match_the_bootstrap():
    rng = np.random.default_rng(0)
    labels = (rng.random(300) < 0.3).astype(float)
    scores = (labels + rng.normal(size=300)).round(1)
    estimate = estimate_macro_auc(np.append(labels, np.nan)[:, None], np.append(scores, 9)[:, None])
    resampled = [roc_auc_score(labels[rows], scores[rows]) for rows in rng.integers(300, size=(200, 300))]
    assert estimate.value == pytest.approx(roc_auc_score(labels, scores))
    assert estimate.standard_error == pytest.approx(np.std(resampled), rel=0.15)


def test_a_threshold_moves_from_its_default_as_positives_accumulate():
    targets, scores, default = np.array([[1.0], [0]]), np.array([[0.3], [0.1]]), np.array([0.6])
    assert tune_thresholds(targets, scores, default)[0] > 0.55
    assert tune_thresholds(targets.repeat(500, 0), scores.repeat(500, 0), default)[0] == pytest.approx(0.2, abs=0.01)
