"""Choosing the tool for a question, from nothing but the tools' example wordings.

A tool scores well when its examples account for every telling word of the question (coverage), and when one of them
says nearly the same (likeness). A word that the tool has never seen counts against it, so that a question close to a
known one, but about something else, is declined.
"""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise

from museagent.agent.language.lexicon import lexicon_words
from museagent.agent.language.spelling import NUMBER_WORDS, mend, stem, tidy
from museagent.agent.language.terms import SCOPE_KINDS, Term
from museagent.agent.question import Question
from museagent.agent.tool import Tool, all_tools
from museagent.api.loading import source_version
from museagent.store.cache import remembered

CONFIDENT = 0.58  # the least score on which a tool is run
_SURE = 0.95
_UNKNOWN_WEIGHT = 2.6
_OFF_SUBJECT = 0.7  # on the score of a tool that has never seen the very thing that is asked for
_SLOT_WEIGHT = 2.4
_CLAIM_SHARE = 0.4  # of its weight, for a value that a yes-or-no question offers for checking
_PLAIN_WEIGHTS = {
    "@position": 1.3,
    "what": 0.7,
    "exist": 0.9,
    "<polar>": 0.9,
    "<bars>": 0.5,
    "play": 0.7,
    "not": 0.5,
    "<name>": 1.5,
    "<clef>": 1.2,
}
_POSITIONS = {1: "first", -1: "last"}
_OWN_TOKEN = ("word", "subject", "category", "sign")

Token = tuple[str, str]  # the kind of term, and what stands for it


@dataclass(frozen=True, slots=True)
class Candidate:
    tool: Tool
    score: float
    unexplained: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class _Learned:
    """What one tool's examples come to."""

    name: str
    examples: tuple[tuple[str, ...], ...]  # as the tool sees them
    tokens: tuple[str, ...]  # as any other would
    words: tuple[str, ...]  # as spelled


class Router:
    def __init__(self, tools: Mapping[str, Tool], learned: Iterable[_Learned]) -> None:
        self.tools = tools
        self._learned = {entry.name: entry for entry in learned}
        entries = self._learned.values()
        spread = Counter(token for entry in entries for token in entry.tokens)
        self._weights = {token: 0.4 + math.log(len(tools) / count + 0.5) for token, count in spread.items()}
        self._weights |= _PLAIN_WEIGHTS
        self._seen = {e.name: Counter(token for example in e.examples for token in set(example)) for e in entries}
        self._words = frozenset({*lexicon_words(), *NUMBER_WORDS, *(word for e in entries for word in e.words)})
        self._stems: set[str] | None = None

    def mended(self, text: str) -> str:
        """The text with its slips of typing put right."""
        return mend(text, self._words, self._knows)

    def recognised(self, question: Question, *, has_music: bool) -> bool:
        """Whether a tool that judges for itself is sure of this wording."""
        return any(tool.recognises and tool.recognises(question, has_music) >= _SURE for tool in self.tools.values())

    def rank(self, question: Question, *, has_music: bool, has_recording: bool = False) -> list[Candidate]:
        tokens = _tokens(question)
        ranked = [self._judge(tool, tokens, question, has_music) for tool in self.tools.values()]
        ranked = [replace(c, score=c.score * _hearing_share(c.tool, question, has_recording)) for c in ranked]
        return sorted(ranked, key=lambda candidate: -candidate.score)

    def claimed_words(self, question: Question, tool: Tool) -> list[Term]:
        """The question's words that the tool's open questions never use, and that so must be what is claimed."""
        asked = {
            token for example in self._learned[tool.name].examples if "<polar>" not in example for token in example
        }
        words = [term for term in question.terms if term.kind in ("word", "quote")]
        return [term for term in words if term.value not in asked and term.value not in _PLAIN_WEIGHTS]

    def _knows(self, word: str) -> bool:
        if word in self._words:
            return True
        self._stems = self._stems or set(map(stem, self._words))
        return stem(word) in self._stems

    def _weight(self, token: str) -> float:
        return self._weights.get(token, _SLOT_WEIGHT if token[0] == "@" else _UNKNOWN_WEIGHT)

    def _judge(self, tool: Tool, tokens: list[Token], question: Question, has_music: bool) -> Candidate:
        if tool.recognises:
            return Candidate(tool, tool.recognises(question, has_music), ())
        view = _view([token for token in tokens if token[0] != "name" or token[1] in self._weights], tool)
        seen = self._seen[tool.name]
        weights = {token: self._weight(token) for token in view}
        for token in weights.keys() - seen.keys() if question.is_polar else ():
            weights[token] *= _CLAIM_SHARE if token[0] == "<" and token != "<bars>" else 1
        total = sum(weights.values()) or 1.0
        known = {
            t: 1.0 if t[0] == "@" or (t in ("<bars>", "<clef>") and tool.takes_scope) else 1 - 0.3 ** seen[t]
            for t in weights
        }
        coverage = sum(weights[token] * known[token] for token in weights) / total
        unexplained = tuple(token for token in weights if not known[token])
        if coverage < 0.3:
            return Candidate(tool, coverage / 2, unexplained)
        pairs = set(pairwise(view))
        likeness = 0.0
        for example in self._learned[tool.name].examples:
            own = set(example)
            shared = sum(weight for token, weight in weights.items() if token in own)
            overlap = 2 * shared / (total + sum(map(self._weight, own)))
            order = 2 * len(pairs.intersection(pairwise(example))) / max(1, len(pairs) + len(example) - 1)
            likeness = max(likeness, 0.9 * overlap + 0.1 * order)
        score = math.sqrt(coverage * likeness)
        if any(kind in ("subject", "head") and token in unexplained for kind, token in tokens):
            score *= _OFF_SUBJECT
        if tool.takes_scope and not has_music:
            score *= 0.95 if question.points_at_music else 0.75
        elif not tool.injected and has_music:
            score *= 0.6 if "<bars>" in weights else 0.8 if question.points_at_music or question.abc else 0.95
        return Candidate(tool, score, unexplained)


@cache
def default_router() -> Router:
    tools = all_tools()
    learned = remembered(
        "router", source_version("agent"), tuple[_Learned, ...], lambda: tuple(map(learn, tools.values()))
    )
    return Router(tools, learned if {e.name for e in learned} == tools.keys() else map(learn, tools.values()))


def learn(tool: Tool) -> _Learned:
    examples = [_tokens(Question.parse(example)) for example in tool.examples]
    words = {word for example in tool.examples for word in tidy(example).lower().replace("-", " ").split()}
    return _Learned(
        tool.name,
        tuple(tuple(_view(example, tool)) for example in examples),
        tuple(sorted({token for example in examples for _, token in example})),
        tuple(sorted({word.strip(".,?!:;\"'()") for word in words})),
    )


def _hearing_share(tool: Tool, question: Question, has_recording: bool) -> float:
    """ "Is bar 3 fast?" asks about the playing if there is some, and otherwise about the page."""
    if tool.takes_recording:
        return 1.05 if has_recording else 0.95 if question.has("recording") else 0.75
    return 0.8 if has_recording and question.has("recording") else 1.0


def _tokens(question: Question) -> list[Token]:
    tokens: list[Token] = [("form", "<polar>")] if question.is_polar else []
    head = next((n + 1 for n, term in enumerate(question.terms) if term.value in ("what", "count")), None)
    for position, term in enumerate(question.terms):
        if term.kind == "word" and term.text.istitle() and term.value == stem(term.text.lower()) and position:
            tokens += [("capital", "<name>"), ("name", term.value)]
        elif term.kind == "word" and position == head:
            tokens.append(("head", term.value))
        elif term.kind in _OWN_TOKEN:
            tokens.append((term.kind, term.value))
        elif term.kind in ("edge", "ordinal"):
            tokens.append((term.kind, _POSITIONS.get(term.value, "<ordinal>")))
        elif term.kind != "aside":
            tokens.append((term.kind, "<bars>" if term.kind == "relative" else f"<{term.kind}>"))
    return tokens


def _view(tokens: list[Token], tool: Tool) -> list[str]:
    """The tokens as one tool sees them: what a slot takes stands for that slot, and where to look hardly matters."""
    slots = {kind: f"@{parameter.name}" for parameter in tool.parameters for kind in parameter.slot.uses}
    view = []
    for kind, token in tokens:
        if kind in slots and kind not in ("edge", "ordinal", "several"):
            view.append(slots[kind])
        elif kind in slots:
            view.append("@position")
        elif token == "<bars>" or not (tool.takes_scope and kind in SCOPE_KINDS):
            view.append(token)
    return view
