"""The meters and positions that a performance can be written in."""

from museagent.score import Meter

TICKS = 24  # in a quarter note, which holds thirty-seconds and triplet sixteenths
LONGEST_STEP = 8 * TICKS
METERS = (Meter(4, 4), Meter(3, 4), Meter(2, 4), Meter(6, 8), Meter(3, 8), Meter(9, 8), Meter(12, 8))
LEVELS = 5


def bar_ticks(meter: Meter) -> int:
    return int(meter.length * TICKS)


def beat_ticks(meter: Meter) -> int:
    """A dotted quarter in the meters of eighths."""
    return TICKS if meter.unit == 4 else 3 * TICKS // 2


def level(meter: Meter, position: int) -> int:
    """How weak a position is: 0 for the downbeat, then the half bar, a beat, an eighth or triplet, and the rest."""
    if position == 0:
        return 0
    if position % beat_ticks(meter) == 0:
        return 1 if 2 * position == bar_ticks(meter) else 2
    return 3 if position % 12 == 0 or (meter.unit == 4 and position % 8 == 0) else 4


def is_step(position: int, step: int) -> bool:
    """Whether one onset can follow another: both on the grid, and no mix of triplets and others within an eighth."""
    end = position + step
    if (position % 3 and position % 4) or (end % 3 and end % 4):
        return False
    return (position % 3 == 0 and end % 3 == 0) or (position % 4 == 0 and end % 4 == 0) or step >= 12
