"""Writing of xlsx workbooks, in which text stays text."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory
from typing import IO, Any

import pyarrow as pa
lazy import xlsxwriter

from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.io import arrays

_MAX_ROWS, _MAX_COLUMNS = 1_048_576, 16_384
_MAX_CELL_LENGTH = 32_767  # in UTF-16 code units, of which an emoji takes two


@contextmanager
def open_xlsx_sink(file: IO[bytes]) -> Iterator[Callable[[pa.RecordBatch], None]]:
    """Yield a function that appends a batch to the workbook's one sheet."""
    row_index = 0

    def write_batch(batch: pa.RecordBatch) -> None:
        nonlocal row_index
        if max(row_index, 1) + len(batch) > _MAX_ROWS or batch.num_columns > _MAX_COLUMNS:
            raise MoodlexError(
                f"An xlsx sheet holds {_MAX_ROWS:,} rows and {_MAX_COLUMNS:,} columns. Write .csv or .parquet."
            )
        rows = zip(*map(_to_cells, batch.columns), strict=True)
        for row in [*([] if row_index else [batch.schema.names]), *rows]:
            for column_index, cell in enumerate(row):
                _write_cell(sheet, row_index, column_index, cell)
            row_index += 1

    with TemporaryDirectory(ignore_cleanup_errors=True) as directory:
        workbook = xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": directory, "use_zip64": True})
        sheet = workbook.add_worksheet()
        try:
            yield write_batch
            workbook.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None
        finally:
            sheet.row_data_fh.close()


def _write_cell(sheet: Any, row_index: int, column_index: int, cell: Any) -> None:
    if not isinstance(cell, str):
        sheet.write(row_index, column_index, cell)
    elif (length := len(cell.encode("utf-16-le")) // 2) > _MAX_CELL_LENGTH:
        raise MoodlexError(
            f"Row {row_index:,} has a text of {length:,} UTF-16 characters, and an xlsx cell holds "
            f"{_MAX_CELL_LENGTH:,}. Write .csv or .parquet."
        )
    elif cell.startswith("<r>") and cell.endswith("</r>"):
        # xlsxwriter would copy this into the sheet as its markup for rich text.
        sheet.write_rich_string(row_index, column_index, cell[0], cell[1], cell[2:])
    else:
        sheet.write_string(row_index, column_index, cell)


def _to_cells(column: pa.Array) -> list[Any]:
    if column.type == pa.bool_():
        return column.to_pylist()
    cells = arrays.cast_to_string(arrays.replace_nan(column)).to_pylist()
    if not arrays.is_number(column.type):
        return cells
    # A spreadsheet keeps 15 digits, so a longer ID stays text.
    return [cell if cell is None or re.fullmatch(r"-?(\d{16,}|inf)", cell) else float(cell) for cell in cells]
