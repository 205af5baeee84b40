"""The scale of a table of ratings, and its conversion to 1-9."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.core.scale import DIMENSIONS
from spacy_moodlex.io.names import fold_name

type Scale = str | tuple[float, float]

RANGE = re.compile(r"([-+]?\d+(?:\.\d+)?)\s*(?:\.\.|to|-|–|:)\s*([-+]?\d+(?:\.\d+)?)")
_EXAMPLES = "as 1..7, or for each dimension, as -3..3,1..5"


def find_header_scale(names: list[str]) -> str | None:
    """Return the scale if every rating column states its range, as `Valence (1-7)` does."""
    ranges = [match[0] for name in names if (match := RANGE.search(fold_name(name)))]
    return ",".join(ranges) if len(ranges) == len(names) else None


def resolve_scale(ratings: np.ndarray, scale: Scale | None, source: Path | str) -> tuple[Any, Any]:
    """Return the ends of `scale`, or of the one that is inferred from the columns of `ratings`."""
    return _infer_scale(ratings, source) if scale is None else _parse_scale(scale)


def rescale_ratings(ratings: np.ndarray, words: list[str], scale: Scale | None, path: Path) -> np.ndarray:
    """Map the ratings from `scale`, or from the one that is inferred, to 1-9."""
    low, high = resolve_scale(ratings, scale, path)
    if (outside := np.argwhere((ratings < low) | (ratings > high))).size:
        row, dimension = outside[0]
        raise MoodlexError(
            f"{path} gives {words[row]!r} the {DIMENSIONS[dimension]} {ratings[row, dimension]:g}, outside its "
            "scale. Correct it, or pass `scale=` to give the range."
        )
    return (1 + 8 * (ratings - low) / (high - low)).astype(np.float32)


def make_unknown_scale_error(ratings: np.ndarray, path: Path | str) -> MoodlexError:
    return MoodlexError(
        f"Cannot tell the scale of {path}, whose ratings run from {np.nanmin(ratings):g} to {np.nanmax(ratings):g}; "
        f"pass `scale=` {_EXAMPLES}."
    )


def _infer_scale(ratings: np.ndarray, path: Path | str) -> tuple[Any, Any]:
    """Return the common scale that the ratings fill. Those on 1-5 or 1-7 also fit within 1-9, so they are an error."""
    minimum, maximum = np.nanmin(ratings), np.nanmax(ratings)
    columns = [column[~np.isnan(column)] for column in ratings.T if np.isfinite(column).sum() >= 30]
    for low, high, is_filled in (
        (0, 1, True),
        (-1, 1, True),
        (-3, 3, minimum < 0 and max(-minimum, maximum) > 2),
        (1, 9, maximum > 7),
    ):
        # A dimension whose many ratings all lie on one side of the midpoint has a different scale.
        is_centered = all(column.min() < (low + high) / 2 < column.max() for column in columns)
        if low <= minimum and maximum <= high and is_filled and is_centered:
            return low, high
    raise make_unknown_scale_error(ratings, path)


def _parse_scale(scale: Scale) -> tuple[Any, Any]:
    parts = scale.split(",") if isinstance(scale, str) else ["..".join(map(str, scale))]
    ranges = [(float(match[1]), float(match[2])) for part in parts if (match := RANGE.fullmatch(part.strip()))]
    if len(ranges) != len(parts) or len(ranges) > 3 or any(low >= high for low, high in ranges):
        raise MoodlexError(f"{scale!r} is not a range; pass `scale=` {_EXAMPLES}.")
    low, high = np.array((ranges + ranges[-1:] * 2)[:3]).T
    return low, high
