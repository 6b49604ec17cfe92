"""From the model's path to chords with inversions, and to areas of one key."""

import zlib
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from museagent.score import Moment, Score
from museagent.score.lookup import TimedNote
from museagent.theory.beats import meter_of
from museagent.theory.chords import ChordName
from museagent.theory.keys import Tonality
from museagent.theory.numerals import function_of, numeral_of
from museagent.theory.tones import Tone

if TYPE_CHECKING:
    from museagent.theory.harmony.evidence import Evidence
    from museagent.theory.harmony.search import Step

WEIGHTS_FILE = Path(__file__).with_name("weights.json")


@dataclass(frozen=True, slots=True)
class Harmony:
    """An estimated chord. It lasts until `end`, a moment in its last bar."""

    start: Moment
    end: Moment
    key: Tonality
    chord: ChordName
    cadential: bool = False  # a tonic six-four that decorates the dominant

    @property
    def numeral(self) -> str:
        return "Cad64" if self.cadential else numeral_of(self.chord, self.key)

    @property
    def function(self) -> str:
        return "dominant" if self.cadential else function_of(self.chord, self.key)

    @property
    def degree(self) -> int:
        """Of the root, from 1."""
        return self.key.tonic.up_to(self.chord.root).steps + 1


@dataclass(frozen=True, slots=True)
class KeyArea:
    key: Tonality
    start: Moment
    end: Moment


def analyze_harmony(score: Score) -> tuple[Harmony, ...]:
    """The chords of a score in printed order, each with its local key; none if it has no notes."""
    from museagent.theory.harmony.evidence import gather
    from museagent.theory.harmony.model import build_model, shipped_weights
    from museagent.theory.harmony.search import best_path

    if (evidence := gather(score)) is None:
        return ()
    return label_path(score, evidence, best_path(evidence, build_model(), shipped_weights()))


def weights_version() -> str:
    return f"{zlib.crc32(WEIGHTS_FILE.read_bytes()):08x}"


def label_path(score: Score, evidence: "Evidence", path: Sequence["Step"]) -> tuple[Harmony, ...]:
    from museagent.theory.harmony.model import KEYS, build_model

    model = build_model()
    harmonies: list[Harmony] = []
    for step in path:
        first, last = int(evidence.firsts[step.stretch]), int(evidence.lasts[step.stretch])
        start = evidence.slots[first].moment
        bar = score.bars[start.bar_index]
        after = evidence.slots[last + 1].moment if last + 1 < len(evidence.slots) else None
        end = after if after and after.bar_index == start.bar_index else Moment(start.bar_index, bar.length)
        chord, cadential = model.chords[model.chord_of_state[step.key, step.numeral]]
        notes = [timed for slot in evidence.notes[first : last + 1] for timed in slot]
        if not notes:
            continue
        opening = evidence.slots[first].start + float(meter_of(bar).beat)
        chord = chord.inverted(2) if cadential else chord.over(_bass(chord, notes, opening))
        harmony = Harmony(start, end, KEYS[step.key], chord, cadential)
        if harmonies and replace(harmonies[-1], start=start, end=end) == harmony:
            harmonies[-1] = replace(harmonies[-1], end=end)
        else:
            harmonies.append(harmony)
    return tuple(harmonies)


def harmony_at(harmonies: Sequence[Harmony], moment: Moment) -> Harmony:
    """The chord in force, or the first one if none is yet."""
    return harmonies[max(bisect_right(harmonies, moment, key=lambda harmony: harmony.start) - 1, 0)]


def key_areas(harmonies: Sequence[Harmony]) -> tuple[KeyArea, ...]:
    runs = (list(run) for _, run in groupby(harmonies, lambda harmony: harmony.key))
    return tuple(KeyArea(run[0].key, run[0].start, run[-1].end) for run in runs)


def _bass(chord: ChordName, notes: Sequence[TimedNote], opening: float) -> Tone:
    """The lowest note of the chord in its first beat, unless a much lower one follows."""
    members = {tone.pitch_class: tone for tone in chord.tones}
    heights = [
        (timed.sounding.midi + (0 if timed.start < opening else 7), timed.sounding.midi % 12)
        for timed in notes
        if timed.sounding.midi % 12 in members
    ]
    return members[min(heights)[1]] if heights else chord.root
