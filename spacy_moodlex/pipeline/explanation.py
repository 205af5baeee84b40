"""The decomposition of a Doc's or a Span's scores into the contributions of its terms."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from spacy.tokens import Doc, Span

from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.core.matches import CONTINUES, NEGATED
from spacy_moodlex.core.scale import DIMENSIONS
from spacy_moodlex.pipeline.attributes import get_character_range, get_emotion_store, get_rating_store
from spacy_moodlex.pipeline.entry_tables import find_table
from spacy_moodlex.pipeline.records import Record, UnitRows, load_schema, select_unit_rows
from spacy_moodlex.scoring.terms import Aggregator


def explain_scores(doc_or_span: Doc | Span, *, prefix: str = "") -> dict[str, Any]:
    """Decompose the ratings and the emotions of a text into a baseline and a contribution from each term.

    Parameters
    ----------
    doc_or_span : Doc or Span
        A text that `moodlex_anew`, `moodlex_ealda` or both have scored.
    prefix : str
        The `prefix` setting of those components.

    Returns
    -------
    dict
        Strict JSON with the keys `scores`, `baseline` and `terms`. Each score equals its baseline plus the terms'
        `contributions`, or is None without evidence. A term also has its `text`, its `start` and `end` in the Doc's
        characters, its `entry` in the table, that entry's `lexicon_values`, its `context_values`, its `weight` in
        the valence, and the flags `negated` and `overridden`.
    """
    if not isinstance(doc_or_span, Doc | Span):
        raise MoodlexError(f"Expected a Doc or a Span, but got a {type(doc_or_span).__name__}; pass nlp(text).")
    doc, span = doc_or_span.doc, doc_or_span[:]
    stores = get_rating_store(prefix), get_emotion_store(prefix)
    records = [(store, record) for store in stores if (record := store.read_record(doc))]
    if not records and len(doc):
        raise MoodlexError("No moodlex annotator has scored this Doc; add one, or pass its `prefix=`.")
    scores: dict[str, float | None] = {}
    baseline: dict[str, float] = {}
    terms: dict[tuple[int, int], dict[str, Any]] = {}
    for store, record in records:
        aggregator, rows = store.get_aggregator(record[0]), select_unit_rows(record, *get_character_range(span))
        names = [f"emotion_{name}" if name in scores else name for name in aggregator.score_names]
        summary = aggregator.aggregate_runs(rows.values, rows.flags, np.array([0, len(rows.flags)]))[0]
        scores |= _make_json_numbers(names, summary.take(aggregator.score_columns).tolist())
        baseline |= dict(zip(names, aggregator.baselines.tolist(), strict=True))
        for term in _iter_terms(record, aggregator, rows, names):
            _merge_term(terms.setdefault((term["start"], term["end"]), term), term)

    text, first = _get_covering_text(span, terms)
    for (start, end), term in terms.items():
        term["text"] = text[start - first : end - first]
        term["contributions"] = dict.fromkeys(scores, 0.0) | term["contributions"]
    return {"scores": scores, "baseline": baseline, "terms": [terms[key] for key in sorted(terms)]}


def _make_json_numbers(names: Iterable[str], values: Iterable[float]) -> dict[str, float | None]:
    return {name: None if math.isnan(value) else value for name, value in zip(names, values, strict=False)}


def _iter_terms(record: Record, aggregator: Aggregator, rows: UnitRows, names: list[str]) -> Iterator[dict[str, Any]]:
    """Yield the terms of one annotator."""
    schema = load_schema(record[0])
    table, value_names = find_table(schema.table), names[: len(schema.labels or DIMENSIONS)]
    shares = aggregator.compute_shares(rows.values, rows.flags, np.array([0, len(rows.flags)]))
    contributions = shares.amounts - shares.weights[:, aggregator.weight_columns] * aggregator.baselines
    flags, context_values = [*rows.flags.tolist(), 0], rows.values.astype(float).round(6)
    for term_index, index in enumerate(shares.unit_indices.tolist()):
        last = index
        while flags[last + 1] & CONTINUES:
            last += 1
        row = rows.entries[index]
        lexicon_values = table.values[row].astype(float).round(6).tolist() if table else ()
        yield {
            "text": "",
            "start": int(rows.starts[index]),
            "end": int(rows.ends[last]),
            "entry": table.words[row] if table else None,
            "negated": bool(flags[index] & NEGATED),
            "overridden": bool(table and table.words[row] in table.overridden),
            "weight": 0.0 if schema.labels else float(shares.weights[term_index, 0]),
            "lexicon_values": _make_json_numbers(value_names, lexicon_values),
            "context_values": _make_json_numbers(value_names, context_values[index].tolist()),
            "contributions": dict(zip(names, contributions[term_index].tolist(), strict=True)),
        }


def _merge_term(term: dict[str, Any], other: dict[str, Any]) -> None:
    """Add the second annotator's values for the same characters."""
    for key in ("negated", "overridden", "lexicon_values", "context_values", "contributions"):
        term[key] |= other[key]
    term["entry"] = term["entry"] or other["entry"]


def _get_covering_text(span: Span, ranges: Iterable[tuple[int, int]]) -> tuple[str, int]:
    """Return a substring of the Doc that contains every range, and its offset. A word can extend past a Span."""
    start, end = get_character_range(span)
    is_covered = all(start <= low and high <= end for low, high in ranges)
    return (span.text, start) if is_covered else (span.doc.text, 0)
