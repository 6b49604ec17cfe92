"""From a tool's answer to a yes or a no, or to one of the options."""

import operator
import re
from collections.abc import Mapping, Sequence
from fractions import Fraction

from museagent.agent.answer import Answer
from museagent.agent.language.lexicon import concepts
from museagent.agent.language.spelling import digits
from museagent.agent.language.terms import SCOPE_KINDS, Interval, NoteName, Term
from museagent.agent.matching import AMONG, SAME, Text, comparable, likeness, terms_of, text_likeness
from museagent.agent.nearest import nearest_option, sides_named
from museagent.agent.quantities import is_near, option_for
from museagent.agent.question import Question
from museagent.score import Pitch

NEAREST = 0.3  # the least likeness at which an option may be chosen as the nearest

_COMPARISONS = (
    (r"at least|no (?:fewer|less) than|or more", operator.ge),
    (r"at most|within|no more than|or (?:fewer|less)", operator.le),
    (r"(?:more|longer|higher|greater|faster|quicker|bigger|larger|wider) than|over|above|exceeds?", operator.gt),
    (r"(?:fewer|less|shorter|lower|slower|smaller) than|under|below", operator.lt),
)
_PAIRS = (("loud", "soft"), ("fast", "slow"), ("higher", "lower"), ("ascending", "descending"), ("major", "minor"))
_OPPOSITES = [({a}, {b}) for pair in _PAIRS for a, b in (pair, pair[::-1])]
_ROUGHLY = "approximately|roughly|about|around"
NONE_OF_THESE = re.compile(r"\W*(?:none of (?:the|these)|neither\W*$|something else|other\W*$)", re.I)
ALL_OF_THESE = re.compile(r"\W*(?:all of (?:the|these)|both\W*$)", re.I)
_NOTHING = re.compile(
    r"\W*(?:no\b|none\b|not\b|nothing|nowhere|never|zero|0\W*$|(?:there|it)\b.{0,12}\b(?:no|none|not)\b)", re.I
)


def verdict(question: Question, answer: Answer, taken: frozenset[str], claimed_words: Sequence[Term]) -> bool | None:
    """Whether a yes-or-no question gets a yes; None where the answer does not settle that."""
    truth = _positive_verdict(question, answer, taken, claimed_words)
    return truth if truth is None else truth != question.is_negated


def choose(question: Question, answer: Answer, truth: bool | None) -> tuple[int | None, bool]:
    """The option that states the answer, and whether it does so exactly. None if none does, or several equally."""
    if answer.choice is not None:
        return answer.choice, not answer.guessed
    options = dict(enumerate(question.choices))
    if question.truths:
        options = {n: option for n, option in options.items() if question.truths[n] is truth}
        if len(options) == 1 or truth is None:
            return (next(iter(options)), True) if truth is not None else (None, False)
    named = {n: sides_named(option) for n, option in options.items()}
    if answer.sides is not None and None not in named.values() and list(named.values()).count(answer.sides) == 1:
        return next(n for n, sides in named.items() if sides == answer.sides), True
    if answer.by_bar and (best := _best_bars(answer.by_bar, options)) is not None:
        return best, True
    scores = {n: _option_likeness(answer, option) for n, option in options.items()}
    rough = (
        answer.nearest
        or question.says(_ROUGHLY)
        or any(re.search(rf"{_ROUGHLY}|\d ?(?:-|–|to) ?\d|than \d|(?:ov|und)er \d", o, re.I) for o in options.values())
    )
    rough = rough and (answer.nearest or max(scores.values()) < SAME)
    if rough and isinstance(answer.value, int | float) and (near := option_for(answer.value, options)) is not None:
        return near, True
    agreeing = [n for n, score in scores.items() if score >= AMONG]
    if question.is_negated or question.says("except"):
        others = [n for n in options if n not in agreeing]
        if len(others) == 1 and len(agreeing) > 1:
            return others[0], True
        if len(agreeing) != 1:
            return None, False
    if (
        sum(scores[n] > 0.9 * max(scores.values()) for n in agreeing) > 1
        and (every := _find(options, ALL_OF_THESE)) is not None
    ):
        return every, True
    if not agreeing and (none := _find(options, NONE_OF_THESE)) is not None:
        return none, True
    if not agreeing and len(said := [n for n, o in options.items() if _is_said(o, answer.text, question)]) == 1:
        return said[0], True
    if not agreeing and answer.near and (near := nearest_option(answer, options)) is not None:
        return near, False
    best = max(scores, key=scores.__getitem__)
    tied = {options[n] for n, score in scores.items() if score > scores[best] - 1e-6}
    return (
        (best, best in agreeing)
        if scores[best] >= NEAREST and len(tied) == 1
        else (nearest_option(answer, options), False)
    )


def _best_bars(measure: Mapping[int, float], options: dict[int, str]) -> int | None:
    """Of options that are bars or ranges of them, the one that measures highest on average."""
    means = {}
    for n, option in options.items():
        numbers = [int(term.value) for term in terms_of(option) if term.kind == "number"]
        ranged = len(numbers) == 2 and re.search(r"\d ?(?:[-–]|to|through)", option)
        bars = range(numbers[0], numbers[1] + 1) if ranged else numbers
        if not numbers:
            return None
        if known := [value for bar, value in measure.items() if bar in bars]:
            means[n] = sum(known) / len(known)
    leaders = [n for n, mean in means.items() if mean == max(means.values())]
    return leaders[0] if len(leaders) == 1 else None


def _find(options: dict[int, str], pattern: re.Pattern[str]) -> int | None:
    return next((n for n, option in options.items() if pattern.match(option)), None)


def _is_said(option: str, text: str, question: Question) -> bool:
    """Whether the reply's first sentence has all the option's own words: "the dominant", "in octaves"."""
    asked = {term.value for term in question.terms}
    words = {term.value for term in terms_of(option) if term.kind not in ("number", "piece")} - asked - {"play"}
    first = re.split(r"(?<=\w\w)[.;] ", re.sub("[“”]", "", text))[0]
    said = {term.value for term in terms_of(first)}
    return any(isinstance(word, str) for word in words) and words <= said and "not" not in said


def _is_nothing(value: object) -> bool:
    return value is not None and not value


def _option_likeness(answer: Answer, option: str) -> float:
    if _is_nothing(answer.value) and _NOTHING.match(option) and not NONE_OF_THESE.match(option):
        return 0.95
    terms = terms_of(option)
    if [term.kind for term in terms_of(answer.value)] == ["interval"]:  # "fourths" is no count of semitones
        terms = [Term("interval", Interval(term.value)) if term.kind == "ordinal" else term for term in terms]
    if isinstance(answer.value, int) and not (answer.also or re.search(r"\d", digits(option))) and len(terms) > 2:
        return 0.0  # "on the downbeat" does not state a count of 1
    scores = [likeness(answer.value, terms, option)]
    scores += [0.95**rank * likeness(value, terms, option) for rank, value in enumerate(answer.also[:3], 1)]
    scores += [0.85 * likeness(value, terms, option) for value in answer.also[3:]]
    return max(scores) + 0.03 * (sum(score for score in scores if score >= SAME) - max(scores)) * (max(scores) >= SAME)


def _positive_verdict(question: Question, answer: Answer, taken: frozenset[str], words: Sequence[Term]) -> bool | None:
    value = answer.value
    if isinstance(value, bool) or value is None:
        return value
    claims = [term for term in question.terms if term.kind not in {*SCOPE_KINDS, *taken, "ordinal", "edge"}]
    checked: dict[str, bool] = {}
    for candidate in (value, *answer.also):
        if not isinstance(candidate, Text) and (offered := comparable(candidate, claims)):
            if len(offered) > 1 and question.says("or") and not question.has("exist"):
                return None
            compared = _compared(question, candidate, offered)
            agrees = likeness(candidate, offered) >= (AMONG if question.has("exist") else SAME)
            if answer.nearest and isinstance(candidate, int | float):
                agrees = isinstance(offered[0].value, int | float) and is_near(candidate, offered[0].value)
            kind = "name" if offered[0].kind in ("pitch", "tonality") else offered[0].kind
            checked[kind] = checked.get(kind, False) or (agrees if compared is None else compared)
    if checked:
        return all(checked.values())
    asked = {term.value for term in question.terms if term.kind == "word"}
    if not question.says("or"):
        named = [{t.value for t in terms_of(item) if t.kind == "word"} for item in _items(answer)]
        said = " ".join(term.value if term.kind == "quote" else term.text for term in words)
        texts = [text for text in (value, *answer.also) if isinstance(text, Text)]
        if any(name and name <= asked for name in named) or any(text_likeness(text, said) >= SAME for text in texts):
            return True
        if texts and all(term.value in concepts() for term in words) and question.says("named|given|printed|credited"):
            return True
        if (words and (any(named) or texts)) or any(name <= asked and other in named for name, other in _OPPOSITES):
            return False
    if question.says("or") and not question.has("exist") and value:
        return None
    return bool(value) if question.has("exist", "what") or isinstance(value, frozenset) or not value else None


def _items(answer: Answer) -> list[object]:
    return [i for value in (answer.value, *answer.also) for i in (value if isinstance(value, frozenset) else [value])]


def _compared(question: Question, value: object, offered: Sequence[Term]) -> bool | None:
    """The truth of "more than 30" or "above C6"; None if the claim is no comparison."""
    claim = offered[0].value
    if isinstance(value, Pitch) and isinstance(claim, NoteName) and claim.octave is not None:
        value, claim = value.midi, Pitch(claim.step, claim.octave, claim.alter).midi
    if isinstance(claim, Interval) and isinstance(own := terms_of(value)[0].value, Interval):
        value, claim = own.number, claim.number
    if len(offered) > 1 or not (isinstance(value, int | float | Fraction) and isinstance(claim, int | float)):
        return None
    text = (
        question.text.lower().replace(offered[0].text.lower(), " ")
        if "middle" in offered[0].text[1:]
        else question.text
    )
    return next(
        (test(value, claim) for words, test in _COMPARISONS if re.search(rf"\b(?:{words})\b", text, re.I)), None
    )
