"""The scores of the segments that an arc averages: sentences, or the parts of long ones."""

import numpy as np

from spacy_moodlex.analysis.dynamics_scores import ScoreSelection
from spacy_moodlex.analysis.dynamics_smoothing import (
    Segments,
)
from spacy_moodlex.analysis.sums import sum_rows
from spacy_moodlex.scoring.model import BatchScores
from spacy_moodlex.text.batch import TextBatch
from spacy_moodlex.text.passages import Passages, split_passages
from spacy_moodlex.text.scanner import END, START, TRAITS
from spacy_moodlex.text.units import LEXICAL

_MAX_SEGMENT_UNITS = 100  # a longer sentence is divided, so that a transcript without punctuation has an arc


def score_segments(selection: ScoreSelection, texts: TextBatch, scores: BatchScores) -> tuple[Passages, Segments]:
    """Score each sentence, or each part of a long one. The passages have no `strings`."""
    passages = _split_long_sentences(split_passages(texts, scores.units, scores.offsets, "sentence"), scores)
    parts = []
    for scorer, part in zip(selection.model.scorers, scores.parts, strict=True):
        offsets = passages.find_unit_offsets(part.units, part.offsets)
        summaries = scorer.aggregator.aggregate_runs(part.values, part.flags, offsets)  # type: ignore[union-attr]
        parts.append(part._replace(offsets=offsets, summaries=summaries))
    word_indices = np.flatnonzero(scores.units[:, TRAITS] & LEXICAL)
    word_offsets = np.searchsorted(word_indices, passages.find_unit_offsets(scores.units, scores.offsets))
    values = np.ascontiguousarray(selection.compute_values(scores._replace(parts=parts)))
    return passages, Segments((word_offsets[:-1] + word_offsets[1:]) / 2, np.diff(word_offsets), values)


def _split_long_sentences(sentences: Passages, scores: BatchScores) -> Passages:
    """Divide each sentence of over `_MAX_SEGMENT_UNITS` units into equal parts of about a quarter of that."""
    offsets = sentences.find_unit_offsets(scores.units, scores.offsets)
    lengths = np.diff(offsets)
    part_counts = np.where(lengths > _MAX_SEGMENT_UNITS, 4 * lengths // _MAX_SEGMENT_UNITS, 1)
    indices = np.repeat(np.arange(len(lengths)), part_counts)
    ranks = np.arange(len(indices)) - np.searchsorted(indices, indices)
    starts, ends, cuts = sentences.starts[indices], sentences.ends[indices], np.flatnonzero(ranks)
    cut_units = (offsets[indices] + ranks * lengths[indices] // part_counts[indices])[cuts]
    starts[cuts], ends[cuts - 1] = scores.units[cut_units, START], scores.units[cut_units - 1, END]
    return Passages(sentences.text_indices[indices], starts, ends, [])


def average_segments(segments: Segments, text_indices: np.ndarray, text_count: int) -> np.ndarray:
    """Return each text's mean scores, with its segments weighted by their words as in an arc."""
    weights = segments.word_counts[:, None] * ~np.isnan(segments.values)
    totals = sum_rows(text_indices, weights, text_count)
    sums = sum_rows(text_indices, weights * np.nan_to_num(segments.values), text_count)
    return sums / np.where(totals > 0, totals, np.nan)
