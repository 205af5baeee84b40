"""Diagnostics of a fit: the word lists and the agreement measures in `Lexicon.report`."""

from itertools import combinations
from typing import Any

import numpy as np

from spacy_moodlex.core.limits import MIN_POSTS_PER_WORD
from spacy_moodlex.core.seeds import Seeds
from spacy_moodlex.ealda.seeds import get_second_largest
from spacy_moodlex.ealda.vocabulary import Vocabulary

_EMOTION_LIST_LENGTH = 50
_SHORT_LIST_LENGTH = 15  # of a topic's words, and of an emotion's candidate seeds
_MARKS = ("!", "?")
_MIN_LEARNED_RATIO = 2  # of a learned word's probability to its initial value
_MIN_CANDIDATE_SHARE = 0.6  # the part of a candidate seed's emotionality that belongs to its emotion


def list_notices(report: dict[str, Any]) -> list[str]:
    """Return a sentence for each input of a fit, the corpus or its tags, from which nothing was learned."""
    notices = []
    if not report.get("adapted", True):  # a format-1 report lacks these keys
        cause = "no word is associated with an emotion beyond chance"
        if (report["n_authors"] or MIN_POSTS_PER_WORD) < MIN_POSTS_PER_WORD:
            cause = f"a word needs {MIN_POSTS_PER_WORD} different authors, and it has {report['n_authors']}"
        source = "the general lexicon" if report["has_general_prior"] else "the seeds"
        notices.append(f"Nothing was learned from this corpus: {cause}. The entries are those of {source}, unchanged.")
    if report["tagged_posts"] and report["settings"]["tag_rounds"] and "tag_weights" in report:
        if not report["tag_weights"]:
            notices.append("The tags were not used: in cross-validation, the texts predict them no better than chance.")
        elif not any(report["tag_weights"].values()):
            notices.append("The tags set only the thresholds: in cross-validation, fitting words to them did not help.")
    return notices


def rank_words(words: list[str], scores: np.ndarray, max_count: int = _EMOTION_LIST_LENGTH) -> list[list[str]]:
    """Return the words with the highest positive scores in each column."""
    ranked = np.argsort(-scores, axis=0, kind="stable")[:max_count].T
    return [[words[row] for row in rows if column[row] > 0] for rows, column in zip(ranked, scores.T, strict=True)]


def compute_salience(rows: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Return the margin of each word's top emotion over its second, times the word's log count."""
    return (rows - get_second_largest(rows)).clip(min=0) * np.log1p(counts)[:, None]


def compute_jaccard_index(first: list[str], second: list[str]) -> float:
    """Return the Jaccard index of two word lists; 1 if both are empty."""
    union = {*first, *second}
    return len(set(first) & set(second)) / len(union) if union else 1.0


def compute_stability(chain_rows: list[np.ndarray]) -> np.ndarray:
    """Return the weighted Jaccard index of each word's rows over the chains; NaN for one chain."""
    if len(chain_rows) == 1:
        return np.full(len(chain_rows[0]), np.nan)
    return (np.min(chain_rows, axis=0).sum(axis=1) + 1e-3) / (np.max(chain_rows, axis=0).sum(axis=1) + 1e-3)


def compute_shift(rows: np.ndarray, initial_rows: np.ndarray) -> np.ndarray:
    """Return the total variation distance between corresponding rows, with neutral as an additional outcome."""
    change = rows - initial_rows
    return (np.abs(change).sum(axis=1) + np.abs(change.sum(axis=1))) / 2


def summarize_seeds(vocabulary: Vocabulary, seeds: Seeds) -> dict[str, dict[str, Any]]:
    """Return, for each emotion, the counts of its seeds in the corpus and the seeds that are missing."""
    summary = {}
    for emotion, weights in seeds.items():
        counts = {seed: vocabulary.count_seed_occurrences(seed) for seed in weights}
        summary[emotion] = {
            "found": {seed: count for seed, count in counts.items() if count},
            "missing": [seed for seed, count in counts.items() if not count],
        }
    return summary


def make_word_lists(
    emotions: tuple[str, ...],
    words: list[str],
    counts: np.ndarray,
    initial_rows: np.ndarray,
    chain_rows: list[np.ndarray],
    is_seed: np.ndarray,
    is_significant: np.ndarray,
    floor: float,
) -> dict[str, Any]:
    """Return each emotion's top words, learned words and candidate seeds, and the agreement between chains.

    A known word is listed from the probability `floor`; a new one from half of that, if it is in `is_significant`.
    """
    rows = np.mean(chain_rows, axis=0)
    is_new = rows > _MIN_LEARNED_RATIO * initial_rows
    is_listed = np.where(is_new, is_significant & (rows >= floor / 2), rows >= floor)
    is_listed &= np.array([word not in _MARKS for word in words], bool)[:, None]
    scores = compute_salience(rows, counts) * is_listed
    is_candidate = (rows > _MIN_CANDIDATE_SHARE * rows.sum(axis=1, keepdims=True)) & ~is_seed[:, None]
    columns: dict[str, list[Any]] = {
        "top_words": rank_words(words, scores),
        "learned_words": rank_words(words, scores * is_new),
        "candidates": rank_words(words, scores * is_candidate, _SHORT_LIST_LENGTH),
    }
    rankings = [rank_words(words, compute_salience(rows, counts) * is_listed) for rows in chain_rows]
    overlaps = [list(map(compute_jaccard_index, *pair, strict=True)) for pair in combinations(rankings, 2)]
    columns["chain_agreement"] = np.mean(overlaps, axis=0).tolist() if overlaps else []
    return {name: dict(zip(emotions, values, strict=False)) for name, values in columns.items()}


def rank_topic_words(words: list[str], phi: np.ndarray) -> list[list[str]]:
    """Return the words that distinguish each non-emotion topic from the others."""
    lift = phi / phi.mean(axis=1, keepdims=True)
    return rank_words(words, phi * np.log(lift) if phi.shape[1] > 1 else phi, _SHORT_LIST_LENGTH)
