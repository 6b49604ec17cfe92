"""The entries as sets of ideas, and how near some words are to one."""

import re
import sqlite3
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from math import log
from threading import Lock

from museagent.agent.knowledge.base import Entry, all_entries, everyday
from museagent.agent.knowledge.words import ideas, stored_ideas

_UNKNOWN_WEIGHT = 2.5  # of a word that no entry has
_MOST_WEIGHT = 5.0
_COMMON = 60  # entries that have a word, from which it no longer picks one out
_OPPOSITES = (
    *("fast slow", "faster slower", "loud soft", "louder softer", "gradually suddenly", "smooth detached"),
    *("above below", "raise lower", "start end", "highest lowest", "major minor", "very moderately", "same opposite"),
    *("male female", "left right", "sad happy", "same different", "long short", "strong weak", "longer shorter"),
    *("step leap", "allowed forbidden", "ascending descending", "consonance dissonance", "wider narrower"),
)
_SEARCHING = Lock()


@dataclass(frozen=True, slots=True)
class Finding:
    entries: tuple[Entry, ...]
    by_name: bool = True  # false where the entry was found from a description
    choice: int | None = None
    guessed: bool = False  # the choice is only the least unlikely
    leads: bool = False  # though a guess, it is well ahead of the other options


def search(wanted: Iterable[str], *, limit: int = 25) -> list[Entry]:
    """Full-text search for any of these ideas, the best entries first."""
    if not (query := " OR ".join(f'"{idea}"' for idea in sorted(wanted))):
        return []
    with _SEARCHING:
        found = _database().execute(
            "SELECT rowid FROM entries WHERE entries MATCH ? ORDER BY bm25(entries, 2, 1) LIMIT ?", (query, limit)
        )
        return [all_entries()[row] for (row,) in found]


@cache
def _database() -> sqlite3.Connection:
    database = sqlite3.connect(":memory:", check_same_thread=False)
    database.execute("CREATE VIRTUAL TABLE entries USING fts5(meanings, rest, tokenize=\"unicode61 tokenchars '/:'\")")
    cores = stored_ideas("meanings", ("; ".join(entry.meanings) for entry in all_entries()))
    rows = ((n, " ".join(cores[n]), " ".join(all_ideas(e) - cores[n])) for n, e in enumerate(all_entries()))
    database.executemany("INSERT INTO entries (rowid, meanings, rest) VALUES (?, ?, ?)", rows)
    return database


@cache
def core(entry: Entry) -> set[str]:
    return set(ideas("; ".join(entry.meanings)))


def all_ideas(entry: Entry) -> set[str]:
    return _all_ideas().get(entry) or set(ideas(_whole_text(entry)))


@cache
def _all_ideas() -> dict[Entry, set[str]]:
    return dict(zip(all_entries(), stored_ideas("glossary", map(_whole_text, all_entries())), strict=True))


def _whole_text(entry: Entry) -> str:
    return f"{'; '.join((*entry.meanings, *entry.names, *entry.wordings))}. {entry.note} {entry.topic}"


@cache
def sentences(entry: Entry) -> list[set[str]]:
    """Each thing that an entry says."""
    return [set(ideas(text)) for text in _texts(entry)]


def _texts(entry: Entry) -> tuple[str, ...]:
    return *entry.meanings, *entry.wordings, *filter(None, re.split(r"\. |; ", entry.note))


def is_verbatim(text: str, entry: Entry) -> bool:
    """Whether an entry has these ideas in just this order: "fast, slow, fast"."""
    return any(f" {' '.join(ideas(text))} " in f" {' '.join(ideas(own))} " for own in _texts(entry))


def fit(text: str, words: set[str], entry: Entry) -> float:
    """How well an entry accounts for some words of a text, best of all in one sentence and in their order."""
    nearest = max(overlap(words, sentence) for sentence in sentences(entry))
    pairs = set(pairwise(ideas(text)))
    in_order = max(len(pairs & own) for own in neighbours(entry)) / (len(pairs) or 1)
    score = 0.6 * covered(words, all_ideas(entry)) + 0.4 * nearest + 0.2 * in_order
    score *= 0.9 if "very" in core(entry) - words else 1
    return score * 0.6 ** contradictions(words - {"different"}, all_ideas(entry)) * _language_weight(entry, words)


@cache
def neighbours(entry: Entry) -> list[set[tuple[str, str]]]:
    """The pairs of ideas that follow one another, in each of `sentences`."""
    return [set(pairwise(ideas(text))) for text in _texts(entry)]


def _language_weight(entry: Entry, wanted: set[str]) -> float:
    """French and German terms give way unless they are asked for or named; then all others do."""
    asked, language = wanted & {"french", "german", "italian"}, entry.topic.split()[0].lower()
    if asked and not asked & all_ideas(entry):
        return 0.95 if asked == {"italian"} and language not in ("french", "german") else 0.7
    if asked == {"italian"} and not entry.topic.startswith("Italian"):
        return 0.85
    named = wanted.issuperset(ideas(entry.name))
    return 0.85 if language in ("french", "german") and not (asked or named) else 1.0


def contradictions(claim: set[str], known: set[str]) -> int:
    return sum(bool(claim & pair - known and known & pair - claim) for pair in _opposites())


@cache
def _opposites() -> list[set[str]]:
    return [set(ideas(words)) for words in _OPPOSITES]


def is_known(idea: str) -> bool:
    return idea in _spread()


def is_telling(name: tuple[str, ...]) -> bool:
    return name not in everyday() and (len(name) > 1 or _spread()[next(iter(ideas(name[0])), "")] < _COMMON)


@cache
def _spread() -> Counter[str]:
    return Counter(idea for entry in all_entries() for idea in all_ideas(entry))


@cache
def _weights() -> dict[str, float]:
    return {word: min(log(len(all_entries()) / count), _MOST_WEIGHT) for word, count in _spread().items()}


def weight(words: Iterable[str]) -> float:
    weights = _weights()
    return sum(weights.get(word, _UNKNOWN_WEIGHT) for word in words)


def covered(words: set[str], by: set[str]) -> float:
    return weight(words & by) / weight(words) if words else 0.0


def overlap(first: set[str], second: set[str]) -> float:
    return 2 * weight(first & second) / ((weight(first) + weight(second)) or 1)
