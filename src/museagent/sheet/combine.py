"""Joins a piece's systems into one score."""

import itertools
from dataclasses import replace
from fractions import Fraction

from museagent.formats.tuplets import mark_tuplets
from museagent.formats.words import words_mark
from museagent.score import Bar, Chord, Clef, ClefChange, Key, KeyChange, Mark, Part, Score
from museagent.score.numbering import number_bars
from museagent.sheet.chords import ChordMaker
from museagent.sheet.clefs import settle_clefs
from museagent.sheet.doubts import judge, length_of
from museagent.sheet.heading import read_heading
from museagent.sheet.keys import find_keys
from museagent.sheet.layout import lay_out
from museagent.sheet.pitches import Speller
from museagent.sheet.repeats import complete_repeats, find_endings
from museagent.sheet.spans import Anchors, find_spans, octave_lines
from museagent.sheet.timing import TimedBar, time_bars
from museagent.sheet.voices import voice_bar
from museagent.sheet.written import WrittenSystem

_LONGEST_REST = 200  # bars


def combine(systems: list[WrittenSystem]) -> Score:
    parts, lines, warnings = lay_out(systems)
    settle_clefs(lines)
    timed = time_bars(lines)
    keys = {staff: found for part in parts for found in [find_keys(timed, part)] for staff in part.staves}
    octaves = octave_lines(lines)
    endings = find_endings([bar.written for bar in timed])
    voiced = [voice_bar(bar) for bar in timed]
    speller = Speller.for_parts(parts)
    clefs = dict(speller.clefs)
    for index, bar in enumerate(timed):
        speller.spell(bar, voiced[index], {staff: found[index] for staff, found in keys.items()}, octaves[bar.written])

    maker = ChordMaker(parts, speller)
    bars: list[Bar] = []
    anchors: list[Anchors] = []
    printed: dict[int, int] = {}
    waiting = {staff: ClefChange(staff, Fraction(0), clef) for staff, clef in clefs.items()}
    clefs.clear()
    for index, bar in enumerate(timed):
        length = length_of(timed, index)
        anchor = Anchors(len(bars), bar.line, bar.written, length, maker.make(bar, voiced[index], len(bars), length))
        changed = [s for s, found in keys.items() if not index or found[index] != found[index - 1]]
        confidence, doubts = judge(timed, index, [chord for _, chord in anchor.chords])
        opens_line = bar.written is bar.line.system.bars[0]
        if opens_line and bar.line.system.number:
            printed[len(bars)] = bar.line.system.number
        chords = [chord for _, chord in anchor.chords] + _repeated(bar, bars)
        bars.append(
            Bar(
                number=0,
                length=length,
                meter=bar.meter,
                chords=tuple(mark_tuplets(chords + _rests(parts, chords, len(bars), length))),
                clefs=_clef_changes(anchor, clefs, waiting),
                keys=tuple(KeyChange(staff, Fraction(0), Key(keys[staff][index])) for staff in changed),
                marks=_marks(anchor),
                repeat_start=_starts_repeat(timed, index),
                repeat_times=2 * (bar.written.closes in ("repeat_end", "repeat_both")),
                endings=endings[index],
                barline=bar.written.closes if bar.written.closes in ("double", "final") else "single",  # type: ignore[arg-type]
                multi_rest=min(bar.written.multi_rest, _LONGEST_REST),
                starts=("page" if bar.line.system.starts_page else "line") if opens_line and index else None,
                place=replace(bar.written.place, confidence=round(confidence, 3)),
                doubts=doubts,
            )
        )
        anchors.append(anchor)
        for _ in range(bars[-1].multi_rest - 1):
            anchors.append(replace(anchor, index=len(bars), chords=[]))
            bars.append(Bar(0, length, bar.meter, tuple(_rests(parts, [], len(bars), length)), place=bars[-1].place))
    title, composer, credits = read_heading(
        [c for s in systems[: systems.index(lines[0].system) + 1] for c in s.heading]
    )
    return Score(
        parts,
        _numbered(complete_repeats(bars), printed),
        find_spans(anchors, octaves),
        title,
        composer,
        credits,
        tuple(warnings),
    )


def _starts_repeat(bars: list[TimedBar], index: int) -> bool:
    signs = {bars[index].written.opens, bars[index - 1].written.closes if index else ""}
    return bool(signs & {"repeat_start", "repeat_both"})


def _rests(parts: tuple[Part, ...], chords: list[Chord], index: int, length: Fraction) -> list[Chord]:
    """A bar's rest for each staff of a part that has nothing at all."""
    used = {chord.staff for chord in chords}
    return [
        Chord(f"r{index}-{staff}", Fraction(0), length, staff, 1 + 4 * (staff - part.staves[0]))
        for part in parts
        if used.isdisjoint(part.staves)
        for staff in part.staves
    ]


def _repeated(bar: TimedBar, earlier: list[Bar]) -> list[Chord]:
    """The chords that a bar-repeat sign stands for."""
    busy = {event.staff for event in bar.events if event.absent_cost > 0.7}
    staves = {bar.line.staves.get(staff) for staff in bar.written.repeats_last - busy}
    return [
        replace(
            chord,
            id=f"c{len(earlier)}-r{index}",
            notes=tuple(
                replace(note, id=f"n{len(earlier)}-r{index}-{at}", place=bar.written.place)
                for at, note in enumerate(chord.notes)
            ),
        )
        for index, chord in enumerate(earlier[-1].chords if earlier else ())
        if chord.staff in staves
    ]


def _clef_changes(bar: Anchors, in_force: dict[int, Clef], waiting: dict[int, ClefChange]) -> tuple[ClefChange, ...]:
    """A clef after a bar's last note is left `waiting` for the next bar."""
    changes = {(staff, Fraction(0)): change.clef for staff, change in waiting.items()}
    waiting.clear()
    for seen in bar.written.clefs:
        staff = bar.line.staves[seen.staff]
        own = [(event.x, chord.onset) for event, chord in bar.chords if chord.staff == staff]
        later = [onset for x, onset in own if x > seen.x]
        if own and not later:
            waiting[staff] = ClefChange(staff, Fraction(0), seen.clef)
        else:
            changes[staff, min(later) if len(later) < len(own) else Fraction(0)] = seen.clef
    kept = []
    for (staff, onset), clef in sorted(changes.items(), key=lambda change: change[0]):
        if in_force.get(staff) != clef:
            in_force[staff] = clef
            kept.append(ClefChange(staff, onset, clef))
    return tuple(kept)


def _marks(bar: Anchors) -> tuple[Mark, ...]:
    marks = []
    for direction in bar.written.directions:
        staff, onset = bar.line.staves.get(direction.staff), bar.onset_near(direction.x)
        if staff and direction.kind == "words":
            mark = words_mark(direction.text, onset, staff, above=direction.above)
            marks.append(replace(mark, text=mark.text.rstrip(". ")) if mark.kind == "tempo" else mark)
        elif staff and not direction.kind.startswith("pedal"):
            marks.append(Mark(direction.kind, onset, staff, direction.text, direction.above))  # type: ignore[arg-type]
    if bar.index == 0 and not any(mark.kind == "tempo" and mark.text for mark in marks):
        # A capitalised phrase over the opening is the tempo, in whatever language.
        for at, mark in enumerate(marks):
            if (mark.kind, mark.staff, mark.above) == ("words", 1, True) and mark.text[0].isupper():
                marks[at] = replace(mark, kind="tempo", text=mark.text.rstrip(". "))
                break
    return tuple(sorted(marks, key=lambda mark: mark.onset))


def _numbered(bars: list[Bar], printed: dict[int, int]) -> tuple[Bar, ...]:
    """A printed number is believed when the next or the last one agrees with it, since fingerings look the same."""
    counted = number_bars(bars)
    offsets = [(index, number - counted[index].number) for index, number in printed.items()]
    agreed = {at for (a, first), (b, second) in itertools.pairwise(offsets) if first == second for at in (a, b)}
    believed = {index: printed[index] for index in agreed}
    if believed and (offset := printed[min(agreed)] - counted[min(agreed)].number) > 3:  # pages from mid-piece
        believed.setdefault(0, counted[0].number + offset)
    return number_bars(bars, believed)
