"""Matching seed words to a vocabulary, and extending them to similar words."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable

import numpy as np

from spacy_moodlex.core.seeds import WILDCARD, Seeds, validate_seeds
from spacy_moodlex.data.loader import load_json

_MIN_STEM_LENGTH, _MAX_SUFFIX_LENGTH = 4, 3  # of a morphological variant of a seed
_VARIANT_WEIGHT = 0.5
_MIN_COSINE = 0.2  # with an emotion's seed centroid, for a word to get a weight for that emotion


def load_default_seeds(language: str) -> Seeds:
    """Load a language's ten seeds for each of Ekman's six emotions; the result is empty if it has none."""
    seeds = load_json(language, "seeds")
    return validate_seeds(seeds) if seeds else {}


def is_wildcard(pattern: str) -> bool:
    """Whether a seed is a pattern. The emoticon ":*" is not."""
    return WILDCARD in pattern and any(map(str.isalpha, pattern))


def expand_wildcard(pattern: str, words: list[str]) -> list[str]:
    """Return the `words` that match `pattern`, whose asterisk stands for any letters within one word."""
    return list(filter(re.compile(r"\w*".join(map(re.escape, re.split(r"\*+", pattern)))).fullmatch, words))


def find_variant_candidates(words: Iterable[str], seeds: Iterable[str]) -> list[str]:
    """Return the `words` that start with the same letters as one of `seeds`."""
    stems = {seed[:_MIN_STEM_LENGTH] for seed in seeds}
    return [word for word in words if word[:_MIN_STEM_LENGTH] in stems]


def weight_variants(words: list[str], weights: np.ndarray, lemmatize: Callable[[str], str]) -> np.ndarray:
    """Return reduced seed weights for the words that differ from a seed only in their suffix."""
    seeds = {words[row]: _VARIANT_WEIGHT * weights[row].clip(max=1) for row in np.flatnonzero(weights.sum(axis=1))}
    seeds_by_stem = defaultdict(list)
    for seed in seeds:
        for stem in _list_stems(seed):
            if stem == seed or len(stem) > _MIN_STEM_LENGTH:
                seeds_by_stem[stem].append(seed)
    variant_weights = np.zeros_like(weights)
    for row, word in enumerate(words):
        for seed in (lemmatize(word), *(seed for stem in _list_stems(word) for seed in seeds_by_stem.get(stem, ()))):
            if seed in seeds:
                variant_weights[row] = np.maximum(variant_weights[row], seeds[seed])
    return variant_weights


def _list_stems(word: str) -> list[str]:
    return [word[:end] for end in range(max(_MIN_STEM_LENGTH, len(word) - _MAX_SUFFIX_LENGTH), len(word) + 1)]


def weight_neighbors(vectors: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return reduced seed weights for the words whose `vectors` are close to one emotion's seeds."""
    points = normalize_rows(np.asarray(vectors, np.float32))
    has_vector = points.any(axis=1)
    points[has_vector] -= points[has_vector].sum(axis=0) / max(1, has_vector.sum())
    # Partial whitening: the principal directions encode frequency and part of speech more than meaning.
    variances, directions = np.linalg.eigh(points.T @ points)
    points = normalize_rows(points @ (directions / np.sqrt(variances + variances.mean() + 1e-9)))
    cosines = points @ normalize_rows(weights.T @ points).T
    second = get_second_largest(cosines).clip(min=0)
    return (cosines > second) * ((cosines - second / 2 - _MIN_COSINE) / (1 - _MIN_COSINE)).clip(0, 1)


def get_second_largest(rows: np.ndarray) -> np.ndarray:
    """Return each row's second largest value as a column, or zeros if there is only one column."""
    return np.sort(rows, axis=1)[:, -2:-1] if rows.shape[1] > 1 else np.zeros_like(rows)


def normalize_rows(vectors: np.ndarray) -> np.ndarray:
    """Scale each nonzero row to unit length."""
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-9)
