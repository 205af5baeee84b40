"""A corpus as compact arrays: what the text layer hands to the models."""

import zlib
from array import array
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

NEGATED = "¬"  # prefixed to a negated term, which makes it a term of its own

# The columns of `case_counts`. CAPITALIZED is in mid-sentence, IN_CAPITALIZED_RUN is next to another capitalized word,
# and UPPERCASE is every use that starts with a capital.
LOWERCASE, CAPITALIZED, IN_CAPITALIZED_RUN, UPPERCASE, N_CASE_COLUMNS = range(5)


@dataclass(frozen=True)
class EncodedCorpus:
    """Post `i` is the terms `words[t] for t in tokens[offsets[i] : offsets[i + 1]]`."""

    words: list[str]
    tokens: np.ndarray  # int32
    offsets: np.ndarray  # int64, one more than there are posts
    fingerprints: np.ndarray | None = None  # uint32: each post's fingerprint from before `drop_words`
    case_counts: np.ndarray | None = None  # int64 (words, N_CASE_COLUMNS)
    authors: np.ndarray | None = None  # uint32: each post's code from `privacy.encode_authors`

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def count_terms(self) -> np.ndarray:
        """Return the number of occurrences of each of `words`."""
        counts = np.zeros(len(self.words), np.int64)
        np.add.at(counts, self.tokens, 1)  # `np.bincount` would copy the tokens as int64
        return counts

    def compute_fingerprints(self) -> np.ndarray:
        """A hash of each post's terms: copies share it, though their case, links or mentions differ."""
        hashes = np.array([zlib.crc32(word.encode("utf-8", "surrogatepass")) for word in self.words], np.int64)
        return np.diff(self._accumulate_to_offsets(hashes[self.tokens]))

    def drop_words(self, words: Collection[str]) -> EncodedCorpus:
        """Remove `words`. The fingerprints still distinguish posts that differed only in these words."""
        kept = np.array([word not in words for word in self.words], bool)[self.tokens]
        return EncodedCorpus(
            self.words,
            self.tokens[kept],
            self._accumulate_to_offsets(kept),
            self.compute_fingerprints().astype(np.uint32),
            self.case_counts,
            self.authors,
        )

    def _accumulate_to_offsets(self, values: np.ndarray) -> np.ndarray:
        """The sum of the tokens' `values` up to each offset."""
        return np.concatenate([[0], values.cumsum()])[self.offsets]

    @classmethod
    def from_lists(cls, token_lists: Iterable[Sequence[str]]) -> Self:
        index: dict[str, int] = {}
        tokens, offsets = array("i"), array("q", [0])
        for words in token_lists:
            tokens.extend([index.setdefault(word, len(index)) for word in words])
            offsets.append(len(tokens))
        return cls(list(index), np.frombuffer(tokens, np.int32), np.frombuffer(offsets, np.int64))

    @classmethod
    def concatenate_parts(cls, parts: Iterable[EncodedCorpus]) -> Self:
        """All the parts' posts, over one vocabulary. Each part is released once it is copied."""
        index: dict[str, int] = {}
        tokens, offsets, fingerprints = array("i"), array("q", [0]), array("I")
        case_counts, authors = array("q"), array("I")
        for part in parts:
            ids = np.array([index.setdefault(word, len(index)) for word in part.words], np.int32)
            offsets.frombytes((part.offsets[1:] + len(tokens)).tobytes())
            tokens.frombytes(ids[part.tokens].tobytes())
            if part.fingerprints is not None:
                fingerprints.frombytes(part.fingerprints.tobytes())
            if part.authors is not None:
                authors.frombytes(part.authors.tobytes())
            if part.case_counts is not None:
                case_counts.frombytes(bytes(8 * (N_CASE_COLUMNS * len(index) - len(case_counts))))
                np.frombuffer(case_counts, np.int64).reshape(-1, N_CASE_COLUMNS)[ids] += part.case_counts
        return cls(
            list(index),
            np.frombuffer(tokens, np.int32),
            np.frombuffer(offsets, np.int64),
            np.frombuffer(fingerprints, np.uint32) if fingerprints else None,
            np.frombuffer(case_counts, np.int64).reshape(-1, N_CASE_COLUMNS) if case_counts else None,
            np.frombuffer(authors, np.uint32) if authors else None,
        )
