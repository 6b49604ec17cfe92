"""Keys, their signatures and their relations."""

from dataclasses import dataclass
from typing import Self

from museagent.theory.scales import Scale
from museagent.theory.tones import Tone

MAX_SIGNATURE = 7
# How far along the line of fifths each mode's tonic lies from the major key of the same signature.
MODE_FIFTHS = {
    **{"major": 0, "minor": 3, "Ionian": 0, "Dorian": 2, "Phrygian": 4},
    **{"Lydian": -1, "Mixolydian": 1, "Aeolian": 3, "Locrian": 5},
}


@dataclass(frozen=True, slots=True)
class Tonality:
    """A key as heard: a tonic and a mode. (`score.Key` is a signature as printed.)"""

    tonic: Tone
    mode: str = "major"  # one of MODE_FIFTHS

    @classmethod
    def of_signature(cls, fifths: int, mode: str = "major") -> Self:
        return cls(Tone(fifths + MODE_FIFTHS[mode]), mode)

    @property
    def fifths(self) -> int:
        """Sharps in its signature, or flats if negative."""
        return self.tonic.fifths - MODE_FIFTHS[self.mode]

    @property
    def is_minor(self) -> bool:
        return MODE_FIFTHS[self.mode] > 1

    @property
    def scale(self) -> Scale:
        return Scale(self.tonic, "natural minor" if self.mode == "minor" else self.mode)

    @property
    def relative(self) -> "Tonality":
        return Tonality.of_signature(self.fifths, "major" if self.is_minor else "minor")

    @property
    def parallel(self) -> "Tonality":
        return Tonality(self.tonic, "major" if self.is_minor else "minor")

    @property
    def enharmonic(self) -> "Tonality | None":
        """The same key under another signature, if one can be written."""
        others = (self.shifted(-12), self.shifted(12))
        return next((key for key in others if abs(key.fifths) <= MAX_SIGNATURE), None)

    @property
    def closely_related(self) -> tuple["Tonality", ...]:
        """The five keys whose signatures differ from this one by an accidental at most."""
        dominant, subdominant = self.shifted(1), self.shifted(-1)
        return (self.relative, dominant, subdominant, dominant.relative, subdominant.relative)

    def shifted(self, fifths: int) -> "Tonality":
        return Tonality(Tone(self.tonic.fifths + fifths), self.mode)

    def degree(self, number: int) -> Tone:
        """The note of a degree from 1 to 7, as the signature has it."""
        return self.scale.tones[number - 1]

    def relation_to(self, home: "Tonality") -> str:
        """What this key is to another, such as `the dominant`."""
        if self == home:
            return "the tonic"
        if self in (home.relative, home.parallel):
            return f"the {'relative' if self == home.relative else 'parallel'} {self.mode}"
        names = {1: "dominant", -1: "subdominant", 2: "supertonic", 4: "mediant", 3: "submediant", 5: "leading-tone"}
        names |= {-2: "subtonic", -5: "Neapolitan"}
        names |= {-3: "mediant", -4: "submediant"} if home.is_minor else {-3: "flat mediant", -4: "flat submediant"}
        if (name := names.get(self.tonic.fifths - home.tonic.fifths)) is None:
            return "a distant key"
        return f"the {name}" if name.endswith("dominant") and self.mode == home.mode else f"the {name} {self.mode}"

    def __str__(self) -> str:
        return f"{self.tonic} {self.mode}"


def signature_tones(fifths: int) -> tuple[Tone, ...]:
    """A signature's sharps or flats, in the order in which they are written."""
    return tuple(Tone(6 + n) if fifths > 0 else Tone(-2 - n) for n in range(abs(fifths)))


def signature_name(fifths: int) -> str:
    if not fifths:
        return "no sharps or flats"
    return f"{abs(fifths)} {'sharp' if fifths > 0 else 'flat'}{'s' * (abs(fifths) > 1)}"
