"""Wrong rhythms and hesitations, judged against the tempo just before and just after."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean, median

import numpy as np

from museagent.practice.attempts import Playing
from museagent.practice.matching import Slot
from museagent.practice.results import Finding

CONTEXT_STEPS = 5
ONE_SIDED_LEEWAY = 0.9  # at either end of a run the pace is less sure
EVENED_RATIO = 1.5  # a long note three times the short one, played at less than this
SWUNG_RATIO = 2.4
CUT_SHORT_RATIO = 0.62
REST_KEPT_SHARE = 0.5
HELD_RATIO = 1.9
HESITATION_SECONDS = 0.45
NOTICEABLE_SECONDS = 0.07
SWUNG_SECONDS = 0.085  # less than this out of place is an uneven touch, not a wrong rhythm
CUT_NOTE_BEATS = 1.0  # a shorter step that is hurried is rubato, unless it is long among its neighbours
OUT_OF_PLACE_QUARTERS = 0.4


@dataclass(frozen=True, slots=True)
class Strike:
    """The notes struck at one position."""

    position: float
    time: float
    slots: list[Slot]

    @property
    def is_loose(self) -> bool:
        """Whether its moment is a matter of taste."""
        return any(
            slot.written.decoration or slot.written.chord.arpeggio or slot.written.chord.fermata for slot in self.slots
        )


class Pulse:
    """The strikes of one run, as a whole and by voice, and the pace around them in seconds a quarter note."""

    def __init__(self, playing: Playing, run: int) -> None:
        onsets = {id(slot): playing.notes[index].onset for index, slot in playing.alignment.wrong.items()}
        slots = [slot for attempt in playing.runs[run] for slot in attempt.slots]
        onsets.update((id(slot), playing.note_of(slot).onset) for slot in slots if slot.played is not None)
        self.written = [slot for slot in slots if not slot.written.optional]
        self.graced = {slot.position for slot in slots if slot.written.lead}
        sounded = [slot for slot in self.written if id(slot) in onsets and not slot.written.lead]
        self.strikes = _strikes(sounded, onsets)
        voices = defaultdict(list)
        for slot in sounded:
            voices[slot.written.chord.staff, slot.written.chord.voice].append(slot)
        self.voices = [_strikes(voice, onsets) for voice in voices.values()]
        self.positions = np.array([strike.position for strike in self.strikes])
        self.times = np.array([strike.time for strike in self.strikes])
        self._paces = (np.maximum(np.diff(self.times), 1e-3) / np.diff(self.positions)).tolist()

    def paces_around(self, start: float, end: float) -> tuple[float, float] | None:
        """The quicker and the slower of the paces before `start` and after `end`."""
        first, last = np.searchsorted(self.positions, (start - 1e-6, end - 1e-6)).tolist()
        before, after = self._paces[max(first - CONTEXT_STEPS, 0) : first], self._paces[last : last + CONTEXT_STEPS]
        sides = [median(side) for side in (before, after) if len(side) >= 3]
        if len(sides) == 1:
            return sides[0] * ONE_SIDED_LEEWAY, sides[0] / ONE_SIDED_LEEWAY
        return (min(sides), max(sides)) if sides else None


def _strikes(slots: list[Slot], onsets: dict[int, float]) -> list[Strike]:
    together = defaultdict(list)
    for slot in slots:
        together[round(slot.position, 6)].append(slot)
    return [
        Strike(group[0].position, median(onsets[id(slot)] for slot in group), group)
        for _, group in sorted(together.items())
    ]


def check_rhythm(playing: Playing, pulses: list[Pulse]) -> list[Finding]:
    findings: list[Finding] = []
    for run, pulse in enumerate(pulses):
        judged: list[tuple[float, float]] = []  # stretches that a finding already explains
        for start, end, finding in (*_figures(playing, pulse), *_gaps(playing, pulse, run), *_strays(playing, pulse)):
            if not any(start < other_end and other_start < end for other_start, other_end in judged):
                judged.append((start, end))
                findings.append(finding)
    return findings


def _figures(playing: Playing, pulse: Pulse) -> Iterator[tuple[float, float, Finding]]:
    """Pairs of notes in one voice whose proportion is wrong."""
    for voice in pulse.voices:
        for first, second, third in zip(voice, voice[1:], voice[2:], strict=False):
            long, short = second.position - first.position, third.position - second.position
            held, rest = second.time - first.time, third.time - second.time
            dotted, even = 2.9 < long / short < 7.1 and first.slots[0].written.chord.dots, abs(long - short) < 1e-6
            if min(held, rest) <= 0 or not (dotted or even) or second.slots[0].written.duration < 0.49 * short:
                continue
            ratio = held / rest
            wrong = ratio < EVENED_RATIO if dotted else max(ratio, 1 / ratio) > SWUNG_RATIO
            loose = first.is_loose or second.is_loose or any(slot.written.decoration for slot in third.slots)
            if not wrong or loose or pulse.graced & {second.position, third.position}:
                continue
            paces = pulse.paces_around(first.position, third.position)
            slots = [slot for slot in first.slots + second.slots if playing.is_assigned(slot)]
            moved = abs(held - (held + rest) * long / (long + short))
            if not paces or not slots or moved < (NOTICEABLE_SECONDS * 0.7 if dotted else SWUNG_SECONDS):
                continue
            attempt = playing.attempt_of(first.slots[0])
            pace = (held + rest) / (long + short)
            if dotted and (0.8 < ratio < 1.25 or (held < 0.87 * long * paces[1] and pace < 1.4 * paces[1])):
                text, cause = "a dotted figure played evenly", "dotted rhythms"
            elif (
                even
                and 0.8 * paces[0] < pace < 1.2 * paces[1]
                and not third.is_loose
                and first.position not in pulse.graced
                and first.position > pulse.positions[0]  # an upbeat sets no pulse yet
            ):
                text, cause = (
                    f"even notes played {'long-short' if ratio > 1 else 'short-long'}",
                    "even notes made unequal",
                )
            else:
                continue
            yield (
                first.position,
                third.position,
                attempt.finding("rhythm", first.position, first.time, text, slots, cause=cause),
            )


def _gaps(playing: Playing, pulse: Pulse, run: int) -> Iterator[tuple[float, float, Finding]]:
    """Steps from one strike to the next that are far too short or too long."""
    silent_from = 0.0
    for this, after in zip(pulse.strikes, pulse.strikes[1:], strict=False):
        silent_from = max(silent_from, *(slot.position + slot.written.duration for slot in this.slots))
        quarters, seconds = after.position - this.position, after.time - this.time
        paces = pulse.paces_around(this.position, after.position)
        slots = [slot for slot in this.slots if playing.is_assigned(slot)]
        if not paces or not slots or (this is pulse.strikes[0] and any(slot.written.note.tie for slot in slots)):
            continue
        attempt, next_attempt = playing.attempt_of(this.slots[0]), playing.attempt_of(after.slots[0])
        quick, slow = quarters * paces[0], quarters * paces[1]
        rest = after.position - silent_from
        rest_gone = rest >= 0.24 * quarters and seconds < (quarters - (1 - REST_KEPT_SHARE) * rest) * fmean(paces)
        span = (this.position, after.position)
        if quarters * fmean(paces) - seconds > 1.5 * NOTICEABLE_SECONDS and (
            rest_gone or seconds < CUT_SHORT_RATIO * quick
        ):
            if any(span[0] < slot.position < span[1] and slot.due for slot in attempt.slots + next_attempt.slots):
                continue  # notes were left out, and are reported as such
            if rest_gone:
                at = playing.attempt_at(run, silent_from)
                yield (
                    *span,
                    at.finding("rhythm", silent_from, after.time, "a rest skipped or cut short", slots, cause="rests"),
                )
            elif quick - seconds > 2 * NOTICEABLE_SECONDS and _may_be_cut(pulse, this, after, attempt.beat_length):
                text = f"a note cut to {seconds / quick:.0%} of its length"
                yield (
                    *span,
                    attempt.finding("rhythm", this.position, this.time, text, slots, cause="long notes cut short"),
                )
        elif seconds > HELD_RATIO * slow and seconds - slow > HESITATION_SECONDS:
            section_ends = attempt is not next_attempt and (attempt.bar.barline != "single" or attempt.bar.repeat_times)
            if attempt.free or section_ends or after.position in pulse.graced or this.is_loose or after.is_loose:
                continue
            text = f"a hesitation of {seconds - slow:.1f} s"
            yield *span, next_attempt.finding("hesitation", after.position, this.time + slow, text, after.slots)


def _may_be_cut(pulse: Pulse, this: Strike, after: Strike, beat_length: float) -> bool:
    """Whether a step is a plain, long note. Between short ones, spread hands and rubato make steps of any length."""
    if this.is_loose or after.is_loose or this.position in pulse.graced or after.time - this.time < NOTICEABLE_SECONDS:
        return False
    index = int(np.searchsorted(pulse.positions, this.position))
    usual = np.median(np.diff(pulse.positions[max(index - CONTEXT_STEPS, 0) : index + CONTEXT_STEPS + 2]))
    return after.position - this.position >= min(CUT_NOTE_BEATS * beat_length, 1.9 * float(usual)) - 1e-6


def _strays(playing: Playing, pulse: Pulse) -> Iterator[tuple[float, float, Finding]]:
    """Notes that came with the wrong notes of the other voices."""
    for strike in pulse.strikes:
        sounded = [slot for slot in strike.slots if slot.played is not None and playing.is_assigned(slot)]
        if len(sounded) < 2 or strike.is_loose or strike.position in pulse.graced:
            continue
        times = [playing.note_of(slot).onset for slot in sounded]
        if max(times) - min(times) < 0.25 or not (paces := pulse.paces_around(strike.position, strike.position)):
            continue
        index = int(np.searchsorted(pulse.positions, strike.position))
        others = np.delete(pulse.times[max(index - 4, 0) : index + 5], min(index, 4))
        for slot, time in zip(sounded, times, strict=True):
            away = time - (min(times) if time == max(times) else max(times))
            if (
                abs(away) > OUT_OF_PLACE_QUARTERS * paces[1]
                and time in (min(times), max(times))
                and np.abs(others - time).min() < 0.06
            ):
                text = f"{slot.written.pitch} came {abs(away):.1f} s {'late' if away > 0 else 'early'}"
                finding = playing.attempt_of(slot).finding("rhythm", slot.position, time, text, [slot])
                yield strike.position - 1e-3, strike.position + 1e-3, finding
