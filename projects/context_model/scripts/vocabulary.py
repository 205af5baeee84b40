"""The words of each language, with what is known of them before training."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import regex
import wordfreq
from sources import LABEL_DIRECTORY, read_label_file

from spacy_moodlex.context.vocabulary import HAS_EMOTIONS, HAS_RATINGS, KNOWN, NAME_HOMOGRAPH, TITLE
from spacy_moodlex.data import load_json, load_tables
from spacy_moodlex.text import Cues, TextEncoder
from spacy_moodlex.text.encoder import load_bundled_encoder
from spacy_moodlex.text.spelling import Spelling

CANDIDATE_COUNT, UNSPACED_CANDIDATE_COUNT = 100_000, 45_000
MIN_STEM_LENGTH = 3
MIN_NAME_USES, MIN_CAPITALIZED_SHARE = 2, 0.95  # in the middle of a sentence
ENTRY = KNOWN | HAS_RATINGS | HAS_EMOTIONS


class Vocabulary(NamedTuple):
    """Each array has a row for each word."""

    encoder: TextEncoder
    words: list[str]  # most frequent first
    kinds: np.ndarray
    is_content: np.ndarray  # whether augmentation may replace the word
    rows: np.ndarray  # (words, 9): the emotions' probabilities, valence, arousal and dominance; NaN if unlabelled
    protected: np.ndarray  # 1 for a name or an identity word, 0 for another word, NaN if unknown
    aliases: dict[str, str]  # words that share the input of another

    @property
    def is_segmenting(self) -> np.ndarray:
        """Whether each word takes part in the segmentation of an unspaced language."""
        return np.full(len(self.words), self.encoder.spelling.is_unspaced)

    @property
    def modifier_strengths(self) -> np.ndarray:
        """Each word's strength as a modifier, or 0."""
        strengths = dict(self.encoder.normalized_cues.modifiers)
        return np.array([strengths.get(word, 0.0) for word in self.words])


def build_english_vocabulary(gender_pairs: Iterable[str]) -> Vocabulary:
    """Take the bundled English tables, and add the cue words that they lack."""
    tables, encoder = load_tables("en"), load_bundled_encoder("en")
    words = list(dict.fromkeys([*tables.words, *sorted(word for word in encoder.function_words if " " not in word)]))
    padding = len(words) - len(tables.words)
    rows = np.pad(np.hstack([tables.probabilities, tables.norms]), ((0, padding), (0, 0)), constant_values=np.nan)
    protected = np.pad(tables.protected, (0, padding))
    kinds = KNOWN * ~protected + HAS_RATINGS * ~np.isnan(rows[:, -1]) + HAS_EMOTIONS * ~np.isnan(rows[:, 0])
    names = json.loads((LABEL_DIRECTORY / "en/names.json").read_text("utf-8"))
    is_title, is_homograph = np.isin(words, names["titles"]), np.isin(words, names["homographs"])
    kinds = np.where(is_title & ~is_homograph, 0, kinds) | TITLE * is_title | NAME_HOMOGRAPH * is_homograph
    aliases = {f + suffix: m + suffix for f, m in (pair.split("/") for pair in gender_pairs) for suffix in ("", "s")}
    aliases |= {word.replace("'", ""): word for word in encoder.cues.negators if word.endswith("n't") and word != "n't"}
    is_content = (kinds & ENTRY == ENTRY) & np.array([word not in encoder.function_words for word in words])
    return Vocabulary(encoder, words, kinds, is_content, rows, protected.astype(float), aliases | names["aliases"])


def find_capitalized_words(texts: Iterable[str], encoder: TextEncoder) -> set[str]:
    """Return the words that are nearly always capitalized after a lower-case word."""
    uses = Counter(word for text in texts for word in regex.findall(r"(?<=\p{Ll},? )\p{L}\p{Ll}+", text))
    capitalized = {word: count for word, count in uses.items() if word[0].isupper()}
    if load_json(encoder.language, "names").get("capitalizes_nouns"):
        return set()
    return {
        encoder.normalize_entry(word)
        for word, count in capitalized.items()
        if count >= max(MIN_NAME_USES, MIN_CAPITALIZED_SHARE * (count + uses[word.lower()]))
    }


def build_vocabulary(language: str, written_texts: list[str], subtitles: list[str], symbols: Vocabulary) -> Vocabulary:
    """Take a language's frequent and labelled words, and the emoji and marks of the English vocabulary `symbols`."""
    spelling, cues = Spelling.from_dict(load_json(language, "spelling")), Cues.from_dict(load_json(language, "cues"))
    character_map = str.maketrans(dict(spelling.character_map))

    def normalize_words(words: Iterable[str]) -> list[str]:
        return [word.translate(character_map).lower() for word in words]

    labelled = read_label_file(LABEL_DIRECTORY / language / "words.txt", "words")
    labels = {
        w: row for line, row in zip(labelled.texts, labelled.labels, strict=True) for w in normalize_words(line.split())
    }
    protected_words = normalize_words((LABEL_DIRECTORY / language / "protected.txt").read_text("utf-8").split())
    count = UNSPACED_CANDIDATE_COUNT if spelling.is_unspaced else CANDIDATE_COUNT
    seeds = [seed for words in load_json(language, "seeds").values() for seed in words]
    cue_words = [
        *cues.negators,
        *cues.trailing_negators,
        *cues.clause_words,
        *dict(cues.modifiers),
        *cues.function_words,
    ]
    candidates = normalize_words([*wordfreq.top_n_list(language, count), *cue_words, *seeds, *labels, *protected_words])
    is_word = regex.compile(r"(?!.*(.)\1\1)[\p{L}\p{M}]{1,30}").fullmatch
    words = list(dict.fromkeys(filter(is_word, candidates)))
    encoder = TextEncoder(language, "natural", cues, replace(spelling, words="\n".join(words)))
    words = [word for word in words if encoder.normalize_entry(word) == word]

    stems = [
        word[:-1]
        for word in protected_words
        if word.endswith("*") and (spelling.is_unspaced or len(word) > MIN_STEM_LENGTH)
    ]
    matches_stem = re.compile("|".join(map(re.escape, stems)) or "$^").match
    function_words = encoder.function_words | set(encoder.normalized_cues.clause_words)
    common_words = {*labels, *function_words}
    lower_case_words = set(normalize_words(regex.findall(r"\b\p{Ll}[\p{L}\p{M}]*", " ".join(written_texts))))
    names = {*protected_words, *(find_capitalized_words(subtitles, encoder) - lower_case_words)}
    protected = [
        0
        if word in common_words
        else 1
        if word in names or matches_stem(word)
        else 0
        if word in lower_case_words
        else np.nan
        for word in words
    ]
    rows = np.full((len(words), symbols.rows.shape[1]), np.nan, np.float32)
    rows[:, :-1] = [labels.get(word, rows[0, :-1]) for word in words]
    is_content = np.array([word not in function_words for word in words])
    kinds = np.where(is_content | ~np.isnan(rows[:, 0]), ENTRY, KNOWN)

    own_words = set(words)
    shared = [i for i, word in enumerate(symbols.words) if is_symbol(word) and word not in own_words]
    return Vocabulary(
        encoder,
        words + [symbols.words[i] for i in shared],
        np.append(kinds, symbols.kinds[shared]),
        np.append(is_content, np.zeros(len(shared), bool)),
        np.vstack([rows, symbols.rows[shared]]),
        np.append(protected, np.zeros(len(shared))),
        {},
    )


def is_symbol(word: str) -> bool:
    """Whether an entry is an emoji, an emoticon or a mark, which all languages share."""
    return not regex.search(r"^[\p{L}\p{M}]+$|\p{L}{2}", word)
