"""The emotion arcs of long texts: smoothed scores, their confidence bands, and the passages at their peaks."""

import warnings
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
lazy from spacy.language import Language

from spacy_moodlex.analysis.dynamics_scores import ScoreSelection, warn_unscored
from spacy_moodlex.analysis.dynamics_segments import average_segments, score_segments
from spacy_moodlex.analysis.dynamics_series import get_t_quantiles
from spacy_moodlex.analysis.dynamics_smoothing import (
    Segments,
    Windows,
    find_peak_segments,
    make_windows,
    smooth_segments,
)
from spacy_moodlex.analysis.statistics import TAIL
from spacy_moodlex.batch.inputs import CorpusInput, make_job, resolve_scoring_model
from spacy_moodlex.core.errors import MoodlexError, MoodlexWarning
from spacy_moodlex.io import arrays, journal
from spacy_moodlex.io.corpus import Corpus
from spacy_moodlex.io.names import make_column_key
from spacy_moodlex.scoring import ScoringModel
from spacy_moodlex.text.batch import TextBatch
from spacy_moodlex.text.passages import Passages

MIN_WORDS = 50  # in a text that gets an arc
MIN_WINDOW_WORDS = 50
MAX_POINTS = 101
DEFAULT_WINDOW = 0.1

_WORDS_PER_POINT = 25
_WIDTH_IN_SIGMAS = 2.355  # a Gaussian's full width at half maximum


@dataclass(frozen=True, repr=False)
class Arcs:
    """The result of `compute_arcs`. `text_id` is the index of a text's row in the corpus.

    Attributes
    ----------
    arcs : DataFrame
        A row for each point: `text_id`, `name`, `position` (0 to 1), and each score with its 95% band, as in
        `valence`, `valence_low` and `valence_high`.
    peaks : DataFrame
        A row for each peak: `text_id`, `name`, `score`, `direction` ("high" or "low"), `position`, `value`,
        `is_significant`, and the `passage` with its character offsets `start` and `end`.
    texts : DataFrame
        A row for each text with an arc: `text_id`, `name`, `word_count`, and the mean of each score.
    window : float
        The width of the smoothing window, as a share of a text.
    """

    arcs: pd.DataFrame
    peaks: pd.DataFrame
    texts: pd.DataFrame
    window: float

    @property
    def scores(self) -> list[str]:
        """The names of the scores."""
        return list(self.texts.columns[3:])

    def __repr__(self) -> str:
        return f"<Arcs: {len(self.texts):,} texts, {len(self.peaks):,} peaks>"


def compute_arcs(
    corpus: CorpusInput,
    nlp: Language | ScoringModel | None = None,
    *,
    window: float = DEFAULT_WINDOW,
    name: str | None = None,
    text: str | None = None,
    lang: str | None = None,
    workers: int | None = 1,
) -> Arcs:
    """Compute the smoothed emotion arc of each text of 50 words or more.

    Parameters
    ----------
    corpus : str, Path or DataFrame
        A file, a directory or a glob of shards, or a table. Each row is a text, and so is a whole `.txt` file.
    nlp : Language, optional
        The pipeline that scores the texts. By default, the bundled tables.
    window : float
        The full width at half maximum of the Gaussian window, as a share of each text. It is at least 50 words.
    name : str, optional
        The column that names each text. By default, the first other column.
    text : str, optional
        The column of texts. By default, the one named "text".
    lang : str, optional
        The language code of every text. Without it or `nlp`, each text is scored in its detected language.
    workers : int or None
        The number of processes, or None for one on each available core.

    Returns
    -------
    Arcs
    """
    if not (isinstance(window, int | float) and 0.01 <= window <= 1):
        raise MoodlexError(f"Got {window!r} for `window=`; give a share of the text from 0.01 to 1.")
    job = make_job(corpus, text, workers, lang)
    if isinstance(job.corpus, Corpus):
        job = replace(job, corpus=job.corpus.merge_lines())
    security = next((c for c in job.corpus.columns if make_column_key(c) == journal.SECURITY_COLUMN), None)
    text = job.corpus.text
    name = job.corpus.resolve_column(name, "name") if name else next((c for c in job.corpus.columns if c != text), None)
    builder = _ArcBuilder(ScoreSelection(resolve_scoring_model(nlp, job)), window, text, name, security)
    columns = list(dict.fromkeys(filter(None, [text, name, security])))
    row_counts, unscored_counts, tables = zip(*job.map_indexed(builder, "Scoring", columns), strict=True)
    warn_unscored(sum(unscored_counts))
    if not any(tables):
        raise MoodlexError(
            f"No text has the {MIN_WORDS} words that an arc needs; for short posts, pass `author=` and `time=`."
        )
    arcs, peaks, texts = (pd.concat(parts, ignore_index=True) for parts in zip(*filter(None, tables), strict=True))
    if skipped_count := sum(row_counts) - len(texts):
        warnings.warn(f"{skipped_count:,} text(s) have under {MIN_WORDS} words, and no arc.", MoodlexWarning, 2)
    return Arcs(arcs, peaks, texts, window)


@dataclass(frozen=True)
class _ArcBuilder:
    """The picklable function from a block to its numbers of rows and of unscored texts, and the tables of `Arcs`."""

    selection: ScoreSelection
    window: float
    text: str
    name: str | None
    security: str | None

    def __call__(self, first_row: int, batch: pa.RecordBatch) -> tuple[int, int, tuple[pd.DataFrame, ...]]:
        row_count = len(batch)
        rows = np.flatnonzero(np.diff(TextBatch.from_arrow(batch[self.text]).offsets) >= 2 * MIN_WORDS - 1)
        batch = batch.take(rows)
        strings = TextBatch.from_arrow(batch[self.text])
        scores = self.selection.model.score_batch(strings)
        passages, segments = score_segments(self.selection, strings, scores)
        offsets = np.searchsorted(passages.text_indices, np.arange(len(batch) + 1))
        word_offsets = np.append(0, segments.word_counts.cumsum())[offsets]
        word_counts = np.diff(word_offsets)
        point_counts = np.where(word_counts < MIN_WORDS, 0, (1 + word_counts // _WORDS_PER_POINT).clip(max=MAX_POINTS))
        counts = row_count, int((~scores.is_scored).sum())
        if not point_counts.any():
            return *counts, ()

        texts = np.repeat(np.arange(len(batch)), point_counts)  # of each point
        positions = (np.arange(len(texts)) - np.searchsorted(texts, texts)) / (point_counts[texts] - 1)
        widths = np.maximum(self.window * word_counts[texts], MIN_WINDOW_WORDS)
        centers = word_offsets[texts] + positions * word_counts[texts]
        windows = make_windows(segments, centers, widths / _WIDTH_IN_SIGMAS, offsets[[texts, texts + 1]])
        means, errors, degrees = smooth_segments(segments, windows)
        baselines = average_segments(segments, passages.text_indices, len(batch))

        text_ids = first_row + rows
        names = arrays.cast_to_string(batch[self.name] if self.name else pa.array(text_ids))
        keys = pd.DataFrame({"text_id": text_ids, "name": names.fill_null("").to_pandas()})
        columns, margins = {"position": positions.round(6)}, errors * get_t_quantiles(degrees, TAIL)
        for name, mean, margin in zip(self.selection.kinds, means.T, margins.T, strict=True):
            low, high = (self.selection.clip_to_scale(name, bound) for bound in (mean - margin, mean + margin))
            columns |= {name: mean.round(6), f"{name}_low": low.round(6), f"{name}_high": high.round(6)}
        # A Bonferroni correction for the two directions in about 2 / window independent windows.
        thresholds = errors * get_t_quantiles(degrees, TAIL * self.window / 2)
        points, peak_columns = self._find_peaks(segments, windows, texts, means, baselines[texts], thresholds)
        peak_segments = peak_columns.pop("segment")
        peak_columns = {"position": columns["position"][points], **peak_columns}
        peak_columns |= self._extract_passages(batch, passages, peak_segments)
        long_texts = np.flatnonzero(point_counts)
        text_columns = dict(zip(self.selection.kinds, baselines[long_texts].T.round(6), strict=True))
        tables = (
            (texts, columns),
            (texts[points], peak_columns),
            (long_texts, {"word_count": word_counts[long_texts]} | text_columns),
        )
        return *counts, tuple(
            pd.concat([keys.take(indices).reset_index(drop=True), pd.DataFrame(cells)], axis=1)
            for indices, cells in tables
        )

    def _find_peaks(
        self,
        segments: Segments,
        windows: Windows,
        texts: np.ndarray,
        means: np.ndarray,
        baselines: np.ndarray,
        thresholds: np.ndarray,
    ) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        """Return the points and columns of the peaks: each text's extremes of the first score, and the extreme of each
        run of points that differ significantly from the text's mean. Only ratings have low peaks.
        """
        peaks = []
        for k, kind in enumerate(self.selection.kinds.values()):
            for sign in (1, -1) if kind == "rating" else (1,):
                heights = sign * (means[:, k].round(6) - baselines[:, k])
                is_significant = heights > thresholds[:, k] + 1e-6
                runs = np.cumsum(~is_significant) + texts
                points = _find_maxima(heights, runs, is_significant)
                if k == 0:
                    points = np.union1d(points, _find_maxima(heights, texts, heights > 1e-6))
                peaks.append(np.column_stack(np.broadcast_arrays(points, k, sign, is_significant[points])))
        table = np.concatenate(peaks)
        table = table[np.argsort(table[:, 0], kind="stable")]
        points, score_indices, signs, is_significant = table.T
        return points, {
            "score": pd.array(list(self.selection.kinds), "str")[score_indices],
            "direction": pd.array(["low", "high"], "str")[signs.clip(min=0)],
            "value": means[points, score_indices].round(6),
            "is_significant": is_significant.astype(bool),
            "segment": find_peak_segments(segments, windows, table, signs.copy(), baselines[points, score_indices]),
        }

    def _extract_passages(
        self, batch: pa.RecordBatch, passages: Passages, indices: np.ndarray
    ) -> dict[str, np.ndarray]:
        """Return the offsets and the text of some segments. A private journal entry is not quoted."""
        column = batch[self.text]
        strings = (
            pc.if_else(journal.is_public(batch[self.security]), column, "") if self.security else column
        ).to_pylist()
        texts, starts, ends = passages.text_indices[indices], passages.starts[indices], passages.ends[indices]
        ranges = zip(texts.tolist(), starts.tolist(), ends.tolist(), strict=True)
        quotes = [" ".join(strings[text][start:end].split()) for text, start, end in ranges]
        return {"start": starts, "end": ends, "passage": pd.array(quotes, "str")}


def _find_maxima(values: np.ndarray, groups: np.ndarray, is_candidate: np.ndarray) -> np.ndarray:
    """Return the index of the largest candidate in each group."""
    return pd.Series(values)[is_candidate].groupby(groups[is_candidate]).idxmax().to_numpy(np.int64)
