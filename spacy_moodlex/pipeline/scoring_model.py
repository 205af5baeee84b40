"""Access to the scoring path of a spaCy pipeline."""

from spacy.language import Language

from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.pipeline.base import Component
from spacy_moodlex.scoring.model import ScoringModel, is_language_specific


def make_scoring_model(nlp: Language) -> ScoringModel:
    """Collect the scorers of a pipeline's enabled moodlex components."""
    scorers = [pipe.text_scorer for _, pipe in nlp.pipeline if isinstance(pipe, Component)]
    if not scorers:
        raise MoodlexError("The model has no moodlex pipe; give one that `train` or `moods` wrote.")
    return ScoringModel(scorers, checks_language=any(map(is_language_specific, scorers)))
