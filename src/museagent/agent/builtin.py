"""The built-in controller: no network and no language model. It routes a question to a tool, or declines."""

import re
from dataclasses import dataclass, replace
from string import ascii_uppercase
from typing import Any

from museagent.agent.answer import Answer, CannotAnswer, WrongTool
from museagent.agent.background import readings
from museagent.agent.chaining import with_places_found
from museagent.agent.context import Context
from museagent.agent.declining import reason_to_decline, suggestions
from museagent.agent.file_names import without_file_names
from museagent.agent.following import OF_THE_PIECE, OPENING, remembered, written_out
from museagent.agent.forms import covers, has_form
from museagent.agent.landmarks import with_bars_named
from museagent.agent.language.fields import without_fields
from museagent.agent.language.idioms import plainly
from museagent.agent.language.spelling import digits, tidy
from museagent.agent.options import among_the_options, by_testing
from museagent.agent.profiles import Profile
from museagent.agent.question import Question
from museagent.agent.reply import Focus, Reply, joined_replies, with_caveat
from museagent.agent.restating.by_options import restated_by_options
from museagent.agent.restating.by_subject import likely_subject, restated_by_subject
from museagent.agent.restating.claims import claim_restated
from museagent.agent.restating.last_resort import last_resorts
from museagent.agent.restating.plain import Plain
from museagent.agent.restating.sound import sound_restated
from museagent.agent.routing import CONFIDENT, Candidate, Router, default_router
from museagent.agent.scope import BarRange, Scope
from museagent.agent.scoping import inherit, read_scope, scope_of
from museagent.agent.take_topics import topic_of
from museagent.agent.tool import Tool, all_tools
from museagent.agent.verdict import choose, verdict

_RIVAL_MARGIN = 0.12  # a tool this close to the best may answer, if only its answer settles the question
_OPTION_ALLOWANCE = 0.1  # an answer that turns out to be one of the options needs less confidence
_LATER_READING = 0.07  # by how much a less likely reading must fit better
_SURE_OF_A_PART = 0.85  # the least score of each half of a question in two parts
_WORTH_SUGGESTING = 0.35
_MAX_FOCUS_BARS = 8
_MAX_EACH, _MAX_BAR = 16, 10_000  # bars that are answered one by one, and the highest number among them

_CHOSEN = re.compile(r"That is option \w\.$")
_POINTS_BACK = re.compile(r"^\W*(?:where|which bar|in which bar)\b.*\b(?:it|they|that)\b", re.I)
_EACH_BAR = re.compile(
    r"\b(?:each|every) (?:one )?of (?=bars|measures|mm|the \w+ \w+ (?:bars|measures))|\b(?:each|every) (?:bar|measure) "
    r"(?:of|in|from)\b|,? (?:(?:in|of|for) )?(?:each|every) (?:bar|measure)\b|"
    r",? (?:bar by bar|measure by measure|respectively)",
    re.I,
)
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
        question = without_file_names(question, context)
        if context.has_music:
            question = replace(question, text=without_fields(question.text))
        if context.recordings and (reply := self._claim_reply(question, context)):
            focus = replace(reply.focus, question=remembered(question))
            return replace(reply, answer=with_caveat(reply.answer, reply.evidence), focus=focus)
        question = replace(question, text=plainly(question.text, has_music=context.has_music))
        try:
            if focus.question and not self._stands_alone(question, context):
                mended = replace(question, text=self.router.mended(question.text))
                question = full if (full := written_out(mended, focus)) != mended else question
            question = replace(question, said=self.router.mended(OPENING.sub("", question.text)))
            question, unplaced = with_bars_named(question, context), question
            attempts = self._readings(question, context)
            reply, attempt = self._best_reply(question, attempts, context, focus)
        except CannotAnswer as error:
            return Reply(str(error), answered=False, focus=focus)
        if reply is None:
            return Reply(self._declined(attempts[0], context), answered=False, focus=focus)
        focus = replace(reply.focus, question=remembered(unplaced if len(attempts) < 3 else attempt))
        return replace(reply, answer=with_caveat(reply.answer, reply.evidence), focus=focus)

    def _best_reply(
        self, question: Question, attempts: list[Question], context: Context, focus: Focus
    ) -> tuple[Reply | None, Question]:
        """By its form where that tells what is asked, and else by its words; with the reading that served."""
        scope = _scope_of(question, focus) if context.has_music else None
        plain = scope and self._restated(question, scope, context)
        by_form = self._plain_reply(plain, question, context) if plain else None
        if by_form and (by_form.choice or not question.choices):
            return by_form, question
        if reason := reason_to_decline(attempts[0], context):
            raise CannotAnswer(reason)
        likely = likely_subject(question, scope) if scope and not context.recordings else None
        if likely and likely.goes_before(best := self.rank(attempts[0], context)[0]):
            of_two = self._in_parts(attempts[0], context, focus, best.score)
            if by_subject := of_two or self._plain_reply(likely.plain, question, context):
                return by_subject, question
        reply, attempt, refusal = self._first_reply(attempts, context, focus)
        if likely and not (reply or refusal):
            reply = self._plain_reply(likely.plain, question, context)
        if scope and question.choices and not (by_form or context.recordings or (reply and _settles(reply, question))):
            others = (self._plain_reply(plain, question, context) for plain in last_resorts(question, scope))
            if guess := next((other for other in others if other and _settles(other, question)), None):
                return replace(guess, answer=f"I am unsure what is asked. {guess.answer}", answered=False), question
        if refusal:
            raise refusal
        return (reply if reply and (reply.choice or not by_form) else by_form), attempt

    def _first_reply(
        self, attempts: list[Question], context: Context, focus: Focus
    ) -> tuple[Reply | None, Question, CannotAnswer | None]:
        """A reading that is refused ends the search, unless a later one can settle the options."""
        refusal = None
        for attempt in attempts:
            try:
                reply = self._reply(attempt, context, focus)
            except CannotAnswer as error:
                if not attempt.choices or attempt.truths:
                    raise
                refusal = refusal or error
                continue
            if reply and (not refusal or _settles(reply, attempt)):
                return reply, attempt, None
        return None, attempts[0], refusal

    def _claim_reply(self, question: Question, context: Context) -> Reply | None:
        if not (claim := claim_restated(question)):
            return None
        if question.truths:  # a statement that is put to the test is about the playing, if it can be
            tools = [name for name, profile in self.router.profiles.items() if profile.needs == "recording"]
        else:
            tools = [claim.tool, "played_tempo", "steadiness"]
        if self.router.speaks_against(question, tools, recordings=len(context.recordings)):
            return None
        return self._plain_reply(claim, question, context)

    def _restated(self, question: Question, scope: Scope, context: Context) -> Plain | None:
        if context.recordings and not context.written:
            return sound_restated(question)
        if context.recordings and (question.is_about_playing or topic_of(question)):
            return None
        if plain := restated_by_subject(question, scope):
            return None if self.router.speaks_against(question, [plain.tool], recordings=0) else plain
        return restated_by_options(question, scope)

    def _plain_reply(self, plain: Plain, question: Question, context: Context) -> Reply | None:
        tool, asked = all_tools()[plain.tool], Question(plain.text, question.choices)
        try:
            return self._run(_Step(tool, _read_arguments(tool, asked), plain.scope), asked, context)
        except CannotAnswer:
            return None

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
        return self.router.rank(question, has_music=context.has_music, recordings=len(context.recordings))

    def nearest(self, question: Question, context: Context) -> list[Profile]:
        """The tools that have what they need, the likeliest first."""
        lacking = {
            "passage": not context.has_music,
            "scope": not context.has_music,
            "recording": not context.recordings,
        }
        return [c.profile for c in self.rank(question, context) if not lacking.get(c.profile.needs)]

    def _reply(self, question: Question, context: Context, focus: Focus) -> Reply | None:
        def ask(text: str) -> Reply | None:
            return self._routed(Question(text), context, Focus(), self.rank(Question(text), context))

        if not context.has_music:
            return self._placed_reply(question, context, focus)
        best = self.rank(question, context)[0].profile
        placed, estimate = with_places_found(question, ask, anchors=not (best.recognises or best.needs == "recording"))
        reply = self._placed_reply(placed, context, focus)
        return (
            replace(reply, answer=f"{reply.answer} {estimate.answer}", estimate=True) if reply and estimate else reply
        )

    def _placed_reply(self, question: Question, context: Context, focus: Focus) -> Reply | None:
        ranked = self.rank(question, context)
        if not question.says("melody and acc\\w+") and (
            reply := self._in_parts(question, context, focus, ranked[0].score)
        ):
            return reply
        if reply := self._bar_by_bar(question, context, focus):
            return reply
        narrowed = among_the_options(question)
        reply = self._routed(narrowed, context, focus, ranked if narrowed == question else self.rank(narrowed, context))
        if question.choices and not question.truths and not (reply and reply.choice and not _is_by_default(reply)):
            shared = Focus(scope=read_scope(question, near=focus.bars), bars=focus.bars)
            tested = by_testing(question, lambda claim: self._routed(claim, context, shared, self.rank(claim, context)))
            return tested or reply
        return reply

    def _routed(self, question: Question, context: Context, focus: Focus, ranked: list[Candidate]) -> Reply | None:
        first: Reply | None = None
        unlikely: Reply | None = None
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
            if reply and not (has_form(reply, question) and covers(reply, question, candidate.profile.tool)):
                continue
            likelier = any(c.chance > 2 * candidate.chance and c.score >= CONFIDENT for c in ranked)
            if reply and likelier and not (first or unlikely) and reply.value in ((), frozenset()):
                unlikely = reply  # "there is none" is also what a tool says of a word that it has misread
                continue
            by_default = bool(reply and (first or candidate.score < CONFIDENT) and _is_by_default(reply))
            if reply and _settles(reply, question) and not by_default:
                return reply
            if reply and not first and candidate.score >= CONFIDENT:
                first, least = reply, least if question.choices else max(least, candidate.score - _RIVAL_MARGIN)
        return first or unlikely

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
                doubt = "That does not settle it" if answer.guessed else "No option says that"
                text += f" That is option {letter}." if exact else f" {doubt}, so {letter} is only a guess."
        focus = Focus(step.tool.name, step.scope, _bars_in_focus(step.scope, answer), subject=answer.subject)
        answered = exact
        if _may_be_unread(question, answer) and not letter:
            text, answered = f"{text} It may be on the page and not have been read.", False
        return Reply(
            text, letter, answer.evidence, answered, truth, answer.value, answer.estimate, answer.source,
            (step.tool.name,), focus,
        )  # fmt: skip

    def _in_parts(self, question: Question, context: Context, focus: Focus, whole: float) -> Reply | None:
        """Two questions in one: "what are the key signature and the meter?"."""
        for joint in list(_JOINT.finditer(question.text))[:4] if whole < 1 and not question.choices else ():
            halves = [
                Question(text, abc=question.abc)
                for text in (question.text[: joint.start()], question.text[joint.end() :])
            ]
            ranks = [self.rank(half, context) for half in halves]
            best = [ranked[0] for ranked in ranks]
            if (
                best[0].profile is best[1].profile
                or (halves[0].says("between") and "and" in joint[0])
                or _POINTS_BACK.search(halves[1].text)
                or min(c.score for c in best) <= max(whole, _SURE_OF_A_PART)
            ):
                continue
            shared = Focus(scope=read_scope(question, taken=frozenset({"clef"}), near=focus.bars), bars=focus.bars)
            joined = [replace(half, text=f"and {half.text}") for half in halves]
            first, second = (self._routed(h, context, shared, r) for h, r in zip(joined, ranks, strict=True))
            if first and second:
                return joined_replies([first, second])
        return None

    def _bar_by_bar(self, question: Question, context: Context, focus: Focus) -> Reply | None:
        """ "The top note in each of bars 3 to 6" is asked once of each bar."""
        ranges = [bars for each in question.values("bars") for bars in each]
        numbers = [n for bars in ranges if bars.first >= 0 for n in range(bars.first, min(bars.last, _MAX_BAR) + 1)]
        each = _EACH_BAR.search(question.text) or question.says("down-?beats|first beats")
        if not (each and 1 < len(numbers) <= _MAX_EACH) or question.is_polar:
            return None
        text = _EACH_BAR.sub("", digits(tidy(question.text)))
        for term in Question(text).terms:
            text = text.replace(term.text, "bar {}") if term.kind == "bars" else text
        asked = [Question(text.replace("{}", str(number)), abc=question.abc) for number in numbers]
        replies = [self._routed(each, context, focus, self.rank(each, context)) for each in asked]
        if question.choices or None in replies:
            return None
        return joined_replies([reply for reply in replies if reply])

    def _declined(self, question: Question, context: Context) -> str:
        fitting = {each.profile.name for each in self.rank(question, context) if each.score >= _WORTH_SUGGESTING}
        near = [profile for profile in self.nearest(question, context) if profile.name in fitting]
        return f"I cannot answer that. I can answer questions such as {suggestions(near, context)}"

    def _stands_alone(self, question: Question, context: Context) -> bool:
        """Whether its "it" is the piece, whatever was spoken of before: "is it suitable for a beginner?"."""
        if not context.has_music or OPENING.match(question.text) or not question.says("it|this"):
            return False
        best = self.rank(question, context)[0]
        return best.profile.name in OF_THE_PIECE and best.score >= _SURE_OF_A_PART


def _scope_of(question: Question, focus: Focus) -> Scope | None:
    """None where it takes the conversation, or a search of the score, to tell."""
    if (focus.question and OPENING.match(question.text)) or any(question.values("relative")):
        return None
    if question.choices and not (focus.question or question.values("bars")):  # "there" can only be the whole piece
        return scope_of([term for term in question.terms if term.kind != "relative"])
    near = focus.bars or tuple(bars for ranges in question.values("bars") for bars in ranges)
    return read_scope(question, near=near) if near or not question.says("th(?:is|at) (?:bar|measure)") else None


def _settles(reply: Reply, question: Question) -> bool:
    if question.choices:
        return bool(_CHOSEN.search(reply.answer))
    return reply.verdict is not None or question.says("or") or not (question.is_polar and question.is_inverted)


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
