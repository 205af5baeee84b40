"""Conversion of word priors to the sampler's hyperparameters, and of its counts to a lexicon's rows."""

import numpy as np

from spacy_moodlex.ealda.sampler import Hyperparameters
from spacy_moodlex.ealda.settings import Settings

_PRIOR_OCCURRENCES = 5  # added to a word's count, so that a rare word stays near its prior
_MIN_TOPIC_SHARE = 0.001  # the lower bound on a topic's expected share of the tokens


def make_hyperparameters(
    prior: np.ndarray, seed_weights: np.ndarray, counts: np.ndarray, tag_shares: np.ndarray, settings: Settings
) -> Hyperparameters:
    """Return the paper's hyperparameters, with `prior`, P₀(emotion | word), added to β at `prior_strength`."""
    n_emotions, n_topics = prior.shape[1], settings.n_topics
    neutral = (1 - prior.sum(axis=1, keepdims=True)).clip(min=0)
    # A prior that does not grow with a word's count lets the emotion topics drift into subject matter.
    mass = (settings.prior_strength * (_PRIOR_OCCURRENCES + counts)).astype(np.float32)[:, None]
    beta = np.empty((len(prior), n_emotions + n_topics), np.float32)
    beta[:, :n_emotions] = np.maximum(settings.gamma_other, settings.gamma_seed * seed_weights) + mass * prior
    beta[:, n_emotions:] = settings.beta_other + mass * neutral / n_topics

    emotional, by_emotion = 0.5, np.full(n_emotions, 1 / n_emotions)
    if settings.prior_strength:
        # A uniform α would bias every word towards the rare topics. This α preserves the prior in expectation.
        shares = (beta.sum(axis=0, dtype=float) / beta.sum(dtype=float)).clip(min=_MIN_TOPIC_SHARE)
        emotional = shares[:n_emotions].sum() / shares.sum()
        by_emotion = shares[:n_emotions] / shares[:n_emotions].sum()
    alpha = np.full((len(tag_shares), beta.shape[1]), settings.alpha_other)
    alpha[:, :n_emotions] = settings.alpha_emotion * n_emotions * by_emotion + settings.tag_weight * tag_shares
    switch = 2 * settings.alpha * emotional, 2 * settings.alpha * (1 - emotional)
    return Hyperparameters(n_emotions, switch, alpha, beta)


def compute_phi(beta: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Return φ, with a column for each topic (equations 8 and 9)."""
    weights = beta + counts
    return weights / weights.sum(axis=0, dtype=float).astype(np.float32)


def compute_soft_rows(beta: np.ndarray, counts: np.ndarray, n_emotions: int) -> np.ndarray:
    """Return P(emotion | word), from φ by Bayes' rule."""
    weights = beta + counts
    return weights[:, :n_emotions] / weights.sum(axis=1, keepdims=True)


def compute_hard_rows(beta: np.ndarray, counts: np.ndarray, n_emotions: int) -> np.ndarray:
    """The paper's rule: a word has the emotion with its largest φ, unless its mean φ in the other topics is larger."""
    phi = compute_phi(beta, counts)
    emotional = phi[:, :n_emotions].max(axis=1) >= phi[:, n_emotions:].mean(axis=1)
    return np.eye(n_emotions, dtype=np.float32)[phi[:, :n_emotions].argmax(axis=1)] * emotional[:, None]
