"""Word segmentation of Chinese and Japanese, by the cheapest path through a ranked word list."""

import itertools
from collections.abc import Mapping
from functools import cached_property

import numpy as np

from spacy_moodlex.core.jit import kernel

_SLOTS = 1 << 18
_WORD_COST = 2.5  # added to the log of a word's rank, which gives about its surprisal under Zipf's law
_UNKNOWN_COST = 16.0  # of a character that is no listed word
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


@kernel
def _is_unspaced(code: int) -> bool:
    """Whether a code point is kana, a Han ideograph or the iteration mark."""
    return (0x3041 <= code <= 0x30FF and code != 0x30FB) or 0x3400 <= code <= 0x9FFF or code == 0x3005


@kernel
def _extend_key(key: np.uint64, code: int) -> np.uint64:
    return (key ^ (key >> np.uint64(29)) ^ np.uint64(code) << np.uint64(1)) * _MULTIPLIER | np.uint64(1)


@kernel
def _index_words(codes: np.ndarray, keys: np.ndarray, costs: np.ndarray) -> None:
    """Fill a hash table with the words of a newline-terminated list, and with their prefixes at an infinite cost."""
    key, rank = np.uint64(0), 1
    for i, code in enumerate(codes):
        if code == 10:
            key, rank = np.uint64(0), rank + 1
            continue
        key = _extend_key(key, code)
        slot = np.int64(key >> np.uint64(40)) % _SLOTS
        while keys[slot] and keys[slot] != key:
            slot = (slot + 1) % _SLOTS
        keys[slot] = key
        if codes[i + 1] == 10:
            costs[slot] = min(costs[slot], _WORD_COST + np.log(rank))


@kernel
def _find_boundaries(
    data: np.ndarray, offsets: np.ndarray, folded: np.ndarray, keys: np.ndarray, costs: np.ndarray
) -> np.ndarray:
    boundaries = np.zeros(offsets[-1] + 1, np.bool_)
    capacity = (offsets[-1] - offsets[0]) // 3 + 1
    codes, best, starts = np.empty(capacity, np.int32), np.empty(capacity, np.float32), np.empty(capacity, np.int32)
    for text in range(len(offsets) - 1):
        position, end = offsets[text], offsets[text + 1]
        while position < end:
            first, length = position, 0
            while position + 2 < end and data[position] >> 4 == 14:  # a character of three bytes
                code = (data[position] & 15) << 12 | (data[position + 1] & 63) << 6 | data[position + 2] & 63
                if not _is_unspaced(code):
                    break
                codes[length], best[length + 1] = folded[code], np.inf
                position, length = position + 3, length + 1
            if not length:
                position += 1
                continue
            best[0] = 0
            for start in range(length):
                if best[start] + _UNKNOWN_COST < best[start + 1]:
                    best[start + 1], starts[start + 1] = best[start] + _UNKNOWN_COST, start
                key = np.uint64(0)
                for last in range(start, length):
                    key = _extend_key(key, codes[last])
                    slot = np.int64(key >> np.uint64(40)) % _SLOTS
                    while keys[slot] and keys[slot] != key:
                        slot = (slot + 1) % _SLOTS
                    if not keys[slot]:
                        break
                    if best[start] + costs[slot] < best[last + 1]:
                        best[last + 1], starts[last + 1] = best[start] + costs[slot], start
            while length:
                boundaries[first + 3 * length] = True
                length = starts[length]
            boundaries[first] = True
    return boundaries


class WordSplitter:
    """Splits runs of Han and kana. `words` has one a line, most frequent first, with `character_map` applied."""

    def __init__(self, words: str, character_map: Mapping[str, str]) -> None:
        self._words, self._character_map = words, character_map

    @cached_property
    def _index(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        folded = np.arange(1 << 16, dtype=np.int32)
        folded[list(map(ord, self._character_map))] = list(map(ord, self._character_map.values()))
        keys, costs = np.zeros(_SLOTS, np.uint64), np.full(_SLOTS, np.inf, np.float32)
        _index_words(np.frombuffer(f"{self._words}\n".encode("utf-32-le"), np.int32), keys, costs)
        return folded, keys, costs

    def find_boundaries(self, data: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        """Return a mask of the bytes of UTF-8 texts at which an unspaced word starts, or before which one ends."""
        return _find_boundaries(data, offsets, *self._index)

    def split_text(self, text: str) -> list[str]:
        """Split one text at whitespace and at word boundaries."""
        data = text.encode("utf-8", "surrogatepass")
        boundaries = np.flatnonzero(self.find_boundaries(np.frombuffer(data, np.uint8), np.array([0, len(data)])))
        parts = (data[start:end] for start, end in itertools.pairwise([0, *boundaries, len(data)]))
        return b" ".join(parts).decode("utf-8", "surrogatepass").split()
