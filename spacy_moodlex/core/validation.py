"""Validation of parameters, and formatting of names for error messages."""

import math
from collections.abc import Iterable
from numbers import Integral, Real

from spacy_moodlex.core.errors import MoodlexError

PRESET_NAMES = ("default", "paper")


def check_number(name: str, value: object, *, integer: bool = False, allow_zero: bool = False) -> None:
    """Raise MoodlexError unless `value` is a finite positive number, or zero with `allow_zero`."""
    is_number = isinstance(value, Integral if integer else Real) and not isinstance(value, bool)
    number = float(value) if is_number else math.nan  # type: ignore[arg-type]
    if not (0 < number < math.inf or (allow_zero and number == 0)):
        expected = f"a {'whole ' if integer else ''}number {'of 0 or more' if allow_zero else 'above 0'}"
        raise MoodlexError(f"Got {value!r} for {name}; give {expected}.")


def format_names(names: Iterable[str], max_count: int = 50) -> str:
    """Format up to `max_count` names for a one-line message."""
    shown = [repr(name if len(name) <= 40 else name[:39] + "…") for name in names]
    rest = f" and {len(shown) - max_count:,} more" if len(shown) > max_count else ""
    return (", ".join(shown[:max_count]) or "none") + rest
