"""Parquet files, with the columns that pandas stores in its own way."""

from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
lazy import pandas as pd
lazy import pyarrow.parquet as pq

from spacy_moodlex.io import arrays
from spacy_moodlex.io.files import (
    ReadOptions,
    check_decompressed_size,
    get_file_size,
    make_seekable,
    report_read_errors,
)
from spacy_moodlex.io.sources.base import BATCH_BYTES, ColumnBatches, Source
from spacy_moodlex.io.table import HeaderScorer

_MAX_BATCH_ROWS = 20_000


def open_parquet(path: Path, score_header: HeaderScorer, options: ReadOptions) -> Source:
    """Open a Parquet file. A pandas Period column becomes strings, and a named range index a column."""
    with report_read_errors(path, pa.ArrowException), pq.ParquetFile(make_seekable(path)) as file:
        periods = _get_period_dtypes(file)
        fields = [pa.field(field.name, pa.string()) if field.name in periods else field for field in file.schema_arrow]
        fields += [pa.field(name, pa.int64()) for name in _get_range_indexes(file)]
    return Source(path, get_file_size(path), pa.schema(fields), partial(_read_columns, path))


def _get_range_indexes(file: Any) -> dict[str, range]:
    """pandas saves an index of evenly spaced IDs as a range in the metadata, not as a column."""
    schema = file.schema_arrow
    indexes = (schema.pandas_metadata or {}).get("index_columns", [])
    named = [index for index in indexes if isinstance(index, dict) and index["name"] not in (None, *schema.names)]
    ranges = {str(index["name"]): range(index["start"], index["stop"], index["step"]) for index in named}
    return {name: ids for name, ids in ranges.items() if len(ids) == file.metadata.num_rows}


def _get_period_dtypes(file: Any) -> dict[str, str]:
    """pandas saves a Period as an ordinal, whose unit only the metadata gives."""
    columns = (file.schema_arrow.pandas_metadata or {}).get("columns", [])
    return {column["field_name"]: column["numpy_type"] for column in columns if "period[" in str(column["numpy_type"])}


def _format_periods(array: pa.Array, dtype: str) -> pa.Array:
    ordinals = getattr(array, "storage", array).to_pylist()
    periods = pd.arrays.PeriodArray(np.array([ordinal or 0 for ordinal in ordinals], np.int64), dtype=dtype)
    return arrays.from_strings(list(periods.astype(str)), np.array([ordinal is None for ordinal in ordinals], bool))


def _read_columns(path: Path, indices: list[int]) -> ColumnBatches:
    with (
        report_read_errors(path, pa.ArrowException, KeyError),
        pq.ParquetFile(make_seekable(path), buffer_size=1 << 20, pre_buffer=False) as file,
    ):
        metadata, periods = file.metadata, _get_period_dtypes(file)
        ids = {name: iter(values) for name, values in _get_range_indexes(file).items()}
        names = [[*file.schema_arrow.names, *ids][index] for index in indices]
        size = sum(metadata.row_group(index).total_byte_size for index in range(metadata.num_row_groups))
        check_decompressed_size(path, size)
        row_count = min(max(BATCH_BYTES * metadata.num_rows // max(size, 1), 1), _MAX_BATCH_ROWS)
        stored_names = [name for name in names if name not in ids]
        for batch in file.iter_batches(row_count, columns=stored_names, use_threads=False):
            batch.validate(full=True)  # the Parquet reader does not check that strings are UTF-8
            columns = {name: arrays.to_array(islice(values, len(batch))) for name, values in ids.items()}
            for name in stored_names:
                columns[name] = _format_periods(batch[name], periods[name]) if name in periods else batch[name]
            yield [columns[name] for name in names]
