"""Note values and rhythmic patterns."""

from collections import Counter
from itertools import groupby, pairwise
from typing import Annotated, Literal

from museagent.agent.answer import Answer
from museagent.agent.passage import Event, Passage
from museagent.agent.phrasing import bars_label, counted, listed, ordinal, rhythm_name
from museagent.agent.tool import Slot, tool
from museagent.agent.tools.notes import MAX_SPELLED_BARS, by_staff, notes, spelled_out, strikes
from museagent.agent.tools.slots import Positions, flag, pick, word_of
from museagent.score import Chord

Rests = Annotated[bool, flag("Of rests, not notes.", "rest")]
Extreme = Annotated[
    Literal["longest", "shortest"],
    Slot(
        "Which end.",
        word_of(
            longest="longest",
            largest="longest",
            slowest="longest",
            shortest="shortest",
            smallest="shortest",
            fastest="shortest",
        ),
    ),
]


@tool(
    "What is the rhythm of bar 3?",
    "What are the note values in the right hand of bar 2?",
    "Which note durations are used in bar 5?",
    "List the durations of the notes in bar 1 of the treble clef.",
    "What rhythm does the left hand play in bar 4?",
    "What is the rhythmic pattern of bar 6?",
    "How do I count bar 7?",
    "What kind of note is the first note in bar 2?",
    "What is the duration of the last note?",
    "How long is the first note of bar 9 held?",
    "How many beats does the final chord last?",
    "How many beats is the second note in bar 1 worth?",
    "What note value does the melody start with?",
    "Is the first note of bar 3 a minim?",
    "Is the rhythm of bar 1 quarter note, quarter note, half note?",
    "Does the piece end on a whole note?",
    "How many beats does the note in the right hand of bar 4 get?",
    "What sort of notes is the right hand playing in bar 9?",
    "How long do I hold the left hand note in bar 5?",
    "What value is the last note of bar 2?",
    "Is the note in the left hand of bar 5 a dotted minim?",
    "Does bar 1 consist of three crotchets?",
    "What is the length of the opening note?",
    "What is the note value on beat 1 of bar 3?",
    "Is the last chord a half note?",
    "Which note values occur in the piece?",
    "Clap the rhythm of bar 2 for me.",
    "What is the sequence of note lengths in bar 8?",
    about=r"rhythm|(?:note )?values?|durations?|crotchets?|quavers?|minims?",
)
def rhythm(
    passage: Passage,
    positions: Positions = None,
    in_beats: Annotated[bool, flag("As a number of beats.", "count")] = False,
    with_pitches: Annotated[
        bool, Slot("Give pitches too.", lambda q: q.says(r"pitch(?:es)?|notes? and|names?|with their") or None)
    ] = False,
) -> Answer:
    """The note values and rests of some bars, in order, or the value of the nth note."""
    if with_pitches and not positions:
        return notes(passage, with_values=True)
    staves = by_staff(passage)
    if positions or passage.scope.beat is not None or len(_values(passage, rests=False)) == len(passage.events) == 1:
        single = staves[0]
        events = [_top(pick(strikes(single), n, "note", single.label)) for n in positions or [1]]
        bar = passage.score.bars[events[0].bar_index]
        beats = events[0].chord.duration / (bar.meter.beat if bar.meter else 1)
        names = tuple(rhythm_name(event.chord) for event in events)
        which = f"{listed(map(ordinal, positions))} " if positions else ""
        told = (
            listed(names)
            if len(names) > 1
            else f"{'an' if names[0][0] == 'e' else 'a'} {names[0]}, of {beats} beat{'s' * (beats > 1)}"
        )
        told += ", tied on" * any(note.tie for note in events[-1].chord.notes)
        text = f"In {single.label}, the {which}note{'s are' if len(names) > 1 else ' is'} {told}."
        evidence = single.evidence(event.bar_index for event in events)
        return Answer(text, float(beats), evidence) if in_beats else Answer(text, names, evidence, (float(beats),))
    short = passage.narrowed(passage.bar_indices[:MAX_SPELLED_BARS])
    lines = [tuple(rhythm_name(e.chord) for e in _lead_voice(single)) for single in by_staff(short)]
    kinds = frozenset(
        rhythm_name(event.chord) for event in passage.events if event.chord.notes and not event.chord.grace
    )
    if passage.all_bars:
        return Answer(
            f"The note values in {passage.label} are: {_tally(_values(passage, rests=False))}.", kinds, short.evidence()
        )
    sounded = tuple(name for name in lines[0] if not name.endswith("rest"))
    return Answer(spelled_out(short, _value_and_tie), lines[0], short.evidence(), (sounded, kinds, *lines[1:]))


@tool(
    "What is the shortest note value in bar 18?",
    "What is the longest note value?",
    "What is the longest note in the left hand?",
    "What is the shortest rest value in bar 1?",
    "What is the longest rest in bar 2?",
    "What is the smallest rhythmic value used?",
    "What are the fastest notes in the piece?",
    "Which note is held longest in bar 4?",
    "Where is the longest note?",
    "How many beats does the longest note last?",
    "Is the shortest note a semiquaver?",
    about=r"shortest|longest|quickest note|fastest note",
)
def extreme_value(passage: Passage, which: Extreme, rests: Rests = False) -> Answer:
    """The longest or shortest written note or rest, without grace notes."""
    noun = "rest" if rests else "note"
    if not (events := _values(passage, rests=rests)):
        return Answer(f"There are no {noun}s in {passage.label}.", (), passage.evidence(passage.bar_indices[:8]))
    length = (max if which == "longest" else min)(event.chord.duration for event in events)
    found = [event for event in events if event.chord.duration == length]
    bars = passage.score.bars
    numbers = frozenset(bars[event.bar_index].number for event in found)
    pitches = dict.fromkeys(note.pitch for event in found for note in event.chord.notes)
    name, meter = rhythm_name(found[0].chord), bars[found[0].bar_index].meter
    text = f"The {which} {noun} in {passage.label} is {'an' if name[0] == 'e' else 'a'} {name}"
    text += f" ({listed(pitches)})" * (0 < len(pitches) <= 6) + f", in {bars_label(numbers)}" * (
        len(passage.bar_indices) > 1
    )
    also = (
        frozenset(pitches) or None,
        numbers if len(passage.bar_indices) > 1 else float(length / (meter.beat if meter else 1)),
    )
    return Answer(f"{text}.", name, passage.cite((e.bar_index, e.chord.staff) for e in found), also)


@tool(
    "What is the most common note value?",
    "Which note duration is used most often in the left hand?",
    "What kind of notes does the right hand mostly play?",
    "Which rhythmic pattern is predominantly used in the first four bars?",
    "What is the main rhythm of the melody?",
    "Which rhythm recurs most in the accompaniment?",
    "What rhythmic figure dominates the piece?",
    "Which note value appears the most?",
    "Is the piece mostly in quavers?",
    "Does the left hand move mainly in quarter notes?",
    about=r"rhythmic (?:pattern|figure|cell)|(?:most common|commonest|prevailing|predominant|main) (?:note value|"
    r"rhythm|duration)",
)
def commonest_rhythm(
    passage: Passage,
    pattern: Annotated[
        bool, Slot("A whole bar's rhythm.", lambda q: q.says("patterns?|figures?|rhythm") or None)
    ] = False,
) -> Answer:
    """The commonest note value, and the commonest rhythm of a whole bar."""
    if not (events := _values(passage, rests=False)):
        return Answer(f"There are no notes in {passage.label}.", (), passage.evidence(passage.bar_indices[:8]))
    name = Counter(rhythm_name(event.chord) for event in events).most_common(1)[0][0]
    text = f"The commonest value in {passage.label} is the {name}: {_tally(events)}."
    evidence = passage.cite((e.bar_index, e.chord.staff) for e in events if rhythm_name(e.chord) == name)
    if not pattern:
        return Answer(text, name, evidence)
    single = by_staff(passage)[0]
    bars: dict[tuple[str, ...], list[int]] = {}
    for index, group in groupby(_lead_voice(single), lambda event: event.bar_index):
        names = tuple(rhythm_name(event.chord) for event in group)
        if any(not name.endswith("rest") for name in names):
            bars.setdefault(names, []).append(index)
    figure = max(bars, key=lambda names: len(bars[names]), default=())
    if len(bars.get(figure, ())) > 1:
        where = bars_label(passage.score.bars[index].number for index in bars[figure])
        text = f"The commonest rhythm in {single.label} is {', '.join(figure)} ({where}). {text}"
        evidence = single.evidence(bars[figure])
    line = [rhythm_name(event.chord) for event in _lead_voice(single)]
    cell = (
        next(figure[:n] for n in range(1, len(figure) + 1) if figure[:n] * (len(figure) // n) == figure)
        if figure
        else ()
    )
    pair = Counter(pair for pair in pairwise(line) if pair[0] != pair[1]).most_common(1)
    also = (cell, name, *(found for found, n in pair if 2 * n >= len(line) / 2))
    return Answer(text, figure or name, evidence, also)


def _values(passage: Passage, *, rests: bool) -> list[Event]:
    return [event for event in passage.events if event.chord.is_rest == rests and not event.chord.grace]


def _tally(events: list[Event]) -> str:
    return listed(
        (counted(n, name) for name, n in Counter(rhythm_name(e.chord) for e in events).most_common()), limit=8
    )


def _top(events: list[Event]) -> Event:
    return max(events, key=lambda event: max(note.pitch.midi for note in event.chord.notes))


def _lead_voice(passage: Passage) -> list[Event]:
    """The first voice of each bar, without grace notes."""
    line = []
    for _, group in groupby(
        (event for event in passage.events if not event.chord.grace), lambda event: event.bar_index
    ):
        events = list(group)
        voice = min(event.chord.voice for event in events)
        line += [event for event in events if event.chord.voice == voice or passage.selection.line]
    return line


def _value_and_tie(chord: Chord) -> str:
    return "grace note" if chord.grace else rhythm_name(chord) + " (tied on)" * any(note.tie for note in chord.notes)
