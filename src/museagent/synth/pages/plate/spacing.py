"""Where things go across the page: heads, accidentals and dots within a column, and columns within a bar."""

from dataclasses import dataclass
from itertools import groupby
from random import Random

from museagent.synth.pages.plate.sketch import Event, Head, Measure, beams_of
from museagent.synth.pages.plate.style import Style

ACCIDENTAL_WIDTHS = {1: 1.0, -1: 0.9, 0: 0.7, 2: 1.0, -2: 1.6}
CLEF_CHANGE_WIDTH = 2.8


@dataclass(slots=True)
class Column:
    onset: float
    events: list[Event]
    left: dict[int, float]  # how far its ink reaches on each staff
    right: dict[int, float]
    clefs: list[int]  # the staves that change clef just before it
    room: float = 0.0  # wanted after it, before the line is stretched


def scale_of(event: Event, style: Style) -> float:
    return 1.0 if event.size == "normal" else style.small


def head_width(event: Event, style: Style) -> float:
    return style.head_width * scale_of(event, style) * (style.whole_width if event.value >= 4 else 1)


def arrange(measure: Measure, style: Style, rng: Random) -> list[Column]:
    beamed = {event for group in beams_of(measure.events) for event in group}
    for event in measure.events:
        event.beam = event.beam if event in beamed else None
    events = sorted(measure.events, key=_moment)
    columns: list[Column] = []
    for (onset, _), together in groupby(events, key=_moment):
        column = Column(onset, list(together), {}, {}, [])
        if onset and (not columns or columns[-1].onset != onset):
            column.clefs = [staff for staff, when in measure.clefs if abs(when - onset) < 1e-3]
        for staff in {event.staff for event in column.events} | {h.staff for e in column.events for h in e.heads}:
            _arrange_staff(column, staff, measure, style, rng)
        for staff in column.clefs:
            column.left[staff] = column.left.get(staff, 0) + CLEF_CHANGE_WIDTH * rng.uniform(0.8, 1)
        columns.append(column)
    for column, end in zip(columns, [*(column.onset for column in columns[1:]), measure.length], strict=False):
        column.room = style.quarter * max(end - column.onset, 0) ** style.growth * rng.lognormvariate(0, style.uneven)
    return columns


def place(columns: list[Column], stretch: float, style: Style) -> tuple[list[float], float]:
    """Each column's distance from the start of the bar, and the bar's width."""
    edges: dict[int, float] = {}
    places, x = [], style.bar_padding
    for column in columns:
        x = max(x, *(edges.get(staff, 0.4) + reach + style.padding for staff, reach in column.left.items()))
        places.append(x)
        edges |= {staff: x + reach for staff, reach in column.right.items()}
        x += max(column.room * stretch, 0.7)
    ends = (edge + style.end_padding for edge in edges.values())
    return places, max(x + min(4 * style.end_padding, 0), 5 * stretch if columns else 11 * stretch, *ends)


def _moment(event: Event) -> tuple[float, int]:
    return round(event.onset, 3), event.grace_order


def _arrange_staff(column: Column, staff: int, measure: Measure, style: Style, rng: Random) -> None:
    events = [event for event in column.events if event.staff == staff or any(h.staff == staff for h in event.heads)]
    placed: list[tuple[Event, Head]] = []
    crowded = len({event.voice for event in measure.events if event.staff == staff}) > 1
    for event in sorted((e for e in events if e.heads), key=lambda event: not event.up):
        heads = [head for head in event.heads if head.staff == staff]
        if event.staff == staff:
            event.x = 0
        _flip_seconds(event, heads, style)
        _avoid(event, heads, placed, style, rng)
        placed += [(event, head) for head in heads if not head.shares]
    for rest in (event for event in events if not event.heads):
        rest.x, rest.dot_dx, rest.rest_position = 0, 1.2 + style.dot_gap, 0
        if crowded or rng.random() < 0.04:
            around = [head.position for _, head in placed] or [0]
            wanted = max(max(around) + 4, 2) if rest.up else min(min(around) - 4, -2)
            rest.rest_position = max(-14, min(14, 2 * round(wanted / 2 + rng.uniform(-0.5, 0.5))))

    left = min((event.x + head.dx for event, head in placed), default=0)
    right = max((event.x + head.dx + head_width(event, style) for event, head in placed), default=1.2)
    reach = right
    for event in events:
        if event.heads:
            event.dot_dx = right + style.dot_gap
        if event.heads and event.value < 1 and event.up and not event.beam:
            reach = max(reach, event.x + head_width(event, style) + 0.8 * scale_of(event, style))
        if event.dots:
            reach = max(reach, event.dot_dx + 0.6 * event.dots - 0.3)
        if event.lyric:
            reach = max(reach, 0.55 * style.text_size * len(event.lyric) - 0.5)
    left = _stack_accidentals(placed, left, style)
    column.left[staff] = -left + 1.2 * any(event.arpeggio for event in events)
    column.right[staff] = reach


def _flip_seconds(event: Event, heads: list[Head], style: Style) -> None:
    last: Head | None = None
    for head in sorted(heads, key=lambda head: head.position, reverse=not event.up):
        head.dx, head.shares = 0, None
        if last and abs(head.position - last.position) == 1 and not last.dx:
            head.dx = (head_width(event, style) - style.stem) * (1 if event.up else -1)
        last = head


def _avoid(event: Event, heads: list[Head], placed: list[tuple[Event, Head]], style: Style, rng: Random) -> None:
    """Share a head with another voice, or step aside for it."""
    near = [(other, theirs, ours) for other, theirs in placed for ours in heads if theirs.position - ours.position < 2]
    if not near:
        return
    touching = [(other, theirs, ours) for other, theirs, ours in near if abs(theirs.position - ours.position) < 2]
    if len(touching) == 1:
        other, theirs, ours = touching[0]
        alike = (other.value >= 2) == (event.value >= 2) or min(other.value, event.value) < 1
        if (
            theirs.position == ours.position
            and other.up != event.up
            and alike
            and max(other.value, event.value) < 4
            and other.size == event.size
            and other.x + theirs.dx == ours.dx
            and rng.random() < style.shares_heads
        ):
            ours.shares = theirs
            return
    width = max(other.x + theirs.dx + head_width(other, style) for other, theirs, _ in near)
    if touching:
        aside = width - min(head.dx for head in heads) + rng.uniform(-0.1, 0.25)
        event.x = aside if rng.random() < 0.65 else -head_width(event, style) - rng.uniform(0.05, 0.3)
    else:
        event.x = rng.choice((-0.4, -0.4, 0.4, width + 0.2))


def _stack_accidentals(placed: list[tuple[Event, Head]], left: float, style: Style) -> float:
    taken: list[tuple[int, float, float]] = []
    for event, head in sorted(placed, key=lambda item: -item[1].position):
        if head.accidental is None:
            continue
        width = ACCIDENTAL_WIDTHS[head.accidental] * scale_of(event, style) * style.accidental_size
        beside = [e.x + h.dx for e, h in placed if abs(h.position - head.position) < 4]
        right = min(beside) - style.accidental_gap - 0.1 * (abs(head.position) > 5)
        for position, other_left, other_right in sorted(taken, key=lambda item: -item[2]):
            if abs(position - head.position) < 6 and right > other_left and right - width < other_right:
                right = other_left - 0.08 + style.accidental_overlap * (abs(position - head.position) > 1)
        head.accidental_dx = right - width
        taken.append((head.position, right - width, right))
        left = min(left, right - width)
    return left
