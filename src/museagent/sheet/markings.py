"""Gives the page's signs to the notes and bars that they belong to."""

from museagent.sheet.detect import Detection, Symbol
from museagent.sheet.parts import arc_between
from museagent.sheet.placing import Row, nearest_row
from museagent.sheet.written import Direction
from museagent.vocabulary import ARTICULATIONS, GROUP_OF, ORNAMENTS

_LEAST = {"turn": 0.12, "mordent": 0.3, "inverted-mordent": 0.3, "trill-mark": 0.4}  # little else looks like these
_RATIOS = {3: (3, 2), 6: (3, 2), 5: (5, 4), 7: (7, 4), 2: (2, 3), 4: (4, 3), 8: (4, 3), 9: (9, 8)}


def attach_markings(rows: list[Row], detection: Detection) -> None:
    marks = [s for s in detection.symbols if GROUP_OF[s.kind] == "mark" and s.confidence > _LEAST.get(s.kind, 0.5)]
    for mark in sorted(marks, key=lambda mark: (round(mark.x), -mark.y)):
        if mark.kind in (*ARTICULATIONS, *ORNAMENTS, "fermata") or mark.kind.startswith(("finger", "tuplet")):
            _attach_to_note(rows, mark)
        elif mark.kind in ("pedal", "pedal_up", "segno", "coda"):
            row = nearest_row(rows, mark.x, mark.y, lean=3 if mark.kind in ("segno", "coda") else -2.5)
            above = mark.y < row.staff.y(mark.x)
            row.bar_at(mark.x).directions.append(Direction(mark.kind, mark.x, row.index, above=above))
    _arcs(rows, detection)


def _attach_to_note(rows: list[Row], mark: Symbol) -> None:
    reach = 2.6 if mark.kind.startswith(("tuplet", "breath")) or "turn" in mark.kind else 1.4
    near = [row for row in rows if abs(row.staff.y(mark.x) - mark.y) < 14]
    found = [(row, e) for row in near if (e := row.closest_event(mark.x, mark.y, reach, rests=mark.kind == "fermata"))]
    if not found:
        return
    lean = 2 * (mark.kind in ORNAMENTS)
    row, event = min(found, key=lambda pair: abs(pair[1].y - mark.y - lean))
    if mark.kind.startswith("finger"):
        free = [head for head in event.heads if head.fingering is None]
        if free:  # a stack of fingers is met from the bottom up, as the heads are; a lone one is for the nearest
            fingered = [head for head in event.heads if head.fingering]
            if mark.y < event.y:
                for lower, upper in zip(event.heads[-len(fingered) - 1 :], fingered, strict=False):
                    lower.fingering = upper.fingering
            (event.heads[-1] if mark.y < event.y else free[0]).fingering = mark.kind[-1]
    elif mark.kind.startswith("tuplet"):
        if ratio := _RATIOS.get(count := int(mark.kind[-1])):
            voice = (other for other in row.events_near(mark.x, 2.2 * count) if other.stem in (event.stem, None))
            for other in sorted(voice, key=lambda other: abs(other.x - mark.x))[:count]:
                other.tuplets[ratio] = min(other.tuplets.get(ratio, 9), 0.7)
    elif mark.kind not in event.marks:
        event.marks.append(mark.kind)


def _arcs(rows: list[Row], detection: Detection) -> None:
    for row in rows:
        last: dict[int, Symbol] = {}
        for event in (event for bar in row.written.bars for event in bar.events):
            items = sorted(row.members[event], key=lambda item: -item.symbol.y)
            for head, item in zip(event.heads, items, strict=False):
                if head.staff == row.index:
                    earlier = last.get(head.position)
                    if earlier and 1.5 < item.symbol.x - earlier.x < 45 and _may_be_tied(earlier, item.symbol):
                        head.arc = arc_between(detection, earlier, item.symbol)
                    last[head.position] = item.symbol


def _may_be_tied(first: Symbol, second: Symbol) -> bool:
    return first.has("tie") + first.has("slur_start") + second.has("tied") + second.has("slur_end") > 0.1
