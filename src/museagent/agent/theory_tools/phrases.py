"""Tools for cadences and phrases."""

from collections import Counter
from typing import Annotated

from museagent.agent.answer import Answer
from museagent.agent.matching import Text
from museagent.agent.passage import Passage
from museagent.agent.phrasing import counted, listed
from museagent.agent.question import Question
from museagent.agent.theory_tools.shared import analysed, bars_at, home_key, number_at, span_label
from museagent.agent.tool import Slot, tool
from museagent.agent.tools.slots import Position, pick
from museagent.score.lookup import struck_notes
from museagent.theory.cadences import BRITISH_NAMES, Cadence
from museagent.theory.numerals import printed
from museagent.theory.tones import Tone

_CADENCES = {
    "perfect authentic": r"perfect authentic|PAC",
    "imperfect authentic": r"imperfect authentic|IAC",
    "Phrygian": r"phrygian",
    "authentic": r"perfect|authentic|full close",
    "half": r"half|imperfect",
    "plagal": r"plagal|amen",
    "deceptive": r"deceptive|interrupted",
}


def _cadence_kind(question: Question) -> str | None:
    kinds = [kind for kind, words in _CADENCES.items() if question.says(words)]
    either = len(kinds) > 1 and question.says(r"or (?!similar)") and not question.has("exist")
    return kinds[0] if kinds and not either else None


def _name(cadence: Cadence) -> str:
    british = BRITISH_NAMES[cadence.kind]
    return f"{cadence.kind} cadence" + f" ({british})" * (british not in cadence.kind.split()[:1])


@tool(
    "What kind of cadence is in bars 7-8?",
    "Where are the cadences?",
    "In measures 15-16, is there a perfect cadence?",
    "Between measures 3-4, is there a perfect cadence or similar?",
    "Is there a perfect cadence (authentic cadence) in bar 8?",
    "Is there a half cadence?",
    "Does the piece end with a plagal cadence?",
    "What is the final cadence?",
    "Which cadence ends the first phrase?",
    "How many cadences are there?",
    "Where is the first imperfect cadence?",
    "Is there a deceptive or interrupted cadence anywhere?",
    "Is the cadence in bar 4 perfect or imperfect?",
    "Name the cadence at the end.",
    about=r"cadences?|cadential|[PI]AC|(?:full|half) close",
)
def cadences(
    passage: Passage,
    kind: Annotated[str | None, Slot(f"One of: {', '.join(_CADENCES)}.", _cadence_kind)] = None,
    position: Position = None,
) -> Answer:
    """Estimated cadences: their kinds, keys and bars."""
    analysis, bars = analysed(passage), set(passage.bar_indices)
    found = [cadence for cadence in analysis.cadences if cadence.arrival.start.bar_index in bars]
    if weak := not found and not passage.all_bars:
        found = [each for each in analysis.closing_progressions if each.arrival.start.bar_index in bars and each.repose]
        found = [max(reversed(found), key=lambda cadence: cadence.repose)] if found else []
    if found and position == -1:
        found = found[-1:]
    others = listed(
        f"{_name(cadence)} in {bars_at(passage, [cadence.arrival.start.bar_index])}" for cadence in found[:4]
    )
    found = [cadence for cadence in found if f" {kind or cadence.kind} " in f" {cadence.kind} "]
    if not found:
        text = (
            f"I find no {f'{kind} ' if kind else ''}cadence in {passage.label}"
            + f"; I do hear this: {others}" * bool(others)
        )
        return Answer(f"{text}.", frozenset(), passage.evidence(), estimate=True)
    if position:
        found = [pick(found, position, "cadence", passage.label)]
    items = [
        f"{_name(c)} in {c.key}, {printed(c.approach.numeral)}–{printed(c.arrival.numeral)}, "
        f"in {bars_at(passage, [c.arrival.start.bar_index])}"
        for c in found
    ]
    text = f"I hear {counted(len(found), 'cadence')}: {'; '.join(items[:12])}{'; and more' * (len(items) > 12)}."
    text += " The phrase may not really end there." * weak
    last = found[-1]
    names: tuple[str, ...] = (
        f"{last.kind} cadence",
        f"{BRITISH_NAMES[last.kind]} cadence",
        f"{last.kind.split()[-1]} cadence",
    )
    names += (Text(last.kind), Text(BRITISH_NAMES[last.kind]))
    numbers = frozenset(number_at(passage, cadence.arrival.start.bar_index) for cadence in found)
    cited = passage.evidence(cadence.arrival.start.bar_index for cadence in found)
    if kind or len(found) > 1:
        return Answer(text, numbers, cited, also=(frozenset(f"{c.kind} cadence" for c in found), *names), estimate=True)
    return Answer(text, frozenset(names[:1]), cited, also=(*names[1:], numbers), estimate=True)


@tool(
    "Where do the phrases begin and end?",
    "What is the phrase structure?",
    "How many phrases are there?",
    "How long is the first phrase?",
    "Where does the second phrase start?",
    "Where does the opening phrase end?",
    "How is the melody divided into phrases?",
    "How many bars long are the phrases?",
    "Where should I breathe?",
    about=r"phrases?",
)
def phrases(
    passage: Passage,
    nth: Annotated[
        int | None, Slot("Only the nth.", lambda q: next(iter(q.values("ordinal")), None), frozenset({"ordinal"}))
    ] = None,
) -> Answer:
    """Estimated phrases: their bars, lengths and cadences."""
    found = [
        p for p in analysed(passage).phrases if p.first <= passage.bar_indices[-1] and p.last >= passage.bar_indices[0]
    ]
    found = [pick(found, nth, "phrase", passage.label)] if nth else found
    items = [
        span_label(passage, p.first, p.last) + (f" ({p.cadence.kind} cadence)" if p.cadence else "") for p in found
    ]
    spans = [(max(number_at(passage, p.first), 1), number_at(passage, p.last)) for p in found]
    length = Counter(last - first + 1 for first, last in spans).most_common(1)[0][0]
    text = (
        f"I hear {counted(len(found), 'phrase')}, "
        f"{'mostly ' * (len(found) > 1)}of {counted(length, 'bar')}: {listed(items, limit=12)}."
    )
    cited = passage.evidence(index for phrase in found for index in (phrase.first, phrase.last))
    return Answer(
        text, spans[0] if nth else len(found), cited, also=(length, *(spans[0] if nth else ())), estimate=True
    )


@tool("Does it end with a Picardy third?", "Is there a tierce de Picardie?", about=r"picard\w+")
def picardy_third(passage: Passage) -> Answer:
    """Whether a piece in a minor key ends on a major tonic chord."""
    home = home_key(passage)
    last = [timed for timed in struck_notes(passage.score) if timed.duration][-24:]
    thirds = [tone for timed in last if home.tonic.up_to(tone := Tone.of(timed.sounding)).steps == 2]
    major = bool(thirds) and home.tonic.up_to(thirds[-1]).semitones == 4
    text = f"I take the piece to be in {home}, and it ends with the {'major' if major else 'minor'} third"
    return Answer(f"{text}.", home.is_minor and major, passage.evidence([last[-1].bar_index]), estimate=True)
