"""Files at fsspec URLs, such as s3://bucket/posts. Each is staged on local disk, so every format is supported."""

import glob
import re
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any

lazy import fsspec

from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.io.files import get_suffix
from spacy_moodlex.io.listing import is_ignored
from spacy_moodlex.io.names import make_natural_sort_key


def is_remote(path: str | PathLike[str]) -> bool:
    """Return whether `path` is a URL."""
    return isinstance(path, str) and bool(re.match(r"[a-zA-Z][\w+]+://", path))


@contextmanager
def open_file_system(url: str) -> Iterator[tuple[Any, str]]:
    """Yield the file system of a URL and the path in it. Errors are converted to a MoodlexError that names `url`."""
    try:
        yield fsspec.url_to_fs(url, use_listings_cache=False)
    except MoodlexError:
        raise
    except Exception as error:  # each storage client has its own exception types
        raise MoodlexError(f"Cannot access {url}: {' '.join(str(error).split()) or type(error).__name__}") from None


def list_remote_files(url: str) -> list[str]:
    """Return the URLs of a file, of the files in a directory, or of a glob's matches, in natural order."""
    with open_file_system(url) as (file_system, path):
        if glob.escape(path) != path:
            paths = [name for name, info in file_system.glob(path, detail=True).items() if info["type"] == "file"]
        elif file_system.isfile(path):
            return [url]
        else:
            paths = [name for name in file_system.find(path) if not is_ignored(name.removeprefix(path))]
            if any(get_suffix(name) == ".txt" for name in paths):
                raise MoodlexError(
                    f"{url} holds .txt files. Put files of one post each in a zip archive, or use a glob."
                )
        if not paths:
            raise MoodlexError(f"There is no file or directory {url}. Check the path.")
        return list(map(file_system.unstrip_protocol, sorted(paths, key=make_natural_sort_key)))


@contextmanager
def download_file(url: str) -> Iterator[Path]:
    """Yield a temporary copy of a remote file. A MoodlexError from the block names `url` in place of the copy."""
    with TemporaryDirectory() as directory:
        copy = Path(directory) / PurePosixPath(url).name
        with open_file_system(url) as (file_system, path):
            file_system.get_file(path, str(copy))
        try:
            yield copy
        except MoodlexError as error:
            raise MoodlexError(str(error).replace(str(copy), url)) from None


@contextmanager
def upload_file(url: str) -> Iterator[Path]:
    """Yield a temporary path, and upload the file there when the block succeeds."""
    with TemporaryDirectory() as directory:
        yield (copy := Path(directory) / PurePosixPath(url).name)
        with open_file_system(url) as (file_system, path):
            file_system.makedirs(path.rpartition("/")[0], exist_ok=True)
            file_system.put_file(str(copy), path)


def check_new_output(url: str, corpus_name: str) -> None:
    """Raise MoodlexError if a remote output exists, or its `url` is inside the corpus or matches the corpus's glob."""
    if PurePosixPath(url).is_relative_to(corpus_name) or PurePosixPath(url).full_match(corpus_name):
        raise MoodlexError(f"{url} is part of the input {corpus_name}. Choose another output.")
    target = url.rpartition("/")[0] if "*" in url else url
    with open_file_system(target) as (file_system, path):
        if file_system.isfile(path) or file_system.find(path):
            raise MoodlexError(f"{target} exists, and remote data is never replaced. Choose another output.")
