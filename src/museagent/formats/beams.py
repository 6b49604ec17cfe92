"""Beam groups: reading them off a voice, and choosing them where a source has none."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import groupby

from museagent.score import Bar, Chord, Meter


def flags(chord: Chord) -> int:
    """How many beams a chord has: 1 for an eighth."""
    return chord.value.denominator.bit_length() - 1 if chord.value else 0


def beam_groups(chords: Sequence[Chord]) -> Iterator[list[int]]:
    """The positions of each beam's notes within one voice. Grace notes beam apart; stray marks are ignored."""
    groups: dict[bool, list[int]] = {False: [], True: []}
    for index, chord in enumerate(chords):
        grace = bool(chord.grace)
        if len(groups[True]) > 1 and not grace:
            yield groups[True]
        groups[True] = groups[True] if grace else []
        if chord.is_rest and not chord.beam and (chord.hidden or flags(chord)):
            continue
        beamed = chord.beam and flags(chord)
        if not beamed or chord.beam == "begin":
            if len(groups[grace]) > 1:
                yield groups[grace]
            groups[grace] = []
        if beamed:
            groups[grace].append(index)
        if beamed and chord.beam == "end":
            if len(groups[grace]) > 1:
                yield groups[grace]
            groups[grace] = []
    yield from (group for group in groups.values() if len(group) > 1)


def beamed(chords: Sequence[Chord], groups: Sequence[Sequence[int]]) -> list[Chord]:
    """The chords with a beam over each group of positions."""
    marked = list(chords)
    for group in (group for group in groups if len(group) > 1):
        for index in group:
            beam = "begin" if index == group[0] else "end" if index == group[-1] else "continue"
            marked[index] = replace(chords[index], beam=beam)  # type: ignore[arg-type]
    return marked


def beam_by_beat(bar: Bar) -> Bar:
    """Beam each voice's short notes beat by beat, and plain eighths in fours or sixes where the meter invites it."""
    meter = bar.meter or Meter(4, 4)
    beat = meter.length if meter.unit >= 8 and meter.beats == 3 else meter.beat if meter.is_compound else Fraction(1)
    wide = {(4, 4): 2, (2, 2): 2, (3, 2): 2, (3, 4): 3}.get((meter.beats, meter.unit), beat)
    lead = meter.length - bar.length if bar.number == 0 else 0
    chords = bar.chords
    groups: list[list[int]] = []
    for voice in dict.fromkeys((chord.staff, chord.voice) for chord in chords):
        own = [at for at, chord in enumerate(chords) if (chord.staff, chord.voice) == voice and not chord.grace]
        for _, stretch in groupby(own, key=lambda at: (chords[at].onset + lead) // wide):
            members = list(stretch)
            eighths = all(chords[at].notes and chords[at].duration == Fraction(1, 2) for at in members)
            unit = wide if eighths and len(members) == 2 * wide else beat
            for (_, short), run in groupby(members, key=lambda at: _beam_key(chords[at], lead, unit)):
                groups += [list(run)] if short else []
    return replace(bar, chords=tuple(beamed(chords, groups)))


def _beam_key(chord: Chord, lead: Fraction | int, unit: Fraction | int) -> tuple[int, bool]:
    return (chord.onset + lead) // unit, bool(chord.notes and flags(chord))
