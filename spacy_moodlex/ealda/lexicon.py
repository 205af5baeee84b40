"""An emotion lexicon: what a fit produces and what inference reads."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
lazy import pandas as pd

from spacy_moodlex.data.loader import load_tables

ALPHA_SUM = 0.3  # of a fitted lexicon's α, unless that comes from a general lexicon or the paper


@dataclass(eq=False, repr=False)
class Lexicon:
    """Rows of P(emotion | word). A row's sum is the word's emotionality; a NaN row marks a word that is no entry."""

    words: list[str]
    emotions: tuple[str, ...]
    probabilities: np.ndarray  # float32 (words, emotions)
    alpha: np.ndarray  # α⁽ᵉ⁾ of equation 6, one for each emotion
    thresholds: np.ndarray | None  # the θ from which each emotion is present; None for the paper's count rule
    switch_alpha: float = 0.0  # α of equation 4
    floor: float = 0.2  # a text is neutral unless one of its words has an emotion with this probability
    counts: np.ndarray | None = None  # of a fit: each word's occurrences in the corpus
    stability: np.ndarray | None = None  # of a fit: how well the chains agree on each word, from 0 to 1
    shift: np.ndarray | None = None  # of a fit: how far each word moved from its prior, from 0 to 1
    report: dict[str, Any] = field(default_factory=dict)  # of a fit: how far to trust it
    extends_general: bool = False  # whether it is the general lexicon, or a fit of that with the same emotions
    direct_mass: np.ndarray | None = None  # each row's sum without what co-occurrence added; None if that is all of it

    def __repr__(self) -> str:
        return f"<Lexicon of {len(self.entries)} entries: {', '.join(self.emotions)}>"

    def _repr_html_(self) -> str:
        """In a notebook, each emotion's first few rows."""
        rows = pd.DataFrame(self.to_columns()).groupby("emotion").head(5)
        return rows.to_html(index=False, float_format="%.2f", na_rep="")

    @property
    def entries(self) -> np.ndarray:
        """The rows of the words that have values."""
        return np.flatnonzero(~np.isnan(self.probabilities[:, 0]))

    def replace_rows(self, probabilities: np.ndarray, new_words: list[str]) -> Lexicon:
        """Return a copy with other `probabilities`, whose last rows are those of `new_words`."""
        fill_values = {"counts": 0, "stability": np.nan, "shift": 0}
        columns: dict[str, Any] = {
            name: np.pad(column, (0, len(new_words)), constant_values=value)
            for name, value in fill_values.items()
            if (column := getattr(self, name)) is not None
        }
        if self.direct_mass is not None:  # what the new rows add is direct evidence, not co-occurrence
            masses, direct_mass = (
                np.pad(row, (0, len(new_words))) for row in (self.probabilities.sum(1), self.direct_mass)
            )
            columns["direct_mass"] = direct_mass + (probabilities.sum(axis=1) - np.nan_to_num(masses)).clip(min=0)
        return replace(self, words=[*self.words, *new_words], probabilities=probabilities, **columns)

    def get_top_emotions(self) -> np.ndarray:
        """Each word's emotion, as a column; one past the last for a neutral word, or one that is no entry."""
        emotional = self.probabilities.max(axis=1) >= self.floor
        return np.where(emotional, (self.probabilities + self.alpha).argmax(axis=1), len(self.emotions))

    def to_columns(self) -> dict[str, Any]:
        """The lexicon as a table: each emotion's words, strongest first, and then the neutral ones."""
        top = self.get_top_emotions()[self.entries]
        order = np.lexsort((-self.probabilities[self.entries].max(axis=1), top))
        rows, names = self.entries[order], [*self.emotions, None]
        columns: dict[str, Any] = {"word": [self.words[row] for row in rows], "emotion": [names[k] for k in top[order]]}
        numbers = [*zip(self.emotions, self.probabilities.T, strict=True), ("emotionality", self.probabilities.sum(1))]
        for name, values in [*numbers, ("count", self.counts), ("stability", self.stability), ("shift", self.shift)]:
            if values is not None:
                columns[f"{name}_" if name in columns else name] = values[rows].round(6)
        return columns


def load_general_lexicon(language: str) -> Lexicon | None:
    """Load the bundled lexicon of a language, or return None if it has none."""
    tables = load_tables(language)
    return tables and Lexicon(
        tables.words, tables.emotions, tables.probabilities, tables.alpha, tables.thresholds, extends_general=True
    )
