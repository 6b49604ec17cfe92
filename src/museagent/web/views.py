"""A score as the page needs it."""

import hashlib
from dataclasses import dataclass, replace
from fractions import Fraction

from museagent.api.picture import within_picture
from museagent.api.stand import opening_tempo, sheets_of
from museagent.formats.xml import xml_id
from museagent.library.records import Box
from museagent.score import Clef, Meter, Moment, Score
from museagent.score.excerpt import excerpt
from museagent.score.lookup import clef_at, hand_staves, key_at
from museagent.store import codec
from museagent.web import shelf

_CLEAR = 0.8  # the reader's confidence in a notehead


@dataclass
class SheetView:
    first: int  # positions of bars
    last: int
    file: int | None
    page: int | None


@dataclass
class BarView:
    number: int
    box: Box | None
    doubts: tuple[str, ...]
    corrected: bool


@dataclass
class ScoreView:
    id: str
    title: str
    composer: str
    files: list[str]
    stamp: str  # changes with its files
    version: str  # changes with its music
    tempo: float
    has_hands: bool
    has_corrections: bool
    warnings: tuple[str, ...]
    sheets: list[SheetView]
    bars: list[BarView]
    unread: list[tuple[int, int, int]]  # pages still to come: how many are before it, its file's position, its number


@dataclass
class Item:
    """A note or a rest."""

    id: str
    element: str  # its id in an engraving
    staff: int
    voice: int
    pitch: str | None
    midi: int | None
    value: str | None
    dots: int
    tuplet: int  # 3 in a triplet, and 0 in none
    grace: bool
    tie: bool = False  # to the next note
    box: Box | None = None  # in the bar's picture
    unclear: bool = False


@dataclass
class StaffView:
    staff: int
    clef: Clef
    fifths: int


@dataclass
class BarDetail:
    version: str
    meter: Meter | None
    staves: list[StaffView]
    items: list[Item]


def score_view(document: shelf.Document, semitones: int) -> ScoreView:
    version = shelf.version_of(document)
    score, found = shelf.score_so_far(document, semitones), shelf.corrections_of(document)
    corrected = {each.bar_index for each in found if not (sign := each.correction.sign) or sign.kind != "heading"}
    sheets, unread = _sheets(score), []
    if document.is_unread:
        last = (sheets[-1].file or 0, sheets[-1].page or 0) if sheets else (0, 0)
        unread = [(at, *page) for at, page in enumerate(shelf.pages_of(document.files)) if page > last]
    return ScoreView(
        document.id,
        score.title.strip() or document.files[0].stem,
        score.composer,
        [file.name for file in document.files],
        document.stamp,
        f"{version}-{len(unread)}",
        opening_tempo(score),
        bool(hand_staves(score)),
        bool(found),
        score.warnings,
        sheets,
        [
            BarView(bar.number, bar.place.box if bar.place else None, bar.doubts, index in corrected)
            for index, bar in enumerate(score.bars)
        ],
        unread,
    )


def bar_detail(score: Score, index: int) -> BarDetail:
    bar, start = score.bars[index], Moment(index, Fraction(0))
    items = []
    for chord in sorted(bar.chords, key=lambda chord: (chord.staff, chord.voice, chord.onset)):
        value = None if chord.value is None else str(chord.value)
        timing = value, chord.dots, chord.tuplet.actual if chord.tuplet else 0, bool(chord.grace)
        if chord.is_rest and not chord.hidden:
            items.append(Item(chord.id, xml_id(chord.id), chord.staff, chord.voice, None, None, *timing))
        for note in () if chord.hidden else sorted(chord.notes, key=lambda note: note.pitch.midi):
            pitch = note.pitch
            items.append(
                Item(note.id, xml_id(note.id), note.staff, chord.voice, str(pitch), pitch.midi, *timing, note.tie)
            )
            if note.place and bar.place:
                items[-1].box = within_picture(bar.place, note.place)
                items[-1].unclear = bar.doubtful and note.place.confidence < _CLEAR
    staves = [StaffView(s, clef_at(score, s, start), key_at(score, s, start).fifths) for s in score.staves]
    return BarDetail(_version(cut(score, range(index, index + 1))), bar.meter, staves, items)


def cut(score: Score, bars: range) -> Score:
    """Some bars to engrave. Only the opening of a score has its heading, and the page marks doubts by itself."""
    part = excerpt(score, bars)
    part = replace(part, bars=tuple(replace(bar, doubts=()) for bar in part.bars))
    return replace(part, title="", composer="", credits=()) if bars.start else part


def _sheets(score: Score) -> list[SheetView]:
    sheets = []
    for bars in sheets_of(score):
        place = score.bars[bars[0]].place
        file, page = (place.file, place.page) if place else (None, None)
        sheets.append(SheetView(bars[0], bars[-1], file, page))
    return sheets


def _version(score: Score) -> str:
    return hashlib.sha256(codec.dumps(score)).hexdigest()[:16]
