"""Seed words from a table, YAML, JSON, a LIWC dictionary, or a list of words per emotion."""

import math
import re
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.core.seeds import Seeds, list_weighted_seeds, split_seeds, validate_seeds
from spacy_moodlex.core.validation import format_names
from spacy_moodlex.io.files import ReadOptions, get_suffix, make_text_file
from spacy_moodlex.io.listing import list_lexicon_files
from spacy_moodlex.io.mapping import read_mapping
from spacy_moodlex.io.names import UNTRANSLATED, find_translations, fold_name, make_column_key, parse_number
from spacy_moodlex.io.table import SPREADSHEETS, Row, count_filled_cells, open_table

type RawSeeds = dict[str, list[Any]]  # each emotion's words, or one-item mappings from a word to its weight

_COLUMN_PATTERNS = {
    "emotion": re.compile("emotions?|labels?|category|class|moods?|topic|sentiment|affect(category|dimension)"),
    "word": re.compile("(seed|english|target|dic)?(words?|terms?)|seeds?|patterns?|phrases?"),
    "weight": re.compile("weights?|strength|association(flag)?|score|value|(emotion)?intensity(score)?"),
}
_BASIC_EMOTIONS = {"anger", "disgust", "fear", "joy", "sadness", "surprise"}
_SYNSET = re.compile(r"[nvars]#\d+\s")  # starts each line of WordNet-Affect's lists
_LIWC_CONDITION = re.compile(r"(\([^()]*\)|<[^<>]*>)\d+/?")  # "(02 134)125/464" is 125 in a context, and else 464


def read_seeds(seeds: str | PathLike[str] | Mapping[str, Any], **options: Any) -> Seeds:
    """Read and validate seed words.

    Parameters
    ----------
    seeds : str, Path or Mapping
        A table, a YAML, JSON or LIWC file, a directory or zip archive with one list per emotion, or a mapping from
        each emotion to its words.
    **options
        The fields of `ReadOptions`.

    Returns
    -------
    dict
        Each emotion's seeds, with their weights. Emotion names from a file are in lower case, as tags are.
    """
    if not isinstance(seeds, str | PathLike):
        return validate_seeds(seeds)
    path, read_options = Path(seeds).expanduser(), ReadOptions(**options)
    files = list_lexicon_files(path)
    merged: RawSeeds = {}
    for file in files:
        for emotion, entries in _read_file(file, read_options, len(files) > 1).items():
            merged.setdefault(fold_name(emotion), []).extend(
                {word: (isinstance(weight, str) and parse_number(weight)) or weight} if isinstance(word, str) else word
                for word, weight in list_weighted_seeds(entries)
            )
    return validate_seeds(merged, str(path))


def _read_file(path: Path, options: ReadOptions, is_one_of_several: bool) -> Mapping[str, Any]:
    if get_suffix(path) in (".yml", ".yaml", ".json"):
        return read_mapping(path, options.encoding)
    if get_suffix(path) in SPREADSHEETS:
        return _read_table(path, options)
    with make_text_file(path, options.encoding).open_text() as file:
        lines = [line.strip() for line in file if line.strip()]
    emotion = path.name.partition(".")[0]
    if lines[:1] == ["%"]:
        return _read_liwc(lines, path)
    if any(map(_SYNSET.match, lines[:5])):
        synsets = filter(_SYNSET.match, lines)
        return {emotion: [word.replace("_", " ") for line in synsets for word in line.split()[1:]]}
    if is_one_of_several and get_suffix(path) == ".txt" and not any("\t" in line for line in lines):
        return {emotion: [word for line in lines if not line.startswith("#") for word in split_seeds(line)]}
    return _read_table(path, options)


def _read_liwc(lines: list[str], path: Path) -> RawSeeds:
    """Read the numbered categories between two lines of "%", and then each entry with its categories' numbers."""
    if "%" not in lines[1:]:
        raise MoodlexError(f"{path} has no second line of '%'. Add one after the list of categories.")
    end = lines.index("%", 1)
    matches = (re.match(r"(\d+)\s+([^(]*[^(\s])", line) for line in lines[1:end])
    categories = {int(match[1]): match[2] for match in matches if match}
    seeds: RawSeeds = {name: [] for name in categories.values()}
    for line in lines[end + 1 :]:
        pattern, *cells = re.split(r"\t" if "\t" in line else r"\s+(?=[\d(<])", line, maxsplit=1)
        for number in _LIWC_CONDITION.sub(" ", "".join(cells)).split():
            if not number.isdecimal() or int(number) not in categories:
                raise MoodlexError(f"{path} puts {pattern!r} in the category {number!r}, which it does not define.")
            if not re.search(r"\(\w+\)", pattern):  # "(i) like*" applies only after the word in brackets
                seeds[categories[int(number)]].append(pattern)
    return {name: patterns for name, patterns in seeds.items() if patterns}


def _find_columns(row: Row) -> dict[str, int]:
    """Return the index of the first column of each role that `row` names."""
    keys = list(enumerate(map(make_column_key, row)))[::-1]
    return {role: index for role, pattern in _COLUMN_PATTERNS.items() for index, key in keys if pattern.fullmatch(key)}


def _is_association_row(row: Row) -> bool:
    """Return whether this is a data row of word, emotion and number, as in NRC EmoLex."""
    is_three_cells = count_filled_cells(row) == count_filled_cells(row[:3]) == 3
    return is_three_cells and [parse_number(cell) is None for cell in row[1:3]] == [True, False]


def _score_header(row: Row) -> float:
    """Prefer a row that names the words and emotions, then EmoLex's first data row, and then the widest row."""
    if row and row[0].startswith("#"):
        return 0
    if {"emotion", "word"} <= _find_columns(row).keys():
        return math.inf
    return 1e6 if _is_association_row(row) else count_filled_cells(row)


def _read_table(path: Path, options: ReadOptions) -> RawSeeds:
    table = open_table(path, _score_header, options)
    header, rows, columns = table.header, list(table.iter_rows(ragged=True)), _find_columns(table.header)
    if _is_association_row(header):
        return _read_long_layout([header, *rows], {"word": 0, "emotion": 1, "weight": 2})
    numeric_indices = [index for index in range(len(header)) if _is_numeric([row[index] for row in rows])]
    text_indices = [index for index in range(len(header)) if index not in numeric_indices]
    if translations := find_translations(header, [index for index in text_indices if index != columns.get("emotion")]):
        if len(translations) > 1:
            raise MoodlexError(f"{path} has several languages. Of {format_names(header)}, keep the words of one.")
        columns["word"], text_indices = translations[0], translations
        rows = [row for row in rows if row[translations[0]] != UNTRANSLATED]
    if {"emotion", "word"} <= columns.keys():
        # Under any name, a column of zeros and ones says which pairs are seeds.
        flag_indices = [i for i in numeric_indices if {_parse_weight(row[i]) for row in rows} == {0, 1}]
        if flag_indices and flag_indices[-1] > max(columns.values()):
            columns.setdefault("weight", flag_indices[-1])
        return _read_long_layout(rows, columns)
    if "word" in columns and text_indices == [columns["word"]]:
        weights = {header[index]: index for index in numeric_indices if header[index]}
        return {
            emotion: [{row[columns["word"]]: weight} for row in rows if (weight := _parse_weight(row[index]))]
            for emotion, index in weights.items()
        }
    return _read_emotion_columns(header, rows, path)


def _parse_weight(cell: str) -> float | None:
    """A tick, as in a LIWC table, or a boolean is a weight too."""
    return {"x": 1, "true": 1, "false": 0, "": 0}.get(fold_name(cell), parse_number(cell))


def _is_numeric(cells: list[str]) -> bool:
    return all(_parse_weight(cell) is not None for cell in set(cells))


def _read_long_layout(rows: list[Row], columns: dict[str, int]) -> RawSeeds:
    """Read a row per word and emotion. A weight of 0 states that the word is not a seed."""
    seeds: RawSeeds = {}
    cells = [row[columns["weight"]].strip() if "weight" in columns else "" for row in rows]
    # An empty weight is 1, except among flags of 0 and 1, where it could be either and so fails validation.
    default = "" if {_parse_weight(cell) for cell in set(cells) if cell} == {0, 1} else 1
    for row, cell in zip(rows, cells, strict=True):
        if (weight := _parse_weight(cell) if cell else default) != 0:
            words = split_seeds(row[columns["word"]])
            seeds.setdefault(row[columns["emotion"]], []).extend({word: weight or cell} for word in words)
    return seeds


def _read_emotion_columns(header: Row, rows: list[Row], path: Path) -> RawSeeds:
    """Read a column of seeds under each emotion's name."""
    columns = [[fold_name(cell) for cell in column if cell.strip()] for column in zip(header, *rows, strict=True)]
    # A column that repeats its values, or lists emotions, belongs to another layout whose header is missing.
    if _find_columns(header) or any(
        len(cells) >= max(4, 2 * len(set(cells))) or len(_BASIC_EMOTIONS.intersection(cells)) > 2 for cells in columns
    ):
        raise MoodlexError(
            f"Cannot tell what the columns {format_names(header)} of {path} mean. Name them emotion and word, "
            "or give each emotion a column under its name."
        )
    seeds: RawSeeds = {}
    for index, emotion in enumerate(header):
        if columns[index]:
            seeds.setdefault(emotion, []).extend(row[index] for row in rows if row[index].strip())
    return seeds
