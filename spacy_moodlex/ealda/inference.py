"""The emotions of new text: the expectations of equations 4 and 6, with each word's expected topic as its count."""

import numpy as np

from spacy_moodlex.core.jit import in_place_kernel, kernel
from spacy_moodlex.core.matches import ENTRY, NEGATED

TOP, EMOTIONALITY, THETA = 0, 1, 2  # a summary's columns; after θ come as many that say which emotions are present


@kernel
def compute_unit_counts(
    probabilities: np.ndarray, entries: np.ndarray, flags: np.ndarray, emphasis: np.ndarray
) -> np.ndarray:
    """Each unit's expected count of each emotion, in its context."""
    counts = np.zeros((len(entries), probabilities.shape[1]), np.float32)
    for i, entry in enumerate(entries):
        if entry >= 0 and not flags[i] & NEGATED:
            for k in range(counts.shape[1]):
                counts[i, k] = emphasis[i] * probabilities[entry, k]
    return counts


def aggregate_counts(
    counts: np.ndarray,
    flags: np.ndarray,
    offsets: np.ndarray,
    alpha: np.ndarray,
    thresholds: np.ndarray,
    switch_alpha: float,
    floor: float,
    min_emotionality: float,
) -> np.ndarray:
    """Return a summary of each run of units. Without thresholds, the paper's count rule finds the present emotions.

    Counts from the context model have two more columns: the evidence for and against an emotion. The prior then grows
    with the evidence against, so that repeating a text changes nothing.
    """
    summaries = np.zeros((len(offsets) - 1, THETA + 2 * len(alpha)))
    parameters = alpha, thresholds, switch_alpha, floor, min_emotionality
    _aggregate_counts(counts, flags, offsets, *parameters, np.empty(counts.shape[1]), summaries)
    return summaries


@in_place_kernel
def _aggregate_counts(
    counts: np.ndarray,
    flags: np.ndarray,
    offsets: np.ndarray,
    alpha: np.ndarray,
    thresholds: np.ndarray,
    switch_alpha: float,
    floor: float,
    min_emotionality: float,
    m: np.ndarray,
    summaries: np.ndarray,
) -> None:
    """Fill the zeroed `summaries`. `m` is a buffer for a run's summed counts."""
    n_emotions = len(alpha)
    has_evidence = counts.shape[1] > n_emotions
    for text in range(len(summaries)):
        for k in range(len(m)):
            m[k] = 0
        n_entries, strongest = 0, np.float32(0)
        for i in range(offsets[text], offsets[text + 1]):
            if flags[i] & ENTRY:
                n_entries += 1
                for k in range(len(m)):
                    m[k] += counts[i, k]
                if strongest < floor:
                    for k in range(n_emotions):
                        strongest = max(strongest, min(counts[i, k], counts[i, n_emotions if has_evidence else k]))
        summaries[text, TOP] = -1
        if not n_entries:
            for k in range(EMOTIONALITY, THETA + n_emotions):
                summaries[text, k] = np.nan
            continue
        prior = m[n_emotions + 1] if has_evidence else 1.0
        total, smoothing, top = 0.0, 0.0, 0
        for k in range(n_emotions):
            total += m[k]
            smoothing += prior * alpha[k]
            if prior * alpha[k] + m[k] > prior * alpha[top] + m[top]:
                top = k
        if has_evidence:
            emotionality = m[n_emotions] / max(m[n_emotions] + prior, 1e-30)
        else:
            emotionality = min(1.0, (switch_alpha + total) / (2 * switch_alpha + n_entries))  # (4)
        is_emotional = (m[n_emotions] if min_emotionality else strongest) >= floor and emotionality >= min_emotionality
        if min_emotionality and len(thresholds):  # the top emotion must reach its threshold too
            is_emotional &= prior * alpha[top] + m[top] >= thresholds[top] * (smoothing + total)
        for k in range(n_emotions):
            theta = (prior * alpha[k] + m[k]) / (smoothing + total)  # (6)
            is_present = theta >= thresholds[k] if len(thresholds) else m[k] * (n_emotions - 1) > total - m[k]
            summaries[text, THETA + k] = theta
            summaries[text, THETA + n_emotions + k] = is_emotional and (is_present or (has_evidence and k == top))
        summaries[text, EMOTIONALITY] = emotionality
        if is_emotional:
            summaries[text, TOP] = top
