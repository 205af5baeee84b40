"""Conversion of the `corpus` and `nlp` arguments of the analysis functions."""

from collections.abc import Iterable, Iterator, Sequence
from os import PathLike
from typing import cast

import pyarrow as pa
lazy import pandas as pd
lazy from spacy.language import Language

from spacy_moodlex.batch.blocks import Job
from spacy_moodlex.batch.languages import iter_text_batches
from spacy_moodlex.batch.workers import Workers
from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.data.loader import normalize_language_code
from spacy_moodlex.io.corpus import Corpus, find_column, open_corpus
from spacy_moodlex.scoring.bundled import load_bundled_scorers
from spacy_moodlex.scoring.model import ScoringModel
from spacy_moodlex.scoring.routing import RoutingModel
from spacy_moodlex.text.batch import TextBatch
from spacy_moodlex.text.detection import find_main_language
lazy from spacy_moodlex.pipeline.corpus import BLOCK_SIZE
lazy from spacy_moodlex.pipeline.scoring_model import make_scoring_model

type CorpusInput = str | PathLike[str] | pd.DataFrame | Job


class _FrameCorpus:
    """A DataFrame behind the reading interface of `Corpus`. Every column is read as strings."""

    name = "The table"
    security_column = Corpus.security_column

    def __init__(self, frame: pd.DataFrame, text: str | None) -> None:
        self.frame = frame.rename(columns=str)
        self.columns = list(self.frame.columns)
        self.text = self.resolve_column(text or "text", "text")

    def split_shards(self) -> list[_FrameCorpus]:
        return [self]

    def resolve_column(self, name: str, parameter: str) -> str:
        return find_column(self.columns, name, parameter, self.name)

    def iter_batches(self, columns: Sequence[str] | None = None) -> Iterator[pa.RecordBatch]:
        for start in range(0, len(self.frame), BLOCK_SIZE):
            block = self.frame.iloc[start : start + BLOCK_SIZE]
            strings = {name: block[name].convert_dtypes().astype("string") for name in columns or self.columns}
            yield pa.record_batch(
                {name: pa.array(cells.fillna("").to_numpy(object), pa.string()) for name, cells in strings.items()}
            )


def make_job(corpus: CorpusInput, text: str | None = None, workers: int | None = 1, lang: str | None = None) -> Job:
    """Open a path or a DataFrame as a `Job`.

    Parameters
    ----------
    corpus : str, Path, DataFrame or Job
        A file, directory or glob of shards, or a table. A `Job` is returned unchanged.
    text : str, optional
        The column of texts. By default, the one named "text".
    workers : int or None
        The number of local processes, or None for one on each available core.
    lang : str, optional
        The language code of every row. By default, languages are detected.

    Returns
    -------
    Job
    """
    if isinstance(corpus, Job):
        return corpus
    if isinstance(corpus, str | PathLike):
        return Job(open_corpus(corpus, text=text), Workers(workers), language=lang)
    if isinstance(corpus, pd.DataFrame):
        return Job(cast(Corpus, _FrameCorpus(corpus, text)), Workers(workers), language=lang)
    raise MoodlexError(f"Expected a path or a DataFrame for `corpus`, but got a {type(corpus).__name__}; convert it.")


def resolve_scoring_model(nlp: Language | ScoringModel | None, job: Job) -> ScoringModel:
    """Return the scorers of an `nlp` argument, for the corpus and the language of a job.

    Parameters
    ----------
    nlp : Language, ScoringModel or None
        A pipeline with moodlex components, its scorers, or None for the bundled tables.
    job : Job
        Its corpus decides the language of short or doubtful rows, unless it names the language of every row.

    Returns
    -------
    ScoringModel
    """
    return select_scoring_model(nlp, job.language, iter_text_batches(job))


def select_scoring_model(
    nlp: Language | ScoringModel | None, lang: str | None, batches: Iterable[TextBatch]
) -> ScoringModel:
    """Return the scorers for `nlp` and `lang`. Without both, the first `batches` decide the main language."""
    if isinstance(nlp, ScoringModel):
        return nlp
    lang = lang and normalize_language_code(lang)
    if nlp is None:
        return ScoringModel(load_bundled_scorers(lang)) if lang else RoutingModel(find_main_language(batches))
    model = make_scoring_model(nlp)
    if lang and lang != nlp.lang:
        raise MoodlexError(f"The model's language is {nlp.lang!r}, but `lang=` is {lang!r}; omit one of them.")
    return ScoringModel(model.scorers) if lang else model
