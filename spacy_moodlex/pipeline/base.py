"""The base class of the three components: settings, batching and serialization."""

import itertools
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc

from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.core.validation import PRESET_NAMES
from spacy_moodlex.data.loader import load_json
from spacy_moodlex.pipeline import serialization
from spacy_moodlex.pipeline.migrations import migrate_state
from spacy_moodlex.pipeline.serialization import State
from spacy_moodlex.scoring.model import find_texts_in_language, is_language_specific, scan_selected
from spacy_moodlex.text.batch import Text, TextBatch
from spacy_moodlex.text.cues import Cues
from spacy_moodlex.text.encoder import Style, get_shared_encoder
from spacy_moodlex.text.spelling import Spelling, load_spelling
lazy from spacy_moodlex.io.atomic import write_file_atomically
lazy from spacy_moodlex.io.mapping import read_mapping

_STATE_FILE = "model.npz"


class Component(Pipe):
    """A subclass makes its scorer, stores that scorer's results on Docs, and gets and sets its state."""

    factory_name: ClassVar[str]
    paper_style: ClassVar[Style] = "plain"

    def __init__(
        self, nlp: Language, name: str, *, prefix: str, preset: str, scorer: Callable[..., Any] | None = None
    ) -> None:
        if preset not in PRESET_NAMES:
            raise MoodlexError(f"{name} has no preset {preset!r}; use {' or '.join(map(repr, PRESET_NAMES))}.")
        if not f"{prefix}x".isidentifier():
            raise MoodlexError(f"The prefix {prefix!r} cannot start an attribute's name; use one like 'my_'.")
        self.vocab, self.lang, self.name = nlp.vocab, nlp.lang or "xx", name
        self.prefix, self.preset, self.scorer = prefix, preset, scorer
        self.meta, self._stop_words = nlp.meta, nlp.Defaults.stop_words
        self._set_default_encoder()
        self._add_requirement()
        self.register_attributes()

    def register_attributes(self) -> None:
        raise NotImplementedError

    def make_scorer(self) -> Any:
        raise NotImplementedError

    def set_annotations(self, docs: Sequence[Doc], scores: Any) -> None:
        raise NotImplementedError

    def get_state(self) -> State:
        raise NotImplementedError

    def set_state(self, state: State) -> None:
        raise NotImplementedError

    @cached_property
    def text_scorer(self) -> Any:
        """This component's part of the scoring path. (`scorer` is the function that `spacy evaluate` calls.)"""
        return self.make_scorer()

    def invalidate_cache(self) -> None:
        """Discard the scorer after a change to the tables or the cues."""
        self.__dict__.pop("text_scorer", None)

    @property
    def _style(self) -> Style:
        return self.paper_style if self.preset == "paper" else "natural"

    def _set_default_encoder(self) -> None:
        stop_word_cues = Cues(function_words=tuple(sorted(self._stop_words)))
        if self._style == "natural":
            bundled_cues = load_json(self.lang, "cues")
            self._set_encoder(
                Cues.from_dict(bundled_cues) if bundled_cues else stop_word_cues, load_spelling(self.lang)
            )
        else:
            self._set_encoder(stop_word_cues if self._style == "stems" else Cues(), Spelling())

    def _set_encoder(self, cues: Cues, spelling: Spelling) -> None:
        self.encoder = get_shared_encoder(self.lang, self._style, cues, spelling)
        self.invalidate_cache()

    def _add_requirement(self) -> None:
        # Unless the meta names the plugin, `spacy package` pins its minor version, which blocks later upgrades.
        requirements = [r for r in self.meta.get("requirements", []) if not r.startswith("spacy-moodlex>=")]
        is_pinned = any(requirement.startswith("spacy-moodlex") for requirement in requirements)
        self.meta["requirements"] = requirements if is_pinned else [*requirements, serialization.REQUIREMENT]

    def load_cues(self, cues: str | Path | Mapping[str, Any]) -> None:
        """Replace the negators, modifiers and other cue words. `preset="paper"` uses no cues.

        Parameters
        ----------
        cues
            A mapping, or the path of a JSON or YAML file.
        """
        new_cues = Cues.from_dict(cues if isinstance(cues, Mapping) else read_mapping(cues))
        if self._style == "natural":
            self._set_encoder(new_cues, self.encoder.spelling)

    def resolve_settings(self, presets: Mapping[str, Any], changes: Mapping[str, Any]) -> Any:
        """Return the fit settings of this component's preset, with `changes` applied."""
        names = vars(presets[self.preset])
        if unknown := set(changes) - set(names):
            raise MoodlexError(f"{self.name} has no setting {min(unknown)!r}; use one of {', '.join(names)}.")
        return replace(presets[self.preset], **changes)

    def predict(self, docs: Sequence[Doc]) -> Any:
        """Score Docs without modifying them. The next component with the same encoder reuses the scan."""
        checks_language = is_language_specific(self.text_scorer)
        key = list(map(weakref.ref, docs)), sum(map(len, docs)), checks_language
        last = self.encoder.last_scan
        if last is None or last[0] != key:
            texts = TextBatch.from_texts(docs)
            is_scored = find_texts_in_language(texts, self.lang)[0] if checks_language else np.ones(len(docs), bool)
            last = self.encoder.last_scan = key, scan_selected(self.encoder, texts, is_scored)
        return self.text_scorer.score_scan(last[1])

    def __call__(self, doc: Doc) -> Doc:
        self.set_annotations([doc], self.predict([doc]))
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        for docs in itertools.batched(stream, batch_size, strict=False):
            try:
                self.set_annotations(docs, self.predict(docs))
            except Exception as error:
                self.get_error_handler()(self.name, self, list(docs), error)
            else:
                yield from docs

    @property
    def cfg(self) -> dict[str, Any]:
        """The keyword arguments that spaCy passes to `scorer`."""
        return {"prefix": self.prefix}

    def remove_local_paths(self, nlp: Language | None) -> None:
        """Remove this component's `[initialize]` block, and the paths that only it used, from the saved config."""
        if nlp is None:
            return
        config = nlp.config
        block = str(config["initialize"]["components"].pop(self.name, ""))
        for key in config.get("paths", {}):
            if f"${{paths.{key}}}" in block and f"${{paths.{key}}}" not in str(config):
                config["paths"][key] = None

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        state = {
            "preset": self.preset,
            "cues": self.encoder.cues.to_dict(),
            "spelling": self.encoder.spelling.to_dict(),
        }
        return serialization.dump_state(state | self.get_state())

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        version, state = serialization.load_state(data, self.name)
        try:
            state = migrate_state(state, version, self.factory_name, self.lang, self._stop_words)
            self.preset = state["preset"]
            self._set_encoder(Cues.from_dict(state["cues"]), Spelling.from_dict(state["spelling"]))
            self.set_state(state)
        except (KeyError, TypeError) as error:
            raise serialization.make_corrupt_state_error(self.name) from error
        self._add_requirement()
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        with write_file_atomically(Path(path) / _STATE_FILE) as temporary_path:
            temporary_path.write_bytes(self.to_bytes())

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        if not (Path(path) / _STATE_FILE).is_file():
            raise serialization.make_corrupt_state_error(self.name)
        return self.from_bytes((Path(path) / _STATE_FILE).read_bytes())

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in self.__dict__.items() if key != "text_scorer"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self.register_attributes()

    def __reduce__(self) -> tuple[Any, ...]:
        return Pipe.__new__, (type(self),), self.__getstate__()


def validate_texts(texts: Iterable[Text]) -> Iterator[Text]:
    """Return an iterator over the texts of a fit. Reject one text and a DataFrame, which are iterable too."""
    if isinstance(texts, str | Doc) or not isinstance(texts, Iterable) or hasattr(texts, "columns"):
        raise MoodlexError(f"Expected many texts, but got a {type(texts).__name__}; pass a list or a column.")
    return iter(texts)
