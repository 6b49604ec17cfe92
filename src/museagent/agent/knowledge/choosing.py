"""Choosing among options with the entries.

An option is right if one entry bears on both it and the question. An option that some other entry describes better
counts for less, since wrong options are mostly true statements about something else.
"""

import re
from collections.abc import Sequence
from itertools import pairwise

from museagent.agent.knowledge.base import Entry, all_entries, named_in
from museagent.agent.knowledge.framing import unframed
from museagent.agent.knowledge.index import (
    Finding,
    all_ideas,
    contradictions,
    core,
    covered,
    fit,
    is_telling,
    is_verbatim,
    neighbours,
    overlap,
    search,
    sentences,
    weight,
)
from museagent.agent.knowledge.words import ideas, plain_words

_LEAST = 0.12  # the score below which no option is chosen
_LEAD = 1.06  # how far the best option must be ahead of the next
_BY_ELIMINATION = 0.03  # for a description that is no other entry's
_IN_ORDER = 1.1
_ACCOUNTED = 0.6  # the share of a question and its answer that entries must have, or the choice is a guess
_BARE = 3.0  # the weight of the words that a question may have beside a term, and still just ask what it means
_MARKS = ("marking", "expression", "used in directions", "change of tempo")  # how the topics of markings end
_NOUNS = (
    "cadence",
    "clef",
    "motion",
    "sixth",
    "minor",
    "meter",
    "period",
    "form",
    "triad",
    "scale",
    "sequence",
    "contour",
    "interval",
    "key",
    "mode",
)


def choose(question: str, options: Sequence[str], *, negated: bool = False) -> Finding | None:
    question = re.sub(
        r"(?i)^(?:which|what|choose|pick|select|give|name)\b[^:\"“]{0,50}\b(?:this|description|following): ",
        "",
        question,
    )
    of_terms = 2 * sum(bool(entry_named(option, question)) for option in options) > len(options)
    of_meanings = not of_terms and all(option[0].islower() or " " in option for option in filter(None, options))
    question = unframed(question, of_terms=of_terms, of_meanings=of_meanings)
    if not negated and (contrast := _by_clauses(question, options)):
        return contrast
    asked = set(ideas(question))
    offered = [set(ideas(option)) for option in options]
    shared = set.intersection(*offered)
    topics = [entry_named(option, question) for option in options]
    bearings = _bearings(question, asked, [topic for topic in topics if topic])
    if "opposite" in asked and weight(asked - _names(question) - {"opposite"}) < _BARE:
        return _opposite(question, topics)
    best: list[tuple[float, Entry | None]] = []
    for option, own, topic in zip(options, offered, topics, strict=True):
        words = own - shared - asked or own - shared or own
        rival = max((fit(option, words, entry) for entry in search(words, limit=6)), default=0.0)
        scored = [
            (bearing * _support(question, asked, option, words, entry, topic, rival), entry)
            for entry, bearing in bearings.items()
        ]
        if topic and (kind := asked - {"not"}) and kind <= set(ideas(topic.topic)):  # "which is a tempo marking?"
            scored.append((1.0, topic))
        score, entry = max(scored, key=lambda pair: pair[0], default=(0.0, None))
        score *= _IN_ORDER if entry and len(ideas(option)) > 2 and is_verbatim(option, entry) else 1
        best.append((score + _BY_ELIMINATION * max(0.0, 1 - rival) * (not topic and not negated), entry))
    order = sorted(range(len(options)), key=lambda n: best[n][0], reverse=not negated)
    first, second = best[order[0]][0], best[order[1]][0]
    unsure = (second < _LEAST or second < 1.2 * first) if negated else (first < _LEAST or first < _LEAD * second)
    if first == second or not (best[order[negated]][1] or topics[order[0]]):
        return None
    cited = (topics[order[0]], best[order[1]][1]) if negated else (best[order[0]][1], topics[order[0]])
    entries = tuple(dict.fromkeys(entry for entry in cited if entry))
    loose = not (negated or _accounts_for(entries, asked, offered[order[0]] - shared))
    return Finding(entries, choice=order[0], guessed=unsure or loose, leads=not unsure)


def _accounts_for(entries: Sequence[Entry], asked: set[str], chosen: set[str]) -> bool:
    """Whether the entries speak of most of what is asked, and are not just named in the question or the option."""
    known = set().union(*map(all_ideas, entries))
    return weight(asked - known) < _BARE or covered(asked | chosen, known) >= _ACCOUNTED


def _by_clauses(question: str, options: Sequence[str]) -> Finding | None:
    """For "a tie does this, a slur does that": each half must fit its own entry, not the other."""
    subjects = list(dict.fromkeys(entry for entry, _ in named_in(question)))
    if len(subjects) != 2 or not re.search(r"(?i)\bdiffer|distinguish", question):
        return None
    scores = {}
    for index, option in enumerate(options):
        clauses = re.split(r"[,;] (?:and |but |while |whereas )?| (?:but|while|whereas) ", option)
        heads = [next((entry for entry, _ in named_in(clause) if entry in subjects), None) for clause in clauses]
        if len(heads) == 2 and set(heads) == set(subjects):
            said = [set(ideas(clause)) - _names(question) for clause in clauses]
            scores[index] = sum(
                weight(own) * (covered(own, all_ideas(head)) - 0.5)
                for own, head in zip(said, heads, strict=True)
                if head
            )
    return Finding(tuple(subjects), choice=max(scores, key=scores.__getitem__)) if len(scores) > 1 else None


def entry_named(option: str, question: str) -> Entry | None:
    """The entry that an option is the name of, perhaps with a noun of the question: "plagal" for a cadence."""
    words = [word for word in plain_words(re.sub(r"\(.*", "", option) or option) if word not in ("a", "an", "the")]
    if "dotted" in words[:-1] and words[-1] not in ("note", "rhythm"):
        return None  # a dotted quaver is no quaver
    said = plain_words(question)
    if words == ["inversion"] and {"melody", "tune", "theme", "motif", "interval"}.intersection(said):
        words = ["melodic", "inversion"]
    for noun in (*(noun for noun in _NOUNS if noun in said), ""):
        if named := named_in(" ".join([*words, noun])):
            entry, name = named[0]
            if len(name) > len(words) if noun else len(words) - len(name) < 2 and len(name) * 2 >= len(words):
                return entry
    return None


def _names(question: str) -> set[str]:
    return {idea for _, name in named_in(question) for idea in ideas(" ".join(name))}


def _bearings(question: str, asked: set[str], topics: Sequence[Entry]) -> dict[Entry, float]:
    """How much each entry has to do with the question."""
    named = named_in(question)
    quoted = [entry for text in re.findall(r"[\"“‘]([^\"”’]{1,30})[\"”’]", question) for entry, _ in named_in(text)]
    if len(named) == 1 and weight(asked - _names(question) - {"italian", "german", "french"}) < _BARE:
        entry, name = named[0]
        kindred = [other for other in all_entries() if len(name) == 1 and plain_words(other.name)[1:] == [*name]]
        offered = {topic: 0.6 * fit(question, asked, topic) for topic in topics}
        return offered | dict.fromkeys(kindred, 0.6) | {entry: 1.0}
    bearings = {entry: fit(question, asked, entry) * entry.prior for entry in search(asked, limit=12)}
    bearings |= {entry: fit(question, asked, entry) for entry in topics}
    for entry, name in named:
        bonus = 0.35 if entry in quoted else 0.2 if is_telling(name) else 0.0
        bearings[entry] = fit(question, asked, entry) + bonus
    if subjects := [entry for entry, name in named if is_telling(name)]:  # others only count by speaking of these
        for entry in bearings.keys() - {*subjects, *topics}:
            bearings[entry] *= 0.75
    marks = [entry for entry, name in named if is_telling(name) and entry.topic.endswith(_MARKS)]
    if len(marks) == 2:  # "staccato notes under a crescendo"
        both = (f"{marks[0].name} with {marks[1].name}",)
        return {Entry(both, (_joined(marks),), "", "two markings"): 1.0} if len(named) < 4 and not topics else bearings
    return bearings


def _joined(entries: Sequence[Entry]) -> str:
    return ", and ".join(meaning for entry in entries for meaning in entry.meanings[:1])


def _support(
    question: str, asked: set[str], option: str, words: set[str], entry: Entry, topic: Entry | None, rival: float
) -> float:
    """How far an entry says what an option says."""
    own_name = set(ideas("; ".join(entry.names)))
    if topic is entry:
        names = [set(ideas(" ".join(name))) for named, name in named_in(question) if named is entry]
        return 0.3 if any(name >= words for name in names) else 1.5 if names else 1.0  # by another of its names
    rest = asked - own_name
    pairs = set(pairwise(ideas(question)))
    bearings = [
        min(1.0, covered(rest, each) * (0.85 + 0.05 * len(pairs & own)))
        for each, own in zip(sentences(entry), neighbours(entry), strict=True)
    ]
    most = max(bearings)
    shares = [
        0.3 + 0.3 * bearing + 0.4 * (bearing / most) ** 3 if most else 0.5 if rest else 1.0 for bearing in bearings
    ]
    said = max(covered(words, each) * share for each, share in zip(sentences(entry), shares, strict=True))
    if topic:
        alike = overlap(core(topic), core(entry)) if weight(rest - {"same", "equivalent", "similar"}) < _BARE else 0.0
        return 0.9 * max(said * (covered(words, all_ideas(entry)) > 0.6), alike)
    own = fit(option, words, entry)
    return (0.65 * own + 0.35 * said) * min(1.0, own / (rival or 1.0)) ** 0.7


def _opposite(question: str, topics: Sequence[Entry | None]) -> Finding | None:
    subjects = [entry for entry, _ in named_in(question)]
    against = [sum(contradictions(core(t), core(subject)) for subject in subjects) if t else 0 for t in topics]
    if against.count(max(against)) > 1:
        return None
    choice = against.index(max(against))
    return Finding(tuple(filter(None, (topics[choice], *subjects[:1]))), choice=choice)
