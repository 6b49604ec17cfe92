"""Looking words and phrases up in `lexicon.txt`."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from museagent.agent.language.spelling import stem
from museagent.agent.language.terms import Interval, Term

LEXICON = Path(__file__).with_name("lexicon.txt")
MAX_PHRASE_WORDS = 5

_Phrases = dict[tuple[str, ...], tuple[str, Any]]


def look_up(words: Sequence[str]) -> Iterator[Term]:
    """Terms for a run of words, the longest phrase first."""
    exact, stemmed = _phrases()
    lower = tuple(word.lower() for word in words)
    stems = tuple(map(stem, lower))
    start = 0
    while start < len(words):
        for end in range(min(len(words), start + MAX_PHRASE_WORDS), start, -1):
            if found := exact.get(lower[start:end]) or stemmed.get(stems[start:end]):
                break
        else:
            found = "word", stems[start]
        yield Term(found[0], found[1], " ".join(words[start:end]))
        start = end


@cache
def concepts() -> frozenset[object]:
    return frozenset(value for _, value in _phrases()[0].values())


def lexicon_words() -> set[str]:
    return {word for phrase in _phrases()[0] for word in phrase}


@cache
def _phrases() -> tuple[_Phrases, _Phrases]:
    exact: _Phrases = {}
    kind = ""
    for line in LEXICON.read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            kind = line.strip("[]")
        elif line and not line.startswith("#"):
            name, _, others = line.partition(":")
            value: Any = int(name) if name.lstrip("-").isdigit() else name
            for phrase in [*others.split(","), *([name] if value == name else [])]:
                if words := tuple(re.findall(r"[a-z0-9]+", phrase)):
                    exact[words] = kind, Interval(value) if kind == "interval" else value
    stems = {word: stem(word) for word in {word for phrase in exact for word in phrase}}
    plain = [
        phrase
        for phrase in exact
        if len(phrase) == 1
        or all(word.startswith(stems[word]) and word.removeprefix(stems[word]) in ("", "e") for word in phrase)
    ]
    plain.sort(key=lambda phrase: -len("".join(phrase)))  # "note" owns its stem, not "noted"
    return exact, {tuple(stems[word] for word in phrase): exact[phrase] for phrase in plain}
