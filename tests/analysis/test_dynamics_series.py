import numpy as np
import pytest

from spacy_moodlex.analysis.dynamics_series import describe_series


def describe_one(values, times=None):
    times = np.arange(len(values)) if times is None else times
    columns = describe_series(np.array(times, float), np.array(values, float), np.array([0, len(values)]))
    return {name: column[0] for name, column in columns.items()}


def simulate_series(inertia, sd, is_even, author_count=3000, post_count=100):
    """Describe series from a continuous-time AR(1) process with the mean 5."""
    rng, shape = np.random.default_rng(0), (author_count, post_count)
    gaps = np.ones(shape) if is_even else rng.exponential(1 / np.log(2), shape)
    values, correlations = rng.normal(size=shape), inertia**gaps
    for i in range(1, post_count):
        values[:, i] = correlations[:, i] * values[:, i - 1] + np.sqrt(1 - correlations[:, i] ** 2) * values[:, i]
    offsets = np.arange(author_count + 1) * post_count
    return describe_series(gaps.cumsum(axis=1).ravel(), 5 + sd * values.ravel(), offsets)


def test_even_series_match_the_textbook_formulas():
    values = np.random.default_rng(0).normal(size=50).cumsum()
    result, deviations = describe_one(values), values - values.mean()
    slope = deviations[1:] @ deviations[:-1] / (deviations[:-1] @ deviations[:-1])
    assert result["mean"] == pytest.approx(values.mean()) and result["sd"] == pytest.approx(values.std(ddof=1))
    assert result["instability"] == pytest.approx(np.sqrt(np.mean(np.diff(values) ** 2)))
    assert result["inertia"] == pytest.approx(min(1, slope + (1 + 3 * slope) / 50), abs=0.006)
    assert result["home_base_high"] == pytest.approx(values.mean() + values.std(ddof=1))


def test_rates_of_known_displacements():
    cycle = [0] * 6 + [3, 4] + [0] * 6 + [-3, -4]
    values = cycle * 2 + [0]
    result, distance = describe_one(values), 4 - np.std(values, ddof=1)
    assert (result["rise_rate"], result["recovery_rate"]) == pytest.approx((distance / 2, distance))
    assert describe_one(values, 2 * np.arange(len(values)))["rise_rate"] == pytest.approx(distance / 4)
    assert np.isnan(describe_one(values, 5 * np.arange(len(values)))["rise_rate"])


@pytest.mark.parametrize("is_even", [True, False])
@pytest.mark.parametrize(("inertia", "sd"), [(0.0, 0.5), (0.3, 1.0), (0.6, 1.5)])
def test_planted_values_are_recovered_and_covered(inertia, sd, is_even):
    result = simulate_series(inertia, sd, is_even)
    assert result["inertia"].mean() == pytest.approx(inertia, abs=0.03)
    assert result["sd"].mean() == pytest.approx(sd, rel=0.03)
    assert result["instability"].mean() == pytest.approx(sd * np.sqrt(2 * (1 - inertia)), rel=0.04)
    for name, expected in ("mean", 5), ("sd", sd), ("inertia", inertia):
        assert 0.92 <= np.mean((result[f"{name}_low"] <= expected) & (expected <= result[f"{name}_high"])) <= 0.98, name


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([np.nan], set()),
        ([3, 4, np.nan, 5, 6], set()),
        ([3, 4, 5, 6, 3, 4, 5, 6, 3, 4], {"mean", "sd"}),
        ([3, 4, 5, 6, 7, 8, 7, 6, 5, 4, 3], {"mean", "sd", "instability", "inertia"}),
        ([5] * 30, {"mean", "sd", "instability"}),
    ],
)
def test_a_short_or_constant_series_has_empty_values(values, expected):
    result = describe_one(values)
    assert {
        name for name in ("mean", "sd", "instability", "inertia", "rise_rate") if not np.isnan(result[name])
    } == expected


def test_pairs_across_long_gaps_do_not_count():
    values = np.tile([1.0, 1.0, 9.0, 9.0], 10)
    assert describe_one(values, np.arange(40) + 100 * (np.arange(40) // 2))["instability"] == 0
