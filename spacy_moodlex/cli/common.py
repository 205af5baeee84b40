"""The options, error handling and pipeline loading that the commands share."""

import atexit
import gc
import inspect
import logging
import re
import signal
import sys
import warnings
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import spacy
from spacy.language import Language
from typer import Argument, Exit, Option, echo

from spacy_moodlex.core.errors import MoodlexError, MoodlexWarning
from spacy_moodlex.data.loader import list_languages, normalize_language_code
from spacy_moodlex.pipeline.blank import make_blank_pipeline
lazy from spacy_moodlex.batch.blocks import Job
lazy from spacy_moodlex.batch.inputs import resolve_scoring_model
lazy from spacy_moodlex.batch.languages import LanguageSelection, iter_text_batches
lazy from spacy_moodlex.batch.workers import Workers
lazy from spacy_moodlex.io.authors import find_author_column
lazy from spacy_moodlex.io.corpus import open_corpus
lazy from spacy_moodlex.pipeline.annotator import override_pipeline
lazy from spacy_moodlex.pipeline.factories import make_bundled_pipeline
lazy from spacy_moodlex.scoring.model import ScoringModel
lazy from spacy_moodlex.scoring.routing import RoutingModel
lazy from spacy_moodlex.text.detection import find_main_language, format_language_counts

type CorpusJob = Job  # an alias is evaluated on use, so inspecting a signature does not import the batch layer

Model = Annotated[str | None, Option(help="A pipeline's directory or package name. Default: the bundled tables.")]
Preset = Annotated[str, Option(help="'default', or 'paper' for the published method.")]
Norms = Annotated[Path | None, Option(help="A table of word ratings, such as ANEW.")]
Scale = Annotated[str | None, Option(help="The range of those ratings, such as 1..7, where it is ambiguous.")]
Cues = Annotated[Path | None, Option(help="Negators, modifiers and other cue words, as JSON or YAML.")]
Author = Annotated[str | None, Option(help="The column of authors. Default: one named author, user, user_id or so.")]
NoAuthor = Annotated[bool, Option("--no-author", help="Treat each post as by a different author.")]
Overrides = Annotated[Path | None, Option(help="Values of words to set or remove: YAML, JSON or a table.")]
RandomState = Annotated[int, Option(help="The random seed.")]
Verbatim = Annotated[bool, Option("--verbatim", help="In CSV and TSV, leave text that looks like a formula as it is.")]

_FLAGS = {"labels": "label", "authors": "author", "n_topics": "topics"}  # where a flag differs from its parameter


def format_flags(message: object) -> str:
    """Rewrite each Python parameter in a library message, such as `date_format=`, as its flag; `x=False` is --no-x."""

    def format_flag(match: re.Match[str]) -> str:
        return ("--no-" if match[2] else "--") + _FLAGS.get(match[1], match[1]).replace("_", "-")

    return re.sub(r"`(\w+)=(False)?`", format_flag, str(message))


class _FlagFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return format_flags(record.getMessage())


def wrap_command(function: Callable[..., None]) -> Callable[..., None]:
    """Decorate a command, so that it prints each error, warning and log message as one line."""

    @wraps(function)
    def run(**arguments: Any) -> None:
        # Nearly all objects belong to imported modules. Garbage collection over them takes a second, mostly at exit.
        gc.freeze()
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
        # SystemExit unwinds the stack, which removes temporary outputs.
        previous = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
        logger = logging.getLogger("spacy_moodlex")
        logger.handlers = [logging.StreamHandler()]
        logger.handlers[0].setFormatter(_FlagFormatter())
        logger.setLevel(logging.INFO)
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("default", MoodlexWarning)
                warnings.showwarning = lambda message, *_: echo(f"Warning: {format_flags(message)}", err=True)
                function(**arguments)
        except MoodlexError as error:
            echo(f"Error: {format_flags(error)}", err=True)
            raise Exit(1) from None
        finally:
            signal.signal(signal.SIGTERM, previous)

    return run


def _open_job(
    corpus: Annotated[str, Argument(help="A file, a directory, or a glob of shards in quotes; or its URL.")],
    text: Annotated[str | None, Option(help="The column of posts. Default: the one named 'text'.")] = None,
    lang: Annotated[str | None, Option(help="The corpus's language code, such as de. Default: detected.")] = None,
    workers: Annotated[int | None, Option(help="Processes or threads on this machine. Default: one a core.")] = None,
    scheduler: Annotated[str | None, Option(help="The address of a Dask scheduler to work on.")] = None,
    header: Annotated[str | None, Option(help="The columns of a file with no header row, as 'text,mood'.")] = None,
    encoding: Annotated[str | None, Option(help="The file's encoding, where it is ambiguous.")] = None,
    delimiter: Annotated[str | None, Option(help="The character between cells, where it is ambiguous.")] = None,
    quoted: Annotated[bool | None, Option(help="Whether quotes enclose cells, where that is ambiguous.")] = None,
    sheet: Annotated[str | None, Option(help="The sheet of an xlsx file.")] = None,
) -> CorpusJob:
    options = {"header": header or None, "encoding": encoding, "delimiter": delimiter, "quoted": quoted, "sheet": sheet}
    pool, language = Workers(workers, scheduler), normalize_language_code(lang or "") or None
    source = open_corpus(corpus, text=text or None, map_files=pool.map_files, **options)
    return Job(source, pool, show_progress=True, language=language)


def wrap_corpus_command(function: Callable[..., None]) -> Callable[..., None]:
    """Apply `wrap_command`, and replace the first parameter, a `Job`, by a corpus argument and its options."""
    shared = inspect.signature(_open_job).parameters

    def run(**arguments: Any) -> None:
        job = _open_job(**{name: arguments.pop(name) for name in shared})
        function(job, **arguments)

    corpus, *options = shared.values()
    parameters = [corpus, *list(inspect.signature(function).parameters.values())[1:], *options]
    run.__name__, run.__doc__ = function.__name__, function.__doc__
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return wrap_command(run)


def resolve_author_column(job: Job, author: str | None, no_author: bool) -> str | None:
    """Return the column that --author names or, without --no-author, the one whose name indicates authors."""
    if author and no_author:
        raise MoodlexError("--author and --no-author contradict each other; give one of them.")
    if author:
        return job.corpus.resolve_column(author, "author")
    return None if no_author else find_author_column(name for name in job.corpus.columns if name != job.corpus.text)


def load_model(model: str) -> Language:
    """Load the pipeline that --model names."""
    if (Path(model) / "model/config.cfg").is_file():  # the output of `moods`
        model = str(Path(model) / "model")
    try:
        return spacy.load(model)
    except MoodlexError:
        raise
    except Exception as error:  # spaCy and its parsers fail in many ways on an incomplete pipeline
        cause = str(error).strip().partition("\n")[0]
        raise MoodlexError(f"Cannot load the model {model}; name a pipeline's directory or package. {cause}") from None


def load_pipeline(model: str | None, job: Job, overrides: Path | None) -> Language | None:
    """Apply --overrides to --model, or else to the tables of the corpus's main language. Without both, return None."""
    if model is not None:
        return override_pipeline(load_model(model), overrides)
    if overrides is None:
        return None
    language = job.language or find_main_language(iter_text_batches(job))
    return override_pipeline(make_bundled_pipeline(language), overrides)


def load_scoring_model(model: str | None, job: Job, overrides: Path | None) -> ScoringModel:
    """Load the scorers of --model and --overrides. Every command that only scores gets its model here."""
    scoring_model = resolve_scoring_model(load_pipeline(model, job, overrides), job)
    if overrides and model is None and not job.language:  # rows in other languages keep their own tables
        return RoutingModel(scoring_model.encoder.language, scoring_model.scorers)
    return scoring_model


def create_pipeline(
    factory: str, lang: str, preset: str, norms: Path | None, scale: str | None, cues: Path | None
) -> tuple[Language, Any]:
    """Return a pipeline and its pipe to fit, which follows `moodlex_anew` if there are norms for the language."""
    nlp = make_blank_pipeline(lang)
    factories = ["moodlex_anew", factory] if norms or nlp.lang in list_languages() else [factory]
    pipes: list[Any] = [nlp.add_pipe(name, config={"preset": preset}) for name in factories]
    for pipe in pipes if cues else ():
        pipe.load_cues(cues)
    if norms:
        pipes[0].load_norms(norms, scale=scale)
    return nlp, pipes[-1]


def describe_run(job: Job, nlp: Language) -> dict[str, Any]:
    """Return the corpus, language and norms of a run, for its report's methods section."""
    facts = {"Corpus": Path(job.corpus.name).name, "Language": nlp.lang}
    sources = [norms["source"] for norms in nlp.meta.get("norms", {}).values()]
    return facts | ({"Norms": ", ".join(sources)} if sources else {})


def describe_scoring_run(job: Job, scoring_model: ScoringModel, model: str | None) -> dict[str, Any]:
    """Return the corpus, model and language of a run that only scores, for its report's methods section."""
    language = scoring_model.encoder.language
    if isinstance(scoring_model, RoutingModel):
        language = f"detected for each post; mainly {scoring_model.main_language}"
    model_name = Path(model).name if model else "bundled tables"
    facts = {"Corpus": Path(job.corpus.name).name, "Model": model_name, "Language": language}
    overridden = {word for scorer in scoring_model.scorers for word in getattr(scorer, "overridden", ())}
    return facts | ({"Overridden entries": len(overridden)} if overridden else {})


def describe_language_selection(selection: LanguageSelection) -> list[str]:
    """Return the summary lines that name a fit's language and count the rows that it left out."""
    lines = [] if selection.job.language else [f"The corpus's main language is {selection.language}."]
    if counts := selection.excluded_counts:
        lines.append(f"Left out {counts.total():,} rows in other languages: {format_language_counts(counts)}.")
    return lines


def print_summary(*lines: str, guarded_count: int = 0) -> None:
    """Print a command's result, and the number of CSV cells that were guarded against formula injection."""
    echo("\n".join(lines))
    if guarded_count:
        echo(
            f"Guarded {guarded_count:,} cells that a spreadsheet would run as formulas with a leading '; "
            "--verbatim does not."
        )
