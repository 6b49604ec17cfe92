"""The signs within a kern data token."""

import re
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

from museagent.formats.values import MAX_DOTS
from museagent.score import Pitch, Tuplet
from museagent.score.notes import dotted

ARTICULATIONS = {
    "^^": "strong-accent",
    "^": "accent",
    "'": "staccato",
    "`": "staccatissimo",
    "s": "spiccato",
    "~": "tenuto",
    ",": "breath-mark",
    "v": "up-bow",
    "u": "down-bow",
}
ORNAMENTS = {"T": "trill-mark", "M": "inverted-mordent", "W": "mordent", "S": "turn", "$": "inverted-turn"}
OCTAVES = {"8va": 1, "8ba": -1, "15ma": 2, "15ba": -2}

_RECIP = re.compile(r"(\d{1,9})(?:%(\d{1,9}))?")
_PITCH = re.compile(r"(([a-gA-G])\2*)(#+|-+|n)?(X?)([<>]?)")
_ARTICULATION = re.compile("|".join(map(re.escape, ARTICULATIONS)))


@dataclass(frozen=True, slots=True)
class Token:
    """One note or rest."""

    duration: Fraction | None  # None if no rhythm is given
    dots: int
    pitch: Pitch | None
    accidental: bool
    shift: int  # -1 where `>` follows the pitch and 1 where `<` does, which can mean the next staff
    articulations: tuple[str, ...]
    ornaments: tuple[str, ...]


@lru_cache(maxsize=8192)
def parse_token(text: str) -> Token:
    duration, dots = None, min(MAX_DOTS, text.count("."))
    if found := _RECIP.search(text):
        wholes = Fraction(int(found[2] or 1), int(found[1])) if int(found[1]) else Fraction(2 ** len(found[1]))
        duration = dotted(4 * wholes, dots)
    pitch, accidental, shift = None, False, 0
    if "r" not in text and (found := _PITCH.search(text)):
        octave = 3 + len(found[1]) if found[2].islower() else 4 - len(found[1])
        alter = text.count("#") - text.count("-")
        if not (0 <= octave <= 9 and abs(alter) <= 3):
            raise ValueError(f"{found[0]} is not a pitch")
        pitch = Pitch(found[2].upper(), octave, alter)
        accidental = bool(found[4]) or (found[3] == "n" and "ny" not in text)
        shift = {">": -1, "<": 1}.get(found[5], 0)
    articulations = tuple(dict.fromkeys(ARTICULATIONS[sign] for sign in _ARTICULATION.findall(text)))
    signs = text.replace("s", "").upper()  # the lower case is the same ornament by a semitone
    ornaments = tuple(name for sign, name in ORNAMENTS.items() if sign in signs) if pitch else ()
    return Token(duration, dots, pitch, accidental, shift, articulations, ornaments)


@lru_cache(maxsize=1024)
def kern_value(duration: Fraction, dots: int) -> tuple[Fraction, Tuplet | None]:
    """The written value and tuplet that a kern rhythm implies: 12 is an eighth in a triplet."""
    plain = duration / dotted(Fraction(1), dots)
    value = Fraction(32)
    while value / 2 >= plain and value > Fraction(1, 256):
        value /= 2
    ratio = value / plain
    return value, Tuplet(ratio.numerator, ratio.denominator) if ratio != 1 else None


def recip(duration: Fraction, dots: int) -> str:
    """The kern rhythm of a duration."""
    per_whole = 4 * dotted(Fraction(1), dots) / duration
    if per_whole.denominator == 1:
        return f"{per_whole}{'.' * dots}"
    long_values = {Fraction(1, 2): "0", Fraction(1, 4): "00", Fraction(1, 8): "000"}
    return long_values.get(per_whole, f"{per_whole.numerator}%{per_whole.denominator}") + "." * dots


def pitch_text(pitch: Pitch) -> str:
    letters = pitch.step.lower() * (pitch.octave - 3) if pitch.octave > 3 else pitch.step * (4 - pitch.octave)
    return letters + "#" * pitch.alter + "-" * -pitch.alter
