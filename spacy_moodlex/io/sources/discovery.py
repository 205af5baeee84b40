"""From a file, directory, archive or glob to the sources that it holds."""

import glob
import re
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, takewhile
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pyarrow as pa

from spacy_moodlex.core.errors import MoodlexError, MoodlexWarning
from spacy_moodlex.core.validation import format_names
from spacy_moodlex.io import arrays, remote
from spacy_moodlex.io.files import ReadOptions, find_archive, get_suffix, is_archive, make_text_file
from spacy_moodlex.io.listing import expand_glob, is_container, list_files
from spacy_moodlex.io.sources.base import ColumnBatches, Source, append_column
from spacy_moodlex.io.sources.docbin import open_docbin
from spacy_moodlex.io.sources.json_records import open_json
from spacy_moodlex.io.sources.parquet import open_parquet
from spacy_moodlex.io.sources.plain_text import open_post_files, open_text_file
from spacy_moodlex.io.sources.statistical import STATISTICAL_SUFFIXES, open_statistical_file
from spacy_moodlex.io.sources.subtitles import SUBTITLE_SUFFIXES, open_subtitles
from spacy_moodlex.io.sources.tabular import TABLE_SUFFIXES, open_tabular_file
from spacy_moodlex.io.sources.whatsapp import is_chat_export
from spacy_moodlex.io.sources.xml_records import open_xml
from spacy_moodlex.io.table import HeaderScorer

_OPENERS = {
    **dict.fromkeys(TABLE_SUFFIXES, open_tabular_file),
    **dict.fromkeys((".jsonl", ".ndjson", ".json", ".js"), open_json),
    ".parquet": open_parquet,
    ".xml": open_xml,
    ".spacy": open_docbin,
    ".txt": open_text_file,
    **dict.fromkeys(SUBTITLE_SUFFIXES, open_subtitles),
    **dict.fromkeys(STATISTICAL_SUFFIXES, open_statistical_file),
}
_X_ARCHIVE_POSTS = re.compile(r"(.*/)?tweets?(-part\d+)?\.js")
_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"


type FileMapper = Callable[[Callable[[Any], list[Source]], Sequence[Any]], Iterable[list[Source]]]


def open_sources(
    path: Path, score_header: HeaderScorer, options: ReadOptions, map_files: FileMapper = map
) -> list[Source]:
    """Open a file, or the shards in a directory, a zip archive or a glob. `map_files` may open them on workers."""
    if is_container(path):
        root, names = path.absolute(), _select_corpus_files(path)
        is_single_member = is_archive(root) and len(names) == 1
        is_text = get_suffix(names[0]) == ".txt" and not is_single_member
        if is_text and not is_chat_export(make_text_file(root / names[0], options.encoding)):
            return [open_post_files(root, names, options)]
    elif path.is_file() or find_archive(path):
        return [_open_file(path.absolute(), score_header, options)]
    elif path.exists():
        raise MoodlexError(f"{path} is a pipe or a device, and a corpus is read more than once. Save it as a file.")
    else:
        root, names = expand_glob(path)
        if not names:
            raise MoodlexError(f"There is no file or directory {path}. Check the path.")
    open_shard = partial(_open_shard, root, score_header, options)
    return list(chain.from_iterable(map_files(open_shard, [root / name for name in names])))


def open_remote_sources(
    url: str, score_header: HeaderScorer, options: ReadOptions, map_files: FileMapper
) -> list[Source]:
    """Like `open_sources`, for an fsspec URL."""
    root = "/".join(takewhile(lambda part: glob.escape(part) == part, url.split("/")))
    open_shard = partial(_open_remote_shard, root, score_header, options)
    return list(chain.from_iterable(map_files(open_shard, remote.list_remote_files(url))))


def _open_shard(root: Path, score_header: HeaderScorer, options: ReadOptions, path: Path) -> list[Source]:
    return _prepare_shards(open_sources(path, score_header, options), path.relative_to(root).as_posix())


def _open_remote_shard(root: str, score_header: HeaderScorer, options: ReadOptions, url: str) -> list[Source]:
    open_copy = partial(open_sources, score_header=score_header, options=options)
    with remote.download_file(url) as copy:
        sources = [
            replace(source, path=Path(url), read=partial(_read_remote_source, url, open_copy, index))
            for index, source in enumerate(open_copy(copy))
        ]
    return _prepare_shards(sources, url.removeprefix(root))


def _read_remote_source(
    url: str, open_copy: Callable[[Path], list[Source]], index: int, columns: list[int]
) -> ColumnBatches:
    with remote.download_file(url) as copy:
        yield from open_copy(copy)[index].read(columns)


def _prepare_shards(sources: list[Source], relative_path: str) -> list[Source]:
    """Drop the empty parts that a cluster's jobs leave, and restore partition columns."""
    return [_append_partition_columns(source, relative_path) for source in sources if source.schema.names]


def _open_file(path: Path, score_header: HeaderScorer, options: ReadOptions) -> Source:
    # A compressed file with no other suffix is JSON Lines, as Reddit's dumps are.
    suffix = get_suffix(path) or (".jsonl" if path.suffix.lower() == ".zst" else "")
    if suffix not in _OPENERS:
        raise MoodlexError(f"Cannot tell the format of {path}. End its name with one of {', '.join(_OPENERS)}.")
    return _OPENERS[suffix](path, score_header, options)


def _select_corpus_files(container: Path) -> list[str]:
    """Return the text files of a directory or an archive, or its other corpus files if those are no fewer."""
    names = list_files(container)
    text_names = [name for name in names if name.endswith(".txt") or get_suffix(name) == ".txt"]
    if len(text_names) == len(names) > 0:
        return names
    if posts := list(filter(_X_ARCHIVE_POSTS.fullmatch, names)):
        return posts
    suffixes = _OPENERS.keys() - {".txt", ".js"} | ({".zip"} if container.is_dir() else set())
    shard_names = [
        name for name in names if get_suffix(name) in suffixes or (name.endswith(".zst") and not get_suffix(name))
    ]
    selected = text_names if len(text_names) > len(shard_names) else shard_names
    if not selected:
        raise MoodlexError(f"{container} holds no corpus files. Their names end with one of {', '.join(_OPENERS)}.")
    if skipped := sorted(set(names) - set(selected)):
        warnings.warn(
            f"{len(skipped):,} file(s) in {container} are of another type than the corpus, and are not read: "
            f"{format_names(skipped, 5)}.",
            MoodlexWarning,
            stacklevel=4,
        )
    return selected


def _append_partition_columns(source: Source, relative_path: str) -> Source:
    """Restore the columns that Hive partitioning stores only in directory names, as in `year=2024/part-0.parquet`."""
    for directory in relative_path.split("/")[:-1]:
        name, separator, text = map(unquote, directory.partition("="))
        if name and separator and name not in source.schema.names:
            is_integer = re.fullmatch(r"0|-?[1-9]\d{0,17}", text)
            value = arrays.to_array([None if text == _NULL_PARTITION else int(text) if is_integer else text])
            source = append_column(source, pa.field(name, value.type), 0, partial(_fill_column, value))
    return source


def _fill_column(value: pa.Array, reference: pa.Array) -> pa.Array:
    return pa.repeat(value[0], len(reference))
