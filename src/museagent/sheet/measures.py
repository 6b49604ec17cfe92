"""Cuts a system into bars, and reads the clefs, keys and meters in them."""

import itertools
from collections.abc import Callable
from statistics import fmean

from museagent.score import Clef, Meter, Place
from museagent.sheet.barlines import Barline, find_barlines
from museagent.sheet.detect import Symbol
from museagent.sheet.events import Located, clarity_of, gather_events
from museagent.sheet.meters import is_digit, is_in_a_meter, number_of, read_meter
from museagent.sheet.staves import Staff
from museagent.sheet.systems import System
from museagent.sheet.written import Event, WrittenBar, WrittenClef, WrittenSystem

Locate = Callable[[tuple[float, float, float, float], float], Place]  # a box in staff spaces, and a confidence
Members = dict[Event, list[Located]]

_CLEF_LINES = {"G": (2, 1), "F": (4, 3), "C": (3, 4, 1, 2, 5)}


def divide(system: System, locate: Locate) -> tuple[WrittenSystem, Members]:
    sizes = tuple(staff.size for staff in system.staves)
    written = WrittenSystem(system.parts(), sizes, system.left, system.right, [])
    members: Members = {}
    barlines = find_barlines(system)
    waiting: WrittenBar | None = None  # signs that a barline parts from their bar
    for opening, closing in itertools.pairwise(barlines):
        bar = _bar(system, opening, closing, locate, members)
        if waiting:
            bar.clefs, bar.keys, bar.meter = (
                waiting.clefs + bar.clefs,
                waiting.keys | bar.keys,
                bar.meter or waiting.meter,
            )
            bar.opens = bar.opens if bar.opens.startswith("repeat") else waiting.opens
        has_signs = bar.clefs or bar.keys or bar.meter
        least = 2 if has_signs else 0.7  # a blotted clef or key can pass for a faint note
        has_music = bar.multi_rest or bar.repeats_last or any(event.absent_cost > least for event in bar.events)
        announces = bool(bar.meter or bar.keys) and not bar.closes and bar.right - bar.left < 6
        if (has_music and not announces) or (not has_signs and bar.closes and bar.right - bar.left > 7):
            written.bars.append(bar)
            waiting = None
        else:
            if written.bars and bar.closes and bar.right - bar.left < 3.5 and written.bars[-1].closes == "single":
                written.bars[-1].closes = bar.closes if bar.closes != "single" else "double"
            waiting = bar
    if waiting and written.bars:
        written.next_meter, written.announces_key = waiting.meter, bool(waiting.keys)
    return written, members


def _bar(system: System, opening: Barline, closing: Barline, locate: Locate, members: Members) -> WrittenBar:
    left, right = fmean(opening.xs), fmean(closing.xs)
    top = min(system.staves[0].y(x) for x in (left, right)) - 2
    bottom = max(system.staves[-1].y(x) for x in (left, right)) + 2
    found: list[Located] = []
    signs: list[list[Symbol]] = []
    for index, (staff, start, end) in enumerate(zip(system.staves, opening.xs, closing.xs, strict=True)):
        inside = [symbol for symbol in staff.symbols if start <= symbol.x < end and symbol in staff.positions]
        for symbol in inside:
            if symbol.kind in ("head", "rest"):
                share = (symbol.x - start) / (end - start)
                # A sheared photo shifts whole staves sideways; the barlines show by how much.
                drift = (start - left if opening.kind else end - right) * (1 - share) + (end - right) * share
                found.append(Located(symbol, symbol.x - drift, index, *staff.positions[symbol]))
        signs.append([s for s in inside if s.confidence > 0.4 or "clef" in s.kind or is_in_a_meter(s, inside)])
    ys = [item.symbol.y for item in found if item.symbol.confidence > 0.5]
    box = left, min([top - 1, *ys]) - 1, right, max([bottom + 1, *ys]) + 1
    bar = WrittenBar(left, right, locate(box, 1), opens=opening.kind, closes=closing.kind)

    def place_of(symbol: Symbol, confidence: float) -> Place:
        return locate((symbol.x - 0.7, symbol.y - 0.55, symbol.x + 0.7, symbol.y + 0.55), confidence)

    events = gather_events(found, place_of)
    bar.events = [event for event, _ in events]
    members.update(events)
    bar.clarity = clarity_of(found, events)
    first_note = min((item.x for item in found if item.symbol.confidence > 0.6), default=right)
    meters: list[dict[Meter, float]] = []
    for index, (staff, symbols) in enumerate(zip(system.staves, signs, strict=True)):
        bar.clefs += [
            WrittenClef(index, s.x, _clef(s, staff), s.confidence) for s in symbols if s.kind.startswith("clef_")
        ]
        before = [symbol for symbol in symbols if symbol.x < first_note + 0.5]
        if key := [kind for kind, _ in {(s.kind, staff.positions[s][0] % 7) for s in before if "key_" in s.kind}]:
            sharps, flats = key.count("key_sharp"), key.count("key_flat")
            bar.keys[index] = min(sharps, 7) if sharps > flats else -min(flats, 7)
        if meter := read_meter(before, staff):
            meters.append(meter)
        if any(symbol.kind == "multi_rest" for symbol in symbols) and first_note == right:
            bar.multi_rest = (
                number_of([s for s in symbols if is_digit(s) and staff.positions[s][0] > 4]) or bar.multi_rest
            )
        if any(symbol.kind == "bar_repeat" for symbol in symbols):
            bar.repeats_last.add(index)
    if 2 * len(meters) >= len(system.staves):
        costs = {meter: fmean(view.get(meter, 7) for view in meters) for seen in meters for meter in seen}
        bar.meter = min(costs, key=costs.__getitem__)
        bar.other_meters = {meter: cost - costs[bar.meter] for meter, cost in costs.items() if meter != bar.meter}
    return bar


def _clef(symbol: Symbol, staff: Staff) -> Clef:
    sign, line = symbol.kind[5], round(staff.positions[symbol][0] / 2) + 3
    lines = _CLEF_LINES[sign]
    octave = {"8vb": -1, "8va": 1}.get(symbol.kind[6:], 0)
    return Clef(sign, line if line in lines and sign == "C" else lines[0], octave)  # type: ignore[arg-type]
