"""Repeat signs and jumps, and the order in which the bars are played."""

from typing import Annotated

from museagent.agent.answer import Answer
from museagent.agent.matching import Text
from museagent.agent.passage import Passage
from museagent.agent.phrasing import counted, listed, sentence
from museagent.agent.tool import Slot, tool
from museagent.agent.tools.slots import Position, flag
from museagent.score.repeats import unfold


@tool(
    "Which bars are repeated?",
    "What are the repeat sections?",
    "Which section is played twice?",
    "In what order are the bars played?",
    "How do the repeats work?",
    "Where do I go back to at the repeat?",
    "Where does the repeat go back to?",
    "Which bars are between the repeat signs?",
    "Which bars are inside the first repeat?",
    "How many repeated sections are there?",
    "Is any section repeated?",
    "Is bar 5 played twice?",
    "How many times is bar 9 played?",
    "What is the road map of the piece?",
    "Do I need to repeat anything?",
    "Do I play any part twice?",
    "Which bar do I return to after the repeat?",
    "How many bars are in the repeated section?",
    "What is repeated?",
    "Is the first section repeated?",
    "Where do I go after bar 16?",
    "After the repeat sign, where do I go?",
    "Which measures fall under the repeat?",
    "Which bars does the repeat cover?",
    "Is any part of it played twice?",
    "From which bar do I repeat?",
    about=r"repeat\w*|played twice|go back to|road ?map",
)
def repeats(
    passage: Passage,
    polar: Annotated[bool, Slot("", lambda question: question.is_polar and not question.values("bars"))] = False,
    position: Position = None,
    count: Annotated[bool, flag("Count the sections.", "count")] = False,
) -> Answer:
    """The sections that repeat signs and jumps have played again, and the order of the bars."""
    bars = passage.score.bars
    order = unfold(passage.score)
    if not passage.all_bars and len({bars[index].number for index in passage.bar_indices}) == 1:
        times = order.count(passage.bar_indices[0])
        return Answer(
            sentence(f"{passage.label} is played {counted(times, 'time')}"),
            times if count else times > 1,
            passage.evidence(),
        )
    runs = [[order[0], order[0]]]
    sections = []
    for index in order[1:]:
        if index <= runs[-1][1]:
            sections.append((index, runs[-1][1]))
        if index == runs[-1][1] + 1:
            runs[-1][1] = index
        else:
            runs.append([index, index])
    sections = [s for s in dict.fromkeys(sections) if set(range(s[0], s[1] + 1)) & set(passage.bar_indices)]
    if position and abs(position) <= len(sections):
        sections = [sections[position - (position > 0)]]
    if not sections:
        return Answer(
            f"No repeat sign or jump has any of {passage.label} played again.",
            0 if count else (),
            passage.evidence([0]),
        )
    spans = [(bars[first].number, bars[last].number) for first, last in sections]
    text = (
        f"{'One section is' if len(spans) == 1 else f'{len(spans)} sections are'} repeated: bars "
        f"{listed(f'{a}–{b}' for a, b in spans)}."
    )
    text += " The order is " + listed((f"{bars[a].number}–{bars[b].number}" for a, b in runs), last=", ") + "."
    jumps = [mark.text for index in passage.bar_indices for mark in bars[index].marks if mark.text.startswith("D.")]
    text += (
        f" The {jumps[0]} means: go back to the {'sign' if 'S' in jumps[0] else 'beginning'} and play again."
        if jumps
        else ""
    )
    if polar:
        return Answer(text, True, passage.evidence(i for s in sections for i in s))
    ends = frozenset(number for span in spans for number in span)
    from_one = frozenset(max(1, number) for number in ends)
    return Answer(
        text,
        len(spans) if count else ends,
        passage.evidence(i for s in sections for i in s),
        () if count else (from_one, *[Text("go back and play again")] * bool(jumps)),
    )
