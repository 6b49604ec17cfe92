"""Notes outside the estimated chords, named by how they are reached and left."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from museagent.score import Moment, Score
from museagent.score.lookup import TimedNote, struck_notes
from museagent.theory.beats import bar_starts
from museagent.theory.harmony import Harmony
from museagent.theory.tones import Tone

KINDS = (
    *("passing tone", "neighbor tone", "suspension", "retardation", "anticipation"),
    *("appoggiatura", "escape tone", "pedal point", "free tone"),
)


@dataclass(frozen=True, slots=True)
class NonChordTone:
    kind: str  # one of KINDS
    note: TimedNote
    moment: Moment  # where it clashes, which is after its onset if it is held over
    harmony: Harmony


def find_nonchord_tones(score: Score, harmonies: Sequence[Harmony]) -> tuple[NonChordTone, ...]:
    if not harmonies:
        return ()
    bars = bar_starts(score)
    starts = [bars[harmony.start.bar_index] + harmony.start.onset for harmony in harmonies]
    members = [{tone.pitch_class for tone in harmony.chord.tones} for harmony in harmonies]
    notes = [timed for timed in struck_notes(score) if timed.duration]
    starting: dict[tuple[int, Fraction], list[TimedNote]] = defaultdict(list)
    ending: dict[tuple[int, Fraction], list[TimedNote]] = defaultdict(list)
    for timed in notes:
        starting[timed.chord.staff, timed.start].append(timed)
        ending[timed.chord.staff, timed.start + timed.duration].append(timed)

    found = []
    for timed in notes:
        end, pitch_class = timed.start + timed.duration, Tone.of(timed.sounding).pitch_class
        first = max(bisect_right(starts, timed.start) - 1, 0)
        under = range(first, max(bisect_left(starts, end), first + 1))
        if (clash := next((index for index in under if pitch_class not in members[index]), None)) is None:
            continue
        before = _move(timed, ending[timed.chord.staff, timed.start])
        after = _move(timed, starting[timed.chord.staff, end])
        approach = 0 if clash > first else None if before is None else -before
        fits_before = clash > 0 and pitch_class in members[clash - 1] and starts[clash] >= timed.start
        fits_after = clash + 1 < len(members) and pitch_class in members[clash + 1] and starts[clash + 1] <= end
        kind = _kind(approach, after, fits_before=fits_before, fits_after=fits_after)
        if kind == "free tone" and approach == 0 and (after == 0 or under[-1] > clash):
            kind = "pedal point" if timed.chord.staff == score.staves[-1] else kind
        moment = harmonies[clash].start if clash > first else Moment(timed.bar_index, timed.chord.onset)
        found.append(NonChordTone(kind, timed, moment, harmonies[clash]))
    return tuple(sorted(found, key=lambda tone: tone.moment))


def figure_of(timed: TimedNote, notes: Sequence[TimedNote]) -> str:
    """What a note would be if it were outside the chord, by the notes of its staff before and after it."""
    own = [other for other in notes if other.chord.staff == timed.chord.staff and other.duration]
    before = _move(timed, [other for other in own if other.start + other.duration == timed.start])
    after = _move(timed, [other for other in own if other.start == timed.start + timed.duration])
    approach = 0 if timed.note.tie else None if before is None else -before
    return _kind(approach, after, fits_before=True, fits_after=True)


def _move(timed: TimedNote, others: Sequence[TimedNote]) -> int | None:
    """Steps to the nearest of these notes, preferring its own voice; a chromatic move counts as a step."""
    own = [other for other in others if other.chord.voice == timed.chord.voice] or others
    if not own:
        return None
    other = min(own, key=lambda other: abs(other.sounding.midi - timed.sounding.midi)).sounding
    return other.diatonic - timed.sounding.diatonic or other.midi - timed.sounding.midi


def _kind(approach: int | None, leaving: int | None, *, fits_before: bool, fits_after: bool) -> str:
    if leaving in (1, -1):
        if approach == 0 and fits_before:
            return "suspension" if leaving < 0 else "retardation"
        if approach in (1, -1):
            return "passing tone" if approach == leaving else "neighbor tone"
        return "appoggiatura"
    if leaving == 0 and approach != 0 and fits_after:
        return "anticipation"
    if leaving and approach in (1, -1) and leaving * approach < 0:
        return "escape tone"
    return "free tone"
