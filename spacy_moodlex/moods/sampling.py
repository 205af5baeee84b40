"""The first pass: count the tags, and keep a bounded sample of the posts.

The sample is the distinct texts with the lowest hashes, so it does not depend on the posts' order or blocks.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from hashlib import blake2b
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from spacy_moodlex.core.labels import Tags, count_posts_by_mood
from spacy_moodlex.core.privacy import encode_authors

SAMPLE_POSTS = 200_000
SAMPLE_CHARACTERS = 20_000_000


class BlockScan(NamedTuple):
    n_untagged: int
    texts: list[str]  # of the tagged posts
    tags: list[Tags]
    authors: np.ndarray
    hashes: np.ndarray


class CorpusSample(NamedTuple):
    n_posts: int  # with a tag
    n_untagged: int
    mood_posts: dict[str, int]
    texts: list[str]  # the sample, in order of hash, which is a shuffle
    tags: list[dict[Tags, int]]  # how often each of its texts came with which tags
    authors: np.ndarray  # for each of its texts, the highest code from `encode_authors` that it came with


def scan_block(texts: Sequence[str], tags: Sequence[Tags], authors: Sequence[Any] | None = None) -> BlockScan:
    """Hash the tagged posts of a block."""
    author_codes = np.zeros(len(texts), np.uint32) if authors is None else encode_authors(authors)
    tagged = [text for text, post_tags in zip(texts, tags, strict=True) if post_tags]
    digests = [blake2b(text.encode("utf-8", "surrogatepass"), digest_size=8).digest() for text in tagged]
    hashes = np.frombuffer(b"".join(digests), "<u8")
    is_tagged = np.fromiter(map(bool, tags), bool)
    return BlockScan(len(texts) - len(tagged), tagged, list(filter(None, tags)), author_codes[is_tagged], hashes)


def merge_scans(blocks: Iterable[BlockScan]) -> CorpusSample:
    n_posts = n_untagged = 0
    spellings: Counter[str] = Counter()
    mood_posts: dict[str, int] = {}
    sample = _Sample()
    for block in blocks:
        n_posts += len(block.texts)
        n_untagged += block.n_untagged
        spellings.update(chain.from_iterable(block.tags))
        mood_posts = count_posts_by_mood(spellings)  # refuses an id column at its first block
        sample.add_block(block)
    sample.trim_posts()
    texts, authors = (
        [text for _, text in sample.posts],
        np.array([sample.authors[key] for key in sample.posts], np.uint32),
    )
    return CorpusSample(n_posts, n_untagged, mood_posts, texts, list(sample.posts.values()), authors)


class _Sample:
    def __init__(self) -> None:
        self.posts: dict[tuple[int, str], dict[Tags, int]] = {}
        self.authors: dict[tuple[int, str], int] = {}
        self.characters = 0
        self.max_hash = 2**64 - 1  # no text with a higher hash can end up in the sample

    def add_block(self, block: BlockScan) -> None:
        rows = np.flatnonzero(block.hashes <= self.max_hash)
        for row, value, author in zip(
            rows.tolist(), block.hashes[rows].tolist(), block.authors[rows].tolist(), strict=True
        ):
            text, tags = block.texts[row], block.tags[row]
            key = value, text
            tag_counts = self.posts.setdefault(key, {})
            self.authors[key] = max(author, self.authors.get(key, author))
            self.characters += 0 if tag_counts else len(text)
            tag_counts[tags] = tag_counts.get(tags, 0) + 1
        if len(self.posts) > 1.5 * SAMPLE_POSTS or self.characters > 1.5 * SAMPLE_CHARACTERS:
            self.trim_posts()

    def trim_posts(self) -> None:
        """Keep the lowest hashes, up to and including the text that fills the sample."""
        posts, self.posts, self.characters = self.posts, {}, 0
        for key in sorted(posts):
            self.posts[key] = posts[key]
            self.characters += len(key[1])
            if len(self.posts) >= SAMPLE_POSTS or self.characters >= SAMPLE_CHARACTERS:
                self.max_hash = key[0]
                break
        self.authors = {key: self.authors[key] for key in self.posts}
