"""`spacy moodlex moods`."""

import json
import warnings
from pathlib import Path
from typing import Annotated

from typer import Argument, Option
lazy import pandas as pd

from spacy_moodlex.cli import common
from spacy_moodlex.cli.common import CorpusJob
from spacy_moodlex.core.errors import MoodlexWarning
from spacy_moodlex.moods.settings import Settings
lazy from spacy_moodlex.batch.languages import select_language_rows
lazy from spacy_moodlex.batch.moods import fit_moods, require_tags
lazy from spacy_moodlex.io.atomic import write_directory_atomically
lazy from spacy_moodlex.moods.associations import Association
lazy from spacy_moodlex.pipeline.annotator import override_pipeline
lazy from spacy_moodlex.reports.moods import write_mood_report
lazy from spacy_moodlex.reports.page import write_frame


@common.wrap_corpus_command
def moods(
    job: CorpusJob,
    output: Annotated[Path, Argument(help="The directory for the patterns, associations, report and pipeline.")],
    label: Annotated[str, Option(help="The column of mood tags.")],
    author: common.Author = None,
    no_author: common.NoAuthor = False,
    norms: common.Norms = None,
    scale: common.Scale = None,
    tree: Annotated[Path | None, Option(help="Each mood's parent, to locate moods that the norms lack.")] = None,
    preset: common.Preset = "default",
    cues: common.Cues = None,
    overrides: common.Overrides = None,
    min_posts: Annotated[int, Option(help="Leave out a mood with fewer posts.")] = Settings.min_posts,
    show: Annotated[list[str] | None, Option(help="A mood for the figure of usage by arousal. Repeatable.")] = None,
    random_state: common.RandomState = 0,
    verbatim: common.Verbatim = False,
) -> None:
    """Find the patterns among a corpus's moods, and the words that go with each mood."""
    label = job.corpus.resolve_column(label, "label")
    author = common.resolve_author_column(job, author, no_author)
    if show:
        require_tags(job, label, show, "show")
    job, lang, _ = selection = select_language_rows(job)
    nlp, pipe = common.create_pipeline("moodlex_moods", lang, preset, norms, scale, cues)
    override_pipeline(nlp, overrides)
    inputs = [*job.corpus.inputs, norms, tree, cues, overrides]
    with write_directory_atomically(output, command="moods", inputs=inputs) as directory:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "No patterns|Left out", MoodlexWarning)  # the summary has `notices`
            fit_moods(job, pipe, label, tree, author, min_posts=min_posts, random_state=random_state)
        result, patterns = pipe.result, pipe.patterns
        nlp.to_disk(directory / "model")
        (directory / "patterns.json").write_text(json.dumps(patterns, indent=2, ensure_ascii=False), "utf-8")
        # Without evidence that words depend on tags, the strongest associations are chance.
        associations = pd.DataFrame(result.associations() if patterns else [], columns=Association._fields)
        guarded_count = write_frame(directory / "associations.csv", associations, verbatim)
        about = common.describe_run(job, nlp) | {"Preset": preset} | ({"Authors": author} if author else {})
        guarded_count += write_mood_report(result, directory, about, moods=show or None, verbatim=verbatim)
    common.print_summary(
        *common.describe_language_selection(selection),
        f"Found {len(patterns) or 'no'} patterns among {len(result.moods)} moods in {result.n_posts:,} posts.",
        *(f"  {p['exemplar']} (stability {p['stability']:.0%}): {', '.join(p['moods'])}" for p in patterns),
        *result.notices,
        *([f"Took the authors from the column {author!r}; --no-author ignores it."] if author else []),
        *([f"{result.n_untagged:,} posts have no tag."] if result.n_untagged else []),
        f"Wrote patterns.json, associations.csv, report.html and model/ to {output}.",
        guarded_count=guarded_count,
    )
