"""Places that another question has to find first: "under the fermata", "when the singer enters", "in the reprise"."""

import re
from collections.abc import Callable
from dataclasses import replace

from museagent.agent.answer import CannotAnswer
from museagent.agent.language.reader import read_terms
from museagent.agent.language.terms import SIGN_KINDS
from museagent.agent.question import Question
from museagent.agent.reply import Reply

Ask = Callable[[str], Reply | None]

_THE_BAR_WHERE = re.compile(
    r"\b(?:in|of|at) the (first |last )?(?:bar|measure) (?:with|where|that has|which has|that contains|containing|"
    r"marked|in which) ([^,?]+)",
    re.I,
)
_IN_AN_ENDING = re.compile(
    r"\b(?:in|of) the ((?:first|second|1st|2nd)[- ](?:time (?:bar|measure|ending)|ending))", re.I
)
_AT_AN_ENTRY = re.compile(r"\b(?:when|where|as) the ((?:\w+ ){1,2})(?:enters|comes in|starts|begins|joins)\b", re.I)
_BY_A_THING = re.compile(
    r"\b(at|under|beneath|on|during|after|following|before) the ([\w'#♯♭ -]{1,40}?)(?=[,?.]|$)", re.I
)
_A_NOTE = re.compile(r".*\b(?:first|last|final|highest|lowest|top|longest) note", re.I)
_IN_THE_FORM = re.compile(
    r"\b(?:(?:in|of|during|at|is|does) the ((?:first|second) (?:subject|theme)|development|recap\w*|reprise|"
    r"(?:first |second )?episode|transition|bridge|codetta|refrain|chorus|middle section|(?-i:[AB]) section))\b",
    re.I,
)
_ASKS_ITS_PLACE = r"where|when|(?:which|what) (?:bar|measure)s?|is there"


def with_places_found(question: Question, ask: Ask, *, anchors: bool) -> tuple[Question, Reply | None]:
    """The question with bar numbers, and the reply that gave them if that is only an estimate.

    `anchors` is false where the tool finds a note or sign by another for itself.
    """
    text = question.text
    if found := _THE_BAR_WHERE.search(text):
        place = _place(ask, f"Which bar has the {found[1] or ''}{found[2]}?")
    elif found := _IN_AN_ENDING.search(text):
        place = _place(ask, f"Which bar has the {found[1]}?")
    elif (found := _AT_AN_ENTRY.search(text)) and found.start() and Question(f"the {found[1]}").values("hand", "part"):
        place = _place(ask, f"In which bar does the {found[1]}enter?")
    elif (found := _IN_THE_FORM.search(text)) and not (question.says(_ASKS_ITS_PLACE) or question.values("bars")):
        section = ask(f"Where is the {found[1]} located?")
        if not (section and isinstance(section.value, tuple) and len(section.value) == 2):
            raise CannotAnswer(f"I cannot tell where the {found[1]} starts and ends. Give me its bars.")
        span = "bars {}-{}".format(*section.value)
        told = replace(section, answer=f"I take the {found[1]} to be {span.replace('-', '–')}.")
        return replace(question, text=text.replace(f"the {found[1]}", span)), told
    elif anchors and (found := _BY_A_THING.search(text)) and _is_anchor(found[2]) and not question.values("bars"):
        place = _beside(ask, found[1].lower(), found[2])
    else:
        return question, None
    return replace(question, text=text.replace(found[0], place)), None


def _is_anchor(words: str) -> bool:
    terms = [term for term in read_terms(words) if term.kind not in ("filler", "ordinal")]
    is_sign = (
        len(terms) == 1
        and terms[0].kind in (*SIGN_KINDS, "category")
        and terms[0].value not in ("da capo", "dal segno", "trio", "repeat", "barline")
    )
    return is_sign or bool(_A_NOTE.fullmatch(words) and re.search(r"'s|est\b|top", words))


def _found(ask: Ask, text: str) -> Reply:
    if not ((reply := ask(text)) and reply.evidence and reply.value not in ((), frozenset())):
        raise CannotAnswer(reply.answer if reply else f"I cannot tell {text[0].lower()}{text[1:-1]}.")
    return reply


def _place(ask: Ask, text: str) -> str:
    return f"in bar {_found(ask, text).evidence[0].bar}"


def _beside(ask: Ask, relation: str, thing: str) -> str:
    reply = _found(ask, f"In which bar is the {thing}?")
    bar = reply.evidence[0].bar
    if relation in ("after", "following", "before"):
        return f"first after bar {bar}" if relation != "before" else f"last before bar {bar}"
    beat = re.search(r"on beat ([\d.]*\d)", reply.answer)
    return f"in bar {bar}" + (f" on beat {beat[1]}" if beat else "")
