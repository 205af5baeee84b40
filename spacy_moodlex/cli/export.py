"""`spacy moodlex export`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from spacy_moodlex.cli.common import Verbatim, load_model, print_summary, wrap_command
from spacy_moodlex.core.errors import MoodlexError
lazy from spacy_moodlex.io.output import write_table
lazy from spacy_moodlex.pipeline.ealda import EaldaAnnotator


@wrap_command
def export(
    model: Annotated[str, Argument(help="A pipeline's directory or package name.")],
    file: Annotated[Path, Argument(help="The table to write: .csv, .tsv, .jsonl, .parquet or .xlsx.")],
    verbatim: Verbatim = False,
) -> None:
    """Write a pipeline's emotion lexicon as a table, one word a row."""
    pipe = next((pipe for _, pipe in load_model(model).components if isinstance(pipe, EaldaAnnotator)), None)
    if pipe is None:
        raise MoodlexError(f"{model} has no moodlex_ealda pipe; give a model that `train` wrote.")
    columns = pipe.lexicon.to_columns()
    guarded = write_table(file, columns, verbatim=verbatim, command="export", inputs=[model])
    print_summary(f"Wrote {len(columns['word']):,} entries to {file}.", guarded_count=guarded)
