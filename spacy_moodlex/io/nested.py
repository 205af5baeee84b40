"""Dotted paths, such as `tweet.full_text`, into columns of JSON objects or Parquet structs."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

import pyarrow as pa

from spacy_moodlex.io import arrays
from spacy_moodlex.io.names import make_column_key
from spacy_moodlex.io.sources import Source, append_column


def list_paths(name: str, values: Iterable[Any]) -> list[str]:
    """Return the dotted paths to the fields of the objects among `values`, the cells of the column `name`."""
    return list(dict.fromkeys(path for value in values if type(value) is dict for path in _iter_paths(name, value)))


def find_path(source: Source, name: str) -> str | None:
    """Return the dotted path in `source` that `name` spells. The data are read only until it occurs."""
    index = _find_parent_index(source, name)
    for (column,) in source.read([index]) if index is not None else ():
        for path in list_paths(source.schema[index].name, arrays.to_python(column)):
            if make_column_key(path) == make_column_key(name):
                return path
    return None


def append_path_column(source: Source, path: str) -> Source:
    """Return `source` with a last, string column of the values at `path`. It is null where that is absent."""
    index = _find_parent_index(source, path)
    keys = path.split(".")[1:]
    return append_column(
        source, pa.field(path, pa.string()), index or 0, partial(_extract_field, keys, index is not None)
    )


def _find_parent_index(source: Source, path: str) -> int | None:
    parent, separator, _ = path.partition(".")
    for index, field in enumerate(source.schema):
        is_object_type = field.type == arrays.JSON or pa.types.is_struct(field.type)
        if separator and is_object_type and make_column_key(field.name) == make_column_key(parent):
            return index
    return None


def _iter_paths(prefix: str, record: dict[str, Any]) -> Iterator[str]:
    for key, value in record.items():
        if type(value) is dict:
            yield from _iter_paths(f"{prefix}.{key}", value)
        else:
            yield f"{prefix}.{key}"


def _extract_field(keys: list[str], has_parent: bool, column: pa.Array) -> pa.Array:
    values = arrays.to_python(column) if has_parent else [None] * len(column)
    for key in keys:
        values = [value.get(key) if type(value) is dict else None for value in values]
    return arrays.format_values(values)
