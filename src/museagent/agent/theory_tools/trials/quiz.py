"""What a trial works with, and the ways in which it settles on an option."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from museagent.agent.theory_tools.calculator.givens import Unfit, require
from museagent.agent.theory_tools.calculator.mentioned import Mention
from museagent.agent.theory_tools.calculator.mentions import normalised, read
from museagent.theory.intervals import Interval
from museagent.theory.tones import Tone

MOST = r"(?:larg|bigg|wid|long|great|high|loud)est|most(?! likely| often)"
LEAST = r"(?:small|narrow|short|low|few|soft|quiet)est|least"
_DENIAL = r"not|no|never|except|lacks?|without|foreign|outside|absent|avoids?|omits?|\w+n't|cannot"
_COUNT = r"(?:about |exactly |only )?(?:(?:in |on |at )?(?:the |bar |measure |beat ))?(\d+(?:\.\d+)?)(?:st|nd|rd|th)?"
_IN_FULL = {"octave": "perfect octave", "unison": "perfect unison"}
_NO_INTERVAL = Interval(0, -99)  # for an option such as "major fifth"
_COUNT_WORDS = {"none": 0, "zero": 0, "once": 1, "twice": 2}


@dataclass(frozen=True, slots=True)
class Pick:
    text: str
    choice: int


class Quiz:
    def __init__(self, text: str, options: Sequence[str]) -> None:
        reading = read(text)
        self.text, self.mentions, self.options = reading.text, reading.mentions, options
        self._offered = [read(_IN_FULL.get(o.lower(), o), terse=True, context=text).mentions for o in options]

    def find(self, pattern: str) -> re.Match[str] | None:
        return re.search(rf"\b(?:{pattern})(?!\w)", self.text, re.I)

    def says(self, pattern: str) -> bool:
        return bool(self.find(pattern))

    def need(self, pattern: str) -> re.Match[str]:
        if found := self.find(pattern):
            return found
        raise Unfit

    @property
    def denies(self) -> bool:
        return self.says(_DENIAL)

    def named(self, *kinds: str) -> list[Mention]:
        return [mention for mention in self.mentions if mention.kind in kinds]

    def every(self, *kinds: str) -> list[Any]:
        return [mention.value for mention in self.named(*kinds)]

    def one(self, *kinds: str) -> Any:
        """The one thing of these kinds, however often it is named."""
        require(len(set(values := self.every(*kinds))) == 1)
        return values[0]

    def before(self, mention: Mention, pattern: str) -> re.Match[str] | None:
        return re.search(rf"\b(?:{pattern})$", self.text[: mention.start], re.I)

    def after(self, mention: Mention, pattern: str) -> re.Match[str] | None:
        return re.match(pattern, self.text[mention.end :], re.I)

    def offers(self, *kinds: str) -> bool:
        return all(any(mention.kind in kinds for mention in each) for each in self._offered)

    def lists(self, *kinds: str) -> list[list[Any]]:
        """The things of these kinds in each option. Every option must have some."""
        require(self.offers(*kinds))
        return [[mention.value for mention in each if mention.kind in kinds] for each in self._offered]

    def singles(self, *kinds: str) -> list[Any]:
        require(all(len(each) == 1 for each in self.lists(*kinds)))
        return [each[0] for each in self.lists(*kinds)]

    def intervals(self) -> list[Interval]:
        named = self.singles("interval", "tritone", "impossible")
        return [each if isinstance(each, Interval) else _NO_INTERVAL for each in named]

    def lines(self) -> list[list[Tone]]:
        """The notes of each option; one of them may be "none"."""
        lines = [[m.value.tone for m in each if m.kind == "note"] for each in self._offered]
        require(all(line or option.lower() == "none" for line, option in zip(lines, self.options, strict=True)))
        return lines

    def roots(self) -> list[Tone]:
        return [each.tone for each in self.singles("note", "named")]

    def pick(self, passes: Sequence[object], text: str, *, denied: bool = False) -> Pick:
        """The one option that passes, or fails if `denied`. In the text, `{}` stands for it."""
        chosen = [index for index, passed in enumerate(passes) if bool(passed) != denied]
        require(len(chosen) == 1)
        text = text.replace("{}", self.options[chosen[0]])
        return Pick(text[0].upper() + text[1:], chosen[0])

    def extreme(self, sizes: Sequence[Any]) -> Pick:
        """The option that has most or least of something, as the question asks."""
        word = self.need(f"{MOST}|{LEAST}")[0]
        ranked = sorted(set(sizes), reverse=self.says(MOST))
        rank = self.find(rf"([23])[nr]d[- ]{word}")
        wanted = ranked[int(rank[1]) - 1 if rank else 0 :][:1]
        return self.pick([size in wanted for size in sizes], f"of these, {{}} is the {rank[0] if rank else word}.")

    def count(self, number: Fraction | float, text: str) -> Pick:
        found = [re.fullmatch(rf"{_COUNT}(?: [a-z]+){{0,2}}", normalised(o).lower()) for o in self.options]
        counts = [
            float(each[1]) if each else _COUNT_WORDS.get(option.lower())
            for each, option in zip(found, self.options, strict=True)
        ]
        require(counts.count(None) < 2)
        return self.pick([count == number for count in counts], text)


@dataclass(frozen=True, slots=True)
class Trial:
    function: Callable[[Quiz], Pick]


def trial(function: Callable[[Quiz], Pick]) -> Trial:
    return Trial(function)
