"""The record of which command wrote an output, and with what content, so that no other data is ever replaced."""

import json
import zlib
from contextlib import suppress
from os import PathLike
from pathlib import Path

from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.core.validation import format_names

MANIFEST = ".moodlex-files.json"
_IGNORED_NAMES = {MANIFEST, ".DS_Store", "Thumbs.db", "desktop.ini"}
_FIX = "Delete or move it, or choose another output."


def write_manifest(output: Path, command: str) -> None:
    """Record `command` and the checksums of `output`, which is a file or a directory."""
    manifest = {"command": command, "checksums": _compute_checksums(output)}
    _get_manifest_path(output).write_text(json.dumps(manifest, indent=0), "ascii")


def check_replaceable(output: Path, command: str, display_name: str | PathLike[str]) -> None:
    """Raise an error unless `output` is absent, empty, or exactly as `command` wrote it."""
    if not output.exists() or not (_list_entries(output) if output.is_dir() else output.stat().st_size):
        return
    writer, recorded = None, {}
    with suppress(OSError, ValueError, TypeError, KeyError):
        manifest = json.loads(_get_manifest_path(output).read_bytes())
        writer, recorded = manifest["command"], dict(manifest["checksums"])
    if writer is None:
        raise MoodlexError(f"{display_name} exists, and there is no record that `{command}` wrote it. {_FIX}")
    if writer != command:
        raise MoodlexError(f"{display_name} is the output of `{writer}`, which `{command}` does not replace. {_FIX}")
    if changed := [name for name, checksum in _compute_checksums(output).items() if recorded.get(name) != checksum]:
        detail = f" ({format_names(changed, 3)})" if output.is_dir() else ""
        raise MoodlexError(f"{display_name} was edited after `{command}` wrote it{detail}. {_FIX}")


def _get_manifest_path(output: Path) -> Path:
    return output / MANIFEST if output.is_dir() else output.with_name(f".{output.name}.moodlex")


def _list_entries(directory: Path) -> list[Path]:
    return sorted(entry for entry in directory.rglob("*") if entry.name not in _IGNORED_NAMES)


def _compute_checksums(output: Path) -> dict[str, str]:
    entries = _list_entries(output) if output.is_dir() else [output]
    return {entry.relative_to(output).as_posix(): _compute_checksum(entry) for entry in entries}


def _compute_checksum(path: Path) -> str:
    """Size and CRC-32, which detect edits at a fraction of the cost of a cryptographic hash."""
    if not path.is_file():
        return "directory"
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(1 << 18):
            checksum = zlib.crc32(block, checksum)
        return f"{file.tell()}:{checksum:08x}"
