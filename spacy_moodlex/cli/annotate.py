"""`spacy moodlex annotate`."""

from typing import Annotated

from typer import Argument, Option

from spacy_moodlex.cli.common import (
    CorpusJob,
    Model,
    Overrides,
    Verbatim,
    load_scoring_model,
    print_summary,
    wrap_corpus_command,
)
lazy from spacy_moodlex.batch.annotate import annotate as annotate_corpus
lazy from spacy_moodlex.text.detection import format_language_counts


@wrap_corpus_command
def annotate(
    job: CorpusJob,
    output: Annotated[str, Argument(help="A .csv, .tsv, .jsonl, .parquet or .xlsx file; with a *, one a shard.")],
    model: Model = None,
    overrides: Overrides = None,
    unit: Annotated[str, Option(help="What each row scores: text, sentence or paragraph.")] = "text",
    verbatim: Verbatim = False,
) -> None:
    """Write a corpus again with a column for each score."""
    scoring_model = load_scoring_model(model, job, overrides)
    summary = annotate_corpus(job, scoring_model, output, unit=unit, verbatim=verbatim, inputs=[model, overrides])
    lines = [f"Scored rows by language: {format_language_counts(summary.scored_counts)}."] * bool(summary.scored_counts)
    if counts := summary.unscored_counts:
        cause = "another language than the model's" if model else "a language without bundled tables"
        lines.append(f"{counts.total():,} rows have empty scores, being in {cause}: {format_language_counts(counts)}.")
    print_summary(
        f"Wrote {summary.row_count:,} rows to {output}.",
        f"Added the columns {', '.join(summary.columns)}.",
        *lines,
        guarded_count=summary.guarded_count,
    )
