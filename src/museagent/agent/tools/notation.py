"""Bars as text."""

from museagent.agent.answer import Answer
from museagent.agent.matching import Text
from museagent.agent.passage import Passage
from museagent.agent.phrasing import bars_label
from museagent.agent.tool import tool
from museagent.score.excerpt import excerpt

MAX_ABC_BARS = 16
MAX_ABC_CHARS = 1600


@tool(
    "Convert bars 1 to 4 to ABC.",
    "Can you export bar 3 as ABC code?",
    "Convert the right hand of bar 2 into ABC text.",
)
def bars_as_abc(passage: Passage) -> Answer:
    """Some bars in ABC notation; a long passage is cut short."""
    from museagent.formats import score_bytes

    first = passage.bar_indices[0]
    wanted = range(first, passage.bar_indices[-1] + 1)
    shown = wanted[:MAX_ABC_BARS]
    while True:
        written = score_bytes(excerpt(passage.score, shown, staves=passage.staves), ".abc").decode()
        abc = "\n".join(line for line in written.splitlines() if not line.startswith(("T:", "C:", "X:", "%abc")))
        if len(abc) <= MAX_ABC_CHARS or len(shown) == 1:
            break
        shown = shown[: max(1, len(shown) * MAX_ABC_CHARS // len(abc))]
    label = bars_label(passage.score.bars[index].number for index in shown).capitalize()
    rest = " (ask again for the rest)" * (len(shown) < len(wanted))
    return Answer(f"{label}{rest}:\n{abc}", Text(abc), passage.evidence(shown))
