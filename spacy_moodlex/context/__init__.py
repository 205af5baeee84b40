"""The context model, which modifies each word's lexicon values according to its sentence, on arrays."""

lazy from spacy_moodlex.context.model import ContextModel, load_context_model

__all__ = ["ContextModel", "load_context_model"]
