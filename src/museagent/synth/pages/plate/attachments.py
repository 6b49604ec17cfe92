"""Draws and labels what belongs to a note: ties, slurs, articulations, ornaments, fingerings and tuplet numbers."""

from itertools import pairwise

from museagent.synth.pages.drawing import Glyph, Stroke
from museagent.synth.pages.plate.notes import ACCIDENTALS, head_ys, stem_x
from museagent.synth.pages.plate.sketch import Event, Measure, voices_of
from museagent.synth.pages.plate.spacing import head_width
from museagent.synth.pages.plate.system import System

_SIDED = {
    "staccato": ("articStaccato", 0.4),
    "staccatissimo": ("articStaccatissimo", 0.9),
    "accent": ("articAccent", 0.9),
    "strong-accent": ("articMarcato", 1.0),
    "tenuto": ("articTenuto", 0.3),
    "fermata": ("fermata", 1.4),
}
_ABOVE = {
    "trill-mark": "ornamentTrill",
    "turn": "ornamentTurn",
    "inverted-turn": "ornamentTurnInverted",
    "mordent": "ornamentMordent",
    "inverted-mordent": "ornamentShortTrill",
    "breath-mark": "breathMarkComma",
}


def draw_attachments(system: System, measures: list[Measure]) -> None:
    lines: dict[int, list[Event]] = {}
    sides: dict[Event, int] = {}  # where its marks go: -1 above, 1 below
    for measure in measures:
        for voice in voices_of(measure.events):
            lines.setdefault(voice[0].voice, []).extend(voice)
            crowded = any(e.staff == voice[0].staff and e.voice != voice[0].voice for e in measure.events)
            sides |= {event: (-1 if event.up else 1) * (1 if crowded else -1) for event in voice}
    for line in lines.values():
        _ties(system, line, sides)
    for event, side in sides.items():
        if event.heads:
            _arpeggio(system, event)
            for mark in event.marks:
                _mark(system, event, mark, side)
            if not event.grace_order and system.rng.random() < system.style.fingerings:
                _fingering(system, event)
    for line in lines.values():
        _tuplets(system, line)
    for event, side in sides.items():
        if event.heads and event.slur_to:
            _slur(system, event, event.slur_to if event.slur_to in sides and event.slur_to.heads else None, side)
    for line in lines.values():
        if line[0].heads and system.rng.random() < system.style.slurs:
            _slur(system, None, system.rng.choice([event for event in line[:6] if event.heads]), sides[line[0]])


def _centre(system: System, event: Event) -> float:
    return event.x + head_width(event, system.style) / 2


def _ties(system: System, line: list[Event], sides: dict[Event, int]) -> None:
    style, rng = system.style, system.rng
    opening = rng.random() < 0.12 and not line[0].grace_order
    for event, following in pairwise([None, *line, None]):
        owner = event or following
        heads = sorted(owner.heads if owner else [], key=lambda head: -head.position)
        for rank, head in enumerate(heads):
            others = following.heads if following else []
            target = next((h for h in others if (h.staff, h.position) == (head.staff, head.position)), None)
            repeated = target and event and len(heads) == len(others) and round(event.x * 100) % 7 == 0
            if not owner or (following and not target) or not (head.tie or repeated if event else opening):
                continue
            side = sides[owner] if len(heads) == 1 else -1 if rank < len(heads) / 2 else 1
            inner = len(heads) > 1 or rng.random() < 0.4
            reach, lift = (0.8, 0.3) if inner else (0.2, 0.7)
            end = _centre(system, following) - reach if following else system.right + rng.uniform(-0.5, 0.5)
            start = _centre(system, event) + reach + 0.7 * inner * event.dots if event else end - rng.uniform(1.5, 2.5)
            if end - start < 0.6:
                continue
            y = system.y(head.staff, head.position) + side * lift
            bulge = side * min(0.25 + 0.06 * (end - start), 1.1) * style.arch
            system.arc((start, y), (end, y), bulge)
            system.occupy(head.staff, start, end, y + bulge)
            if event:
                system.symbol_of[head].attributes["tie"] = True
            if target:
                system.symbol_of[target].attributes["tied"] = True


def _arpeggio(system: System, event: Event) -> None:
    if not event.arpeggio:
        return
    ys = head_ys(system, event)
    x = event.x + min(min(head.dx, head.accidental_dx) for head in event.heads) - 0.45
    for step in range(round(max(ys) - min(ys) + 1.6)):
        system.add(Glyph("wiggleArpeggiatoUp", x - 0.4, max(ys) + 0.8 - step, upright=True))


def _mark(system: System, event: Event, mark: str, side: int) -> None:
    size, rng, x = system.style.mark_size, system.rng, _centre(system, event)
    if mark in _SIDED:
        glyph, height = _SIDED[mark]
        y = system.claim(event.staff, side, x - 0.5, x + 0.5, height, outside=mark not in ("staccato", "tenuto"))
        if abs(offset := y - system.middles[event.staff]) < 2.3 and abs(offset - round(offset)) < 0.3:
            y += side * 0.5 + round(offset) - offset
        system.sign(mark, glyph + ("Above" if side < 0 else "Below"), x, y, size * (1.2 if mark == "staccato" else 1))
        return
    x += 1.6 * (mark == "breath-mark" or ("turn" in mark and rng.random() < 0.4))
    y = system.claim(event.staff, -1, x - 1, x + 1, 1.3)
    system.sign(mark, _ABOVE[mark], x, y, size)
    if mark == "trill-mark" and event.value >= 1 and rng.random() < 0.5:
        length = rng.randint(2, 8)
        system.add(*(Glyph("wiggleTrill", x + 1.2 + step, y + 0.4, width=1.15) for step in range(length)))
        system.drawing.add_band("trill_line", x + 1.2, x + 1.2 + length, y)
    elif mark != "breath-mark" and rng.random() < 0.2:
        y = system.claim(event.staff, -1, x - 0.5, x + 0.5, 1.4)
        system.add(Glyph("accidental" + ACCIDENTALS[rng.randint(-1, 1)], x, y, 0.6, centred=True))


def _fingering(system: System, event: Event) -> None:
    rng, size, x = system.rng, system.style.finger_size, _centre(system, event)
    side = (-1 if event.staff % 2 == 0 else 1) * (1 if rng.random() < 0.75 else -1)
    if rng.random() < system.style.fingers_beside:
        for head in event.heads[::2]:
            if head.accidental is None:
                digit, y = rng.choice("12345"), system.y(head.staff, head.position) + rng.gauss(0, 0.15)
                left = event.x + min(head.dx, 0) - 0.45 * size - rng.uniform(0, 0.3)
                system.lettered(f"finger_{digit}", digit, left, y, 0.9 * size, "finger")
        return
    outside = rng.random() < 0.6
    for _ in range(rng.randint(1, min(len(event.heads), 3))):
        y = system.claim(event.staff, side, x - 0.2, x + 0.2, size, outside=outside)
        digits = rng.choices("012345", (0.1, 3, 3, 3, 3, 2), k=1 if rng.random() < 0.95 else 2)
        for index, digit in enumerate(digits):
            system.lettered(f"finger_{digit}", digit, x + size * (index - (len(digits) - 1) / 2), y, size, "finger")


def _tuplets(system: System, line: list[Event]) -> None:
    style, rng = system.style, system.rng
    for index, first in enumerate(line):
        if not first.tuplet_start or rng.random() >= (style.tuplet_numbers if first.tuplet[0] % 3 == 0 else 0.9):
            continue
        last = first
        for event in line[index + 1 :]:
            if event.tuplet_start or event.tuplet != first.tuplet:
                break
            last = event
        left, right = first.x, last.x + style.head_width
        x, digits = (left + right) / 2, str(first.tuplet[0])
        side = (-1 if first.up else 1) * (1 if rng.random() < 0.6 else -1)
        size = style.finger_size * 1.2
        y = system.claim(first.staff, side, x - 1, x + 1, size, outside=rng.random() < 0.5)
        for place, digit in enumerate(digits):
            system.lettered(
                f"tuplet_{digit}", digit, x + size * 0.8 * (place - (len(digits) - 1) / 2), y, size, "tuplet"
            )
        if style.tuplet_cover == "slur":
            reach = min((right - left) / 2, rng.uniform(1.4, 4))
            system.arc((x - reach, y), (x + reach, y), side * (size / 2 + 0.4))
        elif style.tuplet_cover == "bracket" or not first.beam:
            for outer, inner in ((left, x - 0.9), (right, x + 0.9)):
                system.add(Stroke([(outer, y - side * 0.7), (outer, y)], 0.1), Stroke([(outer, y), (inner, y)], 0.1))


def _slur(system: System, first: Event | None, last: Event | None, side: int) -> None:
    """Either end may be missing, for a slur from or to another line."""
    ends = []
    for event in (first, last):
        if event:
            at_stem = (side < 0) == event.up and event.value < 4
            x = stem_x(system, event) if at_stem else _centre(system, event)
            ys = head_ys(system, event)
            y = event.stem_tip if at_stem else (min(ys) if side < 0 else max(ys)) + side * 0.4
            if at_stem and not event.beam and system.rng.random() < 0.5:
                x, y = x + (0.4 if event is first else -0.4), ys[-1] + side * 1.2
            ends.append((x, y + side * (system.rng.uniform(0.3, 0.7) + 0.8 * bool(event.marks))))
    staff = next(event.staff for event in (first, last) if event)
    start = ends[0] if first else (min(system.left + 8, ends[0][0] - 2), ends[0][1] + side)
    end = ends[-1] if last else (system.right, ends[0][1] + side)
    if (width := end[0] - start[0]) < 0.7:
        return
    if first and last and first.heads[0].position == last.heads[0].position and width < 6:
        return  # it would be a tie
    bulge = min(0.3 + 0.07 * width, 2.2) * system.style.arch
    if width > 4:
        clear = side * (system.edge(staff, side, start[0] + 1.5, end[0] - 1.5) - (start[1] + end[1]) / 2) + 0.5
        bulge = max(bulge, min(clear, 0.25 * width, 5))
    for (left, y), (right, _) in pairwise(system.arc(start, end, side * bulge).tolist()):
        system.occupy(staff, left, right, y)
    for event, name in ((first, "slur_start"), (last, "slur_end")):
        for head in event.heads if event else ():
            system.symbol_of[head].attributes[name] = True
