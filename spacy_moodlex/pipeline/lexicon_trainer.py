"""Fitting of `moodlex_ealda`: the seeds, the encoding and the resources that `fit_lexicon` needs."""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import batched
from pathlib import Path
from typing import Any

import numpy as np
lazy from spacy.language import Language

from spacy_moodlex.core.corpus import EncodedCorpus
from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.core.privacy import encode_authors
from spacy_moodlex.core.seeds import WILDCARD, Seeds
from spacy_moodlex.data.loader import describe_missing_tables
from spacy_moodlex.ealda.diagnostics import list_notices
from spacy_moodlex.ealda.fit import fit_lexicon
from spacy_moodlex.ealda.lexicon import Lexicon, load_general_lexicon
from spacy_moodlex.ealda.resources import LanguageResources
from spacy_moodlex.ealda.seeds import is_wildcard, load_default_seeds
from spacy_moodlex.ealda.settings import PRESETS, RunOptions
from spacy_moodlex.text.batch import Text, TextBatch
from spacy_moodlex.text.casing import load_name_rules
from spacy_moodlex.text.encoder import TextEncoder
lazy from spacy_moodlex.io.seeds import read_seeds
lazy from spacy_moodlex.pipeline.base import Component, validate_texts
lazy from spacy_moodlex.pipeline.corpus import BLOCK_SIZE, CorpusReader, TaggedCorpus, iter_tagged_blocks

type SeedSource = str | Path | Mapping[str, Any]
type BlockEncoder = Callable[[Iterable[Text] | TextBatch], EncodedCorpus]


class LexiconTrainer:
    """Fits lexicons in a component's language and preset, without modifying the component.

    Parameters
    ----------
    pipe : Component
        The `moodlex_ealda` component.
    seeds : str, Path or Mapping, optional
        The user's seeds.
    general_prior : bool
        Whether to start from the bundled lexicon.
    settings : Mapping
        The fields of `Settings` that differ from the preset.
    """

    def __init__(
        self, pipe: Component, seeds: SeedSource | None, general_prior: bool, settings: Mapping[str, Any]
    ) -> None:
        self.pipe, self.settings = pipe, pipe.resolve_settings(PRESETS, settings)
        self.seeds = None if seeds is None else self._normalize_seeds(read_seeds(seeds))
        is_paper = pipe.preset == "paper"
        name_rules = None if is_paper else load_name_rules(pipe.lang)
        self.resources = LanguageResources(
            default_seeds=self._normalize_seeds(load_default_seeds(pipe.lang)),
            general_lexicon=load_general_lexicon(pipe.lang) if general_prior and not is_paper else None,
            ignored_words=pipe.encoder.function_words,
            protected_words=name_rules.known_names if name_rules else (),
            lookup_vectors=self._lookup_vectors if pipe.vocab.vectors.size and not is_paper else None,
            lemmatize=pipe.encoder.lemmatize,
            dictionary_words=pipe.encoder.spelling.words.splitlines(),
            name_rules=name_rules,
        )

    def fit_texts(
        self, texts: Iterable[Text], labels: Iterable[Any] | None, authors: Iterable[Any] | None, options: RunOptions
    ) -> Lexicon:
        """Encode `texts` in this process, and fit them."""
        self.check_supervision(has_labels=labels is not None)
        blocks = batched(validate_texts(texts), BLOCK_SIZE, strict=False)
        posts = EncodedCorpus.concatenate_parts(map(self.make_block_encoder(), blocks))
        if authors is not None:
            posts = replace(posts, authors=encode_authors(authors))
        return _log_notices(self.fit_posts(posts, labels, options))

    def fit_reader(self, corpus: CorpusReader, nlp: Language, use_labels: bool, options: RunOptions) -> Lexicon:
        """Fit the posts of a config's corpus reader, and their tags if `use_labels` is true and there are any."""
        self.check_supervision(has_labels=use_labels)
        encode_block, labels = self.make_block_encoder(), []

        def iter_parts() -> Iterable[EncodedCorpus]:
            for texts, tags in iter_tagged_blocks(corpus, nlp):
                labels.extend(tags)
                yield encode_block(texts)

        posts = EncodedCorpus.concatenate_parts(iter_parts())
        if isinstance(corpus, TaggedCorpus) and (authors := corpus.read_authors()):
            posts = replace(posts, authors=encode_authors(authors))
        return _log_notices(self.fit_posts(posts, labels if use_labels and any(labels) else None, options))

    def fit_posts(self, posts: EncodedCorpus, labels: Iterable[Any] | None, options: RunOptions) -> Lexicon:
        """Fit posts that `make_block_encoder` encoded."""
        return fit_lexicon(
            posts, self.resources, seeds=self.seeds, labels=labels, settings=self.settings, options=options
        )

    def check_supervision(self, *, has_labels: bool) -> None:
        """Raise MoodlexError, before the corpus is read, if nothing defines the emotions."""
        if not (self.seeds or has_labels or self.resources.default_seeds):
            raise MoodlexError(
                f"{describe_missing_tables(self.pipe.lang)} {self.pipe.name} therefore has no emotions to learn; "
                "pass `seeds=` or `labels=`."
            )

    def make_block_encoder(self) -> BlockEncoder:
        """Return a picklable function that encodes texts for `fit_posts`.

        Known phrases are single terms. Function words are dropped at once, as they are nearly half of a corpus.
        """
        encoder, general = self.pipe.encoder, self.resources.general_lexicon
        seeds = [seed for weights in (self.seeds or {}).values() for seed in weights]
        entries = [*(seeds if self.pipe.preset != "paper" else ()), *(general.words if general else ())]
        dropped_words = encoder.function_words.difference(*(self.seeds or self.resources.default_seeds).values())
        return partial(_encode_block, encoder, tuple(entry for entry in entries if " " in entry), dropped_words)

    def _normalize_seeds(self, seeds: Seeds) -> Seeds:
        def normalize_seed(seed: str) -> str:
            if is_wildcard(seed):
                return WILDCARD.join(" ".join(part.split()) for part in seed.lower().split(WILDCARD))
            return self.pipe.encoder.normalize_entry(seed) or seed

        return {
            emotion: {normalize_seed(seed): weight for seed, weight in weights.items()}
            for emotion, weights in seeds.items()
        }

    def _lookup_vectors(self, words: Sequence[str]) -> np.ndarray:
        """Read the vector table directly, since `vocab[word]` would add the corpus's words to the string store."""
        vectors = self.pipe.vocab.vectors
        if vectors.mode == "floret":
            return np.asarray(vectors.get_batch(words))
        rows = np.asarray(vectors.find(keys=words))
        return np.asarray(vectors.data)[rows] * (rows >= 0)[:, None]


def _log_notices(lexicon: Lexicon) -> Lexicon:
    for notice in list_notices(lexicon.report):
        logging.getLogger(__name__).warning(notice)
    return lexicon


def _encode_block(
    encoder: TextEncoder, phrases: tuple[str, ...], dropped_words: frozenset[str], texts: Iterable[Text] | TextBatch
) -> EncodedCorpus:
    return encoder.encode_texts(texts, phrases, with_cases=True).drop_words(dropped_words)
