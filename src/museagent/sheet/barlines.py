"""Finds a system's barlines, among those that the network saw and the strokes that it overlooked."""

from collections import Counter
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from museagent.sheet.detect import Symbol
from museagent.sheet.sampling import PIXEL, sample
from museagent.sheet.staves import Staff
from museagent.sheet.systems import System
from museagent.vocabulary import GROUP_OF

_SURE = 0.46  # of a plain barline, on each staff
_CLEARANCES = {"head": 0.95, "sign": 2.2, "barline": 1.9}  # a stroke nearer than this to a symbol is part of it


@dataclass(frozen=True, slots=True)
class Barline:
    kind: str  # one of the vocabulary's, or "" for the open end of a staff
    xs: tuple[float, ...]  # on each staff


def add_overlooked_barlines(staves: list[Staff], ink: np.ndarray) -> None:
    """On an engraved page, nothing else runs from the top line to the bottom one without a head or a sign."""
    others = [s for staff in staves for s in staff.symbols if GROUP_OF[s.kind] in _CLEARANCES]
    others = [s for s in others if s.kind != "single" or s.confidence > _SURE]
    taken = np.array([(s.x, s.y, _CLEARANCES[GROUP_OF[s.kind]]) for s in others]).reshape(-1, 3)
    for staff in staves:
        xs = np.arange(staff.left + 3, staff.right - 3, PIXEL / 2)
        middles, spaces = np.interp(xs, staff.xs, staff.ys), np.interp(xs, staff.xs, staff.spaces)
        inked = sample(ink, xs, middles + spaces * np.linspace(-2.6, 2.6, 14)[:, None], PIXEL)
        last = 0.0
        for x in xs[(inked[2:-2].min(0) > 45) & (inked[[0, -1]].max(0) < 25)].tolist():
            near = (abs(taken[:, 0] - x) < taken[:, 2]) & (abs(taken[:, 1] - staff.y(x)) < 6)
            if x - last > 1 and not near.any():
                staff.symbols.append(Symbol.plain("single", x, staff.y(x), 0.5))
            last = x
        staff.symbols.sort(key=lambda symbol: symbol.x)


def find_barlines(system: System) -> list[Barline]:
    """With the system's two ends. A barline needs the word of about half the staves."""
    clusters: list[dict[int, Symbol]] = []
    for index, staff in enumerate(system.staves):
        for line in sorted(staff.of_group("barline"), key=lambda line: -line.confidence):
            near = [cluster for cluster in clusters if abs(cluster[max(cluster)].x - line.x) < 1.9]
            if near:
                near[0].setdefault(index, line)
            else:
                clusters.append({index: line})
    count = len(system.staves)
    heads = [head for staff in system.staves for head in staff.of_group("head")]
    barlines = [Barline("", tuple(staff.left for staff in system.staves))]
    for cluster in sorted(clusters, key=lambda cluster: fmean(line.x for line in cluster.values())):
        votes: Counter[str] = Counter()
        for line in cluster.values():
            votes[line.kind] += line.confidence  # type: ignore[assignment]
        x = fmean(line.x for line in cluster.values())
        # A stem from one staff to the other looks the same, but touches a head.
        stem = any(abs(head.x - x) < 0.85 and head.confidence > 0.6 for head in heads)
        if (
            votes.total() > (0.85 if stem else _SURE if set(votes) == {"single"} else 0.3) * count
            and x > system.left + 2
        ):
            xs = tuple(cluster[index].x if index in cluster else x for index in range(count))
            barlines.append(Barline(votes.most_common(1)[0][0], xs))
    if system.right - barlines[-1].xs[0] > 2.5:
        barlines.append(Barline("", (system.right + 1,) * count))
    return barlines
