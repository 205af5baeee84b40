"""Cue words: negators, modifiers and function words."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any, Self

from spacy_moodlex.core.errors import MoodlexError


@dataclass(frozen=True)
class Cues:
    negators: tuple[str, ...] = ()
    trailing_negators: tuple[str, ...] = ()  # negate the words before them, as German "nicht" can
    scope: int = 4  # the most content words in the scope of one negator
    clause_words: tuple[str, ...] = ()  # end a negation, as punctuation does
    modifiers: tuple[tuple[str, float], ...] = ()  # multiply the next word's strength; at 1, only undo a negator
    function_words: tuple[str, ...] = ()
    clitics: tuple[str, ...] = ()  # dropped after an apostrophe; "*" stands for any
    capitals: float = 0.15  # this and the next two: the stress that each adds to a word
    elongation: float = 0.15
    exclamation: float = 0.45

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        defaults = {field.name: field.default for field in fields(cls)}
        values: dict[str, Any] = {}
        for key, value in data.items():
            if key not in defaults:
                raise MoodlexError(f"The cues have an unknown key {key!r}; use {', '.join(defaults)}.")
            if key == "modifiers":
                expected = "a mapping of words to positive numbers"
                valid = isinstance(value, Mapping) and all(_is_non_negative(v) and v > 0 for v in value.values())
                value = tuple((str(word), float(v)) for word, v in value.items()) if valid else None
            elif isinstance(defaults[key], tuple):
                expected = "a list of words"
                valid = isinstance(value, list | tuple) and all(isinstance(word, str) for word in value)
                value = tuple(value) if valid else None
            else:
                expected, valid = "a number of 0 or more", _is_non_negative(value)
            if not valid:
                raise MoodlexError(f"The cues' {key!r} must be {expected}; correct it.")
            values[key] = value
        return cls(**values)

    def to_dict(self) -> dict[str, Any]:
        """Return the cues under the keys of a cue file, which are also their saved keys."""
        return asdict(self) | {"modifiers": dict(self.modifiers)}


def _is_non_negative(value: object) -> bool:
    return isinstance(value, int | float) and 0 <= value < float("inf")
