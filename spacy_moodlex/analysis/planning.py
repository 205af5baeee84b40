"""Resolution of a comparison's arguments against the corpus, before any post is scored."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pyarrow as pa

from spacy_moodlex.analysis.design import Design, read_factor, read_numbers
from spacy_moodlex.analysis.periods import PERIODS, choose_period
from spacy_moodlex.batch.blocks import Job
from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.core.limits import MAX_GROUPS
from spacy_moodlex.core.validation import format_names
from spacy_moodlex.io.authors import find_author_column
from spacy_moodlex.io.corpus import Corpus
from spacy_moodlex.io.dates import find_date_format, read_dates

_MAX_NUMERIC_LEVELS = 12  # a numeric control with no more distinct values, such as a month, is categorical


@dataclass
class _Profile:
    """The statistics of the time, group and control columns that the design depends on."""

    hour_counts: Counter[int] = field(default_factory=Counter)
    date_formats: list[str] = field(default_factory=list)  # as detected in each block
    date_error: MoodlexError | None = None  # from a block whose own dates do not determine the format
    levels: dict[str, set[str]] = field(default_factory=dict)  # collected up to MAX_GROUPS + 1
    moments: dict[str, np.ndarray] = field(default_factory=dict)  # count and sum; NaN if a cell is not a number

    def add_profile(self, other: _Profile) -> None:
        self.hour_counts.update(other.hour_counts)
        self.date_formats = list(dict.fromkeys(self.date_formats + other.date_formats))
        self.date_error = self.date_error or other.date_error
        for column, levels in other.levels.items():
            if len(self.levels.setdefault(column, set())) <= MAX_GROUPS:
                self.levels[column] |= levels
            self.moments[column] = self.moments.get(column, 0) + other.moments[column]


def _compute_block_profile(design: Design, columns: Sequence[str], batch: pa.RecordBatch) -> _Profile:
    profile = _Profile()
    for column in columns:
        profile.levels[column] = set(list(read_factor(batch[column]).names)[: MAX_GROUPS + 1])
        numbers = read_numbers(batch[column])
        profile.moments[column] = np.array(
            [np.nan] * 2 if numbers is None else [sum(~np.isnan(numbers)), np.nansum(numbers)]
        )
    if design.time:
        try:
            date_format = design.date_format or find_date_format([batch[design.time]])
        except MoodlexError as error:
            return replace(profile, date_error=error)
        dates = read_dates(batch[design.time], date_format)
        hours, counts = np.unique(dates[~np.isnat(dates)].astype("datetime64[h]").astype(np.int64), return_counts=True)
        profile.hour_counts.update(dict(zip(hours.tolist(), counts.tolist(), strict=True)))
        profile.date_formats = [date_format] if date_format else []
    return profile


def _compute_profile(job: Job, design: Design, controls: Sequence[str]) -> _Profile:
    profile, columns = _Profile(), list(filter(None, [design.by, *controls]))
    compute = partial(_compute_block_profile, design, columns)
    for block_profile in job.drop_local_workers().map(compute, "Reading", list(filter(None, [design.time, *columns]))):
        profile.add_profile(block_profile)
    if profile.date_error and not profile.date_formats:
        raise profile.date_error
    if profile.date_error or len(profile.date_formats) > 1:
        return _compute_profile(job, replace(design, date_format=profile.date_formats[0]), controls)
    return profile


def resolve_author_column(corpus: Corpus, author: str | bool | None, by: str | None = None) -> str | None:
    """Return the column whose values are the clusters of an analysis, or None if each post is independent.

    Parameters
    ----------
    corpus : Corpus
    author : str, bool or None
        A column's name, False for none, or None to detect one by its name. A detected column is logged. It is not
        used if it has a single value, or if `by` also names authors, since each group would then be one cluster.
    by : str, optional
        The column of groups.

    Returns
    -------
    str or None
    """
    if isinstance(author, str) and author:
        return corpus.resolve_column(author, "author")
    column = find_author_column(name for name in corpus.columns if name != corpus.text)
    if author is False or column is None or (by and find_author_column([by])):
        return None
    names: set[str] = set()
    for batch in corpus.iter_batches([column]):
        names.update(read_factor(batch[column]).names)
        if len(names) > 1:
            message = "Clustering by the authors in the column %r; pass `author=False` to treat posts as independent."
            logging.getLogger(__name__).info(message, column)
            return column
    return None


def resolve_design(job: Job, requested: Design, author: str | bool | None, controls: Sequence[str]) -> Design:
    """Match the requested column names, and determine the date format, the period and each control's type."""
    if not requested.time and (requested.period or requested.date_format):
        raise MoodlexError("`period=` and `date_format=` apply to dates; pass `time=`, or omit them.")
    if requested.period and requested.period not in PERIODS:
        raise MoodlexError(f"There is no period {requested.period!r}; pass `period=` one of {format_names(PERIODS)}.")
    if controls and not requested.has_effects:
        raise MoodlexError("`control=` adjusts the effects of groups or time; pass `by=` or `time=` as well.")
    corpus = job.corpus
    by, time, gold = (
        corpus.resolve_column(name, role) if (name := getattr(requested, role)) else None
        for role in ("by", "time", "gold")
    )
    controls = list(dict.fromkeys(corpus.resolve_column(name, "control") for name in controls))
    if repeated := [name for name in controls if name in (by, time, corpus.text)]:
        raise MoodlexError(f"The column {repeated[0]!r} is already in the comparison; pass `control=` another column.")
    design = replace(requested, by=by, time=time, gold=gold, author=resolve_author_column(corpus, author, by))
    if not time and not controls:
        return design

    profile = _compute_profile(job, design, controls)
    design = _classify_controls(design, controls, profile)
    group_count = len(profile.levels[by]) if by else 1
    design.check_level_count("by", group_count)
    if not time:
        return design
    return replace(
        design,
        period=design.period or choose_period(profile.hour_counts, group_count),
        date_format=next(iter(profile.date_formats), None),
        origin_hour=int(np.median(list(profile.hour_counts) or [0])),
    )


def _classify_controls(design: Design, controls: Sequence[str], profile: _Profile) -> Design:
    means = {}
    for column in controls:
        level_count, (count, total) = len(profile.levels[column]), profile.moments[column]
        if level_count < 2:
            raise MoodlexError(f"The column {column!r} does not vary; pass `control=` another column.")
        if level_count > _MAX_NUMERIC_LEVELS and count > 0 and column != design.author:
            means[column] = total / count
        elif level_count > MAX_GROUPS:
            raise MoodlexError(
                f"The column {column!r} has over {MAX_GROUPS:,} different values that are not all quantities; "
                "pass `control=` a column of groups or of numbers."
            )
    categorical = tuple(column for column in controls if column not in means)
    return replace(design, categorical_controls=categorical, numeric_controls=means)
