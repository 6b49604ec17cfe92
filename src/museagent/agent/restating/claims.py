"""A statement, or a yes-or-no question, on how one stretch of a take was played: its notes, its pulse or its speed."""

import re

from museagent.agent.language.spelling import tidy
from museagent.agent.language.terms import SIGN_KINDS, Term
from museagent.agent.question import Question
from museagent.agent.restating.note_claims import note_claim
from museagent.agent.restating.plain import Plain
from museagent.agent.restating.playing_words import has_word
from museagent.agent.restating.time_claims import time_claim
from museagent.agent.scoping import scope_of

_PARTICULARS = (SIGN_KINDS - {"pace"}) | {"pitch", "value", "tonality", "meter", "take", "beat", "category"}
_ALSO_PLAIN_WORDS = frozenset(
    {"silent", "silence", "turn", "turns", "fine", "tied", "a", "finger", "fingers", "jump", "alteration"}
)
_ASIDE = re.compile(
    r"(?:start|beginning) to (?:its |the )?(?:finish|end)|"
    r"first (?:\w+ )?to (?:its |the )?last(?: beat| note)?|more or less|"
    r"as far as|(?:give or take|with a little|leaving aside|apart from|ignoring) [\w ]+(?=[,.])",
    re.I,
)
_OTHER_MATTERS = (
    r"loud\w*|soft\w*|quiet\w*|volume|pedal\w*|repeat\w*|again|hesitat(?:e|es|ed)|hands (?:\w+ )?together|fingering|"
    r"(?:right|wrong|correct) fingers?|extra|add(?:s|ed)?|"
    r"the rest|other bars|surrounding|average|(?:last|previous|earlier) (?:take|time|attempt|bar|measure)|improv\w+|"
    r"highest|lowest|\w+est bar|most|percent|(?:key|time) signature|(?:first|last|final|opening) (?:note|chord)|"
    r"chords?|scales?|interval|tonic|lyrics|words?|stems?|melody|hands? (?:separately|alone)|key change|"
    r"changes? (?:of )?key|in the key|clef|(?<!or )more (?:\w+ )?(?:mistakes|errors)"
)
_SIGNS = {"<": "is lower than", ">": "is higher than", "≈": "matches", "≠": "differs from", "!=": "differs from"}
_COMPARES = re.compile(r"\bbetween (?:bar|measure|m\.)|\bthan (?:the )?(?:\w+ hand|[lr]h|left|right)\b|\bshould i\b")
_PAGE_ONLY = (
    r"(?<=\d )marked|cadence|(?:has|have|there|is) (?:an?|no) (?:new )?(?:tempo|metronome) (?:mark\w*|"
    r"indication|direction)"
)


def claim_restated(question: Question) -> Plain | None:
    """None for whatever names a particular note, sign or figure, or compares two stretches."""
    text = tidy(question.text).lower().replace("n't", " not")
    text = re.sub(r" ?([<>≈≠]|!=) ?", lambda sign: f" {_SIGNS[sign[1]]} ", _ASIDE.sub("", text))
    terms = Question(_ASIDE.sub("", tidy(question.text))).terms
    scope = scope_of([term for term in terms if term.kind != "relative"])
    if not question.is_polar or question.offers_alternatives or len(scope.bars) != 1 or _COMPARES.search(text):
        return None
    if has_word(f"{_OTHER_MATTERS}|{_PAGE_ONLY}", text) or any(map(_is_particular, terms)):
        return None
    if not (found := time_claim(text) or note_claim(text)):
        return None
    tool, statement = found
    statement += " against the reference" * has_word("reference", text)
    return Plain(tool, statement + ("?" if question.is_inverted or text.endswith("?") else "."), scope)


def _is_particular(term: Term) -> bool:
    if term.kind == "number":
        return term.value not in (0, 1, 100)
    return term.kind in _PARTICULARS and term.value != "pace" and term.text.lower() not in _ALSO_PLAIN_WORDS
