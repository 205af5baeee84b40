"""Mood patterns (Nguyen 2010): counts, patterns, associations and the predictor, on arrays."""

lazy from spacy_moodlex.moods.associations import Association
lazy from spacy_moodlex.moods.result import MoodResult
lazy from spacy_moodlex.moods.settings import Settings
lazy from spacy_moodlex.moods.simulation import simulate

__all__ = ["Association", "MoodResult", "Settings", "simulate"]
