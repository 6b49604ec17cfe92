"""Bars as text."""

import json
import re
from typing import Annotated, Literal

from museagent.agent.answer import Answer
from museagent.agent.context import Context
from museagent.agent.matching import Text
from museagent.agent.passage import Passage, select
from museagent.agent.phrasing import bars_label
from museagent.agent.question import Question
from museagent.agent.scope import Scope
from museagent.agent.tool import CERTAIN, Slot, tool
from museagent.agent.tools.notes import by_staff
from museagent.score import Chord, Moment
from museagent.score.excerpt import excerpt
from museagent.score.lookup import clef_at

MAX_ABC_BARS = 16
MAX_ABC_CHARS = 1600

_KERN_VALUES = {8: "b", 4: "w", 2: "h", 1: "q", 0.5: "e", 0.25: "s", 0.125: "t", 0.0625: "x"}


@tool(
    "Convert bars 1 to 4 to ABC.",
    "Can you export bar 3 as ABC code?",
    "Convert the right hand of bar 2 into ABC text.",
    about=r"(?:to|in|into|as) (?:an? (?:\w+ )?)?abc",
)
def bars_as_abc(passage: Passage, whole: Annotated[bool, Slot("", lambda question: True)] = False) -> Answer:
    """Some bars in ABC notation; a long passage is cut short."""
    from museagent.formats import score_bytes

    if whole and passage.all_bars and passage.all_staves:  # a person wants all of it, and a model a little at a time
        abc = score_bytes(passage.score, ".abc").decode()
        return Answer(abc, Text(abc), passage.evidence())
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


def _format_named(question: Question) -> str | None:
    return "json" if question.as_said.says("json") else "kern+" if question.as_said.says("kern") else None


def _of_both_staves(question: Question) -> bool:
    """Whether a staff is named only to say which comes first."""
    upper, lower = r"treble|upper|top|right.hand|rh|g.clef", r"bass|lower|bottom|left.hand|lh|f.clef"
    question = question.as_said
    return (question.says(upper) and question.says(lower)) or question.says(
        r"(?<!of the )(?<!of )(?:both|two|each|all|every) (?:the )?(?:staff|stave|clef|hand|part|line|voice)s?|"
        rf"(?:start|begin)\w* with the (?:{upper})|(?:{upper})(?: \w+)? first(?! bar| measure)"
    )


def _asks_for_tokens(question: Question, has_music: bool) -> float:
    return CERTAIN if has_music and question.values("bars") and _format_named(question) else 0.0


@tool(
    "Transcribe bar 3 of the treble staff in kern+.",
    "Give the notes of bar 2 as JSON.",
    recognises=_asks_for_tokens,
)
def notes_as_tokens(
    context: Context,
    scope: Scope,
    form: Annotated[Literal["kern+", "json"], Slot("The format.", _format_named)],
    both: Annotated[bool, Slot("", _of_both_staves)] = False,
) -> Answer:
    """The pitch and value of each note, in kern+ (`e.Bb4 sEb5~`) or as JSON."""
    passage = select(context.sheet(scope.file), Scope(scope.file, scope.bars) if both else scope)
    passage = passage.narrowed(passage.bar_indices[:MAX_ABC_BARS])
    staves = {}
    for single in by_staff(passage):
        clef = clef_at(
            passage.score, single.staves[0], Moment(passage.bar_indices[0], passage.score.bars[0].length * 0)
        ).name
        chords = [event.chord for event in single.events if not event.chord.grace]
        staves[clef if clef not in staves else f"staff {single.staves[0]}"] = [
            t for chord in chords for t in _tokens(chord, form)
        ]
    if form == "json":
        text = json.dumps(staves if len(staves) > 1 else next(iter(staves.values())))
    else:
        text = "\n".join(
            f"{name}: " * (len(staves) > 1) + " ".join(map(str, tokens)) for name, tokens in staves.items()
        )
    return Answer(text, Text(text), passage.evidence())


def _tokens(chord: Chord, form: str) -> list[object]:
    value, dots = chord.value or 4, "." * chord.dots
    notes = [(re.sub("♭", "b", str(note.pitch).replace("♯", "#")), note.tie) for note in chord.notes] or [("r", False)]
    if form == "json":
        return [{"pitch": name, "duration": f"{float(4 / value):g}{dots}{'_' * tie}"} for name, tie in notes]
    return [f"{_KERN_VALUES.get(float(value), '?')}{dots}{name}{'~' * tie}" for name, tie in notes]
