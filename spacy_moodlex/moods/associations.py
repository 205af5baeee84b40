"""Information gain between a mood and a word's presence (section 3.2)."""

from typing import NamedTuple

import numpy as np
lazy from scipy.special import entr


class Association(NamedTuple):
    """The information gain between a mood and a word, and whether the mood uses or avoids the word."""

    mood: str
    word: str
    information_gain: float  # in bits
    direction: str  # "used" or "avoided"


def compute_information_gain(
    presence: np.ndarray, mood_posts: np.ndarray, word_posts: np.ndarray, n_posts: int
) -> np.ndarray:
    """IG(m, A) = H(B) - H(B | A), from the number of posts with both, with the mood, with the word, and in all."""
    tagged = mood_posts[:, None]
    with_word = word_posts * _compute_entropy(presence, word_posts)
    without_word = (n_posts - word_posts) * _compute_entropy(tagged - presence, n_posts - word_posts)
    return (_compute_entropy(tagged, np.asarray(n_posts)) - (with_word + without_word) / n_posts).clip(min=0)


def compute_direction(presence: np.ndarray, mood_posts: np.ndarray, word_posts: np.ndarray, n_posts: int) -> np.ndarray:
    """Return 1 where more of a mood's posts contain the word than expected under independence, and -1 where fewer."""
    return np.sign(presence * n_posts - mood_posts[:, None] * word_posts).astype(np.int8)


def _compute_entropy(count: np.ndarray, total: np.ndarray) -> np.ndarray:
    share = count / np.maximum(total, 1)
    return (entr(share) + entr(1 - share)) / np.log(2)
