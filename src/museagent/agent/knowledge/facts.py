"""Choosing among options with a fact that is stated in one sentence: "The darkest mode is [Locrian]".

The facts are the lines of the files in `stated/`. The part in brackets is what a question leaves out; after a bar are
other ways to say it.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from museagent.agent.knowledge.base import lines_in
from museagent.agent.knowledge.framing import is_negated
from museagent.agent.knowledge.index import contradictions, covered, overlap
from museagent.agent.knowledge.words import ideas, plain_words, stored_ideas

_SURE, _LEAST = 0.68, 0.42  # how well a fact must fit the question to settle it, and to be worth a guess
_LIKELY = 0.55
_LAST_RESORT = 0.28  # and where there is no better guess
_STATED = 0.7  # how well an option must say what the fact does
_ORDINALS = frozenset({"2nd", "3rd", "4th", "5th", "6th", "7th"})
_IDLE = frozenset({"a", "an", "the", "it", "by", "in", "on", "to", "is", "and"})


@dataclass(frozen=True, slots=True)
class Stated:
    text: str
    choice: int
    guessed: bool
    likely: bool  # whether it outweighs an entry that only leads


@dataclass(frozen=True, slots=True)
class _Fact:
    text: str
    given: frozenset[str]
    answers: tuple[str, ...]


def choose_by_fact(question: str, options: Sequence[str], *, last_resort: bool = False) -> Stated | None:
    """A question with "not" in it is only answered by a fact that has one too."""
    asked, denies = set(ideas(question)), is_negated(question)
    fits = [
        (_fit(asked, fact), fact)
        for fact in _facts()
        if asked & fact.given and not (denies and "not" not in fact.given)
    ]
    for fit, fact in sorted(fits, key=lambda pair: -pair[0]):
        if fit < (_LAST_RESORT if last_resort else _LEAST):
            break
        scores = [max(_says(option, answer, fact) for answer in fact.answers) for option in options]
        if max(scores) >= _STATED and scores.count(max(scores)) == 1:
            return Stated(fact.text, scores.index(max(scores)), guessed=fit < _SURE, likely=fit >= _LIKELY)
    return None


def _fit(asked: set[str], fact: _Fact) -> float:
    given = set(fact.given)
    unasked = any(idea in _ORDINALS for idea in given - asked)  # "a second dot" is not "a dot"
    return (covered(asked, given) + overlap(asked, given)) / 2 * 0.5 ** (contradictions(asked, given) + unasked)


def _says(option: str, answer: str, fact: _Fact) -> float:
    """Above 1 for the same words in the same order. Words that the fact has elsewhere do not count against it."""
    ours, theirs = ([word for word in plain_words(text) if word not in _IDLE] or [text] for text in (answer, option))
    if ours == theirs:
        return 1.2
    wanted, offered = ideas(answer), [idea for idea in ideas(option) if idea in ideas(answer) or idea not in fact.given]
    return overlap(set(wanted), set(offered)) + 0.1 * (list(wanted) == offered) if wanted else 0.0


@cache
def _facts() -> list[_Fact]:
    lines = [re.split(r"[\[\]]", line) for line in lines_in("stated")]
    givens = stored_ideas("facts", (f"{before}. {after}" for before, _, after in lines))
    return [
        _Fact(f"{before}{answers.split(' | ')[0]}{after}", frozenset(given), tuple(answers.split(" | ")))
        for (before, answers, after), given in zip(lines, givens, strict=True)
    ]
