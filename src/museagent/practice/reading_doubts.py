"""Where a difference between take and score may be our misreading of the page."""

from collections.abc import Iterable
from dataclasses import replace

from museagent.practice.results import ERRORS, Finding
from museagent.score import Score

SURE_CONFIDENCE = 0.9
MISREAD = "the page may have been misread here"


def excuse_misreadings(score: Score, findings: Iterable[Finding]) -> list[Finding]:
    """The findings, with those that rest on a doubtful reading marked as unsure."""
    return [replace(f, unsure=f.unsure or MISREAD) if _is_doubtful(score, f) else f for f in findings]


def _is_doubtful(score: Score, finding: Finding) -> bool:
    bar = score.bars[finding.bar_index]
    if finding.kind not in (*ERRORS, "unsteady", "tempo", "uneven", "together"):
        return False
    if bar.doubtful:
        return True
    notes = [note for chord in bar.chords for note in chord.notes if note.id in finding.score_ids]
    return any(note.place and note.place.confidence < SURE_CONFIDENCE for note in notes)
