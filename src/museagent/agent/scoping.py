"""From the terms of a question to its `Scope`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from museagent.agent.answer import CannotAnswer
from museagent.agent.language.terms import Term
from museagent.agent.question import Question
from museagent.agent.scope import BarRange, Scope


def read_scope(question: Question, *, taken: frozenset[str] = frozenset(), near: tuple[BarRange, ...] = ()) -> Scope:
    """Terms of the `taken` kinds are a tool's own arguments. `near` is what "this bar" and "the next bar" go by."""
    return scope_of([term for term in question.terms if term.kind not in taken or term.kind == "bars"], near=near)


def scope_of(terms: Sequence[Term], *, near: tuple[BarRange, ...] = ()) -> Scope:
    def values(kind: str) -> list[Any]:
        return [term.value for term in terms if term.kind == kind]

    def only(kind: str) -> Any:
        """Naming both hands, or two voices, narrows nothing."""
        return found.pop() if len(found := set(values(kind))) == 1 else None

    bars = tuple(dict.fromkeys(bars for ranges in values("bars") for bars in ranges))
    for term in terms:
        if term.kind == "relative" and not bars:
            if not near and term.text.lower() != "there":
                raise CannotAnswer("Which bar do you mean? Give its number.")
            bars = _stepped(near, term.value)
    hand, staff, voice, part = only("hand"), only("staff"), only("voice"), only("part")
    if len(values("part")) == 2 and "melody" in (parts := values("part")):
        part = parts[parts[0] == "melody"]
    if (clef := only("clef")) and not (hand or staff or part or voice):
        part = f"{clef} clef"
    if part == "melody" and (hand or staff):
        part = None
    if voice and any("V" in term.text for term in terms if term.kind == "voice"):  # ABC's own numbering
        voice, part = None if hand or staff else voice, None
    file = only("file")
    return Scope(
        file and str(file), bars, only("page"), only("line"), hand, staff, part, voice, only("beat"), only("take")
    )


def inherit(scope: Scope, earlier: Scope, *, all_staves: bool = False) -> Scope:
    """A follow-up's scope: what it says of bars or of staves replaces that much of the earlier one."""
    if not (scope.bars or scope.page or scope.line):
        beat = earlier.beat if scope.beat is None else scope.beat
        scope = replace(scope, bars=earlier.bars, page=earlier.page, line=earlier.line, beat=beat)
    if not (scope.hand or scope.staff or scope.part or scope.voice or all_staves):
        scope = replace(scope, hand=earlier.hand, staff=earlier.staff, part=earlier.part, voice=earlier.voice)
    return replace(scope, file=scope.file or earlier.file, take=scope.take or earlier.take)


def _stepped(near: tuple[BarRange, ...], step: int) -> tuple[BarRange, ...]:
    if not step:
        return near
    edge = near[-1].last if step > 0 else near[0].first
    if edge + step < 0 <= edge or edge < 0 <= edge + step:
        raise CannotAnswer(f"There is no bar {'after' if step > 0 else 'before'} that one.")
    return (BarRange(edge + step, edge + step),)
