"""Reading MEI 3 to 5."""

import re
from collections import defaultdict
from copy import deepcopy
from dataclasses import replace
from fractions import Fraction
from typing import Any

from museagent.formats.draft import ODD_KEY, ZERO, Draft
from museagent.formats.limits import MAX_COPIES, at_most, check_notes
from museagent.formats.mei.names import XML_ID
from museagent.formats.mei.read_controls import Controls
from museagent.formats.mei.read_layer import Layer, children, tuplet_spans, words
from museagent.formats.problems import FormatError
from museagent.formats.tuplets import mark_tuplets
from museagent.formats.words import passes_in
from museagent.formats.xml import Element
from museagent.score import Clef, ClefChange, Key, KeyChange, Meter, Moment, Score
from museagent.score.pitch import key_alter

_SHARED = ("note", "chord", "rest", "beam", "tuplet")  # what one layer may borrow from another by `sameas`


def read_mei(root: Element) -> list[Score]:
    """One score, with its movements end to end."""
    check_notes(sum(1 for _ in root.iter("note", "rest", "space", "chord")))
    _fill_copies(root)
    music = next(
        (found for path in (".//music", ".//incip") if (found := root.find(path + "//measure/..")) is not None), None
    )
    if music is None:
        raise FormatError("it holds no measures of common notation")
    draft = Draft()
    try:
        reader = _Reader(root, draft)
        return [reader.read(next(music.iterancestors("music", "incip")))]
    except (ValueError, ArithmeticError) as error:
        raise FormatError(f"measure {len(draft.bars) or 1} is damaged: {error}") from None
    except RecursionError:
        raise FormatError("its copied elements are nested too deeply") from None


def _fill_copies(root: Element) -> None:
    by_id = {element.get(XML_ID): element for element in root.iter() if element.get(XML_ID)}
    copied = 0
    bare = [
        element for element in root.iterfind(".//*[@sameas]") if element.tag in _SHARED and not element.get("pname")
    ]
    for element in root.findall(".//*[@copyof]") + bare:
        source = by_id.get((element.get("copyof") or element.get("sameas", "")).lstrip("#"))
        if not len(element) and source is not None:
            at_most(MAX_COPIES, copied := copied + sum(1 for _ in source.iter()), "copied elements")
            element.attrib.update({k: v for k, v in source.items() if k != XML_ID and k not in element.attrib})
            element.extend(list(deepcopy(source)))


class _Reader:
    def __init__(self, root: Element, draft: Draft) -> None:
        self.draft = draft
        draft.taken_ids = {element.get(XML_ID, "") for element in root.iter("note", "chord", "rest", "mRest", "space")}
        titles = [" ".join((title.text or "").split()) for title in root.iterfind(".//fileDesc/titleStmt/title")]
        draft.title, draft.credits = next(iter(titles), ""), titles[1:]
        paths = (".//composer", ".//persName[@role='composer']", ".//persName[@role='creator']")
        draft.composer = next((words(name) for path in paths for name in root.iterfind(path)), "")
        self.staves: dict[str, int] = {}
        self.meter: Meter | None = None
        self.defaults: dict[int, dict[str, str]] = defaultdict(dict)  # `dur` and `oct`, by staff
        self.tuplet_spans = tuplet_spans(root)
        self.unspelled: set[str] = set()
        self.sounding = {note.get(XML_ID) for note in root.iter("note") if note.get("oct.ges")}
        self.controls: list[tuple[int, Element]] = []
        self.index = 0

    def read(self, music: Element) -> Score:
        draft = self.draft
        for definition in music.iter("scoreDef"):
            self._add_parts(definition)
        for name in dict.fromkeys(staff.get("n", "1") for staff in music.iter("staff")):
            self.staves[name] = self.staves.get(name) or draft.add_part(1).staves[0]
        self._read_section(music, ())
        del draft.bars[self.index :]
        controls = Controls(draft, self.staves)
        for index, element in self.controls:
            controls.read(index, element)
        self._settle_pitches()
        draft.join_ties()
        return draft.finish()

    def _add_parts(self, group: Element) -> None:
        """Staves under a brace are one part."""
        definitions = [item for item in group.iter("staffDef") if item.get("n", "1") not in self.staves]
        braced = "brace" in (group.get("symbol"), *(symbol.get("symbol") for symbol in group.iterchildren("grpSym")))
        named_apart = len({_label(item) for item in definitions} - {""}) > 1
        if definitions and (group.tag == "staffDef" or (braced and not named_apart and group.find("staffGrp") is None)):
            part = self.draft.add_part(len(definitions), _label(group) or _label(definitions[0]))
            semitones = max(-48, min(48, int(definitions[0].get("trans.semi", "0"))))
            steps = max(-28, min(28, int(definitions[0].get("trans.diat") or round(semitones * 7 / 12))))
            self.draft.parts[-1] = replace(part, transposition=(steps, semitones))
            self.staves |= {item.get("n", "1"): staff for item, staff in zip(definitions, part.staves, strict=True)}
        else:
            for child in group.iterchildren("staffGrp", "staffDef"):
                self._add_parts(child)

    def _read_section(self, parent: Element, endings: tuple[int, ...]) -> None:
        for element in children(parent):
            if element.tag == "measure":
                self._read_measure(element, endings)
            elif element.tag in ("scoreDef", "staffDef"):
                self._read_definition(element)
            elif element.tag in ("sb", "pb") and self.index:
                self.draft.bar(self.index).starts = "page" if element.tag == "pb" else "line"
            elif element.tag == "ending":
                self._read_section(element, passes_in(element.get("n") or element.get("label") or "1"))
            elif element.tag not in ("facsimile", "front", "back", "parts") or parent.find("score") is None:
                self._read_section(element, endings)

    def _read_definition(self, element: Element) -> None:
        for item in element.iter("scoreDef", "staffDef"):
            own = self.staves.get(item.get("n", "1")) if item.tag == "staffDef" else None
            for sign in (item, *item.iterchildren("clef", "keySig", "meterSig"), *item.findall("meterSigGrp/*")[:1]):
                self._read_signs(sign, [own] if own else list(self.staves.values()), ZERO)

    def _read_signs(self, element: Element, staves: list[int], onset: Fraction) -> None:
        """A clef, key or meter, as an element of its own or as a definition's attributes."""
        prefix = {"clef": "clef.", "keySig": "key.", "meterSig": "meter."}.get(element.tag, "")
        given: dict[str, Any] = {prefix + str(name): value for name, value in element.items()}
        bar = self.draft.bar(self.index)
        defaults = {"dur": given.get("dur.default"), "oct": given.get("oct.default") or given.get("octave.default")}
        for staff in staves:
            self.defaults[staff] |= {name: value for name, value in defaults.items() if value}
        if given.get("clef.shape") in ("G", "F", "C"):
            octave = {"8": 1, "15": 2}.get(given.get("clef.dis", ""), 0) * (
                1 if given.get("clef.dis.place") == "above" else -1
            )
            clef = Clef(given["clef.shape"], max(1, min(5, int(given.get("clef.line", 2)))), octave)
            bar.clefs += [ClefChange(staff, onset, clef) for staff in staves]
        if (signature := given.get("key.sig") or given.get("keysig")) or element.tag == "keySig":
            found = re.fullmatch(r"(\d\d?)([sf]?)", signature or "")
            if not found:
                self.draft.warn(ODD_KEY)
            key = Key(min(14, int(found[1])) * (-1 if found[2] == "f" else 1) if found else 0, given.get("key.mode"))
            bar.keys += [KeyChange(staff, onset, key) for staff in staves]
        symbol = given.get("meter.sym") if given.get("meter.sym") in ("common", "cut") else None
        if given.get("meter.count") or symbol:
            usual = "2" if symbol == "cut" else "4"
            beats = sum(map(int, given.get("meter.count", usual).split("+")))
            self.draft.set_meter(self.index, Meter(beats, int(given.get("meter.unit", usual)), symbol))

    def _read_measure(self, measure: Element, endings: tuple[int, ...]) -> None:
        draft, bar = self.draft, self.draft.bar(self.index)
        for element in children(measure):
            if element.tag == "staff":
                self._read_staff(element)
            elif element.tag == "staffDef":
                self._read_definition(element)
            else:
                self.controls.append((self.index, element))
        self.meter = bar.meter = bar.meter or self.meter
        bar.length = max((chord.end for chord in bar.chords), default=ZERO) or (self.meter or Meter(4, 4)).length
        bar.chords = mark_tuplets([c if c.value else replace(c, onset=ZERO, duration=bar.length) for c in bar.chords])
        bar.number = int(found[0]) if (found := re.match(r"\d{1,6}", measure.get("n", ""))) else None
        left, right = measure.get("left"), measure.get("right")
        bar.endings = endings
        bar.repeat_start |= left in ("rptstart", "rptboth")
        bar.repeat_times = 2 * (right in ("rptend", "rptboth"))
        bar.barline = "double" if right == "dbl" else "final" if right == "end" else "single"
        if left in ("rptend", "rptboth") and self.index:
            draft.bars[self.index - 1].repeat_times = 2
        count = max((int(rest.get("num", "1")) for rest in measure.iter("multiRest")), default=1)
        bar.multi_rest = count if count > 1 else 0
        draft.expect_copies(max(0, count - 1) * len(bar.chords))
        for _ in range(count - 1):
            self.index += 1
            later = draft.bar(self.index)
            later.meter, later.length = bar.meter, bar.length
            later.chords = [replace(chord, id=draft.new_id("r")) for chord in bar.chords if chord.is_rest]
        self.index += 1
        draft.bar(self.index).repeat_start = right in ("rptstart", "rptboth")

    def _read_staff(self, element: Element) -> None:
        draft, staff = self.draft, self.staves[element.get("n", "1")]
        part = next(part for part in draft.parts if staff in part.staves)
        staves = {name: number for name, number in self.staves.items() if number in part.staves}
        for definition in element.iterchildren("staffDef"):
            self._read_definition(definition)
        meter = draft.bar(self.index).meter or self.meter or Meter(4, 4)
        layers = [item for item in children(element) if item.tag == "layer"]
        alone = len(layers) == 1
        for at, source in enumerate(layers, 1):
            voice = 4 * part.staves.index(staff) + at
            layer = Layer(
                draft, staves, staff, voice, meter, dict(self.defaults[staff]), self.tuplet_spans, self.unspelled
            )
            layer.read(source, {})
            draft.bar(self.index).chords += layer.chords
            for onset, sign in layer.signs:
                self._read_signs(sign, [staff], onset)
                if sign.tag == "mRpt" and self.index:
                    before = [c for c in draft.bars[self.index - 1].chords if c.staff == staff]
                    repeated = before if alone else [c for c in before if c.voice == voice]
                    draft.bar(self.index).chords += [layer.copy(chord, chord.onset) for chord in repeated]

    def _settle_pitches(self) -> None:
        """Apply octave lines, keys, earlier accidentals and ties to the notes that do not state how they sound."""
        fifths: dict[int, int] = {}
        held: dict[tuple[int, int], int] = {}
        lines = defaultdict(list)  # by bar position
        for span in (span for span in self.draft.spans if span.octaves):
            for index in range(span.start.bar_index, span.end.bar_index + 1):
                lines[index].append(span)
        for index, bar in enumerate(self.draft.bars):
            alters: dict[tuple[int, int], int] = {}
            for at, chord in sorted(enumerate(bar.chords), key=lambda entry: float(entry[1].onset)):
                fifths |= {change.staff: change.key.fifths for change in bar.keys if change.onset <= chord.onset}
                notes = []
                for note in chord.notes:
                    pitch, line = note.pitch, (note.staff, note.pitch.diatonic)
                    if note.id in self.unspelled:
                        usual = alters.get(line, key_alter(fifths.get(note.staff, 0), pitch.step))
                        pitch = replace(pitch, alter=held.get(line, usual))
                    elif note.accidental:
                        alters[line] = pitch.alter
                    held.pop(line, None)
                    held |= {line: pitch.alter} if note.tie else {}
                    for span in lines[index] if note.id not in self.sounding else ():
                        if span.staff == note.staff and span.start <= Moment(index, chord.onset) < span.end:
                            pitch = replace(pitch, octave=pitch.octave + span.octaves)
                    notes.append(note if pitch == note.pitch else replace(note, pitch=pitch))
                bar.chords[at] = chord if tuple(notes) == chord.notes else replace(chord, notes=tuple(notes))
            fifths |= {change.staff: change.key.fifths for change in bar.keys}


def _label(element: Element) -> str:
    return element.get("label") or next((words(label) for label in element.iterchildren("label")), "")
