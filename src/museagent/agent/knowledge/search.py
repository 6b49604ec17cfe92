"""Answering from the entries: what a term means, which term has a meaning, and which option an entry supports."""

import re
import sqlite3
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from math import log

from museagent.agent.knowledge.base import EVERYDAY, Entry, all_entries, named_in
from museagent.agent.knowledge.words import ideas, plain_words

_CANDIDATES = 25
_ENOUGH = 0.62  # of a description's weight, that an entry must account for
_LEAD = 1.12  # how far the best option must be ahead of the next
_UNKNOWN_WEIGHT = 4.0
_UNANSWERED = 6.5  # the weight of a question's words that may go unaccounted for: more than any one word has
_DYNAMICS = ("ppp", "pp", "p", "mp", "mf", "f", "ff", "fff")
_OPPOSITES = [
    set(ideas(words))
    for words in (
        *("fast slow", "faster slower", "loud soft", "louder softer", "gradually suddenly", "smooth detached"),
        *(
            "above below",
            "raise lower",
            "start end",
            "highest lowest",
            "major minor",
            "very moderately",
            "same opposite",
        ),
        *("male female", "left right", "sad happy", "same different", "long short", "strong weak"),
    )
]
_ASKS_FOR_TERM = re.compile(
    r"\b(?:called|known as|termed|(?:term|word|name|marking|direction|abbreviation|sign|symbol)s? (?:\w+ )?"
    r"(?:for|that|which|mean|describ|refer|tell|indicat|is|do|to"
    r"|instruct|given|used)|do (?:you|we) call|name (?:of )?the|which instrument)",
    re.I,
)


@dataclass(frozen=True, slots=True)
class Finding:
    entries: tuple[Entry, ...]
    by_name: bool = True  # false where the entry was found from a description
    choice: int | None = None


def look_up(question: str) -> Finding | None:
    """The entries that answer an open question, if the question is wholly accounted for."""
    subjects = _subjects(question)
    rest = _rest(question, subjects)
    counts, asks_term = bool(re.search(r"(?i)how many", question)), bool(_ASKS_FOR_TERM.search(question))
    if "opposite" in rest and len(rest) == 1:
        return None
    only_names = _weight(rest - _topical(subjects)) < 2.5 and not (asks_term and rest - _topical(subjects))
    if (
        subjects
        and only_names
        and not (counts and rest)
        and not (counts and len(subjects) > 1)
        and (len(subjects) < 3 or not rest)
    ):
        return Finding(tuple(subjects[:4]), by_name=not asks_term or "mean" in question)
    about = max((_covered(_rest(question, [subject]), _all_ideas(subject)) for subject in subjects), default=0.0)
    telling = any(_is_telling(name) for _, name in named_in(question))
    if not counts and (asks_term or about < (0.5 if telling else 0.85)) and (found := _described(question, subjects)):
        return found
    if about >= (0.8 if counts else _ENOUGH):
        return Finding((max(reversed(subjects), key=lambda s: _covered(_rest(question, [s]), _all_ideas(s))),))
    if telling and not counts and re.search(r"(?i)\bdiffer|\bmean\b|meaning of|\bhow (?:should|is|are) ", question):
        return Finding(tuple(subjects[:3]))
    return None


def _described(question: str, subjects: Sequence[Entry]) -> Finding | None:
    """The entry that a question describes. Every number in the description must be in the entry."""
    wanted = set(ideas(question))
    numbers = {idea for idea in wanted if idea[0].isdigit()}
    scored = {
        entry: (_fit(wanted, entry) + 0.15 * _in_order(question, entry)) * _language_weight(entry, wanted)
        for entry in search(wanted)
        if numbers <= _all_ideas(entry) and (entry not in subjects or not _is_telling(tuple(plain_words(entry.name))))
    }
    ranked = sorted(scored, key=scored.__getitem__, reverse=True)
    asks_term = _ASKS_FOR_TERM.search(question) or re.search(r"_{2}|(?:\bis|\bas|\ban?|:)\W*$", question)
    if not ranked or scored[ranked[0]] < (_ENOUGH if asks_term else 0.8):
        return None
    return Finding(tuple(entry for entry in ranked[:3] if scored[entry] > scored[ranked[0]] - 0.02), by_name=False)


def choose(question: str, options: Sequence[str], *, negated: bool = False) -> Finding | None:
    """The option that the question's entries describe, or whose own entry the question describes."""
    subjects = _subjects(question)
    if found := _choose(question, options, _head(question, subjects), _rest(question, subjects), negated=negated):
        return found
    described = None if negated else _described(question, subjects)  # its subject may be described and not named
    if not described or described.entries[0] in subjects:
        return None
    return _choose(question, options, described.entries[:1], set(), negated=False)


def _choose(
    question: str, options: Sequence[str], subjects: Sequence[Entry], rest: set[str], *, negated: bool
) -> Finding | None:
    asked = set(ideas(question))
    offered = [set(ideas(option)) for option in options]
    shared = set.intersection(*offered)
    topics = [_entry_named(option, question) for option in options]
    scores = []
    for option, own, topic in zip(options, offered, topics, strict=True):
        score = _support(own - shared or own, subjects, rest) if subjects else 0.0
        score *= 1 + 0.5 * max((_in_order(option, subject) for subject in subjects), default=0.0)
        if topic and topic not in subjects:
            fit = _fit(asked - _topical([topic]) | asked & set().union(*(_all_ideas(t) for t in topics if t)), topic)
            fit += 0.2 * _in_order(question, topic)
            fit *= 1 if fit > 0.7 or not any(_is_telling(name) for _, name in named_in(question)) else 0.7
            if "opposite" in rest and len(rest) < 3:
                scores.append(float(any(_contradictions(_core(topic), _core(subject)) for subject in subjects)))
                continue
            alike = max((_overlap(_core(topic), _core(subject)) for subject in subjects), default=0.0)
            score = (
                max(score, fit)
                + 0.3 * min(score, fit)
                + 0.8 * alike * (not rest - {"same", "equivalent", "similar", "synonym"})
            )
        elif topic:
            is_other_name = not own <= asked and own <= set(ideas("; ".join(topic.names)))
            score = is_other_name * (2.0 if not rest else float(len(subjects) == 1))
        scores.append(score)
    order = sorted(range(len(options)), key=scores.__getitem__, reverse=not negated)
    best, second = scores[order[0]], scores[order[1]]
    if (second < 0.3 or second < 1.25 * best) if negated else (best < 0.3 or best < _LEAD * second):
        return None
    topic = topics[order[0]]
    cited = [topic, *subjects] if topic and (rest or not subjects) else subjects
    if topic and subjects and _covered(asked, _all_ideas(topic)) < _covered(asked, _all_ideas(subjects[0])):
        cited = sorted(cited, key=topic.__eq__)
    known = set().union(*map(_all_ideas, cited), _topical(cited), offered[order[0]])
    stated = offered[order[0]] <= set().union(*map(_all_ideas, subjects), _topical(subjects))
    if not (negated or stated) and _weight(rest - known) > _UNANSWERED and _covered(rest, known) < 0.2:
        return None  # it asks something of the subject that the entries do not speak of
    return Finding(tuple(dict.fromkeys(cited))[:2], choice=order[0])


def _head(question: str, subjects: list[Entry]) -> list[Entry]:
    """In "the top number of a time signature", the whole only says where to find the part."""
    if len(subjects) == 2 and set(ideas(subjects[1].name)) <= _all_ideas(subjects[0]):
        part, whole = ("|".join(re.escape(" ".join(plain_words(name))) for name in s.names) for s in subjects)
        if re.search(rf"(?:{part}) (?:of|in) (?:an?|the) (?:{whole})", " ".join(plain_words(question))):
            return subjects[:1]
    return subjects


def check(statement: str) -> tuple[Finding, bool | None] | None:
    """Whether the first entry named bears out the rest of a statement; None for a truth that it does not settle."""
    if not (subjects := _subjects(statement)):
        return None
    named = named_in(statement)
    two_names = len(named) == 2 and named[0][1] != named[1][1] and named[0][0] == named[1][0]
    if two_names and _rest(statement, subjects) <= {"same", "thing"}:
        return Finding((named[0][0],)), True
    for subject in subjects:
        claim = _rest(statement, [subject]) - {"false", "yes", "without", "not"}
        known = _all_ideas(subject)
        if _contradictions(claim, _core(subject)):
            return Finding((subject,)), False
        if claim and _covered(claim, known) >= 0.8:
            return Finding((subject,)), True
    claim = _rest(statement, subjects[:1])
    rivals = [entry for entry in search(claim) if _fit(claim, entry) >= 0.8]
    covered = _covered(claim, _all_ideas(subjects[0]))
    if rivals and covered < 0.6:
        return Finding(tuple(subjects[:2])), False
    return (Finding(tuple(subjects[:2])), None) if covered >= 0.5 or len(subjects) > 1 else None


def search(wanted: Iterable[str], *, limit: int = _CANDIDATES) -> list[Entry]:
    """Full-text search for any of these ideas, the best entries first."""
    if not (query := " OR ".join(f'"{idea}"' for idea in sorted(wanted))):
        return []
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(
            "CREATE VIRTUAL TABLE entries USING fts5(meanings, rest, tokenize=\"unicode61 tokenchars '/'\")"
        )
        rows = ((n, " ".join(_core(e)), " ".join(_all_ideas(e) - _core(e))) for n, e in enumerate(all_entries()))
        database.executemany("INSERT INTO entries (rowid, meanings, rest) VALUES (?, ?, ?)", rows)
        found = database.execute(
            "SELECT rowid FROM entries WHERE entries MATCH ? ORDER BY bm25(entries, 3, 1) LIMIT ?", (query, limit)
        )
        return [all_entries()[row] for (row,) in found]


def _subjects(question: str) -> list[Entry]:
    """The entries that a question is about: those with the most telling names, or else with any."""
    named = named_in(question)
    quoted = re.findall(r"[\"'“‘]([^\"'”’]{1,40})[\"'”’]", question)
    if exact := [entry for text in quoted for entry, _ in named_in(text)]:
        return list(dict.fromkeys(exact))
    named = [(entry, name) for entry, name in named if name[0] not in ("h", "answer") or len(named) == 1]
    if re.search(r"(?i)\bdifference\b|\bdiffer\b", question) and len(named) == 2:
        return [entry for entry, _ in named]
    telling = [entry for entry, name in named if _is_telling(name)]
    foreign = [entry for entry, name in named if entry.topic.startswith(("Italian", "French", "German"))]
    bare = _weight(set(ideas(question)) - {idea for _, name in named for idea in ideas(" ".join(name))}) < 2.5
    chosen = [entry for entry, name in named if entry in telling or (entry in foreign and bare and name != ("piano",))]
    return list(dict.fromkeys(chosen or foreign * bare or [entry for entry, _ in named]))


def _entry_named(option: str, question: str) -> Entry | None:
    """The entry that an option is the name of, perhaps with a noun of the question: "plagal" for a cadence."""
    words = [word for word in plain_words(option) if word not in ("a", "an", "the")]
    for noun in (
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
        "",
    ):
        if noun in ("", *plain_words(question)) and (named := named_in(" ".join([*words, noun]))):
            entry, name = named[0]
            if (noun and len(name) > len(words)) or (
                not noun and len(words) - len(name) < 2 and len(name) * 2 >= len(words)
            ):
                return entry
    named = named_in(re.sub(r"\(.*", "", option))
    return named[0][0] if named and "(" in option else None


def _support(option: set[str], subjects: Sequence[Entry], rest: set[str]) -> float:
    """How far the entries say what an option says. The sentence nearest to the question counts most."""
    known = set().union(*map(_all_ideas, subjects))
    core = set().union(*map(_core, subjects))
    phrases = [set(ideas(text)) for entry in subjects for text in (*entry.meanings, *re.split(r"\. |; ", entry.note))]
    nearest = max(_overlap(option, phrase - rest) * (1 + _covered(rest, phrase)) for phrase in phrases)
    score = (
        0.5 * _covered(option, known) + 0.15 * _covered(option, core) + 0.35 * nearest + 0.01 * _weight(option & known)
    )
    asked_about = max(phrases, key=lambda phrase: _covered(rest, phrase))
    if (
        len(rest) > 1 and _covered(rest, asked_about) > 0.6
    ):  # one sentence speaks to the question: trust it above the rest
        score *= 0.5 + _covered(option, asked_about)
    return score * 0.4 ** _contradictions(option, known)


def _fit(wanted: set[str], entry: Entry) -> float:
    """How well an entry answers to a description: it accounts for all of it, and says little more."""
    known = _all_ideas(entry)
    exactness = max(_covered(way, wanted) for way in _descriptions(entry))
    score = 0.7 * _covered(wanted, known) + 0.1 * _covered(wanted, _core(entry) | _topical([entry])) + 0.2 * exactness
    score += 0.1 * max(_overlap(wanted - _topical([entry]), way) for way in _descriptions(entry))
    score *= 0.9 if "very" in _core(entry) - wanted else 1
    return score * 0.6 ** _contradictions(wanted - {"different"}, known)


def _in_order(text: str, entry: Entry) -> float:
    """The share of a text's pairs of neighbouring ideas that one of the entry's meanings has."""
    pairs = set(pairwise(ideas(text)))
    return max(len(pairs.intersection(pairwise(ideas(meaning)))) for meaning in entry.meanings) / (len(pairs) or 1)


def _language_weight(entry: Entry, wanted: set[str]) -> float:
    """French and German terms give way unless they are asked for; then all others do."""
    asked, language = wanted & {"french", "german", "italian"}, entry.topic.split()[0].lower()
    if asked and not asked & _all_ideas(entry):
        return 0.95 if asked == {"italian"} and language not in ("french", "german") else 0.7
    return 0.85 if language in ("french", "german") and not asked else 1.0


def _contradictions(claim: set[str], known: set[str]) -> int:
    return sum(bool(claim & pair - known and known & pair - claim) for pair in _OPPOSITES)


def _rest(question: str, subjects: Sequence[Entry]) -> set[str]:
    names = {idea for entry, name in named_in(question) if entry in subjects for idea in ideas(" ".join(name))}
    return set(ideas(question)) - names


def _is_telling(name: tuple[str, ...]) -> bool:
    return len(name) > 1 or (name[0] not in EVERYDAY and _spread()[next(iter(ideas(name[0])), "")] < 22)


def _topical(entries: Iterable[Entry]) -> set[str]:
    return {idea for entry in entries for idea in ideas(entry.topic)} | {
        "note",
        *ideas("score"),
        "speed",
        "dynamic",
        "italian",
        "form",
    }


@cache
def _core(entry: Entry) -> set[str]:
    return set(ideas("; ".join(entry.meanings)))


@cache
def _descriptions(entry: Entry) -> list[set[str]]:
    """Each way to pick an entry out: by a meaning, by the look of its sign, or by a second sense."""
    others = re.findall(r"(?:Its sign is|It is also|It hangs|It sits) [^.]{6,}", entry.note)
    return [set(ideas(text.replace("above or below", ""))) for text in (*entry.meanings, *others)]


@cache
def _all_ideas(entry: Entry) -> set[str]:
    return _core(entry) | set(ideas(f"{'; '.join(entry.names)}. {entry.note} {entry.topic}"))


@cache
def _spread() -> Counter[str]:
    return Counter(idea for entry in all_entries() for idea in _all_ideas(entry))


def _weight(words: Iterable[str]) -> float:
    spread = _spread()
    return sum(min(log(len(all_entries()) / spread[word]), 5.0) if spread[word] else _UNKNOWN_WEIGHT for word in words)


def _covered(words: set[str], by: set[str]) -> float:
    return _weight(words & by) / _weight(words) if words else 0.0


def _overlap(first: set[str], second: set[str]) -> float:
    return 2 * _weight(first & second) / ((_weight(first) + _weight(second)) or 1)


def compare(question: str, options: Sequence[str]) -> Finding | None:
    """The fastest or slowest of some tempo marks, or the loudest or softest of some dynamics."""
    if not (asked := re.search(r"\b(?:(fast|quick|loud)|slow|soft|quiet)(?:er|est)\b(?! than)", question, re.I)):
        return None
    named = [_entry_named(option, "") for option in options] or [entry for entry, _ in named_in(question)]
    levels = {entry: level for entry in named if entry and (level := _level(entry)) is not None}
    ranked = [option for option in options if not re.search(r"(?i)\b(?:same|equal\w*|neither|both)\b", option)]
    if len(levels) < max(len(ranked), 2):
        return None
    order = sorted(levels, key=levels.__getitem__, reverse=bool(asked[1]))
    if re.search(r"\b(?:order|arrange|rank|sort)", question, re.I):
        return Finding(tuple(order), by_name=False)
    return Finding(tuple(order[:2]), by_name=False, choice=named.index(order[0]) if options else None)


def check_order(statement: str) -> tuple[Finding, bool] | None:
    """Whether one tempo mark is faster than another, or one dynamic louder."""
    asked = re.search(r"\b(?:(fast|quick|loud)|slow|soft|quiet)er than\b", statement, re.I)
    levels = {entry: level for entry, _ in named_in(statement) if (level := _level(entry)) is not None}
    if not asked or len(levels) != 2:
        return None
    first, second = levels.values()
    return Finding(tuple(levels)), (first > second) == bool(asked[1])


def _level(entry: Entry) -> float | None:
    if pace := re.search(r"(\d+)–(\d+) beats a minute", entry.note):
        return int(pace[1]) + int(pace[2])
    return next((_DYNAMICS.index(name) for name in entry.names if name in _DYNAMICS), None)
