"""A question, taken apart."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from museagent.agent.language.pasted import split_abc, split_options, strip_letters
from museagent.agent.language.reader import read_terms
from museagent.agent.language.terms import SCOPE_KINDS, Term
from museagent.errors import MuseAgentError

MAX_QUESTION_CHARS = 20_000  # with pasted music
MAX_PROSE_CHARS = 2_000
MAX_CHOICES = 26

_AUXILIARIES = r"is|are|was|were|am|do|does|did|has|have|had|can|could|should|would|will|must"
_POLITE = re.compile(r"\b(?:(?:can|could|would|will) you|do you know|can i (?:ask|see|have|get)|may i)\b", re.I)
_OPEN = re.compile(
    r"\b(?:what|which|who|whom|whose|where|when|why|how)\b"
    r"|(?:^|[,.:;] |please |and )(?:list|name|give|show|identify|tell(?! me (?:if|whether))|count|find|describe|select"
    r"|choose|state|determine|extract|read|spell|explain|write|provide|return|compare|locate)\b",
    re.I,
)
_ASKS_TRUTH = re.compile(
    r"\b(?:true or false|yes or no|whether|(?:me|check|know|wonder(?:ing)?) if)\b|, (?:right|correct|true)\?$", re.I
)
_TRUTH = re.compile(r"\W*(?:(yes|true|correct|t$|y$)|(no(?=\W*$|[,.;:] | [-–—(])|false|incorrect|f$|n$))\b", re.I)


@dataclass(frozen=True)
class Question:
    text: str  # as typed, less any pasted ABC and options
    choices: tuple[str, ...] = ()
    abc: str = ""  # music pasted into the question, which tools also get as their `Passage`

    @classmethod
    def parse(cls, typed: str, choices: Sequence[str] = ()) -> "Question":
        """Set apart pasted ABC and, if no `choices` are given, lettered options."""
        if max(map(len, (typed, *choices))) > MAX_QUESTION_CHARS or len(choices) > MAX_CHOICES:
            raise MuseAgentError(f"a question may have {MAX_QUESTION_CHARS:,} characters and {MAX_CHOICES} choices")
        if not choices:
            typed, choices = split_options(typed)
        text, abc = split_abc(typed)
        if len(text) > MAX_PROSE_CHARS:
            raise MuseAgentError(f"a question may have {MAX_PROSE_CHARS:,} characters, apart from pasted music")
        if not (text or abc):
            raise MuseAgentError("the question is empty")
        return cls(text, strip_letters(choices), abc)

    @cached_property
    def terms(self) -> tuple[Term, ...]:
        return tuple(term for term in read_terms(self.text) if term.kind != "filler")

    def values(self, *kinds: str) -> list[Any]:
        return [term.value for term in self.terms if term.kind in kinds]

    def has(self, *concepts: str) -> bool:
        """Whether any of these words of the lexicon is there, under any of its synonyms."""
        return any(value in concepts for value in self.values("word", "category"))

    def first_of(self, *concepts: str) -> Any:
        """The first of these words of the lexicon to appear, if any does."""
        return next((value for value in self.values("word", "category") if value in concepts), None)

    def says(self, pattern: str) -> bool:
        return bool(re.search(rf"\b(?:{pattern})\b", self.text, re.I))

    @cached_property
    def truths(self) -> tuple[bool | None, ...]:
        """For each choice, whether it says yes or no; empty unless there is one of each."""
        found = [_TRUTH.match(choice) for choice in self.choices]
        truths = tuple(match and bool(match[1]) for match in found)
        return truths if {True, False} <= set(truths) else ()

    @cached_property
    def is_polar(self) -> bool:
        """Whether yes or no answers it, as they do a statement."""
        if self.choices:
            return bool(self.truths)
        text = _POLITE.sub("", self.text).strip()
        if self.is_inverted or _ASKS_TRUTH.search(text):
            return True
        has_verb = re.search(
            rf"\b(?:{_AUXILIARIES}|\w+s(?= (?:an?|the|no|on|in|with|from)\b))\b.*\w|^(?:the|bar|measure) .*\.$",
            text,
            re.I,
        )
        return bool(has_verb) and not _OPEN.search(text) and not re.search(r"(?:\bis|\bare|_|:)\W*$", text)

    @cached_property
    def is_inverted(self) -> bool:
        """Whether it opens as "is", "does" and the like do, perhaps after saying where."""
        text = _POLITE.sub("", self.text).strip()
        opening = re.search(
            rf"(?:^|[,:;.] |\d )(?:(?:and|so|but) )?(?:{_AUXILIARIES})(?:n'?t)?\b(?! not)|^any\b", text, re.I
        )
        if not opening or _OPEN.search(text, 0, opening.start() + 1):
            return False
        return not (opening[0][0].isdigit() and not re.match(r"(?:in|at|on|for|between|from)\b", text, re.I))

    @property
    def is_negated(self) -> bool:
        return self.has("not") and not self.says(r"^(?:is|are|does|do|did|was)n'?t|or not")

    @property
    def points_at_music(self) -> bool:
        return any(term.kind in SCOPE_KINDS for term in self.terms)
