"""The embedded words, and the alignment of ratings to their rows."""

from collections.abc import Collection
from pathlib import Path

import numpy as np
from sources import Ratings, load_lookup

INFLECTION_CONFIDENCE = 0.6  # an inflected form may have another sense than its lemma: "parties", "fined"


class Vocabulary:
    def __init__(self, path: Path) -> None:
        with np.load(path) as stored:
            self.words: list[str] = stored["words"].tolist()
            self.lower_share, self.features = stored["lower_share"], stored["features"]
        self.index = {word: row for row, word in enumerate(self.words)}

    def make_mask(self, words: Collection[str]) -> np.ndarray:
        return np.array([word in words for word in self.words])

    def align_ratings(self, ratings: Ratings) -> tuple[np.ndarray, np.ndarray]:
        """Return each word's ratings and a confidence: 1 if it is rated, less if its lemma is, and otherwise 0."""
        values = np.zeros((len(self.words), len(next(iter(ratings.values())))), np.float32)
        confidence = np.zeros(len(self.words), np.float32)
        lemmas = load_lookup("lemma_lookup")
        for row, word in enumerate(self.words):
            if word in ratings:
                values[row], confidence[row] = ratings[word], 1
            elif lemmas.get(word) in ratings:
                values[row], confidence[row] = ratings[lemmas[word]], INFLECTION_CONFIDENCE
        return values, confidence


def blend_rows(first: np.ndarray, second: np.ndarray, share: np.ndarray) -> np.ndarray:
    """Interpolate each row from `first` (at `share` 0) to `second` (at 1)."""
    return first + share[:, None] * (second - first)
