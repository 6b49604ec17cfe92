"""Cadences, and the phrases that they close.

A cadence here is one of the closing progressions, at a place where the melody also comes to rest.
"""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

from museagent.score import Moment, Score
from museagent.score.lookup import TimedNote
from museagent.theory.beats import bar_starts, lead_in, meter_of
from museagent.theory.chords import ChordName
from museagent.theory.harmony import Harmony
from museagent.theory.keys import Tonality
from museagent.theory.meters import metrical_level
from museagent.theory.tones import Tone

BRITISH_NAMES = {
    "perfect authentic": "perfect",
    "imperfect authentic": "perfect",
    "half": "imperfect",
    "Phrygian half": "imperfect",
    "deceptive": "interrupted",
    "plagal": "plagal",
}
_NEEDED = {"perfect authentic": 1.0, "imperfect authentic": 2.0, "half": 2.0, "Phrygian half": 1.5, "deceptive": 1.5}
_NEEDED_FOR_PLAGAL = 3.0
_MIN_BARS_APART = Fraction(3, 2)


@dataclass(frozen=True, slots=True)
class Cadence:
    kind: str  # one of BRITISH_NAMES
    approach: Harmony
    arrival: Harmony
    repose: float  # how far the music comes to rest there; 0 if it runs on

    @property
    def key(self) -> Tonality:
        return self.arrival.key

    @property
    def abbreviation(self) -> str:
        """`PAC`, `HC` and so on."""
        return "".join(word[0] for word in self.kind.split()).upper() + "C"


@dataclass(frozen=True, slots=True)
class Phrase:
    first: int  # positions in `Score.bars`, both included
    last: int
    cadence: Cadence | None


def cadence_kind(first: ChordName, second: ChordName, key: Tonality, *, top: Tone | None = None) -> str | None:
    """What two chords would make if they closed a phrase. `top` is the melody's last note."""
    before, after = (chord.root.fifths - key.tonic.fifths for chord in (first, second))
    dominant = before == 1 and first.quality in ("major", "dominant seventh")
    if after == 0 and second.quality in ("major", "minor"):
        if dominant:
            complete = not first.inversion and not second.inversion and top in (None, key.tonic)
            return "perfect authentic" if complete else "imperfect authentic"
        if before == 5 and "diminished" in first.quality:
            return "imperfect authentic"
        return "plagal" if before == -1 else None
    if dominant and after in (3, -4) and second.quality in ("major", "minor"):
        return "deceptive"
    if after == 1 and before != 1 and second.quality in ("major", "dominant seventh"):
        phrygian = key.is_minor and before == -1 and first.quality == "minor" and first.inversion == 1
        return "Phrygian half" if phrygian else "half"
    return None


def closing_progressions(score: Score, harmonies: Sequence[Harmony], melody: Sequence[TimedNote]) -> list[Cadence]:
    """Every pair of chords that could be a cadence, whether or not a phrase ends there."""
    bars = bar_starts(score)
    onsets = [timed.start for timed in melody]
    found = []
    for index, (before, after) in enumerate(pairwise(harmonies), 1):
        last = after
        for later in harmonies[index + 1 : index + 4]:
            if later.chord.root != after.chord.root or later.start.bar_index > after.start.bar_index:
                break
            last = later
        start, end = (bars[moment.bar_index] + moment.onset for moment in (after.start, last.end))
        position = bisect_left(onsets, start)
        held = position > 0 and melody[position - 1].start + melody[position - 1].duration > start
        over = range(position - held, max(bisect_left(onsets, min(end, bars[after.start.bar_index + 1])), position))
        top = next((tone for i in over if after.chord.member(tone := Tone.of(melody[i].sounding))), None)
        if kind := cadence_kind(before.chord, after.chord, after.key, top=top):
            repose = _repose(score, after, melody, over[:4], final=last is harmonies[-1])
            if "half" in kind and before.cadential and before.start.bar_index == after.start.bar_index:
                repose = max(
                    repose, _repose(score, before, melody, range(0), final=False)
                )  # it arrives on the six-four
                ends_bar = last.end >= Moment(after.start.bar_index, score.bars[after.start.bar_index].length)
                repose += 0.5 if ends_bar else -1.0  # else the dominant goes on to another chord in the same bar
            weakened = bool(after.chord.inversion) + ("half" in kind and len(after.chord.tones) > 3)
            prepared = before.cadential or (index > 1 and harmonies[index - 2].cadential)
            found.append(Cadence(kind, before, after, max(repose + prepared - 1.5 * weakened, 0)))
    return found


def find_cadences(score: Score, progressions: Sequence[Cadence]) -> tuple[Cadence, ...]:
    """The progressions that do close a phrase. Of two that are very near, the more final one stays."""
    bars = bar_starts(score)

    def time(moment: Moment) -> Fraction:
        return bars[moment.bar_index] + moment.onset

    def merit(cadence: Cadence) -> float:
        return cadence.repose - _NEEDED.get(cadence.kind, _NEEDED_FOR_PLAGAL)

    kept: list[Cadence] = []
    for cadence in (cadence for cadence in progressions if merit(cadence) >= 0):
        gap = _MIN_BARS_APART * meter_of(score.bars[cadence.arrival.start.bar_index]).length
        if kept and time(cadence.arrival.start) - time(kept[-1].arrival.start) < gap:
            kept[-1] = max(cadence, kept[-1], key=merit)
        elif time(cadence.arrival.start) >= gap * 2 / 3 or cadence is progressions[-1]:
            kept.append(cadence)
    return tuple(kept)


def find_phrases(score: Score, cadences: Sequence[Cadence]) -> tuple[Phrase, ...]:
    """The bars from one cadence to the next."""
    phrases, first = [], 0
    for cadence in cadences:
        if (last := cadence.arrival.start.bar_index) >= first:
            phrases.append(Phrase(first, last, cadence))
            first = last + 1
    if first < len(score.bars):
        tail = len(score.bars) - first < 3 and phrases
        end = phrases.pop() if tail else Phrase(first, first, None)
        phrases.append(Phrase(end.first, len(score.bars) - 1, end.cadence))
    return tuple(phrases)


def _repose(score: Score, arrival: Harmony, melody: Sequence[TimedNote], over: range, *, final: bool) -> float:
    index = arrival.start.bar_index
    bar, meter = score.bars[index], meter_of(score.bars[index])
    level = metrical_level(meter, arrival.start.onset + lead_in(score, index))
    rest = 0.0
    for position in over:
        timed = melody[position]
        wait = melody[position + 1].start - timed.start if position + 1 < len(melody) else meter.length
        earlier = melody[max(position - 5, 0) : position + 1]
        pace = (timed.start - earlier[0].start) / (len(earlier) - 1) if len(earlier) > 1 else wait
        long = wait >= meter.beat and wait >= 1.7 * pace
        rest = max(rest, 1.0 * long + 1.0 * (wait > timed.duration) + 0.5 * (wait * 2 >= meter.length and long))
        rest = max(rest, 4.0 * timed.chord.fermata)
    closes = (bar.repeat_times or bar.barline != "single") and arrival.end >= Moment(index, bar.length)
    return rest + (0.5, 0.25, 0.0, -1.0, -1.0)[level] + 2.0 * bool(closes) + 4.0 * final + 0.5 * (bar.number % 4 == 0)
