"""JSON Lines, and JSON documents: an array, an object that wraps one, a pandas table, or a file of an X archive."""

import json
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.core.validation import format_names
from spacy_moodlex.io.files import ReadOptions, TextFile, make_text_file
from spacy_moodlex.io.sources.base import Record, Records, Source, make_record_source
from spacy_moodlex.io.table import HeaderScorer

_ASSIGNMENT = re.compile(r"^\s*(var\s+)?[A-Za-z_$][\w.$]*\s*=")  # window.YTD.tweets.part0 =
_SEPARATOR = re.compile(r"[\s;]*")
_DECODER = json.JSONDecoder(strict=False)


def open_json(path: Path, score_header: HeaderScorer, options: ReadOptions) -> Source:
    """Open a JSON file. `score_header` tells which keys name the text column."""
    file = make_text_file(path, options.encoding)
    return make_record_source(path, partial(_read_records, file, score_header, options.sheet))


def _read_records(file: TextFile, score_header: HeaderScorer, key: str | None) -> Records:
    values = _iter_values(file)
    first, second = next(values, None), next(values, None)
    for value, line_number, size in chain(filter(None, [first, second]), values):
        if second is None and type(value) is dict:
            value = _unwrap_document(value, score_header, key, file.path)
        records = value if type(value) is list else [value]
        for record in records:
            if type(record) is not dict:
                raise MoodlexError(f'Line {line_number} of {file.path} holds no object. Write {{"text": "…"}}.')
            yield record, size // len(records)


def _iter_values(file: TextFile) -> Iterator[tuple[Any, int, int]]:
    """Yield each top-level value, with its line number and size. Only JSON Lines is streamed."""
    with file.open_text() as lines:
        is_first = True
        for line_number, line in enumerate(lines, 1):
            if line.isspace():
                continue
            try:
                yield _DECODER.decode(line), line_number, len(line)
            except ValueError as error:
                if not is_first:
                    raise _make_syntax_error(file.path, line_number, error) from None
                yield from _iter_multiline_values(_ASSIGNMENT.sub("", line) + lines.read(), line_number, file.path)
            is_first = False


def _iter_multiline_values(text: str, line_number: int, path: Path) -> Iterator[tuple[Any, int, int]]:
    first_line, previous_start, end = line_number, 0, 0
    while (start := _SEPARATOR.match(text, end).end()) < len(text):  # type: ignore[union-attr]
        line_number, previous_start = line_number + text.count("\n", previous_start, start), start
        try:
            value, end = _DECODER.raw_decode(text, start)
        except ValueError as error:
            raise _make_syntax_error(path, first_line + getattr(error, "lineno", 1) - 1, error) from None
        yield value, line_number, end - start


def _make_syntax_error(path: Path, line_number: int, error: ValueError) -> MoodlexError:
    return MoodlexError(f"Line {line_number} of {path} is not valid JSON ({getattr(error, 'msg', error)}). Correct it.")


def _unwrap_document(document: Record, score_header: HeaderScorer, key: str | None, path: Path) -> list[Any]:
    """Return the records of a file that is one object."""
    if key is None:
        if score_header([name for name, value in document.items() if not isinstance(value, dict | list)]):
            return [document]
        if (records := _read_pandas_table(document, score_header)) is not None:
            return records
    arrays = dict(_find_record_arrays(document, ""))
    candidates = [name for name in arrays if name == key]
    if key is None:
        candidates = [name for name, records in arrays.items() if score_header(list(set().union(*records)))]
        candidates = candidates or list(arrays)
    if len(candidates) == 1:
        return arrays[candidates[0]]
    if arrays:
        raise MoodlexError(f"{path} has records under {format_names(arrays)}; pass `sheet=` one of those keys.")
    return [document]


def _find_record_arrays(document: Record, prefix: str) -> Iterator[tuple[str, list[Record]]]:
    for name, value in document.items():
        if type(value) is dict:
            yield from _find_record_arrays(value, f"{prefix}{name}.")
        elif type(value) is list and value and all(type(item) is dict for item in value):
            yield prefix + name, value


def _read_pandas_table(document: Record, score_header: HeaderScorer) -> list[Record] | None:
    """Return the records if the object is a DataFrame in one of pandas' orientations, and otherwise None."""
    names, values = list(document), list(document.values())
    types = set(map(type, values))
    if document.keys() == {"schema", "data"} and type(document["data"]) is list:  # "table"
        return document["data"]
    if types == {list} and set(names) - {"index"} == {"columns", "data"}:  # "split"
        if all(type(row) is list and len(row) == len(document["columns"]) for row in document["data"]):
            records = [dict(zip(map(str, document["columns"]), row, strict=True)) for row in document["data"]]
            return _add_index(document.get("index", []), records)
    elif types == {list}:  # "list"
        if len(set(map(len, values))) == 1 and not all(type(item) is dict for value in values for item in value):
            return [dict(zip(names, row, strict=True)) for row in zip(*values, strict=True)]
    elif types == {dict}:
        inner_names = list(values[0])
        is_rectangular = all(value.keys() == values[0].keys() for value in values)
        if is_rectangular and (score_header(names) or all(map(str.isdigit, inner_names))):  # "columns", the default
            records = [{name: column[label] for name, column in document.items()} for label in inner_names]
            return _add_index(inner_names, records)
        if score_header(inner_names) or all(map(str.isdigit, names)):  # "index"
            return _add_index(names, values)
    return None


def _add_index(labels: list[Any], records: list[Record]) -> list[Record]:
    """Keep the index as a column, unless it is the row number."""
    if len(labels) != len(records) or all(str(label) == str(index) for index, label in enumerate(labels)):
        return records
    return [{"index": label} | record for label, record in zip(labels, records, strict=True)]
