"""What a controller gives back."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from museagent.agent.answer import Evidence
from museagent.agent.phrasing import bars_label, sentence
from museagent.agent.scope import BarRange, Scope


@dataclass(frozen=True, slots=True)
class Focus:
    """What a follow-up question inherits."""

    tool: str | None = None
    scope: Scope = field(default_factory=Scope)
    bars: tuple[BarRange, ...] = ()  # "this bar"
    question: str = ""  # written out in full
    subject: str | None = None  # "it"

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Focus":
        def ranges(items: list[dict[str, Any]]) -> tuple[BarRange, ...]:
            return tuple(BarRange(**item) for item in items)

        scope = Scope(**data["scope"] | {"bars": ranges(data["scope"]["bars"])})
        return cls(data["tool"], scope, ranges(data["bars"]), data["question"], data["subject"])


@dataclass(frozen=True, slots=True)
class Reply:
    answer: str
    choice: str | None = None  # "A", "B", ...; a guess, if `answered` is false
    evidence: tuple[Evidence, ...] = ()
    answered: bool = True  # false where the question was declined
    verdict: bool | None = None  # for a yes-or-no question
    value: object = None  # as in `Answer`
    estimate: bool = False
    source: str | None = None
    tools: tuple[str, ...] = ()
    focus: Focus = field(default_factory=Focus)

    def to_json(self) -> dict[str, Any]:
        shown = ("answer", "choice", "answered", "verdict", "estimate", "source")
        return {name: getattr(self, name) for name in shown} | {
            "value": plain_value(self.value),
            "tools": list(self.tools),
            "evidence": [asdict(evidence) for evidence in self.evidence],
        }


def joined_replies(replies: Sequence[Reply]) -> Reply:
    """The answers to the parts of one question."""
    verdicts = [reply.verdict for reply in replies]
    return replace(
        replies[-1],
        answer=" ".join(reply.answer for reply in replies),
        evidence=tuple(dict.fromkeys(item for reply in replies for item in reply.evidence)),
        verdict=None if None in verdicts else all(verdicts),
        value=tuple(reply.value for reply in replies),
        estimate=any(reply.estimate for reply in replies),
        tools=tuple(dict.fromkeys(name for reply in replies for name in reply.tools)),
    )


def plain_value(value: object) -> Any:
    """A tool's value as JSON holds it."""
    if value is None or isinstance(value, bool | int | float):
        return value
    if isinstance(value, frozenset | set):
        return sorted(map(plain_value, value), key=lambda item: (isinstance(item, str), item))
    if isinstance(value, tuple | list) and not hasattr(value, "_fields"):
        return [plain_value(item) for item in value]
    return str(value)


def with_caveat(text: str, evidence: Sequence[Evidence]) -> str:
    """The text, and a warning if it rests on bars that may have been misread."""
    doubtful = {item.bar for item in evidence if item.doubtful and item.bar is not None}
    if not doubtful:
        return text
    return f"{text}{' ' if text.endswith(('.', '”')) else chr(10)}" + sentence(
        f"my reading of {bars_label(doubtful)} is doubtful, so check the page"
    )
