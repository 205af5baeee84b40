"""How scores are kept in `doc.user_data`: one record for each Doc and component.

A record is a schema, as JSON, and a byte string. The schema has the format version and all that it takes to combine
units without the model. The bytes are the whole text's summary (float64), then a row of 32-bit cells for each word: its
start and end in characters, a checksum of its text, its flags and row in the table, and its values.

The record is stored as a token's value at character 0. `Span.as_doc` and `Doc.from_docs` shift that key with the
text, and merging or splitting tokens moves no character, so the rows stay on their words. A second, Doc-level key
says that the record is whole. spaCy drops that one in slicing and joining, and the next read rebuilds the record.
"""

import json
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from spacy.tokens import Doc

from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.core.jit import in_place_kernel, kernel
from spacy_moodlex.core.matches import CONTINUES
from spacy_moodlex.pipeline.migrations import migrate_schema
from spacy_moodlex.pipeline.serialization import FORMAT, check_format
from spacy_moodlex.scoring.terms import Aggregator, TermScores
from spacy_moodlex.text.scanner import CHECKSUM, END, START, compute_checksum

type Record = tuple[str, bytes]

_FLAGS, _VALUES = 3, 4
_ENTRY_SHIFT = 8  # above the flags, their cell holds the row in the table plus 1; format 1 has 0 there


class RecordSchema(NamedTuple):
    """What a record's bytes hold. `to_json` and `load_schema` fix the saved keys."""

    n_summary: int
    n_values: int
    labels: list[str]
    settings: dict[str, Any]  # the parameters of the aggregation
    table: str = ""  # the checksum of the table that the rows refer to; see `entry_tables`

    def to_json(self) -> str:
        fields = {
            "n_summary": self.n_summary,
            "n_values": self.n_values,
            "labels": self.labels,
            "settings": self.settings,
            "table": self.table,
        }
        return json.dumps([FORMAT, fields], separators=(",", ":"))


@lru_cache(maxsize=64)
def load_schema(text: str) -> RecordSchema:
    """Parse a schema of any released format."""
    version, *stored = json.loads(text)
    check_format(version, "This Doc's annotation")
    fields = migrate_schema(stored, version)
    return RecordSchema(fields["n_summary"], fields["n_values"], fields["labels"], fields["settings"], fields["table"])


@in_place_kernel
def _pack_records(
    units: np.ndarray,
    offsets: np.ndarray,
    flags: np.ndarray,
    entries: np.ndarray,
    values: np.ndarray,
    summaries: np.ndarray,
    cells: np.ndarray,
    ends: np.ndarray,
) -> int:
    """Write the records to `cells` and their end bytes to `ends`, and return the number of cells.

    `values` and `summaries` come viewed as int32.
    """
    n = 0
    for text in range(len(summaries)):
        for k in range(summaries.shape[1]):
            cells[n + k] = summaries[text, k]
        n += summaries.shape[1]
        for i in range(offsets[text], offsets[text + 1]):
            if flags[i]:
                for k in range(_FLAGS):  # START, END and CHECKSUM
                    cells[n + k] = units[i, k]
                cells[n + _FLAGS] = flags[i] | (entries[i] + 1) << _ENTRY_SHIFT
                for k in range(values.shape[1]):
                    cells[n + _VALUES + k] = values[i, k]
                n += _VALUES + values.shape[1]
        ends[text] = 4 * n
    return n


@kernel
def _get_opening_flags(rows: np.ndarray, i: int) -> int:
    """A unit's flags when nothing comes before it: the rest of a phrase counts as the phrase."""
    while i and rows[i, _FLAGS] & CONTINUES:
        i -= 1
    return rows[i, _FLAGS]


@kernel
def _find_overlap(rows: np.ndarray, start: int, end: int) -> tuple[int, int]:
    """The range of the units that some characters overlap."""
    first, high = 0, len(rows)
    while first < high:
        middle = (first + high) // 2
        first, high = (middle + 1, high) if rows[middle, END] <= start else (first, middle)
    last = first
    while last < len(rows) and rows[last, START] < end and start < end:
        last += 1
    if start < end and first == last < len(rows) and rows[first, _FLAGS] & CONTINUES:  # the hyphen in a phrase
        last += 1
    return first, last


@kernel
def _select_rows(rows: np.ndarray, ranges: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    firsts, offsets = np.empty(len(ranges), np.int64), np.zeros(len(ranges) + 1, np.int64)
    for part in range(len(ranges)):
        firsts[part], last = _find_overlap(rows, ranges[part, 0], ranges[part, 1])
        offsets[part + 1] = offsets[part] + last - firsts[part]
    values = np.empty((offsets[-1], rows.shape[1] - _VALUES), np.int32)
    flags = np.empty(offsets[-1], np.uint8)
    for part, first in enumerate(firsts):
        for i in range(offsets[part], offsets[part + 1]):
            row = first + i - offsets[part]
            flags[i] = _get_opening_flags(rows, row) if row == first else rows[row, _FLAGS]
            for k in range(values.shape[1]):
                values[i, k] = rows[row, _VALUES + k]
    return values.view(np.float32), flags, offsets


def _get_rows(record: Record) -> np.ndarray:
    schema = load_schema(record[0])
    return np.frombuffer(record[1], np.int32, offset=8 * schema.n_summary).reshape(-1, _VALUES + schema.n_values)


def select_units(record: Record, ranges: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The values, flags and offsets of the units in each (start, end) range of characters."""
    return _select_rows(_get_rows(record), np.asarray(ranges, np.int64))


class UnitRows(NamedTuple):
    """Consecutive units of a record. Each array has a row for each."""

    starts: np.ndarray
    ends: np.ndarray
    flags: np.ndarray
    entries: np.ndarray  # the row in the schema's table, or -1
    values: np.ndarray


def select_unit_rows(record: Record, start: int, end: int) -> UnitRows:
    """Return the units that the characters `start:end` overlap."""
    rows = _get_rows(record)
    selected = rows[slice(*_find_overlap(rows, start, end))]
    values, flags, _ = select_units(record, [(start, end)])
    return UnitRows(selected[:, START], selected[:, END], flags, (selected[:, _FLAGS] >> _ENTRY_SHIFT) - 1, values)


class Store:
    """The records of one component, under one name."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.key: Any = ("._.", name, 0, None)
        self.whole_key: Any = ("._.", name, None, None)  # holds the (attribute, value) pairs that were set on the Doc

    def store_records(self, docs: Sequence[Doc], schema: str, data: bytes, ends: Iterable[int]) -> None:
        """Give each Doc its part of the bytes, replacing any earlier record."""
        start, key, whole = 0, self.key, self.whole_key
        for doc, end in zip(docs, ends, strict=True):
            user_data: dict[Any, Any] = doc.user_data
            if user_data and whole not in user_data:
                for stale in self.find_keys(doc):
                    del user_data[stale]
            user_data[key] = schema, data[start:end]
            user_data[whole] = ()
            start = end

    def read_record(self, doc: Doc) -> Record | None:
        if self.whole_key not in doc.user_data and (keys := self.find_keys(doc)):
            schema, data = self.rebuild_record(doc, keys)
            self.store_records([doc], schema, data, [len(data)])
        return doc.user_data.get(self.key)

    def find_keys(self, doc: Doc) -> list[Any]:
        return [key for key in doc.user_data if type(key) is tuple and len(key) == 4 and key[1] == self.name]

    def rebuild_record(self, doc: Doc, keys: list[Any]) -> Record:
        """Merge the records that slicing and joining left under `keys` into one."""
        raise NotImplementedError


class UnitStore(Store):
    """Records with a row for each word."""

    def __init__(self, name: str, make_aggregator: Callable[[RecordSchema], Aggregator]) -> None:
        super().__init__(name)
        self._make_aggregator = make_aggregator
        self.get_aggregator = lru_cache(maxsize=64)(lambda schema: make_aggregator(load_schema(schema)))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.name, self._make_aggregator)

    def write_scores(self, docs: Sequence[Doc], schema: str, scores: TermScores) -> None:
        values, summaries = scores.values.view(np.int32), scores.summaries.view(np.int32)
        cells = np.empty(summaries.size + len(values) * _VALUES + values.size, np.int32)
        ends = np.empty(len(summaries), np.int64)
        size = _pack_records(scores.units, scores.offsets, scores.flags, scores.entries, values, summaries, cells, ends)
        self.store_records(docs, schema, cells[:size].tobytes(), ends.tolist())

    def summarize_ranges(self, record: Record, ranges: Any) -> np.ndarray:
        """The summary of each (start, end) range of characters."""
        return self.get_aggregator(record[0]).aggregate_runs(*select_units(record, ranges))

    def rebuild_record(self, doc: Doc, keys: list[Any]) -> Record:
        text, schema = doc.text, doc.user_data[keys[0]][0]
        rows = np.concatenate([_select_surviving_rows(doc.user_data[key], key[2], text, schema) for key in keys])
        if len({load_schema(doc.user_data[key][0]).table for key in keys}) > 1:
            schema = load_schema(schema)._replace(table="").to_json()
        rows = rows[np.unique(rows[:, [START, CHECKSUM]], axis=0, return_index=True)[1]]
        summary = self.get_aggregator(schema).aggregate_runs(*_select_rows(rows, np.array([(0, len(text))], np.int64)))
        return schema, summary.tobytes() + rows.tobytes()


def _select_surviving_rows(record: Record, shift: int, text: str, schema: str) -> np.ndarray:
    if load_schema(record[0])._replace(table="") != load_schema(schema)._replace(table=""):
        raise MoodlexError("This Doc joins Docs that different lexicons scored; run one pipeline on it again.")
    rows = _get_rows(record)
    first, last = np.searchsorted(rows[:, START], [-shift, len(text) - shift]).tolist()
    kept = []
    for i, (start, end, expected) in enumerate(rows[first:last, :_FLAGS].tolist(), first):
        if compute_checksum(text[start + shift : end + shift]) == expected:
            kept.append(i)
    result = rows[kept]
    result[:, [START, END]] += shift
    if kept:
        result[0, _FLAGS] = _get_opening_flags(rows, kept[0])
    return result
