"""From findings to counts, scores, patterns and advice. Done again whenever a teacher dismisses a finding."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from statistics import fmean, median

from museagent.practice.results import NOTE_ERRORS, Advice, BarGrade, Finding, GradedNote, Grading, Kind, Pattern

MAX_REASONS = 4
WORTH_PRACTISING = 0.5
WEIGHTS: dict[Kind, float] = {
    "wrong": 1.2,
    "missing": 1.0,
    "extra": 0.7,
    "rhythm": 1.3,
    "hesitation": 1.3,
    "restart": 1.5,
    "skip": 0.0,
}
REMARK_WEIGHT = 0.25
_BEAT_PARTS = {0.17: "⅙", 0.25: "¼", 0.33: "⅓", 0.5: "½", 0.67: "⅔", 0.75: "¾", 0.83: "⅚"}
_TIMES = ("twice", "three times", "four times", "five times", "six times", "seven times", "eight times", "nine times")


def tally(grading: Grading, dismissed: Collection[str] = ()) -> Grading:
    """The grading with everything that follows from its findings filled in. `dismissed` holds finding ids."""
    findings = tuple(replace(finding, dismissed=finding.id in dismissed) for finding in grading.findings)
    by_attempt = defaultdict(list)
    for finding in findings:
        by_attempt[finding.bar_index, finding.attempt].append(finding)
    bars = tuple(_counted(bar, by_attempt[bar.bar_index, bar.attempt]) for bar in grading.bars)
    judged = [bar for bar in bars if bar.status != "not assigned"]
    matched, missing, extra, wrong, unsure = (
        sum(getattr(bar, name) for bar in judged) for name in ("matched", "missing", "extra", "wrong", "unsure")
    )
    timed = [bar for bar in judged if bar.tempo and not bar.free_tempo] or [bar for bar in judged if bar.tempo]
    speed, stability, sync = (
        round(fmean(getattr(bar, name) for bar in timed), 3) if timed else 1.0
        for name in ("eva_speed", "eva_stability", "eva_tempo_sync")
    )
    note = _note_score(matched, missing + extra + wrong)
    targets = [bar.target_tempo for bar in timed if bar.target_tempo]
    return replace(
        grading,
        bars=bars,
        notes=_with_statuses(grading.notes, findings),
        findings=findings,
        patterns=_patterns(findings),
        practise=_advice(bars, findings),
        tempo=round(median(bar.tempo or 0 for bar in timed), 1) if timed else None,
        target_tempo=round(median(targets), 1) if targets else None,
        matched=matched,
        missing=missing,
        extra=extra,
        wrong=wrong,
        unsure=unsure,
        eva_all=overall(note, speed, stability, sync) if matched else 0.0,
        eva_note=note,
        eva_speed=speed,
        eva_stability=stability,
        eva_tempo_sync=sync,
    )


def how_often(count: int) -> str:
    return "once" if count == 1 else _TIMES[count - 2] if count - 2 < len(_TIMES) else f"{count} times"


def overall(note: float, speed: float, stability: float, sync: float) -> float:
    return round(note * (1 + speed + stability + sync) / 4, 3)


def _note_score(matched: int, errors: int) -> float:
    return round(matched / (matched + errors), 3) if errors else 1.0


def _counted(bar: BarGrade, findings: Sequence[Finding]) -> BarGrade:
    counts = Counter(finding.kind for finding in findings if finding.counts)
    unsure = sum(1 for f in findings if f.unsure and not f.dismissed and replace(f, unsure=None).is_error)
    note = _note_score(bar.matched, sum(counts[kind] for kind in NOTE_ERRORS))
    status = bar.status
    if status not in ("not assigned", "not played"):
        status = "wrong" if any(finding.is_error for finding in findings) else "unsure" if unsure else "right"
    return replace(
        bar,
        status=status,
        missing=counts["missing"],
        extra=counts["extra"],
        wrong=counts["wrong"],
        unsure=unsure,
        eva_note=note,
        eva_all=overall(note, bar.eva_speed, bar.eva_stability, bar.eva_tempo_sync),
    )


def _with_statuses(notes: Sequence[GradedNote], findings: Sequence[Finding]) -> tuple[GradedNote, ...]:
    marked = list(notes)
    for finding in findings:
        if (index := finding.note_index) is not None and not finding.counts:
            marked[index] = replace(notes[index], status="ignored" if finding.dismissed else "unsure")
    return tuple(marked)


def _patterns(findings: Sequence[Finding]) -> tuple[Pattern, ...]:
    groups = defaultdict(list)
    for finding in findings:
        if not finding.is_error:
            continue
        if finding.kind == "wrong" and not (finding.cause or "").startswith("an octave"):
            played, expected = ((name or "").rstrip("-0123456789") for name in (finding.played, finding.expected))
            names = f"{played} for {expected}" if finding.cause else finding.text
            groups[names, finding.cause or "perhaps misread"].append(finding)
        elif finding.cause:
            hand = f"{finding.hand} hand " if finding.kind == "wrong" and finding.hand else ""
            groups[hand + finding.cause, ""].append(finding)
    patterns = [
        Pattern(
            f"{what} {how_often(len(group))}: {cause}" if cause else f"{what}: {how_often(len(group))}",
            cause or group[0].cause or "",
            tuple(sorted({finding.bar for finding in group})),
            tuple(finding.id for finding in group),
        )
        for (what, cause), group in groups.items()
        if len(group) > 1
    ]
    return tuple(sorted(patterns, key=lambda pattern: -len(pattern.findings)))


def _advice(bars: Sequence[BarGrade], findings: Sequence[Finding]) -> tuple[Advice, ...]:
    """A bar weighs more the more that went wrong in it, and half as much if its last attempt was clean."""
    by_bar, attempts = defaultdict(list), defaultdict(set)
    for finding in findings:
        if finding.counts and _weight(finding):
            by_bar[finding.bar].append(finding)
    for bar in bars:
        attempts[bar.bar].add(bar.attempt)
    advice = []
    for number, found in by_bar.items():
        failed = {finding.attempt for finding in found if finding.is_error or finding.kind == "restart"}
        weights: dict[int, float] = defaultdict(float)
        for finding in found:
            weights[finding.attempt] += _weight(finding)
        weight = sum(each**0.7 if each > 1 else each for each in weights.values())
        weight *= 1.0 if max(attempts[number]) in failed else 0.5
        if failed or weight >= WORTH_PRACTISING:
            advice.append(
                Advice(number, round(weight, 2), len(attempts[number] - {0}), len(failed - {0}), _reasons(found))
            )
    return tuple(sorted(advice, key=lambda item: (-item.weight, item.bar)))


def _weight(finding: Finding) -> float:
    return WEIGHTS.get(finding.kind, REMARK_WEIGHT)


def _reasons(findings: Sequence[Finding]) -> tuple[str, ...]:
    if not any(finding.attempt for finding in findings):
        return ("not played",)
    counts = Counter(describe(finding) for finding in sorted(findings, key=lambda finding: -_weight(finding)))
    reasons = [text if count == 1 else f"{text}, {how_often(count)}" for text, count in counts.items()]
    if len(reasons) > MAX_REASONS:
        return (*reasons[: MAX_REASONS - 1], f"and {len(reasons) - MAX_REASONS + 1} more")
    return tuple(reasons)


def describe(finding: Finding) -> str:
    """A finding with its place in the bar: "F4 for F♯4 (right hand, beat 2)"."""
    if finding.kind in ("tempo", "unsteady", "together", "dynamics", "skip"):
        return finding.text
    return f"{finding.text} ({f'{finding.hand} hand, ' if finding.hand else ''}beat {_beat_name(finding.beat)})"


def _beat_name(beat: float) -> str:
    part = _BEAT_PARTS.get(round(beat % 1, 2))
    return f"{int(beat)}{part}" if part else f"{beat:g}"
