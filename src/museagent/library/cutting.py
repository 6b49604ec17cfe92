"""Cutting a score into pieces, and joining pieces into one."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from math import dist

from museagent.score import Bar, Moment, Score
from museagent.score.excerpt import excerpt
from museagent.score.numbering import number_bars

_SLACK_BARS = 2


def cut(score: Score, starts: Sequence[int]) -> list[Score]:
    """New pieces start at these positions. They have no title, and count their bars afresh."""
    first, *others = (excerpt(score, range(*edges)) for edges in pairwise((0, *starts, len(score.bars))))
    return [first, *(replace(other, title="", credits=(), bars=number_bars(other.bars)) for other in others)]


def join(scores: Sequence[Score]) -> Score:
    """One piece with the first one's heading. Bar numbers that start again are made to count on."""
    bars, spans = list(scores[0].bars), list(scores[0].spans)
    for score in scores[1:]:
        offset, suffix = len(bars), f"-{len(bars)}"
        shift = bars[-1].number if score.bars[0].number <= 1 else 0
        bars += [_renamed(replace(bar, number=bar.number + shift), suffix) for bar in score.bars]
        spans += [
            replace(
                span,
                start=Moment(span.start.bar_index + offset, span.start.onset),
                end=Moment(span.end.bar_index + offset, span.end.onset),
                chords=span.chords and (span.chords[0] + suffix, span.chords[1] + suffix),
            )
            for span in score.spans
        ]
    parts = max(scores, key=lambda score: len(score.staves)).parts
    return replace(scores[0], parts=parts, bars=tuple(bars), spans=tuple(spans))


def recut(scores: Sequence[Score], old: Sequence[tuple[Score, bool]]) -> list[Score]:
    """A new reading of the same pages, divided so that each old piece that is flagged keeps its extent."""
    bars = [bar for score in scores for bar in score.bars]
    automatic = [sum(len(score.bars) for score in scores[:index]) for index in range(len(scores))]
    starts, stop = set(automatic), 0
    slack = _SLACK_BARS if bars[0].place else 0
    for score, kept in old:
        first = _nearest(bars, score.bars, stop)
        stop = _nearest(bars, score.bars[-1:], first + len(score.bars) - 1) + 1
        if kept:
            # A few bars that the old reading lacked are no piece of their own.
            first, stop = (next((s for s in (*starts, len(bars)) if abs(s - at) <= slack), at) for at in (first, stop))
            starts = {start for start in starts if not first < start < stop} | {0, first, stop}
    groups: list[list[Score]] = []
    for start, score in zip(automatic, scores, strict=True):
        first_part, *others = cut(score, sorted(at - start for at in starts if 0 < at - start < len(score.bars)))
        if start in starts:
            groups.append([])
        groups[-1].append(first_part)
        groups += [[other] for other in others]
    return [join(group) for group in groups]


def _nearest(bars: Sequence[Bar], wanted: Sequence[Bar], position: int) -> int:
    """Where these bars start: by their place on the page, else by their notes from `position` on."""
    if wanted[0].place:
        return min(range(len(bars)), key=lambda index: dist(_point(bars[index]), _point(wanted[0])))
    notes = list(map(_pitches, wanted[:4]))
    alike = (at for at in range(position, len(bars)) if list(map(_pitches, bars[at : at + len(notes)])) == notes)
    return next(alike, min(position, len(bars)))


def _pitches(bar: Bar) -> list[int]:
    return [note.pitch.midi for chord in bar.chords for note in chord.notes]


def _point(bar: Bar) -> tuple[float, ...]:
    if not (place := bar.place):
        return (-100.0,) * 4
    return 10 * place.file, 10 * place.page, 2 * (place.box[1] + place.box[3]), place.box[0]


def _renamed(bar: Bar, suffix: str) -> Bar:
    chords = (
        replace(chord, id=chord.id + suffix, notes=tuple(replace(note, id=note.id + suffix) for note in chord.notes))
        for chord in bar.chords
    )
    return replace(bar, chords=tuple(chords))
