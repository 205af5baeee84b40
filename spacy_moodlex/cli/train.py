"""`spacy moodlex train`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from spacy_moodlex.cli import common
from spacy_moodlex.cli.common import CorpusJob
lazy from spacy_moodlex.batch.languages import select_language_rows
lazy from spacy_moodlex.batch.training import fit_emotions, select_example_posts
lazy from spacy_moodlex.io.atomic import write_directory_atomically, write_file_atomically
lazy from spacy_moodlex.pipeline.annotator import load_pipeline_overrides, override_pipeline
lazy from spacy_moodlex.pipeline.overrides import load_override_rows
lazy from spacy_moodlex.reports.lexicon import summarize_lexicon, write_lexicon_report


@common.wrap_corpus_command
def train(
    job: CorpusJob,
    output: Annotated[Path, Argument(help="The directory for the pipeline and its report.")],
    label: Annotated[str | None, Option(help="A column of tags. Without --seeds, they are the emotions.")] = None,
    author: common.Author = None,
    no_author: common.NoAuthor = False,
    seeds: Annotated[Path | None, Option(help="Each emotion's seed words, as a table, YAML or JSON.")] = None,
    norms: common.Norms = None,
    scale: common.Scale = None,
    preset: common.Preset = "default",
    cues: common.Cues = None,
    overrides: common.Overrides = None,
    general_prior: Annotated[bool, Option(help="Start from the language's bundled lexicon.")] = True,
    topics: Annotated[int | None, Option(help="The number of non-emotion topics. Default: the preset's.")] = None,
    sweeps: Annotated[int | None, Option(help="Gibbs sweeps in each chain. Default: until it converges.")] = None,
    chains: Annotated[int | None, Option(help="The number of chains to average. Default: the preset's.")] = None,
    random_state: common.RandomState = 0,
    verbatim: common.Verbatim = False,
) -> None:
    """Learn an emotion lexicon from a corpus, and save it as a pipeline."""
    label = job.corpus.resolve_column(label, "label") if label else None
    author = common.resolve_author_column(job, author, no_author)
    job, lang, _ = selection = select_language_rows(job)
    nlp, pipe = common.create_pipeline("moodlex_ealda", lang, preset, norms, scale, cues)
    requested = {"n_topics": topics, "n_sweeps": sweeps, "n_chains": chains}
    settings = {name: value for name, value in requested.items() if value is not None}
    # Overrides are checked before the fit, as far as its emotions are known, and applied to its result.
    if overrides and (label or seeds):
        load_override_rows(overrides)
    elif overrides:
        load_pipeline_overrides(nlp, overrides)
    inputs = [*job.corpus.inputs, seeds, norms, cues, overrides]
    # `spacy package` ships every file in the directory, so the report that quotes posts is written beside it.
    examples_page = Path(f"{output.resolve()}.examples.html")
    with (
        write_file_atomically(examples_page, command="train", inputs=inputs) as temporary_page,
        write_directory_atomically(output, command="train", inputs=inputs) as directory,
    ):
        fit_emotions(
            job, pipe, label, seeds, author=author, general_prior=general_prior, random_state=random_state, **settings
        )
        override_pipeline(nlp, overrides).to_disk(directory)

        about = common.describe_run(job, nlp) | {"Preset": preset}
        guarded = write_lexicon_report(
            pipe.lexicon, select_example_posts(job, pipe), directory, about, temporary_page, verbatim=verbatim
        )
    common.print_summary(
        *common.describe_language_selection(selection),
        *summarize_lexicon(pipe.lexicon),
        *([f"Took the authors from the column {author!r}; --no-author ignores it."] if author else []),
        f"Wrote the pipeline and report.html to {output}, and the report with example posts to {examples_page}.",
        guarded_count=guarded,
    )
