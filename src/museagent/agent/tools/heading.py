"""What is printed above the music, and who plays it."""

import re
from typing import Annotated, Literal

from museagent.agent.answer import Answer, CannotAnswer, Evidence
from museagent.agent.matching import Text
from museagent.agent.passage import Passage
from museagent.agent.phrasing import counted, listed, sentence
from museagent.agent.question import Question
from museagent.agent.staves import instrument_of
from museagent.agent.tool import Slot, tool
from museagent.agent.tools.slots import flag, word_of
from museagent.score import Part, Score

_CREDITS = {
    "opus": r"\b(?:op(?:us)?|k\.? ?v?|bwv|hwv|hob|woo|d|l|s)\b\.? ?[\dIVX]+",
    "poet": r"\b(?:words|text|poem|gedicht|lyrics|paroles|poet|po[eé]sie)\b",
    "arranger": r"\b(?:arr|arranged|edited|revised|fingered|transcribed|r[eé]vision|bearbeitet)\b",
    "dedication": r"\b(?:dedicated|gewidmet|d[eé]di[eé]e?|dedicat[ao])\b|^(?:to|à) ",
    "subtitle": r"",
}
_ENSEMBLES = {
    ("piano",): "piano solo",
    ("voice", "piano"): "song",
    ("violin", "violin", "viola", "cello"): "string quartet",
    ("violin", "cello", "piano"): "piano trio",
    ("soprano", "alto", "tenor", "bass"): "choir",
}

Credit = Annotated[
    Literal["opus", "poet", "arranger", "dedication", "subtitle"],
    Slot("Which credit.", word_of(**{name: name for name in _CREDITS})),
]


def _instrument_asked(question: Question) -> str | None:
    return ", ".join(question.values("part")) or None if question.is_polar and not question.says("or") else None


Instrument = Annotated[str | None, Slot("An instrument to look for.", _instrument_asked, frozenset({"part"}))]


@tool(
    "What is the title?",
    "What is this piece called?",
    "What is the name of this piece?",
    "Which piece is this?",
    "What title is printed at the top of the page?",
    "What's this song?",
    "Read the title from the sheet.",
    "What does it say at the top of the first page?",
    "Is the title Moonlight Sonata?",
    'Is this piece called "The Entertainer"?',
    "The title of the piece is Gavotte.",
    "Does it have a title?",
    "What is the heading above the music?",
    "What is the full title of the work?",
    "Does the title contain the word Sonata?",
    "What is the name of this?",
    "What name is printed in large letters at the top?",
    "What is written at the top of the page?",
    "Under what title was it printed?",
    "What piece am I looking at?",
    "Which work is shown here?",
)
def title(passage: Passage) -> Answer:
    """The printed title."""
    score = passage.score
    if not score.title:
        raise CannotAnswer("I find no title in the score.")
    rest = f" The heading also has: {'; '.join(score.credits)}." if score.credits else ""
    heading = Text(" ".join((score.title, *score.credits)))
    return Answer(f"The title is “{score.title}”.{rest}", Text(score.title), _heading(passage), (heading,))


@tool(
    "Who is the composer?",
    "Who wrote this?",
    "Who composed the piece?",
    "Who is it by?",
    "Whose piece is this?",
    "What is the author's name?",
    "Who is credited as the composer on the first page?",
    "Which composer is named at the top?",
    "Is this by Mozart?",
    "Was it composed by Clara Schumann?",
    "Did Chopin write this?",
    "The composer is Handel.",
    "What name is printed at the top right?",
    "Which person wrote the music?",
    "What is the surname of the composer?",
    "Is the composer named?",
)
def composer(passage: Passage) -> Answer:
    """The printed composer."""
    if not (name := passage.score.composer):
        heading = "; ".join(filter(None, (passage.score.title, *passage.score.credits)))
        raise CannotAnswer("I find no composer in the score." + (f" The heading has: {heading}." if heading else ""))
    return Answer(sentence(f"the composer is {name}"), Text(name), _heading(passage))


@tool(
    "What is the opus number?",
    "Who wrote the words?",
    "Who is the poet?",
    "Who arranged it?",
    "Who is it dedicated to?",
    "Is there a subtitle?",
    "What is the subtitle?",
    "Which opus is this from?",
)
def credit(passage: Passage, which: Credit) -> Answer:
    """The opus number, poet, arranger, dedication or subtitle in the heading."""
    score = passage.score
    lines = (score.title, *score.credits, score.composer) if which == "opus" else score.credits
    if found := [line for line in lines if re.search(_CREDITS[which], line, re.I)]:
        return Answer(f"The heading has “{found[0]}”.", Text(found[0]), _heading(passage))
    others = sentence(f" Its other lines are: {'; '.join(score.credits)}") if score.credits else ""
    raise CannotAnswer(f"I cannot pick out the {which} in the heading.{others}")


@tool(
    "What instruments are used?",
    "What is this written for?",
    "Which instrument is it for?",
    "What is the instrumentation?",
    "What are the parts?",
    "What are the names of the parts?",
    "Which voices or instruments are in the score?",
    "Who plays this?",
    "What ensemble performs it?",
    "In what form is the piece performed?",
    "Which instrument plays the top staff?",
    "Which instrument is on staff 3?",
    "How many instruments are there?",
    "How many parts does it have?",
    "How many different players are needed?",
    "Is there a cello part?",
    "Is this for solo piano?",
    "Is it written for violin?",
    "Is there a vocal part?",
    "Is it a solo, a duet or a quartet?",
    "Is it for voice and piano?",
    "Is this a piano piece?",
    "Is this a string quartet?",
    "Is it a duet?",
    "Which instrument has the lowest staff?",
    "What instrument is named at the start of the first staff?",
    "Does it need a singer?",
)
def instruments(
    passage: Passage, instrument: Instrument = None, count: Annotated[bool, flag("Count them.", "count")] = False
) -> Answer:
    """The parts and their instruments."""
    score = passage.score
    parts = [part for part in score.parts if set(part.staves) & set(passage.staves)]
    kinds = tuple(_instrument(score, part) for part in parts)
    names = [part.name or kind for part, kind in zip(parts, kinds, strict=True)]
    guessed = not all(part.name for part in parts)
    text = f"{'It is written for' if passage.all_staves else f'On {passage.label}:'} {listed(names)}"
    text += f" ({counted(len(parts), 'part')})" * (count or len(parts) > 1)
    text += ", to judge by the staves, as not every part is named" * guessed
    value: object = Text(listed(dict.fromkeys(kinds)))
    if instrument:
        value = all(name.strip(" 12") in kinds for name in instrument.split(","))
    also = (Text(_ENSEMBLES.get(kinds, "")), Text(" ".join(names)), len(parts))
    return Answer(
        sentence(text), len(parts) if count else value, _heading(passage), () if count else also, estimate=guessed
    )


def _instrument(score: Score, part: Part) -> str:
    if name := instrument_of(part):
        return name
    if len(part.staves) > 1:
        return "piano"
    sung = any(chord.lyrics for bar in score.bars for chord in bar.chords if chord.staff in part.staves)
    return "voice" if sung else part.name or "an unnamed instrument"


def _heading(passage: Passage) -> tuple[Evidence, ...]:
    return passage.cite([(0, None)])
