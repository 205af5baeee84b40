"""Thinc layers that give each token's norms and emotions to a neural model."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from spacy.tokens import Doc
from thinc.api import Maxout, Model, chain, concatenate, with_array
from thinc.types import Floats2d

from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.core.scale import NEUTRAL
from spacy_moodlex.ealda.inference import EMOTIONALITY, THETA
from spacy_moodlex.pipeline.attributes import get_emotion_store, get_rating_store

_N_NORMS = 4  # valence, arousal and dominance, from -1 to 1, and whether the token is rated
# Unscaled, the few small features are negligible in a normalised embedding, and a model memorises its words instead.
_GAIN = 30.0

type DocModel = Model[list[Doc], list[Floats2d]]


def build_affect_features(n_emotions: int, prefix: str, gain: float = 1.0) -> DocModel:
    """For each token, its norms, its emotionality, and the share of that for each emotion; zeros where it has none."""
    attrs = {"prefix": prefix, "gain": gain}
    return Model("moodlex_features", _run_forward, dims={"nO": _N_NORMS + 1 + n_emotions}, attrs=attrs)


def build_affect_embed(embed: DocModel, width: int, n_emotions: int, prefix: str) -> DocModel:
    """Another embedding of that width, mixed with the features."""
    features = build_affect_features(n_emotions, prefix, _GAIN)
    mix: Any = Maxout(width, width + features.get_dim("nO"), normalize=True)
    return chain(concatenate(embed, features), with_array(mix))


def _run_forward(model: DocModel, docs: Sequence[Doc], is_train: bool) -> tuple[list[Floats2d], Callable[[Any], Any]]:
    width, prefix, gain = model.get_dim("nO"), model.attrs["prefix"], model.attrs["gain"]
    return [
        model.ops.asarray2f(gain * _compute_features(doc, width, prefix, is_train)) for doc in docs
    ], lambda gradient: []


def _compute_features(doc: Doc, width: int, prefix: str, is_train: bool) -> Any:
    ranges = np.array([(token.idx, token.idx + len(token)) for token in doc], np.int64).reshape(-1, 2)
    norms, emotions = (
        None if (record := store.read_record(doc)) is None else store.summarize_ranges(record, ranges)
        for store in (get_rating_store(prefix), get_emotion_store(prefix))
    )
    # spaCy runs a model on unannotated Docs to learn its shapes, so only training can tell that the pipes are missing.
    if is_train and norms is None and emotions is None:
        raise MoodlexError(
            "The moodlex features need annotated Docs; put moodlex_anew and moodlex_ealda before this component, "
            "and list them in [training] annotating_components."
        )
    features = np.zeros((len(doc), width), np.float32)
    if norms is not None:
        features[:, :3] = (norms[:, :3] - NEUTRAL) / 4
        features[:, 3] = norms[:, 3] > 0
    if emotions is not None:
        n_emotions = (emotions.shape[1] - THETA) // 2
        if _N_NORMS + 1 + n_emotions != width:
            raise MoodlexError(f"The lexicon has {n_emotions} emotions; set the layer's n_emotions to that.")
        features[:, _N_NORMS] = emotions[:, EMOTIONALITY]
        features[:, _N_NORMS + 1 :] = emotions[:, THETA : THETA + n_emotions] * emotions[:, [EMOTIONALITY]]
    return np.nan_to_num(features)
