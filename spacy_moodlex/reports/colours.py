"""Colour-blind-safe palettes (Okabe and Ito's, then Paul Tol's). Figures also label everything that they colour."""

from collections.abc import Sequence
from itertools import cycle

INK, MUTED, FAINT = "#1d2329", "#5f6b76", "#d5dade"
HIGH, LOW = "#0072b2", "#d55e00"  # pleasant and unpleasant, or more and less

_EKMAN = {
    "anger": "#d55e00",
    "disgust": "#009e73",
    "fear": "#cc79a7",
    "joy": "#e69f00",
    "sadness": "#0072b2",
    "surprise": "#56b4e9",
}
_OTHERS = ("#332288", "#999933", "#882255", "#44aa99", "#cc6677", "#117733", "#aa4499", "#666666")
_PATTERNS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#332288", "#56b4e9", "#d55e00", "#882255", "#999933")
_MARKERS = "os^Dv"  # five shapes and nine colours make 45 distinct pairs


def get_emotion_colours(emotions: Sequence[str]) -> dict[str, str]:
    """Ekman's six always have the same colours, and the others are assigned in alphabetical order."""
    unused = cycle([*_OTHERS, *(colour for emotion, colour in _EKMAN.items() if emotion not in emotions)])
    return {emotion: _EKMAN.get(emotion) or next(unused) for emotion in sorted(emotions)}


def get_pattern_style(index: int) -> tuple[str, str]:
    """The colour and the marker of a pattern, by its index in `moods.patterns`."""
    return _PATTERNS[index % len(_PATTERNS)], _MARKERS[index % len(_MARKERS)]


def blend_colours(colour: str, other: str, fraction: float) -> str:
    """Interpolate linearly from `colour` (at 0) to `other` (at 1)."""
    pairs = zip(bytes.fromhex(colour[1:]), bytes.fromhex(other[1:]), strict=True)
    return "#" + bytes(round(start + fraction * (end - start)) for start, end in pairs).hex()


def make_tint(colour: str, strength: float = 0.3) -> str:
    """Lighten a colour for use as a background."""
    return blend_colours("#ffffff", colour, strength)


def make_shade(colour: str) -> str:
    """Darken a colour for use as text on white."""
    return blend_colours(colour, "#000000", 0.3)
