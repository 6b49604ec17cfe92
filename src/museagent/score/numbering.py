"""Numbering bars as musicians do."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from museagent.score.model import Bar


def number_bars(bars: Sequence[Bar], printed: Mapping[int, int] | None = None) -> tuple[Bar, ...]:
    """Count from 1, with a pickup as 0 and a split bar as one. `printed` maps positions to numbers that win."""
    numbered: list[Bar] = []
    split = False
    for index, bar in enumerate(bars):
        if index == 0:
            number = 0 if len(bars) > 1 and bar.meter and bar.length < bar.meter.length else 1
        else:
            last = numbered[-1]
            split = not split and last.number > 0 and _are_halves(last, bar)
            number = last.number + (not split)
        numbered.append(replace(bar, number=(printed or {}).get(index, number)))
    return tuple(numbered)


def _are_halves(first: Bar, second: Bar) -> bool:
    return first.meter is not None and first.length + second.length == first.meter.length
