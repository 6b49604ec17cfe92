"""The interval between two pitches of a score, as an answer."""

from museagent.agent.answer import Answer, Evidence
from museagent.agent.phrasing import a_or_an, counted
from museagent.score import Pitch
from museagent.theory.intervals import Interval

_NICKNAMES = {0: "the same note", 1: "semitone", 2: "whole tone", 6: "tritone"}


def interval_name(interval: Interval) -> str:
    """With its article, and a wide one in octaves too: "a major 17th (2 octaves and a major third)"."""
    octaves, steps = divmod(interval.steps, 7)
    if interval.steps <= 7:
        return a_or_an(str(interval))
    if not steps and interval.quality == "perfect":
        return f"{octaves} octaves"
    in_octaves = f"{'an octave' if octaves == 1 else f'{octaves} octaves'} and {a_or_an(str(interval.simple))}"
    return in_octaves if interval.steps > 12 and steps else a_or_an(str(interval)) + f", {in_octaves}" * bool(steps)


def interval_answer(
    first: Pitch, second: Pitch, what: str, evidence: tuple[Evidence, ...], *, melodic: bool = False
) -> Answer:
    """Its first alternative value is the number of semitones."""
    interval = Interval.between(first, second)
    way = "" if not melodic or first.midi == second.midi else " up" if second.midi > first.midi else " down"
    size = counted(interval.semitones, "semitone")
    named = f"{interval} {({' up': 'ascending', ' down': 'descending'}).get(way, '')}".strip()
    motion = "leap" if interval.steps > 1 else "step"
    also = (interval.semitones, str(interval.simple), (first, second), _NICKNAMES.get(interval.semitones), motion)
    text = f"{first} to {second}, {what}, is {interval_name(interval)}{way} ({size})."
    return Answer(text, named, tuple(dict.fromkeys(evidence)), also)
