"""The sections that double barlines and headings mark off, and the way through them."""

from itertools import pairwise
from typing import Annotated

from museagent.agent.answer import Answer, CannotAnswer, WrongTool
from museagent.agent.landmarks import heading_over, section_bars, section_named, section_starts
from museagent.agent.matching import Text
from museagent.agent.passage import Passage
from museagent.agent.phrasing import bars_label, sentence
from museagent.agent.question import Question
from museagent.agent.tool import Slot, tool
from museagent.score.lookup import bar_indices
from museagent.score.repeats import unfold


def _end(question: Question) -> int | None:
    starts, ends = question.says(r"start\w*|begin\w*|open\w*s|come in"), question.says(r"end\w*|finish\w*|clos\w+|stop")
    return None if starts == ends else 1 if starts else -1


@tool(
    "Where does the Trio start?",
    "At which bar does the second half begin?",
    "In which bar does the first section end?",
    "What is the second section headed?",
    "Which bars make up the Trio?",
)
def sections(
    passage: Passage,
    name: Annotated[str, Slot('Such as "Trio", "second half" or "first section".', lambda q: section_named(q.as_said))],
    end: Annotated[int | None, Slot("1 for where it starts, -1 where it ends.", _end, frozenset({"edge"}))] = None,
    heading: Annotated[
        bool, Slot("Ask for its heading.", lambda q: q.says(r"head\w+|called|label\w*|title\w*|named?"))
    ] = False,
    polar: Annotated[
        bool, Slot("", lambda q: q.is_polar and q.says("there|have|has an?") and not q.as_said.values("bars"))
    ] = False,
) -> Answer:
    """Where a section such as the Trio starts and ends, and what is printed over it."""
    score = passage.score
    if len(passage.scope.bars) > 1:
        raise WrongTool("That compares sections.")
    if not (span := section_bars(score, name)):
        return Answer(f"I find no {name} marked off in the score.", (), passage.evidence([0]))
    first, last = (bar_indices(score, number)[side] for number, side in zip(span, (0, -1), strict=True))
    if heading:
        if not (words := heading_over(score, first)):
            raise CannotAnswer(f"I find no heading over bar {span[0]}.")
        return Answer(f"It is headed “{words}”.", Text(words), passage.evidence([first]))
    span = max(1, span[0]), span[1]
    text = f"The {name} runs from bar {span[0]} to bar {span[1]}"
    text += f", after an upbeat in bar {span[0] - 1}" * (first > 1 and first - 1 in section_starts(score))
    value = True if polar else span[end < 0] if end else span
    return Answer(f"{text}.", value, passage.evidence([first, last]), () if end else span)


@tool(
    "What do I do at the end of bar 16?",
    "After the da capo, in which bar do I stop?",
    "Which bar comes after bar 15 the second time?",
    "Where does the dal segno send me?",
    "Which bar do I skip on the repeat?",
)
def what_follows(
    passage: Passage,
    stop: Annotated[
        bool, Slot("Ask for the last bar played.", lambda q: q.has("where") and q.says(r"stop|finish|end(?! of)"))
    ] = False,
    sign: Annotated[bool, Slot("", lambda q: q.says("of (?:which|what) (?:bar|measure)|sign"))] = False,
    skip: Annotated[bool, Slot("Ask what is left out.", lambda q: q.says(r"skip|leave out|miss out|omit"))] = False,
    again: Annotated[
        bool, Slot("The last time through.", lambda q: q.says(r"(?:second|2nd|last) time|repeat"))
    ] = False,
) -> Answer:
    """Where repeat signs, endings, a da capo or a dal segno lead, and where the piece then stops."""
    bars, order = passage.score.bars, unfold(passage.score)
    if passage.all_bars and sign:
        raise WrongTool("That asks where a sign is.")
    ending = f"the piece ends in bar {bars[order[-1]].number}" + ", at the Fine" * (order[-1] < len(bars) - 1)
    if stop:
        return Answer(sentence(ending), bars[order[-1]].number, passage.evidence(order[-1:]))
    if skip:
        firsts = [index for index in passage.bar_indices if bars[index].endings == (1,)]
        if not firsts:
            raise WrongTool("There is no first ending.")
        numbers = frozenset(bars[index].number for index in firsts)
        return Answer(f"The second time, leave out {bars_label(numbers)}.", numbers, passage.evidence(firsts))
    jumps = [index for index, bar in enumerate(bars) if any(mark.text.startswith("D.") for mark in bar.marks)]
    here = jumps[0] if passage.all_bars and jumps else passage.bar_indices[-1]
    here = next((index for index in jumps if bars[here].endings and 0 < index - here < 3), here)
    goals = list(dict.fromkeys(after for before, after in pairwise(order) if before == here))
    goals = goals[-1:] if again or here in jumps else goals
    if not goals:
        return Answer(sentence(ending), Text("stop"), passage.evidence([here]), (bars[order[-1]].number,))
    ways = [
        f"{'on' if goal > here else 'back'} to {f'bar {bars[goal].number}' if goal else 'the start'}" for goal in goals
    ]
    text = f"after bar {bars[here].number}, go {', and the next time '.join(ways)}" + f"; {ending}" * (here in jumps)
    also = (Text(f"go {ways[0]}"), Text("go back to the beginning" if not goals[0] else ""))
    return Answer(sentence(text), max(1, bars[goals[0]].number), passage.evidence([here, *goals]), also)
