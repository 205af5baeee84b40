"""The spaCy components, their attributes and serialization, and the thinc layers."""

lazy from spacy_moodlex.pipeline.anew import AnewAnnotator
lazy from spacy_moodlex.pipeline.ealda import EaldaAnnotator
lazy from spacy_moodlex.pipeline.moods import MoodPatterns
lazy from spacy_moodlex.pipeline.scoring_model import make_scoring_model

__all__ = ["AnewAnnotator", "EaldaAnnotator", "MoodPatterns", "make_scoring_model"]
