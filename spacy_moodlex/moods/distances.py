"""Squared distances between moods, from their word counts."""

from collections.abc import Sequence

import numpy as np
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.preprocessing import normalize

from spacy_moodlex.moods.word_features import WordFeatures

_AFFECT_WEIGHT = 0.3
_VECTOR_WEIGHT = 1.0
_DECIMALS = 10  # smaller differences are rounding error


def compute_usage(counts: np.ndarray) -> np.ndarray:
    """The paper's usage vectors x^m (section 3.1): each word's share of a mood's words."""
    totals = counts.sum(axis=1, keepdims=True)
    return counts / np.where(totals > 0, totals, 1)


def compute_euclidean(counts: np.ndarray) -> np.ndarray:
    """Return the paper's distance: squared Euclidean, between usage vectors."""
    return _compute_squared_distances(compute_usage(counts))


class AffectiveDistance:
    """The sum of three views of usage, each scaled to a mean of 1 before it is weighted.

    The usage vector is the most informative, but it is noisy and treats synonyms as unrelated. The mean ratings and
    the mean word vector pool the evidence of many words. Words that all moods use equally would add only noise to
    those means, so they get a low weight.
    """

    def __init__(self, words: Sequence[str], word_features: WordFeatures) -> None:
        self.affect, self.vectors = word_features.get_affect(words), word_features.get_vectors(words)

    def __call__(self, counts: np.ndarray) -> np.ndarray:
        shares = compute_usage(counts)
        weighted_shares = compute_usage(shares * _compute_phi(counts, shares))
        views = [
            (1.0, _compute_directions(np.sqrt(shares))),  # as in the Hellinger distance, to damp frequent words
            (_AFFECT_WEIGHT, weighted_shares @ self.affect),
            (_VECTOR_WEIGHT, _compute_directions(weighted_shares @ self.vectors)),
        ]
        total = np.zeros((len(counts), len(counts)))
        for weight, view in views:
            distances = _compute_squared_distances(view)
            total += weight * distances / (distances.mean() or 1)
        return total


def _compute_phi(counts: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Return how much each word's use varies between moods: Pearson's φ, shrunk for rare words."""
    expected = counts.sum(axis=1, keepdims=True) * shares.mean(axis=0)
    chi_square = ((counts - expected) ** 2 / np.where(expected > 0, expected, 1)).sum(axis=0)
    return np.sqrt(chi_square / (counts.sum(axis=0) + len(counts)))


def _compute_directions(profiles: np.ndarray) -> np.ndarray:
    """Return each mood's unit direction from the mean profile. The norm depends on the mood's number of posts."""
    return normalize((profiles - profiles.mean(axis=0)).round(_DECIMALS)) if profiles.size else profiles


def _compute_squared_distances(points: np.ndarray) -> np.ndarray:
    if not points.size:  # the language has no word vectors
        return np.zeros((len(points), len(points)))
    return euclidean_distances(points, squared=True).round(_DECIMALS + 2)
