"""Docs in a notebook: highlighted, or as a table."""

import math
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from spacy.tokens import Doc, Span
from spacy.util import is_in_jupyter
lazy import pandas as pd
lazy from IPython.display import HTML, display

from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.core.scale import DIMENSIONS, NEUTRAL
from spacy_moodlex.core.validation import format_names
from spacy_moodlex.norms.scores import SUMMARY
from spacy_moodlex.pipeline.explanation import explain_scores
from spacy_moodlex.reports.colours import HIGH, LOW, MUTED, get_emotion_colours, make_tint
from spacy_moodlex.reports.page import load_templates

type Texts = Doc | Span | Iterable[Doc | Span]

_COLUMNS = {
    "moodlex_anew": SUMMARY,
    "moodlex_ealda": ("emotion", "emotionality"),
    "moodlex_moods": ("mood", "mood_pattern"),
}
_STYLES = ("emotion", *DIMENSIONS)
_MIN_MARKED_DISTANCE = 1.5  # how far from neutral a rating must be for its word to be marked
_MIN_SHOWN_CONTRIBUTION = 0.005


class Segment(NamedTuple):
    """A substring, which is marked if it has a note."""

    text: str
    note: str = ""
    colour: str = ""
    negated: bool = False
    tooltip: str = ""


def _iter_scored_texts(docs: Texts, prefix: str) -> Iterator[tuple[Doc | Span, list[str]]]:
    """Yield each text with the factories of the components that scored it."""
    for text in [docs] if isinstance(docs, Doc | Span | str) else docs:
        if not isinstance(text, Doc | Span):
            raise MoodlexError(f"Expected Docs or Spans, but got a {type(text).__name__}; pass nlp(text).")
        stores = {key[1] for key in text.doc.user_data if isinstance(key, tuple) and key[:1] == ("._.",)}
        factories = [factory for factory in _COLUMNS if prefix + factory in stores]
        if len(text) and not factories:
            raise MoodlexError("No moodlex pipe has scored this Doc; add one, or pass the prefix that it has.")
        yield text, factories


def _get_extension(part: Doc | Span, name: str, default: Any = None) -> Any:
    return part._.get(name) if part.has_extension(name) else default


def _format_tooltip(term: dict[str, Any]) -> str:
    """Describe a term of `explain_scores`: its entry, the effect of its context, and its contributions."""
    notes = [note for note in ("negated", "overridden") if term[note]]
    lines = [", ".join([f"entry: {term['entry'] or term['text']}", *notes])]
    for name, contribution in term["contributions"].items():
        table_value, context_value = term["lexicon_values"].get(name), term["context_values"].get(name)
        if abs(contribution) >= _MIN_SHOWN_CONTRIBUTION:
            values = "" if table_value is None else f" (table {table_value:.2f}, in context {context_value:.2f})"
            lines.append(f"{name} {contribution:+.2f}{values}")
    return "\n".join(lines)


def _choose_mark(span: Span, is_negated: bool, style: str, prefix: str, colours: dict[str, str]) -> tuple[str, str]:
    """Return the note and the colour of a term. Both are empty if it is not highlighted."""
    rating = _get_extension(span, prefix + ("valence" if style == "emotion" else style), math.nan)
    distance, note = abs(rating - NEUTRAL), "" if math.isnan(rating) else f"{rating:.1f}"
    if style != "emotion":
        return note, make_tint(HIGH if rating > NEUTRAL else LOW, 0.08 + 0.11 * distance) if note else ""
    if emotion := _get_extension(span, prefix + "emotion"):
        return f"{emotion} {note}".strip(), make_tint(colours[emotion], 0.38)
    # Negation moves a rating towards neutral and removes the emotion, so a negated term has a lower threshold.
    if distance >= (_MIN_MARKED_DISTANCE / 4 if is_negated else _MIN_MARKED_DISTANCE) or (is_negated and not note):
        return note or " ", make_tint(MUTED, 0.14)
    return "", ""


def _iter_segments(span: Span, style: str, prefix: str, colours: dict[str, str]) -> Iterator[Segment]:
    """Divide a text into its terms and the substrings between them."""
    text, position = span.text_with_ws, 0
    terms = explain_scores(span, prefix=prefix)["terms"]
    # Where the two annotators' tables have different phrases, the longest term is shown with the others' tooltips.
    groups: list[list[dict[str, Any]]] = []
    for term in sorted(terms, key=lambda term: (term["start"], -term["end"])):
        if groups and term["start"] < groups[-1][0]["end"]:
            groups[-1].append(term)
        else:
            groups.append([term])
    for group in groups:
        term = group[0]
        start, end = max(term["start"] - span.start_char, 0), term["end"] - span.start_char
        tokens = span.doc.char_span(term["start"], term["end"], alignment_mode="expand") or span
        note, colour = _choose_mark(tokens, term["negated"], style, prefix, colours)
        yield Segment(text[position:start])
        yield Segment(text[start:end], note, colour, term["negated"], "\n".join(map(_format_tooltip, group)))
        position = end
    yield Segment(text[position:])


def render(docs: Texts, style: str = "emotion", *, prefix: str = "", jupyter: bool | None = None) -> str | None:
    """Highlight the terms behind the scores. Hovering over a term shows its entry and its contributions.

    Parameters
    ----------
    docs : Doc, Span or Iterable of them
        The scored texts.
    style : str
        "emotion" marks the terms that have an emotion or a clear valence. "valence", "arousal" and "dominance" mark
        every rated term.
    prefix : str
        The `prefix` setting of the components.
    jupyter : bool, optional
        Whether to display the HTML instead of returning it. By default, whether this runs in a notebook.

    Returns
    -------
    str or None
        The HTML, unless it was displayed.
    """
    if style not in _STYLES:
        raise MoodlexError(f"There is no style {style!r}; use {format_names(_STYLES)}.")
    dimensions = DIMENSIONS if style == "dominance" else DIMENSIONS[:2]
    blocks = []
    for text, factories in _iter_scored_texts(docs, prefix):
        emotions = _get_extension(text, prefix + "emotions", {})
        emotion = _get_extension(text, prefix + "emotion")
        ratings = {name: _get_extension(text, prefix + name, math.nan) for name in dimensions}
        summary = [f"{emotion} {emotions[emotion]:.0%}"] if emotion else ["no emotion"] if emotions else []
        summary += [f"{name} {value:.1f}" for name, value in ratings.items() if not math.isnan(value)]
        summary += [f"mood {mood}"] if (mood := _get_extension(text, prefix + "mood")) else []
        has_terms = len(text) and factories != ["moodlex_moods"]
        colours = get_emotion_colours(list(emotions))
        segments = _iter_segments(text[:], style, prefix, colours) if has_terms else [Segment(text.text)]
        blocks.append((segments, summary or ["no rated words"]))
    html = load_templates().get_template("highlight.html").render(blocks=blocks)
    if not (is_in_jupyter() if jupyter is None else jupyter):
        return html
    display(HTML(html))
    return None


def to_frame(docs: Texts, *, prefix: str = "") -> pd.DataFrame:
    """Collect the scores of Docs or Spans in a table.

    Parameters
    ----------
    docs : Doc, Span or Iterable of them
        The scored texts.
    prefix : str
        The `prefix` setting of the components.

    Returns
    -------
    pandas.DataFrame
        A row for each text, with the column `text` and the scores of the components that have processed it.
    """
    rows = []
    for text, factories in _iter_scored_texts(docs, prefix):
        row = {"text": text.text} | {
            name: _get_extension(text, prefix + name) for factory in factories for name in _COLUMNS[factory]
        }
        emotions = _get_extension(text, prefix + "emotions", {})
        rows.append(row | {f"emotion_{name}" if name in row else name: share for name, share in emotions.items()})
    return pd.DataFrame(rows)
