import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

from spacy_moodlex.moods.coordinates import embed_distances, locate_moods, locate_pattern

NAN = float("nan")


def test_an_unrated_mood_takes_its_nearest_rated_ancestor():
    ratings = {"happy": [8, 6, 7], "calm": [7, 2, 6]}
    tree = {"Mellow": "zen", "zen": "calm", "calm": "happy", "happy": None, "hen": "egg", "egg": "hen"}
    moods = ["calm", "mellow", "hen", "odd"]
    places, sources = locate_moods(moods, lambda name: np.array(ratings.get(name, [NAN] * 3)), tree)
    np.testing.assert_array_equal(places, [[7, 2], [7, 2], [NAN, NAN], [NAN, NAN]])
    assert sources == ["calm", "calm", None, None]


@pytest.mark.parametrize(
    ("places", "expected"),
    [
        ([[8, 6], [6, 8], [2, 8], [NAN, NAN]], (7, 7)),
        ([[8, 6], [8, 4]], (8, 5)),
        ([[2, NAN], [4, NAN], [8, NAN]], (3, None)),
        ([[NAN, NAN]], (None, None)),
    ],
)
def test_a_pattern_lies_in_its_majority_quadrant(places, expected):
    assert locate_pattern(np.array(places)) == expected


@pytest.mark.parametrize("n", [2, 3, 20])
def test_mds_recovers_points_in_a_plane(n):
    distances = pdist(np.random.default_rng(0).normal(size=(n, 2)))
    np.testing.assert_allclose(pdist(embed_distances(squareform(distances))), distances)
