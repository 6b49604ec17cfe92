"""Bytes as text and lines, for the formats that do not declare an encoding."""

import re
from unicodedata import normalize

from museagent.formats.limits import MAX_LINE_CHARS, MAX_LINES, at_most
from museagent.formats.problems import FormatError

_CHARSET = re.compile(rb"abc-charset +(?i:iso)-8859-([1-9]|10)\b")
# Pasting brings no-break spaces and line separators; joining files leaves their opening and closing marks inside.
_TIDIED = str.maketrans("\u00a0\u2028\u2029", " \n\n", "\ufeff\x1a")


def decode(data: bytes) -> str:
    from charset_normalizer import from_bytes

    legacy = f"iso8859_{int(found[1])}" if (found := _CHARSET.search(data)) and found[1] != b"1" else "cp1252"
    if (text := from_bytes(data, cp_isolation=["utf_8", "utf_16", legacy], threshold=10).best()) is None:
        raise FormatError("it is not text in UTF-8, UTF-16 or Windows-1252")
    return str(text).removeprefix("\ufeff")


def lines_of(text: str) -> list[str]:
    """With any system's line ends, and those of a file that was converted for Windows twice."""
    text = normalize("NFC", text.rstrip("\0").translate(_TIDIED))
    if "\0" in text:
        raise FormatError("it is not plain text; save it as UTF-8")
    lines = re.split(r"\r{0,2}\n|\r", text, maxsplit=MAX_LINES)
    at_most(MAX_LINES, len(lines), "lines")
    for number, line in enumerate(lines, 1):
        if len(line) > MAX_LINE_CHARS:
            raise FormatError(f"line {number} is longer than {MAX_LINE_CHARS:,} characters")
    return lines
