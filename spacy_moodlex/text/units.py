"""Segmentation of a whitespace-free chunk into units: words, emoji and punctuation, each in normal form."""

from collections.abc import Collection, Iterator

import regex
lazy import Stemmer

from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.text.characters import normalize_characters, replace_homoglyphs
from spacy_moodlex.text.spelling import Dictionary

# A unit's traits.
LEXICAL = 1  # a word
EMOJI = 2  # an emoji or emoticon
PAUSE = 4  # ends a clause
STOP = 8  # ends a sentence
EXCLAMATION = 16
CAPITALS = 32
ELONGATED = 64
OPENS_HASHTAG = 128
CLOSES_HASHTAG = 256
TITLE_CASE = 512

type Unit = tuple[int, int, str, int]  # start, end, form and traits; the form is "" where there is nothing to look up

# Scripts without spaces are read a character at a time, unless the scanner has split them into words.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTERS = rf"(?!\p{{M}})[[\p{{L}}\p{{M}}\p{{Nd}}]--[{_UNSPACED}]]+"
_SPACED_WORD = rf"{_LETTERS}(?:'{_LETTERS})*"
_WORD = rf"(?P<word>{_SPACED_WORD}|[{_UNSPACED}]\p{{M}}*)"
_SEGMENTED_WORD = rf"(?P<word>[\p{{Han}}\p{{Hiragana}}\p{{Katakana}}ー]+|{_SPACED_WORD})"
_SKIPPED = r"""(?P<skipped>
    (?i:(?:https?|ftp)://|www\.)\S+
  | [\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+
  | (?:[\w-]{1,63}\.){1,4}(?:(?:com|org|net|edu|gov|io|co\.uk)\b(?:/\S*)?|[a-z]{2,3}/\S+)
  | @\w+(?:[.@-]\w+)* | /?\b[ur]/[\w-]+ | \[[A-Z]+\]
  | \d+(?:[.,:/]\d+)*(?![\p{L}\d])
)"""
_PATTERNS = rf"""
    (?P<emoticon>
        (?<![\d:])(?:>?[:;=]'?[-^]?(?:\)+|\(+|\]+|\[(?!\w)|(?:D+|[Pp]+|[dOoSs3/\\|*])(?![\w/\\]))|</?3+(?!\d))
      | \b(?:[xX]D+|xd|[Tt]_[Tt]|[Oo]_[Oo])\b | -_+- | \^_*\^ | (?<!\S)[()]-?:(?!\S)
    )
  | {_SKIPPED}
  | \#(?P<tag>\w+)
  | (?P<masked>\b[A-Za-z]{{1,12}}\*{{1,6}}[A-Za-z]{{1,12}}\b|\b[A-Za-z]\*{{3,6}})
  | (?P<compound>(?<!-)\b[A-Za-z]{{2,20}}-[A-Za-z]{{2,20}}\b(?![-']))
  | {_WORD}
  | (?P<emoji>[\p{{Extended_Pictographic}}--[©®™]])
  | (?P<mark>[!?])
  | (?P<stop>[.。।\u2028\u2029\x85]+|</?(?:br|p|div|li)/?>)
  | </?[a-z]{{1,6}}>
  | (?P<pause>[,;:()\[\]{{}}|—–、،]+|--+|^-$)
"""
_LAYOUT_PATTERNS = r"""
    (?P<stop>(?i:</?(?:br|p|div|li)(?:/?>|$))|\\n|[\n\r])
  | (?P<skipped>
        (?i:[\[<](?:deleted|removed|redacted|unavailable|image|video|photo|link|url|name|user)(?:[\]>]|$))
      | (?<![\w.])(?:[A-Za-z]\.){2,}
    )
"""
_PLAIN_UNITS = regex.compile(_WORD, regex.V1)
_TAG_PARTS = regex.compile(r"\p{Lu}+(?!\p{Ll})|\p{Lu}?[\p{L}\p{M}--\p{Lu}]+", regex.V1)
_FACES = str.maketrans({"=": ":", "]": ")", "[": "(", "\\": "/", "-": None, "^": None})
_MIRRORED = {"(:": ":)", "):": ":("}
_REPEATED = regex.compile(r"(.)\1+")


def _normalize_emoticon(face: str) -> str:
    if face[0] in "-^":
        return f"{face[0]}_{face[0]}"
    face = _REPEATED.sub(r"\1", face.lower().translate(_FACES))
    return _MIRRORED.get(face, face)


class NaturalSegmenter:
    """Handles emoji, hashtags, URLs, clitics and nonstandard spellings."""

    def __init__(self, dictionary: Dictionary, clitics: Collection[str], contractions: Collection[str]) -> None:
        self.dictionary = dictionary
        self.clitics = frozenset(clitics)
        self.contractions = frozenset(contractions)
        spelling = dictionary.spelling
        self._repairs_layout, self._abbreviations = spelling.repairs_layout, frozenset(spelling.abbreviations)
        patterns = _PATTERNS.replace(_WORD, _SEGMENTED_WORD) if spelling.is_unspaced else _PATTERNS
        patterns = f"{_LAYOUT_PATTERNS}|{patterns}" if spelling.repairs_layout else patterns
        self._pattern = regex.compile(patterns, regex.VERBOSE | regex.V1)

    def __call__(self, chunk: str) -> list[Unit]:
        if chunk.isascii() and chunk.isalpha() and chunk[0] not in "xX":  # most chunks; "xD" is a face
            return [self._make_word_unit(0, chunk)]
        plain, origins = normalize_characters(chunk, self._repairs_layout)
        units = list(self._iter_units(plain))
        if len(units) > 1 and units[-2][2] in self._abbreviations and plain[units[-2][1] :] == ".":
            units.pop()
        if origins is None:
            return units
        return [(origins[start][0], origins[end - 1][1], form, traits) for start, end, form, traits in units]

    def _iter_units(self, chunk: str) -> Iterator[Unit]:
        for match in self._pattern.finditer(chunk):
            kind, text, (start, end) = match.lastgroup, match[0], match.span()
            if kind == "word":
                yield from self._split_clitics(start, text)
            elif kind in ("masked", "compound"):
                yield from self._split_compound(start, text)
            elif kind == "tag":
                yield from self._split_hashtag(start + 1, text[1:])
            elif kind == "emoticon":
                yield start, end, _normalize_emoticon(text), EMOJI
            elif kind == "emoji":
                yield start, end, text, EMOJI
            elif kind == "mark":
                yield start, end, text, STOP | (EXCLAMATION if text == "!" else 0)
            elif kind:
                yield start, end, "", {"stop": STOP, "pause": PAUSE, "skipped": 0}[kind]

    def _make_word_unit(self, start: int, word: str) -> Unit:
        lower = self.dictionary.fold_case(replace_homoglyphs(word))
        form = self.dictionary.remove_elongation(lower)
        traits = LEXICAL | (CAPITALS if len(word) > 1 and word.isupper() else 0) | (ELONGATED if form != lower else 0)
        traits |= TITLE_CASE if word[0].isupper() and not word.isupper() else 0
        return start, start + len(word), form, traits

    def _split_clitics(self, start: int, word: str) -> Iterator[Unit]:
        if "'" not in word or word.lower() in self.contractions:
            yield self._make_word_unit(start, word)
            return
        for i, part in enumerate(word.split("'")):
            if not (i and (part.lower() in self.clitics or "*" in self.clitics)):
                yield self._make_word_unit(start, part)
            start += len(part) + 1

    def _split_compound(self, start: int, text: str) -> list[Unit]:
        """Return one word if the dictionary resolves it ("un-happy", "d*mn"), or else its parts."""
        if word := self.dictionary.resolve_compound(text.lower()):
            return [(start, start + len(text), word, LEXICAL | (CAPITALS if text.isupper() else 0))]
        return [self._make_word_unit(start + part.start(), part[0]) for part in _PLAIN_UNITS.finditer(text)]

    def _split_hashtag(self, start: int, tag: str) -> list[Unit]:
        units = []
        for part in _TAG_PARTS.finditer(tag):
            offset = part.start()
            for word in self.dictionary.segment_hashtag(part[0].lower()) if part[0].isascii() else [part[0]]:
                units.append(self._make_word_unit(start + offset, tag[offset : offset + len(word)]))
                offset += len(word)
        if units:
            units[0] = (*units[0][:3], units[0][3] | OPENS_HASHTAG)
            units[-1] = (*units[-1][:3], units[-1][3] | CLOSES_HASHTAG)
        return units


def split_plain_words(chunk: str) -> list[Unit]:
    """Lower-case words and nothing else, as Nguyen (2010) counts them."""
    words = _PLAIN_UNITS.finditer(chunk.replace("’", "'"))
    return [(word.start(), word.end(), word[0].lower(), LEXICAL) for word in words if not word[0].isdigit()]


class StemSegmenter:
    """Snowball stems, without numbers, punctuation and stop words, as Yang et al. (2014) count them."""

    def __init__(self, language: str, stop_words: Collection[str]) -> None:
        try:
            self.stem = Stemmer.Stemmer(language).stemWord
        except KeyError:
            raise MoodlexError(
                f"preset='paper' has no Snowball stemmer for {language!r}; use preset='default'."
            ) from None
        self.stop_words = frozenset(stop_words)

    def __call__(self, chunk: str) -> list[Unit]:
        return [
            (start, end, self.stem(word), traits)
            for start, end, word, traits in split_plain_words(chunk)
            if word.removesuffix("n't").partition("'")[0] not in self.stop_words
        ]
