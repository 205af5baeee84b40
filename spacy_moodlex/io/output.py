"""Tables in the format that their suffix names, written a batch at a time."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, NamedTuple
lazy import bz2
lazy import gzip
lazy import lzma
lazy from compression import zstd

import pyarrow as pa
import pyarrow.compute as pc
lazy import pyarrow.parquet as pq

from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.io import arrays
from spacy_moodlex.io.atomic import PathLike, write_file_atomically
from spacy_moodlex.io.files import get_suffix, is_compressed
from spacy_moodlex.io.xlsx import open_xlsx_sink
lazy from spacy_moodlex.io.csv_encoding import encode_csv

_DELIMITERS = {".csv": ",", ".tsv": "\t"}
_TEXT_FORMATS = (*_DELIMITERS, ".jsonl")
# Each of these formats allows concatenated streams, so every worker compresses its own batch.
_COMPRESSORS: dict[str | None, Callable[[bytes], bytes]] = {
    None: bytes,
    ".gz": lambda data: gzip.compress(data, 4, mtime=0),
    ".bz2": lambda data: bz2.compress(data),
    ".xz": lambda data: lzma.compress(data, preset=1),
    ".zst": lambda data: zstd.compress(data),
}


class Payload(NamedTuple):
    """An encoded batch."""

    schema: pa.Schema
    data: Any  # bytes for a text format, and otherwise the batch
    row_count: int
    guarded_count: int


@dataclass(frozen=True)
class Encoder:
    """Converts a batch to a payload. This is the expensive part of writing, and may run on a worker."""

    suffix: str
    compression: str | None
    verbatim: bool

    def __call__(self, batch: pa.RecordBatch | Mapping[str, Any]) -> Payload:
        if isinstance(batch, Mapping):
            batch = pa.record_batch([arrays.to_array(values) for values in batch.values()], names=list(batch))
        names = batch.schema.names
        if self.suffix == ".parquet":
            batch = pa.record_batch(list(map(arrays.replace_nan, batch.columns)), names=names)
        else:
            batch = pa.record_batch(list(map(_cast_to_portable_type, batch.columns, names, strict=True)), names=names)
        if self.suffix not in _TEXT_FORMATS:
            return Payload(batch.schema, batch, len(batch), 0)
        if self.suffix == ".jsonl":
            data, guarded_count = _encode_json_lines(batch), 0
        else:
            data, guarded_count = encode_csv(batch, _DELIMITERS[self.suffix], self.verbatim)
        return Payload(batch.schema, _COMPRESSORS[self.compression](data), len(batch), guarded_count)


def make_encoder(path: PathLike, verbatim: bool) -> Encoder:
    """Return the encoder of the format that the suffixes of `path` name."""
    suffix, compression = get_suffix(path), Path(path).suffix.lower() if is_compressed(Path(path)) else None
    if suffix not in _TEXT_FORMATS and (compression or suffix not in (".parquet", ".xlsx")):
        raise MoodlexError(
            f"Cannot tell the format for {path}. End its name with .parquet, .xlsx, or .csv, .tsv or .jsonl and "
            "optionally .gz, .zst, .xz or .bz2."
        )
    return Encoder(suffix, compression, verbatim)


class TableWriter:
    """The writer that `open_writer` yields.

    Attributes
    ----------
    encode : Encoder
        A picklable function from a batch, or a mapping of columns, to the payload that `write` takes.
    row_count : int
        The rows written so far.
    guarded_count : int
        The cells that got an apostrophe, so that a spreadsheet does not run them as formulas.
    """

    def __init__(self, encode: Encoder, write_data: Callable[[Any], object]) -> None:
        self.encode, self._write_data = encode, write_data
        self.row_count = self.guarded_count = 0
        self._needs_header = encode.suffix in _DELIMITERS

    def write(self, payload: Payload) -> None:
        """Append an encoded batch. All batches must have one schema."""
        if self._needs_header:
            self._needs_header = False
            names = payload.schema.names
            header = self.encode(pa.record_batch([arrays.from_strings([name]) for name in names], names=names))
            self.write(header._replace(row_count=0))
        self._write_data(payload.data)
        self.row_count += payload.row_count
        self.guarded_count += payload.guarded_count


@contextmanager
def open_writer(
    path: PathLike, *, verbatim: bool = False, command: str | None = None, inputs: Iterable[PathLike | None] = ()
) -> Iterator[TableWriter]:
    """Write a table atomically, with `writer.write(writer.encode(batch))` for each batch.

    Parameters
    ----------
    path : str or Path
        The file: `.parquet`, `.xlsx`, or `.csv`, `.tsv` or `.jsonl` with an optional compression suffix.
    verbatim : bool
        In CSV and TSV, leave text that looks like a formula unchanged.
    command, inputs
        As in `write_file_atomically`.

    Yields
    ------
    TableWriter
        The writer.
    """
    encoder = make_encoder(path, verbatim)
    sinks: dict[str, Any] = dict.fromkeys(_TEXT_FORMATS, lambda file: nullcontext(file.write))
    sinks |= {".parquet": _open_parquet_sink, ".xlsx": open_xlsx_sink}
    with (
        write_file_atomically(path, command=command, inputs=inputs) as temporary,
        temporary.open("wb") as file,
        sinks[encoder.suffix](file) as write_data,
    ):
        yield TableWriter(encoder, write_data)


def write_table(
    path: PathLike,
    columns: Mapping[str, Any],
    *,
    verbatim: bool = False,
    command: str | None = None,
    inputs: Iterable[PathLike | None] = (),
) -> int:
    """Write a whole table atomically.

    Parameters
    ----------
    path : str or Path
        The file, whose suffix names the format.
    columns : Mapping
        Each column's values, as a list, a numpy array or an Arrow array.
    verbatim, command, inputs
        As in `open_writer`.

    Returns
    -------
    int
        The number of cells that got an apostrophe, so that a spreadsheet does not run them as formulas.
    """
    with open_writer(path, verbatim=verbatim, command=command, inputs=inputs) as writer:
        writer.write(writer.encode(columns))
    return writer.guarded_count


def _cast_to_portable_type(column: pa.Array, name: str) -> pa.Array:
    """Convert dates, decimals, UUIDs and bytes to text, for the formats that have no such types."""
    dtype = column.type
    if arrays.is_number(dtype) or dtype in (pa.bool_(), arrays.JSON) or pa.types.is_nested(dtype):
        return column
    try:
        return arrays.cast_to_string(column)
    except pa.ArrowException:
        raise MoodlexError(f"The column {name!r} holds {dtype} data that is not text. Write .parquet.") from None


def _encode_json_lines(batch: pa.RecordBatch) -> bytes:
    parts: list[Any] = []
    for name, column in zip(batch.schema.names, batch.columns, strict=True):
        if arrays.is_number(column.type):
            column = arrays.replace_nan(column)
            cells = arrays.cast_to_string(pc.if_else(pc.is_finite(column), column, pa.nulls(1, column.type)[0]))
            if pa.types.is_floating(column.type):  # Arrow writes the shortest digits, but 5.0 as 5
                cells = pc.replace_substring_regex(cells, r"^(-?\d+)$", r"\1.0")
        elif column.type == arrays.JSON:
            cells = pc.replace_substring_regex(column.storage, "[\r\n]", " ")
        else:
            cells = arrays.from_strings(list(map(arrays.to_json, column.to_pylist())))
        prefix = f"{', ' if parts else '{'}{arrays.to_json(name)}: "
        parts += [arrays.make_scalar(prefix), cells.fill_null(arrays.make_scalar("null"))]
    lines = pc.binary_join_element_wise(*parts, arrays.make_scalar("}\n"), arrays.make_scalar(""))
    return b"".join(lines.cast(pa.binary()).to_pylist())


@contextmanager
def _open_parquet_sink(file: IO[bytes]) -> Iterator[Callable[[pa.RecordBatch], None]]:
    writer = None

    def write_batch(batch: pa.RecordBatch) -> None:
        nonlocal writer
        writer = writer or pq.ParquetWriter(file, batch.schema)
        writer.write_batch(batch)

    try:
        yield write_batch
    finally:
        (writer or pq.ParquetWriter(file, pa.schema([]))).close()
