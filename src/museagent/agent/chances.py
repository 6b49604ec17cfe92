"""How likely each tool is to be the one that a question wants, by a linear model over its words.

`lab/agent/train.py` fits `chances.txt` to some thousands of wordings. A line of it is a feature, a tab, and the weights
of the tools that the feature speaks for or against, in tenths. The first line names the tools.
"""

import math
import re
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path

from museagent.agent.background import told_and_asked
from museagent.agent.language.reader import read_terms
from museagent.agent.language.spelling import stem
from museagent.agent.language.terms import SIGN_KINDS, Term
from museagent.agent.question import Question

WEIGHTS = Path(__file__).with_name("chances.txt")
DECLINE = "decline"  # stands among the tools for none of them
UNKNOWN = "<unknown>"

_OPTION_SHARE = 0.25  # of a word's weight, where it stands in one option; twice that in several
_PLACES = {"relative": "<bars>", "staff": "<hand>", "voice": "<hand>", "several": "<ordinal>"}


def setting_of(*, has_music: bool, recordings: int) -> list[str]:
    return ["<no file>"] * (not has_music) + ["<take>", "<takes>"][:recordings]


def features(question: Question, is_known: Callable[[str], bool]) -> dict[str, float]:
    """The words of the question and their pairs; those of its remarks count apart."""
    told, asked = told_and_asked(question.text)
    terms = read_terms(asked)
    keys = [_key(term, is_known) for term in terms if term.kind not in ("filler", "aside")]
    words = [word for term in terms for word in _spelling(term, is_known)]
    found = [*keys, *words, *(f"{a} {b}" for row in (keys, words) for a, b in pairwise(["^", *row, "$"]))]
    found += [f"={term.value}" for term in terms if term.kind in (*SIGN_KINDS, "part", "edge")]
    found += [f"told {_key(term, is_known)}" for term in read_terms(told) if term.kind != "filler"]
    ranges = [bars for term in terms if term.kind == "bars" for bars in term.value]
    flags = {
        "<polar>": Question(asked).is_polar,
        "<playing>": question.is_about_playing,
        "<two places>": len(ranges) > 1,
        "<stretch>": any(bars.first != bars.last for bars in ranges),
        "<pasted>": bool(question.abc),
        "<bias>": True,
    }
    offered = [_key(t, is_known) for c in question.choices for t in read_terms(c, terse=True) if t.kind != "filler"]
    shares = {
        key: _OPTION_SHARE * min(offered.count(key), 2) for key in offered if key != UNKNOWN and not question.truths
    }
    return shares | dict.fromkeys([*found, *(name for name, holds in flags.items() if holds)], 1.0)


@lru_cache(maxsize=32)
def chances(question: Question, setting: Sequence[str]) -> dict[str, float]:
    """For each tool that the model was trained on. They sum to 1."""
    names, lines = _model()
    sums = [0.0] * len(names)
    for feature, size in (features(question, lines.__contains__) | dict.fromkeys(setting, 1.0)).items():
        for index, weight in re.findall(r"(\d+):(\S+)", lines.get(feature, "")):
            sums[int(index)] += size * int(weight) / 10
    odds = [math.exp(each - max(sums)) for each in sums]
    return {name: each / sum(odds) for name, each in zip(names, odds, strict=True)}


def speaks_for(word: str, tool: str) -> bool:
    """Whether the training wordings of a tool use this word of the lexicon."""
    names, lines = _model()
    return tool in names and bool(re.search(rf"(?<!\d){names.index(tool)}:\d", lines.get(word, "")))


def _key(term: Term, is_known: Callable[[str], bool]) -> str:
    if term.kind in ("word", "subject", "category"):
        return str(term.value) if is_known(str(term.value)) else UNKNOWN
    return _PLACES.get(term.kind, f"<{term.kind}>")


def _spelling(term: Term, is_known: Callable[[str], bool]) -> list[str]:
    """A word as it was typed, which tells more than its meaning: "did I" from "do I"."""
    if term.kind not in ("word", "subject", "category", "filler", "edge", "piece"):
        return [_key(term, is_known)]
    return [word if is_known(word) else UNKNOWN for word in (f"'{stem(each)}" for each in term.text.lower().split())]


@cache
def _model() -> tuple[list[str], dict[str, str]]:
    names, *lines = WEIGHTS.read_text(encoding="utf-8").splitlines()
    return names.split(), dict(line.split("\t") for line in lines)
