"""Transposing instruments."""

from museagent.theory.intervals import Interval
from museagent.theory.tones import Tone

# From written to sounding pitch, for each instrument in the key in which it is usually built.
_SOUNDS = {
    "piccolo": "+P8",
    "alto flute": "-P4",
    "bass flute": "-P8",
    "cor anglais": "-P5",
    "English horn": "-P5",
    "oboe d'amore": "-m3",
    "bass clarinet": "-M9",
    "alto clarinet": "-M6",
    "basset horn": "-P5",
    "clarinet": "-M2",
    "contrabassoon": "-P8",
    "double bassoon": "-P8",
    "soprano saxophone": "-M2",
    "alto saxophone": "-M6",
    "tenor saxophone": "-M9",
    "baritone saxophone": "-M13",
    "tenor horn": "-M6",
    "French horn": "-P5",
    "flugelhorn": "-M2",
    "horn": "-P5",
    "trumpet": "-M2",
    "cornet": "-M2",
    "double bass": "-P8",
    "contrabass": "-P8",
    "bass guitar": "-P8",
    "guitar": "-P8",
    "celesta": "+P8",
    "xylophone": "+P8",
    "glockenspiel": "+P15",
    **dict.fromkeys(("flute", "oboe", "bassoon", "trombone", "tuba", "violin", "viola", "cello"), "+P1"),
    **dict.fromkeys(("piano", "harp", "timpani", "marimba"), "+P1"),
}
INSTRUMENTS = {
    name: Interval.parse(code[1:]) if code[0] == "+" else -Interval.parse(code[1:]) for name, code in _SOUNDS.items()
}
_SMALL = ("clarinet", "trumpet", "cornet")  # these sound higher than written when in D, E♭, E or F


def sounding_interval(instrument: str, key: Tone | None = None) -> Interval:
    """From written to sounding pitch. `key` is the note that sounds for a written C, if not the usual one."""
    usual = INSTRUMENTS.get(instrument, Interval(0, 0))
    if key is None or key.fifths == usual.fifths:
        return usual
    rising = Interval.of_fifths(key.fifths)
    if not rising.steps or (instrument in _SMALL and rising.steps < 4):
        return rising
    return rising + Interval(-7, -12)
