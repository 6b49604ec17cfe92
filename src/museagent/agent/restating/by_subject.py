"""An open question for one of the facts that are asked for most, told by its subject alone.

It is taken so only if all its other musical words are of those that this subject brings with it: "the span of bars that
the repeat signs enclose" is about no range of pitch.
"""

import re
from dataclasses import dataclass, replace

from museagent.agent.knowledge.base import names_a_topic
from museagent.agent.language.lexicon import concepts
from museagent.agent.language.reader import read_terms
from museagent.agent.language.spelling import tidy
from museagent.agent.language.terms import SCOPE_KINDS, Term
from museagent.agent.question import Question
from museagent.agent.restating.plain import Plain
from museagent.agent.scope import Scope

_ANYWHERE = "what exist play describe performer marking number bar staff page line system search"
_IN_ORDER = (
    r"(?:from )?(?:the )?(?:first|left|start|beginning)(?: note| one)? to (?:the )?(?:last|right|finish|end)(?: note| one)?|"
    r"one (?:by|after|at a) \w+|note[- ](?:by|for)[- ]note|(?:octave|register)s?(?: numbers?| included)?(?! (?:high|low|up|down))|"
    r"(?:with |includ\w+ |noting |mention\w* |marking |showing )?(?:any |all |the |their |its )?"
    r"(?:dots?|ties?|dotted|tied|accidentals?)(?: notes| values)? (?:and|or) (?:any )?(?:dots?|ties?|dotted|tied|octaves?)\b|"
    r"(?:with|includ\w+|and) (?:any |all |the |their |its )?(?:accidentals|dots|ties|sharps (?:and|or) flats)|"
    r"sequence|succession|series|scientific|as in \S+|e\.g\.[^)?]*|such as[^)?]*|like [A-G]\S+"
)
_LEFT_ASIDE = (
    r"(?:leav\w+|sett?\w*|put\w*) (?:\w+ ){{0,2}}(?:{0}) (?:aside|out)|(?:{0}) (?:aside|apart|(?:do|does|is|are) not \w+)|"
    r"(?:ignor\w+|disregard\w*|forget\w*|skip\w*|omit\w*|without|never mind|regardless of|not?|leav\w+ (?:out|aside))"
    r" (?:\w+ ){{0,3}}?(?:{0})"
)
_PITCH = r"pitch(?:es)?|(?:note|letter)[- ]names?|letters?"
_LENGTH = r"rhythm\w*|durations?|lengths?|(?:time |note )?values?|how long|timing"
_BARS = r"(?:bars?|measures?)"


@dataclass(frozen=True, slots=True)
class _Subject:
    tool: str
    text: str
    cue: str
    brings: str  # words of the lexicon, or kinds of term
    idle: str = "$^"  # phrases that change nothing
    of_a_bar: bool = False


_SUBJECTS = (
    _Subject(
        "repeats",
        "Which bars are repeated?",
        rf"^(?!.*\b(?:how many|how long|times|order|after|back to)\b)(?=.*\b(?:{_BARS}|where|section|passage|span|part|stretch|portion)\b)"
        r".*(?:\brepeat|\b(?:twice|two times|again|second time|once more|replay\w*|reprise)\b)",
        "repeat repeated where range section ordinal edge barline part bars long dotted_note",
        r"twice|two times|(?:a|the) second time|once more|more than once|(?:forward|backward|start|end|opening|closing)[- ]repeat",
    ),
    _Subject(
        "bar_count",
        "How many bars are there?",
        rf"(?:how many|number of|count\w*|total|tally)(?: \w+){{0,3}} {_BARS}\b(?! ?lines?| \d)|\b{_BARS}[- ](?:count|total)|"
        rf"\b{_BARS}\b.*\bhow many(?: are| do| does| in| altogether|\W*$)|(?:long|length)\b.*\bin {_BARS}|"
        rf"^(?=.*\b{_BARS}\b)(?=.*\bnumber\b).*\b(?:last|final|closing) (?:one|{_BARS})",
        "count long perbar edge where complete",
        rf"counting|(?:only |just )?once(?: each| only)?|(?:from|at|with|as) (?:{_BARS} )?(?:1|one)\b|(?:last|final|closing|first) (?:one|{_BARS})|"
        r"(?:without|not|ignor\w+|disregard\w*|before|no) (?:\w+ ){0,3}?repeat\w*|repeats? (?:aside|not \w+)|each system",
    ),
    _Subject(
        "clefs",
        "How many different clefs are there?",
        r"(?:how many|number of|count\w*|total|tally)(?: \w+){0,4} clefs?\b(?! chang)|\bclefs?\b.*\bhow many|"
        r"(?:one|single)(?: clef)? or (?:in )?two(?=.*clef)|(?:one|single) clef or (?:in )?two|\bclef count",
        "count clef different where",
        r"counting|(?:only |just )?once(?: each| only)?|(?:one|single)(?: clef)? or (?:in )?two|\(?1 or 2\)?",
    ),
    _Subject(
        "meter",
        "What is the time signature?",
        r"\b(?:time[- ]signature|met(?:er|re))\b",
        "meter percent emotion composer",
        r"(?:upper|top|numerator)\b.*\b(?:lower|bottom|denominator)|(?:two|2) (?:figures|numbers|digits)",
    ),
    _Subject(
        "key",
        "What key is the piece in?",
        r"^(?=.*\b(?:tonic|home|chord I)\b.*\b(?:first|open\w*|begin\w*|start\w*|bar 1)\b|.*\b(?:first|open\w*|begin\w*|start\w*|(?:bar|measure) 1)\b.*\b(?:tonic|chord I)\b)"
        r".*\b(?:(?:what|which|name|give|state|identify|determine|find)(?: \w+){0,4} (?:key|tonality|scale)\b(?! sig))",
        "key chord harmony keysignature major minor edge ordinal",
        rf"chord I\b|{_BARS} (?:1|one)\b|(?:first|opening) {_BARS}|tonic|scale",
    ),
    _Subject(
        "markings",
        "What chord symbol is printed?",
        r"^(?!.*\b(?:would|could|should|fits?|suits?|best|infer\w*|impl\w+|no|not|missing|its notes|the notes)\b)"
        r"(?:(?=.*\b(?:chords?|harmon\w+|guitar\w*|lead.sheet)\b).*\b(?:symbols?|label\w*|annotat\w+|printed|above|over|atop))",
        "chord_symbol chord harmony higher part title",
        r"guitar\w*|lead.sheet|on top|text|letters?",
        of_a_bar=True,
    ),
    _Subject(
        "chords",
        "What is the chord?",
        r"\b(?:chord|triad|harmony|harmoni[sz]es?|sonority)\b(?! tones?| notes?)",
        "chord harmony chord_symbol emotion",
        r"root(?: note)?,? (?:and|plus|with) (?:its |the |chord )?(?:quality|type)|major,? (?:or )?minor,? or diminished|"
        r"(?:from|by|on|of|fits?|to|do|given|using|at) (?:all )?(?:the|its|those) (?:notes|pitches)|(?:the|its|these) (?:notes|pitches)(?= .*\b(?:form|spell|outline|make|impl|suggest|belong|come|drawn|add))|"
        r"no chord (?:symbol|name|label)s?|under(?:neath)?|arpeggiat\w+|together",
        of_a_bar=True,
    ),
    _Subject(
        "rhythm",
        "What is the rhythm?",
        rf"\b(?:{_LENGTH})\b(?<!how long)(?!.*\b(?:of|is) (?:the )?{_BARS} \d+\W*$)|how long\b.*\b(?:each|every)",
        "rhythm long note pattern clef",
        f"{_LEFT_ASIDE.format(_PITCH)}|{_IN_ORDER}",
        of_a_bar=True,
    ),
    _Subject(
        "notes",
        "What are the notes?",
        r"\b(?:pitches|(?:note|letter)[- ]names|(?:pitch|name|letter)\b.*\b(?:each|every|all)|(?:its|the|which|what) notes)\b",
        "note clef",
        f"{_LEFT_ASIDE.format(_LENGTH)}|{_IN_ORDER}",
        of_a_bar=True,
    ),
)


def restated_by_subject(question: Question, scope: Scope) -> Plain | None:
    text = tidy(question.text)
    if question.choices or question.abc or question.as_said.says("json|kern|abc"):
        return None
    if question.is_polar and not re.search(r"\bor (?:in )?two\b", text):
        return None
    one_bar = len(scope.bars) == 1 and scope.bars[0].first == scope.bars[0].last and scope.beat is None
    for subject in _SUBJECTS:
        if (one_bar or not subject.of_a_bar) and re.search(subject.cue, text, re.I):
            rest = read_terms(re.sub(rf"\b(?:{subject.idle})", " ", text, flags=re.I))
            if all(_is_brought(term, subject) for term in rest):
                whole = replace(scope, hand=None, staff=None, part=None) if subject.tool == "markings" else scope
                return Plain(subject.tool, subject.text, whole if subject.of_a_bar else Scope(scope.file))
    return None


def _is_brought(term: Term, subject: _Subject) -> bool:
    brings = {word.replace("_", " ") for word in f"{subject.brings} {_ANYWHERE}".split()}
    if term.kind == "word":
        known = term.value in concepts()
        return term.value in brings if known else not names_a_topic(term.text.lower().split())
    if term.kind in ("category", "subject", "sign"):
        return term.value in brings
    if term.kind == "bars" and not subject.of_a_bar:
        return "bars" in brings and len(term.value) == 2 and all(bars.counted for bars in term.value)
    in_place = subject.of_a_bar and term.kind in SCOPE_KINDS
    return in_place or term.kind in ("filler", "piece") or term.kind in brings - {"number", "staff", "page", "line"}
