"""Finds the system, staff, bar and event that a point on the page belongs to."""

from collections.abc import Iterator
from dataclasses import dataclass

from museagent.sheet.measures import Members
from museagent.sheet.staves import Staff
from museagent.sheet.written import Event, WrittenBar, WrittenSystem


@dataclass(frozen=True, slots=True)
class Row:
    """One staff of one system, both as seen and as written down."""

    staff: Staff
    index: int
    written: WrittenSystem
    members: Members

    def bar_at(self, x: float) -> WrittenBar:
        return next((bar for bar in self.written.bars if x < bar.right), self.written.bars[-1])

    def events_near(self, x: float, reach: float) -> Iterator[Event]:
        for bar in self.written.bars:
            if bar.left - reach <= x <= bar.right + reach:
                yield from (
                    e for e in bar.events if e.staff == self.index and abs(e.x - x) < reach and e.absent_cost > 0.7
                )

    def closest_event(self, x: float, y: float, reach: float, *, rests: bool = False) -> Event | None:
        def distance(event: Event) -> float:
            away = min(abs(item.symbol.y - y) for item in self.members[event])
            return 3 * abs(event.x - x) + away - 0.5 * ((event.stem == "up") == (y < event.y))

        return min((e for e in self.events_near(x, reach) if rests or e.heads), key=distance, default=None)


def nearest_row(rows: list[Row], x: float, y: float, *, lean: float = 0.0) -> Row:
    """`lean` is added to `y`: negative for things that are usually below their staff."""
    return min(
        rows, key=lambda row: abs(row.staff.y(x) - y - lean) + max(row.staff.left - x - 15, x - row.staff.right, 0)
    )
