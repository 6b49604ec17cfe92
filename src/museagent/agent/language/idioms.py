"""Small slips, and turns of speech that span several words, put into the plain words that the tools know."""

import re
from functools import cache
from pathlib import Path

from museagent.agent.language.bare_bars import with_bare_bars_named


def plainly(text: str, *, has_music: bool = True) -> str:
    text = _rewritten(text, "common_idioms.txt")
    return _rewritten(with_bare_bars_named(text), "idioms.txt") if has_music else _rewritten(text, "theory_idioms.txt")


def _rewritten(text: str, table: str) -> str:
    for pattern, plain in _idioms(table):
        text = pattern.sub(plain, text)
    return " ".join(text.split())


@cache
def _idioms(name: str) -> list[tuple[re.Pattern[str], str]]:
    lines = Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()
    pairs = (line.partition(" =>") for line in lines if line and not line.startswith("#"))
    return [(re.compile(pattern, re.I), plain.strip()) for pattern, _, plain in pairs]
