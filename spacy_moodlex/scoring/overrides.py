"""Overrides as a layer over a table of norms or an emotion lexicon."""

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from spacy_moodlex.core.errors import MoodlexWarning
from spacy_moodlex.core.labels import make_tag_key
from spacy_moodlex.core.scale import DIMENSIONS, NEUTRAL
from spacy_moodlex.core.validation import format_names
from spacy_moodlex.ealda.lexicon import Lexicon
from spacy_moodlex.norms.table import Norms

type Overrides = Mapping[str, Mapping[str, float] | None]  # by word in normal form; None removes the word

_REPORT_WORD_LISTS = ("top_words", "learned_words", "candidates")


def _extend_words(words: list[str], overridden: Iterable[str]) -> tuple[list[str], list[int]]:
    """Append the overridden words that `words` lacks, and return the row of each overridden word."""
    index = {word: row for row, word in enumerate(words)}
    rows = [index.setdefault(word, len(index)) for word in overridden]
    return list(index), rows


def _pad_rows(table: np.ndarray, row_count: int, fill: float) -> np.ndarray:
    return np.concatenate([table, np.full((row_count - len(table), *table.shape[1:]), fill, table.dtype)])


def override_norms(norms: Norms, overrides: Overrides) -> Norms:
    """Return a copy of `norms` with the overrides. A dimension that an override omits keeps its value."""
    if not overrides:
        return norms
    words, rows = _extend_words(norms.words, overrides)
    ratings = _pad_rows(norms.ratings, len(words), np.nan)
    for row, values in zip(rows, overrides.values(), strict=True):
        if values is None:
            ratings[row] = np.nan
        else:
            ratings[row, 0] = np.nan_to_num(ratings[row, 0], nan=NEUTRAL)  # a word without valence is no entry
            ratings[row, list(map(DIMENSIONS.index, values))] = list(values.values())
    return replace(norms, words=words, ratings=ratings)


def select_applicable(overrides: Overrides, emotions: Iterable[str]) -> Overrides:
    """Drop, with a warning, the overrides that name an emotion which a later fit has replaced."""
    known = set(map(make_tag_key, emotions))
    applicable = {word: values for word, values in overrides.items() if known.issuperset(values or ())}
    if skipped := [word for word in overrides if word not in applicable]:
        unknown = sorted({name for word in skipped for name in overrides[word] or ()} - known)
        warnings.warn(
            f"The overrides of {format_names(skipped, 5)} are kept but not applied, because the lexicon has no emotion "
            f"{format_names(unknown)}; override them again with its emotions.",
            MoodlexWarning,
            stacklevel=2,
        )
    return applicable


def override_lexicon(lexicon: Lexicon, overrides: Overrides) -> Lexicon:
    """Return a copy of `lexicon` with the overrides. An emotion that an override omits gets 0."""
    if not overrides:
        return lexicon
    words, rows = _extend_words(lexicon.words, overrides)
    probabilities, keys = _pad_rows(lexicon.probabilities, len(words), np.nan), map(make_tag_key, lexicon.emotions)
    for column, key in enumerate(keys):
        probabilities[rows, column] = [np.nan if item is None else item.get(key, 0) for item in overrides.values()]
    columns = {
        name: _pad_rows(column_values, len(words), fill)
        for name, fill in {"counts": 0, "stability": np.nan, "shift": np.nan, "direct_mass": 0}.items()
        if (column_values := getattr(lexicon, name)) is not None
    }
    if "direct_mass" in columns:
        columns["direct_mass"][rows] = np.nan_to_num(probabilities[rows].sum(axis=1))
    word_lists = {
        key: {emotion: [word for word in ranked if word not in overrides] for emotion, ranked in lists.items()}
        for key, lists in lexicon.report.items()
        if key in _REPORT_WORD_LISTS
    }
    return replace(lexicon, words=words, probabilities=probabilities, report=lexicon.report | word_lists, **columns)  # type: ignore[arg-type]
