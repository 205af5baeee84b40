"""The text of a post that was written in HTML."""

import re
from html.parser import HTMLParser
from typing import Any

_BLOCK_TAGS = re.compile(r"br|p|div|li|[uod]l|d[td]|t[rdh]|table|h[1-6r]|blockquote|pre|center|(lj-)?cut")
_HIDDEN_TAGS = ("script", "style")
_BOOLEAN_ATTRIBUTES = re.compile(
    r"allow\w+|\w+fullscreen|async|defer|autoplay|controls|loop|muted|border|nowrap|noshade|checked|alt|data-.*|\W+"
)


class _TextExtractor(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self.hidden = False

    def handle_starttag(self, tag: str, attrs: Any) -> None:
        if any(value is None and not _BOOLEAN_ATTRIBUTES.fullmatch(name) for name, value in attrs):
            self.handle_data(self.get_starttag_text() or "")  # not a tag, as in "a<b and c>d"
            return
        self.handle_endtag(tag)
        self.hidden = tag in _HIDDEN_TAGS

    def handle_endtag(self, tag: str) -> None:
        self.hidden = False
        if _BLOCK_TAGS.fullmatch(tag) and self.parts[-1:] != ["\n"]:
            self.parts.append("\n")

    def handle_data(self, data: str) -> None:
        if not self.hidden:
            self.parts.append(data)


def strip_html(html: str) -> str:
    """Return the text of an HTML fragment, with a line break at each block element."""
    parser = _TextExtractor()
    # What follows the last ">" holds no tag, so a "<" there is text, as in "x<y". "<![" opens nothing in a post.
    end = html.rfind(">") + 1
    parser.feed(html[:end].replace("<![", "<!-[") + html[end:].replace("<", "&lt;"))
    parser.close()
    return "".join(parser.parts).strip()
