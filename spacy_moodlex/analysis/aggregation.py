"""The map and the reduce of a comparison: blocks of posts to tables of sums."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from spacy_moodlex.analysis.design import (
    ALL_POSTS,
    Design,
    Factor,
    check_cell_count,
    cross_factors,
    read_factor,
    read_numbers,
)
from spacy_moodlex.analysis.effects import compute_moments
from spacy_moodlex.analysis.measures import compute_measures, list_measures
from spacy_moodlex.analysis.periods import assign_periods
from spacy_moodlex.analysis.prevalence import compute_label_sums
from spacy_moodlex.analysis.statistics import BUCKET_COUNT
from spacy_moodlex.analysis.sums import Cells, Sums, SumTable, sum_by_key
from spacy_moodlex.analysis.word_shifts import sum_terms
from spacy_moodlex.io.dates import read_dates
from spacy_moodlex.io.names import MISSING
from spacy_moodlex.scoring import MoodScorer, ScoringModel
from spacy_moodlex.text.batch import TextBatch

_CLUSTER_BITS = 40
_ANONYMOUS_NAMES = MISSING | {"[deleted]"}  # Reddit gives that name to every deleted account
_YEAR = np.timedelta64(31_556_952, "s")  # the mean Gregorian year


class BlockSums(NamedTuple):
    """The sums of some posts. `tables` holds, by (labels, items):

    means : (cell, bucket)
        The number of posts, each measure's sum, and the number of posts that have each measure.
    authors : (cell, author)
        No columns.
    languages : (group, language)
        The number of posts, and of those that were scored. It is absent if no languages were detected.
    terms/SCORER : (group, term)
        See `sum_terms`.
    effects : (group and categorical controls, bucket)
        See `compute_moments`.
    labels : (cell, bucket)
        See `compute_label_sums`.

    A cell is a group, or a group and a period. Without a column of groups, the periods are the groups.
    """

    names: dict[str, dict[str, str]]  # for "by" and "time", as in `Factor`
    counts: Counter[str]  # the posts with a blank in "by", "time", "author" or "control"
    tables: dict[str, Sums]


@dataclass(frozen=True)
class BlockAggregator:
    """The picklable map and reduce functions of a comparison."""

    model: ScoringModel
    design: Design

    def read_factors(self, batch: pa.RecordBatch) -> tuple[dict[str, Factor], np.ndarray | None]:
        """Return the groups ("by") and the periods ("time") of a block, and its dates."""
        design, factors, dates = self.design, {}, None
        if design.by:
            factors["by"] = read_factor(batch[design.by])
        if design.time and design.period:
            dates = read_dates(batch[design.time], design.date_format)
            factors["time"] = Factor.from_names(*assign_periods(dates, design.period))
        for role, factor in factors.items():
            design.check_level_count(role, len(factor.names))
        return factors or {"by": Factor.from_names(np.zeros(len(batch), np.int64), [ALL_POSTS])}, dates

    def sum_block(self, first_row: int, batch: pa.RecordBatch) -> BlockSums:
        """Score a block whose first post has the index `first_row` in the corpus."""
        design, (factors, dates) = self.design, self.read_factors(batch)
        counts = Counter({role: int((factor.codes < 0).sum()) for role, factor in factors.items()})
        kept = np.flatnonzero(np.min([factor.codes for factor in factors.values()], axis=0) >= 0)
        batch, factors = batch.take(kept), {role: factor.select_rows(kept) for role, factor in factors.items()}
        cells, groups = cross_factors(list(factors.values())), cross_factors(list(factors.values())[:1])

        clusters, has_author = self._hash_clusters(batch, first_row + kept)
        counts["author"] = int((~has_author).sum()) if design.author else 0
        buckets = clusters % BUCKET_COUNT
        texts = TextBatch.from_arrow(batch[design.text])
        scores = self.model.score_batch(texts)
        values = compute_measures(self.model, scores)
        rows = np.column_stack([np.ones(len(values)), np.nan_to_num(values), ~np.isnan(values)])
        author_cells = Cells(cells.codes[has_author], cells.labels)
        tables = {
            "means": sum_by_key(cells, buckets, rows),
            "authors": sum_by_key(author_cells, clusters[has_author], rows[has_author, :0]),
        }
        if scores.languages is not None:
            tables["languages"] = sum_by_key(groups, scores.languages, np.column_stack([rows[:, 0], scores.is_scored]))
        for index, (scorer, part) in enumerate(zip(self.model.scorers, scores.parts, strict=True)):
            if not isinstance(scorer, MoodScorer):
                tables[f"terms/{index}"] = sum_terms(scorer.aggregator, part, groups)
        measures = list_measures(self.model)
        if design.has_effects:
            tested = values[:, [measure.is_tested for measure in measures.values()]]
            years = [] if dates is None else [(dates[kept] - np.datetime64(design.origin_hour, "h")) / _YEAR]
            tables["effects"], counts["control"] = self._sum_effects(batch, factors.get("by"), years, tested, buckets)
        if design.gold:
            covariates = np.column_stack([first_row + kept, np.log1p(np.diff(texts.offsets))])
            label_rows = compute_label_sums(batch[design.gold], design.gold, measures, values, covariates)
            tables["labels"] = sum_by_key(cells, buckets, label_rows)
        return BlockSums({role: factor.names for role, factor in factors.items()}, counts, tables)

    def _hash_clusters(self, batch: pa.RecordBatch, row_indices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the hash of each post's author, or else of its index, and whether it has an author."""
        # Consecutive buckets would stratify a sorted file and understate the variance, so row indices are hashed.
        hashes, has_author = pd.util.hash_array(row_indices + 1), np.zeros(len(batch), bool)
        if self.design.author:
            codes, names = read_factor(batch[self.design.author])
            has_author = np.array([*(name not in _ANONYMOUS_NAMES for name in names), False])[codes]
            hashes[has_author] = pd.util.hash_array(np.array(list(names), object), categorize=False)[codes[has_author]]
        return (hashes >> np.uint64(64 - _CLUSTER_BITS)).astype(np.int64), has_author

    def _sum_effects(
        self, batch: pa.RecordBatch, by: Factor | None, years: list[np.ndarray], values: np.ndarray, buckets: np.ndarray
    ) -> tuple[Sums, int]:
        """Return the regression's sums over the posts that have every control, and the number of other posts."""
        design = self.design
        factors = [by or Factor.from_names(np.zeros(len(batch), np.int64), [ALL_POSTS])]
        factors += [read_factor(batch[column]) for column in design.categorical_controls]
        numbers = [np.asarray(read_numbers(batch[name])) - mean for name, mean in design.numeric_controls.items()]
        covariates = np.column_stack([np.ones(len(batch)), *years, *numbers])
        is_complete = ~np.isnan(covariates).any(axis=1) & np.all([factor.codes >= 0 for factor in factors], axis=0)
        rows = np.flatnonzero(is_complete)
        cells = cross_factors([factor.select_rows(rows) for factor in factors])
        moments = compute_moments(covariates[rows], values[rows])
        return sum_by_key(cells, buckets[rows], moments), len(batch) - len(rows)


class Totals:
    """The sum of some `BlockSums`. It has the same attributes, with a `SumTable` for each table."""

    def __init__(self, design: Design, blocks: Iterable[BlockSums]) -> None:
        self.names: defaultdict[str, dict[str, str]] = defaultdict(dict)
        self.counts: Counter[str] = Counter()
        self.tables: defaultdict[str, SumTable] = defaultdict(SumTable)
        for block in blocks:
            for role, names in block.names.items():
                self.names[role] = names | self.names[role]
                design.check_level_count(role, len(self.names[role]))
            self.counts.update(block.counts)
            for name, sums in block.tables.items():
                self.tables[name].add_sums(sums)
                check_cell_count(len(self.tables[name].labels))


def merge_blocks(design: Design, shard_index: int, blocks: Iterable[BlockSums]) -> BlockSums:
    """Sum the blocks of one shard."""
    totals = Totals(design, blocks)
    return BlockSums(totals.names, totals.counts, {name: table.to_sums() for name, table in totals.tables.items()})
