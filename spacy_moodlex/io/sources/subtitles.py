"""Subtitle files, with one row per cue."""

import html
from functools import partial
from pathlib import Path

lazy import pysubs2

from spacy_moodlex.io.files import ReadOptions, TextFile, get_suffix, make_text_file
from spacy_moodlex.io.sources.base import Records, Source, make_record_source
from spacy_moodlex.io.table import HeaderScorer

SUBTITLE_SUFFIXES = (".srt", ".vtt", ".ass", ".ssa")


def open_subtitles(path: Path, score_header: HeaderScorer, options: ReadOptions) -> Source:
    """Open subtitles with the columns `start`, `end` and `text`, without markup."""
    read_records = partial(_read_records, make_text_file(path, options.encoding))
    return make_record_source(path, read_records, ["start", "end", "text"])


def _read_records(file: TextFile) -> Records:
    with file.open_text(pysubs2.exceptions.Pysubs2Error, ValueError) as lines:
        cues = pysubs2.SSAFile.from_file(lines, format_=get_suffix(file.path)[1:])
    for cue in cues:
        if cue.is_text:
            text = " ".join(html.unescape(cue.plaintext).split())  # a line break in a cue is only layout
            start, end = (pysubs2.time.ms_to_str(time, fractions=True).zfill(12) for time in (cue.start, cue.end))
            yield {"start": start, "end": end, "text": text}, len(text)
