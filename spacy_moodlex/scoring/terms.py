"""The scores of a batch's terms, and their aggregation over any run of terms: a text, a Span or a Token."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from spacy_moodlex.core.matches import ENTRY


class TermScores(NamedTuple):
    """Text `i` holds the units `offsets[i] : offsets[i + 1]`. The other arrays but `summaries` have a row a unit."""

    units: np.ndarray  # as in `Scan`: START and END are character offsets in the text
    offsets: np.ndarray
    flags: np.ndarray  # as in `Matches`
    values: np.ndarray  # float32: the unit's values in context
    summaries: np.ndarray  # float64: the aggregate of each text
    entries: np.ndarray  # the unit's row in the scorer's table, or -1


class Shares(NamedTuple):
    """Each matched term's part in the scores of its run. For the score in column `k`, with `w = weight_columns[k]`,

    score = Σ amounts[:, k] + (1 − Σ weights[:, w]) · baselines[k],

    so a term contributes `amounts[:, k] − weights[:, w] · baselines[k]` to the score's distance from its baseline.
    """

    unit_indices: np.ndarray
    run_indices: np.ndarray
    weights: np.ndarray  # (terms, weight columns)
    amounts: np.ndarray  # (terms, scores)


class Aggregator(ABC):
    """Combines the values of units. It holds no table, so a Doc's record can describe it."""

    score_names: Sequence[str]  # the scores that are sums over terms
    score_columns: Sequence[int]  # their columns in a summary
    weight_columns: Sequence[int]  # their columns in `Shares.weights`
    baselines: np.ndarray
    first_weighted_column = 0  # to weight a term, multiply its values from this column on

    @abstractmethod
    def aggregate_runs(self, values: np.ndarray, flags: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        """Return the summary of each run of units."""

    @abstractmethod
    def _compute_parts(self, values: np.ndarray, run_indices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return `Shares.weights` and `Shares.amounts` for the values of the matched terms."""

    def compute_shares(self, values: np.ndarray, flags: np.ndarray, offsets: np.ndarray) -> Shares:
        """Decompose the scores of each run of units into the parts of its terms."""
        unit_indices = np.flatnonzero(flags & ENTRY)
        run_indices = np.searchsorted(offsets, unit_indices, "right") - 1
        return Shares(unit_indices, run_indices, *self._compute_parts(values[unit_indices].astype(float), run_indices))


def sum_over_runs(values: np.ndarray, run_indices: np.ndarray) -> np.ndarray:
    """Return, for each term, the sum of `values` over the terms of its run."""
    return np.bincount(run_indices, values)[run_indices]
