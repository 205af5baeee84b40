"""Emotion distributions of texts."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np

from spacy_moodlex.context.adjustments import balance_sentences, compute_evidence
from spacy_moodlex.context.model import ContextModel
from spacy_moodlex.core.labels import make_tag_key
from spacy_moodlex.ealda import inference
from spacy_moodlex.ealda.lexicon import Lexicon
from spacy_moodlex.scoring.table_matcher import TableMatcher
from spacy_moodlex.scoring.terms import Aggregator, TermScores, sum_over_runs
from spacy_moodlex.text.encoder import TextEncoder
from spacy_moodlex.text.scanner import Scan

MIN_EVIDENCE = 0.2  # for an `emotion`, where a sentence has about 1: a word with a negligible part has none
MIN_EMOTIONALITY = 0.38  # from which a text has an `emotion`, where that is a probability; chosen for F1


class EmotionAggregator(Aggregator):
    """Applies equations 4 and 6 of Yang et al. (2014) to summed counts. The parameters are those of `Lexicon`."""

    def __init__(
        self,
        emotions: Sequence[str],
        alpha: Sequence[float],
        thresholds: Sequence[float],
        switch_alpha: float,
        floor: float,
        min_emotionality: float,
    ) -> None:
        self.emotions, self.switch_alpha, self.floor = tuple(emotions), switch_alpha, floor
        self.min_emotionality = min_emotionality
        self.alpha, self.thresholds = np.array(alpha, float), np.array(thresholds, float)
        self.alpha_sum = float(self.alpha.sum())
        self.score_names = (*emotions, "emotionality")
        self.score_columns = (*range(inference.THETA, inference.THETA + len(emotions)), inference.EMOTIONALITY)
        self.weight_columns = (*[0] * len(emotions), 1)
        self.baselines = np.append(self.alpha / self.alpha_sum, 0.5 if switch_alpha else 0.0)

    def aggregate_runs(self, values: np.ndarray, flags: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        parameters = self.alpha, self.thresholds, self.switch_alpha, self.floor, self.min_emotionality
        return inference.aggregate_counts(values, flags, offsets, *parameters)

    def _compute_parts(self, values: np.ndarray, run_indices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if values.shape[1] > len(self.emotions):
            evidence_for, evidence_against = values[:, -2:].T
            counts = values[:, :-2] + self.alpha * evidence_against[:, None]
            weights = np.column_stack([counts.sum(axis=1), evidence_for + evidence_against])
            totals = np.column_stack([sum_over_runs(column, run_indices) for column in weights.T]).clip(min=1e-30)
            return weights / totals, np.column_stack([counts, evidence_for]) / totals[:, self.weight_columns]
        masses = values.sum(axis=1)
        run_masses, n_terms = (sum_over_runs(column, run_indices) for column in (masses, np.ones(len(masses))))
        theta_totals = self.alpha_sum + run_masses
        switch_totals = 2 * self.switch_alpha + np.maximum(n_terms, run_masses)  # emotionality is at most 1
        weights = np.column_stack([masses / theta_totals, 1 / switch_totals])
        return weights, np.column_stack([values / theta_totals[:, None], masses / switch_totals])


@dataclass(frozen=True, eq=False)
class EmotionScorer:
    """Scores scans with an emotion lexicon.

    With a `context` model, a lexicon that extends the general one takes its evidence in context, and other lexicons
    only its weights and reversals, as do the `overridden` words. Without one, the cue rules apply. `prefix` precedes
    the columns' names.
    """

    encoder: TextEncoder
    lexicon: Lexicon
    context: ContextModel | None = None
    prefix: str = ""
    overridden: frozenset[str] = frozenset()
    balances_sentences: bool = True  # if false, a unit's values depend on no other row of the lexicon

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), tuple(getattr(self, field.name) for field in fields(self))

    @property
    def words(self) -> list[str]:
        """The word or phrase of each entry."""
        return self.lexicon.words

    @property
    def value_count(self) -> int:
        """The columns of `TermScores.values`: the emotions, and with `context` the evidence for and against any."""
        return len(self.lexicon.emotions) + 2 * (self.context is not None)

    @property
    def _is_native(self) -> bool:
        return self.context is not None and self.lexicon.extends_general

    @cached_property
    def aggregator(self) -> EmotionAggregator:
        lexicon = self.lexicon
        thresholds = [] if lexicon.thresholds is None else lexicon.thresholds.tolist()
        switch_alpha = 0.0 if self.context else float(lexicon.switch_alpha)
        floor, min_emotionality = (MIN_EVIDENCE, MIN_EMOTIONALITY) if self._is_native else (float(lexicon.floor), 0.0)
        return EmotionAggregator(
            lexicon.emotions, lexicon.alpha.tolist(), thresholds, switch_alpha, floor, min_emotionality
        )

    @cached_property
    def _index(self) -> tuple[TableMatcher, np.ndarray, np.ndarray, np.ndarray]:
        lexicon, probabilities = self.lexicon, np.array(self.lexicon.probabilities, np.float32)
        matcher = TableMatcher(self.encoder, self.words, probabilities, self.context, self._is_native, self.overridden)
        direct_mass = probabilities.sum(axis=1) if lexicon.direct_mass is None else lexicon.direct_mass
        names = self.context.emotions if self.context and self._is_native else ()
        columns = [names.index(make_tag_key(emotion)) for emotion in lexicon.emotions] if names else []
        return matcher, probabilities, direct_mass.astype(np.float32), np.array(columns, np.int64)

    def score_scan(self, scan: Scan) -> TermScores:
        """Score the units and the texts of a scan by `encoder`."""
        matcher, probabilities, direct_mass, columns = self._index
        (offsets, entries, flags, emphasis), _, context = matcher.match_scan(scan)
        if self.context and context:
            tables = probabilities, direct_mass, self.context.probabilities, columns
            values = np.zeros((len(entries), self.value_count), np.float32)
            compute_evidence(*tables, entries, flags, emphasis, *context[:4], values)
            if self._is_native and self.balances_sentences:
                balance_sentences(values, flags, context.sentence_offsets, self.aggregator.alpha_sum)
        else:
            values = inference.compute_unit_counts(probabilities, entries, flags, emphasis)
        summaries = self.aggregator.aggregate_runs(values, flags, offsets)
        return TermScores(scan.units, offsets, flags, values, summaries, entries)

    def get_columns(self, term_scores: TermScores) -> dict[str, np.ndarray]:
        """Return the scores of the texts as columns, without the prefix. Labels are arrays of objects."""
        emotions, summaries = self.lexicon.emotions, term_scores.summaries.T
        return {
            "emotion": np.array([*emotions, None], object)[summaries[inference.TOP].astype(int)],
            "emotionality": summaries[inference.EMOTIONALITY],
            **dict(zip(emotions, summaries[inference.THETA :], strict=False)),
        }
