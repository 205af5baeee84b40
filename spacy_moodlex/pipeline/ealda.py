"""`moodlex_ealda`: emotion distributions from a general lexicon, or from one fitted to a corpus."""

from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import Any, Self

from spacy.language import Language
from spacy.training import Example

from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.core.labels import make_tag_key
from spacy_moodlex.data.loader import describe_missing_tables, list_languages
from spacy_moodlex.ealda.lexicon import Lexicon, load_general_lexicon
from spacy_moodlex.pipeline.annotator import Annotator
from spacy_moodlex.pipeline.attributes import get_emotion_store, make_emotion_schema, register_emotions
from spacy_moodlex.pipeline.corpus import CorpusReader
from spacy_moodlex.pipeline.overrides import Values, normalize_words, select_emotion_overrides
from spacy_moodlex.pipeline.records import UnitStore
from spacy_moodlex.pipeline.serialization import LEXICON_KEYS, State, export_fields, import_fields
from spacy_moodlex.scoring.emotions import EmotionScorer
from spacy_moodlex.scoring.overrides import override_lexicon, select_applicable
from spacy_moodlex.text.batch import Text
lazy from spacy_moodlex.ealda.settings import RunOptions
lazy from spacy_moodlex.io.overrides import OverrideRow
lazy from spacy_moodlex.pipeline.lexicon_trainer import LexiconTrainer, SeedSource


class EaldaAnnotator(Annotator):
    """The `moodlex_ealda` component, which sets emotion distributions."""

    factory_name = "moodlex_ealda"
    paper_style = "stems"

    def __init__(self, nlp: Language, name: str, **settings: Any) -> None:
        super().__init__(nlp, name, **settings)
        self._lexicon = self._load_general_lexicon()

    def _load_general_lexicon(self) -> Lexicon | None:
        return None if self.preset == "paper" else load_general_lexicon(self.lang)

    @property
    def lexicon(self) -> Lexicon:
        """The table of P(emotion | word), with the overrides applied."""
        return self.text_scorer.lexicon

    @lexicon.setter
    def lexicon(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self.invalidate_cache()

    @property
    def labels(self) -> tuple[str, ...]:
        return self._lexicon.emotions if self._lexicon else ()

    def fit(
        self,
        texts: Iterable[Text],
        labels: Iterable[Any] | None = None,
        seeds: SeedSource | None = None,
        general_prior: bool = True,
        random_state: int = 0,
        n_threads: int | None = None,
        *,
        authors: Iterable[Any] | None = None,
        **settings: Any,
    ) -> Self:
        """Learn a lexicon from a corpus, and score with it from now on.

        Parameters
        ----------
        texts : Iterable
            Strings or Docs.
        labels : Iterable, optional
            A tag, a list of tags or None for each text. Without `seeds`, the tags are the emotions.
        seeds : str, Path or Mapping, optional
            Each emotion's words, as a mapping or a file.
        general_prior : bool
            Whether to start from the language's bundled lexicon.
        random_state : int
            The same value gives the same lexicon on any number of threads.
        n_threads : int, optional
            By default, one for each CPU that the process may use.
        authors : Iterable, optional
            The author of each text. If given, a word is learned only if five different authors use it.
        **settings
            Fields of `Settings`, such as `n_topics`, `n_sweeps` and `n_chains`.

        Returns
        -------
        EaldaAnnotator
            This component.
        """
        trainer = LexiconTrainer(self, seeds, general_prior, settings)
        self.lexicon = trainer.fit_texts(texts, labels, authors, RunOptions(random_state, n_threads))
        return self

    def initialize(  # type: ignore[override]
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        corpus: CorpusReader | None = None,
        use_labels: bool = True,
        seeds: str | Path | dict[str, Any] | None = None,
        cues: str | Path | None = None,
        overrides: str | Path | dict[str, Any] | None = None,
        general_prior: bool = True,
        random_state: int = 0,
        n_threads: int | None = None,
        settings: dict[str, Any] | None = None,
    ) -> None:
        """Fit on `corpus`, if one is named. `get_examples` may be a dummy or a sample, so it is never used."""
        if cues:
            self.load_cues(cues)
        if corpus and nlp:
            trainer = LexiconTrainer(self, seeds or None, general_prior, settings or {})
            self.lexicon = trainer.fit_reader(corpus, nlp, use_labels, RunOptions(random_state, n_threads))
        elif seeds:
            raise MoodlexError(f"{self.name} has seeds but no corpus; add [initialize.components.{self.name}.corpus].")
        if overrides:
            self.override_entries(overrides)
        self.remove_local_paths(nlp)

    def register_attributes(self) -> None:
        register_emotions(self.prefix)

    def make_scorer(self) -> EmotionScorer:
        if self._lexicon is None:
            has_tables = self.lang in list_languages()
            cause = "preset='paper' has no general lexicon." if has_tables else describe_missing_tables(self.lang)
            fix = "fit(texts)" if has_tables else "fit(texts, seeds=...) with seeds in that language"
            raise MoodlexError(f"{cause} {self.name} is not fitted; call {fix}.")
        overrides = select_applicable(self.overrides, self.labels)
        lexicon = override_lexicon(self._lexicon, overrides)
        return EmotionScorer(self.encoder, lexicon, self.context, self.prefix, frozenset(overrides))

    @property
    def store(self) -> UnitStore:
        return get_emotion_store(self.prefix)

    def make_schema(self) -> str:
        return make_emotion_schema(self.text_scorer)

    def get_override_names(self, rows: Iterable[OverrideRow]) -> Collection[str]:
        # Before a fit defines the emotions, any name may be one.
        return list(map(make_tag_key, self.labels)) or {name for row in rows for name in row.values or ()}

    def select_overrides(self, rows: list[OverrideRow]) -> dict[str, Values]:
        lexicon = self._lexicon and self.lexicon
        rows = normalize_words(rows, lexicon.words if lexicon else (), self.encoder.normalize_entry)
        return dict(select_emotion_overrides(rows, lexicon))

    def get_state(self) -> State:
        return (export_fields(self._lexicon, LEXICON_KEYS) if self._lexicon else {}) | super().get_state()

    def set_state(self, state: State) -> None:
        super().set_state(state)
        if "probabilities" in state:
            self.lexicon = Lexicon(**import_fields(state | {"emotions": tuple(state["emotions"])}, LEXICON_KEYS))
