"""Setting apart what is pasted into a question: ABC notation and lettered options."""

import re
from collections.abc import Sequence
from string import ascii_uppercase

_FIELD = re.compile(r"(?<![\w\[])(?:[XTMLKQ]:|^[A-Z]:)", re.M)
_KEY = (
    r"K: ?(?:[A-G][#b]?(?: ?(?i:maj|min|mix|dor|phr|lyd|loc|aeo|ion)[a-z]*|m\b)?|none)?(?: clef=\w+| bass\b| treble\b)?"
)
_NOT_NOTES = re.compile(r'"[^"]*"|![^! ]*!|\[[A-Za-z]:[^\]]*\]|%.*')
_PROSE = re.compile(
    r"\b(?:[A-Za-z]*[h-tw][A-Za-z]*[h-twuy][A-Za-z]*|(?i:in|is|of|to|if|at|do|does|name|are|what|the))\b"
)
_BARE = re.compile(
    r"(?<!\w)(?:[|:\[\] ]*[(_^=]*[A-Ga-gz][,']*[\d/]*[-<>)\]]*)+ ?\|(?:[ |:\[\]()_^=A-Ga-gz,'\d/<>-]*[|\]])?"
)


def split_abc(typed: str) -> tuple[str, str]:
    """The question's words, and its ABC, if any."""
    text = re.sub(r"```\w*|`", "\n", typed.replace("\r\n", "\n").replace("\\n", "\n"))
    if not (re.search(r"(?<![\w\[])K: ?[A-Gn]", text) and (start := _FIELD.search(text))):
        bare = _BARE.search(text) if "|" in text[:2000] and len(text) <= 2000 else None
        if bare and len(re.findall(r"[A-Ga-g]", bare[0])) > 2:
            return " ".join(text.replace(bare[0], " ").split()), f"L:1/8\nK:C\n{bare[0].strip()}"
        return " ".join(typed.split()), ""
    words = [text[: start.start()]]
    music: list[str] = []
    rest = text[start.start() :]
    if not re.search(r"^\s*K:.*\n\s*\S", rest, re.M):  # all on one line
        rest = re.sub(rf"({_KEY})", r"\1\n", re.sub(r"[ ,;]+(?=[XTMLKQ]:)", "\n", rest), count=1)
    lines = [line.strip() for line in rest.split("\n")]
    for position, line in enumerate(lines):
        masked = _NOT_NOTES.sub(lambda found: " " * len(found[0]), line)
        if not re.match(r"[A-Za-z]:|%", line) and (prose := _PROSE.search(masked)):
            cut = prose.start() if "|" in masked[: prose.start()] or music[-1].startswith("K:") else 0
            music.append(line[:cut].rstrip(" .?"))
            words += [line[cut:], *lines[position + 1 :]]
            break
        music.append(line.rstrip("?"))
    return " ".join(" ".join(words).split()), "\n".join(filter(None, music))


def split_options(typed: str) -> tuple[str, tuple[str, ...]]:
    """The question, and the options that follow it as "A) ... B) ..." or "A. ... B. ..."."""
    for label in (r"\({}\)", r"{}\)", r"{}\.", r"{}:(?= )"):
        for letters in (ascii_uppercase, ascii_uppercase.lower()):
            cuts: list[re.Match[str]] = []
            for letter in letters:
                found = re.compile(rf"(?<!\S){label.format(letter)}\s+").search(
                    typed, cuts[-1].end() + 1 if cuts else 1
                )
                if not found:
                    break
                cuts.append(found)
            if len(cuts) > (1 if ")" in label or "\n" in typed else 2):
                ends = [cut.start() for cut in cuts[1:]] + [len(typed)]
                options = (typed[cut.end() : end].strip(" \n,;") for cut, end in zip(cuts, ends, strict=True))
                return re.sub(r"(?i)\b(?:options|choices):?\s*$", "", typed[: cuts[0].start()]), tuple(options)
    return typed, ()


def strip_letters(choices: Sequence[str]) -> tuple[str, ...]:
    """Without the "A." and "B." that the options may carry."""
    labelled = zip(ascii_uppercase, choices, strict=False)
    found = [re.match(rf"\(?{letter}[.):]\s+(.+)", choice.strip(), re.I | re.S) for letter, choice in labelled]
    return tuple(match[1] for match in found if match) if all(found) else tuple(choices)
