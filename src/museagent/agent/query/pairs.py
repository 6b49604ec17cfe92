"""Reading two phrases: a note and its anchor, the ends of an interval, the sides of a comparison."""

import re
from dataclasses import replace

from museagent.agent.query.limits import count_unknown
from museagent.agent.query.model import Phrase, Query, Relation, Unread
from museagent.agent.query.phrases import RANKS, Reading, read_phrase
from museagent.agent.query.words import Words, key_of
from museagent.agent.scoping import inherit

_COMPARATIVES = "higher|lower|longer|shorter|more|fewer|same|different|ascending|descending"
_JOINTS = ("than", "as", "versus", "vs", "or", "and", "to", "from", "with")
_TOGETHER = re.compile(r"against|while|whilst|when|during|under\w*|beneath|below|above|over|with|at the same time")


def read_anchored(words: Words, *, polar: bool) -> Reading:
    """A phrase, perhaps with a second that says what it comes after, before or with."""
    if not (split := _relation(words)):
        return read_phrase(words, polar=polar)
    place, relation = split
    before, after = words.terms[:place], words.terms[place + 1 :]
    if words.terms[place].text.lower().endswith(" by"):  # "the G is followed by what?"
        before, after = after, before
    elif not Words(before).find("what|play|count|used") and Words(after).find("what"):  # "after the rest, what comes?"
        cut = next((n for n, term in enumerate(after) if key_of(term) in (",", "what")), len(after))
        before, after = before + after[cut:], after[:cut]
    subject, anchor = read_phrase(Words(before)), read_phrase(Words(after), polar=polar)
    if not (anchor.phrase.tests or anchor.phrase.is_singled_out or anchor.phrase.noun == "chord"):
        raise Unread("no anchor")
    if polar and not anchor.claims:
        subject.claims = list(subject.phrase.tests)
        subject.set(tests=(), noun="note")
    own, other = subject.phrase.scope, anchor.phrase.scope
    apart = relation == "with"
    anchor.set(scope=inherit(other, own, all_staves=apart or anchor.phrase.noun == "sign"), definite=True)
    subject.set(scope=replace(inherit(own, other, all_staves=apart), beat=own.beat))
    subject.set(relation=relation, anchor=anchor.phrase)
    subject.claims += anchor.claims
    subject.unknown += anchor.unknown
    return subject


def _relation(words: Words) -> tuple[int, Relation] | None:
    for place, term in enumerate(words):
        key = key_of(term)
        if key in ("after", "before"):
            return place, "after" if key == "after" else "before"
        if key == "following" and words.key(place - 1) in ("note", "immediately", "directly"):
            return place, "after"
        if _TOGETHER.fullmatch(term.text.lower()):
            ours, theirs = (Words(side) for side in (words.terms[:place], words.terms[place + 1 :]))
            beneath = ours.find("chord|note") and words.key(place + 1) == "the" and not ours.find("highest|lowest")
            if beneath and key != "with" and theirs.find("<hand>|<part>|<staff>") and theirs.find("note|chord"):
                return place, "with"
            if ours.find("<hand>|<part>|<staff>") and theirs.find("<hand>|<part>|<staff>|<ornament>|<articulation>"):
                both = theirs.find("<hand>|<part>|<staff>") and theirs.find("note|<pitch>|<value>|<ornament>|chord")
                if both or (ours.find("play") and key != "with" and words.key(place + 1) == "the"):
                    return place, "with"
    return None


def _sides(words: Words) -> tuple[Reading, Reading] | None:
    """Two phrases, each of which takes what it lacks from the other: "the first and last notes of bar 3"."""
    telling = "|".join(("<ordinal>|<edge>|<bars>|<hand>|<part>|<staff>|<beat>|<pitch>|<value>|<voice>|<clef>", *RANKS))
    telling += "|<accidental>|<category>|<ornament>|<articulation>"
    for joint in _JOINTS:
        for place in (n for n in range(len(words.terms)) if words.key(n) == joint):
            halves = Words(words.terms[:place]), Words(words.terms[place + 1 :])
            if all(half.find(telling) for half in halves):
                first, second = map(read_phrase, halves)
                one, other = _completed(first.phrase, second.phrase), _completed(second.phrase, first.phrase)
                if one != other and one.is_singled_out == other.is_singled_out:
                    first.phrase, second.phrase = one, other
                    return first, second
    return _split_whole(words)


def _split_whole(words: Words) -> tuple[Reading, Reading] | None:
    """Two phrases in one: "the last two notes", "bars 3 and 7", "both hands"."""
    whole = read_phrase(words)
    phrase, scope = whole.phrase, whole.phrase.scope
    if len(scope.bars) == 2:
        pair = [replace(phrase, scope=replace(scope, bars=(bars,))) for bars in scope.bars]
    elif len(phrase.positions) == 2:
        pair = [replace(phrase, positions=(position,)) for position in phrase.positions]
    elif any(term.kind == "hand" and term.value is None for term in words):
        pair = [replace(phrase, scope=replace(scope, hand=hand)) for hand in ("right", "left")]
    else:
        return None
    return replace(whole, phrase=pair[0]), Reading(pair[1])


def _completed(phrase: Phrase, other: Phrase) -> Phrase:
    scope = inherit(phrase.scope, other.scope)
    if phrase.scope.beat is None and not phrase.is_singled_out:
        scope = replace(scope, beat=other.scope.beat)
    elif phrase.scope.beat is None and not phrase.rank:
        scope = replace(scope, beat=None)
    if phrase.rank and other.rank and not (phrase.positions or phrase.edge):  # of one chord
        return replace(phrase, scope=replace(scope, beat=other.scope.beat), positions=other.positions, edge=other.edge)
    if not (phrase.rank or phrase.positions or phrase.edge or phrase.tests or phrase.scope.beat):
        return replace(other, scope=scope)
    return replace(phrase, scope=scope, noun=phrase.noun or other.noun, definite=True)


def read_comparison(words: Words, *, polar: bool, counting: bool) -> Query | None:
    if not words.find(_COMPARATIVES) or words.find("<number>") or (counting and not words.find("more|fewer|same")):
        return None
    trial = Words(words)
    for place, term in enumerate(trial):
        limit = trial.next_key(place) in ("<pitch>", "<value>", "staff") and key_of(term) not in ("more", "fewer")
        if key_of(term) in _COMPARATIVES.split("|") and (limit or re.match("under|beneath", term.text.lower())):
            return None
    ways = [str(term.value) for term in trial.take_all(_COMPARATIVES)]
    if not (sides := _sides(trial)):
        return None
    first, second = (side.phrase for side in sides)
    if first.values("interval") and not first.is_singled_out:
        raise Unread("that asks for a transposition")
    by_pitch = {"higher", "lower", "ascending", "descending"}.intersection(ways)
    if {"same", "different"}.intersection(ways) and not (counting or by_pitch or first.is_singled_out):
        raise Unread("whole bars are compared")
    if {"ascending", "descending"}.intersection(ways) and not first.is_singled_out:
        raise Unread("that asks for a direction")
    if {"longer", "shorter"}.intersection(ways) and not (first.is_singled_out or first.tests or first.noun):
        raise Unread("that compares stretches")
    way = "count" if counting else "pitch" if by_pitch or ways[0] in ("same", "different") else ways[0]
    measure = {"more": "count", "fewer": "count", "longer": "length", "shorter": "length"}.get(way, way)
    about = (measure, ways[0] if len(set(ways)) == 1 else None)
    if counting and ways[0] in ("more", "fewer"):
        about = ("count", "difference")
    return Query("compare", first, second, about, polar=polar and bool(about[1]), unknown=count_unknown(*sides))


def read_interval(words: Words, ask: str) -> Query:
    words.take_all("ascending|descending|step|semitone|melodic|separate|different|higher|lower|stretch|range")
    between = bool(words.find("between")) and bool(words.find("note")) and not words.find("<several>")
    harmonic = bool(words.take_all("harmony"))
    claimed = words.take_all("<interval>")
    if words.find("largest|smallest") or (claimed and not words.find("<ordinal>|<several>|<edge>|<beat>")):
        raise Unread("no two notes are named")
    words.take("leap")
    words.take("<number> note", keep=1)
    if sum(term.kind == "beat" for term in words) == 2:
        words.take_all("<pitch>")  # they only say which notes those are
    if sides := _sides(Words(words)):
        first, second = sides[0].phrase, sides[1].phrase
        if not (first.is_singled_out or (first.tests and (first.scope.bars or second.scope.bars))):
            raise Unread("no two notes are named")
        return Query(ask, first, second, unknown=count_unknown(*sides))
    reading = read_anchored(words, polar=False)
    phrase = reading.phrase
    if phrase.anchor and phrase.relation != "with":
        return Query(ask, phrase.anchor, phrase, unknown=count_unknown(reading))
    if not (
        (harmonic or phrase.noun == "chord" or phrase.scope.beat or between) and not phrase.rank and _has_place(phrase)
    ):
        raise Unread("no two notes are named")
    return Query(ask, replace(phrase, noun="chord"), unknown=count_unknown(reading))


def _has_place(phrase: Phrase) -> bool:
    return bool(phrase.scope.bars or phrase.positions or phrase.edge)
