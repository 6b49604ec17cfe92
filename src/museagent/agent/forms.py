"""Whether a reply is of the kind that was asked for: a note for "which note", a bar for "where".

A tool that misunderstands a question mostly answers with something of another kind, so such a reply is passed over.
"""

import re

from museagent.agent.background import told_and_asked
from museagent.agent.language.lexicon import concepts
from museagent.agent.language.reader import read_terms
from museagent.agent.language.terms import SCOPE_KINDS, SIGN_KINDS, Term
from museagent.agent.question import Question
from museagent.agent.reply import Reply
from museagent.agent.tool import Tool

_PITCH = r"\b[A-G][♯♭]*\d?(?!\w)"
_VALUE = r"\b(?:whole|half|quarter|eighth|sixteenth|thirty-second|sixty-fourth|grace)[- ](?:note|rest)|\d beats?\b"
_KEY = rf"{_PITCH} (?:major|minor|[A-Z]\w+ian)|\b(?:sharp|flat)s?\b"
_INTERVAL = r"\b(?:unison|octaves?|semitones?|second|third|\w+th)s?\b"
_WANTED = {
    "note": f"{_PITCH}|{_VALUE}|degree|\\brests?\\b",
    "key": rf"{_KEY}|{_PITCH[:-7]}(?<=\d)",
    "chord": _PITCH,
    "harmony": _PITCH,
    "range": _PITCH,
    "interval": _INTERVAL,
    "leap": _INTERVAL,
    "rhythm": f"{_VALUE}|seconds|mistake|slip",
    "meter": r"\d/\d",
    "clef": r"\bclef",
    "hand": r"\bhands?\b|\bstaff|\bpart\b",
    "beat": r"\bbeats?\b",
    "page": r"\bpage",
    "cadenc": r"\bcadence",
    "dynamic": r"\b(?:p+|f+|m[pf]|s?f[zp]?|rf)\b|cresc|dim|dynamic|velocity",
    "tempo": r"\btempo|a minute|marked|Glossary",
    "where": r"\bbars? \d|\b(?:page|line|staff) \d|\bhand\b|\d s\b|Glossary|\bspace\b|the start",
}
_PARTICULAR = frozenset({"dynamic", "articulation", "ornament", "sign", "pitch", "signature", "meter"})
_ALSO_PLACES = {"trio", "minore", "maggiore", "coda", "da capo", "dal segno", "fine", "double barline", "p"}
_ALSO_PLACES |= {"ending", "first ending", "second ending", "arpeggio"}
_MAX_READ = 600  # characters of a reply
_BEFORE_THE_HEAD = {*SCOPE_KINDS, "ordinal", "edge", "several", "number", "aside"}


def wanted(question: Question) -> str | None:
    """What is asked for: "count", "where", or the noun that "what" or "which" leads to."""
    if question.is_polar or question.offers_alternatives:
        return None
    terms = read_terms(re.sub(r"(?i)\bwhen (?!do|did|is|are|was|will|should)", "", told_and_asked(question.text)[1]))
    start = next((n for n, term in enumerate(terms) if _word(term) in ("what", "where", "count")), None)
    if start is None or _word(terms[start]) != "what":
        return None if start is None else _word(terms[start])
    if any(_word(term) == "mean" for term in terms):
        return None
    head = None
    for term in terms[start + 1 :]:
        if term.kind == "filler" and (head or re.match(r"do|did|should|can|will|would", term.text, re.I)):
            break
        if _word(term) in ("play", "exist", "recording"):
            break
        if head and term.kind == "word" and term.value not in concepts():
            break  # the verb
        head = head if term.kind == "filler" or term.kind in _BEFORE_THE_HEAD else term
    return _word(head) if head else None


def has_form(reply: Reply, question: Question) -> bool:
    """A reply that there is none has any form."""
    if reply.tools in (("music_theory",), ("notes_as_tokens",), ("bars_as_abc",)) or (
        reply.source and wanted(question) in ("count", "where", "key")
    ):
        return True  # a calculation accounts for its words itself, and the glossary spells its numbers out
    if not _is_of_its_bars(reply, question):
        return False
    kind = wanted(question)
    if kind == "where" and isinstance(reply.value, int) and " bars" in reply.answer:
        return True  # the number of the last bar
    if not reply.value or kind is None or (reply.choice and reply.answered):
        return True
    if kind == "count":
        noun = re.search(r"(?i)how many (\w+?)s?\b", question.text)
        stated = not noun or re.search(rf"\d {noun[1]}", reply.answer)
        return bool(stated) or (isinstance(reply.value, int | float | frozenset) and not isinstance(reply.value, bool))
    return bool(re.search(_WANTED.get(kind, ""), reply.answer))


def covers(reply: Reply, question: Question, tool: Tool) -> bool:
    """Whether every sign, pitch or value that is asked about was taken by the tool, or is spoken of in the reply."""
    if tool.recognises or tool.takes_recording or any(each.name == "question" for each in tool.parameters):
        return True
    if question.is_polar and reply.verdict is not None and not isinstance(reply.value, bool):
        return True  # they were held against its value
    asked = read_terms(told_and_asked(question.text)[1])
    named = [term for term in asked if term.kind in _PARTICULAR - tool.uses and term.value not in _ALSO_PLACES]
    quoted = " ".join(re.findall("“(.*?)”", reply.answer)).lower().split()
    named = [term for term in named if term.kind != "sign" or term.text.lower() not in quoted]
    said = read_terms(reply.answer[:_MAX_READ]) if named else ()
    if question.choices or question.says("or"):
        return all(any(term.kind == other.kind for other in said) for term in named[:1]) or bool(reply.choice)
    return all(any(_is_alike(term, other) for other in said) for term in named)


def _is_alike(term: Term, other: Term) -> bool:
    kinds = {term.kind, other.kind}
    if kinds <= {"pitch", "tonality"}:
        return True
    return len(kinds) == 1 and (term.kind not in SIGN_KINDS or term.value == other.value or term.kind == "dynamic")


def _is_of_its_bars(reply: Reply, question: Question) -> bool:
    """False where bars are asked about, and the reply rests only on the heading."""
    named = [bars for ranges in question.values("bars") for bars in ranges if bars.first > 1]
    heading = bool(reply.evidence) and all(item.bar_index == 0 for item in reply.evidence)
    return not (named and heading and "bar" not in reply.answer.lower() and reply.value)


def _word(term: Term) -> str | None:
    return str(term.value) if term.kind in ("word", "category") else None
