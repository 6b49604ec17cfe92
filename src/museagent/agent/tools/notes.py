"""The notes themselves: their names, extremes and frequency, and the words sung to them."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from itertools import groupby
from typing import Annotated, Literal

from museagent.agent.answer import Answer, CannotAnswer, WrongTool
from museagent.agent.occurrences import Occurrence, note_occurrences
from museagent.agent.passage import Event, Passage
from museagent.agent.phrasing import bars_label, counted, listed, ordinal, rhythm_name, sentence
from museagent.agent.staves import staff_label
from museagent.agent.tool import Slot, tool
from museagent.agent.tools.slots import Position, Positions, flag, pick, word_of
from museagent.score import Chord, Pitch
from museagent.theory.intervals import Interval

MAX_SPELLED_BARS = 16  # in one answer


def strikes(passage: Passage) -> list[list[Event]]:
    """The chords and notes that start together, moment by moment, without rests or grace notes."""
    events = [event for event in passage.events if event.chord.notes and not event.chord.grace]
    if passage.scope.beat is not None:
        return [list(group) for _, group in groupby(events, lambda event: event.bar_index)]
    return [list(group) for _, group in groupby(events, lambda event: (event.bar_index, event.chord.onset))]


def pitches_of(events: list[Event]) -> list[Pitch]:
    return sorted({note.pitch for event in events for note in event.chord.notes}, key=lambda pitch: pitch.midi)


def by_staff(passage: Passage) -> list[Passage]:
    """The passage once for each of its staves that has notes."""
    if len(passage.staves) == 1 or passage.selection.voice:
        return [passage]
    labels = {staff: staff_label(passage.score, staff) for staff in passage.staves}
    singles = [replace(passage, selection=replace(passage.selection, staves=(s,), label=labels[s])) for s in labels]
    return [single for single in singles if strikes(single)] or singles[:1]


@tool(
    "What are the notes in bar 6?",
    "What does the left hand play in bar 3?",
    "Which pitches are in the right hand of bar 1?",
    "List the notes of bars 1 to 4.",
    "Read me bar 5.",
    "Spell out the left hand part of bar 9.",
    "What notes are in the pickup?",
    "The left hand begins bar 3 on E3.",
    "What is in bar 9?",
    "What happens in the left hand in bar 2?",
    "How does the melody go in bar 1?",
    "What is the sequence of pitches in the treble clef in bar 2?",
    "Give the pitch and duration of every note in bar 3.",
    "What are the notes and their values in bar 7?",
    "List the pitches and durations in bar 2.",
    "Which notes sound together on beat 2 of bar 4?",
    "What is the first note?",
    "What note does the melody start on?",
    "What is the last note in the left hand?",
    "What is the third note of bar 5?",
    "What are the first four notes of the right hand?",
    "Which notes make up the final chord?",
    "What notes are in the first chord of bar 8?",
    "What is the first thing the left hand plays?",
    "Is the first note of bar 2 a G?",
    "Does the piece end on C?",
    "Does the melody begin with the note E5?",
    "Are the notes in bar 1 C, E and G?",
    "Does the right hand play C5, D5, E5 in bar 3?",
    "What is the right hand doing on beat 2 of bar 1?",
    "What are the notes of the left hand chord in bar 1?",
    "Which notes is the chord in bar 5 made of?",
    "What note is held in bar 4 in the right hand?",
    "Which note does the right hand start bar 3 with?",
    "What note does bar 2 end on?",
    "What note does the singer sing first?",
    "Which pitch opens the piece?",
    "What is the bass note at the start of bar 3?",
    "What is the final melody note?",
    "Which keys do I press in bar 2?",
    "What is the starting note?",
    "On what note does the voice enter?",
    "Name each note of the melody in bar 4 from left to right.",
    "What is the pitch on the downbeat of bar 7?",
    "Is the last note of the left hand an F2?",
    "The melody ends on the note D.",
    "Does the left hand play an A on beat 2 of bar 5?",
    "Which of these notes appears in bar 4?",
    "Which note is not played in bar 2?",
    "What are the note names in the top staff of bar 8?",
    "Which sequence of notes matches the right hand of bar 1?",
    "What is the melody in bar 3?",
    "What is the bass line in bars 1 to 2?",
    "Which notes are held in the left hand of bar 1?",
    "What is the top staff playing at the beginning?",
    "What note comes first in the left hand?",
    "What pitch does the piece finish on?",
    "Is the opening note middle C?",
    "Which keys go down in the left hand on beat 2 of bar 3?",
    "What should I be playing on beat 1 of bar 7?",
    "What is on beat 3 of bar 2?",
    "I am starting from bar 9. What is my first note?",
    "What does the voice sing in bar 3?",
)
def notes(
    passage: Passage,
    positions: Positions = None,
    with_values: Annotated[bool, flag("Give values too.", "rhythm", "long")] = False,
) -> Answer:
    """The pitches of some bars, in order, or the nth note or chord."""
    if positions or passage.scope.beat is not None:
        return _chosen_notes(passage, positions or [1])
    shown = passage.bar_indices[:MAX_SPELLED_BARS]
    name = _note_and_value if with_values else note_name
    text = spelled_out(passage.narrowed(shown), name)
    text += f" That is the first {len(shown)} of {len(passage.bar_indices)} bars." * (
        len(shown) < len(passage.bar_indices)
    )
    short = passage.narrowed(shown)
    staves = by_staff(short)
    sequences = [tuple(pitch for group in strikes(single) for pitch in pitches_of(group)) for single in staves]
    value = tuple(pitch for sequence in sequences for pitch in sequence)
    tops = tuple(pitches_of(group)[-1] for group in strikes(staves[0]))
    graced = tuple(item.note.pitch for item in note_occurrences(short) if item.note)
    both = tuple(_note_and_value(event.chord) for single in staves for event in single.events)
    also = (both, graced, tops, frozenset(value), *sequences)
    return Answer(text, value, short.evidence(), also if with_values else also[1:])


def spelled_out(passage: Passage, name: Callable[[Chord], str]) -> str:
    """Each bar, staff and voice in turn, with every chord and rest put into words by `name`."""
    score = passage.score
    sentences = []
    for number, events in groupby(passage.events, lambda event: score.bars[event.bar_index].number):
        voices: dict[tuple[int, int], list[Chord]] = {}
        for event in events:
            voice = 0 if passage.selection.line else event.chord.voice
            voices.setdefault((0 if passage.selection.voice else event.chord.staff, voice), []).append(event.chord)
        lines = []
        for staff, keys in groupby(sorted(voices), lambda key: key[0]):
            runs = [", ".join(map(name, voices[key])) for key in keys]
            label = passage.selection.label if len(passage.staves) == 1 or not staff else staff_label(score, staff)
            lines.append(f"{label}{': ' * bool(label)}" + ", and in another voice ".join(runs))
        sentences.append(
            f"Bar {number}{', ' if passage.selection.label or len(passage.staves) > 1 else ': '}"
            + "; ".join(lines)
            + "."
        )
    return " ".join(sentences) or sentence(f"there is nothing in {passage.label}")


@tool(
    "What is the highest note in bar 6?",
    "What is the lowest pitch in the piece?",
    "How high does the right hand go?",
    "How low does the cello go?",
    "What is the top note the singer has to sing?",
    "What is the highest note the melody reaches?",
    "Which is the lowest note played by the left hand in bars 1 to 8?",
    "What is the highest pitch that appears?",
    "What is the bass note in bar 3?",
    "What is the top note of the first chord?",
    "What is the lowest note of the final chord?",
    "In which bar is the highest note?",
    "Where does the lowest note first occur?",
    "Which bar has the highest pitch?",
    "Which hand plays the highest note?",
    "What is the MIDI number of the highest note?",
    "Is the highest note in bar 2 a G5?",
    "Is C2 the lowest note of the piece?",
    "Does the right hand go above C6?",
    "Does the left hand ever play lower than E2?",
    "Are there any notes higher than A5?",
    "What is the highest the left hand gets?",
    "What is the lowest the melody goes?",
    "What is the highest key I press in bar 3?",
    "Highest note?",
    "Which of these notes is the lowest in bar 2?",
    "What is the deepest bass note in the piece?",
    "What is the peak of the melody in bars 1 to 8?",
    "What note is at the bottom of the left hand chord in bar 4?",
    "What is the highest note the voice sings?",
    "The highest note of measure 1 is D5.",
    "What octave is the highest note in?",
    "Does the melody reach as high as A5?",
    "How far down does the bass go?",
    "What is the top note on the last beat of bar 2?",
    "Which note is the highest one in bar 5?",
    "What is the lowest note written for the left hand?",
    "Does anything in bar 6 go higher than A5?",
    "Which bar contains the lowest note of the piece?",
    "What is the lowest sounding pitch in either hand?",
    "Does the left hand go below the staff?",
    "What is the highest note on the page?",
    "Which pitch is the high point of the right hand?",
)
def extreme_note(
    passage: Passage,
    which: Annotated[
        Literal["highest", "lowest"],
        Slot(
            "Which end.", word_of(highest="highest", lowest="lowest", higher="highest", lower="lowest", bass="lowest")
        ),
    ],
    position: Annotated[
        int | None,
        Slot(
            "Only in the nth chord; -1 is the last.",
            lambda q: None if q.has("where") else next(iter(q.values("ordinal", "edge")), None),
            frozenset({"ordinal", "edge"}),
        ),
    ] = None,
    comparing: Annotated[bool, flag("", "higher", "lower")] = False,
    locate: Annotated[bool, flag("The bar is what is wanted.", "where")] = False,
    rank: Annotated[
        int, Slot("2 for the second highest.", lambda q: 2 if q.says("(?:second|2nd)[- ](?:highest|lowest)") else None)
    ] = 1,
) -> Answer:
    """The highest or lowest note, and where it is."""
    if comparing and len(passage.scope.bars) == 2:
        raise WrongTool("That compares bars.")
    found, label = _sounding(passage), passage.label
    if position and rank == 1:
        chords = {event.chord.id for event in pick(strikes(passage), position, "chord", label)}
        found = [item for item in found if item.chord and item.chord.id in chords]
        label = f"the {ordinal(position)} chord of {label}"
    heights = sorted({_pitch(item).midi for item in found}, reverse=which == "highest")
    found = [item for item in found if _pitch(item).midi == pick(heights, rank, "pitch", label)]
    pitch, numbers = _pitch(found[0]), [passage.score.bars[item.bar_index].number for item in found]
    text = f"The {f'{ordinal(rank)} ' * (rank > 1)}{which} note in {label} is {pitch}"
    text += " (a grace note)" * all(item.chord and item.chord.grace for item in found)
    text += f", in {bars_label(numbers)}" * (len({passage.score.bars[i].number for i in passage.bar_indices}) > 1)
    evidence = passage.cite((item.bar_index, item.staff) for item in found)
    hand = staff_label(passage.score, found[0].staff or 1)
    if locate:
        return Answer(f"{text}.", frozenset(numbers), evidence, (numbers[0],))
    return Answer(f"{text}.", pitch, evidence, (hand, pitch.midi))


@tool(
    "What is the range of the piece?",
    "What is the melodic range of voice 1?",
    "What is the singer's range?",
    "What is the pitch range in bar 4?",
    "What are the highest and lowest notes?",
    "What are the lowest and highest pitches the right hand plays?",
    "How many octaves does the piece span?",
    "How many semitones lie between the lowest and the highest note?",
    "What interval does the melody span from its lowest note to its highest?",
    "How wide is the range of the left hand?",
    "What range of notes does it cover?",
    "In which register is bar 19?",
    "Where is the pitch range of measure 9?",
    "Does the melody span more than an octave?",
    "Is the range from C4 to G5?",
    "Does the vocal line stay within two octaves?",
    "From what note to what note does the melody range?",
    "What is the distance between the lowest and highest notes of bar 1?",
    "What is the span of the right hand in semitones?",
    "Does the piece span more than three octaves?",
    "What range do I need to sing this?",
)
def pitch_range(
    passage: Passage, octaves: Annotated[bool, Slot("In octaves.", lambda q: q.says("many octaves") or None)] = False
) -> Answer:
    """The lowest and highest notes, and the interval between them."""
    found = _sounding(passage)
    low, high = (end(found, key=lambda item: _pitch(item).midi) for end in (min, max))
    span = Interval.between(_pitch(low), _pitch(high))
    middle = sorted(_pitch(item).midi for item in found)[len(found) // 2]
    register = "low" if middle < 53 else "high" if middle > 72 else "middle"
    text = (
        f"The range of {passage.label} is {low.name} to {high.name}: {interval_name(span)}, or "
        f"{counted(span.semitones, 'semitone')}."
    )
    text += f" It lies mostly in the {register} register."
    size = span.semitones // 12 if octaves else span.semitones
    also = (str(span), size, f"{register} register")
    value = size if octaves else (_pitch(low), _pitch(high))
    return Answer(text, value, passage.cite((item.bar_index, item.staff) for item in (low, high)), also)


def interval_name(interval: Interval) -> str:
    """With its article, and a wide one in octaves: "2 octaves and a major third"."""
    octaves, steps = divmod(interval.steps, 7)
    if interval.steps > 9 and not steps and interval.quality == "perfect":
        return f"{octaves} octaves"
    name = str(interval.simple if interval.steps > 9 and steps else interval)
    name = f"{'an' if name[0] in 'aeiou' else 'a'} {name}"
    return (
        f"{'an octave' if octaves == 1 else f'{octaves} octaves'} and {name}" if interval.steps > 9 and steps else name
    )


@tool(
    "Which note appears most often?",
    "What is the most common pitch in the right hand?",
    "In voice 3, which pitch class appears most frequently as a sounding note?",
    "Which note is played the most in bar 4?",
    "What is the most repeated note?",
    "Which pitch is used least?",
    "What is the second most frequent note?",
    "Is G the most common note?",
    "Which letter name turns up most in the left hand?",
    "What is the most used note in bars 1 to 8?",
    "Which pitch occurs the greatest number of times?",
    "Which note does the melody return to most often?",
    "How many times does the most common note occur?",
)
def commonest_pitch(
    passage: Passage,
    rarest: Annotated[bool, flag("The rarest instead.", "least")] = False,
    letters: Annotated[
        bool,
        Slot("Ignore octaves.", lambda q: q.says("class|name|letter|regardless|ignoring octaves?|any octave") or None),
    ] = False,
    position: Position = None,
) -> Answer:
    """The commonest pitch and the commonest note name, without grace notes."""
    found = [item for item in _sounding(passage) if item.chord and not item.chord.grace] or _sounding(passage)

    def leaders(names: list[str]) -> tuple[list[str], int]:
        counts = Counter(names)
        top = pick(sorted(set(counts.values()), reverse=not rarest), max(position or 1, 1), "rank", passage.label)
        return [name for name, count in counts.items() if count == top], top

    names, times = leaders([_pitch(item).name for item in found])
    pitches, pitch_times = leaders([item.name for item in found])
    rank = f"{ordinal(position or 1)} " * ((position or 1) > 1) + ("rarest" if rarest else "commonest")
    by_name = f"the {rank} note name, in any octave, is {listed(names)} ({counted(times, 'time')})"
    by_pitch = f"the {rank} pitch is {listed(pitches)} ({counted(pitch_times, 'time')})"
    text = f"In {passage.label}, " + (by_name if letters else f"{by_pitch}; {by_name}") + "."
    evidence = passage.cite(
        (i.bar_index, i.staff) for i in found if (_pitch(i).name in names if letters else i.name in pitches)
    )
    values = (frozenset(names), frozenset(pitches))
    return Answer(text, values[not letters], evidence, () if letters else (values[0],))


def _pitch(item: Occurrence) -> Pitch:
    assert item.note
    return item.note.pitch


def _sounding(passage: Passage) -> list[Occurrence]:
    if not (found := note_occurrences(passage)):
        raise CannotAnswer(f"There are no notes in {passage.label}.")
    return found


def note_name(chord: Chord) -> str:
    names = [str(note.pitch) for note in sorted(chord.notes, key=lambda note: note.pitch.midi)]
    name = "rest" if not names else names[0] if len(names) == 1 else f"[{' '.join(names)}]"
    return name + " (grace note)" * bool(chord.grace) + " (tied over)" * any(note.tied for note in chord.notes)


def _note_and_value(chord: Chord) -> str:
    return rhythm_name(chord) if chord.is_rest else note_name(chord) + f" {rhythm_name(chord)}" * (not chord.grace)


def _chosen_notes(passage: Passage, positions: list[int]) -> Answer:
    """The nth notes of each staff; where only the whole has a first or a last, that too."""
    if not strikes(passage):
        return Answer(f"There are only rests in {passage.label}.", (), passage.evidence(), ("rest",))
    staves = [single for single in by_staff(passage) if len(strikes(single)) >= max(map(abs, positions))] or [passage]
    chosen = [[pick(strikes(single), n, "note", single.label) for n in positions] for single in staves]
    sequences = [tuple(pitch for group in groups for pitch in pitches_of(group)) for groups in chosen]
    told = [", ".join(_stack(pitches_of(group)) for group in groups) for groups in chosen]
    if len(staves) > 1:
        told = [f"{names} in {single.selection.label}" for names, single in zip(told, staves, strict=True)]
    which = f"{listed(map(ordinal, positions))} " * (passage.scope.beat is None)
    text = (
        f"In {passage.label}, the {which}note{'s are' if len(positions) > 1 or len(sequences[0]) > 1 else ' is'} "
        f"{listed(told)}."
    )
    evidence = passage.cite((e.bar_index, e.chord.staff) for groups in chosen for group in groups for e in group)
    tops = tuple(pitches_of(group)[-1] for group in chosen[0])
    if len(positions) > 1:
        return Answer(text, sequences[0], evidence, (tops,))
    together = frozenset(pitches_of(pick(strikes(passage), positions[0], "note", passage.label)))
    lead = frozenset(sequences[0])
    value = together if len(staves) > 1 and (positions[0] == 1 or passage.scope.beat) and not lead & together else lead
    return Answer(text, value, evidence, (together, tops, frozenset(p for s in sequences for p in s)))


def _stack(pitches: list[Pitch]) -> str:
    return str(pitches[0]) if len(pitches) == 1 else f"[{' '.join(map(str, pitches))}]"
