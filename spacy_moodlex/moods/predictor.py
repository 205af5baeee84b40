"""Prediction of a text's moods by a linear model over its distinct words and bigrams."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from spacy_moodlex.core.corpus import EncodedCorpus
from spacy_moodlex.core.jit import kernel


@dataclass(eq=False, repr=False)
class Predictor:
    """Multinomial logistic regression. The features are the words, followed by the bigrams (`pairs`)."""

    words: list[str]
    pairs: np.ndarray  # int64, sorted: first * len(words) + second
    is_evidence: np.ndarray  # bool (features,): false for function words, which alone give no prediction
    scales: np.ndarray  # float32 (features,): a text's vector of scales is normalized to length 1
    weights: np.ndarray  # float16 (features, moods)
    bias: np.ndarray  # float32 (moods,)

    @cached_property
    def _index(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    @cached_property
    def _weights(self) -> np.ndarray:
        return self.weights.astype(np.float32)

    def __call__(self, posts: EncodedCorpus) -> np.ndarray:
        """Return each post's probability of each mood; NaN where it has no evidence."""
        ids = get_word_ids(posts, self._index)
        features, offsets = find_features(ids, posts.offsets, self.pairs, len(self.words))
        return _compute_probabilities(features, offsets, self.is_evidence, self.scales, self._weights, self.bias)


def get_word_ids(posts: EncodedCorpus, index: dict[str, int]) -> np.ndarray:
    """Return each token's index in a vocabulary, or -1."""
    return np.array([index.get(word, -1) for word in posts.words], np.int64)[posts.tokens]


@kernel
def find_features(
    ids: np.ndarray, offsets: np.ndarray, pairs: np.ndarray, n_words: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the distinct features of each post, and the posts' offsets into them."""
    features, ends = np.empty(2 * len(ids), np.int32), np.zeros(len(offsets), np.int64)
    seen = np.zeros(n_words + len(pairs), np.bool_)
    n = 0
    for post in range(len(offsets) - 1):
        for i in range(offsets[post], offsets[post + 1]):
            pair = -1
            if i > offsets[post] and ids[i - 1] >= 0 and ids[i] >= 0:
                key = ids[i - 1] * n_words + ids[i]
                pair_index = np.searchsorted(pairs, key)
                if pair_index < len(pairs) and pairs[pair_index] == key:
                    pair = n_words + pair_index
            for feature in (ids[i], pair):
                if feature >= 0 and not seen[feature]:
                    seen[feature], features[n] = True, feature
                    n += 1
        for j in range(ends[post], n):
            seen[features[j]] = False
        ends[post + 1] = n
    return features[:n], ends


@kernel
def _compute_probabilities(
    features: np.ndarray,
    offsets: np.ndarray,
    is_evidence: np.ndarray,
    scales: np.ndarray,
    weights: np.ndarray,
    bias: np.ndarray,
) -> np.ndarray:
    result = np.zeros((len(offsets) - 1, len(bias)))
    for post in range(len(result)):
        row, squares, has_evidence = result[post], 0.0, False
        for feature in features[offsets[post] : offsets[post + 1]]:
            has_evidence |= is_evidence[feature]
            squares += scales[feature] ** 2
            for mood in range(len(row)):
                row[mood] += scales[feature] * weights[feature, mood]
        max_logit, total = -np.inf, 0.0
        for mood in range(len(row)):
            row[mood] = row[mood] / np.sqrt(squares) + bias[mood]
            max_logit = max(max_logit, row[mood])
        for mood in range(len(row)):
            row[mood] = np.exp(row[mood] - max_logit)
            total += row[mood]
        for mood in range(len(row)):
            row[mood] = row[mood] / total if has_evidence else np.nan
    return result
