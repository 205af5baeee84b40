"""The tables that Docs' records refer to by checksum, so that an explanation can name entries and their values.

A record stores only each entry's row, because copying its word and its values would slow scoring.
"""

import hashlib
import weakref
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from spacy_moodlex.core.errors import MoodlexError

_MAX_TABLES = 16


class EntryTable(NamedTuple):
    words: Sequence[str]
    values: np.ndarray
    overridden: frozenset[str]


_recent_tables: dict[str, EntryTable] = {}  # oldest first; they outlive a refit or an override of their component
_annotators: weakref.WeakSet[Any] = weakref.WeakSet()


def register_annotator(annotator: Any) -> None:
    """Make an annotator's table available to Docs that another process scored."""
    _annotators.add(annotator)


def register_table(words: Sequence[str], values: np.ndarray, overridden: frozenset[str]) -> str:
    """Retain a table, and return its checksum."""
    digest = hashlib.sha1("\n".join([*words, *sorted(overridden)]).encode("utf-8", "surrogatepass"))
    digest.update(np.ascontiguousarray(values, np.float32))
    checksum = digest.hexdigest()[:12]
    _recent_tables.pop(checksum, None)
    _recent_tables[checksum] = EntryTable(words, values, overridden)
    for stale_checksum in list(_recent_tables)[:-_MAX_TABLES]:
        _recent_tables.pop(stale_checksum, None)
    return checksum


def find_table(checksum: str) -> EntryTable | None:
    """Return the table with a checksum, if it scored recently or an annotator of this process has it."""
    for annotator in list(_annotators) if checksum else ():
        if checksum in _recent_tables:
            break
        with suppress(MoodlexError):  # it has no table yet
            annotator.make_schema()
    return _recent_tables.get(checksum)
