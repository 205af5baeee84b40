"""Division of texts into sentences or paragraphs, at the boundaries that scoring uses."""

from typing import NamedTuple

import numpy as np

from spacy_moodlex.core.jit import kernel
from spacy_moodlex.text.batch import TextBatch
from spacy_moodlex.text.scanner import END, START, TRAITS
from spacy_moodlex.text.units import EMOJI, LEXICAL, PAUSE, STOP

_OPENING_MARKS = tuple(map(ord, "([“‘«„¿¡「『（《【"))
_SPACES = (0xA0, 0x2028, 0x2029, 0x3000)  # besides those up to U+0020
_LINE_BREAKS = (0x0A, 0x0B, 0x0C, 0x0D, 0x85, 0x2028, 0x2029, ord("<"))  # a stop that starts with "<" is an HTML tag


class Passages(NamedTuple):
    """Passage `i` is the characters `starts[i] : ends[i]` of the text `text_indices[i]`."""

    text_indices: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    strings: list[str]

    def find_unit_offsets(self, units: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        """Return the offsets that divide the units of any scan of the same texts into these passages."""
        return _find_unit_offsets(units, offsets, self.text_indices, self.starts)


def split_passages(texts: TextBatch, units: np.ndarray, offsets: np.ndarray, unit: str) -> Passages:
    """Split texts into sentences or paragraphs, given the `units` and `offsets` of their scan.

    Paragraphs are separated by blank lines or, in a text with none, by the line breaks that are not hard wraps.
    """
    joined, code_points, text_starts = texts.decode_characters()
    text_indices, starts, ends = _find_passages(code_points, text_starts, units, offsets, unit == "paragraph").T
    strings = [joined[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
    return Passages(text_indices, starts - text_starts[text_indices], ends - text_starts[text_indices], strings)


@kernel
def _is_space(code_point: int) -> bool:
    return code_point <= 32 or code_point in _SPACES


@kernel
def _find_cut(characters: np.ndarray, low: int, high: int) -> int:
    """The index between `low` and `high` that leaves closing marks before it and opening marks after it."""
    cut = high
    while cut > low and not _is_space(characters[cut - 1]):
        cut -= 1
    if cut == low:
        cut = high
    while cut > low and (characters[cut - 1] in _OPENING_MARKS or _is_space(characters[cut - 1])):
        cut -= 1
    return cut


@kernel
def _find_boundaries(characters: np.ndarray, units: np.ndarray, boundaries: np.ndarray) -> int:
    """Fill `boundaries` with each sentence boundary's index and number of line breaks, and return their count."""
    count = n_breaks = last_end = break_end = 0
    has_content = has_ended = False
    for i in range(len(units)):
        start, end, traits = units[i, START], units[i, END], units[i, TRAITS]
        if traits & STOP:
            has_ended, last_end = has_content, end
            if characters[start] in _LINE_BREAKS:
                is_opening_tag = characters[start] == 60 and characters[start + 1] not in (47, 66, 98)  # not </ or <br
                n_breaks, break_end = n_breaks + 1, start if is_opening_tag else end
        elif traits & EMOJI and has_ended and not n_breaks:  # it comments on the sentence before it
            last_end = end
        elif not traits & PAUSE:
            if has_ended:
                boundaries[count, 0] = break_end if n_breaks else _find_cut(characters, last_end, start)
                boundaries[count, 1] = n_breaks
                count += 1
                has_content = has_ended = False
            has_content, n_breaks = has_content or traits & (LEXICAL | EMOJI) != 0, 0
    return count


@kernel
def _find_passages(
    code_points: np.ndarray, text_starts: np.ndarray, units: np.ndarray, offsets: np.ndarray, as_paragraphs: bool
) -> np.ndarray:
    """Each passage's text, and its range in `code_points` without surrounding whitespace."""
    passages = np.empty((len(units) + len(offsets), 3), np.int64)
    boundaries = np.empty((len(units) + 1, 2), np.int64)
    size = 0
    for text in range(len(offsets) - 1):
        characters = code_points[text_starts[text] : text_starts[text + 1]]
        count = _find_boundaries(characters, units[offsets[text] : offsets[text + 1]], boundaries)
        min_breaks = int(as_paragraphs)
        for i in range(count if as_paragraphs else 0):
            min_breaks = max(min_breaks, min(boundaries[i, 1], 2))
        boundaries[count, 0], boundaries[count, 1] = len(characters), min_breaks
        start = 0
        for i in range(count + 1):
            if boundaries[i, 1] >= min_breaks:
                end = boundaries[i, 0]
                while end > start and _is_space(characters[end - 1]):
                    end -= 1
                while start < end and _is_space(characters[start]):
                    start += 1
                passages[size, 0] = text
                passages[size, 1], passages[size, 2] = text_starts[text] + start, text_starts[text] + end
                size, start = size + 1, boundaries[i, 0]
    return passages[:size]


@kernel
def _find_unit_offsets(
    units: np.ndarray, offsets: np.ndarray, text_indices: np.ndarray, starts: np.ndarray
) -> np.ndarray:
    passage_offsets = np.full(len(starts) + 1, offsets[-1])
    for i, text in enumerate(text_indices):
        index = offsets[text]
        if i and text == text_indices[i - 1]:
            index = passage_offsets[i - 1]
            while index < offsets[text + 1] and units[index, START] < starts[i]:
                index += 1
        passage_offsets[i] = index
    return passage_offsets
