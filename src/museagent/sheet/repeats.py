"""Completes repeat signs and endings from one another, since each implies the rest."""

from dataclasses import replace

from museagent.score import Bar
from museagent.sheet.written import WrittenBar

_CLOSING = ("repeat_end", "repeat_both")
_LONGEST_ENDING = 8  # in bars, where its bracket is not seen all the way


def find_endings(bars: list[WrittenBar]) -> list[tuple[int, ...]]:
    """Each bar's. An ending goes on under its bracket, on the next line too; a first one, up to its repeat sign."""
    found: list[tuple[int, ...]] = []
    for index, bar in enumerate(bars):
        last = found[-1] if found else ()
        if last and bars[index - 1].closes in _CLOSING:
            counts_on = not bar.ending or bar.ending[0] == last[-1] + 1
            follows = bar.ending or bar.in_bracket or last[0] == 1
            found.append((counts_on and bar.ending) or (last[-1] + 1,) if follows else ())
        elif last and not bar.ending and bars[index - 1].closes in ("single", "") and bar.opens != "repeat_start":
            found.append(last if bar.in_bracket or (last[0] == 1 and _closes_soon(bars[index:])) else ())
        else:
            found.append(bar.ending)
    return found


def _closes_soon(bars: list[WrittenBar]) -> bool:
    signs = (bar for bar in bars[:_LONGEST_ENDING] if bar.ending or bar.closes not in ("single", ""))
    return (sign := next(signs, None)) is not None and not sign.ending and sign.closes in _CLOSING


def complete_repeats(bars: list[Bar]) -> list[Bar]:
    bars = list(bars)
    for index in range(len(bars) - 1):
        bar, following = bars[index : index + 2]
        if following.endings and following.endings[0] > 1 and bar.endings != following.endings:
            if following.endings[0] > 2 and not (bar.endings or bar.repeat_times):  # a number under some other line
                bars[index + 1] = replace(following, endings=())
                continue
            bars[index] = replace(bar, endings=bar.endings or (following.endings[0] - 1,), repeat_times=2)
    start: int | None = None  # where the next repeated section would begin, if no sign says so
    for index, bar in enumerate(bars):
        if bar.repeat_start:
            start = None
        if bar.repeat_times and start is not None and start < index:
            bars[start] = replace(bars[start], repeat_start=True)
        if bar.repeat_times or (bar.endings and start == index):
            start = index + 1
    return bars
