"""Whether a note that seems wrong, missing or extra in a recording is the player's doing or the transcriber's.

Each disputed note gets the log odds that it was struck: the transcriber's, plus those of a witness that listens again.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import replace
from math import log, log1p
from typing import Literal

from museagent.practice.alignment import Alignment
from museagent.practice.leftovers import loose_notes
from museagent.practice.matching import Slot
from museagent.score import PlayedNote

Verdict = Literal["error", "unsure", "forgiven"]
Witness = Callable[[Sequence[PlayedNote], Sequence[PlayedNote]], Sequence[float]]  # (believed, disputed) to log odds

TRACE_SECONDS = 0.07
REPEAT_SECONDS = 0.12  # two strikes of a key this close are heard as one
GAP_LAGS = (-0.04, -0.02, 0.0, 0.02, 0.04, 0.06)  # seconds from a written note's time at which the witness listens
GAP_TRUST = 0.5  # the witness hears masked notes worse than Transkun does, so it counts for less about them
LEAST_CONFIDENCE = 5e-4
SLIP_TRACE = 0.03  # the confidence from which a trace beside a missing note is weighed as a wrong note
MURKY_SECONDS = 1.0
USUALLY_UNCLEAR = 0.04  # the share of notes that are half heard or ghosts; beyond it, an error needs more evidence
POOR_CONFIDENCE = 0.7  # a take is hard to hear if a quarter of its notes are less sure than this
SILENT_VELOCITY = 8  # a key pressed so slowly that its hammer does not reach the string

# Log odds. Each pair is where "unsure" begins, and where an error does.
ABSENT = (5.5, 7.0)  # against a written note
STRAY = (7.0, 9.5)  # for a note that is not written
SWAPPED = (5.5, 7.0)  # for a stray and against the written note together
FAR_SWAP = 2.0  # more than a tone away, a stray may well be an overtone or an undertone
HALF_HEARD, HEARD = -5.0, 3.0  # for a written note


def faint_slips(alignment: Alignment, faint: Sequence[PlayedNote]) -> tuple[PlayedNote, ...]:
    """Traces that may be a soft wrong note: each a step or an octave from a written note that nothing stands for."""
    traces = sorted((note for note in faint if note.confidence >= SLIP_TRACE), key=lambda note: note.onset)
    explained, slips = {id(slot) for slot in alignment.wrong.values()}, []
    for slot in alignment.slots:
        if slot.due and slot.played is None and id(slot) not in explained:
            key = slot.written.midi + alignment.shift
            near = [note for note in _around(traces, slot.time, TRACE_SECONDS) if abs(note.pitch - key) in (1, 2, 12)]
            slips += sorted(near, key=lambda note: note.confidence)[-1:]
    return tuple(dict.fromkeys(slips))


class Hearing:
    """The evidence in a take. Without a witness it is MIDI, and only keys that were just brushed are in doubt."""

    def __init__(self, alignment: Alignment, faint: Sequence[PlayedNote], witness: Witness | None) -> None:
        self._notes, self._from_sound = alignment.notes, witness is not None
        self._strays, self._gaps = _weigh(alignment, faint, witness) if witness else ({}, {})
        self._half_heard = sorted(
            slot.time for slot in alignment.slots if slot.due and self._gaps.get(id(slot), HALF_HEARD) > HALF_HEARD
        )
        unclear = len(self._half_heard) + sum(log_odds < STRAY[0] for log_odds in self._strays.values())
        self._murk = 2 * log(max(unclear / (USUALLY_UNCLEAR * len(self._notes) + 1), 1))
        confidences = sorted(note.confidence for note in self._notes)
        self.is_poor = self._from_sound and confidences[len(confidences) // 4] < POOR_CONFIDENCE

    def of_missing(self, slot: Slot) -> Verdict:
        """The more written notes were only half heard, near by, the less this one's absence shows."""
        if not self._from_sound:
            return "error"
        repeated = any(note.pitch == slot.written.midi for note in _around(self._notes, slot.time, REPEAT_SECONDS))
        if repeated or "unstress" in slot.written.chord.articulations:
            return "forgiven"
        first = bisect_left(self._half_heard, slot.time - MURKY_SECONDS)
        near = bisect_right(self._half_heard, slot.time + MURKY_SECONDS) - first
        verdict = _verdict(-self._gaps[id(slot)] - log1p(near) - self._murk, ABSENT)
        return "unsure" if verdict == "error" and self.is_poor else verdict

    def of_extra(self, index: int) -> Verdict:
        if not self._from_sound:
            return "forgiven" if self._notes[index].velocity < SILENT_VELOCITY else "error"
        return _verdict(self._strays[index] - self._murk, STRAY)

    def of_wrong(self, index: int, slot: Slot) -> Verdict:
        """A stray note and a gap bear each other out. Forgiven means that each is to be judged by itself."""
        if not self._from_sound:
            return self.of_extra(index)
        stray, meant = self._strays[index] - self._murk, self._gaps[id(slot)]
        if stray < 0 or meant > HEARD:
            return "forgiven"
        return _verdict(stray - meant - FAR_SWAP * (abs(self._notes[index].pitch - slot.written.midi) > 2), SWAPPED)


def _weigh(
    alignment: Alignment, faint: Sequence[PlayedNote], witness: Witness
) -> tuple[dict[int, float], dict[int, float]]:
    """The log odds of each unmatched note, by its index, and of each empty slot's note, by the slot's `id`."""
    loose, empty = loose_notes(alignment.slots, alignment.notes), [s for s in alignment.slots if s.played is None]
    heard = [
        replace(note, pitch=note.pitch + alignment.shift, confidence=note.confidence if index in loose else 1.0)
        for index, note in enumerate(alignment.notes)
    ]
    gaps = [PlayedNote(s.time, s.time, s.written.midi + alignment.shift, confidence=0.5 * s.due) for s in empty]
    disputed = [heard[index] for index in loose]
    disputed += [replace(gap, onset=gap.onset + lag) for gap in gaps for lag in GAP_LAGS]
    said, traces = iter(witness(heard + gaps, disputed)), sorted(faint, key=lambda note: note.onset)
    strays = {index: _log_odds(heard[index].confidence) + next(said) for index in loose}
    return strays, {
        id(slot): _log_odds(_trace(traces, gap)) + GAP_TRUST * max(next(said) for _ in GAP_LAGS)
        for slot, gap in zip(empty, gaps, strict=True)
    }


def _trace(traces: Sequence[PlayedNote], gap: PlayedNote) -> float:
    return max((n.confidence for n in _around(traces, gap.onset, TRACE_SECONDS) if n.pitch == gap.pitch), default=0.0)


def _log_odds(confidence: float) -> float:
    confidence = min(max(confidence, LEAST_CONFIDENCE), 1 - LEAST_CONFIDENCE)
    return log(confidence / (1 - confidence))


def _verdict(log_odds: float, bounds: tuple[float, float]) -> Verdict:
    return "error" if log_odds > bounds[1] else "unsure" if log_odds > bounds[0] else "forgiven"


def _around(notes: Sequence[PlayedNote], time: float, seconds: float) -> Sequence[PlayedNote]:
    low = bisect_left(notes, time - seconds, key=lambda note: note.onset)
    return notes[low : bisect_right(notes, time + seconds, key=lambda note: note.onset)]
