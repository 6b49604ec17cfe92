"""A question, taken apart."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from museagent.agent.language.pasted import split_abc, split_options, strip_letters
from museagent.agent.language.reader import read_terms
from museagent.agent.language.spelling import tidy
from museagent.agent.language.terms import SCOPE_KINDS, Term
from museagent.errors import MuseAgentError

MAX_QUESTION_CHARS = 20_000  # with pasted music
MAX_PROSE_CHARS = 2_000
MAX_CHOICES = 26

_AUXILIARIES = r"is|are|was|were|am|do|does|did|has|have|had|can|could|should|would|will|must"
_POLITE = re.compile(r"\b(?:(?:can|could|would|will) you|do you know|can i (?:ask|see|have|get)|may i)\b", re.I)
_OPEN = re.compile(
    r"\b(?:what|which|who|whom|whose|where|when|why|how)\b"
    r"|(?:^|[,.:;] |please |and |just |simply |now |then |kindly )(?:list|name|give|show|identify|tell(?! me (?:if|"
    r"whether))|count|find|describe|select"
    r"|transpose|transcribe|estimate|put|take it|move|choose|state|"
    r"determine|extract|read|spell|explain|write|provide|return|compare|locate|report|output|supply|classify|"
    r"enumerate|specify|dictate|recite|jot|copy|encode|convert|compute|calculate)\b",
    re.I,
)
_ASKS_TRUTH = re.compile(
    r"\b(?:true or false|yes or no|whether|(?:me|check|know|wonder(?:ing)?) if)\b|"
    r"(?:,|\d|major|minor) (?:right|correct|true|yes)\?$",
    re.I,
)
_ORDER = re.compile(  # any verb, told by the object that follows it at the head of a sentence
    r"(?!(?:in|on|at|for|of|by|to|from|with\w*|after|before|over|under|during|\w+ing|through\w*|only|all|both|and|but|so|"
    r"near|across|between|is|half)\b)\w+ (?:the|all|each|every|me|out|(?:through|off|down|"
    r"up) the) (?!.*\b(?:yes|no|true)\b)",
    re.I,
)
_PLAYER = (
    r"i|we|he|she|they|(?:my|the|this|our) (?:\w+ )?(?:pupil|student|teacher|pianist|player|daughter|son|kid|child)"
)
_PLAYING = r"play|perform|rush|drag|miss|hit|practi[sc]|slow|spe+d|took|take|fluff|hesitat|skip|omit|le(?:ft|ave) out"
_TELLS_OF_PLAYING = re.compile(rf"\b(?:did|was|were)(?:n'?t)? (?:{_PLAYER}) (?:\w+ )?(?:{_PLAYING})", re.I)
_PLAYED = re.compile(
    rf"\b(?:did|was|were|have|has|am)(?:n'?t)? (?:{_PLAYER}|my|her|his)\b|"
    rf"\b(?:{_PLAYER}) (?:\w+ed|got|took|hit|went|left)\b"
    r"|\bdo (?:i|they) (?:use .*)?(?:pedal|rush|drag)\b"
    r"|\bdid the (?:left|right|[lr]\.?h|tempo|beat|pulse)\b|\b(?:was|were|got) (?:\w+ ){0,4}played\b|"
    r"\b(?:does|is) (?:he|she)\b|\b(?:he|she) (?:plays|starts|stops|hits)\b|\bwhere (?:he|she)['’]s \w+ing\b",
    re.I,
)
_THEN_WHICH = re.compile(
    r"(?:\? +|, and )(?:if so,? )?(?:who|which|where|please list|list|name|tell me|give)\b.{0,24}$", re.I
)
_ALTERNATIVES = re.compile(
    r"(?<!true )(?<!yes )\bor\b(?! (?:not|more|less|fewer|so|similar)\b)(?:\W+\w+){1,6}\W*$", re.I
)
_TRUTH = re.compile(r"\W*(?:(yes|true|correct|t$|y$)|(no(?=\W*$|[,.;:] | [-–—(])|false|incorrect|f$|n$))\b", re.I)


@dataclass(frozen=True)
class Question:
    text: str  # as typed, less any pasted ABC and options
    choices: tuple[str, ...] = ()
    abc: str = ""  # music pasted into the question, which tools also get as their `Passage`
    said: str = field(default="", compare=False)  # the text before its landmarks and remarks were worked on

    @classmethod
    def parse(cls, typed: str, choices: Sequence[str] = ()) -> "Question":
        """Set apart pasted ABC and, if no `choices` are given, lettered options."""
        if max(map(len, (typed, *choices))) > MAX_QUESTION_CHARS or len(choices) > MAX_CHOICES:
            raise MuseAgentError(f"a question may have {MAX_QUESTION_CHARS:,} characters and {MAX_CHOICES} choices")
        if not choices:
            typed, choices = split_options(typed)
        text, abc = split_abc(typed)
        if len(text) > MAX_PROSE_CHARS:
            raise MuseAgentError(f"a question may have {MAX_PROSE_CHARS:,} characters, apart from pasted music")
        if not (text or abc):
            raise MuseAgentError("the question is empty")
        return cls(text, strip_letters(choices), abc)

    @cached_property
    def as_said(self) -> "Question":
        return Question(self.said, self.choices, self.abc) if self.said else self

    @cached_property
    def terms(self) -> tuple[Term, ...]:
        return tuple(term for term in read_terms(self.text) if term.kind != "filler")

    def values(self, *kinds: str) -> list[Any]:
        return [term.value for term in self.terms if term.kind in kinds]

    def has(self, *concepts: str) -> bool:
        """Whether any of these words of the lexicon is there, under any of its synonyms."""
        return any(value in concepts for value in self.values("word", "category", "subject"))

    def first_of(self, *concepts: str) -> Any:
        """The first of these words of the lexicon to appear, if any does."""
        return next((value for value in self.values("word", "category") if value in concepts), None)

    def says(self, pattern: str) -> bool:
        return bool(re.search(rf"\b(?:{pattern})\b", self.text, re.I))

    @cached_property
    def truths(self) -> tuple[bool | None, ...]:
        """For each choice, whether it says yes or no; empty unless there is one of each."""
        found = [_TRUTH.match(choice) for choice in self.choices]
        truths = tuple(match and bool(match[1]) for match in found)
        return truths if {True, False} <= set(truths) else ()

    @cached_property
    def is_polar(self) -> bool:
        """Whether yes or no answers it, as they do a statement."""
        if self.choices:
            return bool(self.truths)
        text = re.sub(r"^and |^(?:in|for|on|at) [^,]*, ", "", _POLITE.sub("", tidy(self.text)).strip(), flags=re.I)
        if _THEN_WHICH.search(text) or re.search(
            r"__|\.\.\.|\b(?:should|must|to) (?:name|state|identify|give)\b", text
        ):
            return False
        if self.is_inverted or _ASKS_TRUTH.search(text):
            return True
        if _ORDER.match(text) or _ORDER.match(re.split(r"(?<=\w{3})\. (?=[A-Z])", text)[-1]):
            return False
        has_verb = re.search(
            rf"\b(?:{_AUXILIARIES}|\w+s(?= (?:an?|the|no|on|in|with|from)\b))\b.*\w|^(?:the|bar|measure) .*\.$",
            text,
            re.I,
        )
        has_verb = has_verb or re.search(r"^(?:the|this|my|he|she|it) \w+ \w+s .*\?$|\bthere (?:is|are)\b", text, re.I)
        return bool(has_verb) and not _OPEN.search(text) and not re.search(r"(?:\bis|\bare|_|:)\W*$", text)

    @cached_property
    def is_inverted(self) -> bool:
        """Whether it opens as "is", "does" and the like do, perhaps after saying where."""
        text = _POLITE.sub("", tidy(self.text)).strip()
        opening = re.search(
            rf"(?:^|[,:;.] |\d )(?:(?:and|so|but) )?(?:{_AUXILIARIES})(?:n'?t)?\b(?! not)|^any\b", text, re.I
        )
        if not opening or _OPEN.search(text, 0, opening.start() + 1):
            return False
        if opening[0][0].isdigit() and _OPEN.search(text, opening.end()):
            return False  # "the note in bar 10 is what?"
        return not (opening[0][0].isdigit() and not re.match(r"(?:in|at|on|for|between|from)\b", text, re.I))

    @property
    def is_negated(self) -> bool:
        asking = Question(re.split(r"(?<=\w{3})\. (?=[A-Z].*\?)", self.text)[-1])
        return asking.has("not") and not asking.says(r"^(?:is|are|does|do|did|was)n'?t|or not")

    @property
    def is_about_playing(self) -> bool:
        """Whether it asks what somebody did, and not what is written."""
        return self.has("recording", "performer") or bool(self.values("take")) or bool(_PLAYED.search(self.text))

    @property
    def tells_of_playing(self) -> bool:
        """Likewise, and beyond doubt."""
        return bool(_TELLS_OF_PLAYING.search(self.text))

    @property
    def on_the_repeat(self) -> bool:
        """Whether it means the second time that some bars are played."""
        return self.says(r"(?:on|in|during|was|is|play\w*) the repeat(?! sign)|(?:second|2nd) time(?![- ](?:bar|end))")

    @property
    def offers_alternatives(self) -> bool:
        """As "is it loud or soft?" does, and "are there any trills or turns?" does not."""
        asks_if_any = self.says(r"there|any\w*|ever|either|contain\w*|include\w*|true or false")
        if self.says(r"(?:more|fewer) (?:\w+ ){1,3}or \w+") and self.is_inverted and not self.choices:
            return True
        return (
            bool(_ALTERNATIVES.search(self.text))
            and self.is_inverted
            and not (asks_if_any or self.choices or self.values("signature"))
        )

    @property
    def points_at_music(self) -> bool:
        return any(term.kind in SCOPE_KINDS for term in self.terms)
