"""A table written as one file for each shard of the corpus, by whichever process reads the shard."""

import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory

from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.io import remote
from spacy_moodlex.io.atomic import PathLike, write_directory_atomically
from spacy_moodlex.io.output import Payload, open_writer

_SUCCESS_MARKER = "_SUCCESS"  # as Spark and Hadoop mark a complete directory
_STAGING_DIRECTORY = ".staging"


def write_payloads(path: PathLike, payloads: Iterable[Payload], verbatim: bool, **checks: object) -> tuple[int, int]:
    """Write a local or remote table, and return its numbers of rows and guarded cells. `checks` go to `open_writer`."""
    if remote.is_remote(path):
        with remote.upload_file(str(path)) as copy:
            return write_payloads(copy, payloads, verbatim)
    with open_writer(path, verbatim=verbatim, **checks) as writer:  # type: ignore[arg-type]
        for payload in payloads:
            writer.write(payload)
    return writer.row_count, writer.guarded_count


@dataclass(frozen=True)
class PartWriter:
    """Writes a shard's part. A part appears whole, under a name that depends only on its shard, so a retry is safe."""

    directory: str
    pattern: str  # a file name with one *
    shard_count: int
    verbatim: bool

    def get_part_path(self, shard_index: int) -> str:
        # Zero padding makes the alphabetical order, which other tools read in, that of the corpus.
        return f"{self.directory}/{self.pattern.replace('*', str(shard_index).zfill(len(str(self.shard_count - 1))))}"

    def __call__(self, shard_index: int, payloads: Iterable[Payload]) -> tuple[int, int]:
        path = self.get_part_path(shard_index)
        if remote.is_remote(path):
            return write_payloads(path, payloads, self.verbatim)
        with TemporaryDirectory(dir=Path(self.directory) / _STAGING_DIRECTORY) as directory:
            staged = Path(directory) / Path(path).name
            counts = write_payloads(staged, payloads, self.verbatim)
            staged.replace(path)
        return counts


@contextmanager
def open_parts(
    output: str, shard_count: int, verbatim: bool, command: str, inputs: Iterable[PathLike | None]
) -> Iterator[PartWriter]:
    """Yield the writer of the parts that `output` names, as in "scored/part-*.csv", and then commit their directory."""
    pattern = PurePath(output).name
    if output.count("*") != 1 or "*" not in pattern:
        raise MoodlexError(f"The output {output} must have one *, in its file name, as in scored/part-*.parquet.")
    if remote.is_remote(output):
        writer = PartWriter(output.rpartition("/")[0], pattern, shard_count, verbatim)
        with _commit_remote_parts(writer.directory, writer.get_part_path, shard_count):
            yield writer
    else:
        with write_directory_atomically(Path(output).parent, command=command, inputs=inputs) as directory:
            (directory / _STAGING_DIRECTORY).mkdir()
            yield PartWriter(str(directory), pattern, shard_count, verbatim)
            shutil.rmtree(directory / _STAGING_DIRECTORY)  # with the unfinished parts of any killed worker


@contextmanager
def _commit_remote_parts(directory: str, get_part_path: Callable[[int], str], shard_count: int) -> Iterator[None]:
    """Mark the directory as complete, or delete the parts after a failure. Object stores have no atomic rename."""
    try:
        yield
    except BaseException:
        with suppress(MoodlexError), remote.open_file_system(directory) as (file_system, path):
            names = {PurePath(get_part_path(index)).name for index in range(shard_count)}
            if parts := [name for name in file_system.find(path) if PurePath(name).name in names]:
                file_system.rm(parts)
        raise
    with remote.upload_file(f"{directory}/{_SUCCESS_MARKER}") as marker:
        marker.touch()
