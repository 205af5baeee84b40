"""The registered factories and layers. spaCy imports this for every pipeline, so the rest loads only on use."""

from collections.abc import Callable
from typing import Any

from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.util import registry
from thinc.api import Model

from spacy_moodlex.data.loader import DEFAULT_LANGUAGE, list_languages
from spacy_moodlex.pipeline import corpus, scorers  # noqa: F401  (they register the reader and the scorers)
lazy from spacy_moodlex.pipeline.anew import AnewAnnotator
lazy from spacy_moodlex.pipeline.blank import make_blank_pipeline
lazy from spacy_moodlex.pipeline.ealda import EaldaAnnotator
lazy from spacy_moodlex.pipeline.layer import build_affect_embed, build_affect_features
lazy from spacy_moodlex.pipeline.moods import MoodPatterns
lazy from spacy_moodlex.scoring.bundled import make_missing_tables_error


def _make_default_config(scorer: str) -> dict[str, Any]:
    return {"prefix": "", "preset": "default", "scorer": {"@scorers": f"moodlex.{scorer}_scorer.v1"}}


@Language.factory(
    "moodlex_anew",
    default_config=_make_default_config("anew"),
    default_score_weights={"valence_r": 0.5, "arousal_r": 0.5, "dominance_r": None},
)
def make_anew(nlp: Language, name: str, prefix: str, preset: str, scorer: Callable[..., Any] | None) -> Pipe:
    return AnewAnnotator(nlp, name, prefix=prefix, preset=preset, scorer=scorer)


@Language.factory(
    "moodlex_ealda",
    default_config=_make_default_config("ealda"),
    default_score_weights={"emotions_macro_auc": 1.0, "emotions_macro_f": None, "emotions_per_type": None},
)
def make_ealda(nlp: Language, name: str, prefix: str, preset: str, scorer: Callable[..., Any] | None) -> Pipe:
    return EaldaAnnotator(nlp, name, prefix=prefix, preset=preset, scorer=scorer)


@Language.factory(
    "moodlex_moods",
    default_config=_make_default_config("moods"),
    default_score_weights={"mood_acc": 1.0, "mood_pattern_acc": None},
)
def make_moods(nlp: Language, name: str, prefix: str, preset: str, scorer: Callable[..., Any] | None) -> Pipe:
    return MoodPatterns(nlp, name, prefix=prefix, preset=preset, scorer=scorer)


def make_bundled_pipeline(language: str = DEFAULT_LANGUAGE) -> Language:
    """Make a pipeline of both annotators on a language's bundled tables."""
    if language not in list_languages():
        raise make_missing_tables_error(language)
    nlp = make_blank_pipeline(language)
    nlp.add_pipe("moodlex_anew")
    nlp.add_pipe("moodlex_ealda")
    return nlp


@registry.architectures("moodlex.AffectFeatures.v1")
def make_affect_features(n_emotions: int = 6, prefix: str = "") -> Model:
    return build_affect_features(n_emotions, prefix)


@registry.architectures("moodlex.AffectEmbed.v1")
def make_affect_embed(embed: Model, width: int, n_emotions: int = 6, prefix: str = "") -> Model:
    return build_affect_embed(embed, width, n_emotions, prefix)
