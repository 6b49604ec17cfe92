"""A rule turns the text that a pattern matches into a term."""

import re
from collections.abc import Callable
from typing import NamedTuple

from museagent.agent.language.terms import Term


class Rule(NamedTuple):
    pattern: str
    make: Callable[[re.Match[str]], Term | None]  # None leaves the text alone
    flags: int


def rule(pattern: str, make: Callable[[re.Match[str]], Term | None], *, cased: bool = False) -> Rule:
    return Rule(pattern, make, 0 if cased else re.IGNORECASE)
