"""The interface of a format's reader, and its implementation for formats that are read as records."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa

from spacy_moodlex.io import arrays
from spacy_moodlex.io.files import get_file_size, report_read_errors

BATCH_BYTES = 4_000_000
CELL_BYTES = 30  # the overhead per cell that counts towards BATCH_BYTES, which bounds the rows of a batch

type Record = dict[str, Any]
type Records = Iterator[tuple[Record, int]]  # each with its size in characters
type ColumnBatches = Iterator[list[pa.Array]]


@dataclass(frozen=True)
class Source:
    """One file, or a directory of posts. `read` yields the columns at the given indices, a batch at a time."""

    path: Path
    size: int
    schema: pa.Schema
    read: Callable[[list[int]], ColumnBatches]


def make_record_source(path: Path, read_records: Callable[[], Records], names: list[str] | None = None) -> Source:
    """Make a source with the string columns `names`. Without them, a first pass finds the keys and their types."""
    kinds: defaultdict[str, set[str]] = defaultdict(set, {name: {"str"} for name in names or ()})
    for batch in _group_records(read_records()) if names is None else ():
        for name in dict.fromkeys(chain.from_iterable(batch)):
            kinds[name] |= arrays.get_kinds([record.get(name) for record in batch])
    with report_read_errors(path):
        schema = pa.schema({name: arrays.find_common_type(column_kinds) for name, column_kinds in kinds.items()})
    return Source(path, get_file_size(path), schema, partial(_read_record_columns, read_records, schema))


def append_column(source: Source, field: pa.Field, input_index: int, compute: Callable[[pa.Array], pa.Array]) -> Source:
    """Return `source` with a last column that `compute` derives from the column at `input_index`."""
    read = partial(_read_with_derived_column, source, input_index, compute)
    return replace(source, schema=source.schema.append(field), read=read)


def _read_with_derived_column(
    source: Source, input_index: int, compute: Callable[[pa.Array], pa.Array], indices: list[int]
) -> ColumnBatches:
    derived_index = len(source.schema)
    required = list(dict.fromkeys(input_index if index == derived_index else index for index in indices))
    for batch in source.read(required):
        columns = dict(zip(required, batch, strict=True))
        yield [compute(columns[input_index]) if index == derived_index else columns[index] for index in indices]


def _read_record_columns(read_records: Callable[[], Records], schema: pa.Schema, indices: list[int]) -> ColumnBatches:
    fields = [(schema[index].name, schema[index].type) for index in indices]
    for batch in _group_records(read_records()):
        yield [arrays.from_python([record.get(name) for record in batch], dtype) for name, dtype in fields]


def _group_records(records: Records) -> Iterator[list[Record]]:
    batch, size = [], 0
    for record, length in records:
        batch.append(record)
        size += length + CELL_BYTES * len(record)
        if size >= BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
