"""SPSS and Stata data files."""

import datetime
import math
from functools import partial
from pathlib import Path
from typing import Any

lazy import pyreadstat

from spacy_moodlex.io.files import ReadOptions, get_suffix, make_seekable, report_read_errors
from spacy_moodlex.io.sources.base import Records, Source, make_record_source
from spacy_moodlex.io.table import HeaderScorer

STATISTICAL_SUFFIXES = (".sav", ".zsav", ".dta")


def open_statistical_file(path: Path, score_header: HeaderScorer, options: ReadOptions) -> Source:
    """Open a data file. A variable whose values all have labels is read as those labels."""
    return make_record_source(path, partial(_read_records, path, options.encoding))


def _read_records(path: Path, encoding: str | None) -> Records:
    read_file = pyreadstat.read_dta if get_suffix(path) == ".dta" else pyreadstat.read_sav
    with report_read_errors(path, pyreadstat.ReadstatError, pyreadstat.PyreadstatError):
        data, metadata = read_file(make_seekable(path), encoding=encoding, output_format="dict")
    columns = [
        _convert_values(list(values), metadata.variable_value_labels.get(name, {})) for name, values in data.items()
    ]
    for row in zip(*columns, strict=True):
        yield dict(zip(data, row, strict=True)), sum(len(value) for value in row if type(value) is str)


def _convert_values(values: list[Any], labels: dict[Any, str]) -> list[Any]:
    values = list(map(_convert_value, values))
    if all(value in labels for value in values if value not in (None, "")):
        return [labels.get(value, value) for value in values]
    return values


def _convert_value(value: Any) -> Any:
    if isinstance(value, float):  # SPSS stores every number as a float, and a missing one as NaN
        return None if math.isnan(value) else int(value) if value.is_integer() else float(value)
    return str(value) if isinstance(value, datetime.date | datetime.time) else value
