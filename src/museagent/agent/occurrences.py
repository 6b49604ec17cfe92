"""Every note and sign of a passage as something that can be listed, located and counted."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from difflib import get_close_matches
from fractions import Fraction
from functools import lru_cache

from museagent.agent.answer import Evidence
from museagent.agent.knowledge.base import names_a_topic
from museagent.agent.language.reader import read_terms
from museagent.agent.language.terms import SIGN_KINDS
from museagent.agent.passage import Passage
from museagent.agent.phrasing import TUPLET_NAMES, length_name, ordinal, rhythm_name
from museagent.score import Chord, Mark, Moment, Note, Score, Span
from museagent.theory.chords import ChordName

_ACCIDENTALS = {-2: "double flat", -1: "flat", 0: "natural", 1: "sharp", 2: "double sharp"}
_RENAMED = {"strong-accent": "marcato", "detached-legato": "portato", "trill-mark": "trill", "delayed-turn": "turn"}
_SPAN_TAGS = {
    "slur": ("articulation",),
    "crescendo": ("dynamic", "hairpin"),
    "diminuendo": ("dynamic", "hairpin"),
    "trill": ("ornament",),
}
_ITALIAN = (
    *("larghetto", "adagio", "andante", "andantino", "moderato", "allegretto", "allegro", "vivace", "presto"),
    *("legato", "cantabile", "espressivo", "grazioso", "sostenuto", "crescendo", "diminuendo", "troppo", "sempre"),
)
_TEMPO_WORDS = 9
_MARK_TAGS = {"chord": "chord symbol", "rehearsal": "rehearsal mark", "segno": "segno", "coda": "coda"}


@dataclass(frozen=True, slots=True)
class Occurrence:
    name: str  # as said to the user: "staccato", "mf", "F♯4"
    tags: frozenset[str]  # what it is an instance of, in the words of the lexicon
    bar_index: int
    onset: Fraction
    staff: int | None = None
    chord: Chord | None = None  # what it is attached to
    note: Note | None = None
    last_bar_index: int | None = None  # for a sign that lasts
    end: Moment | None = None  # likewise, as in `Span`

    @property
    def notes(self) -> tuple[Note, ...]:
        return (self.note,) if self.note else self.chord.notes if self.chord else ()


def cite(passage: Passage, found: list[Occurrence]) -> tuple[Evidence, ...]:
    return passage.cite((item.bar_index, item.staff) for item in found)


def occurrences(passage: Passage) -> list[Occurrence]:
    """The signs of a passage in order of time: on its notes, around them, and at its barlines."""
    found = [item for event in passage.events for item in _on_chord(event.bar_index, event.chord)]
    bars = set(passage.bar_indices)
    parts = {staff for own in passage.staves for staff in passage.score.part_of(own).staves}
    for index in passage.bar_indices:
        found += _at_barlines(passage, index)
        for mark in passage.score.bars[index].marks:
            if mark.staff in parts or mark.kind not in ("dynamic", "words"):
                found.append(_of_mark(index, mark))
    trills = {(item.bar_index, item.onset, item.staff) for item in found if "trill" in item.tags}
    chords = {event.chord.id: event.chord for event in passage.events}
    for span in passage.score.spans:
        if span.staff in (passage.staves if span.kind in ("slur", "octave", "trill") else parts):
            item = _of_span(span, chords)
            touched = bars.intersection(range(item.bar_index, (item.last_bar_index or 0) + 1))
            if touched and not (span.kind == "trill" and (item.bar_index, item.onset, item.staff) in trills):
                early = item.bar_index not in bars
                found.append(replace(item, bar_index=min(touched), onset=Fraction(0), chord=None) if early else item)
    if passage.scope.beat is not None:
        found = [item for item in found if item.chord or item.onset == passage.onset_in(item.bar_index)]
    return sorted(found, key=lambda item: (item.bar_index, item.onset))


def note_occurrences(passage: Passage) -> list[Occurrence]:
    """Every notehead, from the bottom of each chord up."""
    return [
        Occurrence(
            str(note.pitch), frozenset({"note"}), event.bar_index, event.chord.onset, note.staff, event.chord, note
        )
        for event in passage.events
        for note in sorted(event.chord.notes, key=lambda note: note.pitch.midi)
    ]


def sung_words(score: Score) -> dict[tuple[str, int], str]:
    """The whole word that each syllable belongs to, by its chord's id and its verse."""
    open_words: dict[tuple[int, int], list[str]] = {}
    syllables = {}
    for chord in (chord for bar in score.bars for chord in bar.chords):
        for lyric in chord.lyrics:
            if lyric.syllabic in ("single", "begin"):
                open_words[chord.staff, lyric.verse] = []
            syllables[chord.id, lyric.verse] = word = open_words.setdefault((chord.staff, lyric.verse), [])
            word.append(lyric.text)
    return {key: "".join(word) for key, word in syllables.items()}


def _on_chord(index: int, chord: Chord) -> Iterator[Occurrence]:
    def sign(name: str, *tags: str, note: Note | None = None) -> Occurrence:
        return Occurrence(name, frozenset({name, *tags}), index, chord.onset, chord.staff, chord, note)

    for category, names in (("articulation", chord.articulations), ("ornament", chord.ornaments)):
        for name in names:
            shown = _RENAMED.get(name, name.replace("-", " "))
            yield sign(shown, category, *({"inverted mordent": ["mordent"], "inverted turn": ["turn"]}.get(shown, [])))
    if chord.is_rest:
        yield sign(rhythm_name(chord), "rest")
    if chord.grace:
        yield sign(chord.grace, "grace note", "ornament")
    if chord.fermata:
        yield sign("fermata", "articulation")
    if chord.arpeggio:
        yield sign("arpeggio", "articulation", "ornament")
    if chord.tremolo and chord.tremolo_pair != "stop":
        yield sign("tremolo", "ornament")
    if chord.tuplet:
        name = TUPLET_NAMES.get(chord.tuplet.actual, "tuplet")
        yield sign(name, "tuplet", *(() if chord.tuplet.start else ("continued",)))
    if chord.dots and chord.notes:
        yield sign(rhythm_name(chord), "dotted note")
    if chord.cue and chord.notes:
        yield sign("cue note")
    for note in chord.notes:
        if note.accidental:
            yield sign(_ACCIDENTALS.get(note.pitch.alter, "accidental"), "accidental", note=note)
        if note.tie or note.tied:
            yield sign("tie", *(() if note.tie else ("continued",)), note=note)
        if note.fingering:
            yield sign(f"finger {note.fingering}", "fingering", note=note)


def _at_barlines(passage: Passage, index: int) -> Iterator[Occurrence]:
    bars = passage.score.bars
    bar = bars[index]

    def sign(name: str, *tags: str, closing: bool = False) -> Occurrence:
        return Occurrence(name, frozenset(tags), index, bar.length if closing else Fraction(0))

    if bar.repeat_start:
        yield sign("start repeat", "repeat")
    if bar.repeat_times:
        yield sign("end repeat", "repeat", "barline", "double barline", closing=True)
    if bar.endings:
        item = sign(
            f"ending {', '.join(map(str, bar.endings))}", "ending", *(f"{ordinal(n)} ending" for n in bar.endings)
        )
        yield (
            replace(item, tags=item.tags | {"continued"}) if index and bars[index - 1].endings == bar.endings else item
        )
    if bar.barline != "single" and not bar.repeat_times:
        yield sign(f"{bar.barline} barline", f"{bar.barline} barline", "barline", "double barline", closing=True)
    if bar.multi_rest:
        yield sign(f"{bar.multi_rest}-bar rest", "multi-bar rest")


def _of_mark(index: int, mark: Mark) -> Occurrence:
    name, tags = mark.text or mark.kind, {_MARK_TAGS.get(mark.kind, mark.kind)}
    if mark.kind not in ("chord", "rehearsal"):
        name = as_printed(name)
        tags |= _tags_of(as_printed(mark.text))
    if mark.kind == "words" and not tags & {"dynamic", "pace", "tempo", "pedal"} and any(map(str.isalpha, name)):
        tags.add("expression")
    if mark.kind == "chord":
        with suppress(ValueError):
            name = f"{ChordName.parse(mark.text)} ({mark.text})"
    if mark.kind == "tempo":
        name = tempo_name(mark)
        tags |= {"pace"} if index > 1 else set()
    if tags & {"crescendo", "diminuendo"}:
        tags.add("hairpin")
    if mark.kind in ("segno", "coda"):
        tags.add("jump")
    return Occurrence(name, frozenset(tags), index, mark.onset, mark.staff)


@lru_cache(maxsize=1024)
def as_printed(words: str) -> str:
    """A direction whose commonest Italian words have a letter or two misread, as it must have been printed."""

    def mended(found: re.Match[str]) -> str:
        word = found[0].lower()
        close = [] if word in _ITALIAN else get_close_matches(word, _ITALIAN, 1, 0.76)
        if not close or abs(len(close[0]) - len(word)) > 1 or names_a_topic([word]):
            return found[0]
        return close[0].capitalize() if found[0][0].isupper() and close[0] in _ITALIAN[:_TEMPO_WORDS] else close[0]

    return re.sub(r"[^\W\d]{5,}\d?(?!\w)", mended, words[:200]) + words[200:]


def tempo_name(mark: Mark) -> str:
    """As in "Allegro (quarter note = 120)"."""
    if not mark.metronome:
        return mark.text
    rate = f"{length_name(mark.metronome.beat)} note = {mark.metronome.per_minute:g}"
    return f"{mark.text} ({rate})" if mark.text else rate


@lru_cache(maxsize=1024)
def _tags_of(words: str) -> frozenset[str]:
    signs = [term for term in read_terms(words[:200].lower(), terse=True) if term.kind in SIGN_KINDS]
    return frozenset(
        tag
        for term in signs
        for tag in (term.value, term.kind)
        if tag not in ("articulation", "ornament", "accidental")
    )


def _of_span(span: Span, chords: dict[str, Chord]) -> Occurrence:
    name = "octave line" if span.kind == "octave" else span.kind
    last = span.end.bar_index - (
        span.kind != "slur" and not span.end.onset and span.end.bar_index > span.start.bar_index
    )
    tags = frozenset({name, *_SPAN_TAGS.get(span.kind, ())})
    chord = chords.get(span.chords[0]) if span.chords else None
    return Occurrence(name, tags, span.start.bar_index, span.start.onset, span.staff, chord, None, last, span.end)
