import itertools
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import gammaln

from spacy_moodlex.core import simd
from spacy_moodlex.core.corpus import EncodedCorpus
from spacy_moodlex.ealda import gibbs
from spacy_moodlex.ealda.corpus import BlockedCorpus
from spacy_moodlex.ealda.sampler import Chain, Hyperparameters, sample_chains
from spacy_moodlex.ealda.settings import RunOptions, Settings


def make_corpus(posts, pool, groups=None):
    return BlockedCorpus(posts, np.arange(len(posts.words), dtype=np.int32), np.ones(len(posts), bool), groups, pool)


def compute_log_marginal(counts, prior):
    return (gammaln(counts + prior) - gammaln(prior)).sum() + gammaln(prior.sum()) - gammaln((counts + prior).sum())


def compute_exact_posterior(posts, groups, priors):
    """Equation 1 with p, θ and φ integrated out, for every assignment of topics."""
    n_topics, m = priors.beta.shape[1], priors.n_emotions
    logs = []
    for topics in map(np.array, itertools.product(range(n_topics), repeat=len(posts.tokens))):
        n = np.zeros(priors.beta.shape)
        np.add.at(n, (posts.tokens, topics), 1)
        log = sum(compute_log_marginal(n[:, k], priors.beta[:, k]) for k in range(n_topics))
        for group, (start, end) in zip(groups, itertools.pairwise(posts.offsets), strict=True):
            topic_counts, alpha = np.bincount(topics[start:end], minlength=n_topics), priors.alpha[group]
            log += compute_log_marginal(topic_counts[:m], alpha[:m]) + compute_log_marginal(topic_counts[m:], alpha[m:])
            log += compute_log_marginal(
                np.array([topic_counts[:m].sum(), topic_counts[m:].sum()]), np.array(priors.alpha_switch)
            )
        logs.append(log)
    return np.exp(logs) / np.exp(logs).sum()


def test_long_run_frequencies_match_the_exact_posterior():
    posts, groups = EncodedCorpus.from_lists([["a", "b", "a"], [], ["b"]]), np.array([0, 0, 1], np.int32)
    alpha = np.array([[0.3, 0.6, 0.5, 0.2], [1.5, 0.2, 0.5, 0.2]])
    priors = Hyperparameters(2, (0.7, 1.2), alpha, np.array([[0.95, 0.25, 0.5, 0.1], [0.25, 0.95, 0.5, 0.8]]))
    exact = compute_exact_posterior(posts, groups, priors)
    frequencies, expected, n_samples = np.zeros((4,) * 4), 0, 12_000
    with ThreadPoolExecutor(1) as pool:
        chain = Chain(make_corpus(posts, pool, groups), priors, np.random.default_rng(0))
        for _ in range(n_samples):
            expected += chain.run_sweeps(5)[0][:, :4] / n_samples
            frequencies[tuple(chain.topics[0])] += 1
    chi_square = ((frequencies.ravel() - n_samples * exact) ** 2 / (n_samples * exact)).sum()
    assert chi_square < 350  # 255 degrees of freedom: 255 ± 23
    marginals = [exact.reshape(frequencies.shape).sum(axis=tuple({0, 1, 2, 3} - {token})) for token in range(4)]
    assert np.allclose(expected, [marginals[0] + marginals[2], marginals[1] + marginals[3]], atol=0.03)


@pytest.mark.parametrize("n_topics", [3, 16, 41])
def test_each_topic_is_drawn_in_proportion_to_its_weight(n_topics):
    weights = np.random.default_rng(0).permutation(n_topics)  # one of them is 0
    tokens, topics = np.zeros(10**6, np.uint32), np.empty(10**6, np.uint8)
    gibbs.initialize_topics(
        tokens, topics, simd.pad_table(weights[None]), n_topics, np.uint64(1), simd.list_row_parts(n_topics)
    )
    expected = len(tokens) * weights / weights.sum()
    assert (abs(np.bincount(topics, minlength=n_topics) - expected) <= 4 * np.sqrt(expected)).all()


def test_reordered_posts_keep_their_tokens_and_tags():
    posts = EncodedCorpus.from_lists([["a"], ["b", "c", "b"], ["c", "a"], ["b"]])
    with ThreadPoolExecutor(1) as pool:
        (block,) = make_corpus(posts, pool, np.arange(4, dtype=np.int32)).map_blocks(
            lambda block: block.sort_by_length()
        )
    texts = ["".join(posts.words[token] for token in post) for post in np.split(block.tokens, block.offsets[1:-1])]
    assert list(zip(texts, block.groups, strict=True)) == [("bcb", 1), ("ca", 2), ("a", 0), ("b", 3)]


@pytest.mark.parametrize("n_topics", [5, 20])
def test_planted_topics_are_recovered_from_one_seed_each(n_topics):
    random, n_emotions = np.random.default_rng(0), n_topics - 2
    themes = zip(random.integers(n_emotions, size=2500), random.integers(n_emotions, n_topics, size=2500), strict=True)
    posts = EncodedCorpus.from_lists([f"{k}.{random.integers(8)}" for k in random.choice(pair, 16)] for pair in themes)
    planted = np.array([int(word.split(".")[0]) for word in posts.words])
    beta = np.full((len(planted), n_topics), 0.05)
    for k in range(n_emotions):
        beta[posts.words.index(f"{k}.0"), k] = 500
    priors = Hyperparameters(n_emotions, (2, 2), np.full((1, n_topics), 0.1), beta)
    with ThreadPoolExecutor(2) as pool:
        corpus = make_corpus(posts, pool)
        (chain,) = sample_chains(corpus, priors, replace(Settings(), n_chains=1), RunOptions())
    assert corpus.n_blocks > 1
    assert chain.converged
    assert chain.log_likelihood[-1] > chain.log_likelihood[0]
    assert np.isclose(chain.counts.sum(), len(posts.tokens))
    top_topics = chain.counts.argmax(axis=1)
    assert (top_topics.clip(max=n_emotions) == planted.clip(max=n_emotions)).mean() > 0.9


def test_the_kernel_is_correct_without_vector_extensions(tmp_path):
    test = f"import runpy; runpy.run_path({__file__!r})['test_planted_topics_are_recovered_from_one_seed_each'](5)"
    environment = os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path)}
    run = subprocess.run([sys.executable, "-c", test], env=environment, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
