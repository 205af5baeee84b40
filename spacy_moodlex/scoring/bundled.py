"""Scorers on a language's bundled tables, made without spaCy."""

from functools import cache

from spacy_moodlex.context.model import load_context_model
from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.data.loader import describe_missing_tables
from spacy_moodlex.ealda.lexicon import load_general_lexicon
from spacy_moodlex.norms.scores import PRESETS
from spacy_moodlex.norms.table import load_bundled_norms
from spacy_moodlex.scoring.emotions import EmotionScorer
from spacy_moodlex.scoring.ratings import RatingScorer
from spacy_moodlex.text.encoder import load_bundled_encoder


@cache
def load_bundled_scorers(language: str) -> tuple[RatingScorer, EmotionScorer]:
    """Return the scorers of `moodlex_anew` and `moodlex_ealda` with their defaults, loading the tables once."""
    norms, lexicon = load_bundled_norms(language), load_general_lexicon(language)
    if norms is None or lexicon is None:
        raise make_missing_tables_error(language)
    encoder, context = load_bundled_encoder(language), load_context_model(language)
    return RatingScorer(encoder, norms, PRESETS["default"], context), EmotionScorer(encoder, lexicon, context)


def make_missing_tables_error(language: str) -> MoodlexError:
    return MoodlexError(
        f"{describe_missing_tables(language)} For another language, fit a pipeline with its `seeds=` or `norms=`, "
        "and score with that."
    )
