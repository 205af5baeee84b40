"""Files of overrides: YAML, JSON, or a table such as an edited export."""

import re
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.core.labels import is_missing
from spacy_moodlex.core.validation import format_names
from spacy_moodlex.io.corpus import open_corpus
from spacy_moodlex.io.files import get_suffix
from spacy_moodlex.io.mapping import read_mapping
from spacy_moodlex.io.names import MISSING, fold_name, parse_number, remove_formula_guard

_WORD_COLUMN, _LABEL_COLUMN, _EXPORT_COLUMN = "word", "emotion", "emotionality"
_IGNORED_COLUMN = re.compile(r"(emotionality|count|stability|shift)_?|notes?|comments?|(unnamed: \d+)?")


class OverrideRow(NamedTuple):
    """One word's override, before validation."""

    word: Any
    values: Any  # a mapping from score names to numbers, or None to remove the word
    label: str | None = None  # a table's `emotion` cell
    is_exported: bool = False  # whether the table is an export, which lists unedited words too


def read_overrides(path: str | PathLike[str]) -> list[OverrideRow]:
    """Read a file of overrides. `override_entries` validates the rows.

    Parameters
    ----------
    path : str or Path
        A YAML or JSON mapping from each word to its values, or a table with the column `word` and one for each score.

    Returns
    -------
    list of OverrideRow
        The rows in file order. A word without values has None.
    """
    if get_suffix(Path(path)) in (".yml", ".yaml", ".json"):
        return [OverrideRow(word, _parse_values(values)) for word, values in read_mapping(path).items()]
    try:
        table = open_corpus(path, text=_WORD_COLUMN)
    except MoodlexError as error:
        if "`text=`" not in str(error):
            raise
        raise MoodlexError(f"{path} has no column 'word'; give that name to the column of words.") from None
    names = {column: fold_name(column) for column in table.columns if column != table.text}
    score_columns = [
        column for column, name in names.items() if name != _LABEL_COLUMN and not _IGNORED_COLUMN.fullmatch(name)
    ]
    label_column = next((column for column, name in names.items() if name == _LABEL_COLUMN), None)
    if not score_columns and not label_column:
        raise MoodlexError(
            f"{path} has no column of values among {format_names(table.columns)}; add one such as valence or anger."
        )
    is_exported = _EXPORT_COLUMN in names.values()
    return [
        OverrideRow(
            remove_formula_guard(row[table.text] or ""),
            {names[column]: value for column in score_columns if (value := _parse_cell(row[column])) is not None}
            or None,
            fold_name(str(_parse_cell(row[label_column]) or "")) if label_column else None,
            is_exported,
        )
        for batch in table.iter_batches()
        for row in batch.to_pylist()
        if any(row.values())
    ]


def _parse_cell(cell: Any) -> Any:
    """Return a cell's number, None if it is empty, or else the cell itself, for validation to reject."""
    if not isinstance(cell, str):
        return None if is_missing(cell) else cell
    number = parse_number(cell)
    return number if number is not None else None if fold_name(cell) in MISSING else cell


def _parse_values(values: Any) -> Any:
    """`read_mapping` leaves YAML's null, and numbers with exponents, as strings."""
    if isinstance(values, dict):
        return {name: _parse_cell(value) for name, value in values.items()}
    return None if isinstance(values, str) and fold_name(values) in {*MISSING, "~", "none"} else values
