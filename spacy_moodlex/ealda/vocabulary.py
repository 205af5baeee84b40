"""The vocabulary of a fit: which words may be learned and saved, and their initial rows."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from spacy_moodlex.core.corpus import NEGATED, EncodedCorpus
from spacy_moodlex.ealda.cooccurrence import cap_row_sums
from spacy_moodlex.ealda.corpus import count_words
from spacy_moodlex.ealda.resources import LanguageResources
from spacy_moodlex.ealda.seeds import (
    expand_wildcard,
    find_variant_candidates,
    is_wildcard,
    weight_neighbors,
    weight_variants,
)
from spacy_moodlex.ealda.supervision import Supervision


class Vocabulary:
    """The general lexicon's words, then the seeds, then the corpus's other terms. Each array has a row for each."""

    def __init__(
        self, posts: EncodedCorpus, is_publishable: np.ndarray, supervision: Supervision, resources: LanguageResources
    ) -> None:
        self._resources, seeds, general = resources, supervision.active_seeds, resources.general_lexicon
        general_words = general.words if general else []
        exact_seeds = [seed for weights in seeds.values() for seed in weights if not is_wildcard(seed)]
        listed_words = [*general_words, *exact_seeds, *find_variant_candidates(resources.dictionary_words, exact_seeds)]
        self.words = list(dict.fromkeys([*listed_words, *posts.words]))
        self._index = {word: row for row, word in enumerate(self.words)}
        self.corpus_rows = self._find_rows(posts.words)

        self._total_counts = self.count_words(posts, np.ones(len(posts), bool))
        self.is_publishable = np.zeros(len(self.words), bool)
        self.is_publishable[self.corpus_rows] = is_publishable
        self.is_listed = self._make_mask(listed_words)  # may be saved, however rare in the corpus
        self.is_general = np.arange(len(self.words)) < len(general_words)

        # An inflection that the general lexicon lacks takes its lemma's row, as it does in scoring.
        lemma_rows = np.arange(len(self.words))
        for row in range(len(general_words), len(self.words)) if general else ():
            lemma_rows[row] = self._index.get(resources.lemmatize(self.words[row]), row)
        is_exact_seed, is_protected = self._make_mask(exact_seeds), self._make_mask(resources.protected_words)
        is_negated = np.array([word.startswith(NEGATED) for word in self.words], bool)
        self.is_ignored = self._make_mask(resources.ignored_words) & ~is_exact_seed
        self.is_eligible = is_exact_seed | ~(self.is_ignored | is_protected | is_protected[lemma_rows] | is_negated)

        self.general_rows = np.full((len(self.words), len(seeds)), np.nan, np.float32)
        if general:
            columns = supervision.general_columns
            self.general_rows[: len(general_words), columns >= 0] = general.probabilities[:, columns[columns >= 0]]
            self.general_rows = self.general_rows[lemma_rows]
            self.general_rows[is_negated] = np.nan

        self.seed_weights = np.zeros_like(self.general_rows)  # Ω, with weights
        for k, weights in enumerate(seeds.values()):
            for seed, weight in weights.items():
                rows = self._match_seed(seed)
                self.seed_weights[rows, k] = self.seed_weights[rows, k].clip(min=weight)
        self.is_seed = self.seed_weights.sum(axis=1) > 0
        self.is_learnable = (self.is_publishable & self.is_eligible) | (self.is_seed & self.is_listed)
        self.is_saved = self.is_listed | self.is_learnable

    def make_initial_rows(self, *, extend_seeds: bool) -> np.ndarray:
        """Return P(emotion | word) from the seeds; else the general lexicon; else the similarity to the seeds."""
        rows = np.nan_to_num(self.general_rows)
        if extend_seeds and self.is_seed.any():
            candidates = np.flatnonzero(self.is_eligible & (self.is_saved | self.is_seed))
            words, weights = [self.words[row] for row in candidates], self.seed_weights[candidates]
            extended = weight_variants(words, weights, self._resources.lemmatize)
            if self._resources.lookup_vectors:
                extended = np.maximum(extended, weight_neighbors(self._resources.lookup_vectors(words), weights))
            rows[candidates] = np.where(np.isnan(self.general_rows[candidates]), extended, rows[candidates])
        rows[self.is_seed] = self.seed_weights[self.is_seed]
        return cap_row_sums(rows)

    def count_words(self, posts: EncodedCorpus, is_kept: np.ndarray) -> np.ndarray:
        """Return the number of occurrences of each word in the kept posts."""
        counts = np.zeros(len(self.words), np.int64)
        counts[self.corpus_rows] = count_words(posts, is_kept)
        return counts

    def count_seed_occurrences(self, seed: str) -> int:
        """Return the number of tokens in the corpus that match `seed`."""
        return int(self._total_counts[self._match_seed(seed)].sum())

    @cached_property
    def _eligible_words(self) -> list[str]:
        return [self.words[row] for row in np.flatnonzero(self.is_eligible)]

    def _match_seed(self, seed: str) -> np.ndarray:
        return self._find_rows(expand_wildcard(seed, self._eligible_words) if is_wildcard(seed) else [seed])

    def _find_rows(self, words: Iterable[str]) -> np.ndarray:
        return np.array([self._index[word] for word in words if word in self._index], np.intp)

    def _make_mask(self, words: Iterable[str]) -> np.ndarray:
        mask = np.zeros(len(self.words), bool)
        mask[self._find_rows(words)] = True
        return mask
