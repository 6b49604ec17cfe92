"""What a calculation works with, and what it returns."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from museagent.agent.theory_tools.calculator.mentioned import Mention, Named, Note
from museagent.agent.theory_tools.calculator.mentions import cue_table
from museagent.theory.keys import MODE_FIFTHS, Tonality
from museagent.theory.scales import SCALES, Scale


class Unfit(Exception):
    """The question is not of this calculation's kind."""


@dataclass(frozen=True, slots=True)
class Fact:
    """An answer in words, and the ways to give it briefly, the main one first."""

    text: str
    values: tuple[str, ...]
    any_of: bool = False  # whether each item of a value is right by itself, as the notes of a scale are
    ordered: bool = False


def fact(text: str, *values: object, any_of: bool = False, ordered: bool = False) -> Fact:
    return Fact(text[0].upper() + text[1:], tuple(map(str, values)), any_of, ordered)


class Givens:
    """A question's mentions and cues. It records which of them a calculation has looked at."""

    def __init__(self, text: str, mentions: Iterable[Mention], cues: frozenset[str]) -> None:
        self.text = text
        self._left = list(mentions)
        self._cues = cues
        self._seen: set[str] = set()

    def all_used(self, *, but: frozenset[str], at_most: int) -> bool:
        """Whether every mention and binding cue is accounted for, but for so many of these cues."""
        unseen = (self._cues & cue_table()[1]) - self._seen
        return not self._left and unseen <= but and len(unseen) <= at_most

    def has(self, *cues: str) -> bool:
        self._seen.update(cues)
        return not self._cues.isdisjoint(cues)

    def need(self, *cues: str) -> None:
        require(self.has(*cues))

    def says(self, pattern: str) -> bool:
        return bool(re.search(rf"\b(?:{pattern})", self.text, re.I))

    def asks_for(self, nouns: str) -> bool:
        """Whether one of these nouns heads the question: "which major key"."""
        return self.says(
            r"(?:what|which|name|give|identify|find|state)"
            rf"(?: (?:is|are|would|will|should|of|the|these|following|a|an|\w+or))* (?:{nouns})s?\b"
        )

    def mentions(self, *kinds: str) -> list[Mention]:
        taken = [mention for mention in self._left if mention.kind in kinds]
        self._left = [mention for mention in self._left if mention.kind not in kinds]
        return taken

    def every(self, *kinds: str) -> list[Any]:
        return [mention.value for mention in self.mentions(*kinds)]

    def maybe(self, *kinds: str) -> Any:
        """The one thing of these kinds, however often it is named; None if there is none."""
        values = list(dict.fromkeys(self.every(*kinds)))
        require(len(values) < 2)
        return values[0] if values else None

    def one(self, *kinds: str) -> Any:
        require((value := self.maybe(*kinds)) is not None)
        return value

    def drop(self, kind: str, *values: object) -> bool:
        """Account for mentions that add nothing, such as the "major" of "which major key"."""
        kept = [m for m in self._left if m.kind != kind or m.value not in values]
        dropped, self._left = len(kept) < len(self._left), kept
        return dropped

    def take(self, kind: str, *, before: str = "", after: str = "", only: Callable[[Any], bool] | None = None) -> Any:
        """The first thing of a kind that stands between these patterns; None if there is none."""
        for mention in self._left:
            leads = re.search(rf"(?:{before})$", self.text[: mention.start], re.I)
            if (
                mention.kind == kind
                and (not only or only(mention.value))
                and leads
                and re.match(after, self.text[mention.end :], re.I)
            ):
                self._left.remove(mention)
                return mention.value
        return None

    def scale(self) -> Scale:
        """From "D Dorian", "the Dorian mode on D" or "the key of D"."""
        scale = self.maybe_scale()
        if scale is None:
            raise Unfit
        return scale

    def maybe_scale(self) -> Scale | None:
        named: Named | None = self.take("named", before=r"(?:key|scale) of ") or self.take("named", before=r"\bin ")
        named = named or self.take("named")
        if named is None:
            on = (
                r"(?:key of|scale of|mode of|(?:start|begin|built|bas)"
                r"\w* (?:on|from|at|with)|\bon|\bin|\bfrom) (?:the note )?"
            )
            note: Note | None = self.take("note", before=on) or self.take(
                "note", after=r" (?:scale|key|as (?:the |its )?tonic)"
            )
            if note is None:
                return None
            kind = self.take("kind")
            require(kind or self.says(r"key|scale|in [A-G]"))
            named = Named(note.tone, kind or "major")
        require(
            named.bass is None and not self.says(rf"(?-i:{named.tone.step}[#b]?m)\b(?!.*(?:key|scale|relative|sig))")
        )
        self.drop("named", named)
        kind = named.kind
        for form in ("harmonic", "melodic"):
            if kind == "minor" and (
                self.drop("kind", f"{form} minor") or self.says(rf"{form} (?:form|scale|version)|\({form}")
            ):
                kind = f"{form} minor"
        self.drop("kind", kind, "natural minor" if kind == "minor" else kind)
        require(kind == "minor" or kind in SCALES)
        return Scale(named.tone, "natural minor" if kind == "minor" else kind)

    def key(self) -> Tonality:
        return key_of(self.scale())


def is_scale(named: Named) -> bool:
    return named.kind == "minor" or named.kind in SCALES


def key_of(scale: Scale) -> Tonality:
    minor = scale.kind in ("natural minor", "harmonic minor", "melodic minor")
    require(minor or scale.kind in MODE_FIFTHS)
    return Tonality(scale.tonic, "minor" if minor else scale.kind)


def require(condition: object) -> None:
    if not condition:
        raise Unfit


@dataclass(frozen=True, slots=True)
class Calculation:
    function: Callable[[Givens], Fact]
    examples: tuple[str, ...]


def calculation(*examples: str) -> Callable[[Callable[[Givens], Fact]], Calculation]:
    """Declare a calculation, with questions that it answers."""
    return lambda function: Calculation(function, examples)


def article(name: object) -> str:
    """With "a" or "an", by the sound: "an F♯", "a unison", "an eighth note"."""
    text = str(name)
    return f"{'an' if re.match(r'[aeioAEFI]|8|11', text) and not text.startswith('Fr') else 'a'} {text}"
