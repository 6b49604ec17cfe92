"""One bar beside another."""

from collections import Counter
from dataclasses import replace
from typing import Annotated, Literal

from museagent.agent.answer import Answer, WrongTool
from museagent.agent.matching import Text
from museagent.agent.passage import Passage, select
from museagent.agent.phrasing import bars_label, counted, listed, sentence
from museagent.agent.question import Question
from museagent.agent.staves import staff_label
from museagent.agent.tool import Slot, tool
from museagent.agent.tools.figures import MOSTLY
from museagent.agent.tools.motion import outer_motion
from museagent.agent.tools.notes import by_staff, pitches_of, strikes
from museagent.agent.tools.recurring import two_sides
from museagent.agent.tools.slots import Positions, flag, pick
from museagent.score.lookup import hand_staves
from museagent.theory.intervals import Interval, number_name


def _measure(question: Question) -> str:
    if question.has("long", "longer", "shorter") or question.says("(?:more|fewer|many|of) (?:bars|measures)"):
        return "bars"
    if question.has("more", "fewer", "most", "least"):
        return "notes"
    return (
        "nth"
        if question.values("ordinal", "edge")
        else question.first_of("highest", "lowest") or ("lowest" if question.has("lower") else "highest")
    )


@tool(
    "Which has more notes, bar 2 or bar 3?",
    "Does bar 6 have more notes than bar 7?",
    "Are there fewer notes in bar 1 than in bar 5?",
    "Is the highest note of bar 3 higher than the highest note of bar 4?",
    "Which is longer, bars 1-8 or bars 9-20?",
    "Are bars 1-8 and bars 9-16 the same length?",
    "Which bar goes higher, bar 5 or bar 9?",
    "Does the left hand go lower in bar 2 than in bar 8?",
    "Which is higher, the first note of bar 6 or the first note of bar 7?",
    "Is the last note of bar 1 lower than the first note of bar 2?",
)
def rank_bars(
    passage: Passage,
    by: Annotated[Literal["notes", "bars", "highest", "lowest", "nth"], Slot("What to compare.", _measure)] = "notes",
    positions: Positions = None,
    lesser: Annotated[bool, flag("Ask for the lower or the fewer.", "lower", "fewer", "least", "shorter")] = False,
    by_interval: Annotated[bool, Slot("", lambda q: bool(q.values("interval")))] = False,
    same: Annotated[bool, flag("", "same")] = False,
    polar: Annotated[bool, Slot("", lambda question: question.is_polar and not question.says("or"))] = False,
) -> Answer:
    """Which of two bars has more notes or the higher note, or which of two stretches is longer."""
    if len(passage.scope.bars) != 2 or by_interval:
        raise WrongTool("Name two bars.")
    sides = two_sides(passage)
    sizes, told = [], []
    for side, position in zip(sides, (positions or [1]) * 2, strict=False):
        if by == "bars":
            sizes.append(len({side.score.bars[index].number for index in side.bar_indices} - {0}))
            told.append(f"{counted(sizes[-1], 'bar')} in {side.label}")
            continue
        if by == "notes":
            sizes.append(sum(len(event.chord.notes) for group in strikes(side) for event in group))
            told.append(f"{counted(sizes[-1], 'note')} in {side.label}")
            continue
        events = pick(strikes(by_staff(side)[0]), position, "note", side.label) if by == "nth" else side.events
        pitch = pick(pitches_of(events), 1 if by == "lowest" else -1, "note", side.label)
        sizes.append(pitch.midi)
        told.append(f"{pitch} in {side.label}")
    evidence = sides[0].evidence() + sides[1].evidence()
    if sizes[0] == sizes[1]:
        return Answer(f"They are the same: {listed(told)}.", same if polar else "the same", evidence)
    winner = (sizes[1] > sizes[0]) != lesser
    number = passage.score.bars[sides[winner].bar_indices[0]].number
    relation = (("higher", "lower"), ("more", "fewer"))[by in ("notes", "bars")][lesser]
    text = sentence(f"{told[winner]} {'are' if by in ('notes', 'bars') else 'is'} {relation} than {told[not winner]}")
    return Answer(text, not (winner or same) if polar else number, evidence)


@tool(
    "Do both hands play in bar 1?",
    "Does the left hand play in bar 5?",
    "Does the left hand play anything in the first bar?",
    "Which instruments are playing in bar 12?",
    "Which hand plays in bar 3?",
    "Who is silent in bar 2?",
    "Is the singer singing in bar 4?",
)
def who_plays(
    passage: Passage,
    silent: Annotated[bool, Slot("Ask who does not.", lambda q: q.says("silent|tacet") or None)] = False,
) -> Answer:
    """Which hands or parts have notes in some bars."""
    if passage.all_bars:
        raise WrongTool("Name a bar.")
    sounding = {event.chord.staff for event in passage.events if event.chord.notes}
    playing, resting = (
        [staff_label(passage.score, s) for s in passage.staves if (s in sounding) is state] for state in (True, False)
    )
    told = [f"{what} for {listed(names)}" for what, names in (("notes", playing), ("only rests", resting)) if names]
    text = (
        f"In {bars_label(passage.score.bars[i].number for i in passage.bar_indices)} there are {', and '.join(told)}."
    )
    wanted, others = (resting, playing) if silent else (playing, resting)
    return Answer(
        text, not others, passage.evidence(), (frozenset(wanted), *["both hands"] * (len(wanted) == 2 and not others))
    )


def _apart(question: Question) -> int | None:
    """As in "in tenths"."""
    sizes = (term.value for term in question.terms if term.kind == "ordinal" and term.text.endswith("s"))
    return next(sizes, None) if question.is_polar else None


@tool(
    "Are the hands in unison in bar 3?",
    "Do the two hands play in octaves in bar 8?",
    "Does the piano double the voice in bar 6?",
    "Do both hands play the same notes in bar 1?",
    "Does the left hand double the right hand?",
    "Do both hands have the same rhythm in bar 5?",
    "Is the rhythm of the left hand the same as that of the right hand in bar 2?",
)
def doubling(
    passage: Passage,
    rhythm: Annotated[bool, flag("Compare only rhythms.", "rhythm")] = False,
    of_hands: Annotated[
        bool, Slot("Not the top two staves.", lambda q: bool(q.values("hand")) or q.has("hand"))
    ] = False,
    apart: Annotated[int | None, Slot("", _apart, frozenset({"ordinal"}))] = None,
    polar: Annotated[bool, Slot("", lambda question: question.is_polar)] = True,
) -> Answer:
    """Whether two hands or parts have the same notes or rhythm, or move in octaves, thirds or sixths."""
    whole = select(passage.sheet, replace(passage.scope, hand=None, staff=None, part=None, voice=None))
    staves = list(hand_staves(whole.score).values()) if of_hands else list(whole.staves[:2])
    if len(staves) < 2 or len(passage.scope.bars) > 1:
        raise WrongTool("That needs two staves, and one stretch of bars.")
    upper, lower = (
        {
            (event.bar_index, event.chord.onset, event.chord.duration if rhythm else note.pitch.name)
            for event in whole.events
            for note in event.chord.notes
            if event.chord.staff == staff and not event.chord.grace
        }
        for staff in staves
    )
    same = bool(upper) and (upper == lower if of_hands or rhythm else upper <= lower)
    names = listed(staff_label(whole.score, staff) for staff in staves)
    text = f"In {whole.label}, {names} have {'the same' if same else 'different'} {'rhythms' if rhythm else 'notes'}"
    tops = [[pitches_of([e for e in group if e.chord.staff == s])[-1:] for s in staves] for group in strikes(whole)]
    gaps = Counter(Interval.between(b[0], a[0]).number for a, b in tops if a and b)
    number, times = gaps.most_common(1)[0] if gaps else (0, 0)
    ways = []
    if times > 1 and times >= MOSTLY * len(tops) and not rhythm:
        simple = 8 if number % 7 == 1 < number else number % 7 or 7
        ways = [f"in {number_name(size)}s" if size > 1 else "in unison" for size in dict.fromkeys((simple, number))]
        text += f", {ways[0]}" + f" ({ways[-1]})" * (len(ways) > 1)
    evidence = whole.evidence(whole.bar_indices[:8])
    if apart:
        return Answer(f"{text}.", bool(ways) and (number - apart) % 7 == 0, evidence)
    if not (polar or ways or same or rhythm):
        return outer_motion(whole)
    return Answer(f"{text}.", same if polar else Text((ways or ["the same"])[0]), evidence, tuple(map(Text, ways[1:])))
