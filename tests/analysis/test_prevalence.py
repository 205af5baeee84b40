import numpy as np
import pandas as pd
import pytest

from spacy_moodlex import MoodlexError, MoodlexWarning, compare
from spacy_moodlex.analysis import prevalence


def simulate_rows(rng, share, post_count=3000, label_count=200):
    """Return labels, biased predictions of them, and the rows of `LabelSums` with the first posts labelled."""
    y = (rng.random((post_count, 1)) < share).astype(float)
    f = 0.2 + 0.6 * y + rng.normal(0, 0.3, y.shape)
    is_labelled = np.arange(post_count) < label_count
    return y, f, prevalence.make_label_rows(is_labelled, y * is_labelled[:, None], f, np.zeros((post_count, 2)))


@pytest.fixture(scope="module")
def posts():
    """Angry posts are 40% in the north and 20% in the south, and a third of them have no angry word."""
    rng, count = np.random.default_rng(0), 6000
    region = rng.choice(["north", "south"], count)
    is_angry = rng.random(count) < np.where(region == "north", 0.4, 0.2)
    texts = np.where(is_angry & (rng.random(count) < 0.67), "so furious", rng.choice(["the table", "glad"], count))
    labels = np.where(is_angry, "Anger", np.where(texts == "glad", "joy; surprise", "neutral"))
    gold = np.where(rng.permutation(count) < 300, labels, "")
    return pd.DataFrame({"text": texts, "region": region, "truth": labels, "gold": gold})


def test_the_estimate_and_its_variance_are_those_of_ppi_python():
    ppi_py = pytest.importorskip("ppi_py")
    y, f, rows = simulate_rows(np.random.default_rng(0), 0.3)
    estimate, variance = prevalence.estimate_prevalence(rows, prevalence.tune_weights(rows))
    expected = np.ravel(ppi_py.ppi_mean_ci(y[:200], f[:200], f[200:], alpha=0.05))
    assert estimate + np.array([-1.959964, 1.959964]) * np.sqrt(variance) == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize("share", [0.02, 0.3])
def test_intervals_cover_95_percent_and_random_samples_pass(share):
    rng, hits, alarms = np.random.default_rng(0), [], []
    for _ in range(400):
        _, _, rows = simulate_rows(rng, share)
        result = prevalence.summarize_prevalence(rows, prevalence.tune_weights(rows))
        hits.append(result["low"][0] <= share <= result["high"][0])
        alarms.append(bool(prevalence.find_sampling_biases(rows.sum(axis=0)[None], {"anger": "anger"})))
    assert np.mean(hits) == pytest.approx(0.95, abs=0.03)
    assert np.mean(alarms) < 0.02


def test_prevalence_of_the_corpus_and_of_each_group(posts, nlp):
    comparison = compare(posts, nlp, by="region", gold="gold")
    anger = comparison.prevalence.query("emotion == 'anger'").set_index("group")
    is_angry = posts["truth"] == "Anger"
    for group, share in {"(all)": is_angry.mean(), **is_angry.groupby(posts["region"]).mean()}.items():
        assert anger.loc[group, "low"] < share < anger.loc[group, "high"]
    labels_only = np.ptp(prevalence.compute_wilson_interval(is_angry.mean(), 300, 1.96))
    assert anger.loc["(all)", "high"] - anger.loc["(all)", "low"] < 0.8 * labels_only
    groups = comparison.groups.set_index("group")
    assert groups["anger_prevalence_low"].equals(anger["low"][1:]) and "negative_prevalence" not in groups
    assert groups["fear_prevalence"].isna().all()  # no label has it


def test_complete_labels_give_their_own_share(posts, nlp):
    (row,) = compare(posts, nlp, gold="truth").groups.itertuples()
    assert (row.group, row.anger_prevalence) == ("(all)", pytest.approx((posts["truth"] == "Anger").mean()))


def test_lists_are_labels_and_an_empty_list_is_unlabelled(posts, nlp, tmp_path):
    lists = [label.split("; ") if label else [] for label in posts["gold"]]
    posts.assign(gold=lists).to_json(tmp_path / "posts.jsonl", orient="records", lines=True)
    results = (compare(corpus, nlp, gold="gold").prevalence for corpus in (posts, tmp_path / "posts.jsonl"))
    pd.testing.assert_frame_equal(*results)


def test_a_yes_no_column_and_polarity_labels(posts, nlp):
    answers = (posts["truth"] == "Anger").astype(float).where(posts["gold"] != "")
    polarity = posts["gold"].replace({"Anger": "negative", "joy; surprise": "positive"})
    frame = posts.assign(is_anger=answers, polarity=polarity)
    tags, yes_no, signs = (compare(frame, nlp, gold=name).prevalence for name in ("gold", "is_anger", "polarity"))
    pd.testing.assert_frame_equal(yes_no, tags[:1])
    assert signs["emotion"].tolist() == ["negative", "positive"]


@pytest.mark.parametrize(
    ("select_rows", "variable"),
    [
        (lambda posts: posts.index < 300, "position in the file"),
        (lambda posts: (posts["gold"] != "") & (posts["text"] != "glad"), "joy score"),
        (lambda posts: (posts["gold"] != "") & (posts["region"] == "north"), "each group"),
    ],
)
def test_a_sample_that_is_not_random_is_reported(posts, nlp, select_rows, variable):
    with pytest.warns(MoodlexWarning, match=f"not a random sample.*{variable}"):
        compare(posts.assign(gold=posts["truth"].where(select_rows(posts))), nlp, by="region", gold="gold")


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (["anger"] * 11 + ["angst"], "label 'angst'"),
        (["anger"] * 3 + [""] * 9, "labels 3 posts"),
        (["none"] * 12, "0 positive"),
    ],
)
def test_unusable_labels_are_refused(nlp, labels, message):
    with pytest.raises(MoodlexError, match=message):
        compare(pd.DataFrame({"text": "furious", "gold": labels}), nlp, gold="gold")
