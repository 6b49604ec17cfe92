"""Correcting a clef, key or meter, from the start of a bar until the next such sign."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from museagent.score.lookup import clef_at, key_at
from museagent.score.marks import Moment
from museagent.score.model import Bar, Score
from museagent.score.notes import Note
from museagent.score.pitch import Pitch, key_alter
from museagent.score.signs import Clef, ClefChange, Key, KeyChange, Meter

_ZERO = Fraction(0)


def with_clef(score: Score, index: int, staff: int, clef: Clef) -> Score:
    start = Moment(index, _ZERO)
    shift = clef.middle_line - clef_at(score, staff, start).middle_line
    stop = _next_sign(score, start, staff, "clefs")
    bars = list(score.bars)
    for at in {index, min(stop.bar_index, len(bars) - 1)}:
        spent = [c for c in bars[at].clefs if Moment(at, c.onset) in (start, stop if c.clef == clef else start)]
        bars[at] = replace(bars[at], clefs=tuple(c for c in bars[at].clefs if c.staff != staff or c not in spent))
    if not index or clef_at(replace(score, bars=tuple(bars)), staff, start) != clef:
        bars[index] = replace(bars[index], clefs=(ClefChange(staff, _ZERO, clef), *bars[index].clefs))
    score = replace(score, bars=tuple(bars))
    return _respelled(score, staff, start, stop, shift) if shift else score


def with_key(score: Score, index: int, staff: int, fifths: int) -> Score:
    """Every staff that has this staff's key takes the new one."""
    start = Moment(index, _ZERO)
    old = key_at(score, staff, start).fifths
    for each in [each for each in score.staves if key_at(score, each, start).fifths == old != fifths]:
        stop = _next_sign(score, start, each, "keys")
        bars = list(score.bars)
        for at in {index, min(stop.bar_index, len(bars) - 1)}:
            keys = bars[at].keys
            spent = [c for c in keys if Moment(at, c.onset) in (start, stop if c.key.fifths == fifths else start)]
            bars[at] = replace(bars[at], keys=tuple(c for c in keys if c.staff != each or c not in spent))
        if not index or key_at(replace(score, bars=tuple(bars)), each, start).fifths != fifths:
            bars[index] = replace(bars[index], keys=(KeyChange(each, _ZERO, Key(fifths)), *bars[index].keys))
        score = _respelled(replace(score, bars=tuple(bars)), each, start, stop, 0)
    return score


def with_meter(score: Score, index: int, meter: Meter) -> Score:
    bars, old = list(score.bars), score.bars[index].meter
    while old != meter and index < len(bars) and bars[index].meter == old:
        bar = fitted(score, index, replace(bars[index], meter=meter))
        bars[index] = _still(bar, bars[index])
        index += 1
    return replace(score, bars=tuple(bars))


def fitted(score: Score, index: int, bar: Bar) -> Bar:
    """A bar for position `index`, as long as its notes need, and doubtful only if they disagree with the meter."""
    ends = _staff_ends(score, bar)
    neighbours = [score.bars[at].number for at in (index - 1, index + 1) if 0 <= at < len(score.bars)]
    may_be_short = index in (0, len(score.bars) - 1) or bar.number in neighbours or bar.repeat_times or bar.repeat_start
    filled = max(ends.values(), default=_ZERO) or (bar.meter.length if bar.meter and not may_be_short else bar.length)
    wanted = bar.meter.length if bar.meter and not (may_be_short and filled < bar.meter.length) else filled
    length = max(filled, wanted)
    chords = (
        replace(chord, duration=length) if chord.is_rest and chord.value is None and not chord.hidden else chord
        for chord in bar.chords
        if chord.end <= length or not (chord.is_rest and chord.hidden)
    )
    doubts = (
        f"staff {staff} holds {float(end):g} quarter notes, where the bar should have {float(wanted):g}"
        for staff, end in ends.items()
        if end != wanted
    )
    return replace(bar, length=length, chords=tuple(chords), doubts=tuple(doubts))


def _staff_ends(score: Score, bar: Bar) -> dict[int, Fraction]:
    """For each staff with more than a bar's rest, where the longest voice that touches it ends."""
    timed = [chord for chord in bar.chords if not (chord.is_rest and (chord.hidden or chord.value is None))]
    voices = [(score.part_of(chord.staff), chord.voice) for chord in timed]
    ends: dict[int, Fraction] = {}
    for chord, voice in zip(timed, voices, strict=True):
        end = max(other.end for other, its in zip(timed, voices, strict=True) if its == voice)
        ends[chord.staff] = max(end, ends.get(chord.staff, _ZERO))
    return ends


def _still(bar: Bar, before: Bar) -> Bar:
    """A new meter clears the doubts of a bar only if it changes the bar's length, and so may explain them."""
    return replace(bar, doubts=bar.doubts or before.doubts) if bar.length == before.length else bar


def _next_sign(score: Score, start: Moment, staff: int, signs: str) -> Moment:
    def moments() -> Iterator[Moment]:
        for at in range(start.bar_index, len(score.bars)):
            yield from sorted(Moment(at, sign.onset) for sign in getattr(score.bars[at], signs) if sign.staff == staff)

    return next((moment for moment in moments() if moment > start), Moment(len(score.bars), _ZERO))


def _respelled(score: Score, staff: int, start: Moment, stop: Moment, shift: int) -> Score:
    """Notes moved by `shift` lines and spaces, and named afresh from the key and the printed accidentals."""
    bars = list(score.bars)
    held: dict[int, int] = {}  # alterations carried by ties, by line
    fifths = key_at(score, staff, start).fifths
    for at in range(start.bar_index, min(stop.bar_index + 1, len(bars))):
        printed: dict[int, int] = {}
        changed: dict[str, Note] = {}
        keys = [change for change in bars[at].keys if change.staff == staff]
        for chord in sorted(bars[at].chords, key=lambda chord: chord.onset):
            fifths = next((c.key.fifths for c in reversed(keys) if c.onset <= chord.onset), fifths)
            for note in (n for n in chord.notes if n.staff == staff and Moment(at, chord.onset) < stop):
                line = note.pitch.diatonic + shift
                if note.accidental:
                    printed[line] = note.pitch.alter
                alter = printed.get(line, key_alter(fifths, Pitch.from_diatonic(line).step))
                held[line] = alter = held.get(line, alter) if note.tied and not note.accidental else alter
                changed[note.id] = replace(note, pitch=Pitch.from_diatonic(line, alter))
        fifths = keys[-1].key.fifths if keys else fifths
        chords = (replace(c, notes=tuple(changed.get(n.id, n) for n in c.notes)) for c in bars[at].chords)
        bars[at] = replace(bars[at], chords=tuple(chords))
    return replace(score, bars=tuple(bars))
