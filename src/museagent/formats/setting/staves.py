"""Notes on a grid, as the chords, ties, rests, voices and clefs of a draft's bars."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import accumulate, pairwise
from statistics import mean
from typing import Literal

from museagent.formats.beams import beam_by_beat
from museagent.formats.draft import ZERO, Draft
from museagent.formats.lanes import LANES_PER_STAFF
from museagent.formats.setting.spelling import spell
from museagent.formats.tuplets import mark_tuplets
from museagent.formats.values import plain_value, written_value
from museagent.score import BASS, TREBLE, Chord, ClefChange, Meter, Note, Pitch, Score, Tuplet
from museagent.score.accidentals import with_accidentals


@dataclass(frozen=True, slots=True)
class GridNote:
    start: Fraction  # in quarter notes from the first bar's start
    end: Fraction  # the same, for a grace note
    pitch: int
    staff: int
    id: str | None = None
    articulations: tuple[str, ...] = ()


Stack = list[tuple[GridNote, Pitch]]  # notes that start and end together on one staff


def set_notes(draft: Draft, notes: Sequence[GridNote]) -> Score:
    """Fill a draft whose parts, keys and bars (each with its length and meter) are there already."""
    starts = [ZERO, *accumulate(bar.length for bar in draft.bars)]
    notes = sorted(notes, key=lambda note: (note.start, note.end > note.start, note.pitch * (note.end > note.start)))
    keys = [
        (start + change.onset, change) for start, bar in zip(starts, draft.bars, strict=False) for change in bar.keys
    ]
    times = [time for time, _ in keys]
    signatures = [keys[max(0, bisect_right(times, note.start) - 1)][1].key.fifths for note in notes]
    stacks: dict[int, dict[tuple[object, ...], Stack]] = defaultdict(lambda: defaultdict(list))
    for at, (note, pitch) in enumerate(zip(notes, spell([note.pitch for note in notes], signatures), strict=True)):
        grace = at if note.start == note.end else 0
        stacks[note.staff][note.start, note.end, grace, note.articulations].append((note, pitch))
    for part in draft.parts:
        for position, staff in enumerate(part.staves):
            _set_staff(draft, starts, staff, LANES_PER_STAFF * position, list(stacks[staff].values()))
            _set_clefs(draft, staff, lower=position > 0)
    score = draft.finish()
    return with_accidentals(replace(score, bars=tuple(beam_by_beat(bar) for bar in score.bars)))


def _set_staff(draft: Draft, starts: list[Fraction], staff: int, voices_above: int, stacks: list[Stack]) -> None:
    in_bars: dict[int, dict[int, list[Stack]]] = defaultdict(lambda: defaultdict(list))
    for number, stack in _layers(stacks):
        note = stack[0][0]
        index = min(bisect_right(starts, note.start), len(draft.bars)) - 1
        in_bars[index][number].append(stack)
        while starts[index + 1] < note.end:
            index += 1
            in_bars[index][number].append(stack)
    for index, bar in enumerate(draft.bars):
        layers = sorted(in_bars[index].values(), key=lambda layer: -mean(stack[-1][0].pitch for stack in layer))
        if not layers:
            bar.chords.append(Chord(draft.new_id("r"), ZERO, bar.length, staff, voices_above + 1))
        fullest = max(layers, key=lambda layer: sum(s[0][0].end - s[0][0].start for s in layer), default=None)
        for number, layer in enumerate(layers, 1):
            voice = _Voice(draft, index, starts[index], staff, voices_above + number)
            bar.chords += mark_tuplets(list(voice.chords(layer, hide_rests=layer is not fullest)))


def _layers(stacks: list[Stack]) -> Iterator[tuple[int, Stack]]:
    """Each stack goes to the free layer that it continues best."""
    lasts: list[GridNote] = []
    for stack in sorted(stacks, key=lambda stack: (stack[0][0].start, stack[0][0].end > stack[0][0].start)):
        note = stack[-1][0]
        free = [at for at, last in enumerate(lasts) if last.end <= note.start]
        touching = [at for at in free if lasts[at].end == note.start and note.start - lasts[at].start < 8]
        graced = [at for at in touching if lasts[at].start == note.start]
        if len(free) < len(lasts) and touching and not graced:
            layer = min(touching, key=lambda at: abs(lasts[at].pitch - note.pitch))
        else:
            layer = next(iter(graced or free), len(lasts))
        lasts[layer : layer + 1] = [note]
        yield layer, stack


class _Voice:
    """One voice in one bar."""

    def __init__(self, draft: Draft, index: int, start: Fraction, staff: int, number: int) -> None:
        self.draft, self.start, self.staff, self.number = draft, start, staff, number
        self.length, self.meter = draft.bars[index].length, draft.bars[index].meter or Meter(4, 4)
        self.lead = max(ZERO, self.meter.length - self.length) if index == 0 else ZERO

    def chords(self, stacks: list[Stack], *, hide_rests: bool) -> Iterator[Chord]:
        now = ZERO
        for stack in stacks:
            start, end = stack[0][0].start - self.start, stack[0][0].end - self.start
            yield from self._rests(now, start, hide_rests)
            for onset, until in (
                [(start, end)] if start == end else self._pieces(max(ZERO, start), min(end, self.length))
            ):
                notes = tuple(
                    Note(
                        self.draft.new_id("n", note.id if onset == start else None),
                        pitch,
                        self.staff,
                        until < end,
                        onset > start,
                    )
                    for note, pitch in stack
                )
                chord, signs = self._chord(onset, until, notes), stack[0][0].articulations
                yield replace(chord, articulations=signs) if signs and onset == start else chord
            now = max(now, end)
        yield from self._rests(now, self.length, hide_rests)

    def _rests(self, start: Fraction, end: Fraction, hidden: bool) -> Iterator[Chord]:
        for onset, until in self._pieces(start, end, rest=True) if end > start else ():
            yield replace(self._chord(onset, until, ()), hidden=hidden)

    def _chord(self, onset: Fraction, end: Fraction, notes: tuple[Note, ...]) -> Chord:
        odd = _odd_part(onset, end)
        value, dots, tuplet = written_value(end - onset, Tuplet(odd, 1 << odd.bit_length() - 1) if odd > 1 else None)
        name = self.draft.new_id("c" if notes else "r")
        grace: Literal["acciaccatura"] | None = "acciaccatura" if end == onset else None
        return Chord(name, onset, end - onset, self.staff, self.number, notes, value, dots, tuplet, grace)

    def _pieces(self, start: Fraction, end: Fraction, *, rest: bool = False) -> list[tuple[Fraction, Fraction]]:
        """Divide a stretch into values that show the beat."""
        times = self._cuts(start + self.lead, end + self.lead, rest)
        return [(first - self.lead, last - self.lead) for first, last in pairwise([start + self.lead, *times])]

    def _cuts(self, start: Fraction, end: Fraction, rest: bool) -> list[Fraction]:
        units = [self.meter.length / 2] if self.meter.beats in (4, 12) else []
        units += [self.meter.beat, *(Fraction(4, self.meter.unit) / 2**power for power in range(6))]
        unit = next((unit for unit in units if (start // unit + 1) * unit < end), None)
        if unit is None or self._is_one_value(start, end, unit, rest):
            return [end]
        cut = end // unit * unit if start % unit == 0 and end % unit else (start // unit + 1) * unit
        return self._cuts(start, cut, rest) + self._cuts(cut, end, rest)

    def _is_one_value(self, start: Fraction, end: Fraction, crossed: Fraction, rest: bool) -> bool:
        """Whether a stretch reads well undivided, given the largest unit that has a boundary within it."""
        beat, compound, duration = self.meter.beat, self.meter.is_compound, end - start
        if (odd := _odd_part(start, end)) > 1:
            return crossed < min(beat, Fraction(1)) and plain_value(duration * odd) is not None
        if not (found := plain_value(duration)) or found[1] > 1:
            return False
        if start % crossed == 0:
            return duration <= beat or (duration % beat == 0 if compound else not (rest and found[1]))
        syncopated = start % (found[0] / 2) == 0 and (crossed < beat or not compound)
        return not rest and syncopated and (crossed <= beat or duration >= 2 * beat)


def _odd_part(*times: Fraction) -> int:
    """3 among triplets, 5 among quintuplets, and 1 on a binary grid."""
    return max(time.denominator // (time.denominator & -time.denominator) for time in times)


def _set_clefs(draft: Draft, staff: int, *, lower: bool) -> None:
    """Change clef only where two bars running would need many ledger lines."""
    pitches = [[n.pitch.midi for c in bar.chords if c.staff == staff for n in c.notes] for bar in draft.bars]
    everything = [pitch for bar in pitches for pitch in bar]
    home = clef = BASS if lower or (everything and mean(everything) < 57) else TREBLE
    for index, bar in enumerate(draft.bars):
        ahead = [pitch for later in pitches[index : index + 2] for pitch in later]
        if pitches[index]:
            if clef == BASS and min(ahead) >= 55 and mean(pitches[index]) > (64 if home == BASS else 60):
                clef = TREBLE
            elif (
                clef == TREBLE and mean(pitches[index]) < 57 + 3 * (home == BASS) and (home == BASS or max(ahead) < 67)
            ):
                clef = BASS
        bar.clefs.append(ClefChange(staff, ZERO, clef))
