"""WhatsApp's "Export chat" files, from Android and iOS."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import islice

from spacy_moodlex.io.files import TextFile
from spacy_moodlex.io.sources.base import Records, Source, make_record_source

# "14/02/2025, 19:40 - " on Android, and "[2/14/25, 7:40:05 PM] " on iOS. The details vary with the phone's locale.
_TIMESTAMP = re.compile(
    r"""[\u200e\u200f]*(?P<bracket>\[)?
    (?P<date>\d{1,4}[./-]\s?\d\d?[./-]\s?\d{1,4})\.?,?\s(?:klo\s|kl\.\s|à\s)?
    (?P<prefix>上午|下午|午前|午後|오전|오후)?\s?
    (?P<hour>\d\d?)[:.](?P<minute>\d\d)(?:[:.](?P<second>\d\d))?
    (?:\s?(?P<suffix>[ap])\.?\s?m\.?)?
    (?(bracket)\]|\s[-–])\s""",
    re.VERBOSE | re.IGNORECASE,
)
_SENDER = re.compile(r"(.+?):(?:\s|$)")
_SHORT_YEAR = re.compile(r"^(\d\d?[./-]\s?\d\d?[./-]\s?)(\d\d)$")
_AFTERNOON = {"p", "下午", "午後", "오후"}
# What the app writes in a message. iOS starts its notices with U+200E, in every language.
_PLACEHOLDER = re.compile(
    r"""\A\u200e.*
    | \A<[^\W\d][^<>\n]*>$                             # <Media omitted>
    | \u200e<[^<>\n]+>$ | <This\ message\ was\ edited>$  # after a caption or a text
    | \A.+\.\w{3,4}\ (?:•\ )?\u200e.*                  # a document's name, followed by "document omitted"
    | \A\S+\.\w{3,4}\ \([^()\n]+\)$                    # IMG-20250214-WA0001.jpg (file attached)
    | \A(?:null|This\ message\ was\ deleted|You\ deleted\ this\ message|Missed\ (?:voice|video)\ call)\.?\Z""",
    re.VERBOSE | re.MULTILINE,
)


def is_chat_export(file: TextFile) -> bool:
    """Return whether the file starts with a timestamp, and one of its first messages has a sender."""
    with file.open_text() as text:
        lines = [line for line in islice(text, 100) if line.strip()]
    matches = list(map(_TIMESTAMP.match, lines))
    return bool(matches and matches[0]) and any(_SENDER.match(match.string, match.end()) for match in matches if match)


def open_chat_export(file: TextFile) -> Source:
    """Open a chat with one row per message. A media placeholder has an empty text, and a system notice no row."""
    return make_record_source(file.path, partial(_read_records, file), ["date", "author", "text"])


def _read_records(file: TextFile) -> Records:
    for timestamp, lines in _iter_messages(file):
        if match := _SENDER.match(lines[0]):
            text = _PLACEHOLDER.sub("", "\n".join([lines[0][match.end() :], *lines[1:]]).strip()).strip()
            author = " ".join(match[1].split()).strip("\u200e\u202a\u202c~ ")
            yield {"date": _format_timestamp(timestamp), "author": author, "text": text}, len(text)


def _iter_messages(file: TextFile) -> Iterator[tuple[re.Match[str], list[str]]]:
    timestamp, lines = None, list[str]()
    with file.open_text() as text:
        for line in text:
            line = line.removesuffix("\n")
            if match := _TIMESTAMP.match(line):
                if timestamp:
                    yield timestamp, lines
                timestamp, lines = match, [line[match.end() :]]
            else:
                lines.append(line)
    if timestamp:
        yield timestamp, lines


def _format_timestamp(timestamp: re.Match[str]) -> str:
    """Use a four-digit year and a 24-hour clock. The order of day and month is left to `read_dates`."""
    hour = int(timestamp["hour"])
    if meridiem := timestamp["suffix"] or timestamp["prefix"]:
        hour = hour % 12 + 12 * (meridiem.lower() in _AFTERNOON)
    time = ":".join(filter(None, [f"{hour:02}", timestamp["minute"], timestamp["second"]]))
    return f"{_SHORT_YEAR.sub(r'\g<1>20\2', timestamp['date']).replace(' ', '')} {time}"
