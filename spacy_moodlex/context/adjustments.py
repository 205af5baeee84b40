"""How the network's outputs modify the rows of a table.

A *native* term has a row that the network was trained on, or a fit of that row, and takes all the outputs. Any other
term keeps its row, and takes only a weight and a reversal.
"""

from typing import NamedTuple

import numpy as np

from spacy_moodlex.context.vocabulary import FIRST_WORD, UNKNOWN
from spacy_moodlex.core.jit import in_place_kernel
from spacy_moodlex.core.matches import CONTINUES, ENTRY, NEGATED, WORD
from spacy_moodlex.core.scale import NEUTRAL

# The columns of the outputs, after one for each of the six emotions. Those up to TABLE_WEIGHT are log factors.
NO_EMOTION, RATING_WEIGHT, TABLE_WEIGHT, VALENCE_GAIN, VALENCE_SHIFT, AROUSAL_SHIFT, REVERSAL = range(6, 13)
# What an entry is to the network, where it is not the id of a native word.
FOREIGN, NO_ENTRY = -1, -2

NEUTRAL_WEIGHT = 0.25  # of the rest of a row as evidence against emotion: a row that sums to 0.2 is then undecided
MIN_EVIDENCE = 0.01  # added to each emotion before its factor, so that context can imply an emotion that a row lacks
SENTENCE_BALANCE = 0.9  # from 0, where a sentence weighs as much as its evidence, to 1, where all weigh the same
# The shares of the network's changes that apply. The whole changes fit the training corpora, but others less well.
VALENCE_TRUST, AROUSAL_TRUST = 0.75, 0.4
ROW_WEIGHT = 1.0  # of a native row itself, beside the network's counts: the two err differently
ADAPTATION_WEIGHT = 3.0  # of what a fit added to a native row


class UnitContext(NamedTuple):
    """The network's result for the units of a scan, as one table's entries see it."""

    native_rows: np.ndarray  # each unit's row among the model's words, or -1 if its term is not native
    output_rows: np.ndarray  # each unit's row in the next two
    outputs: np.ndarray
    factors: np.ndarray  # exp(outputs)
    sentence_offsets: np.ndarray  # in units


@in_place_kernel
def resolve_terms(
    table_entries: np.ndarray,
    table_flags: np.ndarray,
    native_ids: np.ndarray,
    word_ids: np.ndarray,
    positions: np.ndarray,
    position_rows: np.ndarray,
    outputs: np.ndarray,
    entries: np.ndarray,
    flags: np.ndarray,
    native_rows: np.ndarray,
    output_rows: np.ndarray,
) -> None:
    """Write the entries and the flags with the network's reversals and without names, and two arrays of `UnitContext`.

    `native_ids` has each entry's word id, FOREIGN or NO_ENTRY.
    """
    for i, entry in enumerate(table_entries):
        if table_flags[i] & CONTINUES:
            entries[i], native_rows[i], output_rows[i] = entries[i - 1], native_rows[i - 1], output_rows[i - 1]
            flags[i] = CONTINUES | flags[i - 1] & NEGATED
            continue
        word_id, row = (word_ids[positions[i]], position_rows[positions[i]]) if positions[i] >= 0 else (UNKNOWN, 0)
        native_id = native_ids[entry] if entry >= 0 else NO_ENTRY
        is_entry = native_id == FOREIGN or (native_id >= 0 and word_id != UNKNOWN)
        is_word = table_flags[i] & WORD
        entries[i], output_rows[i] = entry if is_entry else -1, row
        native_rows[i] = word_id - FIRST_WORD if native_id == word_id else -1
        flags[i] = is_word | ENTRY * is_entry | NEGATED * (is_word and outputs[row, REVERSAL] > 0)


@in_place_kernel
def adjust_ratings(
    values: np.ndarray,
    ratings: np.ndarray,
    general_ratings: np.ndarray,
    entries: np.ndarray,
    native_rows: np.ndarray,
    output_rows: np.ndarray,
    outputs: np.ndarray,
    factors: np.ndarray,
) -> None:
    """Multiply each unit's weight in `values`, and adjust a native unit's valence and arousal."""
    for i, entry in enumerate(entries):
        row = output_rows[i]
        if native_rows[i] >= 0:
            general = general_ratings[native_rows[i], 0]
            distance = (general - NEUTRAL) * (1 + outputs[row, VALENCE_GAIN]) + outputs[row, VALENCE_SHIFT]
            distance += (ratings[entry, 0] - general) * (-0.5 if outputs[row, REVERSAL] > 0 else 1)  # a tuned row
            values[i, 0] = min(max(values[i, 0] + VALENCE_TRUST * (NEUTRAL + distance - values[i, 0]), 1), 9)
            values[i, 1] = min(max(ratings[entry, 1] + AROUSAL_TRUST * outputs[row, AROUSAL_SHIFT], 1), 9)
        values[i, 3] *= factors[row, RATING_WEIGHT if native_rows[i] >= 0 else TABLE_WEIGHT]


@in_place_kernel
def compute_evidence(
    probabilities: np.ndarray,
    direct_mass: np.ndarray,
    general_probabilities: np.ndarray,
    general_columns: np.ndarray,
    entries: np.ndarray,
    flags: np.ndarray,
    emphasis: np.ndarray,
    native_rows: np.ndarray,
    output_rows: np.ndarray,
    outputs: np.ndarray,
    factors: np.ndarray,
    values: np.ndarray,
) -> None:
    """Fill the zeroed `values` with each unit's count of each emotion, then its evidence for and against any emotion.

    What a fit learned by co-occurrence adds to the counts, but is no evidence: only `direct_mass` is.
    """
    n_emotions = probabilities.shape[1]
    for i, entry in enumerate(entries):
        if entry < 0:
            continue
        row, native_row = output_rows[i], native_rows[i]
        table_weight = factors[row, TABLE_WEIGHT]
        weight = 0.0 if flags[i] & NEGATED else emphasis[i] * table_weight
        mass = evidence = 0.0
        if native_row < 0:
            for k in range(n_emotions):
                values[i, k] = weight * probabilities[entry, k]
                mass += probabilities[entry, k]
            values[i, n_emotions] = weight * min(mass, direct_mass[entry])
            values[i, n_emotions + 1] = NEUTRAL_WEIGHT * table_weight * max(1 - mass * (weight > 0), 0)
            continue
        for k, column in enumerate(general_columns):
            general, fitted = general_probabilities[native_row, column], probabilities[entry, k]
            count = (min(general, fitted) + MIN_EVIDENCE) * factors[row, column]
            values[i, k] = count + weight * (
                ROW_WEIGHT * min(general, fitted) + ADAPTATION_WEIGHT * max(fitted - general, 0)
            )
            evidence += count
            mass += general
        values[i, n_emotions] = evidence + weight * max(direct_mass[entry] - mass, 0)
        values[i, n_emotions + 1] = (NEUTRAL_WEIGHT * max(1 - mass, 0) + MIN_EVIDENCE) * factors[row, NO_EMOTION]


@in_place_kernel
def balance_sentences(values: np.ndarray, flags: np.ndarray, sentence_offsets: np.ndarray, alpha_sum: float) -> None:
    """Scale the result of `compute_evidence` so that sentences weigh more alike.

    Otherwise the emotions that people state most strongly would gain in long texts, merely by outweighing the others.
    """
    for sentence in range(len(sentence_offsets) - 1):
        start, end, total = sentence_offsets[sentence], sentence_offsets[sentence + 1], 1e-6
        for i in range(start, end):
            if flags[i] & ENTRY:
                total += alpha_sum * values[i, -1]
                for k in range(values.shape[1] - 2):
                    total += values[i, k]
        scale = np.float32(total**-SENTENCE_BALANCE)
        for i in range(start, end):
            for k in range(values.shape[1]):
                values[i, k] *= scale
