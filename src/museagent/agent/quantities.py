"""Options that give a measurement roughly: "about a minute and a half", "60 to 80%", "over 100"."""

import math
import re
from collections.abc import Mapping

from museagent.agent.language.spelling import digits, tidy

_NUMBER = r"\d+(?:\.\d+)?"
_HALF = r" and a half"
_MINUTES = rf"(?:({_NUMBER})|(half )?an?)({_HALF})? ?min\w*({_HALF})?(?: and)?(?: ({_NUMBER}))?|(\d+):(\d\d)"
_A_RATE = r"(\d(?: (?!(?:and|or|to|than)\b)[a-z-]+){0,3}) (?:a|per|to the) min\w*"  # "90 a minute" is no length of time
_BELOW = r"under|below|less than|fewer than|slower than|shorter than|at most|up to|or (?:less|fewer)|<"
_ABOVE = r"over|above|more than|faster than|longer than|at least|or more|>|\+"
_NEAR = 1.2  # the ratio within which a measurement is the same
_CLEARLY_NEAREST = 1.5  # or within which it is, where the next option is much further off


def option_for(value: float, options: Mapping[int, str]) -> int | None:
    """The option whose range holds a measurement, or else the one that is near it."""
    ratios = {n: _ratio(value, *span) for n, option in options.items() if (span := span_of(option))}
    first, second, *_ = *sorted(ratios.values()), math.inf, math.inf
    near = first <= _NEAR or (first <= _CLEARLY_NEAREST and second > first**2 and len(ratios) == len(options))
    return min(ratios, key=ratios.__getitem__) if near else None


def is_near(value: float, claim: float) -> bool:
    """As a yes to "is it 120?" has to be: nearer than an option."""
    return _ratio(value, claim, claim) <= math.sqrt(_NEAR)


def span_of(option: str) -> tuple[float, float] | None:
    """Its least and greatest; minutes are given in seconds."""
    text = digits(tidy(option)).lower()
    text = re.sub(_A_RATE, r"\1", text)
    text = re.sub(rf"({_NUMBER})(?= ?(?:-|to|and) ?{_NUMBER} ?min)", r"\1 min,", text)
    numbers = [
        float(number)
        for number in re.findall(_NUMBER, re.sub(_MINUTES, _seconds, re.sub(r"(?<=\d),(?=\d{3})", "", text)))
    ]
    if not numbers:
        return None
    if re.search(rf"(?<![a-z])(?:{_BELOW})", text):
        return 0, numbers[0]
    if re.search(rf"(?<![a-z])(?:{_ABOVE})", text):
        return numbers[0], math.inf
    return min(numbers[:2]), max(numbers[:2])


def _seconds(found: re.Match[str]) -> str:
    if found[6]:
        return str(60 * int(found[6]) + int(found[7]))
    minutes = float(found[1] or (0.5 if found[2] else 1)) + 0.5 * bool(found[3] or found[4])
    return str(60 * minutes + float(found[5] or 0))


def _ratio(value: float, least: float, most: float) -> float:
    nearest = min(max(value, least), most)
    return (max(value, nearest) + 1e-9) / (min(value, nearest) + 1e-9)
