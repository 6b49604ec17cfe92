"""Following a take through its score, and grading it.

Importing this is cheap. The work is in `practice.grading`, which loads NumPy and Numba.
"""

from museagent.practice.progress import Comparison, Trouble, compare, recurring_trouble
from museagent.practice.results import (
    ERRORS,
    NOTE_ERRORS,
    Advice,
    Assignment,
    BarGrade,
    Finding,
    GradedNote,
    Grading,
    OtherPieceError,
    Pattern,
    TempoPoint,
)
from museagent.practice.tally import describe

__all__ = [
    "ERRORS",
    "NOTE_ERRORS",
    "Advice",
    "Assignment",
    "BarGrade",
    "Comparison",
    "Finding",
    "GradedNote",
    "Grading",
    "OtherPieceError",
    "Pattern",
    "TempoPoint",
    "Trouble",
    "compare",
    "describe",
    "recurring_trouble",
]
