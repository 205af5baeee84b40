"""The files of a directory, a zip archive or a glob. Names are strings, since 100,000 Path objects cost a second."""

import glob
import os
import re
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.io.files import check_decompressed_size, is_archive, open_archive, report_read_errors
from spacy_moodlex.io.names import make_natural_sort_key

# Hidden files, and what Office, Spark, Dask, macOS and Windows leave beside the data.
_IGNORED_PREFIXES = (".", "~$", "_SUCCESS", "_metadata", "_common_metadata", "__MACOSX", "Thumbs.db", "desktop.ini")
_DOCUMENTATION = re.compile(r"(^|/)(readme|licen[cs]e|copying)|\.(md|pdf|html?|docx?)$", re.IGNORECASE)


def is_container(path: Path) -> bool:
    """Return whether `path` is a directory or a zip archive."""
    return path.is_dir() or is_archive(path)


def is_ignored(relative_path: str) -> bool:
    """Return whether a POSIX path is hidden, or is metadata that a program left beside the data."""
    return any(part.startswith(_IGNORED_PREFIXES) for part in relative_path.split("/"))


def list_files(container: Path) -> list[str]:
    """Return the relative POSIX paths of the files in a directory or a zip archive, in natural order."""
    if container.is_dir():
        with report_read_errors(container):
            return sorted(_walk_directory(str(container), ""), key=make_natural_sort_key)
    with open_archive(container) as archive:
        members = [member for member in archive.infolist() if not member.is_dir()]
    check_decompressed_size(container, sum(member.file_size for member in members))
    names = [member.filename for member in members]
    visible = (name for name in names if not is_ignored(name))
    return sorted(visible, key=make_natural_sort_key)


def list_lexicon_files(path: Path) -> list[Path]:
    """Return `path` if it is a file, or else the files in that directory or archive, other than documentation."""
    if not is_container(path):
        return [path]
    files = [path / name for name in list_files(path) if not _DOCUMENTATION.search(name)]
    if not files:
        raise MoodlexError(f"{path} holds no files. Check the path.")
    return files


def expand_glob(pattern: Path) -> tuple[Path, list[str]]:
    """Return the directory above a glob's first wildcard, and the files that match, relative to it."""
    root = Path(*takewhile(lambda part: glob.escape(part) == part, pattern.absolute().parts))
    matches = filter(os.path.isfile, glob.glob(str(pattern.absolute()), recursive=True))
    return root, sorted((Path(match).relative_to(root).as_posix() for match in matches), key=make_natural_sort_key)


def _walk_directory(directory: str, prefix: str) -> Iterator[str]:
    with os.scandir(directory) as entries:
        for entry in entries:
            if entry.name.startswith(_IGNORED_PREFIXES):
                continue
            if entry.is_file():
                yield prefix + entry.name
            elif entry.is_dir(follow_symlinks=False):
                yield from _walk_directory(entry.path, f"{prefix}{entry.name}/")
