"""Checking what a player was asked for against the score."""

import math

from museagent.errors import MuseAgentError
from museagent.practice.chart import named_part
from museagent.practice.results import Assignment
from museagent.score import Score

SLOWEST_TEMPO, FASTEST_TEMPO = 10, 500


def check_assignment(score: Score, assignment: Assignment) -> list[int] | None:
    """The positions of the assigned bars. Raises `MuseAgentError` where the assignment cannot be met."""
    if assignment.hand not in (None, "right", "left", "both"):
        raise MuseAgentError(f"the hand must be right, left or both, not {assignment.hand!r}")
    tempo = assignment.tempo
    if tempo is not None and not (math.isfinite(tempo) and SLOWEST_TEMPO <= tempo <= FASTEST_TEMPO):
        raise MuseAgentError(f"the tempo must be from {SLOWEST_TEMPO} to {FASTEST_TEMPO} beats a minute")
    if assignment.part is not None:
        named_part(score, assignment.part)
    if assignment.bars is None:
        return None
    numbers, wanted = {bar.number for bar in score.bars}, set(assignment.bars)
    if not wanted:
        raise MuseAgentError("no bars are assigned")
    if numbers and not (min(numbers) <= min(wanted) and max(wanted) <= max(numbers) and wanted & numbers):
        raise MuseAgentError(
            f"there is no bar {max(wanted - numbers)}: the score has bars {min(numbers)} to {max(numbers)}"
        )
    return [index for index, bar in enumerate(score.bars) if bar.number in wanted]
