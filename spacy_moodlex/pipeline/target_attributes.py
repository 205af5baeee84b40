"""The getters of `span._.target_valence` and `span._.target_emotions`."""

from functools import cache

import numpy as np
from spacy.tokens import Span

from spacy_moodlex.pipeline.records import Record, UnitStore, load_schema, select_unit_rows
from spacy_moodlex.scoring.targets import (
    WINDOW,
    Terms,
    align_terms,
    find_neighborhoods,
    summarize_neighborhoods,
    weight_by_directedness,
)
from spacy_moodlex.text.encoder import load_bundled_encoder
from spacy_moodlex.text.mentions import Mentions

_WINDOW_TOKENS = 3 * WINDOW  # enough for WINDOW units, since quotation marks and whitespace are tokens but no units
_load_encoder = cache(load_bundled_encoder)


def summarize_surroundings(store: UnitStore, record: Record, emotion_record: Record | None, span: Span) -> np.ndarray:
    """Return the summary of the terms around a Span. If `record` has ratings, `emotion_record` may weight them."""
    window = span.doc[max(span.start - _WINDOW_TOKENS, 0) : span.end + _WINDOW_TOKENS] if len(span) else span
    origin, language = window.start_char, span.doc.lang_
    scan = _load_encoder(language).scan_texts([window.text])  # a record has no punctuation

    def read_terms(source: Record) -> Terms:
        rows = select_unit_rows(source, origin, window.end_char if len(span) else origin)
        starts, row_offsets = (rows.starts - origin).clip(min=0), np.array([0, len(rows.starts)])
        return align_terms(scan.units, scan.offsets, starts, row_offsets, Terms(rows.flags, rows.values))

    terms = read_terms(record)
    if emotion_record and not load_schema(record[0]).labels:
        terms = weight_by_directedness(terms, read_terms(emotion_record).values, load_schema(emotion_record[0]).labels)
    mention = Mentions(*np.array([[0], [span.start_char - origin], [span.end_char - origin], [0]], np.int64))
    neighborhoods = find_neighborhoods(scan.units, scan.offsets, mention, language)
    return summarize_neighborhoods(neighborhoods, store.get_aggregator(record[0]), terms)
