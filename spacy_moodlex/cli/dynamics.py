"""`spacy moodlex dynamics`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from spacy_moodlex.cli import common
from spacy_moodlex.cli.common import CorpusJob
from spacy_moodlex.core.errors import MoodlexError
lazy from spacy_moodlex.analysis.dynamics_arcs import DEFAULT_WINDOW, compute_arcs
lazy from spacy_moodlex.analysis.dynamics_authors import compute_author_dynamics
lazy from spacy_moodlex.io.atomic import write_directory_atomically
lazy from spacy_moodlex.reports.dynamics import format_duration, write_arc_report, write_author_report
lazy from spacy_moodlex.reports.page import write_frame


@common.wrap_corpus_command
def dynamics(
    job: CorpusJob,
    output: Annotated[Path, Argument(help="The directory for the tables and the report.")],
    author: Annotated[str | None, Option(help="The column of authors. Needs --time.")] = None,
    time: Annotated[str | None, Option(help="The column of dates, for each author's dynamics.")] = None,
    gap: Annotated[str | None, Option(help="The lag of inertia, such as 1D or 6h. Default: the median gap.")] = None,
    date_format: Annotated[str | None, Option(help="day-first, month-first, or a pattern like '%d/%m/%Y'.")] = None,
    window: Annotated[float | None, Option(help="The share of a text that an arc averages. Default: 0.1.")] = None,
    name: Annotated[str | None, Option(help="The column that names each arc. Default: the first other one.")] = None,
    model: common.Model = None,
    overrides: common.Overrides = None,
    verbatim: common.Verbatim = False,
) -> None:
    """Compute the emotion arc of each long text or, with --author and --time, each author's emotion dynamics."""
    if not time and (author or gap or date_format):
        raise MoodlexError("--author, --gap and --date-format apply to posts over time; give --time, or omit them.")
    if time and (window is not None or name):
        raise MoodlexError("--window and --name apply to the arcs of texts; omit them, or omit --author and --time.")
    scoring_model = common.load_scoring_model(model, job, overrides)
    about = common.describe_scoring_run(job, scoring_model, model)
    with write_directory_atomically(
        output, command="dynamics", inputs=[*job.corpus.inputs, model, overrides]
    ) as directory:
        if time:
            result = compute_author_dynamics(
                job, scoring_model, time=time, author=author, gap=gap, date_format=date_format
            )
            tables = {"authors.csv": result.authors, "reliability.csv": result.reliability}
            guarded_count = write_author_report(result, directory, about, verbatim=verbatim)
            summary = (
                f"Described {len(result.authors):,} author(s) from {len(result.posts):,} posts, "
                f"at a reference gap of {format_duration(result.gap)}."
            )
        else:
            arcs = compute_arcs(job, scoring_model, window=DEFAULT_WINDOW if window is None else window, name=name)
            tables = {"arcs.csv": arcs.arcs, "peaks.csv": arcs.peaks, "texts.csv": arcs.texts}
            guarded_count = write_arc_report(arcs, directory, about, verbatim=verbatim)
            summary = (
                f"Computed the arcs of {len(arcs.texts):,} text(s), with {arcs.texts['word_count'].sum():,} words."
            )
        guarded_count += sum(write_frame(directory / file, table, verbatim) for file, table in tables.items())
    common.print_summary(
        summary, f"Wrote {', '.join(tables)} and report.html to {output}.", guarded_count=guarded_count
    )
