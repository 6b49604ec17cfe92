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
from museagent.agent.tools.slots import flag
from museagent.score import Part, Score

_CREDITS = {
    "opus": r"\b(?:(?:[o0]p(?:us)?|k\.? ?v?|bwv|hwv|hob|woo|d|l|s)\b\.? ?[\dIVX]+|(?:k[oö]ch|verz)\w*\b.*\d)",
    "poet": r"\b(?:words|text|poem|gedicht|lyrics|paroles|poet|po[eé]sie)\b",
    "arranger": r"\b(?:arr|arranged|edited|revised|fingered|transcribed|r[eé]vision|bearbeitet)\b",
    "dedication": r"\b(?:dedicated|gewidmet|d[eé]di[eé]e?|dedicat[ao])\b|^(?:to|à) ",
    "publisher": r"©|\b(?:copyright|verlag|[eé]dit(?:ion|eurs?)|publish\w+)\b",
    "dates": r"\b1\d{3}\b",
    "subtitle": r"",
}
_PERSON = re.compile(r"(?:(?:[A-ZÄÖÜ][^\W\d]*\.?|von|van|de|v\.) ){0,3}[A-ZÄÖÜ][^\W\d]{2,}")
_INITIALLED = re.compile(r"(?:[A-Z][a-z]{0,3}\. ?)+(?:van |von |de )?[A-Z][^\W\d]{2,}")
_ENSEMBLES = {
    ("piano",): "piano solo",
    ("voice", "piano"): "song",
    ("violin", "violin", "viola", "cello"): "string quartet",
    ("violin", "cello", "piano"): "piano trio",
    ("soprano", "alto", "tenor", "bass"): "choir",
}

_ASKS_CREDIT = {
    "opus": r"op|opus|k|kv|bwv|hwv|k[oö]e?chel|hoboken|longo|kirkpatrick|deutsch|number|no\.",
    "dedication": r"dedicat\w+|inscri\w+",
    "arranger": r"arrang\w+|edit(?:or|ed)|finger\w+|revis\w+|prepared|transcri\w+|translat\w+",
    "poet": r"poe\w+|words|text|lyric\w*|verses|librett\w+",
    "publisher": r"publish\w+|copyright|imprint|plate",
    "dates": r"dates",
    "subtitle": r"sub-?(?:title|heading)|(?:under|below|beneath) the title|collection|set|suite|cycle",
}


def _credit(question: Question) -> str | None:
    asked = [name for name, words in _ASKS_CREDIT.items() if question.says(words)]
    return "publisher" if question.says("plate") else next(iter(asked), None)


Credit = Annotated[
    Literal["opus", "poet", "arranger", "dedication", "publisher", "dates", "subtitle"], Slot("Which credit.", _credit)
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
    about=r"title[ds]?|heading|headed|(?:piece|song|it|this|work) called|name of (?:the|this) (?:piece|song|work|"
    r"tune)",
)
def title(passage: Passage) -> Answer:
    """The printed title."""
    score = passage.score
    if not score.title:
        above = [m.text for bar in score.bars[:2] for m in bar.marks if m.kind in ("tempo", "words") and m.above]
        if not (lines := [*score.credits, *filter(None, above)]):
            raise CannotAnswer("I find no title in the score.")
        text = f"I find no title as such. Above the music it says: {'; '.join(lines)}."
        return Answer(text, Text(" ".join(lines)), _heading(passage), estimate=True)
    rest = f" The heading also has: {'; '.join(score.credits)}." if score.credits else ""
    heading = Text(" ".join((score.title, *score.credits)))
    return Answer(
        f"The title is “{score.title}”.{rest}",
        Text(score.title),
        _heading(passage),
        (heading,),
        near=tuple(map(Text, score.credits)),
    )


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
    "Is this one of Haydn's?",
    "Was it composed by Clara Schumann?",
    "Did Chopin write this?",
    "The composer is Handel.",
    "What name is printed at the top right?",
    "Which person wrote the music?",
    "What is the surname of the composer?",
    "Is the composer named?",
    about=r"one of (?-i:[A-Z])\w+|composer(?! (?:wr[io]te|compose|use|ha[ds]|ma[dk]e)\b)|"
    r"composed(?<!through-composed)|who (?:wrote|is it by|is this by)|author",
)
def composer(passage: Passage) -> Answer:
    """The printed composer."""
    score = passage.score
    lines = list(filter(None, (score.title, *score.credits)))
    joined = tuple(Text(re.sub(r"(?<=[A-Z]{2}) (?=[A-Z]{2})", "", line)) for line in lines)
    if score.composer:
        return Answer(
            sentence(f"the composer is {score.composer}"), Text(score.composer), _heading(passage), near=joined
        )
    if named := [line for line in joined if _INITIALLED.fullmatch(line.strip("(). "))]:
        text = f"The heading has “{named[0]}”, who is probably the composer."
        return Answer(text, named[0], _heading(passage), estimate=True, near=joined)
    raise CannotAnswer("I find no composer in the score." + f" The heading has: {'; '.join(lines)}." * bool(lines))


@tool(
    "What is the opus number?",
    "Who wrote the words?",
    "Who is the poet?",
    "Who arranged it?",
    "Who is it dedicated to?",
    "Is there a subtitle?",
    "What is the subtitle?",
    "Which opus is this from?",
    about=r"opus|op\.|catalog\w* number|poet\w*|poem|lyricist|(?:wrote|whose) (?:the )?(?:words|text|lyrics)|"
    r"arrange[rd]|dedicat\w+|subtitle",
)
def credit(
    passage: Passage,
    which: Credit,
    claimed: Annotated[str, Slot("", lambda q: q.text * (q.is_polar and any(map(str.isdigit, q.text))))] = "",
) -> Answer:
    """The opus number, poet, arranger or editor, dedication, publisher, dates or subtitle in the heading."""
    score = passage.score
    lines = (score.title, *score.credits, score.composer) if which == "opus" else score.credits
    if found := [line for line in lines if re.search(_CREDITS[which], line, re.I)]:
        after = lines[lines.index(found[0]) + 1 :] if re.search(r"(?i)\b(?:by|von|par|de|à|to)$", found[0]) else ()
        line = " ".join((found[0], *after[:1])).replace("_", " ")
        agrees = set(re.findall(r"\d+", claimed)) <= set(re.findall(r"\d+", line))
        return Answer(f"The heading has “{line}”.", agrees if claimed else Text(line), _heading(passage))
    names = [line for line in score.credits if _PERSON.fullmatch(line.strip("(). ")) and line not in score.composer]
    if which == "poet" and names and any(chord.lyrics for bar in score.bars for chord in bar.chords):
        text = f"The heading has “{names[0]}”, who is probably the poet."
        return Answer(text, Text(names[0]), _heading(passage), estimate=True)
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
    about=r"instrument\w*|scor(?:ed|ing)|forces|medium|ensemble|performers|written for(?=\W*$)|solo|duet",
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
