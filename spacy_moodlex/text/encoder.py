"""The entry point of the text layer: texts to units, matches and encoded corpora."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any, Literal

import numpy as np

from spacy_moodlex.core import matches
from spacy_moodlex.core.corpus import NEGATED, EncodedCorpus
from spacy_moodlex.data.loader import load_json
from spacy_moodlex.text.batch import Text, TextBatch
from spacy_moodlex.text.cues import Cues
from spacy_moodlex.text.matcher import Matcher
from spacy_moodlex.text.scanner import FORM, TRAITS, Scan, Scanner
from spacy_moodlex.text.spelling import Dictionary, Spelling, load_spelling
from spacy_moodlex.text.units import NaturalSegmenter, StemSegmenter, Unit, split_plain_words
from spacy_moodlex.text.word_boundaries import WordSplitter
lazy from spacy_moodlex.text.casing import count_cases

type Style = Literal["natural", "plain", "stems"]

_MAX_PHRASE_UNITS = 12


class TextEncoder:
    """Segments and normalizes texts. Use `get_shared_encoder`, so that equal encoders share their caches.

    The style "natural" uses `cues` and `spelling`. The papers' styles do not: "plain" takes lower-case words, and
    "stems" takes Snowball stems without the stop words in `cues.function_words`.
    """

    def __init__(self, language: str, style: Style, cues: Cues, spelling: Spelling) -> None:
        self.language, self.style, self.cues, self.spelling = language, style, cues, spelling
        self.lemmatize: Callable[[str], str] = str
        self.last_scan: tuple[object, Scan] | None = None  # with a key of its Docs, for the next component
        self._segment: Callable[[str], list[Unit]]
        if style == "natural":
            dictionary = Dictionary(language, spelling)
            negators = " ".join(cues.negators).lower().replace("’", "'").split()
            self._segment, self.lemmatize = NaturalSegmenter(dictionary, cues.clitics, negators), dictionary.lemmatize
        else:
            self._segment = split_plain_words if style == "plain" else StemSegmenter(language, cues.function_words)
        splitter = WordSplitter(spelling.words, dict(spelling.character_map)) if spelling.is_unspaced else None
        self._scanner = Scanner(self._segment, splitter, unwraps_lines=style == "natural" and spelling.repairs_layout)
        self._get_phrase_matcher = lru_cache(maxsize=2)(self._make_phrase_matcher)

    def __reduce__(self) -> tuple[Any, ...]:
        return get_shared_encoder, (self.language, self.style, self.cues, self.spelling)

    def normalize_entry(self, entry: str) -> str:
        """Return the normal form of a table's word or phrase, or "" if no text could match it."""
        chunks = self._scanner.splitter.split_text(entry) if self._scanner.splitter else entry.split()
        forms = [form for chunk in chunks for _, _, form, _ in self._segment(chunk) if form]
        only_marks = len(forms) > 1 and set(forms) <= {"!", "?"}  # "‼" as an entry would rate every "!!"
        return "" if only_marks or len(forms) > _MAX_PHRASE_UNITS else " ".join(forms)

    @cached_property
    def normalized_cues(self) -> Cues:
        """The cues that matching applies, in normal form."""
        if self.style != "natural":
            return Cues()

        def normalize_words(words: Iterable[str]) -> tuple[str, ...]:
            return tuple(filter(None, map(self.normalize_entry, words)))

        return replace(
            self.cues,
            negators=normalize_words(self.cues.negators),
            trailing_negators=normalize_words(self.cues.trailing_negators),
            clause_words=normalize_words(self.cues.clause_words),
            modifiers=tuple((form, value) for word, value in self.cues.modifiers for form in normalize_words([word])),
            function_words=normalize_words(self.cues.function_words),
        )

    @cached_property
    def function_words(self) -> frozenset[str]:
        """The terms without content: function words, negators and modifiers."""
        cues = self.normalized_cues
        return frozenset([*cues.function_words, *cues.negators, *cues.trailing_negators, *dict(cues.modifiers)])

    def make_matcher(self, words: Sequence[str], is_entry: np.ndarray) -> Matcher:
        """Index a table's words, which are in normal form, together with the cues."""
        return Matcher(words, is_entry, self.normalized_cues, self.lemmatize)

    def make_context_matcher(self, words: Sequence[str], is_entry: np.ndarray) -> Matcher:
        """Index a table that lists inflections, as the bundled ones do, without the cues.

        Unlisted words are lemmatized only in a language whose inflection endings make that rare.
        """
        return Matcher(words, is_entry, Cues(), self.lemmatize if self.spelling.inflection_endings else str)

    def scan_texts(self, texts: Iterable[Text] | TextBatch) -> Scan:
        """Segment texts into units."""
        batch = texts if isinstance(texts, TextBatch) else TextBatch.from_texts(texts)
        return self._scanner(batch)

    def _make_phrase_matcher(self, phrases: tuple[str, ...]) -> tuple[Matcher, list[str]]:
        phrase_list = sorted({phrase for phrase in (*phrases, *self.function_words) if " " in phrase})
        return Matcher(phrase_list, np.ones(len(phrase_list), bool), self.normalized_cues, str), phrase_list

    def encode_texts(
        self, texts: Iterable[Text] | TextBatch | Scan, phrases: Iterable[str] = (), *, with_cases: bool = False
    ) -> EncodedCorpus:
        """Encode texts over a vocabulary of their own terms. `phrases`, in normal form, are single terms.

        `with_cases` adds the `case_counts` from which `find_publishable_words` detects names.
        """
        scan = texts if isinstance(texts, Scan) else self.scan_texts(texts)
        matcher, phrase_list = self._get_phrase_matcher(tuple(phrases))
        _, entries, flags, _ = matcher(scan)
        forms, n_phrases = scan.units[:, FORM], len(phrase_list)
        kept = np.flatnonzero((forms > 0) & (flags & matches.CONTINUES == 0))
        codes = 2 * np.where(entries < 0, forms + n_phrases, entries)[kept] + (flags[kept] & matches.NEGATED > 0)
        # Terms are numbered by first occurrence, so that the result does not depend on the scanner's cache.
        numbers = np.full(codes.max(initial=0) + 1, len(codes), np.int32)
        numbers[codes[::-1]] = np.arange(len(codes), dtype=np.int32)[::-1]
        used_codes = codes[np.sort(numbers[numbers < len(codes)])]
        numbers[used_codes] = np.arange(len(used_codes))
        words = [
            NEGATED * negated + (phrase_list[term] if term < n_phrases else scan.forms[term - n_phrases])
            for term, negated in zip((used_codes >> 1).tolist(), (used_codes & 1).tolist(), strict=True)
        ]
        posts = EncodedCorpus(words, numbers[codes], np.searchsorted(kept, scan.offsets))
        if not with_cases:
            return posts
        terms = np.full(len(forms), -1, np.int32)
        terms[kept] = posts.tokens
        is_function_word = np.array([word.removeprefix(NEGATED) in self.function_words for word in words], bool)
        return replace(posts, case_counts=count_cases(scan.units[:, TRAITS], scan.offsets, terms, is_function_word))


@lru_cache(maxsize=32)
def get_shared_encoder(language: str, style: Style, cues: Cues, spelling: Spelling) -> TextEncoder:
    """Return the process's encoder for these settings."""
    return TextEncoder(language, style, cues, spelling)


def load_bundled_encoder(language: str) -> TextEncoder:
    """Return the encoder of a language's bundled cues and spelling."""
    return get_shared_encoder(language, "natural", Cues.from_dict(load_json(language, "cues")), load_spelling(language))
