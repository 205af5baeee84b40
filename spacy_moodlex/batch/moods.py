"""Fit mood patterns to a corpus that workers read."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa

from spacy_moodlex.batch.blocks import Job
from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.core.validation import format_names
from spacy_moodlex.io.names import fold_name
from spacy_moodlex.io.tags import read_tags
lazy from spacy_moodlex.pipeline.moods import MoodPatterns


def require_tags(job: Job, label: str, tags: Iterable[str], parameter: str) -> None:
    """Raise MoodlexError if no post has one of `tags`. Reading stops once all have occurred."""
    missing = set(map(fold_name, tags))
    for batch in job.corpus.iter_batches([label]):
        if not (missing := missing - set(read_tags(batch[label]).names)):
            return
    raise MoodlexError(f"No post has the tag {format_names(sorted(missing))}; correct `{parameter}=`.")


def fit_moods(
    job: Job, pipe: MoodPatterns, label: str, tree: Path | None, author: str | None = None, **settings: Any
) -> None:
    """Fit `pipe` as `MoodPatterns.fit` does, with both passes on the workers. `label` and `author` are columns."""
    text, passes = job.corpus.text, iter([("Sampling posts", author), ("Counting words", None)])

    def map_blocks(function: Callable[..., Any]) -> Iterator[Any]:
        description, pass_author = next(passes)
        columns = list(dict.fromkeys(filter(None, [text, label, pass_author])))
        return job.map(partial(_apply_to_batch, function, text, label, pass_author), description, columns)

    pipe.fit_blocks(map_blocks, tree, **settings)


def _apply_to_batch(
    function: Callable[..., Any], text: str, label: str, author: str | None, batch: pa.RecordBatch
) -> Any:
    authors = batch[author].to_pylist() if author else None
    return function(batch[text].to_pylist(), read_tags(batch[label]).to_lists(), authors)
