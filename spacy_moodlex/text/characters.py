"""Unicode and HTML-entity normalization of characters."""

import html
import unicodedata

import regex

_CLUSTER_PATTERN = r"&(?:amp;)*(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|[a-zA-Z]{2,8});|.\p{M}{0,8}"
# One character's UTF-8 bytes, decoded as Windows-1252 or Latin-1; and an apostrophe that was garbled in another way.
_BYTES = {chr(code): code for code in range(0x80, 0x100)} | {
    bytes([code]).decode("cp1252", "ignore"): code for code in range(0x80, 0xA0)
}
_CONTINUATION = f"[{''.join(character for character, code in _BYTES.items() if code < 0xC0)}]"
_GARBLED_PATTERN = (
    rf"(?P<garbled>[ÂÃ]{_CONTINUATION}|[âï]{_CONTINUATION}{{2}}|ð{_CONTINUATION}{{3}})"
    r"|(?P<apostrophe>‚Äô|(?<=[A-Za-z])\ufffd{1,3}(?=(?i:[tsmd]|ll|re|ve)\b))"
)
_CLUSTERS = {
    False: regex.compile(_CLUSTER_PATTERN, regex.DOTALL),
    True: regex.compile(f"{_GARBLED_PATTERN}|{_CLUSTER_PATTERN}", regex.DOTALL),
}
# Joiners, variation selectors, skin tones and gender signs, and marks that only decorate a Latin letter.
_IGNORED = regex.compile(r"[\p{Cf}\p{Variation_Selector}\p{Emoji_Modifier}♀♂]|(?<=\p{Latin})\p{M}+")
_APOSTROPHES = str.maketrans(dict.fromkeys("’‘‛ʼʹ´`′＇\x92", "'"))
_SMALL_CAPITALS = str.maketrans("ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘǫʀꜱᴛᴜᴠᴡʏᴢ", "abcdefghijklmnopqrstuvwyz")
_HOMOGLYPHS = str.maketrans("аеорсухіјѕһԁοανιρАВЕКМНОРСТХΑΒΕΗΙΚΜΝΟΡΤΥΧ", "aeopcyxijshdoavipABEKMHOPCTXABEHIKMNOPTYX")
_LATIN = regex.compile(r"\p{Latin}")


def normalize_characters(chunk: str, repair: bool) -> tuple[str, list[tuple[int, int]] | None]:
    """Return the normalized chunk, and the source range of each character (None if the offsets are unchanged)."""
    if chunk.isascii() and "&" not in chunk:
        return chunk.replace("`", "'"), None
    parts: list[str] = []
    origins: list[tuple[int, int]] = []
    for cluster in _CLUSTERS[repair].finditer(chunk):
        part = cluster[0]
        if cluster.lastgroup == "garbled":
            part = bytes(map(_BYTES.__getitem__, part)).decode(errors="ignore")
        elif cluster.lastgroup == "apostrophe":
            part = "'"
        elif part[0] == "&":
            part = html.unescape(part.replace("amp;", "") if part.count(";") > 1 else part)
        part = part.translate(_APOSTROPHES)
        if not part.isascii():
            part = _IGNORED.sub("", unicodedata.normalize("NFKC", part)).translate(_SMALL_CAPITALS)
        parts.append(part)
        origins += [cluster.span()] * len(part)
    return "".join(parts), origins


def replace_homoglyphs(word: str) -> str:
    """Replace Greek and Cyrillic look-alike letters in an otherwise Latin word."""
    if word.isascii():
        return word
    latin = word.translate(_HOMOGLYPHS)
    return latin if latin.isascii() and _LATIN.search(word) else word
