"""Breaks a sketch into lines and engraves them down a page."""

from dataclasses import dataclass
from random import Random

from museagent.synth.pages.drawing import Drawing
from museagent.synth.pages.plate import signs
from museagent.synth.pages.plate.attachments import draw_attachments
from museagent.synth.pages.plate.directions import draw_directions, draw_heading, draw_pencil
from museagent.synth.pages.plate.mutate import mutate
from museagent.synth.pages.plate.notes import draw_notes
from museagent.synth.pages.plate.sketch import Measure, Sketch, SketchClef
from museagent.synth.pages.plate.spacing import Column, arrange, place
from museagent.synth.pages.plate.style import Style
from museagent.synth.pages.plate.system import System

_MARGIN = 6.0
_HEIGHT = 125.0  # no line starts below this


@dataclass(slots=True)
class _InForce:
    clefs: dict[int, SketchClef]
    fifths: int = 0


Line = list[tuple[Measure, list[Column]]]


def engrave(sketch: Sketch, rng: Random) -> Drawing:
    """As many of the sketch's bars as fit on one page. The sketch is used up."""
    style = Style(rng)
    mutate(sketch, style, rng)
    drawing = Drawing(style.line_width + 2 * _MARGIN, 0, by_hand=style.by_hand)
    in_force = _InForce(dict.fromkeys(range(sum(sketch.parts)), ("clef_G", -2)))
    y = 2 + (draw_heading(drawing, 1, rng) if rng.random() < 0.4 else 0)
    waiting = [(measure, arrange(measure, style, rng)) for measure in sketch.measures]
    while waiting and y < _HEIGHT:
        left = _MARGIN + (rng.uniform(4, 14) if rng.random() < 0.15 else 0)
        room = drawing.width - _MARGIN - left - 5 - abs(in_force.fifths) * style.key_step
        line = [waiting.pop(0)]
        while waiting and _width([*line, waiting[0]], 0.9, style) < room:
            line.append(waiting.pop(0))
        if _width(line, 0.1, style) > room:
            continue
        middles, y = _stack_staves(line, sum(sketch.parts), y, style, rng)
        system = System(drawing, style, rng, middles)
        system.left = left
        _draw_line(system, line, room, sketch.parts, in_force)
    drawing.height = y + 6
    draw_pencil(drawing, style.pencil, rng)
    return drawing


def _signs_width(measure: Measure, style: Style) -> float:
    clef = 3 * any(onset == 0 for _, onset in measure.clefs)
    key = 0 if measure.fifths is None else (abs(measure.fifths) + 2) * style.key_step
    return clef + key + signs.meter_width(measure.meter) + signs.barline_width(measure.barline)


def _width(line: Line, stretch: float, style: Style) -> float:
    return sum(place(columns, stretch, style)[1] + _signs_width(measure, style) for measure, columns in line)


def _stack_staves(line: Line, staves: int, top: float, style: Style, rng: Random) -> tuple[list[float], float]:
    """The staves' middle lines, and where the next system may start."""
    middles: list[float] = []
    floor = top
    for staff in range(staves):
        events = [event for measure, _ in line for event in measure.events if event.staff == staff]
        positions = [head.position for event in events for head in event.heads] or [0]
        y = floor + max(max(positions) / 2 + 2, 3) + style.clearance / 2
        y = max(y, middles[-1] + 4 + style.staff_gap * rng.uniform(0.95, 1.15) if middles else top + 4)
        middles.append(y)
        floor = y + max(-min(positions) / 2 + 2, 3) + style.clearance / 2 + 4 * any(event.lyric for event in events)
    return middles, max(floor + 1, middles[-1] + style.system_gap)


def _draw_line(system: System, line: Line, room: float, parts: list[int], in_force: _InForce) -> None:
    style, rng = system.style, system.rng
    low, high = 0.1, 2.2
    for _ in range(6):
        middle = (low + high) / 2
        low, high = (middle, high) if _width(line, middle, style) < room else (low, middle)
    x, edges = system.left + rng.uniform(0.5, 1.2), []
    for index, (measure, columns) in enumerate(line):
        x = _draw_opening(system, measure, x, in_force, first=index == 0)
        if index == 0 and rng.random() < 0.07:
            signs.draw_barline(system, "repeat_start", x + 0.4, parts)
            x += 2.2
        edges.append(x)
        places, width = place(columns, low, style)
        places = [x + offset for offset in places]
        for column, at in zip(columns, places, strict=True):
            for staff in column.clefs:
                clef = next(
                    c for (s, onset), c in measure.clefs.items() if s == staff and abs(onset - column.onset) < 1e-3
                )
                in_force.clefs[staff] = clef
                signs.draw_clef(system, staff, clef, at - column.left[staff] + 0.2, rng.uniform(0.6, 1))
        draw_notes(system, measure, columns, places, x + width)
        signs.draw_silence(system, measure, x, x + width)
        x += width
        if index + 1 < len(line) and rng.random() < 0.85:
            x = _draw_clef_changes(system, line[index + 1][0], x, in_force)
        if index + 1 < len(line) or rng.random() < 0.98:
            signs.draw_barline(system, measure.barline, x, parts)
        x += signs.barline_width(measure.barline)
    edges.append(x)
    if rng.random() < 0.06:  # signs that announce the next line
        x += 0.6 + signs.draw_key(system, in_force.clefs, rng.randint(-4, 4), 0, x + 0.6)
        x += signs.draw_meter(system, rng.choice(((), ("3", "4"), ("common",))), x)
    elif style.by_hand and rng.random() < 0.5:  # the paper was ruled beforehand
        x = max(x, system.drawing.width - 2)
    system.right = x
    signs.draw_staves(system, parts)
    measures = [measure for measure, _ in line]
    draw_attachments(system, measures)
    draw_directions(system, measures, edges, parts)


def _draw_clef_changes(system: System, measure: Measure, x: float, in_force: _InForce) -> float:
    changes = {staff: measure.clefs.pop((staff, 0)) for staff in in_force.clefs if (staff, 0) in measure.clefs}
    for staff, clef in changes.items():
        signs.draw_clef(system, staff, clef, x + 0.1, system.rng.uniform(0.6, 1))
    in_force.clefs |= changes
    return x + 2.9 * bool(changes)


def _draw_opening(system: System, measure: Measure, x: float, in_force: _InForce, *, first: bool) -> float:
    if first:
        for staff, clef in in_force.clefs.items():
            in_force.clefs[staff] = measure.clefs.get((staff, 0), clef)
            signs.draw_clef(system, staff, in_force.clefs[staff], x)
        x += system.rng.uniform(2.9, 3.7)
    else:
        x = _draw_clef_changes(system, measure, x, in_force)
    if measure.fifths is not None and not first:
        cancelled = in_force.fifths if in_force.fifths * measure.fifths <= 0 and system.rng.random() < 0.7 else 0
        x += 0.6 + signs.draw_key(system, in_force.clefs, measure.fifths, cancelled, x + 0.6)
    if measure.fifths is not None:
        in_force.fifths = measure.fifths
    if first:
        x += signs.draw_key(system, in_force.clefs, in_force.fifths, 0, x)
    return x + signs.draw_meter(system, measure.meter, x + 0.2)
