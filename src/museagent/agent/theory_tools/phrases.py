"""Tools for cadences, phrases and non-chord tones."""

from collections import Counter
from typing import Annotated

from museagent.agent.answer import Answer
from museagent.agent.passage import Passage
from museagent.agent.phrasing import counted, listed, sentence
from museagent.agent.question import Question
from museagent.agent.theory_tools.shared import analysed, bars_at, number_at, span_label
from museagent.agent.theory_tools.tonality import NoteName
from museagent.agent.tool import Slot, tool
from museagent.agent.tools.slots import Position, pick
from museagent.theory.cadences import BRITISH_NAMES, Cadence
from museagent.theory.nonchord import KINDS
from museagent.theory.numerals import printed

_CADENCES = {
    "perfect authentic": r"perfect authentic|PAC",
    "imperfect authentic": r"imperfect authentic|IAC",
    "Phrygian": r"phrygian",
    "authentic": r"perfect|authentic|full close",
    "half": r"half|imperfect",
    "plagal": r"plagal|amen",
    "deceptive": r"deceptive|interrupted",
}
_NONCHORD = dict(
    zip(
        KINDS,
        (
            "passing",
            r"neighbou?r\w*|auxiliary",
            r"suspen\w+",
            "retardations?",
            r"anticipat\w+",
            "appoggiaturas?",
            "escape",
            "pedal",
        ),
        strict=False,
    )
)


def _cadence_kind(question: Question) -> str | None:
    kinds = [kind for kind, words in _CADENCES.items() if question.says(words)]
    either = len(kinds) > 1 and question.says(r"or (?!similar)") and not question.has("exist")
    return kinds[0] if kinds and not either else None


def _nonchord_kinds(question: Question) -> list[str] | None:
    return [kind for kind, words in _NONCHORD.items() if question.says(words)] or None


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
    names = (f"{last.kind} cadence", f"{BRITISH_NAMES[last.kind]} cadence", f"{last.kind.split()[-1]} cadence")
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


@tool(
    "Which notes in bar 2 are non-chord tones?",
    "In measure 2 of voice 1, which non-chord tone acts as a passing tone?",
    "Are there any passing notes in bar 3?",
    "In measures 5-7, is there a suspension?",
    "Between measures 3-4, is there a suspension or anticipation?",
    "In measure 9, does a chord suspension occur?",
    "In measure 4, does a chord anticipation occur?",
    "Is there an anticipation in the chord in bar 8?",
    "Where are the suspensions?",
    "What kind of non-chord tone is the D in bar 6?",
    "Is there a neighbor tone or auxiliary note in bar 1?",
    "Is there a pedal point?",
    "Find the escape tones.",
    "Which notes do not belong to the harmony in bar 4?",
    "Identify the nonharmonic tones in the melody.",
)
def nonchord_tones(
    passage: Passage,
    kinds: Annotated[list[str] | None, Slot(f"Any of: {', '.join(_NONCHORD)}.", _nonchord_kinds)] = None,
    note: NoteName = None,
) -> Answer:
    """Notes outside the estimated chords: passing tones, suspensions and the like."""
    ids = {each.id for event in passage.events for each in event.chord.notes}
    found = [
        tone
        for tone in analysed(passage).nonchord_tones
        if tone.moment.bar_index in passage.bar_indices
        and (
            tone.note.note.id in ids
            or (tone.note.bar_index != tone.moment.bar_index and tone.note.chord.staff in passage.staves)
        )
        and tone.kind in (kinds or KINDS)
        and (note is None or note.replace("#", "♯").replace("b", "♭") == tone.note.sounding.name)
    ]
    if not found:
        what = listed(kinds or ["non-chord tone"], last=" or ") + f" on {note}" * bool(note)
        return Answer(f"I find no {what} in {passage.label}.", frozenset(), passage.evidence(), estimate=True)
    items = (
        f"{tone.note.sounding} in {bars_at(passage, [tone.moment.bar_index])} ({tone.kind}, "
        f"over {tone.harmony.chord.symbol})"
        for tone in found
    )
    text = sentence(f"by my estimate of the chords: {listed(items, limit=12)}")
    pitches, names = frozenset(tone.note.sounding for tone in found), frozenset(tone.kind for tone in found)
    numbers = frozenset(number_at(passage, tone.moment.bar_index) for tone in found)
    cited = passage.cite((tone.moment.bar_index, tone.note.chord.staff) for tone in found)
    return Answer(text, names if note else pitches, cited, also=(pitches if note else names, numbers), estimate=True)
