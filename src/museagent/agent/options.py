"""Options that no one answer settles: each is put to the score as a claim of its own."""

import re
from collections.abc import Callable
from dataclasses import replace
from string import ascii_uppercase

from museagent.agent.answer import CannotAnswer
from museagent.agent.matching import terms_of
from museagent.agent.question import Question
from museagent.agent.reply import Reply
from museagent.agent.verdict import ALL_OF_THESE, NONE_OF_THESE

_STATEMENTS = re.compile(
    r"\b(?:statements?|(?:is|are) (?:not )?(?:true|false|correct|incorrect|accurate|right)|describes?)\b", re.I
)
_WHICH = re.compile(
    r"\b(?:(?:in|at|on) )?(?:which|what)(?: one)?(?: of (?:these|those|the following|the))?"
    r"(?: (?P<noun>bar|measure|note value|note|pitch|dynamic|marking|mark|ornament|sign|symbol|value|"
    r"chord|key|clef)e?s?\b)?"
    r"|\b(?:all|each) of (?:these|the following)(?: \w+s\b)?",
    re.I,
)
_EVENT = re.compile(r"\bwhat (happens|changes)\b", re.I)
_NEGATION = re.compile(r"\b(?:not|never|except|false|incorrect|untrue)\b|n['’]t\b|\bno\b(?!\.)", re.I)
_OF_THESE = re.compile(r"\bof (?:these|those|the following)(?: \w+)? (?:bars|measures)\b", re.I)
_OF_ANY_KIND = re.compile(r"\bof (?:these|those|the following)\b", re.I)
_EXTREME = re.compile(r"\b(?:\w{3,}est|most|least|first|last)\b", re.I)


def among_the_options(question: Question) -> Question:
    """ "Which of these bars goes highest?" looks only at the bars that are offered."""
    bars = [terms_of(choice) for choice in question.choices]
    if not (_OF_THESE.search(question.text) and _EXTREME.search(question.text)) or question.values("bars"):
        return question
    if not bars or any(len(terms) != 1 or terms[0].kind != "number" for terms in bars):
        return question
    numbers = " and ".join(f"{terms[0].value:g}" for terms in bars)
    return replace(question, text=f"In bars {numbers}, {_OF_THESE.sub('bar', question.text)}")


def by_testing(question: Question, test: Callable[[Question], Reply | None]) -> Reply | None:
    """The one option that is true, or the one that is false if that is asked for."""
    wanted = not _NEGATION.search(question.text)
    options = dict(zip(ascii_uppercase, question.choices, strict=False))
    plain = {
        k: option for k, option in options.items() if not (NONE_OF_THESE.match(option) or ALL_OF_THESE.match(option))
    }
    if not (
        any(pattern.search(question.text) for pattern in (_STATEMENTS, _OF_ANY_KIND, _EVENT))
        or all(map(_is_value, plain.values()))
    ):
        return None
    replies = {}
    for letter, option in plain.items():
        try:
            reply = test(Question(f"and {_claim(question.text, option)}", ("True", "False"), question.abc))
        except CannotAnswer:
            continue
        if reply and reply.verdict is not None:
            replies[letter] = reply
    found = [letter for letter, reply in replies.items() if reply.verdict is wanted]
    if len(replies) == len(plain) > 1 and len(found) in (0, len(plain)):
        catch_all = ALL_OF_THESE if found else NONE_OF_THESE
        found = [letter for letter, option in options.items() if catch_all.match(option)]
    if len(found) != 1:
        return None
    shown = [replies[found[0]]] if found[0] in replies else list(replies.values())
    facts = " ".join(dict.fromkeys(re.sub(r"^\w+\. | That is option \w\.$", "", reply.answer) for reply in shown))
    return replace(shown[0], answer=f"{facts} That is option {found[0]}.", choice=found[0], verdict=None)


def _is_value(option: str) -> bool:
    return not any(term.kind == "word" for term in terms_of(option))


def _claim(text: str, option: str) -> str:
    """The question as a statement about one option."""
    stem = _NEGATION.sub("", text).strip(" ?.:_…")
    if _STATEMENTS.search(text) and len(option.split()) > 2:
        return option
    if event := _EVENT.search(stem):
        return stem.replace(event[0], f"there is {option}" if event[1] == "happens" else f"{option} changes")
    if not (which := _WHICH.search(stem)):
        return f"{stem} {option}"
    noun = (which["noun"] or "").lower()
    if noun in ("bar", "measure") and option[:1].isdigit():
        option = f"bar {option}"
    option += f" {noun}" * (noun in ("chord", "clef") and noun not in option.lower())
    return f"{stem[: which.start()]}there is {option} {stem[which.end() :]}"
