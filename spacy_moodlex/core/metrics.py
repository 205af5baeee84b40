"""Ranking metrics with standard errors, and the model selection that rests on them.

`targets` is a float array with a row for each text and a column for each label: 1, 0, or NaN where unlabelled.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.stats import rankdata

N_FOLDS = 5

_SMALL_SAMPLE = 250  # the number of labels at which a candidate must beat the baseline by two standard errors
_THRESHOLD_PRIOR_POSITIVES = 10  # the weight of a default threshold, against the number of positive labels


class Estimate(NamedTuple):
    """A statistic, and each text's additive contribution to its error (its influence divided by the sample size)."""

    value: float
    influences: np.ndarray

    @property
    def standard_error(self) -> float:
        return float(np.sqrt((self.influences**2).sum()))


def estimate_macro_auc(targets: np.ndarray, scores: np.ndarray) -> Estimate:
    """Return the mean AUC over the columns that have both classes, with DeLong's influences; 0.5 if none has."""
    values, influences = [], np.zeros(len(targets))
    for labels, column in zip(targets.T, scores.T, strict=True):
        positives, negatives = np.flatnonzero(labels == 1), np.flatnonzero(labels == 0)
        if len(positives) and len(negatives):
            ranks = rankdata(np.concatenate([column[positives], column[negatives]]))
            wins = (ranks[: len(positives)] - rankdata(column[positives])) / len(negatives)
            losses = 1 - (ranks[len(positives) :] - rankdata(column[negatives])) / len(positives)
            values.append(wins.mean())
            influences[positives] += (wins - wins.mean()) / len(positives)
            influences[negatives] += (losses - wins.mean()) / len(negatives)
    return Estimate(float(np.mean(values)), influences / len(values)) if values else Estimate(0.5, influences)


def estimate_correlation(first: np.ndarray, second: np.ndarray) -> Estimate:
    """Return Pearson's r with its influences; 0 if either variable is constant."""
    x, y = ((values - values.mean()) / max(values.std(), 1e-12) for values in (first, second))
    value = float((x * y).mean())
    return Estimate(value, (x * y - value * (x * x + y * y) / 2) / len(x))


def select_candidate(estimates: Sequence[Estimate]) -> int:
    """Return the index with the highest lower bound on its gain over the first, the baseline, which wins ties.

    The bound is one standard error below the gain, and more in a small sample, where that error is underestimated.
    """
    baseline = estimates[0]
    margin = 1 + _SMALL_SAMPLE / max(len(baseline.influences), 1)
    gains = [Estimate(value - baseline.value, influences - baseline.influences) for value, influences in estimates]
    return int(np.argmax([gain.value - margin * gain.standard_error for gain in gains]))


def tune_thresholds(targets: np.ndarray, scores: np.ndarray, defaults: np.ndarray) -> np.ndarray:
    """Return the threshold that maximizes each column's F1, shrunk towards its default where positives are few."""
    thresholds = np.array(defaults, np.float32)
    for k, (labels, column) in enumerate(zip(targets.T, scores.T, strict=True)):
        is_labelled, n_positives = ~np.isnan(labels), np.nansum(labels)
        if n_positives:
            values, indices, counts = np.unique(-column[is_labelled], return_inverse=True, return_counts=True)
            f1 = np.bincount(indices, labels[is_labelled]).cumsum() / (counts.cumsum() + n_positives)
            best = -values[f1.argmax() : f1.argmax() + 2].mean()  # halfway to the next lower score
            thresholds[k] += (best - thresholds[k]) * n_positives / (n_positives + _THRESHOLD_PRIOR_POSITIVES)
    return thresholds
