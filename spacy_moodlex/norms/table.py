"""A table of word ratings."""

from dataclasses import dataclass

import numpy as np

from spacy_moodlex.data.loader import load_tables

BUNDLED_SOURCE = "spacy-moodlex's estimated English norms"


@dataclass(eq=False, repr=False)
class Norms:
    """Ratings on ANEW's 1–9 scale. A NaN valence marks a word that is no entry."""

    words: list[str]
    ratings: np.ndarray  # float32 (words, dimensions)
    source: str
    terms: str

    def __repr__(self) -> str:
        return f"<Norms from {self.source}>"


def load_bundled_norms(language: str) -> Norms | None:
    """Load the bundled norms of a language, or return None if it has none."""
    tables = load_tables(language)
    return tables and Norms(
        tables.words, tables.norms, BUNDLED_SOURCE, "MIT; a model's estimates, not people's ratings"
    )
