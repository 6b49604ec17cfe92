"""A score on a music stand: divided into sheets, in another key, and as notes to sound."""

from dataclasses import dataclass
from itertools import accumulate, groupby

from museagent.score import Score
from museagent.score.lookup import hand_staves, struck_notes
from museagent.score.repeats import unfold
from museagent.score.transpose import transpose

SHEET_BARS = 48  # at most, where the score has no pages of its own
DEFAULT_TEMPO = 100.0
_GRACE = 0.125  # quarter notes


@dataclass(frozen=True, slots=True)
class Playback:
    """Times are in quarter notes."""

    notes: list[tuple[float, float, int, str]]  # start, duration, MIDI pitch, and "right", "left" or "other"
    bars: list[tuple[float, int]]  # start and position, in playing order
    length: float


def sheets_of(score: Score) -> list[range]:
    """The positions of the bars on each page."""
    if all(bar.place for bar in score.bars):
        pages = [(bar.place.file, bar.place.page) for bar in score.bars if bar.place]
        groups = [list(group) for _, group in groupby(range(len(pages)), key=pages.__getitem__)]
        return [range(group[0], group[-1] + 1) for group in groups]
    starts = [0]
    for index, bar in enumerate(score.bars):
        if index and (bar.starts == "page" or index - starts[-1] == SHEET_BARS):
            starts.append(index)
    return [range(start, stop) for start, stop in zip(starts, [*starts[1:], len(score.bars)], strict=True)]


def transposed(score: Score, semitones: int) -> Score:
    """In whichever spelling of the new key has the fewest sharps or flats."""
    if not semitones:
        return score
    fifths = next((change.key.fifths for bar in score.bars for change in bar.keys), 0) + 7 * semitones
    return transpose(score, 7 * semitones // 12 if semitones % 12 == 0 else (fifths + 6) // 12, semitones)


def opening_tempo(score: Score) -> float:
    """Quarter notes a minute."""
    marks = (mark.metronome for bar in score.bars[:4] for mark in bar.marks)
    return next((mark.quarters_per_minute for mark in marks if mark), DEFAULT_TEMPO)


def playback(score: Score, bars: range | None = None) -> Playback:
    """The whole score with its repeats, or some bars as printed."""
    order = unfold(score) if bars is None else range(len(score.bars))[bars.start : bars.stop]
    hands = {staff: hand for hand, staff in hand_staves(score).items()}
    notes = [
        (
            max(0.0, float(note.start) - _GRACE * (not note.duration)),
            float(note.duration) or _GRACE,
            note.sounding.midi,
            hands.get(note.chord.staff, "other"),
        )
        for note in struck_notes(score, order)
    ]
    starts = list(accumulate((float(score.bars[index].length) for index in order), initial=0.0))
    return Playback(sorted(notes), list(zip(starts, order, strict=False)), starts[-1])
