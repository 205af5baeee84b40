"""Chains of the collapsed Gibbs sampler, run in blocks that exchange their counts, as in AD-LDA."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from spacy_moodlex.core import simd
from spacy_moodlex.ealda import gibbs
from spacy_moodlex.ealda.corpus import Block, BlockedCorpus
from spacy_moodlex.ealda.settings import RunOptions, Settings

_ROUND_SWEEPS = 10  # sweeps between exchanges; the last of them is the round's sample
_BURN_IN = (40, 500)  # the minimum and maximum number of sweeps before samples are kept
_TOLERANCE = 0.005  # a chain has converged when a round gains less than this, in nats per token
_INTERLEAVED_POSTS = 8


class Hyperparameters(NamedTuple):
    """Topics are columns: the emotions, then the others."""

    n_emotions: int
    alpha_switch: tuple[float, float]  # α for the emotion class and for the other
    alpha: np.ndarray  # (groups of posts, topics): α⁽ᵉ⁾ and α⁽ⁿ⁾
    beta: np.ndarray  # (words, topics): β⁽ᵉ⁾ and β⁽ⁿ⁾


@dataclass(frozen=True)
class ChainResult:
    """The posterior mean and the trace of one chain."""

    counts: np.ndarray  # (words, topics): the posterior mean of n
    sweeps: list[int]
    log_likelihood: list[float]  # per token, after each of `sweeps`

    @property
    def converged(self) -> bool:
        return _has_converged(self.log_likelihood)


class Chain:
    """Every token's topic, and the counts that follow from them."""

    def __init__(self, corpus: BlockedCorpus, priors: Hyperparameters, rng: np.random.Generator) -> None:
        self._corpus, self._rng = corpus, rng
        self._shape = priors.beta.shape
        n_topics = self._shape[1]
        self._parts = simd.list_row_parts(n_topics)
        self._beta, self._beta_total = simd.pad_table(priors.beta), priors.beta.sum(axis=0, dtype=float)
        is_emotion = np.arange(n_topics) < priors.n_emotions
        same_class = is_emotion[:, None] == is_emotion
        self._alphas_and_masks = (
            simd.pad_table(np.where(is_emotion, *priors.alpha_switch)[None]),
            simd.pad_table(priors.alpha),
            simd.pad_table(priors.alpha @ same_class, fill=1),
            simd.pad_table(np.eye(n_topics)),
            simd.pad_table(same_class),
        )
        self.topics = list(corpus.map_blocks(lambda block: np.empty(len(block.tokens), np.uint8)))  # of each block
        self._n_tokens = sum(map(len, self.topics))
        self.run_sweeps(0)

    def run_sweeps(self, n_sweeps: int) -> tuple[np.ndarray, float]:
        """Run `n_sweeps` sweeps; with 0, draw new topics from the prior.

        Returns the last sweep's expected counts, which vary less than its draws, and its log-likelihood per token.
        """
        states = self._rng.integers(2**64, size=(self._corpus.n_blocks, n_sweeps + 1), dtype=np.uint64)
        results = self._corpus.map_blocks(lambda block: self._sweep_block(block.sort_by_length(), states[block.number]))
        counts, totals, expected, log_likelihood = next(results)
        for result in results:
            counts += result[0]
            totals += result[1]
            expected += result[2]
            log_likelihood += result[3]
        self._counts, self._totals = counts, totals
        return expected, log_likelihood / self._n_tokens

    def _sweep_block(self, block: Block, states: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
        topics, n_topics = self.topics[block.number], self._shape[1]
        table, expected, log_likelihood = simd.allocate_table(*self._shape), simd.allocate_zeros(*self._shape), 0.0
        if len(states) == 1:
            gibbs.initialize_topics(block.tokens, topics, self._beta, n_topics, states[0], self._parts)
        else:
            np.add(self._beta, self._counts, out=table)
            total = simd.pad_table((self._beta_total + self._totals)[None], fill=1)
            n_slots = _INTERLEAVED_POSTS if self._corpus.n_blocks > 1 else 1
            scratch = simd.allocate_zeros(n_slots * gibbs.SCRATCH_ROWS, n_topics)
            arguments = (block.tokens, block.offsets, block.groups, topics, table, total, *self._alphas_and_masks)
            for state in states[1:-1]:
                gibbs.run_sweep(*arguments, scratch, expected[:0], state, self._parts)
            log_likelihood = gibbs.run_sweep(*arguments, scratch, expected, states[-1], self._parts)
        table.fill(0)
        totals = np.zeros(n_topics, np.int64)
        gibbs.count_topics(block.tokens, topics, table, totals)
        return table, totals, expected, log_likelihood


def sample_chains(
    corpus: BlockedCorpus, priors: Hyperparameters, settings: Settings, options: RunOptions
) -> list[ChainResult]:
    """Run the chains sequentially, so that only one stores token topics. The first sets the others' length."""
    chains: list[ChainResult] = []

    def report_progress(n_completed: int, total: int) -> None:
        if options.report_progress:
            options.report_progress(len(chains) * total + n_completed, settings.n_chains * total)

    for rng in np.random.default_rng(options.random_state).spawn(settings.n_chains):
        n_sweeps = chains[0].sweeps[-1] if chains else settings.n_sweeps
        chains.append(_sample_chain(corpus, priors, rng, n_sweeps, report_progress))
    return chains


def _sample_chain(
    corpus: BlockedCorpus,
    priors: Hyperparameters,
    rng: np.random.Generator,
    n_sweeps: int | None,
    report_progress: Callable[[int, int], None],
) -> ChainResult:
    """Run one chain and average its second half. With no `n_sweeps`, the first half lasts until it has converged."""
    chain = Chain(corpus, priors, rng)
    counts, n_samples = simd.allocate_zeros(*priors.beta.shape), 0
    n_completed, sweeps, trace = 0, [], []
    while n_sweeps is None or n_completed < n_sweeps:
        step = _ROUND_SWEEPS if n_sweeps is None else min(_ROUND_SWEEPS, n_sweeps - n_completed)
        expected, log_likelihood = chain.run_sweeps(step)
        n_completed += step
        sweeps.append(n_completed)
        trace.append(log_likelihood)
        if n_sweeps is None and n_completed >= _BURN_IN[0] and (_has_converged(trace) or n_completed >= _BURN_IN[1]):
            n_sweeps = 2 * n_completed
        if n_sweeps is not None and 2 * n_completed > n_sweeps:
            counts += expected
            n_samples += 1
        report_progress(n_completed, n_sweeps or 2 * max(n_completed + _ROUND_SWEEPS, _BURN_IN[0]))
    return ChainResult(counts[:, : priors.beta.shape[1]] / n_samples, sweeps, trace)


def _has_converged(trace: list[float]) -> bool:
    """Whether the last quarter of a trace gains less than the tolerance over the quarter before."""
    quarter = len(trace) // 4
    return quarter > 0 and sum(trace[-quarter:]) - sum(trace[-2 * quarter : -quarter]) < _TOLERANCE * quarter**2
