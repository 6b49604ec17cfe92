"""Picks the title and the composer out of the text above a piece."""

import re
from functools import cache
from pathlib import Path

from rapidfuzz import fuzz, process, utils

from museagent.sheet.terms import mend_title
from museagent.sheet.written import Caption

_CATALOGUE = re.compile(r"[\s,.]*\(?\b([o0]p(us)?|n[or°º]|bwv|kv?|hob|woo)\b\W{0,2}\d.*|№.*|\(?\d{4}.*", re.IGNORECASE)
_NOT_A_NAME = re.compile(
    r"\b(edit|revis|finger|arr|transcr|words|poem|poésie|text|gedicht|werke|works|serie|dedi|gewidmet|à|for|für|pour)"
    r"|\b(band|heft|vol|volume|cahier|livre|libro|book|part|en|im|in|[ck]omponie?rt|composed)\b",
    re.IGNORECASE,
)
_NUMBER_ONLY = re.compile(rf"(k[öo]ch\W+verz\D*\d+\W*)|({_CATALOGUE.pattern})", re.IGNORECASE)
_MOVEMENT = re.compile(r"[A-Z]{4,}\.?( [IV]+\.?)?")
_CREDIT = re.compile(r"^(music |musique |musik |composed )?(by|von|de|par|di)\b\s*", re.IGNORECASE)
_INITIALS = re.compile(r"([A-Z][a-z]{0,2}\. ?)+[A-Z]\w{2,}")


def read_heading(captions: list[Caption]) -> tuple[str, str, tuple[str, ...]]:
    """The title, the composer and the other lines."""
    lines = [caption for caption in captions if len(re.findall(r"[^\W\d]", caption.text)) > 1]
    named = max(lines, key=_name_likeness, default=None)
    if named and _name_likeness(named) < 1.5:
        named = None
    central = [line for line in lines if line is not named and 0.2 < line.centre < 0.8 and line.text[0] != "("]
    central = [line for line in central if not _NUMBER_ONLY.fullmatch(line.text)]
    central = central or [line for line in lines if 0 < line.centre < 0.25 and _MOVEMENT.fullmatch(line.text)]
    title = max(central, key=lambda line: line.height * (1.2 - abs(line.centre - 0.5)), default=None)
    wrapped = [line for line in central if title and _wraps_with(line, title)]
    others = [line.text for line in lines if line not in wrapped and line is not named]
    if named and (number := _CATALOGUE.search(named.text)):
        others.append(number[0].strip(" ,."))
    return (
        mend_title(" ".join(line.text for line in wrapped)).strip(" ."),
        _name(named.text) if named else "",
        tuple(others),
    )


def _wraps_with(line: Caption, title: Caption) -> bool:
    """Whether it is the title, or a line of the same size close over or under it."""
    tallest = max(line.height, title.height)
    alike = min(line.height, title.height) > 0.74 * tallest and abs(line.centre - title.centre) < 0.03
    alike = alike and line.text.isupper() == title.text.isupper()
    return line is title or (alike and line.bottom != title.bottom and abs(line.bottom - title.bottom) < 1.75 * tallest)


def _name(text: str) -> str:
    name = _CREDIT.sub("", _CATALOGUE.sub("", text)).strip(" .,")
    words = name.split()
    for start in range(len(words) - 1):  # widely spaced capitals are read with gaps in them
        if (surname := "".join(words[start:])).title() in _surnames():
            return " ".join([*words[:start], surname])
    return name


def _name_likeness(caption: Caption) -> float:
    name = _name(caption.text)
    words = re.findall(r"[^\W\d]+", name)
    if not 0 < len(words) < 6 or len(words[-1]) < 2 or _NOT_A_NAME.search(name) or name.startswith("("):
        return 0
    known = process.extractOne(
        words[-1], _surnames(), scorer=fuzz.ratio, processor=utils.default_process, score_cutoff=82
    )
    capitalised = len(words) < 5 and words[0][0].isupper() and words[-1][0].isupper()
    return 2 * bool(known) + 1.5 * bool(_INITIALS.fullmatch(name)) + (caption.centre > 0.7) * (1 + 0.5 * capitalised)


@cache
def _surnames() -> list[str]:
    return Path(__file__).with_name("composers.txt").read_text(encoding="utf-8").split()
