"""A bar's voices as every format needs them: unbroken from barline to barline, with whole tuplets.

A bar read from a page may have gaps, overlaps and unfinished tuplets. Overlapping chords go to another lane and gaps
become hidden rests. Written values may change; pitches, onsets and durations never do.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import groupby, pairwise

from museagent.formats.tuplets import is_complete, ratio, tuplet_groups
from museagent.formats.values import VALUES, plain_value, written_value
from museagent.score import Bar, Chord, Meter, Part, Score, Tuplet
from museagent.score.notes import dotted

LANES_PER_STAFF = 4  # what notation programs allow
ZERO = Fraction(0)


@dataclass(frozen=True, slots=True)
class Lane:
    staff: int  # its home; chords may be drawn on another staff of the part
    layer: int  # from 1 on each staff
    chords: tuple[Chord, ...]  # those added to fill it have no id


@dataclass(frozen=True, slots=True)
class LaidBar:
    bar: Bar
    length: Fraction  # more than the bar's where a voice overflows
    lanes: tuple[Lane, ...]  # at least one for each staff


def lay_out(score: Score) -> list[LaidBar]:
    homes = _home_staves(score)
    laid = []
    for bar in score.bars:
        length = max((chord.end for chord in bar.chords), default=ZERO)
        if length <= bar.length:
            length = bar.length or Fraction(4)
        elif not _is_binary(length):
            length = Fraction(math.ceil(length))
        laid.append(LaidBar(bar, length, tuple(lane for p in score.parts for lane in _lanes(bar, p, length, homes))))
    return laid


def is_filler(chord: Chord) -> bool:
    return not chord.id and chord.hidden


def _home_staves(score: Score) -> dict[tuple[Part, int], int]:
    """The staff where each voice mostly is."""
    counts = Counter((chord.staff, chord.voice) for bar in score.bars for chord in bar.chords)
    return {(score.part_of(staff), voice): staff for (staff, voice), _ in reversed(counts.most_common())}


def _lanes(bar: Bar, part: Part, length: Fraction, homes: dict[tuple[Part, int], int]) -> Iterator[Lane]:
    chords = [chord for chord in bar.chords if chord.staff in part.staves]
    strands: dict[int, list[list[Chord]]] = {staff: [] for staff in part.staves}
    overflow: list[Chord] = []
    for voice in sorted({chord.voice for chord in chords}):
        own = [chord for chord in chords if chord.voice == voice]
        for strand in _untangled(own):
            home = homes[part, voice]
            home = home if any(chord.staff == home for chord in strand) else strand[0].staff
            if len(strands[home]) < LANES_PER_STAFF:
                strands[home].append(strand)
            else:
                overflow += strand
    for chord in overflow:
        _squeeze_in(chord, strands)
    drawn_on = {note.staff for chord in chords for note in chord.notes}
    for staff, on_staff in strands.items():
        silence = [Chord("", ZERO, length, staff, hidden=staff in drawn_on)]
        for layer, strand in enumerate(on_staff or [silence], 1):
            yield Lane(staff, layer, tuple(_written(_filled(strand, staff, length), bar.meter)))


def _in_order(chords: Sequence[Chord]) -> list[Chord]:
    return sorted(chords, key=lambda chord: (float(chord.onset), chord.duration > 0))


def _untangled(voice: list[Chord]) -> list[list[Chord]]:
    """One voice as strands in which no chord starts before the last has ended."""
    strands: list[list[Chord]] = []
    for chord in _in_order(voice):
        free = [strand for strand in strands if strand[-1].end <= chord.onset]
        if free:
            next((strand for strand in free if strand[-1].staff == chord.staff), free[0]).append(chord)
        else:
            strands.append([chord])
    return strands


def _squeeze_in(chord: Chord, strands: dict[int, list[list[Chord]]]) -> None:
    """Find room for a chord whose staff has no lane left: in a gap, on another staff, or at last in one more lane."""
    for staff in sorted(strands, key=lambda staff: abs(staff - chord.staff)):
        for strand in strands[staff]:
            if all(other.end <= chord.onset or chord.end <= other.onset for other in strand):
                strand[:] = _in_order([*strand, chord])
                return
        if len(strands[staff]) < LANES_PER_STAFF:
            strands[staff].append([chord])
            return
    strands[chord.staff].append([chord])


def _is_binary(time: Fraction) -> bool:
    return time.denominator & (time.denominator - 1) == 0


def _filled(strand: list[Chord], staff: int, length: Fraction) -> list[Chord]:
    filled, now = [], ZERO
    for chord in strand:
        if chord.onset > now:
            filled += _gap(now, chord.onset, staff)
        filled.append(chord)
        now = chord.end
    return filled + _gap(now, length, staff)


def _gap(start: Fraction, end: Fraction, staff: int) -> list[Chord]:
    """Hidden rests, divided where a tuplet at either end can stop or start."""
    cuts = {start, end}
    for edge, rounding in ((start, math.ceil), (end, math.floor)):
        if not _is_binary(edge):
            nearest = (unit * rounding(edge / unit) for unit in VALUES[5:11])
            cuts.add(next((time for time in nearest if start <= time <= end), edge))
    times = sorted(cuts)
    return [Chord("", a, b - a, staff, hidden=True) for a, b in pairwise(times)]


def _written(chords: list[Chord], meter: Meter | None) -> Iterator[Chord]:
    """The chords with values that match their durations, and with each tuplet's ends marked."""
    if len(chords) == 1 and chords[0].is_rest and not chords[0].value and meter and chords[0].end == meter.length:
        yield chords[0]
        return
    chords = [_consistent(chord) for chord in _paired(chords)]
    groups = {group[0]: group[-1] for group in tuplet_groups(chords)}
    at = 0
    while at < len(chords):
        first, last = chords[at], groups.get(at, at)
        if first.grace:
            yield first
        elif first.tuplet and is_complete(chords[last].end - first.onset, first.tuplet.normal):
            yield from _bracketed(chords[at : last + 1])
        else:
            while last + 1 < len(chords) and not _is_binary(chords[last].end):
                last += 1
            yield from _regrouped(chords[at : last + 1])
        at = last + 1


def _paired(chords: list[Chord]) -> list[Chord]:
    """Without the half of a two-chord tremolo that has no equal partner."""
    whole: set[int] = set()
    for at, (first, second) in enumerate(pairwise(chords)):
        if (first.tremolo_pair, second.tremolo_pair) == ("start", "stop") and first.duration == second.duration:
            sound = all(c.notes and c.value and not c.tuplet and _counted(c) == c.duration for c in (first, second))
            whole |= {at, at + 1} if sound and _is_binary(first.onset) else set()
    return [replace(c, tremolo_pair=None) if c.tremolo_pair and at not in whole else c for at, c in enumerate(chords)]


def _consistent(chord: Chord) -> Chord:
    if chord.grace or chord.duration <= 0:
        value = chord.value if chord.value in VALUES else Fraction(1, 2)
        return replace(chord, grace=chord.grace or "acciaccatura", duration=ZERO, value=value, tuplet=None)
    if chord.value in VALUES and _counted(chord) == chord.duration:
        return chord
    if chord.is_rest and (not chord.id or _is_binary(chord.duration)):
        return replace(chord, value=None, dots=0, tuplet=None)
    value, dots, tuplet = written_value(chord.duration, chord.tuplet)
    return replace(chord, value=value, dots=dots, tuplet=tuplet, tremolo_pair=None)


def _counted(chord: Chord) -> Fraction:
    assert chord.value
    written = dotted(chord.value, chord.dots) if chord.dots else chord.value
    written = written / 2 if chord.tremolo_pair else written
    return written * chord.tuplet.normal / chord.tuplet.actual if chord.tuplet else written


def _bracketed(chords: list[Chord]) -> list[Chord]:
    """With one bracket over each run of chords that share a ratio."""
    marked = list(chords)
    timed = (at for at, chord in enumerate(chords) if not chord.grace)
    for shared, members in groupby(timed, key=lambda at: ratio(chords[at])):
        run = list(members)
        for at in run:
            tuplet = Tuplet(*shared, at == run[0], at == run[-1]) if shared else None
            marked[at] = chords[at] if tuplet == chords[at].tuplet else replace(chords[at], tuplet=tuplet)
    return marked


def _regrouped(chords: list[Chord]) -> Iterator[Chord]:
    """Chords between two binary times, under the one tuplet that can hold them all, or under none."""
    if len(chords) == 1 and chords[0].value and not chords[0].tuplet:
        yield chords[0]
        return
    odd = math.lcm(*(chord.duration.denominator for chord in chords))
    odd //= odd & -odd
    tuplet = Tuplet(odd, 1 << (odd.bit_length() - 1))
    yield from _bracketed([piece for chord in chords for piece in _under(chord, tuplet)])


def _under(chord: Chord, tuplet: Tuplet) -> Iterator[Chord]:
    scale, own = Fraction(tuplet.actual, tuplet.normal), tuplet if tuplet.actual > 1 else None
    if chord.grace or (own and ratio(chord) == (own.actual, own.normal)):
        yield chord
        return
    while chord.is_rest and not plain_value(chord.duration * scale):
        value = next((value for value in VALUES if value < chord.duration * scale), None)
        if value is None or chord.duration > 16 * VALUES[0]:
            break
        yield replace(chord, duration=value / scale, value=value, dots=0, tuplet=own)
        chord = Chord("", chord.onset + value / scale, chord.duration - value / scale, chord.staff, hidden=chord.hidden)
    value, dots, found = written_value(chord.duration, own)
    yield replace(chord, value=value, dots=dots, tuplet=found, tremolo_pair=None)
