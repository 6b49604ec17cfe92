"""Finding where tuplets start and stop."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

from museagent.formats.values import VALUES
from museagent.score import Chord, Tuplet


def ratio(chord: Chord) -> tuple[int, int] | None:
    return (chord.tuplet.actual, chord.tuplet.normal) if chord.tuplet else None


def is_complete(length: Fraction, normal: int) -> bool:
    """Whether a tuplet of this length is `normal` plain values."""
    return length / normal in VALUES


def tuplet_groups(chords: Sequence[Chord]) -> Iterator[list[int]]:
    """The positions of each tuplet's chords within one voice. Where no ends are marked, the shortest whole group."""
    timed = [index for index, chord in enumerate(chords) if not chord.grace]
    at = 0
    while at < len(timed):
        first = chords[timed[at]]
        if not first.tuplet:
            at += 1
            continue
        shortest = marked = 0
        length, count = Fraction(0), 0
        for index in timed[at:]:
            chord = chords[index]
            if not chord.tuplet or ratio(chord) != ratio(first) or chord.onset != first.onset + length:
                break
            if count and (chord.tuplet.start or (shortest and not first.tuplet.start)):
                break
            length, count = length + chord.duration, count + 1
            complete = is_complete(length, first.tuplet.normal) and (count > 1 or chord.tuplet.stop)
            shortest = shortest or (count if complete else 0)
            if chord.tuplet.stop and complete:
                marked = count
                break
        size = marked or shortest or count
        yield timed[at : at + size]
        at += size


def mark_tuplets(chords: Sequence[Chord]) -> list[Chord]:
    """The chords of a bar, with the first and last of each tuplet marked."""
    marked = list(chords)
    for voice in {(chord.staff, chord.voice) for chord in chords if chord.tuplet}:
        positions = [index for index, chord in enumerate(chords) if (chord.staff, chord.voice) == voice]
        for group in tuplet_groups([chords[index] for index in positions]):
            for member in group:
                chord = chords[positions[member]]
                assert chord.tuplet
                tuplet = Tuplet(chord.tuplet.actual, chord.tuplet.normal, member == group[0], member == group[-1])
                if tuplet != chord.tuplet:
                    marked[positions[member]] = replace(chord, tuplet=tuplet)
    return marked
