"""Write a corpus with a column for each score."""

import operator
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from os import PathLike
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from spacy_moodlex.batch.blocks import Job
from spacy_moodlex.batch.parts import open_parts, write_payloads
from spacy_moodlex.io import arrays
from spacy_moodlex.io.output import Payload, make_encoder
from spacy_moodlex.io.remote import check_new_output, is_remote
from spacy_moodlex.scoring.model import ScoringModel
from spacy_moodlex.scoring.table import build_score_table
from spacy_moodlex.text.batch import TextBatch


class AnnotationSummary(NamedTuple):
    row_count: int
    columns: list[str]  # those that were added
    guarded_count: int
    scored_counts: Counter[str]  # of rows by language, as in `ScoreTable`
    unscored_counts: Counter[str]


type _BlockResult = tuple[Payload, Counter[str], Counter[str]]  # with the scored and the unscored counts


def make_unique_names(names: Sequence[str], existing_names: Sequence[str]) -> list[str]:
    """A score never replaces a column: `emotion` becomes `moodlex_emotion` where the corpus has one."""
    used, unique_names = {name.strip().casefold() for name in existing_names}, []
    for name in names:
        while name.casefold() in used:
            name = f"moodlex_{name}"
        used.add(name.casefold())
        unique_names.append(name)
    return unique_names


def _to_arrow(values: np.ndarray) -> pa.Array:
    if values.dtype == object:
        return arrays.from_python(values.tolist(), pa.string())
    return arrays.from_numpy(values)


@dataclass(frozen=True)
class _Annotator:
    model: ScoringModel
    text: str
    unit: str
    names: list[str]
    encode: Callable[[pa.RecordBatch], Payload]

    def __call__(self, first_row: int, batch: pa.RecordBatch) -> _BlockResult:
        table = build_score_table(self.model, TextBatch.from_arrow(batch[self.text]), self.unit, first_row)
        columns = dict(zip(batch.schema.names, batch.columns, strict=True))
        if table.passages:
            indices, strings = arrays.from_numpy(table.passages.text_indices), table.passages.strings
            columns = {
                name: arrays.from_strings(strings) if name == self.text else column.take(indices)
                for name, column in columns.items()
            }
        columns |= {name: _to_arrow(values) for name, (_, values) in zip(self.names, table.columns, strict=True)}
        payload = self.encode(pa.record_batch(list(columns.values()), names=list(columns)))
        return payload, table.scored_counts, table.unscored_counts


def _write_results(
    write_shard: Callable[[int, Iterable[Payload]], tuple[int, int]], shard_index: int, results: Iterable[_BlockResult]
) -> tuple[int, int, Counter[str], Counter[str]]:
    """Write the payloads, and return the counts of `AnnotationSummary`."""
    scored_counts, unscored_counts = Counter[str](), Counter[str]()

    def iter_payloads() -> Iterator[Payload]:
        for payload, scored, unscored in results:
            scored_counts.update(scored)
            unscored_counts.update(unscored)
            yield payload

    return *write_shard(shard_index, iter_payloads()), scored_counts, unscored_counts


def annotate(
    job: Job,
    scoring_model: ScoringModel,
    output: str | PathLike[str],
    *,
    unit: str = "text",
    verbatim: bool = False,
    inputs: Iterable[str | PathLike[str] | None] = (),
) -> AnnotationSummary:
    """Write every row and column of the corpus, in order, with a column for each score.

    With `unit` "sentence" or "paragraph", each gets a row that has its own text and its parent's other columns.
    An `output` with a * in its file name is written as one part for each shard.
    """
    columns = build_score_table(scoring_model, TextBatch.from_texts([""]), unit).columns
    names = make_unique_names([name for name, _ in columns], job.corpus.columns)
    annotator = _Annotator(scoring_model, job.corpus.text, unit, names, make_encoder(output, verbatim))
    inputs, uses_row_index = [*job.corpus.inputs, *inputs], unit != "text"
    if is_remote(output):
        check_new_output(str(output), job.corpus.name)
    if "*" in str(output):
        with open_parts(str(output), len(job.corpus.files), verbatim, "annotate", inputs) as writer:
            write_part = partial(_write_results, writer)
            part_counts = job.reduce_shards(
                annotator, write_part, "Annotating", uses_row_index=uses_row_index, output_directory=writer.directory
            )
            row_count, *counts = (reduce(operator.add, column) for column in zip(*part_counts, strict=True))
    else:
        write_file = partial(write_payloads, output, verbatim=verbatim, command="annotate", inputs=inputs)
        results = job.map_indexed(annotator, "Annotating", uses_row_index=uses_row_index)
        row_count, *counts = _write_results(lambda _, payloads: write_file(payloads), 0, results)
    return AnnotationSummary(row_count, names, *counts)
