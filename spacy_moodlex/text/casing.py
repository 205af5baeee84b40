"""Letter-case statistics of terms, and the rules of a language, from which `core.privacy` detects names."""

import numpy as np

from spacy_moodlex.core.corpus import CAPITALIZED, IN_CAPITALIZED_RUN, LOWERCASE, N_CASE_COLUMNS, UPPERCASE
from spacy_moodlex.core.jit import kernel
from spacy_moodlex.core.privacy import NameRules
from spacy_moodlex.data.loader import load_json, load_tables
from spacy_moodlex.text.spelling import Dictionary, load_spelling
from spacy_moodlex.text.units import CAPITALS, CLOSES_HASHTAG, LEXICAL, OPENS_HASHTAG, PAUSE, TITLE_CASE

_MIN_HEADLINE_WORDS, _MIN_HEADLINE_SHARE = 5, 0.7  # a text with so many words, so many capitalized, is in title case


def load_name_rules(language: str) -> NameRules:
    """Load the `NameRules` of a language, for terms in the "natural" style."""
    dictionary, tables = Dictionary(language, load_spelling(language)), load_tables(language)
    return NameRules(
        is_dictionary_word=None if dictionary.is_empty else dictionary.is_any_known_form,
        capitalizes_nouns=load_json(language, "names").get("capitalizes_nouns", False),
        known_names={tables.words[row] for row in np.flatnonzero(tables.protected)} if tables else (),
    )


def count_cases(traits: np.ndarray, offsets: np.ndarray, terms: np.ndarray, is_function_word: np.ndarray) -> np.ndarray:
    """Return `EncodedCorpus.case_counts`. `terms` has each unit's term, or -1 for a unit that starts none."""
    counts = np.zeros((len(is_function_word), N_CASE_COLUMNS), np.int64)
    _add_case_counts(np.ascontiguousarray(traits), offsets, terms, is_function_word, counts)
    return counts


@kernel
def _add_case_counts(
    traits: np.ndarray, offsets: np.ndarray, terms: np.ndarray, is_function_word: np.ndarray, counts: np.ndarray
) -> None:
    for text in range(len(offsets) - 1):
        start, end = offsets[text], offsets[text + 1]
        n_words = n_capitalized = 0
        for i in range(start, end):
            n_words += traits[i] & LEXICAL != 0
            n_capitalized += traits[i] & (TITLE_CASE | CAPITALS) != 0
        is_headline = n_words >= _MIN_HEADLINE_WORDS and n_capitalized >= _MIN_HEADLINE_SHARE * n_words
        in_hashtag = is_mid_sentence = follows_capitalized = False
        for i in range(start, end):
            in_hashtag |= traits[i] & OPENS_HASHTAG != 0
            is_informative = not (is_headline or in_hashtag)
            is_capitalized = is_informative and traits[i] & TITLE_CASE != 0
            if terms[i] >= 0 and traits[i] & LEXICAL:
                next_traits = traits[i + 1] if i + 1 < end else 0
                precedes_capitalized = next_traits & (TITLE_CASE | OPENS_HASHTAG) == TITLE_CASE
                if traits[i] & (TITLE_CASE | CAPITALS):
                    counts[terms[i], UPPERCASE] += 1
                    if is_capitalized and (follows_capitalized or precedes_capitalized):
                        counts[terms[i], IN_CAPITALIZED_RUN] += 1
                    elif is_capitalized and is_mid_sentence:
                        counts[terms[i], CAPITALIZED] += 1
                elif n_capitalized and not in_hashtag:  # a text without any capital is not evidence
                    counts[terms[i], LOWERCASE] += 1
            follows_capitalized = is_capitalized and terms[i] >= 0 and not is_function_word[terms[i]]
            # A mention, a URL or an emoji is often followed by a new sentence, and a comma is not.
            is_mid_sentence = traits[i] & LEXICAL != 0 or (is_mid_sentence and traits[i] & PAUSE != 0)
            in_hashtag &= traits[i] & CLOSES_HASHTAG == 0
