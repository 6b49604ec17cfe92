"""Intervals between the notes of a score, its leaps and its stretches."""

from collections import Counter
from dataclasses import replace
from itertools import pairwise
from typing import Annotated

from museagent.agent.answer import Answer, CannotAnswer, WrongTool
from museagent.agent.matching import Text
from museagent.agent.passage import Event, Passage, select
from museagent.agent.phrasing import bars_label, counted, listed, ordinal
from museagent.agent.spans import interval_answer
from museagent.agent.tool import Slot, tool
from museagent.agent.tools.notes import by_staff, pitches_of, strikes
from museagent.agent.tools.slots import Position, Positions, flag, pick
from museagent.score import Pitch
from museagent.theory.intervals import Interval


@tool(
    "What is the interval between the first two notes of bar 3?",
    "What interval do the first and second notes of the melody form?",
    "What is the interval from the second note to the last note in bar 5?",
    "How many semitones apart are the last two notes of the right hand?",
    "What is the opening interval?",
    "Two notes are played together at the start of bar 4. What is the interval?",
    "What interval do the two notes that sound together in bar 2 make?",
    "What melodic interval does the piece start with?",
    "What are the intervals in bar 2?",
    "What is the interval between the two hands on beat 1 of bar 4?",
    "What harmonic interval does the left hand play in bar 6?",
    "What is the interval between the top and bottom notes of the first chord?",
    "What is the interval between the last note of bar 1 and the first note of bar 2?",
    "Is the interval between the first two notes a perfect fourth?",
    "Are the first two notes of bar 7 a third apart?",
    "Does the melody begin with a leap of an octave?",
    "By what interval does the melody move at the start of bar 2?",
    "What is the distance between the two left hand notes in bar 10?",
    "What interval separates the two notes of bar 3?",
    "How big is the jump between the first two notes?",
    "What is the first melodic interval in the right hand?",
    "How many semitones does the melody rise from the first note to the second?",
    "Is the first interval a step or a leap?",
    about=r"intervals?|how far apart",
)
def interval_in_score(
    passage: Passage,
    positions: Positions = None,
    harmonic: Annotated[
        bool,
        Slot(
            "Between notes that sound together.",
            lambda q: (
                q.has("harmony", "chord", "simultaneous")
                or q.says("holds?|held|holding|drone")
                or q.says("hands|outer")
                or len(q.values("hand", "part")) > 1
                or None
            ),
        ),
    ] = False,
    melodic: Annotated[
        bool, Slot("", lambda q: q.says(r"melod\w+|mov\w+|leap\w*|jump\w*|step\w*|ris\w+|fall\w*"))
    ] = False,
) -> Answer:
    """The interval between two notes of a line (its top notes), or across notes that sound together."""
    line = by_staff(passage)[0]
    doubled = not positions and not passage.all_bars and all(len(pitches_of(group)) == 2 for group in strikes(line))
    if positions in ([1], [-1]) and len(passage.staves) == 1 and not melodic and (struck := strikes(line)):
        doubled = len(pitches_of(struck[-(positions == [-1])])) == 2
    if harmonic or doubled or passage.scope.beat is not None or len(strikes(line)) == 1:
        stacks = [group for group in strikes(passage) if len(pitches_of(group)) > 1]
        if not stacks:
            raise CannotAnswer(f"No two notes start together in {passage.label}.")
        group = pick(stacks, (positions or [1])[0], "chord", passage.label)
        low, *_, high = pitches_of(group)
        return _interval(passage, low, high, [group], f"sounding together in {passage.label}")
    if not positions:
        if passage.all_bars and len(strikes(line)) > 16:
            raise WrongTool("Say which two notes, as in “the first two notes of bar 3”.")
        if len(strikes(line)) != 2:
            steps = [Interval.between(a, b) for a, b in pairwise(_top(group) for group in strikes(line))]
            return Answer(
                f"From note to note in {line.label}: {listed(steps, last=', ')}.",
                tuple(map(str, steps)),
                line.evidence(),
            )
    first, second = _pair(positions or [1, 2])
    numbers = sorted({passage.score.bars[index].number for index in line.bar_indices})
    ends = [line, line]
    if len(passage.scope.bars) == 2 and len(numbers) == 2 and positions and len(positions) == 2:
        ends = [line.narrowed(i for i in line.bar_indices if passage.score.bars[i].number == n) for n in numbers]
    groups = [pick(_struck(end), n, "note", end.label) for end, n in zip(ends, (first, second), strict=True)]
    return _interval(
        line,
        _top(groups[0]),
        _top(groups[1]),
        groups,
        f"the {ordinal(first)} and {ordinal(second)} notes of {line.label}",
    )


@tool(
    "What is the largest leap in the melody?",
    "What is the biggest jump in the left hand?",
    "What is the widest melodic interval in bar 4?",
    "What is the largest interval between consecutive notes?",
    "Where is the biggest leap?",
    "What is the smallest interval in bar 3?",
    "How many semitones is the largest leap?",
    "Is the largest leap an octave?",
    "Are there any leaps larger than an octave?",
    about=r"(?:largest|biggest|widest) (?:\w+ )?(?:leap|jump|skip|interval)",
)
def largest_leap(
    passage: Passage,
    locate: Annotated[bool, flag("The bar is what is wanted.", "where")] = False,
    smallest: Annotated[bool, flag("The narrowest instead.", "smallest")] = False,
) -> Answer:
    """The widest step from one note to the next, along the top of each staff."""
    leaps = [(single, a, b) for single in by_staff(passage) for a, b in pairwise(strikes(single))]
    if not leaps:
        raise CannotAnswer(f"There are not two notes in a row in {passage.label}.")
    leaps = [leap for leap in leaps if _top(leap[1]) != _top(leap[2])] or leaps
    single, a, b = (min if smallest else max)(leaps, key=lambda leap: abs(_top(leap[1]).midi - _top(leap[2]).midi))
    number = passage.score.bars[b[0].bar_index].number
    answer = _interval(
        single,
        _top(a),
        _top(b),
        [a, b],
        f"the {'smallest step' if smallest else 'largest leap'} in {single.label}, in bar {number}",
    )
    return Answer(answer.text, number, answer.evidence) if locate else answer


@tool(
    "What is the widest stretch for one hand?",
    "What is the biggest chord span in the left hand?",
    "How far do I have to reach?",
    "Where is the largest stretch?",
    "What is the widest chord?",
    "Do I need to stretch more than an octave?",
    "Do I have to reach a tenth?",
    about=r"stretch\w*|my hand ?span|small hands",
)
def widest_stretch(passage: Passage) -> Answer:
    """The widest span of notes that start together on one staff."""
    stacks = [(single, g) for single in by_staff(passage) for g in strikes(single) if len(pitches_of(g)) > 1]
    if not stacks:
        return Answer(
            f"No staff has two notes at once in {passage.label}.", (), passage.evidence(passage.bar_indices[:1])
        )
    single, group = max(stacks, key=lambda stack: pitches_of(stack[1])[-1].midi - pitches_of(stack[1])[0].midi)
    low, *_, high = pitches_of(group)
    where = bars_label([passage.score.bars[group[0].bar_index].number])
    return _interval(single, low, high, [group], f"the widest stretch in {single.label}, in {where}")


@tool(
    "How many notes are in the first chord of bar 2?",
    "How many notes does the last chord have?",
    "What is the largest number of notes in one chord?",
    "What is the maximum number of notes played at once?",
    "How many notes sound at the same time in the biggest chord?",
    "Does the final chord have four notes?",
)
def chord_size(passage: Passage, position: Position = None) -> Answer:
    """How many notes start together in the nth chord, or in the fullest."""
    groups = [group for group in strikes(passage) if len(pitches_of(group)) > 1] or strikes(passage)
    group = (
        pick(groups, position or 1, "chord", passage.label)
        if position or not groups
        else max(groups, key=lambda g: len(pitches_of(g)))
    )
    pitches, number = pitches_of(group), passage.score.bars[group[0].bar_index].number
    which = ordinal(position) if position else "fullest"
    text = (
        f"The {which} chord of {passage.label}, in bar {number}, has {counted(len(pitches), 'note')}: "
        f"{listed(pitches)}."
    )
    return Answer(text, len(pitches), passage.evidence([group[0].bar_index]))


@tool(
    "Does the melody go up or down in bar 3?",
    "In which direction does the right hand move in bar 5?",
    "Is the line ascending or descending in bar 1?",
    "Does the bass rise in bar 7?",
    "Is the melody descending in bar 2?",
    "Is the second note of bar 4 higher or lower than the first?",
    "Is the last note higher than the first note?",
    about=r"how (?:does (?:\w+ ){1,3})?moves?|(?:up|down) by|"
    r"ascend\w*|descend\w*|up or down|ris(?:e|ing) or fall\w*|contour|(?:which|what) direction (?:does|do)",
)
def direction(passage: Passage, positions: Positions = None) -> Answer:
    """Whether a line rises or falls from its first note to its last, or between two others."""
    line = by_staff(passage)[0]
    if len(passage.scope.bars) == 2 and positions:
        raise WrongTool("That compares bars.")
    pair = positions if positions and len(positions) == 2 else None
    if (passage.all_bars or len(strikes(line)) > 24) and not pair:
        raise WrongTool("Name a bar or two.")
    tops = [_top(group) for group in strikes(line)]
    start, end = (pick(tops, n, "note", line.label) for n in (reversed(pair) if pair else (1, -1)))
    words = (
        ("level", "same")
        if start.midi == end.midi
        else ("ascending", "higher")
        if start.midi < end.midi
        else ("descending", "lower")
    )
    if pair:
        relation = "the same as" if words[1] == "same" else f"{words[1]} than"
        text = f"In {line.label}, the {ordinal(pair[0])} note, {end}, is {relation} the {ordinal(pair[1])}, {start}."
        return Answer(text, words[1], line.evidence(line.bar_indices[:1] + line.bar_indices[-1:]), words[:1])
    sizes = [abs(b.midi - a.midi) for a, b in pairwise(tops)] or [0]
    kinds = Counter(
        "repeating one note" if not s else "semitones" if s == 1 else "step" if s == 2 else "leaps" for s in sizes
    )
    manner = "step" if kinds["step"] > len(sizes) / 4 else kinds.most_common(1)[0][0]
    way = {"ascending": "up", "descending": "down"}.get(words[0], "")
    text = f"From first note to last, {line.label} is {words[0]}, mostly by {manner}: {listed(tops, last=', ')}."
    names = {"semitones": ("chromatic",), "step": ("scale", "stepwise"), "leaps": ("arpeggio", "broken chord")}
    told = [Text(f"{lead} by {name}") for name in (manner, *names.get(manner, ())) for lead in (way, words[0])]
    return Answer(text, words[0], line.evidence(), (*told[:2], words[1], Text(way), *told[2:]))


def _struck(passage: Passage) -> list[list[Event]]:
    """Without the notes that only prolong the one before."""
    groups = strikes(passage)
    return groups[:1] + [g for g in groups[1:] if not all(note.tied for event in g for note in event.chord.notes)]


def _top(group: list[Event]) -> Pitch:
    return pitches_of(group)[-1]


def _pair(positions: list[int]) -> tuple[int, int]:
    """Two notes; one position alone is the nth interval."""
    first = positions[0]
    return (first, positions[-1]) if len(positions) > 1 else (first, first + 1) if first > 0 else (first - 1, first)


def _interval(passage: Passage, first: Pitch, second: Pitch, groups: list[list[Event]], what: str) -> Answer:
    evidence = passage.cite((event.bar_index, event.chord.staff) for group in groups for event in group)
    return interval_answer(first, second, what, evidence, melodic=len(groups) > 1)


@tool(
    "Do the hands move in contrary motion in bar 3?",
    "What kind of motion is there between the outer parts in bar 5?",
    "Is the motion between the hands parallel or contrary in bar 1?",
    about=r"(?:contrary|parallel|similar|oblique|(?:kind|type|sort) of) motion|(?:same|opposite) directions?",
)
def outer_motion(passage: Passage) -> Answer:
    """How the top and bottom lines mostly move against each other: contrary, parallel, similar or oblique."""
    whole = select(passage.sheet, replace(passage.scope, hand=None, staff=None, part=None, voice=None))
    both = [pitches_of(group) for group in strikes(whole) if len({event.chord.staff for event in group}) > 1]
    moves = [(b[-1].diatonic - a[-1].diatonic, b[0].diatonic - a[0].diatonic) for a, b in pairwise(both)]
    kinds = Counter(
        "contrary" if top * bass < 0 else "oblique" if not top * bass else "parallel" if top == bass else "similar"
        for top, bass in moves
        if top or bass
    )
    if not kinds:
        raise CannotAnswer(f"The top and bottom lines do not move together in {whole.label}.")
    main, times = kinds.most_common(1)[0]
    text = f"In {whole.label} the outer lines move mostly in {main} motion ({times} of {kinds.total()} moves)."
    way = {"contrary": "opposite directions", "parallel": "same direction", "similar": "same direction"}.get(main)
    return Answer(text, Text(main), whole.evidence(whole.bar_indices[:8]), (way and Text(way),), estimate=True)
