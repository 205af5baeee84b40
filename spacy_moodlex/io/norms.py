"""Tables of valence, arousal and dominance ratings, and polarity lexicons."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.core.scale import DIMENSIONS
from spacy_moodlex.core.validation import format_names
from spacy_moodlex.io.files import ReadOptions
from spacy_moodlex.io.listing import list_lexicon_files
from spacy_moodlex.io.names import MISSING, UNTRANSLATED, find_translations, fold_name, make_column_key, parse_number
from spacy_moodlex.io.scales import RANGE, Scale, find_header_scale, make_unknown_scale_error, rescale_ratings
from spacy_moodlex.io.table import Row, count_filled_cells, open_table
from spacy_moodlex.norms.table import Norms

type Entries = dict[str, list[list[float]]]  # each word's rows of ratings

_DIMENSION_NAMES = (
    "v|val|valence|valenz|valenza|valencia|valência|valentie|pleasure|pleasantness",
    "a|ar|aro|arou|arousal|activation|activación|ativação|alerta|erregung|attivazione",
    "d|dom|dominance|dominanz|dominanza|dominancia|dominância|control|potency|power",
)
_MEAN = "(?:m|mn|mean|avg|average|score|rating|mittelwert|media|média|moyenne)?"
_RATING_KEYS = [re.compile(f"{_MEAN}(?:{names}){_MEAN}(?:sum|all|total)?") for names in _DIMENSION_NAMES]
_WORD_KEY = re.compile("words?|entry|item|terms?|description|lemma|token|wort|woord|mot|palabra|palavra|parola")
_POLARITY_KEY = re.compile("(polarity|sentiment|afinn)(score|value)?|score|value")
_SENSE = re.compile(r"(\w.*?) \(.+\)")
_TAGGED_WORD = re.compile(r"(.+)\|[A-Z]{2,6}")  # SentiWS's Kummer|NN
_MISSING = MISSING | {".", "-"}
_ANEW_HEADER = ["Word", "WdNum", "ValMn", "ValSD", "AroMn", "AroSD", "DomMn", "DomSD", "Frequency"]
_HEADERS_BY_WIDTH = {
    9: _ANEW_HEADER,
    8: _ANEW_HEADER[:8],
    4: ["Word", "Valence", "Arousal", "Dominance"],
    2: ["Word", "Valence"],
}
_VADER_HEADER = ["Word", "Valence", "SD", "VADER ratings"]
_SENTIWS_HEADER = ["Word", "Valence", "SentiWS inflections"]


@dataclass(frozen=True)
class _Publication:
    source: str
    terms: str
    scale: tuple[float, float] | None = None


_ANEW = _Publication("ANEW (Bradley and Lang 1999)", "By request from its authors; may not be passed on", (1, 9))
_SENTIWS = _Publication("SentiWS (Remus, Quasthoff and Heyer 2010)", "CC BY-NC-SA", (-1, 1))
_NRC_VAD = _Publication("NRC-VAD (Mohammad 2018)", "Free for research; may not be passed on")
_PUBLICATIONS_BY_COLUMN = {
    "wdnum": _ANEW,
    "wordno": _ANEW,
    "vmeansum": _Publication("Warriner, Kuperman and Brysbaert (2013)", "CC BY-NC-ND 3.0", (1, 9)),
    "aroum": _Publication("Glasgow Norms (Scott et al. 2019)", "CC BY 4.0", (1, 9)),
    "vaderratings": _Publication("VADER's lexicon (Hutto and Gilbert 2014)", "MIT", (-4, 4)),
    "sentiwsinflections": _SENTIWS,
}
_UNKNOWN_TERMS = "Unknown; ask the table's authors before passing it on"


def read_norms(
    path: str | PathLike[str], *, scale: Scale | None = None, word: str | None = None, **options: Any
) -> Norms:
    """Read a table of word ratings, and rescale them to 1-9.

    Parameters
    ----------
    path : str or Path
        The table, or a directory or zip archive that holds it or its parts.
    scale : str or tuple of float, optional
        The range of the ratings, as "1..7" or (1, 7), or one for each dimension, as "-3..3,1..5". Default: detected,
        or an error where it is ambiguous.
    word : str, optional
        The column of words. Default: detected.
    **options
        The fields of `ReadOptions`.

    Returns
    -------
    Norms
        The words and their valence, arousal and dominance. A missing rating is NaN.
    """
    path = Path(path).expanduser()
    header, rows, has_header = _read_parts(path, ReadOptions(**options))
    publication = next(filter(None, map(_PUBLICATIONS_BY_COLUMN.get, map(make_column_key, header))), None)
    rating_columns = _find_rating_columns(header, path)
    entries = _collect_ratings(rows, _find_word_column(header, rows, word, path), rating_columns, path)
    if publication == _ANEW:  # it lists every word again for men, and for women
        entries = {entry: values[:1] for entry, values in entries.items()}
    entries = _merge_senses(entries)
    ratings = np.array([values[0] if len(values) == 1 else _average_ratings(values) for values in entries.values()])

    scale = scale or find_header_scale([header[index] for index in rating_columns if index is not None])
    if scale is None and publication and publication.scale and np.nanmin(ratings) >= publication.scale[0]:
        scale = publication.scale
    if scale is None and not publication and (not has_header or _is_polarity_header(header)):
        scale = _find_unnamed_scale(ratings, header, path)
    rescaled = rescale_ratings(ratings, list(entries), scale, path)
    if "nrc" in path.name.lower() or (len(entries) > 19_000 and np.nanmax(ratings) <= 1):
        publication = publication or _NRC_VAD
    publication = publication or _Publication(path.name, _UNKNOWN_TERMS)
    return Norms(list(entries), rescaled, publication.source, publication.terms)


def _read_parts(path: Path, options: ReadOptions) -> tuple[Row, list[Row], bool]:
    """Concatenate the files of one table, such as SentiWS's positive and negative words."""
    files = list_lexicon_files(path)
    headers, parts, has_headers = zip(*(_read_rows(file, options) for file in files), strict=True)
    if len(files) > 1 and any(header != _SENTIWS_HEADER for header in headers):
        raise MoodlexError(f"{path} holds several tables: {format_names(file.name for file in files)}. Name one.")
    rows = [row for part in parts for row in part]
    return headers[0], _expand_inflections(rows) if headers[0] == _SENTIWS_HEADER else rows, has_headers[0]


def _read_rows(path: Path, options: ReadOptions) -> tuple[Row, list[Row], bool]:
    """Return the column names, the rows that rate words, and whether the file has a header."""
    table = open_table(path, _score_header, options)
    header, implied_header = table.header, _get_implied_header(table.header)
    if implied_header == _SENTIWS_HEADER:  # the first row may lack the column of inflections
        table = replace(table, header=implied_header)
    rows = list(table.iter_rows(ragged=True))
    if implied_header:
        # NRC-VAD also comes as one file per dimension.
        named_dimensions = [name for name in DIMENSIONS if name in path.name.lower()]
        is_one_dimension = len(implied_header) == 2 and len(named_dimensions) == 1
        return ["Word", *named_dimensions] if is_one_dimension else implied_header, [header, *rows], False
    if rows and {"m", "mean"} & set(map(make_column_key, rows[0][1:])) and set(map(parse_number, rows[0])) == {None}:
        header = _join_header_rows(header, rows.pop(0))
    if "gender" in (keys := list(map(make_column_key, header))):
        rows = [row for row in rows if make_column_key(row[keys.index("gender")]) in ("all", "both", "total")] or rows
    return header, [row for row in rows if list(map(str.strip, row)) != header], True  # sections repeat the header


def _get_implied_header(row: Row) -> Row | None:
    """Return the column names of the published layout of which `row` is a data row, if it is one."""
    cells = [cell.strip() for cell in row[: count_filled_cells(row)]]
    if len(cells) < 2 or parse_number(cells[1]) is None:
        return None
    if len(cells) <= 3 and _TAGGED_WORD.fullmatch(cells[0]):
        return _SENTIWS_HEADER
    if len(cells) == 4 and cells[3].startswith("["):
        return _VADER_HEADER
    return _HEADERS_BY_WIDTH.get(len(cells)) if None not in map(parse_number, cells[1:8]) else None


def _expand_inflections(rows: list[Row]) -> list[Row]:
    """Drop each part-of-speech tag, and give an inflection its lemma's rating unless it is a lemma itself."""
    lemmas = [[_TAGGED_WORD.sub(r"\1", row[0].strip()), row[1], ""] for row in rows]
    lemma_words = {row[0] for row in lemmas}
    forms = [[form.strip(), row[1], ""] for row in rows for form in dict.fromkeys("".join(row[2:]).split(","))]
    return lemmas + [row for row in forms if row[0] not in lemma_words]


def _find_dimension(name: str) -> int | None:
    key = make_column_key(re.sub(r"[()\[\]]", "", RANGE.sub("", fold_name(name))))
    return next((index for index, pattern in enumerate(_RATING_KEYS) if pattern.fullmatch(key)), None)


def _is_polarity_header(row: Row) -> bool:
    keys = [make_column_key(cell) for cell in row if cell.strip()]
    return len(keys) == 2 and bool(_WORD_KEY.fullmatch(keys[0]) and _POLARITY_KEY.fullmatch(keys[1]))


def _score_header(row: Row) -> int:
    """A header names valence or arousal. Prose above it may too, but has fewer cells."""
    if _get_implied_header(row):
        return 1
    if any(parse_number(cell) is not None for cell in row):
        return 0
    is_word_list = count_filled_cells(row) == 2 and any(_WORD_KEY.fullmatch(make_column_key(cell)) for cell in row)
    is_header = count_filled_cells(row) > 1 and ({0, 1} & set(map(_find_dimension, row)) or is_word_list)
    return count_filled_cells(row) if is_header else 0


def _join_header_rows(groups: Row, statistics: Row) -> Row:
    """Join two header rows: `VAL` over `M, SD` gives `VAL M, VAL SD`."""
    names, current = [], ""
    for group, statistic in zip(groups, statistics, strict=True):
        current = group or (current if statistic else "")
        names.append(f"{current} {statistic}".strip())
    return names


def _find_rating_columns(header: Row, path: Path) -> list[int | None]:
    dimensions = list(map(_find_dimension, header))
    if _is_polarity_header(header):
        return [max(index for index, name in enumerate(header) if name), None, None]
    if not {0, 1} & set(dimensions):
        raise MoodlexError(
            f"{path} has no column of valence or arousal. Give those names to two of {format_names(header)}."
        )
    for dimension, name in enumerate(DIMENSIONS):
        if dimensions.count(dimension) > 1:
            columns = (column for column, other in zip(header, dimensions, strict=True) if other == dimension)
            raise MoodlexError(f"{path} has {name} in {format_names(columns)}. Keep one of them.")
    return [dimensions.index(dimension) if dimension in dimensions else None for dimension in range(3)]


def _find_word_column(header: Row, rows: list[Row], word: str | None, path: Path) -> int:
    keys, head = list(map(make_column_key, header)), rows[:20]
    text_indices = [
        index
        for index in range(len(header))
        if 2 * sum(parse_number(row[index]) is None and fold_name(row[index]) not in _MISSING for row in head)
        > len(head)
    ]
    if word:
        indices = [index for index, key in enumerate(keys) if key == make_column_key(word)]
    elif not (indices := find_translations(header, text_indices)):
        named = [index for index, key in enumerate(keys) if _WORD_KEY.fullmatch(key)]
        indices = [keys.index("word")] if "word" in keys else named or text_indices
    if len(indices) != 1:
        raise MoodlexError(
            f"Cannot tell which column of {path} holds the words. Of {format_names(header)}, keep only that one and "
            "the ratings, or name it with the parameter `word` in Python."
        )
    return indices[0]


def _collect_ratings(rows: list[Row], word_column: int, rating_columns: list[int | None], path: Path) -> Entries:
    entries: Entries = {}
    for row in rows:
        word = row[word_column].strip()
        values = [math.nan if index is None else _parse_rating(row[index], word, path) for index in rating_columns]
        if word and word != UNTRANSLATED and not all(map(math.isnan, values)):
            entries.setdefault(word, []).append(values)
    if not entries:
        raise MoodlexError(f"{path} rates no words. Give a table with a row for each word.")
    return entries


def _parse_rating(cell: str, word: str, path: Path) -> float:
    value = math.nan if fold_name(cell) in _MISSING else parse_number(cell)
    if value is None:
        raise MoodlexError(f"{path} rates {word!r} as {cell!r}, which is not a number. Correct or empty it.")
    return value


def _merge_senses(entries: Entries) -> Entries:
    """`bank (river)` counts towards `bank`, unless that has its own rating."""
    merged: Entries = {}
    for entry, values in entries.items():
        sense = _SENSE.fullmatch(entry)
        if not (sense and sense[1] in entries):
            merged.setdefault(sense[1] if sense else entry, []).extend(values)
    return merged


def _average_ratings(values: list[list[float]]) -> Sequence[float]:
    return np.ma.masked_invalid(values).mean(axis=0).filled(np.nan)


def _find_unnamed_scale(ratings: np.ndarray, header: Row, path: Path) -> Scale | None:
    """Return the scale of a table whose columns name no dimension, or None if it may be inferred as usual."""
    if np.nanmax(np.abs(ratings)) <= 1:
        return None
    if count_filled_cells(header) == 2:
        if (np.nanmin(ratings), np.nanmax(ratings)) == (-5, 5):  # AFINN
            return (-5, 5)
        raise make_unknown_scale_error(ratings, path)
    raise MoodlexError(f"No row of {path} names its columns. Add one, such as word, valence, arousal, dominance.")
