"""Conversion of texts to arrays of units. Python segments each distinct chunk once; a kernel then finds it by hash."""

import threading
import zlib
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from spacy_moodlex.core.jit import in_place_kernel
from spacy_moodlex.text.batch import TextBatch
from spacy_moodlex.text.units import CAPITALS, LEXICAL, STOP, TITLE_CASE, Unit
from spacy_moodlex.text.word_boundaries import WordSplitter

START, END, CHECKSUM, FORM, TRAITS = range(5)  # the columns of a unit; START and END count characters
_SLOTS = 1 << 19
_MAX_CHUNKS = _SLOTS // 2  # past this or the next, the cache is reset, so memory does not grow with the corpus
_MAX_BYTES = 1 << 23
_LINE_BREAK = 0  # the chunk id of a line break
_MIN_WRAP_WIDTH, _MIN_FULL_WIDTH, _MAX_WRAP_WIDTH = 40, 58, 100  # of hard-wrapped lines, in characters
_NO_BOUNDARIES = np.empty(0, np.bool_)


class Scan(NamedTuple):
    """Text `i` holds the units `offsets[i] : offsets[i + 1]`."""

    units: np.ndarray  # int32 (units, 5)
    offsets: np.ndarray
    forms: list[str]  # shared with later scans, which only append to it
    results: dict[object, Any]  # what scorers computed from this scan and can share


class GrowingTable:
    """An int32 table that grows at the end."""

    def __init__(self, width: int) -> None:
        self.array = np.empty((1024, width), np.int32)
        self.size = 0

    def append_rows(self, cells: Sequence[int]) -> None:
        rows = np.array(cells, np.int32).reshape(-1, self.array.shape[1])
        size = self.size + len(rows)
        if size > len(self.array):
            self.array = np.resize(self.array, (2 * size, rows.shape[1]))
        self.array[self.size : size] = rows
        self.size = size


def compute_checksum(text: str) -> int:
    return zlib.crc32(text.encode("utf-8", "surrogatepass")) >> 1


@in_place_kernel
def _find_chunks(
    data: np.ndarray,
    offsets: np.ndarray,
    boundaries: np.ndarray,
    slots: np.ndarray,
    n_cached: int,
    chunks: np.ndarray,
    ends: np.ndarray,
    new_chunks: np.ndarray,
) -> tuple[int, int]:
    """Write each chunk's id and first character, where each text's chunks end, and the byte range of each new chunk.

    Return the numbers of new chunks and of line breaks.
    """
    n_chunks = n_new = n_line_breaks = 0
    for text in range(len(ends)):
        position, end, character = offsets[text], offsets[text + 1], 0
        while position < end:
            first, key = position, np.uint64(0xCBF29CE484222325)
            chunks[n_chunks, 1] = character
            while position < end and data[position] > 32:
                if len(boundaries) and boundaries[position] and position > first:
                    break
                key = (key ^ np.uint64(data[position])) * np.uint64(0x100000001B3)  # FNV-1a
                character += data[position] & 0xC0 != 0x80
                position += 1
            if position > first:
                key = (key ^ (key >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
                slot, tag = np.int64(key >> np.uint64(40)) % _SLOTS, np.int64(key) | 1
                while slots[slot, 0] != tag and slots[slot, 0] != 0:
                    slot = (slot + 1) % _SLOTS
                if slots[slot, 0] == tag:
                    chunks[n_chunks, 0] = slots[slot, 1]
                else:
                    chunks[n_chunks, 0] = n_cached + n_new
                    if n_cached + n_new < _SLOTS * 3 // 4:
                        slots[slot, 0], slots[slot, 1] = tag, n_cached + n_new
                    new_chunks[n_new, 0], new_chunks[n_new, 1] = first, position
                    n_new += 1
                n_chunks += 1
            if position < end and data[position] <= 32:
                is_crlf = data[position] == 13 and position + 1 < end and data[position + 1] == 10
                if 10 <= data[position] <= 13 and not is_crlf:
                    chunks[n_chunks, 0], chunks[n_chunks, 1] = _LINE_BREAK, character
                    n_chunks += 1
                    n_line_breaks += 1
                position += 1
                character += 1
        ends[text] = n_chunks
    return n_new, n_line_breaks


@in_place_kernel
def _remove_hard_wraps(chunks: np.ndarray, ends: np.ndarray, ranges: np.ndarray, cached_units: np.ndarray) -> None:
    """Set the id of each line break that only wraps a line to -1.

    Such a line has a usual wrap width, and either the next starts in lower case or an adjacent line is as full.
    """
    first = 0
    for end in ends:
        line_start = previous_width = 0
        for i in range(first, end - 1):
            if chunks[i, 0] != _LINE_BREAK:
                continue
            width, line_start = chunks[i, 1] - line_start, chunks[i, 1] + 1
            if _MIN_WRAP_WIDTH <= width <= _MAX_WRAP_WIDTH and chunks[i + 1, 0] != _LINE_BREAK:
                unit, last_unit = ranges[chunks[i + 1, 0], 0], ranges[chunks[i + 1, 0], 1]
                traits = cached_units[unit, TRAITS] if unit < last_unit else 0
                following = i + 1
                while following < end - 1 and chunks[following, 0] != _LINE_BREAK:
                    following += 1
                is_full = width >= _MIN_FULL_WIDTH and (
                    abs(width - previous_width) <= 12 or abs(width - (chunks[following, 1] - line_start)) <= 12
                )
                if is_full or traits & (LEXICAL | TITLE_CASE | CAPITALS) == LEXICAL:
                    chunks[i, 0] = -1
            previous_width = width
        first = end


@in_place_kernel
def _count_units(chunks: np.ndarray, ends: np.ndarray, ranges: np.ndarray, offsets: np.ndarray) -> int:
    """Write `Scan.offsets`, and return the number of units."""
    n_units = first = offsets[0] = 0
    for text in range(len(ends)):
        for i in range(first, ends[text]):
            if chunks[i, 0] >= 0:
                n_units += ranges[chunks[i, 0], 1] - ranges[chunks[i, 0], 0]
        offsets[text + 1], first = n_units, ends[text]
    return n_units


@in_place_kernel
def _expand_chunks(chunks: np.ndarray, ranges: np.ndarray, cached_units: np.ndarray, units: np.ndarray) -> None:
    """Fill `units` with the cached units of each chunk."""
    i = n = 0
    while n < len(units):
        chunk, first_character = chunks[i, 0], chunks[i, 1]
        i += 1
        if chunk >= 0:
            for unit in range(ranges[chunk, 0], ranges[chunk, 1]):
                for column in range(5):
                    units[n, column] = cached_units[unit, column] + first_character * (column <= END)
                n += 1


class _Cache:
    def __init__(self) -> None:
        self.slots = np.zeros((_SLOTS, 2), np.int64)
        self.ranges, self.units = GrowingTable(2), GrowingTable(5)
        self.forms, self.form_ids = [""], {"": 0}
        self.n_bytes = 0
        self.ranges.append_rows([0, 1])  # _LINE_BREAK
        self.units.append_rows([0, 1, 0, 0, STOP])

    def add_chunks(self, data: memoryview, new_chunks: np.ndarray, segment: Callable[[str], list[Unit]]) -> None:
        ranges: list[int] = []
        cells: list[int] = []
        n_units = self.units.size
        for first, last in new_chunks.tolist():
            chunk = str(data[first:last], "utf-8", "surrogatepass")
            units = segment(chunk)
            for start, end, form, traits in units:
                form_id = self.form_ids.setdefault(form, len(self.forms))
                if form_id == len(self.forms):
                    self.forms.append(form)
                cells += start, end, compute_checksum(chunk[start:end]), form_id, traits
            ranges += n_units, n_units + len(units)
            n_units += len(units)
            self.n_bytes += last - first
        self.ranges.append_rows(ranges)
        self.units.append_rows(cells)


class Scanner:
    def __init__(
        self, segment: Callable[[str], list[Unit]], splitter: WordSplitter | None, unwraps_lines: bool
    ) -> None:
        self.segment, self.splitter, self.unwraps_lines = segment, splitter, unwraps_lines
        self._cache: _Cache | None = None
        self._lock = threading.Lock()

    def __call__(self, texts: TextBatch) -> Scan:
        codes, offsets = texts.codes, texts.offsets
        boundaries = self.splitter.find_boundaries(codes, offsets) if self.splitter else _NO_BOUNDARIES
        size, text_count = offsets.item(-1) - offsets.item(0), len(texts)
        chunks, new_chunks = np.empty((size, 2), np.int32), np.empty((size, 2), np.int64)
        ends, unit_offsets = np.empty(text_count, np.int64), np.empty(text_count + 1, np.int64)
        with self._lock:
            cache, self._cache = self._cache or _Cache(), None  # an interrupted scan leaves no half-filled cache
            n_new, n_line_breaks = _find_chunks(
                codes, offsets, boundaries, cache.slots, cache.ranges.size, chunks, ends, new_chunks
            )
            if n_new:
                cache.add_chunks(codes.data, new_chunks[:n_new], self.segment)
            if n_line_breaks and self.unwraps_lines:
                _remove_hard_wraps(chunks, ends, cache.ranges.array, cache.units.array)
            units = np.empty((_count_units(chunks, ends, cache.ranges.array, unit_offsets), 5), np.int32)
            _expand_chunks(chunks, cache.ranges.array, cache.units.array, units)
            if cache.ranges.size < _MAX_CHUNKS and cache.n_bytes < _MAX_BYTES:
                self._cache = cache
        return Scan(units, unit_offsets, cache.forms, {})
