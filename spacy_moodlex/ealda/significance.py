"""Tests of whether a corpus associates words with emotions more often than chance."""

from typing import NamedTuple

import numpy as np
from scipy.special import betainc
from scipy.stats import false_discovery_control

from spacy_moodlex.core.jit import kernel
from spacy_moodlex.ealda.cooccurrence import count_votes
from spacy_moodlex.ealda.corpus import Block, BlockedCorpus

_FALSE_DISCOVERY_RATE = 0.05
_MIN_COHERENCE_Z = 3.0
_MIN_VOTES = 3  # a word with fewer cannot reach significance, and would only inflate the number of tests
_MIN_EVIDENCE = 0.35  # the prior of a word that counts as evidence; weaker words co-occur by subject, not by emotion
_EVIDENCE_SCALE = 100  # makes any evidence outweigh the neutral share of a vote


class Evidence(NamedTuple):
    """The results of the tests."""

    is_significant: np.ndarray  # bool (words, emotions)
    is_coherent: bool  # whether the emotional words of a post agree with each other beyond chance


def evaluate_cooccurrence(
    corpus: BlockedCorpus, rows: np.ndarray, is_seed: np.ndarray, is_free: np.ndarray
) -> Evidence:
    """Test the words in `is_free`, and the corpus as a whole, against the seeds and the clearly emotional `rows`.

    Only initial rows are evidence: testing against propagated rows would be circular.
    """
    peaks = rows.max(axis=1, keepdims=True)
    evidence = rows * (is_seed[:, None] | (peaks >= _MIN_EVIDENCE))
    votes = count_votes(corpus, _EVIDENCE_SCALE * evidence * (rows == peaks))
    is_significant = find_significant_cells(votes[:, : max(rows.shape[1], 2)], is_free)[:, : rows.shape[1]]
    return Evidence(is_significant, _compute_coherence(corpus, evidence) >= _MIN_COHERENCE_Z)


def find_significant_cells(votes: np.ndarray, is_tested: np.ndarray) -> np.ndarray:
    """Find the cells of a (words, emotions) table that exceed their expectation under independence.

    Each post adds at most one vote to a word's row. A cell gets a one-sided binomial test, which is conservative for
    fractional votes, and the Benjamini–Hochberg procedure controls the false discovery rate over the table.
    """
    totals = votes.sum(axis=1, keepdims=True)
    base_rates = votes.sum(axis=0) / max(votes.sum(), 1e-9)
    rows = np.flatnonzero(is_tested & (totals[:, 0] >= _MIN_VOTES))
    is_significant = np.zeros(votes.shape, bool)
    if len(rows):
        successes = votes[rows].clip(min=1e-9)
        p_values = betainc(successes, totals[rows] - successes + 1, base_rates.clip(1e-9, 1))
        q_values = false_discovery_control(p_values, axis=None).reshape(p_values.shape)
        is_significant[rows] = q_values <= _FALSE_DISCOVERY_RATE
    return is_significant


def _compute_coherence(corpus: BlockedCorpus, evidence: np.ndarray) -> float:
    """Return a z-score for the within-post covariance of the emotions of different words, which is 0 by chance."""
    masses = corpus.sum_blocks(lambda block: np.bincount(block.tokens, minlength=len(evidence))) @ evidence
    centered = evidence - evidence.sum(axis=1, keepdims=True) * masses / max(masses.sum(), 1e-9)

    def sum_block_scores(block: Block) -> np.ndarray:
        sums, last_posts = np.zeros(2), np.full(len(evidence), -1)
        _add_coherence(block.tokens, block.offsets, centered, evidence.any(axis=1), last_posts, sums)
        return sums

    total, sum_of_squares = corpus.sum_blocks(sum_block_scores)
    return float(total / np.sqrt(sum_of_squares + 1e-9))


@kernel
def _add_coherence(
    tokens: np.ndarray,
    offsets: np.ndarray,
    centered: np.ndarray,
    is_evidence: np.ndarray,
    last_posts: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Add each post's score, the scaled sum of the dot products of its pairs of words, and the score's square."""
    previous = np.empty(centered.shape[1])
    for post in range(len(offsets) - 1):
        previous[:] = 0
        n_words, score = 0, 0.0
        for word in tokens[offsets[post] : offsets[post + 1]]:
            if is_evidence[word] and last_posts[word] != post:
                last_posts[word] = post
                n_words += 1
                for k in range(len(previous)):
                    score += previous[k] * centered[word, k]
                    previous[k] += centered[word, k]
        score /= max(n_words - 1, 1)
        sums[0] += score
        sums[1] += score * score
