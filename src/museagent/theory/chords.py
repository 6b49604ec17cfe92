"""Chords: spelling them, naming them, and their lead-sheet symbols."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

from museagent.score import Pitch
from museagent.theory.intervals import Interval
from museagent.theory.tones import Tone

POSITIONS = ("root position", "first inversion", "second inversion", "third inversion", "fourth inversion")

# Each quality's intervals above the root, and its symbols with the usual one first. Earlier rows win in naming.
_TABLE = {
    "major": ("P1 M3 P5", ("", "maj", "M")),
    "minor": ("P1 m3 P5", ("m", "min", "-")),
    "diminished": ("P1 m3 d5", ("dim", "°", "o")),
    "augmented": ("P1 M3 A5", ("aug", "+")),
    "dominant seventh": ("P1 M3 P5 m7", ("7", "dom7")),
    "major seventh": ("P1 M3 P5 M7", ("maj7", "M7", "Maj7", "Δ7", "Δ", "ma7")),
    "minor seventh": ("P1 m3 P5 m7", ("m7", "min7", "-7", "mi7")),
    "half-diminished seventh": ("P1 m3 d5 m7", ("m7b5", "ø7", "ø", "min7b5", "-7b5")),
    "diminished seventh": ("P1 m3 d5 d7", ("dim7", "°7", "o7")),
    "minor-major seventh": ("P1 m3 P5 M7", ("mMaj7", "mM7", "mmaj7", "minmaj7")),
    "augmented seventh": ("P1 M3 A5 m7", ("7#5", "aug7", "+7")),
    "augmented major seventh": ("P1 M3 A5 M7", ("maj7#5", "+M7", "augmaj7")),
    "Italian sixth": ("P1 d3 d5", ("It6",)),
    "German sixth": ("P1 d3 d5 d7", ("Ger6",)),
    "French sixth": ("P1 M3 d5 m7", ("Fr6",)),
    "suspended fourth": ("P1 P4 P5", ("sus4", "sus")),
    "suspended second": ("P1 M2 P5", ("sus2",)),
    "major sixth": ("P1 M3 P5 M6", ("6", "maj6", "add6")),
    "minor sixth": ("P1 m3 P5 M6", ("m6", "min6")),
    "seventh suspended fourth": ("P1 P4 P5 m7", ("7sus4", "7sus")),
    "seventh flat five": ("P1 M3 d5 m7", ("7b5",)),
    "added ninth": ("P1 M3 P5 M9", ("add9", "add2")),
    "dominant ninth": ("P1 M3 P5 m7 M9", ("9",)),
    "dominant minor ninth": ("P1 M3 P5 m7 m9", ("7b9",)),
    "seventh sharp nine": ("P1 M3 P5 m7 A9", ("7#9",)),
    "major ninth": ("P1 M3 P5 M7 M9", ("maj9", "M9")),
    "minor ninth": ("P1 m3 P5 m7 M9", ("m9", "min9")),
    "dominant eleventh": ("P1 M3 P5 m7 M9 P11", ("11",)),
    "minor eleventh": ("P1 m3 P5 m7 M9 P11", ("m11",)),
    "dominant thirteenth": ("P1 M3 P5 m7 M9 P11 M13", ("13",)),
    "open fifth": ("P1 P5", ("5",)),
}
QUALITIES = {name: tuple(map(Interval.parse, formula.split())) for name, (formula, _) in _TABLE.items()}
SUFFIXES = {suffix: name for name, (_, suffixes) in _TABLE.items() for suffix in suffixes}
AUGMENTED_SIXTHS = ("Italian sixth", "German sixth", "French sixth")
_SYMBOL = re.compile(r"([A-G](?:##|bb|[#b])?)(.*?)(?:/([A-G][#b]?))?")


@dataclass(frozen=True, slots=True)
class ChordName:
    root: Tone
    quality: str = "major"  # one of QUALITIES
    bass: Tone | None = None  # None for the root

    @classmethod
    def parse(cls, symbol: str) -> Self:
        """Read a symbol such as `F#m7/A`. Raises `ValueError`."""
        plain = symbol.strip().translate(str.maketrans({"♯": "#", "♭": "b", "(": "", ")": "", "º": "°"}))
        if not (found := _SYMBOL.fullmatch(plain)) or found[2] not in SUFFIXES:
            raise ValueError(f"{symbol!r} is not a chord symbol such as C, F#m or G7/B")
        return cls(Tone.parse(found[1]), SUFFIXES[found[2]]).over(Tone.parse(found[3] or found[1]))

    @property
    def tones(self) -> tuple[Tone, ...]:
        """Root, third, fifth and so on."""
        return tuple(self.root + interval for interval in QUALITIES[self.quality])

    @property
    def lowest(self) -> Tone:
        return self.bass or self.root

    @property
    def inversion(self) -> int:
        """0 for root position, and for a bass that is not in the chord."""
        return self.tones.index(self.lowest) if self.lowest in self.tones else 0

    @property
    def position(self) -> str:
        return POSITIONS[min(self.inversion, len(POSITIONS) - 1)]

    @property
    def from_bass(self) -> tuple[Tone, ...]:
        """Its notes in close position above the bass."""
        if self.lowest not in self.tones:
            return (self.lowest, *self.tones)
        return self.tones[self.inversion :] + self.tones[: self.inversion]

    @property
    def figures(self) -> str:
        """The figures that follow its Roman numeral: `6` for a triad in first inversion."""
        return ("", "6", "64")[self.inversion] if len(self.tones) < 4 else ("7", "65", "43", "42")[self.inversion % 4]

    @property
    def symbol(self) -> str:
        if self.quality in AUGMENTED_SIXTHS:
            return _TABLE[self.quality][1][0]
        suffix = _TABLE[self.quality][1][0].replace("b", "♭").replace("#", "♯")
        return f"{self.root}{suffix}" + (f"/{self.bass}" if self.bass else "")

    def over(self, bass: Tone) -> Self:
        return replace(self, bass=None if bass == self.root else bass)

    def inverted(self, inversion: int) -> Self:
        return self.over(self.tones[inversion])

    def member(self, tone: Tone) -> str | None:
        """What a note is in this chord: `root`, `third`, `fifth`..."""
        for interval in QUALITIES[self.quality]:
            if (self.root + interval).pitch_class == tone.pitch_class:
                return str(interval).split()[-1] if interval.steps else "root"
        return None

    def __str__(self) -> str:
        return self.quality if self.quality in AUGMENTED_SIXTHS else f"{self.root} {self.quality}"


def name_chord(tones: Sequence[Tone]) -> ChordName | None:
    """The chord of these notes, the first being the bass; None if they make none.

    Spelling decides where it can. Failing that a seventh or ninth chord may lack its fifth, then the notes may be
    respelled, and a bare third counts as a triad.
    """
    given = list(dict.fromkeys(tones))
    candidates = [ChordName(root, quality) for quality in QUALITIES for root in given]
    spelled, sounding = set(given), {tone.pitch_class for tone in given}
    tests = (
        lambda chord: set(chord.tones) == spelled,
        lambda chord: _without_fifth(chord) == spelled,
        lambda chord: {tone.pitch_class for tone in chord.tones} == sounding,
    )
    for test in tests:
        if found := next(filter(test, candidates), None):
            return found.over(next(t for t in found.tones if t.pitch_class == given[0].pitch_class))
    return None


def name_pitches(pitches: Iterable[Pitch]) -> ChordName | None:
    """The chord of pitches in any order."""
    return name_chord([Tone.of(pitch) for pitch in sorted(pitches, key=lambda pitch: pitch.midi)])


def _without_fifth(chord: ChordName) -> set[Tone]:
    if "suspended" in chord.quality or len(chord.tones) < 3:
        return set(chord.tones)
    return set(chord.tones) - {Tone(chord.root.fifths + 1)}
