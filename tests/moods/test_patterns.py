import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.cluster import AffinityPropagation

from spacy_moodlex.moods import patterns
from spacy_moodlex.moods.distances import AffectiveDistance, compute_euclidean
from spacy_moodlex.moods.patterns import cluster_moods, find_patterns, match_clusterings
from spacy_moodlex.moods.settings import Settings
from spacy_moodlex.moods.word_features import WordFeatures


def compute_squared_distances(points):
    points = np.array(points, float).reshape(len(points), -1)
    return cdist(points, points, "sqeuclidean")


@pytest.mark.parametrize(
    ("points", "exemplars"),
    [
        ([0, 1, 2, 20, 21, 22], [1, 1, 1, 4, 4, 4]),
        ([0, 1, 20, 21], [1, 1, 2, 2]),
        ([0, 0, 0], [0, 0, 0]),
        ([0, 0, 0, 0, 9], [0, 0, 0, 0, 4]),
        ([0, 9], [0, 1]),
    ],
)
def test_exemplars_by_hand(points, exemplars):
    assert cluster_moods(compute_squared_distances(points), 0.5).tolist() == exemplars


def test_the_clusters_are_those_of_plain_affinity_propagation():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(5, 8)).repeat(6, axis=0) + rng.normal(scale=0.3, size=(30, 8))
    model = AffinityPropagation(random_state=0).fit(points)
    assert (
        cluster_moods(compute_squared_distances(points), 0.5).tolist()
        == model.cluster_centers_indices_[model.labels_].tolist()
    )


def test_equidistant_moods_have_exemplars():
    exemplars = cluster_moods(compute_squared_distances(np.eye(5)), 0.5)
    assert (exemplars >= 0).all() and (exemplars[exemplars] == exemplars).all()


def test_a_run_without_exemplars_gives_one_pattern(monkeypatch):
    monkeypatch.setattr(patterns, "affinity_propagation", lambda *args, **kwargs: ([], np.full(3, -1)))
    assert cluster_moods(compute_squared_distances([0, 1, 3]), 0.5).tolist() == [1, 1, 1]


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        ([2, 2, 2, 4, 4], [1, 1, 1, 1, 1]),
        ([0, 0, 3, 3, 3], [1, 1, 0, 1, 1]),
        ([0, 0, 0, 0, 0], [1, 1, 1, 0, 0]),
        ([0, 0, 2, 3, 3], [1, 1, 0, 1, 1]),
    ],
)
def test_clusterings_are_matched_by_jaccard_index(other, expected):
    assert match_clusterings(np.array([0, 0, 0, 3, 3]), np.array(other)).tolist() == expected


@pytest.mark.parametrize("consensus", [True, False])
def test_a_mood_between_two_patterns_is_unstable(consensus):
    left, right = np.array([[90, 10], [91, 9], [89, 11]]), np.array([[10, 90], [9, 91], [11, 89]])
    buckets = np.array([[*left, *right, [55, 45] if bucket % 2 else [45, 55]] for bucket in range(16)])
    exemplars, stability = find_patterns(buckets, compute_euclidean, Settings(consensus=consensus))
    assert len({*exemplars[:3]}) == len({*exemplars[3:6]}) == 1 and exemplars[0] != exemplars[3]
    assert stability[:6].tolist() == [1] * 6 and 0.2 < stability[6] < 0.8


def test_the_papers_distance_by_hand():
    np.testing.assert_allclose(compute_euclidean(np.array([[1, 1], [5, 5], [0, 3]]))[0], [0, 0, 0.5])


def test_a_word_that_no_mood_uses_changes_no_distance():
    words, counts = ["glad", "grim", "unused"], np.array([[9, 1, 0], [6, 4, 0], [1, 9, 0]])
    rated = WordFeatures(words, np.array([[8, 6, 6], [2, 4, 3], [9, 9, 9]]))
    np.testing.assert_allclose(
        AffectiveDistance(words, rated)(counts), AffectiveDistance(words[:2], rated)(counts[:, :2])
    )


def test_ratings_bring_moods_with_no_word_in_common_together():
    words, counts = ["glad", "merry", "grim"], 7 * np.eye(3)
    rated = WordFeatures(words, np.array([[8, 6, 6], [8, 6, 6], [2, 4, 3]]))
    near, far = AffectiveDistance(words, rated)(counts)[0, 1:]
    assert near < far
    near, far = AffectiveDistance(words, WordFeatures([], np.empty((0, 3))))(counts)[0, 1:]
    assert near == pytest.approx(far)
