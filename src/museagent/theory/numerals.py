"""Roman numerals, both ways: the numeral of a chord in a key, and the chord of a numeral."""

import re

from museagent.theory.chords import AUGMENTED_SIXTHS, ChordName
from museagent.theory.keys import Tonality
from museagent.theory.scales import Scale
from museagent.theory.tones import Tone

ROMANS = ("I", "II", "III", "IV", "V", "VI", "VII")
NUMERAL = r"(?:[b#♭♯]?(?:VII|VI|V|IV|III|II|I|vii|vi|v|iv|iii|ii|i)|N|It|Ger|Gr|Fr|Cad)"
FIGURES = r"(?:6/?4/?2|6/?4|6/?5|6/?3|5/?3|4/?3|4/?2|13|11|[2679])"
FULL_NUMERAL = rf"{NUMERAL}(?:/o|[o°ºø+]|dim)?(?:M|maj)?{FIGURES}?[abcd]?(?:/{NUMERAL})?"

_PARTS = re.compile(rf"({NUMERAL})(/o|[o°ºø+]|dim)?(M|maj)?({FIGURES})?([abcd])?(?:/({NUMERAL}))?")
_INVERSIONS = {"6": 1, "63": 1, "64": 2, "65": 1, "43": 2, "42": 3, "2": 3, "642": 3}
_SEVENTHS = ("7", "65", "43", "42", "2", "642")
_EXTENDED = {"9": "ninth", "11": "eleventh", "13": "thirteenth"}
_SIXTHS = {"It": "Italian sixth", "Ger": "German sixth", "Gr": "German sixth", "Fr": "French sixth"}
_SIGNS = {"diminished": "o", "diminished seventh": "o", "half-diminished seventh": "ø", "major seventh": "M"}
_DOMINANTS = ("major", "dominant seventh", "augmented", "dominant ninth", "dominant minor ninth")
_LEADING = ("diminished", "diminished seventh", "half-diminished seventh")
_STACKS = {
    (4, 1): "major",
    (-3, 1): "minor",
    (-3, -6): "diminished",
    (4, 8): "augmented",
    (4, 1, -2): "dominant seventh",
    (4, 1, 5): "major seventh",
    (-3, 1, -2): "minor seventh",
    (-3, -6, -2): "half-diminished seventh",
    (-3, -6, -9): "diminished seventh",
    (-3, 1, 5): "minor-major seventh",
    (4, 8, 5): "augmented major seventh",
}


def scale_chord(scale: Scale, degree: int, *, seventh: bool = False) -> ChordName | None:
    """The chord stacked in thirds on a degree of a seven-note scale; None if it has no common name."""
    root, *rest = (scale.tones[(degree - 1 + step) % 7] for step in range(0, 7 if seventh else 5, 2))
    quality = _STACKS.get(tuple(tone.fifths - root.fifths for tone in rest))
    return ChordName(root, quality) if quality else None


def diatonic_chord(key: Tonality, degree: int, *, seventh: bool = False) -> ChordName:
    """The usual chord on a degree. In a minor key V and vii take the leading tone."""
    scale = Scale(key.tonic, "harmonic minor") if key.mode == "minor" and degree in (5, 7) else key.scale
    chord = scale_chord(scale, degree, seventh=seventh)
    assert chord is not None
    return chord


def common_chords(first: Tonality, second: Tonality) -> list[ChordName]:
    """The triads of both keys, which can pivot between them."""

    def triads(key: Tonality) -> list[ChordName]:
        natural = (scale_chord(key.scale, degree) for degree in range(1, 8))
        return list(dict.fromkeys([*(diatonic_chord(key, degree) for degree in range(1, 8)), *filter(None, natural)]))

    return [chord for chord in triads(first) if chord in triads(second)]


def chord_of(numeral: str, key: Tonality) -> ChordName:
    """The chord that a numeral such as `V65/V`, `iib` or `Ger65` means. Raises `ValueError`."""
    if not (found := _PARTS.fullmatch(numeral)):
        raise ValueError(f"{numeral!r} is not a Roman numeral such as V7, ii6 or IVb")
    head, sign, major, figures, letter, target = (part or "" for part in found.groups())
    figures = figures.replace("/", "")
    if target:
        goal = chord_of(target, key)
        key = Tonality(goal.root, "major" if goal.quality == "major" else "minor")
    inversion = "abcd".index(letter) if letter else _INVERSIONS.get(figures, 0)
    if head in _SIXTHS:
        chord = ChordName(Tone(key.tonic.fifths + (2 if head == "Fr" else 6)), _SIXTHS[head])
        return chord.over(Tone(key.tonic.fifths - 4))
    if head == "Cad":
        return diatonic_chord(key, 1).inverted(2)
    if head == "N":
        return ChordName(Tone(key.tonic.fifths - 5)).inverted(inversion)
    roman = head.lstrip("b#♭♯")
    root = _root(head, key)
    seventh = figures in _SEVENTHS or sign in ("ø", "/o")
    if figures in _EXTENDED:
        quality = f"{'dominant' if roman.isupper() else 'minor'} {_EXTENDED[figures]}"
        quality = "dominant minor ninth" if (quality, key.mode) == ("dominant ninth", "minor") else quality
    elif sign in ("ø", "/o"):
        quality = "half-diminished seventh"
    elif sign:
        quality = ("augmented" if sign == "+" else "diminished") + " seventh" * seventh
    elif not seventh:
        quality = "major" if roman.isupper() else "minor"
    elif roman.islower():
        quality = "minor-major seventh" if major else "minor seventh"
    else:
        in_key = roman != "V" and Tone(root.fifths + 5) in key.scale.tones
        quality = "major seventh" if major or in_key else "dominant seventh"
    try:
        return ChordName(root, quality).inverted(inversion)
    except (IndexError, KeyError):
        raise ValueError(f"{numeral!r} is not a chord") from None


def numeral_of(chord: ChordName, key: Tonality, *, applied: bool = True) -> str:
    """A chord's numeral as RomanText writes it. With `applied`, a chromatic dominant is named for its goal: `V7/V`."""
    if chord.quality in AUGMENTED_SIXTHS:
        head = {"Italian sixth": "It", "German sixth": "Ger", "French sixth": "Fr"}[chord.quality]
        return head + (chord.figures or "53")
    if applied and (goal := _goal(chord, key)) is not None:
        local = Tonality(goal.root, goal.quality)
        return f"{numeral_of(chord, local, applied=False)}/{numeral_of(goal, key, applied=False)}"
    degree = key.tonic.up_to(chord.root).steps
    lower = Tone(chord.root.fifths - 3) in chord.tones
    roman = ROMANS[degree].lower() if lower else ROMANS[degree]
    change = (chord.root.fifths - _root(roman, key).fifths) // 7
    if key.mode == "minor" and degree > 4 and change:
        change = 1 if change > 0 else -1
    sign = "+" if chord.quality.startswith("augmented") else _SIGNS.get(chord.quality, "")
    if chord.quality == "dominant seventh" and Tone(chord.root.fifths + 5) in key.scale.tones and degree != 4:
        sign = "d"
    figures = "9" if chord.quality.endswith("ninth") and not chord.inversion else chord.figures
    return "#" * change + "b" * -change + roman + sign + figures


def printed(numeral: str) -> str:
    """A RomanText numeral with the signs that musicians write."""
    return numeral.replace("o", "°").replace("b", "♭").replace("#", "♯")


def british(chord: ChordName, key: Tonality) -> str:
    """The numeral with its inversion as a letter: `Ic`, `V7b`."""
    head, _, goal = printed(numeral_of(chord.over(chord.root), key)).partition("/")
    return head + ("", "b", "c", "d", "e")[min(chord.inversion, 4)] + f"/{goal}" * bool(goal)


def function_of(chord: ChordName, key: Tonality) -> str:
    """`tonic`, `predominant`, `dominant` or `secondary dominant`."""
    if _goal(chord, key) is not None:
        return "secondary dominant"
    degree = key.tonic.up_to(chord.root).steps + 1
    return "tonic" if degree in (1, 3, 6) else "dominant" if degree in (5, 7) else "predominant"


def _root(head: str, key: Tonality) -> Tone:
    """In a minor key, lower-case vi and vii stand on the raised degrees, and an accidental there only confirms."""
    roman = head.lstrip("b#♭♯")
    degree = ROMANS.index(roman.upper()) + 1
    change = 0 if head == roman else -1 if head[0] in "b♭" else 1
    if key.mode == "minor" and degree > 5:
        change = int(change > 0 if change else roman.islower())
    elif key.mode == "minor" and degree == 3:
        change = max(change, 0)
    return Tone(key.degree(degree).fifths + 7 * change)


def _goal(chord: ChordName, key: Tonality) -> ChordName | None:
    """The triad that a chromatic chord is the dominant or leading-tone chord of."""
    if set(chord.tones) <= set(key.scale.tones) or chord.quality not in _DOMINANTS + _LEADING:
        return None
    root = Tone(chord.root.fifths - (1 if chord.quality in _DOMINANTS else 5))
    if root == key.tonic or root not in key.scale.tones:
        return None
    degree = key.tonic.up_to(root).steps + 1
    if key.mode == "minor" and degree == 7 and chord.quality in ("major", "diminished", "half-diminished seventh"):
        return None  # IV and vi of the melodic minor
    goal = diatonic_chord(key, degree) if degree != 7 else scale_chord(key.scale, 7)
    if goal and goal.quality == "diminished":
        return None if chord.quality == "major" else ChordName(goal.root, "minor")
    return goal
