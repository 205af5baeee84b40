"""The map step of `score_targets`: a block of posts to the sums and the example passages of each target."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from spacy_moodlex.analysis.design import read_factor
from spacy_moodlex.analysis.measures import Measure, list_measures
from spacy_moodlex.analysis.statistics import BUCKET_COUNT
from spacy_moodlex.analysis.sums import Cells, Sums, sum_by_key
from spacy_moodlex.io import journal
from spacy_moodlex.scoring import EmotionScorer, MoodScorer, RatingScorer, TermScores
from spacy_moodlex.scoring.model import BatchScores, ScoringModel
from spacy_moodlex.scoring.targets import (
    Terms,
    align_terms,
    find_neighborhoods,
    summarize_neighborhoods,
    weight_by_directedness,
)
from spacy_moodlex.text.batch import TextBatch
from spacy_moodlex.text.mentions import MentionFinder, Mentions
from spacy_moodlex.text.scanner import START

EXAMPLE_COUNT = 3  # at each end of a target's scores
SECTION_LENGTH = 2000  # the mentions in each section of so many characters of a long text are resampled together

_CANDIDATE_COUNT = 4 * EXAMPLE_COUNT  # per block, since duplicate posts are dropped later
_CONTEXT_LENGTH = 140  # characters on each side of an example's mention


class Example(NamedTuple):
    """A mention and its passage, which is `before + mention + after`."""

    target_index: int
    score: float  # by which examples are ranked
    row: int
    before: str
    mention: str
    after: str
    values: list[float]  # of each measure


class TargetSums(NamedTuple):
    """The result for one block."""

    sums: Sums  # by target and bucket: the number of mentions, each measure's sum, and the mentions that have each
    alias_counts: np.ndarray
    row_count: int
    examples: list[Example]


def list_target_measures(model: ScoringModel) -> dict[str, Measure]:
    """Return the measures that a mention has: the ratings and the emotions."""
    return {name: measure for name, measure in list_measures(model).items() if measure.kind in ("rating", "emotion")}


@dataclass(frozen=True)
class TargetAggregator:
    """The picklable map function. `alias_targets` has the index of each alias's target."""

    model: ScoringModel
    finder: MentionFinder
    alias_targets: np.ndarray
    text: str
    author: str | None
    security: str | None

    def sum_block(self, first_row: int, batch: pa.RecordBatch) -> TargetSums:
        """Find and score the mentions in a block whose first post has the index `first_row` in the corpus."""
        texts = TextBatch.from_arrow(batch[self.text])
        mentions = self.finder.find_mentions(texts)
        values = self._score_mentions(self.model.score_batch(texts), mentions)
        targets = self.alias_targets[mentions.alias_indices]
        cells = Cells(targets, [(str(index),) for index in range(self.alias_targets.max() + 1)])
        rows = np.column_stack([np.ones(len(values)), np.nan_to_num(values), ~np.isnan(values)])
        return TargetSums(
            sum_by_key(cells, self._assign_buckets(first_row, batch, mentions), rows),
            np.bincount(mentions.alias_indices, minlength=len(self.alias_targets)),
            len(batch),
            self._select_examples(first_row, batch, mentions, values),
        )

    def _score_mentions(self, scores: BatchScores, mentions: Mentions) -> np.ndarray:
        """Return a row for each mention, and a column for each of `list_target_measures`."""
        neighborhoods = find_neighborhoods(scores.units, scores.offsets, mentions, self.model.encoder.language)
        scorers = {i: scorer for i, scorer in enumerate(self.model.scorers) if not isinstance(scorer, MoodScorer)}
        terms = {index: _align_part(scores, scores.parts[index]) for index in scorers}
        emotions = {
            scorer.prefix: (terms[index].values, scorer.aggregator.emotions)
            for index, scorer in scorers.items()
            if isinstance(scorer, EmotionScorer)
        }
        summaries: dict[int, dict[str, Any]] = {}
        for index, scorer in scorers.items():
            if isinstance(scorer, RatingScorer) and scorer.prefix in emotions:
                terms[index] = weight_by_directedness(terms[index], *emotions[scorer.prefix])
            aggregator = scorer.aggregator
            table = summarize_neighborhoods(neighborhoods, aggregator, terms[index])[:, aggregator.score_columns]
            summaries[index] = dict(zip(aggregator.score_names, table.T, strict=True))
        measures = list_target_measures(self.model).values()
        return np.column_stack([summaries[measure.scorer_index][measure.label] for measure in measures])

    def _assign_buckets(self, first_row: int, batch: pa.RecordBatch, mentions: Mentions) -> np.ndarray:
        """Hash each mention's author or, without one, its post and the section of that post."""
        hashes = pd.util.hash_array((first_row + 1 + mentions.text_indices) << 20 | mentions.starts // SECTION_LENGTH)
        if self.author:
            codes, names = read_factor(batch[self.author])
            codes = codes[mentions.text_indices]
            hashes[codes >= 0] = pd.util.hash_array(np.array(list(names), object), categorize=False)[codes[codes >= 0]]
        return (hashes % np.uint64(BUCKET_COUNT)).astype(np.int64)

    def _select_examples(
        self, first_row: int, batch: pa.RecordBatch, mentions: Mentions, values: np.ndarray
    ) -> list[Example]:
        """Return each target's quotable mentions with the extreme values of the first measure."""
        targets, is_candidate = self.alias_targets[mentions.alias_indices], ~np.isnan(values[:, 0])
        if self.security:
            is_candidate &= journal.is_public(batch[self.security]).to_numpy(zero_copy_only=False)[
                mentions.text_indices
            ]
        order = np.flatnonzero(is_candidate)
        order = order[np.lexsort((values[order, 0], targets[order]))]
        ranks, bounds = np.arange(len(order)), np.searchsorted(targets[order], np.arange(targets.max(initial=0) + 2))
        end_distances = np.minimum(ranks - bounds[targets[order]], bounds[targets[order] + 1] - 1 - ranks)
        selected = order[end_distances < _CANDIDATE_COUNT]
        rows, row_positions = np.unique(mentions.text_indices[selected], return_inverse=True)
        texts = batch[self.text].take(rows).to_pylist()
        return [
            Example(
                int(targets[index]),
                values[index, 0],
                first_row + int(rows[position]),
                *_extract_passage(texts[position], mentions.starts[index], mentions.ends[index]),
                values[index].tolist(),
            )
            for index, position in zip(selected, row_positions, strict=True)
        ]


def _align_part(scores: BatchScores, part: TermScores) -> Terms:
    """Return a scorer's result for the units of `scores`. With `preset="paper"`, it has other units."""
    terms = Terms(part.flags, part.values)
    if part.units is scores.units:
        return terms
    return align_terms(scores.units, scores.offsets, part.units[:, START], part.offsets, terms)


def _extract_passage(text: str, start: int, end: int) -> tuple[str, str, str]:
    """Return the text before a mention, the mention and the text after it, without partial words at the ends."""
    before, after = text[max(start - _CONTEXT_LENGTH, 0) : start], text[end : end + _CONTEXT_LENGTH]
    if start > _CONTEXT_LENGTH:
        before = "… " + before.split(" ", 1)[-1]
    if end + _CONTEXT_LENGTH < len(text):
        after = after.rsplit(" ", 1)[0] + " …"
    return before, text[start:end], after


def merge_examples(examples: list[Example]) -> list[Example]:
    """Keep each target's lowest and highest `EXAMPLE_COUNT` distinct passages."""
    by_target: dict[int, dict[Any, Example]] = {}
    for example in sorted(examples):
        by_target.setdefault(example.target_index, {}).setdefault(example[3:6], example)
    ranked = [list(passages.values()) for passages in by_target.values()]
    return [item for items in ranked for item in items[:EXAMPLE_COUNT] + items[EXAMPLE_COUNT:][-EXAMPLE_COUNT:]]
