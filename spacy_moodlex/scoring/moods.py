"""Mood probabilities of texts."""

from dataclasses import dataclass

import numpy as np

from spacy_moodlex.text.encoder import TextEncoder
from spacy_moodlex.text.scanner import Scan
lazy from spacy_moodlex.moods.result import MoodResult


@dataclass(frozen=True, eq=False)
class MoodScorer:
    """Scores scans with a fitted mood predictor. `phrases` are the fit's, and `prefix` precedes the columns' names."""

    encoder: TextEncoder
    result: MoodResult
    phrases: tuple[str, ...]
    prefix: str = ""

    def score_scan(self, scan: Scan) -> np.ndarray:
        """Return each text's probability of each mood; NaN where it has no evidence."""
        return self.result.predictor(self.encoder.encode_texts(scan, self.phrases))

    def get_columns(self, probabilities: np.ndarray) -> dict[str, np.ndarray]:
        """Return the scores of the texts as columns, without the prefix. Labels are arrays of objects."""
        names = np.array([*self.result.moods, None], object)
        top = np.where(np.isnan(probabilities[:, 0]), -1, probabilities.argmax(axis=1))
        return {
            "mood": names[top],
            "mood_probability": probabilities.max(axis=1),
            "mood_pattern": names[np.append(self.result.exemplars, -1)[top]],
        }
