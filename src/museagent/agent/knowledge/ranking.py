"""Tempo marks and dynamics in their order."""

import re
from collections.abc import Sequence

from museagent.agent.knowledge.base import Entry, named_in
from museagent.agent.knowledge.choosing import entry_named
from museagent.agent.knowledge.index import Finding

_DYNAMICS = ("ppp", "pp", "p", "mp", "mf", "f", "ff", "fff")


def compare(question: str, options: Sequence[str]) -> Finding | None:
    """The fastest or slowest of some tempo marks, or the loudest or softest of some dynamics."""
    if options and re.search(r"(?i)\bbetween\b", question) and (found := _between(question, options)):
        return found
    if options and re.search(r"(?i)\b(?:fast|quick|loud|slow|soft|quiet)er than\b", question):
        checks = [check_order(f"{option} is {question}") for option in options]
        true = [index for index, check in enumerate(checks) if check and check[1]]
        if len(true) == 1 and (check := checks[true[0]]):
            return Finding(check[0].entries, by_name=False, choice=true[0])
    if not (
        asked := re.search(r"\b(?:(fast|quick|loud)|slow|soft|quiet)(?:er|est|(?= to ))\b(?! than)", question, re.I)
    ):
        return None
    if options and (found := _in_order(question, options)):
        return found
    named = [entry_named(option, "") for option in options] or [entry for entry, _ in named_in(question)]
    levels = {entry: level for entry in named if entry and (level := _level(entry)) is not None}
    ranked = [option for option in options if not re.search(r"(?i)\b(?:same|equal\w*|neither|both)\b", option)]
    if len(levels) < max(len(ranked), 2):
        return None
    order = sorted(levels, key=levels.__getitem__, reverse=bool(asked[1]))
    if re.search(r"\b(?:order|arrange|rank|sort)", question, re.I):
        return Finding(tuple(order), by_name=False)
    return Finding(tuple(order[:2]), by_name=False, choice=named.index(order[0]) if options else None)


def _between(question: str, options: Sequence[str]) -> Finding | None:
    ends = {entry: level for entry, _ in named_in(question) if (level := _level(entry)) is not None}
    if len(ends) != 2:
        return None
    low, high = sorted(ends.values())
    named = [entry_named(option, "") for option in options]
    inside = [(n, entry) for n, entry in enumerate(named) if entry and low < (_level(entry) or low) < high]
    return Finding((inside[0][1], *ends), by_name=False, choice=inside[0][0]) if len(inside) == 1 else None


def _in_order(question: str, options: Sequence[str]) -> Finding | None:
    """Of options that are lists of marks, the one that runs the way that is asked."""
    rising = bool(re.search(r"(?i)\b(?:slow|soft|quiet)\w* to\b", question))
    rows = [[entry for entry, _ in named_in(option) if _level(entry) is not None] for option in options]
    right = [n for n, row in enumerate(rows) if row == sorted(row, key=lambda e: _level(e) or 0, reverse=not rising)]
    listed = min(map(len, rows)) > 2 and len(right) == 1
    return Finding(tuple(rows[right[0]]), by_name=False, choice=right[0]) if listed else None


def check_order(statement: str) -> tuple[Finding, bool] | None:
    """Whether one tempo mark is faster than another, or one dynamic louder."""
    asked = re.search(r"\b(?:(fast|quick|loud)|slow|soft|quiet)er than\b", statement, re.I)
    levels = {entry: level for entry, _ in named_in(statement) if (level := _level(entry)) is not None}
    if not asked or len(levels) != 2:
        return None
    first, second = levels.values()
    return Finding(tuple(levels)), (first > second) == bool(asked[1])


def _level(entry: Entry) -> float | None:
    if pace := re.search(r"(\d+)–(\d+) beats a minute", entry.note):
        return int(pace[1]) + int(pace[2])
    return next((_DYNAMICS.index(name) for name in entry.names if name in _DYNAMICS), None)
