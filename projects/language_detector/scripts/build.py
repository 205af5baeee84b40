"""Build the language detector's table from wordfreq's word frequencies."""

import unicodedata
from collections import Counter, defaultdict

import numpy as np
import regex
import wordfreq
from sklearn.metrics import pairwise_distances_argmin
from wordfreq.chinese import SIMPLIFIED_MAP

from spacy_moodlex.text import detection
from spacy_moodlex.text.detection import BUCKET_SIZE, IGNORED, N_COLUMNS, SEPARATOR, SUFFIX_LENGTH

N_BUCKETS, N_PROFILES = 95_000, 8000
MIN_FREQUENCY = 5e-7  # of a word that a language does not list
MAX_WORD_SCORE, MAX_CHARACTER_SCORE = 8, 4  # so that no single word, such as a name, decides within one script
SCRIPT_SCORE = 5  # for each language that is written in the word's script
UNLISTED_WORD_SCORES = (2, 2, 1)  # for each undetermined language, most of whose words are unlisted
N_SUFFIXES, MAX_SUFFIX_SCORE = 8000, 4
RARE_FREQUENCY = 1e-5  # rarer words stand for the unlisted ones in the counts of suffixes
MIN_SCRIPT_SHARE = 0.2  # of the words of a language that is written in the script

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
WORD_PATTERN = regex.compile(rf"[{UNSPACED}ー]|[^\0{UNSPACED}ー]+")
# Script 0 is any other. UNDETERMINED has a code for each of the scripts 0, 1 and 2.
SCRIPTS = ["Latin", "Cyrillic", "Greek", "Arabic", "Hebrew", "Devanagari", "Bengali", "Tamil", "Hangul", "Han"]
SCRIPT_PATTERN = regex.compile("|".join(rf"(\p{{{name}}})" for name in SCRIPTS) + r"|([\p{Hiragana}\p{Katakana}ー])")
IGNORED_PATTERN = regex.compile(r"[\p{Inherited}\u00ad\u0640]|(?=[\p{Arabic}\p{Hebrew}])\p{M}")
LETTER_VARIANTS = {"ı": "i", "ی": "ي", "ک": "ك"}  # legacy encodings and keyboards interchange these


def fold_letter(character: str) -> int:
    """Return the value of a character in `LanguageDetector.letters`."""
    if IGNORED_PATTERN.match(character):
        return IGNORED
    if not regex.match(r"[\p{Lu}\p{Ll}\p{Lt}\p{Lo}\p{M}ー]", character):
        return SEPARATOR
    if not regex.match(r"\p{Hangul}", character):
        character = unicodedata.normalize("NFKD", character.casefold())[0].lower()
    return ord(LETTER_VARIANTS.get(character, character)) if character.isprintable() and character < "\uffff" else 0


def find_script(word: str) -> int:
    """Return the index of the script of a word's last letter, or 0 if no listed language uses it."""
    match = SCRIPT_PATTERN.match(word[-1])
    return match.lastindex if match else 0


def load_frequencies(language: str, letters: np.ndarray) -> Counter[str]:
    """Return the frequencies of a language's words, segmented and folded as the detector's kernel does."""
    translation = {i: None if letter == IGNORED else letter for i, letter in enumerate(letters.tolist())}
    frequencies: Counter[str] = Counter()
    for entry, frequency in wordfreq.get_frequency_dict(language, "small").items():
        for word in WORD_PATTERN.findall(entry.translate(translation)):
            if max(word) < "\uffff":
                frequencies[word] += frequency
    if language == "zh":  # wordfreq lists only simplified characters
        for traditional, simplified in SIMPLIFIED_MAP.items():
            if traditional < 0xFFFF and simplified in frequencies:
                frequencies[chr(traditional)] = frequencies[simplified]
    return frequencies


def hash_word(word: str) -> tuple[int, int]:
    """Return the bucket and fingerprint of a word or of a suffix ("-ing"), as the detector's kernel computes them."""
    key = 0
    for value in [int.from_bytes(word[1:].encode("utf-16-be"))] if word[0] == "-" else map(ord, word):
        key = (key ^ value) * detection.HASH_MULTIPLIER % 2**64
    key = (key ^ (key >> 32)) * detection.HASH_MULTIPLIER % 2**64
    return (key >> 32) * N_BUCKETS >> 32, (key >> 16) & 0xFFFF


def count_suffixes(tables: list[Counter[str]]) -> tuple[list[str], np.ndarray]:
    """Return the most common suffixes of rare words, and their share of those words in each language."""
    counts = [
        Counter(
            f"-{word[-SUFFIX_LENGTH:]}"
            for word, frequency in table.items()
            if frequency < RARE_FREQUENCY and len(word) > SUFFIX_LENGTH
        )
        for table in tables
    ]
    suffixes = [suffix for suffix, _ in sum(counts, Counter()).most_common(N_SUFFIXES) if find_script(suffix)]
    shares = np.array([[count[suffix] for count in counts] for suffix in suffixes])
    return suffixes, shares / [max(count.total(), 10_000) for count in counts]


def select_words(suffixes: list[str], tables: list[Counter[str]]) -> dict[str, tuple[int, int, int]]:
    """Return the bucket, slot and fingerprint of the suffixes and the most frequent words that fit."""
    peaks: dict[str, float] = defaultdict(float)
    for table in tables:
        for word, frequency in table.items():
            peaks[word] = max(peaks[word], frequency)
    fingerprints: list[list[int]] = [[] for _ in range(N_BUCKETS)]
    cells = {}
    for word in suffixes + sorted(peaks, key=lambda word: (-peaks[word], word))[: 2 * N_BUCKETS * BUCKET_SIZE]:
        bucket, fingerprint = hash_word(word)
        if find_script(word) and len(fingerprints[bucket]) < BUCKET_SIZE and fingerprint not in fingerprints[bucket]:
            cells[word] = bucket, len(fingerprints[bucket]), fingerprint
            fingerprints[bucket].append(fingerprint)
    return cells


def compute_scores(words: list[str], frequencies: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the scores of the words, and those of an unlisted word in each script. UNDETERMINED comes last."""
    scripts = np.array(list(map(find_script, words)))
    masses = np.stack([frequencies[scripts == script].sum(axis=0) for script in range(scripts.max() + 1)])
    uses_script = masses > MIN_SCRIPT_SHARE * masses.sum(axis=0)
    frequencies = frequencies * uses_script[scripts]
    n_languages = uses_script.sum(axis=1)
    is_undetermined = np.eye(len(masses), len(detection.UNDETERMINED), dtype=bool)
    # An unlisted language uses a word of its script about as often as the listed ones do on average.
    shared = (frequencies.sum(axis=1) / n_languages[scripts])[:, None] * is_undetermined[scripts]
    scores = np.log(np.maximum(np.column_stack([frequencies, shared]) / MIN_FREQUENCY, 1))
    limits = np.where(scripts >= len(SCRIPTS), MAX_CHARACTER_SCORE, MAX_WORD_SCORE)
    scores = np.maximum(scores - np.maximum(scores.max(axis=1) - limits, 0)[:, None], 0)
    script_scores = SCRIPT_SCORE * np.column_stack([uses_script, is_undetermined])
    scores += script_scores[scripts]
    script_scores[:, uses_script.shape[1] :] += is_undetermined * UNLISTED_WORD_SCORES
    return scores.round(), script_scores


def compute_suffix_scores(suffixes: list[str], shares: np.ndarray, script_scores: np.ndarray) -> np.ndarray:
    """Return the scores of an unlisted word with each suffix: those of its script, plus its log share over the mean."""
    scores = script_scores[list(map(find_script, suffixes))].astype(float)
    uses_script = scores[:, : shares.shape[1]] > 0
    shares = shares * uses_script
    means = (shares.sum(axis=1) / uses_script.sum(axis=1)).clip(min=1e-9)
    scores[:, : shares.shape[1]] += np.log1p(shares / means[:, None]).clip(max=MAX_SUFFIX_SCORE).round()
    return scores


def quantize_scores(scores: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the N_PROFILES rows with the most weight, and the nearest of them to each row."""
    rows, inverse = np.unique(scores.astype(np.float32), axis=0, return_inverse=True)
    profiles = rows[np.argsort(-np.bincount(inverse, weights), kind="stable")[:N_PROFILES]]
    return profiles, pairwise_distances_argmin(rows, profiles)[inverse]


def build_table() -> dict[str, np.ndarray]:
    """Return the arrays of `LanguageDetector`."""
    letters = np.array([fold_letter(chr(code_point)) for code_point in range(0x10000)], np.uint16)
    languages = sorted(wordfreq.available_languages("small"))
    tables = [load_frequencies(language, letters) for language in languages]
    suffixes, suffix_shares = count_suffixes(tables)
    cells = select_words(suffixes, tables)
    frequencies = np.array([[table.get(word, 0) for word in cells] for table in tables], np.float32).T
    scores, script_scores = compute_scores(list(cells), frequencies)
    weights, suffix_rows = np.sqrt(frequencies.max(axis=1)), np.flatnonzero([suffix in cells for suffix in suffixes])
    scores[: len(suffix_rows)] = compute_suffix_scores(suffixes, suffix_shares, script_scores)[suffix_rows]
    weights[: len(suffix_rows)] = np.sqrt(suffix_shares.max(axis=1))[suffix_rows]
    word_profiles, profile_indices = quantize_scores(scores, weights)
    profiles = np.vstack([np.zeros(scores.shape[1]), script_scores, word_profiles]).astype(np.uint8)

    buckets = np.zeros((N_BUCKETS, BUCKET_SIZE), np.uint32)
    bucket_indices, slots, fingerprints = np.array(list(cells.values())).T
    buckets[bucket_indices, slots] = fingerprints << 16 | (1 + len(script_scores) + profile_indices)
    blocks = [[chr(i) for i in range(start, start + 16) if letters[i] == i > 1] for start in range(0, 0x10000, 16)]
    return {
        "languages": np.array([*languages, *detection.UNDETERMINED]),
        "letters": letters,
        "is_unspaced": np.array([any(regex.match(f"[{UNSPACED}]", letter) for letter in block) for block in blocks]),
        "script_profiles": np.array([1 + max(map(find_script, block)) if block else 0 for block in blocks], np.uint16),
        "buckets": buckets,
        "profiles": np.pad(profiles, [(0, 0), (0, N_COLUMNS - profiles.shape[1])]),
    }


if __name__ == "__main__":
    np.savez(detection.DETECTOR_PATH, **build_table())  # uncompressed, so that it loads in about a millisecond
