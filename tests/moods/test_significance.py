import numpy as np
import pytest
from scipy import sparse

from spacy_moodlex.moods.significance import compute_p_value

N_POSTS, N_WORDS, N_MOODS = 120, 30, 4


def run_test(topics, moods, authors, rng, significance=0.1):
    """Return the p-value for posts that each contain their topic's word among random ones."""
    terms = (rng.random((N_POSTS, N_WORDS)) < 0.1) | np.eye(N_WORDS, dtype=bool)[topics]
    features, targets = rng.normal(size=(N_WORDS, 3)), sparse.csr_array(np.eye(N_MOODS)[moods])
    return compute_p_value(sparse.csr_array(terms.astype(np.int32)), features, targets, authors, significance, 0)


def test_shuffled_tags_have_uniform_p_values():
    rng, authors = np.random.default_rng(0), np.zeros(N_POSTS, np.uint32)
    p_values = np.array([run_test(*rng.integers(N_MOODS, size=(2, N_POSTS)), authors, rng) for _ in range(200)])
    assert 0.015 <= np.mean(p_values <= 0.05) <= 0.07 and 0.45 < p_values.mean() < 0.6


@pytest.mark.parametrize("habit", [0.8, 1.0])
def test_habitual_words_and_tags_of_authors_are_no_evidence(habit):
    rng, authors = np.random.default_rng(0), np.arange(N_POSTS, dtype=np.uint32) % 12 + 1
    known, unknown = [], []
    for _ in range(30):
        moods = np.where(
            rng.random(N_POSTS) < habit, rng.integers(N_MOODS, size=13)[authors], rng.integers(N_MOODS, size=N_POSTS)
        )
        known.append(run_test(authors, moods, authors, rng) <= 0.05)
        unknown.append(run_test(authors, moods, 0 * authors, rng) <= 0.05)
    assert sum(known) <= 4 and sum(unknown) >= 28


@pytest.mark.parametrize("n_authors", [1, 7, 24, N_POSTS])
def test_tags_that_follow_words_are_significant_with_any_authors(n_authors):
    rng, moods = np.random.default_rng(0), np.arange(N_POSTS) % N_MOODS
    assert run_test(moods, moods, np.arange(N_POSTS, dtype=np.uint32) % n_authors + 1, rng, 0.01) == 1 / 200
