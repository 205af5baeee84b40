"""The result of `compare`: means, differences, word shifts, effects and prevalence, with their intervals and tests."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from itertools import chain
from typing import NamedTuple

import numpy as np
import pandas as pd

from spacy_moodlex.analysis import prevalence as ppi
from spacy_moodlex.analysis.aggregation import Totals
from spacy_moodlex.analysis.design import ALL_POSTS, Design
from spacy_moodlex.analysis.effects import estimate_effects
from spacy_moodlex.analysis.languages import list_language_warnings, tabulate_languages
from spacy_moodlex.analysis.measures import Measure, list_measures
from spacy_moodlex.analysis.statistics import LEVEL, Estimate, adjust_p_values, bootstrap_means
from spacy_moodlex.analysis.sums import Label, sum_rows
from spacy_moodlex.analysis.word_shifts import compute_word_shift
from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.core.validation import format_names
from spacy_moodlex.io.names import fold_name, make_natural_sort_key
from spacy_moodlex.scoring.model import ScoringModel

type Side = str | Sequence[str]  # a group, or several to pool
type Partition = Sequence[tuple[dict[str, str], list[Label]]]  # the key columns and the cells of each row of a table

MIN_RANKED_POSTS = 20  # a smaller group is not ranked highest or lowest while two others can be


class Difference(NamedTuple):
    """A difference of means, its 95% interval, and its two-sided p-value."""

    value: float
    low: float
    high: float
    p_value: float


class Contrast(NamedTuple):
    """The test of one measure between two groups."""

    measure: str
    group: str
    reference: str
    means: tuple[float, float]
    difference: Difference
    adjusted_p_value: float  # by Bonferroni's correction, for all the pairs and measures that were searched

    @property
    def is_significant(self) -> bool:
        return self.adjusted_p_value < 1 - LEVEL


def make_unknown_group_error(group: object, names: Iterable[str]) -> MoodlexError:
    names = sorted(names, key=lambda name: make_natural_sort_key(fold_name(name)))
    return MoodlexError(f"The comparison has no group {group!r}; choose one of {format_names(names)}.")


class Comparison:
    """The result of `compare`. It holds sums only, and no post.

    The groups are the values of `by`; without it, the periods; and without either, the one group "(all)".

    Attributes
    ----------
    names : list of str
        The groups, in natural order.
    measures : dict of str to Measure
        The scores that are averaged.
    design : Design
        The resolved columns and settings. `author` and `period` are also attributes of the comparison.
    n_ungrouped, n_undated, n_anonymous, n_uncontrolled : int
        The posts with no group, no date, no author, or a missing control. The first two are in no estimate, the third
        are clusters of one, and the last are not in `effects`.
    """

    def __init__(self, design: Design, model: ScoringModel, totals: Totals, random_state: int) -> None:
        self.design, self.model, self.random_state = design, model, random_state
        self.author, self.period, self.measures = design.author, design.period, list_measures(model)
        self.n_ungrouped, self.n_undated = totals.counts["by"], totals.counts["time"]
        self.n_anonymous, self.n_uncontrolled = totals.counts["author"], totals.counts["control"]
        self._tables, self._periods = totals.tables, totals.names["time"]
        self._spellings = totals.names["by"] or self._periods
        self._cells = sorted(self._tables["means"].labels, key=lambda cell: list(map(make_natural_sort_key, cell)))
        self._group_cells: defaultdict[str, list[Label]] = defaultdict(list)
        for cell in self._cells:
            self._group_cells[cell[0]].append(cell)
        self.names = [self._spellings[key] for key in self._group_cells]
        self._by_group: Partition = [
            ({"group": self._spellings[key]}, cells) for key, cells in self._group_cells.items()
        ]

    def __repr__(self) -> str:
        clusters = f", clustered by {self.author!r}" if self.author else ""
        return f"<Comparison of {len(self.names)} groups by {self.design.by or self.design.time!r}{clusters}>"

    def _repr_html_(self) -> str:
        return self.groups.round(3)._repr_html_()

    @property
    def _by_cell(self) -> Partition:
        if not self.design.is_crossed:
            return self._by_group
        return [({"group": self._spellings[cell[0]], "period": self._periods[cell[1]]}, [cell]) for cell in self._cells]

    @cached_property
    def sizes(self) -> pd.DataFrame:
        """The number of `posts` in each group, and of `authors` if they are known."""
        return self._count_posts(self._by_group).set_index("group")

    @cached_property
    def means(self) -> pd.DataFrame:
        """A row for each `group` and `measure`: the `posts` that have it, and their `mean`, `low` and `high`."""
        return self._estimate_means(self._by_group)

    @cached_property
    def cell_means(self) -> pd.DataFrame:
        """`means` for each row of `groups`: with both `by` and `time`, it has a `period` column."""
        return self._estimate_means(self._by_cell) if self.design.is_crossed else self.means

    @cached_property
    def groups(self) -> pd.DataFrame:
        """The table of groups.csv: a row for each group or, with both `by` and `time`, each group and period."""
        columns = {}
        for name, rows in self.cell_means.groupby("measure", sort=False):
            for suffix, column in ("", "mean"), ("_low", "low"), ("_high", "high"), ("_posts", "posts"):
                columns[name + suffix] = rows[column].to_numpy()
        if self.design.gold:
            for tag, rows in self._estimate_prevalence(self._by_cell).groupby("emotion", sort=False):
                for suffix, column in ("", "prevalence"), ("_low", "low"), ("_high", "high"):
                    columns[f"{tag}_prevalence{suffix}"] = rows[column].to_numpy()
        return pd.concat([self._count_posts(self._by_cell), pd.DataFrame(columns)], axis=1)

    @cached_property
    def effects(self) -> pd.DataFrame:
        """The table of effects.csv: slopes per year and differences from the largest group, given the controls."""
        if not self.design.has_effects:
            raise MoodlexError("The comparison has no effects; pass `by=` or `time=`.")
        reference = [self.sizes["posts"].idxmax()] if self.design.by else []
        groups = {fold_name(name): name for name in [*reference, *self.names]} if reference else {}
        return estimate_effects(self._tables["effects"].to_sums(), self.design, self._tested_measures, groups)

    @cached_property
    def prevalence(self) -> pd.DataFrame:
        """The table of prevalence.csv: a row for each `emotion` in the whole corpus, "(all)", and in each `group`."""
        groups = self._by_group if self.design.has_effects else []
        return self._estimate_prevalence([({"group": ALL_POSTS}, self._cells), *groups])

    @cached_property
    def languages(self) -> pd.DataFrame:
        """The `posts` of each `group` and detected `language`, and how many were `scored`. Empty with `lang=`."""
        return tabulate_languages(self._tables["languages"], self._spellings)

    @cached_property
    def language_warnings(self) -> list[str]:
        """Messages about posts that their language leaves unscored, and about groups that differ in language."""
        return list_language_warnings(self.languages)

    @cached_property
    def sampling_biases(self) -> list[str]:
        """The variables in which the labelled posts differ significantly from a random sample."""
        if not self.design.gold:
            return []
        cells, _, rows = self._tables["labels"].to_sums()
        return ppi.find_sampling_biases(sum_rows(cells.codes, rows, len(cells.labels)), ppi.list_tags(self.measures))

    def difference(self, measure: str, group: Side, reference: Side | None = None) -> Difference:
        """Estimate a group's mean minus that of a reference, without adjustment for controls.

        Parameters
        ----------
        measure : str
            A name in `measures`.
        group, reference : str or list of str
            A group, or several whose posts are pooled. By default, the reference is all other posts.

        Returns
        -------
        Difference
        """
        column = list(self.measures.values()).index(self.get_measure(measure))
        first, second = (self._bootstrap_cells(cells)[0] for cells in self._resolve_sides(group, reference))
        estimate = first - second
        results = estimate.value, *estimate.compute_interval(), estimate.compute_p_value()
        return Difference(*(float(values[column]) for values in results))

    def find_contrasts(self, pair: tuple[str, str] | None = None) -> list[Contrast]:
        """Test valence, arousal, each emotion and each pattern, with a correction for multiple comparisons.

        Parameters
        ----------
        pair : tuple of str, optional
            The group and the reference. By default, each measure's highest and lowest group.

        Returns
        -------
        list of Contrast
            One for each measure that both groups have.
        """
        contrasts = []
        for measure in self._tested_measures:
            rows = self.means[(self.means["measure"] == measure) & (self.means["posts"] > 0)].set_index("group")
            if pair:
                ranked = [self._spellings[self._resolve_group(name)] for name in reversed(pair)]
            else:
                large = rows[rows["posts"] >= MIN_RANKED_POSTS]
                ranked = list((large if len(large) > 1 else rows)["mean"].sort_values(kind="stable").index)
            if len(ranked) > 1 and {ranked[0], ranked[-1]} <= set(rows.index):
                group, reference = ranked[-1], ranked[0]
                difference = self.difference(measure, group, reference)
                test_count = math.comb(len(ranked), 2) * len(self._tested_measures)
                means, p_value = (
                    tuple(rows["mean"][[group, reference]]),
                    adjust_p_values(difference.p_value, test_count),
                )
                contrasts.append(Contrast(measure, group, reference, means, difference, float(p_value)))
        return contrasts

    def word_shift(self, measure: str, group: Side, reference: Side | None = None) -> pd.DataFrame:
        """Decompose `difference` into the contributions of words, which sum to it.

        Parameters
        ----------
        measure : str
            "valence", "arousal" or an emotion.
        group, reference : str or list of str
            As in `difference`.

        Returns
        -------
        DataFrame
            A row for each `word`, by descending absolute `contribution`. `weight` and `reference_weight` are its mean
            share of a post's score, and `score` is its value in context. It contributes weight × (score − the
            reference's mean) in the group, minus the same in the reference.
        """
        *_, scorer_index, columns = self.get_measure(measure)
        if columns is None:
            names = format_names(name for name, other in self.measures.items() if other.shift_columns)
            raise MoodlexError(f"{measure!r} has no word shift; choose one of {names}.")
        sides = []
        for cells in self._resolve_sides(group, reference):
            terms, rows = self._tables[f"terms/{scorer_index}"].pool_labels({cell[:1] for cell in cells})
            side = pd.DataFrame(rows[:, columns], terms, ["weight", "amount"])
            if side["weight"].sum() < 0.5:
                raise MoodlexError(f"One side has no post with a score for {measure!r}; choose other groups.")
            sides.append(side)
        return compute_word_shift(sides, partial(self.model.get_entry_word, scorer_index))

    def get_measure(self, name: str) -> Measure:
        """Return the measure of a name, or raise MoodlexError."""
        if name not in self.measures:
            raise MoodlexError(f"The comparison has no measure {name!r}; choose one of {format_names(self.measures)}.")
        return self.measures[name]

    @property
    def _tested_measures(self) -> list[str]:
        return [name for name, measure in self.measures.items() if measure.is_tested]

    def _resolve_group(self, group: object) -> str:
        if (key := fold_name(str(group))) not in self._group_cells:
            raise make_unknown_group_error(group, self.names)
        return key

    def _resolve_sides(self, group: Side, reference: Side | None) -> list[list[Label]]:
        def resolve_side(side: Side) -> set[str]:
            return set(map(self._resolve_group, side if pd.api.types.is_list_like(side) else [side]))

        first = resolve_side(group)
        second = set(self._group_cells) - first if reference is None else resolve_side(reference)
        if not first or not second or first & second:
            raise MoodlexError("A difference needs two sides with no group in common; choose other groups.")
        return [list(chain.from_iterable(map(self._group_cells.__getitem__, keys))) for keys in (first, second)]

    def _bootstrap_cells(self, cells: list[Label]) -> tuple[Estimate, np.ndarray]:
        """Return the pooled means of some cells, and the number of posts that have each measure."""
        buckets, rows = self._tables["means"].pool_labels(cells)
        sums, counts = np.hsplit(rows[:, 1:], 2)
        return bootstrap_means(buckets, sums, counts, self.random_state), counts.sum(axis=0).astype(np.int64)

    def _count_posts(self, partition: Partition) -> pd.DataFrame:
        sizes = pd.DataFrame([keys for keys, _ in partition])
        sizes["posts"] = [int(self._tables["means"].pool_labels(cells)[1][:, 0].sum()) for _, cells in partition]
        if self.author:
            sizes["authors"] = [len(self._tables["authors"].pool_labels(cells)[0]) for _, cells in partition]
        return sizes

    def _estimate_means(self, partition: Partition) -> pd.DataFrame:
        limits = np.transpose([(1, 9) if measure.kind == "rating" else (0, 1) for measure in self.measures.values()])
        parts = []
        for keys, cells in partition:
            estimate, counts = self._bootstrap_cells(cells)
            low, high = estimate.compute_interval().clip(*limits)
            columns = {"measure": list(self.measures), "posts": counts, "mean": estimate.value}
            parts.append(pd.DataFrame({**keys, **columns, "low": low, "high": high}))
        return pd.concat(parts, ignore_index=True)

    def _estimate_prevalence(self, partition: Partition) -> pd.DataFrame:
        if not self.design.gold:
            raise MoodlexError("The comparison has no labels; pass `gold=` a column of them.")
        table = self._tables["labels"]
        return ppi.build_prevalence_table(
            table.pool_labels(self._cells)[1],
            ((keys, table.pool_labels(cells)[1]) for keys, cells in partition),
            self.design.gold,
            ppi.list_tags(self.measures),
        )
