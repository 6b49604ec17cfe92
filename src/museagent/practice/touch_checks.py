"""Remarks on touch: evenness, hands together, articulation and dynamics. Each needs several notes as evidence."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from statistics import fmean, median

import numpy as np

from museagent.practice.attempts import Attempt, Playing
from museagent.practice.matching import Slot
from museagent.practice.results import Finding
from museagent.practice.rhythm_checks import Pulse, Strike
from museagent.score import Moment, Pedal, Span

RUN_NOTES = 6
UNEVEN_TIMING = 0.22  # the typical difference between neighbouring notes' lengths, as a share of a note
UNEVEN_VELOCITY = 18
APART_SECONDS = 0.07
STACCATO_SHARE = 0.8  # of the written length; a staccato note held longer was not short
LEGATO_GAP_SECONDS = 0.09
DYNAMIC_STEP_VELOCITY = 2
LEVELS = {"pppp": 0, "ppp": 1, "pp": 2, "p": 3, "mp": 4, "mf": 5, "f": 6, "ff": 7, "fff": 8, "ffff": 9}
ACCENTS = ("sf", "sfz", "sffz", "fz", "rf", "rfz", "fp", "sfp")


def check_touch(
    playing: Playing, pulses: Sequence[Pulse], pedals: Sequence[Pedal], *, releases_known: bool
) -> list[Finding]:
    findings: list[Finding] = []
    touch_sensitive = len({note.velocity for note in playing.notes}) > 3
    for run, pulse in enumerate(pulses):
        findings += _evenness(playing, pulse)
        if releases_known:
            findings += _articulation(playing, pulse, pedals)
        if touch_sensitive:
            findings += _dynamics(playing, run)
    for attempt in playing.attempts:
        findings += _together(playing, attempt)
    return findings


def _sounded(playing: Playing, slots: Sequence[Slot]) -> list[Slot]:
    return [slot for slot in slots if slot.played is not None and not slot.written.lead and playing.is_assigned(slot)]


def _evenness(playing: Playing, pulse: Pulse) -> Iterator[Finding]:
    for voice in pulse.voices:
        for (_, quarters), group in groupby(
            pairwise(voice), lambda p: (p[0].slots[0].visit, round(p[1].position - p[0].position, 4))
        ):
            pairs = list(group)
            strikes = [first for first, _ in pairs]
            slots = _sounded(playing, [strike.slots[0] for strike in strikes])
            if (
                len(slots) < RUN_NOTES
                or quarters > 0.5
                or any(s.is_loose or s.position in pulse.graced for s in strikes)
            ):
                continue
            attempt = playing.attempt_of(slots[0])
            lengths = np.array([second.time - first.time for first, second in pairs])
            limp = np.median(np.abs(np.diff(lengths)))
            bumps = np.median(np.abs(np.diff([playing.note_of(slot).velocity for slot in slots])))
            stepwise = all(abs(a.written.midi - b.written.midi) <= 4 for a, b in pairwise(slots))
            if limp > max(UNEVEN_TIMING * lengths.mean(), 0.035) and not attempt.free:
                text = f"equal notes are uneven in time, by about {limp * 1000:.0f} ms"
            elif stepwise and bumps > UNEVEN_VELOCITY:
                text = "a run is uneven in loudness"
            else:
                continue
            yield attempt.finding("uneven", slots[0].position, strikes[0].time, text, slots)


def _together(playing: Playing, attempt: Attempt) -> Iterator[Finding]:
    onsets: dict[float, dict[str | None, list[float]]] = defaultdict(lambda: defaultdict(list))
    loose = {s.position for s in attempt.slots if s.written.lead or s.written.decoration or s.written.chord.arpeggio}
    for slot in _sounded(playing, attempt.slots):
        if slot.position not in loose:
            onsets[slot.position][slot.written.hand].append(playing.note_of(slot).onset)
    lags = [median(hands["left"]) - median(hands["right"]) for hands in onsets.values() if len(hands) == 2]
    if len(lags) >= 2 and sum(abs(lag) > APART_SECONDS for lag in lags) >= max(2, 0.6 * len(lags)):
        text = f"the hands are not together, by about {median(map(abs, lags)) * 1000:.0f} ms"
        if all(lag > 0 for lag in lags) or all(lag < 0 for lag in lags):
            text += f", the left {'late' if lags[0] > 0 else 'early'}"
        yield attempt.finding("together", attempt.position, attempt.slots[0].time, text)


def _articulation(playing: Playing, pulse: Pulse, pedals: Sequence[Pedal]) -> Iterator[Finding]:
    slurs = defaultdict(list)
    for span in playing.score.spans:
        for index in range(span.start.bar_index, span.end.bar_index + 1) if span.kind == "slur" else ():
            slurs[span.staff, index].append(span)
    verdicts: dict[tuple[int, str], list[tuple[Slot, bool]]] = defaultdict(list)
    for voice in pulse.voices:
        for this, after in pairwise(voice):
            for slot in _sounded(playing, this.slots)[-1:]:
                if verdict := _touch_of(
                    playing, slot, after, slurs[slot.written.chord.staff, slot.written.bar_index], pedals
                ):
                    verdicts[slot.visit, verdict[0]].append((slot, verdict[1]))
    for (_, text), judged in verdicts.items():
        failed = [slot for slot, fails in judged if fails]
        if len(failed) >= max(2, 0.6 * len(judged)):
            yield playing.attempt_of(failed[0]).finding(
                "articulation", failed[0].position, failed[0].time, text, failed
            )


def _touch_of(
    playing: Playing, slot: Slot, after: Strike, slurs: list[Span], pedals: Sequence[Pedal]
) -> tuple[str, bool] | None:
    """The fault that a note's marks make possible, and whether it has it."""
    note, written = playing.note_of(slot), slot.written
    quarters, here = after.position - slot.position, Moment(written.bar_index, written.chord.onset)
    slurred = any(
        slur.start <= here < slur.end and _voice_of(playing, slur) in (None, written.chord.voice) for slur in slurs
    )
    length = (after.time - note.onset) * min(written.duration / quarters, 1.0)
    if {"staccato", "staccatissimo", "spiccato"} & set(written.chord.articulations):
        if slurred or length < 0.18:
            return None
        return "staccato notes held long", note.offset - note.onset > STACCATO_SHARE * length
    if not slurred or written.duration < quarters - 1e-6 or written.decoration:
        return None
    if any(other.written.midi == written.midi for other in after.slots):
        return None
    pedal = bisect_right(pedals, note.offset, key=lambda pedal: pedal.onset) - 1
    pedalled = pedal >= 0 and pedals[pedal].offset > note.offset
    return "slurred notes detached", not pedalled and after.time - note.offset > max(LEGATO_GAP_SECONDS, 0.3 * length)


def _voice_of(playing: Playing, slur: Span) -> int | None:
    chords = playing.score.bars[slur.start.bar_index].chords
    return next((chord.voice for chord in chords if slur.chords and chord.id == slur.chords[0]), None)


def _dynamics(playing: Playing, run: int) -> Iterator[Finding]:
    attempts = playing.runs[run]
    slots = sorted(
        _sounded(playing, [slot for attempt in attempts for slot in attempt.slots]), key=lambda s: s.position
    )
    positions = np.array([slot.position for slot in slots])
    velocities = np.array([playing.note_of(slot).velocity for slot in slots])

    def loudness(start: float, end: float, *, least: int = 3) -> float | None:
        low, high = np.searchsorted(positions, (start - 1e-6, end - 1e-6))
        return fmean(np.sort(velocities[low:high])[(high - low) // 2 :]) if high - low >= least else None

    marks = sorted(
        {
            (a.position + float(mark.onset), mark.text)
            for a in attempts
            for mark in a.bar.marks
            if mark.kind == "dynamic"
        }
    )
    levels = [(position, text) for position, text in marks if text in LEVELS]
    for number, ((earlier, old), (position, new)) in enumerate(pairwise(levels)):
        attempt, change = playing.attempt_at(run, position), LEVELS[new] - LEVELS[old]
        until = levels[number + 2][0] if number + 2 < len(levels) else np.inf
        before = loudness(earlier, min(position, earlier + 2 * attempt.length))
        after = loudness(position, min(until, position + 2 * attempt.length))
        if abs(change) >= 2 and before and after and (after - before) * np.sign(change) < DYNAMIC_STEP_VELOCITY:
            yield _at(
                playing,
                attempt,
                position,
                f"{new} is no {'louder' if change > 0 else 'softer'} than the {old} before it",
            )
    for position, text in marks:
        attempt = playing.attempt_at(run, position)
        peak = max(velocities[np.abs(positions - position) < 1e-3], default=0)
        around = [loudness(position - attempt.length, position), loudness(position + 0.01, position + attempt.length)]
        if text in ACCENTS and peak and all(level and peak <= level for level in around):
            yield _at(playing, attempt, position, f"the {text} does not stand out")
    for attempt, span, start, end in _hairpins(playing, attempts):
        third = (end - start) / 3
        first, last = loudness(start, start + third, least=2), loudness(end - third, end + 0.01, least=2)
        if first and last and end - start >= 2 and (last - first) * (1 if span.kind == "crescendo" else -1) < 1:
            yield _at(playing, attempt, start, f"the {span.kind} is not heard")


def _hairpins(playing: Playing, attempts: list[Attempt]) -> Iterator[tuple[Attempt, Span, float, float]]:
    by_bar = defaultdict(list)
    for span in playing.score.spans:
        if span.kind in ("crescendo", "diminuendo"):
            by_bar[span.start.bar_index].append(span)
    for visit, attempt in enumerate(attempts):
        for span in by_bar[attempt.bar_index]:
            last = visit + span.end.bar_index - span.start.bar_index
            if 0 <= last < len(attempts) and attempts[last].bar_index == span.end.bar_index:
                yield (
                    attempt,
                    span,
                    attempt.position + float(span.start.onset),
                    attempts[last].position + float(span.end.onset),
                )


def _at(playing: Playing, attempt: Attempt, position: float, text: str) -> Finding:
    return attempt.finding("dynamics", position, float(playing.alignment.clocks[attempt.run].at(position)), text)
