"""The result of a fit, with all the data of the paper's figures and tables."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
lazy import pandas as pd

from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.core.labels import make_tag_key
from spacy_moodlex.moods import associations
from spacy_moodlex.moods.associations import Association
from spacy_moodlex.moods.coordinates import embed_distances, locate_pattern
from spacy_moodlex.moods.predictor import Predictor

NO_PATTERN = -1


class Patterns(list[dict[str, Any]]):
    """A list that a notebook shows as a table."""

    def _repr_html_(self) -> str:
        rows = [pattern | {"moods": ", ".join(pattern["moods"])} for pattern in self]
        return pd.DataFrame(rows).to_html(index=False, float_format="%.2f", na_rep="")


@dataclass(eq=False, repr=False)
class MoodResult:
    """The patterns, word statistics and predictor of a fit. Rows follow `moods`, and columns follow `words`."""

    settings: dict[str, Any]
    n_posts: int  # with a tag
    n_untagged: int

    moods: list[str]  # alphabetical
    mood_posts: np.ndarray
    p_value: float | None  # of the test against permuted tags; None if it was skipped
    exemplars: np.ndarray  # the index of each mood's exemplar, or NO_PATTERN
    stability: np.ndarray  # the share of resamples in which the mood stayed in its pattern, or NaN
    places: np.ndarray  # (moods, 2): valence and arousal, or NaN
    placed_by: list[str | None]  # the mood or ancestor whose rating that is
    distances: np.ndarray  # (moods, moods)
    linkage: np.ndarray  # the hierarchy, in scipy's format

    words: list[str]  # most used first
    word_totals: np.ndarray  # occurrences, summed over the moods
    word_posts: np.ndarray  # the tagged posts that hold the word
    word_ratings: np.ndarray  # (words, 2): valence and arousal, or NaN
    usage: np.ndarray  # (moods, words): the word's share of the mood's words
    presence: np.ndarray  # (moods, words): the mood's posts that hold the word

    predictor: Predictor
    tag_posts: dict[str, int] = field(default_factory=dict)  # includes the excluded moods, so it is not saved
    rare_tags: frozenset[str] = frozenset()  # those with too few distinct posts or authors to be printed; not saved

    def __repr__(self) -> str:
        return f"<MoodResult: {len(self.moods)} moods in {len(self.patterns)} patterns, from {self.n_posts:,} posts>"

    @property
    def patterns(self) -> list[dict[str, Any]]:
        """Each pattern's exemplar, moods, valence, arousal and mean stability; empty without evidence of patterns.

        The patterns are in descending order of valence, and their moods in order of distance from the exemplar.
        """
        patterns: list[dict[str, Any]] = []
        for exemplar in np.unique(self.exemplars[self.exemplars != NO_PATTERN]).tolist():
            members = np.flatnonzero(self.exemplars == exemplar)
            members = members[np.lexsort([members != exemplar, self.distances[exemplar, members]])]
            valence, arousal = locate_pattern(self.places[members])
            names = [self.moods[member] for member in members]
            stability = float(self.stability[members].mean())
            patterns.append(
                {"exemplar": names[0], "moods": names, "valence": valence, "arousal": arousal, "stability": stability}
            )
        return Patterns(sorted(patterns, key=lambda pattern: -(pattern["valence"] or 0)))

    @property
    def left_out(self) -> dict[str, int]:
        """The number of posts of each mood that was excluded for having too few posts or no words."""
        fitted = set(self.moods)
        return {tag: n_posts for tag, n_posts in self.tag_posts.items() if tag not in fitted}

    @property
    def notices(self) -> list[str]:
        """Why there are no patterns, and which moods were excluded. No rare tag is named."""
        notices = []
        if not self.patterns:
            notices.append(
                "No patterns: the moods' posts differ no more in their words than they do with randomly permuted tags "
                f"(p = {self.p_value:.2f}; copies of a post count once). Check the label column, or add posts."
            )
        if excluded := Counter(self.left_out):
            names = [f"{tag!r} ({count})" for tag, count in excluded.most_common() if tag not in self.rare_tags][:10]
            notices.append(
                f"Left out {len(excluded):,} of {len(self.tag_posts):,} tags for having under "
                f"{self.settings['min_posts']} posts, no words, or free text by few authors"
                + (f", among them {', '.join(names)}." if names else ".")
            )
        return notices

    @cached_property
    def mds(self) -> np.ndarray:
        """(moods, 2): the classical multidimensional scaling of `distances`."""
        return embed_distances(self.distances)

    @cached_property
    def information_gain(self) -> np.ndarray:
        """(moods, words), in bits."""
        return associations.compute_information_gain(self.presence, self.mood_posts, self.word_posts, self.n_posts)

    @cached_property
    def direction(self) -> np.ndarray:
        """(moods, words): 1 where the mood uses the word, -1 where it avoids it, and 0 where it does neither."""
        return associations.compute_direction(self.presence, self.mood_posts, self.word_posts, self.n_posts)

    def words_for(self, mood: str, n: int | None = 10, avoided: bool = False) -> list[Association]:
        """List the words that a mood uses or avoids (Table 1a).

        Parameters
        ----------
        mood : str
            One of `moods`, in any case.
        n : int or None
            The maximum number of words, or None for all.
        avoided : bool
            Whether to list the avoided words instead of the used ones.

        Returns
        -------
        list[Association]
            In descending order of information gain.
        """
        row = _find_index(mood, self.moods, "moods")
        return [self._make_association(row, column) for column in self._rank_cells(np.s_[row], n, avoided)]

    def moods_for(self, word: str, n: int | None = 3, avoided: bool = False) -> list[Association]:
        """List the most or least likely moods of a post that contains a word (Table 1b).

        Parameters
        ----------
        word : str
            One of `words`.
        n : int or None
            The maximum number of moods, or None for all.
        avoided : bool
            Whether to list the moods that avoid the word instead of those that use it.

        Returns
        -------
        list[Association]
            In descending order of information gain.
        """
        column = _find_index(word, self.words, "words")
        return [self._make_association(row, column) for row in self._rank_cells(np.s_[:, column], n, avoided)]

    def associations(self, n: int | None = 100) -> Iterator[Association]:
        """Yield the strongest associations of every mood.

        Parameters
        ----------
        n : int or None
            The maximum number of words for each mood and direction, or None for all.

        Returns
        -------
        Iterator[Association]
            For each mood, its used words and then its avoided ones.
        """
        for mood in self.moods:
            yield from self.words_for(mood, n)
            yield from self.words_for(mood, n, avoided=True)

    def _rank_cells(self, selection: Any, n: int | None, avoided: bool) -> list[int]:
        candidates = np.flatnonzero(self.direction[selection] == (-1 if avoided else 1))
        return candidates[np.argsort(-self.information_gain[selection][candidates], kind="stable")[:n]].tolist()

    def _make_association(self, row: int, column: int) -> Association:
        direction = "used" if self.direction[row, column] > 0 else "avoided"
        return Association(self.moods[row], self.words[column], float(self.information_gain[row, column]), direction)


def _find_index(name: str, names: list[str], attribute: str) -> int:
    if name in names:
        return names.index(name)
    keys = [make_tag_key(known) for known in names]
    if make_tag_key(name) not in keys:
        raise MoodlexError(f"{name!r} is not among the fit's {attribute}; choose from result.{attribute}.")
    return keys.index(make_tag_key(name))
