"""Tools for form, and for the piece as a whole."""

import re
from collections import Counter
from typing import Annotated

from museagent.agent.answer import Answer
from museagent.agent.knowledge import named_in
from museagent.agent.matching import Text
from museagent.agent.passage import Passage
from museagent.agent.phrasing import counted, listed
from museagent.agent.question import Question
from museagent.agent.theory_tools.shared import analysed, bars_at, number_at, span_label
from museagent.agent.tool import Slot, tool
from museagent.agent.tools.slots import Position, pick
from museagent.theory.difficulty import estimate_difficulty
from museagent.theory.summary import summarize

_SECTIONS = {
    "first theme": r"(?:principal|main|primary|first|opening) (?:section|theme|subject)",
    "second theme": r"(?:second(?:ary)?|subordinate) (?:section|theme|subject)",
    "transition": r"transition|bridge",
    "exposition": r"exposition",
    "development": r"development",
    "recapitulation": r"recap\w*|reprise",
    "introduction": r"intro\w*",
    "C": r"(?-i:C) section|section (?-i:C)|second episode",
    "B": r"(?-i:B) section|section (?-i:B)|(?:middle|contrasting) section|episode",
    "A": r"(?-i:A) section|section (?-i:A)",
}


def _section(question: Question) -> str | None:
    return next((name for name, words in _SECTIONS.items() if question.says(words)), None)


@tool(
    "What is the form of the piece?",
    "What is the structure of this piece?",
    "What are the core structural features of the piece?",
    "Is it in binary or ternary form?",
    "Is this in sonata form?",
    "Is it a rondo, or strophic?",
    "How many sections are there?",
    "How is the piece organized into sections?",
    "Where is the start and end of the principal section?",
    "Where is the secondary section located?",
    "Where is the recapitulation located?",
    "Where does the development begin?",
    "Where does the recap or reprise start?",
    "Is there a transition section in this movement?",
    "Where does the second theme start?",
    "Where does the B section begin?",
    "How long is the introduction?",
    "Which bars are the exposition?",
    "Where is the middle section?",
    about=r"setting|minuet and trio|da capo aria|variations|"
    r"form|structur\w+|design|layout|plan|binary|ternary|rondo|strophic|through[- ]composed|exposition|"
    r"development|recapitulation|sections",
)
def form(
    passage: Passage, section: Annotated[str | None, Slot(f"One of: {', '.join(_SECTIONS)}.", _section)] = None
) -> Answer:
    """The estimated form and its sections, or where one section is."""
    found = analysed(passage).form
    assert found is not None
    parts = found.roles or found.sections
    outline = listed((f"{each.label} ({span_label(passage, each.first, each.last)})" for each in parts), limit=16)
    text = f"The form seems to be {found.name.removesuffix(' form')}: {outline}."
    if section is None:
        cited = passage.evidence(each.first for each in parts)
        sung = any(chord.lyrics for bar in passage.score.bars for chord in bar.chords)
        kin = ["strophic"] * (sung and found.scheme.count("A") > 1) + ["binary"] * (len(found.sections) == 2)
        marks = [mark.text.lower() for bar in passage.score.bars for mark in bar.marks]
        kin += ["ternary", Text("minuet and trio"), Text("scherzo and trio")] * any(m.startswith("trio") for m in marks)
        also = (found.name.removesuffix(" form"), found.scheme, len(found.sections), *kin)
        return Answer(text, found.name, cited, also, estimate=True)
    places = [each for each in (*found.roles, *found.sections) if each.label == section]
    if not found.roles and section in ("first theme", "second theme", "recapitulation"):
        places = [each for each in found.sections if each.label == "AB"[section == "second theme"]]
        places = [each for each in places[1:][-1:] if "B" in found.scheme] if section == "recapitulation" else places
    if not places:
        return Answer(f"I find no {section}{' section' * (len(section) == 1)}. {text}", frozenset(), estimate=True)
    first, last = places[0].first, places[0].last
    text = f"I take the {section}{' section' * (len(section) == 1)} to be {span_label(passage, first, last)}. {text}"
    span = (number_at(passage, first), number_at(passage, last))
    return Answer(text, span, passage.evidence([first, last]), also=span, estimate=True)


@tool(
    "Summarize this piece.",
    "Tell me about this piece.",
    "Give me an overview of the score.",
    "Describe the piece.",
    "Analyze this piece.",
    "Can you give a short summary or analysis?",
    "What should I know before I learn this?",
    "Can you talk me through the way this is put together?",
    about=r"summar\w+|overview|(?:analy[sz]e|(?:talk|walk) me through) (?:this|the) (?:piece|score|music)",
)
def summary(passage: Passage) -> Answer:
    """A plain summary of the piece: what is printed, what is estimated, and its hard passages."""
    analysis = analysed(passage)
    cited = passage.evidence([0, *(hard.first for hard in analysis.difficulty.hard_passages)])
    return Answer(" ".join(summarize(analysis)), evidence=cited, estimate=True)


@tool(
    "How hard is this piece?",
    "What is the difficulty level?",
    "What grade is it?",
    "Is this piece easy or difficult?",
    "Is it suitable for a beginner?",
    "Which passages are the hardest?",
    "Where are the difficult bars?",
    "What is the most challenging part?",
    "What are the technical challenges?",
    "Where are the tricky spots?",
    "Which is the hardest bar?",
    about=r"difficult\w*|hard(?:est)?|tricky|easy|(?:what|which) grade|grade \d+|beginners?|suitable|manageable",
)
def difficulty(
    passage: Passage,
    position: Position = None,
    of_an_exam: Annotated[
        bool, Slot("", lambda q: q.is_polar and q.says("grade") and bool(q.values("number")))
    ] = False,
) -> Answer:
    """A rough level of difficulty, and the hardest passages with the reasons."""
    found = estimate_difficulty(passage.score, staves=() if passage.all_staves else tuple(passage.staves))
    hard = [
        each
        for each in found.hard_passages
        if each.first <= passage.bar_indices[-1] and each.last >= passage.bar_indices[0]
    ]
    hard = [pick(hard, position, "hard passage", passage.label)] if position and hard else hard
    places = listed(f"{span_label(passage, each.first, each.last)} ({listed(each.reasons)})" for each in hard)
    judged = "it" if passage.all_staves else "that part alone"
    text = f"I would put {judged} at about {found.grade} out of 10: {found.level}. "
    text += (
        f"The hardest places seem to be {places}."
        if hard
        else f"Nothing in {passage.label} stands out as harder than the rest."
    )
    cited = passage.evidence([index for each in hard for index in range(each.first, each.last + 1)] or None)
    numbers = frozenset(number_at(passage, index) for each in hard for index in range(each.first, each.last + 1))
    if of_an_exam:
        return Answer(f"{text} That scale is my own, not an exam board's.", None, cited, estimate=True)
    return Answer(text, found.level, cited, also=(numbers,), estimate=True)


@tool(
    "What is the genre of the piece?",
    "What kind of piece is this?",
    "What type of dance is it?",
    "What is the genre of the first movement?",
    about=r"genre|(?:kind|type|sort) of (?:dance|piece|work)|(?:what|which) dance",
)
def genre(passage: Passage) -> Answer:
    """The genre that the heading names, or that the scoring suggests."""
    score = passage.score
    heading = " ".join([score.title, *score.credits, *(mark.text for mark in score.bars[0].marks)])
    for entry, _ in named_in(heading):
        if entry.topic in ("genre", "dance") or entry.name in ("fugue", "rondo", "theme and variations", "canon"):
            text = f"Its heading names it: {entry.name}, {entry.meanings[0]}."
            return Answer(text, Text(entry.name), passage.evidence([0]), source=entry.name)
    sung = Counter(chord.staff for bar in score.bars for chord in bar.chords if chord.lyrics)
    keyboard = any(len(part.staves) > 1 for part in score.parts)
    guess = (
        "song"
        if len(sung) == 1
        else "choral piece"
        if sung
        else "keyboard piece"
        if keyboard and len(score.parts) == 1
        else "tune"
        if len(score.staves) == 1
        else "chamber piece"
    )
    return Answer(
        f"The heading names no genre; from its scoring it seems to be a {guess}.",
        guess,
        passage.evidence([0]),
        estimate=True,
    )


@tool("How many movements does the piece have?", "Where does the second movement start?", "Is it in one movement?")
def movements(passage: Passage) -> Answer:
    """Estimated movements: where a final barline is followed by a new tempo or meter."""
    bars = passage.score.bars
    starts = [0] + [
        index
        for index in range(1, len(bars))
        if bars[index - 1].barline == "final"
        and (
            bars[index].meter != bars[index - 1].meter
            or any(m.kind == "tempo" or re.match(r"[IV]+\b", m.text) for m in bars[index].marks)
        )
    ]
    text = f"I count {counted(len(starts), 'movement')} in this score" + f", starting at {bars_at(passage, starts)}" * (
        len(starts) > 1
    )
    return Answer(f"{text}.", len(starts), passage.evidence(starts), estimate=True)
