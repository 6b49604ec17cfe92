"""Attached files that a question or its options name, put as "the first" and "the second"."""

import re
from dataclasses import replace
from pathlib import Path

from museagent.agent.context import Context
from museagent.agent.question import Question

_NTH = ("first", "second")
_TAG = re.compile(r"[a-z]+\d\d+|[a-z]{3,}\d")  # "p07" and "take2" are neither words nor pitches
_IDLE = {"the", "take", "recording", "file", "one"}


def without_file_names(question: Question, context: Context) -> Question:
    text, takes = question.text, context.recordings[:2]
    for position, group in enumerate(context.written, 1):
        text = text.replace(group[0].name, f"the {position}th file")
    if len(takes) < 2:
        return replace(question, text=text.replace(takes[0].name, "the recording") if takes else text)
    for nth, file in zip(_NTH, takes, strict=True):
        text = text.replace(file.name, f"the {nth} recording")
    for nth, file, other in zip(_NTH, takes, takes[::-1], strict=True):
        for tag in filter(_TAG.fullmatch, _words(file.name) - _words(other.name)):
            text = re.sub(rf"(?i)\b(?:{re.escape(file.stem)}|{tag})\b", f"the {nth} recording", text)
    named = [_take_named(option, takes) for option in question.choices]
    if not set(_NTH) <= set(named):
        return replace(question, text=text)
    choices = tuple(f"the {nth}" if nth else option for nth, option in zip(named, question.choices, strict=True))
    return replace(question, text=text, choices=choices)


def _take_named(option: str, takes: list[Path]) -> str | None:
    """Any part of a name will do, if the other lacks it. A bare number may be a count."""
    words = _words(option) - _IDLE
    found = [nth for nth, file in zip(_NTH, takes, strict=True) if words <= _words(file.name)]
    return found[0] if len(found) == 1 and any(map(str.isalpha, option)) else None


def _words(name: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", name.casefold()))
