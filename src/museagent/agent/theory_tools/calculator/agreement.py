"""Whether an option or a claim says what a calculation found."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

from museagent.agent.theory_tools.calculator.givens import Fact
from museagent.agent.theory_tools.calculator.mentioned import Mention, Named, Note, Value
from museagent.agent.theory_tools.calculator.mentions import read

_SAME_KIND = {"natural minor": "minor", "Aeolian": "minor", "Ionian": "major"}
_DIRECTIONS = ({"higher", "up", "above", "raised", "sharpened"}, {"lower", "down", "below", "lowered", "flattened"})


def agreement(fact: Fact, mentions: Sequence[Mention], *, context: str, text: str = "") -> float | None:
    """Above 0 if these mentions state the fact, the more the more exactly; 0 if they contradict it, None if neither."""
    offered = _by_kind(mentions)
    best: dict[str, float] = {}
    for rank, value in enumerate(fact.values):
        stated = _by_kind(read(value, terse=True, context=context).mentions)
        for kind, items in offered.items():
            if kind == "named" and kind not in stated and rank:  # a lesser value's notes name no key
                continue
            if (wanted := _in_terms_of(stated, kind)) is not None:
                score = _likeness(kind, wanted, items, fact) * 0.97**rank * (1 if kind in stated else 0.8)
                best[kind] = max(best.get(kind, 0), score * (not _opposed(value, text)))
    if best:
        return min(best.values()) and sum(best.values())
    words = set(re.findall(r"[a-z]{3,}", text.lower()))
    scores = [
        len(words & own) / len(words | own)
        for v in fact.values
        if (own := set(re.findall(r"[a-z]{3,}", v.lower()))) and own <= words and not re.search(r"\b[A-G]", v)
    ]
    return max(scores) if scores and not {mention.kind for mention in mentions} - {"kind"} else None


def _opposed(value: str, text: str) -> bool:
    ours, theirs = (
        [bool(words & set(re.findall(r"\w+", each.lower()))) for words in _DIRECTIONS] for each in (value, text)
    )
    return sum(ours) == sum(theirs) == 1 and ours != theirs


def _by_kind(mentions: Iterable[Mention]) -> dict[str, list[Any]]:
    found = defaultdict(list)
    for mention in mentions:
        found[mention.kind].append(mention.value)
    return found


def _in_terms_of(stated: dict[str, list[Any]], kind: str) -> list[Any] | None:
    """The fact's items of a kind. Failing that, "C major" will do for "C", a degree for its number, and so on."""
    if kind in stated:
        return stated[kind]
    if kind == "note" and "named" in stated:
        return [Note(named.tone) for named in stated["named"]]
    if kind == "named" and set(stated) == {"note"}:
        return [Named(note.tone, "major") for note in stated["note"]]
    if kind == "ordinal" and "degree" in stated:
        return [number for number, _ in stated["degree"]]
    if kind == "degree" and set(stated) == {"ordinal"}:
        return [(number, "") for number in stated["ordinal"]]
    if kind == "size" and "interval" in stated:
        return [interval.semitones for interval in stated["interval"]]
    if kind == "tritone" and "interval" in stated:
        return stated["interval"]
    return None


def _likeness(kind: str, wanted: list[Any], offered: list[Any], fact: Fact) -> float:
    if kind == "value" and (len(wanted) > 1 or len(offered) > 1 or offered[0].times != wanted[0].times):
        return 0.9 * (_length(wanted) == _length(offered))
    if kind == "class":
        return len(offered) / len(wanted) if set(offered) <= set(wanted) else 0
    if len(wanted) > 2 and wanted[0] == wanted[-1] and len(offered) == len(wanted) - 1:  # a scale without its octave
        wanted = wanted[:-1]
    if len(wanted) == len(offered) and all(map(_same, wanted, offered)):
        return sum(map(_same, wanted, offered)) / len(wanted)
    if not all(any(_same(want, offer) for want in wanted) for offer in offered):
        return 0
    if all(any(_same(want, offer) for offer in offered) for want in wanted):
        return 0.3 if fact.ordered and len(wanted) > 1 else 0.8
    return 0.7 * (fact.any_of and len(offered) < 4)


def _length(values: list[Value]) -> Fraction:
    return sum((value.length * value.times for value in values), Fraction(0))


def _same(want: Any, offer: Any) -> float:
    if want == offer:
        return 1.0
    match want, offer:
        case Note(), Note():
            return 0.95 * (want.tone == offer.tone and None in (want.octave, offer.octave))
        case Named(), Named():
            return 0.9 * (
                want.tone == offer.tone and bool(_same(want.kind, offer.kind)) and offer.bass in (None, want.bass)
            )
        case Value(), Value():
            return 0.9 * (want[:2] == offer[:2])
        case (int(), str()), (int(), str()):  # degrees
            return 0.95 * (want[0] == offer[0] and "" in (want[1], offer[1]))
        case (str(), _), (str(), _):  # instruments
            return 0.9 * (want[0] == offer[0])
        case str(), str():
            if _SAME_KIND.get(want, want) == _SAME_KIND.get(offer, offer):
                return 0.9
            return 0.4 * (
                offer.isupper() and want.replace("o", "").upper() == offer.replace("o", "").upper()
            ) or 0.4 * (offer[:1] in "IV" and want.replace("o", "").lower() == offer.lower())
    return 0.0
