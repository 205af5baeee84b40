"""The loader of language resources. A language is a directory of this package, named by its code."""

import json
from functools import cache
from pathlib import Path
from typing import Any

lazy from spacy_moodlex.data.tables import Tables, read_tables

DEFAULT_LANGUAGE = "en"
DATA_DIRECTORY = Path(__file__).parent
TABLES_FILE = "tables.npz"


@cache
def list_languages() -> tuple[str, ...]:
    """Return the codes of the languages that have bundled tables."""
    return tuple(sorted(path.parent.name for path in DATA_DIRECTORY.glob(f"*/{TABLES_FILE}")))


@cache
def load_tables(language: str) -> Tables | None:
    """Load a language's word tables once, or return None if it has none."""
    return read_tables(DATA_DIRECTORY / language / TABLES_FILE) if language in list_languages() else None


def load_json(language: str, name: str) -> dict[str, Any]:
    """Load a language's "cues", "seeds" or "spelling" file; the result is empty if it has none."""
    path = DATA_DIRECTORY / language / f"{name}.json"
    return json.loads(path.read_bytes()) if path.is_file() else {}


def describe_missing_tables(language: str) -> str:
    """Return the first sentence of the error for a language without bundled tables."""
    return f"The language {language!r} has no bundled tables; those that do are {', '.join(list_languages())}."


def normalize_language_code(tag: str) -> str:
    """Return the language of a tag such as "pt-BR" or "DE"."""
    return tag.strip().replace("_", "-").partition("-")[0].lower()
