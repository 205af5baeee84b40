"""Nested cross-validation of a tuner."""

from functools import cache
from typing import Any

import numpy as np
from scipy.stats import rankdata

from spacy_moodlex.analysis.validation_metrics import Predictions
from spacy_moodlex.analysis.validation_tuning import Tuner
from spacy_moodlex.core.metrics import N_FOLDS, select_candidate


def cross_validate(tuner: Tuner[Any], folds: np.ndarray) -> tuple[Predictions, Any, float]:
    """Return held-out predictions, the scorer tuned on all folds, and its prior scale, which is 0 for no change.

    Each fold is predicted with a prior scale that the other folds selected by their own cross-validation.
    """
    all_folds = frozenset(range(N_FOLDS))
    prior_scales = 0.0, *tuner.prior_scales

    @cache  # holding out fold a and then b is the same fit as b and then a
    def fit_change(training_folds: frozenset[int], prior_scale: float) -> np.ndarray | None:
        return tuner.fit_change(np.isin(folds, list(training_folds)), prior_scale) if prior_scale else None

    @cache
    def select_prior_scale(training_folds: frozenset[int]) -> float:
        estimates = []
        for scale in prior_scales:
            scores = {fold: tuner.predict_scores(fit_change(training_folds - {fold}, scale)) for fold in training_folds}
            pooled = _pool_scores(scores, folds, scores[min(training_folds)])
            estimates.append(tuner.estimate_quality(pooled, np.isin(folds, list(training_folds))))
        return prior_scales[select_candidate(estimates)]

    def make_scorer(training_folds: frozenset[int]) -> Any:
        return tuner.make_scorer(fit_change(training_folds, select_prior_scale(training_folds)))

    scorer, fold_scorers = make_scorer(all_folds), [make_scorer(all_folds - {fold}) for fold in range(N_FOLDS)]
    held_out = [(fold_scorer.score_scan(tuner.scan), folds == fold) for fold, fold_scorer in enumerate(fold_scorers)]
    is_positive = np.empty(tuner.gold.values.shape, bool)
    for fold, (terms, mask) in enumerate(held_out):
        fold_scorer = tuner.tune_thresholds(fold_scorers[fold], held_out[:fold] + held_out[fold + 1 :])
        is_positive[mask] = tuner.predict_classes(fold_scorer, terms)[mask]
    fold_scores = {fold: tuner.get_scores(terms) for fold, (terms, _) in enumerate(held_out)}
    scores = _pool_scores(fold_scores, folds, tuner.get_scores(scorer.score_scan(tuner.scan)))
    return Predictions(scores, is_positive), tuner.tune_thresholds(scorer, held_out), select_prior_scale(all_folds)


def _pool_scores(fold_scores: dict[int, np.ndarray], folds: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """Take each fold's texts from its own model's scores, mapped to the quantiles of `reference`.

    Without the mapping, an offset between two models would count as a difference between their folds' texts.
    """
    pooled, quantiles = reference.copy(), np.sort(reference, axis=0)
    for fold, scores in fold_scores.items():
        ranks = rankdata(scores, axis=0)[folds == fold].astype(int) - 1
        pooled[folds == fold] = np.take_along_axis(quantiles, ranks, axis=0)
    return pooled
