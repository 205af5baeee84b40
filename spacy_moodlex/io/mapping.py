"""YAML and JSON files that hold a mapping of words."""

import json
import re
from collections import Counter
from os import PathLike
from pathlib import Path
from typing import Any

import yaml

from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.io.files import get_suffix, make_text_file


class _StringLoader(yaml.BaseLoader):
    """Loads `no`, `yes` and `null` as strings. Only a numeric value of a mapping is converted."""

    def construct_mapping(self, node: Any, deep: bool = False) -> dict[Any, Any]:
        super().construct_mapping(node, deep)  # refuses keys that are lists
        pairs = self.construct_pairs(node, deep)
        return _make_unique_dict([(name, _convert_number(value)) for name, value in pairs])


def read_mapping(path: str | PathLike[str], encoding: str | None = None) -> dict[str, Any]:
    """Read a YAML or JSON file that holds a mapping.

    Parameters
    ----------
    path : str or Path
        The file. It is parsed as JSON if its suffix is `.json`.
    encoding : str, optional
        Its encoding. Default: detected.

    Returns
    -------
    dict
        The mapping. In YAML, `no`, `yes` and `null` stay strings.
    """
    path = Path(path).expanduser()
    with make_text_file(path, encoding).open_text(yaml.YAMLError, ValueError) as file:
        mapping = (
            json.load(file, object_pairs_hook=_make_unique_dict)
            if get_suffix(path) == ".json"
            else yaml.load(file, _StringLoader)
        )
    if not isinstance(mapping, dict):
        raise MoodlexError(f'{path} holds no mapping. Write it as {{"name": ["word", …]}}.')
    return mapping


def _convert_number(value: Any) -> Any:
    if isinstance(value, str) and re.fullmatch(r"[-+]?(\d+|\d*\.\d+)", value):
        return float(value) if "." in value else int(value)
    return value


def _make_unique_dict(pairs: list[tuple[Any, Any]]) -> dict[Any, Any]:
    """Reject duplicate keys, of which both parsers would silently keep the last."""
    for name, count in Counter(name for name, _ in pairs).items():
        if count > 1:
            raise ValueError(f"{name!r} is listed twice")
    return dict(pairs)
