"""Groups staves into systems in reading order."""

from collections import Counter
from dataclasses import dataclass
from statistics import fmean

from museagent.sheet.detect import Symbol
from museagent.sheet.staves import Staff


@dataclass(eq=False, slots=True)
class System:
    staves: list[Staff]

    @property
    def left(self) -> float:
        return min(staff.left for staff in self.staves)

    @property
    def right(self) -> float:
        return max(staff.right for staff in self.staves)

    def parts(self) -> tuple[int, ...]:
        """The number of staves under each brace, or alone."""
        sizes = [1]
        for upper, lower in zip(self.staves, self.staves[1:], strict=False):
            if _start_link(upper, lower, 2) > 0.4:
                sizes[-1] += 1
            else:
                sizes.append(1)
        return tuple(sizes)


def find_systems(staves: list[Staff]) -> list[System]:
    systems = _grouped(staves, 1.65)
    sizes = Counter(len(system.staves) for system in systems for _ in system.staves)
    if 1 in sizes and (usual := sizes.most_common(1)[0][0]) > 1:  # lone staves among systems need less proof
        bolder = _grouped(staves, 0.7)
        systems = bolder if all(len(system.staves) <= usual for system in bolder) else systems
    return _in_reading_order(systems)


def _grouped(staves: list[Staff], least_bond: float) -> list[System]:
    systems: list[System] = []
    for staff in staves:
        above = [s for s in systems if min(s.staves[-1].right, staff.right) > max(s.staves[-1].left, staff.left) + 3]
        nearest = max(above, key=lambda system: system.staves[-1].y(staff.left), default=None)
        if nearest and _bond(nearest.staves[-1], staff) > least_bond:
            nearest.staves.append(staff)
        else:
            systems.append(System([staff]))
    return systems


def _start(staff: Staff) -> Symbol | None:
    return max((s for s in staff.of_group("start") if s.x < staff.left + 4), key=lambda s: s.confidence, default=None)


def _start_link(upper: Staff, lower: Staff, least: int) -> float:
    views = [(_start(upper), "link_below"), (_start(lower), "link_above")]
    return fmean([float(start.odds(name)[least:].sum()) for start, name in views if start] or [0.35])


def _bond(upper: Staff, lower: Staff) -> float:
    if lower.y(lower.left) - upper.y(lower.left) > 32:
        return 0
    ours, theirs = (
        [line for line in staff.of_group("barline") if line.confidence > 0.5 and line.x > staff.left + 3]
        for staff in (upper, lower)
    )
    pairs = [(a, b) for a in ours for b in theirs if abs(a.x - b.x) < 1.3]
    through = fmean([(a.has("link_below") + b.has("link_above")) / 2 for a, b in pairs] or [0])
    aligned = (2 * len(pairs) - 1) / (len(ours) + len(theirs) - 1) if len(ours) + len(theirs) > 3 else 0.5
    apart = abs(upper.left - lower.left) > 6 or abs(upper.right - lower.right) > 6
    return 2 * _start_link(upper, lower, 1) + 1.5 * through + aligned - apart


def _in_reading_order(systems: list[System]) -> list[System]:
    """Down the left page and then the right, where a gutter runs between the systems; else row by row."""
    for edge in sorted(system.right for system in systems):
        left, right = [s for s in systems if s.right <= edge], [s for s in systems if s.left > edge]
        if right and len(left) + len(right) == len(systems):
            return _in_reading_order(left) + _in_reading_order(right)
    ordered: list[System] = []
    for system in systems:
        at = len(ordered)
        while (
            at and ordered[at - 1].left > system.right and ordered[at - 1].staves[-1].ys[0] + 4 > system.staves[0].ys[0]
        ):
            at -= 1
        ordered.insert(at, system)
    return ordered
