import numpy as np
import pandas as pd
import pytest
import spacy
from scipy.stats import pearsonr
from sklearn.metrics import f1_score, roc_auc_score
from typer.testing import CliRunner

from spacy_moodlex import MoodlexError, MoodlexWarning, validate
from spacy_moodlex.cli import app

TAGS = {"angry": "anger", "scared": "fear", "sad": "sadness", "happy": "joy", "excited": "Joy", "bored": "neutral"}
FILLERS = (
    "table meter cable sheet panel bolt frame gauge hose plate shelf wire tube lever switch motor beam duct crate box"
)


@pytest.fixture(scope="module")
def posts(sample_path):
    frame = pd.read_csv(sample_path)
    return frame.assign(emotion=frame.mood.map(TAGS))


def make_posts(keywords, seed=0):
    """Each post has one of `keywords` and plain words."""
    rows = np.random.default_rng(seed).choice(FILLERS.split(), (len(keywords), 4))
    return [f"the {a} {b} and the {keyword} {c} {d}" for keyword, (a, b, c, d) in zip(keywords, rows, strict=True)]


def test_current_metrics_match_scikit_learn_on_the_pipelines_output(posts, nlp):
    result, labelled = validate(posts, nlp, label="emotion"), posts.dropna()
    docs = list(nlp.pipe(labelled.text))
    assert result.details["n_texts"] == len(labelled) and result.details["group_kind"] == "authors"
    assert list(result.metrics.emotion) == ["anger", "fear", "joy", "sadness"] * 2
    for row in result.metrics.query("system == 'current'").itertuples():
        gold, scores = labelled.emotion.str.lower() == row.emotion, [doc._.emotions[row.emotion] for doc in docs]
        assert row.auc == pytest.approx(roc_auc_score(gold, scores))
        assert row.f1 == pytest.approx(f1_score(gold, [row.emotion in doc._.emotion_labels for doc in docs]))
        assert row.correlation == pytest.approx(pearsonr(gold * 1, scores)[0], abs=1e-5)
        assert row.f1_low < row.f1 < row.f1_high and row.auc_low <= row.auc <= row.auc_high
    worst = result.errors.iloc[0]
    assert worst.text == posts.text[worst.row - 1] and worst.score == pytest.approx(
        nlp(worst.text)._.emotions[worst.emotion]
    )


def test_tuning_learns_known_and_new_words_and_saves_no_name(tmp_path):
    keywords = ["layover", "zorp", "Quixley", "ticket", "cloud", "blick"] * 40
    frame = pd.DataFrame({"text": make_posts(keywords), "Is anger?": ["yes", "Y", "TRUE", "no", "0", "false"] * 40})
    frame.to_csv(tmp_path / "gold.csv")
    arguments = ["validate", str(tmp_path / "gold.csv"), str(tmp_path / "out"), "--label", "Is anger?"]
    assert "Tuning raised AUC" in CliRunner().invoke(app, arguments).output
    metrics = pd.read_csv(tmp_path / "out/metrics.csv").set_index("system")
    assert metrics.auc_low["tuned"] > max(metrics.auc["current"], 0.7)
    tuned = spacy.load(tmp_path / "out/model")
    known, new, other = (doc._.emotions["anger"] for doc in tuned.pipe(make_posts(["layover", "zorp", "cloud"], 1)))
    assert min(known, new) > other + 0.05
    assert "quixley" not in tuned.get_pipe("moodlex_ealda").lexicon.words


def test_tuning_does_not_learn_what_only_identifies_an_author(nlp):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"user": np.arange(12).repeat(25), "anger": rng.permutation(12).repeat(25) % 2})
    frame["text"] = make_posts([f"zorp{chr(97 + user % 26)}{chr(97 + user // 26)}x" for user in frame.user])
    grouped = validate(frame, nlp, label="anger")
    assert grouped.summary.auc[1] < 0.6 and not grouped.changes.word.str.startswith("zorp").any()
    assert validate(frame, nlp, label="anger", author=False).summary.auc[1] > 0.8


def test_random_labels_are_not_reported_as_learned(posts, nlp):
    frame = posts.assign(anger=np.random.default_rng(0).integers(2, size=len(posts)))
    tuned = validate(frame, nlp, label="anger").metrics.iloc[1]
    assert tuned.auc_low < 0.5 < tuned.auc_high


def test_ratings_tune_the_norms_and_blame_the_misleading_word(nlp):
    keywords = ["sick", "lovely", "awful", "ticket"] * 30
    ratings = np.array([4.5, 4.5, 1.5, 2.6] * 30) + np.random.default_rng(0).uniform(-0.3, 0.3, 120)
    frame = pd.DataFrame({"text": make_posts(keywords), "rating": ratings})
    before = nlp("sick")._.valence
    result = validate(frame, nlp, label="rating", measure="Valence", scale="1..5")
    current, tuned = result.metrics.itertuples()
    assert current.correlation == pytest.approx(pearsonr(ratings, [doc._.valence for doc in nlp.pipe(frame.text)])[0])
    assert tuned.correlation_low > current.correlation_high
    assert result.changes.word[0] == "sick" and result.nlp("sick")._.valence > before + 1
    assert nlp("sick")._.valence == before
    assert result.words.query("error == 'too low'").word.iloc[0] == "sick"


def test_private_entries_are_not_quoted(posts, nlp):
    frame = posts.assign(security=["public", "private"] * (len(posts) // 2))[:300]
    assert set(validate(frame, nlp, label="emotion").errors.row % 2) == {1}


def test_a_rare_emotion_is_skipped_with_a_warning(posts, nlp):
    frame = posts.assign(emotion=["disgust", *posts.emotion[1:]])[:150]
    with pytest.warns(MoodlexWarning, match="disgust has 1 and"):
        assert "disgust" not in set(validate(frame, nlp, label="emotion").metrics.emotion)


@pytest.mark.parametrize(
    ("column", "cells", "options", "message"),
    [
        ("tags", ["anger", "hangry"], {}, "'hangry', which are not among the model's emotions"),
        ("tags", ["anger", *["neutral"] * 19], {}, r"too few labels.*anger has 2 and 38"),
        ("tags", [None], {}, "is empty"),
        ("flag", ["yes", "no"], {}, "pass `measure=`"),
        ("flag", ["yes", "no"], {"measure": "envy"}, "no score 'envy'"),
        ("anger", ["yes", "no", "no", "maybe"], {}, "Row 4 has 'maybe'"),
        ("valence", [1, 5], {}, "pass `scale=`"),
        ("valence", [1, 5, 4, 42], {"scale": "1..5"}, "Row 4 has 42"),
    ],
)
def test_invalid_labels_raise_an_error_that_names_the_cause(posts, nlp, column, cells, options, message):
    frame = pd.DataFrame({"text": posts.text[:40], column: cells * (40 // len(cells))})
    with pytest.raises(MoodlexError, match=message):
        validate(frame, nlp, label=column, **options)


def test_tuning_a_fitted_pipeline_keeps_its_overrides(sample):
    nlp = spacy.blank("en")
    pipe = nlp.add_pipe("moodlex_ealda").fit(sample[0], n_chains=1, n_sweeps=10)
    pipe.override_entries({"layover": {"joy": 0.5}, "ticket": None})
    keywords = ["layover", "zorp", "ticket", "cloud", "blick"] * 40
    result = validate(pd.DataFrame({"text": make_posts(keywords), "anger": [1, 1, 1, 0, 0] * 40}), nlp, label="anger")
    tuned = result.nlp.get_pipe("moodlex_ealda").lexicon
    assert "zorp" in set(result.changes.word) and len(tuned.direct_mass) == len(tuned.words)
    assert result.nlp("layover")._.emotions == nlp("layover")._.emotions
    assert result.nlp("ticket")._.emotion is None and "ticket" not in set(result.changes.word)
