"""EaLDA alone, as a scikit-learn estimator over lists of tokens."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from spacy_moodlex.core.corpus import EncodedCorpus
from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.core.matches import ENTRY
from spacy_moodlex.core.seeds import validate_seeds
from spacy_moodlex.data.loader import DEFAULT_LANGUAGE
from spacy_moodlex.ealda import inference
from spacy_moodlex.ealda.fit import fit_lexicon
from spacy_moodlex.ealda.resources import LanguageResources
from spacy_moodlex.ealda.seeds import load_default_seeds
from spacy_moodlex.ealda.settings import PRESETS, RunOptions, Settings


class EaLDA(TransformerMixin, BaseEstimator):
    """Learns an emotion lexicon from seed words and a corpus, and maps texts to distributions over emotions.

    It samples every token as given, and uses no general lexicon.

    Parameters
    ----------
    seeds : Mapping, optional
        Each emotion's words, as a list or a mapping to weights. By default, English seeds for Ekman's six emotions.
    n_topics : int
        The number of non-emotion topics.
    n_sweeps : int, optional
        The number of Gibbs sweeps in each chain. By default, sampling runs to convergence.
    n_chains : int
        The number of chains to average.
    n_threads : int, optional
        By default, one for each CPU that the process may use.
    random_state : int
        The random seed.
    preset : {"default", "paper"}
        The remaining hyperparameters.

    Attributes
    ----------
    lexicon_ : Lexicon
        The fitted table.
    n_sweeps_ : int
        The number of sweeps that each chain ran.

    References
    ----------
    Yang, Peng, Chen, Zhu and Chow (2014). A Topic Model for Building Fine-grained Domain-specific Emotion Lexicon.
    """

    def __init__(
        self,
        seeds: Mapping[str, Any] | None = None,
        n_topics: int = Settings.n_topics,
        n_sweeps: int | None = Settings.n_sweeps,
        n_chains: int = Settings.n_chains,
        n_threads: int | None = None,
        random_state: int = 0,
        preset: str = "default",
    ) -> None:
        self.seeds = seeds
        self.n_topics = n_topics
        self.n_sweeps = n_sweeps
        self.n_chains = n_chains
        self.n_threads = n_threads
        self.random_state = random_state
        self.preset = preset

    def fit(self, X: Iterable[Sequence[str]], y: Any = None, *, labels: Iterable[Any] | None = None) -> Self:
        """Fit the lexicon.

        Parameters
        ----------
        X : Iterable[Sequence[str]]
            The tokens of each text.
        y
            Ignored, so that a Pipeline's targets do not supervise the emotions.
        labels : Iterable, optional
            A tag, a list of tags or None for each text.

        Returns
        -------
        EaLDA
            This estimator.
        """
        if self.preset not in PRESETS:
            raise MoodlexError(f"Got {self.preset!r} for `preset=`; give {' or '.join(map(repr, PRESETS))}.")
        sampling = {"n_topics": self.n_topics, "n_sweeps": self.n_sweeps, "n_chains": self.n_chains}
        self.lexicon_ = fit_lexicon(
            _encode_token_lists(X),
            LanguageResources(load_default_seeds(DEFAULT_LANGUAGE)),
            seeds=None if self.seeds is None else validate_seeds(self.seeds),
            labels=labels,
            settings=replace(PRESETS[self.preset], filter_corpus=False, **sampling),  # type: ignore[arg-type]
            options=RunOptions(self.random_state, self.n_threads),
        )
        self.n_sweeps_ = self.lexicon_.report["n_sweeps"]
        return self

    def transform(self, X: Iterable[Sequence[str]]) -> np.ndarray:
        """Compute each text's distribution over the emotions.

        Parameters
        ----------
        X : Iterable[Sequence[str]]
            The tokens of each text.

        Returns
        -------
        numpy.ndarray
            θ⁽ᵉ⁾, with a row for each text and a column for each emotion; NaN for a text with no word of the lexicon.
        """
        check_is_fitted(self)
        lexicon, posts = self.lexicon_, _encode_token_lists(X)
        rows = {lexicon.words[row]: row for row in lexicon.entries}
        entries = np.array([rows.get(word, -1) for word in posts.words], np.int32)[posts.tokens]
        flags = np.where(entries >= 0, ENTRY, 0).astype(np.uint8)
        counts = inference.compute_unit_counts(lexicon.probabilities, entries, flags, np.ones(len(entries), np.float32))
        summaries = inference.aggregate_counts(
            counts, flags, posts.offsets, lexicon.alpha, lexicon.alpha[:0], 0.0, 0.0, 0.0
        )
        return summaries[:, inference.THETA : inference.THETA + len(lexicon.emotions)]

    def fit_transform(self, X: Iterable[Sequence[str]], y: Any = None, **params: Any) -> np.ndarray:
        texts = list(X)  # a generator would be exhausted by the fit
        return self.fit(texts, y, **params).transform(texts)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        return np.array(self.lexicon_.emotions, object)


def _encode_token_lists(texts: Iterable[Sequence[str]]) -> EncodedCorpus:
    def validate_tokens(text: Sequence[str]) -> Sequence[str]:
        if isinstance(text, str) or not isinstance(text, Iterable):
            raise MoodlexError(f"EaLDA takes each text as a list of tokens, but got a {type(text).__name__}; split it.")
        return text

    posts = EncodedCorpus.from_lists(map(validate_tokens, texts))
    if not all(isinstance(word, str) for word in posts.words):
        raise MoodlexError("EaLDA takes tokens as strings; convert them, as in [token.text for token in doc].")
    return posts
