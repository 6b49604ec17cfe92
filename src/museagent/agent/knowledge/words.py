"""One spelling for each word, so that a question and an entry can be compared."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path

from museagent.agent.language.spelling import digits, stem
from museagent.api.loading import source_version
from museagent.store.cache import remembered

_SPELLINGS = {"metre": "meter", "stave": "staff", "staves": "staff", "colour": "color", "centre": "center"}
_SYMBOLS = str.maketrans(
    {"ß": "ss", "♭": " flat ", "♯": " sharp ", "♮": " natural ", "–": " ", "°": " circle "}
    | {"<": " lessthan ", ">": " greaterthan "}
)
_WORD = re.compile(r"\d+[/:]\d+|[a-z0-9]+")


def plain_words(text: str) -> list[str]:
    """In lower case and the singular, without accents, in American spelling."""
    text = re.sub(r"\b[A-D](?:[-– ][A-D]){2,}\b", lambda found: re.sub(r"\W", "", found[0]), text)  # A-B-A
    text = text.translate(_SYMBOLS).lower().replace("a(n)", "a")
    text = re.sub(r"\b(off|down|up|back)[- ](?=beats?\b)|\b(note)[- ](?=heads?\b)", r"\1\2", text)
    if not text.isascii():
        text = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return [_plain(word) for word in _WORD.findall(text.replace("'s ", " "))]


@lru_cache(maxsize=8192)
def ideas(text: str) -> tuple[str, ...]:
    """The words that carry meaning, with synonyms and inflections merged."""
    words, found, start = [_stem(word) for word in plain_words(_chord_order(text))], [], 0
    table = _synonyms()
    while start < len(words):
        size = next((n for n in (4, 3, 2) if tuple(words[start : start + n]) in table), 1)
        found += table.get(tuple(words[start : start + size]), [words[start]])
        start += size
    return tuple(found)


def stored_ideas(name: str, texts: Iterable[str]) -> list[set[str]]:
    """The ideas of each text. Those of the whole glossary take a second to work out, so they are kept under a name."""

    def work_out() -> tuple[str, ...]:
        return tuple(" ".join(set(ideas(text))) for text in texts)

    return [set(line.split()) for line in remembered(name, source_version("agent"), tuple[str, ...], work_out)]


def _chord_order(text: str) -> str:
    """Make one word of "V–I", of "dominant to tonic" and of "A-B-A", whose order is their meaning."""
    numerals = {"tonic": "I", "supertonic": "II", "subdominant": "IV", "dominant": "V", "submediant": "VI"}
    named = (
        rf"\b({'|'.join(numerals)})(?: chord)?(?: \(\w+\))?(?: (?:\w+ing |moves |goes )?to "
        rf"| ?[-–] ?| followed by )(?:the |an? )?({'|'.join(numerals)})\b"
    )
    text = re.sub(named, lambda found: f"{numerals[found[1].lower()]}-{numerals[found[2].lower()]}", text, flags=re.I)
    text = re.sub(r"\b([IViv]+)7?(?: ?[-–→] ?| to (?:chord )?| followed by )([IViv]+)\b", r"\1to\2x", text)
    return re.sub(r"\b[A-D](?:['′]?[-– ]?[A-D]){1,7}\b", lambda found: re.sub(r"[^A-D]", "", found[0]), text)


@cache
def _plain(word: str) -> str:
    word = _SPELLINGS.get(word, word)
    word = re.sub(r"(?<=\w{3})our(?=s?$|ing$)", "or", word)
    word = re.sub(r"(?<=...)ies$", "y", word)
    return re.sub(r"(?<=..[^siu])s$", "", re.sub(r"(?<=...)is(?=ation|e$|es$)", "iz", word))


@cache
def _stem(word: str) -> str:
    return stem(digits(word))


@cache
def _synonyms() -> dict[tuple[str, ...], list[str]]:
    table = {}
    for line in Path(__file__).with_name("synonyms.txt").read_text(encoding="utf-8").splitlines()[1:]:
        meaning, _, ways = line.partition(":")
        for way in [*ways.split(","), meaning]:
            table[tuple(map(_stem, plain_words(way)))] = list(map(_stem, plain_words(meaning)))
    return table
