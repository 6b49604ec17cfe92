"""Which bars a take covers, which it skips or plays again, and how it compares with the last."""

import re
from collections import Counter
from dataclasses import replace
from itertools import pairwise
from typing import Annotated, Literal

from museagent.agent.answer import Answer, CannotAnswer, WrongTool
from museagent.agent.matching import Text
from museagent.agent.phrasing import bars_label, counted, listed, ordinal, sentence
from museagent.agent.question import Question
from museagent.agent.recording import Recording
from museagent.agent.scope import BarRange
from museagent.agent.tool import Slot, tool
from museagent.agent.tools.slots import flag
from museagent.api.takes import compare_with_last, history
from museagent.practice import BarGrade, compare
from museagent.score.repeats import unfold

_ABOUT = {
    "repeats": r"(?:the|any|all|both|every|that|marked|written|first|second) repeats?|repeats|repeat signs?",
    "time": r"seconds?\b(?! (?:half|time|line))|what time|timestamp|when does",
    "skips": r"skip\w*|jump\w*|cuts?|omit\w*|miss\w*|absent|le(?:ft|aves?) (?:\w+ ){0,3}out",
    "again": r"repeat\w*|twice|two times|again|re-?play\w*|re-?start\w*|(?:go|goes|went|gone) back|more than once|"
    r"red(?:o|id)",
}
_LEFT_OUT = r"skip\w*|omit\w*|ignor\w+|drop\w*|cut|miss(?:ed)?|forg[eo]t|le(?:ave|ft|aves) out"
_MANNER = r"(?:fast|quick|slow|loud|soft|quiet)(?:er|ly)|perfect|clean\w*|notes?|chord|mistakes?"


def _about(question: Question) -> str | None:
    if question.says(r"carr(?:y|ied) on|(?:make|made) it"):
        return None
    return next((about for about, words in _ABOUT.items() if question.says(words)), None)


def _second(question: Question) -> float | None:
    found = re.search(r"(\d{1,4}(?:\.\d+)?)( and a half)? ?(?:seconds?|secs?|s)\b", question.text)
    return float(found[1]) + 0.5 * bool(found[2]) if found and not question.is_polar else None


def _hands_claimed(question: Question) -> str | None:
    if not question.is_polar or question.offers_alternatives:
        return None
    return next((hand or "both" for hand in question.values("hand")), "both" if question.says("together") else "one")


def _end(question: Question) -> int | None:
    if question.says(r"whole|entire|complete|all the way|every bar|all (?:of )?(?:it|the)|(?:start|beginning) to"):
        return None
    last = question.says(
        r"stop\w*|finish\w*|end\w*|last|final|reach\w*|far|g[eo]t (?:up )?to|(?:br(?:oke|eaks?)|le(?:ft|aves?)) off"
    )
    first = question.says(r"start\w*|beg[iau]n\w*|first|from|open\w*|pick\w* up")
    return None if first == last else 1 if first else -1


@tool(
    "Which bars did I play?",
    "Which part of the score does the recording cover?",
    "In which bar does the recording start?",
    "In which bar did I stop playing at the end?",
    "What is the last bar I played?",
    "How many bars did I play?",
    "How far did I get?",
    "Did I play the whole piece?",
    "Did I reach the end?",
    "Did I take the repeats?",
    "Did I play the repeat at bar 8?",
    "What is the last bar I reached?",
    "Does the performer observe the repeat?",
    "Did I play bar 20?",
    "Did I skip any bars?",
    "How many times did I play bar 5?",
    "How many times is bar 2 played in the take?",
    "At what time does bar 9 start in the recording?",
    "How many seconds into the recording is bar 12?",
    "Which bar am I playing 12 seconds into the recording?",
    "Which bars did I play twice?",
    "Where did I go back and restart?",
    "Which bars does the performer jump over or omit?",
    "Does the pianist reach the final bar of the score?",
    "Does the take cover the entire piece?",
    "At which bar did I leave off?",
)
def bars_played(
    recording: Recording,
    about: Annotated[Literal["repeats", "again", "skips", "time"] | None, Slot("What about them.", _about)] = None,
    end: Annotated[int | None, Slot("1 for the first, -1 the last.", _end, frozenset({"edge", "ordinal"}))] = None,
    count: Annotated[bool, flag("Count them.", "count")] = False,
    nth: Annotated[int | None, Slot("Which repeat.", lambda q: next(iter(q.values("ordinal")), None))] = None,
    polar: Annotated[
        bool, Slot("", lambda q: q.is_polar and not (q.values("number") and not q.says(r"all \w+ (?:bars|measures)")))
    ] = False,
    second: Annotated[float | None, Slot("Ask for the bar at this time, in seconds.", _second)] = None,
    of_manner: Annotated[bool, Slot("", lambda q: q.says(_MANNER))] = False,
    every: Annotated[bool, Slot("", lambda q: q.says("both|all|every"))] = False,
    left_out: Annotated[bool, Slot("", lambda q: q.says(_LEFT_OUT))] = False,
    short: Annotated[
        bool,
        Slot("", lambda q: q.says(r"g[ia]ve up|before the (?:end|last)|early|part ?way|short|incomplete|unfinished")),
    ] = False,
) -> Answer:
    """Which bars the recording covers, skips or plays again, and when."""
    if of_manner:
        raise WrongTool("That asks how they were played.")
    bars = [bar for bar in recording.grading.bars if bar.attempt]
    passage, named = recording.passage, recording.scope.bars
    if second is not None and not named:
        bar = next((bar for bar in reversed(bars) if (bar.start or 0.0) <= second), bars[0])
        text = f"The last bar to start by {second:g} s is bar {bar.bar}."
        return Answer(text, bar.bar, recording.evidence([bar.bar_index]))
    if short and polar and about is None:
        text = f"It stops in bar {bars[-1].bar}, and the score ends at bar {passage.score.bars[-1].number}."
        return Answer(
            text, max(_sounding(recording)) > max(bar.bar for bar in bars), recording.evidence([bars[-1].bar_index])
        )
    if about == "repeats":
        signs = [bar.number for bar in passage.score.bars if bar.repeat_times]
        if nth and not named and abs(nth) <= len(signs):
            named = (BarRange(signs[nth - (nth > 0)], signs[nth - (nth > 0)]),)
            recording = replace(recording, scope=replace(recording.scope, bars=named))
        taken = (
            _repeat_taken(recording)
            if named
            else _repeats_taken(recording, every=every or left_out, polar=polar, count=count)
        )
        return replace(taken, value=not taken.value) if left_out and isinstance(taken.value, bool) else taken
    if about in ("again", "skips") and not (count and named):
        return (_played_again if about == "again" else _skipped)(recording, bars, count=count, polar=polar)
    if not passage.all_bars and not (end and not (count or about) and (not polar or not named[:1] or named[0].counted)):
        return _named_bars(recording, bars, about, end, count=count)
    numbers = {bar.bar for bar in bars}
    sounding = _sounding(recording)
    text = f"The recording covers {bars_label(numbers)}; the score ends at bar {passage.score.bars[-1].number}."
    evidence = recording.evidence([bars[0].bar_index, bars[-1].bar_index])
    if count:
        return Answer(f"{text} That is {counted(len(numbers - {0}), 'bar')}.", len(numbers - {0}), evidence)
    if polar:
        whole = sounding <= numbers if not end else (max(sounding) if end < 0 else min(sounding)) in numbers
        return Answer(text, whole, evidence)
    ends = (bars[0].bar, bars[-1].bar)
    if end:
        text = f"It {'starts' if end > 0 else 'stops'} in bar {ends[end < 0]}. {text}"
    from_one = (max(1, ends[0]), ends[1])
    return Answer(text, ends[end < 0] if end else ends, evidence, () if end else (from_one,))


def _sounding(recording: Recording) -> set[int]:
    """The bars that any performance plays: those with notes, outside first endings."""
    bars = recording.passage.score.bars
    return {bar.number for bar in bars if 1 not in bar.endings and any(chord.notes for chord in bar.chords)}


def _named_bars(
    recording: Recording, bars: list[BarGrade], about: str | None, end: int | None, *, count: bool
) -> Answer:
    passage = recording.passage
    if not (here := [bar for bar in bars if bar.bar_index in passage.bar_indices]):
        return Answer(f"I do not hear {passage.label} in the recording.", 0 if count else False, passage.evidence())
    starts = [bar.start or 0.0 for bar in here if bar.bar_index == here[0].bar_index]
    text = f"{passage.label} is played {counted(len(starts), 'time')}, at {listed(f'{s:.1f} s' for s in starts)}"
    if about == "time":
        return Answer(sentence(text), round(starts[0], 1), passage.evidence(), nearest=True)
    if end and not count and (end > 0 or about is None):
        text += f"; the recording runs from bar {bars[0].bar} to bar {bars[-1].bar}"
        return Answer(sentence(text), (bars[0] if end > 0 else bars[-1]) in here, passage.evidence())
    return Answer(sentence(text), len(starts) if count else True, passage.evidence())


def _played_again(recording: Recording, bars: list[BarGrade], *, count: bool, polar: bool) -> Answer:
    """Bars that come more often than the score asks; failing those, its own repeats."""
    passage = recording.passage
    played, written = Counter(bar.bar_index for bar in bars), Counter(unfold(passage.score))
    backs = [(a, b) for a, b in pairwise(bars) if b.bar_index <= a.bar_index]
    own = [(a, b) for a, b in backs if not passage.score.bars[a.bar_index].repeat_times or a.bar_index == b.bar_index]
    indices = {i for a, b in own for i in range(b.bar_index, a.bar_index + 1) if played[i] > 1}
    indices = indices or {index for index, times in played.items() if times > 1}
    indices &= set(passage.bar_indices)
    numbers = frozenset(passage.score.bars[index].number for index in indices)
    if not numbers:
        return Answer(f"No bar of {recording.label} is played twice.", 0 if count else (), recording.evidence([]))
    text = f"{bars_label(numbers)} {'is' if len(numbers) == 1 else 'are'} played again"
    text += ", as the score asks" * (not own and all(written[index] > 1 for index in indices))
    value = len(numbers) if count else True if polar else min(numbers) if len(numbers) == 1 else numbers
    return Answer(
        sentence(text), value, recording.evidence(sorted(indices)), ((min(numbers), max(numbers)), min(numbers))
    )


def _skipped(recording: Recording, bars: list[BarGrade], *, count: bool, polar: bool) -> Answer:
    passage, played = recording.passage, {bar.bar for bar in bars}
    asked = {passage.score.bars[index].number for index in passage.bar_indices} & _sounding(recording) - played
    numbers = frozenset(n for n in asked if min(played) < n < max(played) or not passage.all_bars)
    covers = f"The recording covers {bars_label(played)}."
    if not numbers:
        return Answer(f"No bar is skipped. {covers}", 0 if count else (), recording.evidence([bars[0].bar_index]))
    evidence = recording.evidence(i for i in passage.bar_indices if passage.score.bars[i].number in numbers)
    value = len(numbers) if count else True if polar else min(numbers) if len(numbers) == 1 else numbers
    text = f"It skips {counted(len(numbers), 'bar')}: {bars_label(numbers)}. {covers}"
    return Answer(text, value, evidence, ((min(numbers), max(numbers)), (min(numbers) - 1, max(numbers) + 1)))


def _repeats_taken(recording: Recording, *, every: bool, polar: bool, count: bool) -> Answer:
    bars = recording.passage.score.bars
    ends = [index for index, bar in enumerate(bars) if bar.repeat_times]
    played = {bar.bar_index for bar in recording.grading.bars if bar.attempt}
    if not (ends := [end for end in ends if played & {end, end - 1}]):
        return Answer("The recording reaches no repeat sign.", (), recording.evidence([min(played)]))
    answers = [_repeat_at(recording, end) for end in ends]
    taken = [nth for nth, answer in enumerate(answers, 1) if answer.value]
    names = ["both", "all"] if len(taken) == len(ends) else [f"only the {listed(map(ordinal, taken))}"]
    names = names if taken else ["neither", "none"]
    truth = len(taken) == len(ends) if every else bool(taken)
    return Answer(
        " ".join(answer.text for answer in answers),
        truth if polar else len(taken) if count else Text(names[0]),
        tuple(item for answer in answers for item in answer.evidence),
        tuple(map(Text, names[1:])),
    )


def _repeat_taken(recording: Recording) -> Answer:
    """Of the repeat at the bars that were named. "After bar 8" names the barline that closes bar 8."""
    passage, named = recording.passage, recording.scope.bars[0]
    bars = passage.score.bars
    first = passage.bar_indices[0]
    if named.last == -1 < named.first and not named.counted:
        first = next((i for i, bar in enumerate(bars) if bar.number == named.first - 1), first)
    again = {index for index, times in Counter(unfold(passage.score)).items() if times > 1}
    end = next((index for index in range(first, len(bars)) if bars[index].repeat_times), None)
    if end is None or not (first in again or bars[first].endings):
        raise CannotAnswer(f"I find no repeat at bar {bars[first].number}.")
    return _repeat_at(recording, end)


def _repeat_at(recording: Recording, end: int) -> Answer:
    bars = recording.passage.score.bars
    start = max(i for i in range(end + 1) if not i or bars[i].repeat_start or bars[i - 1].repeat_times)
    section = [index for index in range(start, end + 1) if not bars[index].endings]
    played = Counter(bar.bar_index for bar in recording.grading.bars if bar.attempt)
    taken = 2 * sum(played[index] > 1 for index in section) > len(section)
    text = f"The repeat of {bars_label(bars[i].number for i in range(start, end + 1))} is {'not ' * (not taken)}taken."
    return Answer(text, taken, recording.evidence([start, end]))


@tool(
    "Was that better than my last take?",
    "Did I improve?",
    "Am I getting better?",
    "How does this compare with my previous recording?",
    "Was it worse than last time?",
    "Which take is better?",
    "Compare the two recordings.",
    "Did I make fewer mistakes than before?",
    "Which bars did I fix since my last take?",
    "Which bars do I keep getting wrong in my takes?",
)
def progress(
    recording: Recording,
    worse: Annotated[bool, Slot("", lambda question: question.says("worse|more (?:mistakes|errors)"))] = False,
    compares: Annotated[bool, Slot("", lambda q: q.has("better", "earlier") or q.says("than|compare|best"))] = True,
) -> Answer:
    """The recording against a second attached one, or against the last stored take of the piece."""
    if len(recording.scope.bars) > 1 or (recording.scope.take and not compares):
        raise WrongTool("That is about one take.")
    take = recording.take
    other = recording.graded(recording.paths[1]) if len(recording.paths) > 1 else None
    if not (found := (other, compare(other.grading, take.grading)) if other else compare_with_last(take)):
        raise CannotAnswer("This is the first take of this piece that I have, so there is nothing to compare it with.")
    last, change = found
    if change.verdict == "no bars in common":
        raise CannotAnswer("The two takes have no bars in common.")
    name = last.sources.recording.name if recording.context.may_read(last.sources.recording) else "the last take"
    text = f"{recording.paths[0].name} is {change.verdict} {'as' if 'same' in change.verdict else 'than'} {name}"
    text += f" on the bars that both play: {counted(change.errors[1], 'error')} against {change.errors[0]}."
    text += f" Fixed: {bars_label(change.fixed)}." if change.fixed else ""
    text += f" Newly wrong: {bars_label(change.new)}." if change.new else ""
    if trouble := [item.bar for item in history(take).trouble if item.still][:5]:
        text += f" Wrong again and again: {bars_label(trouble)}."
    changed = [bar.bar_index for bar in take.grading.bars if bar.bar in (*change.fixed, *change.new)]
    return Answer(text, change.verdict == ("worse" if worse else "better"), recording.evidence(changed))


@tool("Which hand is playing in this take?", "Did I play hands separately?", "Are both hands heard in the recording?")
def hands_played(
    recording: Recording,
    claimed: Annotated[str | None, Slot("", _hands_claimed, frozenset({"hand"}))] = None,
) -> Answer:
    """Whether the recording has both hands, or one alone."""
    attempts = recording.attempts()
    hands = Counter(bar.hands for bar in attempts).most_common(1)[0][0]
    name = "both hands" if hands == "both" else f"the {hands} hand"
    text = f"I hear {name}{' alone' * (hands != 'both')} in {recording.label}."
    truth = hands != "both" if claimed == "one" else claimed == hands
    return Answer(text, truth if claimed else name, recording.evidence([attempts[0].bar_index]))
