"""Between durations and the values that are written for them."""

from fractions import Fraction
from functools import lru_cache

from museagent.score import Tuplet
from museagent.score.notes import dotted

MAX_DOTS = 4
VALUES = tuple(Fraction(32, 2**power) for power in range(14))
_DOTTED = {dotted(value, dots): (value, dots) for value in VALUES for dots in range(MAX_DOTS + 1)}


def plain_value(duration: Fraction) -> tuple[Fraction, int] | None:
    """The value and dots of exactly this length, if there are any."""
    return _DOTTED.get(duration)


@lru_cache(maxsize=4096)
def written_value(duration: Fraction, tuplet: Tuplet | None = None) -> tuple[Fraction, int, Tuplet | None]:
    """A value, dots and tuplet for a duration: the given tuplet if it fits, else the simplest one that does."""
    if duration <= 0:
        return Fraction(1, 2), 0, None
    if tuplet and (found := plain_value(duration * tuplet.actual / tuplet.normal)):
        return *found, tuplet
    if found := plain_value(duration):
        return *found, None
    odd = duration.denominator // (duration.denominator & -duration.denominator)
    normal = 1 << (odd.bit_length() - 1)
    if found := plain_value(duration * odd / normal):
        return *found, Tuplet(odd, normal)
    value = next((value for value in reversed(VALUES) if value >= duration), VALUES[0])
    ratio = value / duration
    return value, 0, Tuplet(ratio.numerator, ratio.denominator)
