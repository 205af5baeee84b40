"""Valence, arousal and dominance of texts."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from spacy_moodlex.context.adjustments import adjust_ratings
from spacy_moodlex.context.model import ContextModel
from spacy_moodlex.core.scale import DIMENSIONS, NEUTRAL
from spacy_moodlex.norms import scores
from spacy_moodlex.norms.table import BUNDLED_SOURCE, Norms
from spacy_moodlex.scoring.table_matcher import TableMatcher
from spacy_moodlex.scoring.terms import Aggregator, TermScores, sum_over_runs
from spacy_moodlex.text.encoder import TextEncoder
from spacy_moodlex.text.matching import compute_stress
from spacy_moodlex.text.scanner import Scan


class RatingAggregator(Aggregator):
    """A rating is the weighted mean of the terms' values."""

    score_names = DIMENSIONS
    score_columns = weight_columns = range(len(DIMENSIONS))
    baselines = np.full(len(DIMENSIONS), NEUTRAL)
    first_weighted_column = len(DIMENSIONS)

    def aggregate_runs(self, values: np.ndarray, flags: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        return scores.aggregate_ratings(values, flags, offsets)

    def _compute_parts(self, values: np.ndarray, run_indices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        ratings = values[:, :-1]
        weights = values[:, -1:] * ~np.isnan(ratings)
        totals = np.column_stack([sum_over_runs(column, run_indices) for column in weights.T])
        weights = np.divide(weights, totals, out=np.zeros_like(weights), where=totals > 0)
        return weights, weights * np.nan_to_num(ratings)


@dataclass(frozen=True, eq=False)
class RatingScorer:
    """Scores scans with a table of norms.

    With a `context` model, the bundled norms take its ratings in context, and other norms only its weights and
    reversals, as do the `overridden` words. Without one, the cue rules apply. `prefix` precedes the columns' names.
    """

    encoder: TextEncoder
    norms: Norms
    rules: scores.RuleSettings
    context: ContextModel | None = None
    prefix: str = ""
    overridden: frozenset[str] = frozenset()
    aggregator: ClassVar[RatingAggregator] = RatingAggregator()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), tuple(getattr(self, field.name) for field in fields(self))

    @property
    def words(self) -> list[str]:
        """The word or phrase of each entry."""
        return self.norms.words

    @cached_property
    def _index(self) -> tuple[TableMatcher, np.ndarray, np.ndarray]:
        ratings = np.array(self.norms.ratings, np.float32)
        is_bundled = self.norms.source == BUNDLED_SOURCE
        matcher = TableMatcher(self.encoder, self.words, ratings, self.context, is_bundled, self.overridden)
        return matcher, ratings, scores.compute_entry_weights(ratings, self.rules.focus)

    def score_scan(self, scan: Scan) -> TermScores:
        """Score the units and the texts of a scan by `encoder`."""
        matcher, ratings, weights = self._index
        (offsets, entries, flags, emphasis), traits, context = matcher.match_scan(scan)
        values = scores.compute_unit_ratings(
            ratings, weights, entries, flags, emphasis, self.rules.negation, self.rules.modifier
        )
        if self.context and context:
            adjust_ratings(values, ratings, self.context.ratings, entries, *context[:4])
        cues = self.encoder.cues
        if self.encoder.style == "natural":
            stress_weights = float(cues.capitals), float(cues.elongation), float(cues.exclamation)
            stress = np.empty(len(flags), np.float32)
            compute_stress(flags, traits, offsets, *stress_weights, stress)
            scores.add_stress(values, stress)
        summaries = self.aggregator.aggregate_runs(values, flags, offsets)
        return TermScores(scan.units, offsets, flags, values, summaries, entries)

    def get_columns(self, term_scores: TermScores) -> dict[str, np.ndarray]:
        """Return the scores of the texts as columns, without the prefix."""
        columns = dict(zip(scores.SUMMARY, term_scores.summaries.T, strict=True))
        return columns | {"rated_words": columns["rated_words"].astype(np.int64)}
