"""How the marked loudness changes."""

from typing import Annotated, Literal

from museagent.agent.answer import Answer, CannotAnswer
from museagent.agent.occurrences import cite, occurrences
from museagent.agent.passage import Passage
from museagent.agent.phrasing import bars_label, listed, sentence
from museagent.agent.question import Question
from museagent.agent.tool import Slot, tool
from museagent.agent.tools.recurring import two_sides
from museagent.agent.tools.tempo import LEVELS, level_in_force

Way = Literal["louder", "softer", "the same"]

_WAYS: dict[Way, str] = {
    "louder": r"loud\w*|strong\w*|cresc\w*|grow\w*|swell\w*|open\w*(?<!opening)|up",
    "softer": r"soft\w*|quiet\w*|weak\w*|dim\w*|decresc\w*|fad\w+|clos\w+|down",
    "the same": "same",
}
_HAIRPINS: dict[str, Way] = {"crescendo": "louder", "diminuendo": "softer"}


def _way(question: Question) -> Way | None:
    ways = [way for way, words in _WAYS.items() if question.says(words)]
    return ways[0] if len(ways) == 1 else None


@tool(
    "Is bar 9 marked louder than bar 5?",
    "Which is softer, bar 3 or bar 12?",
    "Does the hairpin in bar 6 get louder or softer?",
    "How does the dynamic change in bars 13-16?",
    "Is the end marked quieter than the start?",
)
def dynamic_change(
    passage: Passage,
    way: Annotated[Way | None, Slot("Ask whether, or which, is so.", _way)] = None,
    polar: Annotated[bool, Slot("", lambda q: q.is_polar and not q.says("or"))] = False,
    backwards: Annotated[bool, Slot("", lambda q: q.values("edge")[:1] == [1] and q.says("than"))] = False,
    onward: Annotated[bool, Slot("", lambda q: not q.says("than|which|same|compare"))] = False,
) -> Answer:
    """Whether the music is marked to get louder or softer, or which of two bars is the louder."""
    bars = passage.score.bars
    if len(passage.scope.bars) == 2:
        indices = [side.bar_indices[0] for side in two_sides(passage)]
        indices = sorted(indices, reverse=True) if onward else indices
    else:
        hairpins = [item for item in occurrences(passage) if item.tags & _HAIRPINS.keys()]
        if hairpins and not passage.all_bars:
            names = list(dict.fromkeys(name for item in hairpins for name in _HAIRPINS if name in item.tags))
            told = listed((f"{_HAIRPINS[name]} ({name})" for name in names), last=", then ")
            value = way in map(_HAIRPINS.get, names) if polar and way else _HAIRPINS[names[0]]
            return Answer(f"In {passage.label} it gets {told}.", value, cite(passage, hairpins), (names[0],))
        first, last = passage.bar_indices[0], passage.bar_indices[-1]
        indices = [last, first - (first == last > 0)][:: -1 if backwards else 1]
    marks = [level_in_force(passage, index) for index in indices]
    if not (marks[0] and marks[1]):
        raise CannotAnswer(f"No dynamic level is marked up to bar {bars[indices[bool(marks[0])]].number}.")
    levels, labels = (marks[0].name, marks[1].name), [bars_label([bars[index].number]) for index in indices]
    one, other = map(list(LEVELS).index, levels)
    found: Way = "the same" if one == other else "louder" if one > other else "softer"
    evidence = passage.evidence([*indices, marks[0].bar_index, marks[1].bar_index])
    text = f"{labels[0]} is {levels[0]} and {labels[1]} is {levels[1]}"
    if way and not polar and found != "the same" and len(passage.scope.bars) == 2:
        winner = found != way
        return Answer(sentence(f"{text}, so {labels[winner]} is {way}"), bars[indices[winner]].number, evidence)
    text += f", so {'they are' if found == 'the same' else labels[0] + ' is'} {found}"
    return Answer(sentence(text), found == way if polar and way else found, evidence, (levels[::-1],))
