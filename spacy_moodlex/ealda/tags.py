"""Supervision by tags: a prior that is fitted to predict them, shrunk by an amount that cross-validation selects."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from spacy_moodlex.core.jit import kernel
from spacy_moodlex.core.metrics import N_FOLDS, estimate_macro_auc, select_candidate, tune_thresholds
from spacy_moodlex.ealda.cooccurrence import cap_row_sums, compute_gains
from spacy_moodlex.ealda.corpus import Block, BlockedCorpus
from spacy_moodlex.ealda.lexicon import ALPHA_SUM
from spacy_moodlex.ealda.significance import find_significant_cells

_PSEUDO_POSTS = 5  # added to each emotion's tagged posts, so that its α is never zero
_INITIAL_EMOTIONALITY = 0.15  # of every word, since multiplicative updates cannot leave zero
_PRIOR_WEIGHT = 10.0  # of the initial rows against the tags
_NEUTRAL_MASS = 1.0  # competes with a post's emotional mass, if some posts are tagged neutral
_TAG_WEIGHTS = (0.0, 0.125, 0.25, 0.5, 1.0)  # the candidate weights of the fitted rows against the prior
_MAX_HELD_OUT_POSTS = 20_000  # per fold
_ENOUGH_HELD_OUT_POSTS = 3_000  # the remaining folds are skipped
_MIN_AUC_Z = 3.0  # the standard errors by which the held-out AUC must exceed 0.5


@dataclass(frozen=True)
class TagGroups:
    """Posts with the same tags form a group. Group 0 is unlabelled."""

    groups: np.ndarray  # int32 (posts,)
    members: np.ndarray  # bool (groups, emotions)
    is_neutral: np.ndarray  # bool (groups,): labelled as having no emotion
    post_counts: np.ndarray  # (emotions,)

    @property
    def shares(self) -> np.ndarray:
        """Each group's distribution over its emotions; zeros for a group with none."""
        return (self.members / self.members.sum(axis=1, keepdims=True).clip(min=1)).astype(np.float32)

    @property
    def alpha(self) -> np.ndarray:
        """The α of equation 6 for which a text without evidence gets the tags' frequencies."""
        counts = self.post_counts + _PSEUDO_POSTS
        return (ALPHA_SUM * counts / counts.sum()).astype(np.float32)


class Prior(NamedTuple):
    """Rows of P₀(emotion | word), and the decision rule that goes with them."""

    rows: np.ndarray
    alpha: np.ndarray
    thresholds: np.ndarray


class TagFit(NamedTuple):
    prior: Prior
    weights: np.ndarray  # of the tags for each emotion, from 0 to 1
    held_out_auc: float
    is_significant: np.ndarray  # bool (words, emotions)


class TagFitter:
    """Fits the rows in `is_free` to the tags, in `n_rounds` multiplicative updates."""

    def __init__(self, corpus: BlockedCorpus, tags: TagGroups, is_free: np.ndarray, n_rounds: int) -> None:
        self._corpus, self._tags, self._is_free, self._n_rounds = corpus, tags, is_free, n_rounds
        self._is_tagged = tags.groups > 0

    def fit_prior(self, prior: Prior, has_prior: np.ndarray, folds: np.ndarray) -> TagFit | None:
        """Blend `prior` with rows fitted to the tags. Return None if held-out tags cannot be predicted.

        The emotions outside `has_prior` have nothing to shrink towards. `folds` has each post's fold.
        """
        targets, prior_masses, fitted_masses = self._predict_held_out(prior, folds)
        candidates = [np.where(has_prior, weight, 1).astype(np.float32) for weight in _TAG_WEIGHTS]
        masses = [prior_masses + weights * (fitted_masses - prior_masses) for weights in candidates]
        thetas = [values / values.sum(axis=1, keepdims=True) for values in masses]
        aucs = [estimate_macro_auc(targets, theta) for theta in thetas]
        best = select_candidate(aucs)
        if aucs[best].value - 0.5 <= _MIN_AUC_Z * _compute_null_error(targets):
            return None
        corpus, weights = self._corpus.select_posts(self._is_tagged), candidates[best]
        blended = Prior(
            cap_row_sums(prior.rows + weights * (self._fit_rows(corpus, prior.rows) - prior.rows)),
            prior.alpha + weights * (self._tags.alpha - prior.alpha),
            tune_thresholds(targets, thetas[best], prior.thresholds),
        )
        is_significant = find_significant_cells(self._count_tags(corpus, is_distinct=True), self._is_free)
        return TagFit(blended, weights, aucs[best].value, is_significant & (weights > 0))

    def _predict_held_out(self, prior: Prior, folds: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the targets of held-out posts, and the numerators of equation 6 under `prior` and under a fit."""
        results: list[tuple[np.ndarray, np.ndarray]] = []
        for fold in range(N_FOLDS):
            indices = np.flatnonzero(self._is_tagged & (folds == fold))
            is_held_out = np.zeros(len(folds), bool)
            is_held_out[indices[:: 1 + len(indices) // _MAX_HELD_OUT_POSTS]] = True
            fitted = self._fit_rows(self._corpus.select_posts(self._is_tagged & (folds != fold)), prior.rows)
            rows = np.hstack([prior.rows, fitted])
            results += self._corpus.select_posts(is_held_out).map_blocks(
                lambda block, rows=rows: (block.groups, block.to_matrix(len(rows)) @ rows)  # type: ignore[misc]
            )
            if sum(len(groups) for groups, _ in results) >= _ENOUGH_HELD_OUT_POSTS:
                break
        groups, masses = map(np.concatenate, zip(*results, strict=True))
        prior_masses, fitted_masses = np.hsplit(masses, 2)
        return self._tags.members[groups].astype(float), prior_masses + prior.alpha, fitted_masses + self._tags.alpha

    def _count_tags(self, corpus: BlockedCorpus, *, is_distinct: bool = False) -> np.ndarray:
        """Return each word's occurrences under each tag; with `is_distinct`, at most one for each post."""

        def count_block_tags(block: Block) -> np.ndarray:
            matrix = block.to_matrix(corpus.n_words)
            return (matrix.sign() if is_distinct else matrix).T @ self._tags.shares[block.groups].astype(float)

        return corpus.sum_blocks(count_block_tags)

    def _fit_rows(self, corpus: BlockedCorpus, rows: np.ndarray) -> np.ndarray:
        """Move the free rows so that the θ of equation 6 predicts each post's tags."""
        tags, is_free = self._tags, self._is_free
        parameters = tags.alpha, tags.shares, tags.is_neutral, _NEUTRAL_MASS * tags.is_neutral.any()
        # The likelihood fixes only ratios. The start sets the scale, so that a predictive word has a high probability.
        gains = (compute_gains(self._count_tags(corpus)) - rows.sum(axis=1, keepdims=True)).clip(min=0)
        initial = cap_row_sums(rows + is_free[:, None] * (gains + _INITIAL_EMOTIONALITY * tags.alpha / ALPHA_SUM))
        fitted = initial.copy()

        def compute_block_gradient(block: Block) -> np.ndarray:
            parts = np.zeros((len(rows), rows.shape[1] + 1))
            _add_gradient(block.tokens, block.offsets, block.groups, fitted, *parameters, parts)
            return parts

        for _ in range(self._n_rounds):
            parts = corpus.sum_blocks(compute_block_gradient)
            updated = (fitted * parts[:, :-1] + _PRIOR_WEIGHT * initial) / (parts[:, -1:] + _PRIOR_WEIGHT)
            fitted[is_free] = cap_row_sums(updated)[is_free]
        return fitted


def _compute_null_error(targets: np.ndarray) -> float:
    """Return the standard error of the macro AUC of random scores, for mutually exclusive labels."""
    positives, negatives = targets.sum(axis=0), (1 - targets).sum(axis=0)
    pairs = (positives * negatives)[positives * negatives > 0]
    if not len(pairs):
        return np.inf
    # Two exclusive labels have the same AUC, so there is one independent column fewer than there are labels.
    return float(np.sqrt(((len(targets) + 1) / (12 * pairs)).mean() / max(len(pairs) - 1, 1)))


@kernel
def _add_gradient(
    tokens: np.ndarray,
    offsets: np.ndarray,
    groups: np.ndarray,
    rows: np.ndarray,
    alpha: np.ndarray,
    shares: np.ndarray,
    is_neutral: np.ndarray,
    neutral_mass: float,
    parts: np.ndarray,
) -> None:
    """Add the log-likelihood's gradient: its positive part for each emotion, then the negative part that they share."""
    n_emotions = len(alpha)
    masses = np.empty(n_emotions)
    for post, group in enumerate(groups):
        words = tokens[offsets[post] : offsets[post + 1]]
        for k in range(n_emotions):
            masses[k] = alpha[k]
        for word in words:
            for k in range(n_emotions):
                masses[k] += rows[word, k]
        weight = 1.0 * is_neutral[group]
        for k in range(n_emotions):
            if shares[group, k]:
                weight += shares[group, k]
                for word in words:
                    parts[word, k] += shares[group, k] / masses[k]
        negative = weight / (masses.sum() + neutral_mass)
        for word in words:
            parts[word, n_emotions] += negative
