"""Language detection: naive Bayes over the words of UTF-8 texts, from one hashed table.

`projects/language_detector` builds the table. A score is a log-likelihood ratio in nats.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

import numpy as np

from spacy_moodlex.core.jit import in_place_kernel, subroutine
from spacy_moodlex.data.loader import DATA_DIRECTORY, DEFAULT_LANGUAGE, list_languages
from spacy_moodlex.text.batch import TextBatch

DETECTOR_PATH = DATA_DIRECTORY / "detector.npz"
UNDETERMINED = ("und", "und-Latn", "und-Cyrl")  # BCP 47 tags for the languages that the table lacks, by script
N_COLUMNS = 48  # at least the number of languages; a constant, so that the loops over it are vectorized
BUCKET_SIZE = 4
SEPARATOR, IGNORED = 0, 1  # the values in `LanguageDetector.letters` that are no letter
SUFFIX_LENGTH = 3  # an unlisted word is looked up by its last letters
HASH_MULTIPLIER = 0x9E3779B97F4A7C15

# A text of _MIN_WORDS leaves its default language if another leads by _MIN_MARGIN, plus _MARGIN_PER_WORD for each word.
_MIN_WORDS, _MIN_MARGIN, _MARGIN_PER_WORD = 2, 8.0, 0.3
_VOTE_MARGIN = 3.0  # replaces _MIN_MARGIN in the vote for a corpus's main language
_MAX_VOTES = 100_000
_UNSUPPORTED_PENALTY = 3  # the prior against a language without tables
_N_RECENT = 256


@dataclass(frozen=True, eq=False)
class LanguageDetector:
    """Use `load_detector`."""

    languages: list[str]
    letters: np.ndarray  # uint16: for each code point of the BMP, its letter without case and accents
    is_unspaced: np.ndarray  # bool, for each block of 16 code points: whether a letter is a word by itself
    script_profiles: np.ndarray  # uint16, for each such block: the profile of an unlisted word that ends in it
    buckets: np.ndarray  # uint32 (buckets, BUCKET_SIZE): a word's 16-bit fingerprint, then its profile
    profiles: np.ndarray  # uint8 (profiles, N_COLUMNS): a word's score for each language; profile 0 is all zero
    priors: np.ndarray  # int32 (N_COLUMNS)

    def find_clear_languages(
        self, texts: TextBatch, default: str, min_words: int, min_margin: float, inconclusive: int = -1
    ) -> np.ndarray:
        """Return each text's index in `languages`, or `inconclusive` where the evidence against `default` is."""
        tables = self.letters, self.is_unspaced, self.script_profiles, self.buckets, self.profiles, self.priors
        rule = self.languages.index(default), min_words, min_margin, inconclusive
        buffers = np.empty(N_COLUMNS, np.int32), np.zeros(_N_RECENT, np.uint64)
        indices = np.empty(len(texts), np.int8)
        _detect_languages(texts.codes, texts.offsets, *tables, *rule, *buffers, indices)
        return indices

    def detect_languages(self, texts: TextBatch, default: str) -> np.ndarray:
        """Return each text's index in `languages`. A short or doubtful text gets that of `default`."""
        return self.find_clear_languages(texts, default, _MIN_WORDS, _MIN_MARGIN, self.languages.index(default))

    def count_languages(self, indices: np.ndarray) -> Counter[str]:
        """Count the non-negative indices by language code."""
        return +Counter(dict(zip(self.languages, np.bincount(indices[indices >= 0]).tolist(), strict=False)))


@cache
def load_detector() -> LanguageDetector:
    """Load the bundled table once."""
    with np.load(DETECTOR_PATH) as file:
        arrays = dict(file)
    languages = arrays.pop("languages").tolist()
    priors = np.full(N_COLUMNS, -_UNSUPPORTED_PENALTY, np.int32)
    priors[[index for index, language in enumerate(languages) if language in list_languages()]] = 0
    return LanguageDetector(languages, priors=priors, **arrays)


def find_main_language(batches: Iterable[TextBatch]) -> str:
    """Return the language of most of the first 100,000 texts. A tie goes to the default language."""
    detector, votes, remaining_count = load_detector(), Counter[str](), _MAX_VOTES
    for texts in batches:
        languages = detector.find_clear_languages(texts, DEFAULT_LANGUAGE, 1, _VOTE_MARGIN)
        votes += detector.count_languages(languages[:remaining_count])
        if (remaining_count := remaining_count - len(texts)) <= 0:
            break
    return max([DEFAULT_LANGUAGE, *sorted(votes)], key=votes.__getitem__)


def format_language_counts(counts: Counter[str]) -> str:
    """Format counts by language, the largest first: "en 1,200, es 35"."""
    return ", ".join(f"{code} {counts[code]:,}" for code in sorted(counts, key=lambda code: (-counts[code], code)))


@subroutine
def _find_profile(buckets: np.ndarray, key: np.uint64) -> np.uint64:
    """The profile of a hashed word or suffix, or 0."""
    u64 = np.uint64
    bucket, fingerprint = (key >> u64(32)) * u64(len(buckets)) >> u64(32), (key >> u64(16)) & u64(0xFFFF)
    profile = u64(0)
    for i in range(BUCKET_SIZE):
        cell = u64(buckets[bucket, i])
        profile = cell & u64(0xFFFF) if cell >> u64(16) == fingerprint else profile
    return profile


@in_place_kernel
def _detect_languages(
    data: np.ndarray,
    offsets: np.ndarray,
    letters: np.ndarray,
    is_unspaced: np.ndarray,
    script_profiles: np.ndarray,
    buckets: np.ndarray,
    profiles: np.ndarray,
    priors: np.ndarray,
    default: int,
    min_words: int,
    min_margin: float,
    inconclusive: int,
    totals: np.ndarray,
    recent_keys: np.ndarray,
    indices: np.ndarray,
) -> None:
    # Unsigned indices spare numba's check for negative ones.
    u64 = np.uint64
    multiplier, one = u64(HASH_MULTIPLIER), u64(1)
    for text in range(len(indices)):
        position, end = u64(offsets[text]), u64(offsets[text + 1])
        for k in range(N_COLUMNS):
            totals[k] = priors[k]
        n_words = 0
        while position < end:
            key, suffix, length, byte = u64(0), u64(0), 0, u64(0)
            while position < end:
                byte = u64(data[position])
                if byte < 0x80:
                    position += one
                    letter = u64(letters[byte])
                    if letter == SEPARATOR:
                        break
                else:
                    size = u64(2 if byte < 0xE0 else 3 if byte < 0xF0 else 4)
                    code_point = byte & (u64(0x7F) >> size)
                    for i in range(position + one, min(position + size, end)):
                        code_point = code_point << u64(6) | u64(data[i] & 0x3F)
                    letter = u64(letters[code_point] if code_point <= 0xFFFF else SEPARATOR)
                    if is_unspaced[letter >> u64(4)]:
                        if not length:
                            key, suffix, length = letter * multiplier, letter, 2
                            position += size
                        break
                    position += size
                    if letter == SEPARATOR:
                        break
                    if letter == IGNORED:
                        continue
                    if code_point == 0xDF:  # ß is "ss"
                        key = (key ^ letter) * multiplier
                key, suffix, length = (key ^ letter) * multiplier, suffix << u64(16) | letter, length + 1
            # A digit or one of "/#@_" marks a number, URL, hashtag, handle or identifier, which is skipped.
            if 47 <= byte <= 57 or byte == 35 or byte == 64 or byte == 95:
                while position < end and 32 < data[position] < 0x80:
                    position += one
                continue
            if not length:
                continue
            key = (key ^ (key >> u64(32))) * multiplier
            slot = (key >> u64(8)) % u64(_N_RECENT)
            if recent_keys[slot] == key + u64(text):  # a repeated word is no new evidence
                continue
            recent_keys[slot] = key + u64(text)
            profile = _find_profile(buckets, key)
            if not profile and length > SUFFIX_LENGTH:
                key = suffix % u64(1 << 16 * SUFFIX_LENGTH) * multiplier
                profile = _find_profile(buckets, (key ^ (key >> u64(32))) * multiplier)
            if not profile and length > 1:
                profile = u64(script_profiles[(suffix & u64(0xFFFF)) >> u64(4)])
            for k in range(N_COLUMNS):
                totals[k] += profiles[profile, k]
            n_words += 1
        maximum = totals[0]
        for k in range(N_COLUMNS):
            maximum = max(maximum, totals[k])
        margin = maximum - totals[default] + priors[default]  # the prior does not count against the default
        if margin <= 0 and n_words:
            indices[text] = default
        elif n_words >= min_words and margin >= min_margin + _MARGIN_PER_WORD * n_words:
            best = 0
            while totals[best] < maximum:
                best += 1
            indices[text] = best
        else:
            indices[text] = inconclusive
