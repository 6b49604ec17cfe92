"""A grading in words, for the terminal and the report."""

from collections.abc import Iterable
from itertools import groupby

from museagent.practice.results import ERRORS, Advice, Grading

BEAT_NAMES = {
    4.0: "whole",
    3.0: "dotted half",
    2.0: "half",
    1.5: "dotted quarter",
    1.0: "quarter",
    0.75: "dotted eighth",
    0.5: "eighth",
    0.25: "sixteenth",
}


def bar_ranges(bars: Iterable[int]) -> str:
    """Such as "bar 3" or "bars 1–4, 9"."""
    numbers = sorted(set(bars))
    groups = [[bar for _, bar in group] for _, group in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    ranges = ", ".join(str(group[0]) if len(group) == 1 else f"{group[0]}–{group[-1]}" for group in groups)
    return f"{'bar' if len(numbers) == 1 else 'bars'} {ranges}"


def advice_text(advice: Advice) -> str:
    tries = (
        f"wrong in {advice.failed_attempts} of {advice.attempts} attempts: "
        if advice.attempts > 1 and advice.failed_attempts
        else ""
    )
    return tries + "; ".join(advice.reasons)


def overview(grading: Grading) -> list[tuple[str, str]]:
    """Headings with one line each: what was played, and how."""
    played = [bar for bar in grading.bars if bar.attempt]
    extent = bar_ranges(bar.bar for bar in played)
    for hand in ("right", "left"):
        if alone := [bar.bar for bar in played if bar.hands == hand]:
            extent += f"; {hand} hand alone" + (f" in {bar_ranges(alone)}" if len(alone) < len(played) else "")
    counts = {"right": grading.matched, "wrong": grading.wrong, "missed": grading.missing, "extra": grading.extra}
    lines = [("Played", extent), ("Notes", ", ".join(f"{count} {word}" for word, count in counts.items()))]
    if left_out := [bar.bar for bar in grading.bars if bar.status == "not played"]:
        lines.insert(1, ("Not played", bar_ranges(left_out)))
    if grading.tempo:
        lines.append(("Tempo", _tempo(grading, grading.tempo)))
    remarks = {
        "rhythm": "Rhythm",
        "hesitation": "Hesitations",
        "restart": "Broke off",
        "unsteady": "Unsteady",
        "uneven": "Uneven",
        "together": "Hands apart",
        "articulation": "Articulation",
        "dynamics": "Dynamics",
    }
    for kind, heading in remarks.items():
        if found := [finding for finding in grading.findings if finding.kind == kind and finding.counts]:
            where = bar_ranges(finding.bar for finding in found)
            if kind in ("rhythm", "articulation", "dynamics"):  # their headings do not say what was wrong
                others = any(finding.text != found[0].text for finding in found)
                where += f": {'such as ' * others}{found[0].text}" + f" in bar {found[0].bar}" * others
            lines.append((heading, where))
    doubts = [
        finding for finding in grading.findings if finding.unsure and not finding.dismissed and finding.kind in ERRORS
    ]
    for reason in dict.fromkeys(finding.unsure for finding in doubts):
        where = bar_ranges(finding.bar for finding in doubts if finding.unsure == reason)
        lines.append(("Unsure", f"{where}: {reason}, so the doubtful notes do not count"))
    return lines


def scores(grading: Grading) -> list[tuple[str, str]]:
    values = {
        "overall": grading.eva_all,
        "notes": grading.eva_note,
        "speed": grading.eva_speed,
        "steadiness": grading.eva_stability,
        "keeping tempo": grading.eva_tempo_sync,
    }
    return [(name, f"{value:.1%}" if 0.995 <= value < 1 else f"{value:.0%}") for name, value in values.items()]


def _tempo(grading: Grading, tempo: float) -> str:
    text = f"{BEAT_NAMES.get(grading.beat, 'beat')} = {tempo:.0f}"
    if not grading.target_tempo or not grading.target_source:
        return text
    change = tempo / grading.target_tempo - 1
    if not grading.target_source.startswith("the "):
        verdict = "which suits" if abs(change) < 0.1 else "slow for" if change < 0 else "fast for"
        return f"{text}, {verdict} {grading.target_source}"
    verdict = "close to" if abs(change) < 0.05 else f"{abs(change):.0%} {'slower' if change < 0 else 'faster'} than"
    return f"{text}, {verdict} {grading.target_source} ({grading.target_tempo:.0f})"
