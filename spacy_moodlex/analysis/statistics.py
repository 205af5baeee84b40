"""Bootstrap intervals from sums by bucket.

Each post, or each author, is hashed into one of `BUCKET_COUNT` buckets, and the bootstrap reweights whole buckets.
Buckets are independent if the posts or authors are, so an interval needs only each bucket's sums.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import special

from spacy_moodlex.analysis.sums import sum_rows

BUCKET_COUNT = 1024
RESAMPLE_COUNT = 2000
LEVEL = 0.95

TAIL = (1 - LEVEL) / 2


class Estimate(NamedTuple):
    """Means and their bootstrap errors. Each array has one item, or column, for each measure."""

    value: np.ndarray
    errors: np.ndarray  # (resamples, measures)
    degrees_of_freedom: np.ndarray  # NaN with fewer than two buckets

    def __sub__(self, other: Estimate) -> Estimate:
        """Both were resampled with the same weights, so authors who write in both groups are paired."""
        first, second = self.errors.var(axis=0), other.errors.var(axis=0)
        with np.errstate(divide="ignore", invalid="ignore"):
            welch = (first + second) ** 2 / (first**2 / self.degrees_of_freedom + second**2 / other.degrees_of_freedom)
        return Estimate(self.value - other.value, self.errors - other.errors, welch)

    def compute_interval(self) -> np.ndarray:
        """Return the bounds: the bootstrap percentiles, scaled from normal to Student's t quantiles.

        They are NaN where all resamples are equal, as with a share of zero, since the variance is then unknown.
        """
        widening = special.stdtrit(self.degrees_of_freedom, TAIL) / special.ndtri(TAIL)
        widening[~self.errors.any(axis=0)] = np.nan
        return self.value + widening * np.quantile(self.errors, [TAIL, 1 - TAIL], axis=0)

    def compute_p_value(self) -> np.ndarray:
        """Return the two-sided p-value against a value of zero."""
        with np.errstate(divide="ignore", invalid="ignore"):
            return 2 * special.stdtr(self.degrees_of_freedom, -np.abs(self.value) / self.errors.std(axis=0))


@cache
def _draw_weights(random_state: int) -> np.ndarray:
    """Draw the Bayesian bootstrap's weights, which are positive, so that no resample of a small group is empty."""
    return np.random.default_rng(random_state).exponential(size=(BUCKET_COUNT, RESAMPLE_COUNT)).astype(np.float32)


def _resample_sums(buckets: np.ndarray, rows: np.ndarray, random_state: int) -> np.ndarray:
    """Return the weighted sum of the buckets' rows in each resample."""
    weights = _draw_weights(random_state)  # float32 is twice as fast, and far more precise than the resampling
    if len(buckets) < BUCKET_COUNT // 4:
        return (rows.T.astype(np.float32) @ weights[buckets]).T.astype(float)
    dense_rows = sum_rows(buckets, rows, BUCKET_COUNT)  # faster than copying most of the weights
    return (dense_rows.T.astype(np.float32) @ weights).T.astype(float)


def bootstrap_means(buckets: np.ndarray, sums: np.ndarray, counts: np.ndarray, random_state: int = 0) -> Estimate:
    """Estimate each measure's mean. `sums` and `counts` have a row for each of `buckets`."""
    with np.errstate(divide="ignore", invalid="ignore"):
        value = sums.sum(axis=0) / counts.sum(axis=0)
        shares = counts / counts.sum(axis=0)
        # The jackknife factor 1 / (1 − leverage) corrects the residuals' bias towards zero.
        residuals = np.nan_to_num((sums - value * counts).round(9) / (1 - shares), posinf=0, neginf=0)
        numerators, denominators = np.hsplit(_resample_sums(buckets, np.hstack([residuals, counts]), random_state), 2)
        errors = np.nan_to_num(numerators / denominators)
        # Kish's effective sample size, which is smaller than the bucket count where bucket sizes are unequal.
        effective = 1 / (shares**2).sum(axis=0) - 1
    return Estimate(value, errors, np.where(np.count_nonzero(counts, axis=0) > 1, np.maximum(effective, 1), np.nan))


def adjust_p_values(p_values: np.ndarray | float, test_count: int) -> np.ndarray:
    """Apply Bonferroni's correction for `test_count` tests."""
    return np.minimum(p_values * test_count, 1.0)
