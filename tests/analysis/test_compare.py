import numpy as np
import pandas as pd
import pytest
import spacy
from spacy.cli import app
from typer.testing import CliRunner

import spacy_moodlex.cli  # noqa: F401 (adds the commands to spaCy's)
from spacy_moodlex import MoodlexError, MoodlexWarning, compare, to_frame
from spacy_moodlex.analysis.statistics import BUCKET_COUNT, bootstrap_means
from spacy_moodlex.analysis.sums import Cells, sum_by_key
from spacy_moodlex.analysis.word_shifts import BASELINE
from spacy_moodlex.core.limits import MAX_GROUPS
from spacy_moodlex.pipeline import make_scoring_model


@pytest.fixture(scope="module")
def posts(sample_path):
    return pd.read_csv(sample_path)


@pytest.fixture(scope="module")
def by_mood(posts, nlp):
    return compare(posts, nlp, by="mood")


def make_frame(texts, **columns):
    return pd.DataFrame({"text": texts, **columns})


def test_means_and_counts_are_those_of_the_docs(posts, nlp, by_mood):
    scores = to_frame(nlp.pipe(posts["text"])).groupby(posts["mood"])
    groups = by_mood.groups.set_index("group")
    assert groups["posts"].to_dict() == posts["mood"].value_counts().to_dict()
    for name in ("valence", "arousal", "dominance", "coverage", "emotionality", "joy", "fear"):
        assert groups[name].to_dict() == pytest.approx(scores[name].mean().to_dict())
        assert groups[f"{name}_posts"].to_dict() == scores[name].count().to_dict()
        assert ((groups[f"{name}_low"] < groups[name]) & (groups[name] < groups[f"{name}_high"])).all()


@pytest.mark.parametrize("measure", ["valence", "arousal", "joy", "anger"])
@pytest.mark.parametrize("sides", [("happy", "sad"), ("angry", None), (["happy", "excited"], ["tired", "bored"])])
def test_contributions_add_up_to_the_difference(by_mood, measure, sides):
    shift = by_mood.word_shift(measure, *sides).set_index("word")["contribution"]
    assert shift.sum() == pytest.approx(by_mood.difference(measure, *sides).value, abs=1e-12)
    if measure in ("valence", "arousal"):  # the words account for all of a rating, but for rounding
        assert shift.get(BASELINE, 0) == pytest.approx(0, abs=1e-5)


def test_a_word_shift_by_hand(nlp):
    happy, sad, not_happy = (nlp(text)._.valence for text in ("happy", "sad", "not happy"))
    comparison = compare(make_frame(["happy", "not happy", "sad", "sad"], side=list("aabb")), nlp, by="side")
    shift = comparison.word_shift("valence", "a", "b").set_index("word")["contribution"].drop(BASELINE, errors="ignore")
    expected = {"happy": (happy - sad) / 2, "¬happy": (not_happy - sad) / 2, "sad": 0}
    assert shift.to_dict() == pytest.approx(expected, abs=1e-5)


def test_without_a_context_model_the_baseline_of_an_emotion_is_its_prior():
    nlp = spacy.blank("en")
    ealda = nlp.add_pipe("moodlex_ealda", config={"preset": "paper"})
    texts = [f"{words} {index}" for words in ("joy sun", "fear dark") for index in "abcdefghijkl"]
    lexicon = ealda.fit(texts, seeds={"joy": ["joy"], "fear": ["fear"]}, n_sweeps=5).lexicon
    comparison = compare(make_frame(["joy", "fear"], side=list("ab")), nlp, by="side")
    shift = comparison.word_shift("joy", "a", "b").set_index("word")
    prior, word = lexicon.alpha.sum(), lexicon.probabilities[lexicon.words.index("joy")].sum()
    assert shift.loc[BASELINE, "weight"] == pytest.approx(prior / (prior + word), abs=1e-5)


def simulate_coverage(rng, n_authors, draw_post_counts, *, clustered, trials=400):
    """How often the intervals of a mean and of a difference hold the truth, which is zero."""
    hits = np.zeros(2)
    for _ in range(trials):
        authors = np.repeat(np.arange(n_authors), draw_post_counts())
        values = 0.6 * rng.normal(size=n_authors)[authors] + 0.8 * (rng.gamma(4, 0.5, len(authors)) - 2)
        buckets = rng.integers(BUCKET_COUNT, size=len(authors))
        sides = rng.integers(2, size=len(authors))
        sums = sum_by_key(
            Cells(sides, []), buckets[authors] if clustered else buckets, np.column_stack([values, values * 0 + 1])
        )
        first, second = (
            bootstrap_means(sums.items[mask], *np.hsplit(sums.rows[mask], 2)) for mask in sums.cells.codes == [[0], [1]]
        )
        hits += [
            low <= 0 <= high
            for low, high in (first.compute_interval()[:, 0], (first - second).compute_interval()[:, 0])
        ]
    return hits / trials


@pytest.mark.parametrize("n_posts", [24, 200])
def test_intervals_cover_95_percent(n_posts):
    coverage = simulate_coverage(np.random.default_rng(0), n_posts, lambda: 1, clustered=False)
    assert coverage == pytest.approx([0.95, 0.95], abs=0.03)


def test_clustered_intervals_cover_95_percent_where_unclustered_ones_do_not():
    rng = np.random.default_rng(0)

    def draw_post_counts():
        return np.ceil(rng.lognormal(2, 0.8, 50)).astype(int)

    assert simulate_coverage(rng, 50, draw_post_counts, clustered=True) == pytest.approx([0.95, 0.95], abs=0.03)
    assert simulate_coverage(rng, 50, draw_post_counts, clustered=False, trials=100)[0] < 0.8


def test_intervals_from_texts_cover_95_percent_with_and_without_authors(nlp):
    rng = np.random.default_rng(1)
    n_groups, n_authors, n_each = 300, 30, 6
    authors = np.arange(n_groups * n_authors).repeat(n_each)
    cheerful = rng.random(len(authors)) < rng.beta(1, 1, n_groups * n_authors)[authors]
    frame = make_frame(np.where(cheerful, "happy", "sad"), group=authors // n_authors, author=authors)
    anew = spacy.blank("en")
    anew.add_pipe("moodlex_anew")
    truth = (nlp("happy")._.valence + nlp("sad")._.valence) / 2

    def compute_coverage(frame, **options):
        groups = compare(frame, anew, by="group", **options).groups
        return ((groups["valence_low"] <= truth) & (truth <= groups["valence_high"])).mean()

    assert compute_coverage(frame[::n_each]) == pytest.approx(0.95, abs=0.03)
    assert compute_coverage(frame) == pytest.approx(0.95, abs=0.03)
    assert compute_coverage(frame, author=False) < 0.85


def test_workers_and_shards_do_not_change_the_result(posts, nlp, tmp_path):
    for part in range(4):
        posts[104 * part : 104 * (part + 1)].to_csv(tmp_path / f"part-{part}.csv", index=False)
    one, two = (compare(tmp_path, nlp, time="date", workers=count) for count in (1, 2))
    pd.testing.assert_frame_equal(one.groups, two.groups, check_exact=True)
    pd.testing.assert_frame_equal(*(result.word_shift("joy", one.names[0]) for result in (one, two)), check_exact=True)
    pd.testing.assert_frame_equal(one.groups, compare(posts, nlp, time="date").groups)


def test_missing_groups_and_authors_are_counted(nlp):
    frame = make_frame(
        ["happy", "sad", "", "calm", "fear"], side=["UK", " uk", "US", None, " "], who=["x", "[deleted]", "x", "y", "z"]
    )
    with pytest.warns(MoodlexWarning, match="2 post.* no group"), pytest.warns(MoodlexWarning, match="1 post.* author"):
        comparison = compare(frame, nlp, by="side", author="who")
    assert (comparison.n_ungrouped, comparison.n_anonymous) == (2, 1)
    groups = comparison.groups.set_index("group")
    assert groups[["posts", "authors", "valence_posts"]].T.to_dict("list") == {"UK": [2, 1, 2], "US": [1, 1, 0]}
    assert groups.loc["US", ["valence", "valence_low", "joy"]].isna().all()


def test_missing_dates_are_counted(nlp):
    frame = make_frame(["happy", "sad", "calm"], day=["13/01/2024", "01/02/2024", None])
    with pytest.warns(MoodlexWarning, match="1 post.* no date"):
        assert compare(frame, nlp, time="day").names == ["2024-01", "2024-02"]


def test_one_author_gives_no_interval(nlp):
    frame = make_frame(["happy", "sad", "calm", "fear"], side=list("aabb"), who=list("xxyz"))
    assert compare(frame, nlp, by="side", author="who").groups["valence_low"].isna().tolist() == [True, False]


@pytest.mark.parametrize(
    ("step", "count", "period", "first"),
    [
        ("1min", 600, "hour", "2024-01-03 00:00"),
        ("30min", 600, "day", "2024-01-03"),
        ("4h", 600, "week", "2024-01-01"),
        ("1D", 600, "month", "2024-01"),
        ("3D", 600, "quarter", "2024Q1"),
        ("30D", 60, "year", "2024"),
        ("400D", 60, "year", "2024"),
        ("400D", 70, "decade", "2020s"),
    ],
)
def test_the_period_follows_the_dates(nlp, step, count, period, first):
    comparison = compare(
        make_frame(["happy"] * count, at=pd.date_range("2024-01-03", periods=count, freq=step)), nlp, time="at"
    )
    assert (comparison.period, comparison.names[0], comparison.sizes["posts"].sum()) == (period, first, count)


def test_years_alone_stay_years_and_a_period_can_be_chosen(nlp):
    frame = make_frame(["happy"] * 90, year=[2019, 2020, 2021] * 30)
    assert compare(frame, nlp, time="year").names == ["2019", "2020", "2021"]
    assert compare(frame, nlp, time="year", period="month").names == ["2019-01", "2020-01", "2021-01"]


def test_pattern_shares_are_those_of_the_predicted_moods(posts):
    nlp = spacy.blank("en")
    moods = nlp.add_pipe("moodlex_moods").fit(posts["text"], posts["mood"])
    groups = compare(posts, nlp, time="date", period="quarter").groups.set_index("group")
    quarters = pd.PeriodIndex(posts["date"], freq="Q").astype(str)
    shares = pd.crosstab(quarters, to_frame(nlp.pipe(posts["text"]))["mood_pattern"], normalize="index")
    for pattern in moods.patterns:
        assert groups[f"pattern_{pattern['exemplar']}"].to_dict() == pytest.approx(
            shares[pattern["exemplar"]].to_dict()
        )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"control": "mood"}, "pass `by=` or `time=`"),
        ({"by": "mood", "control": "Mood"}, "already in the comparison"),
        ({"by": "mood", "control": "same"}, "does not vary"),
        ({"by": "mood", "control": "town"}, "no column 'town'. Pass `control=`"),
        ({"by": "id"}, "like an id"),
        ({"by": "town"}, "no column 'town'. Pass `by=`"),
        ({"by": "mood", "period": "day"}, "apply to dates"),
        ({"time": "date", "period": "era"}, "no period 'era'"),
        ({"by": "mood", "random_state": -1}, "random_state"),
        ({"time": "mood"}, "Cannot read"),
        ({"by": "same"}, "nothing to compare"),
        ({"by": "blank"}, "No post has a group"),
        ({"time": "blank"}, "No post has a date"),
    ],
)
def test_errors_name_their_cause(posts, nlp, options, message):
    with pytest.raises(MoodlexError, match=message):
        compare(posts.assign(same="x", blank=None), nlp, **options)


def test_an_id_column_is_refused_before_any_post_is_scored(nlp, monkeypatch):
    monkeypatch.setattr(type(nlp.get_pipe("moodlex_anew").text_scorer), "score_scan", None)
    with pytest.raises(MoodlexError, match="like an id"):
        compare(make_frame(["happy"] * 2 * MAX_GROUPS, id=range(2 * MAX_GROUPS)), nlp, by="id")


def test_the_command_writes_guarded_groups_and_a_report(tmp_path):
    make_frame(["happy", "so glad", "sad", "awful"], side=["=A1", "=A1", "b", "b"]).to_csv(
        tmp_path / "in.csv", index=False
    )
    arguments = ["moodlex", "compare", str(tmp_path / "in.csv"), str(tmp_path / "out"), "--by", "side"]
    result = CliRunner().invoke(app, [*arguments, "--contrast", "B", "=a1"])
    assert "4 posts in 2 groups" in result.output
    assert "Guarded" in result.output
    assert pd.read_csv(tmp_path / "out/groups.csv")["group"].tolist() == ["'=A1", "b"]
    shifts = pd.read_csv(tmp_path / "out/figures/rating-shifts.csv")
    assert set(shifts["group"]) == {"b"}
    assert (tmp_path / "out/report.html").is_file()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--by", "side", "--contrast", "A", "c"], "no group 'c'; choose one of 'a', 'b'."),
        (
            ["--time", "day", "--contrast", "2024-01", "2024-03"],
            "no group '2024-03'; choose one of '2024-01', '2024-02'",
        ),
        (["--by", "side", "--contrast", "a", "A"], "names 'a' twice"),
    ],
)
def test_a_bad_contrast_is_refused_before_any_post_is_scored(nlp, monkeypatch, tmp_path, options, message):
    monkeypatch.setattr(type(nlp.get_pipe("moodlex_anew").text_scorer), "score_scan", None)
    make_frame(["sad", "glad"], side=["b", "a"], day=["2024-01-05", "2024-02-05"]).to_csv(
        tmp_path / "in.csv", index=False
    )
    result = CliRunner().invoke(app, ["moodlex", "compare", str(tmp_path / "in.csv"), str(tmp_path / "out"), *options])
    assert message in result.output


def test_required_groups_may_lie_in_different_shards(nlp, tmp_path):
    for side in "ab":
        make_frame(["happy", "sad"], side=[side, side]).to_csv(tmp_path / f"{side}.csv", index=False)
    assert compare(tmp_path, nlp, by="side", require=["B", "a"]).names == ["a", "b"]


def test_random_groups_of_authors_rarely_differ(nlp, posts):
    """Each author writes in one or two of the sample's moods, so posts are far from independent."""
    rng, model = np.random.default_rng(0), make_scoring_model(nlp)
    frame = posts.sort_values("mood")[["text"]].assign(username=np.arange(len(posts)) * 20 // len(posts))

    def count_findings(run_count, **options):
        frames = (frame.assign(side=rng.permutation(20)[frame["username"]] % 2) for _ in range(run_count))
        comparisons = (compare(frame, model, by="side", **options) for frame in frames)
        return sum(any(item.is_significant for item in comparison.find_contrasts()) for comparison in comparisons)

    assert count_findings(40) <= 3
    assert count_findings(10, author=False) >= 4


@pytest.mark.parametrize(
    ("columns", "by", "expected"),
    [
        ({"User ID": [1, 2, 3, 4]}, "side", "User ID"),
        ({"author": ["me"] * 4}, "side", None),
        ({"speaker": list("xyxy"), "speaker_id": [1, 2, 1, 2]}, "speaker", None),
    ],
)
def test_the_default_author_column(nlp, columns, by, expected):
    assert compare(make_frame(["happy", "sad"] * 2, side=list("aabb"), **columns), nlp, by=by).author == expected


def test_the_command_names_the_author_column_and_writes_every_table(posts, tmp_path):
    labels = np.where(posts["mood"] == "angry", "anger", "none")
    posts.assign(gold=labels, side=posts.index % 2).to_csv(tmp_path / "in.csv", index=False)
    arguments = ["moodlex", "compare", str(tmp_path / "in.csv"), str(tmp_path / "out"), "--gold", "gold"]
    result = CliRunner().invoke(app, [*arguments, "--by", "side", "--time", "date", "--control", "mood"])
    assert "the column 'author'; pass --no-author" in result.output
    assert {"period", "authors", "anger_prevalence_high"} <= set(pd.read_csv(tmp_path / "out/groups.csv"))
    assert list(pd.read_csv(tmp_path / "out/effects.csv"))[:6] == [
        "measure",
        "term",
        "estimate",
        "low",
        "high",
        "p_value",
    ]
    assert set(pd.read_csv(tmp_path / "out/prevalence.csv")["group"]) == {"(all)", "0", "1"}
    result = CliRunner().invoke(app, [*arguments, "--no-author"])
    assert "416 posts in 1 group." in result.output and "author" not in result.output
    assert "authors" not in pd.read_csv(tmp_path / "out/groups.csv")
