"""What can be heard in a recording: its length, notes, pauses and loudness."""

from itertools import pairwise
from statistics import mean
from typing import Annotated, Literal

from museagent.agent.answer import Answer, CannotAnswer, Evidence, WrongTool
from museagent.agent.phrasing import bars_label, counted, sentence
from museagent.agent.question import Question
from museagent.agent.recording import Recording
from museagent.agent.tool import Slot, tool
from museagent.agent.tools.slots import Position, flag
from museagent.score import Pitch
from museagent.score.pitch import SEMITONES, STEPS

AUDIBLE_VELOCITY = 3  # the least difference of mean MIDI velocity that is called louder or softer


def _fact(question: Question) -> str | None:
    if question.has("wrong", "missing", "extra", "correct"):
        return None
    if question.has("highest", "lowest"):
        return question.first_of("highest", "lowest")
    if question.says(r"pedal\w*"):
        return "pedal"
    if question.has("note") and (question.has("count") or question.values("ordinal", "edge")):
        return "count" if question.has("count") else "note"
    return "length" if question.has("long", "longer", "shorter", "seconds", "rhythm") else None


@tool(
    "How long is the recording?",
    "How many seconds does my take last?",
    "What is the duration of the audio?",
    "How many notes did I play?",
    "How many notes are heard in the recording?",
    "What is the highest note I played?",
    "What is the lowest pitch in the recording?",
    "What is the first note in the recording?",
    "What was the last note I played?",
    "Did I use the pedal?",
)
def heard(
    recording: Recording,
    fact: Annotated[Literal["length", "count", "highest", "lowest", "note", "pedal"], Slot("Which fact.", _fact)],
    position: Position = None,
    in_minutes: Annotated[
        bool, Slot("", lambda q: q.says("minutes?") and not q.says("seconds") and not q.choices)
    ] = False,
) -> Answer:
    """A recording's length, number of notes, highest, lowest or nth note, or pedalling. It needs no score."""
    notes = recording.performance.notes
    label = "the recording"
    if recording.scope.bars or recording.scope.hand:
        indices = {bar.bar_index for bar in recording.attempts()}
        onsets = {
            (n.onset, n.pitch)
            for n in recording.grading.notes
            if n.bar_index in indices and recording.scope.hand in (None, n.hand)
        }
        notes = tuple(
            n for n in notes if any(abs(n.onset - onset) < 0.01 and n.pitch == pitch for onset, pitch in onsets)
        )
        label = recording.label
    if not notes:
        raise CannotAnswer(f"I hear no notes in {label}.")
    evidence = (Evidence(str(recording.paths[0]), None, None),)
    if fact == "length":
        seconds = max(note.offset for note in notes) - notes[0].onset
        text = f"The playing in {label} lasts {seconds:.1f} seconds" + f" ({seconds / 60:.1f} minutes)" * (seconds > 60)
        return Answer(f"{text}.", round(seconds / 60, 1) if in_minutes else round(seconds), evidence, nearest=True)
    if fact == "count":
        return Answer(f"I hear {counted(len(notes), 'note')} in {label}.", len(notes), evidence, nearest=True)
    if fact == "pedal":
        pedals = recording.performance.pedals
        text = (
            f"The pedal goes down {counted(len(pedals), 'time')}."
            if pedals
            else "I find no pedalling, though not every recording shows it."
        )
        return Answer(text, bool(pedals), evidence)
    if fact == "note":
        note = notes[-1 if (position or 1) < 0 else min(position or 1, len(notes)) - 1]
    else:
        note = (max if fact == "highest" else min)(notes, key=lambda note: note.pitch)
    names = _spellings(note.pitch)
    which = (
        fact
        if fact != "note"
        else "last"
        if (position or 1) < 0
        else "first"
        if (position or 1) == 1
        else f"number {position}"
    )
    return Answer(
        f"The {which} note in {label} is {' or '.join(map(str, names))}, at {note.onset:.1f} s.",
        names[0],
        evidence,
        names[1:],
    )


def _spellings(midi: int) -> tuple[Pitch, ...]:
    octave, degree = divmod(midi - 12, 12)
    alters = (0,) if degree in SEMITONES else (1, -1)
    return tuple(Pitch(STEPS[SEMITONES.index(degree - alter)], octave, alter) for alter in alters)


@tool("Where did I hesitate?", "Did I pause anywhere?", "Where was my longest pause?", "How many times did I stall?")
def pauses(
    recording: Recording,
    longest: Annotated[bool, flag("Only the longest.", "longest", "largest")] = False,
    count: Annotated[bool, Slot("Count them.", lambda q: q.has("count") and not q.has("seconds"))] = False,
    seconds: Annotated[bool, Slot("", lambda q: q.has("seconds") or q.says("how long"))] = False,
) -> Answer:
    """Where the player hesitates, and for how long."""
    asked = set(recording.passage.bar_indices)
    notes = [n for n in recording.grading.notes if n.status == "matched" and n.bar_index is not None]
    gaps = [(b.onset - a.onset, a, b) for a, b in pairwise(notes) if {a.bar_index, b.bar_index} & asked]
    found = [finding for finding in recording.findings("hesitation") if finding.counts]
    near = [gap for gap in gaps if any(gap[1].onset - 0.1 <= f.time <= gap[2].onset + 0.1 for f in found)]
    if not (near or (longest and gaps)):
        return Answer(f"I hear no hesitation in {recording.label}.", 0 if count else (), recording.evidence([]))
    length, before, after = max(near or gaps, key=lambda gap: gap[0])
    place = f"in bar {after.bar}" if before.bar == after.bar else f"between bars {before.bar} and {after.bar}"
    text = f"I hear {counted(len(found), 'hesitation')}, in {bars_label(f.bar for f in found)}. " * bool(found)
    text += f"The longest wait between two notes is {length:.1f} seconds, {place}."
    numbers = frozenset((before.bar, after.bar) if longest or len(found) == 1 else (f.bar for f in found))
    value = len(found) if count else round(length, 1) if seconds else numbers
    evidence = recording.evidence([f.bar_index for f in found] or [after.bar_index or 0])
    return Answer(text, value, evidence, nearest=seconds)


def _side(question: Question) -> str | None:
    softer, louder = question.says(r"soft\w*|quiet\w*|weak\w*"), question.says(r"loud\w*|strong\w*|drown\w*")
    return None if softer == louder else "softer" if softer else "louder"


def _hands(question: Question) -> str | None:
    named = [hand for hand in question.values("hand") if hand]
    return named[0] if len(set(named)) == 2 else "either" if question.says(r"which hand|balance\w*|hands") else None


@tool(
    "Which hand was louder?",
    "Where did I play loudest?",
    "Was bar 4 softer than bar 1 in my take?",
    "Did I get louder towards the end?",
)
def played_loudness(
    recording: Recording,
    side: Annotated[Literal["louder", "softer"] | None, Slot("Which way.", _side)] = None,
    hands: Annotated[str | None, Slot('To compare the hands: "left", "right" or "either".', _hands)] = None,
    locate: Annotated[bool, flag("Find the bar.", "where", "loudest", "softest")] = False,
    polar: Annotated[bool, Slot("", lambda q: q.is_polar and not q.says("or"))] = False,
) -> Answer:
    """How hard the keys are struck: hand against hand, bar against bar, or the end against the start."""
    every = [note for note in recording.grading.notes if note.bar is not None and note.status in ("matched", "wrong")]
    notes = [note for note in every if note.bar_index in recording.passage.bar_indices]
    if not notes:
        raise CannotAnswer(f"I hear no notes in {recording.label}.")
    sign, ranges = -1 if side == "softer" else 1, recording.scope.bars
    if locate and not hands:
        bars = {bar: sign * mean(n.velocity for n in notes if n.bar == bar) for bar in {n.bar or 0 for n in notes}}
        best = max(bars, key=bars.__getitem__)
        text = f"The {(side or 'louder')[:-1]}st is bar {best}, at a mean MIDI velocity of {abs(bars[best]):.0f}."
        return Answer(text, best, recording.evidence(n.bar_index or 0 for n in notes if n.bar == best), by_bar=bars)
    if hands:
        order = ("left", "right") if hands == "left" else ("right", "left")
        sides = {f"the {hand} hand": [note for note in notes if note.hand == hand] for hand in order}
    elif len(ranges) == 2:
        sides = {
            bars_label(range(r.first, r.last + 1)): [n for n in notes if r.first <= (n.bar or 0) <= r.last]
            for r in ranges
        }
    elif len(notes) < len(every) / 2:
        sides = {recording.label: notes, "the rest": [note for note in every if note not in notes]}
    else:
        sides = {"the end": notes[-len(notes) // 4 :], "the start": notes[: len(notes) // 4]}
    if len(sides) < 2 or not all(sides.values()):
        raise WrongTool("I do not hear both of those.")
    (first, one), (second, other) = ((name, mean(n.velocity for n in own)) for name, own in sides.items())
    word = (
        "about as loud as" if abs(one - other) < AUDIBLE_VELOCITY else "louder than" if one > other else "softer than"
    )
    text = sentence(f"{first} is {word} {second}: a mean MIDI velocity of {one:.0f} against {other:.0f}")
    evidence = recording.evidence(list(dict.fromkeys(n.bar_index or 0 for n in sides[first]))[:8])
    if polar:
        return Answer(text, word.startswith(side or "about"), evidence)
    way = "the same" if word.startswith("about") else word.split()[0]
    winner = first if sign * (one - other) > 0 else second
    return Answer(text, winner if side else way, evidence, (way,) if side else (winner,))
