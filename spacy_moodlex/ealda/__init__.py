"""Emotion-aware LDA (Yang et al. 2014), on arrays."""

lazy from spacy_moodlex.ealda.estimator import EaLDA
lazy from spacy_moodlex.ealda.fit import fit_lexicon
lazy from spacy_moodlex.ealda.lexicon import Lexicon, load_general_lexicon
lazy from spacy_moodlex.ealda.resources import LanguageResources
lazy from spacy_moodlex.ealda.settings import PRESETS, RunOptions, Settings

__all__ = [
    "PRESETS",
    "EaLDA",
    "LanguageResources",
    "Lexicon",
    "RunOptions",
    "Settings",
    "fit_lexicon",
    "load_general_lexicon",
]
