"""Blank pipelines for the commands and the workflow."""

import spacy
from spacy.language import Language

from spacy_moodlex.core.errors import MoodlexError

# The detector's codes that spaCy lacks; "xx" is its multilingual class.
_SPACY_CODES = {"fil": "tl", "sh": "xx", "und": "xx", "und-Latn": "xx", "und-Cyrl": "xx"}
# spaCy's default tokenizers for these languages need other packages, and scores do not depend on the tokenizer.
_CHARACTER_TOKENIZER = {"@tokenizers": "spacy.zh.ChineseTokenizer", "segmenter": "char"}
_RULE_TOKENIZER = {"@tokenizers": "spacy.Tokenizer.v1"}
_TOKENIZERS = {"ja": _CHARACTER_TOKENIZER, "th": _CHARACTER_TOKENIZER, "ko": _RULE_TOKENIZER, "vi": _RULE_TOKENIZER}


def make_blank_pipeline(language: str) -> Language:
    """Make a blank pipeline that loads wherever spaCy and this package are installed."""
    config = {"nlp": {"tokenizer": _TOKENIZERS[language]}} if language in _TOKENIZERS else {}
    try:
        return spacy.blank(_SPACY_CODES.get(language, language), config=config)
    except ImportError as error:
        cause = " ".join(str(error).split())
        raise MoodlexError(f"spaCy cannot load `lang=` {language!r}; give a code such as en or de. {cause}") from None
