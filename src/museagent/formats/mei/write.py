"""Writing MEI 5, which is also what the engraver is given."""

from collections import defaultdict
from fractions import Fraction
from itertools import pairwise

from lxml import etree

from museagent.formats.lanes import LaidBar, lay_out
from museagent.formats.mei.names import BEAT_GLYPHS, DOT_GLYPH, NAMESPACE, ORNAMENTS, XML_ID
from museagent.formats.mei.write_layer import DURS, add_clef, add_layer, element_id, signature
from museagent.formats.spans import end_chords
from museagent.formats.values import plain_value
from museagent.formats.xml import Element, add, xml_id
from museagent.score import Bar, Chord, ClefChange, KeyChange, Mark, Meter, Moment, Note, Score, Span
from museagent.score.accidentals import with_accidentals


def bar_id(index: int) -> str:
    """The id of the bar at a position of `Score.bars`, in MEI and SVG."""
    return f"bar-{index}"


def mei_bytes(score: Score) -> bytes:
    score = with_accidentals(score)
    root = etree.Element("mei", xmlns=NAMESPACE, meiversion="5.1")
    description = add(add(root, "meiHead"), "fileDesc")
    statement = add(description, "titleStmt")
    add(statement, "title", score.title)
    for line in score.credits:
        add(statement, "title", line, type="subordinate")
    if score.composer:
        add(statement, "composer", score.composer)
    add(description, "pubStmt")
    _Writer(score).add_score(add(add(add(add(root, "music"), "body"), "mdiv"), "score"))
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True)


class _Writer:
    def __init__(self, score: Score) -> None:
        self.score = score
        self.laid = lay_out(score)
        self.spans: dict[int, list[Span]] = defaultdict(list)
        self.octave_lines: dict[tuple[int, int], list[Span]] = defaultdict(list)
        for span in score.spans:
            self.spans[span.start.bar_index].append(span)
            for index in range(span.start.bar_index, span.end.bar_index + 1) if span.octaves else ():
                self.octave_lines[index, span.staff].append(span)
        self.pedal_ups: dict[int, list[Span]] = defaultdict(list)
        for span in score.spans:
            self.pedal_ups[span.end.bar_index] += [span] if span.kind == "pedal" else []

    def add_score(self, parent: Element) -> None:
        self._add_definition(parent)
        section = container = add(parent, "section")
        for index, (before, bar) in enumerate(pairwise([None, *self.score.bars])):
            assert bar
            if not before or bar.endings != before.endings or before.repeat_times:
                container = add(section, "ending", **_ending(bar)) if bar.endings else section
            if before and bar.starts:
                add(container, "pb" if bar.starts == "page" else "sb")
            if before:
                self._add_changes(container, bar, before)
            self._add_measure(container, index)

    def _add_definition(self, parent: Element) -> None:
        score, first = self.score, self.score.bars[0]
        definition = add(parent, "scoreDef")
        if score.title or score.composer:
            head = add(definition, "pgHead", func="first")
            add(head, "rend", score.title, halign="center", valign="top", fontsize="x-large")
            add(head, "rend", score.composer, halign="right", valign="bottom")
        system = add(definition, "staffGrp")
        for part in score.parts:
            group = add(system, "staffGrp", symbol="brace", **{"bar.thru": "true"}) if len(part.staves) > 1 else system
            if part.name and len(part.staves) > 1:
                add(group, "label", part.name)
            for staff in part.staves:
                shift = dict(zip(("trans.diat", "trans.semi"), part.transposition, strict=True))
                element = add(group, "staffDef", n=staff, lines=5, **(shift if any(part.transposition) else {}))
                if part.name and len(part.staves) == 1:
                    add(element, "label", part.name)
                for clef in [c.clef for c in first.clefs if c.staff == staff and not c.onset][-1:]:
                    add_clef(element, clef)
                for key in [c.key for c in first.keys if c.staff == staff and not c.onset][-1:]:
                    add(element, "keySig", sig=signature(key.fifths), mode=key.mode)
                if first.meter:
                    _add_meter(element, first.meter)

    def _add_changes(self, parent: Element, bar: Bar, before: Bar) -> None:
        keys = {change.staff: change.key for change in bar.keys if not change.onset}
        meter = bar.meter if bar.meter != before.meter else None
        if not keys and not meter:
            return
        definition = add(parent, "scoreDef")
        alike = len(keys) == len(self.score.staves) and len(set(keys.values())) == 1
        if alike:
            add(definition, "keySig", sig=signature(keys[1].fifths), mode=keys[1].mode)
        if meter:
            _add_meter(definition, meter)
        if keys and not alike:
            group = add(definition, "staffGrp")
            for staff, key in keys.items():
                add(add(group, "staffDef", n=staff), "keySig", sig=signature(key.fifths), mode=key.mode)

    def _add_measure(self, parent: Element, index: int) -> None:
        laid = self.laid[index]
        bar = laid.bar
        measure = add(
            parent,
            "measure",
            n=bar.number,
            left="rptstart" if bar.repeat_start else None,
            right="rptend" if bar.repeat_times else {"double": "dbl", "final": "end"}.get(bar.barline),
            metcon="false" if not bar.meter or laid.length != bar.meter.length else None,
        )
        measure.set(XML_ID, bar_id(index))

        def shift(staff: int, onset: Fraction) -> int:
            lines = self.octave_lines.get((index, staff), ())
            return next((line.octaves for line in lines if line.start <= Moment(index, onset) < line.end), 0)

        for lane in laid.lanes:
            staff = add(measure, "staff", n=lane.staff) if lane.layer == 1 else measure[-1]
            add_layer(staff, lane, self._layer_changes(index, lane.staff) if lane.layer == 1 else [], shift)
        for chord in bar.chords:
            _add_chord_signs(measure, chord)
        self._add_ties(measure, index)
        for mark in bar.marks:
            _add_mark(measure, mark, _stamp(laid, mark.onset))
        for span in self.pedal_ups.get(index, ()):
            add(measure, "pedal", dir="up", staff=self._lowest(span), tstamp=_stamp(laid, span.end.onset, early=True))
        for span in self.spans.get(index, ()):
            self._add_span(measure, span)
        if bar.doubts:
            doubt = add(measure, "dir", type="doubt", label="; ".join(bar.doubts), staff=1, place="above", tstamp=0.5)
            add(doubt, "rend", "?", color="#C05000", fontstyle="normal")

    def _layer_changes(self, index: int, staff: int) -> list[ClefChange | KeyChange]:
        """Changes within the bar, and the clef that opens the next, which is printed before the barline."""
        bar = self.score.bars[index]
        within: list[ClefChange | KeyChange] = [*bar.clefs, *bar.keys]
        opening = [c for later in self.score.bars[index + 1 : index + 2] for c in later.clefs if not c.onset]
        changes = [change for change in within if change.onset]
        changes += [ClefChange(change.staff, self.laid[index].length, change.clef) for change in opening]
        return [change for change in changes if change.staff == staff]

    def _add_ties(self, measure: Element, index: int) -> None:
        bars = self.score.bars
        for chord in bars[index].chords:
            for note in (note for note in chord.notes if note.tie):
                staves = self.score.part_of(chord.staff).staves
                later = [other for other in bars[index].chords if other.onset >= chord.end and other is not chord]
                later += bars[index + 1].chords if index + 1 < len(bars) else ()
                end = _held_note(note, chord, [other for other in later if other.staff in staves])
                if end:
                    add(measure, "tie", startid=f"#{xml_id(note.id)}", endid=f"#{xml_id(end.id)}")
                else:
                    add(
                        measure,
                        "lv",
                        startid=f"#{xml_id(note.id)}",
                        tstamp2=f"0m+{_stamp(self.laid[index], chord.end)}",
                    )

    def _lowest(self, span: Span) -> int:
        return self.score.part_of(span.staff).staves[-1]

    def _add_span(self, measure: Element, span: Span) -> None:
        start, end = span.start, min(span.end, Moment(len(self.laid) - 1, self.laid[-1].length))
        stamp = _stamp(self.laid[start.bar_index], start.onset)
        if span.kind == "pedal":
            add(measure, "pedal", dir="down", staff=self._lowest(span), tstamp=stamp)
        elif span.kind in ("crescendo", "diminuendo") and end > start:
            until = f"{end.bar_index - start.bar_index}m+{_stamp(self.laid[end.bar_index], end.onset)}"
            form = "cres" if span.kind == "crescendo" else "dim"
            add(measure, "hairpin", form=form, staff=span.staff, place="below", tstamp=stamp, tstamp2=until)
        elif span.kind in ("slur", "octave", "trill") and (chords := end_chords(self.score, span)):
            ends = {"startid": f"#{element_id(chords[0])}", "endid": f"#{element_id(chords[1])}"}
            if span.kind == "octave":
                ends |= {"dis": str(7 * abs(span.octaves) + 1), "dis.place": "above" if span.octaves > 0 else "below"}
            elif span.kind == "trill":
                for plain in measure.findall(f"trill[@startid='{ends['startid']}']"):
                    measure.remove(plain)
                ends["extender"] = "true"
            add(measure, span.kind, staff=span.staff, **ends)


def _held_note(note: Note, chord: Chord, later: list[Chord]) -> Note | None:
    candidates = [
        (other, end) for other in later for end in other.notes if end.tied and end.pitch.midi == note.pitch.midi
    ]
    touching = [pair for pair in candidates if pair[0].onset == candidates[0][0].onset]
    return next((end for other, end in touching if other.voice == chord.voice), touching[0][1] if touching else None)


def _ending(bar: Bar) -> dict[str, str]:
    return {"n": ",".join(map(str, bar.endings)), "label": ", ".join(map(str, bar.endings)) + "."}


def _add_meter(parent: Element, meter: Meter) -> None:
    add(parent, "meterSig", count=meter.beats, unit=meter.unit, sym=meter.symbol)


def _stamp(laid: LaidBar, onset: Fraction, *, early: bool = False) -> str:
    """MEI's time within a bar: beats of the meter's unit, from 1."""
    unit = laid.bar.meter.unit if laid.bar.meter else 4
    return f"{float(min(onset, laid.length)) * unit / 4 + 1 - 0.001 * early:.4f}".rstrip("0").rstrip(".")


def _add_chord_signs(measure: Element, chord: Chord) -> None:
    if chord.hidden:
        return
    start = f"#{element_id(chord)}"
    for name in (name for name in chord.ornaments if name in ORNAMENTS):
        tag, form = ORNAMENTS[name]
        add(
            measure,
            tag,
            form=form,
            delayed="true" if name.startswith("delayed") else None,
            staff=chord.staff,
            startid=start,
        )
    if chord.fermata:
        add(measure, "fermata", staff=chord.staff, startid=start)
    if chord.arpeggio and chord.notes:
        add(measure, "arpeg", staff=chord.staff, startid=start)
    for note in chord.notes:
        if note.fingering:
            add(measure, "fing", note.fingering, staff=note.staff, startid=f"#{xml_id(note.id)}")


def _add_mark(measure: Element, mark: Mark, stamp: str) -> None:
    where = {"staff": mark.staff, "place": "above" if mark.above else "below", "tstamp": stamp}
    if mark.kind in ("segno", "coda"):
        add(measure, "repeatMark", func=mark.kind, **where)
    elif mark.kind != "tempo":
        tag = {"dynamic": "dynam", "chord": "harm", "rehearsal": "reh"}.get(mark.kind, "dir")
        add(measure, tag, mark.text, **where)
    else:
        speed = mark.metronome
        tempo = add(measure, "tempo", mark.text, **where, **{"midi.bpm": speed and f"{speed.quarters_per_minute:g}"})
        if speed and speed.printed and (beat := plain_value(speed.beat)) and beat[0] in BEAT_GLYPHS:
            tempo.attrib.update({"mm": f"{speed.per_minute:g}", "mm.unit": DURS[beat[0]], "mm.dots": str(beat[1])})
            tempo.text = f"{tempo.text} " if mark.text else ""
            note = add(tempo, "rend", BEAT_GLYPHS[beat[0]] + DOT_GLYPH * beat[1], **{"glyph.auth": "smufl"})
            note.tail = f" = {speed.per_minute:g}"
