"""The meters and positions that a performance can be written in."""

from museagent.errors import MuseAgentError
from museagent.score import Meter

TICKS = 24  # in a quarter note, which holds thirty-seconds and triplet sixteenths
LONGEST_STEP = 8 * TICKS
METERS = (Meter(4, 4), Meter(3, 4), Meter(2, 4), Meter(6, 8), Meter(3, 8), Meter(9, 8), Meter(12, 8))
CUT_TIME = Meter(2, 2)  # searched as 4/4, and only when it is asked for
SLOWEST_TEMPO, FASTEST_TEMPO = 15, 400  # beats a minute
LEVELS = 5


def named_meter(name: str) -> Meter:
    known = {str(meter): meter for meter in (*METERS, CUT_TIME)}
    if (meter := known.get("".join(name.split()))) is None:
        raise MuseAgentError(f"playing cannot be written in the meter {name!r}; choose among {', '.join(known)}")
    return meter


def check_tempo(beats_per_minute: float) -> None:
    if not SLOWEST_TEMPO <= beats_per_minute <= FASTEST_TEMPO:
        raise MuseAgentError(f"the tempo must be from {SLOWEST_TEMPO} to {FASTEST_TEMPO} beats a minute")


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
