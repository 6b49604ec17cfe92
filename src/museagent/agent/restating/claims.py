"""A statement, or a yes-or-no question, on how one stretch of a take was played: its notes, its pulse or its speed."""

import re

from museagent.agent.language.spelling import tidy
from museagent.agent.language.terms import SIGN_KINDS, Term
from museagent.agent.question import Question
from museagent.agent.restating.note_claims import note_claim
from museagent.agent.restating.plain import Plain
from museagent.agent.restating.playing_words import has_word
from museagent.agent.restating.sense import OTHER, sense_of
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
_CLAIMS = {  # a fault: the tool that can test it, and the plain words that assert and deny it
    "missing": ("mistakes", "There is a missing note", "There is no missing note"),
    "wrong": ("mistakes", "There is a wrong note", "There is no wrong note"),
    "any": ("mistakes", "There is a note mistake", "There is no note mistake"),
    "unsteady": ("steadiness", "The beat is unsteady", "The beat is steady"),
    "slow": ("played_tempo", "The playing is too slow", "The playing is not too slow"),
    "fast": ("played_tempo", "The playing is too fast", "The playing is not too fast"),
    "speed": ("played_tempo", "The tempo is wrong", "The tempo is correct"),
}
TOOLS = frozenset(tool for tool, *_ in _CLAIMS.values())
_NAMES_ONE = frozenset({"pitch", "tonality", "meter", "take", "beat"})
_OVERRULES, _STANDS_ALONE = 0.55, 0.8  # the chance at which the network outweighs the rules, and their silence


def claim_restated(question: Question) -> Plain | None:
    """None for whatever names a particular note or beat, or compares two stretches."""
    text, terms = _read(question.text)
    scope = scope_of([term for term in terms if term.kind != "relative"])
    if not question.is_polar or question.offers_alternatives or len(scope.bars) != 1 or _COMPARES.search(text):
        return None
    if any(term.kind in _NAMES_ONE and _is_particular(term) for term in terms):
        return None
    ruled = _ruled(text, terms)
    sense = sense_of(question.text, "claims", ruled)
    least = _STANDS_ALONE if ruled == OTHER and not (question.truths and _is_general(text, terms)) else _OVERRULES
    if (label := sense.label if sense.chance >= least else ruled) == OTHER:
        return None
    if sense.chance < _STANDS_ALONE and label[:-1] in ("missing", "wrong") and ruled == f"any{label[-1]}":
        label = ruled  # it is unclear which kind of mistake is meant
    tool, asserted, denied = _CLAIMS[label[:-1]]
    statement = (asserted if label.endswith("+") else denied) + " against the reference" * has_word("reference", text)
    return Plain(tool, statement + ("?" if question.is_inverted or text.endswith("?") else "."), scope)


def label_by_rules(said: str) -> str:
    """A fault, with + if it is asserted and - if denied. The network takes it as a hint."""
    return _ruled(*_read(said))


def _ruled(text: str, terms: tuple[Term, ...]) -> str:
    return (_is_general(text, terms) and (time_claim(text) or note_claim(text))) or OTHER


def _read(said: str) -> tuple[str, tuple[Term, ...]]:
    text = _ASIDE.sub("", tidy(said))
    lowered = text.lower().replace("n't", " not")
    return re.sub(r" ?([<>≈≠]|!=) ?", lambda sign: f" {_SIGNS[sign[1]]} ", lowered), Question(text).terms


def _is_general(text: str, terms: tuple[Term, ...]) -> bool:
    return not (has_word(f"{_OTHER_MATTERS}|{_PAGE_ONLY}", text) or any(map(_is_particular, terms)))


def _is_particular(term: Term) -> bool:
    if term.kind == "number":
        return term.value not in (0, 1, 100)
    return term.kind in _PARTICULARS and term.value != "pace" and term.text.lower() not in _ALSO_PLAIN_WORDS
