"""Correcting the values and tuplets of a bar, with the rest of the voice moving up."""

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from itertools import accumulate, dropwhile, takewhile

from museagent.errors import MuseAgentError
from museagent.score.marks import Moment
from museagent.score.model import Bar, Score
from museagent.score.notes import Chord, Tuplet, dotted

VALUES = frozenset(Fraction(8, 2**power) for power in range(9))
_IN_THE_TIME_OF = {2: 3, 3: 2, 4: 3, 5: 4, 6: 4, 7: 4, 9: 8}


def with_bars(score: Score, bars: Mapping[int, Bar]) -> Score:
    """The score with some bars exchanged. Slurs follow their chords, and go if a chord has gone."""
    onsets = {chord.id: chord.onset for bar in bars.values() for chord in bar.chords}

    def moved(moment: Moment, chord: str | None) -> Moment | None:
        if moment.bar_index not in bars:
            return moment
        if chord is None:
            return replace(moment, onset=min(moment.onset, bars[moment.bar_index].length))
        return replace(moment, onset=onsets[chord]) if chord in onsets else None

    spans = []
    for span in score.spans:
        first, last = span.chords or (None, None)
        if span.start.bar_index not in bars and span.end.bar_index not in bars:
            spans.append(span)
        elif (start := moved(span.start, first)) and (end := moved(span.end, last)):
            spans.append(replace(span, start=start, end=end))
    return replace(score, bars=tuple(bars.get(at, bar) for at, bar in enumerate(score.bars)), spans=tuple(spans))


def exchanged(score: Score, index: int, old: Chord, new: list[Chord]) -> Score:
    """The rest of the voice moves up to the new chords. A gap in it takes up what it can, and is not closed."""
    bar, staves = score.bars[index], score.part_of(old.staff).staves
    chords: list[Chord] = []
    old_end, new_end, passed = old.end, new[-1].end if new else old.onset, False
    for chord in bar.chords:
        if chord is old:
            chords, passed = chords + new, True
        elif not (passed and chord.voice == old.voice and chord.staff in staves and old_end != new_end):
            chords.append(chord)
        elif not (chord.hidden and chord.is_rest):
            chords.append(replace(chord, onset=new_end if chord.onset == old_end else max(new_end, chord.onset)))
            old_end, new_end = chord.end, chords[-1].end
    return with_bars(score, {index: replace(bar, chords=tuple(chords))})


def with_value(chord: Chord, value: Fraction, dots: int) -> Chord:
    ratio = Fraction(chord.tuplet.normal, chord.tuplet.actual) if chord.tuplet else 1
    duration = Fraction(0) if chord.grace else dotted(value, dots) * ratio
    return replace(chord, value=value, dots=dots, duration=duration, beam=chord.beam if value < 1 else None)


def with_tuplet(score: Score, index: int, chord: Chord, notes: int) -> Score:
    """Of the runs from this chord that could be the tuplet, the one that fills the bar, or else the plainest."""
    if chord.grace or chord.value is None or notes not in (0, *_IN_THE_TIME_OF):
        raise MuseAgentError("that is not a tuplet that can be written")
    if chord.tuplet:
        old = _tuplet_around(voice_of(score, index, chord), chord)
        score, chord = _regrouped(score, index, old, 0), old[0]
    if not notes:
        return score
    voice, meter = voice_of(score, index, chord), score.bars[index].meter
    ahead = list(takewhile(lambda other: not other.tuplet, dropwhile(lambda other: other.id != chord.id, voice)))
    ends = enumerate(accumulate(other.duration for other in ahead), 1)
    runs = [(size, length / notes) for size, length in ends if size > 1 and length / notes in VALUES]
    if not runs:
        raise MuseAgentError(f"the values from here on make no group of {notes}; put them right first")
    excess, saved = voice[-1].end - meter.length if meter else None, notes - _IN_THE_TIME_OF[notes]
    size, _ = min(runs, key=lambda run: (run[1] * saved != excess, run[1] != chord.value))
    return _regrouped(score, index, ahead[:size], notes)


def voice_of(score: Score, index: int, chord: Chord) -> list[Chord]:
    """The printed chords and rests that take time."""
    staves = score.part_of(chord.staff).staves
    own = (other for other in score.bars[index].chords if other.voice == chord.voice and other.staff in staves)
    return [other for other in own if not (other.grace or other.hidden)]


def _tuplet_around(voice: list[Chord], chord: Chord) -> list[Chord]:
    def joined(earlier: Chord, later: Chord) -> bool:
        one, other = earlier.tuplet, later.tuplet
        return bool(one and other and one.actual == other.actual and not (one.stop or other.start))

    first = last = voice.index(chord)
    while first and joined(voice[first - 1], voice[first]):
        first -= 1
    while last + 1 < len(voice) and joined(voice[last], voice[last + 1]):
        last += 1
    return voice[first : last + 1]


def _regrouped(score: Score, index: int, group: list[Chord], notes: int) -> Score:
    for member in group:
        tuplet = Tuplet(notes, _IN_THE_TIME_OF[notes], member is group[0], member is group[-1]) if notes else None
        old = next(chord for chord in score.bars[index].chords if chord.id == member.id)
        new = with_value(replace(old, tuplet=tuplet), old.value or old.duration, old.dots)
        score = exchanged(score, index, old, [new])
    return score
