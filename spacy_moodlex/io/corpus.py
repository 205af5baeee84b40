"""A corpus: one file or many, in any format, as a stream of Arrow batches."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from spacy_moodlex.core import limits
from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.core.validation import format_names
from spacy_moodlex.io import arrays, journal, nested
from spacy_moodlex.io.files import COMPRESSION_SUFFIXES, ReadOptions, get_suffix, report_read_errors
from spacy_moodlex.io.names import make_column_key
from spacy_moodlex.io.remote import is_remote
from spacy_moodlex.io.sources import FileMapper, Source, append_column, open_remote_sources, open_sources

_COMPRESSION_RATIO = 3  # typical for posts
_X_ARCHIVE_TEXT = "tweet.full_text"


@dataclass(frozen=True)
class _Shard:
    source: Source
    indices: dict[str, int]  # the index in this source of each of the corpus's columns


@dataclass(frozen=True)
class Corpus:
    """A corpus, as `open_corpus` returns it. It holds no open file, so it can be read again or sent to a worker.

    Attributes
    ----------
    name : str
        The path or glob that it was opened with.
    schema : pyarrow.Schema
        Its columns and their types.
    text : str
        The name of the column of posts.
    """

    name: str
    schema: pa.Schema
    text: str
    _shards: list[_Shard]
    _options: dict[str, Any]

    @property
    def columns(self) -> list[str]:
        """The column names."""
        return self.schema.names

    @property
    def files(self) -> list[Path]:
        """The path of each shard. A directory of one-post files is one shard."""
        return [shard.source.path for shard in self._shards]

    @property
    def inputs(self) -> list[Path]:
        """What an output must not replace or be part of: the file, the directory, or the glob and its files."""
        location = Path(self.name).expanduser()
        return [location] if location.exists() else [location, *self.files]

    @property
    def size(self) -> int:
        """An estimate of the total `nbytes` of the batches, for a progress bar."""
        compressed = (*COMPRESSION_SUFFIXES, ".parquet", ".xlsx")
        sources = (shard.source for shard in self._shards)
        return sum(source.size * (_COMPRESSION_RATIO if source.path.suffix in compressed else 1) for source in sources)

    @property
    def security_column(self) -> str | None:
        """The column that marks posts as private or friends-only, if there is one."""
        return next((name for name in self.columns if make_column_key(name) == journal.SECURITY_COLUMN), None)

    def merge_lines(self) -> Corpus:
        """Return the corpus with one row for each `.txt` file that has one row for each line."""
        has_lines = self.columns == ["text"] and all(get_suffix(path) == ".txt" for path in self.files)
        return open_corpus(self.name, **self._options, whole_files=True) if has_lines else self

    def split_shards(self) -> list[Corpus]:
        """Return a corpus for each shard, with the columns and types of the whole."""
        return [replace(self, _shards=[shard]) for shard in self._shards]

    def resolve_column(self, name: str, parameter: str) -> str:
        """Find a column by any spelling of its name.

        Parameters
        ----------
        name : str
            A column name, or a dotted path into a column of objects.
        parameter : str
            The parameter that supplied `name`, for the error if there is no such column.

        Returns
        -------
        str
            The name to pass to `iter_batches`.
        """
        if not _has_column(name, self.columns):
            for shard in self._shards:
                if path := nested.find_path(shard.source, name):
                    return path
        return find_column(self.columns, name, parameter, self.name)

    def iter_batches(
        self, columns: Sequence[str] | None = None, *, quotable_only: bool = False
    ) -> Iterator[pa.RecordBatch]:
        """Read every row in order, a few megabytes at a time.

        Parameters
        ----------
        columns : Sequence[str], optional
            The columns to read, as `resolve_column` names them. Default: all.
        quotable_only : bool
            Skip the posts that a report must not quote: those that `security_column` marks as not public.

        Yields
        ------
        pyarrow.RecordBatch
            The next rows. A missing text is empty or null.
        """
        names = self.columns if columns is None else list(dict.fromkeys(columns))
        if quotable_only and (security := self.security_column):
            for batch in self.iter_batches([*names, security]):
                yield batch.filter(journal.is_public(batch[security])).select(names)
            return
        paths = [name for name in names if name not in self.columns and "." in name]
        schema = pa.schema(
            [pa.field(name, pa.string()) if name in paths else self.schema.field(name) for name in names]
        )
        for shard in self._shards:
            source, indices = shard.source, dict(shard.indices)
            for path in paths:
                source, indices[path] = nested.append_path_column(source, path), len(source.schema)
            present = [name for name in dict.fromkeys([*names, self.text]) if name in indices]
            for values in source.read([indices[name] for name in present]):
                by_name = dict(zip(present, values, strict=True))
                with report_read_errors(source.path, pa.ArrowException):
                    by_name[self.text] = _validate_texts(by_name[self.text], self.text, source.path)
                    missing = pa.nulls(len(values[0]))
                    converted = [_convert_type(by_name.get(field.name, missing), field.type) for field in schema]
                yield pa.record_batch(converted, schema=schema)


def open_corpus(
    path: str | PathLike[str], *, text: str | None = None, map_files: FileMapper = map, **options: Any
) -> Corpus:
    """Open a corpus in any supported format.

    Parameters
    ----------
    path : str or Path
        A file, a directory, a zip archive, or a glob of shards. It may be an fsspec URL, such as s3://bucket/posts.
    text : str, optional
        The column of posts, or a dotted path such as "tweet.full_text". Default: the column named "text".
    map_files : callable
        Used like `map` to open the shards. `Workers.map_files` opens them on a cluster.
    **options
        The fields of `ReadOptions`.

    Returns
    -------
    Corpus
        The shards as one table, with their columns matched by name.
    """
    arguments = partial(_score_header, text), ReadOptions(**options), map_files
    sources = (
        open_remote_sources(str(path), *arguments)
        if is_remote(path)
        else open_sources(Path(path).expanduser(), *arguments)
    )
    if not any(source.schema.names for source in sources):
        raise MoodlexError(f"{path} holds no posts. Give a corpus with at least one.")
    spellings: dict[str, str] = {}
    types: dict[str, set[pa.DataType]] = {}
    shards: list[_Shard] = []
    for source in sources:
        source, text_index = _select_text(source, text)
        names = _deduplicate_names(source.schema.names)
        keys = list(map(make_column_key, names))
        key_counts = Counter(keys)
        names = [
            spellings.setdefault(key, name) if key_counts[key] == 1 else name
            for key, name in zip(keys, names, strict=True)
        ]
        if not shards:
            text_column = names[text_index]
        names[text_index] = text_column
        for name, field in zip(names, source.schema, strict=True):
            types.setdefault(name, set()).add(field.type)
        shards.append(_Shard(source, {name: index for index, name in enumerate(names)}))
    types[text_column] = {pa.string()}
    schema = pa.schema({name: _find_common_type(column_types) for name, column_types in types.items()})
    return Corpus(str(path), schema, text_column, shards, options)


def find_column(columns: list[str], name: str, parameter: str, where: str, exact: bool = True) -> str:
    """Return the one of `columns` that `name` spells. An error names the table, `where`, and `parameter`."""
    if exact and columns.count(name) == 1:
        return name
    matches = [column for column in columns if make_column_key(column) == make_column_key(name)]
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise MoodlexError(
            f"{where} has the columns {format_names(matches)}; pass `{parameter}=` one exact name, or rename one."
        )
    hint = ", or `header=` to name the columns if no row does" if parameter == "text" else ""
    raise MoodlexError(f"{where} has no column {name!r}. Pass `{parameter}=` one of {format_names(columns)}{hint}.")


def _has_column(name: str, columns: list[str]) -> bool:
    return make_column_key(name) in map(make_column_key, columns)


def _score_header(text: str | None, row: list[str]) -> bool:
    return _has_column(text or "text", row) or journal.has_journal_text(row)


def _select_text(source: Source, text: str | None) -> tuple[Source, int]:
    """Return the source and the index of its text column. A derived text is appended, so no input cell changes."""
    names = source.schema.names
    requested = text or ("event" if journal.has_journal_text(names) else "text")
    if not _has_column(requested, names) and (path := nested.find_path(source, text or _X_ARCHIVE_TEXT)):
        return nested.append_path_column(source, path), len(names)
    index = names.index(find_column(names, requested, "text", str(source.path), exact=text is not None))
    if make_column_key(requested) in journal.HTML_COLUMNS and journal.is_journal_export(names, get_suffix(source.path)):
        return append_column(source, pa.field("text", pa.string()), index, journal.strip_html_column), len(names)
    if _is_structured(source.schema[index].type):
        _validate_texts(next(source.read([index]), [pa.nulls(0)])[0], names[index], source.path)
    return source, index


def _deduplicate_names(header: list[str]) -> list[str]:
    """Append its position to each repeat of a name."""
    names: dict[str, None] = {}
    used_names = set(header)
    for position, name in enumerate(header, 1):
        if name in names:
            name = f"{name or 'column'}_{position}"
            while name in used_names:
                name += "_"
            used_names.add(name)
        names[name] = None
    return list(names)


def _find_common_type(types: set[pa.DataType]) -> pa.DataType:
    types = types - {pa.null()} or types
    if len(types) == 1:
        return next(iter(types))
    if all(map(pa.types.is_signed_integer, types)):
        return pa.int64()
    return pa.string() if types <= {pa.string(), pa.large_string(), pa.string_view()} else arrays.JSON


def _convert_type(array: pa.Array, dtype: pa.DataType) -> pa.Array:
    if array.type == dtype:
        return array
    if array.type == pa.null():
        return pa.nulls(len(array), dtype)
    return arrays.from_python(array.to_pylist(), dtype) if dtype == arrays.JSON else array.cast(dtype)


def _is_structured(dtype: pa.DataType) -> bool:
    return dtype == arrays.JSON or pa.types.is_nested(dtype)


def _validate_texts(array: pa.Array, name: str, path: Path) -> pa.Array:
    """Return the text column as strings. Objects and lists are rejected, or their JSON syntax would be scored."""
    if _is_structured(array.type):
        values = arrays.to_python(array)
        if paths := nested.list_paths(name, values):
            raise MoodlexError(
                f"The column {name!r} of {path} holds objects; pass `text=` one of {format_names(paths)}."
            )
        if any(isinstance(value, list | dict) and value for value in values):
            raise MoodlexError(f"The column {name!r} of {path} holds lists; join them, or pass `text=` another column.")
    texts = arrays.cast_to_string(array)
    if texts.nbytes > limits.MAX_TEXT_LENGTH and pc.max(pc.utf8_length(texts)).as_py() > limits.MAX_TEXT_LENGTH:
        raise MoodlexError(f"{path} has a text of over {limits.MAX_TEXT_LENGTH:,} characters. Split it.")
    return texts
