"""Meters: classing them, finding one for unmarked bars, and placing barlines."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate

from museagent.score import Meter

COMMON_METERS = tuple(
    Meter(beats, unit)
    for beats, unit in (
        *((4, 4), (3, 4), (2, 4), (6, 8), (2, 2), (3, 8), (9, 8), (12, 8), (3, 2), (6, 4), (4, 2), (5, 4), (5, 8)),
        *((7, 8), (7, 4), (4, 8), (2, 8), (9, 4), (12, 4), (6, 16), (9, 16), (12, 16), (3, 16)),
    )
)
_COUNTS = {1: "single", 2: "duple", 3: "triple", 4: "quadruple", 5: "quintuple", 7: "septuple"}


def beats_in_bar(meter: Meter) -> int:
    """The beats that are felt: two in 6/8."""
    return meter.beats // 3 if meter.is_compound else meter.beats


def meter_class(meter: Meter) -> str:
    """Such as `simple triple`, `compound duple` or `irregular quintuple`."""
    kind = "compound" if meter.is_compound else "simple" if meter.beats <= 4 else "irregular"
    return f"{kind} {_COUNTS.get(beats_in_bar(meter), '')}".strip()


def counterpart(meter: Meter) -> Meter:
    """The compound meter with as many beats as a simple one, and the reverse: 6/8 for 2/4."""
    return Meter(meter.beats // 3, meter.unit // 2) if meter.is_compound else Meter(meter.beats * 3, meter.unit * 2)


def metrical_level(meter: Meter, onset: Fraction) -> int:
    """0 on the downbeat, 1 on the middle of a bar of four, 2 on another beat, 3 on a beat's division, else 4."""
    if onset % meter.length == 0:
        return 0
    if onset % meter.beat == 0:
        return 1 if beats_in_bar(meter) % 2 == 0 and onset * 2 == meter.length else 2
    return 3 if onset % (meter.beat / (3 if meter.is_compound else 2)) == 0 else 4


def rank_meters(
    bars: Sequence[Sequence[Fraction]],
    *,
    beams: Sequence[Fraction] = (),
    candidates: Sequence[Meter] = COMMON_METERS,
) -> list[Meter]:
    """The meters that fit bars given as their lengths of notes and rests, the likeliest first.

    Most bars must be full, and none too long unless most are right. Meters of one length, such as 3/4 and 6/8, are
    told apart by which beats the notes straddle and by `beams`, the onsets within a bar at which beamed groups start.
    """
    lengths = [sum(bar, Fraction(0)) for bar in bars if bar]

    def misfit(meter: Meter) -> float:
        straddles = sum(
            start % meter.beat != 0 and start // meter.beat < (start + length - Fraction(1, 999)) // meter.beat
            for bar in bars
            if sum(bar) == meter.length
            for start, length in zip(accumulate(bar, initial=Fraction(0)), bar, strict=False)
        )
        broken = sum(
            start % meter.beat == 0 and length > meter.beat and length % meter.beat != 0 and meter.is_compound
            for bar in bars
            for start, length in zip(accumulate(bar, initial=Fraction(0)), bar, strict=False)
        )
        rarity = COMMON_METERS.index(plain) if (plain := Meter(meter.beats, meter.unit)) in COMMON_METERS else 30
        return straddles + broken + sum(onset % meter.beat != 0 for onset in beams) + rarity / 100

    inner = lengths[1:-1] or lengths[-1:]
    fitting = [
        meter
        for meter in candidates
        if 2 * lengths.count(meter.length) > len(lengths)
        or (lengths and max(lengths) == meter.length and (len(lengths) < 3 or set(inner) == {meter.length}))
    ]
    return sorted(fitting, key=misfit)


def place_barlines(lengths: Sequence[Fraction], meter: Meter) -> list[int] | None:
    """How many notes go in each bar, with a pickup only if one is needed; None if a note would cross a barline."""
    ends = list(accumulate(lengths))
    for pickup in (Fraction(0), *(end for end in ends if end < meter.length)):
        lines = [pickup + meter.length * n for n in range(int((ends[-1] - pickup) / meter.length) + 1)]
        if all(line in ends or line == 0 for line in lines):
            cuts = [0, *(len(ends) - ends[::-1].index(line) for line in lines if 0 < line < ends[-1]), len(ends)]
            return [cuts[n + 1] - cuts[n] for n in range(len(cuts) - 1)]
    return None
