"""The type of seed words, and their validation."""

import math
import re
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

from spacy_moodlex.core import limits
from spacy_moodlex.core.errors import MoodlexError

type Seeds = dict[str, dict[str, float]]  # emotion, then pattern, then weight

WILDCARD = "*"
_EXAMPLE = "{'joy': ['happy', 'glad'], 'fear': {'afraid': 2}}"


def validate_seeds(seeds: Any, source: str = "`seeds`") -> Seeds:
    """Check seed words, and give each a weight.

    Parameters
    ----------
    seeds : Mapping
        Each emotion's seeds: a collection of words, a mapping from word to weight, a list that mixes the two, or a
        comma-separated string.
    source : str
        The parameter or file to name in an error.

    Returns
    -------
    Seeds
        Each emotion's stripped patterns, with their weights. The default weight is 1, and a repeated pattern keeps
        its largest.
    """
    if not isinstance(seeds, Mapping) or not seeds:
        raise MoodlexError(f"Found no emotions in {source}. Map each emotion to its words, as in {_EXAMPLE}.")
    validated: Seeds = {}
    for emotion, entries in seeds.items():
        if not isinstance(emotion, str) or not emotion.strip():
            raise MoodlexError(f"An emotion in {source} is named {emotion!r}. Give each one a non-empty name.")
        weights = validated.setdefault(emotion.strip(), {})
        for pattern, weight in list_weighted_seeds(entries):
            if not isinstance(pattern, str) or not pattern.replace(WILDCARD, "").strip():
                value = repr(pattern) if isinstance(pattern, str | Real | None) else f"a {type(pattern).__name__}"
                raise MoodlexError(f"{emotion!r} in {source} has {value} as a seed. Give words, as in {_EXAMPLE}.")
            if isinstance(weight, bool) or not isinstance(weight, Real) or not 0 < float(weight) < math.inf:
                raise MoodlexError(f"The weight of {pattern!r} in {source} is {weight!r:.40}, not a number above 0.")
            weights[pattern.strip()] = max(float(weight), weights.get(pattern.strip(), 0))
        if not weights:
            raise MoodlexError(f"{emotion!r} has no seeds in {source}. Give it some words, or remove it.")
    if len(validated) > limits.MAX_EMOTIONS:
        raise MoodlexError(f"There are over {limits.MAX_EMOTIONS} emotions in {source}. Check its layout.")
    return validated


def list_weighted_seeds(entries: Any) -> list[tuple[Any, Any]]:
    """Flatten one emotion's seeds, in any form that `validate_seeds` accepts, to unchecked (pattern, weight) pairs."""
    if isinstance(entries, str):
        entries = split_seeds(entries)
    elif isinstance(entries, set | frozenset):
        entries = sorted(entries, key=str)
    elif isinstance(entries, Mapping) or not isinstance(entries, Iterable):
        entries = [] if entries is None else [entries]
    return [pair for entry in entries for pair in (entry.items() if isinstance(entry, Mapping) else [(entry, 1)])]


def split_seeds(cell: str) -> list[str]:
    """Split a string that lists several seeds. The semicolon of an emoticon such as ";)" is not a separator."""
    return [part for part in re.split(r",|(?<=[\w*])\s*[;|]\s*(?=\w)", cell) if part.strip()]
