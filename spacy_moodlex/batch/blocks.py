"""Passes over a corpus's record batches on a set of workers.

This process reads the blocks and sends them to the workers, unless a cluster's workers can read the shards themselves.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import accumulate, chain, groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
lazy from tqdm import tqdm

from spacy_moodlex.batch.workers import Workers
from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.io.corpus import Corpus
from spacy_moodlex.io.remote import is_remote

type Columns = Sequence[str] | None  # the columns to read, or None for all
type BlockFunction[Result] = Callable[[int, pa.RecordBatch], Result]  # takes the index of the block's first row
type ShardFunction[Result, Combined] = Callable[[int, Iterable[Result]], Combined]  # takes the index of the shard

_MAX_BUFFERED_SHARD_BYTES = 128_000_000  # of a shard whose blocks' results a worker returns all at once


class _ShardTask(NamedTuple):
    shard_index: int
    first_row: int
    shard: Corpus


@dataclass(frozen=True)
class Job:
    """A corpus, the workers that process its blocks, and whether to show progress bars."""

    corpus: Corpus
    workers: Workers = field(default_factory=Workers)
    show_progress: bool = False
    language: str | None = None  # the code that the user gave, or None to detect languages

    def map[Result](
        self, function: Callable[[pa.RecordBatch], Result], description: str, columns: Columns = None
    ) -> Iterator[Result]:
        """Apply `function` to each block, and yield the results in order. `description` labels the progress bar."""
        return self.map_indexed(partial(_drop_row_index, function), description, columns, uses_row_index=False)

    def map_indexed[Result](
        self, function: BlockFunction[Result], description: str, columns: Columns = None, *, uses_row_index: bool = True
    ) -> Iterator[Result]:
        """Like `map`, but `function` also takes the index of the block's first row.

        Workers that read their own shards count the rows in a first pass. With `uses_row_index=False` they do not,
        and the index may be that in the shard.
        """
        if self._can_read_on_workers(max_shard_bytes=_MAX_BUFFERED_SHARD_BYTES):
            shard_results = self._map_shards(function, _list_results, description, columns, uses_row_index)
            return chain.from_iterable(shard_results)
        return (result for _, result in self._map_blocks(function, description, columns))

    def reduce_shards[Result, Combined](
        self,
        function: BlockFunction[Result],
        combine: ShardFunction[Result, Combined],
        description: str,
        columns: Columns = None,
        *,
        uses_row_index: bool = True,
        output_directory: str | None = None,
    ) -> Iterator[Combined]:
        """Like `map_indexed`, but yield `combine(shard index, its blocks' results)` for each non-empty shard.

        `combine` runs where the shard is read, and may write in `output_directory`. The order of operations is the
        same on any workers, so floating-point sums are identical.
        """
        if self._can_read_on_workers(output_directory):
            return self._map_shards(function, combine, description, columns, uses_row_index)
        groups = groupby(self._map_blocks(function, description, columns), itemgetter(0))
        return (combine(shard_index, (result for _, result in group)) for shard_index, group in groups)

    def iter_blocks(self, description: str, columns: Columns) -> Iterator[pa.RecordBatch]:
        """Yield the non-empty blocks in this process. Raise MoodlexError if there are none."""
        return (batch for *_, batch in self._iter_indexed_blocks(description, columns))

    def drop_local_workers(self) -> Job:
        """Return the job for a pass that does little but read, which is not worth starting local processes."""
        return replace(self, workers=replace(self.workers, count=1))

    def make_progress_bar(self, description: str, unit: str, unit_scale: bool = False) -> tqdm:
        """Make a bar that appears on a terminal after one second."""
        disable = None if self.show_progress else True
        return tqdm(desc=description, unit=unit, unit_scale=unit_scale, delay=1, leave=False, disable=disable)

    def _can_read_on_workers(self, output_directory: str | None = None, max_shard_bytes: int | None = None) -> bool:
        if not self.workers.scheduler:
            return False
        shards = self.corpus.split_shards()
        if max_shard_bytes and any(shard.size > max_shard_bytes for shard in shards):
            return False
        paths = [] if is_remote(self.corpus.name) else self.corpus.files
        paths += [Path(output_directory)] if output_directory and not is_remote(output_directory) else []
        return self.workers.can_distribute(len(shards), paths)

    def _map_blocks[Result](
        self, function: BlockFunction[Result], description: str, columns: Columns
    ) -> Iterator[tuple[int, Result]]:
        return self.workers.map(partial(_process_block, function), self._iter_indexed_blocks(description, columns))

    def _map_shards[Result, Combined](
        self,
        function: BlockFunction[Result],
        combine: ShardFunction[Result, Combined],
        description: str,
        columns: Columns,
        uses_row_index: bool,
    ) -> Iterator[Combined]:
        shards, is_empty = self.corpus.split_shards(), True
        row_counts = self.workers.map(_count_rows, shards) if uses_row_index else [0] * len(shards)
        first_rows = list(accumulate(row_counts, initial=0))
        tasks = (_ShardTask(index, first_rows[index], shard) for index, shard in enumerate(shards))
        with self.make_progress_bar(description, " shards") as bar:
            bar.total = len(shards)
            for results in self.workers.map(partial(_process_shard, function, combine, columns), tasks):
                is_empty = is_empty and not results
                yield from results
                bar.update()
        if is_empty:
            raise self._make_empty_error()

    def _iter_indexed_blocks(self, description: str, columns: Columns) -> Iterator[tuple[int, int, pa.RecordBatch]]:
        """Yield the index of each block's shard, the index of its first row, and the block."""
        row_count = 0
        with self.make_progress_bar(description, " posts", unit_scale=True) as bar:
            if not bar.disable and (first := next(filter(len, self.corpus.iter_batches()), None)):
                bar.total = max(len(first), self.corpus.size * len(first) // first.nbytes)
            for shard_index, shard in enumerate(self.corpus.split_shards()):
                for batch in filter(len, shard.iter_batches(columns)):
                    yield shard_index, row_count, batch
                    row_count += len(batch)
                    bar.update(len(batch))
        if not row_count:
            raise self._make_empty_error()

    def _make_empty_error(self) -> MoodlexError:
        return MoodlexError(f"{self.corpus.name} holds no posts. Give a corpus with at least one.")


def iter_row_indices(blocks: Iterable[pa.RecordBatch], first_row: int = 0) -> Iterator[tuple[int, pa.RecordBatch]]:
    """Yield each block after the index of its first row."""
    for block in blocks:
        yield first_row, block
        first_row += len(block)


def _drop_row_index(function: Callable[[pa.RecordBatch], Any], first_row: int, batch: pa.RecordBatch) -> Any:
    return function(batch)


def _list_results(shard_index: int, results: Iterable[Any]) -> list[Any]:
    return list(results)


def _count_rows(shard: Corpus) -> int:
    return sum(map(len, shard.iter_batches([shard.text])))


def _process_block(function: BlockFunction[Any], block: tuple[int, int, pa.RecordBatch]) -> tuple[int, Any]:
    shard_index, first_row, batch = block
    return shard_index, function(first_row, batch)


def _process_shard(
    function: BlockFunction[Any], combine: ShardFunction[Any, Any], columns: Columns, task: _ShardTask
) -> list[Any]:
    """Return the shard's combined result in a list, which is empty if the shard is."""
    blocks = iter_row_indices(filter(len, task.shard.iter_batches(columns)), task.first_row)
    first_block = next(blocks, None)
    if first_block is None:
        return []
    return [combine(task.shard_index, (function(*block) for block in chain([first_block], blocks)))]
