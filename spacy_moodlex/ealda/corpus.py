"""The subset of a corpus that a fit reads, in blocks that threads process."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from spacy_moodlex.core.corpus import EncodedCorpus
from spacy_moodlex.core.jit import kernel

_MIN_PARALLEL_TOKENS = 20_000  # a smaller corpus is one block
_BLOCK_TOKENS = 2**17
_BLOCK_TOKENS_PER_WORD = 16  # amortizes each block's copy of the word tables


class Block(NamedTuple):
    """Consecutive non-empty posts."""

    number: int
    tokens: np.ndarray  # uint32: row indices in the model's tables
    offsets: np.ndarray
    groups: np.ndarray  # the index of each post's tag set

    def sort_by_length(self) -> Block:
        """Reorder the posts by descending length, which makes the sampler's branches predictable."""
        lengths = np.diff(self.offsets)
        order = np.argsort(~lengths.clip(max=255).astype(np.uint8), kind="stable")
        offsets = np.concatenate([[0], lengths[order].cumsum()])
        sources = np.repeat(self.offsets[order] - offsets[:-1], lengths[order])
        sources += np.arange(len(sources))
        return Block(self.number, self.tokens[sources], offsets, self.groups[order])

    def to_matrix(self, n_words: int) -> sparse.csr_array:
        """Return the (posts, words) matrix of counts."""
        cells = np.ones(len(self.tokens), np.float32), self.tokens.astype(np.int64), self.offsets.copy()
        matrix = sparse.csr_array(cells, shape=(len(self.groups), n_words))
        matrix.sum_duplicates()
        return matrix


class BlockedCorpus:
    """A view of the posts in `is_kept`. Blocks are extracted on demand, so the tokens are never copied whole.

    `word_rows` gives each word's row in the model, or -1 to exclude it. `groups` gives each post's tag set.
    Block boundaries depend only on the corpus, so results do not depend on the number of threads.
    """

    def __init__(
        self,
        posts: EncodedCorpus,
        word_rows: np.ndarray,
        is_kept: np.ndarray,
        groups: np.ndarray | None,
        pool: Executor,
    ) -> None:
        self._posts, self._word_rows, self._is_kept, self._groups, self._pool = posts, word_rows, is_kept, groups, pool
        self.n_words = int(word_rows.max(initial=-1)) + 1
        n_tokens = len(posts.tokens)
        block_size = max(_BLOCK_TOKENS, _BLOCK_TOKENS_PER_WORD * self.n_words)
        self.n_blocks = 1 if n_tokens < _MIN_PARALLEL_TOKENS else 2 * -(-n_tokens // (2 * block_size))
        starts = np.searchsorted(posts.offsets, np.arange(self.n_blocks) * n_tokens // self.n_blocks)
        self._bounds = list(pairwise([*starts.tolist(), len(posts)]))

    def select_posts(self, mask: np.ndarray) -> BlockedCorpus:
        """Return a view of the kept posts that are also in `mask`."""
        return BlockedCorpus(self._posts, self._word_rows, self._is_kept & mask, self._groups, self._pool)

    def map_blocks[T](self, function: Callable[[Block], T]) -> Iterator[T]:
        """Apply `function` to each block on the thread pool, and yield the results in order."""
        return self._pool.map(lambda number: function(self._extract_block(number)), range(self.n_blocks))

    def sum_blocks(self, function: Callable[[Block], np.ndarray]) -> np.ndarray:
        """Return the sum of `function` over the blocks."""
        results = self.map_blocks(function)
        total = next(results)
        for result in results:
            total += result
        return total

    def _extract_block(self, number: int) -> Block:
        start, stop = self._bounds[number]
        offsets, is_kept = self._posts.offsets[start : stop + 1], self._is_kept[start:stop]
        groups = np.zeros(stop - start, np.int32) if self._groups is None else self._groups[start:stop].copy()
        tokens, ends = np.empty(offsets[-1] - offsets[0], np.uint32), np.zeros(len(offsets), np.int64)
        n_posts = _select_tokens(self._posts.tokens, offsets, self._word_rows, is_kept, tokens, ends, groups)
        return Block(number, tokens[: ends[n_posts]], ends[: n_posts + 1], groups[:n_posts])


def count_words(posts: EncodedCorpus, is_kept: np.ndarray) -> np.ndarray:
    """Return the number of occurrences of each of `posts.words` in the kept posts."""
    counts = np.zeros(len(posts.words), np.int64)
    _add_counts(posts.tokens, posts.offsets, is_kept, counts)
    return counts


@kernel
def _add_counts(tokens: np.ndarray, offsets: np.ndarray, is_kept: np.ndarray, counts: np.ndarray) -> None:
    for post in range(len(is_kept)):
        if is_kept[post]:
            for i in range(offsets[post], offsets[post + 1]):
                counts[tokens[i]] += 1


@kernel
def _select_tokens(
    tokens: np.ndarray,
    offsets: np.ndarray,
    word_rows: np.ndarray,
    is_kept: np.ndarray,
    selected: np.ndarray,
    ends: np.ndarray,
    groups: np.ndarray,
) -> int:
    n_tokens = n_posts = 0
    for post in range(len(is_kept)):
        if is_kept[post]:
            for i in range(offsets[post], offsets[post + 1]):
                row = word_rows[tokens[i]]
                selected[n_tokens] = row  # overwritten if the word is excluded, which is faster than a branch
                n_tokens += row >= 0
            if n_tokens > ends[n_posts]:
                groups[n_posts], ends[n_posts + 1] = groups[post], n_tokens
                n_posts += 1
    return n_posts
