"""A scoring model that scores each text with the bundled tables of its own language."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from spacy_moodlex.core.jit import kernel
from spacy_moodlex.data.loader import DEFAULT_LANGUAGE, list_languages
from spacy_moodlex.scoring.bundled import load_bundled_scorers
from spacy_moodlex.scoring.model import BatchScores, Scorer, ScoringModel
from spacy_moodlex.scoring.terms import TermScores
from spacy_moodlex.text.batch import TextBatch
from spacy_moodlex.text.detection import load_detector

_ENTRY_BITS = 20  # a global entry id holds the row in a language's table, and above it the language's index in `_codes`


class RoutingModel(ScoringModel):
    """Detects each text's language, and loads only the tables of those that occur.

    A short or doubtful text is in `main_language`. A text in a language without tables gets empty scores. `scorers`
    are those of one language; all languages have the same columns and aggregators. `main_scorers` replace the
    bundled ones of `main_language`.
    """

    def __init__(self, main_language: str = DEFAULT_LANGUAGE, main_scorers: Sequence[Scorer] = ()) -> None:
        self.main_language, self._main_scorers = main_language, main_scorers
        first = main_language if main_language in list_languages() else DEFAULT_LANGUAGE
        self._codes = list(dict.fromkeys([first, *list_languages()]))
        super().__init__(main_scorers or load_bundled_scorers(first))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.main_language, self._main_scorers)

    def _get_scorers(self, route: int) -> Sequence[Any]:
        return load_bundled_scorers(self._codes[route]) if route else self.scorers

    def score_batch(self, texts: TextBatch) -> BatchScores:
        """Score the texts of each language together, and merge the results into row order."""
        detector = load_detector()
        languages = detector.detect_languages(texts, self.main_language)
        routes = np.array([self._codes.index(code) if code in self._codes else -1 for code in detector.languages])
        is_scored, text_routes = routes[languages] >= 0, routes[languages].clip(min=0)
        groups, results = [], []
        for route in np.flatnonzero(np.bincount(text_routes)).tolist() or [0]:
            rows = np.flatnonzero(text_routes == route)
            model = ScoringModel(self._get_scorers(route))
            scores = model.score_selected(_select_texts(texts, rows), is_scored[rows])
            groups.append(rows)
            results.append(scores._replace(parts=[_make_entries_global(part, route) for part in scores.parts]))
        scores = results[0] if len(results) == 1 else _merge_scores(results, groups)
        return scores._replace(is_scored=is_scored, languages=languages)

    def get_entry_word(self, scorer_index: int, entry: int) -> str:
        """Return the word or phrase of a global entry id."""
        route, row = divmod(entry, 1 << _ENTRY_BITS)
        return self._get_scorers(route)[scorer_index].words[row]


def _make_entries_global(part: TermScores, route: int) -> TermScores:
    return part._replace(entries=part.entries | route << _ENTRY_BITS) if route else part  # -1 stays -1


def _select_texts(texts: TextBatch, rows: np.ndarray) -> TextBatch:
    if len(rows) == len(texts):
        return texts
    starts, ends = texts.offsets[rows], texts.offsets[rows + 1]
    offsets = np.append(0, np.cumsum(ends - starts))
    data = np.empty(offsets[-1], np.uint8)
    _copy_ranges(texts.codes, starts, ends, data, offsets)
    return TextBatch(data.data, offsets)


def _merge_scores(results: Sequence[BatchScores], groups: Sequence[np.ndarray]) -> BatchScores:
    """Interleave the scores of the row indices in `groups`. The bundled scorers share the units of one scan."""
    order = np.argsort(np.concatenate(groups), kind="stable")
    offsets = np.append(0, np.cumsum(np.concatenate([np.diff(scores.offsets) for scores in results])[order]))

    def merge_unit_arrays(arrays: Sequence[np.ndarray]) -> np.ndarray:
        merged = np.empty((offsets[-1], *arrays[0].shape[1:]), arrays[0].dtype)
        target, row_size = merged.ravel().view(np.uint8), merged.itemsize * math.prod(merged.shape[1:])
        for array, scores, rows in zip(arrays, results, groups, strict=True):
            ranges = scores.offsets * row_size
            _copy_ranges(array.ravel().view(np.uint8), ranges[:-1], ranges[1:], target, offsets[rows] * row_size)
        return merged

    units, parts = merge_unit_arrays([scores.units for scores in results]), []
    for language_parts in zip(*(scores.parts for scores in results), strict=True):
        flags, values, entries = (
            merge_unit_arrays([getattr(part, name) for part in language_parts])
            for name in ("flags", "values", "entries")
        )
        summaries = np.concatenate([part.summaries for part in language_parts])[order]
        parts.append(TermScores(units, offsets, flags, values, summaries, entries))
    return results[0]._replace(parts=parts, units=units, offsets=offsets)


@kernel
def _copy_ranges(
    source: np.ndarray, starts: np.ndarray, ends: np.ndarray, target: np.ndarray, target_starts: np.ndarray
) -> None:
    """Copy the bytes `source[starts[i] : ends[i]]` to `target_starts[i]`."""
    for i in range(len(starts)):
        start, target_start = np.uint64(starts[i]), np.uint64(target_starts[i])
        for k in range(np.uint64(ends[i]) - start):
            target[target_start + k] = source[start + k]
