import numpy as np
from sklearn.metrics import mutual_info_score

from spacy_moodlex.moods.associations import compute_direction, compute_information_gain


def test_information_gain_is_mutual_information_in_bits():
    rng = np.random.default_rng(0)
    tagged = rng.random((200, 4)) < [0.1, 0.5, 0.9, 1]
    contains = np.column_stack([rng.random((200, 4)) < [0, 0.05, 0.5, 1], tagged[:, 0], ~tagged[:, 1]])
    counts = tagged.T.astype(int) @ contains, tagged.sum(axis=0), contains.sum(axis=0), 200
    expected = [[mutual_info_score(mood, word) / np.log(2) for word in contains.T] for mood in tagged.T]
    np.testing.assert_allclose(compute_information_gain(*counts), expected, atol=1e-12)


def test_a_word_that_is_avoided_gains_as_much_as_one_that_is_used():
    counts = np.array([[2, 0, 1]]), np.array([2]), np.array([2, 2, 2]), 4
    assert compute_information_gain(*counts).tolist() == [[1, 1, 0]]
    assert compute_direction(*counts).tolist() == [[1, -1, 0]]
