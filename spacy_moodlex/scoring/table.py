"""The columns that `annotate` and `score_texts` add, with a row for each text, sentence or paragraph."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.scoring.model import ScoringModel
from spacy_moodlex.scoring.routing import RoutingModel
from spacy_moodlex.text.batch import TextBatch
from spacy_moodlex.text.detection import load_detector
from spacy_moodlex.text.passages import Passages
from spacy_moodlex.text.scanner import TRAITS
from spacy_moodlex.text.units import LEXICAL

UNITS = ("text", "sentence", "paragraph")
_DECIMALS = 6


class ScoreTable(NamedTuple):
    """The rows of a batch of texts."""

    columns: list[tuple[str, np.ndarray]]  # labels are arrays of objects
    passages: Passages | None  # None if each row is a whole text
    unscored_counts: Counter[str]  # of the rows that have empty scores because of their language
    scored_counts: Counter[str]  # of the other rows; empty if no languages were detected


def build_score_table(model: ScoringModel, texts: TextBatch, unit: str = "text", first_row: int = 0) -> ScoreTable:
    """Score a batch. `first_row` is the index of its first text in the corpus."""
    if unit not in UNITS:
        raise MoodlexError(f"Unknown unit {unit!r}; pass `unit=` one of {', '.join(UNITS)}.")
    scores, passages, columns = model.score_batch(texts), None, []
    if unit != "text":
        passages, scores = model.score_passages(texts, scores, unit)
        indices = passages.text_indices
        columns = [
            ("text_id", first_row + indices),
            (f"{unit}_id", np.arange(len(indices)) - np.searchsorted(indices, indices)),
            ("start", passages.starts),
            ("end", passages.ends),
        ]
    for name, values in model.get_columns(scores):
        columns.append((name, values.round(_DECIMALS) if values.dtype.kind == "f" else values))
    word_indices = np.flatnonzero(scores.units[:, TRAITS] & LEXICAL != 0)
    columns.append(("word_count", np.diff(np.searchsorted(word_indices, scores.offsets))))
    if scores.languages is None:
        return ScoreTable(columns, passages, Counter(), Counter())
    detector = load_detector()
    if isinstance(model, RoutingModel):
        columns.append(("language", np.array(detector.languages, object)[scores.languages]))
    counts = (detector.count_languages(scores.languages[mask]) for mask in (~scores.is_scored, scores.is_scored))
    return ScoreTable(columns, passages, *counts)
