"""The emotion dynamics of authors: workers score the posts, and this process describes each author's series."""

import warnings
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
lazy from spacy.language import Language

from spacy_moodlex.analysis.design import Factor, read_factor
from spacy_moodlex.analysis.dynamics_scores import ScoreSelection, warn_unscored
from spacy_moodlex.analysis.dynamics_series import STATISTICS, describe_series
from spacy_moodlex.batch.blocks import Job
from spacy_moodlex.batch.inputs import CorpusInput, make_job, resolve_scoring_model
from spacy_moodlex.core.errors import MoodlexError, MoodlexWarning
from spacy_moodlex.io.authors import find_author_column
from spacy_moodlex.io.dates import find_date_format, read_dates
from spacy_moodlex.scoring import ScoringModel
from spacy_moodlex.text.batch import TextBatch

MIN_RELIABILITY_AUTHORS = 10

_BOUNDED_STATISTICS = ("mean_low", "mean_high")


@dataclass(frozen=True, repr=False)
class AuthorDynamics:
    """The result of `compute_author_dynamics`.

    Attributes
    ----------
    authors : DataFrame
        A row for each author, most posts first: `author`, `posts`, `first_post`, `last_post`, and for each score
        columns such as `valence_mean`, `valence_sd` and `valence_inertia`. A value is NaN if the series is too short.
    reliability : DataFrame
        A row for each `score` and `statistic`: the `correlation` between the halves of the series of some `authors`,
        and its Spearman–Brown `reliability`.
    posts : DataFrame
        The `author`, `time` and scores of each post, by author and then by time.
    gap : Timedelta
        The reference gap: the lag of the inertia and the instability, and the time unit of the rates.
    """

    authors: pd.DataFrame
    reliability: pd.DataFrame
    posts: pd.DataFrame
    gap: pd.Timedelta

    @property
    def scores(self) -> list[str]:
        """The names of the scores."""
        return list(self.posts.columns[2:])

    def __repr__(self) -> str:
        return f"<AuthorDynamics: {len(self.authors):,} authors, {len(self.posts):,} posts>"


class _BlockScores(NamedTuple):
    authors: Factor
    times: np.ndarray
    values: np.ndarray
    is_scored: np.ndarray


def compute_author_dynamics(
    corpus: CorpusInput,
    nlp: Language | ScoringModel | None = None,
    *,
    time: str,
    author: str | None = None,
    gap: str | pd.Timedelta | None = None,
    text: str | None = None,
    date_format: str | None = None,
    lang: str | None = None,
    workers: int | None = 1,
) -> AuthorDynamics:
    """Compute each author's mean, variability, instability, inertia, home base, and rise and recovery rates.

    Parameters
    ----------
    corpus : str, Path or DataFrame
        A file, a directory or a glob of shards, or a table. The rows may be in any order.
    nlp : Language, optional
        The pipeline that scores the posts. By default, the bundled tables.
    time : str
        The column of dates or times.
    author : str, optional
        The column of authors. By default, one with a name such as "author" or "user_id".
    gap : str or Timedelta, optional
        The reference gap, such as "1D" or "6h". By default, the median time between an author's successive posts.
    text : str, optional
        The column of posts. By default, the one named "text".
    date_format : str, optional
        "day-first", "month-first" or a `strptime` pattern, where the dates are ambiguous.
    lang : str, optional
        The language code of every post. Without it or `nlp`, each post is scored in its detected language.
    workers : int or None
        The number of processes, or None for one on each available core.

    Returns
    -------
    AuthorDynamics

    References
    ----------
    Hipson and Mohammad (2021). Emotion dynamics in movie dialogues. PLOS ONE.
    """
    job, reference_gap = make_job(corpus, text, workers, lang), None if gap is None else _parse_gap(gap)
    time = job.corpus.resolve_column(time, "time")
    author = author or find_author_column(name for name in job.corpus.columns if name != job.corpus.text)
    if not author:
        raise MoodlexError("Dynamics over time are computed for each author; pass `author=` the column of authors.")
    selection = ScoreSelection(resolve_scoring_model(nlp, job))
    posts = _score_posts(job, selection, job.corpus.resolve_column(author, "author"), time, date_format)

    codes, seconds = posts["author"].cat.codes.to_numpy(), posts["time"].to_numpy().astype(np.int64)
    offsets = np.append(np.flatnonzero(np.diff(codes, prepend=-1)), len(codes))
    reference_gap = reference_gap or _find_median_gap(codes, seconds)
    times = (seconds - seconds.min()) / reference_gap.total_seconds()
    half_offsets = np.append(np.column_stack([offsets[:-1], (offsets[:-1] + offsets[1:]) // 2]), len(codes))
    columns = {
        "author": posts["author"].array[offsets[:-1]].astype(str),
        "posts": np.diff(offsets),
        "first_post": posts["time"].array[offsets[:-1]],
        "last_post": posts["time"].array[offsets[1:] - 1],
    }
    reliability_rows = []
    for name in selection.kinds:
        values = posts[name].to_numpy(float)
        for statistic, column in describe_series(times, values, offsets).items():
            column = selection.clip_to_scale(name, column) if statistic in _BOUNDED_STATISTICS else column
            columns[f"{name}_{statistic}"] = column.round(6)
        halves = describe_series(times, values, half_offsets)
        reliability_rows += [
            (name, statistic, *_compute_half_correlation(halves[statistic])) for statistic in STATISTICS
        ]
    authors = pd.DataFrame(columns).sort_values(["posts", "author"], ascending=[False, True], ignore_index=True)
    reliability = pd.DataFrame(reliability_rows, columns=["score", "statistic", "authors", "correlation"])
    positive = reliability["correlation"].clip(lower=0)
    return AuthorDynamics(authors, reliability.assign(reliability=2 * positive / (1 + positive)), posts, reference_gap)


def _parse_gap(gap: str | pd.Timedelta) -> pd.Timedelta:
    try:
        parsed = pd.Timedelta(gap)
    except ValueError:
        parsed = pd.NaT
    if not parsed >= pd.Timedelta(seconds=1):  # a number without a unit is nanoseconds
        raise MoodlexError(f"Got {gap!r} for `gap=`; give a duration with its unit, such as '1D' or '6h'.")
    return parsed


def _score_block(
    selection: ScoreSelection, text: str, author: str, time: str, date_format: str | None, batch: pa.RecordBatch
) -> _BlockScores:
    times = read_dates(batch[time], date_format)
    scores = selection.model.score_batch(TextBatch.from_arrow(batch[text]))
    return _BlockScores(
        read_factor(batch[author]), times, selection.compute_values(scores).astype(np.float32), scores.is_scored
    )


def _score_posts(job: Job, selection: ScoreSelection, author: str, time: str, date_format: str | None) -> pd.DataFrame:
    """Return the author, time and scores of the posts that have an author and a time, sorted by both."""
    date_format = date_format or find_date_format(batch[time] for batch in job.corpus.iter_batches([time]))
    score_block = partial(_score_block, selection, job.corpus.text, author, time, date_format)
    indices: dict[str, int] = {}
    spellings: dict[str, str] = {}
    blocks = []
    for factor, *arrays in job.map(score_block, "Scoring", list(dict.fromkeys([job.corpus.text, author, time]))):
        spellings.update((key, name) for key, name in factor.names.items() if key not in indices)
        author_codes = np.array([*(indices.setdefault(key, len(indices)) for key in factor.names), -1])
        blocks.append((author_codes[factor.codes], *arrays))
    codes, times, values, is_scored = map(np.concatenate, zip(*blocks, strict=True))
    warn_unscored(int((~is_scored).sum()))
    for is_missing, noun, column in (codes < 0, "author", author), (np.isnat(times), "date", time):
        if is_missing.any():
            message = f"{is_missing.sum():,} post(s) have no {noun} in the column {column!r}, and are in no series."
            warnings.warn(message, MoodlexWarning, stacklevel=3)
    rows = np.flatnonzero((codes >= 0) & ~np.isnat(times))
    if not len(rows):
        raise MoodlexError(f"No post has both an author in {author!r} and a date in {time!r}; name other columns.")
    rows = rows[np.lexsort([times[rows], codes[rows]])]
    authors = pd.Categorical.from_codes(codes[rows], list(spellings.values()))
    return pd.DataFrame(
        {"author": authors, "time": times[rows], **dict(zip(selection.kinds, values[rows].T, strict=True))}
    )


def _find_median_gap(codes: np.ndarray, seconds: np.ndarray) -> pd.Timedelta:
    gaps = np.diff(seconds)[np.diff(codes) == 0]
    if not gaps.any():
        raise MoodlexError("No author has posts at two different times; check the columns in `author=` and `time=`.")
    return pd.Timedelta(seconds=round(np.median(gaps[gaps > 0])))


def _compute_half_correlation(values: np.ndarray) -> tuple[int, float]:
    """Return the number of authors with a value for both halves, which alternate in `values`, and Pearson's r."""
    pairs = values.reshape(-1, 2)
    pairs = pairs[~np.isnan(pairs).any(axis=1)]
    is_estimable = len(pairs) >= MIN_RELIABILITY_AUTHORS and pairs.std(axis=0).min() > 1e-9
    return len(pairs), float(np.corrcoef(pairs.T)[0, 1]) if is_estimable else np.nan
