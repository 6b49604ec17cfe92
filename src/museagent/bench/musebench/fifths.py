"""The benchmark's own music theory, on the line of fifths: C is 0, G is 1, F is -1 and F♯ is 6."""

from museagent.score import Pitch

ORDINALS = ("unison", "second", "third", "fourth", "fifth", "sixth", "seventh")
DEGREES = ("tonic", "supertonic", "mediant", "subdominant", "dominant", "submediant", "leading tone")
MODES = {"Lydian": -1, "Ionian": 0, "Mixolydian": 1, "Dorian": 2, "Aeolian": 3, "Phrygian": 4, "Locrian": 5}
SCALES = {
    "major": (0, 2, 4, -1, 1, 3, 5),
    "natural minor": (0, 2, -3, -1, 1, -4, -2),
    "harmonic minor": (0, 2, -3, -1, 1, -4, 5),
    "ascending melodic minor": (0, 2, -3, -1, 1, 3, 5),
}
CHORDS = {
    "major": (0, 4, 1),
    "minor": (0, -3, 1),
    "diminished": (0, -3, -6),
    "augmented": (0, 4, 8),
    "dominant seventh": (0, 4, 1, -2),
    "major seventh": (0, 4, 1, 5),
    "minor seventh": (0, -3, 1, -2),
    "half-diminished seventh": (0, -3, -6, -2),
    "diminished seventh": (0, -3, -6, -9),
}
SIMPLE_TONES = range(-8, 13)  # those with at most one sharp or flat
_LETTERS = "FCGDAEB"


def tone(place: int) -> str:
    sharps, letter = divmod(place + 1, 7)
    return _LETTERS[letter] + "♯" * sharps + "♭" * -sharps


def place_of(pitch: Pitch) -> int:
    return _LETTERS.index(pitch.step) - 1 + 7 * pitch.alter


def tones(root: int, shape: tuple[int, ...]) -> str:
    return ", ".join(tone(root + step) for step in shape)


def interval(fifths: int) -> str:
    """The name of the rising interval that spans so many fifths, from -12 to 12."""
    quality = "perfect" if abs(fifths) < 2 else ("minor", "major")[fifths > 0]
    if abs(fifths) > 5:
        quality = ("diminished", "augmented")[fifths > 0]
    return f"{quality} {ORDINALS[4 * fifths % 7]}"


def semitones(fifths: int) -> int:
    return 7 * fifths % 12


def key(signature: int, minor: bool) -> str:
    return f"{tone(signature + 3 * minor)} {'minor' if minor else 'major'}"


def article(noun: str) -> str:
    return f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"
