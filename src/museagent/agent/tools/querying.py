"""Any question about particular notes, rests and signs."""

from dataclasses import replace

from museagent.agent.answer import Answer, WrongTool
from museagent.agent.context import Context
from museagent.agent.passage import select
from museagent.agent.query import answering, relating
from museagent.agent.query.model import Phrase, Query
from museagent.agent.query.parsing import parse
from museagent.agent.question import Question
from museagent.agent.scope import Scope
from museagent.agent.tool import Choices, Wording, tool

_UNDERSTOOD = 1.005  # above any tool that goes by examples
_PER_UNKNOWN_WORD = 0.2
_COVERS = (
    *("notes", "rhythm", "count", "locate", "markings", "all_markings", "extreme_note", "extreme_value", "chord_size"),
    *("interval_in_score", "largest_leap", "fullest_bar", "compare_staves", "rank_bars", "chromatic_notes"),
    *("sharps_played", "lyrics", "direction", "who_plays", "compare_bars", "silent_bars"),
)
_RELATING = {
    "test": relating.test,
    "compare": relating.compare,
    "interval": relating.interval,
    "semitones": relating.interval,
}


def _understands(question: Question, has_music: bool) -> float:
    query = parse(Question(question.text, question.choices)) if has_music else None
    return _UNDERSTOOD - _PER_UNKNOWN_WORD * query.unknown if query else 0.0


@tool(
    "On which beat is the second quaver of bar 3?",
    "Which note comes after the first G in the right hand?",
    "How many black keys does the left hand play in bars 1 to 4?",
    "Is the last note of bar 1 higher than the first note of bar 2?",
    recognises=_understands,
    covers=_COVERS,
)
def find_notes(context: Context, scope: Scope, question: Wording, choices: Choices = None) -> Answer:
    """Name, count, locate, test or compare notes, rests and signs that are picked by pitch, value, mark or order."""
    if (query := parse(Question(question, tuple(choices or ())))) is None:
        raise WrongTool("I cannot follow that. Ask for one thing, as in: Which note comes after the trill in bar 3?")
    sheet = context.sheet(scope.file)
    query = _within(query, scope)
    return _as_listing(context, query) or _RELATING.get(query.ask, answering.answer)(sheet, query)


def _within(query: Query, scope: Scope) -> Query:
    """A conversation may supply the bars or the hand that the words leave out."""
    phrases = [phrase for phrase in (query.subject, query.other, query.subject.anchor) if phrase]
    places = ("bars", "page", "line"), ("hand", "staff", "part", "voice"), ("beat",)
    unsaid = [names for names in places if not any(getattr(p.scope, name) for p in phrases for name in names)]
    given = {name: getattr(scope, name) for names in unsaid for name in names}

    def placed(phrase: Phrase) -> Phrase:
        return replace(phrase, scope=replace(phrase.scope, **given), anchor=phrase.anchor and placed(phrase.anchor))

    return replace(query, subject=placed(query.subject), other=query.other and placed(query.other))


def _as_listing(context: Context, query: Query) -> Answer | None:
    """The notes or the rhythm of whole bars are spelled out hand by hand."""
    from museagent.agent.tools.notes import notes
    from museagent.agent.tools.rhythm import rhythm

    phrase = query.subject
    if query.ask not in ("name", "value") or phrase.tests or phrase.rank or phrase.anchor or phrase.noun == "move":
        return None
    passage = select(context.sheet(phrase.scope.file), phrase.scope)
    positions = list(phrase.positions) or ([phrase.edge] if phrase.edge else None)
    if phrase.noun == "chord" and (positions or query.ask == "name"):
        return None
    if query.ask == "value":
        return None if positions else rhythm(passage)
    found = notes(passage, positions)
    return replace(found, subject=f"{phrase} in {passage.label}" if phrase.is_singled_out else None)
