"""Reading the parts of a query that choose pieces: clef, meter, key, difficulty and catalogue fields."""

import re

from museagent.errors import MuseAgentError
from museagent.library import words
from museagent.library.codes import clef_word, meter_word
from museagent.library.query import Query, QueryError
from museagent.library.records import FIELDS
from museagent.score import Clef, Meter
from museagent.store.library import Database
from museagent.store.library_index import Filter
from museagent.theory.difficulty import LEVELS
from museagent.theory.keys import Tonality
from museagent.theory.tones import Tone

_CLEFS = [Clef(sign, line) for sign in ("G", "F", "C") for line in range(1, 6)]
_USUAL_LINES = {"g": "2", "f": "4", "c": "3"}
_NAMED_METERS = {"c": "4/4", "common": "4/4", "c|": "2/2", "cut": "2/2", "cut common": "2/2", "alla breve": "2/2"}
_EASE = {"easy": (1, 4), "medium": (5, 6), "hard": (7, 10), "difficult": (7, 10)}


def filter_of(database: Database, query: Query) -> Filter:
    if unknown := query.fields.keys() - {*FIELDS, "lyrics"}:
        raise MuseAgentError(f"there is no field {min(unknown)!r}; the fields are {', '.join(FIELDS)} and lyrics")
    spellings = {name: words.spellings(database, text, loose=False) for name, text in query.fields.items()}
    if years := re.fullmatch(r"([12]\d{3}) ?(?:[-–]|to) ?([12]\d{3})", query.fields.get("year", "").strip()):
        first, last = sorted(map(int, years.groups()))
        spellings["year"] = [list(map(str, range(first, last + 1)))]
    return Filter(
        " AND ".join(words.expression(wanted, name) for name, wanted in spellings.items() if wanted),
        " AND ".join(f"({' OR '.join(group)})" for group in sign_words(query)),
        () if query.key is None else _keys(query.key, query.spelled),
        None if query.difficulty is None else _grades(query.difficulty),
        query.pieces,
    )


def sign_words(query: Query) -> list[list[str]]:
    """For the clef and for the meter, the index words of which one must be there."""
    return [read(text) for read, text in ((_clefs, query.clef), (_meters, query.meter)) if text is not None]


def _clefs(text: str) -> list[str]:
    name = re.sub(r"^\*?clef|[ -]?clef$", "", text.strip().lower()).strip()
    if named := [clef for clef in _CLEFS if clef.name.lower() == name]:
        return [clef_word(Clef(clef.sign, clef.line, octave)) for clef in named for octave in (0, -1, 1)]
    if not (found := re.fullmatch(r"([gfc])([v^]?)([1-5]?)", name)):
        raise QueryError("clef", f"{text!r} is not a clef's name, or a sign and line such as C3")
    lines = found[3] or ("12345" if found[1] == "c" else _USUAL_LINES[found[1]])
    octave = {"v": -1, "^": 1, "": 0}[found[2]]
    return [clef_word(Clef(found[1].upper(), int(line), octave)) for line in lines]  # type: ignore[arg-type]


def _meters(text: str) -> list[str]:
    name = re.sub(r"^\*?met\((.*)\)$|^\*?m(?=\d)| time$", r"\1", text.strip().lower())
    if not (found := re.fullmatch(r"([1-9]\d?) ?[/: -] ?([1-9]\d?)", _NAMED_METERS.get(name, name), re.ASCII)):
        raise QueryError("meter", f"{text!r} is not a time signature")
    return [meter_word(Meter(int(found[1]), int(found[2])))]


def _keys(text: str, spelled: bool) -> tuple[str, ...]:
    name = re.sub(r"[ -]?sharp", "#", re.sub(r"[ -]?flat", "b", text.strip(), flags=re.I), flags=re.I)
    found = re.fullmatch(r"([A-Ga-g][#♯b♭]?)?[ -]*(?:(m|(?i:min(?:or)?))|(M|(?i:maj(?:or)?)))?", name)
    if not found or not name:
        raise QueryError("key", f"{text!r} is not a key")
    modes = ["minor"] if found[2] else ["major"] if found[3] else ["major", "minor"]
    shifts = (0,) if spelled else (-12, 0, 12)
    tonics = [Tone.parse(found[1]).fifths + shift for shift in shifts] if found[1] else range(-7, 11)
    return tuple(str(Tonality(Tone(tonic), mode)) for tonic in tonics for mode in modes)


def _grades(text: str) -> tuple[int, int]:
    name = text.strip().lower()
    if name in LEVELS:
        return 2 * LEVELS.index(name) + 1, 2 * LEVELS.index(name) + 2
    if name in _EASE:
        return _EASE[name]
    found = re.fullmatch(r"(\d\d?)(?: ?[-–] ?(\d\d?))?", name)
    if not found or not 1 <= int(found[1]) <= int(found[2] or found[1]) <= 10:
        raise QueryError("difficulty", f"give grades from 1 to 10, or one of {', '.join(LEVELS)}")
    return int(found[1]), int(found[2] or found[1])
