"""Applying stored corrections to a reading, which may be newer than they are.

A correction to notes keeps the whole bar as the user left it, so it holds whatever the reader makes of that bar next
time. It finds its bar by the box on the page or, once the file has been replaced, by the music around it.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from museagent.score import Bar, Chord, Place, Score
from museagent.score.edits import Edit, edited
from museagent.score.retiming import with_bars
from museagent.store import corrections as store
from museagent.store import lasting
from museagent.store import library as library_store
from museagent.store.cache import content_hash, content_key
from museagent.store.database import reading as database_reading

_NEIGHBOURS = 2  # bars on each side that help to recognise a bar
_ALIKE = 75  # percent


@dataclass(frozen=True, slots=True)
class Correction:
    bar_index: int
    place: Place | None
    read_as: str  # the bar's pitches before any correction
    around: str  # and those of its neighbours
    sign: Edit | None = None  # either a clef, key or meter,
    bar: Bar | None = None  # or the bar as it should be


@dataclass(frozen=True, slots=True)
class Found:
    step: str
    bar_index: int
    correction: Correction


def with_corrections(score: Score, files: Sequence[Path]) -> Score:
    return applied(score, find_corrections(score, files))


def with_catalogue(score: Score, files: Sequence[Path]) -> Score:
    """With the title and composer that the user gave it in the library, where the files hold one piece."""
    with database_reading() as database:
        pieces = library_store.pieces_with(database, content_key(files))
    edits = json.loads(pieces[0]["edits"]) if len(pieces) == 1 else {}
    return replace(score, title=edits.get("title", score.title), composer=edits.get("composer", score.composer))


def find_corrections(reading: Score, files: Sequence[Path]) -> list[Found]:
    """The stored corrections whose bars are in this reading, the oldest first."""
    if not store.revision()[0]:
        return []
    digests, slots = [content_hash(file) for file in files], [slot_of(file) for file in files]
    rows = store.for_files(digests, slots)
    pitches: list[str] = []
    found = []
    for row in rows:
        correction = lasting.from_text(row.data, Correction)
        if correction.place and row.digest in digests:
            index = _by_box(reading, correction.place, digests.index(row.digest))
        else:
            pitches = pitches or [_pitches(bar) for bar in reading.bars]
            index = _by_music(reading, pitches, correction, same_file=row.digest in digests)
        if index is not None:
            found.append(Found(row.step, index, correction))
    return found


def applied(reading: Score, found: Sequence[Found]) -> Score:
    score = reading
    waiting: dict[int, Bar] = {}
    for each in found:
        if each.correction.bar:
            waiting[each.bar_index] = each.correction.bar
        elif each.correction.sign and each.correction.sign.staff in score.staves:
            score, waiting = edited(_exchanged(score, waiting), each.bar_index, each.correction.sign), {}
    return _exchanged(score, waiting)


def stored_form(
    reading: Score, files: Sequence[Path], index: int, *, sign: Edit | None = None, bar: Bar | None = None
) -> store.Stored:
    place, first = reading.bars[index].place, max(0, index - _NEIGHBOURS)
    pitches = [_pitches(each) for each in reading.bars[first : index + _NEIGHBOURS + 1]]
    correction = Correction(index, place, pitches[index - first], "|".join(pitches), sign, bar)
    file = files[place.file if place else 0]
    return store.Stored(content_hash(file), slot_of(file), lasting.to_text(correction))


def slot_of(file: Path) -> str:
    return str(file.resolve().with_suffix(""))


def _pitches(bar: Bar) -> str:
    notes = sorted((n.staff, chord.onset, n.pitch.diatonic) for chord in bar.chords for n in chord.notes)
    return "".join(chr(256 + diatonic) for *_, diatonic in notes)


def _by_box(reading: Score, old: Place, file: int) -> int | None:
    """The bar that covers most of the old one's box, and is not much wider."""
    left, top, right, bottom = old.box
    for index, bar in enumerate(reading.bars):
        if (place := bar.place) and (place.file, place.page) == (file, old.page):
            shared = min(right, place.box[2]) - max(left, place.box[0])
            wide = max(right, place.box[2]) - min(left, place.box[0])
            if shared > 0.6 * wide and place.box[1] < (top + bottom) / 2 < place.box[3]:
                return index
    return None


def _by_music(reading: Score, pitches: list[str], old: Correction, *, same_file: bool) -> int | None:
    """In a score file that has changed, only a bar that is still as it was; on a new scan, the likest."""
    from rapidfuzz.fuzz import ratio

    def candidates() -> Iterator[tuple[float, int]]:
        for index in [old.bar_index] if same_file else range(len(pitches)):
            if index >= len(pitches) or bool(reading.bars[index].place) != bool(old.place):
                continue
            forms = [old.read_as, *([_pitches(old.bar)] if old.bar and old.place else [])]
            own = max(ratio(pitches[index], form) for form in forms)
            if own >= (50 if old.place or same_file else 100):
                around = ratio("|".join(pitches[max(0, index - _NEIGHBOURS) : index + _NEIGHBOURS + 1]), old.around)
                if around >= _ALIKE:
                    yield around - min(abs(index - old.bar_index), 15) - abs(index - old.bar_index) / 1000, index

    return max(candidates(), default=(0.0, None))[1]


def _exchanged(score: Score, wanted: dict[int, Bar]) -> Score:
    if not wanted:
        return score
    used = {name for at, bar in enumerate(score.bars) if at not in wanted for name in _ids(bar)}
    bars = {}
    for index, old in wanted.items():
        bar = score.bars[index]
        staves = {chord.staff for chord in old.chords} | {note.staff for chord in old.chords for note in chord.notes}
        if staves.issubset(score.staves):
            prefix = "" if used.isdisjoint(_ids(old)) else f"b{index}-"
            chords = tuple(_settled(chord, prefix, old.place, bar.place) for chord in old.chords)
            place = bar.place and replace(bar.place, confidence=1.0)
            bars[index] = replace(bar, chords=chords, length=old.length, doubts=old.doubts, place=place, multi_rest=0)
            used.update(_ids(bars[index]))
    return with_bars(score, bars)


def _ids(bar: Bar) -> list[str]:
    return [name for chord in bar.chords for name in chord.ids]


def _settled(chord: Chord, prefix: str, old: Place | None, new: Place | None) -> Chord:
    """The chord with ids that are free, and with its notes' boxes carried from the old bar's box into the new one's."""

    def carried(place: Place | None) -> Place | None:
        if not (place and old and new):
            return None

        def edge(side: int) -> float:
            axis = side % 2
            scale = (new.box[axis + 2] - new.box[axis]) / (old.box[axis + 2] - old.box[axis] or 1)
            return new.box[axis] + (place.box[side] - old.box[axis]) * scale

        return Place(new.page, (edge(0), edge(1), edge(2), edge(3)), 1.0, new.file)

    notes = tuple(replace(note, id=prefix + note.id, place=carried(note.place)) for note in chord.notes)
    return replace(chord, id=prefix + chord.id, notes=notes)
