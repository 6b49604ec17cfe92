"""The router's training questions: the tools' examples, the wordings beside this file, and samples of the patterns."""

import random
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from museagent.agent.chances import DECLINE
from museagent.agent.question import Question
from museagent.agent.tool import all_tools

SAMPLES = 24  # of each pattern
THEORY = "music_theory"

_DECLINED = {DECLINE: "score", f"{DECLINE} with a take": "take", f"{DECLINE} with no file": "none"}


class Example(NamedTuple):
    question: Question
    tool: str
    files: str  # what is usually attached: "score", "take", "takes", "none", or "any" for theory


def written_examples() -> Iterator[Example]:
    for tool in all_tools().values():
        yield from (_example(text, THEORY if THEORY in tool.covers else tool.name) for text in tool.examples)
    yield from (_example(text, section) for section, text in _lines("wordings.txt"))


def sampled_examples() -> Iterator[Example]:
    """People ask the plainest things most, which a list of ever different wordings would hide from the model."""
    chance = random.Random(0)
    lines = list(_lines("patterns.txt"))
    defined = dict(text.split(" = ") for section, text in lines if not section)

    def sample(text: str) -> str:
        while found := re.search(r"\$[A-Z]+|\{([^{}]*)\}", text):
            part = chance.choice(defined.get(found[0], found[1] or "").split("|"))
            text = text[: found.start()] + part + text[found.end() :]
        return " ".join(text.split())

    for section, text in lines:
        yield from (_example(sample(text), section) for _ in range(SAMPLES * bool(section)))


def _lines(name: str) -> Iterator[tuple[str, str]]:
    section = ""
    for line in Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            section = line.strip("[]")
        elif line and not line.startswith("#"):
            yield section, line


def _example(text: str, section: str) -> Example:
    if section in _DECLINED:
        return Example(Question.parse(text), DECLINE, _DECLINED[section])
    tool = all_tools()[THEORY if section == "theory" else section]
    files = "score" if tool.injected and tool.name != "search_library" else "any"
    if tool.takes_recording:
        files = "takes" if tool.name == "compare_takes" else "take"
    return Example(Question.parse(text), tool.name, files)
