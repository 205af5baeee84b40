"""The dynamics of time series with uneven gaps, as kernels over arrays.

Time is in reference gaps. Variability, home base, and rise and recovery rates follow Hipson and Mohammad (2021), with
posts in place of windows of words. Instability and inertia use the successive posts whose gap is within a factor of
`MAX_GAP_RATIO` of the reference, under a continuous-time AR(1) model: the correlation across a gap g is inertia ** g.
"""

import numpy as np
from scipy.special import stdtrit

from spacy_moodlex.analysis.statistics import TAIL
from spacy_moodlex.core.jit import kernel

MIN_POSTS = 5  # for the mean, the standard deviation and the home base
MIN_PAIRS = 10  # of successive posts, for the instability and the inertia; the rates need as many posts
MIN_DISPLACEMENTS = 3  # for the rise and recovery rates
MAX_GAP_RATIO = 4.0
STATISTICS = ("mean", "sd", "instability", "inertia", "rise_rate", "recovery_rate")

# The columns of the kernels' table.
_MEAN, _SD, _INSTABILITY, _INERTIA, _RISE, _RECOVERY = range(6)
_INERTIA_LOW, _INERTIA_HIGH, _COUNT, _MEAN_FACTOR, _SD_FACTOR, _WIDTH = range(6, 12)
_CHI_SQUARE = 3.8415  # the 95% quantile, with one degree of freedom
_MAX_MODEL_INERTIA = 0.9  # in corrections for inertia, which diverge at 1
_BINS_PER_OCTAVE = 4
_GAPS = 2 ** (np.arange(-2 * _BINS_PER_OCTAVE, 2 * _BINS_PER_OCTAVE + 1) / _BINS_PER_OCTAVE)
_INERTIAS = np.linspace(-1, 1, 201)
# (gaps, inertias). A negative correlation has no continuous-time form, so it is the same at every gap.
_CORRELATIONS = np.where(_INERTIAS > 0, abs(_INERTIAS) ** _GAPS[:, None], _INERTIAS)


def describe_series(times: np.ndarray, values: np.ndarray, offsets: np.ndarray) -> dict[str, np.ndarray]:
    """Return `STATISTICS`, home bases and intervals of the series `offsets[i] : offsets[i + 1]`; NaN if too short.

    `times` ascends within each series. A NaN in `values` is skipped.
    """
    table = _describe_series(times, values, offsets).T
    mean, sd, inertia, count = table[[_MEAN, _SD, _INERTIA, _COUNT]]
    effective_count = np.maximum(count / table[_MEAN_FACTOR], 2)
    # Correlated posts vary less around their own mean than around the true one.
    unbiased_sd = sd * np.sqrt((1 - 1 / count) / (1 - 1 / effective_count))
    t_quantile = get_t_quantiles(effective_count - 1, TAIL)
    mean_margin = t_quantile * unbiased_sd / np.sqrt(effective_count)
    sd_ratio = np.exp(t_quantile * np.sqrt(table[_SD_FACTOR] / (count - 1)))
    return {
        "mean": mean,
        "mean_low": mean - mean_margin,
        "mean_high": mean + mean_margin,
        "sd": sd,
        "sd_low": np.minimum(unbiased_sd / sd_ratio, sd),
        "sd_high": unbiased_sd * sd_ratio,
        "instability": table[_INSTABILITY],
        "inertia": inertia,
        "inertia_low": table[_INERTIA_LOW],
        "inertia_high": table[_INERTIA_HIGH],
        "home_base_low": mean - sd,
        "home_base_high": mean + sd,
        "rise_rate": table[_RISE],
        "recovery_rate": table[_RECOVERY],
    }


def get_t_quantiles(degrees_of_freedom: np.ndarray, tail: float) -> np.ndarray:
    """Return Student's upper quantiles, interpolated in 1 / df, which is much faster than inverting each."""
    reciprocals = np.linspace(1e-6, 1, 200)
    return np.exp(np.interp(1 / degrees_of_freedom, reciprocals, np.log(stdtrit(1 / reciprocals, 1 - tail))))


@kernel
def _describe_series(times: np.ndarray, values: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    table = np.full((len(offsets) - 1, _WIDTH), np.nan)
    deviations, gaps = np.empty(len(values)), np.empty(len(values))
    for series in range(len(table)):
        row, count, total, last_time = table[series], 0, 0.0, 0.0
        for i in range(offsets[series], offsets[series + 1]):
            if not np.isnan(values[i]):
                deviations[count], gaps[count], last_time = values[i], times[i] - last_time, times[i]
                count, total = count + 1, total + values[i]
        if count < MIN_POSTS:
            continue
        row[_COUNT], row[_MEAN] = count, total / count
        squares = 0.0
        for i in range(count):
            deviations[i] -= row[_MEAN]
            squares += deviations[i] ** 2
        row[_SD] = np.sqrt(squares / (count - 1))
        if count > MIN_PAIRS:
            _estimate_inertia(deviations[:count], gaps, row)
            _compute_rates(deviations[:count], gaps, row)
        _compute_variance_factors(deviations[:count], gaps, row)
    return table


@kernel
def _estimate_inertia(deviations: np.ndarray, gaps: np.ndarray, row: np.ndarray) -> None:
    """Fit the inertia by least squares, with a profile interval, and rescale the instability to the reference gap."""
    sums, pair_count, response_squares = np.zeros((len(_GAPS), 3)), 0, 0.0
    for i in range(1, len(deviations)):
        if 1 / MAX_GAP_RATIO <= gaps[i] <= MAX_GAP_RATIO:
            gap_bin = round(_BINS_PER_OCTAVE * np.log2(gaps[i])) + len(_GAPS) // 2
            sums[gap_bin, 0] += deviations[i - 1] ** 2
            sums[gap_bin, 1] += deviations[i - 1] * deviations[i]
            sums[gap_bin, 2] += (deviations[i] - deviations[i - 1]) ** 2
            pair_count, response_squares = pair_count + 1, response_squares + deviations[i] ** 2
    if pair_count < MIN_PAIRS:
        return
    if row[_SD] < 1e-6:  # a constant series has no autocorrelation
        row[_INSTABILITY] = 0.0
        return
    losses = np.zeros(len(_INERTIAS))
    for gap_bin in range(len(_GAPS)):
        square_sum, product_sum = sums[gap_bin, 0], sums[gap_bin, 1]
        for k in range(len(losses) if square_sum else 0):
            losses[k] += _CORRELATIONS[gap_bin, k] * (_CORRELATIONS[gap_bin, k] * square_sum - 2 * product_sum)
    best = losses.argmin()
    residual_variance = max(response_squares + losses[best], 0.0) / (pair_count - 2)
    residual_variance *= _compute_heteroscedasticity_factor(sums[:, 0], _INERTIAS[best])
    # The last factor approximates the F distribution, and the uncertainty of the mean.
    plausible = _INERTIAS[losses <= losses[best] + _CHI_SQUARE * residual_variance * (1 + 5 / pair_count)]
    margin = (_INERTIAS[1] - _INERTIAS[0]) / 2
    bounds = (_INERTIA, _INERTIAS[best]), (_INERTIA_LOW, plausible[0] - margin), (_INERTIA_HIGH, plausible[-1] + margin)
    for column, value in bounds:
        # Centring on the sample mean lowers an autocorrelation by about (1 + 3φ) / n.
        row[column] = max(-1.0, min(1.0, value + (1 + 3 * value) / len(deviations)))
    inertia, total = _get_model_inertia(row), 0.0
    for gap_bin in range(len(_GAPS)):
        if sums[gap_bin, 2]:
            total += sums[gap_bin, 2] * (1 - inertia) / (1 - inertia ** _GAPS[gap_bin])
    row[_INSTABILITY] = np.sqrt(total / pair_count)


@kernel
def _compute_heteroscedasticity_factor(square_sums: np.ndarray, inertia: float) -> float:
    """Return the sandwich correction: at a high inertia, long gaps have both more influence and larger residuals."""
    if not 0 < inertia < 1:
        return 1.0
    influence_total = weighted_variance = variance = 0.0
    for gap_bin, gap in enumerate(_GAPS):
        if square_sums[gap_bin]:
            correlation = inertia**gap
            influence = square_sums[gap_bin] * (gap * correlation) ** 2
            influence_total += influence
            weighted_variance += influence * (1 - correlation**2)
            variance += square_sums[gap_bin] * (1 - correlation**2)
    return max(1.0, weighted_variance / influence_total / (variance / square_sums.sum()))


@kernel
def _get_model_inertia(row: np.ndarray) -> float:
    return min(row[_INERTIA], _MAX_MODEL_INERTIA) if row[_INERTIA] > 0 else 0.0


@kernel
def _compute_variance_factors(deviations: np.ndarray, gaps: np.ndarray, row: np.ndarray) -> None:
    """Compute n × the variance of the mean (in units of sd²) and of log sd, allowing for inertia and kurtosis."""
    inertia, count = _get_model_inertia(row), len(deviations)
    # `tail` is the sum of a post's correlations with all earlier posts, and `squared_tail` that of their squares.
    tail = squared_tail = total = squared_total = 0.0
    for i in range(1, count if inertia else 0):
        correlation = np.exp(np.log(inertia) * max(gaps[i], 1 / MAX_GAP_RATIO))
        tail, squared_tail = correlation * (1 + tail), correlation**2 * (1 + squared_tail)
        total, squared_total = total + tail, squared_total + squared_tail
    fourth_powers = 0.0
    for deviation in deviations:
        fourth_powers += deviation**4
    kurtosis = fourth_powers / count / max(row[_SD] ** 4, 1e-30)
    row[_MEAN_FACTOR] = 1 + 2 * total / count
    row[_SD_FACTOR] = (max(kurtosis, 3.0) - 1) / 4 * (1 + 2 * squared_total / count)


@kernel
def _compute_rates(deviations: np.ndarray, gaps: np.ndarray, row: np.ndarray) -> None:
    """Average the displacements' peak distances from the home base, divided by the times to the peak and back.

    A displacement is a run of posts on one side of the home base. It counts if the posts before and after it are
    observed, with no gap over `MAX_GAP_RATIO`.
    """
    sd, count, rise_total, recovery_total, end = row[_SD], 0, 0.0, 0.0, 0
    while end < len(deviations):
        start = peak = end
        sign = np.sign(deviations[start])
        while end < len(deviations) and sign * deviations[end] > sd + 1e-9:
            peak = end if sign * deviations[end] > sign * deviations[peak] else peak
            end += 1
        if end == start:
            end += 1
        elif start > 0 and end < len(deviations) and gaps[start : end + 1].max() <= MAX_GAP_RATIO:
            distance = abs(deviations[peak]) - sd
            rise_total += distance / max(gaps[start : peak + 1].sum(), 1 / MAX_GAP_RATIO)
            recovery_total += distance / max(gaps[peak + 1 : end + 1].sum(), 1 / MAX_GAP_RATIO)
            count += 1
    if count >= MIN_DISPLACEMENTS:
        row[_RISE], row[_RECOVERY] = rise_total / count, recovery_total / count
