"""The scores that an analysis averages, and their values for each post."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from spacy_moodlex.core.scale import DIMENSIONS
from spacy_moodlex.scoring import EmotionScorer, MoodScorer, RatingScorer, ScoringModel
from spacy_moodlex.scoring.model import BatchScores, Scorer

_RESERVED_NAMES = ("group", "period", "posts", "authors")  # the other columns of groups.csv


class Measure(NamedTuple):
    """A score that is averaged over a group's posts."""

    kind: str  # "rating", "coverage", "emotionality", "emotion" or "pattern"
    label: str  # the dimension, emotion or exemplar
    scorer_index: int
    shift_columns: tuple[int, int] | None = None  # of its weights and its amounts in the scorer's term sums

    @property
    def is_tested(self) -> bool:
        """Whether its differences and effects are tested: valence, arousal, emotions and patterns."""
        return self.shift_columns is not None or self.kind == "pattern"


def _list_scorer_measures(scorer: Scorer, index: int) -> list[Measure]:
    if isinstance(scorer, RatingScorer):
        shifts = (0, 3), (1, 4), None
        ratings = [Measure("rating", name, index, shift) for name, shift in zip(DIMENSIONS, shifts, strict=True)]
        return [*ratings, Measure("coverage", "coverage", index)]
    if isinstance(scorer, EmotionScorer):
        emotions = [Measure("emotion", name, index, (0, 2 + k)) for k, name in enumerate(scorer.lexicon.emotions)]
        return [*emotions, Measure("emotionality", "emotionality", index)]
    return [Measure("pattern", pattern["exemplar"], index) for pattern in scorer.result.patterns]


def list_measures(model: ScoringModel) -> dict[str, Measure]:
    """Return a model's measures by name. A name that is in use is prefixed with its kind: `emotion_valence`."""
    measures: dict[str, Measure] = {}
    for index, scorer in enumerate(model.scorers):
        for measure in _list_scorer_measures(scorer, index):
            name = scorer.prefix + "pattern_" * (measure.kind == "pattern") + measure.label
            while name in measures or name in _RESERVED_NAMES:
                name = f"{measure.kind}_{name}"
            measures[name] = measure
    return measures


def compute_measures(model: ScoringModel, scores: BatchScores) -> np.ndarray:
    """Return a row for each post and a column for each of `list_measures`; NaN where the post has no score."""
    values = []
    for scorer, part in zip(model.scorers, scores.parts, strict=True):
        if isinstance(scorer, MoodScorer):
            exemplars = scorer.get_columns(part)["mood_pattern"]
            is_missing = pd.isna(exemplars)
            values += [np.where(is_missing, np.nan, exemplars == p["exemplar"]) for p in scorer.result.patterns]
        else:
            values += list(part.summaries[:, scorer.aggregator.score_columns].T)
            values += [scorer.get_columns(part)["coverage"]] if isinstance(scorer, RatingScorer) else []
    return np.column_stack(values)
