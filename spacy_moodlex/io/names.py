"""Normalization of column names, labels and numbers."""

import re
import unicodedata

MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null"})  # how programs write an empty cell, after `fold_name`
UNTRANSLATED = "NO TRANSLATION"  # in the NRC lexicons' translated files
_DIGITS = re.compile(r"(\d+)")
_LANGUAGE_COLUMN = re.compile(r"(?!English)[A-Z][\w ()]+(-[a-z]{2,3}(-[A-Z]{2})?| Word)")  # "German-de", "German Word"


def fold_name(label: str) -> str:
    """Return a label in lower case, with its whitespace normalized."""
    return " ".join(unicodedata.normalize("NFKC", label).lower().split())


def make_column_key(name: str) -> str:
    """Return a key that is equal for `Post Text`, `post_text` and `postText`."""
    return re.sub(r"[\s_.\-\ufeff]+", "", fold_name(name))


def find_translations(header: list[str], text_indices: list[int]) -> list[int]:
    """Return the indices of the translated words in an NRC lexicon, whose first text column holds the English."""
    english, *others = [header[index].strip() for index in text_indices] or [""]
    if make_column_key(english) in ("englishword", "englishen"):
        return text_indices[1:]
    is_translated = make_column_key(english) in ("word", "term") and all(map(_LANGUAGE_COLUMN.fullmatch, others))
    return text_indices[1:] if is_translated else []


def make_natural_sort_key(name: object) -> str:
    """Return a sort key that puts `part-2` before `part-10`."""
    parts = _DIGITS.split(str(name))
    parts[1::2] = [digits.zfill(20) for digits in parts[1::2]]
    return f"{''.join(parts)}\0{name}"


def parse_number(cell: str) -> float | None:
    """Return the number in a cell, which may have a decimal point or comma, or None."""
    cell = fold_name(cell).replace(",", ".").replace("−", "-")
    return float(cell) if re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d\d?)?", cell) else None


def remove_formula_guard(cell: str) -> str:
    """Remove the apostrophe that the CSV writer puts before a cell which a spreadsheet would run as a formula."""
    return re.sub(r"^'(?=[=+\-@])", "", cell)
