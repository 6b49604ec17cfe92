"""Putting facts into English."""

from collections.abc import Iterable
from fractions import Fraction

from museagent.score import Chord

MAX_LISTED = 40  # items spelled out in one sentence

VALUE_NAMES = {
    Fraction(16): "longa",
    Fraction(8): "double whole",
    Fraction(4): "whole",
    Fraction(2): "half",
    Fraction(1): "quarter",
    Fraction(1, 2): "eighth",
    Fraction(1, 4): "sixteenth",
    Fraction(1, 8): "thirty-second",
    Fraction(1, 16): "sixty-fourth",
    Fraction(1, 32): "128th",
    Fraction(1, 64): "256th",
}
TUPLET_NAMES = {2: "duplet", 3: "triplet", 4: "quadruplet", 5: "quintuplet", 6: "sextuplet", 7: "septuplet"}
_DOTS = ("", "dotted ", "double-dotted ", "triple-dotted ")


def listed(items: Iterable[object], *, limit: int = MAX_LISTED, between: str = ", ", last: str = " and ") -> str:
    """As in "a, b and c"."""
    words = [str(item) for item in items]
    if len(words) > limit:
        return f"{between.join(words[:limit])} and {len(words) - limit} more"
    return last.join(filter(None, (between.join(words[:-1]), *words[-1:])))


def counted(count: float, noun: str, plural: str | None = None) -> str:
    """As in "1 bar", "3 bars", "no bars"."""
    return f"{f'{count:g}' if count else 'no'} {noun if count == 1 else plural or noun + 's'}"


def a_or_an(name: str) -> str:
    """As in "a half note", "an eighth note", "a unison"."""
    return f"{'an' if name.startswith((*'aeio8', '11')) else 'a'} {name}"


def bars_label(numbers: Iterable[int]) -> str:
    """As in "bar 6", "bars 1–4 and 9"."""
    unique = sorted(set(numbers))
    if unique == [0]:
        return "the pickup (bar 0)"
    runs: list[list[int]] = []
    for number in unique:
        if runs and number == runs[-1][1] + 1:
            runs[-1][1] = number
        else:
            runs.append([number, number])
    return ("bar " if len(unique) == 1 else "bars ") + listed(a if a == b else f"{a}–{b}" for a, b in runs)


def sentence(text: str) -> str:
    """With a capital and a full stop."""
    return text[:1].upper() + text[1:] + ("" if text.endswith((".", "?", "!")) else ".")


def ordinal(number: int) -> str:
    words = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"]
    if number < 0:
        return "last" if number == -1 else f"{ordinal(-number)} last"
    suffix = "th" if 10 < number % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return words[number - 1] if 0 < number <= len(words) else f"{number}{suffix}"


def value_name(value: Fraction, dots: int = 0) -> str:
    """As in "dotted quarter"."""
    return _DOTS[min(dots, 3)] + VALUE_NAMES.get(value, f"{value}-quarter")


def length_name(length: Fraction) -> str:
    """The written value that lasts so many quarter notes: "dotted quarter" for 3/2."""
    for dots in range(3):
        if (value := length / (2 - Fraction(1, 2**dots))) in VALUE_NAMES:
            return value_name(value, dots)
    return value_name(length)


def rhythm_name(chord: Chord) -> str:
    """As in "dotted quarter note", "triplet eighth note", "whole rest"."""
    name = (
        value_name(chord.value, chord.dots)
        if chord.value
        else "whole"
        if chord.is_rest
        else length_name(chord.duration)
    )
    tuplet = TUPLET_NAMES.get(chord.tuplet.actual, "tuplet") + " " if chord.tuplet else ""
    return f"{tuplet}{name} {'rest' if chord.is_rest else 'note'}"
