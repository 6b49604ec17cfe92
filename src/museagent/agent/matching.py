"""Holding a tool's value against an option or a claim, by musical value and not by spelling."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from fractions import Fraction

from museagent.agent.language.reader import read_terms
from museagent.agent.language.spelling import stem, tidy
from museagent.agent.language.terms import Interval, NoteName, NoteValue, Term, Tonality

SAME = 0.5  # from here up, a likeness means agreement
AMONG = 0.45  # the likeness of some of a sequence's items, in any order

_NUMBERED = ("page", "line", "staff", "voice", "beat")
_UNTYPED = ("word", "filler", "aside", "piece", "edge", "quote", "category", "relative", "several", "file")
_COMPARABLE = (
    {"pitch", "tonality"},
    {"number", "ordinal", *_NUMBERED},
    {"interval", "ordinal"},
    {"value", "ordinal"},
    {"value", "interval"},
    {"clef", "part"},
    {"hand", "staff"},
)


class Text(str):
    """A value that is free text, such as a title, in which no musical terms should be looked for."""


def terms_of(value: object) -> list[Term]:
    if isinstance(value, tuple | list | frozenset | set) and not hasattr(value, "_fields"):
        return [term for item in value for term in terms_of(item)]
    if isinstance(value, bool) or value is None:
        return []
    if isinstance(value, int | float | Fraction):
        return [Term("number", float(value))]
    terms: list[Term] = []
    for term in read_terms(str(value), terse=True):
        if term.kind == "bars":
            terms += [Term("number", n) for bars in term.value for n in dict.fromkeys((bars.first, bars.last))]
        elif term.value == "pickup":
            terms += [Term("number", 0), term]
        elif term.text.lower() in ("treble", "bass"):
            terms.append(Term("clef", term.text.lower()))
        elif term.kind == "value" and terms and terms[-1].kind == "number" and terms[-1].value in range(2, 17):
            terms += [term] * int(terms[-1].value)  # "three crotchets"
        elif term.kind != "filler":
            terms.append(term)
    return terms


def comparable(value: object, terms: Sequence[Term]) -> list[Term]:
    """The terms that could be a right or wrong statement of `value`."""
    kinds = {term.kind for term in terms_of(value) if term.kind not in _UNTYPED}
    same = [term for term in terms if term.kind in kinds]
    near = {kind for group in _COMPARABLE if group & kinds for kind in group}
    return same or [term for term in terms if term.kind in near]


def likeness(value: object, terms: Sequence[Term], text: str = "") -> float:
    """From 0 to 1, how well these terms, read from `text`, state the value."""
    if isinstance(value, Text):
        return text_likeness(value, text)
    own = terms_of(value)
    wanted = [term for term in own if term.kind not in _UNTYPED]
    words, offered_words = _words(own), _words(terms)
    wording = 2 * len(words & offered_words) / (len(words) + len(offered_words)) if words else float(not offered_words)
    if not wanted:
        among = isinstance(value, frozenset) and any(_words(terms_of(item)) <= offered_words for item in value)
        return max(wording, 0.6 * (words <= offered_words), 0.55 * among) if words else 0.0
    offered = comparable(value, terms)
    if not offered:
        return 0.3 * wording if words else 0.0
    return _typed_likeness(wanted, offered, ordered=not isinstance(value, frozenset | set)) * (0.92 + 0.08 * wording)


def text_likeness(value: str, text: str) -> float:
    """Shared words, forgiving a misread letter or two. Short words, such as initials, count for little."""
    ours, theirs = (set("".join(c if c.isalnum() else " " for c in tidy(t).casefold()).split()) for t in (value, text))

    def covered(words: set[str], others: set[str]) -> float:
        def found(word: str) -> bool:
            return any(stem(word) == stem(o) or SequenceMatcher(None, word, o).ratio() >= 0.8 for o in others)

        weights = {w: 0.2 if w in ("the", "in", "of", "by", "for", "and") or len(w) < 2 else 1.0 for w in words}
        return sum(weight for word, weight in weights.items() if found(word)) / (sum(weights.values()) or 1)

    one, other = covered(ours, theirs), covered(theirs, ours)
    return 1.0 if ours and ours == theirs else 0.65 * max(one, other) + 0.3 * min(one, other)


def _words(terms: Sequence[Term]) -> set[str]:
    return {str(term.value) for term in terms if term.kind in ("word", "category")}


def _typed_likeness(wanted: list[Term], offered: list[Term], *, ordered: bool) -> float:
    if len(wanted) == len(offered) and min(pairs := list(map(_alike, wanted, offered))) >= SAME:
        return sum(pairs) / len(pairs)
    found = [max(_alike(want, offer) for want in wanted) for offer in offered]
    covered = [max(_alike(want, offer) for offer in offered) for want in wanted]
    share = sum(score >= SAME for score in covered) / len(covered)
    if min(found) >= SAME:
        if ordered:
            return AMONG + 0.04 * _in_order(wanted, offered) if len(wanted) > 1 else 0.9 * min(found)
        return max(SAME, min(found) * (0.98 if share == 1 else 0.6)) + 0.02 * share
    if len(wanted) == 1:
        return 0.4 * (found[0] >= SAME)
    closeness = _in_order(wanted, offered) if ordered else share * sum(s >= SAME for s in found) / len(found)
    return 0.44 * closeness


def _in_order(wanted: list[Term], offered: list[Term]) -> float:
    """The share of both sequences that their longest common subsequence takes."""
    wanted, row = wanted[:200], [0] * (len(offered) + 1)
    for want in wanted:
        above = row[:]
        for n, offer in enumerate(offered):
            row[n + 1] = above[n] + 1 if _alike(want, offer) >= SAME else max(row[n], above[n + 1])
    return 2 * row[-1] / (len(wanted) + len(offered))


def _alike(want: Term, offer: Term) -> float:
    a, b = want.value, offer.value
    if want.kind == offer.kind and a == b:
        return 1.0
    match a, b:
        case NoteName(), NoteName():
            return 0.9 * (a[:2] == b[:2] and None in (a.octave, b.octave))
        case (NoteName(), Tonality()) | (Tonality(), NoteName()):
            note, chord = (a, b) if isinstance(a, NoteName) else (b, a)
            quality = "major" if note.octave is None else str(note.octave)
            return 0.96 * (note[:2] == chord.root[:2] and quality == chord.quality)
        case Tonality(), Tonality():
            return 0.8 * (a[:2] == b[:2] and None in (a.bass, b.bass))
        case NoteValue(), NoteValue():
            if a[:2] != b[:2] or {a.rest, b.rest} == {True, False} or (b.tuplet and not a.tuplet):
                return 0.0
            return (0.98 if a.tuplet == b.tuplet else 0.7) * (0.6 if a.rest and b.rest is None else 1)
        case Interval(), Interval():
            return 0.85 * (a.number == b.number and None in (a.quality, b.quality))
        case Interval(), int():
            return 0.75 * (a.number == b)
        case int() | float(), int() | float():
            kinds = {want.kind, offer.kind}
            return 0.9 * (abs(a - b) < 0.01 and (len(kinds) == 1 or "number" in kinds))
        case str(), str() if want.kind == offer.kind == "numeral":
            return (
                0.7 if a.lower() == b.lower() else 0.55 * (a.lower().rstrip("0123456789oø") == b.lower().rstrip("7oø"))
            )
        case str(), str() if {want.kind, offer.kind} <= {"clef", "part"}:
            return 0.8 * (a.split()[0] == b.split()[0] and not (a[-1].isdigit() and b[-1].isdigit()))
    return 0.8 * (
        {(want.kind, a), (offer.kind, b)} in ({("hand", "right"), ("staff", 1)}, {("hand", "left"), ("staff", -1)})
    )
