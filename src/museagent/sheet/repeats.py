"""Completes repeat signs and endings from one another, since each implies the rest."""

from dataclasses import replace

from museagent.score import Bar


def complete_repeats(bars: list[Bar]) -> list[Bar]:
    bars = list(bars)
    for index in range(len(bars) - 1):
        bar, following = bars[index : index + 2]
        if following.endings and following.endings[0] > 1 and bar.endings != following.endings:
            if following.endings[0] > 2 and not (bar.endings or bar.repeat_times):  # a number under some other line
                bars[index + 1] = replace(following, endings=())
                continue
            bars[index] = replace(bar, endings=bar.endings or (following.endings[0] - 1,), repeat_times=2)
        elif bar.repeat_times and bar.endings == (1,) and not following.endings:
            bars[index + 1] = replace(following, endings=(2,))
    start: int | None = None  # where the next repeated section would begin, if no sign says so
    for index, bar in enumerate(bars):
        if bar.repeat_start:
            start = None
        if bar.repeat_times and start is not None and start < index:
            bars[start] = replace(bars[start], repeat_start=True)
        if bar.repeat_times or (bar.endings and start == index):
            start = index + 1
    return bars
