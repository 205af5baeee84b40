"""Parsing of the dates in a time column."""

import re
import warnings
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
lazy from dateutil import parser

from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.io import arrays
from spacy_moodlex.io.names import MISSING

# The positions of the year, month and day among the three numbers of a date.
_ORDERS = {"day-first": (2, 1, 0), "month-first": (2, 0, 1), "year-first": (0, 1, 2)}
_NUMERIC_DATE = re.compile(r"(?<![\d./:-])(\d\d?)(?P<separator>[./-]) ?(\d\d?)(?P=separator) ?(\d{4}|\d\d?)(?!\d)")
_YEAR = r"['’]?(?P<year>\d{4}|\d\d)"
_PERIODS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"{_YEAR}[ ./-]?Q(?P<quarter>[1-4])",
        rf"Q(?P<quarter>[1-4])[ ./-]?{_YEAR}",
        r"(?P<year>\d{4})(?:[./-]|M|(?=\d\d))(?P<month>\d\d?)",
        r"(?P<month>\d\d?)[./-](?P<year>\d{4})",
        rf"(?P<month>[a-z]{{3,9}})\.?[-/]{_YEAR}",  # Excel's mmm-yy
        r"(?P<month>[a-z]{3,9}) ['’](?P<year>\d\d)",
    )
]
_NUMBER = re.compile(r"\d+(\.\d+)?(e\+?\d+)?", re.IGNORECASE)
# The end of a pandas weekly Period, and the zone name that JavaScript or Java appends to an offset.
_REDUNDANT_SUFFIX = re.compile(r"(?<=^\d{4}-\d\d-\d\d)/\d{4}-\d\d-\d\d$|(?<=[+-]\d{4}) \(.*\)$|\[[\w/+-]+\]$")
_MISSING = MISSING | {"nat", "none"}
_NOT_A_TIME = np.iinfo(np.int64).min
_EPOCH = datetime(1970, 1, 1)
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_US_ZONES = {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}  # RFC 5322
_ZONES = {name: hours * 3600 for name, hours in (_US_ZONES | {"CET": 1, "CEST": 2, "BST": 1, "JST": 9}).items()}


def find_date_format(columns: Iterable[Any]) -> str | None:
    """Find the order of day, month and year in dates such as 01/02/2024 or 24-01-15.

    An order is excluded by a date that it makes invalid, or that only it places in a future year.

    Parameters
    ----------
    columns : iterable of lists or arrays
        The batches of one column. The date that settles the order may be in any of them.

    Returns
    -------
    str or None
        "day-first", "month-first" or "year-first", or None if no date is written that way.

    Raises
    ------
    MoodlexError
        If several orders remain, and give different dates.
    """
    orders = list(_ORDERS)
    readings: dict[str, tuple[str, dict[str, date]]] = {}  # by date: a cell with it, and its value in each order
    for column in columns:
        cells = _to_strings(column)
        for cell in _encode_distinct(cells.filter(pc.invert(pc.match_substring_regex(cells, r"^\d{4}"))))[0]:
            if (match := _NUMERIC_DATE.search(cell)) and match[0] not in readings:
                if not (dates := _list_readings(match, orders)):
                    continue  # `read_dates` reports it
                readings[match[0]], orders = (cell, dates), list(dates)
                if len(orders) == 1:
                    return orders[0]
    for cell, dates in readings.values():
        if len({dates[order] for order in orders}) > 1:
            raise MoodlexError(
                f"The order of the numbers in the date {cell!r} is ambiguous, and no other date settles it; "
                f"pass `date_format=` {' or '.join(orders)}."
            )
    return orders[0] if readings else None


def read_dates(column: Any, date_format: str | None = None) -> np.ndarray:
    """Parse a column of dates or times.

    Parameters
    ----------
    column : list, numpy.ndarray or pyarrow.Array
        The cells.
    date_format : str, optional
        "day-first", "month-first", "year-first" or a `strptime` pattern. Default: found from `column`.

    Returns
    -------
    numpy.ndarray
        datetime64[s] values, NaT where a cell is empty. A time with a zone becomes UTC, and a period its start.
    """
    if date_format and date_format not in _ORDERS and "%" not in date_format:
        raise MoodlexError(
            f"{date_format!r} is unknown; pass `date_format=` {', '.join(_ORDERS)}, or a pattern such as '%d/%m/%Y'."
        )
    if not date_format or date_format in _ORDERS:
        for zone in None, "UTC":  # Arrow reads a whole column of ISO 8601 at once, if all or none of it has a zone
            with suppress(pa.ArrowInvalid):
                times = _to_strings(column).cast(pa.timestamp("us", zone)).cast(pa.int64())
                return arrays.to_numpy(times).view("datetime64[us]").astype("datetime64[s]")
    date_format = date_format or find_date_format([column])
    cells, cell_indices = _encode_distinct(column)
    seconds = []
    with warnings.catch_warnings(action="error", category=parser.UnknownTimezoneWarning):
        for cell in cells:
            try:
                seconds.append(_NOT_A_TIME if cell.lower() in _MISSING else _parse_seconds(cell, date_format))
            except ValueError, ArithmeticError, re.error, parser.UnknownTimezoneWarning:
                raise MoodlexError(
                    f"Cannot read {cell[:60]!r} as a {date_format + ' ' if date_format else ''}date. "
                    "Correct it, or pass `date_format=` a pattern such as '%d/%m/%Y %H:%M'."
                ) from None
    return np.array(seconds, np.int64).view("datetime64[s]")[cell_indices]


def _to_strings(column: Any) -> pa.Array:
    return arrays.cast_to_string(arrays.to_array(column)).fill_null(arrays.make_scalar(""))


def _encode_distinct(column: Any) -> tuple[list[str], np.ndarray]:
    encoded = _to_strings(column).dictionary_encode()
    return [cell.strip() for cell in encoded.dictionary.to_pylist()], arrays.to_numpy(encoded.indices)


def _list_readings(match: re.Match[str], orders: list[str]) -> dict[str, date]:
    """Return the date in each of `orders` that is valid and, unless all are, not in a future year."""
    dates = {}
    for order in orders:
        with suppress(ValueError):
            dates[order] = _make_date(match, order)
    return {order: value for order, value in dates.items() if value.year <= date.today().year} or dates


def _make_date(match: re.Match[str], order: str) -> date:
    year, month, day = (match.group(1, 3, 4)[position] for position in _ORDERS[order])
    return date(_parse_year(year), int(month), int(day))


def _parse_year(digits: str) -> int:
    return datetime.strptime(digits, "%Y" if len(digits) == 4 else "%y").year


def _parse_seconds(cell: str, date_format: str | None) -> int:
    is_pattern = date_format and "%" in date_format
    moment = datetime.strptime(cell, str(date_format)) if is_pattern else _parse_datetime(cell, date_format)
    if moment.tzinfo:
        moment = moment.astimezone(UTC).replace(tzinfo=None)
    return (moment - _EPOCH) // timedelta(seconds=1)


def _parse_datetime(cell: str, order: str | None) -> datetime:
    if _NUMBER.fullmatch(cell) and not re.fullmatch(r"(19|20)\d\d\.\d\d", cell):
        return _from_number(float(cell))
    if match := next(filter(None, (pattern.fullmatch(cell) for pattern in _PERIODS)), None):
        return _get_period_start(match.groupdict())
    cell = _REDUNDANT_SUFFIX.sub("", cell)
    if match := _NUMERIC_DATE.search(cell):  # resolved here, since dateutil would swap an invalid month with the day
        cell = f"{cell[: match.start()]}{_make_date(match, order or 'day-first')}{cell[match.end() :]}"
    with suppress(ValueError):
        return datetime.fromisoformat(cell)
    # dateutil reads GMT+2 as POSIX does, two hours behind; people and JavaScript mean ahead.
    cell = re.sub(r"(GMT|UTC)(?=[+-]\d)", " ", cell)
    moment = parser.parse(cell, default=datetime(4, 1, 1), yearfirst=order == "year-first", tzinfos=_ZONES)
    if moment.year < 1000:
        raise ValueError("no year")
    return moment


def _get_period_start(fields: dict[str, str]) -> datetime:
    if "quarter" in fields:
        month = 3 * int(fields["quarter"]) - 2
    else:
        month = int(fields["month"]) if fields["month"].isdigit() else parser.parserinfo().month(fields["month"]) or 0
    return datetime(_parse_year(fields["year"]), month, 1)


def _from_number(number: float) -> datetime:
    """The ranges of these notations do not overlap in the years from which there are posts."""
    if 1000 <= number < 2200 and number.is_integer():
        return datetime(int(number), 1, 1)
    if 10_000 <= number < 80_000:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    if 180_000 <= number < 220_000 and number.is_integer():
        return datetime(*divmod(int(number), 100), 1)
    if 1e7 <= number < 2.2e7 or 1.9e13 <= number < 2.2e13:
        return datetime.strptime(str(int(number)).ljust(14, "0"), "%Y%m%d%H%M%S")
    for per_second in (1, 1e3, 1e6, 1e9):
        if 1e8 <= number / per_second < 5e9:
            return _EPOCH + timedelta(seconds=number // per_second)
    raise ValueError("not a time")
