"""Compares a reading with its truth. Counts add up over pieces; `percentages` turns them into figures.

Bars are paired in order for the most shared pitches. A note is right when its pitch, its onset in the bar and its
duration all are; grace notes are left out. The other measures are taken over paired bars, or over right notes.
"""

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from itertools import groupby, pairwise

from museagent.score import Chord, Moment, Note, Score
from museagent.score.lookup import clef_at, key_at

NoteKey = tuple[Fraction, int, Fraction]  # onset, MIDI pitch, duration
Notes = dict[NoteKey, tuple[Chord, Note]]

F1_MEASURES = ("note", "ties", "voices", "repeats", "dynamics", "slurs", "lyrics", "fingerings", "chord_symbols")
SHARES = ("perfect_bars", "spelling", "staff", "key", "meter", "clef", "wrong_bars_marked", "marks_deserved", "omr_ned")


def compare(truth: Score, reading: Score | None) -> Counter[str]:
    counts: Counter[str] = Counter()

    def tally(name: str, right: int, total: int) -> None:
        counts[name] += right
        counts[f"{name}_of"] += total

    true_bars, read_bars = _sounding(truth), _sounding(reading) if reading else {}
    tally("note", 0, sum(map(len, [*true_bars.values(), *read_bars.values()])))
    tally("perfect_bars", 0, len(true_bars))
    if reading is None:
        return counts
    perfect = set()
    for ours, theirs in _pair(true_bars, read_bars):
        wanted, found = true_bars[ours], read_bars[theirs]
        right = wanted.keys() & found.keys()
        tally("note", 2 * len(right), 0)
        if wanted.keys() == found.keys():
            tally("perfect_bars", 1, 0)
            perfect.add(theirs)
        tally("spelling", sum(wanted[key][1].pitch == found[key][1].pitch for key in right), len(right))
        tally("staff", sum(wanted[key][1].staff == found[key][1].staff for key in right), len(right))
        for (name, sign), (_, other) in zip(_signs(truth, ours, truth), _signs(reading, theirs, truth), strict=True):
            tally(name, sign == other, 1)
        marked = _marked(truth, ours, wanted, right), _marked(reading, theirs, found, right)
        for name in F1_MEASURES[1:]:
            tally(
                name, 2 * (marked[0][name] & marked[1][name]).total(), marked[0][name].total() + marked[1][name].total()
            )
    wrong = read_bars.keys() - perfect
    doubtful = {index for index in read_bars if reading.bars[index].doubtful}
    tally("wrong_bars_marked", len(wrong & doubtful), len(wrong))
    tally("marks_deserved", len(wrong & doubtful), len(doubtful))
    # A kind of mark that the truth never has was not transcribed, so it cannot be judged.
    for name in F1_MEASURES[4:]:
        if not any(_marked(truth, index, notes, set(notes))[name] for index, notes in true_bars.items()):
            counts[name] = counts[f"{name}_of"] = 0
    return counts


def percentages(counts: Counter[str]) -> dict[str, float | None]:
    names = {name: f"{name}_f1" for name in F1_MEASURES} | {name: name for name in SHARES}
    return {
        title: round(100 * counts[name] / counts[f"{name}_of"], 1) if counts[f"{name}_of"] else None
        for name, title in names.items()
    }


def _sounding(score: Score) -> dict[int, Notes]:
    bars = {
        index: {
            (chord.onset, note.pitch.midi, chord.duration): (chord, note)
            for chord in bar.chords
            if not chord.grace and not chord.hidden
            for note in chord.notes
        }
        for index, bar in enumerate(score.bars)
    }
    return {index: notes for index, notes in bars.items() if notes}


def _pair(truth: dict[int, Notes], reading: dict[int, Notes]) -> list[tuple[int, int]]:
    pitches = {index: Counter(key[1] for key in notes) for index, notes in reading.items()}
    row: list[tuple[tuple[int, int, int], tuple[tuple[int, int], ...]]] = [((0, 0, 0), ())] * (len(reading) + 1)
    for ours, wanted in truth.items():
        above, row, own = row, row[:1], Counter(key[1] for key in wanted)
        for column, (theirs, found) in enumerate(reading.items()):
            (shared, right, perfect), pairs = above[column]
            shared += (own & pitches[theirs]).total()
            best = max(above[column + 1], row[column], key=lambda cell: cell[0])
            if shared >= best[0][0]:
                merit = shared, right + len(wanted.keys() & found.keys()), perfect + (wanted.keys() == found.keys())
                best = (merit, (*pairs, (ours, theirs))) if merit >= best[0] else best
            row.append(best)
    return list(row[-1][1])


def _signs(score: Score, index: int, truth: Score) -> Iterator[tuple[str, object]]:
    """Those in force at the start of a bar, on each of the truth's staves."""
    start = Moment(index, Fraction(0))
    yield "meter", str(score.bars[index].meter)
    for staff in truth.staves:
        yield "key", key_at(score, staff, start).fifths
        yield "clef", clef_at(score, staff, start)


def _marked(score: Score, index: int, notes: Notes, right: set[NoteKey]) -> dict[str, Counter[object]]:
    bar = score.bars[index]

    def voice(chord: Chord) -> tuple[int, int]:
        return score.part_of(chord.staff).staves[0], chord.voice

    tops = [
        (voice(chord), (chord.onset, max(note.pitch.midi for note in chord.notes), chord.duration))
        for chord in bar.chords
        if chord.notes and not chord.grace
    ]
    lines = [[key for _, key in line] for _, line in groupby(sorted(tops), key=lambda top: top[0])]
    signs = {"start": bar.repeat_start and index > 0, "end": bar.repeat_times, f"ending {bar.endings}": bar.endings}
    return {
        "ties": Counter(key for key in right if notes[key][1].tie),
        "voices": Counter(pair for line in lines for pair in pairwise(line) if right.issuperset(pair)),
        "repeats": Counter(name for name, present in signs.items() if present),
        "dynamics": Counter(mark.text for mark in bar.marks if mark.kind == "dynamic"),
        "slurs": Counter(
            (span.start.onset, span.end.onset)
            for span in score.spans
            if span.kind == "slur" and span.start.bar_index == index
        ),
        "lyrics": Counter(
            "".join(filter(str.isalpha, lyric.text.lower())) for chord in bar.chords for lyric in chord.lyrics
        ),
        "fingerings": Counter((key, notes[key][1].fingering) for key in right if notes[key][1].fingering),
        "chord_symbols": Counter(mark.text for mark in bar.marks if mark.kind == "chord"),
    }
