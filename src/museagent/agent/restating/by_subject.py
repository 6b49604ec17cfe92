"""An open question for one of the facts that are asked for most, told by its subject alone.

It is taken so only if all its other musical words are of those that this subject brings with it: "the span of bars that
the repeat signs enclose" is about no range of pitch.
"""

import re
from dataclasses import dataclass

from museagent.agent.knowledge.base import names_a_topic
from museagent.agent.language.lexicon import concepts
from museagent.agent.language.reader import read_terms
from museagent.agent.language.spelling import tidy
from museagent.agent.language.terms import SCOPE_KINDS, Term
from museagent.agent.question import Question
from museagent.agent.restating.plain import Plain
from museagent.agent.restating.sense import sense_of
from museagent.agent.restating.subjects import SUBJECTS, Subject
from museagent.agent.routing import Candidate
from museagent.agent.scope import Scope

_ANYWHERE = "what exist play describe performer marking number bar staff page line system search"
_SURE, _LIKELY, _POSSIBLE = 0.87, 0.65, 0.45  # the network's chance for a subject
_ACCOUNTED_FOR = 0.9  # a tool with this score gives way only to a sure subject


@dataclass(frozen=True, slots=True)
class Likely:
    plain: Plain
    chance: float

    def goes_before(self, best: Candidate) -> bool:
        """Whether it is tried before the tool that fits the words best, and not just after all the tools."""
        if best.score < _ACCOUNTED_FOR:
            return self.chance >= _LIKELY
        return self.chance >= _SURE and (best.profile.name != self.plain.tool or self.plain.text.startswith("How many"))


def restated_by_subject(question: Question, scope: Scope) -> Plain | None:
    text = tidy(question.text)
    if not _is_open(question):
        return None
    one_bar = scope.is_one_bar and scope.beat is None
    for subject in SUBJECTS:
        if (one_bar or not subject.of_a_bar) and re.search(subject.cue, text, re.I):
            rest = re.sub(rf"\b(?:{subject.idle})", " ", text, flags=re.I)
            other = re.search(rf"\b(?:{subject.unless})\b", rest, re.I)
            if not other and all(_is_brought(term, subject) for term in read_terms(rest)):
                likely = likely_subject(question, scope)
                return likely.plain if likely and likely.chance >= _SURE else _plain(subject, scope)
    return None


def likely_subject(question: Question, scope: Scope) -> Likely | None:
    """By the network: for words that neither the rules above nor a tool's examples account for."""
    if not _is_open(question, or_request=True) or scope.beat is not None or scope.page or scope.line not in (None, 1):
        return None
    label, chance, chances = sense_of(question.as_said.text, "subjects")
    if label in ("symbol", "chord") and chance < _SURE:  # the tool for chords also quotes a printed symbol
        label, chance = "chord", chances["symbol"] + chances["chord"]
    subject = next((each for each in SUBJECTS if each.label == label), None)
    ends = (1, -1) if label in ("bar_count", "repeat") else (1,)  # bars that are named only to say where to look
    of_the_whole = all(bars.first == bars.last and bars.first in ends for bars in scope.bars)
    if subject is None or chance < _POSSIBLE or not (scope.is_one_bar if subject.of_a_bar else of_the_whole):
        return None
    return Likely(_plain(subject, scope), chance)


def _is_open(question: Question, *, or_request: bool = False) -> bool:
    if question.choices or question.abc or question.as_said.says("json|kern|abc"):
        return False
    requests = or_request and question.says(r"(?:can|could|would|will) you|tell me|which|what")
    return not question.is_polar or requests or question.says(r"or (?:in )?(?:two|both)")


def _plain(subject: Subject, scope: Scope) -> Plain:
    whole = scope.on_all_staves() if subject.tool == "markings" else scope
    return Plain(subject.tool, subject.text, whole if subject.of_a_bar else Scope(scope.file))


def _is_brought(term: Term, subject: Subject) -> bool:
    brings = {word.replace("_", " ") for word in f"{subject.brings} {_ANYWHERE}".split()}
    if term.kind == "word":
        known = term.value in concepts()
        return term.value in brings if known else not names_a_topic(term.text.lower().split())
    if term.kind in ("category", "subject", "sign"):
        return term.value in brings
    if term.kind == "bars" and not subject.of_a_bar:
        return "bars" in brings and len(term.value) == 2 and all(bars.counted for bars in term.value)
    in_place = subject.of_a_bar and term.kind in SCOPE_KINDS
    return in_place or term.kind in ("filler", "piece") or term.kind in brings - {"number", "staff", "page", "line"}
