"""The notes of some bars, by name."""

from collections.abc import Callable
from dataclasses import replace
from itertools import groupby
from typing import Annotated

from museagent.agent.answer import Answer
from museagent.agent.occurrences import note_occurrences
from museagent.agent.passage import Event, Passage
from museagent.agent.phrasing import listed, ordinal, rhythm_name, sentence
from museagent.agent.staves import staff_label
from museagent.agent.tool import tool
from museagent.agent.tools.slots import Positions, flag, pick
from museagent.score import Chord, Pitch
from museagent.theory.chords import ChordName, name_pitches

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
    about=r"notes?|pitch(?:es)?",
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
    if len(positions) == 1 and (chord := _chord_of(pick(strikes(passage), positions[0], "note", passage.label))):
        text += f" Together they make {chord}."
    evidence = passage.cite((e.bar_index, e.chord.staff) for groups in chosen for group in groups for e in group)
    tops = tuple(pitches_of(group)[-1] for group in chosen[0])
    if len(positions) > 1:
        return Answer(text, sequences[0], evidence, (tops,))
    together = frozenset(pitches_of(pick(strikes(passage), positions[0], "note", passage.label)))
    lead = frozenset(sequences[0])
    value = together if len(staves) > 1 and (positions[0] == 1 or passage.scope.beat) and not lead & together else lead
    return Answer(text, value, evidence, (together, tops, frozenset(p for s in sequences for p in s)))


def _chord_of(events: list[Event]) -> ChordName | None:
    pitches = pitches_of(events)
    chord = name_pitches(pitches) if len({pitch.name for pitch in pitches}) > 2 else None
    return chord and chord.over(chord.root)


def _stack(pitches: list[Pitch]) -> str:
    return str(pitches[0]) if len(pitches) == 1 else f"[{' '.join(map(str, pitches))}]"
