"""Where a difference between take and score may be our misreading of the page."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from museagent.practice.results import ERRORS, Finding, Kind
from museagent.score import Score

SURE_CONFIDENCE = 0.8
SURE_CONFIDENCE_OF_PITCH = 0.9
SURE_CONFIDENCE_IF_REPEATED = 0.93  # a misreading shows on every pass, where a slip seldom does
SURE_BAR_CONFIDENCE = 0.7  # below this, any error in the bar is in doubt
MISREAD = "the page may have been misread here"

_TIMING: tuple[Kind, ...] = ("rhythm", "hesitation", "unsteady", "tempo", "uneven", "together")


def excuse_misreadings(score: Score, findings: Sequence[Finding]) -> list[Finding]:
    """The findings, with those that rest on a doubtful reading marked as unsure."""
    repeats = Counter(map(_likeness, findings))
    doubted = [_is_doubtful(score, finding, repeats[_likeness(finding)] > 1) for finding in findings]
    misread = {f.bar_index for f, doubt in zip(findings, doubted, strict=True) if doubt and f.kind == "wrong"}
    return [
        replace(finding, unsure=finding.unsure or MISREAD)
        if doubt or (finding.cause == "ties" and finding.bar_index in misread)  # a misread note makes a slur a tie
        else finding
        for finding, doubt in zip(findings, doubted, strict=True)
    ]


def _likeness(finding: Finding) -> tuple[object, ...]:
    return finding.kind, finding.bar_index, finding.expected, finding.played


def _is_doubtful(score: Score, finding: Finding, repeated: bool) -> bool:
    if finding.kind not in (*ERRORS, *_TIMING):
        return False
    bar = score.bars[finding.bar_index]
    leads_in = finding.kind == "hesitation" and finding.beat == 1 and finding.bar_index > 0
    if bar.doubtful or (leads_in and score.bars[finding.bar_index - 1].doubtful):
        return True
    if bar.place and bar.place.confidence < SURE_BAR_CONFIDENCE:
        return True
    notes = [((chord.onset, note.pitch), note) for chord in bar.chords for note in chord.notes]
    blamed = {key for key, note in notes if note.id in finding.score_ids}
    places = [note.place for key, note in notes if key in blamed]  # a misread twin can take a note's strike
    if finding.kind not in ("wrong", "missing"):  # a note or a value that the reader overlooked has no confidence
        places.append(bar.place)
    least = SURE_CONFIDENCE_IF_REPEATED if repeated else SURE_CONFIDENCE
    least = max(least, SURE_CONFIDENCE_OF_PITCH) if finding.kind == "wrong" else least
    return any(place and place.confidence < least for place in places)
