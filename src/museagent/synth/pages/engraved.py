"""What other programs' pages have in common: their staves, and notes that become labels."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from math import cos, sin, tau

from museagent.synth.pages.drawing import Drawing, Fill, Glyph, Points, Stroke, Symbol, Text, TextStyle, Voicing
from museagent.vocabulary import ATTRIBUTES, GROUPS, TUPLETS, VALUES

# Words that a reader would take for a fingering, a dynamic or the like are left undrawn.
LOOKS_LIKE_A_MARK = re.compile(r"[\d\W_]*|8v?[ab]?\.?|15ma|tr\.?|Ped\.?|[pfmsrz]+\.?")
_THICK_BARLINE = 0.35
_SAME_PLACE = 0.45  # heads of one pitch that are closer than this are merged
_VOICED = ("value", "dots", "beam", "tuplet")


class UnlabelledPage(Exception):
    """A page has something that the vocabulary cannot describe and that cannot be left out."""


@dataclass(frozen=True, slots=True)
class Staff:
    system: Hashable
    left: float
    right: float
    middle: float
    space: float

    def position(self, y: float) -> int:
        return round(2 * (self.middle - y) / self.space)


@dataclass(slots=True)
class Note:
    """A head or rest of one voice."""

    kind: str
    staff: Staff
    x: float
    y: float
    voice: Hashable
    chord: Hashable
    onset: Fraction
    length: Fraction
    value: float
    way: str = "up"
    dots: int = 0
    tuplet: tuple[int, int] | None = (1, 1)
    beam: Hashable = None
    grace: bool = False
    attributes: dict[str, object] = field(default_factory=dict)


def tuplet_of(scale: Fraction) -> tuple[int, int] | None:
    """The vocabulary's tuplet that makes notes `scale` times as long."""
    return next((tuplet for tuplet in TUPLETS if tuplet and Fraction(tuplet[1], tuplet[0]) == scale), None)


def dot(x: float, y: float, radius: float) -> Fill:
    return Fill([(x + radius * cos(tau * step / 10), y + radius * sin(tau * step / 10)) for step in range(10)])


def curve(a: complex, b: complex, c: complex, d: complex) -> Points:
    """Points along a cubic Bézier curve, after its first."""
    count = min(4 + round(abs(d - a) / 2), 14)
    steps = (step / count for step in range(1, count + 1))
    points = ((1 - t) ** 3 * a + 3 * t * (1 - t) ** 2 * b + 3 * t**2 * (1 - t) * c + t**3 * d for t in steps)
    return [(point.real, point.imag) for point in points]


def add_sign(drawing: Drawing, kind: str, glyph: str, x: float, y: float, size: float) -> None:
    drawing.shapes.append(Glyph(glyph, x, y, size, centred=True))
    drawing.symbols.append(Symbol(kind, x, y))


def add_lettered(drawing: Drawing, kind: str, text: str, x: float, y: float, size: float, style: TextStyle) -> None:
    drawing.shapes.append(Text(text, x, y, size, style, "centre", None))
    drawing.symbols.append(Symbol(kind, x, y))


def add_digits(drawing: Drawing, digits: str, x: float, y: float, size: float, style: TextStyle) -> None:
    """A fingering or a tuplet's number, centred, with a label for each digit."""
    for place, digit in enumerate(digits):
        offset = size * 0.9 * (place - (len(digits) - 1) / 2)
        add_lettered(drawing, f"{style}_{digit}", digit, x + offset, y, size, style)


def add_line(drawing: Drawing, strokes: Sequence[Stroke], region: str) -> None:
    """Draw a bracket or dashed line, with a mask along its level strokes."""
    if level := [stroke.points for stroke in strokes if abs(stroke.points[0][1] - stroke.points[-1][1]) < 0.05]:
        xs = [x for points in level for x, _ in points]
        drawing.shapes += strokes
        drawing.add_band(region, min(xs), max(xs), level[0][0][1])


def add_barline(
    drawing: Drawing, staff: Staff, strokes: Sequence[Stroke], dot_xs: Sequence[float], joins: Sequence[Stroke]
) -> None:
    """Label a barline by its strokes and dots. `joins` has at least the strokes between the staves."""
    xs = [stroke.points[0][0] for stroke in strokes]
    x = (min(xs) + max(xs)) / 2
    ends, starts = any(dot_x < x for dot_x in dot_xs), any(dot_x > x for dot_x in dot_xs)
    if dot_xs:
        kind = "repeat_both" if ends and starts else "repeat_end" if ends else "repeat_start"
    elif max(xs) - min(xs) < 0.1:
        kind = "single"
    else:
        kind = "final" if strokes[xs.index(max(xs))].width > _THICK_BARLINE else "double"
    symbol = Symbol(kind, x, staff.middle)
    near = [sorted(y for _, y in join.points) for join in joins if min(xs) - 0.3 < join.points[0][0] < max(xs) + 0.3]
    for name, way in (("link_above", -1), ("link_below", 1)):
        if any(top < staff.middle + way * 2.5 * staff.space < bottom for top, bottom in near):
            symbol.attributes[name] = "line"
    drawing.symbols.append(symbol)


def add_notes(drawing: Drawing, notes: Sequence[Note]) -> None:
    """Label heads and rests, after the barlines. Those of two voices in one place become one symbol.

    Of two notes in one place with stems the same way, the first is the one that counts.
    """
    ordered = sorted(notes, key=lambda note: (round(note.staff.middle), note.onset, not note.grace))
    chords = _numbered(note.chord for note in ordered)
    beams = _numbered(note.beam for note in ordered if note.beam)
    moments = _numbered((note.staff.system, note.onset) for note in ordered)
    barlines = [symbol for symbol in drawing.symbols if symbol.kind in GROUPS["barline"]]
    previous = _previous_chords([note for note in ordered if not note.grace], barlines)
    places_in_beam = _places_in_beams(notes)
    symbols: dict[Hashable, list[Symbol]] = defaultdict(list)
    for note in ordered:
        position = note.staff.position(note.y)
        if position not in ATTRIBUTES["position"] or note.value not in VALUES or note.dots > 3:
            raise UnlabelledPage(f"a {note.kind} of value {note.value} at position {position}")
        near = symbols[note.kind, note.staff, position]
        symbol = next((symbol for symbol in near if abs(symbol.x - note.x) < _SAME_PLACE), None)
        if symbol is None:
            moment = 0 if note.grace else moments[note.staff.system, note.onset]
            symbol = Symbol(note.kind, note.x, note.y, {"position": position}, moment)
            near.append(symbol)
            drawing.symbols.append(symbol)
        symbol.attributes |= note.attributes
        if note.way not in symbol.voicings:
            place = places_in_beam.get(note.chord)
            before = chords.get(previous.get(note.chord), 0)
            symbol.voicings[note.way] = Voicing(chords[note.chord], before, beams.get(note.beam, 0) if place else 0)
            for name, value in zip(_VOICED, (note.value, note.dots, place, note.tuplet), strict=True):
                if value != ATTRIBUTES[f"{name}_{note.way}"][0]:
                    symbol.attributes[f"{name}_{note.way}"] = value


def _numbered(keys: Iterable[Hashable]) -> dict[Hashable, int]:
    return {key: number for number, key in enumerate(dict.fromkeys(keys), 1)}


def _places_in_beams(notes: Sequence[Note]) -> dict[Hashable, str]:
    beams: dict[Hashable, dict[Hashable, None]] = defaultdict(dict)
    for note in sorted(notes, key=lambda note: (note.onset, not note.grace, note.x)):
        if note.beam:
            beams[note.beam][note.chord] = None
    return {
        chord: "begin" if index == 0 else "end" if index == len(chords) - 1 else "continue"
        for chords in beams.values()
        for index, chord in enumerate(chords)
    }


def _previous_chords(notes: Sequence[Note], barlines: Sequence[Symbol]) -> dict[Hashable, Hashable]:
    """The chord that ends where each begins: of its own voice, or else of one that stops there on its staff."""
    chords = list({note.chord: note for note in reversed(notes)}.values())[::-1]
    ending: dict[Hashable, list[Note]] = defaultdict(list)
    for note in chords:
        ending[note.staff.system, note.onset + note.length].append(note)
    bars = {
        staff: [line.x for line in barlines if abs(line.y - staff.middle) < 1] for staff in {n.staff for n in chords}
    }
    previous: dict[Hashable, Hashable] = {}
    taken: set[Hashable] = set()
    for same_voice, same_way in ((True, False), (False, True), (False, False)):
        for note in chords:
            for before in () if note.chord in previous else ending[note.staff.system, note.onset]:
                fits = before.voice == note.voice if same_voice else before.staff == note.staff
                if not fits or before.chord in taken or before is note or (same_way and before.way != note.way):
                    continue
                if not any(before.x < x < note.x for x in bars[note.staff]):
                    previous[note.chord] = before.chord
                    taken.add(before.chord)
                    break
    return previous
