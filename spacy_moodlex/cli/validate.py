"""`spacy moodlex validate`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from spacy_moodlex.cli import common
from spacy_moodlex.cli.common import CorpusJob
lazy from spacy_moodlex.analysis.validation import validate as validate_model
lazy from spacy_moodlex.io.atomic import write_directory_atomically
lazy from spacy_moodlex.pipeline.scoring_model import make_scoring_model
lazy from spacy_moodlex.reports.page import write_frame
lazy from spacy_moodlex.reports.validation import summarize_validation, write_validation_report


@common.wrap_corpus_command
def validate(
    job: CorpusJob,
    output: Annotated[Path, Argument(help="The directory for metrics.csv, the report and the tuned pipeline.")],
    label: Annotated[str, Option(help="The column of emotion tags, yes/no values or ratings.")],
    measure: Annotated[
        str | None, Option(help="The emotion or dimension of a yes/no or rating column. Default: the one in its name.")
    ] = None,
    scale: Annotated[str | None, Option(help="The range of the ratings, such as 1..5, where it is ambiguous.")] = None,
    author: common.Author = None,
    no_author: common.NoAuthor = False,
    model: common.Model = None,
    overrides: common.Overrides = None,
    random_state: common.RandomState = 0,
    verbatim: common.Verbatim = False,
) -> None:
    """Measure a model on your labelled texts, and tune it on them."""
    author = common.resolve_author_column(job, author, no_author)
    nlp = common.load_pipeline(model, job, overrides)
    with write_directory_atomically(
        output, command="validate", inputs=[*job.corpus.inputs, model, overrides]
    ) as directory:
        result = validate_model(
            job, nlp, label=label, measure=measure, scale=scale, author=author or False, random_state=random_state
        )
        result.nlp.to_disk(directory / "model")
        guarded_count = write_frame(directory / "metrics.csv", result.metrics, verbatim)
        guarded_count += write_frame(directory / "errors.csv", result.errors, verbatim)
        about = common.describe_scoring_run(job, make_scoring_model(result.nlp), model)
        guarded_count += write_validation_report(result, directory, about, verbatim=verbatim)
    common.print_summary(
        *summarize_validation(result),
        *([f"Took the authors from the column {author!r}; --no-author ignores it."] if author else []),
        f"Wrote metrics.csv, errors.csv, report.html and the tuned pipeline, model, to {output}.",
        guarded_count=guarded_count,
    )
