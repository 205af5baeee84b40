"""The entries of a LiveJournal or Dreamwidth XML export, or SemEval-2007's instances."""

import re
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

lazy from defusedxml import DefusedXmlException, ElementTree

from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.io.files import ReadOptions, TextFile, make_text_file
from spacy_moodlex.io.sources.base import Records, Source, make_record_source
from spacy_moodlex.io.table import HeaderScorer

_BARE_AMPERSAND = re.compile(r"&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[\da-fA-F]+);)")


def open_xml(path: Path, score_header: HeaderScorer, options: ReadOptions) -> Source:
    """Open an XML file with a row for each `entry` or `instance` element."""
    return make_record_source(path, partial(_read_records, make_text_file(path, options.encoding)))


def _read_records(file: TextFile) -> Records:
    with file.open_text() as text:
        is_semeval = "<instance" in text.read(2000)
    with file.open_text(ElementTree.ParseError) as text:
        repaired = SimpleNamespace(read=lambda size: _BARE_AMPERSAND.sub("&amp;", "".join(text.readlines(size))))
        try:
            for _, element in ElementTree.iterparse(repaired if is_semeval else text):
                if element.tag == "instance":
                    fields = {"text": "".join(element.itertext()).strip()}
                elif element.tag == "entry":
                    fields = {field.tag: _get_content(field) for field in element}
                else:
                    continue
                yield element.attrib | fields, sum(map(len, fields.values()))
                element.clear()
        except DefusedXmlException:
            raise MoodlexError(f"{file.path} declares XML entities, which are not read. Remove its DOCTYPE.") from None


def _get_content(field: Any) -> str:
    """Return an element's text, with any markup that was left unescaped in it."""
    markup = "".join(ElementTree.tostring(child, encoding="unicode") for child in field)
    return ((field.text or "") + markup).strip()
