"""Whether a note that seems wrong, missing or extra in a recording is the player's doing or the transcriber's."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from statistics import median
from typing import Literal

from museagent.score import Performance, PlayedNote

Verdict = Literal["error", "unsure", "forgiven"]

TOGETHER_SECONDS = 0.06
TRACE_SECONDS = 0.08
REPEAT_SECONDS = 0.12  # two strikes of a key this close are heard as one
CLEAR_TRACE = 0.002  # tiny, but the score says that the note is there, and keys left alone seldom reach it
STRONG_TRACE = 0.1
PARTIALS = (12, 19, 24, 28, 31)  # semitones above a note at which its overtones lie
GHOST_SECONDS = 0.15
POOR_CONFIDENCE = 0.8  # where a quarter of the notes are less sure than this, only the surest can be errors
SILENT_VELOCITY = 8  # a key pressed so slowly that its hammer does not reach the string
SOFT_BELOW_USUAL_VELOCITY = 35


class Hearing:
    """The evidence in a take. For MIDI there is no doubt, except about keys that were only brushed."""

    def __init__(self, performance: Performance, *, from_sound: bool) -> None:
        self._from_sound = from_sound
        self._notes = sorted(performance.notes, key=lambda note: note.onset)
        self._faint = sorted(performance.faint, key=lambda note: note.onset)
        self._soft = median(note.velocity for note in self._notes) - SOFT_BELOW_USUAL_VELOCITY
        # Engines and rooms differ, so a note is doubtful by comparison with the rest of its take.
        confidences = sorted(note.confidence for note in self._notes)
        self._ghostly = min(confidences[len(confidences) // 40], 0.97)
        self._doubtful = min(confidences[len(confidences) // 25], 0.98)
        self.is_poor = from_sound and confidences[len(confidences) // 4] < POOR_CONFIDENCE
        if self.is_poor:
            self._ghostly, self._doubtful = confidences[len(confidences) // 4], confidences[len(confidences) * 3 // 4]

    def of_missing(self, pitch: int, time: float, *, soft: bool) -> Verdict:
        if not self._from_sound:
            return "error"
        if soft:
            return "forgiven"
        trace = self._trace(pitch, time)
        if trace >= CLEAR_TRACE or any(note.pitch == pitch for note in _around(self._notes, time, REPEAT_SECONDS)):
            return "forgiven"
        return "unsure" if trace or self.is_poor else "error"

    def of_extra(self, note: PlayedNote) -> Verdict:
        if not self._from_sound:
            return "forgiven" if note.velocity < SILENT_VELOCITY else "error"
        if note.confidence < self._ghostly or note.velocity < self._soft or self._is_overtone(note):
            return "forgiven"
        return "unsure" if note.confidence < self._doubtful else "error"

    def of_wrong(self, note: PlayedNote, meant: int) -> Verdict:
        """A stray note and a gap bear each other out. Forgiven means that each is to be judged by itself."""
        if not self._from_sound or self._trace(meant, note.onset) >= STRONG_TRACE:
            alone = self.of_extra(note)
            return "unsure" if self._from_sound and alone == "error" and note.pitch - meant in PARTIALS else alone
        return "unsure" if note.confidence < (self._doubtful if self.is_poor else min(self._ghostly, 0.7)) else "error"

    def _trace(self, pitch: int, time: float) -> float:
        return max((n.confidence for n in _around(self._faint, time, TRACE_SECONDS) if n.pitch == pitch), default=0.0)

    def _is_overtone(self, note: PlayedNote) -> bool:
        together = _around(self._notes, note.onset, TOGETHER_SECONDS)
        roots = [other for other in together if note.pitch - other.pitch in PARTIALS]
        brief = note.offset - note.onset < GHOST_SECONDS
        return any(
            (brief and note.pitch - root.pitch == 12)
            or note.confidence < self._doubtful
            or note.velocity < root.velocity - 25
            for root in roots
        )


def _around(notes: Sequence[PlayedNote], time: float, seconds: float) -> Sequence[PlayedNote]:
    low = bisect_left(notes, time - seconds, key=lambda note: note.onset)
    return notes[low : bisect_right(notes, time + seconds, key=lambda note: note.onset)]
