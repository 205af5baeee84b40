"""Dictionary lookups: lemmas, standard spellings and hashtag segmentation."""

import itertools
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import Any, Self

import numpy as np
lazy import simplemma
lazy from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

from spacy_moodlex.data.loader import load_json, load_tables

_REPEATS = re.compile(r"([^\W\d])\1{2,}|([^\W\d])\2$")
_LAUGHTER = re.compile(r"([^\W\d]{2})\1{2,}\w?$")
_MAX_REPEATS = 4  # the spellings tried double with each
_MAX_WORD = 40
_WORD_COST = 4.0  # on top of a word's log rank, so that a few long words beat many short ones
_MAX_SHORT_RANK = (100, 400, 8000)  # rare words of one, two and three letters would fit anywhere
_MAX_MASKABLE_VALENCE, _MAX_MASKABLE_RANK = 4.0, 20_000


@dataclass(frozen=True, repr=False)
class Spelling:
    """What segmentation needs to know of a language. It is saved with a pipeline, because it affects the scores."""

    words: str = ""  # one a line, most frequent first
    maskable_words: str = ""  # likewise: the unpleasant words that asterisks may stand for
    inflection_endings: tuple[str, ...] = ()  # if any, an unlisted word without one of them is not lemmatized
    abbreviations: tuple[str, ...] = ()  # in lower case; their full stop does not end a sentence
    character_map: tuple[tuple[str, str], ...] = ()  # applied before lower-casing, such as "I" to "ı" in Turkish
    is_unspaced: bool = False  # whether runs of Han and kana are segmented into `words`
    repairs_layout: bool = True  # whether hard wraps, garbled UTF-8, line-break markup and placeholders are resolved

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        """Read the keys of a language's spelling.json, which are also the saved keys."""
        return cls(
            words=data.get("words", ""),
            maskable_words=data.get("maskable_words", ""),
            inflection_endings=tuple(data.get("inflection_endings", ())),
            abbreviations=tuple(data.get("abbreviations", ())),
            character_map=tuple(data.get("character_map", {}).items()),
            is_unspaced=data.get("is_unspaced", False),
            repairs_layout=data.get("repairs_layout", True),
        )

    def to_dict(self) -> dict[str, Any]:
        return {
            "words": self.words,
            "maskable_words": self.maskable_words,
            "inflection_endings": self.inflection_endings,
            "abbreviations": self.abbreviations,
            "character_map": dict(self.character_map),
            "is_unspaced": self.is_unspaced,
            "repairs_layout": self.repairs_layout,
        }


@cache
def load_spelling(language: str) -> Spelling:
    """Load the bundled spelling of a language; its word lists are empty if it has no tables."""
    data = load_json(language, "spelling")
    if tables := load_tables(language):
        maskable_rows = np.flatnonzero(tables.norms[:_MAX_MASKABLE_RANK, 0] < _MAX_MASKABLE_VALENCE)
        data |= {"words": "\n".join(tables.words), "maskable_words": "\n".join(tables.words[i] for i in maskable_rows)}
    return Spelling.from_dict(data)


class Dictionary:
    """Finds lemmas, standard spellings and the words of a hashtag."""

    def __init__(self, language: str, spelling: Spelling) -> None:
        self.language, self.spelling = language, spelling
        self._character_map = str.maketrans(dict(spelling.character_map))
        self.lemmatize = lru_cache(maxsize=1 << 16)(self._lemmatize_word)

    @cached_property
    def _ranks(self) -> dict[str, int]:
        return dict(zip(self.spelling.words.split("\n"), itertools.count(1))) if self.spelling.words else {}

    @cached_property
    def _has_lemmas(self) -> bool:
        return self.language in SUPPORTED_LANGUAGES

    def fold_case(self, word: str) -> str:
        """Return a word in lower case, by the language's rules."""
        if self._character_map:
            word = word.translate(self._character_map)
        return word.lower().replace("i\u0307", "i")  # as "İ" lowers

    def _lemmatize_word(self, word: str) -> str:
        # Common irregular forms are listed words, so most names and typos do not load the lemmatizer.
        endings = self.spelling.inflection_endings
        uninflected = endings and word not in self._ranks and not word.endswith(endings)
        if uninflected or not (word.isalpha() and len(word) <= _MAX_WORD and self._has_lemmas):
            return word
        return self.fold_case(simplemma.lemmatize(word, self.language))

    def _get_rank(self, word: str) -> float:
        """Return a word's frequency rank (1 where ranks are unavailable), or infinity for an unknown word."""
        if self._ranks or not self._has_lemmas:
            return self._ranks.get(word, math.inf)
        return 1 if simplemma.is_known(word, self.language) else math.inf

    def is_word(self, word: str) -> bool:
        return self._get_rank(word) < math.inf

    def is_any_known_form(self, word: str) -> bool:
        """Whether the word list or the lemmatizer's larger dictionary has `word`."""
        return self.is_word(word) or (self._has_lemmas and simplemma.is_known(word, self.language))

    @property
    def is_empty(self) -> bool:
        return not (self._ranks or self._has_lemmas)

    def remove_elongation(self, word: str) -> str:
        """The usual spelling of a lower-case word: "good" for "gooood"."""
        if laughter := _LAUGHTER.match(word):
            return laughter[1] * 2
        runs = list(itertools.islice(_REPEATS.finditer(word), _MAX_REPEATS))
        if not runs:
            return word
        tripled = bool(runs[0][1])
        if not tripled and self.is_word(word):
            return word
        spellings = [word]
        for lengths in itertools.product((2, 1), repeat=len(runs)):
            spelling = word
            for run, length in zip(reversed(runs), lengths, strict=True):
                spelling = spelling[: run.start() + length] + spelling[run.end() :]
            spellings.append(spelling)
        best = min(spellings, key=self._get_rank)
        return best if self.is_word(best) or not tripled else spellings[-1]

    def resolve_compound(self, word: str) -> str | None:
        """Return the dictionary word for a lower-case spelling with a hyphen or asterisks, or None."""
        if "*" in word:
            match = re.search(f"^{word.replace('*', '[a-z]')}$", self.spelling.maskable_words, re.MULTILINE)
            return match[0] if match else None
        return joined if self.is_word(joined := word.replace("-", "")) else None

    def segment_hashtag(self, run: str) -> list[str]:
        """The likeliest words in a lower-case run of letters: "so", "happy" for "sohappy"."""
        if len(run) > _MAX_WORD or not self._ranks or self.is_word(self.remove_elongation(run)):
            return [run]
        best: list[tuple[float, list[str]]] = [(0.0, [])]
        for end in range(1, len(run) + 1):
            cost, start = min((best[start][0] + self._compute_cost(run[start:end]), start) for start in range(end))
            best.append((cost, [*best[start][1], run[start:end]]))
        return best[-1][1] if best[-1][0] < math.inf else [run]

    def _compute_cost(self, word: str) -> float:
        rank = self._get_rank(word)
        too_rare = len(word) <= len(_MAX_SHORT_RANK) and rank > _MAX_SHORT_RANK[len(word) - 1]
        return math.inf if too_rare else _WORD_COST + math.log(rank)
