"""Estimate valence, arousal and dominance from the Glasgow Norms and the model-labelled words."""

import numpy as np
from sklearn.kernel_ridge import KernelRidge
from sources import EMOTIONS, Ratings
from vocabulary import Vocabulary, blend_rows

from spacy_moodlex.norms.scores import PLAIN

RIDGE, GAMMA = 0.25, 0.6
# For valence and arousal: the share of the model-labelled estimate, for any word and for a labelled one.
LABELS_SHARE, LABELLED_SHARE = np.array([0.3, 0.6]), 0.55
CHUNK_COUNT = 10
POLARITY = {"anger": -1, "disgust": -1, "fear": -1, "joy": 1, "sadness": -1, "surprise": 0}
EMOTION_SHIFT = 1.2  # in points of valence, for a word that always carries one emotion


def predict_ratings(vocabulary: Vocabulary, ratings: Ratings, centre: np.ndarray) -> np.ndarray:
    """Compute kernel ridge estimates for every word. A rated word gets an estimate too, never its rating."""
    values, confidence = vocabulary.align_ratings(ratings)
    rated = confidence == 1
    model = KernelRidge(alpha=RIDGE, kernel="rbf", gamma=GAMMA).fit(vocabulary.features[rated], values[rated] - centre)
    return centre + np.vstack([model.predict(chunk) for chunk in np.array_split(vocabulary.features, CHUNK_COUNT)])


def estimate_norms(vocabulary: Vocabulary, labels: Ratings, glasgow: Ratings) -> np.ndarray:
    centre = np.mean(list(glasgow.values()), axis=0)  # the labelled words are a biased sample: most are unpleasant
    norms = predict_ratings(vocabulary, glasgow, centre)
    model_ratings = {word: values[:2] for word, values in labels.items()}
    values, confidence = vocabulary.align_ratings(model_ratings)
    mixed = norms[:, :2] + LABELS_SHARE * (predict_ratings(vocabulary, model_ratings, centre[:2]) - norms[:, :2])
    norms[:, :2] = blend_rows(mixed, values, LABELLED_SHARE * confidence)
    return norms.clip(1, 9)


def append_dominance(valence_arousal: np.ndarray, norms: np.ndarray) -> np.ndarray:
    """Emoji and phrases have no vector, so their dominance is the words' linear trend in valence and arousal."""
    slopes = np.linalg.lstsq(np.insert(norms[:, :2], 2, 1, axis=1), norms[:, 2])[0]
    return np.column_stack([valence_arousal, np.insert(valence_arousal, 2, 1, axis=1) @ slopes])


def shift_valence(valence: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """Shift valence towards the polarity of each entry's emotions, preserving the standard deviation."""
    shifted = valence - PLAIN + EMOTION_SHIFT * probabilities @ [POLARITY[emotion] for emotion in EMOTIONS]
    return (PLAIN + shifted * np.nanstd(valence) / np.nanstd(shifted)).clip(1, 9)
