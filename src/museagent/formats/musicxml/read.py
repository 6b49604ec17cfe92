"""Reading MusicXML."""

import re
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from typing import Any

from museagent.formats.draft import ODD_KEY, TABLATURE, ZERO, Draft
from museagent.formats.limits import check_notes
from museagent.formats.musicxml.names import SOFTWARE
from museagent.formats.musicxml.read_marks import chord_symbol, dynamics, read_direction, read_heading, read_sound
from museagent.formats.musicxml.read_notes import Fields, NoteElement, parse_ticks
from museagent.formats.problems import FormatError
from museagent.formats.values import written_value
from museagent.formats.words import passes_in
from museagent.formats.xml import Element
from museagent.score import TREBLE, Chord, Clef, ClefChange, Key, KeyChange, Mark, Meter, Moment, Note, Score, Tuplet

_CLEF_LINES = {"G": 2, "F": 4, "C": 3}
_LEFT_OUT = {"figured-bass": "figured bass is left out"}


def read_musicxml(root: Element) -> Score:
    if root.tag == "opus":
        raise FormatError("it is a MusicXML opus, which only lists scores; give one of those")
    if root.tag not in ("score-partwise", "score-timewise"):
        raise FormatError("it is XML, but not a MusicXML or MEI score")
    check_notes(sum(1 for _ in root.iter("note")))
    draft = Draft()
    draft.taken_ids = {str(own) for own in root.xpath("*/*/note/@id")}  # type: ignore[union-attr]
    draft.trust_numbers = root.findtext("identification/encoding/software") == SOFTWARE
    read_heading(root, draft)
    names = {item.get("id"): item.findtext("part-name") or "" for item in root.iterfind("part-list/score-part")}
    listed = {part_id: position for position, part_id in enumerate(names)}
    for part_id, measures in sorted(_parts(root), key=lambda part: listed.get(part[0], len(listed))):
        named = {item.text or "" for _, content in measures for item in content.iter("staves", "staff")}
        staves = [int(text[:4]) for text in map(str.strip, named) if text.isdecimal()]
        draft.add_part(max([1, *staves]), names.get(part_id, ""))
        reader = _PartReader(draft)
        for index, (measure, content) in enumerate(measures):
            try:
                reader.read_measure(index, measure, content)
            except (ValueError, ArithmeticError) as error:
                raise FormatError(f"measure {measure.get('number', index + 1)} is damaged: {error}") from None
    return draft.finish()


def _parts(root: Element) -> list[tuple[str | None, list[tuple[Element, Element]]]]:
    """Each part's id and measures; a measure comes with the element that holds its music."""
    if root.tag == "score-partwise":
        return [(part.get("id"), [(m, m) for m in part.iterchildren("measure")]) for part in root.iterchildren("part")]
    parts: dict[str | None, list[tuple[Element, Element]]] = {}
    for measure in root.iterchildren("measure"):
        for part in measure.iterchildren("part"):
            parts.setdefault(part.get("id"), []).append((measure, part))
    return list(parts.items())


@lru_cache(maxsize=16384)
def _quarters(ticks: int | Fraction, divisions: int | Fraction) -> Fraction:
    return Fraction(ticks, divisions)


class _PartReader:
    """Reads the measures of the draft's last part, in order."""

    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.part = len(draft.parts) - 1
        self.staves = draft.parts[-1].staves
        self.divisions: int | Fraction = 1
        self.endings: tuple[int, ...] = ()
        self.voice_names: dict[str, int] = {}
        self.repeat_follows = False

    def read_measure(self, index: int, measure: Element, content: Element) -> None:
        self.index, self.bar = index, self.draft.bar(index)
        self.ticks: int | Fraction = 0
        self.furthest: int | Fraction = 0
        self.exact: dict[int | Fraction, Fraction] = {}  # true times, where a tuplet's durations are rounded
        self.voice_ends: dict[int, tuple[int | Fraction, int]] = {}
        self.group: list[tuple[Element, NoteElement]] = []
        self.group_ticks: int | Fraction = 0
        self.ending_stops = False
        self.bar.repeat_start |= self.repeat_follows
        self.repeat_follows = False
        if self.bar.number is None:
            self._read_number(measure)
        for item in content:
            tag = item.tag
            if tag == "note":
                self._read_note(item)
            elif tag in ("backup", "forward"):
                ticks = parse_ticks(item.findtext("duration"))
                self._move(ticks if tag == "forward" else -ticks)
            elif tag == "direction":
                read_direction(item, self.draft, Moment(index, self._offset_now(item)), self._staff(item), self.part)
            elif tag == "attributes":
                self._read_attributes(item)
            elif tag == "barline":
                self._read_barline(item)
            elif tag == "print" and "yes" in (item.get("new-page"), item.get("new-system")):
                self.bar.starts = "page" if item.get("new-page") == "yes" else "line"
            elif tag == "harmony" and (text := chord_symbol(item)):
                self.bar.marks.append(Mark("chord", self._offset_now(item), self._staff(item), text))
            elif tag == "sound":
                self._open_repeat(item.get("forward-repeat") == "yes")
                read_sound(item, self.bar.marks, self._time(self.ticks), self.staves[0])
            elif tag in _LEFT_OUT:
                self.draft.warn(_LEFT_OUT[tag])
        self._flush()
        self.bar.length = max(self.bar.length, self._time(self.furthest))
        self.bar.endings = self.bar.endings or self.endings
        if self.ending_stops or self.bar.repeat_times:
            self.endings = ()

    def _read_number(self, measure: Element) -> None:
        if found := re.match(r"\s*(\d{1,6})", measure.get("text") or measure.get("number", "")):
            self.bar.number = int(found[1])
        elif self.index and measure.get("implicit") == "yes":
            self.bar.number = self.draft.bars[self.index - 1].number

    def _time(self, ticks: int | Fraction) -> Fraction:
        return self.exact[ticks] if ticks in self.exact else _quarters(ticks, self.divisions)

    def _move(self, ticks: int | Fraction) -> None:
        self.ticks += ticks
        if self.ticks < 0 or (self.exact and ticks < 0 and self.ticks * 48 < self.divisions):
            self.ticks = 0
        if self.ticks > self.furthest:
            self.furthest = self.ticks

    def _offset_now(self, element: Element) -> Fraction:
        if offset := element.findtext("offset"):
            return self._time(max(0, self.ticks + parse_ticks(offset)))
        return self._time(self.ticks)

    def _staff(self, element: Element) -> int:
        return self._staff_number(int(element.findtext("staff") or 1))

    def _staff_number(self, within_part: int) -> int:
        return self.staves[within_part - 1 if 0 < within_part <= len(self.staves) else -1]

    def _read_note(self, element: Element) -> None:
        note = NoteElement(element, self.draft)
        if note.ticks < 0:
            raise ValueError("a duration is negative")
        if not (note.in_chord and self.group):
            self._flush()
            self.group_ticks = self.ticks
            if "grace" not in note.fields:
                if not note.ticks and (written := note.written_duration()):
                    note.ticks = written * self.divisions
                self._move(note.ticks)
                if self.exact or "tuplet" in note.fields:
                    self._note_exact_end(note)
        self.group.append((element, note))

    def _duration(self, note: NoteElement) -> Fraction:
        if "grace" in note.fields:
            return ZERO
        duration = _quarters(note.ticks, self.divisions)
        if "tuplet" in note.fields and (written := note.written_duration()) and written != duration:
            error = abs(written - duration)
            if (written * self.divisions).denominator > 1 and error * self.divisions < 2 and error * 8 < written:
                return written
        return duration

    def _note_exact_end(self, note: NoteElement) -> None:
        end = self._time(self.group_ticks) + self._duration(note)
        if end != _quarters(self.ticks, self.divisions):
            self.exact[self.ticks] = end

    def _flush(self) -> None:
        """Turn the notes on one stem into a chord, or into several if they differ in length or visibility."""
        group, self.group = self.group, []
        if len(group) == 1:
            self._add_chord(group)
        elif group:
            kinds: dict[tuple[int | Fraction, bool], list[tuple[Element, NoteElement]]] = {}
            for element, note in group:
                note.voice, note.ticks = group[0][1].voice, note.ticks or group[0][1].ticks
                kinds.setdefault((note.ticks, "hidden" in note.fields), []).append((element, note))
            for members in kinds.values():
                self._add_chord(members)

    def _add_chord(self, group: Sequence[tuple[Element, NoteElement]]) -> None:
        draft, first = self.draft, group[0][1]
        notes = tuple(
            [
                Note(
                    draft.new_id("n", element.get("id")),
                    note.pitch,
                    self._staff_number(note.staff),
                    note.tie,
                    note.tied,
                    note.accidental,
                    note.fingering,
                )
                for element, note in group
                if note.pitch
            ]
        )
        onset, duration, staff = self._time(self.group_ticks), self._duration(first), self._staff_number(first.staff)
        fields = first.fields
        for _, other in group[1:]:
            _merge(fields, other.fields)
        if "tremolo_pair" in fields and (tuplet := fields.get("tuplet")) and tuplet.actual % 2 == 0:
            halved = replace(tuplet, actual=tuplet.actual // 2)
            fields["tuplet"] = halved if halved.actual != halved.normal else None
        if first.whole_bar:
            fields.update(value=None, dots=0)
        elif not fields.get("value") and (notes or self.group_ticks):
            fields["value"], fields["dots"], fields["tuplet"] = written_value(duration, fields.get("tuplet"))
        chord_id = draft.new_id("c") if notes else draft.new_id("r", group[0][0].get("id"))
        self.bar.chords.append(Chord(chord_id, onset, duration, staff, self._voice(first), notes, **fields))
        for _, note in group:
            if note.notations:
                self._read_reaching(note.notations, self.bar.chords[-1])

    def _voice(self, note: NoteElement) -> int:
        """The voice's number. Some programs number each staff's voices from 1, so one that is busy is moved up."""
        name = note.voice or "1"
        if name not in self.voice_names:
            digits = name.strip().isdecimal() and 0 < int(name) < 1000
            self.voice_names[name] = int(name) if digits else max(self.voice_names.values(), default=0) + 1
        voice = self.voice_names[name]
        if note.in_chord:
            return voice
        end, staff = self.voice_ends.get(voice, (0, 0))
        if end > self.group_ticks and staff != note.staff:
            return voice + 4 * max(1, note.staff - 1)
        self.voice_ends[voice] = (self.group_ticks + note.ticks, note.staff)
        return voice

    def _read_reaching(self, notations: list[Element], chord: Chord) -> None:
        moment = Moment(self.index, chord.onset)
        for item in sorted(notations, key=lambda item: (item.tag, item.get("type")) != ("slur", "stop")):
            key, kind = (self.part, item.tag, item.get("number", "1")), item.get("type")
            if item.tag == "dynamics":
                self.bar.marks += dynamics(item, chord.onset, chord.staff, above=item.get("placement") == "above")
            elif item.tag == "slur" and kind == "start":
                self.draft.open_span(key, "slur", chord.staff, moment, chord=chord.id)
            elif item.tag == "slur" and kind == "stop":
                self.draft.close_span(key, moment, chord=chord.id)
            elif kind == "start":
                self.draft.open_span(key, "trill", chord.staff, moment)
            elif kind == "stop":
                self.draft.close_span(key, Moment(self.index, chord.end))

    def _read_attributes(self, attributes: Element) -> None:
        now = self._time(self.ticks)
        for item in attributes:
            tag, number = item.tag, item.get("number")
            if tag == "divisions":
                self._set_divisions(parse_ticks(item.text))
            elif tag == "clef" and item.get("additional") != "yes":
                self.bar.clefs.append(ClefChange(self._staff_number(int(number or 1)), now, self._clef(item)))
            elif tag == "key":
                if item.find("key-step") is not None:
                    self.draft.warn(ODD_KEY)
                mode = (item.findtext("mode") or "").strip()
                key = Key(max(-14, min(14, int(item.findtext("fifths") or 0))), None if mode in ("", "none") else mode)
                staves = [self._staff_number(int(number))] if number else self.staves
                self.bar.keys += [KeyChange(staff, now, key) for staff in staves]
            elif tag == "time" and (meter := _meter(item)):
                self.draft.set_meter(self.index, meter)
            elif tag == "time":
                self.bar.unmetered = True
            elif tag == "transpose":
                self._read_transposition(item)
            elif tag == "measure-style":
                self.bar.multi_rest = int(item.findtext("multiple-rest") or self.bar.multi_rest)

    def _set_divisions(self, divisions: int | Fraction) -> None:
        if divisions <= 0:
            raise ValueError("divisions must be positive")
        if self.furthest:
            self._flush()
            scale = Fraction(divisions, self.divisions)
            self.ticks, self.furthest, self.exact, self.voice_ends = self.ticks * scale, self.furthest * scale, {}, {}
        self.divisions = divisions

    def _clef(self, element: Element) -> Clef:
        sign: Any = (element.findtext("sign") or "").strip()
        if sign == "TAB":
            self.draft.warn(TABLATURE)
        if sign not in _CLEF_LINES:
            return TREBLE
        line = max(1, min(5, int(element.findtext("line") or _CLEF_LINES[sign])))
        return Clef(sign, line, max(-3, min(3, int(element.findtext("clef-octave-change") or 0))))

    def _read_transposition(self, element: Element) -> None:
        semitones = round(float(element.findtext("chromatic") or 0))
        steps = int(element.findtext("diatonic") or round(semitones * 7 / 12))
        octaves = int(element.findtext("octave-change") or 0)
        part, interval = self.draft.parts[self.part], (steps + 7 * octaves, semitones + 12 * octaves)
        if abs(interval[0]) > 35 or abs(interval[1]) > 60:
            raise ValueError("the transposition is too wide")
        if self.index == 0:
            self.draft.parts[self.part] = replace(part, transposition=interval)
        elif interval != part.transposition:
            self.draft.warn("a part changes its transposition; the first is used throughout")

    def _open_repeat(self, opens: bool) -> None:
        """Start a repeat with this bar or, if its notes have begun, with the next."""
        self.repeat_follows |= opens and self.furthest > 0
        self.bar.repeat_start |= opens and not self.furthest

    def _read_barline(self, barline: Element) -> None:
        bar, repeat, ending = self.bar, barline.find("repeat"), barline.find("ending")
        location = barline.get("location", "right")
        if repeat is not None and repeat.get("direction") == "forward":
            self._open_repeat(location == "right")
            bar.repeat_start |= location != "right"
        elif repeat is not None:
            closed = self.draft.bars[self.index - 1] if location == "left" and self.index else bar
            closed.repeat_times = max(2, int(repeat.get("times") or 2))
        elif location == "right" and (style := barline.findtext("bar-style")) in ("light-light", "light-heavy"):
            bar.barline = "double" if style == "light-light" else "final"
        if ending is not None and ending.get("type") == "start":
            self.endings = passes_in(ending.get("number", "")) or passes_in(ending.text or "") or (1,)
        elif ending is not None:
            self.ending_stops = True
        for sign in barline.iterchildren("segno", "coda"):
            bar.marks.append(Mark("segno" if sign.tag == "segno" else "coda", self._time(self.ticks), self.staves[0]))


def _merge(fields: Fields, other: Fields) -> None:
    for name, value in other.items():
        if name in ("articulations", "ornaments", "lyrics"):
            fields[name] = tuple(dict.fromkeys(fields.get(name, ()) + value))
        elif name == "tuplet" and (old := fields.get(name)):
            fields[name] = Tuplet(old.actual, old.normal, old.start or value.start, old.stop or value.stop)
        elif name != "cue":
            fields.setdefault(name, value)


def _meter(time: Element) -> Meter | None:
    """Additive and mixed meters become their sum."""
    pairs = [
        (sum(int(count) for count in (beats.text or "").split("+")), int(unit.text or 4))
        for beats, unit in zip(time.iterchildren("beats"), time.iterchildren("beat-type"), strict=False)
    ]
    if not pairs:
        return None
    unit = max(unit for _, unit in pairs)
    symbol: Any = time.get("symbol")
    return Meter(
        sum(beats * unit // own for beats, own in pairs), unit, symbol if symbol in ("common", "cut") else None
    )
