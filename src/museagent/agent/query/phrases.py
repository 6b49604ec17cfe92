"""Reading the words that name some notes or signs."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

from museagent.agent.language.terms import SCOPE_KINDS, SIGN_KINDS, Interval, Term
from museagent.agent.query.model import Phrase, Test, Unread
from museagent.agent.query.words import Words, key_of
from museagent.agent.scoping import scope_of

RANKS = {
    **{rank: rank for rank in ("highest", "lowest", "longest", "shortest")},
    **{"fastest": "shortest", "slowest": "longest", "largest": "largest"},
}
_TRAITS = {
    "black key": "black-key",
    "white key": "white-key",
    "chromatic note": "chromatic",
    "beam": "beamed",
    "offbeat": "off-beat",
    "syncopation": "syncopated",
    "ledger": "on a ledger line",
    "tied on": "tied on",
    "tied over": "tied over",
}
_SIGN_KEYS = {f"<{kind}>" for kind in (*SIGN_KINDS, "category")}
_HEADS = {"note", "chord", "leap", "<pitch>", "<value>", *_SIGN_KEYS, *_TRAITS}
_LIMITS = {"higher": "<pitch>", "lower": "<pitch>", "longer": "<value>", "shorter": "<value>"}
# Words that say nothing more once the notes are named.
_IDLE = {"what", "where", "exist", "play", "bar", "describe", "marking", "part", "staff", "hand", "long", "<piece>"}
_IDLE |= {"practise", "enter", "line", "piano", "number", "used", "down", "keyboard", "reference", "lyrics"}
_IDLE_SPELLINGS = re.compile(
    r"times$|right$|reach|sing|sung|keys$|called$|named$|under|below|above|beneath|drop|fall|climb"
)
_DETERMINERS = {"the", "that", "this", "its", "my", "all", "every", "each", "all the", "all of the"}


@dataclass
class Reading:
    """A phrase, and what was found beside it."""

    phrase: Phrase = field(default_factory=Phrase)
    claims: list[Test] = field(default_factory=list)
    unknown: list[Term] = field(default_factory=list)
    nouns: list[str] = field(default_factory=list)  # as they were said

    def set(self, **changes: Any) -> None:
        self.phrase = replace(self.phrase, **changes)


def read_phrase(words: Words, *, polar: bool = False) -> Reading:
    """In a yes-or-no question, only the words that stand with the subject narrow it; the others are claimed of it."""
    reading = Reading()
    reading.set(scope=scope_of([t for t in words if t.kind in (*SCOPE_KINDS, "clef") and t.kind != "relative"]))
    subject = _subject_run(words) if polar else None
    printed = bool(words.find("marking|<category>|printed|written"))
    of_notes = bool(words.find("note|<pitch>|play"))
    negated, position = False, 0
    while position < len(words.terms):
        term, key = words.terms[position], words.key(position)
        test, size = _test_at(words, position, as_played=of_notes and not printed)
        if key == "lyrics" and not words.find("<quote>") and not term.text.lower().startswith(("sing", "sung")):
            raise Unread("that asks for words")
        if test:
            test = replace(test, negated=negated)
            if subject is None or position in subject:
                definite = words.key(position - 1) in _DETERMINERS and test.kind == "pitch"
                reading.set(tests=(*reading.phrase.tests, test), definite=reading.phrase.definite or definite)
            else:
                reading.claims.append(test)
            negated = negated and words.key(position + size) in ("or", "nor")
        elif key == "not":
            negated = not polar  # the controller turns a verdict round
        elif key in RANKS or (key == "bass" and words.next_key(position) == "note"):
            _read_rank(reading, RANKS.get(key, "lowest"))
        elif term.kind in ("ordinal", "several", "edge"):
            _read_position(reading, words, position)
        elif key in ("note", "chord", "leap", "simultaneous"):
            reading.nouns.append({"leap": "move", "simultaneous": "chord"}.get(key, key))
        elif term.kind == "aside":
            _read_aside(reading, term.value)
        elif term.kind == "number" and words.next_key(position) in (*_HEADS, *RANKS, "bar") and not polar:
            reading.set(ranked=int(term.value) if words.next_key(position) != "bar" else 1)  # "which two notes"
        elif not (
            term.kind in (*SCOPE_KINDS, "clef", "filler") or key in _IDLE or _IDLE_SPELLINGS.match(term.text.lower())
        ):
            if words.key(position + 1) in _HEADS and not (term.text.endswith("s") or term.text.istitle()):
                raise Unread(f"“{term.text}” qualifies the subject")
            reading.unknown.append(term)
        position += size
    if negated:
        raise Unread("nothing is negated")
    reading.set(noun=_noun(reading), struck=reading.phrase.struck or any(_is_struck(term) for term in words))
    return reading


def _is_struck(term: Term) -> bool:
    return bool(re.match(r"struck|strike|attack|onset", term.text.lower()))


def _noun(reading: Reading) -> Any:
    for noun in ("move", "chord"):
        if noun in reading.nouns:
            return noun
    kinds = {test.kind for test in reading.phrase.tests}
    if "interval" in kinds and reading.phrase.scope.part in ("melody", "voice", "bass line"):
        return "move"
    if kinds & {"interval", "size"}:
        return "chord"
    if reading.nouns or kinds - {"sign"}:
        return "note"
    return "sign" if kinds else None


def _subject_run(words: Words) -> range | None:
    """Where a definite subject is named: the nouns and their adjectives after "the", "every" or "the first"."""
    runs = []
    for start, term in enumerate(words.terms):
        singles_out = term.kind in ("ordinal", "several") or key_of(term) in RANKS
        if singles_out or key_of(term) in _DETERMINERS:
            end = start + 1
            while words.key(end) in (*_HEADS, *RANKS, "<hand>", "<part>", "<ordinal>", "bass"):
                end += 1
                if words.key(end - 1) in ("note", "chord", "<pitch>") and words.key(end) not in ("note", "chord"):
                    break
            if any(words.key(n) in _HEADS for n in range(start, end)):
                runs.append((not singles_out, start, end + 3 * (words.key(end) == "with")))
    if runs:
        return range(*min(runs)[1:])
    return range(0) if words.find("only|entirely|all") else None


def _test_at(words: Words, position: int, *, as_played: bool) -> tuple[Test | None, int]:
    """The test that starts here, and how many terms it takes."""
    term, key = words.terms[position], words.key(position)
    ahead = [(n, t) for n, t in enumerate(words.terms[position + 1 : position + 6], 2) if t.kind != "filler"]
    size, following = ahead[0] if ahead else (1, Term("filler", "", ""))
    if _LIMITS.get(key) == key_of(following) and getattr(following.value, "octave", 0) is not None:
        return Test(key, following.value), size
    if key in ("higher", "lower") and key_of(following) == "staff":
        return Test("trait", f"{'above' if key == 'higher' else 'below'} the staff"), size
    if key == "stem" and (way := _stem_way(words)):
        return Test("trait", f"with the stem {way}"), 1
    if key in _TRAITS:
        return Test("trait", _TRAITS[key]), 1
    if term.kind == "number" and key_of(following) == "note" and words.find("chord|simultaneous"):
        return Test("size", int(term.value)), size
    if term.kind == "quote":
        return Test("words", term.value), 1
    if term.kind == "interval":
        return Test("interval", term.value), 1
    if term.kind == "ordinal" and term.text.endswith("s") and term.value > 1:  # "in thirds"
        return Test("interval", Interval(term.value)), 1
    if term.kind in ("pitch", "value"):
        return Test(term.kind, term.value), 1
    if term.value == "rest" and term.kind == "category":
        return Test("trait", "rest"), 1
    if term.kind == "accidental" and as_played and "double" not in term.value and words.key(position - 1) != "a":
        return Test("trait", term.value), 1
    if key in _SIGN_KEYS:
        return Test("sign", term.value), 1
    return None, 1


def _stem_way(words: Words) -> str | None:
    return "up" if words.take("up|ascending") else "down" if words.take("down|descending") else None


def _read_rank(reading: Reading, rank: str) -> None:
    if reading.phrase.rank not in (None, rank):
        raise Unread("two extremes")
    reading.set(rank=rank)


def _read_position(reading: Reading, words: Words, position: int) -> None:
    term, phrase = words.terms[position], reading.phrase
    if term.kind == "edge" and term.text.lower() != "earliest":
        if phrase.edge not in (None, term.value):
            raise Unread("both ends")
        reading.set(edge=term.value)
    elif term.kind == "several":
        reading.set(positions=tuple(range(1, term.value + 1) if term.value > 0 else range(term.value, 0)))
    elif term.value > 1 and words.key(position + 1) in RANKS:
        reading.set(nth_rank=term.value)
    else:
        names_one = words.next_key(position) in ("note", "chord") or words.key(position + 1) in ("<hand>", "<part>")
        reading.set(positions=tuple(dict.fromkeys((*phrase.positions, term.value))), rank_first=not names_one)


def _read_aside(reading: Reading, aside: str) -> None:
    leaves_out = bool(re.match(r"\(?(?:not|ex|ignor|without|leav|apart|other|disreg|do not|skip)", aside))
    if "grace" in aside or "ornament" in aside:
        reading.set(graces=not leaves_out)
    if "tie" in aside:
        reading.set(struck=leaves_out or bool(re.search(r"\b(?:once|one|1)\b", aside)))
