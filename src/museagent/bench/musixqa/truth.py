"""A page's truth as a `Score`, so that it can be written in any format and compared with a reading."""

from collections.abc import Iterator
from fractions import Fraction

from museagent.bench.musixqa.sheet import VALUES, Sheet, beam_groups, printed_accidentals, tied_into
from museagent.bench.musixqa.tex import CLEFS, stem_up
from museagent.score import Bar, Chord, ClefChange, Key, KeyChange, Mark, Metronome, Note, Part, Score

_START = Fraction(0)


def score_of(sheet: Sheet) -> Score:
    staves = tuple(range(1, len(sheet.clefs) + 1))
    first, last = sheet.repeat or (0, 0)
    clefs = tuple(ClefChange(staff, _START, CLEFS[clef]) for staff, clef in enumerate(sheet.clefs, 1))
    keys = tuple(KeyChange(staff, _START, Key(sheet.fifths)) for staff in staves)
    bars = (
        Bar(
            number,
            sheet.meter.length,
            sheet.meter,
            chords=tuple(chord for staff in staves for chord in _chords(sheet, number - 1, staff)),
            clefs=clefs if number == 1 else (),
            keys=keys if number == 1 else (),
            marks=tuple(_marks(sheet, number - 1)),
            repeat_start=number == first,
            repeat_times=2 if number == last else 0,
            barline="final" if number == len(sheet.bars) else "single",
        )
        for number in range(1, len(sheet.bars) + 1)
    )
    return Score((Part(staves),), tuple(bars), title=sheet.title, composer=sheet.composer)


def _marks(sheet: Sheet, index: int) -> Iterator[Mark]:
    if index == 0:
        yield Mark("tempo", _START, 1, metronome=Metronome(Fraction(1), sheet.tempo_bpm))
    if sheet.chord_names and (chord := sheet.bars[index].chord):
        yield Mark("chord", _START, 1, chord.symbol)


def _chords(sheet: Sheet, index: int, staff: int) -> Iterator[Chord]:
    events, tied = sheet.bars[index].staves[staff - 1], tied_into(sheet, index, staff - 1)
    accidentals = printed_accidentals(events, sheet.fifths, tied_in=tied)
    for group in beam_groups(events, sheet):
        up = stem_up(group, sheet.clefs[staff - 1])
        for event in group:
            name, (value, dots) = f"b{index + 1}s{staff}t{event.onset}", VALUES[event.length]
            pitches = [event.pitch] if event.pitch else []
            yield Chord(
                name,
                Fraction(event.onset, 4),
                Fraction(event.length, 4),
                staff,
                voice=staff,
                notes=tuple(Note(f"{name}n", p, staff, event.tie, tied, event.onset in accidentals) for p in pitches),
                value=Fraction(4, value),
                dots=dots,
                stem=None if value == 1 or not pitches else "up" if up else "down",
                beam=None
                if len(group) == 1
                else "begin"
                if event is group[0]
                else "end"
                if event is group[-1]
                else "continue",
            )
            tied = event.tie
