"""Segmentation, normalization, phrase matching and rule-based cues."""

lazy from spacy_moodlex.text.batch import TextBatch
lazy from spacy_moodlex.text.cues import Cues
lazy from spacy_moodlex.text.encoder import TextEncoder

__all__ = ["Cues", "TextBatch", "TextEncoder"]
