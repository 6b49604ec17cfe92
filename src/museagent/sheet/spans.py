"""Slurs, hairpins, pedalling and octave lines, followed across bars and lines."""

from dataclasses import dataclass, replace
from fractions import Fraction

from museagent.score import Chord, Moment, Span
from museagent.sheet.layout import Line
from museagent.sheet.written import ACROSS_LINES, Event, Stretch, WrittenBar

_LONGEST_SLUR = 16  # bars


@dataclass(frozen=True, slots=True)
class Anchors:
    """Where a finished bar's chords were on the page."""

    index: int
    line: Line
    written: WrittenBar
    length: Fraction
    chords: list[tuple[Event, Chord]]

    def onset_near(self, x: float) -> Fraction:
        timed = [(abs(event.x - x), chord.onset) for event, chord in self.chords if chord.value and chord.duration]
        return min(timed)[1] if timed else Fraction(0)

    def onset_after(self, x: float) -> Fraction:
        return min((c.onset for event, c in self.chords if event.x > x and c.value), default=self.length)


def octave_lines(lines: list[Line]) -> dict[WrittenBar, list[Stretch]]:
    """The octave lines of each bar's system. One with no sign counts only if it goes on from the line before."""
    found: dict[WrittenBar, list[Stretch]] = {}
    running: dict[int, int] = {}
    for line in lines:
        own = [s for s in line.system.stretches if s.kind == "octave" and s.staff in line.staves]
        own = [s if s.number else replace(s, left=0, number=running.get(line.staves[s.staff], 0)) for s in own]
        own = [stretch for stretch in own if stretch.number]
        running = {line.staves[s.staff]: s.number for s in own if s.right > line.system.right - 4}
        found |= dict.fromkeys(line.system.bars, own)
    return found


def find_spans(bars: list[Anchors], octaves: dict[WrittenBar, list[Stretch]]) -> tuple[Span, ...]:
    spans = _slurs(bars) + _pedalling(bars)
    lines: dict[int, list[Anchors]] = {}
    for bar in bars:
        lines.setdefault(id(bar.line), []).append(bar)
    for own in lines.values():
        line = own[0].line
        stretches = [s for s in line.system.stretches if s.kind != "octave" and s.staff in line.staves]
        for stretch in stretches + octaves[own[0].written]:
            first = next((bar for bar in own if stretch.left + 1 < bar.written.right), own[-1])
            last = next((bar for bar in own if stretch.right - 1.5 < bar.written.right), own[-1])
            onset = first.onset_after(stretch.left) if stretch.number else first.onset_near(stretch.left)
            start, end = Moment(first.index, onset), Moment(last.index, last.onset_after(stretch.right))
            if start < end:
                spans.append(Span(stretch.kind, line.staves[stretch.staff], start, end, octaves=stretch.number))  # type: ignore[arg-type]
    return tuple(sorted(spans, key=lambda span: span.start))


def _slurs(bars: list[Anchors]) -> list[Span]:
    slurs: dict[tuple[str, str], Span] = {}
    begun: dict[tuple[int, int], tuple[Moment, Chord]] = {}  # by the curve's number, and the staff where it has none
    for bar in bars:
        for event, chord in sorted(bar.chords, key=lambda pair: pair[0].x):
            now = Moment(bar.index, chord.onset)
            for number in event.curves_to:
                start, first = begun.pop((number, chord.staff * (number == ACROSS_LINES)), (now, chord))
                ordered = start < now or (first.grace and first is not chord and start == now)
                if (
                    ordered
                    and bar.index - start.bar_index < _LONGEST_SLUR
                    and not _is_tie(bars, start, first, now, chord)
                ):
                    slurs[first.id, chord.id] = Span("slur", first.staff, start, now, (first.id, chord.id))
            for number in event.curves_from:
                key = number, chord.staff * (number == ACROSS_LINES)
                if key not in begun or bars[begun[key][0].bar_index].line is not bar.line:
                    begun[key] = now, chord
    return list(slurs.values())


def _is_tie(bars: list[Anchors], start: Moment, first: Chord, end: Moment, last: Chord) -> bool:
    length = sum(bar.length for bar in bars[start.bar_index : end.bar_index]) + end.onset - start.onset
    held = [note.pitch for note in first.notes] == [note.pitch for note in last.notes]
    return (held and not first.grace and length <= 2 * first.duration) or (
        length == first.duration and any(note.tie for note in first.notes)
    )


def _pedalling(bars: list[Anchors]) -> list[Span]:
    """From each "Ped." to the next star, or failing that the next "Ped." or the end of the following bar."""
    signs = [
        (Moment(bar.index, bar.onset_near(d.x)), d.kind, bar.line.staves[d.staff])
        for bar in bars
        for d in sorted(bar.written.directions, key=lambda direction: direction.x)
        if d.kind.startswith("pedal") and d.staff in bar.line.staves
    ]
    spans = []
    for (start, kind, staff), following in zip(signs, [*signs[1:], None], strict=False):
        own_end = Moment(start.bar_index, bars[start.bar_index].length)
        near = following and start < following[0] and following[0].bar_index - start.bar_index < 5
        if kind == "pedal":
            spans.append(Span("pedal", staff, start, following[0] if following and near else own_end))
    return spans
