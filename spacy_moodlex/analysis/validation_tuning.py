"""Tuning of a scorer's table on labelled texts, with a Gaussian prior that shrinks each row to its current value.

A row's shift is the sum of its word's own parameters and of shared parameters for its features, so a label also tunes
similar words. A tuner measures how each text's score responds to each row by scoring with perturbed tables, so it
repeats no formula of the scoring path. It fits on that approximation; the reported scores come from the real scorer.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from scipy import sparse

from spacy_moodlex.analysis.validation_labels import Gold
from spacy_moodlex.core.matches import ENTRY
from spacy_moodlex.core.metrics import Estimate
from spacy_moodlex.data.loader import load_tables
from spacy_moodlex.ealda.seeds import normalize_rows
from spacy_moodlex.scoring.emotions import EmotionScorer
from spacy_moodlex.scoring.ratings import RatingScorer
from spacy_moodlex.scoring.terms import TermScores
from spacy_moodlex.text.scanner import Scan

PROBE_STEP = 0.1

_MIN_LISTED_CHANGE = 0.01


class Tuner[Scorer: (EmotionScorer, RatingScorer)](ABC):
    """Tunes `scorer`'s table. Only `words` have parameters of their own, or can become new entries.

    A *change* has a row for each such word and then for each feature. A change of None is the current table.
    """

    prior_scales: ClassVar[Sequence[float]]  # the candidate prior standard deviations of a word's parameters
    feature_scales: ClassVar[tuple[float, float, float]]  # relative to those: of the row, a constant, and the vector

    def __init__(self, scorer: Scorer, scan: Scan, gold: Gold, words: Collection[str]) -> None:
        self.scorer: Scorer = scorer
        self.scan, self.gold = scan, gold
        self._new_words = sorted(set(words).difference(scorer.words))
        all_words, fixed_words = [*scorer.words, *self._new_words], getattr(scorer, "overridden", ())
        self.word_rows = np.flatnonzero([word in words and word not in fixed_words for word in all_words])
        self._table = np.pad(self._get_table(scorer), ((0, len(self._new_words)), (0, 0)), constant_values=np.nan)
        new_entries = self.word_rows[np.isnan(self._table[self.word_rows, 0])]
        self._table[new_entries] = self._get_neutral_row()
        self._is_adjustable = ~np.isnan(self._table[:, 0]) & np.array([word not in fixed_words for word in all_words])
        self._features = self._make_features(all_words)

        # The adjustable units of the texts, the rows that they use, and the map from a change to those rows' shifts.
        self._base = self._replace_table(self._table, self._new_words).score_scan(scan)
        self._units = np.flatnonzero((self._base.flags & ENTRY > 0) & self._is_adjustable[self._base.entries])
        self._unit_texts = np.searchsorted(self._base.offsets, self._units, "right") - 1
        self._used_rows, self._unit_rows = np.unique(self._base.entries[self._units], return_inverse=True)
        self._word_map = sparse.eye_array(len(all_words), format="csr")[self._used_rows][:, self.word_rows]
        self._feature_map = self._features[self._used_rows].astype(float)

    @abstractmethod
    def fit_change(self, is_training: np.ndarray, prior_scale: float) -> np.ndarray:
        """Return the change that the texts in `is_training` give."""

    @abstractmethod
    def predict_scores(self, change: np.ndarray | None) -> np.ndarray:
        """Approximate every text's scores under `change`."""

    @abstractmethod
    def estimate_quality(self, scores: np.ndarray, is_included: np.ndarray) -> Estimate:
        """Return the criterion of model selection, on the texts in `is_included`."""

    @abstractmethod
    def get_scores(self, terms: TermScores) -> np.ndarray:
        """Return each text's scores, from 0 to 1."""

    @abstractmethod
    def predict_classes(self, scorer: Scorer, terms: TermScores) -> np.ndarray:
        """Return whether each text is positive for each measure, under the thresholds of `scorer`."""

    def tune_thresholds(self, scorer: Scorer, held_out: Sequence[tuple[TermScores, np.ndarray]]) -> Scorer:
        """Return `scorer` with its thresholds, if any, tuned on `held_out`: term scores, each with a mask of texts."""
        return scorer

    @abstractmethod
    def set_table(self, pipe: Any, scorer: Scorer) -> None:
        """Give a component the table of `scorer`."""

    @abstractmethod
    def _get_table(self, scorer: Scorer) -> np.ndarray: ...

    @abstractmethod
    def _get_neutral_row(self) -> np.ndarray: ...

    @abstractmethod
    def _apply_shifts(self, rows: np.ndarray, shifts: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def _replace_table(self, table: np.ndarray, new_words: list[str]) -> Scorer: ...

    def make_scorer(self, change: np.ndarray | None) -> Scorer:
        """Return a scorer with `change` applied."""
        if change is None:
            return self.scorer
        word_change, feature_change = np.split(change, [len(self.word_rows)])
        shifts = self._features @ feature_change.astype(np.float32)
        shifts[self.word_rows] += word_change
        table = np.where(self._is_adjustable[:, None], self._apply_shifts(self._table, shifts), self._table)
        return self._replace_table(table, self._new_words)

    def list_changes(self, scorer: Scorer) -> pd.DataFrame:
        """Return the cells of the labelled texts' words that differ in `scorer`'s table, largest difference first."""
        rows = self.word_rows[self.word_rows < len(scorer.words)]
        current, tuned = self._table[rows], self._get_table(scorer)[rows]
        indices, columns = np.nonzero(np.abs(tuned - current) >= _MIN_LISTED_CHANGE)
        changes = pd.DataFrame(
            {
                "word": np.array(scorer.words, object)[rows[indices]],
                "emotion": np.array(scorer.aggregator.score_names, object)[columns],
                "current": current[indices, columns],
                "tuned": tuned[indices, columns],
            }
        )
        return changes.iloc[np.argsort(-(changes.tuned - changes.current).abs(), kind="stable")].reset_index(drop=True)

    def _make_features(self, words: list[str]) -> np.ndarray:
        """Return each word's centered row, a constant, and its bundled unit vector if it has one."""
        row_scale, constant, vector_scale = self.feature_scales
        entries = self._table[self._is_adjustable]
        rows = np.nan_to_num(self._table - np.nan_to_num(entries).sum(axis=0) / max(len(entries), 1))
        features = [row_scale * rows, np.full((len(words), 1), constant, np.float32)]
        if tables := load_tables(self.scorer.encoder.language):
            index = dict(zip(tables.words, range(len(tables.vectors)), strict=False))
            vectors = np.pad(tables.vectors, ((0, 1), (0, 0)))[[index.get(word, -1) for word in words]]
            features.append(vector_scale * normalize_rows(vectors.astype(np.float32)))
        return np.hstack(features)

    def _compute_shifts(self, change: np.ndarray) -> np.ndarray:
        """Return the shifts of the rows that the texts use."""
        word_change, feature_change = np.split(change, [len(self.word_rows)])
        return self._word_map @ word_change + self._feature_map @ feature_change

    def _compute_probe_values(self, rows: np.ndarray) -> np.ndarray:
        """Return the values of the adjustable units, with `rows` in place of the rows that they use."""
        table = self._table.copy()
        table[self._used_rows] = rows
        return self._make_probe_scorer(table).score_scan(self.scan).values[self._units].astype(float)

    def _make_probe_scorer(self, table: np.ndarray) -> Scorer:
        return self._replace_table(table, self._new_words)
