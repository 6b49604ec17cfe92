"""What a question about notes and signs is made of."""

from dataclasses import dataclass, field
from typing import Any, Literal

from museagent.agent.phrasing import a_or_an, listed, ordinal
from museagent.agent.scope import Scope
from museagent.agent.things import noun_of, written_value

Noun = Literal["note", "chord", "sign", "move"]  # a rest is a note that passes the test for one
Relation = Literal["after", "before", "with"]

_ADJECTIVES = {"rest", "sharp", "flat", "natural", "black-key", "white-key", "chromatic", "beamed", "off-beat"}
_ADJECTIVES |= {"syncopated"}


class Unread(Exception):
    """The question cannot be read as a query."""


@dataclass(frozen=True, slots=True)
class Test:
    """Something that a note may be. Of several tests of one kind, passing any will do."""

    kind: str  # "pitch", "value", "sign", "trait", "size", "interval", or a limit such as "higher"
    value: Any
    negated: bool = False

    def __str__(self) -> str:
        match self.kind:
            case "value":
                return written_value(self.value)
            case "sign":
                return noun_of(self.value)
            case "words":
                return f"with “{self.value}”"
            case "size":
                return f"of {self.value} notes"
            case "interval":
                size = {1: "unison", 8: "octave"}.get(self.value.number) or ordinal(self.value.number)
                return " ".join(
                    filter(
                        None,
                        ("of an" if (self.value.quality or size)[0] in "aoe" else "of a", self.value.quality, size),
                    )
                )
            case "higher" | "lower":
                return f"{self.kind} than {self.value}"
            case "longer" | "shorter":
                return f"{self.kind} than {a_or_an(written_value(self.value))}"
        return str(self.value)


@dataclass(frozen=True, slots=True)
class Phrase:
    """Some notes or signs: "the top note of the second chord in bar 3"."""

    noun: Noun | None = None
    tests: tuple[Test, ...] = ()
    rank: str | None = None  # "highest", "lowest", "longest", "shortest" or "largest"
    nth_rank: int = 1
    ranked: int = 1  # "the two lowest"
    positions: tuple[int, ...] = ()  # from 1; -1 is the last
    rank_first: bool = False  # "where does the highest note first come", and not "the highest of the first chord"
    edge: int | None = None  # 1 for where the passage starts, -1 for where it ends, whatever is there
    relation: Relation | None = None
    anchor: "Phrase | None" = None
    scope: Scope = field(default_factory=Scope)
    definite: bool = False  # "the B", which may be the B flat of the key
    graces: bool | None = None  # whether grace notes count, if that was said
    struck: bool = False  # without the notes that are only held over

    @property
    def is_singled_out(self) -> bool:
        return bool(self.rank or self.positions or self.edge or self.anchor or self.scope.beat is not None)

    def values(self, kind: str) -> list[Any]:
        return [test.value for test in self.tests if test.kind == kind and not test.negated]

    def kind(self, *, plural: bool = False) -> str:
        """Without its place or position: "staccato quarter notes"."""
        s = "s" * plural
        plain = [test for test in self.tests if not test.negated]
        before = [t for t in plain if t.kind == "trait" and t.value in _ADJECTIVES - {"rest"}]
        heads = [t for t in plain if t.kind == ("sign" if self.noun == "sign" else "value")]
        pitches = [t for t in plain if t.kind == "pitch"]
        heads = heads or (pitches if self.noun in ("note", None) else [])
        bare = "rest" if "rest" in self.values("trait") else {"move": "leap"}.get(self.noun or "", self.noun or "note")
        names = [f"{t}{' mark' * (t.kind == 'sign' and len(str(t)) < 4 and t.value != 'tie')}{s}" for t in heads]
        words = [*map(str, before), listed(names, last=" or ") or bare + s]
        for test in self.tests:
            if test not in before and test not in heads and (test.value != "rest" or test.negated):
                joint = {"sign": "marked", "pitch": "with" if self.noun == "chord" else "on"}.get(test.kind, "")
                words += ["not" * test.negated, joint, str(test)]
        return " ".join(filter(None, words))

    def __str__(self) -> str:
        """Without its place: "the second highest note"."""
        rank = f"{ordinal(self.nth_rank)} " * (self.nth_rank > 1) + self.rank if self.rank else ""
        positions = self.positions or ([self.edge] if self.edge and self.noun != "sign" else [])
        nth = listed(map(ordinal, positions)) if not (self.anchor and positions == (1,)) else ""
        kind = "note of the chord" if rank and self.noun == "chord" else self.kind(plural=len(positions) > 1)
        words = [rank, "note of the", nth, "chord"] if rank and nth and not self.rank_first else [nth, rank, kind]
        words += [self.relation or "", str(self.anchor)] if self.anchor else []
        return " ".join(filter(None, ("the", *words)))


@dataclass(frozen=True, slots=True)
class Query:
    ask: str  # as in `parsing.ASKS`, or "name", "test" or "compare"
    subject: Phrase
    other: Phrase | None = None  # the second of an interval or a comparison
    about: Any = None  # which signs, what is counted, or how the two are compared
    claims: tuple[Test, ...] = ()  # what a yes-or-no question says of its subject
    every: bool = False  # of all of it; for a length, with the notes that it is tied to
    polar: bool = False
    unknown: int = 0  # words that were passed over
