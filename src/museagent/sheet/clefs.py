"""Settles which of the clefs that were seen are real. A line must end in the clef that the next one opens with."""

from collections import Counter

from museagent.score import Clef
from museagent.sheet.events import cost_of
from museagent.sheet.layout import Line
from museagent.sheet.written import WrittenClef

_NEEDLESS = 2.0  # a clef in mid-line that changes nothing
_UNANNOUNCED = 2.5  # a line opens in another clef than the last one ended in
_RARE = 1.5  # a clef that the piece has hardly any of


def settle_clefs(lines: list[Line]) -> None:
    """Leaves in each bar only the clefs that are believed."""
    _vote_on_octaves(lines)
    every = [seen.clef for line in lines for bar in line.system.bars for seen in bar.clefs if seen.confidence > 0.5]
    usual = {clef for clef in set(every) if every.count(clef) > 1} | {Clef("G", 2), Clef("F", 4)}
    believed: set[WrittenClef] = set()
    for number in {number for line in lines for number in line.staves.values()}:
        paths: dict[Clef | None, tuple[float, tuple[WrittenClef, ...]]] = {None: (0, ())}
        for opens, seen in _seen_on(lines, number):
            taking = min(
                (
                    (
                        cost
                        + (
                            _UNANNOUNCED * (clef not in (None, seen.clef)) if opens else _NEEDLESS * (clef == seen.clef)
                        ),
                        path,
                    )
                    for clef, (cost, path) in paths.items()
                ),
                key=lambda way: way[0],
            )
            confidence = _opening(seen) if opens else 0.9 * seen.confidence
            paths = {clef: (cost + cost_of(1 - confidence), path) for clef, (cost, path) in paths.items()}
            cost = taking[0] + cost_of(confidence) + _RARE * (seen.clef not in usual)
            if seen.clef not in paths or cost < paths[seen.clef][0]:
                paths[seen.clef] = cost, (*taking[1], seen)
        believed.update(min(paths.values(), key=lambda way: way[0])[1])
    for line in lines:
        for bar in line.system.bars:
            bar.clefs = sorted(believed.intersection(bar.clefs), key=lambda seen: (seen.x, seen.staff))


def _vote_on_octaves(lines: list[Line]) -> None:
    """The small 8 of a tenor's clef is easily missed or imagined, so a line's clef has what most others have."""
    for number in {number for line in lines for number in line.staves.values()}:
        opening = [seen for opens, seen in _seen_on(lines, number) if opens]
        votes = Counter(seen.clef for seen in opening)
        for seen in opening:
            usual = next(
                clef for clef, _ in votes.most_common() if (clef.sign, clef.line) == (seen.clef.sign, seen.clef.line)
            )
            if votes[usual] >= 2 * votes[seen.clef]:
                seen.clef = usual


def _opening(seen: WrittenClef) -> float:
    """Every line opens with a clef, so a faint one there is likely to be real."""
    return max(seen.confidence, min(0.97, 0.4 + 2 * seen.confidence))


def _seen_on(lines: list[Line], number: int) -> list[tuple[bool, WrittenClef]]:
    """The clefs of one of the score's staves in order, and whether each opens its line."""
    return [
        (seen.x < line.system.left + 6, seen)
        for line in lines
        for bar in line.system.bars
        for seen in bar.clefs
        if line.staves.get(seen.staff) == number
    ]
