"""A rough estimate of how hard a piece is to play, and of where and why."""

import re
from collections import defaultdict
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

from museagent.score import Bar, Moment, Score
from museagent.score.lookup import hand_staves, key_at

LEVELS = ("beginner", "elementary", "intermediate", "advanced", "very advanced")
MAX_GRADE = 10

_DEFAULT_BEATS_PER_MINUTE = 96
_TEMPO_WORDS = {
    **{"grave": 40, "largo": 48, "lento": 52, "larghetto": 60, "adagio": 56, "langsam": 60, "lent": 56},
    **{"andante": 76, "andantino": 84, "moderato": 100, "allegretto": 108, "allegro": 126, "schnell": 132},
    **{"vivace": 144, "vivo": 144, "presto": 168, "prestissimo": 192},
}
_HARD_COST = 2.5


@dataclass(frozen=True, slots=True)
class Passage:
    first: int  # positions in `Score.bars`, both included
    last: int
    reasons: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Difficulty:
    grade: int  # 1 to MAX_GRADE; a rule of thumb, not an exam board's grade
    hard_passages: tuple[Passage, ...]  # the hardest first

    @property
    def level(self) -> str:
        return LEVELS[(self.grade - 1) // 2]


def estimate_difficulty(score: Score, *, passages: int = 3, staves: tuple[int, ...] = ()) -> Difficulty:
    """Judge these staves, else the keyboard part, else all, by speed, leaps, stretches, chords and rhythm."""
    staves = staves or tuple(hand_staves(score).values()) or score.staves
    costs: list[dict[str, float]] = []
    pace = None
    for bar in score.bars:
        pace = _marked_pace(bar) or pace
        beat = float(bar.meter.beat) if bar.meter else 1.0
        costs.append(_bar_costs(bar, staves, (pace or _DEFAULT_BEATS_PER_MINUTE * max(beat, 1) ** 0.5) / 60))
    totals = [sum(cost.values()) for cost in costs]
    played = sorted(total for total in totals if total)
    if not played:
        return Difficulty(1, ())
    signature = abs(key_at(score, staves[0], Moment(0, Fraction(0))).fifths)
    typical = (played[len(played) // 2] + played[len(played) * 9 // 10]) / 2
    grade = round(0.6 + 1.15 * typical + 0.15 * signature + min(len(played), 200) / 150)
    threshold = max(_HARD_COST, played[len(played) * 4 // 5], 1.1 * played[len(played) // 2])
    runs: list[list[int]] = []
    for index in (index for index, total in enumerate(totals) if total >= threshold):
        if runs and index - runs[-1][-1] <= 2:
            runs[-1].append(index)
        else:
            runs.append([index])
    runs.sort(key=lambda run: -sum(totals[index] - 0.8 * threshold for index in run))
    return Difficulty(max(1, min(MAX_GRADE, grade)), tuple(_passage(run, costs) for run in runs[:passages]))


def _passage(run: list[int], costs: list[dict[str, float]]) -> Passage:
    sums = {reason: sum(costs[index][reason] for index in run) / len(run) for reason in costs[run[0]]}
    ranked = sorted(sums, key=sums.__getitem__, reverse=True)
    return Passage(run[0], run[-1], (ranked[0], *(reason for reason in ranked[1:3] if sums[reason] > 0.5)))


def _marked_pace(bar: Bar) -> float | None:
    """Quarter notes a minute, if this bar says."""
    for mark in bar.marks:
        if mark.metronome and mark.metronome.per_minute > 0:
            return mark.metronome.quarters_per_minute
        if mark.kind in ("tempo", "words"):
            for word in re.findall(r"\w+", mark.text.lower()):
                if word in _TEMPO_WORDS:
                    return _TEMPO_WORDS[word] * (float(bar.meter.beat) if bar.meter else 1.0) ** 0.5
    return None


def _bar_costs(bar: Bar, staves: tuple[int, ...], quarters_per_second: float) -> dict[str, float]:
    seconds = max(float(bar.length) / quarters_per_second, 0.5)
    chords = [chord for chord in bar.chords if chord.notes and chord.staff in staves]
    rates, leaps, stretches, extra_notes, inner_voices = [0.0], 0.0, 0.0, 0, 0
    for staff in staves:
        strokes: dict[Fraction, list[int]] = defaultdict(list)
        own = [chord for chord in chords if chord.staff == staff]
        for chord in own:
            strokes[chord.onset] += [note.pitch.midi for note in chord.notes if not note.tied]
        hands = [keys for _, keys in sorted(strokes.items()) if keys]
        rates.append(len(hands) / seconds)
        leaps += sum(max(max(a + b) - min(a + b) - 12, 0) ** 0.5 for a, b in pairwise(hands))
        stretches += sum(min(max(max(keys) - min(keys) - 11, 0), 3) for keys in hands)
        extra_notes += sum(len(keys) - 1 for keys in hands)
        inner_voices += max(len({chord.voice for chord in own}) - 1, 0)
    rates.sort()
    tuplets = {chord.staff for chord in chords if chord.tuplet}
    straight = {chord.staff for chord in chords if not chord.tuplet and chord.onset.denominator in (2, 4)}
    return {
        "fast notes": min(0.36 * rates[-1], 4.5),
        "both hands busy": min(0.16 * rates[-2], 2.0),
        "wide leaps": min(0.25 * leaps / seconds, 2.0),
        "octaves and stretches": min(0.25 * stretches / seconds, 1.5),
        "thick chords": min(0.14 * extra_notes / seconds, 2.0),
        "many accidentals": min(0.3 * sum(n.accidental for c in chords for n in c.notes) / seconds, 1.5),
        "several voices in a hand": min(0.45 * inner_voices, 1.2),
        "cross-rhythms": 0.8 * bool(tuplets and straight - tuplets),
        "ornaments": min(0.3 * sum(bool(chord.ornaments or chord.grace) for chord in chords), 0.9),
    }
