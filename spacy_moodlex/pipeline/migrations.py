"""Migrations of saved components and of Docs' records: one function of each kind for each released format."""

import gzip
import json
from collections.abc import Collection
from typing import Any

from spacy_moodlex.data.loader import DATA_DIRECTORY
from spacy_moodlex.pipeline.serialization import FORMAT, State


def _migrate_state_from_1(state: State, factory: str, language: str, stop_words: Collection[str]) -> State:
    """Add the word lists that format 1 read from the installation. `format_1_spelling.json.gz` is a frozen copy."""
    path = DATA_DIRECTORY / language / "format_1_spelling.json.gz"
    has_lists = path.is_file() and state["preset"] != "paper"
    state["spelling"] = (json.loads(gzip.decompress(path.read_bytes())) if has_lists else {}) | {
        "repairs_layout": False
    }
    state["overrides"] = {}
    if factory == "moodlex_ealda":
        state |= {"extends_general": False, "direct_mass": None}
    if (factory, state["preset"]) == ("moodlex_ealda", "paper"):
        state["cues"]["function_words"] = sorted(stop_words)
    if factory == "moodlex_moods":
        state["p_value"] = None  # format 1 had no test against permuted tags
    return state


def _migrate_schema_from_1(fields: Any) -> dict[str, Any]:
    """Name the positional fields. The settings were those of a lexicon, of a mood fit, or none."""
    n_summary, n_values, labels, settings = fields
    names = ("alpha", "thresholds", "switch_alpha", "floor") if n_values else ("exemplars", "checksum")
    named_settings = dict(zip(names, settings, strict=False))
    if "floor" in named_settings:
        named_settings["min_emotionality"] = 0.0
    return {"n_summary": n_summary, "n_values": n_values, "labels": labels, "settings": named_settings, "table": ""}


_STATE_MIGRATIONS = {1: _migrate_state_from_1}
_SCHEMA_MIGRATIONS = {1: _migrate_schema_from_1}


def migrate_state(state: State, version: int, factory: str, language: str, stop_words: Collection[str]) -> State:
    """Convert the saved state of a component from format `version` to the current one."""
    for source_version in range(version, FORMAT):
        state = _STATE_MIGRATIONS[source_version](state, factory, language, stop_words)
    return state


def migrate_schema(fields: list[Any], version: int) -> dict[str, Any]:
    """Convert what follows the version in a record's schema from format `version` to the current one."""
    schema: Any = fields if version == 1 else fields[0]
    for source_version in range(version, FORMAT):
        schema = _SCHEMA_MIGRATIONS[source_version](schema)
    return schema
