"""A score reduced to what is searched.

The melodic lines are laid end to end, each closed by a zero, in parallel columns of one byte a note. The lines most
likely to carry the tune come first. Chords have two columns of their own. `strokes` lists every note in playing
order, for identification, and the layout leads from any of these back to the page.
"""

import json
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from sqlite3 import Row
from typing import Self

import numpy as np

from museagent.errors import MuseAgentError
from museagent.library.codes import chord_code, clef_word, duration_code, fifths_code, meter_word, with_seventh
from museagent.library.words import split_words
from museagent.score import Bar, Score
from museagent.score.lines import skyline, voice_lines
from museagent.score.lookup import TimedNote, hand_staves, struck_notes
from museagent.score.repeats import unfold
from museagent.theory.chords import ChordName
from museagent.theory.keys import Tonality
from museagent.theory.tones import Tone

VERSION = 1  # of the tracks and their grams
SURE, DOUBTED = 1, 2  # values of the `doubt` column

STROKE = np.dtype([("time", "<f4"), ("pitch", "u1"), ("bar", "<u4")])
SPOT = np.dtype([("bar", "<u4"), ("staff", "<u2"), ("box", "<f2", 4)])
BAR = np.dtype([("number", "<i4"), ("file", "<u4"), ("page", "<u4"), ("line", "<u4"), ("box", "<f4", 4)])

_SURE_CONFIDENCE = 0.9
_NO_BOX = (0.0, 0.0, 0.0, 0.0)

Label = tuple[str, int, int]  # a word, and the bar's position and the staff where it stands


@dataclass(frozen=True, slots=True)
class Tracks:
    tune_size: int  # bytes at the start of each column that are tunes
    pitch: bytes  # MIDI
    duration: bytes
    doubt: bytes
    spacing: bytes  # the time to the next note, rests included
    degree: bytes  # fifths from the home key's tonic
    spelling: bytes  # fifths from C
    chord: bytes
    numeral: bytes
    strokes: bytes
    layout: bytes

    @classmethod
    def of_row(cls, row: Row) -> Self:
        return cls(*(row[field.name] for field in fields(cls)))


@dataclass(frozen=True, slots=True)
class Layout:
    bars: np.ndarray  # of BAR
    notes: np.ndarray  # of SPOT, parallel to the note columns
    chords: np.ndarray  # of SPOT, parallel to the chord columns
    signs: Sequence[Label]
    lyrics: Sequence[Label]

    def packed(self) -> bytes:
        arrays = (self.bars, self.notes, self.chords)
        head = json.dumps([[len(array) for array in arrays], self.signs, self.lyrics]).encode()
        return zlib.compress(b"".join((head, b"\n", *(array.tobytes() for array in arrays))), 3)

    @classmethod
    def unpacked(cls, data: bytes) -> Self:
        head, body = zlib.decompress(data).split(b"\n", 1)
        counts, signs, lyrics = json.loads(head)
        bars = np.frombuffer(body, BAR, counts[0])
        spots = np.frombuffer(body, SPOT, offset=bars.nbytes)
        return cls(bars, spots[: counts[1]], spots[counts[1] :], signs, lyrics)


def extract(score: Score, key: Tonality | None, *, harmony: bool = True) -> Tracks:
    """Without `harmony`, the only chords are printed symbols."""
    struck = struck_notes(score)
    tunes, others = _lines(score, struck)
    tonic = key.tonic.fifths if key else 0
    rows: list[tuple[int, ...]] = []
    spots = []
    for line in (*tunes, *others):
        for timed, following in zip(line, (*line[1:], None), strict=True):
            place, fifths = timed.note.place, Tone.of(timed.sounding).fifths
            doubted = place and place.confidence < _SURE_CONFIDENCE
            spacing = following.start - timed.start if following else timed.duration
            times = duration_code(timed.duration), DOUBTED if doubted else SURE, duration_code(spacing)
            rows.append((_midi(timed), *times, fifths_code(fifths - tonic), fifths_code(fifths)))
            spots.append((timed.bar_index, timed.note.staff, place.box if place else _NO_BOX))
        rows.append((0,) * 6)
        spots.append((0, 0, _NO_BOX))
    pitch, duration, doubt, spacing_column, degree, spelling = np.array(rows, np.uint8).reshape(-1, 6).T
    chords = [*_merged(_printed_chords(score, key)), *_merged(_heard_chords(score) if harmony else ())]
    chord_spots = np.array([(bar, 0, _NO_BOX) for _, _, bar in chords], SPOT)
    layout = Layout(bar_places(score), np.array(spots, SPOT), chord_spots, list(_signs(score)), _lyrics(score))
    return Tracks(
        sum(len(line) + 1 for line in tunes),
        pitch.tobytes(),
        duration.tobytes(),
        doubt.tobytes(),
        spacing_column.tobytes(),
        degree.tobytes(),
        spelling.tobytes(),
        bytes(chord for chord, _, _ in chords),
        bytes(numeral for _, numeral, _ in chords),
        pack_strokes(strokes_of(score, struck)),
        layout.packed(),
    )


def strokes_of(score: Score, struck: Sequence[TimedNote], *, repeats: bool = True) -> np.ndarray:
    """Every key that is struck, in order of time and pitch. Grace notes are left out."""
    by_bar = defaultdict(list)
    for timed in struck:
        if not timed.chord.grace:
            by_bar[timed.bar_index].append((float(timed.chord.onset), _midi(timed)))
    try:
        order = unfold(score) if repeats else []
    except MuseAgentError:
        order = []
    order += sorted(set(range(len(score.bars))) - set(order))
    strokes, now = [], 0.0
    for index in order:
        strokes += [(now + onset, pitch, index) for onset, pitch in sorted(set(by_bar[index]))]
        now += float(score.bars[index].length)
    return np.array(strokes, STROKE)


def pack_strokes(strokes: np.ndarray) -> bytes:
    return zlib.compress(strokes.tobytes(), 3)


def unpack_strokes(data: bytes) -> np.ndarray:
    return np.frombuffer(zlib.decompress(data), STROKE)


def _midi(timed: TimedNote) -> int:
    return min(max(timed.sounding.midi, 1), 127)


def _lines(score: Score, struck: Sequence[TimedNote]) -> tuple[list[Sequence[TimedNote]], list[Sequence[TimedNote]]]:
    """The top lines of the first staff, of sung staves and of the right hand; then the other top lines and voices."""
    by_staff = defaultdict(list)
    for timed in struck:
        by_staff[timed.chord.staff].append(timed)
    leading = {min(by_staff, default=1), hand_staves(score).get("right")}
    leading |= {staff for staff, notes in by_staff.items() if any(timed.chord.lyrics for timed in notes)}
    lines = [(staff in leading, skyline(notes)) for staff, notes in sorted(by_staff.items())]
    lines += [(False, line.notes) for line in voice_lines(score)]
    distinct: dict[tuple[str, ...], tuple[bool, Sequence[TimedNote]]] = {}
    for is_tune, line in lines:
        if line:
            distinct.setdefault(tuple(timed.note.id for timed in line), (is_tune, line))
    kept = distinct.values()
    return [line for is_tune, line in kept if is_tune], [line for is_tune, line in kept if not is_tune]


def _heard_chords(score: Score) -> Iterator[tuple[int, int, int]]:
    from museagent.theory.harmony import analyze_harmony

    for harmony in analyze_harmony(score):
        yield chord_code(harmony.chord), chord_code(harmony.chord, harmony.key.tonic), harmony.start.bar_index


def _printed_chords(score: Score, key: Tonality | None) -> Iterator[tuple[int, int, int]]:
    for index, bar in enumerate(score.bars):
        for mark in sorted((mark for mark in bar.marks if mark.kind == "chord"), key=lambda mark: mark.onset):
            try:
                chord = ChordName.parse(mark.text)
            except ValueError:
                continue
            yield chord_code(chord), chord_code(chord, key.tonic if key else Tone(0)), index


def _merged(chords: Iterable[tuple[int, int, int]]) -> list[tuple[int, int, int]]:
    """A chord that is repeated, inverted or given its seventh counts once."""
    line: list[tuple[int, int, int]] = []
    for chord, numeral, bar in chords:
        if line and with_seventh(line[-1][0]) == with_seventh(chord):
            if chord > line[-1][0]:
                line[-1] = (chord, with_seventh(line[-1][1]), line[-1][2])
        else:
            line.append((chord, numeral, bar))
    return [*line, (0, 0, 0)]


def bar_places(score: Score) -> np.ndarray:
    rows, page, line = [], 1, 0
    for index, bar in enumerate(score.bars):
        page = bar.place.page if bar.place else page + (index > 0 and bar.starts == "page")
        line += index > 0 and _starts_line(score.bars[index - 1], bar)
        rows.append(
            (bar.number, bar.place.file if bar.place else 0, page, line, bar.place.box if bar.place else _NO_BOX)
        )
    return np.array(rows, BAR)


def _starts_line(last: Bar, bar: Bar) -> bool:
    if bar.starts or not (bar.place and last.place):
        return bool(bar.starts)
    return (bar.place.file, bar.place.page) != (last.place.file, last.place.page) or bar.place.box < last.place.box


def _signs(score: Score) -> Iterator[Label]:
    """Each clef and meter where it comes into force."""
    meter = None
    for index, bar in enumerate(score.bars):
        yield from ((clef_word(change.clef), index, change.staff) for change in bar.clefs)
        if bar.meter and bar.meter != meter:
            yield meter_word(meter := bar.meter), index, 0


def _lyrics(score: Score) -> list[Label]:
    """Whole words, verse after verse."""
    verses: dict[tuple[int, int, int], list[tuple[str, int]]] = defaultdict(list)
    for index, bar in enumerate(score.bars):
        for chord in bar.chords:
            for lyric in chord.lyrics:
                words = verses[chord.staff, chord.voice, lyric.verse]
                if words and lyric.syllabic in ("middle", "end"):
                    words[-1] = (words[-1][0] + lyric.text, words[-1][1])
                else:
                    words.append((lyric.text, index))
    return [
        (word, index, staff)
        for (staff, _, _), words in sorted(verses.items())
        for text, index in words
        for word in split_words(text)
    ]
