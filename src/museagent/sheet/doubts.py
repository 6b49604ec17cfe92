"""How far a bar's reading can be trusted, and why not."""

from fractions import Fraction
from itertools import combinations
from math import exp, prod, sqrt

from museagent.score import Chord
from museagent.sheet.rhythm import PLAIN, TICKS, Step
from museagent.sheet.timing import TimedBar
from museagent.sheet.written import Event

_DOUBTFUL = 0.38  # a bar with less confidence is marked


def length_of(bars: list[TimedBar], index: int) -> Fraction:
    """A bar that comes up short for no reason keeps the meter's length, so that it shifts nothing after it."""
    bar = bars[index]
    length = Fraction(bar.rhythm.length, TICKS)
    if bar.meter and length < bar.meter.length and not _is_partial(bars, index):
        return bar.meter.length
    return length or Fraction(4)


def judge(bars: list[TimedBar], index: int, chords: list[Chord]) -> tuple[float, tuple[str, ...]]:
    """A confidence from 0 to 1, and the reasons for doubt."""
    bar = bars[index]
    length = Fraction(bar.rhythm.length, TICKS)
    counted = [event for event, step in zip(bar.events, bar.rhythm.steps, strict=True) if step.ticks]
    clarity = prod(min(head.place.confidence / 0.97, 1) for event in counted for head in event.heads)
    clarity *= bar.written.clarity * (0.5 if _clashes(chords) else 1) * (0.5 if _has_empty_staff(bar) else 1)
    clarity *= sqrt(prod(map(_presence, bar.events, bar.rhythm.steps)))
    in_tuplets = sum(step.ratio != PLAIN for step in bar.rhythm.steps)
    usual = 0.05 * len(counted) + 0.3 * in_tuplets + 1.5 * _is_partial(bars, index)
    ease = exp(-0.1 * max(bar.rhythm.cost - usual, 0))
    confidence = clarity * ease
    doubts = []
    if bar.meter and not bar.is_full and not _is_partial(bars, index):
        doubts.append(f"its notes add up to {length} quarter notes, not the {bar.meter.length} of {bar.meter}")
    elif confidence < _DOUBTFUL and ease < sqrt(_DOUBTFUL):
        doubts.append("its rhythm or voices are unclear")
    if confidence < _DOUBTFUL and clarity < sqrt(_DOUBTFUL):
        doubts.append("a note or accidental is hard to read")
    if not (counted or bar.silent or bar.written.multi_rest or bar.written.repeats_last):
        doubts.append("nothing could be read in it")
    return min(confidence, _DOUBTFUL if doubts else 1), tuple(doubts)


def _presence(event: Event, step: Step) -> float:
    """The probability that it is what it was taken for: a counted note, a grace note or nothing."""
    cost = event.counted_cost if step.ticks else event.grace_cost if step.value else event.absent_cost
    return exp(-max(cost - 0.03, 0))


def _has_empty_staff(bar: TimedBar) -> bool:
    """A staff with nothing to play has a rest, unless the other staff has both hands."""
    events = [event for event in bar.written.events if event.absent_cost > 0.7]
    used = {event.staff for event in events} | {head.staff for event in events for head in event.heads}
    one_voice = not any(odds > 0.5 for event in events for odds in event.together.values())
    return one_voice and bool(events) and not (used | bar.written.repeats_last).issuperset(bar.line.staves)


def _clashes(chords: list[Chord]) -> bool:
    """Whether a note sounds with its own sharp or flat, which is more often a misreading than the composer's wish."""
    notes = [(chord, note.pitch) for chord in chords if chord.duration for note in chord.notes]
    return any(
        ours.step == theirs.step and ours.alter != theirs.alter and first.onset == second.onset
        for (first, ours), (second, theirs) in combinations(notes, 2)
    )


def _is_partial(bars: list[TimedBar], index: int) -> bool:
    """A pickup, a last bar, or half of a bar that a sign or the end of a line divides."""
    bar = bars[index]
    if not bar.meter or not 0 < bar.rhythm.length < bar.meter.length * TICKS:
        return False
    missing = bar.meter.length * TICKS - bar.rhythm.length
    neighbours = bars[max(index - 1, 0) : index] + bars[index + 1 : index + 2]
    if any(other.rhythm.length == missing for other in neighbours):
        return True
    opens = index == 0 or bar.printed_meter or bars[index - 1].written.closes not in ("single", "")
    upbeats = {other.rhythm.length for other in bars if other.may_be_short}
    return bool(opens) or (bar.may_be_short and (missing in upbeats or index == len(bars) - 1))
