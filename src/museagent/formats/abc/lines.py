"""The lines of an ABC file, as the reader needs them."""

import re
from collections.abc import Iterator

from museagent.formats.limits import MAX_LINE_CHARS
from museagent.formats.text import lines_of

Line = tuple[int, str]  # with its number in the file

FIELD = re.compile(r"([A-Za-z+]):(?![|:])(.*)")
_UNFOLDED = re.compile(r"\s+(?=[XTCMLQKVR]:)")
_KEY_THEN_MUSIC = re.compile(
    r"(K: *[A-G][#b]?(?: ?(?i:maj|min|dor|phr|lyd|mix|aeo|loc)[a-z]*|m)?(?: +\w+=\S+)*)\s+(.*\|.*)"
)
_LENGTH_THEN_MUSIC = re.compile(r"([LM]: *\d+/\d+)\s+(.*\|.*)")


def split_lines(text: str) -> list[Line]:
    """Lines without comments or typeset text, with continued fields joined and a header typed on one line divided."""
    lines: list[Line] = []
    skipping = False
    has_key_line = bool(re.search(r"[\r\n]K:", text))
    field = None  # the position of the last one, which `+:` continues
    for number, raw in enumerate(lines_of(text), 1):
        line = raw.strip()
        if line.startswith(("%%begin", "%%end")):
            skipping = line.startswith("%%begin")
        elif skipping or line.startswith("```") or re.match(r"%(?!%)", line):
            continue
        elif line.startswith("%%"):
            lines.append((number, "I:" + line[2:].partition("%")[0]))
        else:
            line = re.split(r"(?<!\\)%", line, maxsplit=1)[0].rstrip()
            if field is not None and _continues(lines[field][1], line, adjacent=field == len(lines) - 1):
                first, start = lines[field]
                lines[field] = (first, (start.removesuffix("\\") + " " + line[2:].strip())[:MAX_LINE_CHARS])
            else:
                lines += [(number, piece) for piece in _divided(line, has_key_line)]
                field = len(lines) - 1 if FIELD.fullmatch(lines[-1][1]) else field if line else None
    return lines


def _continues(field: str, line: str, *, adjacent: bool) -> bool:
    """By `+:`, or by the backslash that older files put at the end of a w: line."""
    return line.startswith("+:") or (adjacent and field.endswith("\\") and field[:2] == line[:2] == "w:")


def _divided(line: str, has_key_line: bool) -> Iterator[str]:
    if has_key_line and line.startswith("T:"):  # such as "Sonata K:331"
        yield line
        return
    folded = re.match(r"[XTMLQ]:.*\sK:|K:.*\s[LM]:", line)
    for piece in _UNFOLDED.split(line) if folded else [line]:
        found = "|" in piece and (_KEY_THEN_MUSIC.fullmatch(piece) or _LENGTH_THEN_MUSIC.fullmatch(piece))
        yield from found.groups() if found else [piece]
