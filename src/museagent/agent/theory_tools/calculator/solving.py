"""From a question to a fact: one calculation or a chain of them, and then a verdict or an option."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby

from museagent.agent.knowledge import names_a_topic
from museagent.agent.theory_tools.calculator import (
    chords,
    intervals,
    keys,
    playing,
    progressions,
    rhythm,
    scales,
    staff,
)
from museagent.agent.theory_tools.calculator.agreement import agreement
from museagent.agent.theory_tools.calculator.givens import Calculation, Fact, Givens, Unfit
from museagent.agent.theory_tools.calculator.mentions import Mention, Reading, read

MAX_MENTIONS = 40
CALCULATIONS = tuple(
    found
    for module in (playing, staff, rhythm, keys, intervals, scales, progressions, chords)
    for found in vars(module).values()
    if isinstance(found, Calculation)
)

_MAX_STEPS = 3
_AGREES = 0.35
_INNER = re.compile(r"\b(?:of|in|on|above|below|as|to|for|from|does|is) (?=(?:the|a|an|its) )", re.I)
_NEGATION = re.compile(r"\b(?:not|except)\b|n't\b", re.I)
_NONE_OF_THESE = re.compile(r"\W*(?:none|neither)(?: of (?:the|these).*)?\W*$", re.I)
_MEMBERSHIP = re.compile(r"\b(?:ha(?:s|ve)|contains?|includes?|there|in (?:the|its|an?)|part of|belongs?)\b", re.I)
_SUPERLATIVE = frozenset({"largest", "smallest", "distant"})


@dataclass(frozen=True, slots=True)
class Solution:
    fact: Fact
    truth: bool | None = None  # of a claim, in its positive form
    choice: int | None = None


@lru_cache(maxsize=16)
def solve(text: str, options: tuple[str, ...] = (), *, polar: bool = False) -> Solution | None:
    if len(read(text).mentions) > MAX_MENTIONS:
        return None
    unchosen = None
    # "A major scale has four sharps" may open with the article after all.
    for wording in dict.fromkeys(
        (text, re.sub(r"(^|[.?!] )A (?=major|minor|dim|aug|dom|[a-z]+ minor)", r"\1The ", text))
    ):
        found = _choose(wording, options) if options and not polar else _check(wording) if polar else None
        if found is None and not options and not polar and (fact := _chained(wording)):
            found = Solution(fact)
        if found and (polar or not options or found.choice is not None):
            return found
        unchosen = unchosen or found
    return unchosen


def _calculate(reading: Reading, mentions: Sequence[Mention]) -> Fact | None:
    if names_a_topic(reading.words):
        return None
    for calculation in CALCULATIONS:
        givens = Givens(reading.text, mentions, reading.cues)
        try:
            fact = calculation.function(givens)
        except Unfit:
            continue
        if givens.all_used:
            return fact
    return None


def _chained(text: str, steps: int = _MAX_STEPS) -> Fact | None:
    """Where no one calculation fits, work out an inner phrase first: "the dominant of (the relative minor of C)"."""
    reading = read(text)
    if (fact := _calculate(reading, reading.mentions)) or steps == 1:
        return fact
    for outer, inner, tail in _splits(reading.text):
        part = read(f"What is {inner}?")
        is_smaller = len(part.mentions) < len(reading.mentions) + bool(reading.cues - part.cues)
        first = _calculate(part, part.mentions) if is_smaller else None
        if first and (then := _chained(f"{outer}{first.values[0]}{tail}", steps - 1)):
            return replace(then, text=f"{first.text} {then.text}")
    return None


def _splits(text: str) -> Iterator[tuple[str, str, str]]:
    for joint in reversed(list(_INNER.finditer(text))[:8]):
        rest = text[joint.end() :]
        end = re.search(r"[,?.]| have\b|$", rest)
        assert end is not None
        yield text[: joint.end()], rest[: end.start()], rest[end.start() :]
    if found := re.fullmatch(r"(.+?)[.,;] (.*?)\b(its|this key'?s?|that key|the key|it)\b(.*)", text, re.I):
        before, after = found[2], found[4]
        if found[3].lower() == "its":
            yield f"{before}the{after.rstrip('?. ')} of ", found[1], "?"
        else:
            yield before, found[1], after


def _check(text: str) -> Solution | None:
    """Take one thing that the question names as the claim, and calculate from the others."""
    reading = read(text)
    if (fact := _calculate(reading, reading.mentions)) and fact.values[0] in ("True", "False"):
        return Solution(fact, fact.values[0] == "True")
    if fact and "consonance" in reading.cues:
        return Solution(fact, fact.values[0][:4] in text.lower())
    return _test_claims(reading, _claims(reading), text)


def _test_claims(reading: Reading, claims: Sequence[Sequence[Mention]], text: str) -> Solution | None:
    for claim in claims:
        rest = [mention for mention in reading.mentions if mention not in claim]
        for cues in (reading.cues, reading.cues | _IMPLIED.get(claim[0].kind, frozenset())):
            fact = _calculate(replace(reading, cues=cues), rest)
            if fact and len(claim) == 1 and claim[0].kind == "note" and _MEMBERSHIP.search(text):
                fact = replace(fact, any_of=True)
            if fact and (score := agreement(fact, claim, context=text, text=text)) is not None:
                return Solution(fact, score > _AGREES)
    return None


# What a claim of each kind asks about, where the question does not say.
_IMPLIED = {
    "signature": frozenset({"signature"}),
    "size": frozenset({"semitones", "count"}),
    "number": frozenset({"count"}),
    "degree": frozenset({"degree"}),
    "note": frozenset({"note"}),
    "named": frozenset({"key"}),
    "kind": frozenset({"quality"}),
    "inversion": frozenset({"invert"}),
    "numeral": frozenset({"numeral", "chord"}),
    "cadence": frozenset({"cadence"}),
    "position": frozenset({"where"}),
    "value": frozenset({"equal", "value"}),
    "interval": frozenset({"interval"}),
    "pattern": frozenset({"pattern"}),
}


def _claims(reading: Reading) -> list[list[Mention]]:
    """Runs of one kind and their ends: the subject first if it stands alone, else from the end of the sentence."""
    runs = [list(run) for _, run in groupby(reading.mentions, lambda mention: mention.kind)]
    claims = [claim for run in reversed(runs) for claim in (run, run[-1:], run[:1], run[1:]) if claim]
    if reading.mentions and re.match(r" (?:is )?(?:the|an?|in) ", reading.text[reading.mentions[0].end :]):
        claims.insert(0, [reading.mentions[0]])
    return claims


def _choose(text: str, options: tuple[str, ...]) -> Solution | None:
    negated = bool(_NEGATION.search(text))
    readings = [read(option, terse=True, context=text) for option in options]
    if fact := _chained(text):
        scores = [agreement(fact, each.mentions, context=text, text=each.text) for each in readings]
        if (choice := _pick(scores, options, negated=negated)) is not None:
            return Solution(fact, choice=choice)
    stem = _NEGATION.sub("", text).rstrip("?.:_ ")
    if read(text).cues & _SUPERLATIVE and (best := _chained(f"{stem}: {', '.join(options)}?")):
        scores = [agreement(best, each.mentions, context=text) for each in readings]
        if (choice := _pick(scores, options, negated=False)) is not None:
            return Solution(best, choice=choice)
    checks = [_check_option(stem, option) for option in options]
    if sum(check is not None for check in checks) >= len(options) - 1:
        choice = _pick([float(bool(check.truth)) if check else None for check in checks], options, negated=negated)
        if choice is not None and (check := checks[choice]):
            return Solution(check.fact, choice=choice)
    return Solution(fact) if fact else None


def _check_option(stem: str, option: str) -> Solution | None:
    """Put the option to the question as a given, and hold the result against what the question itself names."""
    subject = re.sub(r"(?i)\b(?:which|what)(?: one)?(?: of (?:these|the following))?", "", stem, count=1)
    reading = read(f"{subject} : {option}")
    own = [mention for mention in reading.mentions if mention.end <= reading.text.rindex(" : ")]
    if not own and "consonance" in reading.cues:
        return _check(reading.text)
    return _test_claims(reading, _claims(replace(reading, mentions=tuple(own))), stem)


def _pick(scores: Sequence[float | None], options: Sequence[str], *, negated: bool) -> int | None:
    right = [index for index, score in enumerate(scores) if score]
    if negated:
        wrong = [index for index in range(len(scores)) if index not in right]
        return wrong[0] if len(wrong) == 1 else None
    if not right:
        contradicted = sum(score == 0 for score in scores) >= len(options) - 1
        return next((n for n, option in enumerate(options) if contradicted and _NONE_OF_THESE.match(option)), None)
    if len(right) > 1 and (every := [n for n, o in enumerate(options) if re.match(r"(?i)all of|both\W*$", o)]):
        return every[0]
    best = max(scores[index] or 0 for index in right)
    leaders = [index for index in right if scores[index] == best]
    return leaders[0] if len(leaders) == 1 else None
