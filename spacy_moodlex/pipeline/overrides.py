"""Validation of a user's overrides, for `override_entries`."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from numbers import Real
from os import PathLike
from typing import Any

import numpy as np

from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.core.labels import make_tag_key
from spacy_moodlex.core.scale import DIMENSIONS
from spacy_moodlex.core.validation import format_names
from spacy_moodlex.ealda.lexicon import Lexicon
lazy from spacy_moodlex.io.overrides import OverrideRow, read_overrides

type OverrideSource = str | PathLike[str] | Mapping[str, Mapping[str, float] | None]
type Values = dict[str, float] | None

_NEUTRAL_LABELS = ("neutral", "none")
_EXPORT_TOLERANCE = 0.0051  # a spreadsheet may save the unedited numbers of an export with two decimals


def load_override_rows(overrides: OverrideSource) -> list[OverrideRow]:
    """Return the rows of a mapping or a file, after checking each word's type and each value's range."""
    if isinstance(overrides, str | PathLike):
        rows = read_overrides(overrides)
    elif isinstance(overrides, Mapping):
        rows = [OverrideRow(word, values) for word, values in overrides.items()]
    else:
        raise MoodlexError(f"Expected a mapping or a path for `overrides=`, but got a {type(overrides).__name__}.")
    return [row._replace(values=_validate_values(row.word, row.values)) for row in rows]


def _validate_values(word: Any, values: Any) -> Values:
    if not isinstance(word, str) or not isinstance(values, Mapping | None):
        raise MoodlexError(
            f"Cannot read the override {word!r}: {values!r}; map a word to its values, such as "
            "{'valence': 2} or {'anger': 0.9}, or to None to remove it."
        )
    for name, value in (values or {}).items():
        low, high = (1, 9) if make_tag_key(str(name)) in DIMENSIONS else (0, 1)
        if isinstance(value, bool) or not isinstance(value, Real) or not low <= float(value) <= high:
            raise MoodlexError(
                f"The override of {word!r} has {value!r} for {name!r}; "
                f"{format_names(DIMENSIONS)} take numbers from 1 to 9, and emotions from 0 to 1."
            )
    return None if values is None else {make_tag_key(str(name)): float(value) for name, value in values.items()}


def check_score_names(rows: Iterable[OverrideRow], known_names: Collection[str], subject: str) -> None:
    """Raise MoodlexError if a row has a value for a score that is not in `known_names`."""
    for row in rows:
        for name in row.values or ():
            if name not in known_names:
                raise _make_unknown_score_error(row.word, name, known_names, subject)


def _make_unknown_score_error(word: str, name: str, known_names: Iterable[str], subject: str) -> MoodlexError:
    return MoodlexError(
        f"The override of {word!r} names {name!r}, which is no score of {subject}; use {format_names(known_names)}."
    )


def normalize_words(
    rows: Iterable[OverrideRow], table_words: Iterable[str], normalize: Callable[[str], str]
) -> list[OverrideRow]:
    """Return a row for each distinct word, in normal form. Raise MoodlexError if its repetitions disagree."""
    known_words, distinct_rows = set(table_words), dict[str, OverrideRow]()
    for row in rows:
        word = row.word if row.word in known_words else normalize(row.word)  # stemming a stem can change it
        if not word:
            raise MoodlexError(
                f"The override of {row.word!r} can match no text, as numbers, links and mentions are not scored; "
                "give a word, an emoji or a short phrase."
            )
        first = distinct_rows.setdefault(word, row)
        if (first.values, first.label) != (row.values, row.label):
            spellings = format_names(dict.fromkeys([first.word, row.word]))
            raise MoodlexError(f"The overrides repeat {spellings} with different values; keep one of the rows.")
    return [row._replace(word=word) for word, row in distinct_rows.items()]


def select_rating_overrides(rows: Iterable[OverrideRow]) -> Iterator[tuple[str, Values]]:
    """Yield the words that the rows remove or rate."""
    for word, values, label, _ in rows:
        if values is None and not label:
            yield word, None
        elif ratings := {name: value for name, value in (values or {}).items() if name in DIMENSIONS}:
            yield word, ratings


def select_emotion_overrides(rows: Iterable[OverrideRow], lexicon: Lexicon | None) -> Iterator[tuple[str, Values]]:
    """Yield the words that the rows remove or give emotions, except the unedited rows of an export."""
    keys = [make_tag_key(emotion) for emotion in lexicon.emotions] if lexicon else []
    entries = {lexicon.words[row]: row for row in lexicon.entries} if lexicon else {}
    top_labels = np.array([*keys, ""])[lexicon.get_top_emotions()] if lexicon else np.empty(0)
    for word, values, label, is_exported in rows:
        shares = {name: value for name, value in (values or {}).items() if name not in DIMENSIONS}
        if lexicon and is_exported and word in entries:
            current = lexicon.probabilities[entries[word]].tolist()
            differences = (abs(shares.get(key, 0) - value) for key, value in zip(keys, current, strict=True))
            is_label_edited = label is not None and label != top_labels[entries[word]]
            if shares and max(differences) < _EXPORT_TOLERANCE:
                if not is_label_edited:
                    continue
                shares, label = {}, label or "neutral"
            elif not is_label_edited:
                label = None
        if shares:
            total = max(sum(shares.values()), 1)
            yield word, {name: value / total for name, value in shares.items() if value}
        elif label in _NEUTRAL_LABELS and label not in keys:
            yield word, {}
        elif label:
            if lexicon and label not in keys:
                raise _make_unknown_score_error(word, label, keys, "the lexicon")
            yield word, {label: 1.0}
        elif not values:
            yield word, values
