"""Cutting a score down to some of its bars and staves."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from fractions import Fraction

from museagent.score.lookup import clef_at, key_at
from museagent.score.marks import Moment, Span
from museagent.score.model import Bar, Score
from museagent.score.notes import Chord
from museagent.score.signs import ClefChange, KeyChange

_FOR_ALL_STAVES = ("tempo", "rehearsal", "segno", "coda", "jump")


def excerpt(score: Score, bars: range | None = None, *, staves: Collection[int] | None = None) -> Score:
    """The bars at the positions in `bars`, on `staves`, opening with the clefs and keys in force.

    Bar numbers and note ids stay; staves are numbered from 1 again. Raises `ValueError` if nothing is left.
    """
    first, stop = (0, len(score.bars)) if bars is None else (max(0, bars.start), min(bars.stop, len(score.bars)))
    kept = [staff for staff in score.staves if staves is None or staff in staves]
    if first >= stop or not kept:
        raise ValueError("the excerpt has no bars or no staves")
    numbers = {staff: number for number, staff in enumerate(kept, 1)}
    cut = [_opening(score, first), *score.bars[first + 1 : stop]]
    cut = [replace(bar, multi_rest=min(bar.multi_rest, len(cut) - at)) for at, bar in enumerate(cut)]
    if len(kept) < len(score.staves):
        cut = [_on_staves(bar, numbers) for bar in cut]
    parts = [replace(part, staves=tuple(numbers[s] for s in part.staves if s in numbers)) for part in score.parts]
    return replace(
        score,
        parts=tuple(part for part in parts if part.staves),
        bars=tuple(cut),
        spans=tuple(_spans(score, first, cut, numbers)),
    )


def _opening(score: Score, index: int) -> Bar:
    bar, start = score.bars[index], Moment(index, Fraction(0))
    clefs = [ClefChange(staff, start.onset, clef_at(score, staff, start)) for staff in score.staves]
    keys = [KeyChange(staff, start.onset, key_at(score, staff, start)) for staff in score.staves]
    return replace(
        bar,
        clefs=(*clefs, *(change for change in bar.clefs if change.onset)),
        keys=(*keys, *(change for change in bar.keys if change.onset)),
        starts=None,
    )


def _on_staves(bar: Bar, numbers: Mapping[int, int]) -> Bar:
    marks = (mark for mark in bar.marks if mark.staff in numbers or mark.kind in _FOR_ALL_STAVES)
    return replace(
        bar,
        chords=tuple(moved for chord in bar.chords if (moved := _moved(chord, numbers))),
        clefs=tuple(replace(change, staff=numbers[change.staff]) for change in bar.clefs if change.staff in numbers),
        keys=tuple(replace(change, staff=numbers[change.staff]) for change in bar.keys if change.staff in numbers),
        marks=tuple(replace(mark, staff=numbers.get(mark.staff, 1)) for mark in marks),
    )


def _moved(chord: Chord, numbers: Mapping[int, int]) -> Chord | None:
    notes = tuple(replace(note, staff=numbers[note.staff]) for note in chord.notes if note.staff in numbers)
    if notes:
        return replace(chord, staff=numbers.get(chord.staff, notes[0].staff), notes=notes)
    return replace(chord, staff=numbers[chord.staff]) if chord.is_rest and chord.staff in numbers else None


def _spans(score: Score, first: int, bars: list[Bar], numbers: Mapping[int, int]) -> Iterator[Span]:
    """Lines are cut at the excerpt's edges; a slur that loses an end is dropped."""
    opening, close = Moment(0, Fraction(0)), Moment(len(bars) - 1, bars[-1].length)
    ids = {chord.id for bar in bars for chord in bar.chords}
    for span in score.spans:
        start, end = (Moment(moment.bar_index - first, moment.onset) for moment in (span.start, span.end))
        whole = opening <= start and end <= close and ids.issuperset(span.chords or ())
        if span.staff in numbers and (whole or (span.kind != "slur" and start < close and end > opening)):
            yield replace(span, staff=numbers[span.staff], start=max(start, opening), end=min(end, close))
