"""Arrow arrays from Python and numpy, and back.

`pa.array`, `pa.scalar` and `Array.to_numpy` import pandas where it is installed, and so does a Python value given to a
compute function. That import takes longer than reading most corpora, so these functions use buffers instead.
"""

import json
import math
import re
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

JSON = pa.json_()  # the type of a column whose values are nested, or of several types
STRING_LIST = pa.list_(pa.string())
_TYPES_BY_KINDS = [
    (set(), pa.null()),
    ({"str"}, pa.string()),
    ({"bool"}, pa.bool_()),
    ({"int", "long"}, pa.int64()),
    ({"int", "float"}, pa.float64()),
    ({"list"}, STRING_LIST),
]
_NUMPY_TYPES = {pa.bool_(): bool, pa.int64(): np.int64, pa.float64(): np.float64}
_SURROGATE = re.compile("[\ud800-\udfff]")
_encode_json = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=str).encode


def to_json(value: Any) -> str:
    """Encode a value as valid JSON, in which NaN and infinities, at any depth, are null."""
    try:
        return _encode_json(value)
    except ValueError:
        return _encode_json(json.loads(json.dumps(value, default=str), parse_constant=lambda _: None))


def from_strings(values: Sequence[str], missing: np.ndarray | None = None) -> pa.Array:
    """Make a string array, null where `missing`. A lone surrogate, as in a truncated tweet, becomes U+FFFD."""
    try:
        encoded = list(map(str.encode, values))
    except UnicodeEncodeError:
        encoded = [_SURROGATE.sub("\ufffd", value).encode() for value in values]
    validity = None if missing is None else _pack_bits(~missing)
    buffers = [validity, _make_offsets(encoded), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.string(), len(encoded), buffers)


def make_scalar(value: str) -> pa.Scalar:
    """Make a string scalar."""
    return from_strings([value])[0]


def from_numpy(values: np.ndarray, missing: np.ndarray | None = None) -> pa.Array:
    """Make an array of numbers or booleans, null where `missing`."""
    data = _pack_bits(values) if values.dtype == bool else pa.py_buffer(np.ascontiguousarray(values))
    validity = None if missing is None else _pack_bits(~missing)
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [validity, data])


def to_numpy(array: pa.Array) -> np.ndarray:
    """Return a view of an array of numbers that has no nulls."""
    return np.from_dlpack(array)


def get_kinds(values: Sequence[Any]) -> set[str]:
    """Return the names of the values' Python types, with the subtypes that `find_common_type` distinguishes."""
    kinds = {kind.__name__ for kind in set(map(type, values))}
    if "int" in kinds and (largest := max(abs(value) for value in values if type(value) is int)) > 2**53:
        kinds.add("long" if largest < 2**63 else "huge")  # inexact as float64, or outside int64
    if "list" in kinds and any(type(item) is not str for value in values if type(value) is list for item in value):
        kinds.add("nested")
    return kinds


def find_common_type(kinds: set[str]) -> pa.DataType:
    """Return the Arrow type that holds values of all these kinds without changing any."""
    return next((dtype for supported, dtype in _TYPES_BY_KINDS if kinds - {"NoneType"} <= supported), JSON)


def from_python(values: Sequence[Any], dtype: pa.DataType) -> pa.Array:
    """Make an array of a type that `find_common_type` returned. None becomes null."""
    if dtype == pa.null():
        return pa.nulls(len(values))
    missing = np.array([value is None for value in values], bool)
    if dtype == pa.string():
        return from_strings([value or "" for value in values], missing)
    if dtype == JSON:
        missing |= np.fromiter((type(value) is float and not math.isfinite(value) for value in values), bool)
        return pa.ExtensionArray.from_storage(JSON, from_strings(list(map(to_json, values)), missing))
    if dtype == STRING_LIST:
        lists = [value or [] for value in values]
        items = from_strings(list(chain.from_iterable(lists)))
        return pa.Array.from_buffers(dtype, len(lists), [_pack_bits(~missing), _make_offsets(lists)], children=[items])
    return from_numpy(np.array([0 if value is None else value for value in values], _NUMPY_TYPES[dtype]), missing)


def to_python(array: pa.Array) -> list[Any]:
    """Return the values as a list, with those of a JSON column parsed."""
    if array.type == JSON:
        return [value and json.loads(value) for value in array.storage.to_pylist()]
    return array.to_pylist()


def to_array(values: Any) -> pa.Array:
    """Make an array from an iterable, a numpy array or an Arrow array."""
    if isinstance(values, pa.Array):
        return values
    if isinstance(values, pa.ChunkedArray):
        return values.combine_chunks()
    if isinstance(values, np.ndarray) and values.dtype.kind in "biuf":
        return from_numpy(values)
    values = list(values)
    if values and all(isinstance(value, np.float32) for value in values):
        return from_numpy(np.array(values))
    values = [value.item() if isinstance(value, np.generic) else value for value in values]
    return from_python(values, find_common_type(get_kinds(values)))


def is_number(dtype: pa.DataType) -> bool:
    return pa.types.is_integer(dtype) or pa.types.is_floating(dtype)


def replace_nan(array: pa.Array) -> pa.Array:
    """Replace NaN with null. An array that is not of floats is returned unchanged."""
    if not pa.types.is_floating(array.type):
        return array
    array = array.cast(pa.float32()) if array.type == pa.float16() else array
    return pc.if_else(pc.is_nan(array), pa.nulls(1, array.type)[0], array)


def format_values(values: Sequence[Any]) -> pa.Array:
    """Make a string array: numbers, booleans, lists and objects as JSON, and other values, such as UUIDs, by `str`."""
    cells = [
        None if value is None else to_json(value) if isinstance(value, int | float | list | dict) else str(value)
        for value in values
    ]
    return from_python(cells, pa.string())


def cast_to_string(array: pa.Array) -> pa.Array:
    """Convert any column to strings: lists and objects as JSON, bytes as UTF-8."""
    if pa.types.is_dictionary(array.type):
        return cast_to_string(array.dictionary_decode())
    if pa.types.is_nested(array.type) or isinstance(array.type, pa.BaseExtensionType):
        return format_values(to_python(array))
    return array.cast(pa.string())


def _pack_bits(flags: np.ndarray) -> pa.Buffer:
    return pa.py_buffer(np.packbits(flags, bitorder="little"))


def _make_offsets(items: Sequence[Any]) -> pa.Buffer:
    offsets = np.zeros(len(items) + 1, np.int32)
    np.cumsum(np.fromiter(map(len, items), np.int32, len(items)), out=offsets[1:])
    return pa.py_buffer(offsets)
