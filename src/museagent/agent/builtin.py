"""The built-in controller: no network and no model. It routes a question to a tool, or says that it cannot."""

import re
from dataclasses import dataclass, replace
from string import ascii_uppercase
from typing import Any

from museagent.agent.answer import Answer, CannotAnswer, WrongTool
from museagent.agent.background import readings
from museagent.agent.context import Context
from museagent.agent.declining import reason_to_decline
from museagent.agent.following import OPENING, remembered, written_out
from museagent.agent.landmarks import with_bars_named
from museagent.agent.language.idioms import plainly
from museagent.agent.language.spelling import with_words_mended
from museagent.agent.options import among_the_options, by_testing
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
_LATER_READING = 0.15  # by how much a less likely reading must fit better
_MAX_FOCUS_BARS = 8
_MAX_UNPLACED = 24  # bars

_THE_BAR_WHERE = re.compile(
    r"\b(?:in|of|at) the (first |last )?(?:bar|measure) (?:with|where|that has|which has|that contains|containing|"
    r"marked|in which) ([^,?]+)",
    re.I,
)
_CHOSEN = re.compile(r"That is option \w\.$")
_POINTS_BACK = re.compile(r"^\W*(?:where|which bar|in which bar)\b.*\b(?:it|they|that)\b", re.I)
_WANTS_COUNT = re.compile(r"\W*(?:and )?how many (\w+?)s?\b", re.I)
_WANTS_BAR = re.compile(r"\W*(?:and )?(?:in |at )?(?:which|what) (?:bar|measure)s?\b", re.I)
_JOINT = re.compile(r"\? +(?=\w)|,? and (?:also )?|; ", re.I)


@dataclass(frozen=True, slots=True)
class _Step:
    tool: Tool
    arguments: dict[str, Any]
    scope: Scope


class BuiltinController:
    def __init__(self, router: Router | None = None) -> None:
        self.router = router or default_router()

    def reply(self, question: Question, context: Context, focus: Focus) -> Reply:
        question = self._without_file_names(question, context)
        question = replace(question, text=with_words_mended(question.text))
        question = replace(question, text=plainly(question.text)) if context.has_music else question
        try:
            if focus.question:
                mended = replace(question, text=self.router.mended(question.text))
                question = full if (full := written_out(mended, focus)) != mended else question
            attempts = self._readings(with_bars_named(question, context), context)
            if reason := reason_to_decline(attempts[0], context):
                raise CannotAnswer(reason)
            for attempt in attempts:
                if reply := self._reply(attempt, context, focus):
                    focus = replace(reply.focus, question=remembered(question if len(attempts) < 3 else attempt))
                    return replace(reply, answer=with_caveat(reply.answer, reply.evidence), focus=focus)
        except CannotAnswer as error:
            return Reply(str(error), answered=False, focus=focus)
        return Reply(self._declined(attempts[0], context), answered=False, focus=focus)

    def _readings(self, question: Question, context: Context) -> list[Question]:
        """With and without its remarks and its slips of typing, the one that a tool fits best first."""
        found = []
        for reading in readings(question, has_music=context.has_music):
            mended = replace(reading, text=self.router.mended(reading.text))
            found.append([mended, reading])
        if len(found) > 1:
            scores = [self.rank(each[0], context)[0].score - _LATER_READING * bool(n) for n, each in enumerate(found)]
            found = [each for _, each in sorted(zip(scores, found, strict=True), key=lambda pair: -pair[0])]
        return list(dict.fromkeys(reading for each in found for reading in each))

    def rank(self, question: Question, context: Context) -> list[Candidate]:
        return self.router.rank(question, has_music=context.has_music, has_recording=bool(context.recordings))

    def nearest(self, question: Question, context: Context) -> list[Profile]:
        """The tools that have what they need, the likeliest first."""
        lacking = {
            "passage": not context.has_music,
            "scope": not context.has_music,
            "recording": not context.recordings,
        }
        return [c.profile for c in self.rank(question, context) if not lacking.get(c.profile.needs)]

    def _reply(self, question: Question, context: Context, focus: Focus) -> Reply | None:
        question = self._with_bar_found(question, context, focus)
        ranked = self.rank(question, context)
        if not question.says("melody and acc\\w+") and (
            reply := self._in_parts(question, context, focus, ranked[0].score)
        ):
            return reply
        narrowed = among_the_options(question)
        reply = self._routed(narrowed, context, focus, ranked if narrowed == question else self.rank(narrowed, context))
        if question.choices and not question.truths and not (reply and _CHOSEN.search(reply.answer)):
            shared = Focus(scope=read_scope(question, near=focus.bars), bars=focus.bars)
            tested = by_testing(question, lambda claim: self._routed(claim, context, shared, self.rank(claim, context)))
            return tested or reply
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
            if reply and not _has_form_asked_for(reply, question):
                continue
            by_default = bool(reply and (first or candidate.score < CONFIDENT) and _is_by_default(reply))
            if reply and _settles(reply, question) and not by_default:
                return reply
            if reply and not first and candidate.score >= CONFIDENT:
                first, least = reply, least if question.choices else max(least, candidate.score - _RIVAL_MARGIN)
        return first

    def _step(self, tool: Tool, question: Question, focus: Focus) -> _Step | None:
        arguments = _read_arguments(tool, question)
        if any(parameter.required and parameter.name not in arguments for parameter in tool.parameters):
            return None
        if not tool.takes_scope:
            return _Step(tool, arguments, Scope())
        scope = read_scope(question, taken=tool.uses, near=focus.bars)
        if OPENING.match(question.text) and not question.values("piece"):
            scope = inherit(scope, focus.scope, all_staves=bool(question.values("hand")))
        return _Step(tool, arguments, scope)

    def _run(self, step: _Step, question: Question, context: Context) -> Reply:
        answer = step.tool.run(context, step.scope, step.arguments)
        truth = None
        if question.is_polar and not question.offers_alternatives:
            truth = verdict(question, answer, step.tool.uses, self.router.claimed_words(question, step.tool.name))
        text = answer.text
        if truth is not None:
            words = ("No", "Yes") if question.is_inverted or question.text.endswith("?") else ("False", "True")
            text = f"{words[truth]}. {text}"
        letter, exact = None, True
        if question.choices:
            index, exact = choose(question, answer, truth)
            if index is None:
                text += " I cannot match that to one of the options."
            else:
                letter = ascii_uppercase[index]
                text += f" That is option {letter}." if exact else f" No option says that, so {letter} is only a guess."
        focus = Focus(step.tool.name, step.scope, _bars_in_focus(step.scope, answer), subject=answer.subject)
        answered = exact
        if _may_be_unread(question, answer) and not letter:
            text, answered = f"{text} It may be on the page and not have been read.", False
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
            if (
                best[0].profile is best[1].profile
                or _POINTS_BACK.search(halves[1].text)
                or min(c.score for c in best) <= max(whole, CONFIDENT + 0.1)
            ):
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
        return bool(_CHOSEN.search(reply.answer))
    return reply.verdict is not None or question.says("or") or not (question.is_polar and question.is_inverted)


def _has_form_asked_for(reply: Reply, question: Question) -> bool:
    """ "How many" wants a number, and "which bar" some bars: anything else answers another question."""
    if question.choices or question.is_polar or not reply.answered or reply.source or not reply.evidence:
        return True
    if question.values("number") and not question.values("bars") and len(reply.evidence) > _MAX_UNPLACED:
        return not set(reply.tools) & {"notes", "chords", "note_function"}  # the number was a place, and was missed
    if wanted := _WANTS_COUNT.match(question.text):
        stated = bool(re.search(rf"\d {wanted[1]}", reply.answer))
        return stated or isinstance(reply.value, int | float | frozenset) or not reply.value
    return not _WANTS_BAR.match(question.text) or bool(re.search(r"(?i)\bbars? \d", reply.answer)) or not reply.value


def _is_by_default(reply: Reply) -> bool:
    """Whether an option was chosen only because it says "none", or is the nearest."""
    return bool(reply.choice) and (reply.value in ((), frozenset()) or not _CHOSEN.search(reply.answer))


def _may_be_unread(question: Question, answer: Answer) -> bool:
    """Whether the question takes for granted something that the reading of a scan lacks."""
    on_a_page = any(item.box for item in answer.evidence) and not answer.estimate
    if not on_a_page or question.is_polar or question.is_about_playing or question.says(r"any\w*|many|wrong|miss\w+"):
        return False
    return answer.value in ((), frozenset()) and not answer.also


def _read_arguments(tool: Tool, question: Question) -> dict[str, Any]:
    read = {parameter.name: parameter.slot.read(question) for parameter in tool.parameters}
    return {name: value for name, value in read.items() if value is not None}


def _bars_in_focus(scope: Scope, answer: Answer) -> tuple[BarRange, ...]:
    """The bars that were asked about, or else the few that the answer points at."""
    cited = sorted({item.bar for item in answer.evidence if item.bar is not None})
    if scope.bars and not (len(cited) == 1 and len(scope.bars) == 1):
        return scope.bars
    return tuple(BarRange(bar, bar) for bar in cited) if len(cited) <= _MAX_FOCUS_BARS else ()
