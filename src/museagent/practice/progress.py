"""Several takes of one piece, side by side."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, median
from typing import Literal

from museagent.practice.results import Grading
from museagent.practice.tally import describe, overall

NOTICEABLE_CHANGE = 0.01


@dataclass(frozen=True, slots=True)
class Trouble:
    """A bar that has gone wrong in more than one take."""

    bar: int
    failed_takes: int
    takes: int  # that played it
    still: bool  # it was wrong the last time too
    commonest: str


@dataclass(frozen=True, slots=True)
class Comparison:
    """Two takes on the bars that both played. Each pair is the earlier, then the later."""

    verdict: Literal["better", "worse", "about the same", "no bars in common"]
    bars: tuple[int, ...]
    eva_all: tuple[float, float]
    errors: tuple[int, int]
    tempo: tuple[float | None, float | None]
    fixed: tuple[int, ...]  # bars that were wrong and no longer are
    new: tuple[int, ...]  # and the reverse


def recurring_trouble(gradings: Sequence[Grading]) -> tuple[Trouble, ...]:
    """`gradings` are in order of date. The worst bar comes first."""
    outcomes: dict[int, list[bool]] = defaultdict(list)
    faults: dict[int, Counter[str]] = defaultdict(Counter)
    for grading in gradings:
        failed = _failed(grading)
        for bar in _played(grading):
            outcomes[bar].append(bar in failed)
        for finding in grading.findings:
            if finding.is_error and finding.attempt:
                faults[finding.bar][describe(finding)] += 1
    troubles = [
        Trouble(bar, sum(fails), len(fails), fails[-1], faults[bar].most_common(1)[0][0])
        for bar, fails in outcomes.items()
        if sum(fails) > 1
    ]
    return tuple(sorted(troubles, key=lambda trouble: (not trouble.still, -trouble.failed_takes, trouble.bar)))


def compare(earlier: Grading, later: Grading) -> Comparison:
    shared = _played(earlier) & _played(later)
    if not shared:
        return Comparison(
            "no bars in common", (), (earlier.eva_all, later.eva_all), (0, 0), (earlier.tempo, later.tempo), (), ()
        )
    same_aim = (earlier.assignment.tempo, earlier.target_source) == (later.assignment.tempo, later.target_source)
    (old, old_errors, old_tempo), (new, new_errors, new_tempo) = (_on(g, shared, same_aim) for g in (earlier, later))
    return Comparison(
        "about the same" if abs(new - old) < NOTICEABLE_CHANGE else "better" if new > old else "worse",
        tuple(sorted(shared)),
        (old, new),
        (old_errors, new_errors),
        (old_tempo, new_tempo),
        fixed=tuple(sorted(shared & _failed(earlier) - _failed(later))),
        new=tuple(sorted(shared & _failed(later) - _failed(earlier))),
    )


def _on(grading: Grading, bars: set[int], same_aim: bool) -> tuple[float, int, float | None]:
    """Speed is left out of the score where the takes were to be at different tempos."""
    grades = [grade for grade in grading.bars if grade.bar in bars and grade.attempt]
    tempos = [grade.tempo for grade in grades if grade.tempo]
    errors = sum(finding.is_error and finding.bar in bars for finding in grading.findings)
    score = fmean(
        overall(g.eva_note, g.eva_speed if same_aim else 1, g.eva_stability, g.eva_tempo_sync) for g in grades
    )
    return round(score, 3), errors, round(median(tempos), 1) if tempos else None


def _played(grading: Grading) -> set[int]:
    return {grade.bar for grade in grading.bars if grade.status in ("right", "wrong", "unsure")}


def _failed(grading: Grading) -> set[int]:
    return {grade.bar for grade in grading.bars if grade.status == "wrong"}
