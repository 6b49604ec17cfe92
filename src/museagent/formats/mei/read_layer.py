"""The notes of an MEI measure."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

from museagent.formats.draft import MICROTONES, ZERO, Draft
from museagent.formats.mei.names import ALTERS, ARTICULATIONS, SYLLABLES, VALUES, XML_ID
from museagent.formats.values import MAX_DOTS
from museagent.formats.xml import Element
from museagent.score import Chord, Lyric, Meter, Note, Pitch, Tuplet
from museagent.score.notes import dotted

_CHOICES = ("app", "choice", "subst")
_UNREAD = ("del", "annot")
_MAX_NESTING = 4  # tuplet spans over one note

TupletSpan = tuple[str, int, int]  # the last id and the ratio


def children(element: Element) -> Iterator[Element]:
    """What an element holds, with one reading of each editorial choice."""
    for child in element:
        if child.tag in _CHOICES:
            preferred = [option for option in child if option.tag in ("lem", "corr", "reg", "add", "expan")]
            yield from (found for option in (preferred or list(child))[:1] for found in children(option))
        elif child.tag not in _UNREAD:
            yield child


def setting(element: Element, name: str, holder: str) -> str | None:
    """An attribute, given on the element or on a child such as <accid>."""
    return element.get(name) or next((found for child in element.iter(holder) if (found := child.get(name))), None)


@dataclass(slots=True)
class Layer:
    """Reads one <layer>. A note whose accidental is not stated goes into `unspelled`, for the key and bar to settle."""

    draft: Draft
    staves: dict[str, int]
    staff: int
    voice: int
    meter: Meter
    defaults: dict[str, str]  # `dur` and `oct`: the definitions', and then the last note's
    tuplet_spans: dict[str, list[TupletSpan]]  # by first id
    unspelled: set[str]
    now: Fraction = ZERO
    chords: list[Chord] = field(default_factory=list)
    signs: list[tuple[Fraction, Element]] = field(default_factory=list)  # clefs, keys, meters and repeats of a bar
    spanned: list[TupletSpan] = field(default_factory=list)  # those that have begun and not ended

    def read(self, parent: Element, inherited: dict[str, Any]) -> None:
        for element in children(parent):
            tag, first = element.tag, len(self.chords)
            if tag in ("note", "chord", "rest", "space", "mRest", "mSpace", "multiRest", "tabGrp"):
                self._read_event(element, inherited)
            elif tag in ("clef", "keySig", "meterSig", "mRpt"):
                self.signs.append((self.now, element))
            elif tag == "tuplet":
                self.read(element, inherited | {"tuplet": _nested(inherited.get("tuplet"), *_ratio(element))})
            elif tag == "graceGrp":
                self.read(element, inherited | {"grace": element.get("grace", "acc")})
            elif tag in ("bTrem", "fTrem"):
                unit = VALUES.get(element.get("unitdur", "32"), Fraction(1, 8))
                self.read(element, inherited | {tag: unit.denominator.bit_length() - 1})
                for at, end in (
                    zip(range(first, len(self.chords)), ("start", "stop"), strict=False) if tag == "fTrem" else ()
                ):
                    self.chords[at] = replace(self.chords[at], tremolo_pair=end)  # type: ignore[arg-type]
            elif tag == "beatRpt":
                self._repeat(Fraction(element.get("beatdef", "")[:8] or 0) * 4 / self.meter.unit or self.meter.beat)
            elif tag == "halfmRpt":
                self._repeat(self.meter.length / 2)
            elif tag in ("mRpt2", "multiRpt"):
                self.draft.warn("signs that repeat several bars are left out")
            else:
                self.read(element, inherited)
                if tag == "beam":
                    self._beam(first)

    def copy(self, chord: Chord, onset: Fraction) -> Chord:
        self.draft.expect_copies(len(chord.notes) or 1)
        notes = tuple(replace(note, id=self.draft.new_id("n")) for note in chord.notes)
        self.unspelled |= {new.id for old, new in zip(chord.notes, notes, strict=True) if old.id in self.unspelled}
        return replace(chord, id=self.draft.new_id("c"), onset=onset, notes=notes)

    def _repeat(self, length: Fraction) -> None:
        if length <= 0:
            raise ValueError("a repeated beat has no length")
        first = bisect_left(self.chords, self.now - length, key=lambda chord: chord.onset)
        self.chords += [self.copy(chord, chord.onset + length) for chord in self.chords[first:]]
        self.now += length

    def _beam(self, first: int) -> None:
        members = range(first, len(self.chords))
        main = [at for at in members if not self.chords[at].grace] or list(members)
        for at in main if len(main) > 1 else ():
            beam: Any = "begin" if at == main[0] else "end" if at == main[-1] else "continue"
            self.chords[at] = replace(self.chords[at], beam=beam)

    def _read_event(self, element: Element, inherited: dict[str, Any]) -> None:
        """Notes of different lengths on one stem become a chord each, and the layer goes on after the shortest."""
        heads = [element] if element.tag == "note" else list(_heads(element))
        tuplet = self._tuplet([item.get(XML_ID, "") for item in (element, *heads)], inherited.get("tuplet"))
        dur = self.defaults["dur"] = setting(element, "dur", "note") or self.defaults.get("dur", "4")
        dots = element.get("dots") or str(len(element.findall("dot")))
        groups: dict[tuple[str, str], list[Element]] = {} if heads else {(dur, dots): []}
        for head in heads:
            own_dots = head.get("dots") or (dots if head.get("dur", dur) == dur else "0")
            groups.setdefault((head.get("dur", dur), own_dots), []).append(head)
        chords = [self._chord(element, group, *rhythm, tuplet, inherited) for rhythm, group in groups.items()]
        self.chords += [chords[0], *(replace(chord, lyrics=()) for chord in chords[1:])]
        self.now += chords[0].duration if element.get("dur") else min(chord.duration for chord in chords)

    def _chord(
        self,
        element: Element,
        heads: list[Element],
        dur: str,
        dots_text: str,
        tuplet: Tuplet | None,
        inherited: dict[str, Any],
    ) -> Chord:
        if dur not in VALUES:
            raise ValueError(f"the duration {dur} is not in common notation")
        tag, value, dots = element.tag, VALUES[dur], max(0, min(MAX_DOTS, int(dots_text)))
        grace = setting(element, "grace", "note") or inherited.get("grace")
        duration = dotted(value, dots) * (Fraction(tuplet.normal, tuplet.actual) if tuplet else 1)
        duration = ZERO if grace or tag[0] == "m" else duration / 2 if "fTrem" in inherited else duration
        staff = self.staves.get(element.get("staff", ""), self.staff)
        notes = tuple(note for head in heads if (note := self._note(head, staff, element.get("tie", ""))))
        strokes = inherited.get("bTrem") or inherited.get("fTrem")
        stem: Any = element.get("stem.dir")
        artics = " ".join(item.get("artic", "") for item in element.iter(tag, "artic")).replace("-", " ").split()
        return Chord(
            self.draft.new_id("c" if notes else "r", None if tag == "note" else element.get(XML_ID)),
            self.now,
            duration,
            staff,
            self.voice,
            notes,
            value=None if tag[0] == "m" else value,
            dots=0 if tag[0] == "m" else dots,
            tuplet=None if tag[0] == "m" or grace else tuplet,
            grace=("acciaccatura" if grace == "unacc" else "appoggiatura") if grace else None,
            cue=element.get("cue") == "true",
            hidden=tag in ("space", "mSpace") or element.get("visible") == "false" or bool(heads and not notes),
            stem=stem if stem in ("up", "down") else None,
            articulations=tuple(dict.fromkeys(ARTICULATIONS[name] for name in artics if name in ARTICULATIONS)),
            fermata=bool(element.get("fermata")),
            tremolo=max(1, strokes - value.denominator.bit_length() + 1) if strokes else 0,
            lyrics=tuple(_lyrics(element)),
        )

    def _tuplet(self, ids: list[str], enclosing: Tuplet | None) -> Tuplet | None:
        """An event's ratio: that of the <tuplet> around it, or else the product of the spans over it."""
        self.spanned += dict.fromkeys(span for name in ids for span in self.tuplet_spans.get(name, ()))
        tuplet = None
        for _, actual, normal in self.spanned[-_MAX_NESTING:]:
            tuplet = _nested(tuplet, actual, normal)
        self.spanned = [span for span in self.spanned[-_MAX_NESTING:] if span[0] not in ids]
        return enclosing or tuplet

    def _note(self, head: Element, staff: int, chord_tie: str) -> Note | None:
        if (step := (head.get("pname") or head.get("pname.ges", "")).upper()) not in tuple("ABCDEFG"):
            self.draft.warn("tablature is left out" if head.get("tab.fret") else "notes with no pitch are left out")
            return None
        if not (written := head.get("oct") or self.defaults.get("oct") or head.get("oct.ges")):
            self.draft.warn("some notes state no octave, and are put in that of middle C")
        self.defaults["oct"] = written or "4"
        octave = head.get("oct.ges") or self.defaults["oct"]
        printed, sounding = setting(head, "accid", "accid"), setting(head, "accid.ges", "accid")
        name = self.draft.new_id("n", head.get(XML_ID))
        if not (sign := sounding or printed):
            self.unspelled.add(name)
        elif sign not in ALTERS:
            self.draft.warn(MICROTONES)
        if not 0 <= int(octave) <= 9:
            raise ValueError(f"{step}{octave} is not a pitch")
        pitch = Pitch(step, int(octave), ALTERS.get(sign or "n", ALTERS.get((sign or "n")[0], 0)))
        tie = head.get("tie", chord_tie)
        staff = self.staves.get(head.get("staff", ""), staff)
        return Note(name, pitch, staff, "i" in tie or "m" in tie, "t" in tie or "m" in tie, bool(printed))


def _heads(parent: Element) -> Iterator[Element]:
    for child in children(parent):
        yield from [child] if child.tag == "note" else _heads(child)


def _ratio(element: Element) -> tuple[int, int]:
    actual = max(1, int(element.get("num", "3")))
    usual = 3 if actual in (2, 4) else 1 << actual.bit_length() - 1
    return actual, max(1, int(element.get("numbase") or usual))


def tuplet_spans(root: Element) -> dict[str, list[TupletSpan]]:
    spans: dict[str, list[TupletSpan]] = {}
    for span in root.iterfind(".//tupletSpan[@endid]"):
        spans.setdefault(span.get("startid", "#?")[1:], []).append((span.get("endid", "#")[1:], *_ratio(span)))
    return spans


def _nested(outer: Tuplet | None, actual: int, normal: int) -> Tuplet:
    return Tuplet(outer.actual * actual, outer.normal * normal) if outer else Tuplet(actual, normal)


def _lyrics(element: Element) -> Iterator[Lyric]:
    for syllable in element.iter("syl"):
        verse = next((verse.get("n", "") for verse in syllable.iterancestors("verse")), "")
        position: Any = SYLLABLES.get(syllable.get("wordpos", ""), "single")
        if text := words(syllable):
            yield Lyric(text, max(1, int(verse[:2])) if verse.isdecimal() else 1, position)


def words(element: Element) -> str:
    return " ".join("".join(map(str, element.itertext())).split())
