"""Where a note or sign occurs."""

from collections import Counter
from dataclasses import replace
from typing import Annotated

from museagent.agent.answer import Answer, WrongTool
from museagent.agent.occurrences import cite, note_occurrences
from museagent.agent.passage import Passage, select
from museagent.agent.phrasing import bars_label, counted, ordinal, sentence
from museagent.agent.question import Question
from museagent.agent.staves import staff_label
from museagent.agent.things import THING_KINDS, Thing, What, read_thing
from museagent.agent.tool import Slot, tool
from museagent.agent.tools.finding import Edge, described
from museagent.agent.tools.silences import silent_bars
from museagent.agent.tools.slots import Position, pick


def _what_or_entry(question: Question) -> str | None:
    return read_thing(question) or ("notes" if question.has("enter") else None)


InChord = Annotated[bool, Slot("Only in chords.", lambda q: q.has("chord", "simultaneous") or None)]


@tool(
    "Where is the first fermata?",
    "Where are the trills?",
    "In which bar does F sharp first appear?",
    "Which bars contain triplets?",
    "Which measure has the first accidental?",
    "Where does the note C6 occur?",
    "When does the left hand first play a B flat?",
    "In which measure does voice 1 first play a chord containing the note E4?",
    "Where is the last forte marking?",
    "Which bars are marked pp?",
    "Where does the crescendo begin?",
    "Where does the repeat sign come?",
    "Where does the tempo change?",
    "Where does the score say to slow down?",
    "Locate the first dotted quarter note.",
    "Show me where the accents are.",
    "In which bar is ff used for the first time?",
    "In which bar does the earliest rest occur?",
    "Which bars have no rests?",
    "Is the first trill in bar 7?",
    "Does G sharp first appear in bar 3?",
    "When does the left hand come in?",
    "In which bar does the singer enter?",
    "What is the earliest bar with a rest?",
    "What is the first bar that has a B flat?",
    "Where do I first meet a C sharp?",
    "When does the right hand first reach G5?",
    "Where does the first repeat end?",
    "At the end of which bar is the repeat sign?",
    "Which bar is the second ending?",
    "Which is the last measure to contain an accidental?",
    "On which page is the coda?",
    "List the bars with a fermata.",
    "In which bar does the note A4 appear for the last time?",
    about=r"where|(?:which|what) (?:bar|measure)s?",
)
def locate(
    passage: Passage,
    what: Annotated[str, Slot('"notes" for an entry, or as for `markings`.', _what_or_entry, THING_KINDS)],
    position: Position = None,
    in_chord: InChord = False,
    edge: Edge = None,
    confirm: Annotated[bool, Slot("", lambda q: q.is_polar or None)] = False,
    wholly: Annotated[bool, Slot("", lambda q: q.says("only|both|nothing but|whole|entire"))] = False,
    absent: Annotated[
        bool, Slot("The bars without it.", lambda q: (q.is_negated and not q.is_polar and not q.choices) or None)
    ] = False,
) -> Answer:
    """The bars where a note, value or sign occurs."""
    if what == "rest" and wholly:
        return silent_bars(passage)
    if what == "notes":
        entry = pick(note_occurrences(passage), 1, "note", passage.label)
        number = passage.score.bars[entry.bar_index].number
        return Answer(
            sentence(f"{passage.label} comes in at bar {number}, on {entry.name}"), number, cite(passage, [entry])
        )
    thing = Thing.parse(what)
    if confirm and edge and not thing.tags:
        raise WrongTool("That asks for the first or last note.")
    claimed = passage.bar_indices if confirm and position and passage.scope.bars else None
    if claimed:
        passage = select(passage.sheet, replace(passage.scope, bars=()))
    found = thing.find(passage)
    if thing.tags == ("repeat",) and (
        position or edge
    ):  # unless it is the start that is asked for, the sign to go back at
        found = [item for item in found if (item.name == "start repeat") == (edge == 1)] or found
        position = None if edge else position
    if in_chord:
        found = [item for item in found if item.chord and len(item.chord.notes) > 1] or found
    if in_chord and len(thing.pitches) > 1:
        together = Counter(
            (item.bar_index, item.onset) for item in {(i.bar_index, i.onset, i.name[:-1]): i for i in found}.values()
        )
        found = [item for item in found if together[item.bar_index, item.onset] >= len(thing.pitches)]
    bars = passage.score.bars
    if absent:
        rest = [index for index in passage.bar_indices if index not in {item.bar_index for item in found}]
        numbers = frozenset(bars[index].number for index in rest)
        return Answer(
            f"There is no {thing} in {bars_label(numbers) if rest else 'no bar'}.", numbers, passage.evidence(rest)
        )
    if not found or (position and abs(position) > len(found)):
        nth = f"{ordinal(position)} " if position and found else ""
        return Answer(f"There is no {nth}{thing} in {passage.label}.", (), passage.evidence(passage.bar_indices[:1]))
    if position:
        item = found[position - (position > 0)]
        number, beat = bars[item.bar_index].number, float(passage.beat_of(item.bar_index, item.onset))
        spot = f", on beat {beat:.3g} in {staff_label(passage.score, item.staff)}" if item.chord and item.staff else ""
        spot = spot if len(passage.staves) > 1 else spot.partition(" in ")[0]
        text = f"The {ordinal(position)} {thing} in {passage.label} is in bar {number}{spot}."
        return Answer(text, item.bar_index in claimed if claimed else number, cite(passage, [item]))
    numbers = frozenset(bars[item.bar_index].number for item in found)
    text = f"In {passage.label}, {thing} occurs in {bars_label(numbers)}."
    if thing.categories and not thing.signs:
        text = sentence(f"in {passage.label}: {described(passage, found)}")
    return Answer(text, numbers, cite(passage, found), (min(numbers),))


@tool(
    "How long is the slur that starts in bar 1?",
    "How many bars does the crescendo last?",
    "For how many bars is the pedal held in bar 5?",
    "How far does the 8va line go?",
)
def extent_of_sign(passage: Passage, what: What, position: Position = None) -> Answer:
    """From where to where a slur, hairpin, pedal or octave line runs."""
    thing = Thing.parse(what)
    if not (spans := [item for item in thing.find(passage) if item.last_bar_index is not None]):
        raise WrongTool(f"I find no {thing} with an end in {passage.label}.")
    item = pick(spans, position or 1, str(thing), passage.label)
    indices = range(item.bar_index, (item.last_bar_index or 0) + 1)
    numbers = {passage.score.bars[index].number for index in indices}
    text = f"The {item.name} runs through {counted(len(numbers), 'bar')}: {bars_label(numbers)}."
    return Answer(text, len(numbers), passage.evidence(indices), (max(numbers),))
