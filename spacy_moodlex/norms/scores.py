"""The valence, arousal and dominance of texts, from the ratings of their words."""

from typing import NamedTuple

import numpy as np

from spacy_moodlex.core.jit import in_place_kernel, subroutine
from spacy_moodlex.core.matches import ENTRY, NEGATED, WORD
from spacy_moodlex.core.scale import DIMENSIONS, NEUTRAL

PLAIN_VALENCE = 5.3  # people rate words with no affect a little above neutral
SUMMARY = (*DIMENSIONS, "rated_words", "coverage")
N_VALUES = 4  # a unit's valence, arousal, dominance and weight


class RuleSettings(NamedTuple):
    negation: float = -0.5  # multiplies a negated word's distance from neutral; half as much if it is below
    modifier: float = 0.5  # the power to which a modifier's emphasis acts on that distance
    focus: float = 1.0  # a word weighs (its distance from PLAIN_VALENCE + 0.5) to this power


PRESETS = {"default": RuleSettings(), "paper": RuleSettings(focus=0.0)}


@subroutine
def _scale_rating(rating: float, factor: float) -> float:
    """Multiply a rating's distance from neutral by `factor`, saturating at the ends of the scale."""
    distance = abs(rating - NEUTRAL) / 4
    return NEUTRAL + (rating - NEUTRAL) * factor / (1 + distance * max(factor - 1, 0.0))


def compute_entry_weights(ratings: np.ndarray, focus: float) -> np.ndarray:
    """Each entry's weight in a text's mean: near-neutral words would otherwise dominate."""
    return ((np.abs(ratings[:, 0].astype(float) - PLAIN_VALENCE) + 0.5) ** focus).astype(np.float32)


def compute_unit_ratings(
    ratings: np.ndarray,
    weight: np.ndarray,
    entries: np.ndarray,
    flags: np.ndarray,
    emphasis: np.ndarray,
    negation: float,
    modifier: float,
) -> np.ndarray:
    """Return each unit's values under the rules for negation and emphasis."""
    values = np.zeros((len(entries), N_VALUES), np.float32)
    _apply_rules(ratings, weight, entries, flags, emphasis, negation, modifier, values)
    return values


@in_place_kernel
def _apply_rules(
    ratings: np.ndarray,
    weight: np.ndarray,
    entries: np.ndarray,
    flags: np.ndarray,
    emphasis: np.ndarray,
    negation: float,
    modifier: float,
    values: np.ndarray,
) -> None:
    for i, entry in enumerate(entries):
        if entry < 0:
            continue
        valence, arousal, dominance = ratings[entry, 0], ratings[entry, 1], ratings[entry, 2]
        if emphasis[i] != 1:
            factor = emphasis[i] ** modifier
            valence, dominance = _scale_rating(valence, factor), _scale_rating(dominance, factor)
        if flags[i] & NEGATED:
            factor = negation if valence > NEUTRAL else negation / 2  # "not bad" is milder than "not good"
            valence, dominance = _scale_rating(valence, factor), _scale_rating(dominance, factor)
        values[i, 0] = valence
        values[i, 1] = arousal
        values[i, 2] = dominance
        values[i, 3] = weight[entry]


@in_place_kernel
def add_stress(values: np.ndarray, stress: np.ndarray) -> None:
    """Move each unit's arousal the share s / (1 + s) of the way to the top of the scale."""
    for i in range(len(values)):
        values[i, 1] += (9 - values[i, 1]) * stress[i] / (1 + stress[i])


def aggregate_ratings(values: np.ndarray, flags: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """The `SUMMARY` of each run of units. The scores are weighted means, so repeating a text changes nothing."""
    summaries = np.zeros((len(offsets) - 1, len(SUMMARY)))
    _aggregate_ratings(values, flags, offsets, summaries)
    return summaries


@in_place_kernel
def _aggregate_ratings(values: np.ndarray, flags: np.ndarray, offsets: np.ndarray, summaries: np.ndarray) -> None:
    for text in range(len(summaries)):
        start, end = np.uint64(offsets[text]), np.uint64(offsets[text + 1])
        for k in range(3):
            total = weight = 0.0
            for i in range(start, end):
                is_rated = (flags[i] & ENTRY != 0) & ~np.isnan(values[i, k])
                term, term_weight = np.float64(values[i, k]) * values[i, 3], values[i, 3]
                total += term if is_rated else 0.0
                weight += term_weight if is_rated else 0.0
            summaries[text, k] = np.rint(total / weight * 1e6) / 1e6  # the ratings hold no more digits
        n_words = n_rated = 0
        for i in range(start, end):
            n_words += flags[i] & (WORD | ENTRY) != 0
            n_rated += flags[i] & ENTRY != 0
        summaries[text, 3] = n_rated
        summaries[text, 4] = np.float64(n_rated) / n_words
