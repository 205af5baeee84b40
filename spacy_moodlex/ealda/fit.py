"""Fit an emotion lexicon to a corpus: estimate each word's prior, run EaLDA's sampler, and build the lexicon."""

import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace
from typing import Any, NamedTuple

import numpy as np

from spacy_moodlex.core.corpus import EncodedCorpus
from spacy_moodlex.core.deduplication import drop_near_duplicates, find_distinct_posts
from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.core.limits import MAX_TOPICS
from spacy_moodlex.core.metrics import N_FOLDS
from spacy_moodlex.core.privacy import find_publishable_words
from spacy_moodlex.core.seeds import Seeds
from spacy_moodlex.ealda import diagnostics, model
from spacy_moodlex.ealda.cooccurrence import propagate_priors
from spacy_moodlex.ealda.corpus import BlockedCorpus
from spacy_moodlex.ealda.lexicon import ALPHA_SUM, Lexicon
from spacy_moodlex.ealda.resources import LanguageResources
from spacy_moodlex.ealda.sampler import ChainResult, sample_chains
from spacy_moodlex.ealda.settings import DEFAULT_RUN_OPTIONS, PRESETS, RunOptions, Settings
from spacy_moodlex.ealda.significance import evaluate_cooccurrence
from spacy_moodlex.ealda.supervision import Supervision
from spacy_moodlex.ealda.tags import Prior, TagFit, TagFitter
from spacy_moodlex.ealda.vocabulary import Vocabulary

_LIMIT_SHARE = 0.99  # of the floor
_FLOOR_EMOTIONS = 6  # with more emotions than this a word's probability is divided further, so `floor` is scaled down


class _Prior(NamedTuple):
    """The input of the sampler. The tables have a row for each sampled word."""

    rows: np.ndarray
    alpha: np.ndarray
    thresholds: np.ndarray
    is_significant: np.ndarray
    is_informative: bool  # whether the corpus changes the lexicon
    tag_fit: TagFit | None


class _Posterior(NamedTuple):
    """The output of the sampler. The tables have a row for each learnable word that was sampled."""

    chains: list[ChainResult]
    chain_rows: list[np.ndarray]
    phi: np.ndarray  # φ⁽ⁿ⁾ in the first chain


def fit_lexicon(
    posts: EncodedCorpus,
    resources: LanguageResources,
    *,
    seeds: Seeds | None = None,
    labels: Iterable[Any] | None = None,
    settings: Settings = PRESETS["default"],
    options: RunOptions = DEFAULT_RUN_OPTIONS,
) -> Lexicon:
    """Learn P(emotion | word) from a corpus.

    The emotions are those of `seeds`; else the tags in `labels`; else those of `resources.default_seeds`.

    Parameters
    ----------
    posts : EncodedCorpus
        The corpus.
    resources : LanguageResources
        The language's general lexicon, default seeds and word lists.
    seeds : Seeds, optional
        Each emotion's seeds, as `validate_seeds` returns them, in normal form.
    labels : Iterable, optional
        A tag, a collection of tags or None for each post.
    settings : Settings
        The hyperparameters.
    options : RunOptions
        The random seed, the thread count and the progress callback.

    Returns
    -------
    Lexicon
        The fitted table, with its diagnostics in `report`.
    """
    if not posts.words:
        raise MoodlexError("The corpus has no words; check that it is not empty and that the text column is right.")
    if not settings.prior_strength:
        resources = replace(resources, general_lexicon=None, lookup_vectors=None)
    supervision = Supervision.from_inputs(seeds, labels, resources, len(posts))
    n_emotions = len(supervision.emotions)
    if settings.n_topics > MAX_TOPICS - n_emotions:
        raise MoodlexError(
            f"Got {settings.n_topics} for `n_topics=`; with {n_emotions} emotions, "
            f"give {MAX_TOPICS - n_emotions} at most."
        )
    fit = _LexiconFit(posts, resources, supervision, settings, options)
    with ThreadPoolExecutor(options.n_threads or os.process_cpu_count()) as pool:
        corpus = fit.make_corpus(pool)
        prior = fit.estimate_prior(corpus)
        return fit.build_lexicon(prior, fit.sample_posterior(corpus, prior))


class _LexiconFit:
    """The stages of one fit. The constructor selects the posts and the words."""

    def __init__(
        self,
        posts: EncodedCorpus,
        resources: LanguageResources,
        supervision: Supervision,
        settings: Settings,
        options: RunOptions,
    ) -> None:
        self.posts, self.resources, self.supervision = posts, resources, supervision
        self.settings, self.options = settings, options
        is_distinct = find_distinct_posts(posts)
        if settings.filter_corpus:
            is_distinct = drop_near_duplicates(posts, is_distinct, resources.ignored_words)
        is_publishable = find_publishable_words(posts, is_distinct, resources.name_rules)
        self.vocabulary = vocabulary = Vocabulary(posts, is_publishable, supervision, resources)
        self.initial_rows = vocabulary.make_initial_rows(extend_seeds=settings.prior_strength > 0)
        self.seed_summary = diagnostics.summarize_seeds(vocabulary, supervision.seeds)
        missing_seeds = dict.fromkeys(seed for summary in self.seed_summary.values() for seed in summary["missing"])
        supervision.check_coverage(list(missing_seeds), self.initial_rows[vocabulary.corpus_rows].any(axis=0))

        if settings.filter_corpus:
            self.is_kept = is_distinct
            is_sampled = vocabulary.is_eligible & (vocabulary.is_publishable | self.initial_rows.any(axis=1))
        else:
            self.is_kept, is_sampled = np.ones(len(posts), bool), ~vocabulary.is_ignored
        self.counts = vocabulary.count_words(posts, self.is_kept)
        self.sampled_indices = np.flatnonzero(self.counts * is_sampled)
        self.is_learned = vocabulary.is_learnable[self.sampled_indices]

    def make_corpus(self, pool: ThreadPoolExecutor) -> BlockedCorpus:
        model_rows = np.full(len(self.counts), -1, np.int32)
        model_rows[self.sampled_indices] = np.arange(len(self.sampled_indices))
        groups = self.supervision.tags.groups if self.supervision.tags else None
        return BlockedCorpus(self.posts, model_rows[self.vocabulary.corpus_rows], self.is_kept, groups, pool)

    def estimate_prior(self, corpus: BlockedCorpus) -> _Prior:
        sampled, settings, tags = self.sampled_indices, self.settings, self.supervision.tags
        rows, is_seed = self.initial_rows[sampled], self.vocabulary.is_seed[sampled]
        is_free, is_significant, is_informative = self.is_learned & ~is_seed, np.ones(rows.shape, bool), True
        if settings.require_significance:
            is_significant, is_coherent = evaluate_cooccurrence(corpus, rows, is_seed, is_free)
            is_informative = is_coherent or bool(is_significant.any())
        if is_informative:
            vote_weights = self.vocabulary.seed_weights[sampled].sum(axis=1).clip(min=1)
            rows = propagate_priors(corpus, rows, is_free, vote_weights, settings.context_rounds)
        prior, tag_fit = Prior(rows, *self._get_default_decision_rule()), None
        if tags and settings.tag_rounds:
            has_prior = self.initial_rows[sampled].any(axis=0) | (self.supervision.general_columns >= 0)
            fitter = TagFitter(corpus, tags, is_free, settings.tag_rounds)
            if tag_fit := fitter.fit_prior(prior, has_prior, self._assign_folds()):
                prior, is_significant = tag_fit.prior, is_significant | tag_fit.is_significant
                is_informative |= bool(tag_fit.weights.any())
        return _Prior(*prior, is_significant, is_informative and self.is_learned.any(), tag_fit)

    def _assign_folds(self) -> np.ndarray:
        """Return a random fold for each post. An author's posts share a fold."""
        rng, authors = np.random.default_rng(self.options.random_state), self.posts.authors
        if authors is None or not authors.any():
            return rng.integers(N_FOLDS, size=len(self.posts), dtype=np.uint8)
        codes, indices = np.unique(authors, return_inverse=True)
        return (rng.permutation(len(codes)) % N_FOLDS).astype(np.uint8)[indices]

    def sample_posterior(self, corpus: BlockedCorpus, prior: _Prior) -> _Posterior:
        sampled, settings, tags = self.sampled_indices, self.settings, self.supervision.tags
        n_emotions = prior.rows.shape[1]
        if not len(sampled):
            return _Posterior([], [prior.rows], np.zeros((0, settings.n_topics)))
        tag_weights = prior.tag_fit.weights if prior.tag_fit else float(not settings.tag_rounds)
        tag_shares = tags.shares * tag_weights if tags else np.zeros((1, n_emotions))
        hyperparameters = model.make_hyperparameters(
            prior.rows, self.vocabulary.seed_weights[sampled], self.counts[sampled], tag_shares, settings
        )
        chains, beta = sample_chains(corpus, hyperparameters, settings, self.options), hyperparameters.beta
        compute_rows = model.compute_hard_rows if settings.hard_lexicon else model.compute_soft_rows
        chain_rows = [compute_rows(beta, chain.counts, n_emotions)[self.is_learned] for chain in chains]
        if not prior.is_informative:
            chain_rows = [prior.rows[self.is_learned]] * len(chains)
        elif not (prior.tag_fit and prior.tag_fit.weights.any()):
            # A word acquires an emotion, by reaching the floor, only on significant evidence.
            is_limited = (~prior.is_significant & (self.initial_rows[sampled] < self.floor))[self.is_learned]
            chain_rows = [np.where(is_limited, rows.clip(max=_LIMIT_SHARE * self.floor), rows) for rows in chain_rows]
        return _Posterior(chains, chain_rows, model.compute_phi(beta, chains[0].counts)[self.is_learned, n_emotions:])

    @property
    def floor(self) -> float:
        return Lexicon.floor * min(1, _FLOOR_EMOTIONS / len(self.supervision.emotions))

    @property
    def _extends_general(self) -> bool:
        general = self.resources.general_lexicon
        return general is not None and sorted(self.supervision.general_columns) == list(range(len(general.emotions)))

    def _get_default_decision_rule(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the α of equation 6 and the thresholds on θ, for a fit without tags."""
        general, columns = self.resources.general_lexicon, self.supervision.general_columns
        n_emotions = len(columns)
        if general and general.thresholds is not None and self._extends_general:
            return general.alpha[columns], general.thresholds[columns]
        alpha = self.settings.alpha_emotion if self.settings.hard_lexicon else ALPHA_SUM / n_emotions
        return np.full(n_emotions, alpha, np.float32), np.full(n_emotions, min(2 / n_emotions, 0.5), np.float32)

    def build_lexicon(self, prior: _Prior, posterior: _Posterior) -> Lexicon:
        vocabulary, learned = self.vocabulary, self.sampled_indices[self.is_learned]
        has_general_row = ~np.isnan(vocabulary.general_rows).all(axis=1)
        is_entry, is_saved = self.initial_rows.any(axis=1) | has_general_row, vocabulary.is_saved
        rows, stability = self.initial_rows.copy(), np.full(len(is_entry), np.nan, np.float32)
        if prior.is_informative:
            is_entry |= vocabulary.is_learnable
            rows[learned] = np.mean(posterior.chain_rows, axis=0)
            stability[learned] = diagnostics.compute_stability(posterior.chain_rows)
        else:
            is_saved = is_saved & (vocabulary.is_listed | vocabulary.is_seed | (is_entry & ~has_general_row))
        saved = np.flatnonzero(is_saved & (is_entry | vocabulary.is_general))
        return Lexicon(
            words=[vocabulary.words[row] for row in saved],
            emotions=self.supervision.emotions,
            probabilities=np.where(is_entry[:, None], rows, np.float32("nan"))[saved],
            alpha=prior.alpha,
            thresholds=None if self.settings.hard_lexicon else prior.thresholds,
            switch_alpha=self.settings.alpha if self.settings.hard_lexicon else 0.0,
            floor=self.floor,
            # A rare word's count would disclose that some post contains it.
            counts=(self.counts * (vocabulary.is_publishable | vocabulary.is_learnable))[saved],
            stability=stability[saved],
            shift=diagnostics.compute_shift(rows[saved], self.initial_rows[saved]),
            report=self._build_report(prior, posterior),
            extends_general=self._extends_general,
            direct_mass=None if prior.tag_fit and prior.tag_fit.weights.any() else self.initial_rows[saved].sum(axis=1),
        )

    def _build_report(self, prior: _Prior, posterior: _Posterior) -> dict[str, Any]:
        learned, chains, tag_fit = self.sampled_indices[self.is_learned], posterior.chains, prior.tag_fit
        emotions, tags, authors = self.supervision.emotions, self.supervision.tags, self.posts.authors
        words = [self.vocabulary.words[row] for row in learned]
        seeds = {seed for summary in self.seed_summary.values() for seed in summary["found"]}  # default seeds too
        is_seed = self.vocabulary.is_seed[learned] | np.array([word in seeds for word in words], bool)
        word_tables = self.counts[learned], self.initial_rows[learned], posterior.chain_rows
        return {
            "n_posts": len(self.posts),
            "n_duplicates": len(self.posts) - int(self.is_kept.sum()),
            "n_authors": len(np.unique(authors)) if authors is not None and authors.any() else None,
            "n_tokens": int(self.counts[self.sampled_indices].sum()),
            "adapted": bool(prior.is_informative),
            "has_general_prior": bool((self.supervision.general_columns >= 0).any()),
            "seeds": self.seed_summary,
            "tagged_posts": dict(zip(emotions, tags.post_counts.tolist(), strict=True)) if tags else {},
            "tag_weights": dict(zip(emotions, tag_fit.weights.tolist(), strict=True)) if tag_fit else {},
            "tag_auc": tag_fit.held_out_auc if tag_fit else None,
            "settings": asdict(self.settings),
            "random_state": int(self.options.random_state),
            "n_sweeps": chains[0].sweeps[-1] if chains else 0,
            "converged": all(chain.converged for chain in chains),
            "trace": [{"sweeps": chain.sweeps, "log_likelihood": chain.log_likelihood} for chain in chains],
            "topics": diagnostics.rank_topic_words(words, posterior.phi),
            **diagnostics.make_word_lists(
                emotions, words, *word_tables, is_seed, prior.is_significant[self.is_learned], self.floor
            ),
        }
