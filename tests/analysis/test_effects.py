import numpy as np
import pandas as pd
import pytest
import spacy

from spacy_moodlex import MoodlexWarning, compare, score_texts


@pytest.fixture(scope="module")
def anew():
    nlp = spacy.blank("en")
    nlp.add_pipe("moodlex_anew")
    return nlp


@pytest.fixture(scope="module")
def valence_range(anew):
    return anew("happy")._.valence - anew("sad")._.valence


def simulate_posts(rng, get_probability, post_count=4000, author_count=80):
    """Return posts over ten years that are "happy" or "sad". Members of the group "new" join over time."""
    authors = rng.integers(author_count, size=post_count)
    is_new, fractions = authors % 2, rng.random(post_count)
    fractions = np.where(is_new, fractions**0.4, 1 - fractions**0.4)
    probability = get_probability(10 * fractions, is_new) + rng.uniform(-0.1, 0.1, author_count)[authors]
    return pd.DataFrame(
        {
            "text": np.where(rng.random(post_count) < probability, "happy", "sad"),
            "date": pd.Timestamp("2010-01-01") + pd.to_timedelta((3652.425 * fractions).round(), "D"),
            "cohort": np.where(is_new, "new", "old"),
            "author": authors,
        }
    )


def get_effect(comparison, term):
    return comparison.effects.set_index(["measure", "term"]).loc["valence", term]


def test_coefficients_are_those_of_least_squares_on_the_rows(sample_path, nlp, tmp_path):
    posts = pd.read_csv(sample_path, parse_dates=["date"])
    rng = np.random.default_rng(0)
    posts = posts.assign(
        side=rng.choice(list("abc"), len(posts), p=[0.2, 0.6, 0.2]), age=rng.integers(18, 80, len(posts))
    )
    posts.loc[::50, "text"] = ""
    for index in range(2):
        posts[index::2].to_csv(tmp_path / f"{index}.csv", index=False)
    effects = compare(tmp_path, nlp, by="side", time="date", control=["age", "mood"]).effects.set_index(
        ["measure", "term"]
    )

    years = (posts["date"] - posts["date"].min()).dt.days / 365.2425
    sides, moods = pd.get_dummies(posts["side"], dtype=float), pd.get_dummies(posts["mood"], dtype=float)
    adjustments, scores = [sides["a"], sides["c"], moods, posts["age"]], score_texts(posts["text"], nlp)
    for measure in "valence", "fear":
        rows = scores[measure].notna()
        for terms, columns in (
            (["time", "side=a", "side=c"], years),
            (["time:side=a", "time:side=b", "time:side=c"], sides.mul(years, axis=0)),
        ):
            expected = np.linalg.lstsq(np.column_stack([columns, *adjustments])[rows], scores[measure][rows])[0][:3]
            assert effects.loc[measure].loc[terms, "estimate"].to_numpy() == pytest.approx(expected, abs=1e-5)


def test_a_planted_slope_is_recovered_per_year(anew, valence_range):
    posts = simulate_posts(np.random.default_rng(0), lambda years, is_new: 0.25 + 0.05 * years)
    slope = get_effect(compare(posts, anew, time="date"), "time")
    assert 0 < slope["low"] < 0.05 * valence_range < slope["high"] < 0.07 * valence_range


def test_a_change_in_the_mix_of_groups_vanishes_under_control(anew, valence_range):
    posts = simulate_posts(np.random.default_rng(0), lambda years, is_new: 0.3 + 0.4 * is_new)
    assert get_effect(compare(posts, anew, time="date"), "time")["p_value"] < 1e-6
    slope = get_effect(compare(posts, anew, time="date", control="cohort"), "time")
    assert slope["low"] < 0 < slope["high"]
    comparison = compare(posts, anew, time="date", by="cohort")
    assert get_effect(comparison, "time")["estimate"] == pytest.approx(slope["estimate"])
    (effect,) = comparison.effects.query("measure == 'valence' and kind == 'group'").itertuples()
    assert effect.low < (0.4 if effect.group == "new" else -0.4) * valence_range < effect.high


def test_intervals_respect_authors(anew):
    rng = np.random.default_rng(0)
    group_count, author_count, post_count = 200, 20, 8
    authors = np.arange(group_count * author_count).repeat(post_count)
    posts = pd.DataFrame(
        {
            "text": np.where(rng.random(len(authors)) < rng.random(authors[-1] + 1)[authors], "happy", "sad"),
            "year": rng.integers(2001, 2003, authors[-1] + 1)[authors],
            "group": authors // author_count,
            "user_id": authors,
        }
    )

    def compute_coverage(**options):
        effects = compare(posts, anew, by="group", time="year", **options).effects
        slopes = effects.query("measure == 'valence' and kind == 'group_slope'")
        return ((slopes["low"] < 0) & (slopes["high"] > 0)).mean()

    assert compute_coverage() == pytest.approx(0.95, abs=0.03)
    assert compute_coverage(author=False) < 0.85


def test_groups_and_periods_are_crossed(anew):
    posts = pd.DataFrame({"text": ["happy", "sad"] * 3, "party": list("AAaBBB"), "year": [1989, 1990, 1999] * 2})
    comparison = compare(posts, anew, by="party", time="year", period="decade")
    expected = [["A", "1980s", 1], ["A", "1990s", 2], ["B", "1980s", 1], ["B", "1990s", 2]]
    assert comparison.groups[["group", "period", "posts"]].to_numpy().tolist() == expected
    assert comparison.sizes["posts"].to_dict() == {"A": 3, "B": 3}


def test_a_control_that_determines_the_group_leaves_its_effect_empty(anew):
    posts = simulate_posts(np.random.default_rng(0), lambda years, is_new: 0.5, post_count=400)
    with pytest.warns(MoodlexWarning, match="determine the group"):
        comparison = compare(posts, anew, by="cohort", time="date", control="author")
    is_empty = comparison.effects.set_index("kind")["estimate"].isna()
    assert is_empty["group"].all() and not is_empty["slope"].any()


def test_a_post_without_a_control_is_only_in_the_means(anew):
    posts = simulate_posts(np.random.default_rng(0), lambda years, is_new: 0.5, post_count=400)
    posts["age"] = (posts["author"] + 18).where(posts.index >= 7)
    with pytest.warns(MoodlexWarning, match="7 post.* control"):
        comparison = compare(posts, anew, time="date", control="age")
    assert comparison.sizes["posts"].sum() == 400
    expected = get_effect(compare(posts[7:], anew, time="date", control="age"), "time")
    assert get_effect(comparison, "time")["low"] == pytest.approx(expected["low"])


def test_a_later_shard_determines_the_date_order(anew, tmp_path):
    for name, date in ("a", "01/02/2024"), ("b", "13/03/2024"):
        pd.DataFrame({"text": ["happy"], "date": [date]}).to_csv(tmp_path / f"{name}.csv", index=False)
    assert compare(tmp_path, anew, time="date", period="month").names == ["2024-02", "2024-03"]
