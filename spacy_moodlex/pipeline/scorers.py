"""The scorers behind `spacy evaluate`. Gold values are the reference Doc's `cats`.

An emotion or mood is present where its value is 0.5 or more. "valence", "arousal" and "dominance" hold ratings.
"""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from spacy.scorer import PRFScore
from spacy.training import Example
from spacy.util import registry
lazy from sklearn.metrics import roc_auc_score

from spacy_moodlex.core.labels import PRESENT, get_present_tags
from spacy_moodlex.core.scale import DIMENSIONS


def score_norms(examples: Iterable[Example], *, prefix: str = "", **kwargs: Any) -> dict[str, Any]:
    """Pearson's r. A text without evidence counts as the mean prediction, so abstaining gains nothing."""
    examples = list(examples)
    result: dict[str, Any] = {}
    for name in DIMENSIONS:
        pairs = [
            (eg.predicted._.get(prefix + name), eg.reference.cats[name]) for eg in examples if name in eg.reference.cats
        ]
        predicted, gold = np.array(pairs, float).reshape(-1, 2).T
        known = predicted[~np.isnan(predicted)]
        varies = len(set(known)) > 1 and len(set(gold)) > 1
        r = float(np.corrcoef(np.nan_to_num(predicted, nan=known.mean()), gold)[0, 1]) if varies else None
        result[f"{prefix}{name}_r"] = r
    return result


def score_emotions(examples: Iterable[Example], *, prefix: str = "", **kwargs: Any) -> dict[str, Any]:
    """Precision, recall and F of `emotion_labels`, and the AUC of `emotions`, for each emotion that has gold values."""
    rows: dict[str, list[tuple[bool, bool, float]]] = {}
    has_textcat = False
    for eg in examples:
        has_textcat |= bool(eg.predicted.cats)
        emotions, labels = eg.predicted._.get(f"{prefix}emotions"), eg.predicted._.get(f"{prefix}emotion_labels")
        for emotion in (emotion for emotion in emotions if emotion in eg.reference.cats):
            probability = np.nan_to_num(emotions[emotion], nan=1 / len(emotions))
            rows.setdefault(emotion, []).append((eg.reference.cats[emotion] >= PRESENT, emotion in labels, probability))
    per_type, aucs = {}, {}
    for emotion, values in rows.items():
        gold, predicted, probabilities = map(np.array, zip(*values, strict=True))
        counts = {"tp": gold & predicted, "fp": ~gold & predicted, "fn": gold & ~predicted}
        per_type[emotion] = PRFScore(**{key: int(hits.sum()) for key, hits in counts.items()}).to_dict()
        if gold.any() and not gold.all():
            aucs[emotion] = float(roc_auc_score(gold, probabilities))
    result = {
        **{f"macro_{key}": _compute_mean(scores[key] for scores in per_type.values()) for key in "prf"},
        "macro_auc": _compute_mean(aucs.values()),
        "per_type": per_type or None,
        "auc_per_type": aucs or None,
    }
    # `spacy evaluate` prints tables only under textcat's keys, so use those too where they are free.
    tables = {} if has_textcat or not per_type else {"cats_f_per_type": per_type, "cats_auc_per_type": aucs}
    return {f"{prefix}emotions_{key}": value for key, value in result.items()} | tables


def score_moods(
    examples: Iterable[Example], *, prefix: str = "", exemplars: dict[str, str | None] | None = None, **kwargs: Any
) -> dict[str, Any]:
    """How often the top mood, and its pattern, is one of a post's tags. `exemplars` has each mood's."""
    exemplars = exemplars or {}
    moods, patterns = [], []
    for eg in examples:
        if tags := [tag for tag in get_present_tags(eg.reference.cats) if tag in exemplars]:
            moods.append(eg.predicted._.get(f"{prefix}mood") in tags)
            if any(exemplars.values()):  # a fit may have no patterns
                patterns.append(eg.predicted._.get(f"{prefix}mood_pattern") in [exemplars[tag] for tag in tags])
    return {f"{prefix}mood_acc": _compute_mean(moods), f"{prefix}mood_pattern_acc": _compute_mean(patterns)}


def _compute_mean(values: Iterable[float]) -> float | None:
    values = list(values)
    return float(np.mean(values)) if values else None


@registry.scorers("moodlex.anew_scorer.v1")
def make_anew_scorer() -> Callable[..., dict[str, Any]]:
    return score_norms


@registry.scorers("moodlex.ealda_scorer.v1")
def make_ealda_scorer() -> Callable[..., dict[str, Any]]:
    return score_emotions


@registry.scorers("moodlex.moods_scorer.v1")
def make_moods_scorer() -> Callable[..., dict[str, Any]]:
    return score_moods
