"""The highest, lowest and commonest notes, and the range."""

from collections import Counter
from typing import Annotated, Literal

from museagent.agent.answer import Answer, CannotAnswer, WrongTool
from museagent.agent.occurrences import Occurrence, note_occurrences
from museagent.agent.passage import Passage
from museagent.agent.phrasing import bars_label, counted, listed, ordinal
from museagent.agent.spans import interval_name
from museagent.agent.staves import staff_label
from museagent.agent.tool import Slot, tool
from museagent.agent.tools.notes import strikes
from museagent.agent.tools.slots import Position, flag, pick, word_of
from museagent.score import Pitch
from museagent.theory.intervals import Interval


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
    about=r"highest|lowest|top note|bottom note|how (?:high|low)",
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
    both: Annotated[bool, Slot("", lambda q: q.has("highest") and q.has("lowest") and q.says("and"))] = False,
) -> Answer:
    """The highest or lowest note, and where it is."""
    if both and not position:
        return pitch_range(passage)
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
    text += f", in {hand}" * (len(passage.staves) > 1 and len({item.staff for item in found}) == 1)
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
    about=r"range|compass|ambitus|tessitura|span",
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
    about=r"(?:note|pitch|letter)(?: \w+){0,6} (?:most|least) (?:often|frequently)|(?:most|least) (?:common|"
    r"frequent|used) (?:note|pitch|letter)(?! value| length)",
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
    runners_up = tuple(
        name for name, _ in Counter(_pitch(item).name for item in found).most_common()[:: -1 if rarest else 1]
    )
    return Answer(text, values[not letters], evidence, () if letters else (values[0],), near=runners_up)


def _pitch(item: Occurrence) -> Pitch:
    assert item.note
    return item.note.pitch


def _sounding(passage: Passage) -> list[Occurrence]:
    if not (found := note_occurrences(passage)):
        raise CannotAnswer(f"There are no notes in {passage.label}.")
    return found
