"""Measuring estimated keys and chords against published Roman-numeral analyses.

A piece is a folder with `score.mxl` and a RomanText `analysis.txt`, inside a folder for its collection. Each chord
of the reference is compared with the estimate in force at its onset. The reference is read by music21.
"""

import re
import time
import zlib
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from pathlib import Path

from museagent.errors import FileError, needing
from museagent.formats import read_score
from museagent.score import Score
from museagent.theory.beats import lead_in
from museagent.theory.harmony import Harmony, analyze_harmony

NEVER_FITTED = "piano-nc"
METRICS = ("key", "root_and_quality", "inversion", "numeral")
SLACK = Fraction(1, 40)  # for thirds of a beat written as decimals
_SEVENTHS = {(4, 7, 10), (4, 7, 11), (3, 7, 10), (3, 6, 10), (3, 6, 9)}
_DECORATIONS = re.compile(r"\[[^]]*\]")


@dataclass(frozen=True, slots=True)
class Label:
    """One chord of an analysis. Notes are pitch classes, so that spelling does not count."""

    bar: int
    onset: Fraction  # quarter notes from the start of a full bar
    key: tuple[int, str]
    root: int
    quality: tuple[int, ...]  # semitones above the root, up to the seventh
    bass: int


def is_for_fitting(piece: Path) -> bool:
    """Half the pieces, by a checksum of the name, and none of the non-commercial collection."""
    return piece.parent.name != NEVER_FITTED and zlib.crc32(piece.name.encode()) % 2 == 0


def find_pieces(folder: Path) -> list[Path]:
    if not (pieces := sorted(path.parent for path in folder.glob("*/*/analysis.txt"))):
        raise FileError(folder, "has no COLLECTION/PIECE/analysis.txt")
    return pieces


def read_piece(piece: Path) -> tuple[Score, list[Label]]:
    return read_score(piece / "score.mxl"), read_labels((piece / "analysis.txt").read_text(encoding="utf-8-sig"))


def read_labels(text: str) -> list[Label]:
    """The chords of a RomanText analysis. Added and omitted notes are dropped, and a pivot counts in its new key."""
    with needing("Reading Roman-numeral analyses", "bench"):
        from music21 import converter

    stream = converter.parse(_DECORATIONS.sub("", text), format="romantext")
    labels = {}
    for bar in stream.recurse().getElementsByClass("Measure"):
        for numeral in bar.getElementsByClass("RomanNumeral"):
            chord = numeral.pivotChord or numeral
            onset = Fraction(numeral.offset + bar.paddingLeft).limit_denominator(48)
            key = (chord.key.tonic.pitchClass, chord.key.mode)
            root = chord.root().pitchClass
            quality = _quality(frozenset((pitch.pitchClass - root) % 12 for pitch in chord.pitches))
            labels[bar.number, onset] = Label(bar.number, onset, key, root, quality, chord.bass().pitchClass)
    return [labels[place] for place in sorted(labels)]


def labels_of(score: Score, harmonies: Sequence[Harmony]) -> list[Label]:
    labels = []
    for harmony in harmonies:
        index, chord, root = harmony.start.bar_index, harmony.chord, harmony.chord.root.pitch_class
        onset = harmony.start.onset + lead_in(score, index)
        quality = _quality(frozenset((tone.pitch_class - root) % 12 for tone in chord.tones))
        key = (harmony.key.tonic.pitch_class, harmony.key.mode)
        labels.append(Label(score.bars[index].number, onset, key, root, quality, chord.lowest.pitch_class))
    return sorted(labels, key=lambda label: (label.bar, label.onset))


def compare(reference: Sequence[Label], estimate: Sequence[Label]) -> Counter[str]:
    """Counts of the reference's chords, and of those that the estimate has right by each of `METRICS`."""
    counts = Counter(chords=len(reference))
    for truth in reference if estimate else ():
        after = bisect_right(estimate, (truth.bar, truth.onset + SLACK), key=lambda e: (e.bar, e.onset))
        guess = estimate[max(after - 1, 0)]
        chord = (guess.root, guess.quality) == (truth.root, truth.quality)
        inversion = chord and guess.bass == truth.bass
        right = (guess.key == truth.key, chord, inversion, inversion and guess.key == truth.key)
        counts.update(metric for metric, ok in zip(METRICS, right, strict=True) if ok)
    return counts


def evaluate(pieces: Iterable[Path], *, progress: Callable[[int, int], None] | None = None) -> dict[str, dict]:
    """Percent right by collection and in `all`, with the CPU seconds that the analysis alone took."""
    pieces = list(pieces)
    counts: dict[str, Counter[str]] = {}
    seconds: dict[str, list[float]] = {}
    for done, piece in enumerate(pieces, 1):
        score, reference = read_piece(piece)
        started = time.process_time()
        harmonies = analyze_harmony(score)
        spent = time.process_time() - started
        result = compare(reference, labels_of(score, harmonies))
        for group in (piece.parent.name, "all"):
            counts.setdefault(group, Counter()).update(result)
            seconds.setdefault(group, []).append(spent)
        if progress:
            progress(done, len(pieces))
    return {
        group: {
            "pieces": len(seconds[group]),
            "chords": counts[group]["chords"],
            **{metric: round(100 * counts[group][metric] / counts[group]["chords"], 1) for metric in METRICS},
            "slowest_s": round(max(seconds[group]), 2),
        }
        for group in sorted(counts, key=lambda group: group == "all")
    }


@cache
def _quality(semitones: frozenset[int]) -> tuple[int, ...]:
    """A ninth chord counts as its seventh chord."""
    return next((seventh for seventh in _SEVENTHS if set(seventh) <= semitones), tuple(sorted(semitones - {0})))
