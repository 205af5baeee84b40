"""The permutation test of whether the posts' words depend on their tags.

Affinity Propagation clusters any distances, so patterns are reported only if this test rejects independence.
"""

import math

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize

from spacy_moodlex.core.privacy import UNKNOWN_AUTHOR

MAX_TESTED_POSTS = 50_000


def compute_p_value(
    terms: sparse.csr_array,
    word_features: np.ndarray,
    targets: sparse.csr_array,
    authors: np.ndarray,
    significance: float,
    random_state: int,
) -> float:
    """Return the share of tag permutations, the identity included, whose moods differ as much as the observed ones.

    `terms` is (posts, words), `word_features` is (words, features) and `targets` is (posts, moods). The statistic is
    the between-mood sum of squares of the posts' TF-IDF vectors, plus that of their mean word features, each
    standardized over the permutations.
    """
    if not terms.nnz:
        return 1.0
    pooling, strata = _group_exchangeable_posts(targets, authors)
    vectors = sparse.csr_array(TfidfTransformer().fit_transform(pooling @ terms.sign()))
    targets, views = sparse.csr_array(normalize(pooling @ targets, "l1")), [vectors, vectors @ word_features]
    weights = 1 / targets.sum(axis=0).clip(min=1e-9)

    def compute_statistics(order: np.ndarray) -> list[float]:
        members = targets[order].T.tocsr()
        return [weights @ ((members @ view) ** 2).sum(axis=1) for view in views]

    rng, identity = np.random.default_rng(random_state), np.arange(len(strata))
    # The units are sorted by stratum, so a random offset below 1 permutes them within their strata.
    orders = (np.argsort(strata + rng.random(len(strata))) for _ in range(math.ceil(2 / significance) - 1))
    statistics = np.array([compute_statistics(identity), *map(compute_statistics, orders)])
    # The floor keeps rounding error from counting as a difference where every permutation is equivalent.
    scores = (statistics - statistics[0]) / np.maximum(statistics.std(axis=0), 1e-6)
    return float(np.mean(scores.sum(axis=1) >= -1e-3))


def _group_exchangeable_posts(targets: sparse.csr_array, authors: np.ndarray) -> tuple[sparse.csr_array, np.ndarray]:
    """Return the (units, posts) indicator matrix of the units that are permuted, and each unit's stratum, ascending.

    An author's habitual words and habitual tags are no evidence. So the posts of an author with several tags are
    permuted among themselves, and the posts of an author with one tag are one unit, permuted among such authors.
    """
    post_indices = np.arange(len(authors))
    keys = np.where(authors == UNKNOWN_AUTHOR, -1 - post_indices, authors)
    _, first_posts, author_indices, sizes = np.unique(keys, True, True, True)
    differs = abs(targets - targets[first_posts[author_indices]]).sum(axis=1) > 0
    has_several_tags = (np.bincount(author_indices, differs) > 0)[author_indices]
    strata = np.where(has_several_tags, 2 + author_indices, sizes[author_indices] > 1)
    representatives = np.where(has_several_tags, post_indices, first_posts[author_indices])
    unit_keys, units = np.unique(strata * len(authors) + representatives, return_inverse=True)
    return sparse.csr_array((np.ones(len(authors)), (units, post_indices))), unit_keys // len(authors)
