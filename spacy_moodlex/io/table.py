"""The one reader of CSV, TSV and spreadsheets. Libraries parse the cells; this module finds the header row."""

import csv
import warnings
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import islice, takewhile
from pathlib import Path
from typing import Any
lazy import zipfile

lazy import python_calamine

from spacy_moodlex.core.errors import MoodlexError, MoodlexWarning
from spacy_moodlex.core.validation import format_names
from spacy_moodlex.io.delimited import DelimitedFile, detect_dialect
from spacy_moodlex.io.files import (
    ReadOptions,
    check_decompressed_size,
    get_suffix,
    make_seekable,
    make_text_file,
    report_read_errors,
)

SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods")
_HEAD_ROW_COUNT = 100  # the rows that are searched for the header
_QUALTRICS_LABELS = {("StartDate", "Start Date"), ("ResponseId", "Response ID"), ("RecordedDate", "Recorded Date")}

type Row = list[str]
type HeaderScorer = Callable[[Row], float]  # how well a row names the columns that a reader needs; 0 if it does not


@dataclass(frozen=True)
class _Sheet:
    path: Path
    name: str

    @contextmanager
    def open_rows(self, start: int) -> Iterator[Any]:
        with _open_workbook(self.path) as workbook:
            yield _SheetReader(workbook, self.name, start)


class _SheetReader:
    """A sheet's rows as strings, with the interface of a csv reader."""

    def __init__(self, workbook: Any, name: str, start: int = 0) -> None:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
        self._rows = islice(sheet.iter_rows() if sheet.height else [], start, None)
        self.line_num = 0

    def __iter__(self) -> Iterator[Row]:
        for row in self._rows:
            self.line_num += 1
            yield [cell if type(cell) is str else _format_cell(cell) for cell in row]


@dataclass(frozen=True)
class Table:
    """A table of strings, with its stripped column names. Its data begin at the line index `start` of `source`."""

    path: Path
    header: Row
    start: int
    source: DelimitedFile | _Sheet

    def iter_rows(self, *, ragged: bool = False) -> Generator[Row]:
        """Yield every non-empty row, padded to the header's width. Short rows cause a warning unless `ragged`."""
        width, short_count, first_short_line = len(self.header), 0, 0
        with self.source.open_rows(self.start) as reader:
            try:
                for row in reader:
                    if len(row) != width or not row[0].strip():
                        if not "".join(row).strip() and (width > 1 or len(row) != 1):
                            continue
                        if "".join(row[width:]).strip():
                            raise MoodlexError(
                                f"Line {self.start + reader.line_num} of {self.path} has {len(row)} cells, but the "
                                f"columns are {format_names(self.header)}. Quote cells that hold the delimiter, or "
                                "pass `delimiter=` to name it."
                            )
                        if len(row) < width:
                            short_count += 1
                            first_short_line = first_short_line or self.start + reader.line_num
                        row = row[:width] + [""] * (width - len(row))
                    yield row
            except csv.Error as error:
                fix = "Double the quotes inside quoted cells, or pass `quoted=False` if quotes are ordinary text."
                if "field limit" in str(error):
                    fix = "Split that text, or close the quote that is left open."
                line = self.start + reader.line_num
                raise MoodlexError(f"Cannot parse {self.path} at line {line}: {error}. {fix}") from None
        if short_count and not ragged:
            warnings.warn(
                f"{self.path} has {short_count:,} row(s) with too few cells, first at line {first_short_line}; the "
                "missing cells are read as empty. If a post has line breaks, put it in quotes.",
                MoodlexWarning,
                stacklevel=2,
            )


def open_table(path: Path, score_header: HeaderScorer, options: ReadOptions) -> Table:
    """Open the table under the first row with the best score or, so that an error can list it, the widest row."""
    names = None if options.header is None else [name.strip() for name in options.header.split(",")]
    locate_header = _locate_sheet_header if get_suffix(path) in SPREADSHEETS else _locate_delimited_header
    source, start = locate_header(path, score_header, names, options)
    if names:
        return Table(path, names, 0, source)
    with source.open_rows(start) as reader:
        rows: list[Row] = []
        line_counts = []
        with suppress(csv.Error):  # `iter_rows` reports it, with its line
            for row in islice(filter(count_filled_cells, reader), 3):
                rows.append([cell.strip() for cell in row])
                line_counts.append(reader.line_num)
    if not rows:
        raise MoodlexError(f"Cannot parse the header of {path}, at line {start + 1}. Check its quotes.")
    return Table(path, rows[0], start + line_counts[_count_qualtrics_rows(rows)], source)


def count_filled_cells(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _count_qualtrics_rows(rows: list[Row]) -> int:
    """Count the rows of question texts and import IDs that Qualtrics writes under the header, `rows[0]`."""
    for index, row in enumerate(rows[1:], 1):
        if any(cell.startswith('{"ImportId"') for cell in row):
            return index
    return int(len(rows) > 1 and not _QUALTRICS_LABELS.isdisjoint(zip(*rows[:2], strict=False)))


def _locate_delimited_header(
    path: Path, score_header: HeaderScorer, names: Row | None, options: ReadOptions
) -> tuple[DelimitedFile, int]:
    file, is_tsv = make_text_file(path, options.encoding), get_suffix(path) == ".tsv"
    with file.open_text(newline="") as text:
        lines = [line[:20_000] for line in islice(text, _HEAD_ROW_COUNT)]
    if names:
        sample = "".join(line[:1000].rstrip() + "\n" for line in lines[:20]) if len(names) > 1 else ""
        start, source = 0, detect_dialect(file, sample, options.delimiter or ("\t" if is_tsv else None))
    else:
        dialects = [detect_dialect(file, line[:1000].rstrip("\r\n"), options.delimiter) for line in lines]
        rows: list[Row] = [
            next(dialect.parse_lines(lines[index:], strict=False), []) for index, dialect in enumerate(dialects)
        ]
        # One line can mislead the detection, as `Kummer|NN,-0.5` does, so try the best line's dialect on those above.
        scores = list(map(score_header, rows))
        best_index = max(range(len(rows)), key=scores.__getitem__, default=0)
        for index in range(best_index):
            row: Row = next(dialects[best_index].parse_lines(lines[index:], strict=False), [])
            if score_header(row) >= scores[best_index]:
                rows[index], dialects[index] = row, dialects[best_index]
        start = _find_header(path, rows, score_header)
        source = dialects[start]
    quoted = options.quoted
    if quoted is None:
        quoted = (source.delimiter != "\t" and not is_tsv) or source.is_quoted(start)
    return replace(source, quoted=quoted), start


def _find_header(path: Path, rows: list[Row], score_header: HeaderScorer) -> int:
    widths = list(map(count_filled_cells, rows))
    if not any(widths):
        raise MoodlexError(f"{path} is empty. Give a table with a row of column names and at least one more.")
    scores = list(map(score_header, rows))
    if not any(scores):
        # A data line can be split at the commas of its text, so only the first few rows are candidates.
        return widths.index(max(list(filter(None, widths))[:3]))
    start = scores.index(max(scores))
    # A title is narrower than the header, or separated from it by an empty row. If the rows above are neither, this
    # may be a data row that happens to hold a column's name, as "text" does in a column of post types.
    similar_indices = [
        index
        for index in takewhile(widths.__getitem__, reversed(range(start)))
        if len(rows[index]) == len(rows[start])
        and widths[index] >= widths[start]
        and not rows[index][0].startswith(("#", "sep="))
    ]
    if len(rows[start]) > 1 and len(similar_indices) * widths[start] > 2:
        return similar_indices[-1]
    if len(similar_indices) * widths[start] > 1:
        warnings.warn(
            f"The columns of {path} are taken from line {start + 1}, and the lines above it are skipped. "
            "If that is wrong, pass `text=` to name the right column, or `header=` to name them all.",
            MoodlexWarning,
            stacklevel=2,
        )
    return start


@contextmanager
def _open_workbook(path: Path) -> Iterator[Any]:
    with report_read_errors(path, python_calamine.CalamineError, zipfile.BadZipFile):
        if get_suffix(path) != ".xls":
            with zipfile.ZipFile(make_seekable(path)) as archive:
                check_decompressed_size(path, sum(member.file_size for member in archive.infolist()))
        with python_calamine.load_workbook(make_seekable(path)) as workbook:
            yield workbook


def _locate_sheet_header(
    path: Path, score_header: HeaderScorer, names: Row | None, options: ReadOptions
) -> tuple[_Sheet, int]:
    with _open_workbook(path) as workbook:
        sheets = [name for name in workbook.sheet_names if name.lower() == (options.sheet or name).lower()]
        if not sheets:
            available = format_names(workbook.sheet_names)
            raise MoodlexError(f"{path} has no sheet {options.sheet!r}; pass `sheet=` one of {available}.")
        heads = {name: list(islice(_SheetReader(workbook, name), _HEAD_ROW_COUNT)) for name in sheets}
    score_row = count_filled_cells if names else score_header
    scores = {name: max(map(score_row, rows), default=0) for name, rows in heads.items()}
    best = [name for name in sheets if scores[name] == max(scores.values())]
    if len(best) > 1 and scores[best[0]]:
        raise MoodlexError(f"{path} has such a table in the sheets {format_names(best)}; pass `sheet=` to choose one.")
    return _Sheet(path, best[0]), 0 if names else _find_header(path, heads[best[0]], score_header)


def _format_cell(cell: Any) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()  # a spreadsheet converts the words "true" and "false" to booleans
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
