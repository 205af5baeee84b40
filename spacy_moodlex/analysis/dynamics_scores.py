"""The scores whose arcs and dynamics are computed: ratings, emotions and emotionality."""

import warnings

import numpy as np

from spacy_moodlex.analysis.measures import compute_measures, list_measures
from spacy_moodlex.batch.annotate import make_unique_names
from spacy_moodlex.core.errors import MoodlexError, MoodlexWarning
from spacy_moodlex.scoring import MoodScorer, ScoringModel
from spacy_moodlex.scoring.model import BatchScores

_RESERVED_NAMES = ("text_id", "name", "position", "author", "time")


class ScoreSelection:
    """A model without its mood scorers, and the kind of each of its continuous scores, by name."""

    def __init__(self, model: ScoringModel) -> None:
        scorers = [scorer for scorer in model.scorers if not isinstance(scorer, MoodScorer)]
        if not scorers:
            raise MoodlexError("The pipeline scores only moods; add moodlex_anew or moodlex_ealda to it.")
        self.model = model if len(scorers) == len(model.scorers) else ScoringModel(scorers, model.checks_language)
        measures = list_measures(self.model)
        self._is_selected = np.array([measure.kind != "coverage" for measure in measures.values()])
        names = make_unique_names(list(measures), _RESERVED_NAMES)
        self.kinds = {name: m.kind for name, m in zip(names, measures.values(), strict=True) if m.kind != "coverage"}

    def compute_values(self, scores: BatchScores) -> np.ndarray:
        """Return a row for each text or run, and a column for each of `kinds`; NaN where there is no evidence."""
        return compute_measures(self.model, scores)[:, self._is_selected]

    def clip_to_scale(self, name: str, values: np.ndarray) -> np.ndarray:
        """Limit the bounds of an interval to the range of the score `name`."""
        return values.clip(1, 9) if self.kinds[name] == "rating" else values.clip(0, 1)


def warn_unscored(count: int) -> None:
    """Warn if `count` texts have no scores because of their language."""
    if count:
        message = f"{count:,} text(s) are in a language that the model does not score; pass `lang=` if they are not."
        warnings.warn(message, MoodlexWarning, stacklevel=3)
