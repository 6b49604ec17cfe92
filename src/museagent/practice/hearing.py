"""Whether a note that seems missing or extra in a recording is the player's doing or the transcriber's."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import Literal

from museagent.score import PlayedNote

Verdict = Literal["error", "unsure", "forgiven"]

TOGETHER_SECONDS = 0.06
PARTIALS = (12, 19, 24, 28, 31)  # semitones above a note at which its overtones lie
SILENT_VELOCITY = 8  # a key pressed so slowly that its hammer does not reach the string


class Hearing:
    """The evidence in a take. For MIDI there is no doubt, except about keys that were only brushed."""

    def __init__(self, notes: Sequence[PlayedNote], faint: Sequence[PlayedNote], *, from_sound: bool) -> None:
        self.from_sound = from_sound
        self._notes = notes
        self._faint = sorted(faint, key=lambda note: note.onset)

    def of_missing(self, pitch: int, time: float) -> Verdict:
        if not self.from_sound:
            return "error"
        trace = max((n.confidence for n in _around(self._faint, time, 0.1) if n.pitch == pitch), default=0.0)
        return "forgiven" if trace > 0.1 else "unsure" if trace else "error"

    def of_extra(self, note: PlayedNote) -> Verdict:
        if not self.from_sound:
            return "forgiven" if note.velocity < SILENT_VELOCITY else "error"
        return "error" if note.confidence > 0.8 else "unsure"


def _around(notes: Sequence[PlayedNote], time: float, seconds: float) -> Sequence[PlayedNote]:
    low = bisect_left(notes, time - seconds, key=lambda note: note.onset)
    return notes[low : bisect_right(notes, time + seconds, key=lambda note: note.onset)]
