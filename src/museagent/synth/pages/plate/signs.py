"""Draws and labels clefs, keys, meters, barlines and braces."""

from itertools import accumulate

from museagent.synth.pages.drawing import Glyph, Stroke
from museagent.synth.pages.plate.notes import ACCIDENTALS
from museagent.synth.pages.plate.sketch import CLEF_GLYPHS, Measure, SketchClef
from museagent.synth.pages.plate.system import System

# Strokes from left to right: thin, thick, or a pair of dots.
_BARLINES = {
    "single": ("|",),
    "double": ("||",),
    "final": ("|I", "|I", "II"),
    "repeat_start": ("I|:", "I|:", "I|:", "||:"),
    "repeat_end": (":|I", ":|I", ":|I", ":||"),
    "repeat_both": (":|I|:", ":II:", ":||:", ":|I|:"),
}
_SHARPS, _FLATS = (4, 1, 5, 2, -1, 3, 0), (0, 3, -1, 2, -2, 1, -3)


def draw_clef(system: System, staff: int, clef: SketchClef, x: float, size: float = 1.0) -> None:
    kind, position = clef
    y = system.y(staff, position)
    system.add(Glyph(CLEF_GLYPHS[kind], x, y, size))
    system.label(kind, x + 1.3 * size, y, position=position)
    system.occupy(staff, x, x + 2.6 * size, y - (4 if "G" in kind else 1) * size, y + 2.5 * size)


def draw_key(system: System, clefs: dict[int, SketchClef], fifths: int, cancelled: int, x: float) -> float:
    """Returns the width used."""
    signs = [(0, p) for p in (_SHARPS if cancelled > 0 else _FLATS)[: abs(cancelled)]]
    signs += [(1, p) for p in _SHARPS[: max(fifths, 0)]] + [(-1, p) for p in _FLATS[: max(-fifths, 0)]]
    for staff, (kind, line) in clefs.items():
        shift = (line + {"G": 2, "F": 3, "C": 6}[kind[5]] + 3) % 7 - 3
        for index, (alter, position) in enumerate(signs):
            position += shift - 7 * (position + shift > 5)
            left, y = x + index * system.style.key_step, system.y(staff, position)
            system.add(Glyph("accidental" + ACCIDENTALS[alter], left, y))
            system.label("key_" + ACCIDENTALS[alter].lower(), left + 0.45, y, position=position)
    return len(signs) * system.style.key_step + 0.5 * bool(signs)


def _number(system: System, staff: int, digits: str, x: float, position: int) -> None:
    for index, digit in enumerate(digits):
        centre = x + 1.55 * (index - (len(digits) - 1) / 2)
        y = system.middles[staff] - position / 2
        system.sign(f"time_{digit}", f"timeSig{digit}", centre, y, position=position)


def meter_width(meter: tuple[str, ...]) -> float:
    return 0 if not meter else 2.4 if len(meter) == 1 else 0.8 + 1.6 * max(map(len, meter))


def draw_meter(system: System, meter: tuple[str, ...], x: float) -> float:
    centre = x + meter_width(meter) / 2
    for staff, middle in enumerate(system.middles):
        if len(meter) == 1:
            system.sign(
                f"time_{meter[0]}", "timeSigCommon" if meter[0] == "common" else "timeSigCutCommon", centre, middle
            )
        elif meter:
            _number(system, staff, meter[0], centre, 2)
            _number(system, staff, meter[1], centre, -2)
    return meter_width(meter)


def draw_silence(system: System, measure: Measure, left: float, right: float) -> None:
    """A multi-bar rest, or the sign for repeating a bar."""
    x = (left + right) / 2
    for staff, y in enumerate(system.middles):
        if measure.repeats_last:
            system.sign("bar_repeat", "repeat1Bar", x, y)
        elif measure.multi_rest:
            system.add(Stroke([(left + 1.5, y), (right - 1.5, y)], 0.8))
            system.add(*(Stroke([(end, y - 1), (end, y + 1)], 0.14) for end in (left + 1.5, right - 1.5)))
            system.label("multi_rest", x, y)
            _number(system, staff, str(measure.multi_rest), x, 7)


def _part_ends(parts: list[int]) -> set[int]:
    return {end - 1 for end in accumulate(parts)}


def barline_width(kind: str) -> float:
    return {"single": 0.0, "double": 0.6, "final": 0.9, "repeat_both": 2.9}.get(kind, 1.7)


def draw_barline(system: System, kind: str, left: float, parts: list[int]) -> None:
    style, middles = system.style, system.middles
    strokes = system.rng.choice(_BARLINES[kind])
    gap = system.rng.uniform(0.8, 1.25) * barline_width(kind) / max(len(strokes) - 1, 1)
    xs = [left + index * gap for index in range(len(strokes))]
    lines = [x for x, stroke in zip(xs, strokes, strict=True) if stroke != ":"]
    ends = {len(middles) - 1} if style.barlines_across_parts else _part_ends(parts)
    through = [style.barlines_through and staff not in ends for staff in range(len(middles))]
    dots = (-1.5, -0.5, 0.5, 1.5) if system.rng.random() < 0.08 else (-0.5, 0.5)
    for staff, y in enumerate(middles):
        bottom = middles[staff + 1] - 2 if through[staff] else y + 2
        for x, stroke in zip(xs, strokes, strict=True):
            if stroke == ":":
                for dy in dots:
                    system.dot(x, y + dy, style.dot + 0.03)
            else:
                system.add(
                    Stroke(
                        [(x, y - 2), (x, bottom)], style.barline if stroke == "|" else style.thick_barline, "barline"
                    )
                )
        above, below = "line" if staff and through[staff - 1] else None, "line" if through[staff] else None
        system.label(kind, (lines[0] + lines[-1]) / 2, y, link_above=above, link_below=below)


def draw_staves(system: System, parts: list[int]) -> None:
    style, middles, x = system.style, system.middles, system.left
    lined = len(middles) > 1 and (style.opens_with_line or len(parts) > 1)
    if lined or system.rng.random() < 0.2:
        system.add(Stroke([(x, middles[0] - 2), (x, middles[-1] + 2)], style.barline, "barline"))
    links = [*("line" if staff in _part_ends(parts) else "brace" for staff in range(len(middles) - 1)), None]
    for staff, y in enumerate(middles):
        system.drawing.add_staff(x, system.right, y, style.staff_line)
        system.label("staff_start", x, y, link_above=links[staff - 1], link_below=links[staff])
    for size, end in zip(parts, accumulate(parts), strict=True):
        if size > 1:
            top, bottom = middles[end - size] - 2, middles[end - 1] + 2
            width = system.rng.uniform(1.1, 2.0)
            system.add(Glyph("brace", x - width - system.rng.uniform(0, 0.5), bottom, (bottom - top) / 4, width=width))
    if len(parts) > 1 and parts[:2] == [1, 1]:
        top, bottom = middles[0] - 2.3, middles[parts.count(1) - 1] + 2.3
        system.add(Stroke([(x - 0.7, top), (x - 0.7, bottom)], 0.5))
        system.add(Glyph("bracketTop", x - 0.95, top), Glyph("bracketBottom", x - 0.95, bottom))
