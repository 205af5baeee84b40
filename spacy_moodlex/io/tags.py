"""The tags in a label column: none, one or several a post."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from spacy_moodlex.core.labels import split_tags
from spacy_moodlex.io import arrays
from spacy_moodlex.io.names import MISSING, fold_name


class Tags(NamedTuple):
    """Post i has the tags `names[c] for c in codes[offsets[i] : offsets[i + 1]]`, each once."""

    names: list[str]
    codes: np.ndarray
    offsets: np.ndarray

    def to_lists(self) -> list[list[str]]:
        tags, offsets = [self.names[code] for code in self.codes.tolist()], self.offsets.tolist()
        return [tags[offsets[i] : offsets[i + 1]] for i in range(len(offsets) - 1)]


def read_tags(column: Any) -> Tags:
    """Parse a label column.

    Parameters
    ----------
    column : list, numpy.ndarray or pyarrow.Array
        One cell per post: missing, a tag, a list of tags, or a string such as "sad; tired".

    Returns
    -------
    Tags
        Each post's distinct tags, in lower case and with whitespace normalized.
    """
    array = arrays.to_array(column)
    if pa.types.is_list(array.type) or pa.types.is_large_list(array.type):
        items = _encode_tags(array.flatten(), _normalize_tag)
        lengths = pc.list_value_length(array).cast(pa.int64()).fill_null(arrays.from_numpy(np.zeros(1, np.int64))[0])
        post_indices = np.repeat(np.repeat(np.arange(len(array)), arrays.to_numpy(lengths)), np.diff(items.offsets))
        first = np.sort(np.unique(post_indices * len(items.names) + items.codes, return_index=True)[1])
        return Tags(items.names, items.codes[first], np.searchsorted(post_indices[first], np.arange(len(array) + 1)))
    return _encode_tags(array, _parse_tags)


def _encode_tags(array: pa.Array, parse_cell: Callable[[str], list[str]]) -> Tags:
    # Parse each distinct cell once, and gather the results by row in numpy.
    encoded = arrays.cast_to_string(array).fill_null(arrays.make_scalar("")).dictionary_encode()
    names: dict[str, int] = {}
    cells = [[names.setdefault(tag, len(names)) for tag in parse_cell(cell)] for cell in encoded.dictionary.to_pylist()]
    codes = np.array([code for cell in cells for code in cell], np.int32)
    counts = np.array([len(cell) for cell in cells], np.int64)
    rows = arrays.to_numpy(encoded.indices)
    offsets = np.concatenate([[0], np.cumsum(counts[rows])])
    shifts = (np.cumsum(counts) - counts)[rows] - offsets[:-1]
    return Tags(list(names), codes[np.repeat(shifts, counts[rows]) + np.arange(offsets[-1])], offsets)


def _normalize_tag(item: str) -> list[str]:
    tag = re.sub(r"^(\d+)\.0$", r"\1", fold_name(item))  # pandas writes ids with gaps as floats
    return [] if tag in MISSING else [tag]


def _parse_tags(cell: str) -> list[str]:
    return list(dict.fromkeys(tag for part in split_tags(cell) for tag in _normalize_tag(part)))
