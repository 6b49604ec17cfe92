"""Whether a note that seems wrong, missing or extra in a recording is the player's doing or the transcriber's."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from statistics import median
from typing import Literal

from museagent.score import Performance, PlayedNote

Verdict = Literal["error", "unsure", "forgiven"]

TOGETHER_SECONDS = 0.06
TRACE_SECONDS = 0.07
REPEAT_SECONDS = 0.12  # two strikes of a key this close are heard as one
CLEAR_TRACE = 0.005  # tiny, but the score says that the note is there, and keys left alone seldom reach it
HALF_HEARD_TRACE = 0.03
STRONG_TRACE = 0.1
MURKY_SECONDS = 0.8
MURKY_NOTES = 2  # where so many written notes near by left only a trace, another may have left none
SURE_NEIGHBOUR = 0.7  # the confidence from which a note can be a wrong one beside the written key
SURE_NOTE = 0.985  # or any other error
SURE_OVERTONE = 0.995  # or an error where a lower note's overtone lies
LIKELY_NOTE = 0.95  # from here it is unsure
PARTIALS = (12, 19, 24, 28, 31)  # semitones above a note at which its overtones lie
GHOST_SECONDS = 0.15
POOR_CONFIDENCE = 0.7  # a take is hard to hear if a quarter of its notes are less sure than this
SILENT_VELOCITY = 8  # a key pressed so slowly that its hammer does not reach the string
SOFT_BELOW_USUAL_VELOCITY = 35


class Hearing:
    """The evidence in a take. For MIDI there is no doubt, except about keys that were only brushed."""

    def __init__(self, performance: Performance, gaps: Iterable[tuple[int, float]], *, from_sound: bool) -> None:
        """`gaps` are the pitches and times of the written notes that were not heard."""
        self._from_sound = from_sound
        self._notes = sorted(performance.notes, key=lambda note: note.onset)
        self._faint = sorted(performance.faint, key=lambda note: note.onset)
        self._soft = median(note.velocity for note in self._notes) - SOFT_BELOW_USUAL_VELOCITY
        self._half_heard = sorted(time for pitch, time in gaps if self._trace(pitch, time) >= HALF_HEARD_TRACE)
        confidences = sorted(note.confidence for note in self._notes)
        self.is_poor = from_sound and confidences[len(confidences) // 4] < POOR_CONFIDENCE

    def of_missing(self, pitch: int, time: float, *, soft: bool) -> Verdict:
        """`soft` says that the score itself asks for next to no sound."""
        if not self._from_sound:
            return "error"
        repeated = any(note.pitch == pitch for note in _around(self._notes, time, REPEAT_SECONDS))
        if soft or repeated or self._trace(pitch, time) >= CLEAR_TRACE:
            return "forgiven"
        return "unsure" if self.is_poor or self._is_murky(time) else "error"

    def of_extra(self, note: PlayedNote) -> Verdict:
        if not self._from_sound:
            return "forgiven" if note.velocity < SILENT_VELOCITY else "error"
        if note.confidence < LIKELY_NOTE or note.velocity < self._soft or self._is_overtone(note):
            return "forgiven"
        return "unsure" if note.confidence < SURE_NOTE else "error"

    def of_wrong(self, note: PlayedNote, meant: int) -> Verdict:
        """A stray note and a gap bear each other out. Forgiven means that each is to be judged by itself."""
        if not self._from_sound:
            return self.of_extra(note)
        if self._trace(meant, note.onset) >= STRONG_TRACE:
            return "forgiven"
        if abs(note.pitch - meant) <= 2:
            return "error" if note.confidence >= SURE_NEIGHBOUR else "unsure"
        return "error" if note.confidence >= SURE_NOTE else "unsure" if note.confidence >= LIKELY_NOTE else "forgiven"

    def _trace(self, pitch: int, time: float) -> float:
        return max((n.confidence for n in _around(self._faint, time, TRACE_SECONDS) if n.pitch == pitch), default=0.0)

    def _is_murky(self, time: float) -> bool:
        first = bisect_left(self._half_heard, time - MURKY_SECONDS)
        return bisect_right(self._half_heard, time + MURKY_SECONDS) - first >= MURKY_NOTES

    def _is_overtone(self, note: PlayedNote) -> bool:
        together = _around(self._notes, note.onset, TOGETHER_SECONDS)
        brief = note.offset - note.onset < GHOST_SECONDS
        return any(
            (brief and note.pitch - root.pitch == 12)
            or note.confidence < SURE_OVERTONE
            or note.velocity < root.velocity - 25
            for root in together
            if note.pitch - root.pitch in PARTIALS
        )


def _around(notes: Sequence[PlayedNote], time: float, seconds: float) -> Sequence[PlayedNote]:
    low = bisect_left(notes, time - seconds, key=lambda note: note.onset)
    return notes[low : bisect_right(notes, time + seconds, key=lambda note: note.onset)]
