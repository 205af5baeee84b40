"""Tuning of a table of norms on rated texts."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import lsqr

from spacy_moodlex.analysis.validation_labels import Gold
from spacy_moodlex.analysis.validation_tuning import PROBE_STEP, Tuner
from spacy_moodlex.core.matches import ENTRY
from spacy_moodlex.core.metrics import Estimate, estimate_correlation
from spacy_moodlex.core.scale import DIMENSIONS, NEUTRAL
from spacy_moodlex.scoring.ratings import RatingScorer
from spacy_moodlex.scoring.terms import TermScores
from spacy_moodlex.text.scanner import Scan


class RatingTuner(Tuner[RatingScorer]):
    """Ridge regression on the residuals of the linear fit of the labels to the current scores."""

    prior_scales = (0.25, 0.5, 1.0, 2.0)  # in units of the residuals' standard deviation
    feature_scales = (0.2, 0.0, 0.7)

    def __init__(self, scorer: RatingScorer, scan: Scan, gold: Gold, words: Collection[str]) -> None:
        super().__init__(scorer, scan, gold, words)
        self._dimension = DIMENSIONS.index(gold.measures[0])
        self._scores = np.nan_to_num(self._base.summaries[:, self._dimension], nan=NEUTRAL)
        weights = self._base.values[:, -1] * (self._base.flags & ENTRY > 0)
        totals = np.diff(np.append(0, weights.cumsum(dtype=float))[self._base.offsets])

        def compute_moments(values: np.ndarray) -> np.ndarray:
            return np.nan_to_num(values[:, -1] * (values[:, self._dimension] - self._scores[self._unit_texts]))

        rows = self._table[self._used_rows]
        rows[:, self._dimension] += PROBE_STEP
        effects = compute_moments(self._compute_probe_values(rows)) - compute_moments(self._base.values[self._units])
        slopes = effects / PROBE_STEP / totals[self._unit_texts].clip(min=1e-9)
        self._jacobian = sparse.csr_array(
            (slopes, (self._unit_texts, self._unit_rows)), (len(totals), len(self._used_rows))
        )

    def fit_change(self, is_training: np.ndarray, prior_scale: float) -> np.ndarray:
        scores, targets = self._scores[is_training], 1 + 8 * self.gold.values[is_training, 0]
        # The labels are mapped to the scores by regression, so that tuning corrects the order and not the scale.
        slope = max(np.cov(scores, targets)[0, 1] / max(scores.var(ddof=1), 1e-9), 0.25)
        residuals = (targets - targets.mean()) / slope - (scores - scores.mean())
        jacobian = self._jacobian[is_training]
        design = sparse.hstack([jacobian @ self._word_map, jacobian @ self._feature_map], "csr")
        return lsqr(design, residuals, damp=1 / prior_scale)[0]

    def predict_scores(self, change: np.ndarray | None) -> np.ndarray:
        return (self._scores if change is None else self._scores + self._jacobian @ self._compute_shifts(change))[
            :, None
        ]

    def estimate_quality(self, scores: np.ndarray, is_included: np.ndarray) -> Estimate:
        return estimate_correlation(self.gold.values[is_included, 0], scores[is_included, 0])

    def get_scores(self, terms: TermScores) -> np.ndarray:
        return (np.nan_to_num(terms.summaries[:, [self._dimension]], nan=NEUTRAL) - 1) / 8

    def predict_classes(self, scorer: RatingScorer, terms: TermScores) -> np.ndarray:
        return self.get_scores(terms) > 0.5

    def set_table(self, pipe: Any, scorer: RatingScorer) -> None:
        pipe.norms = scorer.norms

    def _get_table(self, scorer: RatingScorer) -> np.ndarray:
        return scorer.norms.ratings

    def _get_neutral_row(self) -> np.ndarray:
        return np.where(np.isnan(self._table).all(axis=0), np.nan, NEUTRAL).astype(np.float32)

    def _apply_shifts(self, rows: np.ndarray, shifts: np.ndarray) -> np.ndarray:
        shifted = rows.copy()
        shifted[:, self._dimension] = (rows[:, self._dimension] + shifts).clip(1, 9)
        return shifted

    def _replace_table(self, table: np.ndarray, new_words: list[str]) -> RatingScorer:
        norms = replace(self.scorer.norms, words=[*self.scorer.words, *new_words], ratings=table)
        return replace(self.scorer, norms=norms)
