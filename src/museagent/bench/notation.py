"""How near the notation of a performance comes to the score that was played."""

import os
import subprocess
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from itertools import pairwise
from pathlib import Path
from statistics import mean, median

import numpy as np
from rapidfuzz.distance import Indel

from museagent.bench.performances import Aligned
from museagent.errors import MuseAgentError
from museagent.formats import read_score, write_performance
from museagent.notate import notate
from museagent.notate.grid import CUT_TIME, METERS
from museagent.score import Meter, Moment, Performance, PlayedNote, Score
from museagent.score.lookup import TimedNote, key_at, struck_notes

Pairs = Sequence[tuple[PlayedNote, TimedNote]]  # each played note with its note in the true score

_SCALES = (Fraction(1), Fraction(2), Fraction(1, 2))


def measure_notation(
    performances: Iterable[Aligned], system: Callable[[Aligned], Score]
) -> dict[str, dict[str, float]]:
    """Percentages, averaged over the performances of each corpus and over all."""
    rows: dict[str, list[dict[str, float]]] = defaultdict(list)
    for aligned in performances:
        written = {timed.note.id: timed for timed in struck_notes(aligned.score)}
        pairs = [(true.note, written[true.score_id]) for true in aligned.notes if true.score_id in written]
        row = compare(pairs, aligned.score, system(aligned), aligned.performance)
        for group in ("all", aligned.name.partition("/")[0]):
            rows[group].append(row)
    return {group: {name: round(mean(row[name] for row in own), 1) for name in own[0]} for group, own in rows.items()}


def compare(pairs: Pairs, truth: Score, found: Score, performance: Performance) -> dict[str, float]:
    """Rhythm and values allow the whole piece to be written in doubled or halved values; `exact rhythm` does not."""
    places = _places(performance, found)
    both = [(true, places[note]) for note, true in pairs if note in places and not true.chord.grace]
    total = sum(not true.chord.grace for _, true in pairs)
    steps = [(b.start - a.start, d.start - c.start) for (a, c), (b, d) in pairwise(both) if 0 < b.start - a.start <= 8]
    hits = {scale: sum(true * scale == own for true, own in steps) for scale in _SCALES}
    scale = max(hits, key=lambda scale: hits[scale])
    downbeats = Counter((_on_downbeat(truth, true), _on_downbeat(found, own)) for true, own in both)
    shares = {
        "rhythm": hits[scale] / max(1, len(steps)),
        "exact rhythm": hits[Fraction(1)] / max(1, len(steps)),
        "values": sum(true.duration * scale == own.duration for true, own in both) / total,
        "downbeat F1": 2 * downbeats[True, True] / max(1, sum(sum(key) * count for key, count in downbeats.items())),
        "meter": sum(str(truth.bars[a.bar_index].meter) == str(found.bars[b.bar_index].meter) for a, b in both) / total,
        "key": sum(_fifths(truth, true) == _fifths(found, own) for true, own in both) / total,
        "spelling": sum(true.sounding == own.sounding for true, own in both) / total,
        "hands": sum(_is_lowest(truth, true) == _is_lowest(found, own) for true, own in both) / total,
    }
    return {name: 100 * share for name, share in shares.items()}


def told(aligned: Aligned) -> Score:
    """Our notation, given the opening meter, if we can write it, and the tempo to the nearest 10."""
    printed = aligned.score.bars[0].meter or Meter(4, 4)
    meter = next((meter for meter in (*METERS, CUT_TIME) if str(meter) == str(printed)), None)
    notes = [true for true in aligned.notes if true.score_id]
    speeds = [(b.beats - a.beats) / (b.note.onset - a.note.onset) for a, b in zip(notes, notes[40:], strict=False)]
    tempo = 60 * median(speeds) * 4 / printed.unit / float(meter.beat if meter else 1)
    return notate(aligned.performance, meter=meter, beats_per_minute=max(20, round(tempo, -1)))


def musescore_import(performance: Performance, program: str = "musescore3") -> Score:
    """What MuseScore makes of the performance as a MIDI file, with its default settings."""
    with tempfile.TemporaryDirectory() as folder:
        midi, output = Path(folder, "take.mid"), Path(folder, "take.musicxml")
        write_performance(performance, midi)
        try:
            environment = {"QT_QPA_PLATFORM": "offscreen"} | dict(os.environ)
            subprocess.run([program, "-o", output, midi], env=environment, capture_output=True, check=True)
        except (OSError, subprocess.CalledProcessError) as error:
            raise MuseAgentError(f"{program} could not import a MIDI file: {error}") from None
        return read_score(output)


def _places(performance: Performance, found: Score) -> dict[PlayedNote, TimedNote]:
    """Each played note's note in a notation of it: by order if a pitch has as many in both, else by time."""
    played = sorted(performance.notes, key=lambda note: (note.onset, note.pitch))
    written = sorted(struck_notes(found), key=lambda note: (note.start, not note.chord.grace, note.sounding.midi))
    blocks = Indel.editops([n.pitch for n in played], [n.sounding.midi for n in written]).as_matching_blocks()
    anchors = [(played[b.a + k].onset, float(written[b.b + k].start)) for b in blocks for k in range(b.size)]
    seconds, quarters = np.array(anchors or [(0.0, 0.0)]).T
    places: dict[PlayedNote, TimedNote] = {}
    for pitch in {note.pitch for note in played}:
        own, others = [n for n in played if n.pitch == pitch], [n for n in written if n.sounding.midi == pitch]
        if others and len(own) != len(others):
            starts, times = (
                np.array([float(n.start) for n in others]),
                np.interp([n.onset for n in own], seconds, quarters),
            )
            others = [others[np.abs(starts - time).argmin()] for time in times]
        places |= dict(zip(own, others, strict=False))
    return places


def _on_downbeat(score: Score, note: TimedNote) -> bool:
    number = score.bars[note.bar_index].number
    continues = note.bar_index > 0 and score.bars[note.bar_index - 1].number == number
    return note.chord.onset == 0 and number > 0 and not continues


def _fifths(score: Score, note: TimedNote) -> int:
    return key_at(score, note.chord.staff, Moment(note.bar_index, note.chord.onset)).fifths


def _is_lowest(score: Score, note: TimedNote) -> bool:
    return note.note.staff == score.staves[-1]
