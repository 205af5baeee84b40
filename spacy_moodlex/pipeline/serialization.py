"""The saved format of a component: a zip of arrays and JSON, with a version, explicit keys and no pickle.

Each table below maps a saved key to the attribute that holds its value. Renaming an attribute changes only the right
side. Changing a key, or what it means, takes a new `FORMAT` and a function in `migrations.py`.
"""

import io
import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from spacy_moodlex.core.errors import MoodlexError

type State = dict[str, Any]  # each value is an array, or something that JSON holds

FORMAT = 2
REQUIREMENT = "spacy-moodlex>=0.2.0"  # the first release that reads this format

NORMS_KEYS = {"words": "words", "ratings": "ratings", "source": "source", "terms": "terms"}
RATING_RULE_KEYS = {"negation": "negation", "modifier": "modifier", "focus": "focus"}
LEXICON_KEYS = {
    "words": "words",
    "emotions": "emotions",
    "probabilities": "probabilities",
    "alpha": "alpha",
    "thresholds": "thresholds",
    "switch_alpha": "switch_alpha",
    "floor": "floor",
    "counts": "counts",
    "stability": "stability",
    "shift": "shift",
    "report": "report",
    "extends_general": "extends_general",
    "direct_mass": "direct_mass",
}
CONTEXT_KEYS = {
    "context_words": "words",
    "context_kinds": "kinds",
    "context_emotions": "emotions",
    "context_probabilities": "probabilities",
    "context_ratings": "ratings",
    "context_embeddings": "embeddings",
    "context_levels": "levels",
    "context_word_hidden": "word_hidden",
    "context_word_output": "word_output",
    "context_first": "first",
    "context_second": "second",
    "context_output": "output",
}
MOOD_RESULT_KEYS = {
    "settings": "settings",
    "n_posts": "n_posts",
    "n_untagged": "n_untagged",
    "moods": "moods",
    "mood_posts": "mood_posts",
    "p_value": "p_value",
    "exemplars": "exemplars",
    "stability": "stability",
    "places": "places",
    "placed_by": "placed_by",
    "distances": "distances",
    "linkage": "linkage",
    "words": "words",
    "word_totals": "word_totals",
    "word_posts": "word_posts",
    "word_ratings": "word_ratings",
    "usage": "usage",
    "presence": "presence",
}
MOOD_PREDICTOR_KEYS = {
    "predictor_words": "words",
    "predictor_pairs": "pairs",
    "predictor_is_evidence": "is_evidence",
    "predictor_scales": "scales",
    "predictor_weights": "weights",
    "predictor_bias": "bias",
}

_HEADER = "header.json"


def export_fields(source: object, keys: Mapping[str, str]) -> State:
    """Return the attributes of `source` under their saved keys."""
    return {key: getattr(source, attribute) for key, attribute in keys.items()}


def import_fields(state: State, keys: Mapping[str, str]) -> dict[str, Any]:
    """Return saved values under the names of their attributes."""
    return {attribute: state[key] for key, attribute in keys.items()}


def dump_state(state: State) -> bytes:
    """Serialize a component's state in the current format."""
    arrays: dict[str, Any] = {key: value for key, value in state.items() if isinstance(value, np.ndarray)}
    header = {"format": FORMAT} | {key: value for key, value in state.items() if key not in arrays}
    arrays[_HEADER] = np.frombuffer(json.dumps(header).encode(), np.uint8)
    file = io.BytesIO()
    np.savez_compressed(file, **arrays)
    return file.getvalue()


def load_state(data: bytes, pipe_name: str) -> tuple[int, State]:
    """Return the format version and the state that `data` holds."""
    try:
        with np.load(io.BytesIO(data), allow_pickle=False) as archive:
            state = dict(archive)
        state |= json.loads(state.pop(_HEADER).tobytes())
        version = state.pop("format")
    except Exception as error:  # zipfile, zlib and numpy each raise their own types
        raise make_corrupt_state_error(pipe_name) from error
    check_format(version, f"The saved pipe {pipe_name!r}")
    return version, state


def check_format(version: int, subject: str) -> None:
    """Raise MoodlexError if `version` is newer than this release."""
    if version > FORMAT:
        raise MoodlexError(f"{subject} has format {version}, and this release reads {FORMAT}; upgrade spacy-moodlex.")


def make_corrupt_state_error(pipe_name: str) -> MoodlexError:
    return MoodlexError(
        f"The saved pipe {pipe_name!r} is truncated or damaged; restore it from a copy, or save it again."
    )
