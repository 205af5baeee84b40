"""`moodlex_moods`: the patterns among a corpus's mood tags, and the mood of a new text."""

import math
import pickle
import warnings
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import islice
from pathlib import Path
from tempfile import SpooledTemporaryFile
from types import NoneType
from typing import Any, Self
from weakref import WeakValueDictionary

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from spacy_moodlex.core.errors import MoodlexError, MoodlexWarning
from spacy_moodlex.core.labels import normalize_labels
from spacy_moodlex.data.loader import load_tables
from spacy_moodlex.moods.coordinates import Tree
from spacy_moodlex.moods.predictor import Predictor
from spacy_moodlex.moods.result import NO_PATTERN, MoodResult
from spacy_moodlex.moods.settings import PRESETS
from spacy_moodlex.moods.word_features import WordFeatures
from spacy_moodlex.norms.table import BUNDLED_SOURCE, Norms, load_bundled_norms
from spacy_moodlex.pipeline.anew import AnewAnnotator
from spacy_moodlex.pipeline.attributes import Attributes, decode_by_label, register_on_docs
from spacy_moodlex.pipeline.base import Component, validate_texts
from spacy_moodlex.pipeline.corpus import BLOCK_SIZE, CorpusReader, iter_tagged_blocks
from spacy_moodlex.pipeline.records import Record, RecordSchema, Store, load_schema
from spacy_moodlex.pipeline.serialization import (
    MOOD_PREDICTOR_KEYS,
    MOOD_RESULT_KEYS,
    State,
    export_fields,
    import_fields,
)
from spacy_moodlex.scoring.moods import MoodScorer
from spacy_moodlex.text.batch import Text, convert_to_string
lazy from spacy_moodlex.core.privacy import encode_authors
lazy from spacy_moodlex.io.tree import read_tree
lazy from spacy_moodlex.moods.fit import Analyzer, MapBlocks, fit_moods
lazy from spacy_moodlex.text.casing import load_name_rules

_SPOOL_BYTES = 64 << 20  # a larger corpus is stored in a temporary file for the second pass


class MoodPatterns(Component):
    """The `moodlex_moods` component, which finds mood patterns and predicts moods."""

    factory_name = "moodlex_moods"

    def __init__(self, nlp: Language, name: str, **settings: Any) -> None:
        super().__init__(nlp, name, **settings)
        self._nlp = nlp  # whose moodlex_anew pipe has the norms
        self._result: MoodResult | None = None
        self._phrases: tuple[str, ...] = ()

    @property
    def result(self) -> MoodResult:
        if self._result is None:
            raise MoodlexError(f"{self.name} is not fitted; call fit(texts, labels), or load a pipeline that is.")
        return self._result

    @property
    def patterns(self) -> list[dict[str, Any]]:
        return self.result.patterns

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self._result.moods) if self._result else ()

    @property
    def cfg(self) -> dict[str, Any]:
        patterns = self._result.patterns if self._result else []
        exemplars = {mood: pattern["exemplar"] for pattern in patterns for mood in pattern["moods"]}
        return super().cfg | {"exemplars": dict.fromkeys(self.labels) | exemplars}

    def fit(
        self,
        texts: Iterable[Text],
        labels: Iterable[Any],
        tree: Tree | str | Path | None = None,
        *,
        authors: Iterable[Any] | None = None,
        **settings: Any,
    ) -> Self:
        """Find the patterns, and train the mood predictor.

        Parameters
        ----------
        texts : Iterable[str or Doc]
            The posts. The iterable is read once.
        labels : Iterable
            A tag, a list of tags or None for each text.
        tree : dict, str or Path, optional
            Each mood's parent, for the coordinates of moods that the norms do not rate.
        authors : Iterable, optional
            A name or an ID for each text. A word then needs five distinct authors to be saved, and the permutation
            test discounts each author's habitual words and tags.
        **settings
            Fields of `spacy_moodlex.moods.Settings`.

        Returns
        -------
        MoodPatterns
            This component.
        """
        columns: dict[str, Iterator[Any]] = {"labels": normalize_labels(labels)}
        if authors is not None:
            columns["authors"] = (code or None for code in map(int, encode_authors(authors)))
        return self._fit_single_pass(_iter_blocks(validate_texts(texts), **columns), tree, settings)

    def _fit_single_pass(
        self, blocks: Iterator[tuple[list[Any], ...]], tree: Tree | str | Path | None, settings: dict[str, Any]
    ) -> Self:
        with SpooledTemporaryFile(_SPOOL_BYTES) as spool:

            def map_blocks(function: Callable[..., Any]) -> Iterator[Any]:
                end = spool.tell()
                spool.seek(0)
                while spool.tell() < end:  # what an earlier pass read
                    yield function(*pickle.load(spool))
                for block in blocks:
                    pickle.dump(block, spool)
                    yield function(*block)

            return self.fit_blocks(map_blocks, tree, **settings)

    def fit_blocks(self, map_blocks: MapBlocks, tree: Tree | str | Path | None = None, **settings: Any) -> Self:
        """Fit to a corpus in blocks, which other processes or machines may read.

        Parameters
        ----------
        map_blocks : callable
            `map_blocks(function)` yields `function(texts, labels)` or `function(texts, labels, authors)` for each
            block, in any order. It is called twice.
        tree : dict, str or Path, optional
            As in `fit`.
        **settings
            As in `fit`.

        Returns
        -------
        MoodPatterns
            This component.
        """
        resolved = self.resolve_settings(PRESETS, settings)
        parents = read_tree(tree) if isinstance(tree, str | Path) else {} if tree is None else tree
        if not isinstance(parents, Mapping):
            raise MoodlexError(
                f"Got a {type(tree).__name__} for `tree=`; give a file, or a dict of each mood's parent."
            )
        norms = self._find_norms()
        if resolved.vocabulary == "norms" and norms.source in ("", BUNDLED_SOURCE):
            raise MoodlexError(
                f"With the paper's settings {self.name} counts the words of a norm table, and none is loaded; "
                "load one with load_norms on the pipeline's moodlex_anew pipe, or name it with `norms=`."
            )
        tables = None if self.preset == "paper" else load_tables(self.lang)
        word_features = WordFeatures(
            norms.words, norms.ratings, tables, self.encoder.function_words, self.encoder.lemmatize
        )
        phrases = tuple(sorted({word for word in (*norms.words, *(tables.words if tables else ())) if " " in word}))
        name_rules = None if self.preset == "paper" else load_name_rules(self.lang)
        encode = partial(self.encoder.encode_texts, phrases=phrases)
        analyzer = Analyzer(encode, self.encoder.normalize_entry, word_features, name_rules)
        result = fit_moods(map_blocks, analyzer, resolved, parents)
        result.settings |= {"preset": self.preset, "norms": norms.source or None}
        self._set_result(result, phrases)
        for notice in result.notices:
            warnings.warn(notice, MoodlexWarning, stacklevel=2)
        return self

    def _find_norms(self) -> Norms:
        """The first table that a moodlex_anew pipe has loaded or overridden; else the bundled one, or an empty one."""
        pipes = [pipe for _, pipe in self._nlp.components if isinstance(pipe, AnewAnnotator) and pipe.table]
        fallback = load_bundled_norms(self.lang) or Norms([], np.empty((0, 3), np.float32), "", "")
        return next((pipe.norms for pipe in pipes if pipe.overrides or pipe.norms.source != BUNDLED_SOURCE), fallback)

    def _set_result(self, result: MoodResult, phrases: Iterable[str]) -> None:
        self._result, self._phrases = result, tuple(phrases)
        self.invalidate_cache()
        settings = {"exemplars": result.exemplars.tolist(), "checksum": zlib.crc32(result.predictor.weights.tobytes())}
        self.schema = RecordSchema(len(result.moods), 0, result.moods, settings).to_json()  # identifies this fit
        _fitted_pipes[self.schema] = self

    def initialize(  # type: ignore[override]
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        corpus: CorpusReader | None = None,
        tree: str | Path | dict[str, str | None] | None = None,
        cues: str | Path | None = None,
        settings: dict[str, Any] | None = None,
    ) -> None:
        """Fit on `corpus`, if one is named. `get_examples` may be a dummy or a sample, so it is never used."""
        if cues:
            self.load_cues(cues)
        if corpus and nlp:
            self._nlp = nlp  # another one, if this pipe was sourced
            self._fit_single_pass(iter_tagged_blocks(corpus, nlp), tree or None, settings or {})
        elif tree:
            raise MoodlexError(f"{self.name} has a tree but no corpus; add [initialize.components.{self.name}.corpus].")
        self.remove_local_paths(nlp)

    def register_attributes(self) -> None:
        register_on_docs(_get_store(self.prefix), _ATTRIBUTES, self.prefix)

    def make_scorer(self) -> MoodScorer:
        return MoodScorer(self.encoder, self.result, self._phrases, self.prefix)

    def set_annotations(self, docs: Sequence[Doc], scores: np.ndarray) -> None:
        _fitted_pipes[self.schema] = self
        size = 8 * scores.shape[1]
        _get_store(self.prefix).store_records(docs, self.schema, scores.tobytes(), range(size, scores.nbytes + 1, size))

    def get_state(self) -> State:
        if self._result is None:
            return {}
        predictor = export_fields(self._result.predictor, MOOD_PREDICTOR_KEYS)
        return {"phrases": self._phrases} | export_fields(self._result, MOOD_RESULT_KEYS) | predictor

    def set_state(self, state: State) -> None:
        if "moods" in state:
            predictor = Predictor(**import_fields(state, MOOD_PREDICTOR_KEYS))
            self._set_result(
                MoodResult(predictor=predictor, **import_fields(state, MOOD_RESULT_KEYS)), state["phrases"]
            )


def _iter_blocks(texts: Iterator[Text], **columns: Iterator[Any]) -> Iterator[tuple[list[Any], ...]]:
    """Yield blocks of strings with their values from each of `columns`, which must be as long as `texts`."""
    n_read = 0
    while True:
        block = list(map(convert_to_string, islice(texts, BLOCK_SIZE)))
        cells = {name: list(islice(column, BLOCK_SIZE)) for name, column in columns.items()}
        for name, values in cells.items():
            if len(values) != len(block):
                shorter, longer = (name, "texts") if len(values) < len(block) else ("texts", name)
                raise MoodlexError(
                    f"There are {n_read + min(len(block), len(values)):,} {shorter} but more {longer}; "
                    f"give `{name}=` one item for each text, and None where it has none."
                )
        if not block:
            return
        n_read += len(block)
        yield block, *cells.values()


_fitted_pipes: WeakValueDictionary[str, MoodPatterns] = (
    WeakValueDictionary()
)  # the fitted pipes of this process, by schema


class _MoodStore(Store):
    """A record holds a text's probabilities alone: a row for each word would take a cell for each mood.

    So a Doc that was sliced or joined is scored again, by the pipe that scored its source if that is still in use.
    """

    def rebuild_record(self, doc: Doc, keys: list[Any]) -> Record:
        schema = load_schema(doc.user_data[keys[0]][0]).to_json()  # type: ignore[index]
        pipe = _fitted_pipes.get(schema)
        unknown = np.full(load_schema(schema).n_summary, np.nan)
        return schema, (pipe.predict([doc]) if pipe and pipe.schema == schema else unknown).tobytes()


@cache
def _get_store(prefix: str) -> _MoodStore:
    return _MoodStore(f"{prefix}moodlex_moods")


def _find_top_mood(record: bytes) -> int | None:
    probabilities = np.frombuffer(record)
    return None if math.isnan(probabilities[0]) else int(probabilities.argmax())


def _decode_mood(schema: RecordSchema, record: bytes) -> str | None:
    top = _find_top_mood(record)
    return None if top is None else schema.labels[top]


def _decode_pattern(schema: RecordSchema, record: bytes) -> str | None:
    top = _find_top_mood(record)
    exemplar = NO_PATTERN if top is None else int(schema.settings["exemplars"][top])
    return None if exemplar == NO_PATTERN else schema.labels[exemplar]


_ATTRIBUTES: Attributes = {
    "moods": (partial(decode_by_label, 0), dict),
    "mood": (_decode_mood, NoneType),
    "mood_pattern": (_decode_pattern, NoneType),
}
