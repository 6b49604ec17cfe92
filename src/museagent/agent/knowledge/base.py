"""Loading the entries, and finding them by name.

A line of an entries file is `names | meanings | note`, with semicolons between names and between meanings. It belongs
to the `[topic]` above it, and a `~` before it marks a specialist's term. A line of a file in `wordings/` is
`name | other ways to describe it`: these are searched, and never shown. All of them are model-written.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from museagent.agent.knowledge.words import plain_words
from museagent.agent.language.spelling import stem

_MAX_NAME_WORDS = 5
_RARE = 0.8  # a specialist's term gives way to a common one that fits nearly as well


@dataclass(frozen=True, slots=True)
class Entry:
    names: tuple[str, ...]
    meanings: tuple[str, ...]
    note: str
    topic: str
    wordings: tuple[str, ...] = ()  # other ways to describe it
    prior: float = 1.0  # on its fit, where nothing names it

    @property
    def name(self) -> str:
        return self.names[0]

    def __str__(self) -> str:
        others = f", also {', '.join(self.names[1:3])}" * (len(self.names) > 1)
        heading = f"{self.name[0].upper()}{self.name[1:]} ({self.topic}{others})"
        return f"{heading}: {'; '.join(self.meanings)}. {self.note}".strip()


def lines_in(folder: str) -> list[str]:
    """Of all the files in one of this package's folders."""
    paths = sorted(Path(__file__).with_name(folder).glob("*.txt"))
    return [line for path in paths for line in path.read_text(encoding="utf-8").splitlines() if line]


@cache
def all_entries() -> tuple[Entry, ...]:
    entries, topic = [], ""
    wordings: dict[str, tuple[str, ...]] = {}
    for line in lines_in("wordings"):
        name, _, ways = line.partition(" | ")
        wordings[name] = (*wordings.get(name, ()), *ways.split("; "))
    for line in lines_in("entries"):
        if line.startswith("["):
            topic = line.strip("[]")
        else:
            names, meanings, note = (field.strip() for field in line.removeprefix("~").split("|"))
            own = tuple(names.split("; "))
            others = wordings.get(own[0], ())
            entries.append(
                Entry(own, tuple(meanings.split("; ")), note, topic, others, _RARE if line[0] == "~" else 1.0)
            )
    return tuple(entries)


def named_in(text: str) -> list[tuple[Entry, tuple[str, ...]]]:
    """The entries that a text names, in order, each with the words that name it. The longest name wins."""
    words, found, start = plain_words(text), [], 0
    while start < len(words):
        spans = (tuple(words[start:end]) for end in range(min(len(words), start + _MAX_NAME_WORDS), start, -1))
        name = next((span for span in spans if span in _by_name()), None)
        if name:
            found.append((_by_name()[name], name))
        start += len(name) if name else 1
    return found


def names_a_topic(words: Iterable[str]) -> bool:
    """Whether these words name an entry by more than an everyday word."""
    named = (name for entry, name in named_in(" ".join(words)) if not entry.topic.startswith(("French", "German")))
    return any(name not in everyday() for name in named)


@cache
def everyday() -> frozenset[tuple[str, ...]]:
    _, names = Path(__file__).with_name("everyday.txt").read_text(encoding="utf-8").split("\n", 1)
    return frozenset(tuple(plain_words(name)) for name in names.split(","))


@cache
def name_words() -> list[str]:
    """The words of the English and Italian names, for mending a misspelt one."""
    entries = (entry for entry in all_entries() if not entry.topic.startswith(("French", "German")))
    return sorted(
        {word for entry in entries for name in entry.names for word in re.findall(r"[a-z]{4,}", name.lower())}
    )


@cache
def all_stems() -> frozenset[str]:
    """Of every word that the entries use."""
    text = " ".join(file.read_text(encoding="utf-8") for file in Path(__file__).parent.rglob("*.txt"))
    return frozenset(map(stem, set(re.findall(r"[a-z]{3,}", text.lower()))))


@cache
def _by_name() -> dict[tuple[str, ...], Entry]:
    names: dict[tuple[str, ...], Entry] = {}
    for entry in all_entries():
        for name in entry.names:
            words = tuple(plain_words(name))
            if words not in names or name == entry.name:
                names[words] = entry
            if re.fullmatch(r"(?:\w\.){2}.*", name):  # D.C. is also typed DC
                names.setdefault((words[0] + words[1], *words[2:]), entry)
    return names
