"""Mood patterns by Affinity Propagation (Frey and Dueck 2007), and their stability over resamples."""

import warnings
from collections.abc import Callable

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from sklearn.cluster import affinity_propagation
from sklearn.exceptions import ConvergenceWarning

from spacy_moodlex.moods.settings import Settings

_MIN_COOCCURRENCE = 0.3  # below 0.5, because Affinity Propagation splits a large pattern differently in each resample
_TIE_BREAKER = 1e-4  # breaks ties by the data, and not by the order of the moods' names


def find_patterns(
    buckets: np.ndarray, distance: Callable[[np.ndarray], np.ndarray], settings: Settings
) -> tuple[np.ndarray, np.ndarray]:
    """Return each mood's exemplar and stability. `buckets` holds the word counts: (buckets, moods, words)."""
    distances = distance(buckets.sum(axis=0))
    # The Bayesian bootstrap gives no bucket a weight of 0, so a small mood is in every resample.
    rng = np.random.default_rng(settings.random_state)
    resamples = [
        cluster_moods(distance(np.einsum("b,bmw->mw", weights, buckets)), settings.preference)
        for weights in rng.dirichlet(np.ones(len(buckets)), settings.n_resamples) * len(buckets)
    ]
    exemplars = (
        _find_consensus(resamples, distances) if settings.consensus else cluster_moods(distances, settings.preference)
    )
    return exemplars, np.mean([match_clusterings(exemplars, other) for other in resamples], axis=0)


def cluster_moods(distances: np.ndarray, quantile: float) -> np.ndarray:
    """Return each mood's exemplar. The preference is the `quantile` of the negative squared distances."""
    # Identical moods prevent convergence, so only the first of them is clustered.
    distinct, copy_of = np.unique((distances == 0).argmax(axis=1), return_inverse=True)
    if len(distinct) <= 2:
        return distinct[copy_of]
    distances = distances[np.ix_(distinct, distinct)]
    distance_sums = distances.sum(axis=1)
    with warnings.catch_warnings():
        # An unconverged run still has exemplars, and the stability measures their quality.
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "All samples have mutually equal")
        _, labels = affinity_propagation(
            -distances / np.quantile(distances[distances > 0], 1 - quantile),
            preference=-1 - _TIE_BREAKER * distance_sums / distance_sums.mean(),
            damping=0.8,
            convergence_iter=30,
            max_iter=500,
            random_state=0,
        )
    # A run that ends with no exemplar labels every mood -1, which makes one group like any other.
    return distinct[_find_medoids(labels, distances)][copy_of]


def _find_consensus(resamples: list[np.ndarray], distances: np.ndarray) -> np.ndarray:
    """Join groups of moods while their members share a pattern in `_MIN_COOCCURRENCE` of the resamples, on average."""
    separation = np.mean([exemplars[:, None] != exemplars for exemplars in resamples], axis=0)
    separation += _TIE_BREAKER * distances / (distances.max() or 1)
    hierarchy = linkage(squareform(separation, checks=False), "average")
    return _find_medoids(fcluster(hierarchy, 1 - _MIN_COOCCURRENCE, "distance"), distances)


def _find_medoids(groups: np.ndarray, distances: np.ndarray) -> np.ndarray:
    """The member of each mood's group that is nearest to the others; in a pair, the one nearer to all moods."""
    is_same_group = groups[:, None] == groups
    costs = (distances * is_same_group).sum(axis=1) + 1e-9 * distances.sum(axis=1)
    return np.where(is_same_group, costs, np.inf).argmin(axis=1)


def match_clusterings(exemplars: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Whether each mood's patterns in two clusterings are each other's best match, by Jaccard index."""
    overlap = np.zeros((len(exemplars), len(other)))
    np.add.at(overlap, (exemplars, other), 1)
    jaccard = overlap / (overlap.sum(axis=1, keepdims=True) + overlap.sum(axis=0) - overlap).clip(min=1)
    similarity = jaccard[exemplars, other]
    return (similarity == jaccard.max(axis=1)[exemplars]) & (similarity == jaccard.max(axis=0)[other])
