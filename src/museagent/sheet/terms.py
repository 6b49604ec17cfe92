"""Mends misread directions and titles by the words that scores use."""

import re
from functools import cache
from pathlib import Path

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

_STRAYS = re.compile(
    r"^[\W\d]+(?<![(\[])(?=\(?[^\W\d]{3})|[|~{}]|(?<=[a-z.]) ?\d$|[(\[:] *$"
)  # bits of barlines and slurs, and fingerings


def mend_direction(text: str) -> str:
    """A sentence is left as it was read, since most of its words are not terms."""
    text = _STRAYS.sub("", text).strip()
    return text if text.count(" ") > 4 else re.sub(r"[^\W\d]{4,}", lambda found: _term(found[0]), text)


def mend_title(text: str) -> str:
    """Closes a gap that was read into widely spaced capitals."""
    for found in re.finditer(r"\b(?=(([A-Z]+) ([A-Z]+))\b)", text):
        if (found[2] + found[3]).lower() in _terms():
            text = text.replace(found[1], found[2] + found[3])
    return text


def _term(word: str) -> str:
    """The one term that is a letter away, or two for a long word. A change of ending alone is the language's own."""
    plain = word.lower()
    near = process.extract(plain, _terms(), scorer=Levenshtein.distance, score_cutoff=1 + (len(word) > 6), limit=2)
    near = [found for found in near if found[1] == near[0][1]]
    if len(near) != 1:
        return word
    term = near[0][0]
    if term != plain and ((plain[:-1] == term[:-1] and plain[-1] in "aeio") or plain.startswith(term)):
        return word
    capitals = sum(map(str.isupper, word))
    return (
        term.upper() if capitals > 2 else term.title() if capitals and (plain[0] == term[0] or len(word) > 6) else term
    )


@cache
def _terms() -> list[str]:
    return Path(__file__).with_name("terms.txt").read_text(encoding="utf-8").split()
