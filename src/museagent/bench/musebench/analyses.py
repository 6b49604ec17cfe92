"""Published Roman-numeral analyses, as music21 reads them, laid over the opening of their scores."""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

from museagent.bench.musebench import fifths as f
from museagent.bench.musebench.facts import grouped, interleaved
from museagent.bench.musebench.pieces import ENGRAVED_BARS, countable_bars, opening
from museagent.bench.wordings import Split, piece_in_split
from museagent.errors import FileError, needing
from museagent.formats import read_score
from museagent.score import Pitch, Score


@dataclass(frozen=True, slots=True)
class Harmony:
    """Notes are places on the line of fifths. Times are in quarter notes from the start of the score."""

    bar: int
    beat: Fraction  # from 1
    start: Fraction
    end: Fraction
    tonic: int
    minor: bool
    figure: str
    root: int
    tones: frozenset[int]

    @property
    def key(self) -> str:
        return f.key(self.tonic - 3 * self.minor, self.minor)

    @property
    def quality(self) -> str | None:
        return next((name for name, shape in f.CHORDS.items() if self.tones == {self.root + s for s in shape}), None)


def analysed_openings(source: Path, rng: random.Random, split: Split) -> Iterator[tuple[str, Score, list[Harmony]]]:
    """Name, opening and chords of each folder with an `analysis.txt` and a `score.*`, from all collections alike."""
    found = [file for file in sorted(source.rglob("analysis.txt")) if piece_in_split(file.parent.name, split)]
    if not found:
        raise FileError(source, "has no folder with a score and its analysis.txt")
    rng.shuffle(found)
    for file in interleaved(grouped(found, lambda file: file.parent.parent)):
        for path in sorted(file.parent.glob("score.*"))[:1]:
            score = opening(read_score(path))
            if harmonies := read_harmonies(file, score):
                yield f"{file.parent.parent.name}/{file.parent.name}", score, harmonies


def read_harmonies(path: Path, score: Score) -> list[Harmony]:
    """Those in the score's countable bars. A pivot chord counts in its new key."""
    starts, now = {}, Fraction(0)
    for index, number in countable_bars(score):
        bar = score.bars[index]
        if bar.meter and number not in starts:
            starts[number] = now - (0 if number else bar.meter.length - bar.length), bar.meter.beat
        now += bar.length
    chords = {}
    for bar in _parsed(path).recurse().getElementsByClass("Measure"):
        for numeral in bar.getElementsByClass("RomanNumeral") if bar.number in starts else ():
            onset, (start, beat) = Fraction(numeral.offset + bar.paddingLeft).limit_denominator(48), starts[bar.number]
            chords[start + onset] = bar.number, 1 + onset / beat, numeral.pivotChord or numeral
    times = sorted(chords)
    return [_harmony(start, end, *chords[start]) for start, end in zip(times, [*times[1:], now], strict=False)]


def _parsed(path: Path) -> Any:
    """Only the opening, as music21 is slow."""
    with needing("Reading Roman-numeral analyses", "bench"):
        from music21 import converter, exceptions21
    lines = []
    for line in path.read_text(encoding="utf-8-sig").splitlines():
        if (found := re.match(r"m(\d+)", line)) and int(found[1]) > ENGRAVED_BARS + 1:
            lines.append(f"m{found[1]} I")  # so that the chord before it is carried through its bars
            break
        lines.append(line)
    try:
        return converter.parseData("\n".join(lines), format="romantext")
    except exceptions21.Music21Exception as error:
        raise FileError(path, f"is not RomanText: {str(error).splitlines()[0]}") from None


def _harmony(start: Fraction, end: Fraction, bar: int, beat: Fraction, numeral: Any) -> Harmony:
    def place(pitch: Any) -> int:
        return f.place_of(Pitch(pitch.step, 4, int(pitch.alter)))

    tones, key = frozenset(map(place, numeral.pitches)), numeral.key
    root = place(numeral.root()) if tones else 0
    return Harmony(bar, beat, start, end, place(key.tonic), key.mode == "minor", numeral.figure, root, tones)
