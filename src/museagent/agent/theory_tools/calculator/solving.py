"""From a question to a fact: one calculation or a chain of them, and then a verdict or an option."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import combinations, groupby

from museagent.agent.knowledge import names_a_topic
from museagent.agent.theory_tools.calculator import (
    barring,
    chords,
    comparisons,
    figures,
    intervals,
    inverses,
    jazz,
    keys,
    lines,
    meters,
    motifs,
    pitches,
    playing,
    progressions,
    rhythm,
    scales,
    staff,
    voices,
)
from museagent.agent.theory_tools.calculator.agreement import agreement
from museagent.agent.theory_tools.calculator.givens import Calculation, Fact, Givens, Unfit
from museagent.agent.theory_tools.calculator.mentioned import Mention
from museagent.agent.theory_tools.calculator.mentions import Reading, read
from museagent.agent.theory_tools.calculator.usual import likeliest_questions, usual_questions

MAX_MENTIONS = 40
CALCULATIONS = tuple(
    found
    for module in (
        motifs,
        lines,
        playing,
        voices,
        barring,
        figures,
        jazz,
        comparisons,
        inverses,
        staff,
        rhythm,
        meters,
        keys,
        intervals,
        pitches,
        scales,
        progressions,
        chords,
    )
    for found in vars(module).values()
    if isinstance(found, Calculation)
)

_MAX_STEPS = 3
_MAX_INCIDENTAL = 4
_INCIDENTAL_CUES = frozenset(
    {"missing", "largest", "transpose", "beat", "line", "space", "double", "black", "divide", "resolve", "semitones"}
    | {"wholetones", "figures", "pivot", "why", "differ", "flags", "tempo"}
)
_DISPUTED = re.compile(r"\b(?:really|actually|should (?:it|that|she|he)|correct(?:ly)?|wrong|instead|mistake)\b", re.I)
_CONCESSION = re.compile(r",? (?:even (?:though|if|when)|although|despite|seeing as|given that)\b[^.?]*", re.I)
_LEGEND = re.compile(
    r"(?i)\(?\b(?:with|where|using|if)? ?[WT] (?:for|is|=|means|stands for) [^,.?()]*(?:, [HS] [^,.?()]*)?[,)]?"
)
_AFTER_THE_ARTICLE = "sign|key|piece|one|song|tune|symbol|earlier|do|does|mean|before|after"
_AGREES = 0.35
_INNER = re.compile(r"\b(?:of|in|on|above|below|as|to|for|from|does|is) (?=(?:the|a|an|its) )", re.I)
_NEGATION = re.compile(r"\b(?:not|except|no(?= semitones| half| tritone))\b|n't\b", re.I)
_AT_A_LOSS = re.compile(
    r"(?:\bnot|n['’]t)(?= (?:\w+ly |quite |ever |seem to )?(?:sure|certain|know|remember|recall|understand|"
    r"think|tell|see|"
    r"find|get|decide|worry|forget|panic|guess|rush|peek|look|(?:work|figure|make) (?:\w+ )?out)\b)",
    re.I,
)
_NONE_OF_THESE = re.compile(r"\W*(?:none|neither)(?: of (?:the|these).*)?\W*$", re.I)
_MEMBERSHIP = re.compile(r"\b(?:ha(?:s|ve)|contains?|includes?|there|in (?:the|its|an?)|part of|belongs?)\b", re.I)
_SUPERLATIVE = frozenset({"largest", "smallest", "distant"})


@dataclass(frozen=True, slots=True)
class Solution:
    fact: Fact
    truth: bool | None = None  # of a claim, in its positive form
    choice: int | None = None
    strict: bool = True  # whether everything that the question says was used
    guessed: bool = False  # whether only the options show what is asked


@lru_cache(maxsize=16)
def solve(text: str, options: tuple[str, ...] = (), *, polar: bool = False) -> Solution | None:
    if len(read(text).mentions) > MAX_MENTIONS:
        return None
    text = _AT_A_LOSS.sub("", text)  # "I can't remember" denies nothing about music
    unchosen = None
    for slack in (0,) if polar else (0, 1, 2) if options else (0, 1):
        for wording in _wordings(text):
            found = _choose(wording, options, slack) if options and not polar else _check(wording) if polar else None
            if found is None and not options and not polar and (fact := _chained(wording, slack=slack)):
                found = Solution(fact)
            if found and (polar or not options or found.choice is not None):
                return replace(found, strict=not slack)
            unchosen = unchosen or found
        if not (slack or polar) and options and not _NEGATION.search(text):
            usual = (_choose(question, options, 0) for question in usual_questions(text, options))
            if found := next((each for each in usual if each and each.choice is not None), None):
                return found
    return unchosen


def guess(text: str, options: tuple[str, ...]) -> Solution | None:
    """Where `solve` chooses nothing: the first usual question whose answer is among the options."""
    if len(options) < 3 or _NEGATION.search(_AT_A_LOSS.sub("", text)):
        return None
    solutions = (_choose(question, options, 0) for question in likeliest_questions(text, options))
    chosen = (each for each in solutions if each and each.choice is not None)
    return next((replace(each, strict=False, guessed=True) for each in chosen), None)


def _wordings(text: str) -> list[str]:
    """ "A major scale has four sharps" may open with the article after all, and "a flat" may be a note."""
    article = re.sub(r"(^|[.?!] )A (?=major|minor|dim|aug|dom|[a-z]+ minor)", r"\1The ", text)
    note = re.sub(r"\ba (?=(?:flat|sharp|natural|major|minor|[a-g][#b]?)(?!\w))", "A ", text)
    note = text if re.search(rf"(?i)\ba \w+ (?:{_AFTER_THE_ARTICLE})\b", text) else note
    return list(dict.fromkeys((text, article, note, _CONCESSION.sub("", text), _LEGEND.sub("", text))))


def _calculate(reading: Reading, mentions: Sequence[Mention], slack: int = 0) -> Fact | None:
    """With `slack`, so many things that the question says may go unused, if they are of kinds that seldom matter."""
    asked = re.search(r"(?i)\b(?:what|which)(?: is| are)?(?: the)? ((?:\w+ ){1,2})", reading.text)
    if asked and names_a_topic(word for word in asked[1].lower().split() if word in reading.words):
        return None
    slack -= names_a_topic(reading.words)
    minor = [mention for mention in mentions if _is_incidental(mention, reading)][:_MAX_INCIDENTAL]
    for size in range(slack + 1):
        for dropped in combinations(minor, size):
            for calculation in CALCULATIONS:
                givens = Givens(reading.text, [m for m in mentions if m not in dropped], reading.cues)
                try:
                    fact = calculation.function(givens)
                except Unfit:
                    continue
                if givens.all_used(but=_INCIDENTAL_CUES, at_most=slack - size):
                    return fact
    return None


def _is_incidental(mention: Mention, reading: Reading) -> bool:
    """As in "my grade 5 pupil", "one octave of the scale", or the wrong name that somebody gave an interval."""
    if mention.kind in ("number", "ordinal", "instrument") or (mention.kind == "interval" and mention.value.steps == 7):
        return True
    disputed = bool(_DISPUTED.search(reading.text)) and mention.kind in ("interval", "named", "kind", "signature")
    return disputed or (
        mention.kind != "note" and any(o.value == mention.value and o.start < mention.start for o in reading.mentions)
    )


def _chained(
    text: str, steps: int = _MAX_STEPS, *, slack: int = 0, implied: frozenset[str] = frozenset()
) -> Fact | None:
    """Where no one calculation fits, work out an inner phrase first: "the dominant of (the relative minor of C)"."""
    reading = read(text)
    if (
        (fact := _calculate(replace(reading, cues=reading.cues | implied), reading.mentions, slack))
        or steps == 1
        or slack
    ):
        return fact
    for outer, inner, tail in _splits(reading.text):
        part = read(f"What is {inner}?")
        is_smaller = len(part.mentions) < len(reading.mentions) + bool(reading.cues - part.cues)
        first = _calculate(part, part.mentions) if is_smaller else None
        if (
            first
            and first.values[0].count(",") < 4
            and (then := _chained(f"{outer}{first.values[0]}{tail}", steps - 1))
        ):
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
    if fact and reading.cues & _SUPERLATIVE and " than " in text and len(reading.mentions) == 2:
        return Solution(fact, bool(agreement(fact, reading.mentions[:1], context=text)))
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
    claims.sort(
        key=lambda claim: any(m.kind == "kind" and re.match(" key| scale", reading.text[m.end :]) for m in claim)
    )
    if reading.mentions and re.match(r" (?:is )?(?:the|an?|in) ", reading.text[reading.mentions[0].end :]):
        claims.insert(0, [reading.mentions[0]])
    return claims


def _choose(text: str, options: tuple[str, ...], slack: int) -> Solution | None:
    negated = bool(_NEGATION.search(text))
    readings = [read(option, terse=True, context=text) for option in options]
    kinds = {mention.kind for each in readings for mention in each.mentions}
    implied = _IMPLIED.get(kinds.pop(), frozenset()) if slack and len(kinds) == 1 else frozenset()
    if (fact := _chained(text, slack=slack, implied=implied)) and fact.values[0] not in ("True", "False"):
        scores = [agreement(fact, each.mentions, context=text, text=each.text) for each in readings]
        if (choice := _pick(scores, options, negated=negated)) is not None:
            return Solution(fact, choice=choice)
    if slack:
        return None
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
    own = [mention for mention in reading.mentions if mention.end <= reading.text.rfind(" : ")]
    whole = _calculate(reading, reading.mentions)
    if (whole and whole.values[0] in ("True", "False")) or (not own and "consonance" in reading.cues):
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
