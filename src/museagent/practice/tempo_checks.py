"""Tempo: its curve, each bar's speed against what is wanted, and steadiness."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from statistics import median

import numpy as np

from museagent.practice.attempts import Attempt, Playing
from museagent.practice.directions import Target, marked_targets
from museagent.practice.results import BarGrade, Finding, Grading, TempoPoint
from museagent.practice.rhythm_checks import Pulse
from museagent.score import Score

TEMPO_TOLERANCE = 0.1  # a share of the tempo, within which the scores stay at 1
OFF_TEMPO = 0.75  # the ratio to the take's own tempo, either way, that earns a remark
STEADY_SCORE = 0.7
FELT_SECONDS = 0.2  # parts of beats that are played, and are this long, are judged like beats
WOBBLE_IGNORED, WOBBLE_WORST = 0.03, 0.43  # the spread of a bar's paces at which stability is 1, and 0


@dataclass(slots=True)
class TempoCheck:
    beat: float  # in quarter notes
    bars: list[BarGrade] = field(default_factory=list)
    curve: list[TempoPoint] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    misread_values: list[Finding] = field(default_factory=list)  # bars at half or double speed
    source: str | None = None


def check_tempo(playing: Playing, pulses: Sequence[Pulse], reference: Grading | None) -> TempoCheck:
    check = TempoCheck(counted_beat(playing.score))
    targets = _targets(playing, check.beat, reference)
    attempts = playing.attempts
    tempos = [_quarters_per_minute(attempt, pulses[attempt.run]) for attempt in attempts]
    sections = np.cumsum([any(mark.kind == "tempo" for mark in bar.marks) for bar in playing.score.bars]).tolist()
    by_section = defaultdict(list)
    for attempt, tempo in zip(attempts, tempos, strict=True):
        if tempo and not attempt.free:
            by_section[sections[attempt.bar_index], attempt.run].append(tempo)
    usual = {section: median(values) for section, values in by_section.items()}
    ratios = []
    for attempt, tempo in zip(attempts, tempos, strict=True):
        pulse, target = pulses[attempt.run], targets[attempt.bar_index]
        grade = _bare_grade(playing, attempt)
        check.curve += _points(attempt, pulse, check.beat)
        if tempo:
            wanted = target.nearest(tempo) if target else None
            grade = replace(
                grade, tempo=round(tempo / check.beat, 1), target_tempo=wanted and round(wanted / check.beat, 1)
            )
            check.source = check.source or (target and target.source) or None
            if not attempt.free:
                own = usual[sections[attempt.bar_index], attempt.run]
                grade = _scored(grade, attempt, pulse, tempo / own, tempo / (wanted or tempo))
                check.findings += _remarks(grade, attempt, tempo / own)
        check.bars.append(grade)
        ratios.append(tempo / usual[sections[attempt.bar_index], attempt.run] if tempo and not attempt.free else 0.0)
    check.misread_values = list(_misread_values(attempts, check.bars, ratios))
    return check


def counted_beat(score: Score) -> float:
    """The beat that tempos are given in: that of the first metronome mark, else of the commonest meter."""
    for bar in score.bars:
        for mark in bar.marks:
            if mark.metronome:
                return float(mark.metronome.beat)
    meters = Counter(bar.meter for bar in score.bars if bar.meter)
    return float(meters.most_common(1)[0][0].beat) if meters else 1.0


def _targets(playing: Playing, beat: float, reference: Grading | None) -> list[Target | None]:
    if tempo := playing.assignment.tempo:
        return [Target(tempo * beat, tempo * beat, "the tempo asked for")] * len(playing.score.bars)
    if reference is None:
        return marked_targets(playing.score)
    heard = defaultdict(list)
    for grade in reference.bars:
        if grade.tempo:
            heard[grade.bar_index].append(grade.tempo * reference.beat)
    return [
        Target(min(heard[index]), max(heard[index]), "the reference") if index in heard else None
        for index in range(len(playing.score.bars))
    ]


def _bare_grade(playing: Playing, attempt: Attempt) -> BarGrade:
    clock, run = playing.alignment.clocks[attempt.run], playing.alignment.runs[attempt.run]
    first, last = playing.notes[run.notes[0]], playing.notes[run.notes[-1]]
    start, end = clock.at(np.array([attempt.position, attempt.position + attempt.length])).tolist()
    start = max(start, first.onset)
    reached = [
        attempt.position + w.onset
        for w in playing.alignment.chart.struck[attempt.bar_index]
        if attempt.hand in (None, w.hand)
    ]
    return BarGrade(
        attempt.bar.number,
        attempt.bar_index,
        attempt.number,
        round(start, 3),
        round(max(start, min(end, last.offset)), 3),
        attempt.bar.place.page if attempt.bar.place else None,
        attempt.hand or "both",
        complete=not reached or (run.positions[0] <= reached[0] + 1e-6 and reached[-1] <= run.positions[-1] + 1e-6),
        status="right" if attempt.assigned else "not assigned",
        free_tempo=attempt.free,
    )


def _covered(attempt: Attempt, pulse: Pulse) -> tuple[float, float]:
    """The part of a bar that lies between the first and last strikes of its run."""
    if not pulse.strikes:
        return attempt.position, attempt.position
    return max(attempt.position, pulse.positions[0]), min(attempt.position + attempt.length, pulse.positions[-1])


def _quarters_per_minute(attempt: Attempt, pulse: Pulse) -> float | None:
    start, end = _covered(attempt, pulse)
    if end - start < max(0.25 * attempt.length, 1e-3):
        return None
    seconds = np.ptp(np.interp((start, end), pulse.positions, pulse.times))
    return float(60 * (end - start) / seconds) if seconds > 0.01 else None


def _steps(attempt: Attempt, pulse: Pulse, quarters: float) -> tuple[list[float], list[float]]:
    """Positions so many quarter notes apart through the bar, and their times."""
    start, end = _covered(attempt, pulse)
    grid = np.arange(attempt.position - attempt.pickup % quarters, end + 1e-6, quarters)
    grid = grid[grid >= start - 1e-6]
    return (grid.tolist(), np.interp(grid, pulse.positions, pulse.times).tolist()) if len(grid) > 1 else ([], [])


def _points(attempt: Attempt, pulse: Pulse, beat: float) -> list[TempoPoint]:
    positions, times = _steps(attempt, pulse, attempt.beat_length)
    return [
        TempoPoint(
            round(start, 3),
            round(60 * attempt.beat_length / beat / (end - start), 1),
            attempt.bar.number,
            attempt.bar_index,
            attempt.number,
            attempt.beat_at(position),
            attempt.run,
        )
        for position, (start, end) in zip(positions, pairwise(times), strict=False)
        if end - start > 0.01
    ]


def _scored(grade: BarGrade, attempt: Attempt, pulse: Pulse, to_own: float, to_wanted: float) -> BarGrade:
    step = attempt.beat_length
    part = step / (3 if attempt.bar.meter and attempt.bar.meter.is_compound else 2)
    strikes = np.diff(np.searchsorted(pulse.positions, (attempt.position, attempt.position + attempt.length)))[0]
    felt = (
        strikes >= attempt.length / part
        and np.median(np.diff(_steps(attempt, pulse, part)[1]).tolist() or 0) > FELT_SECONDS
    )
    if felt or attempt.length < 3 * step:
        step = part
    lengths = np.diff(_steps(attempt, pulse, step)[1])
    wobble = float(lengths.std() / max(lengths.mean(), 1e-3)) if len(lengths) > 1 else 0.0
    stability = min(max((WOBBLE_WORST - wobble) / (WOBBLE_WORST - WOBBLE_IGNORED), 0.0), 1.0)
    return replace(
        grade,
        steady=stability >= STEADY_SCORE,
        eva_stability=round(stability, 3),
        eva_speed=_closeness(to_wanted),
        eva_tempo_sync=_closeness(to_own),
    )


def _closeness(ratio: float) -> float:
    """1 within the tolerance, then falling to 0 at half or double."""
    return round(min(max((min(ratio, 1 / ratio) - 0.5) / (0.5 - TEMPO_TOLERANCE), 0.0), 1.0), 3)


def _remarks(grade: BarGrade, attempt: Attempt, to_own: float) -> list[Finding]:
    if not attempt.assigned or not grade.complete or grade.start is None:
        return []
    remarks = []
    if not OFF_TEMPO < to_own < 1 / OFF_TEMPO:
        text = f"{abs(to_own - 1):.0%} {'slower' if to_own < 1 else 'faster'} than the rest"
        remarks.append(attempt.finding("tempo", attempt.position, grade.start, text))
    if not grade.steady:
        remarks.append(attempt.finding("unsteady", attempt.position, grade.start, "the beat is unsteady"))
    return remarks


def _misread_values(attempts: list[Attempt], grades: list[BarGrade], ratios: list[float]) -> Iterator[Finding]:
    """A steady bar or two at half or double speed, between bars in tempo. `ratios` are to the take's own tempo."""
    speeds = [next((speed for speed in (0.5, 1, 2) if abs(ratio / speed - 1) < 0.18), None) for ratio in ratios]
    for number, (attempt, grade, speed) in enumerate(zip(attempts, grades, speeds, strict=True)):
        sides = speeds[max(number - 2, 0) : number], speeds[number + 1 : number + 3]
        if speed in (0.5, 2) and grade.steady and grade.complete and attempt.assigned and all(1 in s for s in sides):
            word, cause = ("half", "note values doubled") if speed == 0.5 else ("double", "note values halved")
            yield attempt.finding("rhythm", attempt.position, grade.start or 0, f"played at {word} speed", cause=cause)
