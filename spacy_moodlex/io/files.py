"""From a path to bytes and text, with decompression, and with failures reported as one-line errors."""

import codecs
import io
import logging
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any, TextIO
lazy import bz2
lazy import gzip
lazy import lzma
lazy import zipfile
lazy from compression import zstd

lazy import chardet

from spacy_moodlex.core import limits
from spacy_moodlex.core.errors import MoodlexError

_DECOMPRESSORS = {
    ".gz": lambda file: gzip.open(file),  # noqa: SIM115
    ".bz2": lambda file: bz2.open(file),  # noqa: SIM115
    ".xz": lambda file: lzma.open(file),  # noqa: SIM115
    # Reddit dumps are compressed with a 2 GB window, which is above the default limit.
    ".zst": lambda file: zstd.open(file, options={zstd.DecompressionParameter.window_log_max: 31}),
}
COMPRESSION_SUFFIXES = tuple(_DECOMPRESSORS)
_SYSTEM_ERRORS = (OSError, EOFError, RecursionError, zlib.error)
_BLOCK_BYTES = 1 << 16
_SAMPLE_BYTES = 1 << 20
_ERROR_MARKER = "\udcff"  # a lone surrogate, which no valid input decodes to
codecs.register_error("moodlex.mark", lambda error: (_ERROR_MARKER, error.end))  # type: ignore[attr-defined]


@dataclass(frozen=True)
class ReadOptions:
    """The options that settle an ambiguous file. Each is a keyword of the readers, and a command-line option.

    Parameters
    ----------
    encoding : str, optional
        The text encoding. Default: detected.
    delimiter : str, optional
        The character between cells, or "tab". Default: detected.
    quoted : bool, optional
        Whether quotes enclose cells. Default: true, except in a TSV that is not validly quoted.
    header : str, optional
        The comma-separated column names of a table that has no header row.
    sheet : str, optional
        The sheet of a workbook, or the key of the records in a JSON object, where there are several.
    whole_files : bool
        Whether a plain `.txt` file is one post, instead of one post per line. Only `dynamics` sets it.
    """

    encoding: str | None = None
    delimiter: str | None = None
    quoted: bool | None = None
    header: str | None = None
    sheet: str | None = None
    whole_files: bool = False


def get_suffix(path: str | PathLike[str]) -> str:
    """Return the suffix that names the format: `.csv` for `posts.CSV.gz`."""
    name = str(path).lower()
    if name.endswith(COMPRESSION_SUFFIXES):
        name = name[: name.rindex(".")]
    _, dot, suffix = name.rpartition(".")
    return "" if not dot or "/" in suffix or "\\" in suffix else dot + suffix


def is_compressed(path: Path) -> bool:
    return path.suffix.lower() in COMPRESSION_SUFFIXES


def is_archive(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and path.is_file()


def find_archive(path: Path) -> Path | None:
    """Return the zip file that holds `path`. A member is addressed as if the archive were a directory."""
    return next(filter(is_archive, path.parents), None)


def get_file_size(path: Path) -> int:
    """Return the size in bytes of a file or an archive member, before any other decompression."""
    with report_read_errors(path):
        if archive_path := find_archive(path):
            with open_archive(archive_path) as archive:
                return archive.getinfo(path.relative_to(archive_path).as_posix()).file_size
        return path.stat().st_size


def check_decompressed_size(path: Path, size: int) -> None:
    """Reject a decompression bomb: `size` bytes that came from a much smaller file."""
    if size > limits.MAX_UNPACKED_BYTES:
        stored_size = (find_archive(path) or path).stat().st_size
        if size > limits.MAX_UNPACKED_RATIO * stored_size:
            raise MoodlexError(
                f"{path} unpacks to over {limits.MAX_UNPACKED_RATIO} times its size, which real text does not. "
                "If you trust it, unpack it first or save it as CSV."
            )


@contextmanager
def report_read_errors(path: Path, *error_types: type[BaseException]) -> Iterator[None]:
    """Convert system and decompression errors, and a parser's `error_types`, to a MoodlexError that names `path`."""
    try:
        yield
    except MoodlexError:
        raise
    except UnicodeError as error:
        raise MoodlexError(f"Cannot decode {path} ({error}); pass `encoding=` to name its encoding.") from None
    except FileNotFoundError:
        raise MoodlexError(f"There is no file {path}. Check the path.") from None
    except Exception as error:
        if not isinstance(error, (*error_types, *_SYSTEM_ERRORS, lzma.LZMAError, zstd.ZstdError)):
            raise
        cause = " ".join(str(getattr(error, "strerror", None) or error).split())
        raise MoodlexError(f"Cannot read {path}: {cause}. Check that it is complete, and matches its suffix.") from None


@contextmanager
def open_archive(path: Path) -> Iterator[Any]:
    """Open a zip file. An encrypted member raises RuntimeError, and an absent one KeyError."""
    with report_read_errors(path, zipfile.BadZipFile, RuntimeError, KeyError), zipfile.ZipFile(path) as archive:
        yield archive


class _SizeCheckedReader(io.RawIOBase):
    def __init__(self, file: Any, path: Path) -> None:
        self._file, self._path, self._byte_count = file, path, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        byte_count = self._file.readinto(buffer)
        self._byte_count += byte_count
        check_decompressed_size(self._path, self._byte_count)
        return byte_count


@contextmanager
def open_bytes(path: Path) -> Iterator[Any]:
    """Open a file or an archive member, and decompress it according to its suffix."""
    with ExitStack() as stack:
        if archive_path := find_archive(path):
            archive = stack.enter_context(open_archive(archive_path))
            file = stack.enter_context(archive.open(path.relative_to(archive_path).as_posix()))
        else:
            file = stack.enter_context(path.open("rb"))
        if is_compressed(path):
            file = stack.enter_context(_DECOMPRESSORS[path.suffix.lower()](file))
        yield io.BufferedReader(_SizeCheckedReader(file, path)) if archive_path or is_compressed(path) else file


def make_seekable(path: Path) -> Any:
    """Return `path` for a parser that needs random access or, if it is compressed, its content in memory."""
    if not is_compressed(path) and not find_archive(path):
        return path
    with open_bytes(path) as file:
        return io.BytesIO(file.read())


@dataclass(frozen=True)
class TextFile:
    """A file and its encoding."""

    path: Path
    encoding: str

    @contextmanager
    def open_text(self, *error_types: type[BaseException], newline: str | None = None) -> Iterator[TextIO]:
        """Open the file with strict decoding. `error_types` are as in `report_read_errors`."""
        with report_read_errors(self.path, *error_types), open_bytes(self.path) as file:
            try:
                yield io.TextIOWrapper(file, self.encoding, newline=newline)
            except UnicodeDecodeError:
                raise MoodlexError(
                    f"Line {self._find_invalid_line()} of {self.path} is not valid "
                    f"{self.encoding.removesuffix('-sig')}. Correct that line, or pass `encoding=` to name another."
                ) from None

    def iter_utf8_chunks(self, start: int, size: int) -> Iterator[bytes]:
        """Yield the content from the line index `start` as UTF-8. A UTF-8 file is neither decoded nor validated."""
        with self.open_text(newline="") as text:
            skipped = "".join(islice(text, start)).encode()
            if self.encoding != "utf-8-sig":
                yield from iter(lambda: text.read(size).encode(), b"")
                return
        with report_read_errors(self.path), open_bytes(self.path) as file:
            has_bom = file.peek(3).startswith(codecs.BOM_UTF8)
            file.read(len(skipped) + 3 * has_bom)
            yield from iter(lambda: file.read(size), b"")

    def _find_invalid_line(self) -> int:
        with open_bytes(self.path) as file:
            lines = io.TextIOWrapper(file, self.encoding, "moodlex.mark")
            return next((number for number, line in enumerate(lines, 1) if _ERROR_MARKER in line), 1)


def make_text_file(path: Path, encoding: str | None = None) -> TextFile:
    """Pair `path` with `encoding`, or with the encoding that is detected."""
    encoding = encoding or _detect_encoding(path)
    try:
        "".encode(encoding)
    except LookupError:
        raise MoodlexError(f"{encoding!r} is unknown; pass `encoding=` a name such as utf-8 or cp1250.") from None
    return TextFile(path, "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding)


def _detect_encoding(path: Path) -> str:
    sample = _read_sample(path)
    if _is_mostly_utf8(sample):
        return "utf-8"
    encoding = chardet.detect(sample, prefer_superset=True)["encoding"]
    if encoding is None:
        raise MoodlexError(f"{path} does not look like text. Check its suffix, or pass `encoding=`.")
    if not encoding.lower().startswith("utf"):
        logging.getLogger(__name__).info("Reading %s as %s, its detected encoding.", path.name, encoding)
    return encoding


def _is_mostly_utf8(sample: bytes) -> bool:
    """chardet excludes UTF-8 at one invalid byte, and its next candidate would garble every valid character."""
    text = sample.decode("utf-8", "ignore")
    multibyte_count, invalid_count = len(text) - len(text.encode("ascii", "ignore")), len(sample) - len(text.encode())
    return multibyte_count >= invalid_count and 100 * sample.count(0) <= len(sample)  # UTF-16 has many zero bytes


def _read_sample(path: Path) -> bytes:
    """Read the first block and, since the first accent may come late, the next blocks that are not pure ASCII."""
    with report_read_errors(path), open_bytes(path) as file:
        sample = file.read(_BLOCK_BYTES)
        while len(sample) < _SAMPLE_BYTES and (block := file.read(_BLOCK_BYTES)):
            if not block.isascii():
                sample += block
    return sample
