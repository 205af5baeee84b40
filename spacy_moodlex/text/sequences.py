"""Terms as the context network reads them: sentences of word ids."""

from typing import NamedTuple

import numpy as np

from spacy_moodlex.context.vocabulary import FIRST_WORD, KNOWN, NAME_HOMOGRAPH, PAUSE, TITLE, UNKNOWN
from spacy_moodlex.core.jit import in_place_kernel, subroutine
from spacy_moodlex.core.matches import CONTINUES, WORD
from spacy_moodlex.text import units
from spacy_moodlex.text.matching import Terms
from spacy_moodlex.text.units import CAPITALS, EMOJI, LEXICAL, STOP, TITLE_CASE

_PAUSE_TRAIT = units.PAUSE
_MAX_MARKS = 3  # of the "!" and "?" that end a sentence


class Sequences(NamedTuple):
    """Sentence `i` is `word_ids[offsets[i] : offsets[i + 1]]`."""

    word_ids: np.ndarray  # int32
    offsets: np.ndarray
    positions: np.ndarray  # int32: each unit's index in `word_ids`, or -1 for full stops, numbers, URLs and the like
    unit_offsets: np.ndarray  # the first unit of each sentence, and then the number of units


def build_sequences(terms: Terms, offsets: np.ndarray, kinds: np.ndarray) -> Sequences:
    """Convert the terms that matched a context model's words. `kinds` has each word's kind."""
    size = len(terms.entries)
    word_ids, positions = np.empty(size, np.int32), np.empty(size, np.int32)
    sentence_offsets, unit_offsets = np.empty(size + 1, np.int64), np.empty(size + 1, np.int64)
    n_words, n_offsets = _build_sequences(
        terms.entries, terms.flags, terms.traits, offsets, kinds, word_ids, sentence_offsets, positions, unit_offsets
    )
    return Sequences(word_ids[:n_words], sentence_offsets[:n_offsets], positions, unit_offsets[:n_offsets])


@subroutine
def _is_name(entries: np.ndarray, traits: np.ndarray, kinds: np.ndarray, start: int, index: int, end: int) -> bool:
    """Whether the capitalized word at `index` follows a title, or is a homograph that is used as a name."""
    previous = traits[index - 1] if index > start else 0
    if previous & TITLE_CASE and entries[index - 1] >= 0 and kinds[entries[index - 1]] & TITLE:
        is_ambiguous_title = kinds[entries[index - 1]] & NAME_HOMOGRAPH  # "Miss You" in a headline
        if not is_ambiguous_title or (index + 1 < end and _is_lower_case(traits[index + 1])):
            return True
    if not kinds[entries[index]] & NAME_HOMOGRAPH:
        return False
    if _is_lower_case(previous):
        return True
    if index + 1 == end or not traits[index + 1] & TITLE_CASE:
        return False
    is_before_name = entries[index + 1] < 0 or not kinds[entries[index + 1]] & KNOWN
    return is_before_name or (index + 2 < end and _is_lower_case(traits[index + 2]))


@subroutine
def _is_lower_case(traits: int) -> bool:
    return traits & (LEXICAL | TITLE_CASE | CAPITALS) == LEXICAL


@in_place_kernel
def _build_sequences(
    entries: np.ndarray,
    flags: np.ndarray,
    traits: np.ndarray,
    offsets: np.ndarray,
    kinds: np.ndarray,
    word_ids: np.ndarray,
    sentence_offsets: np.ndarray,
    positions: np.ndarray,
    unit_offsets: np.ndarray,
) -> tuple[int, int]:
    """Write the four arrays of `Sequences`, and return the lengths of `word_ids` and of the offsets."""
    size = n_sentences = 0
    for text in range(len(offsets) - 1):
        start, end = offsets[text], offsets[text + 1]
        is_open = has_ended = in_emoji = False
        n_marks = 0
        for i in range(start, end):
            if flags[i] & CONTINUES:
                positions[i] = positions[i - 1]
                continue
            entry, positions[i] = entries[i], -1
            word_id = FIRST_WORD + entry if entry >= 0 and kinds[entry] & KNOWN else UNKNOWN
            if flags[i] & WORD:
                if word_id != UNKNOWN and traits[i] & TITLE_CASE and _is_name(entries, traits, kinds, start, i, end):
                    word_id = UNKNOWN
                # A run of emoji is a sentence of its own, which no negator reaches.
                if has_ended or in_emoji != (traits[i] & EMOJI > 0):
                    is_open, has_ended, n_marks = False, False, 0
                in_emoji = traits[i] & EMOJI > 0
            elif traits[i] & STOP:
                has_ended, n_marks = True, n_marks + (word_id != UNKNOWN)
                if word_id == UNKNOWN or n_marks > _MAX_MARKS:
                    continue
            elif traits[i] & _PAUSE_TRAIT and is_open and not has_ended:
                word_id = PAUSE
            else:
                continue
            if not is_open:
                sentence_offsets[n_sentences], unit_offsets[n_sentences], is_open = size, i, True
                n_sentences += 1
            elif word_id < FIRST_WORD and word_ids[size - 1] == word_id:  # a name of two words reads as one of one
                positions[i] = size - 1
                continue
            word_ids[size], positions[i] = word_id, size
            size += 1
    sentence_offsets[n_sentences], unit_offsets[n_sentences] = size, len(entries)
    return size, n_sentences + 1
