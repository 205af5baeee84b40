"""Which words of a corpus a saved model or a report may contain.

A word is publishable if it occurs in `MIN_POSTS_PER_WORD` distinct posts, by as many distinct authors where authors
are known, and the corpus does not use it as a name.
"""

import zlib
from collections.abc import Callable, Collection, Iterable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from spacy_moodlex.core.corpus import CAPITALIZED, IN_CAPITALIZED_RUN, LOWERCASE, NEGATED, UPPERCASE, EncodedCorpus
from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.core.jit import kernel
from spacy_moodlex.core.labels import is_missing
from spacy_moodlex.core.limits import MIN_POSTS_PER_WORD

UNKNOWN_AUTHOR = 0

_MIN_NAME_SHARE = 1 / 3  # of a word's uses whose case is informative
_MIN_NAME_SHARE_OF_NOUN = 1 / 2  # likewise, in runs of capitalized words, where every noun is capitalized
_MIN_PAIR_SHARE = 0.8  # of an unknown word's uses that are next to the same name or unknown word


class NameRules(NamedTuple):
    """What a language contributes to name detection.

    Parameters
    ----------
    is_dictionary_word : callable, optional
        Whether a term in normal form is a known word. None if the language has no dictionary.
    capitalizes_nouns : bool
        Whether common nouns are capitalized, as in German.
    known_names : Collection[str]
        Terms that are names in any corpus. An unknown word that nearly always adjoins one is a name too.
    """

    is_dictionary_word: Callable[[str], bool] | None = None
    capitalizes_nouns: bool = False
    known_names: Collection[str] = ()


def encode_authors(authors: Iterable[Any]) -> np.ndarray:
    """Hash author identifiers, so that blocks of a corpus can be encoded independently.

    Parameters
    ----------
    authors : Iterable
        A name or an ID for each post. Case and surrounding whitespace are ignored.

    Returns
    -------
    numpy.ndarray
        uint32 codes. A missing or empty value is `UNKNOWN_AUTHOR`.
    """
    if isinstance(authors, str) or not isinstance(authors, Iterable):
        raise MoodlexError(f"Got {authors!r} for `authors=`; give a list with the author of each text.")

    @lru_cache(maxsize=1 << 16)
    def hash_author(author: str) -> int:
        return zlib.crc32(author.strip().casefold().encode("utf-8", "surrogatepass"))  # 0 for an empty string

    return np.fromiter((hash_author("" if is_missing(author) else str(author)) for author in authors), np.uint32)


def find_publishable_words(posts: EncodedCorpus, is_distinct: np.ndarray, name_rules: NameRules | None) -> np.ndarray:
    """Find the words that identify neither a post, nor an author, nor a third person.

    Parameters
    ----------
    posts : EncodedCorpus
        The corpus. Names are detected by letter case only if it has `case_counts`. If it has `authors`, the posts
        without one count as one author's, unless no post has one.
    is_distinct : numpy.ndarray
        A mask of the posts to count, from `core.deduplication`.
    name_rules : NameRules, optional
        None disables name detection.

    Returns
    -------
    numpy.ndarray
        A mask over `posts.words`.
    """
    authors = posts.authors
    if authors is not None and len(authors) != len(posts):
        raise MoodlexError(f"Got {len(authors):,} authors for {len(posts):,} texts; give one for each text.")
    has_authors = authors is not None and (authors != UNKNOWN_AUTHOR).any()
    sources = authors if has_authors else np.arange(len(posts), dtype=np.uint32)
    seen_sources = np.empty((len(posts.words), MIN_POSTS_PER_WORD), np.uint32)
    source_counts = np.zeros(len(posts.words), np.uint8)
    _count_sources(posts.tokens, posts.offsets, is_distinct, sources, seen_sources, source_counts)
    is_common = source_counts >= MIN_POSTS_PER_WORD
    return is_common & ~_find_names(posts, is_common, name_rules) if name_rules else is_common


def _find_names(posts: EncodedCorpus, is_candidate: np.ndarray, rules: NameRules) -> np.ndarray:
    """Return a mask over `posts.words` of the names among the candidates. A negated term shares its word's evidence."""
    word_ids: dict[str, int] = {}
    ids = np.array([word_ids.setdefault(term.removeprefix(NEGATED), len(word_ids)) for term in posts.words], np.int32)
    words = list(word_ids)
    totals = np.bincount(ids, posts.count_terms(), len(words))
    is_name, is_unknown = np.zeros((2, len(words)), bool)
    if rules.is_dictionary_word:
        for index in np.unique(ids[is_candidate]):
            is_unknown[index] = words[index].isalpha() and not rules.is_dictionary_word(words[index])
        is_partner = is_unknown | np.array([word in rules.known_names for word in words], bool)
        is_name = is_unknown & (_count_pairs(posts, ids, is_partner) >= _MIN_PAIR_SHARE * totals)

    if posts.case_counts is not None:
        counts = np.zeros((len(words), posts.case_counts.shape[1]), np.int64)
        np.add.at(counts, ids, posts.case_counts)
        lowercase, capitalized, in_run = counts[:, [LOWERCASE, CAPITALIZED, IN_CAPITALIZED_RUN]].T
        informative = (lowercase + capitalized + in_run).clip(min=1)
        is_capitalized = capitalized + in_run >= _MIN_NAME_SHARE * informative
        if rules.capitalizes_nouns:
            is_capitalized &= is_unknown | (in_run >= _MIN_NAME_SHARE_OF_NOUN * informative)
        # An unknown word needs less evidence: a capital at the start of a sentence or in a headline is enough.
        is_name |= is_capitalized | (is_unknown & (lowercase == 0) & (2 * counts[:, UPPERCASE] > totals))
    return is_name[ids]


def _count_pairs(posts: EncodedCorpus, ids: np.ndarray, is_partner: np.ndarray) -> np.ndarray:
    """Count how often each word adjoins its usual word of `is_partner`. This finds full names in uncased text."""
    majority = np.zeros((len(is_partner), 2), np.int64)
    _count_neighbor_votes(posts.tokens, posts.offsets, ids, is_partner, majority)
    return majority[:, 1]


@kernel
def _count_neighbor_votes(
    tokens: np.ndarray, offsets: np.ndarray, ids: np.ndarray, is_partner: np.ndarray, majority: np.ndarray
) -> None:
    """Boyer–Moore majority vote: a row of `majority` is a word's usual partner, and a lower bound on its count."""
    for post in range(len(offsets) - 1):
        for i in range(offsets[post], offsets[post + 1]):
            word = ids[tokens[i]]
            if not is_partner[word]:
                continue
            before = ids[tokens[i - 1]] if i > offsets[post] else word
            after = ids[tokens[i + 1]] if i + 1 < offsets[post + 1] else word
            if majority[word, 1] and majority[word, 0] in (before, after):
                majority[word, 1] += 1
                continue
            partner = before if before != word and is_partner[before] else after
            if partner != word and is_partner[partner]:
                if majority[word, 1]:
                    majority[word, 1] -= 1
                else:
                    majority[word, 0], majority[word, 1] = partner, 1


@kernel
def _count_sources(
    tokens: np.ndarray,
    offsets: np.ndarray,
    is_distinct: np.ndarray,
    sources: np.ndarray,
    seen_sources: np.ndarray,
    source_counts: np.ndarray,
) -> None:
    """Count each word's distinct sources, up to the width of `seen_sources`."""
    for post in range(len(is_distinct)):
        if is_distinct[post]:
            for word in tokens[offsets[post] : offsets[post + 1]]:
                count = source_counts[word]
                if count < seen_sources.shape[1]:
                    is_new = True
                    for j in range(count):
                        is_new &= seen_sources[word, j] != sources[post]
                    if is_new:
                        seen_sources[word, count], source_counts[word] = sources[post], count + 1
