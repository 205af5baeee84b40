"""A search for the aliases of targets as whole words. It reads characters, so "@united" and "737" can be aliases."""

import unicodedata
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import regex

from spacy_moodlex.core.jit import kernel
from spacy_moodlex.text.batch import TextBatch

_PLANE_SIZE = 1 << 16  # characters above the Basic Multilingual Plane are compared exactly, and end a word
_CODE_BITS = 21
_SPACE = ord(" ")
_SPACED_LETTER = regex.compile(
    r"[[\p{L}\p{M}\p{Nd}]--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}]]", regex.V1
)


class Mentions(NamedTuple):
    """Mention `i` is the characters `starts[i] : ends[i]` of the text `text_indices[i]`. All arrays are int64."""

    text_indices: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    alias_indices: np.ndarray


@cache
def _make_character_tables() -> tuple[np.ndarray, np.ndarray]:
    """Return each character's replacement without case and with case, and whether it continues a word."""
    characters = "".join(map(chr, range(_PLANE_SIZE)))
    cased = regex.sub(r"\s", " ", characters).replace("’", "'")
    replacements = np.array([[ord(character.lower()[0]) for character in cased], list(map(ord, cased))], np.int32)
    is_letter = np.zeros(_PLANE_SIZE, bool)
    for match in _SPACED_LETTER.finditer(characters):
        is_letter[match.start()] = True
    return replacements, is_letter


def fold_alias(alias: str, match_case: bool) -> str:
    """Return an alias in the form in which it is searched for."""
    table = _make_character_tables()[0][int(match_case)]
    codes = map(ord, " ".join(unicodedata.normalize("NFC", alias).split()))
    return "".join(chr(table[code] if code < _PLANE_SIZE else code) for code in codes)


class MentionFinder:
    """Finds the leftmost longest aliases. Any run of whitespace matches a space.

    Case is ignored, except in the aliases for which `is_case_sensitive` is true.
    """

    def __init__(self, aliases: Sequence[str], is_case_sensitive: Callable[[str], bool]) -> None:
        edges: dict[int, int] = {}  # from a node and a character to a child; the roots are 0, and 1 with case
        terminals = {}
        for index, alias in enumerate(aliases):
            node = int(is_case_sensitive(alias))
            for character in fold_alias(alias, bool(node)):
                node = edges.setdefault(node << _CODE_BITS | ord(character), len(edges) + 2)
            terminals[node] = index
        self._keys, self._children = np.array(sorted(edges.items()), np.int64).T.copy()
        self._alias_indices = np.full(len(edges) + 2, -1, np.int64)
        self._alias_indices[list(terminals)] = list(terminals.values())
        self._tables = _make_character_tables()

    def find_mentions(self, texts: TextBatch) -> Mentions:
        """Return the mentions in the order of the texts."""
        _, code_points, text_starts = texts.decode_characters()
        trie = self._keys, self._children, self._alias_indices
        return Mentions(*_find_mentions(code_points, text_starts, *trie, *self._tables).T.copy())


@kernel
def _find_mentions(
    code_points: np.ndarray,
    text_starts: np.ndarray,
    keys: np.ndarray,
    children: np.ndarray,
    alias_indices: np.ndarray,
    replacements: np.ndarray,
    is_letter: np.ndarray,
) -> np.ndarray:
    first_edges = np.searchsorted(keys, np.arange(len(alias_indices) + 1) << _CODE_BITS)
    root_children = np.zeros((2, _PLANE_SIZE), np.int32)  # most searches end at the first character
    for edge in range(first_edges[2]):
        root_children[keys[edge] >> _CODE_BITS, keys[edge] & (_PLANE_SIZE - 1)] = 1
    mentions = []
    for text in range(len(text_starts) - 1):
        start, text_end, follows_letter = text_starts[text], text_starts[text + 1], False
        while start < text_end:
            first = code_points[start]
            starts_with_letter = first < _PLANE_SIZE and is_letter[first]
            best_end, best_alias = start + 1, -1
            for root in range(0 if follows_letter and starts_with_letter else 2):
                if first < _PLANE_SIZE and not root_children[root, replacements[root, first]]:
                    continue
                node, previous = root, 0
                for i in range(start, text_end):
                    code = replacements[root, code_points[i]] if code_points[i] < _PLANE_SIZE else code_points[i]
                    if code == _SPACE == previous:
                        continue
                    edge, key, previous = first_edges[node], node << _CODE_BITS | code, code
                    while edge < first_edges[node + 1] and keys[edge] < key:
                        edge += 1
                    if edge == first_edges[node + 1] or keys[edge] != key:
                        break
                    node = children[edge]
                    if alias_indices[node] >= 0 and i + 1 >= best_end:
                        following = code_points[i + 1] if i + 1 < text_end else _SPACE
                        if not (max(code, following) < _PLANE_SIZE and is_letter[code] and is_letter[following]):
                            best_end, best_alias = i + 1, alias_indices[node]
            if best_alias >= 0:
                mentions.append((text, start - text_starts[text], best_end - text_starts[text], best_alias))
                starts_with_letter = False  # a mention ends at a word boundary
            start, follows_letter = best_end, starts_with_letter
    result = np.empty((len(mentions), 4), np.int64)
    for row, mention in enumerate(mentions):
        for column in range(4):
            result[row, column] = mention[column]
    return result
