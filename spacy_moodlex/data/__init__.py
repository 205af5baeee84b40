"""Bundled tables, seeds and cues, in a directory for each language."""

lazy from spacy_moodlex.data.loader import DEFAULT_LANGUAGE, list_languages, load_json, load_tables
lazy from spacy_moodlex.data.tables import Tables

__all__ = ["DEFAULT_LANGUAGE", "Tables", "list_languages", "load_json", "load_tables"]
