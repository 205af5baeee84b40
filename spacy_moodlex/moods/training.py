"""Train the predictor on the sample: multinomial logistic regression, by AdaGrad.

A word's weights are the sum of its own, its lemma's, and a linear map of its ratings, emotions and vector. So a rare
word shares parameters with similar words, and a known word that the corpus lacks still has weights.
"""

import numpy as np
from scipy import sparse

from spacy_moodlex.core.corpus import NEGATED
from spacy_moodlex.core.jit import kernel
from spacy_moodlex.core.limits import MIN_POSTS_PER_WORD
from spacy_moodlex.moods.predictor import Predictor, find_features, get_word_ids
from spacy_moodlex.moods.privacy import PrivacyFilter
from spacy_moodlex.moods.word_features import WordFeatures

MAX_FEATURES = 30_000  # of each kind: learned words, words of the tables, and bigrams
MAX_WEIGHTS = 6_000_000  # features of one kind × moods, which lowers `MAX_FEATURES` for more than 200 moods
_PAIR_SCALE = 0.8
_AFFECT_SCALE = 2.0
_EPOCHS = 8
_LEARNING_RATE = 0.4


def train_predictor(
    privacy: PrivacyFilter, targets: sparse.csr_array, public_words: list[str], word_features: WordFeatures
) -> Predictor:
    """Train on `privacy.posts`, whose shares of the moods are `targets`. Only `public_words` get their own weights."""
    posts, max_count = privacy.posts, min(MAX_FEATURES, MAX_WEIGHTS // targets.shape[1])
    learned = [word for word in public_words if not word_features.is_protected(word)][:max_count]
    words = list(dict.fromkeys([*learned, *_list_known_words(word_features, max_count)]))
    ids = get_word_ids(posts, {word: row for row, word in enumerate(words)})
    pairs = _find_public_pairs(privacy, np.where(ids < len(learned), ids, -1), len(words), max_count)
    features, offsets = find_features(ids, posts.offsets, pairs, len(words))
    is_word = np.arange(len(words) + len(pairs)) < len(words)
    is_learned = ~is_word | (np.arange(len(is_word)) < len(learned))
    present = sparse.csr_array((np.ones(len(features), np.float32), features, offsets), (len(posts), len(is_word)))

    scales = (_compute_scales(present, targets, is_learned) * np.where(is_word, 1, _PAIR_SCALE)).astype(np.float32)
    lengths = np.sqrt(present @ scales**2)
    present.data = scales[present.indices] / np.repeat(lengths, np.diff(offsets))
    specific = _map_parameters(words, is_learned, word_features)
    shared = _stack_word_features(words, len(pairs), word_features)
    inputs = sparse.csr_array(present @ specific)
    dense_inputs = np.column_stack([present @ shared, np.ones(len(posts), np.float32)])
    weights = _run_adagrad(
        (inputs.indptr.astype(np.int64), inputs.indices.astype(np.int64), inputs.data),
        dense_inputs,
        (targets.indptr.astype(np.int64), targets.indices.astype(np.int64), targets.data),
        np.zeros((specific.shape[1] + dense_inputs.shape[1], targets.shape[1]), np.float32),
    )
    folded = specific @ weights[: specific.shape[1]] + shared @ weights[specific.shape[1] : -1]

    is_evidence = np.zeros(len(is_word), bool)
    is_evidence[is_word] = [word_features.is_content(word) for word in words]
    return Predictor(words, pairs, is_evidence, scales, folded.astype(np.float16), weights[-1].copy())


def _list_known_words(word_features: WordFeatures, max_count: int) -> list[str]:
    """List the words that the tables rate. The list does not depend on the corpus, so it identifies no post."""
    if word_features.tables:
        words = word_features.tables.words
        is_rated = ~np.isnan(word_features.tables.norms[:, 0])
        # Emoji and phrases come last in the tables, beyond `max_count`.
        return [word for row, word in enumerate(words) if is_rated[row] and (row < max_count or not word.isalpha())]
    return list(word_features.rated_words[:max_count])


def _find_public_pairs(privacy: PrivacyFilter, ids: np.ndarray, n_words: int, max_count: int) -> np.ndarray:
    """Return the sorted codes of the most frequent bigrams that have enough distinct sources."""
    n_posts = len(privacy.posts)
    post = np.repeat(np.arange(n_posts), np.diff(privacy.posts.offsets))
    is_pair = (ids[:-1] >= 0) & (ids[1:] >= 0) & (post[:-1] == post[1:]) & privacy.is_distinct[post[1:]]
    codes, post = (ids[:-1] * n_words + ids[1:])[is_pair], post[1:][is_pair]
    pairs, counts = np.unique(codes, return_counts=True)
    is_public = np.isin(pairs, privacy.find_public_codes(codes, post), assume_unique=True)
    return np.sort(pairs[is_public][np.argsort(-counts[is_public], kind="stable")[:max_count]])


def _compute_scales(present: sparse.csr_array, targets: sparse.csr_array, is_learned: np.ndarray) -> np.ndarray:
    """Inverse document frequency, raised for a feature whose moods differ from the corpus's (their KL divergence)."""
    counts = (present.T @ targets).tocoo()
    n_moods, (feature, mood) = counts.shape[1], counts.coords
    seen = counts.data * is_learned[feature]
    n_posts = np.bincount(feature, seen, len(is_learned))
    # The prior is `n_moods` posts with the corpus's distribution of moods.
    prior = (n_moods * (targets.sum(axis=0) + 1) / (targets.sum() + n_moods))[mood]
    log_ratio_sums = np.bincount(feature, (seen + prior) * np.log1p(seen / prior), len(is_learned))
    divergence = log_ratio_sums / (n_posts + n_moods) - np.log1p(n_posts / n_moods)
    idf = 1 + np.log1p(present.shape[0] / np.maximum(n_posts, MIN_POSTS_PER_WORD))
    return idf * np.sqrt(0.3 + divergence)


def _map_parameters(words: list[str], is_learned: np.ndarray, word_features: WordFeatures) -> sparse.csr_array:
    """(features, parameters): one for each learned feature, and one that a learned word shares with its inflections."""
    features = np.flatnonzero(is_learned).tolist()
    parameters = list(range(len(features)))
    lemmas: dict[tuple[bool, str], int] = {}
    for row, word in enumerate(words):  # the learned words come first
        key = word.startswith(NEGATED), word_features.lemma(word.removeprefix(NEGATED))
        if is_learned[row] or key in lemmas:
            features.append(row)
            parameters.append(lemmas.setdefault(key, len(parameters)))
    cells = np.ones(len(features), np.float32), (np.array(features, np.int32), np.array(parameters, np.int32))
    return sparse.csr_array(cells, shape=(len(is_learned), len(parameters)))


def _stack_word_features(words: list[str], n_pairs: int, word_features: WordFeatures) -> np.ndarray:
    affect = _AFFECT_SCALE * np.hstack([word_features.get_affect(words), word_features.get_emotions(words)])
    return np.pad(np.hstack([affect, word_features.get_vectors(words)]), [(0, n_pairs), (0, 0)]).astype(np.float32)


@kernel
def _run_adagrad(
    inputs: tuple[np.ndarray, ...], dense_inputs: np.ndarray, targets: tuple[np.ndarray, ...], weights: np.ndarray
) -> np.ndarray:
    """`inputs` and `targets` are CSR matrices. The dense inputs' weights are the last rows."""
    offsets, columns, values = inputs
    target_offsets, target_moods, target_shares = targets
    n_dense, n_moods = dense_inputs.shape[1], weights.shape[1]
    squares = np.ones(len(weights))  # starting above 0 damps the first steps of a rare feature
    error = np.zeros(n_moods, np.float32)
    for step in range(_EPOCHS * len(dense_inputs)):
        post = step % len(dense_inputs)
        if target_offsets[post] == target_offsets[post + 1]:
            continue
        start, end = offsets[post], offsets[post + 1]
        error[:] = 0
        for i in range(start - n_dense, end):
            row = columns[i] if i >= start else len(weights) + i - start
            value = values[i] if i >= start else dense_inputs[post, i - start]
            for mood in range(n_moods):
                error[mood] += value * weights[row, mood]
        max_logit, total, size = error.max(), 0.0, 0.0
        for mood in range(n_moods):
            error[mood] = np.exp(error[mood] - max_logit)
            total += error[mood]
        for mood in range(n_moods):
            error[mood] /= total
        for i in range(target_offsets[post], target_offsets[post + 1]):
            error[target_moods[i]] -= target_shares[i]
        for mood in range(n_moods):
            size += error[mood] ** 2
        for i in range(start - n_dense, end):
            row = columns[i] if i >= start else len(weights) + i - start
            value = values[i] if i >= start else dense_inputs[post, i - start]
            squares[row] += size * value**2
            rate = np.float32(_LEARNING_RATE * value / np.sqrt(squares[row]))
            for mood in range(n_moods):
                weights[row, mood] -= rate * error[mood]
    return weights
