"""Arguments that several tools take."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any, TypeVar

from museagent.agent.answer import CannotAnswer
from museagent.agent.phrasing import counted, ordinal
from museagent.agent.question import Question
from museagent.agent.tool import Slot

T = TypeVar("T")

_POSITION_KINDS = frozenset({"ordinal", "edge", "several"})


def _positions(question: Question) -> list[int] | None:
    for count in question.values("several"):
        return list(range(1, count + 1) if count > 0 else range(count, 0))
    return question.values("ordinal") or question.values("edge") or None


def _position(question: Question) -> int | None:
    return next(iter(question.values("ordinal") or question.values("edge")), None)


Position = Annotated[int | None, Slot("Only the nth; -1 is the last.", _position, _POSITION_KINDS - {"several"})]
Positions = Annotated[
    list[int] | None, Slot("Only these, counted from 1; -1 is the last.", _positions, _POSITION_KINDS)
]


def word_of(default: Any = None, /, **meanings: Any) -> Callable[[Question], Any]:
    """A slot's reader: the meaning of whichever of these words of the lexicon comes first."""
    return lambda question: meanings.get(question.first_of(*meanings), default)


def flag(description: str, *concepts: str) -> Slot:
    """A slot that is true when any of these words of the lexicon is said."""
    return Slot(description, lambda question: question.has(*concepts) or None)


def pick(items: Sequence[T], position: int, noun: str, label: str) -> T:
    if not 0 < abs(position) <= len(items):
        raise CannotAnswer(f"There is no {ordinal(position)} {noun}: I count {counted(len(items), noun)} in {label}.")
    return items[position - (position > 0)]
