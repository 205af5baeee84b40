"""Kernels over units: phrase matching, and the cue rules for negation, emphasis and stress."""

from typing import NamedTuple

import numpy as np

from spacy_moodlex.core.jit import in_place_kernel, kernel
from spacy_moodlex.core.matches import CONTINUES, ENTRY, NEGATED, WORD
from spacy_moodlex.text.scanner import FORM, TRAITS
from spacy_moodlex.text.units import (
    CAPITALS,
    CLOSES_HASHTAG,
    ELONGATED,
    EMOJI,
    EXCLAMATION,
    LEXICAL,
    OPENS_HASHTAG,
    PAUSE,
    STOP,
)

# The columns of a form: its entry or -1, and its node in the trie of phrases and cues, or 0.
FORM_ENTRY, FORM_NODE = range(2)
# The columns of a node: its entry or -1, its roles, and its range of edges. An edge is (word's node, child).
NODE_ENTRY, ROLES, FIRST_EDGE, N_EDGES = range(4)
NEGATOR, CLAUSE_WORD, MODIFIER, FUNCTION_WORD, TRAILING_NEGATOR = 1, 2, 4, 8, 16
_CUE_ROLES = NEGATOR | MODIFIER | FUNCTION_WORD | TRAILING_NEGATOR

_MAX_EXCLAMATIONS = 3
_MAX_EMPHASIS = 3.0


class Terms(NamedTuple):
    """Units grouped into terms: a term is one unit, or the units of a phrase. Each array has an item for each unit."""

    entries: np.ndarray  # int32: the term's row in the table, or -1
    flags: np.ndarray  # uint8: WORD and ENTRY on a term's first unit, CONTINUES on the others
    nodes: np.ndarray  # int32: the term's node in the trie, or 0
    traits: np.ndarray  # int32: the union of the traits of the term's units


@in_place_kernel
def match_phrases(
    units: np.ndarray,
    offsets: np.ndarray,
    forms: np.ndarray,
    nodes: np.ndarray,
    edges: np.ndarray,
    entries: np.ndarray,
    flags: np.ndarray,
    term_nodes: np.ndarray,
    term_traits: np.ndarray,
) -> None:
    """Write the four arrays of `Terms`, taking the leftmost longest entry or cue at each position."""
    for text in range(len(offsets) - 1):
        start, text_end = offsets[text], offsets[text + 1]
        while start < text_end:
            node = current = forms[units[start, FORM], FORM_NODE]
            end = start + 1
            for i in range(start + 1, text_end):
                word = forms[units[i, FORM], FORM_NODE]
                low, size = nodes[current, FIRST_EDGE], nodes[current, N_EDGES]
                if size * word == 0:
                    break
                while size > 1:
                    low += (edges[low + size // 2, 0] <= word) * (size // 2)
                    size -= size // 2
                if edges[low, 0] != word:
                    break
                current = edges[low, 1]
                if nodes[current, NODE_ENTRY] >= 0 or nodes[current, ROLES]:
                    node, end = current, i + 1
            entry = nodes[node, NODE_ENTRY] if end > start + 1 else forms[units[start, FORM], FORM_ENTRY]
            traits = units[start, TRAITS]
            for i in range(start + 1, end):
                traits |= units[i, TRAITS] & ~OPENS_HASHTAG
            entries[start], term_nodes[start], term_traits[start] = entry, node, traits
            flags[start] = WORD * (traits & (LEXICAL | EMOJI) != 0) | ENTRY * (entry >= 0)
            for i in range(start + 1, end):
                entries[i], flags[i], term_nodes[i], term_traits[i] = entry, CONTINUES, node, traits
            start = end


@kernel
def _negate_preceding(
    flags: np.ndarray, term_nodes: np.ndarray, traits: np.ndarray, nodes: np.ndarray, start: int, index: int, end: int
) -> None:
    """Apply the trailing negator at `index`. One that can also lead does so where content follows in its clause."""
    remaining_scope = 1
    if nodes[term_nodes[index], ROLES] & NEGATOR:
        remaining_scope = 2
        for i in range(index + 1, end):
            if traits[i] & (PAUSE | STOP | EMOJI) or nodes[term_nodes[i], ROLES] & CLAUSE_WORD:
                break
            if traits[i] & LEXICAL and not nodes[term_nodes[i], ROLES] & _CUE_ROLES:
                return
    for i in range(index - 1, start - 1, -1):
        roles = nodes[term_nodes[i], ROLES]
        if not remaining_scope or traits[i] & (PAUSE | STOP | EMOJI) or roles & CLAUSE_WORD:
            break
        if traits[i] & LEXICAL and not roles & _CUE_ROLES:
            flags[i] |= NEGATED
            remaining_scope -= not flags[i] & CONTINUES


@kernel
def apply_cues(
    entries: np.ndarray,
    flags: np.ndarray,
    term_nodes: np.ndarray,
    term_traits: np.ndarray,
    offsets: np.ndarray,
    nodes: np.ndarray,
    strengths: np.ndarray,
    scope: float,
) -> np.ndarray:
    """Set the NEGATED flags, and return each unit's emphasis. `strengths` has each modifier's strength, by node."""
    emphasis = np.empty(len(entries), np.float32)
    for text in range(len(offsets) - 1):
        remaining_scope = 0.0  # content words left in the scope of the last negator
        strength, modifier_start = 1.0, offsets[text]  # of the pending modifiers
        after_cue, negated = False, 0
        for i in range(offsets[text], offsets[text + 1]):
            if flags[i] & CONTINUES:
                flags[i] |= negated
                emphasis[i] = emphasis[i - 1]
                modifier_start += modifier_start == i
                continue
            roles, traits = nodes[term_nodes[i], ROLES], term_traits[i]
            if traits & (PAUSE | STOP | EMOJI) or roles & CLAUSE_WORD or (traits & OPENS_HASHTAG and not after_cue):
                remaining_scope, strength, modifier_start = 0.0, 1.0, i
            negated = NEGATED if remaining_scope > 0 and traits & LEXICAL and not roles & NEGATOR else 0
            is_content = not roles & _CUE_ROLES
            flags[i] |= negated
            emphasis[i] = min(strength, _MAX_EMPHASIS) if is_content else 1.0

            if roles & TRAILING_NEGATOR:
                _negate_preceding(flags, term_nodes, term_traits, nodes, offsets[text], i, offsets[text + 1])
            if roles & NEGATOR:
                remaining_scope = scope
            elif roles & MODIFIER:
                if not negated:  # "not very happy" is no stronger than "not happy"
                    strength *= strengths[term_nodes[i]]
            else:
                if is_content and entries[i] >= 0:
                    for j in range(modifier_start, i):  # in "terribly happy", "terribly" is not an entry
                        entries[j] = -1
                        flags[j] &= ~ENTRY
                if is_content and traits & LEXICAL:
                    remaining_scope -= 1
                strength, modifier_start = 1.0, i + 1
            if traits & CLOSES_HASHTAG and is_content:
                remaining_scope = 0.0
            after_cue = roles & (NEGATOR | MODIFIER) != 0
    return emphasis


@in_place_kernel
def compute_stress(
    flags: np.ndarray,
    traits: np.ndarray,
    offsets: np.ndarray,
    capitals: float,
    elongation: float,
    exclamation: float,
    stress: np.ndarray,
) -> None:
    """Write each unit's `stress`: the sum of the weights of its capitals, its elongation and its sentence's "!"."""
    for text in range(len(offsets) - 1):
        sentence_start, sentence_ended, n_exclamations = offsets[text], False, 0
        for i in range(offsets[text], offsets[text + 1]):
            stress[i] = (capitals if traits[i] & CAPITALS else 0.0) + (elongation if traits[i] & ELONGATED else 0.0)
            if flags[i] & CONTINUES:
                continue
            if traits[i] & LEXICAL and sentence_ended:
                sentence_start, sentence_ended, n_exclamations = i, False, 0
            sentence_ended |= traits[i] & STOP != 0
            if traits[i] & EXCLAMATION and n_exclamations < _MAX_EXCLAMATIONS:
                n_exclamations += 1
                for j in range(sentence_start, i):
                    stress[j] += exclamation / n_exclamations
