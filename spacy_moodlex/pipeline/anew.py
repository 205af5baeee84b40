"""`moodlex_anew`: valence, arousal and dominance from a table of word ratings."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.training import Example

from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.core.scale import DIMENSIONS
from spacy_moodlex.data.loader import describe_missing_tables
from spacy_moodlex.norms import scores
from spacy_moodlex.norms.table import Norms, load_bundled_norms
from spacy_moodlex.pipeline.annotator import Annotator
from spacy_moodlex.pipeline.attributes import get_rating_store, make_rating_schema, register_ratings
from spacy_moodlex.pipeline.overrides import Values, normalize_words, select_rating_overrides
from spacy_moodlex.pipeline.records import UnitStore
from spacy_moodlex.pipeline.serialization import NORMS_KEYS, RATING_RULE_KEYS, State, export_fields, import_fields
from spacy_moodlex.scoring.overrides import override_norms
from spacy_moodlex.scoring.ratings import RatingScorer
lazy from spacy_moodlex.io.norms import read_norms
lazy from spacy_moodlex.io.overrides import OverrideRow


class AnewAnnotator(Annotator):
    """The `moodlex_anew` component, which sets valence, arousal and dominance."""

    factory_name = "moodlex_anew"

    def __init__(self, nlp: Language, name: str, **settings: Any) -> None:
        super().__init__(nlp, name, **settings)
        self.rules = scores.PRESETS[self.preset]
        self.table = load_bundled_norms(self.lang)
        self._record_source(self.meta)

    @property
    def norms(self) -> Norms:
        """The table of ratings, with the overrides applied."""
        return self.text_scorer.norms

    @norms.setter
    def norms(self, norms: Norms) -> None:
        self.table = norms
        self.invalidate_cache()
        self._record_source(self.meta)

    def _record_source(self, meta: dict[str, Any]) -> None:
        if self.table:
            meta.setdefault("norms", {})[self.name] = {"source": self.table.source, "terms": self.table.terms}

    def load_norms(self, path: str | Path, *, scale: str | tuple[float, float] | None = None, **options: Any) -> None:
        """Replace the bundled estimates with a table of ratings.

        Parameters
        ----------
        path
            The table's file.
        scale
            The range of its ratings, such as "1..7", where that is ambiguous.
        **options
            Further keyword arguments of `spacy_moodlex.io.read_norms`.
        """
        table = read_norms(path, scale=scale, **options)
        spellings, ratings = table.words, table.ratings
        rows: dict[str, int] = {}
        # Of spellings with one normal form ("hug", "#hug", "hugggg"), the shortest keeps its rating.
        for row in sorted(range(len(spellings)), key=lambda row: (len(spellings[row]), not spellings[row].islower())):
            word = self.encoder.normalize_entry(spellings[row])
            if word and not np.isnan(ratings[row, 0]):
                rows.setdefault(word, row)
        if not rows:
            raise MoodlexError(f"{Path(path).name} rates no word that a text could hold; check its word column.")
        words = sorted(rows, key=rows.__getitem__)
        self.norms = replace(table, words=words, ratings=ratings[[rows[word] for word in words]])

    def initialize(  # type: ignore[override]
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        norms: str | Path | None = None,
        scale: str | None = None,
        cues: str | Path | None = None,
        overrides: str | Path | dict[str, Any] | None = None,
    ) -> None:
        """Load the files that the config's `[initialize]` block names."""
        if cues:
            self.load_cues(cues)
        if norms:
            self.load_norms(norms, scale=scale or None)
        if overrides:
            self.override_entries(overrides)
        if nlp:
            self._record_source(nlp.meta)
        self.remove_local_paths(nlp)

    def register_attributes(self) -> None:
        register_ratings(self.prefix)

    def make_scorer(self) -> RatingScorer:
        if self.table is None:
            raise MoodlexError(
                f"{describe_missing_tables(self.lang)} {self.name} therefore has no norms; "
                "load that language's with load_norms(FILE) or `norms=`."
            )
        norms = override_norms(self.table, self.overrides)
        return RatingScorer(self.encoder, norms, self.rules, self.context, self.prefix, frozenset(self.overrides))

    @property
    def store(self) -> UnitStore:
        return get_rating_store(self.prefix)

    def make_schema(self) -> str:
        return make_rating_schema(self.text_scorer)

    def get_override_names(self, rows: Iterable[OverrideRow]) -> Collection[str]:
        return DIMENSIONS

    def select_overrides(self, rows: list[OverrideRow]) -> dict[str, Values]:
        rows = normalize_words(rows, self.table.words if self.table else (), self.encoder.normalize_entry)
        return dict(select_rating_overrides(rows))

    def get_state(self) -> State:
        table = export_fields(self.table, NORMS_KEYS) if self.table else {}
        return {"scoring": export_fields(self.rules, RATING_RULE_KEYS), **table} | super().get_state()

    def set_state(self, state: State) -> None:
        super().set_state(state)
        self.rules = scores.RuleSettings(**import_fields(state["scoring"], RATING_RULE_KEYS))
        if "ratings" in state:
            self.norms = Norms(**import_fields(state, NORMS_KEYS))
