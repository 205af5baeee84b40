"""The emotions of a fit, and the seeds and tags that supervise each."""

import warnings
from array import array
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from spacy_moodlex.core.errors import MoodlexError, MoodlexWarning
from spacy_moodlex.core.labels import NEUTRAL_TAGS, make_tag_key, normalize_labels
from spacy_moodlex.core.limits import MAX_EMOTIONS, MAX_MOODS, MIN_POSTS_PER_WORD
from spacy_moodlex.core.seeds import Seeds
from spacy_moodlex.core.validation import format_names
from spacy_moodlex.ealda.resources import LanguageResources
from spacy_moodlex.ealda.tags import TagGroups

_MIN_EXHAUSTIVE_LABELS = 300  # fewer may lack one of the general lexicon's emotions by chance, so it is kept


@dataclass(frozen=True)
class Supervision:
    """Emotion and tag names are compared case-insensitively."""

    seeds: Seeds
    has_user_seeds: bool
    general_columns: np.ndarray  # each emotion's column in the general lexicon, or -1
    tags: TagGroups | None

    @classmethod
    def from_inputs(
        cls, user_seeds: Seeds | None, labels: Iterable[Any] | None, resources: LanguageResources, n_posts: int
    ) -> Self:
        """The emotions are those of `user_seeds`; else the tags in `labels`; else those of the default seeds."""
        general, default_seeds = resources.general_lexicon, resources.default_seeds
        columns = {make_tag_key(emotion): k for k, emotion in enumerate(general.emotions if general else ())}
        tag_index = None if labels is None else _TagIndex(labels, n_posts)
        if user_seeds is not None:
            seeds = user_seeds
        elif tag_index:
            tags = tag_index.select_tags({*columns, *default_seeds})
            keys = set(map(make_tag_key, tags))
            if tag_index.n_tagged < _MIN_EXHAUSTIVE_LABELS and len(keys) > 2 and keys < columns.keys():
                tags = sorted([*tags, *(columns.keys() - keys)], key=make_tag_key)
            seeds = {tag: default_seeds.get(make_tag_key(tag), {}) for tag in tags}
        else:
            seeds = default_seeds
        if not seeds:
            raise MoodlexError("The fit has no emotions to learn; pass `seeds=` or `labels=`.")
        if len(seeds) > MAX_EMOTIONS:
            raise MoodlexError(f"Got {len(seeds):,} emotions, and the limit is {MAX_EMOTIONS}; merge or drop some.")
        general_columns = np.array([columns.get(make_tag_key(emotion), -1) for emotion in seeds])
        groups = tag_index.make_groups(tuple(seeds)) if tag_index else None
        return cls(seeds, user_seeds is not None, general_columns, groups)

    @property
    def emotions(self) -> tuple[str, ...]:
        return tuple(self.seeds)

    @property
    def active_seeds(self) -> Seeds:
        """The seeds that set their words' rows. The general lexicon takes precedence over the default seeds."""
        pairs = zip(self.seeds.items(), self.general_columns, strict=True)
        return {emotion: weights if self.has_user_seeds or column < 0 else {} for (emotion, weights), column in pairs}

    def check_coverage(self, missing_seeds: list[str], has_evidence: np.ndarray) -> None:
        """Reject a user's emotion without seeds in the corpus, tags or a prior, and warn of their missing seeds."""
        is_supervised = has_evidence | (self.general_columns >= 0) | (self.tags.post_counts > 0 if self.tags else False)
        names = format_names(emotion for emotion, flag in zip(self.emotions, is_supervised, strict=True) if not flag)
        if self.has_user_seeds and not is_supervised.all():
            raise MoodlexError(f"No seed of {names} occurs in the corpus; add seeds that do, or drop the emotion.")
        if self.has_user_seeds and missing_seeds:
            _emit_warning(f"These seeds do not occur in the corpus: {format_names(missing_seeds)}.")
        elif not is_supervised.all():
            _emit_warning(f"No default seed of {names} occurs in the corpus, so it cannot be learned; pass `seeds=`.")


def _emit_warning(message: str) -> None:
    warnings.warn(message, MoodlexWarning, stacklevel=3)


class _TagIndex:
    """Numbers the distinct tag sets in `labels`. A label is a tag, a collection of tags, or missing."""

    def __init__(self, labels: Iterable[Any], n_posts: int) -> None:
        self._spellings: dict[str, str] = {}  # the first spelling of each tag key
        group_indices: dict[frozenset[str], int] = {frozenset(): 0}
        groups = array("i")
        for tags in normalize_labels(labels):
            tag_set = frozenset(self._spellings.setdefault(make_tag_key(tag), tag) for tag in tags)
            groups.append(group_indices.setdefault(tag_set, len(group_indices)))
            if len(self._spellings) > MAX_MOODS:
                raise MoodlexError(f"The labels hold over {MAX_MOODS:,} different tags; give moods, not ids or text.")
        if len(groups) != n_posts:
            raise MoodlexError(f"Got {len(groups):,} labels for {n_posts:,} texts; give one each, None for no tag.")
        if not self._spellings:
            raise MoodlexError("No text has a tag; pass labels that contain tags, or omit the labels.")
        self._groups, self._tag_sets = np.frombuffer(groups, np.int32), list(group_indices)
        group_sizes = Counter(groups)
        self.n_tagged = len(groups) - group_sizes[0]
        self._post_counts: Counter[str] = Counter()
        for group, tag_set in enumerate(self._tag_sets):
            self._post_counts.update(dict.fromkeys(tag_set, group_sizes[group]))

    def select_tags(self, known_keys: Collection[str]) -> list[str]:
        """Return the tags that have enough posts to learn from, or are in `known_keys`."""
        counts = [(tag, count) for tag, count in self._post_counts.items() if make_tag_key(tag) not in NEUTRAL_TAGS]
        tags = sorted(tag for tag, count in counts if count >= MIN_POSTS_PER_WORD or make_tag_key(tag) in known_keys)
        if len(tags) < 2:
            raise MoodlexError(
                f"Learning emotions from tags requires two tags with {MIN_POSTS_PER_WORD} posts each, "
                f"and the labels have {len(tags)}; tag more posts, or pass `seeds=`."
            )
        return tags

    def make_groups(self, emotions: tuple[str, ...]) -> TagGroups:
        """Map the tag sets to `emotions`, and warn of the tags that match none."""
        tags = [self._spellings.get(make_tag_key(emotion), "") for emotion in emotions]
        if not any(tags):
            raise MoodlexError(
                f"No tag is one of the seeds' emotions, {format_names(emotions)}; rename the tags or the emotions."
            )
        neutral_tags = {self._spellings.get(key) for key in NEUTRAL_TAGS}.difference(tags)
        if unused := sorted(set(self._post_counts).difference(tags, neutral_tags)):
            _emit_warning(
                f"These tags are too rare, or not among the seeds' emotions, and were not used: {format_names(unused)}."
            )
        members = np.array([[tag in tag_set for tag in tags] for tag_set in self._tag_sets])
        is_neutral = np.array([bool(tag_set) and tag_set <= neutral_tags for tag_set in self._tag_sets])
        return TagGroups(self._groups, members, is_neutral, np.array([self._post_counts[tag] for tag in tags]))
