"""Chord symbols as text (`F#m7/A`) and as MusicXML's root, kind and bass."""

import re
from dataclasses import dataclass

SUFFIXES = {
    "major": "",
    "minor": "m",
    "augmented": "aug",
    "diminished": "dim",
    "dominant": "7",
    "major-seventh": "maj7",
    "minor-seventh": "m7",
    "diminished-seventh": "dim7",
    "augmented-seventh": "aug7",
    "half-diminished": "m7b5",
    "major-minor": "m(maj7)",
    "major-sixth": "6",
    "minor-sixth": "m6",
    "dominant-ninth": "9",
    "major-ninth": "maj9",
    "minor-ninth": "m9",
    "dominant-11th": "11",
    "major-11th": "maj11",
    "minor-11th": "m11",
    "dominant-13th": "13",
    "major-13th": "maj13",
    "minor-13th": "m13",
    "suspended-second": "sus2",
    "suspended-fourth": "sus4",
    "power": "5",
}
_KINDS = {suffix: kind for kind, suffix in SUFFIXES.items()}
_SYMBOL = re.compile(r"([A-G])([#♯b♭]?)(.*?)(?:/([A-G])([#♯b♭]?))?")
_ALTERS = {"": 0, "#": 1, "♯": 1, "b": -1, "♭": -1}


@dataclass(frozen=True, slots=True)
class ChordSymbol:
    root: tuple[str, int]
    suffix: str
    bass: tuple[str, int] | None

    @property
    def kind(self) -> str:
        return _KINDS.get(self.suffix, "other")


def alter_text(alter: int) -> str:
    return "#" * alter + "b" * -alter


def parse_symbol(text: str) -> ChordSymbol | None:
    if not (found := _SYMBOL.fullmatch(text)):
        return None
    return ChordSymbol((found[1], _ALTERS[found[2]]), found[3], (found[4], _ALTERS[found[5]]) if found[4] else None)
