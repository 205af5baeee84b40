"""Prevalence from a labelled random subset, by prediction-powered inference (PPI++; Angelopoulos et al. 2023).

With labels y and predictions f, the estimate is mean(y) + λ (mean(f, unlabelled) − mean(f, labelled)). It is consistent
whatever the predictions are, and their correlation with the labels reduces its variance.
"""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import special
lazy from scipy import stats

from spacy_moodlex.analysis.measures import Measure
from spacy_moodlex.analysis.statistics import TAIL, adjust_p_values
from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.core.labels import NEUTRAL_TAGS
from spacy_moodlex.core.scale import NEUTRAL
from spacy_moodlex.core.validation import format_names
from spacy_moodlex.io.names import fold_name
from spacy_moodlex.io.tags import read_tags

MIN_LABEL_COUNT = 10  # a corpus or a group with fewer labelled posts gets no estimate
POLARITIES = ("negative", "positive")  # tags that are predicted from valence

_YES, _NO = ("1", "yes", "y", "true"), ("0", "no", "n", "false")
_COVARIATE_NAMES = ("position in the file", "length")
_SAMPLING_ALPHA = 0.01  # the rate at which a random sample is reported as not random


class LabelSums(NamedTuple):
    """The columns of `compute_label_sums`. A variable x is a tag's prediction f, or then a covariate."""

    labelled_count: np.ndarray
    post_count: np.ndarray
    y: np.ndarray
    yf: np.ndarray
    labelled_x: np.ndarray
    x: np.ndarray
    xx: np.ndarray

    @classmethod
    def from_rows(cls, rows: np.ndarray) -> LabelSums:
        tag_count = (rows.shape[-1] - 2 - 3 * len(_COVARIATE_NAMES)) // 5
        widths = [1, 1, tag_count, tag_count, *[tag_count + len(_COVARIATE_NAMES)] * 2]
        return cls(*np.split(rows, np.cumsum(widths), axis=-1))


def list_tags(measures: Mapping[str, Measure]) -> dict[str, str]:
    """Return each tag that a label may have, and the name of the measure that predicts it."""
    emotions = {measure.label: name for name, measure in measures.items() if measure.kind == "emotion"}
    valence = [name for name, measure in measures.items() if measure[:2] == ("rating", "valence")]
    return emotions | {tag: valence[0] for tag in POLARITIES if valence and tag not in emotions}


def _find_column_tag(column: str, tags: Mapping[str, str]) -> str | None:
    """Return the tag that a yes/no column is named after, as in `anger` or `is_anger`."""
    words = re.split(r"[\W_]+", fold_name(column))
    return next((tag for tag in tags if fold_name(tag) in [*words, fold_name(column)]), None)


def _read_labels(cells: pa.Array, column: str, tags: Mapping[str, str]) -> tuple[np.ndarray, np.ndarray]:
    """Return whether each post is labelled, and whether it has each tag."""
    names, codes, offsets = read_tags(cells)
    indices = dict.fromkeys(NEUTRAL_TAGS, -1)  # a last column, which is dropped
    if column_tag := _find_column_tag(column, tags):
        indices |= dict.fromkeys(_NO, -1) | dict.fromkeys(_YES, list(tags).index(column_tag))
    indices |= {fold_name(tag): index for index, tag in enumerate(tags)}
    if unknown := [name for name in names if name not in indices]:
        raise MoodlexError(
            f"The column {column!r} has the label {format_names(unknown, 5)}, which the model does not score. Labels "
            f"for `gold=` are {format_names([*tags, *sorted(NEUTRAL_TAGS)])}, or yes and no in a column that is named "
            "after one emotion."
        )
    tag_counts, has_tag = np.diff(offsets), np.zeros((len(cells), len(tags) + 1))
    has_tag[np.repeat(np.arange(len(cells)), tag_counts), np.array([indices[name] for name in names], int)[codes]] = 1
    return tag_counts > 0, has_tag[:, :-1]


def _predict_tags(measures: Mapping[str, Measure], values: np.ndarray) -> np.ndarray:
    """Return a score for each tag of `list_tags`. Its scale does not matter, since λ is fitted."""
    scores = dict(zip(measures, values.T, strict=True))
    predictions = []
    for tag, name in list_tags(measures).items():
        if measures[name].kind == "emotion":
            predictions.append(scores[name])
        else:
            distance = np.nan_to_num(scores[name] - NEUTRAL)
            predictions.append(distance if tag == "positive" else -distance)
    if not predictions:
        raise MoodlexError("`gold=` needs a model that scores emotions or valence, and this one scores neither.")
    return np.nan_to_num(np.column_stack(predictions))


def make_label_rows(is_labelled: np.ndarray, y: np.ndarray, f: np.ndarray, covariates: np.ndarray) -> np.ndarray:
    """Return each post's row of `LabelSums`. `y` is zero where a post is unlabelled."""
    x = np.hstack([f, covariates])
    return np.column_stack([is_labelled, np.ones(len(y)), y, y * f, x * is_labelled[:, None], x, x**2])


def compute_label_sums(
    cells: pa.Array, column: str, measures: Mapping[str, Measure], values: np.ndarray, covariates: np.ndarray
) -> np.ndarray:
    """Return each post's row of `LabelSums`, from its cell in the label column and its measures' `values`."""
    predictions = _predict_tags(measures, values)
    return make_label_rows(*_read_labels(cells, column, list_tags(measures)), predictions, covariates)


def _select_reported_tags(rows: np.ndarray, column: str, tags: Mapping[str, str]) -> list[str]:
    """Return the tags that the labels cover: a yes/no column's one, or else all emotions, both polarities or both."""
    totals = LabelSums.from_rows(rows.sum(axis=0))
    used = [tag for tag, count in zip(tags, totals.y, strict=True) if count]
    if totals.labelled_count[0] < MIN_LABEL_COUNT or not used:
        raise MoodlexError(
            f"The column {column!r} labels {totals.labelled_count[0]:,.0f} posts, with {totals.y.sum():,.0f} positive "
            f"labels. `gold=` needs at least {MIN_LABEL_COUNT} labelled posts and one positive label; label more posts."
        )
    if used == [_find_column_tag(column, tags)]:
        return used
    return [tag for tag in tags if (tag in POLARITIES) in {other in POLARITIES for other in used}]


def tune_weights(rows: np.ndarray) -> np.ndarray:
    """Return each tag's variance-minimizing λ = cov(y, f) / ((1 + n / N) var(f)), or 0 where that is negative."""
    totals = LabelSums.from_rows(rows.sum(axis=0))
    n, count, tags = totals.labelled_count, totals.post_count, slice(len(totals.y))
    covariance = totals.yf / n - totals.y * totals.labelled_x[tags] / n**2
    variance = (totals.xx - totals.x**2 / count)[tags] / (count - 1)
    return np.where(variance > 1e-12, covariance.clip(0) * (count - n) / count / variance.clip(1e-12), 0)


def estimate_prevalence(rows: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each tag's PPI++ estimate and its variance. Each row holds the sums of one independent cluster."""
    sums, tags = LabelSums.from_rows(rows), slice(len(weights))
    unlabelled_count = sums.post_count - sums.labelled_count
    weights = weights * unlabelled_count.any()
    estimate, influences = np.zeros(len(weights)), np.zeros(sums.y.shape)
    for values, counts in (
        (sums.y - weights * sums.labelled_x[:, tags], sums.labelled_count),
        (weights * (sums.x - sums.labelled_x)[:, tags], unlabelled_count),
    ):
        total_count = max(counts.sum(), 1)
        mean = values.sum(axis=0) / total_count
        estimate += mean
        influences += (values - mean * counts) / total_count
    return estimate, (influences**2).sum(axis=0)


def compute_wilson_interval(share: np.ndarray, size: np.ndarray | float, quantile: float) -> np.ndarray:
    """Return the bounds of Wilson's score interval for a proportion in a sample of `size`."""
    ratio = quantile**2 / size
    margin = np.sqrt(ratio * share * (1 - share) + ratio**2 / 4)
    return (np.array([share - margin, share + margin]) + ratio / 2).clip(0, 1 + ratio) / (1 + ratio)


def summarize_prevalence(rows: np.ndarray, weights: np.ndarray) -> dict[str, np.ndarray]:
    """Return each tag's prevalence, its interval and its counts, from a group's sums by bucket.

    A normal interval undercovers a rare tag, so this is Wilson's at the estimate's effective sample size.
    """
    sums = LabelSums.from_rows(rows)
    label_count, positive_counts = int(sums.labelled_count.sum()), sums.y.sum(axis=0)
    estimate, bounds = np.full(len(weights), np.nan), np.full((2, len(weights)), np.nan)
    if label_count >= MIN_LABEL_COUNT:
        estimate, variance = estimate_prevalence(rows, weights)
        estimate, share = estimate.clip(0, 1), positive_counts / label_count
        cluster_count = label_count**2 / (sums.labelled_count**2).sum()  # Kish's effective number
        if cluster_count > 1:
            variance *= cluster_count / (cluster_count - 1)
            is_defined = (share * (1 - share) > 0) & (variance > 0)
            size = np.where(is_defined, share * (1 - share) / variance.clip(1e-300), label_count)
            quantile = -special.stdtrit(max(cluster_count - 1, 1), TAIL)
            bounds = compute_wilson_interval(estimate, size.clip(1, sums.post_count.sum()), quantile)
    counts = {"labels": np.full(len(weights), label_count), "positive_labels": positive_counts.astype(np.int64)}
    return {"prevalence": estimate, "low": bounds[0], "high": bounds[1], **counts}


def build_prevalence_table(
    corpus_rows: np.ndarray, groups: Iterable[tuple[dict[str, str], np.ndarray]], column: str, tags: Mapping[str, str]
) -> pd.DataFrame:
    """Return a row for each group and tag. `groups` has each group's key columns and its sums by bucket."""
    reported_tags = _select_reported_tags(corpus_rows, column, tags)
    weights = tune_weights(corpus_rows)  # shared by the groups, whose own labels are too few to tune them
    is_unused = ~LabelSums.from_rows(corpus_rows).y.any(axis=0)
    parts = []
    for keys, rows in groups:
        part = pd.DataFrame({**keys, "emotion": list(tags), **summarize_prevalence(rows, weights)})
        part.loc[is_unused, ["prevalence", "low", "high"]] = np.nan  # the annotator may not have looked for the tag
        parts.append(part[part["emotion"].isin(reported_tags)])
    return pd.concat(parts, ignore_index=True)


def find_sampling_biases(cell_rows: np.ndarray, tags: Mapping[str, str]) -> list[str]:
    """Name the variables in which the labelled posts differ from a simple random sample. There is a row a cell."""
    cells, totals = LabelSums.from_rows(cell_rows), LabelSums.from_rows(cell_rows.sum(axis=0))
    n, count = totals.labelled_count[0], totals.post_count[0]
    if n == count:
        return []
    variances = (totals.xx - totals.x**2 / count).clip(1e-9) / (count - 1) * (1 / n - 1 / count)
    p_values = 2 * special.stdtr(n - 1, -np.abs(totals.labelled_x / n - totals.x / count) / np.sqrt(variances))
    distribution = stats.hypergeom(count, cells.post_count, n)
    tails = np.minimum(distribution.cdf(cells.labelled_count), distribution.sf(cells.labelled_count - 1))
    p_values = np.append(p_values, adjust_p_values(2 * tails.min(), len(cell_rows)))
    names = [*(f"{name} score" for name in tags.values()), *_COVARIATE_NAMES, "share of each group or period"]
    is_biased = adjust_p_values(p_values, len(names)) < _SAMPLING_ALPHA
    return list(dict.fromkeys(name for name, flag in zip(names, is_biased, strict=True) if flag))
