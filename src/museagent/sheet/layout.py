"""Decides a piece's parts, and which of their staves each system shows."""

from collections import Counter
from dataclasses import dataclass
from itertools import combinations
from statistics import median

from museagent.score import Part
from museagent.sheet.written import WrittenSystem

_SMALL = 0.83  # of the usual staff: an ossia or a footnote


@dataclass(frozen=True, slots=True)
class Line:
    """A system in its piece."""

    system: WrittenSystem
    staves: dict[int, int]  # the score's number for each of the system's staves that is kept


def lay_out(systems: list[WrittenSystem]) -> tuple[tuple[Part, ...], list[Line], list[str]]:
    """The parts, the lines, and a warning for whatever was left out."""
    usual = median(max(system.sizes) for system in systems)
    counts = Counter(len(system.sizes) for system in systems for _ in system.bars)
    commonest = counts.most_common(1)[0][0]
    widest = max(system.right - system.left for system in systems)
    warnings = []
    kept: list[tuple[WrittenSystem, list[int]]] = []
    for system in systems:
        staves = list(range(len(system.sizes)))
        scrap = len(staves) < commonest and system.right - system.left < 0.6 * widest and len(system.bars) < 3
        page = system.bars[0].place.page
        if max(system.sizes) < _SMALL * usual or scrap:
            warnings.append(f"page {page}: a footnote or ossia staff was left out")
            continue
        if len(staves) > commonest and any(size < _SMALL * max(system.sizes) for size in system.sizes):
            staves = sorted(sorted(staves, key=lambda staff: -system.sizes[staff])[:commonest])
            warnings.append(f"page {page}: an ossia staff was left out")
        kept.append((system, staves))
    kept = kept or [(system, list(range(len(system.sizes)))) for system in systems]

    count = max(len(staves) for _, staves in kept)
    full = [system for system, staves in kept if len(staves) == count == len(system.sizes)]
    parts, first = [], 1
    for size in _part_sizes([system for system, staves in kept if len(staves) == len(system.sizes)], count):
        own = range(first, first + size)
        name = next((s.names[staff - 1] for s in full for staff in own if staff - 1 in s.names), "")
        parts.append(Part(tuple(own), name))
        first += size
    lines = []
    clefs: dict[int, str] = {}
    for system, staves in kept:
        lines.append(line := Line(system, _matched(system, staves, parts, clefs)))
        clefs |= {line.staves[c.staff]: c.clef.sign for bar in system.bars for c in bar.clefs if c.staff in line.staves}
    return tuple(parts), lines, list(dict.fromkeys(warnings))


def _part_sizes(systems: list[WrittenSystem], count: int) -> tuple[int, ...]:
    """The braces of the fullest systems, unless those are few and break up the usual ones, or take in a singer."""
    votes = Counter(system.parts for system in systems)
    usual = max(votes, key=votes.__getitem__, default=(count,))
    sizes = max((parts for parts in votes if sum(parts) == count), key=votes.__getitem__, default=(count,))
    if sum(usual) < count and max(usual) > 1 and max(usual) not in sizes:
        return (count - sum(usual), *usual)
    sung = sum(bool(e.lyrics) and e.staff == 0 for system in systems for bar in system.bars for e in bar.events)
    return (1, 2) if sizes == (3,) and sung > 5 else sizes


def _matched(system: WrittenSystem, staves: list[int], parts: list[Part], clefs: dict[int, str]) -> dict[int, int]:
    """Where silent staves are left out, the others are known by their braces and clefs; else they are the lowest."""
    part_of = {staff: index for index, part in enumerate(parts) for staff in part.staves}
    brace_of = [index for index, size in enumerate(system.parts) for _ in range(size)]
    opening = {seen.staff: seen.clef.sign for seen in reversed(system.bars[0].clefs)}

    def fit(numbers: tuple[int, ...]) -> float:
        pairs = list(zip(staves, numbers, strict=True))
        braces = sum(len(parts[part_of[n]].staves) == system.parts[brace_of[s]] for s, n in pairs)
        return 2 * braces + sum(opening.get(s) == clefs.get(n) for s, n in pairs) + 0.01 * sum(numbers)

    choices = combinations(sorted(part_of, reverse=True), len(staves))
    best = max((numbers[::-1] for numbers, _ in zip(choices, range(2000), strict=False)), key=fit)
    return dict(zip(staves, best, strict=True))
