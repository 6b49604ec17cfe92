"""Tools for theory with no file: one computes, the other quotes the knowledge base."""

import re
from fractions import Fraction
from functools import lru_cache

from museagent.agent.answer import Answer, WrongTool
from museagent.agent.knowledge import choosing, named_in, ranking, search
from museagent.agent.knowledge.facts import choose_by_fact
from museagent.agent.knowledge.framing import asks_for_definition, is_definition, is_negated
from museagent.agent.question import Question
from museagent.agent.theory_tools.calculator.mentions import read
from museagent.agent.theory_tools.calculator.solving import CALCULATIONS, guess, solve
from museagent.agent.theory_tools.exercises import option_score, pitches_in
from museagent.agent.theory_tools.trials.trying import try_options
from museagent.agent.tool import Choices, Wording, tool
from museagent.theory.tones import Tone, spell

_SURE, _LIKELY, _WITH_MUSIC, _GUESSED, _POSSIBLE = 1.0, 0.97, 0.9, 0.8, 0.57
_ABOUT_THE_SCORE = re.compile(
    r"\b(?:bars?|measures?|mm?\.|page) ?\d|\b(?:this|the|my|that|attached)"
    r" (?:piece|score|song|music|take|recording|excerpt)\b"
    r"|\b(?:first|last|opening|final|next|previous) (?:bar|measure)\b",
    re.I,
)
_ASKS_MEANING = re.compile(
    r"(?<!\bI )\bmeans?\b|\bmeaning\b|\bdefin|\bstands? for\b|\bwhat(?: is|'s) an? |"
    r"\bdifference between\b|\bin general\b",
    re.I,
)
_LACKS_ITS_SCORE = re.compile(
    r"what(?: is|'s| are) the (?:\w+ )?(?:key|signature|tempo|met(?:er|re)|clef|range"
    r"|form|texture|dynamic|rhythm|mode|chord|cadence|melody|mark\w*)s?(?<!ian mode)\W*",
    re.I,
)
_QUOTES_A_MARK = re.compile(r"\b(?:says|is marked|has the (?:word|marking))\b", re.I)
_FRAGMENT = re.compile(
    r"(?:.*, )?(?:put|transpose|rewrite|move|take|shift|raise|lower)\b"
    r"|(?:the )?(?:notes|chords|triads|sharps|flats) (?:in|on)\b(?!.*\b(?:is|are|include)\b)",
    re.I,
)
_CLAIM = re.compile(r"[^.,:;]+ (?:is|are|has|have) [^.,:;]*\w{2}(?<!called)(?<!\bthe)(?<!\bas)(?<!\bof)\?")
_NEGATION = re.compile(r"\b(?:not|except)\b|n't\b", re.I)


def _asked(question: str, choices: list[str] | tuple[str, ...] | None) -> Question:
    return Question(question, tuple(choices or ()))


def _wants_verdict(question: Question) -> bool:
    """Not so for "is it major or minor?", nor for "a song is raised by a tone; new key?"."""
    if len(question.choices) > 2 and question.truths.count(True) + question.truths.count(False) > 2:
        return False  # "Yes, until the barline" and "Yes, for the whole piece" differ in what follows
    if _FRAGMENT.match(question.text) and not question.choices:
        return False
    if question.choices or question.offers_alternatives:
        return question.is_polar and not question.offers_alternatives
    asks_which = question.says(r"(?<!true )(?<!yes )or(?! not| flats| sharps)|how many|and (?:which|what)")
    return (
        question.is_polar
        and not asks_which
        and (
            question.is_inverted
            or not question.text.endswith("?")
            or question.says("true|right|correct")
            or bool(_CLAIM.fullmatch(question.text))
        )
    )


@lru_cache(maxsize=8)
def _computed(question: Question) -> Answer | None:
    options = tuple(
        spell(map(Tone.of, pitches_in(score))) if (score := option_score(choice)) else choice
        for choice in question.choices
    )
    solution = solve(question.text, options, polar=_wants_verdict(question))
    if solution is None or (options and solution.choice is None and solution.truth is None):
        solution = guess(question.text, options)
    if solution is None or (
        not solution.strict and _is_surely_quoted(question) and not _has_operands(question, with_choices=True)
    ):
        return None
    fact = solution.fact
    if solution.truth is not None:
        return Answer(fact.text, solution.truth)
    if (
        question.is_inverted and not question.says("or") and not options
    ):  # no claim was made, so leave none to be checked
        return Answer(fact.text, also=fact.values)
    first, *others = fact.values
    return Answer(
        fact.text, _plain(first), also=tuple(others), choice=solution.choice, guessed=solution.guessed, subject=first
    )


@lru_cache(maxsize=8)
def _tried(question: Question) -> Answer | None:
    if question.abc or (pick := try_options(question.text, question.choices)) is None:
        return None
    if (computed := _computed(question)) and computed.choice == pick.choice and not computed.guessed:
        return computed  # which gives its reasons more fully
    return Answer(pick.text, question.choices[pick.choice], choice=pick.choice)


def _plain(value: str) -> object:
    """A count as a number, as other tools give it."""
    if not (found := re.fullmatch(r"(\d+(?:\.\d+)?)(?: (\d+/[1-9]\d*))?", value)):
        return value
    number = Fraction(found[1]) + Fraction(found[2] or 0)
    return int(number) if number.denominator == 1 else float(number)


def _has_operands(question: Question, *, with_choices: bool = False) -> bool:
    """Whether it names particular notes or keys, so that no general entry would be its answer."""
    reading = read(question.text)
    names = (reading.text[m.start : m.end] for m in reading.mentions if m.kind in ("named", "note"))
    kinds = [mention.kind for mention in reading.mentions]
    if question.says(r"(?-i:[A-G][#b]?(?:maj7|m7|7|dim|sus\d?|m?/[A-G][#b]?))") and not question.has("mean"):
        return not question.choices or with_choices  # a chord to be spelled
    counted = ({"meter", "number"} <= set(kinds) or kinds.count("value") == 2) and question.says("how many")
    if counted or {"meter", "value"} <= set(kinds) or {"position", "clef"} <= set(kinds) or kinds.count("value") > 2:
        return not question.choices or with_choices  # a sum to be done
    particular = [name for name in names if name not in ("f", "A") and "middle" not in name.lower()]
    return (
        (with_choices or not question.choices)
        and bool(particular)
        and not question.says(
            r"D\. ?[CS]|G\. ?P|[A-D][- ][A-D][- ][A-D]|sul|[CFG][- ]clef|German|tun\w+|440|stands? for|"
            r"(?:big|letter|symbol) C|[A-G]/[A-G]"
        )
        and not question.says(r"C with an? (?:\w+ )?(?:line|stroke|slash)")
    )


def _offers_notes(question: Question) -> bool:
    """Options that are pairs of notes or keys are for computing, not for looking up."""
    readings = [read(choice, terse=True) for choice in question.choices]
    named = [sum(mention.kind in ("named", "note") for mention in each.mentions) for each in readings]
    return bool(named) and set(named) == {2} and not question.says(r"tun\w+|strings?|clefs?|form")


def _is_about_lines(question: Question) -> bool:
    """No entry speaks of a particular line of notes, so a choice that it makes among them is a guess."""
    if not question.choices or not question.says(r"lines?|melod\w+|tunes?|moti[fv]e?s?|phrases?"):
        return False
    counts = [sum(m.kind == "note" for m in read(text).mentions) for text in (question.text, *question.choices)]
    return (counts[0] > 2 or min(counts[1:]) > 2) and not (counts[0] < 3 and question.says("clefs?|staff|stave"))


@lru_cache(maxsize=8)
def _quoted(question: Question) -> Answer | None:
    text, truth = question.text, None
    if _has_operands(question):
        return None
    if _offers_notes(question):
        stated = None if question.values("pitch", "tonality") else choose_by_fact(text, question.choices)
        return Answer(stated.text, choice=stated.choice, guessed=stated.guessed) if stated else None
    if _wants_verdict(question):
        finding, truth = ranking.check_order(text) or search.check(text) or (None, None)
    elif question.choices:
        negated = is_negated(text)
        finding = choosing.choose(_NEGATION.sub("", text) if negated else text, question.choices, negated=negated)
        ranked = ranking.compare(text, question.choices)
        unsure = finding is None or (finding.guessed and not asks_for_definition(text))
        stated = (
            None
            if ranked or (is_definition(text) and finding and not finding.guessed)
            else choose_by_fact(text, question.choices, last_resort=unsure)
        )
        outweighed = stated and finding and (finding.leads and not stated.likely if finding.guessed else stated.guessed)
        if stated and not outweighed:
            return Answer(stated.text, choice=stated.choice, guessed=stated.guessed)
        finding = ranked or finding
    else:
        finding = ranking.compare(text, ()) or search.look_up(text)
    if finding is None:
        return None
    first = finding.entries[0]
    names = ", ".join(entry.name for entry in finding.entries)
    value = (
        truth if question.is_polar and not question.choices else first.meanings[0] if finding.by_name else first.name
    )
    guessed = finding.guessed or _is_about_lines(question)
    quoted = f"{' '.join(map(str, finding.entries))} [Glossary: {names}]"
    return Answer(quoted, value, choice=finding.choice, guessed=guessed, source=names, subject=first.name)


def _is_surely_quoted(question: Question) -> bool:
    return (answer := _quoted(question)) is not None and not answer.guessed


def _may_mean_the_score(question: Question) -> bool:
    return question.points_at_music or question.is_polar or question.has("where") or question.says("this|it|here")


def _can_compute(question: Question, has_music: bool) -> float:
    if question.abc or (_ABOUT_THE_SCORE.search(question.text) and has_music):
        return 0.0
    if not has_music and _tried(question):
        return _SURE
    if (answer := _computed(question)) is None or (answer.guessed and has_music):
        return 0.0
    return _SURE if not has_music else _POSSIBLE if _may_mean_the_score(question) else _WITH_MUSIC


def _is_about_a_score(question: Question) -> bool:
    """With options, "the piece" may be any piece: "repeat from the start of the piece"."""
    found = _ABOUT_THE_SCORE.search(question.text)
    return found is not None and not (question.choices and re.match(r"(?i)the |\w+ (?:bar|measure)$", found[0]))


def _can_quote(question: Question, has_music: bool) -> float:
    asks_meaning = bool(_ASKS_MEANING.search(question.text) and named_in(question.text))
    asks_meaning |= not has_music and bool(_QUOTES_A_MARK.search(question.text) and named_in(question.text))
    if (not asks_meaning and (has_music or _is_about_a_score(question))) or _quoted(question) is None:
        return 0.0
    if _tried(question) or ((computed := _computed(question)) and computed.guessed):
        return 0.0
    if _LACKS_ITS_SCORE.fullmatch(question.text):
        return _POSSIBLE
    return _LIKELY if _is_surely_quoted(question) else 0.0 if has_music else _GUESSED


@tool(*(example for each in CALCULATIONS for example in each.examples), recognises=_can_compute)
def music_theory(question: Wording, choices: Choices = None) -> Answer:
    """Compute a theory answer with no score: intervals, scales, keys, chords, meters, values, clefs, transposition."""
    asked = _asked(question, choices)
    if answer := _tried(asked) or _computed(asked):
        return answer
    raise WrongTool("I cannot compute that. Ask for one thing, as in: What is the relative minor of E flat major?")


@tool(
    "What does andante mean?",
    "What is a hemiola?",
    "Which Italian term means gradually getting slower?",
    "What is the difference between a tie and a slur?",
    recognises=_can_quote,
    covers=("music_theory",),
)
def look_up_term(question: Wording, choices: Choices = None) -> Answer:
    """Look up a term, marking, form or instrument in the glossary, by its name or by a description."""
    if answer := _quoted(_asked(question, choices)):
        return answer
    raise WrongTool("The glossary has nothing on that.")
