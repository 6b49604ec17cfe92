"""Draws and labels heads, rests, stems, flags and beams."""

import itertools
from math import log2

from museagent.synth.pages.drawing import Fill, Glyph, Stroke, Symbol, Voicing
from museagent.synth.pages.plate.sketch import Event, Head, Measure, beams_of, voices_of
from museagent.synth.pages.plate.spacing import Column, head_width, scale_of
from museagent.synth.pages.plate.system import System
from museagent.vocabulary import TUPLETS

ACCIDENTALS = {1: "Sharp", -1: "Flat", 0: "Natural", 2: "DoubleSharp", -2: "DoubleFlat"}
_NAMES = {8: "DoubleWhole", 4: "Whole", 2: "Half", 1: "Quarter", 0.5: "8th", 0.25: "16th", 0.125: "32nd"}
_NAMES |= {1 / 16: "64th", 1 / 32: "128th"}


def draw_notes(system: System, measure: Measure, columns: list[Column], places: list[float], end: float) -> None:
    """`places` are the columns' distances from the page's edge, and `end` the barline's."""
    style, rng = system.style, system.rng
    groups = beams_of(measure.events)
    voicings = {event: Voicing(system.new_id()) for event in measure.events}
    for voice in voices_of(measure.events):
        counted = [event for event in voice if not event.grace_order]
        for last, event in itertools.pairwise(counted):
            if abs(last.onset + last.length - event.onset) < 1e-3:
                voicings[event].previous = voicings[last].chord
    for group in groups:
        beam = system.new_id()
        for index, event in enumerate(group):
            voicings[event].beam = beam
            event.beam = "begin" if index == 0 else "end" if event is group[-1] else "continue"

    for column, x in zip(columns, places, strict=True):
        moment = system.new_id()
        drift = {staff: rng.gauss(0, style.misaligned) for staff in column.left}
        for event in sorted(column.events, key=lambda event: any(head.shares for head in event.heads)):
            origin = x + drift[event.staff]
            alone = sum(other.staff == event.staff for other in measure.events) == 1
            if event.fills_bar or (style.centres_long_notes and alone and event.length >= measure.length):
                origin = (places[0] + end) / 2 - 1.2
            event.x += origin
            event.dot_dx += origin
            if event.heads:
                symbols = [_head(system, event, head, origin, column) for head in event.heads]
            else:
                symbols = [_rest(system, event)]
            for symbol in symbols:
                _label_voice(symbol, event, voicings[event])
                symbol.moment = 0 if event.grace_order else moment
    for group in groups:
        _beam(system, group)
    for event in measure.events:
        if event.heads and not event.beam:
            _lone_stem(system, event)


def stem_x(system: System, event: Event) -> float:
    right = event.up or (system.style.stems_always_right and len(event.heads) == 1)
    width = head_width(event, system.style)
    inset = system.style.stem / 2 + system.style.stem_inset * width * all(not head.dx for head in event.heads)
    return event.x + (width - inset if right else inset)


def head_ys(system: System, event: Event) -> list[float]:
    """From the head farthest from the stem's tip to the nearest."""
    return sorted((system.y(head.staff, head.position) for head in event.heads), reverse=event.up)


def _label_voice(symbol: Symbol, event: Event, voicing: Voicing) -> None:
    way = "up" if event.up or event.value >= 4 or not event.heads else "down"
    tuplet = next((t for t in TUPLETS if t and t[0] * event.tuplet[1] == t[1] * event.tuplet[0]), None)
    symbol.voicings[way] = voicing
    symbol.attributes |= {
        f"value_{way}": event.value,
        f"dots_{way}": event.dots,
        f"beam_{way}": event.beam,
        f"tuplet_{way}": tuplet,
    }


def _head(system: System, event: Event, head: Head, origin: float, column: Column) -> Symbol:
    style = system.style
    scale, width = scale_of(event, style), head_width(event, style)
    x, y = event.x + head.dx, system.y(head.staff, head.position)
    if event.dots:
        taken = {other.position for other in event.heads}
        voices = sum(other.staff == event.staff for other in column.events)
        below = (not event.up and voices > 1) or (head.position + 1 in taken and head.position - 1 not in taken)
        _dots(system, event, y + (0 if head.position % 2 else 0.5 if below else -0.5))
    if head.shares:
        system.symbol_of[head] = system.symbol_of[head.shares]
        return system.symbol_of[head]
    value = max([event.value, *(e.value for e in column.events if any(h.shares is head for h in e.heads))])
    system.add(Glyph("notehead" + (_NAMES[value] if value > 1 else "Black"), x, y, scale, width=width))
    for line in range(6, abs(head.position) + 1, 2):
        ledger = system.y(head.staff, line if head.position > 0 else -line)
        ends = [(x - style.ledger_overhang * scale, ledger), (x + width + style.ledger_overhang * scale, ledger)]
        system.add(Stroke(ends, style.ledger_line, "ledger"))
    if head.accidental is not None:
        left, size = origin + head.accidental_dx, scale * style.accidental_size
        system.add(Glyph("accidental" + ACCIDENTALS[head.accidental], left, y + system.rng.gauss(0, 0.05), size))
        system.occupy(head.staff, left, x, y - 1.3, y + 1.1)
    system.occupy(head.staff, x, x + width, y - 0.5, y + 0.5)
    system.symbol_of[head] = system.label(
        "head",
        x + width / 2,
        y,
        position=head.position,
        accidental=head.accidental,
        size="appoggiatura" if event.size == "acciaccatura" and event.beam else event.size,
        arpeggio=event.arpeggio,
        tremolo=0 if event.beam else event.tremolo,
    )
    return system.symbol_of[head]


def _dots(system: System, event: Event, y: float) -> None:
    for index in range(event.dots):
        radius = system.style.dot * scale_of(event, system.style)
        system.dot(event.dot_dx + (2 * system.style.dot + 0.22) * index, y + system.rng.gauss(0, 0.05), radius)


def _rest(system: System, event: Event) -> Symbol:
    position: float = event.rest_position + {4: 1.5, 2: 0.5, 8: 1, 0.25: -1, 1 / 16: -1}.get(event.value, 0)
    x, y = event.x + 0.6, system.middles[event.staff] - position / 2
    line = y + (-0.27 if event.value == 4 else 0.27)
    if event.value in (2, 4) and abs(line - system.middles[event.staff]) > 2.5:
        system.add(Stroke([(x - 1, line), (x + 1, line)], system.style.ledger_line, "ledger"))
    _dots(system, event, system.middles[event.staff] - (event.rest_position + 1) / 2)
    system.occupy(event.staff, x - 0.6, x + 0.6, y - 1.4, y + 1.4)
    event.stem_tip = y + (-1.4 if event.up else 1.4)
    scale = scale_of(event, system.style) * (system.style.mark_size if event.value < 2 else 1)
    return system.sign("rest", "rest" + _NAMES[event.value], x, y, scale, position=round(position))


def _strokes(event: Event) -> int:
    return max(0, -round(log2(event.value)))


def _stem(system: System, event: Event, tip: float) -> None:
    x, ys = stem_x(system, event), head_ys(system, event)
    event.stem_tip = tip
    system.add(Stroke([(x, ys[0] + (-0.12 if event.up else 0.12)), (x, tip)], system.style.stem, "stem"))
    system.occupy(event.staff, x - 0.3, x + 0.3, tip)


def _lone_stem(system: System, event: Event) -> None:
    style, side, scale = system.style, -1 if event.up else 1, scale_of(event, system.style)
    x, near, flags = stem_x(system, event), head_ys(system, event)[-1], _strokes(event)
    length = style.stem_length + system.rng.gauss(0, 0.15) + 0.6 * max(flags - 2, 0) + 0.3 * event.tremolo
    if flags:
        length = max(length, 3.1)
    elif side * (near - system.middles[event.staff]) > 1.5:
        length -= 0.5
    tip = near + side * length * scale
    if scale == 1 and side * (system.middles[event.staff] - tip) > 0:
        tip = system.middles[event.staff]
    if event.value >= 4:
        event.stem_tip, x = near + side * 0.5, event.x + head_width(event, style) / 2
    else:
        _stem(system, event, tip)
    if flags:
        name = f"flag{_NAMES[event.value]}{'Up' if event.up else 'Down'}"
        system.add(Glyph(name, x - style.stem / 2, tip - side * 0.6 * max(flags - 2, 0) * scale, scale))
    if event.size == "acciaccatura":
        system.add(Stroke([(x - 0.5, tip - side * 1.6), (x + 0.9, tip - side * 0.5)], 0.11))
    for stroke in range(event.tremolo):
        y = near + side * (1.4 + 0.7 * stroke)
        _bar(system, x - 0.65, y + 0.2, x + 0.65, y - 0.2, 0.42)


def _bar(system: System, left: float, left_y: float, right: float, right_y: float, thickness: float) -> None:
    half = thickness / 2
    system.add(Fill([(left, left_y - half), (right, right_y - half), (right, right_y + half), (left, left_y + half)]))


def _beam(system: System, group: list[Event]) -> None:
    style, rng, scale = system.style, system.rng, scale_of(group[0], system.style)
    thickness, step = style.beam * scale, style.beam_step * scale
    xs = [stem_x(system, event) for event in group]
    nears = [head_ys(system, event)[-1] for event in group]
    levels = max(map(_strokes, group))
    knee = len({event.up for event in group}) > 1
    slope = (nears[-1] - nears[0]) / max(xs[-1] - xs[0], 1) * style.beam_follows * (0.4 if knee else 1)
    slope = max(-style.beam_slope, min(style.beam_slope, slope)) + rng.gauss(0, 0.01)
    heights = [near - slope * (x - xs[0]) for near, x in zip(nears, xs, strict=True)]
    if knee:
        lowest = min(height for height, event in zip(heights, group, strict=True) if event.up)
        highest = max(height for height, event in zip(heights, group, strict=True) if not event.up)
        if lowest - highest < 2.2 + levels * step:
            for event in group:
                _turn(system, event, up=group[0].up)
            return _beam(system, group)
        side = -1 if group[0].up else 1
        start = (lowest + highest) / 2 + side * (levels - 1) * step / 2
    else:
        side = -1 if group[0].up else 1
        length = (style.beamed_stem + rng.gauss(0, 0.2)) * scale + (levels - 1) * step * 0.75
        start = side * (max(side * height for height in heights) + length)

    def y_at(x: float, level: int = 0) -> float:
        return start + slope * (x - xs[0]) - side * level * step

    for event, x in zip(group, xs, strict=True):
        _stem(system, event, y_at(x, 0 if event.up == group[0].up else _strokes(event) - 1))
    halves = len(group) // 2 if len(group) in (6, 8, 12) and rng.random() < 0.35 else None
    for level in range(levels):
        has = [_strokes(event) > level for event in group]
        joined = [
            has[i] and has[i + 1] and not (level == levels - 1 > 0 and i + 1 == halves) for i in range(len(xs) - 1)
        ]
        for index, x in enumerate(xs):
            if index < len(joined) and joined[index]:
                left, right = x, xs[index + 1]
            elif has[index] and not (index and joined[index - 1]):
                hook = rng.uniform(0.9, 1.2) * scale
                left, right = (x, x + hook) if index == 0 else (x - hook, x)
            else:
                continue
            left, right = left - style.stem / 2, right + style.stem / 2
            _bar(system, left, y_at(left, level), right, y_at(right, level), thickness)
            if not knee and not level:
                system.occupy(group[index].staff, left, right, y_at((left + right) / 2) + side * thickness / 2)
    return None


def _turn(system: System, event: Event, *, up: bool) -> None:
    """Turn a stem whose heads are already labelled."""
    if event.up == up:
        return
    old, new = ("down", "up") if up else ("up", "down")
    event.up = up
    for symbol in (system.symbol_of[head] for head in event.heads):
        if old in symbol.voicings:
            symbol.voicings[new] = symbol.voicings.pop(old)
            for name in ("value", "dots", "beam", "tuplet"):
                symbol.attributes[f"{name}_{new}"] = symbol.attributes.pop(f"{name}_{old}")
