"""Normalization of user labels into the tags that moods and emotions are learned from."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any

from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.core.limits import MAX_MOODS
from spacy_moodlex.core.scale import DIMENSIONS

Tags = tuple[str, ...]
PRESENT = 0.5  # the value from which one of a Doc's `cats` is a tag
NEUTRAL_TAGS = frozenset({"neutral", "none"})  # the keys of the tags that mean "no emotion"

_SEPARATOR = re.compile(r"[,;|\n]")
_LIST_ITEM = re.compile(r"""'([^']*)'|"([^"]*)"|([^\s,'"][^,]*)""")  # the items of "['sad', 'tired']"


def split_tags(cell: str) -> list[str]:
    """Split a label such as "sad; tired" or "['sad', 'tired']" into its items."""
    cell = cell.strip()
    if cell.startswith("[") and cell.endswith("]"):
        return ["".join(groups) for groups in _LIST_ITEM.findall(cell[1:-1])]
    return _SEPARATOR.split(cell) if any(map(str.isalnum, cell)) else [cell]  # ";)" is one tag


def make_tag_key(tag: str) -> str:
    """Tags that differ only in case or spacing are one mood."""
    return " ".join(tag.split()).casefold()


def normalize_label(label: Any) -> Tags:
    """A post's tags, one for each mood. A label is a tag, a collection of tags, or missing."""
    if isinstance(label, Mapping):
        raise MoodlexError("Expected each label to be a tag or a list of tags, but got a mapping; list its tags.")
    items = split_tags(label) if isinstance(label, str) else label if isinstance(label, Iterable) else [label]
    tags = sorted(" ".join(str(tag).split()) for tag in items if not is_missing(tag))
    return tuple({make_tag_key(tag): tag for tag in tags if tag}.values())


def is_missing(value: Any) -> bool:
    """Whether `value` is None, NaN or pandas' NA."""
    try:
        return value is None or bool(value != value)
    except TypeError:  # pandas' NA has no truth value
        return True


def normalize_labels(labels: Iterable[Any]) -> Iterator[Tags]:
    """Apply `normalize_label` to each label, with a cache for repeated ones."""
    if isinstance(labels, str) or not isinstance(labels, Iterable):
        raise MoodlexError(f"Got {labels!r} for the labels; give a list with a tag, several or None for each text.")
    normalize_cached = lru_cache(maxsize=1 << 14)(normalize_label)
    hashable = (tuple(label) if isinstance(label, list) else label for label in labels)
    return (normalize_cached(label) if isinstance(label, str | tuple) else normalize_label(label) for label in hashable)


def get_present_tags(cats: Mapping[str, float]) -> list[str]:
    """A Doc's tags. Its `cats` may also hold ratings."""
    return [tag for tag, value in cats.items() if value >= PRESENT and tag not in DIMENSIONS]


def count_posts_by_mood(spellings: Counter[str]) -> dict[str, int]:
    """Each mood's number of posts, under its commonest spelling, in alphabetical order."""
    names: dict[str, str] = {}
    posts: Counter[str] = Counter()
    for tag in sorted(spellings, key=lambda tag: (-spellings[tag], not tag.islower(), tag)):
        posts[names.setdefault(make_tag_key(tag), tag)] += spellings[tag]
    if len(posts) > MAX_MOODS:
        raise MoodlexError(
            f"The labels hold more than {MAX_MOODS:,} different moods, which is the limit; "
            "check that they are moods and not ids or free text."
        )
    return {names[key]: posts[names[key]] for key in sorted(names)}
