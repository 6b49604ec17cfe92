"""A question in the words that one tool is sure to understand."""

from dataclasses import dataclass

from museagent.agent.scope import Scope


@dataclass(frozen=True, slots=True)
class Plain:
    tool: str
    text: str  # names no place
    scope: Scope
