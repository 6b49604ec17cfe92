"""Turns of speech that span several words, put into the plain words that the tools know."""

import re
from functools import cache
from pathlib import Path

from museagent.agent.language.bare_bars import with_bare_bars_named


def plainly(text: str) -> str:
    text = with_bare_bars_named(text)
    for pattern, plain in _idioms():
        text = pattern.sub(plain, text)
    return " ".join(text.split())


@cache
def _idioms() -> list[tuple[re.Pattern[str], str]]:
    lines = Path(__file__).with_name("idioms.txt").read_text(encoding="utf-8").splitlines()
    pairs = (line.partition(" =>") for line in lines if line and not line.startswith("#"))
    return [(re.compile(pattern, re.I), plain.strip()) for pattern, _, plain in pairs]
