"""The base class of the two components that score words: they hold a context model and overrides."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from spacy.language import Language
from spacy.tokens import Doc

from spacy_moodlex.context.model import ContextModel, load_context_model
from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.core.scale import DIMENSIONS
from spacy_moodlex.data.loader import DEFAULT_LANGUAGE, load_json
from spacy_moodlex.pipeline import entry_tables
from spacy_moodlex.pipeline.base import Component
from spacy_moodlex.pipeline.overrides import (
    OverrideSource,
    Values,
    check_score_names,
    load_override_rows,
)
from spacy_moodlex.pipeline.records import UnitStore
from spacy_moodlex.pipeline.serialization import CONTEXT_KEYS, State, export_fields, import_fields
from spacy_moodlex.scoring.terms import TermScores
lazy from spacy_moodlex.io.overrides import OverrideRow


class Annotator(Component):
    """`context` is None where the cue rules apply instead: see `load_cues`."""

    def __init__(self, nlp: Language, name: str, **settings: Any) -> None:
        super().__init__(nlp, name, **settings)
        self.context = None if self.preset == "paper" else load_context_model(self.lang)
        self.overrides: dict[str, Values] = {}
        entry_tables.register_annotator(self)

    @property
    def store(self) -> UnitStore:
        raise NotImplementedError

    def make_schema(self) -> str:
        raise NotImplementedError

    def select_overrides(self, rows: list[OverrideRow]) -> dict[str, Values]:
        raise NotImplementedError

    def get_override_names(self, rows: Iterable[OverrideRow]) -> Collection[str]:
        raise NotImplementedError

    @cached_property
    def _schema(self) -> str:
        return self.make_schema()

    def invalidate_cache(self) -> None:
        super().invalidate_cache()
        self.__dict__.pop("_schema", None)

    def set_annotations(self, docs: Sequence[Doc], scores: TermScores) -> None:
        self.store.write_scores(docs, self._schema, scores)

    def override_entries(self, overrides: OverrideSource) -> Self:
        """Set or remove the values of words and phrases. Overrides are saved, and outlast a later fit or table.

        Parameters
        ----------
        overrides : Mapping, str or Path
            Each word's values by score, or None to remove the word: `{"layover": {"valence": 2}, "fleet": None}`.
            Ratings run from 1 to 9, and one that is omitted keeps its value. Emotions run from 0 to 1, and one that
            is omitted is 0. A file is YAML, JSON or a table, and may hold the other annotator's scores too.

        Returns
        -------
        Annotator
            This component. It is unchanged if any override is invalid.
        """
        rows = load_override_rows(overrides)
        names = self.get_override_names(rows)
        check_score_names(rows, names if isinstance(overrides, Mapping) else _add_skipped_names(names), self.name)
        self.add_overrides(self.select_overrides(rows))
        return self

    def add_overrides(self, overrides: Mapping[str, Values]) -> None:
        self.overrides = self.overrides | dict(overrides)
        self.invalidate_cache()

    def clear_overrides(self) -> None:
        """Remove every override, which restores the table's own values."""
        self.overrides = {}
        self.invalidate_cache()

    def load_cues(self, cues: str | Path | Mapping[str, Any]) -> None:
        """Score by rules over these cue words, instead of by the context model. `preset="paper"` uses neither.

        Parameters
        ----------
        cues : str, Path or Mapping
            A mapping, or the path of a JSON or YAML file.
        """
        super().load_cues(cues)
        self.context = None

    def get_state(self) -> State:
        return {"overrides": self.overrides} | (export_fields(self.context, CONTEXT_KEYS) if self.context else {})

    def set_state(self, state: State) -> None:
        self.context = ContextModel(**import_fields(state, CONTEXT_KEYS)) if "context_words" in state else None
        self.overrides = state["overrides"]

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        entry_tables.register_annotator(self)


def _add_skipped_names(names: Collection[str]) -> list[str]:
    """One file may serve both annotators, so the ratings, and without a lexicon the default emotions, are valid."""
    emotions = [name for name in names if name not in DIMENSIONS]
    return [*DIMENSIONS, *(emotions or load_json(DEFAULT_LANGUAGE, "seeds"))]


def load_pipeline_overrides(nlp: Language, overrides: OverrideSource) -> list[tuple[Annotator, dict[str, Values]]]:
    """Validate overrides against all of a pipeline's annotators, and return each one's part without applying it."""
    rows, pipes = load_override_rows(overrides), [pipe for _, pipe in nlp.pipeline if isinstance(pipe, Annotator)]
    if not pipes:
        raise MoodlexError("The pipeline has no moodlex_anew or moodlex_ealda pipe for `overrides=` to change.")
    names = dict.fromkeys(name for pipe in pipes for name in pipe.get_override_names(rows))
    check_score_names(rows, _add_skipped_names(names), "the pipeline")
    return [(pipe, pipe.select_overrides(rows)) for pipe in pipes]


def override_pipeline(nlp: Language, overrides: OverrideSource | None) -> Language:
    """Apply `override_entries` to each annotator of a pipeline, and return the pipeline."""
    for pipe, entries in load_pipeline_overrides(nlp, overrides) if overrides else ():
        pipe.add_overrides(entries)
    return nlp
