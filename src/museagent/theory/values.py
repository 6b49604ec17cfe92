"""Note values in American and British terms. Lengths are in quarter notes."""

from fractions import Fraction

from museagent.score.notes import dotted

VALUES = {
    Fraction(8): ("double whole", "breve"),
    Fraction(4): ("whole", "semibreve"),
    Fraction(2): ("half", "minim"),
    Fraction(1): ("quarter", "crotchet"),
    Fraction(1, 2): ("eighth", "quaver"),
    Fraction(1, 4): ("sixteenth", "semiquaver"),
    Fraction(1, 8): ("thirty-second", "demisemiquaver"),
    Fraction(1, 16): ("sixty-fourth", "hemidemisemiquaver"),
    Fraction(1, 32): ("hundred-twenty-eighth", "semihemidemisemiquaver"),
}
_DOTS = ("", "dotted ", "double-dotted ", "triple-dotted ")


def written_value(length: Fraction) -> tuple[Fraction, int] | None:
    """The one value and number of dots that last this long, if any do."""
    return next(((value, dots) for value in VALUES for dots in range(4) if dotted(value, dots) == length), None)


def value_name(length: Fraction, *, british: bool = False, rest: bool = False) -> str:
    """Such as `dotted quarter note`, `quaver rest` or `triplet eighth note`; an odd length is given in quarters."""
    prefix = ""
    if (written := written_value(length)) is None and (written := written_value(length * 3 / 2)):
        prefix = "triplet "
    if written is None:
        return f"{mixed_number(length)} {'crotchets' if british else 'quarter notes'}"
    value, dots = written
    return prefix + _DOTS[dots] + VALUES[value][british] + (" rest" if rest else "" if british else " note")


def both_names(length: Fraction, *, british: bool = False, rest: bool = False) -> str:
    """A value's name with the other side of the Atlantic's in brackets."""
    return f"{value_name(length, british=british, rest=rest)} ({value_name(length, british=not british, rest=rest)})"


def mixed_number(number: Fraction) -> str:
    """`3`, `3/4` or `1 1/2`."""
    whole, part = divmod(number, 1)
    return f"{whole} {part}" if whole and part else str(number)
