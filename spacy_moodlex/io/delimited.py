"""Parsing of CSV and TSV. The csv module defines the result; Arrow parses the blocks where it gives the same."""

import codecs
import csv
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any

import numpy as np
import pyarrow as pa
lazy import pyarrow.csv as arrow_csv

from spacy_moodlex.core import limits
from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.io.files import TextFile

_DELIMITERS = "\t;|,"  # where a header holds several, the earlier is the less likely to be part of a name
_NO_DELIMITER = "\uffff"  # a noncharacter, for a table of one column
_BLOCK_BYTES = 4_000_000


class IrregularBlockError(Exception):
    """Arrow's parser may not read the next block as the csv module does."""


@dataclass(frozen=True)
class DelimitedFile:
    """A text file and its dialect."""

    file: TextFile
    delimiter: str
    padded: bool = False  # whether spaces follow each delimiter
    quoted: bool = True

    @contextmanager
    def open_rows(self, start: int) -> Iterator[Any]:
        """Open a csv reader at the line index `start`."""
        csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_TEXT_LENGTH))
        with self.file.open_text(newline="") as lines:
            yield self.parse_lines(islice(lines, start, None))

    def parse_lines(self, lines: Iterable[str], strict: bool = True) -> Any:
        quoting: Any = csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE
        return csv.reader(lines, delimiter=self.delimiter, skipinitialspace=self.padded, quoting=quoting, strict=strict)

    def is_quoted(self, start: int) -> bool:
        """Return whether quotes are syntax in a TSV: it must parse that way, and join no lines that are whole rows."""
        try:
            with self.open_rows(start) as reader:
                if sum(1 for _ in reader) == reader.line_num:
                    return True
        except csv.Error:
            return False
        with replace(self, quoted=False).open_rows(start) as reader:
            widths = {len(row) for row in reader if row}
        return len(widths) > 1 or widths == {1}

    def iter_arrow_tables(self, start: int, width: int) -> Iterator[pa.Table]:
        """Parse from the line index `start` with Arrow, and raise IrregularBlockError where that is not safe.

        Arrow silently accepts an unclosed quote, which swallows the next rows, so each block is validated first.
        """
        # A unit separator in a one-column file makes a second column, which Arrow rejects.
        delimiter = "\x1f" if self.delimiter == _NO_DELIMITER else self.delimiter
        if self.padded or not delimiter.isascii():
            raise IrregularBlockError
        names = list(map(str, range(width)))
        options = {
            "read_options": arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=1 << 26),
            "parse_options": arrow_csv.ParseOptions(
                delimiter=delimiter, quote_char=self.quoted and '"', newlines_in_values=True
            ),
            "convert_options": arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        }
        for block in self._iter_blocks(start, delimiter):
            try:
                table = arrow_csv.read_csv(block, **options)
            except pa.ArrowInvalid:
                raise IrregularBlockError from None
            yield table

    def _iter_blocks(self, start: int, delimiter: str) -> Iterator[pa.Buffer]:
        """Yield UTF-8 blocks of complete, validly quoted rows."""
        data = b""
        for chunk in chain(self.file.iter_utf8_chunks(start, _BLOCK_BYTES), [b"\n"]):
            data += chunk
            end = _find_quoted_rows_end(data, delimiter) if self.quoted else data.rfind(b"\n") + 1
            if len(data) - end > _BLOCK_BYTES or data.startswith(codecs.BOM_UTF8):  # Arrow would drop that character
                raise IrregularBlockError
            if end:
                yield pa.py_buffer(data)[:end]
            data = data[end:]
        if data:
            raise IrregularBlockError


def detect_dialect(file: TextFile, sample: str, delimiter: str | None) -> DelimitedFile:
    """Return the dialect that has `delimiter`, or else the one that `sample` shows."""
    if delimiter is not None:
        delimiter = "\t" if delimiter in ("tab", r"\t") else delimiter
        if len(delimiter) != 1 or delimiter in '"\r\n':
            raise MoodlexError(f"{delimiter!r} cannot separate cells; pass `delimiter=` one character, or 'tab'.")
        return DelimitedFile(file, delimiter)
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_DELIMITERS)
    try:
        dialect = sniffer.sniff(sample, _DELIMITERS)
    except csv.Error:
        return DelimitedFile(file, _NO_DELIMITER)
    return DelimitedFile(file, dialect.delimiter, dialect.skipinitialspace)


def _find_quoted_rows_end(data: bytes, delimiter: str) -> int:
    """Return the offset after the last line end outside quotes, and check that the quotes before it enclose cells."""
    codes = np.frombuffer(data, np.uint8)
    quotes = np.flatnonzero(codes == ord('"'))
    end = data.rfind(b"\n") + 1
    while (quote_count := int(np.searchsorted(quotes, end))) % 2:
        end = data.rfind(b"\n", 0, quotes[quote_count - 1]) + 1
    # A doubled quote counts as a closing and an opening one.
    opening, closing = quotes[:quote_count:2], quotes[1:quote_count:2]
    neighbors = codes[np.concatenate([opening[opening > 0] - 1, closing + 1])]
    if not np.isin(neighbors, list(f'"\r\n{delimiter}'.encode())).all():
        raise IrregularBlockError
    return end
