"""Files of targets and their aliases."""

import re
from os import PathLike
from pathlib import Path
from typing import Any

from spacy_moodlex.io.files import ReadOptions, get_suffix, make_text_file
from spacy_moodlex.io.mapping import read_mapping
from spacy_moodlex.io.names import make_column_key, remove_formula_guard
from spacy_moodlex.io.table import SPREADSHEETS, Row, open_table

_TARGET_COLUMN = re.compile("(target|name|entity|character|subject|brand)s?")
_ALIAS_COLUMN = re.compile(r"(alias(es)?|synonyms?|variants?|nicknames?)\d*")
_SEPARATOR = re.compile(r"[,;|\t\n]")


def read_targets(path: str | PathLike[str]) -> dict[str, list[Any]]:
    """Read targets and their aliases.

    Parameters
    ----------
    path : str or Path
        A YAML or JSON mapping from each target to its aliases; a table with the columns `target` and `aliases`; or,
        without a header, a line or row for each target, with its name first and then its aliases.

    Returns
    -------
    dict
        Each target's aliases. The rows of a repeated target are merged.
    """
    path = Path(path).expanduser()
    if get_suffix(path) in (".yml", ".yaml", ".json"):
        mapping = read_mapping(path)
        return {name: _split_aliases(value) if isinstance(value, str) else value for name, value in mapping.items()}
    targets: dict[str, list[Any]] = {}
    for name, *cells in _read_rows(path):
        targets.setdefault(remove_formula_guard(name.strip()), []).extend(
            alias for cell in cells for alias in _split_aliases(cell)
        )
    return targets


def _split_aliases(cell: str) -> list[str]:
    return [remove_formula_guard(alias) for item in _SEPARATOR.split(cell) if (alias := item.strip(' "'))]


def _find_columns(row: Row) -> list[int]:
    """Return the index of the column of targets and those of aliases, or nothing if `row` is no header."""
    keys = list(enumerate(map(make_column_key, row)))
    target_indices = [index for index, key in keys if _TARGET_COLUMN.fullmatch(key)][:1]
    return target_indices and target_indices + [index for index, key in keys if _ALIAS_COLUMN.fullmatch(key)]


def _read_rows(path: Path) -> list[Row]:
    """Return rows of a target's name and cells of aliases."""
    if get_suffix(path) not in SPREADSHEETS:
        with make_text_file(path, None).open_text() as file:
            rows = [row for line in file if (row := _split_aliases(line))]
        if not any(map(_find_columns, rows[:1])):  # such lines differ in length, so they are no table
            return rows
    table = open_table(path, lambda row: 1 if any(row) else 0, ReadOptions())
    rows, columns = list(table.iter_rows(ragged=True)), _find_columns(table.header)
    return [[row[index] for index in columns] for row in rows] if columns else [table.header, *rows]
