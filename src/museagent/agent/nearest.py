"""The option that comes nearest to an answer that none of them states, as when a scan is misread."""

import re
from collections.abc import Mapping

from museagent.agent.answer import Answer
from museagent.agent.language.terms import NoteName
from museagent.agent.matching import SAME, likeness, terms_of
from museagent.score import Pitch

_SIDES = {
    "right": r"right|upper|top|treble|rh",
    "left": r"left|lower|bottom|bass|lh",
}


def sides_named(option: str) -> frozenset[str] | None:
    """The hands that an option names; None if it is about something else."""
    sides = frozenset(side for side, words in _SIDES.items() if re.search(rf"\b(?:{words})\b", option, re.I))
    if re.search(r"\b(?:neither|none)\b", option, re.I):
        return frozenset()
    return frozenset(_SIDES) if re.search(r"\b(?:both|each|either)\b", option, re.I) else sides or None


def nearest_option(answer: Answer, options: Mapping[int, str]) -> int | None:
    """By the answer's second thoughts, or else by distance in bars, counts or semitones."""
    for value in answer.near:
        scores = {n: likeness(value, terms_of(option), option) for n, option in options.items()}
        if max(scores.values()) >= SAME:
            return max(scores, key=scores.__getitem__)
    own = _measures(answer.value)
    distances = {
        n: sum(abs(a - b) for a, b in zip(own, theirs, strict=True)) if len(theirs) == len(own) else _gap(own, theirs)
        for n, option in options.items()
        if own and (theirs := _measures(option))
    }
    return min(distances, key=distances.__getitem__) if len(distances) == len(options) else None


def _gap(own: list[float], theirs: list[float]) -> float:
    return min(abs(a - b) for a in own for b in theirs) + 0.001 * min(theirs)


def _measures(value: object) -> list[float]:
    """Its pitches as MIDI numbers, or else its numbers."""
    terms = terms_of(
        sorted(value) if isinstance(value, frozenset) and all(isinstance(v, int) for v in value) else value
    )
    names = [term.value for term in terms if isinstance(term.value, NoteName)]
    keys = [float(Pitch(name.step, name.octave, name.alter).midi) for name in names if name.octave is not None]
    return keys or [float(term.value) for term in terms if term.kind == "number"]
