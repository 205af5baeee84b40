"""The conventions of LiveJournal and Dreamwidth exports: posts in HTML, and a security level for each."""

from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

from spacy_moodlex.io import arrays
from spacy_moodlex.io.markup import strip_html
from spacy_moodlex.io.names import make_column_key

SECURITY_COLUMN = "security"
HTML_COLUMNS = ("event", "subject")
_METADATA_KEYS = {"itemid", "eventtime", "logtime", SECURITY_COLUMN, "allowmask", "currentmusic", "currentmood"}
_RESTRICTED_LEVELS = "private|usemask|friend|custom|access|lock|protect"  # "usemask" is friends-only or a custom group


def has_journal_text(names: Iterable[str]) -> bool:
    """Return whether `event` is the default text column of a table with these columns."""
    keys = set(map(make_column_key, names))
    return "event" in keys and "text" not in keys and (keys == {"event"} or bool(keys & {"subject", *_METADATA_KEYS}))


def is_journal_export(names: list[str], suffix: str) -> bool:
    """Return whether a file is an export. The names `event` and `subject` alone are too common to show that."""
    return has_journal_text(names) and (suffix == ".xml" or not _METADATA_KEYS.isdisjoint(map(make_column_key, names)))


def strip_html_column(column: pa.Array) -> pa.Array:
    """Return the plain text of each cell."""
    cells = arrays.cast_to_string(column).to_pylist()
    return arrays.from_python([cell and strip_html(cell) for cell in cells], pa.string())


def is_public(levels: pa.Array) -> pa.Array:
    """Return whether each cell of a security column leaves its post public."""
    levels = arrays.cast_to_string(levels).fill_null(arrays.make_scalar(""))
    return pc.invert(pc.match_substring_regex(levels, _RESTRICTED_LEVELS, ignore_case=True))
