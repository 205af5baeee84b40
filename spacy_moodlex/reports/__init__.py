"""Figures, HTML reports and notebook displays, from finished results."""

lazy from spacy_moodlex.reports.comparison import write_comparison_report
lazy from spacy_moodlex.reports.lexicon import write_lexicon_report
lazy from spacy_moodlex.reports.moods import write_mood_report
lazy from spacy_moodlex.reports.notebook import render, to_frame

__all__ = ["render", "to_frame", "write_comparison_report", "write_lexicon_report", "write_mood_report"]
