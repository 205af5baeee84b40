"""Find the names and the words for groups of people, which get no affect."""

import numpy as np
from scipy.special import logit
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC
from sources import Ratings, load_inflections, read_word_lists
from vocabulary import Vocabulary

MAX_NAME_LOWER_SHARE, MIN_WORD_LOWER_SHARE = 0.2, 0.75  # shares of use in lower case
CASE_WEIGHT = 1.5  # weight of a word's capitalisation relative to its vector
IDENTITY_MARGIN = -0.3  # the examples are few, so the boundary is moved towards the other words
OTHER_WORDS_STEP = 12


def add_plurals(words: list[str]) -> set[str]:
    """Return the words and their plurals."""
    return {
        *words,
        *(form for word in words for form in (word + "s", *load_inflections().get(word, ())) if form[-1] == "s"),
    }


def find_names(vocabulary: Vocabulary) -> np.ndarray:
    """Train a classifier on words that are nearly always or seldom capitalised, and apply it to every word."""
    lower = vocabulary.lower_share
    is_unambiguous = (lower < MAX_NAME_LOWER_SHARE) | (lower > MIN_WORD_LOWER_SHARE)
    classifier = LogisticRegression(C=10, max_iter=200).fit(
        vocabulary.features[is_unambiguous], lower[is_unambiguous] < MAX_NAME_LOWER_SHARE
    )
    return classifier.decision_function(vocabulary.features) > CASE_WEIGHT * logit(lower.clip(0.01, 0.99))


def find_identity_words(vocabulary: Vocabulary, examples: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Classify words, with `examples` as positives, and `others` and a sample of lower-case words as negatives."""
    sample = np.arange(len(examples)) % OTHER_WORDS_STEP == 0
    rows = examples | others | (sample & (vocabulary.lower_share > MIN_WORD_LOWER_SHARE))
    classifier = SVC(C=3, gamma=1).fit(vocabulary.features[rows], examples[rows])
    # The same as decision_function, as one matrix product, which is many times faster.
    kernel = np.exp(2 * (vocabulary.features @ classifier.support_vectors_.T.astype(np.float32) - 1))
    return kernel @ classifier.dual_coef_[0] + classifier.intercept_ > IDENTITY_MARGIN


def find_protected(vocabulary: Vocabulary, labels: Ratings, glasgow: Ratings) -> np.ndarray:
    """Mark names and identity words, except rated common words ("joy") and slurs, which are labelled as insults."""
    lists = read_word_lists("protected.yml")
    examples = vocabulary.make_mask(add_plurals(lists["identity"]))
    paired = vocabulary.make_mask(add_plurals([word for pair in lists["pairs"] for word in pair.split("/")]))
    others = vocabulary.make_mask(add_plurals(lists["others"]))
    labelled = (vocabulary.align_ratings(labels)[1] > 0) | paired | others
    common = (vocabulary.align_ratings(glasgow)[1] > 0) & (vocabulary.lower_share > MAX_NAME_LOWER_SHARE)
    is_predicted = (find_names(vocabulary) & ~common) | find_identity_words(vocabulary, examples, others)
    return (is_predicted & ~labelled) | examples | vocabulary.make_mask(lists["names"])


def average_gender_pairs(table: np.ndarray, index: dict[str, int]) -> None:
    """Give words that differ only in gender the mean of their rows."""
    groups: dict[str, list[int]] = {}
    for pair in read_word_lists("protected.yml")["pairs"]:
        for suffix in ("", "s"):
            female, male = (word + suffix for word in pair.split("/"))
            if female in index and male in index:
                groups.setdefault(male, [index[male]]).append(index[female])
    for rows in groups.values():
        table[rows] = table[rows].mean(axis=0)
