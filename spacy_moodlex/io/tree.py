"""Mood trees: LiveJournal's moods.dat, or a table of moods and their parents."""

import re
from graphlib import CycleError, TopologicalSorter
from os import PathLike
from pathlib import Path
from typing import Any

from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.core.validation import format_names
from spacy_moodlex.io.files import ReadOptions, get_suffix, make_text_file
from spacy_moodlex.io.names import MISSING, fold_name, make_column_key
from spacy_moodlex.io.table import SPREADSHEETS, Row, open_table

_MOOD_LINE = re.compile(r"MOOD\s+(\d+)\s+(.+?)\s+(\d+)(?:\s+\d+)?\s*")
_COLUMN_PATTERNS = {
    "id": re.compile("(mood)?id"),
    "mood": re.compile("mood(name)?|name|child|label|emotion|tag"),
    "parent": re.compile("parent(mood)?(id|name)?"),
}
_NO_PARENT = MISSING | {"0", "-", "none"}

type Entry = tuple[str, str, str]  # id, mood, and the parent's id or name


def read_tree(path: str | PathLike[str], **options: Any) -> dict[str, str | None]:
    """Read a mood tree.

    Parameters
    ----------
    path : str or Path
        LiveJournal's `moods.dat`, or a table with the columns `mood`, `parent` and optionally `id`.
    **options
        The fields of `ReadOptions`.

    Returns
    -------
    dict
        Each mood's parent, or None for a root. Names are in lower case, as tags are.
    """
    path, read_options = Path(path).expanduser(), ReadOptions(**options)
    entries = _read_mood_lines(path, read_options) or _read_table_entries(path, read_options)
    if not entries:
        raise MoodlexError(f"{path} lists no moods. Give a row for each mood, with its parent.")
    moods = {id_: mood for id_, mood, _ in entries if id_}
    tree: dict[str, str | None] = {}
    for _, mood, reference in entries:
        parent = moods.get(reference, None if reference in _NO_PARENT else reference)
        if not mood:
            raise MoodlexError(f"{path} has a row with no mood. Name it, or remove the row.")
        if parent == reference and moods and reference.isdigit():
            raise MoodlexError(f"{path} gives {mood!r} the parent {reference}, but no mood has that id. Correct it.")
        if tree.setdefault(mood, parent) != parent:
            raise MoodlexError(f"{path} gives {mood!r} two parents. Keep one.")
    tree |= {parent: None for parent in tree.values() if parent and parent not in tree}
    _reject_cycles(tree, path)
    return tree


def _read_mood_lines(path: Path, options: ReadOptions) -> list[Entry]:
    if get_suffix(path) in SPREADSHEETS:
        return []
    with make_text_file(path, options.encoding).open_text() as file:
        lines = [line.strip() for line in file if re.match(r"\s*MOOD\s+\d", line)]
    entries = []
    for line in lines:
        if not (match := _MOOD_LINE.fullmatch(line)):
            raise MoodlexError(f"Cannot read {line[:60]!r} in {path}. Write it as MOOD id name parent.")
        entries.append((match[1], fold_name(match[2]), match[3]))
    return entries


def _find_columns(row: Row) -> dict[str, int]:
    matches = [
        (role, i)
        for role, names in _COLUMN_PATTERNS.items()
        for i, name in enumerate(row)
        if names.fullmatch(make_column_key(name))
    ]
    columns = dict(reversed(matches))
    return columns if "mood" in columns and "parent" in columns else {}


def _read_table_entries(path: Path, options: ReadOptions) -> list[Entry]:
    table = open_table(path, lambda row: bool(_find_columns(row)), options)
    if not (columns := _find_columns(table.header)):
        raise MoodlexError(f"{path} needs the columns mood and parent. Rename two of {format_names(table.header)}.")
    # pandas writes a column of ids as 2.0 when a root leaves it empty.
    rows = [[re.sub(r"^(\d+)[.,]0$", r"\1", fold_name(cell)) for cell in row] for row in table.iter_rows(ragged=True)]
    return [
        (row[columns["id"]] if "id" in columns else "", row[columns["mood"]], row[columns["parent"]]) for row in rows
    ]


def _reject_cycles(tree: dict[str, str | None], path: Path) -> None:
    try:
        TopologicalSorter({mood: [parent] for mood, parent in tree.items() if parent}).prepare()
    except CycleError as error:
        raise MoodlexError(
            f"{path} has a cycle: {format_names(error.args[1])}. Make one of these moods a root."
        ) from None
