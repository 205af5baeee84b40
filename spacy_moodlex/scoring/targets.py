"""The scores around a mention: its text's other terms, weighted by their distance and the boundaries in between."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from spacy_moodlex.core.jit import kernel
from spacy_moodlex.core.matches import ENTRY
from spacy_moodlex.data.loader import load_json
from spacy_moodlex.scoring.terms import Aggregator
from spacy_moodlex.text.mentions import Mentions
from spacy_moodlex.text.scanner import CHECKSUM, END, START, TRAITS, compute_checksum
from spacy_moodlex.text.units import EMOJI, LEXICAL, PAUSE, STOP

WINDOW = 40  # the units on each side of a mention that can count

# Anger and disgust judge someone, whereas fear and sadness often describe a victim. A term's rating is weighted by
# the exponential of its emotions' shares times these values.
_DIRECTEDNESS = {"anger": 0.6, "disgust": 0.6, "fear": -1.25, "sadness": -1.25}
_SHARE_SMOOTHING = 0.3  # so that a term with little emotion keeps its weight


class Decay(NamedTuple):
    """A term `d` words from a mention has the weight (1 + d) ** -exponent, times a factor for each boundary between.

    The values were fitted on the "dev" half of projects/benchmarks/scripts/targets.py, except
    `sentence_factor`: its texts are mostly single sentences.
    """

    left_exponent: float = 1.0
    right_exponent: float = 0.45
    right_factor: float = 0.55
    pause_factor: float = 0.55
    sentence_factor: float = 0.2
    contrast_factor: float = 0.25


class Terms(NamedTuple):
    """One scorer's result, for each unit of the scan that `Neighborhoods` was made from."""

    flags: np.ndarray
    values: np.ndarray


class Neighborhoods(NamedTuple):
    """Mention `i` has the weights `weights[offsets[i] : offsets[i + 1]]` for the same range of `unit_indices`."""

    unit_indices: np.ndarray
    weights: np.ndarray
    offsets: np.ndarray


DEFAULT_DECAY = Decay()


@cache
def _load_contrast_checksums(language: str) -> np.ndarray:
    """Return the checksums of words such as "but". Unlike form ids, they are the same in every scan."""
    words = load_json(language, "targets").get("contrast_words", [])
    return np.array([compute_checksum(form) for word in words for form in {word, word.title(), word.upper()}], np.int32)


def find_neighborhoods(
    units: np.ndarray, offsets: np.ndarray, mentions: Mentions, language: str, decay: Decay = DEFAULT_DECAY
) -> Neighborhoods:
    """Weight the units of a scan around each mention. The mention's own units are left out."""
    distances = np.arange(1.0, WINDOW + 2)
    distance_weights = np.stack(
        [distances**-decay.left_exponent, decay.right_factor * distances**-decay.right_exponent]
    )
    ranges = mentions.text_indices, mentions.starts, mentions.ends
    factors = decay.pause_factor, decay.sentence_factor, decay.contrast_factor
    contrasts = _load_contrast_checksums(language)
    return Neighborhoods(*_weight_units(units, offsets, *ranges, distance_weights, *factors, contrasts))


def align_terms(
    units: np.ndarray, offsets: np.ndarray, starts: np.ndarray, term_offsets: np.ndarray, terms: Terms
) -> Terms:
    """Move the entries of another segmentation of the same texts, which begin at `starts`, to the rows of `units`."""

    def make_keys(positions: np.ndarray, bounds: np.ndarray) -> np.ndarray:
        return np.repeat(np.arange(len(bounds) - 1), np.diff(bounds)) << 32 | positions

    is_entry = terms.flags & ENTRY > 0
    rows = np.searchsorted(make_keys(units[:, END], offsets), make_keys(starts, term_offsets)[is_entry], "right")
    flags, values = np.zeros(len(units) + 1, np.uint8), np.zeros((len(units) + 1, terms.values.shape[1]), np.float32)
    flags[rows], values[rows] = terms.flags[is_entry], terms.values[is_entry]
    return Terms(flags[:-1], values[:-1])


def weight_by_directedness(ratings: Terms, counts: np.ndarray, emotions: Sequence[str]) -> Terms:
    """Reweight each unit's ratings by whether its `counts` of `emotions` are directed at a target."""
    coefficients = np.array([[_DIRECTEDNESS.get(emotion, 0), 1] for emotion in emotions], np.float32)
    exponents, totals = (counts[:, : len(emotions)] @ coefficients).T
    values = ratings.values.copy()
    values[:, -1] *= np.exp(exponents / (totals + _SHARE_SMOOTHING))
    return Terms(ratings.flags, values)


def summarize_neighborhoods(neighborhoods: Neighborhoods, aggregator: Aggregator, terms: Terms) -> np.ndarray:
    """Return the aggregator's summary of each mention's weighted terms."""
    return aggregator.aggregate_runs(*_gather_terms(*neighborhoods, *terms, aggregator.first_weighted_column))


@kernel
def _weight_units(
    units: np.ndarray,
    offsets: np.ndarray,
    text_indices: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    distance_weights: np.ndarray,
    pause_factor: float,
    sentence_factor: float,
    contrast_factor: float,
    contrasts: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    unit_indices = np.empty(2 * WINDOW * len(starts), np.int32)
    weights, weight_offsets = np.empty(len(unit_indices), np.float32), np.zeros(len(starts) + 1, np.int64)
    size = 0
    for mention, text in enumerate(text_indices):
        low, high = offsets[text], offsets[text + 1]
        first = last = low + np.searchsorted(units[low:high, END], starts[mention], "right")
        while last < high and units[last, START] < ends[mention]:
            last += 1
        for side, (start, stop, step) in enumerate(
            ((first - 1, max(first - WINDOW, low) - 1, -1), (last, min(last + WINDOW, high), 1))
        ):
            factor, distance, follows_stop = 1.0, 0, False
            for i in range(start, stop, step):
                unit_indices[size], weights[size] = i, factor * distance_weights[side, distance]
                size += 1
                traits = units[i, TRAITS]
                distance += traits & (LEXICAL | EMOJI) != 0
                if traits & STOP and not follows_stop:  # "?!" is one boundary
                    factor *= sentence_factor
                elif traits & PAUSE:
                    factor *= pause_factor
                for checksum in contrasts:
                    if checksum == units[i, CHECKSUM]:
                        factor *= contrast_factor
                follows_stop = traits & STOP != 0
        weight_offsets[mention + 1] = size
    return unit_indices[:size], weights[:size], weight_offsets


@kernel
def _gather_terms(
    unit_indices: np.ndarray,
    weights: np.ndarray,
    offsets: np.ndarray,
    flags: np.ndarray,
    values: np.ndarray,
    first_weighted_column: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Copy the entries of each neighborhood, with their values from `first_weighted_column` on times their weights."""
    gathered, term_offsets = np.empty((len(weights), values.shape[1]), np.float32), np.zeros(len(offsets), np.int64)
    size = 0
    for mention in range(len(offsets) - 1):
        for i in range(offsets[mention], offsets[mention + 1]):
            if flags[unit_indices[i]] & ENTRY:
                for k in range(values.shape[1]):
                    gathered[size, k] = values[unit_indices[i], k] * (weights[i] if k >= first_weighted_column else 1)
                size += 1
        term_offsets[mention + 1] = size
    return gathered[:size], np.full(size, ENTRY, np.uint8), term_offsets
