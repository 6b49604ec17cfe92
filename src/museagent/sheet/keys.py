"""Key signatures. Every line repeats them on every staff, so a misread one is outvoted."""

from museagent.score import Part
from museagent.sheet.timing import TimedBar

_KEYS = range(-7, 8)


def find_keys(bars: list[TimedBar], part: Part) -> list[int]:
    """The part's signature in each bar."""
    paths: dict[int, tuple[float, list[tuple[int, int]]]] = {key: (0, []) for key in _KEYS}
    for index, bar in enumerate(bars):
        staves = [staff for staff, number in bar.line.staves.items() if number in part.staves]
        opens_line = bar.written is bar.line.system.bars[0]
        if not staves or not (opens_line or any(staff in bar.written.keys for staff in staves)):
            continue
        with_clef = {seen.staff for seen in bar.written.clefs}
        seen = [bar.written.keys.get(s, 0 if opens_line and s in with_clef else None) for s in staves]
        last = bars[index - 1]
        expected = last.written.closes not in ("single", "") or (opens_line and last.line.system.announces_key)
        change = 0.3 if expected or bar.printed_meter else 1.3 if opens_line else 0.9
        cheapest = min(paths.values(), key=lambda path: path[0])
        for key, (cost, path) in paths.items():
            if cheapest[0] + change < cost or not path:
                cost, path = cheapest[0] + change * bool(path), [*cheapest[1], (index, key)]
            paths[key] = cost + sum(_mismatch(key, sign) for sign in seen), path
    changes = dict(min(paths.values(), key=lambda path: path[0])[1])
    key, found = next(iter(changes.values()), 0), []
    for index in range(len(bars)):
        key = changes.get(index, key)
        found.append(key)
    return found


def _mismatch(key: int, seen: int | None) -> float:
    return 0 if seen in (key, None) else 0.8 + 0.1 * min(abs(key - (seen or 0)), 4)
