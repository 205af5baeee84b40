"""Encoding of CSV and TSV, with protection against formula injection.

The output is that of Arrow's CSV writer. That writer spends most of its time on a shortest-digits search for each
float, which scores rounded to six decimals do not need.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from spacy_moodlex.core.jit import kernel
from spacy_moodlex.io import arrays

_FORMULA = "^[\t\r]|^[\\s\u00a0\u3000]*[=+\\-@＝＋－＠]"
_CAN_START_FORMULA = np.isin(np.arange(256), list(b" \t\n\f\r=+-@\xc2\xe3\xef"))  # by first byte
_PLAIN_NUMBER = r"^ *[-+](\d+([.,]\d+)*\.?|[.,]\d+)([eE][-+]?\d+)?%? *$"
_BARE, _QUOTED, _GUARDED = 0, 1, 2  # how a text cell is written
_DECIMALS = 6
_SCALE = 10**_DECIMALS
_NULL = np.iinfo(np.int32).min
_MAX_NUMBER_BYTES = 10  # as in -15.999999
_QUOTE, _APOSTROPHE, _MINUS, _POINT, _ZERO, _NEWLINE = b"\"'-.0\n"


def encode_csv(batch: pa.RecordBatch, delimiter: str, verbatim: bool) -> tuple[bytes, int]:
    """Return the rows as UTF-8, and the number of cells that got an apostrophe so as not to run as a formula."""
    # A leading empty array keeps the types defined when the batch has no column of a kind.
    texts, styles, numbers = [arrays.from_strings([])], [np.empty(0, np.uint8)], [np.empty(0, np.int32)]
    is_fixed_point = []
    for column in batch.columns:
        fixed_point = _to_fixed_point(column) if batch.num_columns > 1 else None
        is_fixed_point.append(fixed_point is not None)
        if fixed_point is not None:
            numbers.append(fixed_point)
            continue
        cells = arrays.cast_to_string(arrays.replace_nan(column))
        if batch.num_columns == 1:  # or a null would be a blank line
            cells = cells.fill_null(arrays.make_scalar(""))
        style = np.zeros(len(cells), np.uint8)
        if not arrays.is_number(column.type) or batch.num_columns == 1:
            style[_to_mask(cells.is_valid())] = _QUOTED
        if not arrays.is_number(column.type) and not verbatim:
            style[_find_formulas(cells)] = _GUARDED
        texts.append(cells.fill_null(arrays.make_scalar("")) if cells.null_count else cells)
        styles.append(style)
    offsets, data = _get_buffers(pa.concat_arrays(texts))
    all_styles, all_numbers = np.concatenate(styles), np.concatenate(numbers)
    output = np.empty(2 * len(data) + 4 * len(all_styles) + (_MAX_NUMBER_BYTES + 1) * len(all_numbers), np.uint8)
    size = _write_rows(
        output, len(batch), np.array(is_fixed_point), all_numbers, offsets, data, all_styles, ord(delimiter)
    )
    return output[:size].tobytes(), int(np.count_nonzero(all_styles == _GUARDED))


def _to_fixed_point(column: pa.Array) -> np.ndarray | None:
    """Return a float column in millionths if those are exact, and otherwise None.

    Below 16, even float32 values are under a millionth apart, so these digits are the shortest that round-trip.
    """
    if column.type not in (pa.float32(), pa.float64()) or column.null_count:
        return None
    values = arrays.to_numpy(column)
    is_nan = np.isnan(values)
    if (np.abs(values) >= 16).any():
        return None
    millionths = np.rint(values * np.float64(_SCALE))
    if not (((millionths / _SCALE).astype(values.dtype) == values) | is_nan).all():
        return None
    millionths[is_nan] = _NULL
    return millionths.astype(np.int32)


def _find_formulas(cells: pa.Array) -> np.ndarray:
    """Return the indices of the cells that a spreadsheet would run. The first byte excludes nearly all others."""
    offsets, data = _get_buffers(cells)
    indices = np.flatnonzero(np.diff(offsets))
    indices = indices[_CAN_START_FORMULA[data[offsets[indices]]]]
    candidates = cells.take(arrays.from_numpy(indices))
    is_formula = pc.match_substring_regex(candidates, _FORMULA)
    return indices[_to_mask(pc.and_not(is_formula, pc.match_substring_regex(candidates, _PLAIN_NUMBER)))]


def _to_mask(flags: pa.Array) -> np.ndarray:
    return arrays.to_numpy(pc.and_kleene(flags, flags.is_valid()).cast(pa.uint8())).view(bool)


def _get_buffers(cells: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    _, offsets, data = cells.buffers()
    return np.frombuffer(offsets, np.int32, len(cells) + 1, 4 * cells.offset), np.frombuffer(data or b"", np.uint8)


@kernel
def _write_rows(
    output: np.ndarray,
    row_count: int,
    is_fixed_point: np.ndarray,
    numbers: np.ndarray,
    offsets: np.ndarray,
    data: np.ndarray,
    styles: np.ndarray,
    delimiter: int,
) -> int:
    """Fill `output`, and return its length. The cells of each kind are stored column by column."""
    one = np.uint64(1)  # an unsigned index spares numba's check for a negative one
    end = np.uint64(0)
    for row in range(row_count):
        number_index = text_index = row
        for is_number in is_fixed_point:
            if is_number:
                number = numbers[number_index]
                number_index += row_count
                if number != _NULL:
                    if number < 0:
                        output[end] = _MINUS
                        end += one
                    magnitude = np.uint64(abs(number))
                    units, fraction = magnitude // np.uint64(_SCALE), magnitude % np.uint64(_SCALE)
                    if units >= 10:
                        output[end] = _ZERO + 1
                        end += one
                    output[end] = _ZERO + units % np.uint64(10)
                    end += one
                    if fraction:
                        output[end] = _POINT
                        end += one
                    while fraction:
                        output[end] = _ZERO + fraction // np.uint64(_SCALE // 10)
                        fraction = fraction % np.uint64(_SCALE // 10) * np.uint64(10)
                        end += one
            else:
                style = styles[text_index]
                if style != _BARE:
                    output[end] = _QUOTE
                    end += one
                if style == _GUARDED:
                    output[end] = _APOSTROPHE
                    end += one
                for index in range(np.uint64(offsets[text_index]), np.uint64(offsets[text_index + 1])):
                    output[end] = byte = data[index]
                    end += one
                    if byte == _QUOTE:
                        output[end] = _QUOTE
                        end += one
                if style != _BARE:
                    output[end] = _QUOTE
                    end += one
                text_index += row_count
            output[end] = delimiter
            end += one
        output[end - one] = _NEWLINE
    return int(end)
