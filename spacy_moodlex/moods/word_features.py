"""Word features that do not depend on the corpus: ratings, emotions and vectors."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from spacy_moodlex.core.corpus import NEGATED
from spacy_moodlex.core.scale import NEUTRAL
from spacy_moodlex.data.tables import Tables

_MARKS = ("!", "?")


@dataclass(frozen=True)
class WordFeatures:
    """Any feature may be missing. Without any, a fit uses only the posts."""

    rated_words: Sequence[str]
    norms: np.ndarray  # (rated words, 3): valence, arousal and dominance
    tables: Tables | None = None  # for emotions, word vectors and protected words
    function_words: frozenset[str] = frozenset()
    lemma: Callable[[str], str] = str

    @cached_property
    def _norm_rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.rated_words)}

    @cached_property
    def _table_rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.tables.words if self.tables else ())}

    def is_protected(self, term: str) -> bool:
        """Names and identity words, which must not affect a predicted mood."""
        row = self._table_rows.get(term.removeprefix(NEGATED))
        return self.tables is not None and row is not None and bool(self.tables.protected[row])

    def is_content(self, term: str) -> bool:
        word = term.removeprefix(NEGATED)
        return word not in self.function_words and word not in _MARKS

    def get_ratings(self, terms: Sequence[str]) -> np.ndarray:
        """Valence, arousal and dominance; NaN for unrated and negated terms."""
        return self._look_up(terms, self._norm_rows, self.norms)

    def get_affect(self, terms: Sequence[str]) -> np.ndarray:
        """The ratings from -1 to 1, with 0 where there is none."""
        return np.nan_to_num(self.get_ratings(terms) - NEUTRAL) / 4

    def get_emotions(self, terms: Sequence[str]) -> np.ndarray:
        if self.tables is None:
            return np.zeros((len(terms), 0))
        return np.nan_to_num(self._look_up(terms, self._table_rows, self.tables.probabilities))

    def get_vectors(self, terms: Sequence[str]) -> np.ndarray:
        """Unit word vectors, or zeros."""
        if self.tables is None:
            return np.zeros((len(terms), 0))
        vectors = np.nan_to_num(self._look_up(terms, self._table_rows, self.tables.vectors))
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-12)

    def _look_up(self, terms: Sequence[str], index: dict[str, int], table: np.ndarray) -> np.ndarray:
        values = np.full((len(terms), table.shape[1]), np.nan)
        if index:
            rows = np.array([index.get(t if t in index else self.lemma(t), len(table)) for t in terms], np.int64)
            is_known = rows < len(table)
            values[is_known] = table[rows[is_known]]
        return values
