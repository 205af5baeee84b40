"""CSV, TSV and spreadsheets as corpora."""

from contextlib import closing
from functools import partial
from itertools import chain, islice
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from spacy_moodlex.io import arrays
from spacy_moodlex.io.delimited import DelimitedFile, IrregularBlockError
from spacy_moodlex.io.files import ReadOptions, get_file_size
from spacy_moodlex.io.sources.base import BATCH_BYTES, CELL_BYTES, ColumnBatches, Source
from spacy_moodlex.io.table import SPREADSHEETS, HeaderScorer, Table, open_table

TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".psv", *SPREADSHEETS)


def open_tabular_file(path: Path, score_header: HeaderScorer, options: ReadOptions) -> Source:
    """Open a table whose columns are all strings."""
    table = open_table(path, score_header, options)
    # A delimiter at the end of each line, or a sheet's margin, makes a column with neither a name nor a value.
    empty_indices = {index for index, name in enumerate(table.header) if not name}
    with closing(table.iter_rows(ragged=True)) as rows:
        while empty_indices and (row := next(rows, None)):
            empty_indices = {index for index in empty_indices if not row[index].strip()}
    kept_indices = [index for index in range(len(table.header)) if index not in empty_indices]
    schema = pa.schema([(table.header[index], pa.string()) for index in kept_indices])
    return Source(path, get_file_size(path), schema, partial(_read_columns, table, kept_indices))


def _read_columns(table: Table, kept_indices: list[int], indices: list[int]) -> ColumnBatches:
    """Read with Arrow up to the first irregular block, and from there with the csv module."""
    indices, row_count = [kept_indices[index] for index in indices], 0
    if isinstance(table.source, DelimitedFile):
        try:
            for block in table.source.iter_arrow_tables(table.start, len(table.header)):
                block = _drop_blank_rows(block)
                row_count += len(block)
                yield from _split_block(block, indices)
            return
        except IrregularBlockError:
            pass
    rows, width = islice(table.iter_rows(), row_count, None), len(table.header)
    while True:
        cells: list[str] = []  # flat, since thousands of live lists slow the garbage collector
        size = 0
        while size < BATCH_BYTES and (next_cells := list(chain.from_iterable(islice(rows, 32)))):
            cells += next_cells
            size += sum(map(len, next_cells)) + CELL_BYTES * len(next_cells)
        if not cells:
            return
        yield [arrays.from_strings(cells[index::width]) for index in indices]


def _drop_blank_rows(block: pa.Table) -> pa.Table:
    """Drop the rows whose cells are all whitespace, as `Table.iter_rows` does in a table of several columns."""
    if block.num_columns == 1:
        return block
    is_blank = None
    for column in block.columns:
        is_blank_cell = pc.or_(pc.utf8_is_space(column), pc.equal(column, arrays.make_scalar("")))
        is_blank = is_blank_cell if is_blank is None else pc.and_(is_blank, is_blank_cell)
        if not pc.any(is_blank).as_py():
            return block
    return block.filter(pc.invert(is_blank))


def _split_block(block: pa.Table, indices: list[int]) -> ColumnBatches:
    batch_count = 1 + (block.nbytes + CELL_BYTES * block.num_columns * len(block)) // BATCH_BYTES
    batch_length = 1 + len(block) // batch_count
    for start in range(0, len(block), batch_length):
        # Copied, because a pickled slice would carry the whole block to a worker.
        yield [pa.concat_arrays(block.column(index).slice(start, batch_length).chunks) for index in indices]
