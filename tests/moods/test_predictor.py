import numpy as np
from scipy import sparse

from spacy_moodlex.core.corpus import EncodedCorpus
from spacy_moodlex.moods.predictor import Predictor
from spacy_moodlex.moods.privacy import PrivacyFilter
from spacy_moodlex.moods.training import train_predictor
from spacy_moodlex.moods.word_features import WordFeatures

NO_FEATURES = WordFeatures([], np.empty((0, 3)))


def make_posts(*texts):
    return EncodedCorpus.from_lists(text.split() for text in texts)


def train_on_texts(first, second, word_features=NO_FEATURES):
    """On 30 different posts with each of two texts."""
    posts = make_posts(*(f"{text} {i} a{i} b{i}" for i in range(30) for text in (first, second)))
    targets = sparse.csr_array(np.tile(np.eye(2, dtype=np.float32), (30, 1)))
    return train_predictor(
        PrivacyFilter(posts, frozenset(), None), targets, sorted({*first.split(), *second.split()}), word_features
    )


def test_probabilities_by_hand():
    predictor = Predictor(
        words=["so", "glad"],
        pairs=np.array([0 * 2 + 1]),
        is_evidence=np.array([False, True, False]),
        scales=np.array([1, 2, 2], np.float32),
        weights=np.array([[0, 0], [1, 0], [2, 0]], np.float16),
        bias=np.array([0, 0.5], np.float32),
    )
    first = predictor(make_posts("glad", "glad glad zzqx", "so glad", "so", "glad so", "", "zzqx"))[:, 0]
    logits = np.array([1, 1, 6 / 3, np.nan, 2 / 5**0.5, np.nan, np.nan]) - 0.5
    np.testing.assert_allclose(first, 1 / (1 + np.exp(-logits)), rtol=1e-6)


def test_word_order_counts():
    first, second = train_on_texts("dog bites man", "man bites dog")(make_posts("dog bites man", "man bites dog"))[:, 0]
    assert first > 0.8 and second < 0.2


def test_a_rated_word_that_the_corpus_lacks_counts():
    word_features = WordFeatures(["glad", "grim", "merry", "bleak"], np.array([[8, 5, 5], [2, 5, 5]] * 2))
    merry, bleak = train_on_texts("glad", "grim", word_features)(make_posts("merry", "bleak"))[:, 0]
    assert merry > 0.7 and bleak < 0.3
