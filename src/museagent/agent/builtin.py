"""The built-in controller: no network and no model. It routes a question to a tool, or says that it cannot."""

import re
from dataclasses import dataclass, replace
from string import ascii_uppercase
from typing import Any

from museagent.agent.answer import Answer, CannotAnswer, WrongTool
from museagent.agent.context import Context
from museagent.agent.language.terms import SCOPE_KINDS
from museagent.agent.phrasing import listed
from museagent.agent.profiles import Profile
from museagent.agent.question import Question
from museagent.agent.reply import Focus, Reply, with_caveat
from museagent.agent.routing import CONFIDENT, Candidate, Router, default_router
from museagent.agent.scope import BarRange, Scope
from museagent.agent.scoping import inherit, read_scope
from museagent.agent.tool import Tool
from museagent.agent.verdict import choose, verdict

_RIVAL_MARGIN = 0.12  # a tool this close to the best may answer, if only its answer settles the question
_OPTION_ALLOWANCE = 0.1  # an answer that turns out to be one of the options needs less confidence
_MAX_FOCUS_BARS = 8

_FOLLOW_UP = re.compile(
    r"^\W*(?:(?:ok(?:ay)?|so|thanks),? )?(?:and|(?:what|how) about|(?:the )?same|now|then)\b(?: about\b)?", re.I
)
_THE_BAR_WHERE = re.compile(
    r"\b(?:in|of|at) the (first |last )?(?:bar|measure) (?:with|where|that has|which has|that contains|containing|"
    r"marked|in which) ([^,?]+)",
    re.I,
)
_PURPOSE = re.compile(
    r"^for (?:the|my|our|an?) (?:catalog(?:ue)?|library|program(?:me)?|index|records?)\b"
    r"[\w ]{0,12}?(?:[,:] | (?=I |we ))",
    re.I,
)
_JOINT = re.compile(r"\? +(?=\w)|,? and (?:also )?|; ", re.I)
_ABOUT_STATEMENTS = re.compile(
    r"\b(?:statements?|(?:is|are) (?:not )?(?:true|false|correct|incorrect|accurate))\b", re.I
)


@dataclass(frozen=True, slots=True)
class _Step:
    tool: Tool
    arguments: dict[str, Any]
    scope: Scope


def is_follow_up(question: Question) -> bool:
    """Whether it leans on the question before it."""
    steps = [term for term in question.terms if term.kind == "relative" and term.text.lower() != "there"]
    return bool(_FOLLOW_UP.match(question.text) or steps)


class BuiltinController:
    def __init__(self, router: Router | None = None) -> None:
        self.router = router or default_router()

    def reply(self, question: Question, context: Context, focus: Focus) -> Reply:
        question = self._without_file_names(question, context)
        question = replace(question, text=_PURPOSE.sub("", question.text))
        mended = replace(question, text=self.router.mended(question.text))
        if mended != question and self.router.recognised(question, has_music=context.has_music):
            mended = question  # "dolente" is no slip
        try:
            for attempt in dict.fromkeys((mended, question)):
                if reply := self._reply(attempt, context, focus):
                    return replace(reply, answer=with_caveat(reply.answer, reply.evidence))
        except CannotAnswer as error:
            return Reply(str(error), answered=False, focus=focus)
        return Reply(self._declined(mended, context), answered=False, focus=focus)

    def rank(self, question: Question, context: Context) -> list[Candidate]:
        return self.router.rank(question, has_music=context.has_music, has_recording=bool(context.recordings))

    def nearest(self, question: Question, context: Context) -> list[Profile]:
        """The tools that have what they need, the likeliest first."""
        lacking = {"passage": not context.has_music, "recording": not context.recordings}
        return [c.profile for c in self.rank(question, context) if not lacking.get(c.profile.needs)]

    def _reply(self, question: Question, context: Context, focus: Focus) -> Reply | None:
        if step := self._repeated_step(question, focus):
            return self._run(step, question, context)
        question = self._with_bar_found(question, context, focus)
        ranked = self.rank(question, context)
        if reply := self._in_parts(question, context, focus, ranked[0].score):
            return reply
        reply = self._routed(question, context, focus, ranked)
        if question.choices and not (reply and reply.choice):
            return self._by_statement(question, context, focus) or reply
        return reply

    def _routed(self, question: Question, context: Context, focus: Focus, ranked: list[Candidate]) -> Reply | None:
        first: Reply | None = None
        least = CONFIDENT - _OPTION_ALLOWANCE * bool(question.choices and not question.truths)
        for candidate in ranked:
            if candidate.score < least:
                break
            if candidate.score < CONFIDENT and context.recordings and candidate.profile.needs != "recording":
                continue  # a bar of the score may be among the options by chance
            try:
                step = self._step(candidate.profile.tool, question, focus)
                reply = step and self._run(step, question, context)
            except CannotAnswer as error:
                if first or isinstance(error, WrongTool) or candidate.score < CONFIDENT:
                    continue
                raise
            if reply and _settles(reply, question):
                return reply
            if reply and not first and candidate.score >= CONFIDENT:
                first, least = reply, max(least, candidate.score - _RIVAL_MARGIN)
        return first

    def _step(self, tool: Tool, question: Question, focus: Focus) -> _Step | None:
        arguments = _read_arguments(tool, question)
        if any(parameter.required and parameter.name not in arguments for parameter in tool.parameters):
            return None
        if not tool.takes_scope:
            return _Step(tool, arguments, Scope())
        scope = read_scope(question, taken=tool.uses, near=focus.bars)
        if _FOLLOW_UP.match(question.text) and not question.values("piece"):
            scope = inherit(scope, focus.scope, all_staves=bool(question.values("hand")))
        return _Step(tool, arguments, scope)

    def _repeated_step(self, question: Question, focus: Focus) -> _Step | None:
        """The last question again, with only what this one changes: "and in the left hand?", "and the lowest?"."""
        if focus.tool not in self.router.profiles:
            return None
        tool = self.router.profiles[focus.tool or ""].tool
        rest = Question(_FOLLOW_UP.sub("", question.text))
        news = [term for term in rest.terms if term.kind not in {*SCOPE_KINDS, "clef"}]
        arguments = {n: v for n, v in _read_arguments(tool, rest).items() if v != rest.text}
        blank = _read_arguments(tool, Question(""))
        arguments = {name: value for name, value in arguments.items() if value != blank.get(name)}
        if news:
            fits = len(news) <= len(arguments) and all(term.kind in {"word", *tool.uses} for term in news)
            if not (fits and _FOLLOW_UP.match(question.text)):
                return None
        elif (
            not (rest.terms and tool.takes_scope)
            or rest.is_polar
            or (rest.says("what|which") and not rest.values("relative"))
        ):
            return None
        scope = read_scope(rest, taken=tool.uses, near=focus.bars)
        earlier = replace(focus.scope, bars=(), page=None, line=None) if rest.values("piece") else focus.scope
        return _Step(tool, focus.arguments | arguments, inherit(scope, earlier, all_staves=bool(rest.values("hand"))))

    def _run(self, step: _Step, question: Question, context: Context) -> Reply:
        answer = step.tool.run(context, step.scope, step.arguments)
        truth = None
        if question.is_polar:
            truth = verdict(question, answer, step.tool.uses, self.router.claimed_words(question, step.tool.name))
        text = answer.text
        if truth is not None:
            words = ("No", "Yes") if question.is_inverted or question.text.endswith("?") else ("False", "True")
            text = f"{words[truth]}. {text}"
        letter = None
        if question.choices:
            index, exact = choose(question, answer, truth)
            if index is None:
                text += " I cannot match that to one of the options."
            else:
                letter = ascii_uppercase[index]
                text += f" That is option {letter}." if exact else f" No option says just that; {letter} is nearest."
        focus = Focus(step.tool.name, step.arguments, step.scope, _bars_in_focus(step.scope, answer))
        answered = bool(letter or not question.choices)
        return Reply(
            text, letter, answer.evidence, answered, truth, answer.value, answer.estimate, answer.source,
            (step.tool.name,), focus,
        )  # fmt: skip

    def _with_bar_found(self, question: Question, context: Context, focus: Focus) -> Question:
        """Chain two tools: "in the bar with the fermata" becomes "in bar 12"."""
        if not (found := _THE_BAR_WHERE.search(question.text)):
            return question
        inner = Question(f"Which bar has the {found[1] or ''}{found[2]}?")
        reply = self._routed(inner, context, focus, self.rank(inner, context))
        if not (reply and reply.evidence):
            raise CannotAnswer(reply.answer if reply else f"I cannot tell which bar has {found[2]}.")
        return replace(question, text=question.text.replace(found[0], f"in bar {reply.evidence[0].bar}"))

    def _in_parts(self, question: Question, context: Context, focus: Focus, whole: float) -> Reply | None:
        """Two questions in one: "what are the key signature and the meter?"."""
        for joint in list(_JOINT.finditer(question.text))[:4] if whole < 0.9 and not question.choices else ():
            halves = [
                Question(text, abc=question.abc)
                for text in (question.text[: joint.start()], question.text[joint.end() :])
            ]
            ranks = [self.rank(half, context) for half in halves]
            best = [ranked[0] for ranked in ranks]
            if best[0].profile is best[1].profile or min(c.score for c in best) <= max(whole, CONFIDENT + 0.1):
                continue
            shared = Focus(scope=read_scope(question, taken=frozenset({"clef"}), near=focus.bars), bars=focus.bars)
            joined = [replace(half, text=f"and {half.text}") for half in halves]
            first, second = (self._routed(h, context, shared, r) for h, r in zip(joined, ranks, strict=True))
            if first and second:
                return replace(
                    second,
                    answer=f"{first.answer} {second.answer}",
                    evidence=tuple(dict.fromkeys(first.evidence + second.evidence)),
                    verdict=first.verdict and second.verdict,
                    value=(first.value, second.value),
                    estimate=first.estimate or second.estimate,
                    tools=first.tools + second.tools,
                )
        return None

    def _by_statement(self, question: Question, context: Context, focus: Focus) -> Reply | None:
        """ "Which of these is true?": put each option as a question of its own."""
        if not _ABOUT_STATEMENTS.search(question.text):
            return None
        wanted = not question.says("not|false|incorrect|untrue")
        shared = Focus(scope=read_scope(question, near=focus.bars))
        replies = {}
        for letter, option in zip(ascii_uppercase, question.choices, strict=False):
            claim = Question(f"and {option}", ("True", "False"), question.abc)
            try:
                replies[letter] = self._routed(claim, context, shared, self.rank(claim, context))
            except CannotAnswer:
                continue
        found = [(letter, reply) for letter, reply in replies.items() if reply and reply.verdict is wanted]
        if len(found) != 1:
            return None
        letter, reply = found[0]
        fact = re.sub(r"^\w+\. | That is option \w\.$", "", reply.answer)
        return replace(reply, answer=f"{fact} That is option {letter}.", choice=letter, verdict=None)

    def _without_file_names(self, question: Question, context: Context) -> Question:
        text = question.text
        for position, group in enumerate(context.written, 1):
            text = text.replace(group[0].name, f"the {position}th file")
        for file in context.recordings:
            text = text.replace(file.name, "the recording")
        return replace(question, text=text)

    def _declined(self, question: Question, context: Context) -> str:
        near = self.nearest(question, context)[:3]
        examples = listed((f"“{profile.sample}”" for profile in near), last=" or ")
        return f"I cannot answer that. I can answer questions such as {examples}"


def _settles(reply: Reply, question: Question) -> bool:
    if question.choices:
        return reply.choice is not None
    return reply.verdict is not None or not question.is_polar or question.says("or") or not question.is_inverted


def _read_arguments(tool: Tool, question: Question) -> dict[str, Any]:
    read = {parameter.name: parameter.slot.read(question) for parameter in tool.parameters}
    return {name: value for name, value in read.items() if value is not None}


def _bars_in_focus(scope: Scope, answer: Answer) -> tuple[BarRange, ...]:
    """The bars that were asked about, or else the few that the answer points at."""
    cited = sorted({item.bar for item in answer.evidence if item.bar is not None})
    if scope.bars and not (len(cited) == 1 and len(scope.bars) == 1):
        return scope.bars
    return tuple(BarRange(bar, bar) for bar in cited) if len(cited) <= _MAX_FOCUS_BARS else ()
