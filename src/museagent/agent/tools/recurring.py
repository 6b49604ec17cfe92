"""Whether, where and how some music comes again."""

from dataclasses import replace
from typing import Annotated

from museagent.agent.answer import Answer, WrongTool
from museagent.agent.matching import Text
from museagent.agent.passage import Passage, select
from museagent.agent.phrasing import a_or_an, bars_label, listed, rhythm_name, sentence
from museagent.agent.question import Question
from museagent.agent.scope import BarRange
from museagent.agent.staves import staff_label
from museagent.agent.tool import Slot, tool
from museagent.agent.tools.notes import note_name, spelled_out
from museagent.agent.tools.slots import flag
from museagent.score.lookup import Hand
from museagent.theory.repetition import Stroke, find_repetitions, fingerprints, resemblance

ALIKE = 0.7  # the share of notes that two stretches must have in common to be called the same music
_MAX_THEME_BARS = 8  # a longer stretch is where to look, and not what to look for
_OPENING_BARS = 2  # that stand for "the opening", where no bars are named

_RETURNS = r"restat\w+|return\w*|recur\w*|reappear\w*|(?:comes?|brings?|brought) back|echo\w*|again"
_MOVED = r"transpos\w+|sequence|imitat\w+|relat\w+|(?:moved|shifted) (?:up|down)|(?:higher|lower)\W*$"
_MOVED += r"|(?:octave|third|\w+th|tone|step) (?:higher|lower)"


def _strokes(passage: Passage, *, top: bool = False) -> list[Stroke]:
    numbers = list(dict.fromkeys(passage.score.bars[index].number for index in passage.bar_indices))
    found: dict[tuple[int, float, int], list[Stroke]] = {}
    for event in (event for event in passage.events if not event.chord.grace):
        bar = numbers.index(passage.score.bars[event.bar_index].number)
        beat = float(passage.beat_of(event.bar_index, event.chord.onset))
        for note in event.chord.notes:
            stroke = Stroke(bar, beat, float(event.chord.duration), note.pitch)
            found.setdefault((bar, beat, event.chord.staff), []).append(stroke)
    if not top:
        return [stroke for strokes in found.values() for stroke in strokes]
    staff = min((key[2] for key in found), default=0)
    return [max(strokes, key=lambda s: s.pitch.midi) for key, strokes in found.items() if key[2] == staff]


def two_sides(passage: Passage) -> tuple[Passage, Passage]:
    ranges = passage.scope.bars
    if len(ranges) == 1 and ranges[0].first != ranges[0].last:  # "between bars 3 and 7"
        ranges = (replace(ranges[0], last=ranges[0].first), replace(ranges[0], first=ranges[0].last))
    if len(ranges) in (4, 6) and all(bars.first == bars.last for bars in ranges):  # "bars 5 and 6 ... bars 1 and 2"
        half = len(ranges) // 2
        ranges = (replace(ranges[0], last=ranges[half - 1].last), replace(ranges[half], last=ranges[-1].last))
    if len(ranges) != 2:
        raise WrongTool("Name two bars, or two ranges of bars.")
    first, second = (select(passage.sheet, replace(passage.scope, bars=(bars,))) for bars in ranges)
    return first, second


def _how_near(question: Question) -> str:
    if question.has("rhythm") and not question.says("notes and|pitch\\w* and"):
        return "rhythm"
    if question.says(r"exact\w*|identical|note[- ]for[- ]note|differ\w*"):
        return "exact"
    return "moved" if question.says(_MOVED) else "tune" if question.says(f"{_RETURNS}|melody|tune|similar") else "exact"


@tool(
    "Are bars 1 and 5 the same?",
    "Is bar 9 identical to bar 1?",
    "How does bar 3 differ from bar 7?",
    "Compare bars 2 and 6.",
    "Does the left hand play the same notes in bars 1 and 2?",
    "Do bars 4 and 8 have the same rhythm?",
    "Are bars 1-4 the same as bars 9-12?",
    "What is the difference between bar 5 and bar 13?",
    "Do bars 9-12 restate the melody of bars 1-4?",
    "How is bar 5 related to bar 1?",
    "By what interval is bar 1 transposed in bar 9?",
    about=r"same|identical|differ\w*|compare\w*|similar|copy|repeat(?:s|ed)?(?! sign)|repetition|match\w*|"
    rf"{_RETURNS}|{_MOVED}",
)
def compare_bars(
    passage: Passage,
    how: Annotated[str, Slot('"exact", "rhythm", "tune", or "moved" for a transposition.', _how_near)] = "exact",
    differ: Annotated[bool, flag("Ask whether they differ.", "different")] = False,
    polar: Annotated[bool, Slot("", lambda question: question.is_polar)] = True,
    by_interval: Annotated[bool, Slot("", lambda q: bool(q.values("interval")))] = False,
    hands: Annotated[list[Hand] | None, Slot("", lambda q: [hand for hand in q.values("hand") if hand])] = None,
) -> Answer:
    """Whether two bars, or two ranges of bars, have the same notes, rhythm or tune, perhaps transposed."""
    if len(passage.scope.bars) == 1 and how in ("tune", "moved"):
        raise WrongTool("That asks where one stretch comes again.")
    first, second = two_sides(passage)
    if hands and len(set(hands)) == 2:  # one hand answers the other
        first, second = (
            select(side.sheet, replace(side.scope, hand=hand))
            for side, hand in zip((first, second), hands, strict=False)
        )
        how = how if how == "rhythm" else "moved"
    if how == "moved":
        first, second = sorted((first, second), key=lambda side: side.bar_indices[0])
    evidence = first.evidence() + second.evidence()
    if how in ("tune", "moved") or not (polar or differ):
        share, interval = resemblance(_strokes(first, top=True), _strokes(second, top=True))
        if share >= ALIKE and interval.semitones:
            size = interval if interval.semitones > 0 else -interval
            way = f"{'up' if interval.semitones > 0 else 'down'} {a_or_an(str(size))}"
            text = sentence(f"the tune of {first.label} comes in {second.label}, transposed {way}")
            value = how == "moved" or size.simple.steps in (0, 7) if polar and not by_interval else way
            return Answer(
                text,
                value,
                evidence,
                (
                    Text(f"imitates {size} {'higher' if interval.semitones > 0 else 'lower'}"),
                    "sequence",
                    "transposed",
                    f"{a_or_an(str(size))} {'higher' if interval.semitones > 0 else 'lower'}",
                ),
                estimate=share < 1,
            )
        if how in ("tune", "moved"):
            text = f"{first.label} and {second.label} have {'the same' if share >= ALIKE else 'a different'} tune"
            text += f": {share:.0%} of the notes agree"
            return Answer(
                sentence(text),
                share >= ALIKE and how == "tune",
                evidence,
                ("the same",) * (share >= ALIKE),
                estimate=share < 1,
            )
    return _note_for_note(first, second, rhythm=how == "rhythm", differ=differ)


def _note_for_note(first: Passage, second: Passage, *, rhythm: bool, differ: bool) -> Answer:
    def content(side: Passage, staff: int) -> set[tuple]:
        strokes = _strokes(replace(side, selection=replace(side.selection, staves=(staff,))))
        return {(*stroke[:3], 0 if rhythm else stroke.pitch.midi) for stroke in strokes}

    pairs = {staff: (content(first, staff), content(second, staff)) for staff in first.staves}
    unlike = [staff_label(first.score, staff) for staff, (one, other) in pairs.items() if one != other]
    evidence = first.evidence() + second.evidence()
    both, what = f"{first.label} and {second.label}", "rhythm" if rhythm else "notes and rhythm"
    odd = {stroke[0] for one, other in pairs.values() for stroke in one ^ other}
    doubted = {n for side in (first, second) for n, i in enumerate(side.bar_indices) if side.score.bars[i].doubtful}
    shared = sum(len(one & other) for one, other in pairs.values())
    if (
        unlike
        and odd <= doubted
        and shared >= ALIKE * max(sum(len(pair[side]) for pair in pairs.values()) for side in (0, 1))
    ):
        return Answer(sentence(f"{both} seem to have the same {what}"), not differ, evidence, estimate=True)
    text = f"{both} " + (f"differ in {listed(unlike)}." if unlike else f"have the same {what}.")
    if unlike and len(first.bar_indices) <= 2:
        text += "".join(f" {spelled_out(side, rhythm_name if rhythm else note_name)}" for side in (first, second))
    return Answer(sentence(text), bool(unlike) == differ, evidence)


@tool(
    "Which bars are repeated note for note?",
    "Are there any repeated sections or passages?",
    "Which bars repeat exactly?",
    "Which bars repeat earlier bars?",
    "Does bar 1 come back later?",
    "Where do bars 1-4 return?",
    "Which bars are the same as bar 3?",
    "Which measures are identical?",
    "Where else does the material of bars 5-8 recur?",
    "Is any music written out twice?",
    "Where does the opening theme come back?",
    about=rf"{_RETURNS}|same as|identical|note[- ]for[- ]note|many times (?:does|is) the (?:\w+ )?(?:tune|melody|"
    r"theme|music)",
)
def repeated_bars(
    passage: Passage,
    opening: Annotated[
        bool, Slot("Of the opening.", lambda q: q.says(r"opening|first|main|theme|tune|intro\w*|start|beginning"))
    ] = False,
    count: Annotated[bool, flag("Count them.", "count")] = False,
    exact: Annotated[
        bool, Slot("Note for note.", lambda q: q.says(r"same|exact\w*|identical|note[- ]for[- ]note"))
    ] = False,
    rhythm: Annotated[bool, flag("Only the rhythm.", "rhythm")] = False,
    others: Annotated[
        bool, Slot("", lambda q: q.says("many (?:other )?(?:bars|measures)|again|back|returns?"))
    ] = False,
) -> Answer:
    """Where some bars come again; or, of a whole piece, the bars that are written out twice."""
    if len(passage.scope.bars) > 1:
        raise WrongTool("That compares two stretches.")
    if passage.all_bars and not opening:
        return _written_twice(passage)
    within = {passage.score.bars[index].number for index in passage.bar_indices}
    if not (passage.all_bars or (opening and len(within) > _MAX_THEME_BARS and min(within) > 1)):
        within = {bar.number for bar in passage.score.bars}
    else:
        passage = select(passage.sheet, replace(passage.scope, bars=(BarRange(1, _OPENING_BARS, True),)))
    bars = passage.score.bars
    own = sorted({bars[index].number for index in passage.bar_indices})
    whole, tune, shares = _strokes(passage), _strokes(passage, top=True), {}
    for start in sorted(within - set(own))[: -len(own) + 1 or None]:
        other = select(passage.sheet, replace(passage.scope, bars=(BarRange(start, start + len(own) - 1),)))
        shares[start] = resemblance(whole, _strokes(other), moved=False)[0]
        if rhythm:
            shares[start] = {stroke[:3] for stroke in tune} == {stroke[:3] for stroke in _strokes(other, top=True)}
        elif not exact:
            shares[start] = 0.2 * shares[start] + 0.8 * resemblance(tune, _strokes(other, top=True), moved=False)[0]
    starts = [start for start, share in shares.items() if share >= (1 if exact else ALIKE)]
    cited = passage.evidence([passage.bar_indices[0], *(i for i, bar in enumerate(bars) if bar.number in starts)])
    if not starts:
        text = sentence(f"the music of {passage.label} comes nowhere else{' exactly' * exact}")
        return Answer(text, frozenset(), cited, by_bar=shares if max(shares.values(), default=0) > ALIKE / 2 else None)
    text = f"the {'rhythm' if rhythm else 'music'} of {passage.label} comes again"
    text = sentence(f"{text} {'in' if len(own) == 1 else 'from'} {bars_label(starts)}")
    if count:
        text += f" That makes {len(starts) + 1} times in all."
        return Answer(text, len(starts) + (not others), cited, (len(starts) + others,), estimate=True)
    later = next((start for start in starts if start > own[-1] + len(own)), starts[0])
    return Answer(text, frozenset(starts), cited, (later,), estimate=not exact, by_bar=shares)


def _written_twice(passage: Passage) -> Answer:
    prints, bars = fingerprints(passage.score, passage.staves), passage.score.bars
    found = find_repetitions(prints) or find_repetitions(prints, shortest=1)
    pairs = (
        " = ".join(
            bars_label(bar.number for bar in bars[start : start + each.length]) for start in (each.again, each.first)
        )
        for each in found
    )
    text = (
        f"Written out again note for note: {listed(pairs, limit=12)}."
        if found
        else "No bar is written out again exactly."
    )
    cited = passage.evidence(index for each in found for index in (each.first, each.again))
    return Answer(text, frozenset(bars[each.again].number for each in found), cited)
