"""Estimate emotion priors from word co-occurrence."""

import numpy as np

from spacy_moodlex.core.jit import kernel
from spacy_moodlex.ealda.corpus import Block, BlockedCorpus

_HALF_VOTE_MASS = 0.1  # the emotional mass at which half of a post's vote goes to the emotions, and half to neutral
_LIFT_SMOOTHING = 1.5  # votes added to the numerator and the denominator of a lift
_MAX_GAIN = 0.4  # the gain of a word whose votes all go to one emotion, if emotions are equally frequent


def propagate_priors(
    corpus: BlockedCorpus, rows: np.ndarray, is_free: np.ndarray, vote_weights: np.ndarray, n_rounds: int
) -> np.ndarray:
    """Add to the rows in `is_free` the emotions with which their words co-occur more often than expected."""
    propagated, n_emotions = rows, rows.shape[1]
    for _ in range(n_rounds):
        # Emotions are compared with each other. A single emotion is compared with the neutral column.
        votes = count_votes(corpus, propagated * vote_weights[:, None])[:, : max(n_emotions, 2)]
        propagated = np.where(is_free[:, None], cap_row_sums(rows + compute_gains(votes)[:, :n_emotions]), rows)
    return propagated


def compute_gains(votes: np.ndarray) -> np.ndarray:
    """Return the scaled positive log-lift of each cell of a (words, emotions) table of votes."""
    expected = votes.sum(axis=1, keepdims=True) * votes.sum(axis=0) / max(votes.sum(), 1e-9)
    lift = (votes + _LIFT_SMOOTHING) / (expected + _LIFT_SMOOTHING)
    return (_MAX_GAIN * np.log(lift).clip(min=0) / np.log(max(votes.shape[1], 2))).astype(np.float32)


def cap_row_sums(rows: np.ndarray) -> np.ndarray:
    """Scale down the rows that sum to more than 1."""
    return rows / rows.sum(axis=1, keepdims=True).clip(min=1)


def count_votes(corpus: BlockedCorpus, rows: np.ndarray) -> np.ndarray:
    """Return each word's votes for each emotion, and for neutral in the last column."""

    def count_block_votes(block: Block) -> np.ndarray:
        votes = np.zeros((len(rows), rows.shape[1] + 1))
        _add_votes(block.tokens, block.offsets, rows, votes, np.zeros(len(rows), bool), np.empty(rows.shape[1]))
        return votes

    return corpus.sum_blocks(count_block_votes)


@kernel
def _add_votes(
    tokens: np.ndarray,
    offsets: np.ndarray,
    rows: np.ndarray,
    votes: np.ndarray,
    is_seen: np.ndarray,
    masses: np.ndarray,
) -> None:
    """Each post gives each of its distinct words one vote, divided among the emotions of its other words."""
    for post in range(len(offsets) - 1):
        words = tokens[offsets[post] : offsets[post + 1]]
        for k in range(len(masses)):
            masses[k] = 0
        for word in words:
            if not is_seen[word]:
                is_seen[word] = True
                for k in range(len(masses)):
                    masses[k] += rows[word, k]
        for word in words:
            if is_seen[word]:
                is_seen[word] = False
                total = _HALF_VOTE_MASS
                for k in range(len(masses)):
                    total += masses[k] - rows[word, k]
                scale = 1 / total
                for k in range(len(masses)):
                    votes[word, k] += (masses[k] - rows[word, k]) * scale
                votes[word, len(masses)] += _HALF_VOTE_MASS * scale
