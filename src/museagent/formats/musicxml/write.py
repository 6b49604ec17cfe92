"""Writing MusicXML 3.1, which old and new programs both read."""

import io
import math
import zipfile
from collections.abc import Sequence
from fractions import Fraction

from lxml import etree

from museagent.formats.lanes import LANES_PER_STAFF, LaidBar, Lane, is_filler, lay_out
from museagent.formats.musicxml.names import SOFTWARE
from museagent.formats.musicxml.write_marks import SpanEnd, add_doubts, add_mark, add_span_end, span_ends
from museagent.formats.musicxml.write_notes import add_chord, beam_marks
from museagent.formats.xml import Element, add
from museagent.score import Bar, ClefChange, Key, KeyChange, Mark, Part, Score
from museagent.score.accidentals import with_accidentals

_DOCTYPE = (
    '<!DOCTYPE score-partwise PUBLIC "-//Recordare//DTD MusicXML 3.1 Partwise//EN" '
    '"http://www.musicxml.org/dtds/partwise.dtd">'
)
_CONTAINER = """<?xml version="1.0" encoding="UTF-8"?>
<container><rootfiles><rootfile full-path="score.musicxml"/></rootfiles></container>
"""

Event = Mark | SpanEnd | ClefChange | KeyChange


def musicxml_bytes(score: Score) -> bytes:
    score = with_accidentals(score)
    root = etree.Element("score-partwise", version="3.1")
    _add_heading(root, score)
    part_list = add(root, "part-list")
    writer = _Writer(score)
    for number, part in enumerate(score.parts, 1):
        entry = add(part_list, "score-part", id=f"P{number}")
        add(entry, "part-name", part.name)
        instrument = part.name or ("Piano" if len(part.staves) > 1 else "")
        add(add(entry, "score-instrument", id=f"P{number}-I1"), "instrument-name", instrument)
        element = add(root, "part", id=f"P{number}")
        for index in range(len(score.bars)):
            writer.add_measure(element, part, index)
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, doctype=_DOCTYPE, pretty_print=True)


def mxl_bytes(score: Score) -> bytes:
    members = {
        "mimetype": b"application/vnd.recordare.musicxml",
        "META-INF/container.xml": _CONTAINER.encode(),
        "score.musicxml": musicxml_bytes(score),
    }
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in members.items():
            archive.writestr(
                zipfile.ZipInfo(name), data, zipfile.ZIP_STORED if name == "mimetype" else zipfile.ZIP_DEFLATED
            )
    return buffer.getvalue()


def _add_heading(root: Element, score: Score) -> None:
    if score.title:
        add(add(root, "work"), "work-title", score.title)
    identification = add(root, "identification")
    if score.composer:
        add(identification, "creator", score.composer, type="composer")
    add(add(identification, "encoding"), "software", SOFTWARE)
    if score.credits:
        miscellaneous = add(identification, "miscellaneous")
        for line in score.credits:
            add(miscellaneous, "miscellaneous-field", line, name="credit")


class _Writer:
    def __init__(self, score: Score) -> None:
        self.score = score
        self.laid = lay_out(score)
        self.directions, self.reaches = span_ends(score)
        times = {chord.duration for laid in self.laid for lane in laid.lanes for chord in lane.chords}
        signs = [(*bar.marks, *bar.clefs, *bar.keys) for bar in score.bars] + list(self.directions.values())
        times |= {sign.onset for group in signs for sign in group}  # type: ignore[attr-defined]
        self.divisions = math.lcm(*(time.denominator for time in times))

    def add_measure(self, parent: Element, part: Part, index: int) -> None:
        laid, bars = self.laid[index], self.score.bars
        bar, before, after = laid.bar, bars[index - 1] if index else None, next(iter(bars[index + 1 : index + 2]), None)
        measure = add(parent, "measure", number=bar.number)
        if before and before.number == bar.number:
            measure.attrib.update({"number": f"X{index}", "implicit": "yes"})
        elif bar.number == 0:
            measure.set("implicit", "yes")
        if bar.starts and index:
            add(measure, "print", **{"new_page" if bar.starts == "page" else "new_system": "yes"})
        _add_left_barline(measure, bar, before)
        self._add_opening_attributes(measure, part, bar, before)
        if bar.doubts and part == self.score.parts[0]:
            add_doubts(measure, bar.doubts)
        lanes = [lane for lane in laid.lanes if lane.staff in part.staves]
        now = Fraction(0)
        for lane in lanes:
            self._move(measure, -now)
            now = self._add_lane(measure, part, lane, self._events(index, lane, laid))
        self._move(measure, laid.length - now)
        _add_right_barline(measure, bar, after)

    def _events(self, index: int, lane: Lane, laid: LaidBar) -> list[Event]:
        """What goes between the notes of a staff's first lane, in order."""
        if lane.layer > 1:
            return []
        bar = laid.bar
        changes: list[ClefChange | KeyChange] = [*bar.clefs, *bar.keys]
        events: list[Event] = [change for change in changes if change.staff == lane.staff and change.onset]
        events += self.directions.get((index, lane.staff), [])
        events += [mark for mark in bar.marks if mark.staff == lane.staff]
        return sorted(events, key=lambda event: event.onset)

    def _add_lane(self, measure: Element, part: Part, lane: Lane, events: list[Event]) -> Fraction:
        """Returns the time reached."""
        position = part.staves.index(lane.staff)
        voice = LANES_PER_STAFF * position + lane.layer
        voice += 100 * (position + 1) if lane.layer > LANES_PER_STAFF else 0
        beams = beam_marks(lane.chords)
        now = Fraction(0)
        for at, chord in enumerate(lane.chords):
            if lane.layer > 1 and is_filler(chord) and not chord.tuplet:
                continue
            self._move(measure, chord.onset - now)
            while events and (events[0].onset < chord.end or events[0].onset == chord.onset):
                self._add_event(measure, part, lane.staff, events.pop(0), chord.onset)
            add_chord(
                measure,
                chord,
                divisions=self.divisions,
                voice=voice,
                staves=part.staves,
                beams=beams.get(at, ()),
                reaches=self.reaches.get(chord.id, ()),
            )
            now = chord.end
        for event in events:
            self._add_event(measure, part, lane.staff, event, now, at_end=True)
        return now

    def _add_event(
        self, measure: Element, part: Part, staff: int, event: Event, now: Fraction, *, at_end: bool = False
    ) -> None:
        number = part.staves.index(staff) + 1 if len(part.staves) > 1 else None
        ahead = Fraction(0) if at_end else max(Fraction(0), event.onset - now)
        if isinstance(event, Mark):
            add_mark(measure, event, ahead * self.divisions, number)
        elif isinstance(event, SpanEnd):
            add_span_end(measure, event, ahead * self.divisions, number)
        else:
            self._move(measure, ahead)
            attributes = add(measure, "attributes")
            _add_clef(attributes, event, number) if isinstance(event, ClefChange) else _add_key(
                attributes, event.key, number
            )
            self._move(measure, -ahead)

    def _move(self, measure: Element, time: Fraction) -> None:
        if time:
            add(add(measure, "forward" if time > 0 else "backup"), "duration", abs(time) * self.divisions)

    def _add_opening_attributes(self, measure: Element, part: Part, bar: Bar, before: Bar | None) -> None:
        attributes = add(measure, "attributes")
        numbers = {staff: at if len(part.staves) > 1 else None for at, staff in enumerate(part.staves, 1)}
        if not before:
            add(attributes, "divisions", self.divisions)
        keys = {change.staff: change.key for change in bar.keys if change.staff in numbers and not change.onset}
        if len(keys) == len(numbers) and len(set(keys.values())) == 1:
            _add_key(attributes, keys[part.staves[0]], None)
        else:
            for staff, key in keys.items():
                _add_key(attributes, key, numbers[staff])
        if bar.meter and (not before or bar.meter != before.meter):
            time = add(attributes, "time", symbol=bar.meter.symbol)
            add(time, "beats", bar.meter.beats)
            add(time, "beat-type", bar.meter.unit)
        elif before and before.meter and not bar.meter:
            add(add(attributes, "time"), "senza-misura")
        if not before and len(part.staves) > 1:
            add(attributes, "staves", len(part.staves))
        for change in bar.clefs:
            if change.staff in numbers and not change.onset:
                _add_clef(attributes, change, numbers[change.staff])
        if not before and any(part.transposition):
            _add_transposition(attributes, part.transposition)
        if bar.multi_rest > 1:
            add(add(attributes, "measure-style"), "multiple-rest", bar.multi_rest)
        if not len(attributes):
            measure.remove(attributes)


def _add_key(attributes: Element, key: Key, staff: int | None) -> None:
    element = add(attributes, "key", number=staff)
    add(element, "fifths", key.fifths)
    if key.mode:
        add(element, "mode", key.mode)


def _add_clef(attributes: Element, change: ClefChange, staff: int | None) -> None:
    element = add(attributes, "clef", number=staff)
    add(element, "sign", change.clef.sign)
    add(element, "line", change.clef.line)
    if change.clef.octave:
        add(element, "clef-octave-change", change.clef.octave)


def _add_transposition(attributes: Element, interval: Sequence[int]) -> None:
    octaves = int(interval[0] / 7)
    element = add(attributes, "transpose")
    add(element, "diatonic", interval[0] - 7 * octaves)
    add(element, "chromatic", interval[1] - 12 * octaves)
    if octaves:
        add(element, "octave-change", octaves)


def _add_left_barline(measure: Element, bar: Bar, before: Bar | None) -> None:
    opens = bar.endings and (not before or before.endings != bar.endings or before.repeat_times)
    if not (opens or bar.repeat_start):
        return
    barline = add(measure, "barline", location="left")
    add(barline, "bar-style", "heavy-light" if bar.repeat_start else "regular")
    if opens:
        add(barline, "ending", number=", ".join(map(str, bar.endings)), type="start")
    if bar.repeat_start:
        add(barline, "repeat", direction="forward")


def _add_right_barline(measure: Element, bar: Bar, after: Bar | None) -> None:
    closes = bar.endings and (not after or after.endings != bar.endings or bar.repeat_times)
    if not (closes or bar.repeat_times or bar.barline != "single"):
        return
    barline = add(measure, "barline", location="right")
    styles = {"single": "regular", "double": "light-light", "final": "light-heavy"}
    add(barline, "bar-style", styles["final" if bar.repeat_times else bar.barline])
    if closes:
        add(
            barline,
            "ending",
            number=", ".join(map(str, bar.endings)),
            type="stop" if bar.repeat_times else "discontinue",
        )
    if bar.repeat_times:
        add(barline, "repeat", direction="backward", times=bar.repeat_times if bar.repeat_times > 2 else None)
