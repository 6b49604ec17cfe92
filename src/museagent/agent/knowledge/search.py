"""Answering from the entries: what a term means, which term has a meaning, and whether a statement holds."""

import re
from collections.abc import Iterable, Sequence

from museagent.agent.knowledge.base import Entry, all_entries, named_in
from museagent.agent.knowledge.index import (
    Finding,
    all_ideas,
    contradictions,
    core,
    covered,
    fit,
    is_telling,
    overlap,
    search,
    sentences,
    weight,
)
from museagent.agent.knowledge.words import ideas

_ENOUGH = 0.48  # the fit from which an entry answers a question
_ENOUGH_UNASKED = 0.58  # and if it neither names the entry nor asks for a term
_RIVAL = 0.93  # an entry that fits nearly as well is quoted too
_OWN_MEANING = 0.3  # an entry's own meaning tells more than its other wordings
_VERBATIM = 0.01  # tells "very soft" from "extremely soft", which are one idea
_BARE = 2.6  # the weight of the words that a question may have beside its terms, and still just ask what they mean
_QUOTED = r"(?<!\w)[\"'“‘]([^\"”]{1,40})[\"'”’](?!\w)"
_ORIGIN = re.compile(r"(?i)\b(?:country|originate|where\b.*\bfrom)\b")
_NO_DEFINITION = re.compile(
    r"\b(?:hardest|easiest|greatest|the best|favou?rite|more evenly|improve|practi[sc]e|who (?:wrote|composed))\b", re.I
)
_ASKS_FOR_TERM = re.compile(
    r"\b(?:called|known as|termed|(?:term|word|name|marking|direction|abbreviation|sign|symbol)s? (?:\w+ )?"
    r"(?:for|that|which|mean|describ|refer|tell|indicat|is|do|to"
    r"|instruct|given|used)|do (?:you|we) call|name (?:of )?the|which instrument)",
    re.I,
)


def look_up(question: str) -> Finding | None:
    """The entries that answer an open question, if they account for most of it."""
    subjects = _subjects(question)
    rest = _rest(question, subjects) - _topical(subjects)
    counts, asks_term = bool(re.search(r"(?i)how many", question)), bool(_ASKS_FOR_TERM.search(question))
    if _NO_DEFINITION.search(question):
        return None
    if rest == {"opposite"}:
        opposed = [e for e in all_entries() if e.topic == subjects[0].topic] if subjects else []
        opposed = [e for e in opposed if contradictions(core(e), core(subjects[0]))]
        opposed.sort(key=lambda entry: len(core(entry) ^ core(subjects[0])))
        return Finding(tuple(opposed[:1]), by_name=False) if opposed else None
    if (
        re.search(_QUOTED, question)
        and subjects
        and re.search(r"(?i)meaning|english|american|british|what(?:'s| is) (?:that|it)", question)
    ):
        return Finding(tuple(subjects[:4]))
    if (
        len(subjects) == 2
        and weight(rest - set(ideas("difference between different"))) < _BARE
        and "differ" in question
    ):
        return Finding(tuple(subjects))
    if (
        subjects
        and weight(rest) < _BARE
        and not (asks_term and (rest or len(subjects) > 1))
        and not (counts and (rest or len(subjects) > 1))
    ):
        subjects.sort(key=lambda entry: not set(ideas(entry.name)) <= set(ideas(question)))
        return Finding(tuple(subjects[:4]), by_name=not asks_term or "mean" in question)
    wanted = set(ideas(question))
    telling = [entry for entry, name in named_in(question) if is_telling(name)]
    if telling and not asks_term:  # the term that a question names in full is its subject
        longest = max(named_in(question), key=lambda each: (each[0] in telling, len(each[1])))
        if len(longest[1]) > 1 and (covered(wanted, all_ideas(longest[0])) > 0.7 or " do to " in question):
            return Finding((longest[0],))
    scored = {entry: _answers(question, wanted, entry, subjects) for entry in (*subjects, *search(wanted))}
    if telling and not asks_term:  # another entry must at least speak of what is named
        names = set(ideas(" ".join(word for entry, name in named_in(question) if entry in telling for word in name)))
        scored = {e: score for e, score in scored.items() if e in telling or covered(names, all_ideas(e)) > 0.6}
    if counts:
        scored = {e: s for e, s in scored.items() if any(i[0].isdigit() for i in all_ideas(e) - wanted)}
        scored = {e: s for e, s in scored.items() if e in subjects and s >= _ENOUGH} or scored
    ranked = sorted(scored, key=scored.__getitem__, reverse=True)
    if ranked and scored[ranked[0]] >= (_ENOUGH if asks_term or ranked[0] in subjects or telling else _ENOUGH_UNASKED):
        best = tuple(entry for entry in ranked[:2] if scored[entry] >= _RIVAL * scored[ranked[0]])
        return Finding(best, by_name=best[0] in telling)
    head = set(ideas(found[1] if (found := re.search(r"(?i)\b(?:what|which) (\w+)", question)) else ""))
    if len(telling) == 1 and (
        _ORIGIN.search(question) or (head and head <= all_ideas(telling[0]))
    ):  # "what meter has a waltz?"
        return Finding((telling[0],))
    if (
        telling
        and not counts
        and re.search(r"(?i)\bdiffer|\bmean\b|meaning of|\bhow (?:should|is|are|do) | (?:do|want)\W*$", question)
    ):
        return Finding(tuple(subjects[:3]))
    return None


def _answers(question: str, wanted: set[str], entry: Entry, subjects: Sequence[Entry]) -> float:
    """An entry that is named must also speak of the rest, or it would only define a word of the question."""
    score = fit(question, wanted, entry) + _VERBATIM * any(meaning in question for meaning in entry.meanings)
    score += _OWN_MEANING * (overlap(wanted, core(entry)) - 0.3)
    numbers = {idea for idea in wanted if idea[0].isdigit()}
    score *= 1 if entry in subjects else entry.prior
    score *= 1 if numbers <= all_ideas(entry) else 0.7
    if entry in subjects and not (_ASKS_FOR_TERM.search(question) and len(subjects) > 1):
        rest = _rest(question, [entry])
        about = max(covered(rest, sentence) for sentence in sentences(entry)) / 2 + covered(rest, all_ideas(entry)) / 2
        return (score + 0.25) * (0.35 + 0.65 * about)
    return score


def check(statement: str) -> tuple[Finding, bool | None] | None:
    """Whether the first entry named bears out the rest of a statement; None for a truth that it does not settle."""
    if not (subjects := _subjects(statement)):
        return None
    if said := re.search(r"(?i)\bmeans? [\"“'](\w+)[\"”']\W*$", statement):
        return Finding((subjects[0],)), said[1].lower() in re.findall(r"\w+", " ".join(subjects[0].meanings))
    named = named_in(statement)
    two_names = len(named) == 2 and named[0][1] != named[1][1] and named[0][0] == named[1][0]
    if two_names and _rest(statement, subjects) <= {"same", "thing"}:
        return Finding((named[0][0],)), True
    for subject in subjects:
        claim = _rest(statement, [subject]) - {"false", "yes", "without", "not"}
        known = all_ideas(subject)
        if contradictions(claim, core(subject)) and covered(claim, known) < 0.9:
            return Finding((subject,)), False
        if claim and _is_denied(claim, subject):
            return Finding((subject,)), False
        if claim and covered(claim, known) >= 0.72:
            return Finding((subject,)), True
    claim = _rest(statement, subjects[:1])
    rivals = [entry for entry in search(claim) if fit(statement, claim, entry) >= 0.6]
    share = covered(claim, all_ideas(subjects[0]))
    if rivals and share < 0.6 and not re.search(r"(?i)\bthan\b", statement):
        return Finding(tuple(subjects[:2])), False
    return (Finding(tuple(subjects[:2])), None) if share >= 0.5 or len(subjects) > 1 else None


def _is_denied(claim: set[str], entry: Entry) -> bool:
    """Whether the sentence that speaks of a claim says "not" or "never"."""
    denials = [each for each in sentences(entry) if {"not", "never", "cannot"} & each and covered(claim, each) > 0.5]
    return bool(denials) and not any(covered(claim, each) > 0.6 for each in sentences(entry) if each not in denials)


def _subjects(question: str) -> list[Entry]:
    """The entries that a question is about: those with the most telling names, or else with any."""
    named = named_in(question)
    quoted = re.findall(_QUOTED, question)
    if exact := [entry for text in quoted for entry, _ in named_in(text)]:
        return list(dict.fromkeys(exact))
    named = [(entry, name) for entry, name in named if name[0] not in ("h", "answer") or len(named) == 1]
    if re.search(r"(?i)\bdifference\b|\bdiffer\b", question) and len(named) == 2:
        return [entry for entry, _ in named]
    telling = [entry for entry, name in named if is_telling(name)]
    foreign = [entry for entry, name in named if entry.topic.startswith(("Italian", "French", "German"))]
    bare = weight(set(ideas(question)) - {idea for _, name in named for idea in ideas(" ".join(name))}) < 2.5
    chosen = [entry for entry, name in named if entry in telling or (entry in foreign and bare and name != ("piano",))]
    return list(dict.fromkeys(chosen or foreign * bare or [entry for entry, _ in named]))


def _rest(question: str, subjects: Sequence[Entry]) -> set[str]:
    names = {idea for entry, name in named_in(question) if entry in subjects for idea in ideas(" ".join(name))}
    return set(ideas(question)) - names


def _topical(entries: Iterable[Entry]) -> set[str]:
    return {idea for entry in entries for idea in ideas(entry.topic)} | {
        "note",
        "piano",
        *ideas("score"),
        "speed",
        "dynamic",
        "italian",
        "form",
    }
