"""Where bars start and beats fall."""

from fractions import Fraction
from itertools import accumulate

from museagent.score import Bar, Meter, Moment, Score

_UNMARKED = Meter(4, 4)


def meter_of(bar: Bar) -> Meter:
    """The meter in force; without one, quarter-note beats in fours."""
    return bar.meter or _UNMARKED


def bar_starts(score: Score) -> list[Fraction]:
    """Quarter notes from the start to each bar as printed, and to the end."""
    return list(accumulate((bar.length for bar in score.bars), initial=Fraction(0)))


def lead_in(score: Score, index: int) -> Fraction:
    """How much of a full bar lies before this one starts: some, in a pickup or the second half of a split bar."""
    bar = score.bars[index]
    if bar.meter is None or bar.length >= bar.meter.length:
        return Fraction(0)
    before = score.bars[index - 1] if index else None
    late = before is None or before.number == bar.number or before.length + bar.length == bar.meter.length
    opens_pair = before is not None and index > 1 and score.bars[index - 2].number == before.number != bar.number
    return bar.meter.length - bar.length if late and not opens_pair and len(score.bars) > 1 else Fraction(0)


def beat_of(score: Score, moment: Moment) -> Fraction:
    """The beat of a moment, counted from 1."""
    return 1 + (moment.onset + lead_in(score, moment.bar_index)) / meter_of(score.bars[moment.bar_index]).beat
