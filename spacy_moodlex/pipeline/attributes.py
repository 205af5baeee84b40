"""The extension attributes. Their getters read a Doc's records, and never hold a model."""

import base64
import math
import struct
import warnings
from collections.abc import Callable, Mapping
from functools import cache, partial
from types import NoneType
from typing import Any

import srsly
from spacy.tokens import Doc, Span, Token

from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.core.matches import NEGATED
from spacy_moodlex.ealda import inference
from spacy_moodlex.norms import scores
from spacy_moodlex.pipeline.entry_tables import register_table
from spacy_moodlex.pipeline.records import RecordSchema, Store, UnitStore, load_schema, select_units
from spacy_moodlex.scoring.emotions import EmotionAggregator, EmotionScorer
from spacy_moodlex.scoring.ratings import RatingAggregator, RatingScorer
lazy from spacy_moodlex.pipeline.target_attributes import summarize_surroundings

type Decode = Callable[[RecordSchema, bytes], Any]  # an attribute's value, from a summary
type Attributes = Mapping[str, tuple[Decode, Callable[[], Any]]]  # with a factory of its value on an unscored Doc

_unpack_double = struct.Struct("d").unpack_from


def make_rating_schema(scorer: RatingScorer) -> str:
    """Describe the records of a table of norms, as JSON."""
    table = register_table(scorer.words, scorer.norms.ratings, scorer.overridden)
    return RecordSchema(len(scores.SUMMARY), scores.N_VALUES, [], {}, table).to_json()


def make_emotion_schema(scorer: EmotionScorer) -> str:
    """Describe the records of a lexicon, as JSON."""
    aggregator, table = scorer.aggregator, register_table(scorer.words, scorer.lexicon.probabilities, scorer.overridden)
    settings = {
        "alpha": aggregator.alpha.tolist(),
        "thresholds": aggregator.thresholds.tolist(),
        "switch_alpha": aggregator.switch_alpha,
        "floor": aggregator.floor,
        "min_emotionality": aggregator.min_emotionality,
    }
    labels = list(aggregator.emotions)
    return RecordSchema(inference.THETA + 2 * len(labels), scorer.value_count, labels, settings, table).to_json()


def _make_rating_aggregator(schema: RecordSchema) -> RatingAggregator:
    return RatingAggregator()


def _make_emotion_aggregator(schema: RecordSchema) -> EmotionAggregator:
    names = ("alpha", "thresholds", "switch_alpha", "floor", "min_emotionality")
    return EmotionAggregator(schema.labels, *(schema.settings[name] for name in names))


@cache
def get_rating_store(prefix: str) -> UnitStore:
    return UnitStore(f"{prefix}moodlex_anew", _make_rating_aggregator)


@cache
def get_emotion_store(prefix: str) -> UnitStore:
    return UnitStore(f"{prefix}moodlex_ealda", _make_emotion_aggregator)


def _decode_number(column: int, schema: RecordSchema, summary: bytes) -> float:
    return _unpack_double(summary, 8 * column)[0]


def _decode_count(column: int, schema: RecordSchema, summary: bytes) -> int:
    return int(_decode_number(column, schema, summary))


def decode_by_label(first: int, schema: RecordSchema, summary: bytes) -> dict[str, float]:
    names = schema.labels
    return dict(zip(names, struct.unpack_from(f"{len(names)}d", summary, 8 * first), strict=True))


def _decode_emotion(schema: RecordSchema, summary: bytes) -> str | None:
    top = _unpack_double(summary, 8 * inference.TOP)[0]
    return None if top < 0 else schema.labels[int(top)]


def _decode_emotion_labels(schema: RecordSchema, summary: bytes) -> list[str]:
    present = decode_by_label(inference.THETA + len(schema.labels), schema, summary)
    return [emotion for emotion, flag in present.items() if flag]


_nan = partial(float, math.nan)
_RATING_ATTRIBUTES: Attributes = {
    "valence": (partial(_decode_number, 0), _nan),
    "arousal": (partial(_decode_number, 1), _nan),
    "dominance": (partial(_decode_number, 2), _nan),
    "rated_words": (partial(_decode_count, 3), int),
    "coverage": (partial(_decode_number, 4), _nan),
}
_EMOTION_ATTRIBUTES: Attributes = {
    "emotions": (partial(decode_by_label, inference.THETA), dict),
    "emotionality": (partial(_decode_number, inference.EMOTIONALITY), _nan),
    "emotion": (_decode_emotion, NoneType),
    "emotion_labels": (_decode_emotion_labels, list),
}
_NOT_ON_TOKENS = ("rated_words", "coverage", "emotion_labels")
_WITH_TARGET_FORM = ("valence", "emotions")


def _get_doc(store: Store, name: str, decode: Decode, make_default: Callable[[], Any], doc: Doc) -> Any:
    user_data = doc.user_data
    assigned = user_data.get(store.whole_key)
    if assigned and name in dict(assigned):
        return dict(assigned)[name]
    record = store.read_record(doc) if assigned is None else user_data.get(store.key)
    return make_default() if record is None else decode(load_schema(record[0]), record[1])


def _set_doc(store: Store, name: str, doc: Doc, value: Any) -> None:
    """`Doc.from_json` sets values this way. They last until the Doc is scored again."""
    store.read_record(doc)
    doc.user_data[store.whole_key] = (
        (name, value),
        *(p for p in doc.user_data.get(store.whole_key, ()) if p[0] != name),
    )


def get_character_range(part: Span | Token) -> tuple[int, int]:
    if isinstance(part, Token):
        return part.idx, part.idx + len(part)
    return (part.start_char, part.end_char) if len(part) else (0, 0)


def _get_part(store: UnitStore, decode: Decode, make_default: Callable[[], Any], part: Span | Token) -> Any:
    record = store.read_record(part.doc)
    if record is None:
        return make_default()
    return decode(load_schema(record[0]), store.summarize_ranges(record, [get_character_range(part)]).tobytes())


def _get_target(prefix: str, store: UnitStore, decode: Decode, make_default: Callable[[], Any], span: Span) -> Any:
    record = store.read_record(span.doc)
    if record is None:
        return make_default()
    summary = summarize_surroundings(store, record, get_emotion_store(prefix).read_record(span.doc), span)
    return decode(load_schema(record[0]), summary.tobytes())


def _get_negated(prefix: str, token: Token) -> bool:
    record = get_rating_store(prefix).read_record(token.doc) or get_emotion_store(prefix).read_record(token.doc)
    return record is not None and any(
        flags & NEGATED for flags in select_units(record, [get_character_range(token)])[1].tolist()
    )


def _get_json(prefix: str, doc: Doc) -> str:
    """All of a Doc's annotation as one string, for `Doc.to_json`, which takes neither bytes nor NaN."""
    items = [item for item in doc.user_data.items() if str(item[0]).startswith(f"('._.', '{prefix}moodlex_")]
    return base64.b64encode(srsly.msgpack_dumps(items)).decode()


def _set_json(doc: Doc, value: str) -> None:
    doc.user_data.update(srsly.msgpack_loads(base64.b64decode(value), use_list=False))


def _register_extension(target: Any, name: str, getter: partial[Any], setter: partial[Any] | None = None) -> None:
    """Add an attribute to Doc, Span or Token, unless another library has one of that name."""
    if target.has_extension(name):
        function = getattr(target.get_extension(name)[2], "func", None)
        if not getattr(function, "__module__", "").startswith("spacy_moodlex."):
            raise MoodlexError(
                f"Another library has registered {target.__name__}._.{name}; "
                "give this pipe a prefix, as in config={'prefix': 'moodlex_'}."
            )
    target.set_extension(name, getter=getter, setter=setter, force=True)


def register_on_docs(store: Store, attributes: Attributes, prefix: str) -> None:
    for name, (decode, make_default) in attributes.items():
        _register_extension(
            Doc, prefix + name, partial(_get_doc, store, name, decode, make_default), partial(_set_doc, store, name)
        )
    _register_extension(Doc, prefix + "moodlex", partial(_get_json, prefix), partial(_set_json))
    # Doc.from_docs warns that it discards the key that marks a record as whole, but no score is lost with it.
    warnings.filterwarnings("ignore", rf"\[W101\].*'{store.name}'")


def _register_all(store: UnitStore, attributes: Attributes, prefix: str) -> None:
    register_on_docs(store, attributes, prefix)
    for name, (decode, make_default) in attributes.items():
        for target in (Span,) if name in _NOT_ON_TOKENS else (Span, Token):
            _register_extension(target, prefix + name, partial(_get_part, store, decode, make_default))
        if name in _WITH_TARGET_FORM:
            _register_extension(
                Span, f"{prefix}target_{name}", partial(_get_target, prefix, store, decode, make_default)
            )
    _register_extension(Token, prefix + "negated", partial(_get_negated, prefix))


def register_ratings(prefix: str) -> None:
    _register_all(get_rating_store(prefix), _RATING_ATTRIBUTES, prefix)


def register_emotions(prefix: str) -> None:
    _register_all(get_emotion_store(prefix), _EMOTION_ATTRIBUTES, prefix)
