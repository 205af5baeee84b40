"""Outputs that appear complete or not at all, and never replace an input or a user's data."""

import errno
import os
import re
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

lazy from filelock import FileLock

from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.io.manifest import check_replaceable, write_manifest

type PathLike = str | os.PathLike[str]

_WRITE_ERRORS = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EACCES, errno.EPERM, errno.EROFS, errno.ENAMETOOLONG}
_TEMPORARY_NAME = re.compile(r"(\.partial-[0-9a-f]{8})(-.+|\.lock)")
# Stand-ins for the files of an output directory, to match against a glob before they exist.
_TYPICAL_OUTPUTS = ("table.csv", "meta.json", "report.html", "figures/table.csv")


@contextmanager
def write_file_atomically(
    path: PathLike, *, command: str | None = None, inputs: Iterable[PathLike | None] = ()
) -> Iterator[Path]:
    """Write a file under a temporary name, and rename it when the block succeeds.

    Parameters
    ----------
    path : str or Path
        The file to create or replace.
    command : str, optional
        The command that writes it. If given, an existing file is replaced only if that command wrote it and it is
        unedited, as recorded in a hidden file beside it.
    inputs : iterable of str, Path or None
        Files, directories and globs that `path` must not replace or be part of, such as `Corpus.inputs`.

    Yields
    ------
    Path
        The temporary file, which has the suffixes of `path`.
    """
    target = Path(path).expanduser().resolve()
    _check_inputs(target, path, list(filter(None, inputs)), [target])
    with _allocate_temporary_path(target, path) as temporary:
        if target.exists() and not target.is_file():
            raise MoodlexError(f"{path} is a directory or a device. Name a file to write.")
        if target.exists() and not os.access(target, os.W_OK):
            raise MoodlexError(f"{path} is read-only. Choose another output.")
        if command:
            check_replaceable(target, command, path)
        temporary.touch(exist_ok=False)
        _copy_mode(target, temporary)
        yield temporary
        _sync_file(temporary)
        if command:
            check_replaceable(target, command, path)  # again, since the block may have run for hours
        temporary.replace(target)
        if command:
            write_manifest(target, command)


@contextmanager
def write_directory_atomically(
    path: PathLike, *, command: str, inputs: Iterable[PathLike | None] = ()
) -> Iterator[Path]:
    """Fill a directory under a temporary name, and rename it when the block succeeds.

    Parameters
    ----------
    path : str or Path
        The directory to create or replace.
    command : str
        The command that writes it. A non-empty directory is replaced only if that command wrote it and it is unedited.
    inputs : iterable of str, Path or None
        Files, directories and globs that `path` must not replace or be part of, such as `Corpus.inputs`.

    Yields
    ------
    Path
        The empty temporary directory.
    """
    target, sources = Path(path).expanduser().resolve(), list(filter(None, inputs))
    _check_inputs(target, path, sources, [target / name for name in _TYPICAL_OUTPUTS])
    with _allocate_temporary_path(target, path) as temporary:
        backup = target.with_name(f".{target.name}.earlier")
        if backup.exists():  # a run was killed between its two renames, or just after them
            check_replaceable(backup, command, backup)
            shutil.rmtree(backup) if target.exists() else backup.rename(target)
        _check_directory(target, command, path)
        temporary.mkdir()
        _copy_mode(target, temporary)
        yield temporary
        write_manifest(temporary, command)
        files = [file for file in temporary.rglob("*") if file.is_file()]
        for file in files:
            _sync_file(file)
        _check_inputs(target, path, sources, [target / file.relative_to(temporary) for file in files])
        _check_directory(target, command, path)  # again, since the block may have run for hours
        try:
            if target.exists():
                target.rename(backup)
            temporary.rename(target)
        finally:
            if backup.exists() and not target.exists():
                backup.rename(target)
        shutil.rmtree(backup, ignore_errors=True)


def _check_inputs(target: Path, display_name: PathLike, inputs: list[PathLike], output_files: list[Path]) -> None:
    for name in inputs:
        source = Path(name).expanduser().resolve()
        if not source.exists():
            is_inside = any(file.full_match(source) for file in output_files)
        elif target.exists() and any(map(target.samefile, [source, *source.parents])):
            raise MoodlexError(f"Writing {display_name} would overwrite the input {name}. Choose another output.")
        else:
            is_inside = any(parent.exists() and parent.samefile(source) for parent in target.parents)
        if is_inside:
            raise MoodlexError(
                f"{display_name} is inside the input {name}, so the next run would read it. Choose another output."
            )


def _check_directory(target: Path, command: str, display_name: PathLike) -> None:
    if target.exists() and not target.is_dir():
        raise MoodlexError(f"{display_name} is a file, and the output is a directory. Choose another name.")
    if Path.cwd().is_relative_to(target):
        raise MoodlexError(f"{display_name} contains the working directory, so it cannot be replaced. Name a new one.")
    check_replaceable(target, command, display_name)


@contextmanager
def _allocate_temporary_path(target: Path, display_name: PathLike) -> Iterator[Path]:
    """Yield a path beside `target`. A lock marks it as in use; the system releases that if the process is killed."""
    prefix = f".partial-{secrets.token_hex(4)}"
    temporary, lock_path = target.parent / f"{prefix}-{target.name}", target.parent / f"{prefix}.lock"
    try:
        if any(parent.exists() and not parent.is_dir() for parent in target.parents):
            raise MoodlexError(f"Cannot write {display_name}: a part of that path is a file. Choose another output.")
        target.parent.mkdir(parents=True, exist_ok=True)
        _remove_stale_paths(target.parent)
        with FileLock(lock_path):
            yield temporary
    except OSError as error:
        if error.errno not in _WRITE_ERRORS:
            raise
        raise MoodlexError(f"Cannot write {display_name}: {os.strerror(error.errno)}. Choose another output.") from None
    finally:
        _remove_path(temporary)
        _remove_path(lock_path)


def _remove_stale_paths(directory: Path) -> None:
    """Remove the temporary outputs of killed runs: those whose lock is free."""
    for path in directory.glob(".partial-*"):
        if match := _TEMPORARY_NAME.fullmatch(path.name):
            lock_path = directory / f"{match[1]}.lock"
            with suppress(OSError):  # a held lock raises TimeoutError
                with FileLock(lock_path, blocking=False):
                    _remove_path(path)
                _remove_path(lock_path)


def _remove_path(path: Path) -> None:
    with suppress(OSError):
        shutil.rmtree(path) if path.is_dir() else path.unlink()


def _copy_mode(target: Path, temporary: Path) -> None:
    if target.exists():
        shutil.copymode(target, temporary)


def _sync_file(path: Path) -> None:
    """Some file systems report a full disk only on fsync."""
    with suppress(PermissionError), path.open("rb+") as file:
        os.fsync(file.fileno())
