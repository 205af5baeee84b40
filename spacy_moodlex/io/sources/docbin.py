"""spaCy's DocBin files. The texts are joined from the token arrays, so no Doc is built."""

import zlib
from functools import lru_cache, partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
lazy import srsly
lazy from spacy.strings import get_string_id

from spacy_moodlex.core.labels import get_present_tags
from spacy_moodlex.io import arrays
from spacy_moodlex.io.files import (
    ReadOptions,
    check_decompressed_size,
    get_file_size,
    open_bytes,
    report_read_errors,
)
from spacy_moodlex.io.journal import SECURITY_COLUMN
from spacy_moodlex.io.sources.base import BATCH_BYTES, CELL_BYTES, ColumnBatches, Source
from spacy_moodlex.io.table import HeaderScorer

_TOKEN_BYTES = 5  # the typical length of a token with its space
_USER_DATA_KEYS = ("author", SECURITY_COLUMN)
_FORMAT_ERRORS = (ValueError, LookupError, TypeError)


def open_docbin(path: Path, score_header: HeaderScorer, options: ReadOptions) -> Source:
    """Open a DocBin, with the columns `text`, `cats`, and `author` and `security` from `user_data`."""
    cache_key = object()  # new for each opening, since the file may have changed
    batches = _get_batches(path, cache_key)
    schema = batches[0].schema if batches else pa.schema([])
    return Source(path, get_file_size(path), schema, partial(_read_columns, path, cache_key))


def _read_columns(path: Path, cache_key: object, indices: list[int]) -> ColumnBatches:
    return ([batch.column(index) for index in indices] for batch in _get_batches(path, cache_key))


@lru_cache(maxsize=1)  # finding the columns takes a complete parse, which the passes over the corpus then reuse
def _get_batches(path: Path, cache_key: object) -> list[pa.RecordBatch]:
    with report_read_errors(path, *_FORMAT_ERRORS):
        return _make_batches(_load_message(path))


def _make_batches(message: dict[str, Any]) -> list[pa.RecordBatch]:
    if not message["lengths"]:
        return []
    metadata: dict[str, tuple[list[Any], pa.DataType]] = {}
    if any(message["cats"]):
        metadata["cats"] = [get_present_tags(cats) if cats else None for cats in message["cats"]], arrays.STRING_LIST
    for key in _USER_DATA_KEYS:
        if any(values := [_get_string(user_data, key) for user_data in message.get("user_data", ())]):
            metadata[key] = values, pa.string()
    lengths = np.frombuffer(message["lengths"], np.int32)
    offsets = np.concatenate([[0], lengths.cumsum(dtype=np.int64)])
    spellings, spelling_indices = _index_spellings(message, lengths)
    batch_numbers = (_TOKEN_BYTES * offsets[:-1] + CELL_BYTES * np.arange(len(lengths))) // BATCH_BYTES
    batches = []
    for start, end in pairwise([*np.unique(batch_numbers, return_index=True)[1].tolist(), len(lengths)]):
        tokens = spellings.take(arrays.from_numpy(spelling_indices[offsets[start] : offsets[end]]))
        columns = {name: arrays.from_python(values[start:end], dtype) for name, (values, dtype) in metadata.items()}
        texts = _join_tokens(tokens, offsets[start : end + 1] - offsets[start])
        batches.append(pa.record_batch([texts, *columns.values()], names=["text", *columns]))
    return batches


def _load_message(path: Path) -> dict[str, Any]:
    decompressor, data = zlib.decompressobj(), bytearray()
    with open_bytes(path) as file:
        while block := file.read(1 << 14):
            data += decompressor.decompress(block)
            check_decompressed_size(path, len(data))
    return srsly.msgpack_loads(data)


def _get_string(user_data: bytes | None, key: str) -> str | None:
    if not user_data or key.encode() not in user_data:
        return None
    value = srsly.msgpack_loads(user_data, use_list=False).get(key)
    return value if isinstance(value, str) else None


def _index_spellings(message: dict[str, Any], lengths: np.ndarray) -> tuple[pa.Array, np.ndarray]:
    """Return each string without and then with a trailing space, and each token's index among those."""
    strings = sorted(message["strings"], key=get_string_id)
    string_ids = np.array(list(map(get_string_id, strings)), np.uint64)
    orth_ids = np.frombuffer(message["tokens"], np.uint64)[:: len(message["attrs"])]  # ORTH is the first attribute
    string_indices = np.searchsorted(string_ids, orth_ids)
    if not np.array_equal(string_ids[string_indices], orth_ids):
        raise ValueError("a token is missing from its strings")
    has_space = np.frombuffer(message["spaces"], bool)
    if "flags" in message:  # spaCy puts a space after each token of a Doc that was made without them
        has_space = has_space | np.repeat(
            [bool(flags.get("has_unknown_spaces")) for flags in message["flags"]], lengths
        )
    spellings = arrays.from_strings(strings + [string + " " for string in strings])
    return spellings, string_indices + len(strings) * has_space


def _join_tokens(tokens: pa.Array, token_offsets: np.ndarray) -> pa.Array:
    """Reuse the tokens' data buffer, with only the offsets at which a Doc starts."""
    _, byte_offsets, data = tokens.buffers()
    doc_offsets = np.frombuffer(byte_offsets, np.int32)[token_offsets]
    return pa.Array.from_buffers(pa.string(), len(doc_offsets) - 1, [None, pa.py_buffer(doc_offsets), data])
