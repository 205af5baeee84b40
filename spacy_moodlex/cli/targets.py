"""`spacy moodlex targets`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from spacy_moodlex.cli import common
from spacy_moodlex.cli.common import CorpusJob
from spacy_moodlex.core.limits import DEFAULT_SUBJECT_COUNT
lazy from spacy_moodlex.analysis.targets import score_targets
lazy from spacy_moodlex.io.atomic import write_directory_atomically
lazy from spacy_moodlex.reports.page import write_frame
lazy from spacy_moodlex.reports.targets import write_targets_report


@common.wrap_corpus_command
def targets(
    job: CorpusJob,
    output: Annotated[Path, Argument(help="The directory for the tables and the report.")],
    targets: Annotated[
        Path | None, Option(help="A file of names and their aliases. Default: discover the corpus's subjects.")
    ] = None,
    match_case: Annotated[bool, Option("--match-case", help="Match each alias only in its own case.")] = False,
    max_subjects: Annotated[int, Option(help="The number of subjects to discover.")] = DEFAULT_SUBJECT_COUNT,
    author: common.Author = None,
    no_author: common.NoAuthor = False,
    model: common.Model = None,
    overrides: common.Overrides = None,
    random_state: common.RandomState = 0,
    verbatim: common.Verbatim = False,
) -> None:
    """Score the emotions around named targets, or around the corpus's own subjects."""
    if author:
        author = common.resolve_author_column(job, author, no_author)
    scoring_model = common.load_scoring_model(model, job, overrides)
    inputs = [*job.corpus.inputs, model, targets, overrides]
    with write_directory_atomically(output, command="targets", inputs=inputs) as directory:
        result = score_targets(
            job,
            scoring_model,
            targets=targets,
            match_case=match_case,
            max_subjects=max_subjects,
            author=False if no_author else author,
            random_state=random_state,
        )
        tables = {"targets.csv": result.targets, "aliases.csv": result.aliases, "examples.csv": result.examples}
        guarded_count = sum(write_frame(directory / name, table, verbatim) for name, table in tables.items())
        about = common.describe_scoring_run(job, scoring_model, model) | {"Random state": random_state}
        guarded_count += write_targets_report(result, directory, about, verbatim=verbatim)
    common.print_summary(
        f"Scored {result.targets['mentions'].sum():,} mentions in {result.post_count:,} text(s).",
        f"Most mentioned: {', '.join(result.targets.query('mentions > 0')['target'][:10])}.",
        f"Wrote {', '.join(tables)} and report.html to {output}.",
        guarded_count=guarded_count,
    )
