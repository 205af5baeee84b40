"""The columns of a comparison, and their conversion to cells, clusters and covariates."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from spacy_moodlex.analysis.sums import Cells
from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.core.limits import MAX_CELLS, MAX_GROUPS
from spacy_moodlex.io import arrays
from spacy_moodlex.io.names import MISSING, fold_name, parse_number

ALL_POSTS = "(all)"  # the name of the whole corpus as a group


class Factor(NamedTuple):
    """A categorical column."""

    codes: np.ndarray  # each row's index in `names`, or -1 for a blank
    names: dict[str, str]  # each level's first spelling, by its folded name

    @classmethod
    def from_names(cls, codes: np.ndarray, names: Sequence[str]) -> Factor:
        return cls(codes, {fold_name(name): name for name in names})

    def select_rows(self, rows: np.ndarray) -> Factor:
        return Factor(self.codes[rows], self.names)


@dataclass(frozen=True)
class Design:
    """The resolved columns and settings of a comparison."""

    text: str
    by: str | None = None
    time: str | None = None
    author: str | None = None
    gold: str | None = None
    period: str | None = None
    date_format: str | None = None
    origin_hour: int = 0  # the median time, in hours since the epoch; centring keeps the regression well conditioned
    categorical_controls: tuple[str, ...] = ()
    numeric_controls: Mapping[str, float] = field(default_factory=dict)  # each column's mean, for centring

    @property
    def controls(self) -> list[str]:
        return [*self.categorical_controls, *self.numeric_controls]

    @property
    def columns(self) -> list[str]:
        """The columns to read."""
        return list(
            dict.fromkeys(filter(None, [self.text, self.by, self.time, self.author, self.gold, *self.controls]))
        )

    @property
    def has_effects(self) -> bool:
        """Whether a regression is fitted."""
        return bool(self.by or self.time)

    @property
    def is_crossed(self) -> bool:
        """Whether each group is divided into periods."""
        return bool(self.by and self.time)

    def check_level_count(self, role: str, count: int) -> None:
        """Raise MoodlexError if there are too many groups ("by") or periods ("time")."""
        if count > MAX_GROUPS and role == "time":
            raise MoodlexError(
                f"The column {self.time!r} spans over {MAX_GROUPS:,} {self.period}s; pass a longer `period=`."
            )
        if count > MAX_GROUPS:
            raise MoodlexError(
                f"The column {self.by!r} has over {MAX_GROUPS:,} different values, like an id; "
                "pass `by=` a column of groups."
            )


def check_cell_count(count: int) -> None:
    """Raise MoodlexError if the grouping columns have too many combinations of values."""
    if count > MAX_CELLS:
        raise MoodlexError(
            f"The groups, periods and controls have over {MAX_CELLS:,} combinations; "
            "pass a longer `period=`, or columns with fewer values."
        )


def _encode_strings(column: pa.Array) -> tuple[np.ndarray, list[str]]:
    encoded = arrays.cast_to_string(column).fill_null("").dictionary_encode()
    return encoded.indices.to_numpy(), encoded.dictionary.to_pylist()


def read_factor(column: pa.Array) -> Factor:
    """Read a column of categories, ignoring case and surplus whitespace."""
    indices, strings = _encode_strings(column)
    keys = [
        string.lower() if string.isascii() and string.isalnum() else fold_name(string) or None for string in strings
    ]
    codes, folded = pd.factorize(np.array(keys, object))
    distinct, first = np.unique(codes, return_index=True)
    return Factor(
        codes[indices], dict(zip(folded, (strings[i].strip() for i in first[distinct >= 0].tolist()), strict=True))
    )


def read_numbers(column: pa.Array) -> np.ndarray | None:
    """Read a column of numbers, with NaN for a missing value. Return None if any cell is not a number."""
    indices, strings = _encode_strings(column)
    numbers = []
    for string in strings:
        if (number := np.nan if fold_name(string) in MISSING else parse_number(string)) is None:
            return None
        numbers.append(number)
    return np.array(numbers)[indices]


def cross_factors(factors: Sequence[Factor]) -> Cells:
    """Assign each row to its combination of levels. No factor may have a blank."""
    codes = factors[0].codes
    for factor in factors[1:]:
        codes = pd.factorize(codes * len(factor.names) + factor.codes)[0]
    _, first, codes = np.unique(codes, return_index=True, return_inverse=True)
    check_cell_count(len(first))
    levels = [np.array(list(factor.names), object)[factor.codes[first]] for factor in factors]
    return Cells(codes, list(zip(*levels, strict=True)))
