"""MusicXML's <note> elements as chords."""

import re
from fractions import Fraction
from functools import lru_cache
from typing import Any

from museagent.formats.draft import MICROTONES, PERCUSSION, Draft
from museagent.formats.musicxml.names import ARTICULATIONS, BOWINGS, ORNAMENTS, VALUES
from museagent.formats.values import MAX_DOTS
from museagent.formats.xml import Element
from museagent.score import Lyric, Pitch, Tuplet
from museagent.score.notes import dotted

Fields = dict[str, Any]  # keyword arguments of a `Chord`

_BEAMS = ("begin", "continue", "end")


class NoteElement:
    """One <note>, read in a single pass over its children."""

    __slots__ = (
        "accidental", "fields", "fingering", "in_chord", "notations", "pitch", "staff", "ticks", "tie", "tied", "voice",
        "whole_bar",
    )  # fmt: skip

    def __init__(self, element: Element, draft: Draft) -> None:
        self.pitch: Pitch | None = None
        self.ticks: int | Fraction = 0
        self.staff = 1
        self.voice: str | None = None
        self.fingering: str | None = None
        self.in_chord = self.tie = self.tied = self.accidental = self.whole_bar = False
        self.notations: list[Element] = []  # those that reach beyond the note: slurs, trill lines, dynamics
        self.fields: Fields = {"hidden": True} if element.get("print-object") == "no" else {}
        fields = self.fields
        for child in element:
            tag = child.tag
            if tag == "pitch":
                self.pitch, rounded = _pitch(*[item.text for item in child])
                if rounded:
                    draft.warn(MICROTONES)
            elif tag == "duration":
                self.ticks = parse_ticks(child.text)
            elif tag == "voice":
                self.voice = child.text
            elif tag == "type":
                fields["value"] = VALUES.get((child.text or "").strip())
                if child.get("size") == "cue" and "grace" not in fields:
                    fields["cue"] = True
            elif tag == "stem":
                fields["stem"] = text if (text := child.text) in ("up", "down") else None
            elif tag == "staff":
                self.staff = int(child.text or 1)
            elif tag == "beam":
                if child.get("number", "1") == "1" and child.text in _BEAMS:
                    fields["beam"] = child.text
            elif tag == "chord":
                self.in_chord = True
            elif tag == "notations":
                self._read_notations(child)
            elif tag == "accidental":
                self.accidental = True
            elif tag == "rest":
                self.whole_bar = child.get("measure") == "yes"
            elif tag == "dot":
                fields["dots"] = min(MAX_DOTS, fields.get("dots", 0) + 1)
            elif tag == "tie":
                self._read_tie(child)
            elif tag == "time-modification":
                actual, normal = int(child.findtext("actual-notes") or 1), int(child.findtext("normal-notes") or 1)
                if actual != normal and min(actual, normal) > 0:
                    fields["tuplet"] = Tuplet(actual, normal)
            elif tag == "lyric":
                fields["lyrics"] = fields.get("lyrics", ()) + _lyrics(child)
            elif tag == "grace":
                fields["grace"] = "acciaccatura" if child.get("slash") == "yes" else "appoggiatura"
            elif tag == "cue":
                fields["cue"] = True
            elif tag == "unpitched":
                draft.warn(PERCUSSION)
                fields["hidden"] = True

    def written_duration(self) -> Fraction | None:
        if not (value := self.fields.get("value")):
            return None
        tuplet = self.fields.get("tuplet") or Tuplet(1, 1)
        return _scaled(value, self.fields.get("dots", 0), tuplet.actual, tuplet.normal)

    def _read_tie(self, element: Element) -> None:
        kind = element.get("type")
        self.tie |= kind in ("start", "continue")
        self.tied |= kind in ("stop", "continue")

    def _read_notations(self, notations: Element) -> None:
        fields = self.fields
        for item in notations:
            tag = item.tag
            if tag in ("slur", "dynamics"):
                self.notations.append(item)
            elif tag == "tied":
                self._read_tie(item)
            elif tag == "tuplet" and (old := fields.get("tuplet")):
                kind = item.get("type")
                fields["tuplet"] = Tuplet(
                    old.actual, old.normal, old.start or kind == "start", old.stop or kind == "stop"
                )
            elif tag == "fermata":
                fields["fermata"] = True
            elif tag == "arpeggiate":
                fields["arpeggio"] = True
            elif tag in ("articulations", "technical", "ornaments"):
                for sign in item:
                    self._read_sign(sign)

    def _read_sign(self, sign: Element) -> None:
        fields, tag = self.fields, sign.tag
        if tag in ARTICULATIONS or tag in BOWINGS:
            fields["articulations"] = (*fields.get("articulations", ()), tag)
        elif tag in ORNAMENTS:
            fields["ornaments"] = (*fields.get("ornaments", ()), tag)
        elif tag == "fingering" and (text := " ".join((sign.text or "").split())):
            self.fingering = f"{self.fingering} {text}" if self.fingering else text
        elif tag == "wavy-line":
            self.notations.append(sign)
        elif tag == "tremolo":
            fields["tremolo"] = min(8, int((sign.text or "").strip() or 3)) or 3
            if (kind := sign.get("type")) in ("start", "stop"):
                fields["tremolo_pair"] = kind


@lru_cache(maxsize=4096)
def parse_ticks(text: str | None) -> int | Fraction:
    """A decimal number of divisions."""
    number = Fraction(float(text or 0)).limit_denominator(10**6)
    return number.numerator if number.denominator == 1 else number


@lru_cache(maxsize=1024)
def _scaled(value: Fraction, dots: int, actual: int, normal: int) -> Fraction:
    return dotted(value, dots) * normal / actual


@lru_cache(maxsize=1024)
def _pitch(*texts: str | None) -> tuple[Pitch, bool]:
    """The pitch from the texts of step, alter (if any) and octave, and whether it had to be rounded."""
    step, *middle, octave = [(text or "").strip() for text in texts]
    alter = float(middle[0] or 0) if middle else 0.0
    if step.upper() not in tuple("ABCDEFG") or not 0 <= int(octave) <= 9 or not abs(alter) <= 3:
        raise ValueError(f"{step}{octave} is not a pitch")
    return Pitch(step.upper(), int(octave), round(alter)), alter != round(alter)


def _lyrics(element: Element) -> tuple[Lyric, ...]:
    pieces = element.iterchildren("text", "elision")
    text = "".join("‿" if item.tag == "elision" else item.text or "" for item in pieces).strip()
    verse = re.search(r"\d{1,3}$", element.get("number", ""))
    kinds = [item.text for item in element.iterchildren("syllabic")] or [""]  # one for each side of an elision
    continues, goes_on = kinds[0] in ("middle", "end"), kinds[-1] in ("begin", "middle")
    syllabic: Any = ("single", "begin", "end", "middle")[2 * continues + goes_on]
    return (Lyric(text, max(1, int(verse[0])) if verse else 1, syllabic),) if text else ()
