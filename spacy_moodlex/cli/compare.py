"""`spacy moodlex compare`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from spacy_moodlex.cli import common
from spacy_moodlex.cli.common import CorpusJob
from spacy_moodlex.core.errors import MoodlexError
lazy from spacy_moodlex.analysis.compare import compare as compare_corpus
lazy from spacy_moodlex.io.atomic import write_directory_atomically
lazy from spacy_moodlex.io.names import fold_name
lazy from spacy_moodlex.reports.comparison import write_comparison_report
lazy from spacy_moodlex.reports.page import write_frame


@common.wrap_corpus_command
def compare(
    job: CorpusJob,
    output: Annotated[Path, Argument(help="The directory for the tables and the report.")],
    by: Annotated[str | None, Option(help="The column of groups to compare.")] = None,
    time: Annotated[str | None, Option(help="The column of dates, to compare periods.")] = None,
    period: Annotated[
        str | None, Option(help="hour, day, week, month, quarter, year or decade. Default: chosen from the dates.")
    ] = None,
    date_format: Annotated[str | None, Option(help="day-first, month-first, or a pattern like '%d/%m/%Y'.")] = None,
    control: Annotated[list[str] | None, Option(help="A column to adjust the effects for. Repeatable.")] = None,
    gold: Annotated[str | None, Option(help="A column that labels a random subset, to estimate prevalence.")] = None,
    author: common.Author = None,
    no_author: common.NoAuthor = False,
    contrast: Annotated[
        tuple[str, str] | None,
        Option(help="The two groups or periods to test. Default: the extremes."),
    ] = None,
    model: common.Model = None,
    overrides: common.Overrides = None,
    random_state: common.RandomState = 0,
    verbatim: common.Verbatim = False,
) -> None:
    """Compare valence, arousal, emotions and mood patterns by group and over time."""
    if contrast and fold_name(contrast[0]) == fold_name(contrast[1]):
        raise MoodlexError(f"--contrast names {contrast[0]!r} twice; give two different groups.")
    if author:
        author = common.resolve_author_column(job, author, no_author)
    scoring_model = common.load_scoring_model(model, job, overrides)
    with write_directory_atomically(
        output, command="compare", inputs=[*job.corpus.inputs, model, overrides]
    ) as directory:
        comparison = compare_corpus(
            job,
            scoring_model,
            by=by,
            time=time,
            control=control,
            gold=gold,
            author=False if no_author else author,
            period=period,
            date_format=date_format,
            require=contrast or (),
            random_state=random_state,
        )
        tables = {"groups.csv": comparison.groups}
        if comparison.design.has_effects:
            tables["effects.csv"] = comparison.effects
        if gold:
            tables["prevalence.csv"] = comparison.prevalence
        guarded_count = sum(write_frame(directory / name, table, verbatim) for name, table in tables.items())
        about = common.describe_scoring_run(job, scoring_model, model)
        guarded_count += write_comparison_report(comparison, directory, about, contrast=contrast, verbatim=verbatim)
    unit = str(comparison.period if time and not by else "group") + "s" * (len(comparison.names) > 1)
    common.print_summary(
        f"Compared {comparison.sizes['posts'].sum():,} posts in {len(comparison.names):,} {unit}.",
        f"Wrote {', '.join(tables)} and report.html to {output}.",
        guarded_count=guarded_count,
    )
