"""When the piano is being played at all. Transkun has only ever met a piano, and finds notes in speech and noise."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace

from museagent.audio.windows import PEDAL, THRESHOLD
from museagent.score import PlayedNote

REACH_S = 3.0  # notes this near to playing are believed
_BEST_TRACE = 0.98 * THRESHOLD


class Playing:
    """The times at which the built-in network hears notes."""

    def __init__(self, events: Iterable[PlayedNote]) -> None:
        onsets = (event.onset for event in events if event.pitch != PEDAL and event.confidence >= THRESHOLD)
        self._onsets = sorted(onsets)
        self.heard = bool(self._onsets)

    def within(self, start: float, end: float) -> bool:
        return _any_near(self._onsets, start, end)

    def only(self, events: Iterable[PlayedNote]) -> list[PlayedNote]:
        """The events, with notes that are far from any playing reduced to traces."""
        return [
            replace(
                event, confidence=min(event.confidence, 1 if self.within(event.onset, event.onset) else _BEST_TRACE)
            )
            for event in events
        ]


def _any_near(times: Sequence[float], start: float, end: float) -> bool:
    return bisect_right(times, end + REACH_S) > bisect_left(times, start - REACH_S)
