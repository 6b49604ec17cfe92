"""What only looks like a query, and is left to other tools."""

from dataclasses import replace

from museagent.agent.language.reader import read_terms
from museagent.agent.language.terms import Term
from museagent.agent.query.leftovers import is_telling
from museagent.agent.query.model import Phrase, Query, Test, Unread
from museagent.agent.query.phrases import Reading
from museagent.agent.question import Question
from museagent.agent.scope import Scope


def count_unknown(*readings: Reading) -> int:
    """How many words were passed over. Raises `Unread` for one that is more than a turn of speech."""
    terms: list[Term] = [term for reading in readings for term in reading.unknown]
    if any(map(is_telling, terms)):
        raise Unread("a word is left over")
    return len(terms)


def leave_to_others(query: Query, reading: Reading, question: Question) -> None:
    """Leave to other tools what only looks like a query."""
    phrase, ask = query.subject, query.ask
    tests = (*phrase.tests, *query.claims)
    signs = {test.value for test in tests if test.kind == "sign"}
    placed = replace(phrase.scope, file=None) != Scope() or question.values("relative")
    bar_named = bool(phrase.scope.bars or question.values("relative"))
    of_the_key = {test.value for test in tests} & {"sharp", "flat", "accidental"} and not bar_named
    if not (phrase.scope.hand or question.says("printed|written|accidentals?|signs?|notes?")) and signs & {
        "sharp",
        "flat",
    }:
        of_the_key = not bar_named or any(bars.last - bars.first > 7 for bars in phrase.scope.bars)
    named: object = phrase.noun or tests or phrase.rank or phrase.anchor or (phrase.positions and ask == "value")
    named = named or (phrase.edge and ask in ("name", "beat") and (phrase.scope.hand or phrase.scope.part))
    narrow = phrase.scope.beat is not None or phrase.scope.hand or phrase.scope.part or phrase.scope.staff
    named = named or (ask == "name" and bar_named and narrow and len(reading.unknown) < 2 and not question.is_polar)
    unfit = (
        not (named or (ask in ("name", "value") and placed and question.has("play", "rhythm"))),
        reading.unknown and not (placed or phrase.is_singled_out or (tests and ask != "name")),
        signs & {"repeat", "ending", "first ending", "second ending", "jump", "pace", "chord symbol"}
        and not phrase.anchor,
        any(term.kind == "tempo" for term in question.terms) and ask != "bars",
        of_the_key and ask in ("name", "count", "test") and not phrase.is_singled_out and "accidental" not in signs,
        phrase.rank == "largest" and phrase.noun != "move" and not (phrase.noun == "chord" and ask == "count"),
        ask == "count" and question.says(r"(?:any|each|every|per|a) (?:bar|measure)|beams|flags|stems"),
        ask == "bar count"
        and (question.values("edge") or question.says("before|after|alone"))
        and phrase.noun != "sign"
        and not question.says("start with|begin with|end with|start on|begin on|end on"),
        ask == "test" and phrase.values("interval") and question.says("hands|parts|voices|doubl\\w+"),
        ask in ("name", "value") and not (placed or tests or phrase.is_singled_out),
        phrase.rank and phrase.noun == "sign" and ask != "value",
        phrase.noun == "chord"
        and ask == "name"
        and not ("note" in reading.nouns or phrase.rank or phrase.values("size") or _is_handful(phrase, question)),
        ask in ("name", "value") and any(len(choice.split()) > 1 and _is_prose(choice) for choice in question.choices),
        ask == "name" and question.says(r"(?:what|which) instructions?"),
        ask == "bars" and question.says(r"(?:whole|full)[- ](?:bar|measure) rest"),
        phrase.noun in ("sign", "move") and ask in ("name", "value", "test") and _lists_signs(query, question),
        ask == "sign" and not (phrase.noun in ("note", "chord") and (phrase.tests or phrase.is_singled_out)),
        ask in ("beats", "stem", "position", "ledger lines", "syllable", "midi") and not (named and _names_few(phrase)),
        ask == "test" and sum(test.kind in ("pitch", "value") for test in tests) > 1 and not _lists(question, tests),
        "appoggiatura" in signs and question.says(r"acts?|serves?|functions?|non-? ?chord|harmony"),
        phrase.values("words") and phrase.positions and question.says("verse|stanza|strophe"),
        ask == "name"
        and phrase.noun == "chord"
        and question.says(r"underl\w+|estimat\w+|infer|impl\w+|from (?:its|the)"),
        ask == "value"
        and not phrase.is_singled_out
        and question.says(r"pitch(?:es)? and|and pitch\w*|with their|notes and"),
        ask == "test" and question.says("in octaves") and not narrow,
        ask == "test" and query.every and not query.claims,
        ask in ("bars", "bar count") and "rest" in phrase.values("trait") and question.says("only|both|nothing but"),
        phrase.anchor and phrase.anchor.values("words") and question.says("text|lyrics|words?"),
        phrase.anchor and phrase.anchor.noun == "sign" and "dynamic" in phrase.anchor.values("sign"),
        ask == "sign" and question.says("enters?|comes? in"),
        ask == "count" and not question.has("count") and len(question.values("number")) > 1,
        ask == "test" and not (tests or phrase.noun == "chord" or (phrase.rank and placed)),
        ask in ("bars", "page", "line", "staff", "bar count") and not (tests or phrase.is_singled_out or query.about),
        ask == "count" and phrase.values("value") and question.says(r"fits?|fills?|worth|equals?|make up"),
    )
    if any(unfit):
        raise Unread("another tool answers that")


def _is_handful(phrase: Phrase, question: Question) -> bool:
    """One chord of one hand is wanted as its notes, unless its name is asked for."""
    by_name = question.says(r"(?:what|which) (?:\w+ )?(?:chord|triad)|name\w*|identify|numeral|quality|inversion|root")
    return bool(phrase.scope.hand and phrase.is_singled_out) and not (by_name or question.choices)


def _is_prose(option: str) -> bool:
    return sum(term.kind == "word" and term.value not in ("note", "not") for term in read_terms(option, terse=True)) > 1


def _lists_signs(query: Query, question: Question) -> bool:
    return not (query.subject.anchor or query.subject.values("interval") or question.says("under|beneath|carries"))


def _names_few(phrase: Phrase) -> bool:
    return bool(phrase.is_singled_out or phrase.scope.bars)


def _lists(question: Question, tests: tuple[Test, ...]) -> bool:
    """Whether several pitches are each looked for, and are no sequence."""
    one_of_each = len({test.kind for test in tests}) == len(tests)
    return one_of_each or question.says("both|or|either|chord")
