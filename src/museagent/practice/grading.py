"""Grading a take: align it, run each check, and add up."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise

from museagent.practice.alignment import align
from museagent.practice.assignment import check_assignment
from museagent.practice.attempts import Attempt, Playing, pickup_before
from museagent.practice.chart import chart_score
from museagent.practice.hearing import Hearing, Witness, faint_slips
from museagent.practice.matching import Slot
from museagent.practice.pitch_checks import check_breaks, check_pitches
from museagent.practice.reading_doubts import excuse_misreadings
from museagent.practice.results import Assignment, BarGrade, Finding, Grading
from museagent.practice.rhythm_checks import Pulse, check_rhythm
from museagent.practice.tally import tally
from museagent.practice.tempo_checks import check_tempo
from museagent.practice.touch_checks import check_touch
from museagent.score import Performance, Pitch, Score

STRAY_SHARE = 0.05  # of the notes; more than this outside the score earns a warning


def grade_performance(
    score: Score,
    performance: Performance,
    *,
    assignment: Assignment | None = None,
    reference: Grading | None = None,
    witness: Witness | None = None,
) -> Grading:
    """Grade a take. Transcribed notes may be misheard, so they come with a `witness` that has the recording.

    `reference` is the grading of another performance of this score, whose tempo is then the one wanted.
    Raises `OtherPieceError` if the take is not of this score.
    """
    assignment = assignment or Assignment()
    assigned = check_assignment(score, assignment)
    chart = chart_score(score, part=assignment.part)
    alignment = align(chart, performance, assigned=assigned)
    if slips := faint_slips(alignment, performance.faint):
        alignment = align(chart, replace(performance, notes=performance.notes + slips), assigned=assigned)
    playing, hearing = Playing(alignment, assignment), Hearing(alignment, performance.faint, witness)
    pitches = check_pitches(playing, hearing)
    pulses = [Pulse(playing, run) for run in range(len(playing.runs))]
    tempo = check_tempo(playing, pulses, reference)
    rhythm = [*check_rhythm(playing, pulses), *tempo.misread_values]
    explained = _explained(playing, rhythm)
    releases_known = not witness or bool(performance.pedals)
    remarks = [*tempo.findings, *check_touch(playing, pulses, performance.pedals, releases_known=releases_known)]
    remarks = [
        f for f in remarks if f.kind not in ("tempo", "unsteady", "uneven") or (f.bar_index, f.attempt) not in explained
    ]
    if not playing.has_rhythm:
        rhythm, remarks = [f for f in rhythm if f.kind == "hesitation"], [f for f in remarks if f.kind == "tempo"]
    findings = excuse_misreadings(score, [*pitches.findings, *rhythm, *remarks, *check_breaks(playing)])
    bars = [replace(bar, matched=pitches.matched[bar.bar_index, bar.attempt]) for bar in tempo.bars]
    unplayed, left_out = _unplayed(playing, assigned or [])
    outside = sum(note.bar is None for note in pitches.notes)
    return tally(
        Grading(
            (*bars, *unplayed),
            tuple(pitches.notes),
            _with_ids([*sorted(findings, key=lambda finding: finding.time), *left_out]),
            tuple(tempo.curve),
            assignment=assignment,
            beat=tempo.beat,
            target_source=tempo.source,
            shift=playing.alignment.shift,
            warnings=(*performance.warnings, *_warnings(playing, hearing, outside)),
        )
    )


def _explained(playing: Playing, rhythm: list[Finding]) -> set[tuple[int, int]]:
    """The attempts whose timing these findings account for. A pause before a downbeat lengthens the bar before."""
    late = {(f.bar_index, f.attempt) for f in rhythm if f.kind == "hesitation" and f.beat == 1}
    before = (this for run in playing.runs for this, after in pairwise(run) if (after.bar_index, after.number) in late)
    return {(f.bar_index, f.attempt) for f in rhythm} | {(attempt.bar_index, attempt.number) for attempt in before}


def _unplayed(playing: Playing, assigned: list[int]) -> tuple[list[BarGrade], list[Finding]]:
    """The assigned bars that were never reached, and their notes as missing. An ending not taken is no fault."""
    reached = {attempt.bar_index for attempt in playing.attempts}
    bars, findings = [], []
    for index in assigned:
        bar = playing.score.bars[index]
        hand = playing.assignment.hand
        notes = [
            w
            for w in playing.alignment.chart.struck[index]
            if not w.optional and (hand in (None, "both") or w.hand in (hand, None))
        ]
        if (
            index in reached
            or not notes
            or (bar.endings and any(playing.score.bars[i].endings for i in reached if abs(i - index) <= 4))
        ):
            continue
        bars.append(
            BarGrade(
                bar.number, index, 0, page=bar.place.page if bar.place else None, complete=False, status="not played"
            )
        )
        attempt = Attempt(
            bar, index, 0, 0, 0.0, float(bar.length), None, True, False, float(pickup_before(playing.score, index))
        )
        for written in notes:
            slot, name = Slot(written, 0, 0, written.onset, True), str(written.pitch)
            end = playing.notes[-1].offset
            findings.append(attempt.finding("missing", written.onset, end, f"{name} missed", [slot], expected=name))
    return bars, findings


def _with_ids(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """Kind, bar, attempt, beat and key: a dismissal then still means the same thing after a new grading."""
    seen: Counter[str] = Counter()
    named = []
    for finding in findings:
        stem = f"{finding.kind}-{finding.bar}-{finding.attempt}-{finding.beat:g}"
        if name := finding.expected or finding.played:
            stem += f"-{Pitch.parse(name).midi}"
        seen[stem] += 1
        named.append(replace(finding, id=stem if seen[stem] == 1 else f"{stem}_{seen[stem]}"))
    return tuple(named)


def _warnings(playing: Playing, hearing: Hearing, outside: int) -> list[str]:
    warnings = []
    if hearing.is_poor:
        warnings.append("many notes were hard to hear, so few errors are certain; record closer, or use Transkun")
    if shift := playing.alignment.shift:
        size = {1: "a semitone", 12: "an octave", 24: "two octaves"}.get(abs(shift), f"{abs(shift)} semitones")
        warnings.append(
            f"the whole take is {size} {'above' if shift > 0 else 'below'} the score; it is graded as if it were not"
        )
    if not playing.has_rhythm:
        warnings.append("the score is a MIDI file that keeps to no beat, so rhythm and touch are not graded")
    if outside > STRAY_SHARE * len(playing.notes):
        warnings.append(
            f"{outside} of the {len(playing.notes)} notes do not follow the score, and are left out of the grade"
        )
    return warnings
