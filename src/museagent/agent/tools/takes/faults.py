"""Reading which mistakes a question asks about, and what it wants to know of them."""

import re
from typing import Annotated, Literal

from museagent.agent.question import Question
from museagent.agent.tool import Slot
from museagent.practice import NOTE_ERRORS

# For each kind: the words that ask for it, the findings that it covers, and its name.
KINDS: dict[str, tuple[str, tuple[str, ...], str]] = {
    "together": (r"(?:hands?|chords?) (?:\w+ )?together|sync\w*|coordinat\w+", ("together",), "split chord"),
    "uneven": (r"uneven|even(?:ly|ness|(?=\W*$| in))", ("uneven", "unsteady", "rhythm"), "uneven run"),
    "dynamics": (
        r"dynamics?|loud\w*|soft\w*|cresc\w*|dim\w*|fort\w+|sforz\w+|sfz?|accents?",
        ("dynamics",),
        "dynamics slip",
    ),
    "articulation": (r"articulat\w+|staccato|legato|slurs?", ("articulation",), "articulation slip"),
    "rhythm": (r"rhythm\w*|timing|counting|dotted", ("rhythm",), "rhythm mistake"),
    "missing": (
        r"miss(?:es|ed|ing)?|omi\w+|(?:left|leaves?) (?:\w+ ){0,4}out|skip\w*|drop\w*|absent|unplayed|los[et]|"
        r"(?:not|n.t|never|fail\w* to) (?:get |be )?(?:sound|speak|play(?:ed)?\W*$|come out|heard)|\w*complete(?:ness"
        r"|ly)?(?! (?:key |pitch |note )?(?:accura|correct|right))",
        ("missing",),
        "missed note",
    ),
    "extra": (
        r"extra|add\w*|stray|insert\w*|spurious|superfluous|intru\w+|unwritten|brush\w*|sn[eu]a?c?k\w*|"
        r"(?:\w*n.t|not) (?:\w+ )?(?:written|in the (?:score|music)|on the page|belong)",
        ("extra",),
        "extra note",
    ),
    "wrong": (
        r"(?:wrong|incorrect|false|bum|dud|sour)[- ](?:\w+[- ]){0,2}(?:notes?|keys?|pitch\w*)|instead|cl[ua]n[kg]ers?|"
        r"(?:notes?|pitch(?:es)?) (?:\w+ ){0,5}(?:differs?|other than)|"
        r"misread|accidentals?|substitut\w+|replac\w+|(?:notes?|"
        r"pitch(?:es)?) (?:\w+ ){0,4}(?:wrong(?:ly)?|incorrect(?:ly)?)",
        ("wrong",),
        "wrong note",
    ),
    "notes": (r"notes?|keys?|pitch\w*|accura\w+", NOTE_ERRORS, "note mistake"),
    "any": (r"", (*NOTE_ERRORS, "rhythm"), "mistake"),
}


def _kinds_named(question: Question) -> list[str]:
    """In the order of the table, less any that are only named to be left aside."""
    for term in question.terms:
        if term.kind == "aside" and re.match(r"\(?(?:not|ex|ignor|without|leaving|apart|other|disreg)", term.value):
            question = Question(question.text.replace(term.text, ""))
    return [kind for kind, (words, _, _) in KINDS.items() if question.says(words)] or ["any"]


def _kind(question: Question) -> str:
    kinds = _kinds_named(question)
    mixed = question.says(r"(?:wrong|miss\w+|extra)(?: notes?)?(?:,| or| and)(?: \w+)? (?:wrong|miss\w+|extra|dropped)")
    if mixed and kinds[0] in NOTE_ERRORS:
        return "notes"
    if kinds[0] == "notes" and question.says(
        r"(?:key|pitch)(?:es|s)? (?:\w+ ){0,4}(?:accura|match|correct|right)\w*|correct (?:key|pitch)\w*"
    ):
        return "wrong"
    whole = question.says(r"(?:all|every|each) (?:of )?(?:the )?(?:\w+ )?notes?") and not question.has("correct")
    return "missing" if kinds[0] == "notes" and whole and not question.has("wrong") else kinds[0]


def asks_if_well(question: Question) -> bool:
    """Whether "yes" would be good news, leaving any "no" or "not" aside."""
    if question.has("wrong", "missing", "extra", "hesitate", "unsteady") or question.says(
        r"leaves?|instead|off|out of|fumbl\w+|drop\w*|skip\w*|los[et]|misread|botch\w*|sour|absent|"
        r"forg[eo]t|deviat\w+|astray|differ\w*|depart\w*|diverg\w+|mismatch\w*|discrepan\w+|disagree\w*|other than|"
        r"substitut\w+|replac\w+|altered|changed"
    ):
        return False
    return question.is_polar


def side_claimed(question: Question) -> int:
    """1 if the first of two stretches is said to have more mistakes, -1 if fewer, 0 if nothing is claimed."""
    if not question.is_polar or question.offers_alternatives:
        return 0
    return -1 if question.has("fewer", "correct") or question.says("better") else 1


def names_a_fault(question: Question) -> bool:
    return _kinds_named(question)[0] != "notes" or question.has("wrong", "missing", "extra", "correct")


def asks_if_any(question: Question) -> bool:
    counted_claim = question.values("number") and not question.says(
        r"(?:at least|not|a single) (?:one|1)|(?:one|1) or more|100"
    )
    return question.is_polar and not counted_claim


Fault = Annotated[
    Literal[
        "any",
        "notes",
        "wrong",
        "missing",
        "extra",
        "rhythm",
        "together",
        "uneven",
        "dynamics",
        "articulation",
    ],
    Slot("Which kind of mistake.", _kind, frozenset({"dynamic", "articulation", "value"})),
]


def view_wanted(question: Question) -> str | None:
    hands = question.says(
        r"(?:which|what) hand|(?:right|left|[lr]h)(?: hand)? or (?:in )?(?:the |my )?(?:right|left|[lr]h)"
    )
    if hands:
        return "hand"
    if question.says(r"too (?:high|low)|higher or lower|sharp or flat|semitones?|how far (?:off|out)|interval"):
        return "distance"
    if question.has("more", "fewer", "better") and not question.values("number"):
        return "comparison"
    if question.has("most") or question.says("worst"):
        return "worst"
    if question.has("count") and question.says("bars|measures") and question.has("correct") != question.is_negated:
        return "clean count"
    if question.has("count") or (question.is_polar and not asks_if_any(question)):
        return "bar count" if question.says(r"(?:many|number of) (?:\w+ )?(?:bars|measures)") else "count"
    if question.says("(?:which|what) (?:beat|count)"):
        return "beat"
    if question.has("where"):
        return (
            "clean bars"
            if (question.has("correct") or question.says("perfect|fine|ok")) != question.is_negated
            and not question.has("missing")
            else "bars"
        )
    if question.says(r"(?:kind|sort|type) of|what (?:went|goes|was|is) wrong|what happen\w+"):
        return "kind"
    written = question.says(
        r"should|supposed|meant|ought|written|intended|score (?:has|have|say|ask|call)s?|correct (?:note|pitch)"
    )
    return "written" if written and not question.says("instead|actually") and not question.is_polar else None
