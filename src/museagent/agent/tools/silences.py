"""Bars in which a hand or part has nothing to play."""

from dataclasses import replace
from typing import Annotated

from museagent.agent.answer import Answer, CannotAnswer, WrongTool
from museagent.agent.occurrences import sung_words
from museagent.agent.passage import Passage, select
from museagent.agent.phrasing import bars_label, counted, sentence
from museagent.agent.question import Question
from museagent.agent.tool import Slot, tool
from museagent.agent.tools.slots import flag


def _order_claimed(question: Question) -> str | None:
    orders = {"before": "before|first", "after": "after|later", "simultaneous": "together|same time"}
    claims = question.is_polar and not question.offers_alternatives
    return next((order for order, words in orders.items() if claims and question.says(words)), None)


def _end(question: Question) -> int | None:
    if -1 in question.values("edge") or question.says("after|postlude"):
        return -1
    return 1 if question.values("edge", "ordinal") or question.has("enter") or question.says("before|wait") else None


@tool(
    "How many bars does the singer wait before coming in?",
    "For how many bars is the left hand silent at the start?",
    "How many bars of rest does the voice have at the beginning?",
    "How many complete bars of rest come before the voice enters?",
    "How many bars are there before the left hand comes in?",
    "For how many whole bars is the singer silent at the end?",
    "In which bars does the left hand have nothing to play?",
    "Which bars are empty in the upper staff?",
    "How many bars is the violin silent for?",
    about=r"(?:do|does|plays?) nothing|general pause|to myself|"
    r"silent(?! (?:in|on) )|nothing (?:at all )?to (?:play|sing|do)|(?:bars?|measures?)'? (?:of )?rest|"
    r"(?:whole|full)[- ](?:bar|measure) rests?|"
    r"empty|tacet|sits? out|wait|before (?:\w+ ){1,3}(?:comes? in|enters?|starts?|begins?|joins?)|"
    r"after the (?:voice|singer)|"
    r"rests? (?:for|through) (?:a|the|an) (?:whole|entire|full)",
)
def silent_bars(
    passage: Passage,
    end: Annotated[int | None, Slot("1 for those at the start, -1 at the end.", _end, frozenset({"edge"}))] = None,
    count: Annotated[bool, flag("Count them.", "count", "long")] = False,
) -> Answer:
    """The whole bars in which a hand or part rests: all, or those before its first note or after its last."""
    if end and (passage.all_staves or passage.scope.part == "piano") and sung_words(passage.score):
        passage = select(passage.sheet, replace(passage.scope, part="voice"))  # the piano is then alone
    if (passage.all_staves and end) or (len(passage.bar_indices) == 1 and not end):
        raise WrongTool("Name the hand or part that rests.")
    bars = passage.score.bars
    if not (playing := [bars[event.bar_index].number for event in passage.events if event.chord.notes]):
        raise CannotAnswer(f"There are no notes in {passage.label}.")
    silent = {bars[index].number for index in passage.bar_indices} - {0, *playing}
    silent = {n for n in silent if not end or (n < playing[0] if end > 0 else n > playing[-1])}
    text = f"{passage.label} rests for {counted(len(silent), 'whole bar')}" + f" ({bars_label(silent)})" * bool(silent)
    text += {1: f", and comes in at bar {playing[0]}", -1: f", after its last note in bar {playing[-1]}"}.get(
        end or 0, ""
    )
    evidence = passage.evidence([index for index in passage.bar_indices if bars[index].number in silent] or [0])
    value = len(silent) if count else min(silent) if len(silent) == 1 else frozenset(silent)
    return Answer(sentence(text), value, evidence)


@tool(
    "Does the piano come in before the voice?",
    "Which hand starts first?",
    "Do both hands begin together?",
    "Who plays first, the violin or the cello?",
    about=r"(?:comes? in|starts?|begins?|enters?|plays?) (?:first|together|at the same time|(?:before|"
    r"after) the (?:voice|"
    r"singer|piano|left|right))(?! (?:note|beat|bar|measure))",
)
def first_to_enter(
    passage: Passage,
    named: Annotated[
        list[str] | None, Slot("", lambda q: [str(v) for v in q.values("hand", "part") if v] or None)
    ] = None,
    claim: Annotated[str | None, Slot("", _order_claimed)] = None,
) -> Answer:
    """Which hand or part has the first note."""
    whole = replace(passage.scope, hand=None, staff=None, part=None, voice=None)
    scopes = [
        replace(whole, hand="left" if name == "left" else "right")
        if name in ("left", "right")
        else replace(whole, part=name)
        for name in (named if named and len(named) == 2 else ("right", "left"))
    ]
    sides = [select(passage.sheet, scope) for scope in scopes]
    firsts = [next(((e.bar_index, e.chord.onset) for e in side.events if e.chord.notes), None) for side in sides]
    if not (firsts[0] and firsts[1]):
        raise CannotAnswer(f"They do not both play in {select(passage.sheet, whole).label}.")
    order = "simultaneous" if firsts[0] == firsts[1] else "before" if firsts[0] < firsts[1] else "after"
    names = [side.selection.label for side in sides]
    text = f"{names[0]} comes in {'together with' if order == 'simultaneous' else order} {names[1]}"
    value = claim == order if claim else "both hands" if order == "simultaneous" else names[order == "after"]
    return Answer(sentence(text), value, passage.evidence([firsts[0][0], firsts[1][0]]))
