"""Counting bars as musicians do."""

from collections.abc import Sequence

from museagent.score.model import Bar


def count_bars(bars: Sequence[Bar]) -> int:
    """Without a pickup, and with a bar split by a repeat sign counted once."""
    return sum(
        bar.number != 0 and (not index or bar.number != bars[index - 1].number) for index, bar in enumerate(bars)
    )
