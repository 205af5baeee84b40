"""The second pass: mood × word counts. They are integers, so their sums do not depend on the order of blocks."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from spacy_moodlex.core.corpus import EncodedCorpus
from spacy_moodlex.core.labels import Tags, make_tag_key

N_BUCKETS = 16  # posts are assigned to buckets by their content, and a resample reweights the buckets


class BlockCounts(NamedTuple):
    occurrences: sparse.coo_array  # (buckets × moods, words)
    presence: sparse.coo_array  # (moods, words)
    word_posts: np.ndarray


class Counts(NamedTuple):
    occurrences: np.ndarray  # (buckets, moods, words)
    presence: np.ndarray  # (moods, words): the mood's posts that contain the word
    word_posts: np.ndarray  # (words,): the tagged posts that contain the word


def build_term_matrix(posts: EncodedCorpus, words: Sequence[str]) -> sparse.csr_array:
    """Return the number of occurrences of each of `words` in each post."""
    columns = {word: column for column, word in enumerate(words)}
    ids = np.array([columns.get(word, -1) for word in posts.words], np.int32)[posts.tokens]
    kept = np.flatnonzero(ids >= 0)
    cells = np.ones(len(kept), np.int32), ids[kept], np.searchsorted(kept, posts.offsets)
    matrix = sparse.csr_array(cells, shape=(len(posts), len(columns)))
    matrix.sum_duplicates()
    return matrix


def find_originals(posts: EncodedCorpus) -> np.ndarray:
    """Return the index of the first post with each fingerprint."""
    return np.unique(posts.compute_fingerprints(), return_index=True)[1]


def count_posts_per_word(posts: EncodedCorpus) -> np.ndarray:
    """Count the distinct posts that contain each of `posts.words`."""
    matrix = build_term_matrix(posts, posts.words)
    return np.bincount(matrix[find_originals(posts)].indices, minlength=len(posts.words))


def count_block(posts: EncodedCorpus, tags: Sequence[Tags], moods: Sequence[str], words: Sequence[str]) -> BlockCounts:
    """A post counts in full for each of its moods. A post without a tag does not count."""
    terms = build_term_matrix(posts, words)
    index = {make_tag_key(mood): row for row, mood in enumerate(moods)}
    rows = {post_tags: [index[key] for key in map(make_tag_key, post_tags) if key in index] for post_tags in set(tags)}
    mood = np.array([row for post_tags in tags for row in rows[post_tags]], np.int64)
    post = np.repeat(np.arange(len(tags)), [len(rows[post_tags]) for post_tags in tags])
    bucket = posts.compute_fingerprints()[post] % N_BUCKETS

    def sum_groups(matrix: sparse.csr_array, groups: np.ndarray, n_groups: int) -> sparse.coo_array:
        members = sparse.csr_array((np.ones(len(post), np.int32), (groups, post)), shape=(n_groups, len(posts)))
        return (members @ matrix).tocoo()

    present = terms.sign()
    return BlockCounts(
        sum_groups(terms, bucket * len(moods) + mood, N_BUCKETS * len(moods)),
        sum_groups(present, mood, len(moods)),
        np.array([bool(post_tags) for post_tags in tags], np.int64) @ present,
    )


def merge_counts(blocks: Iterable[BlockCounts], n_moods: int, n_words: int) -> Counts:
    occurrences = np.zeros((N_BUCKETS * n_moods, n_words), np.int32)
    presence = np.zeros((n_moods, n_words), np.int64)
    word_posts = np.zeros(n_words, np.int64)
    for block in blocks:
        occurrences[block.occurrences.coords] += block.occurrences.data
        presence[block.presence.coords] += block.presence.data
        word_posts += block.word_posts
    return Counts(occurrences.reshape(N_BUCKETS, n_moods, n_words), presence, word_posts)
