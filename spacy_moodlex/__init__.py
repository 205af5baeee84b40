"""Valence, arousal, emotion lexicons and mood patterns for spaCy. Each name is imported on first use."""

lazy from spacy_moodlex.analysis.compare import compare
lazy from spacy_moodlex.analysis.dynamics_arcs import compute_arcs
lazy from spacy_moodlex.analysis.dynamics_authors import compute_author_dynamics
lazy from spacy_moodlex.analysis.targets import score_targets
lazy from spacy_moodlex.analysis.validation import validate
lazy from spacy_moodlex.batch.frames import score_texts
lazy from spacy_moodlex.core.errors import MoodlexError, MoodlexWarning
lazy from spacy_moodlex.ealda.estimator import EaLDA
lazy from spacy_moodlex.pipeline.explanation import explain_scores
lazy from spacy_moodlex.reports.notebook import render, to_frame

__all__ = [
    "EaLDA",
    "MoodlexError",
    "MoodlexWarning",
    "compare",
    "compute_arcs",
    "compute_author_dynamics",
    "explain_scores",
    "render",
    "score_targets",
    "score_texts",
    "to_frame",
    "validate",
]
