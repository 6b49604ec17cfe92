"""Finding words whatever their case and accents, and despite slips of typing or of reading."""

import re
import unicodedata
from collections.abc import Sequence

from museagent.errors import MuseAgentError
from museagent.files import as_text
from museagent.store import library_index
from museagent.store.library import Database

MAX_WORDS = 50

_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe", "ı": "i", "♭": " flat ", "♯": " sharp "})
_WORD = re.compile(r"[^\W\d_]+|\d+")
_UMLAUT = re.compile(r"(?<=[aou])e")
_MOST_SPELLINGS = 12


def split_words(text: str) -> list[str]:
    """Lower-case words without accents. Digits stand apart, so that K331 is K. 331."""
    letters = unicodedata.normalize("NFKD", as_text(text)).casefold().translate(_LETTERS)
    return _WORD.findall("".join(letter for letter in letters if not unicodedata.combining(letter)))


def spellings(database: Database, text: str, *, loose: bool) -> list[list[str]]:
    """For each word, what it may stand for. A word that the library has stands for itself alone, unless `loose`."""
    words = split_words(text)
    if len(words) > MAX_WORDS:
        raise MuseAgentError(f"a search may have {MAX_WORDS} words")
    return [
        [word] if not loose and library_index.has_word(database, word) else [word, *_near(database, word)]
        for word in words
    ]


def expression(words: Sequence[Sequence[str]], column: str = "") -> str:
    """An FTS5 expression that wants some spelling of every word."""
    wanted = " AND ".join("(" + " OR ".join(f'"{spelling}"' for spelling in word) + ")" for word in words)
    return f"{column} : ({wanted})" if column else wanted


def _near(database: Database, word: str) -> list[str]:
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    if len(word) < 4 or word.isdigit():
        return []
    slips = 1 + (len(word) >= 7) + (len(word) >= 11)
    known = library_index.vocabulary(database, len(word) - slips, len(word) + 8)
    near = process.extract(word, known, scorer=OSA.distance, score_cutoff=slips, limit=_MOST_SPELLINGS)
    longer = [other for other in known if other.startswith(word)][:_MOST_SPELLINGS]
    return [_UMLAUT.sub("", word), *(other for other, _, _ in near), *longer]
