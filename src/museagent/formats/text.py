"""Bytes as text and lines, for the formats that do not declare an encoding."""

import re

from museagent.formats.limits import MAX_LINE_CHARS, MAX_LINES, at_most
from museagent.formats.problems import FormatError


def decode(data: bytes) -> str:
    from charset_normalizer import from_bytes

    if (text := from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10).best()) is None:
        raise FormatError("it is not text in UTF-8, UTF-16 or Windows-1252")
    return str(text).removeprefix("\ufeff")


def lines_of(text: str) -> list[str]:
    """With any system's line ends, and those of a file that was converted for Windows twice."""
    lines = re.split(r"\r{0,2}\n|\r", text, maxsplit=MAX_LINES)
    at_most(MAX_LINES, len(lines), "lines")
    for number, line in enumerate(lines, 1):
        if len(line) > MAX_LINE_CHARS:
            raise FormatError(f"line {number} is longer than {MAX_LINE_CHARS:,} characters")
    return lines
