"""A batch of texts as one UTF-8 buffer."""

import itertools
from collections.abc import Iterable
from typing import Any, Protocol, Self

import numpy as np

from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.core.labels import is_missing
from spacy_moodlex.core.limits import MAX_TEXT_LENGTH


class HasText(Protocol):
    """A spaCy Doc or Span."""

    @property
    def text(self) -> str: ...


type Text = str | HasText | None


class TextBatch:
    """Text `i` is `data[offsets[i] : offsets[i + 1]]`. `offsets` is int64."""

    def __init__(self, data: bytes | memoryview, offsets: np.ndarray) -> None:
        self.data, self.offsets = data, offsets

    @property
    def codes(self) -> np.ndarray:
        """`data` as an array. It is always read-only, so that a kernel is compiled for one type."""
        return np.frombuffer(
            self.data if isinstance(self.data, bytes) else memoryview(self.data).toreadonly(), np.uint8
        )

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def decode_characters(self) -> tuple[str, np.ndarray, np.ndarray]:
        """Return the texts as one string, its code points, and the offsets of the texts in it."""
        data = memoryview(self.data)[self.offsets[0] : self.offsets[-1]]
        joined = str(data, "utf-8", "surrogatepass")
        continuation_bytes = np.flatnonzero(np.frombuffer(data, np.uint8) & 0xC0 == 0x80)
        byte_offsets = self.offsets - self.offsets[0]
        code_points = np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), np.int32)
        return joined, code_points, byte_offsets - np.searchsorted(continuation_bytes, byte_offsets)

    @classmethod
    def from_texts(cls, texts: Iterable[Text]) -> Self:
        """Encode strings or Docs. A missing value is an empty text."""
        encoded = [convert_to_string(text).encode("utf-8", "surrogatepass") for text in texts]
        offsets = np.array([0, *itertools.accumulate(map(len, encoded))], np.int64)
        return cls(b"".join(encoded), offsets)

    @classmethod
    def from_arrow(cls, texts: Any) -> Self:
        """View an Arrow `string` array without copying it."""
        _, offsets, data = texts.buffers()
        return cls(data or b"", np.frombuffer(offsets, np.int32, len(texts) + 1, 4 * texts.offset).astype(np.int64))


def convert_to_string(text: Text) -> str:
    """Return the string of a text, which is empty for a missing value. Raise MoodlexError past the length limit."""
    string = text if isinstance(text, str) else getattr(text, "text", None)
    if not isinstance(string, str):
        if is_missing(text):
            return ""
        raise MoodlexError(f"Expected each text to be a string or a Doc, but got a {type(text).__name__}; convert it.")
    if len(string) > MAX_TEXT_LENGTH:
        raise MoodlexError(f"A text has {len(string):,} characters, and the limit is {MAX_TEXT_LENGTH:,}; split it.")
    return string
