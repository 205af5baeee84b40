"""The metrics of `validate`, with intervals from a bootstrap over authors or texts."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from spacy_moodlex.analysis.validation_labels import Gold

METRICS = ("auc", "f1", "precision", "recall", "correlation", "calibration_error")

_N_RESAMPLES = 500
_N_BINS = 5  # of equal size, for calibration
_Z_95 = 1.96


class Predictions(NamedTuple):
    """One system's output. Both arrays are (texts, measures)."""

    scores: np.ndarray  # from 0 to 1
    is_positive: np.ndarray


def compute_metrics(
    gold: Gold, systems: Mapping[str, Predictions], groups: np.ndarray, random_state: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the metrics of each system and measure, and their means over the measures.

    The means have a further row, "difference": the last system less the first, on the same resamples.
    """
    rng, n_groups = np.random.default_rng(random_state), groups.max() + 1
    resamples = rng.multinomial(n_groups, np.full(n_groups, 1 / n_groups), _N_RESAMPLES).astype(np.float32)
    weights = np.vstack([np.ones(n_groups, np.float32), resamples])[:, groups]  # the first row is the sample itself
    rows, means, classes = [], {}, gold.classes
    for system, (scores, is_positive) in systems.items():
        tables = [
            _compute_weighted_metrics(weights, gold.values[:, k], classes[:, k], scores[:, k], is_positive[:, k])
            for k in range(len(gold.measures))
        ]
        for k, (measure, table) in enumerate(zip(gold.measures, tables, strict=True)):
            sizes = {"texts": len(groups), "positives": int(np.nansum(classes[:, k]))}
            rows.append({"system": system, "emotion": measure, **_summarize_resamples(table), **sizes})
        means[system] = np.mean(tables, axis=0)
    first, *_, last = means.values()
    summary = [{"system": system, **_summarize_resamples(table)} for system, table in means.items()]
    summary.append({"system": "difference", **_summarize_resamples(last - first, is_difference=True)})
    return pd.DataFrame(rows), pd.DataFrame(summary)


def compute_calibration(gold: Gold, systems: Mapping[str, Predictions]) -> pd.DataFrame:
    """Return the mean score and the mean label in each bin of texts with similar scores."""
    tables = [
        pd.DataFrame({"bin": _assign_bins(scores[:, k]), "score": scores[:, k], "label": gold.values[:, k]})
        .groupby("bin")
        .agg(score=("score", "mean"), label=("label", "mean"), texts=("label", "size"))
        .assign(system=system, emotion=measure)
        for system, (scores, _) in systems.items()
        for k, measure in enumerate(gold.measures)
    ]
    return pd.concat(tables, ignore_index=True)[["system", "emotion", "score", "label", "texts"]]


def _assign_bins(scores: np.ndarray) -> np.ndarray:
    return np.searchsorted(np.quantile(scores, np.arange(1, _N_BINS) / _N_BINS), scores)


def _compute_weighted_metrics(
    weights: np.ndarray, values: np.ndarray, classes: np.ndarray, scores: np.ndarray, is_positive: np.ndarray
) -> np.ndarray:
    """Return a row for each of `METRICS`, with a column for each row of `weights`. An undefined value is NaN."""
    order = np.argsort(scores)
    tie_starts = np.unique(scores[order], return_index=True)[1]
    positives, negatives = (np.add.reduceat((weights * (classes == c))[:, order], tie_starts, axis=1) for c in (1, 0))
    n_positives, n_texts = positives.sum(axis=1, dtype=float), weights.sum(axis=1, dtype=float)
    n_true, n_predicted = weights @ (is_positive & (classes == 1)), weights @ (is_positive & ~np.isnan(classes))
    x, y = scores - scores.mean(), values - values.mean()
    mean_x, mean_y, xx, yy, xy = (weights @ np.column_stack([x, y, x * x, y * y, x * y])).T / n_texts
    bin_errors = weights @ (np.eye(_N_BINS)[_assign_bins(scores)] * (scores - values)[:, None])
    with np.errstate(divide="ignore", invalid="ignore"):
        wins = (positives * (negatives.cumsum(axis=1) - negatives / 2)).sum(axis=1, dtype=float)
        metrics = np.array(
            [
                wins / (n_positives * negatives.sum(axis=1)),
                2 * n_true / (n_positives + n_predicted),
                n_true / n_predicted,
                n_true / n_positives,
                (xy - mean_x * mean_y) / np.sqrt((xx - mean_x**2) * (yy - mean_y**2)),
                np.abs(bin_errors).sum(axis=1) / n_texts,
            ]
        )
    return np.where(np.isfinite(metrics), metrics, np.nan)


def _summarize_resamples(table: np.ndarray, *, is_difference: bool = False) -> dict[str, float]:
    columns: dict[str, float] = {}
    for name, (value, *resamples) in zip(METRICS, table.tolist(), strict=True):
        defined = np.array(resamples)[np.isfinite(resamples)]
        if not (np.isfinite(value) and len(defined)):
            value = low = high = np.nan
        elif name == "calibration_error" and not is_difference:  # resampling inflates it, so percentiles are biased
            low, high = max(value - _Z_95 * defined.std(), 0), value + _Z_95 * defined.std()
        else:
            low, high = np.percentile(defined, [2.5, 97.5])
        columns |= {name: value, f"{name}_low": low, f"{name}_high": high}
    return columns
