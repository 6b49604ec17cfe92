"""From a question to a `Query`."""

import re
from dataclasses import replace
from functools import lru_cache

from museagent.agent.language.reader import read_terms
from museagent.agent.language.terms import NoteName, Term
from museagent.agent.query.limits import count_unknown, leave_to_others
from museagent.agent.query.model import Query, Unread
from museagent.agent.query.pairs import read_anchored, read_comparison, read_interval
from museagent.agent.query.words import Words, key_of
from museagent.agent.question import Question

MAX_UNKNOWN_WORDS = 2

# What is asked, by the first pattern that is found; and how many of its last terms still name the subject.
ASKS = (
    ("semitones", "count semitone", 0),
    ("ledger lines", "count ledger", 0),
    ("beats", "count beat|count", 0),
    ("beats", "count <value> beat|count", 0),
    ("bar count", "count bar", 0),
    ("bar count", "count different bar", 0),
    ("count", "count", 0),
    ("beat", "what beat|count", 0),
    ("staff", "what hand|staff|part|instrument|voice", 0),
    ("page", "what page", 0),
    ("position", "line space", 0),
    ("position", "what space", 0),
    ("line", "what system|line", 0),
    ("bars", "where", 0),
    ("midi", "midi", 0),
    ("syllable", "what lyrics", 0),
    ("sign", "what <category>|marking", 1),
    ("interval", "interval", 0),
    ("interval", "what leap", 1),
    ("interval", "largest stretch", 0),
    ("value", "rhythm", 0),
)
_LASTING = re.compile(r"how long|length|long$|last|worth")
_IDIOMS = (
    (r"\b(?:tied?|held|carried|sustained) (?:over |across |on )?from (?:the )?(?:bar before|\w+ (?:bar|measure|note))",
     "tiedover"),
    (r"\b(?:tied?|held|carried|sustained) (?:over |across |on )?(?:(?:to|into) (?:an?|the) (?:next|following|later)"
     r"(?: (?:note|bar|measure|one))?|(?:over|across) the bar ?line(?! into))|\bties? (?:begin|start)s?\b", "tiedon"),
    (r"((?:bar|measure|m\.) ?\d+.*) (?:tied|held) (?:over |across )?(?:to|into) (?:bar|measure|"
    r"m\.) ?\d+", r"\1 tiedon"),
    (r"\b(?:tied?|held) (?:over |across )?(?:the bar ?line )?into (?=bar|measure|m\.)", "tiedover at the start of "),
    (r"\bas (?:high|low) as\b|\b(?:go|goes|get|gets|climbs?|rises?|drops?) (?:up |down )?to(?= \w{0,4} ?[A-G])", ""),
    (r"\bkey\b(?=.*\b(?:press|hit|strike|goes down|on the (?:piano|keyboard)))(?<!black key)(?<!white key)", "note"),
    (r"\bfor the (first|last|second|third) time\b", r"\1"),
    (r"\b(?:at|on) (?:the )?(top|bottom) of\b", r"\1 of"),
    (r"\bfrom (?:the )?(?:bottom|low(?:est)?|top|high(?:est)?) (?:note )?(?:up(?:wards?)?|down(?:wards?)?|"
     r"to (?:the )?(?:top|high(?:est)?|bottom|low(?:est)?))\W*$|\b(?:bottom|low(?:est)?) to (?:top|"
     r"high(?:est)?)\W*$", ""),
)  # fmt: skip


@lru_cache(maxsize=16)
def parse(question: Question) -> Query | None:
    """None if it is no question of this kind, or has a word that could make it another."""
    text = question.text
    for pattern, plain in _IDIOMS:
        text = re.sub(pattern, plain, text, flags=re.I)
    try:
        query = _query(Words(read_terms(text)), question)
    except Unread:
        return None
    return query if query.unknown <= MAX_UNKNOWN_WORDS else None


def _query(words: Words, question: Question) -> Query:
    alternatives = _alternatives(words)
    polar = question.is_polar and not (alternatives or (question.offers_alternatives and question.has("more")))
    ask, about = _ask(words, question, alternatives)
    if ask in (None, "bars", "staff", "count") and (
        query := read_comparison(words, polar=polar, counting=ask == "count")
    ):
        return query
    if ask in ("interval", "semitones"):
        return read_interval(words, ask)
    if ask in ("bars", "staff") and (end := words.take("most|more|least|fewer") or words.take("largest count")):
        about = "fewest" if end[0].value in ("least", "fewer") else "most"
    if polar and ask in (None, "count") and _takes_number(words):
        ask, polar = "count", False
    if ask == "sign" and alternatives:
        about = "marking"
    if ask == "count":
        about = _counted(words, question)
    reading = read_anchored(words, polar=polar)
    every = polar and question.says(r"(?<!at )(?<!in )all|every|each|only|entirely|throughout|always")
    every |= ask == "beats" and question.says(r"ties?|tied|total|altogether|in all|held|hold|sound\w*|sustain\w*")
    if every and polar and not reading.claims and reading.phrase.tests:  # "is bar 2 all quavers?"
        reading.claims = list(reading.phrase.tests)
        reading.set(tests=(), noun="note")
    query = Query("test" if polar else ask or "name", reading.phrase, None, about, tuple(reading.claims), every, polar)
    leave_to_others(query, reading, question)
    return replace(query, unknown=count_unknown(reading))


def _alternatives(words: Words) -> str | None:
    """What "a crotchet or a minim?" asks for. The alternatives are then no tests."""
    for ask, pattern in (
        ("name", "<pitch> or <pitch>"),
        ("name", "<accidental> or <accidental>"),
        ("value", "<value> or <value>"),
        ("staff", "<hand> or <hand>"),
        ("sign", "<ornament>|<articulation> or <ornament>|<articulation>"),
        ("stem", "up|ascending or down|descending"),
        ("position", "line or space"),
    ):
        places = words.find(pattern)
        closes = places and all(term.kind in ("filler", "bars") for term in words.terms[places[-1] + 1 :])
        compared = ask == "staff" and words.find("higher|lower|longer|shorter")
        unfit = compared or words.find("count|any|either|where") or (ask == "stem" and not words.find("stem"))
        if closes and not unfit and not any(t.text.lower() in ("is there", "are there", "any") for t in words):
            first, _, second = words.take(pattern)
            if first.kind == "pitch" and first.value.step == second.value.step:  # "B flat or B natural?" is of the B
                words.terms[places[0] : places[0] + 2] = (
                    Term("filler", "_", "the"),
                    Term("pitch", NoteName(first.value.step)),
                )
            return ask
    return None


def _ask(words: Words, question: Question, alternatives: str | None) -> tuple[str | None, object]:
    if words.find("stem") and (alternatives == "stem" or not (question.is_polar or words.find("up|down|count"))):
        words.take_all("stem|contour")
        return "stem", None
    if (octave := words.find("what <interval>")) and words.terms[octave[1]].text.lower() == "octave":
        words.take("what <interval>")
        return "name", None
    if (finger := words.find("what <sign>")) and words.terms[finger[1]].value == "fingering":
        words.take("what <sign>")
        return "sign", "fingering"
    for ask, pattern, keep in ASKS:
        if not (found := words.take(pattern, keep=keep)):
            continue
        if ask == "sign":
            if found[1].value in ("rest", "tuplet"):
                return "value", None
            words.take("<category>" if found[1].kind == "category" else "marking")
            return ask, found[1].value
        words.take_all({"beats": "rhythm", "semitones": "interval", "interval": "interval"}.get(ask, pattern))
        return ask, next((term.value for term in found if term.kind == "value"), None)
    if words.find("how") and (kind := next((t for t in words if t.value in ("articulation", "ornament")), None)):
        words.take("how"), words.take("<category>")
        return "sign", kind.value
    if any(key_of(term) == "long" and _LASTING.match(term.text.lower()) for term in words):
        return "value", None
    return alternatives or _ask_of_options(question), None


def _ask_of_options(question: Question) -> str | None:
    """Options of one kind say what is asked where the words do not: "how does bar 3 go?"."""
    kinds = [
        {term.kind for term in read_terms(choice, terse=True)} - {"filler", "word", "number"}
        for choice in question.choices
    ]
    for ask, wanted in (("value", {"value", "category"}), ("bars", {"bars"}), ("interval", {"interval"})):
        if kinds and all(found and found <= wanted for found in kinds):
            return ask
    return None


def _takes_number(words: Words) -> bool:
    """Whether a count is claimed. The controller holds it against the real one."""
    if not words.find("<number>"):
        return False
    if words.find("<number> note chord|simultaneous") or (words.find("chord <number> note") and words.find("exist")):
        return False
    words.take("more|fewer|least|most|higher|lower <number>") or words.take("<number>")
    return True


def _counted(words: Words, question: Question) -> str:
    different = any(not term.text.lower().startswith("separate") for term in words.take_all("different"))
    if words.take_all("rhythm"):
        return "values"
    if different:
        return (
            "letters" if question.says("class(?:es)?|names|letters?|(?:ignoring|regardless of) octaves?") else "pitches"
        )
    first = next((key for term in words if (key := key_of(term)) in ("note", "chord")), None)
    return "notes" if (first == "note" and not words.find("note chord")) or words.find("note in|of|make chord") else ""
