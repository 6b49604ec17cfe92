"""What can be heard in a recording: its length, notes, pauses and loudness."""

import re
from itertools import pairwise
from statistics import mean
from typing import Annotated, Literal

from museagent.agent.answer import Answer, CannotAnswer, Evidence, WrongTool
from museagent.agent.phrasing import bars_label, counted, listed, ordinal, sentence
from museagent.agent.question import Question
from museagent.agent.recording import Recording
from museagent.agent.tool import Slot, tool
from museagent.agent.tools.slots import Position, flag, pick
from museagent.score import Pitch, PlayedNote
from museagent.score.pitch import SEMITONES, STEPS

AUDIBLE_VELOCITY = 3  # the least difference of mean MIDI velocity that is called louder or softer
_STANDS_OUT = (
    r"drown(?:s|ing)?|heav\w+|overpower\w*|overwhelm\w*|dominat\w+|cover(?:s|ing)?|(?:sing|stand|br\w+)\w* out"
)
_TOGETHER = 0.05  # seconds between the notes of one chord


def _fact(question: Question) -> str | None:
    if question.has("wrong", "missing", "extra", "correct"):
        return None
    if question.has("range") or (question.has("highest") and question.has("lowest")):
        return "range"
    if question.has("highest", "lowest"):
        return question.first_of("highest", "lowest")
    if question.says(r"pedal\w*"):
        return "pedal"
    if question.has("count") and question.says("notes|keys|key ?strokes|key ?presses"):
        return "count"
    if question.has("long", "longer", "shorter", "seconds", "rhythm") or question.says("time|timing"):
        return None if question.has("note", "chord") else "length"
    if question.values("ordinal", "edge"):
        return "note"
    return "notes" if question.values("bars") and not question.is_polar else None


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
    fact: Annotated[
        Literal["length", "count", "highest", "lowest", "range", "note", "notes", "pedal"], Slot("Which.", _fact)
    ],
    position: Position = None,
    in_minutes: Annotated[
        bool,
        Slot(
            "",
            lambda q: (
                q.says("minutes" if q.is_polar else "(?:many|in|nearest) minutes?")
                and not (
                    q.says("seconds") or any(unit in choice for choice in q.choices for unit in ("min", "sec", ":"))
                )
            ),
        ),
    ] = False,
    whole: Annotated[bool, Slot("", lambda q: q.says("nearest"))] = False,
    count: Annotated[bool, flag("", "count")] = False,
) -> Answer:
    """A recording's length, number of notes, range, highest, lowest or nth note, or pedalling. It needs no score."""
    notes = notes_heard(recording)
    label = recording.label if recording.scope.bars or recording.scope.hand else "the recording"
    evidence = (Evidence(str(recording.paths[0]), None, None),)
    if fact == "length":
        seconds = seconds_of(notes)
        text = f"The playing in {label} lasts {seconds:.1f} seconds" + f" ({seconds / 60:.1f} minutes)" * (seconds > 60)
        minutes = round(seconds / 60, None if whole else 1)
        return Answer(f"{text}.", minutes if in_minutes else round(seconds), evidence, nearest=True)
    if fact == "count":
        return Answer(f"I hear {counted(len(notes), 'note')} in {label}.", len(notes), evidence, nearest=True)
    if fact == "pedal":
        pedals = recording.performance.pedals
        text = (
            f"The pedal goes down {counted(len(pedals), 'time')}."
            if pedals
            else "I find no pedalling, though not every recording shows it."
        )
        return Answer(text, len(pedals) if count else bool(pedals), evidence)
    low, high = (end(notes, key=lambda note: note.pitch) for end in (min, max))
    if fact == "range":
        ends = _spellings(low.pitch)[0], _spellings(high.pitch)[0]
        return Answer(f"The notes in {label} run from {ends[0]} to {ends[1]}.", ends, evidence)
    groups = struck_together(notes)
    if fact == "notes":
        played = [[str(_spellings(note.pitch)[0]) for note in group] for group in groups]
        told = listed((names[0] if len(names) == 1 else f"[{' '.join(names)}]" for names in played), last=", ")
        return Answer(f"In {label} I hear {told}.", tuple(name for names in played for name in names), evidence)
    group = pick(groups, position or 1, "note", label) if fact == "note" else [high if fact == "highest" else low]
    names = [_spellings(note.pitch) for note in group]
    told = listed(" or ".join(map(str, spellings)) for spellings in names)
    text = f"The {ordinal(position or 1) if fact == 'note' else fact} note{'s' * (len(group) > 1)} in {label}"
    text += f" {'are' if len(group) > 1 else 'is'} {told}, at {group[0].onset:.1f} s."
    values = [
        frozenset(spellings[side] for spellings in names) if len(group) > 1 else names[0][side] for side in (0, -1)
    ]
    return Answer(text, values[0], evidence, (values[1],))


def notes_heard(recording: Recording) -> tuple[PlayedNote, ...]:
    """Those of the bars and the hand that were asked about. Without either, no score is needed."""
    notes, scope = recording.performance.notes, recording.scope
    if scope.bars or scope.hand:
        indices = {bar.bar_index for bar in recording.attempts()}
        graded = (n for n in recording.grading.notes if n.bar_index in indices and scope.hand in (None, n.hand))
        onsets = {(n.onset, n.pitch) for n in graded}
        notes = tuple(n for n in notes if any(abs(n.onset - at) < 0.01 and n.pitch == pitch for at, pitch in onsets))
    if not notes:
        raise CannotAnswer("I hear no notes there.")
    return notes


def seconds_of(notes: tuple[PlayedNote, ...]) -> float:
    return max(note.offset for note in notes) - notes[0].onset


def struck_together(notes: tuple[PlayedNote, ...]) -> list[list[PlayedNote]]:
    """The chords and single notes, each from the bottom."""
    groups: list[list[PlayedNote]] = []
    for note in notes:
        if not groups or note.onset - groups[-1][-1].onset > _TOGETHER:
            groups.append([])
        groups[-1].append(note)
    return [sorted(group, key=lambda note: note.pitch) for group in groups]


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
    softer = question.says(r"soft\w*|quiet\w*|weak\w*|light\w*|gentl\w+|dim\w*|decresc\w*|drowned|covered|fad\w+|die")
    louder = question.says(rf"loud\w*|strong\w*|cresc\w*|buil[dt]\w*|{_STANDS_OUT}")
    return None if softer == louder else "softer" if softer else "louder"


def _hands(question: Question) -> str | None:
    """The hand that is named first, where it is held against the other. The tune counts as the right hand's."""
    found = re.search(r"(?i)\b(?:(left|lh|bass|accompaniment)|right|rh|melody|tune)\b", question.text)
    against = rf"{_STANDS_OUT}|drowned|covered|too|than|or (?:the |my )?(?:left|right|bass|accompaniment|melody|tune)"
    if found and (len(set(question.values("hand"))) == 2 or question.says(against)):
        return None if len(question.values("bars")) == 2 else "left" if found[1] else "right"
    return "either" if question.says(r"which hand|balance\w*|hands") else None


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
    of_repeat: Annotated[bool, Slot("A repeat against the first time.", lambda q: q.on_the_repeat)] = False,
    at_an_end: Annotated[bool, Slot("", lambda q: bool(q.values("edge")))] = True,
    grows: Annotated[bool, Slot("", lambda q: q.says(r"cresc\w*|dim\w*|decresc\w*|g[eo]t|grow|grew|fad\w+"))] = False,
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
    elif of_repeat:
        again = [note for note in notes if (note.attempt or 1) > 1]
        indices = {note.bar_index for note in again}
        sides = {"the repeat": again, "the first time": [n for n in notes if n.attempt == 1 and n.bar_index in indices]}
    elif len(notes) < 0.7 * len(every) and not grows:
        sides = {recording.label: notes, "the rest": [note for note in every if note not in notes]}
    elif not (grows or at_an_end):
        raise WrongTool("Say what to compare.")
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
    text += f" So {winner} is the {side}." * bool(side and winner != first and way != "the same")
    hand = frozenset([winner.split()[1]]) if hands else None
    return Answer(text, winner if side else way, evidence, (way,) if side else (winner,), sides=hand)
