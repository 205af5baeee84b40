"""The whole fit: two passes over the corpus, then the patterns, their coordinates and the predictor."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import Any, NamedTuple, cast

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

from spacy_moodlex.core.corpus import EncodedCorpus
from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.core.labels import Tags, make_tag_key, normalize_labels
from spacy_moodlex.core.limits import MIN_POSTS_PER_WORD
from spacy_moodlex.core.privacy import NameRules
from spacy_moodlex.moods.coordinates import Tree, locate_moods
from spacy_moodlex.moods.counts import (
    BlockCounts,
    Counts,
    build_term_matrix,
    count_block,
    count_posts_per_word,
    merge_counts,
)
from spacy_moodlex.moods.distances import AffectiveDistance, compute_euclidean, compute_usage
from spacy_moodlex.moods.patterns import find_patterns
from spacy_moodlex.moods.privacy import PrivacyFilter
from spacy_moodlex.moods.result import NO_PATTERN, MoodResult
from spacy_moodlex.moods.sampling import BlockScan, CorpusSample, merge_scans, scan_block
from spacy_moodlex.moods.settings import Settings
from spacy_moodlex.moods.significance import MAX_TESTED_POSTS, compute_p_value
from spacy_moodlex.moods.training import train_predictor
from spacy_moodlex.moods.word_features import WordFeatures

MAX_WORDS = 10_000  # in the usage vectors, unless a norm table is the vocabulary
MAX_CELLS = 2_500_000  # moods × words, which lowers `MAX_WORDS` for more than 250 moods

type Encode = Callable[..., EncodedCorpus]  # `TextEncoder.encode_texts`
# Calls a function with each block's texts, labels and optional authors, and yields the results in any order.
type MapBlocks = Callable[[Callable[..., Any]], Iterable[Any]]


class Analyzer(NamedTuple):
    """The conversion of texts and mood names to terms, and the terms' features."""

    encode: Encode  # picklable
    normalize_entry: Callable[[str], str]
    word_features: WordFeatures
    name_rules: NameRules | None


def fit_moods(map_blocks: MapBlocks, analyzer: Analyzer, settings: Settings, tree: Tree) -> MoodResult:
    """Read the corpus twice, and return its patterns, word statistics and predictor."""
    encode, normalize_entry, word_features, name_rules = analyzer
    corpus = merge_scans(map_blocks(_scan_tags))
    _require_tags(corpus)
    sample = replace(encode(corpus.texts, with_cases=name_rules is not None), authors=corpus.authors)
    privacy = PrivacyFilter(sample, word_features.function_words, name_rules)
    rare_tags = privacy.find_rare_tags(list(corpus.mood_posts), corpus.tags)
    moods = _select_moods(corpus.mood_posts, set(filter(privacy.is_free_text, rare_tags)), settings)

    sample_words = _rank_words(sample)
    words = _select_vocabulary(sample_words, len(moods), word_features, settings)
    counts = merge_counts(map_blocks(partial(_count_words, encode, moods, words)), len(moods), len(words))
    moods, counts = _drop_wordless_moods(moods, counts)
    targets = _build_targets(corpus.tags, moods)

    p_value = _test_tags(privacy, targets, words, word_features, settings) if settings.significance < 1 else None
    distance = compute_euclidean if settings.distance == "euclidean" else AffectiveDistance(words, word_features)
    totals = counts.occurrences.sum(axis=0)
    squared_distances = distance(totals)
    if p_value is None or p_value <= settings.significance:
        exemplars, stability = find_patterns(counts.occurrences, distance, settings)
    else:
        exemplars, stability = np.full(len(moods), NO_PATTERN), np.full(len(moods), np.nan)

    public_words = privacy.find_public_words()
    columns = _select_public_columns(words, counts, public_words, settings)
    words = [words[column] for column in columns]
    places, placed_by = locate_moods(moods, lambda name: word_features.get_ratings([normalize_entry(name)])[0], tree)
    return MoodResult(
        settings=asdict(settings),
        n_posts=corpus.n_posts,
        n_untagged=corpus.n_untagged,
        moods=moods,
        mood_posts=np.array([corpus.mood_posts[mood] for mood in moods]),
        p_value=p_value,
        exemplars=exemplars,
        stability=stability,
        places=places,
        placed_by=placed_by,
        distances=np.sqrt(squared_distances),
        linkage=linkage(squareform(np.sqrt(squared_distances), checks=False), "ward"),
        words=words,
        word_totals=totals.sum(axis=0)[columns],
        word_posts=counts.word_posts[columns],
        word_ratings=word_features.get_ratings(words)[:, :2],
        usage=compute_usage(totals[:, columns]),
        presence=counts.presence[:, columns],
        predictor=train_predictor(
            privacy, targets, [word for word in sample_words if word in public_words], word_features
        ),
        tag_posts=corpus.mood_posts,
        rare_tags=rare_tags,
    )


def _scan_tags(texts: Sequence[str | None], labels: Sequence[Any], authors: Sequence[Any] | None = None) -> BlockScan:
    return scan_block([text or "" for text in texts], list(normalize_labels(labels)), authors)


def _count_words(
    encode: Encode, moods: list[str], words: list[str], texts: list[str], labels: list[Any], authors: Any = None
) -> BlockCounts:
    return count_block(encode(texts), list(normalize_labels(labels)), moods, words)


def _require_tags(corpus: CorpusSample) -> None:
    if not corpus.n_posts:
        cause = f"None of the {corpus.n_untagged:,} posts has a tag" if corpus.n_untagged else "The corpus is empty"
        raise MoodlexError(f"{cause}; give posts that are tagged with at least two moods.")
    if len(corpus.mood_posts) == 1:
        raise MoodlexError("The posts have a single mood; give posts with at least two different moods.")


def _select_moods(tag_posts: dict[str, int], private_tags: set[str], settings: Settings) -> list[str]:
    moods = [tag for tag, n_posts in tag_posts.items() if n_posts >= settings.min_posts and tag not in private_tags]
    if len(moods) < 2:
        raise MoodlexError(
            f"Patterns need two moods with {settings.min_posts} posts or more (by {MIN_POSTS_PER_WORD} authors, for "
            f"free text), and {len(moods)} of the {len(tag_posts):,} tags qualify; check that the labels are moods and "
            "not ids, add posts, or lower `min_posts=`."
        )
    return moods


def _rank_words(sample: EncodedCorpus) -> list[str]:
    """Return the sample's words in descending order of the number of distinct posts that contain them."""
    return [word for _, word in sorted(zip((-count_posts_per_word(sample)).tolist(), sample.words, strict=True))]


def _select_vocabulary(
    ranked_words: list[str], n_moods: int, word_features: WordFeatures, settings: Settings
) -> list[str]:
    if settings.vocabulary == "norms":
        return list(word_features.rated_words)
    return list(filter(word_features.is_content, ranked_words))[: min(MAX_WORDS, MAX_CELLS // n_moods)]


def _drop_wordless_moods(moods: list[str], counts: Counts) -> tuple[list[str], Counts]:
    kept = np.flatnonzero(counts.presence.any(axis=1))
    if len(kept) < 2:
        raise MoodlexError(
            "Fewer than two moods have a post with a word that counts; check the text column, and the norms' language."
        )
    if len(kept) < len(moods):
        counts = Counts(counts.occurrences[:, kept], counts.presence[kept], counts.word_posts)
    return [moods[row] for row in kept], counts


def _test_tags(
    privacy: PrivacyFilter, targets: sparse.csr_array, words: list[str], word_features: WordFeatures, settings: Settings
) -> float:
    """Return the p-value of the permutation test on the sample's distinct posts."""
    posts = privacy.posts
    rows = np.flatnonzero(privacy.is_distinct & (np.diff(targets.indptr) > 0))[:MAX_TESTED_POSTS]
    features = np.hstack([word_features.get_affect(words), word_features.get_vectors(words)])
    terms, authors = build_term_matrix(posts, words)[rows], cast(np.ndarray, posts.authors)[rows]
    return compute_p_value(terms, features, targets[rows], authors, settings.significance, settings.random_state)


def _select_public_columns(words: list[str], counts: Counts, public_words: set[str], settings: Settings) -> np.ndarray:
    """Return the columns of the words that may be saved, in descending order of frequency."""
    by_bucket = counts.occurrences.sum(axis=1)
    is_public = np.array([word in public_words for word in words])
    if settings.vocabulary == "norms":
        # A norm table's words identify nobody, and may be missing from the sample. Copies of a post share a bucket.
        is_public |= (by_bucket > 0).sum(axis=0) >= MIN_POSTS_PER_WORD
    columns = np.flatnonzero(is_public & by_bucket.any(axis=0))
    return columns[np.argsort(-by_bucket.sum(axis=0)[columns], kind="stable")]


def _build_targets(tags: list[dict[Tags, int]], moods: list[str]) -> sparse.csr_array:
    """Return each sampled text's tags, as shares of the moods."""
    index = {make_tag_key(mood): column for column, mood in enumerate(moods)}
    cells = [
        (n, row, index[key])
        for row, tag_counts in enumerate(tags)
        for post_tags, n in tag_counts.items()
        for key in map(make_tag_key, post_tags)
        if key in index
    ]
    counts, rows, columns = np.array(cells, np.int64).reshape(-1, 3).T
    targets = sparse.csr_array((counts, (rows, columns)), shape=(len(tags), len(moods)))
    targets.data = (targets.data / np.repeat(targets.sum(axis=1), np.diff(targets.indptr))).astype(np.float32)
    return targets
