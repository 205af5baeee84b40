"""Detection of duplicate and near-duplicate posts, so that repeated text counts once."""

from collections.abc import Collection

import numpy as np

from spacy_moodlex.core.corpus import EncodedCorpus
from spacy_moodlex.core.jit import kernel

_N_BANDS = 6  # each MinHash band is one chance for a near-duplicate to collide with its original
_MIN_JACCARD = 0.6  # of two near-duplicates' word sets
_MIN_WORDS = 2  # a post with fewer is never a near-duplicate
_MIN_WORDS_FOR_JACCARD = 4  # shorter posts overlap by chance, so their word sets must be equal
_MULTIPLIER, _SHIFT = np.uint64(0x9E3779B97F4A7C15), np.uint64(32)


def find_distinct_posts(posts: EncodedCorpus) -> np.ndarray:
    """Return a mask of the first post with each sequence of terms and each fingerprint."""
    is_distinct = np.ones(len(posts), bool)
    fingerprints = np.zeros(len(posts), np.uint32) if posts.fingerprints is None else posts.fingerprints
    _drop_duplicates(posts.tokens, posts.offsets, fingerprints, is_distinct, np.full(2 * len(posts) + 1, -1, np.int32))
    return is_distinct


def drop_near_duplicates(posts: EncodedCorpus, is_kept: np.ndarray, ignored_words: Collection[str]) -> np.ndarray:
    """Return `is_kept` without the posts that share most of their words, `ignored_words` aside, with an earlier one.

    Candidate pairs are found by MinHash, and then compared exactly.
    """
    is_kept, is_ignored = is_kept.copy(), np.array([word in ignored_words for word in posts.words], bool)
    originals = np.empty(len(posts) + 1024, np.int32)
    for band in range(_N_BANDS):
        hashes = np.where(is_ignored, -1, np.random.default_rng(band).integers(2**62, size=len(is_ignored)))
        originals.fill(-1)
        last_posts = np.full((2, len(posts.words)), -1, np.int32)
        _drop_band_duplicates(posts.tokens, posts.offsets, is_kept, hashes, originals, last_posts)
    return is_kept


@kernel
def _drop_duplicates(
    tokens: np.ndarray, offsets: np.ndarray, fingerprints: np.ndarray, is_distinct: np.ndarray, table: np.ndarray
) -> None:
    for post in range(len(is_distinct)):
        start, length = offsets[post], offsets[post + 1] - offsets[post]
        code = (np.uint64(length) + np.uint64(fingerprints[post])) * _MULTIPLIER
        for i in range(start, start + length):
            code = (code ^ (code >> _SHIFT) ^ np.uint64(tokens[i])) * _MULTIPLIER + _SHIFT
        slot = np.int64(code >> np.uint64(24)) % len(table)
        while is_distinct[post] and table[slot] >= 0:
            other = table[slot]
            if offsets[other + 1] - offsets[other] == length and fingerprints[other] == fingerprints[post]:
                n_equal = 0
                while n_equal < length and tokens[start + n_equal] == tokens[offsets[other] + n_equal]:
                    n_equal += 1
                is_distinct[post] = n_equal < length
            slot = (slot + 1) % len(table)
        if is_distinct[post]:
            table[slot] = post


@kernel
def _drop_band_duplicates(
    tokens: np.ndarray,
    offsets: np.ndarray,
    is_kept: np.ndarray,
    hashes: np.ndarray,
    originals: np.ndarray,
    last_posts: np.ndarray,
) -> None:
    """Compare each post with the last one that had the same two smallest word hashes."""
    for post in range(len(is_kept)):
        if not is_kept[post]:
            continue
        n_words, smallest, second = 0, 2**62, 2**62
        for i in range(offsets[post], offsets[post + 1]):
            if last_posts[0, tokens[i]] != post and hashes[tokens[i]] >= 0:
                last_posts[0, tokens[i]] = post
                n_words += 1
                smallest, second = min(smallest, hashes[tokens[i]]), min(second, max(smallest, hashes[tokens[i]]))
        if n_words < _MIN_WORDS:
            continue
        slot = (smallest + second) % len(originals)
        other, n_shared, n_other, n_union = originals[slot], 0, 0, n_words
        if other >= 0:
            for i in range(offsets[other], offsets[other + 1]):
                if last_posts[1, tokens[i]] != post and hashes[tokens[i]] >= 0:
                    last_posts[1, tokens[i]] = post
                    n_other += 1
                    n_shared += last_posts[0, tokens[i]] == post
        n_union += n_other - n_shared
        if n_shared < (_MIN_JACCARD if max(n_words, n_other) >= _MIN_WORDS_FOR_JACCARD else 1.0) * n_union:
            originals[slot] = post
        else:
            is_kept[post] = False
