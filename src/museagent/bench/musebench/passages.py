"""The stretches of a truth score that a question can name without ambiguity."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

from museagent.bench.musebench.pieces import countable_bars
from museagent.score import Chord, Note, Score

STRETCH_BARS = (4, 8)


@dataclass(frozen=True, slots=True)
class Passage:
    staff: int
    first: int  # bar numbers
    last: int
    indices: tuple[int, ...]
    chords: tuple[Chord, ...]  # with rests and grace notes

    @property
    def notes(self) -> list[Note]:
        return [note for chord in self.chords for note in chord.notes]

    @property
    def struck(self) -> list[Note]:
        return [note for chord in self.chords for note in chord.notes if not chord.grace and not note.tied]


def staff_names(score: Score) -> dict[int, str]:
    """The role by which to word each staff of a piano piece, a song, or a single line. Empty for other scores."""
    roles = {(2,): ("upper", "lower"), (1, 2): ("voice", "right", "left"), (1,): ("only",)}
    shape = tuple(len(part.staves) for part in score.parts)
    return dict(zip(score.staves, roles.get(shape, ()), strict=False))


def passages(score: Score, lengths: Sequence[int] = (1,)) -> Iterator[Passage]:
    """On each staff, every run of so many countable bars that has no octave line and no voice across staves."""
    numbers = dict(countable_bars(score))
    for staff in staff_names(score):
        for length in lengths:
            for first in range(1, max(numbers.values(), default=0) + 2 - length, length):
                indices = tuple(index for index, number in numbers.items() if first <= number < first + length)
                if all(is_plain(score, index, staff) for index in indices):
                    yield Passage(staff, first, first + length - 1, indices, chords_on(score, indices, staff))


def chords_on(score: Score, indices: Sequence[int], staff: int) -> tuple[Chord, ...]:
    return tuple(c for index in indices for c in score.bars[index].chords if c.staff == staff and not c.hidden)


def is_plain(score: Score, index: int, staff: int) -> bool:
    octave_lines = (span for span in score.spans if span.kind == "octave" and span.staff == staff)
    if any(span.start.bar_index <= index <= span.end.bar_index for span in octave_lines):
        return False
    chords = [chord for chord in score.bars[index].chords if chord.notes]
    voices = {(score.part_of(chord.staff), chord.voice) for chord in chords if chord.staff == staff}
    return all(
        note.staff == staff and not chord.cue
        for chord in chords
        if (score.part_of(chord.staff), chord.voice) in voices
        for note in chord.notes
    )


def clear_winner(counts: Counter[str], *, ratio: float, lead: int = 2) -> str | None:
    """The commonest, if it is so far ahead of the next."""
    (best, most), (_, second) = [*counts.most_common(2), ("", 0), ("", 0)][:2]
    return best if most >= max(second * ratio, second + lead) else None


def value_name(chord: Chord) -> str:
    names = ("breve", "whole", "half", "quarter", "eighth", "sixteenth", "thirty-second", "sixty-fourth")
    name = {Fraction(8, 2**at): name for at, name in enumerate(names)}.get(chord.value or Fraction(4), "very short")
    tuplet = "" if not chord.tuplet else "triplet " if chord.tuplet.actual in (3, 6) else "tuplet "
    return tuplet + ("", "dotted ", "double-dotted ", "triple-dotted ")[min(chord.dots, 3)] + name
