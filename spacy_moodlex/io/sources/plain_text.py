"""Plain text: a file with one post per line, or a directory with one post per file."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

import pyarrow as pa

from spacy_moodlex.io import arrays
from spacy_moodlex.io.files import (
    COMPRESSION_SUFFIXES,
    ReadOptions,
    TextFile,
    get_file_size,
    make_text_file,
    open_archive,
    report_read_errors,
)
from spacy_moodlex.io.sources.base import BATCH_BYTES, CELL_BYTES, ColumnBatches, Records, Source, make_record_source
from spacy_moodlex.io.sources.tabular import open_tabular_file
from spacy_moodlex.io.sources.whatsapp import is_chat_export, open_chat_export
from spacy_moodlex.io.table import HeaderScorer

_POST_SCHEMA = pa.schema(dict.fromkeys(["file", "folder", "text"], pa.string()))
_READ_FLAGS = os.O_RDONLY | getattr(os, "O_BINARY", 0)
_SIZE_SAMPLE_COUNT = 20


def open_text_file(path: Path, score_header: HeaderScorer, options: ReadOptions) -> Source:
    """Open a `.txt` file as a table, a WhatsApp export, or one post per line."""
    file = make_text_file(path, options.encoding)
    if options.header or options.delimiter or _has_header(file, score_header):
        return open_tabular_file(path, score_header, options)
    if is_chat_export(file):
        return open_chat_export(file)
    if options.whole_files:
        return replace(open_post_files(path.parent, [path.name], options), path=path)
    return make_record_source(path, partial(_read_lines, file), ["text"])


def open_post_files(container: Path, names: list[str], options: ReadOptions) -> Source:
    """Open the files `names` of a directory or an archive, each as one post. The size is estimated from a sample."""
    sample = names[:: 1 + len(names) // _SIZE_SAMPLE_COUNT] if container.is_dir() else names[:1]
    size = sum(get_file_size(container / name) + len(name) for name in sample) * len(names) // len(sample)
    return Source(container, size, _POST_SCHEMA, partial(_read_post_columns, container, names, options.encoding))


def _has_header(file: TextFile, score_header: HeaderScorer) -> bool:
    """Spreadsheets save tab-separated tables as `.txt`."""
    with file.open_text() as lines:
        rows = ([cell.strip('"\n') for cell in line.split("\t")] for line in islice(lines, 5) if "\t" in line)
        return any(map(score_header, rows))


def _read_lines(file: TextFile) -> Records:
    with file.open_text() as lines:
        yield from (({"text": text}, len(text)) for line in lines if (text := line.strip()))


def _read_post_columns(container: Path, names: list[str], encoding: str | None, indices: list[int]) -> ColumnBatches:
    texts: list[str] = []
    size = 0
    with _open_container(container) as read_bytes:
        for end, name in enumerate(names, 1):
            text = None if encoding or name.endswith(COMPRESSION_SUFFIXES) else _read_utf8(read_bytes, name)
            if text is None:  # the general reader detects the encoding, and reports errors
                with make_text_file(container / name, encoding).open_text() as file:
                    text = file.read()
            texts.append(text.strip())
            size += len(text) + 3 * CELL_BYTES
            if size >= BATCH_BYTES or end == len(names):
                files = names[end - len(texts) : end]
                columns = files, [file.rpartition("/")[0] for file in files], texts
                yield [arrays.from_strings(columns[index]) for index in indices]
                texts, size = [], 0


def _read_utf8(read_bytes: Callable[[str], bytes], name: str) -> str | None:
    """Return a file's text with universal newlines if it is valid UTF-8, and otherwise None."""
    try:
        text = read_bytes(name).decode()
    except OSError, UnicodeDecodeError:
        return None
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return None if "\0" in text else text.removeprefix("\ufeff")


@contextmanager
def _open_container(container: Path) -> Iterator[Callable[[str], bytes]]:
    """Yield a function from a file's relative path to its content."""
    if container.is_dir():
        with report_read_errors(container):
            yield partial(_read_file, f"{container}{os.sep}")
    else:
        with open_archive(container) as archive:
            yield archive.read


def _read_file(prefix: str, name: str) -> bytes:
    """Read without a file object, whose creation costs more than the system calls."""
    descriptor = os.open(prefix + name, _READ_FLAGS)
    try:
        blocks = []
        while block := os.read(descriptor, 1 << 16):
            blocks.append(block)
        return b"".join(blocks)
    finally:
        os.close(descriptor)
