"""Slopes over time and group effects: least squares with cluster-robust intervals, from sums by cell and bucket.

A post's row of the design matrix is Σₖ zₖ Dₖ[cell], where z is its numeric covariates with z₀ = 1, and the sparse
matrix Dₖ maps a cell to the coefficients that zₖ multiplies. The sums of z zᵀ and z y by cell and bucket therefore
determine the coefficients and each bucket's influence on them.
"""

from collections.abc import Mapping, Sequence
from itertools import combinations_with_replacement

import numpy as np
import pandas as pd
from scipy import linalg, sparse, special

from spacy_moodlex.analysis.design import Design
from spacy_moodlex.analysis.statistics import BUCKET_COUNT, TAIL, adjust_p_values
from spacy_moodlex.analysis.sums import Sums, sum_rows

COLUMNS = ("measure", "term", "estimate", "low", "high", "p_value", "adjusted_p_value", "kind", "group", "reference")
_TOLERANCE = 1e-9  # the relative eigenvalue below which the design matrix is singular


def _list_pairs(covariate_count: int) -> list[tuple[int, int]]:
    return list(combinations_with_replacement(range(covariate_count), 2))


def compute_moments(covariates: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Return, for each post and then each measure, z y and the upper triangle of z zᵀ; zero where y is NaN."""
    products = np.column_stack([covariates[:, i] * covariates[:, j] for i, j in _list_pairs(covariates.shape[1])])
    responses = np.nan_to_num(values)[:, :, None] * covariates[:, None]
    moments = np.concatenate([responses, ~np.isnan(values)[:, :, None] * products[:, None]], axis=2)
    return moments.reshape(len(moments), moments.shape[1] * moments.shape[2])


def fit_regression(sums: Sums, designs: Sequence[sparse.csr_array], term_count: int) -> np.ndarray:
    """Return the estimate, low, high and p-value of the first `term_count` coefficients; NaN if not identified.

    `sums.rows` holds one measure's `compute_moments`. Each bucket's influence is scaled by its partial leverage, which
    approximates the jackknife, and the same leverages give the degrees of freedom.
    """
    codes, cell_count, count = sums.cells.codes, len(sums.cells.labels), len(designs)
    responses, totals = sums.rows[:, :count], sum_rows(codes, sums.rows, cell_count)
    columns = {pair: count + index for index, (i, j) in enumerate(_list_pairs(count)) for pair in ((i, j), (j, i))}
    gram = np.zeros((designs[0].shape[1],) * 2)
    for (i, j), column in columns.items():
        gram += (designs[i].T @ (designs[j] * totals[:, [column]])).toarray()
    scales = np.sqrt(np.where(gram.diagonal() > 0, gram.diagonal(), 1))
    inverse = linalg.pinvh(gram / np.outer(scales, scales), rtol=_TOLERANCE) / np.outer(scales, scales)
    is_identified = np.isclose((inverse * gram).sum(axis=1), 1, rtol=0, atol=1e-6)[:term_count]
    coefficients = inverse @ sum(design.T @ totals[:, i] for i, design in enumerate(designs))

    def sum_by_bucket(weights: np.ndarray, cell_rows: np.ndarray) -> np.ndarray:
        return sparse.coo_array((weights, (sums.items, codes)), (BUCKET_COUNT, cell_count)) @ cell_rows

    loadings = [design @ inverse[:, :term_count] for design in designs]
    fitted = [(design @ coefficients)[codes] for design in designs]
    influences, leverages = np.zeros((2, BUCKET_COUNT, term_count))
    for i in range(count):
        residuals = responses[:, i] - sum(sums.rows[:, columns[i, j]] * fitted[j] for j in range(count))
        influences += sum_by_bucket(residuals, loadings[i])
        leverages += sum(sum_by_bucket(sums.rows[:, columns[i, j]], loadings[i] * loadings[j]) for j in range(count))
    with np.errstate(divide="ignore", invalid="ignore"):
        leverages /= leverages.sum(axis=0)
        errors = np.sqrt((influences**2 / (1 - leverages) ** 2).sum(axis=0))
        degrees_of_freedom = np.maximum(1 / (leverages**2).sum(axis=0) - 1, 1)
        # The variance is unknown with one cluster, or with no residual beyond rounding.
        is_known = (leverages.max(axis=0) < 1 - 1e-6) & (errors > 1e-9 * np.sqrt(inverse.diagonal()[:term_count]))
        errors = np.where(is_known, errors, np.nan)
        estimates = np.where(is_identified, coefficients[:term_count], np.nan)
        margins = -special.stdtrit(degrees_of_freedom, TAIL) * errors
        p_values = 2 * special.stdtr(degrees_of_freedom, -np.abs(estimates) / errors)
    return np.column_stack([estimates, estimates - margins, estimates + margins, p_values])


def _make_indicators(values: Sequence[str], levels: Sequence[str]) -> sparse.csr_array:
    codes = pd.Index(levels).get_indexer(values)
    rows = np.flatnonzero(codes >= 0)
    return sparse.csr_array((np.ones(len(rows)), (rows, codes[rows])), (len(values), len(levels)))


def _stack_designs(blocks: Sequence[tuple[int, sparse.csr_array]], covariate_count: int) -> list[sparse.csr_array]:
    """Return each Dₖ, given blocks of columns and the index of the covariate that each block multiplies."""
    return [
        sparse.hstack([block * (index == covariate) for index, block in blocks], format="csr")
        for covariate in range(covariate_count)
    ]


def estimate_effects(sums: Sums, design: Design, measures: Sequence[str], groups: Mapping[str, str]) -> pd.DataFrame:
    """Fit measure ~ time + group + controls, and measure ~ time × group + controls for each group's own slope.

    `groups` has each group's spelling by its folded name, with the reference first.
    """
    if not len(sums.items):
        return pd.DataFrame(columns=COLUMNS)
    group_values, *control_values = zip(*sums.cells.labels, strict=True)
    has_time, constant = bool(design.time), sparse.csr_array(np.ones((len(group_values), 1)))
    covariate_count = 1 + has_time + len(design.numeric_controls)
    indicators, names = _make_indicators(group_values, list(groups)), list(groups.values())
    adjustments = [(0, indicators[:, 1:]), (0, constant)]
    adjustments += [(0, _make_indicators(values, sorted(set(values))[1:])) for values in control_values]
    adjustments += [(index, constant) for index in range(1 + has_time, covariate_count)]
    terms: list[tuple[str | None, ...]] = [("time", "slope", None, None)] * has_time
    terms += [(f"{design.by}={name}", "group", name, names[0]) for name in names[1:]]
    models = [(_stack_designs([(1, constant)] * has_time + adjustments, covariate_count), len(terms))]
    if design.is_crossed:
        terms += [(f"time:{design.by}={name}", "group_slope", name, None) for name in names]
        models.append((_stack_designs([(1, indicators), *adjustments], covariate_count), len(names)))

    records = []
    for measure, rows in zip(measures, np.hsplit(sums.rows, len(measures)), strict=True):
        results = np.vstack([fit_regression(sums._replace(rows=rows), *model) for model in models])
        for (term, *description), result in zip(terms, results, strict=True):
            records.append((measure, term, *result, np.nan, *description))
    effects = pd.DataFrame(records, columns=COLUMNS)
    test_counts = effects.groupby("kind")["p_value"].transform("count")
    return effects.assign(adjusted_p_value=adjust_p_values(effects["p_value"], test_counts))
