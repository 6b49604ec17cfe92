"""MEI's control events: the marks, spans and signs that point at notes or beats."""

import re
from dataclasses import replace
from fractions import Fraction
from typing import Any

from museagent.formats.draft import ZERO, Draft
from museagent.formats.mei.names import BEAT_GLYPHS, DOT_GLYPH, VALUES
from museagent.formats.mei.read_layer import words
from museagent.formats.words import jump_in, words_mark
from museagent.formats.xml import Element
from museagent.score import Chord, Mark, Metronome, Moment, Span
from museagent.score.notes import dotted

_TEXT_KINDS: dict[str, Any] = {"dynam": "dynamic", "harm": "chord", "reh": "rehearsal"}
_ORNAMENTS = {
    "trill": "trill-mark",
    "mordent": "mordent",
    "mordentupper": "inverted-mordent",
    "mordentinv": "inverted-mordent",
    "turn": "turn",
    "turninv": "inverted-turn",
    "turnlower": "inverted-turn",
}
_PAUSES = {"breath": "breath-mark", "caesura": "caesura"}
_JUMPS = {"daCapo": "D.C.", "dalSegno": "D.S.", "fine": "Fine"}
_GLYPHS = str.maketrans(
    {BEAT_GLYPHS[Fraction(1)]: "♩", BEAT_GLYPHS[Fraction(1, 2)]: "♪", BEAT_GLYPHS[Fraction(2)]: "half", DOT_GLYPH: "."}
)


class Controls:
    """Applies control events to a draft whose notes are all there, and whose bars each have their meter."""

    def __init__(self, draft: Draft, staves: dict[str, int]) -> None:
        self.draft, self.staves = draft, staves
        self.places = {
            name: (index, at)
            for index, bar in enumerate(draft.bars)
            for at, chord in enumerate(bar.chords)
            for name in chord.ids
        }

    def read(self, index: int, element: Element) -> None:
        tag, draft = element.tag, self.draft
        target = element.get("startid") or element.get("plist", "").partition(" ")[0]
        staff = self.staves.get(element.get("staff", "").partition(" ")[0], 1)
        start, first = self._find(target, index, element.get("tstamp", "1"), staff)
        staff = first.staff if first and not element.get("staff") else staff
        end, last = self._find(element.get("endid", ""), index, element.get("tstamp2", ""), staff)
        if tag in ("tie", "lv"):
            self._change_note(target, tie=True)
            self._change_note(element.get("endid", ""), tied=True)
        elif tag == "fing":
            self._change_note(target, fingering=words(element))
        elif first and tag in ("fermata", "arpeg"):
            self._change(first.id, **{"fermata" if tag == "fermata" else "arpeggio": True})
        elif first and tag in _ORNAMENTS:
            name = _ORNAMENTS.get(tag + element.get("form", ""), _ORNAMENTS[tag])
            name = f"delayed-{name}" if tag == "turn" and element.get("delayed") == "true" else name
            self._change(first.id, ornaments=(*first.ornaments, name))
        elif first and tag in _PAUSES:
            self._change(first.id, articulations=(*first.articulations, _PAUSES[tag]))
        elif tag == "pedal" and element.get("func", "sustain") != "sustain":
            return
        elif tag == "pedal" and element.get("dir") == "up":
            draft.close_span(("pedal", staff), start)
        elif tag == "pedal":
            draft.open_span(("pedal", staff), "pedal", staff, start)
        elif element.get("type") == "doubt":
            draft.bars[index].doubts += element.get("label", "").split("; ")
        elif mark := _mark(element, start.onset, staff):
            draft.bars[start.bar_index].marks.append(mark)
        if tag in ("slur", "phrase") and first and last and start <= end and first.id != last.id:
            draft.spans.append(Span("slur", staff, start, end, (first.id, last.id)))
        elif tag == "hairpin" and start < end:
            draft.spans.append(Span("crescendo" if element.get("form") == "cres" else "diminuendo", staff, start, end))
        elif tag in ("octave", "trill") and start <= end and (element.get("endid") or element.get("tstamp2")):
            octaves = {"8": 1, "15": 2, "22": 3}.get(element.get("dis", ""), 0)
            octaves *= -1 if element.get("dis.place") == "below" else 1
            end = replace(end, onset=last.end) if last else end
            draft.spans.append(Span("octave" if octaves else "trill", staff, start, end, octaves=octaves))

    def _find(self, reference: str, index: int, stamp: str, staff: int) -> tuple[Moment, Chord | None]:
        bars = self.draft.bars
        if place := self.places.get(reference.lstrip("#")):
            chord = bars[place[0]].chords[place[1]]
            return Moment(place[0], chord.onset), chord
        if not (found := re.fullmatch(r"(?:(\d{1,5})m *\+ *)?(\d{1,4}(?:\.\d*)?)", stamp.strip())):
            return Moment(index, ZERO), None
        index = min(index + int(found[1] or 0), len(bars) - 1)
        unit = meter.unit if (meter := bars[index].meter) else 4
        onset = min(bars[index].length, max(ZERO, (Fraction(found[2]) - 1) * 4 / unit).limit_denominator(96))
        near = (c for c in bars[index].chords if c.staff == staff and abs(c.onset - onset) < 0.02 and not c.grace)
        there = next(near, None)
        return Moment(index, there.onset if there else onset), there

    def _change(self, name: str, **fields: Any) -> None:
        index, at = self.places[name]
        self.draft.bars[index].chords[at] = replace(self.draft.bars[index].chords[at], **fields)

    def _change_note(self, reference: str, **fields: Any) -> None:
        if place := self.places.get(name := reference.lstrip("#")):
            chord = self.draft.bars[place[0]].chords[place[1]]
            self._change(
                name, notes=tuple(replace(n, **fields) if name in (n.id, chord.id) else n for n in chord.notes)
            )


def _mark(element: Element, onset: Fraction, staff: int) -> Mark | None:
    tag, text = element.tag, words(element).translate(_GLYPHS)
    above = element.get("place", "below" if tag == "dynam" else "above") == "above"
    function: Any = element.get("func")
    if tag == "repeatMark" and function in ("segno", "coda"):
        return Mark(function, onset, staff)
    if tag == "repeatMark" and function in _JUMPS and not jump_in(text):
        return Mark("jump", onset, staff, _JUMPS[function])
    if tag in _TEXT_KINDS and text:
        return Mark(_TEXT_KINDS[tag], onset, staff, text, above)
    if tag == "tempo":
        speed = None
        if 0 < float(element.get("mm") or 0) < 10_000:
            beat = dotted(
                VALUES.get(element.get("mm.unit", "4"), Fraction(1)), max(0, min(3, int(element.get("mm.dots", "0"))))
            )
            speed = Metronome(beat, float(element.get("mm", "")))
        elif 0 < float(element.get("midi.bpm") or 0) < 10_000:
            speed = Metronome(Fraction(1), float(element.get("midi.bpm", "")), printed=False)
        return replace(words_mark(text, onset, staff, metronome=speed), kind="tempo") if text or speed else None
    return words_mark(text, onset, staff, above=above) if text and tag in ("dir", "repeatMark") else None
