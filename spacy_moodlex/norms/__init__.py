"""Word ratings of valence, arousal and dominance, and the scores of texts, on arrays."""

lazy from spacy_moodlex.norms.table import Norms, load_bundled_norms

__all__ = ["Norms", "load_bundled_norms"]
