"""Errors, limits, array types and compilation, shared by every layer."""

lazy from spacy_moodlex.core.corpus import EncodedCorpus
lazy from spacy_moodlex.core.errors import MoodlexError, MoodlexWarning
lazy from spacy_moodlex.core.matches import Matches

__all__ = ["EncodedCorpus", "Matches", "MoodlexError", "MoodlexWarning"]
