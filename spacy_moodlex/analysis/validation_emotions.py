"""Tuning of an emotion lexicon on labelled texts."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit

from spacy_moodlex.analysis.validation_labels import Gold
from spacy_moodlex.analysis.validation_tuning import PROBE_STEP, Tuner
from spacy_moodlex.core.metrics import Estimate, estimate_macro_auc, tune_thresholds
from spacy_moodlex.ealda.cooccurrence import cap_row_sums
from spacy_moodlex.ealda.inference import THETA
from spacy_moodlex.scoring.emotions import EmotionScorer
from spacy_moodlex.scoring.terms import TermScores
from spacy_moodlex.text.scanner import Scan

_MAX_ITERATIONS = 30
_DECREASE_RATE = 10.0  # a negative shift s multiplies a probability by exp(rate · s)
_KINK_WIDTH = 0.005  # smooths the transition at a shift of 0, where the line search would fail
_THETA_SMOOTHING = 0.05  # keeps the logit of θ finite
_MIN_THRESHOLD = 0.01


class EmotionTuner(Tuner[EmotionScorer]):
    """Minimizes the cross-entropy of each labelled emotion, with θ recalibrated by a logistic function.

    A positive shift adds to a probability, and a negative one scales it down. Context weights the two differently.
    """

    prior_scales = (0.01, 0.03, 0.09)
    feature_scales = (4.0, 0.4, 1.0)

    def __init__(self, scorer: EmotionScorer, scan: Scan, gold: Gold, words: Collection[str]) -> None:
        super().__init__(scorer, scan, gold, words)
        n_emotions, rows = len(scorer.lexicon.emotions), self._table[self._used_rows]
        self._measure_columns = np.array([scorer.lexicon.emotions.index(name) for name in gold.measures])
        self._theta = self._get_theta(self._base.summaries)
        values = self._compute_probe_values(rows)
        slopes = np.hstack(
            [
                (self._compute_probe_values(rows + PROBE_STEP) - values)[:, :n_emotions] / PROBE_STEP,
                (self._compute_probe_values(0 * rows) - values)[:, :n_emotions],
            ]
        )
        # A probe changes every row at once, so it runs without the balancing of sentences, whose scale applies after.
        slopes *= (self._base.values[self._units].sum(axis=1) / values.sum(axis=1).clip(min=1e-9))[:, None]
        slopes /= self._measure_denominators()[self._unit_texts, None]
        parameters = self._unit_rows[:, None] * 2 * n_emotions + np.arange(2 * n_emotions)
        cells = self._unit_texts[:, None] * n_emotions + np.arange(2 * n_emotions) % n_emotions
        shape = self._theta.size, 2 * rows.size
        self._jacobian = sparse.csr_array((slopes.ravel(), (cells.ravel(), parameters.ravel())), shape=shape)

    def _make_probe_scorer(self, table: np.ndarray) -> EmotionScorer:
        return replace(super()._make_probe_scorer(table), balances_sentences=False)

    def _measure_denominators(self) -> np.ndarray:
        """Find each text's denominator in equation 6, from the effect on θ of adding a count to one of its terms."""
        values, (texts, first) = self._base.values.copy(), np.unique(self._unit_texts, return_index=True)
        columns = self._theta[texts].argmin(axis=1)
        values[self._units[first], columns] += 1
        summaries = self.scorer.aggregator.aggregate_runs(values, self._base.flags, self._base.offsets)
        before, after = self._theta[texts, columns], self._get_theta(summaries)[texts, columns]
        denominators = np.ones(len(self._theta))
        denominators[texts] = ((1 - after) / (after - before).clip(min=1e-9)).clip(min=1e-3)
        return denominators

    def _get_theta(self, summaries: np.ndarray) -> np.ndarray:
        """A text without evidence has the baseline."""
        baselines = self.scorer.aggregator.baselines[:-1]
        theta = summaries[:, THETA : THETA + len(baselines)]
        return np.where(np.isnan(theta), baselines, theta)

    def _compute_theta(self, row_changes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        masses = (self._theta + (self._jacobian @ row_changes.ravel()).reshape(self._theta.shape)).clip(min=1e-6)
        totals = masses.sum(axis=1, keepdims=True)
        return masses / totals, totals

    def fit_change(self, is_training: np.ndarray, prior_scale: float) -> np.ndarray:
        shape = len(self.word_rows) + self._features.shape[1], self._theta.shape[1]
        n_parameters, transposed = shape[0] * shape[1], self._jacobian.T
        word_map_transposed = self._word_map.T
        calibration_scale = 2 / np.sqrt(self.gold.values[is_training].size)  # gives all parameters a similar curvature

        def compute_loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
            change, calibration = parameters[:n_parameters], calibration_scale * parameters[n_parameters:]
            shifts = self._compute_shifts(prior_scale * change.reshape(shape))
            row_changes = _split_shifts(shifts)
            theta, totals = self._compute_theta(row_changes)
            loss, theta_gradient, calibration_gradient = self._compute_cross_entropy(theta, calibration, is_training)
            mass_gradient = (theta_gradient - (theta_gradient * theta).sum(axis=1, keepdims=True)) / totals
            upward, downward = np.hsplit((transposed @ mass_gradient.ravel()).reshape(-1, 2 * shape[1]), 2)
            upward_shares, factors = expit(shifts / _KINK_WIDTH), 1 - np.hsplit(row_changes, 2)[1]
            shift_gradient = upward_shares * upward - (1 - upward_shares) * _DECREASE_RATE * factors * downward
            gradient = np.vstack([word_map_transposed @ shift_gradient, self._feature_map.T @ shift_gradient])
            return loss + (change @ change + calibration @ calibration) / 2, np.append(
                prior_scale * gradient.ravel() + change, calibration_scale * (calibration_gradient + calibration)
            )

        start, options = np.zeros(n_parameters + 2), {"maxiter": _MAX_ITERATIONS}
        result = minimize(compute_loss, start, jac=True, method="L-BFGS-B", tol=1e-6, options=options)
        return prior_scale * result.x[:n_parameters].reshape(shape)

    def _compute_cross_entropy(
        self, theta: np.ndarray, calibration: np.ndarray, is_training: np.ndarray
    ) -> tuple[float, np.ndarray, np.ndarray]:
        """Return the loss, and its gradients for `theta` and for `calibration`: an intercept, and a slope less 1.

        The emotions share both. With an intercept for each, their shares could drift and change the top emotion.
        """
        intercept, slope = calibration[0], 1 + calibration[1]
        positive = theta[:, self._measure_columns] + _THETA_SMOOTHING
        negative = 1 + 2 * _THETA_SMOOTHING - positive
        logits = np.log(positive / negative)
        predictors = intercept + slope * logits
        losses = np.logaddexp(0, predictors) - self.gold.values * predictors
        residuals = (expit(predictors) - self.gold.values) * is_training[:, None]
        theta_gradient = np.zeros_like(theta)
        theta_gradient[:, self._measure_columns] = residuals * slope * (1 / positive + 1 / negative)
        calibration_gradient = np.array([residuals.sum(), (residuals * logits).sum()])
        return losses[is_training].sum(), theta_gradient, calibration_gradient

    def predict_scores(self, change: np.ndarray | None) -> np.ndarray:
        return (self._theta if change is None else self._compute_theta(_split_shifts(self._compute_shifts(change)))[0])[
            :, self._measure_columns
        ]

    def estimate_quality(self, scores: np.ndarray, is_included: np.ndarray) -> Estimate:
        return estimate_macro_auc(self.gold.classes[is_included], scores[is_included])

    def get_scores(self, terms: TermScores) -> np.ndarray:
        return self._get_theta(terms.summaries)[:, self._measure_columns]

    def predict_classes(self, scorer: EmotionScorer, terms: TermScores) -> np.ndarray:
        summaries = scorer.aggregator.aggregate_runs(terms.values, terms.flags, terms.offsets)
        return summaries[:, THETA + self._theta.shape[1] + self._measure_columns] > 0

    def tune_thresholds(
        self, scorer: EmotionScorer, held_out: Sequence[tuple[TermScores, np.ndarray]]
    ) -> EmotionScorer:
        if (current := scorer.lexicon.thresholds) is None:  # the paper's count rule
            return scorer

        def set_thresholds(values: np.ndarray | float) -> EmotionScorer:
            thresholds = current.copy()
            thresholds[self._measure_columns] = values
            return replace(scorer, lexicon=replace(scorer.lexicon, thresholds=thresholds))

        # A neutral text has no emotion at any threshold, and a top emotion may be present at every threshold.
        lowest, highest = set_thresholds(0), set_thresholds(2)
        scores = [
            np.maximum(
                self.get_scores(terms) * self.predict_classes(lowest, terms), self.predict_classes(highest, terms)
            )[mask]
            for terms, mask in held_out
        ]
        targets = np.vstack([self.gold.classes[mask] for _, mask in held_out])
        thresholds = tune_thresholds(targets, np.vstack(scores), current[self._measure_columns])
        return set_thresholds(thresholds.clip(min=_MIN_THRESHOLD))

    def set_table(self, pipe: Any, scorer: EmotionScorer) -> None:
        pipe.lexicon = scorer.lexicon

    def _get_table(self, scorer: EmotionScorer) -> np.ndarray:
        return scorer.lexicon.probabilities

    def _get_neutral_row(self) -> np.ndarray:
        return np.zeros_like(self._table[0])

    def _apply_shifts(self, rows: np.ndarray, shifts: np.ndarray) -> np.ndarray:
        increases, decreases = np.hsplit(_split_shifts(shifts), 2)
        return cap_row_sums((rows * (1 - decreases) + increases).clip(min=0))

    def _replace_table(self, table: np.ndarray, new_words: list[str]) -> EmotionScorer:
        return replace(self.scorer, lexicon=self.scorer.lexicon.replace_rows(table, new_words))


def _split_shifts(shifts: np.ndarray) -> np.ndarray:
    """Return each row's absolute increases, followed by its relative decreases."""
    positive_parts = _KINK_WIDTH * (np.logaddexp(0, shifts / _KINK_WIDTH) - np.log(2))
    return np.hstack([positive_parts, -np.expm1(_DECREASE_RATE * (shifts - positive_parts))])
