"""The size and shape of a score: its bars, pickup, staves, lines and pages."""

from fractions import Fraction
from typing import Annotated, Literal

from museagent.agent.answer import Answer, CannotAnswer, WrongTool
from museagent.agent.passage import Passage, lines_of, pages_of
from museagent.agent.phrasing import bars_label, counted, length_name, listed, ordinal, sentence
from museagent.agent.question import Question
from museagent.agent.tool import Slot, tool
from museagent.agent.tools.slots import Position, flag, word_of
from museagent.score.counting import count_bars
from museagent.score.repeats import unfold


def _with_pickup(question: Question) -> bool | None:
    if question.says(r"(?:not (?:count|includ)ing|excluding|without|ignoring|apart from)\b.*|full|complete|numbered"):
        return False
    return (
        True
        if question.says("including|counting") and question.says("pick-? ?up|anacrusis|up-?beat|incomplete|partial")
        else None
    )


def _unit(question: Question) -> str | None:
    if question.says(r"sheets|pagination"):
        return "pages"
    if question.has("part") and question.values("hand", "staff"):
        return "voices"
    return word_of(staff="staves", voice="voices", system="lines", line="lines", page="pages")(question)


WithPickup = Annotated[bool | None, Slot("Whether a pickup counts.", _with_pickup)]
Played = Annotated[
    bool,
    Slot(
        "Count as played, with repeats.",
        lambda q: (q.says("repeats?") and not q.says("not|without|ignoring|excluding|no")) or None,
    ),
]
Unit = Annotated[
    Literal["staves", "pages", "lines", "voices"],
    Slot("What to count.", _unit),
]


@tool(
    "How many bars are there?",
    "How many measures does the piece have?",
    "How long is the piece in bars?",
    "How many bars long is it?",
    "How long is this piece?",
    "Count the bars.",
    "What is the total number of measures?",
    "What is the bar count?",
    "What is the number of the last bar?",
    "How many full bars are there, not counting the pickup?",
    "How many bars are on the first page?",
    "How many bars are played if I take the repeats?",
    "With every repeat, how many bars do I play?",
    "How many bars is it with the repeats observed?",
    "Is the piece 32 bars long?",
    "Are there more than 50 bars?",
    "Does it have fewer than 20 measures?",
    "The score has 16 measures.",
    "What number is the final bar?",
    "What is the last bar number?",
    "Is it shorter than 16 bars?",
    "Is it longer than 40 measures?",
    "Does it consist of exactly 24 bars?",
    "How many bars are on the first line?",
    "What is its length in measures?",
    "How many bars does it run to, including the pickup?",
    "How many bars come after the pickup?",
    about=r"(?:extent|long|length) (?:\w+ ){0,3}in (?:bars|measures)|"
    r"(?:many|number of|no\. of|total(?: of)?) (?:\w+ ){0,2}(?:bars|measures)|(?:bar|measure) count|(?:bars|"
    r"measures) long|length in (?:bars|measures)|(?:last|final) (?:bar|measure) number",
)
def bar_count(
    passage: Passage,
    with_pickup: WithPickup = None,
    played: Played = False,
    pasted: Annotated[bool, Slot("", lambda q: bool(q.abc) or None)] = False,
) -> Answer:
    """How many bars there are."""
    score = passage.score
    if (
        passage.scope.bars
        and len(passage.scope.bars) == 1
        and passage.scope.bars[0].first == passage.scope.bars[0].last
    ):
        if passage.scope.bars[0].first >= 0:
            raise WrongTool("That is one bar.")
        number = score.bars[passage.bar_indices[0]].number
        return Answer(f"That is bar {number}.", number, passage.evidence())
    bars = [score.bars[index] for index in (unfold(score) if played and passage.all_bars else passage.bar_indices)]
    count, pickup = count_bars(bars), bars[0].number == 0
    text = (
        f"{'With its repeats, ' * played}{'the piece' if passage.all_bars else 'that stretch'} has "
        f"{counted(count, 'bar')}"
    )
    text += f", after a pickup ({count + 1} with it)" if pickup else ""
    if len(bars) > count + pickup:
        text += f"; counting each half of a split bar, {len(bars)}"
    value = len(bars) if pasted and with_pickup is None else count + bool(with_pickup and pickup)
    also = () if with_pickup is not None else tuple(dict.fromkeys((count + pickup, len(bars), count)))
    return Answer(sentence(text), value, passage.evidence([passage.bar_indices[0], passage.bar_indices[-1]]), also)


@tool(
    "Is there a pickup?",
    "Is there an anacrusis (upbeat measure)?",
    "Is it an anacrusis?",
    "Does the piece start with an upbeat?",
    "Is the first bar incomplete?",
    "Does it begin with a pickup bar?",
    "Does it start on the downbeat?",
    "Does it begin with a full bar?",
    "Is the first bar complete?",
    "How long is the pickup?",
    "How many beats does the anacrusis have?",
    "On which beat does the piece start?",
    "Does the piece open with an upbeat?",
    "Is the first measure a pickup measure?",
    "Does it begin on the first beat of the bar?",
    "Is the opening bar shorter than the others?",
    "The piece begins with an anacrusis.",
    "Are there any notes before the first full bar?",
    "Does the melody come in before the first barline?",
    about=r"pick-? ?up|anacrusis|up-?beat|incomplete (?:bar|measure)",
)
def pickup(
    passage: Passage,
    full: Annotated[
        bool,
        Slot(
            "",
            lambda q: (q.says("down-? ?beat|full|complete|first beat") and not q.has("pickup")) or None,
        ),
    ] = False,
    length: Annotated[bool, flag("Ask for its length in beats.", "long", "count")] = False,
) -> Answer:
    """Whether the piece starts with a pickup, and how long that is."""
    if passage.bar_indices[0] > 1:
        raise WrongTool("That asks about a later bar.")
    if passage.scope.bars and not (passage.all_staves or length):
        raise WrongTool("That asks what one hand has there.")
    entry = next((event for event in passage.events if event.chord.notes), None)
    if entry and passage.score.bars[entry.bar_index].number > 0 and not (passage.all_staves or length):
        start = float(passage.beat_of(entry.bar_index, entry.chord.onset))
        text = f"{passage.label} comes in on beat {start:.3g} of bar {passage.score.bars[entry.bar_index].number}"
        return Answer(sentence(text), (start > 1) != full, passage.evidence([entry.bar_index]), (start,))
    first = passage.score.bars[0]
    evidence = passage.cite([(0, None)])
    if not (first.meter and first.length < first.meter.length and len(passage.score.bars) > 1):
        return Answer("There is no pickup: the piece starts with a full bar.", 0 if length else full, evidence, (1,))
    beats = first.length / first.meter.beat
    start = float(passage.beat_of(0, Fraction(0)))
    text = f"The piece starts with a pickup of {beats} beat{'s' * (beats > 1)}, on beat {start:.3g}."
    return Answer(
        text,
        float(beats) if length else not full,
        evidence,
        (f"{length_name(first.length)} note",) if length else (start,),
    )


@tool(
    "How many staves are there?",
    "How many staves does each system have?",
    "How many staves per system?",
    "How many pages is it?",
    "How many pages long is the score?",
    "How many systems are on the first page?",
    "How many lines of music are there?",
    "How many lines are on page 2?",
    "How many voices are there?",
    "How many independent voices does the right hand have in bar 3?",
    "Is it written on two staves?",
    "Does it have more than 2 pages?",
    "Are there two voices in bar 5?",
    "Is it written on a grand staff?",
    "How many staves are joined in one system?",
    "On how many pages is it printed?",
    "How many systems does the piece take up?",
    "Is it a single staff?",
    "Does each system have three staves?",
    about=r"(?:many|number of) (?:\w+ )?(?:staves|staffs|pages|systems|lines|voices)",
)
def layout_count(passage: Passage, unit: Unit) -> Answer:
    """How many staves, pages, printed lines or voices there are."""
    score = passage.score
    if unit in ("pages", "lines") and not any(bar.starts or bar.place for bar in score.bars):
        raise CannotAnswer("This file does not say where its lines and pages break.")
    count = {
        "staves": lambda: len(passage.staves),
        "pages": lambda: sum(bool(set(page) & set(passage.bar_indices)) for page in pages_of(passage.sheet)),
        "lines": lambda: len(lines_of(score, passage.bar_indices)),
        "voices": lambda: len({(score.part_of(e.chord.staff), e.chord.voice) for e in passage.events if e.chord.notes}),
    }[unit]()
    noun = {"staves": "staff", "pages": "page", "lines": "line", "voices": "voice"}[unit]
    text = f"I count {counted(count, noun, unit)}" + (
        " in each system." if unit == "staves" else f" in {passage.label}."
    )
    return Answer(text, count, passage.evidence(passage.bar_indices[:1]))


@tool(
    "Which page is bar 40 on?",
    "Where is bar 17?",
    "On which line is bar 9?",
    "In which system do I find measure 12?",
    "Which bar starts page 2?",
    "What bar does the third line begin with?",
    "Which bars are on the second page?",
    "Which bar is at the end of the first line?",
    "Is bar 30 on the second page?",
    about=r"(?:which|what) (?:page|line|system)|(?:page|line|system) (?:\w+ )?(?:start|begin|end)s?|page turn",
)
def find_on_page(
    passage: Passage,
    position: Position = None,
    line: Annotated[bool, flag("The line is wanted.", "system", "line")] = False,
) -> Answer:
    """The page and line of a bar, or the bars of a page or line."""
    bars = passage.score.bars
    if passage.all_bars:
        raise WrongTool("Name a bar, a line or a page.")
    if not any(bar.starts or bar.place for bar in bars):
        raise CannotAnswer("This file does not say where its lines and pages break.")
    first, last = (bars[passage.bar_indices[end]].number for end in (0, -1))
    if passage.scope.page or passage.scope.line:
        value: object = (first, last) if not position else first if position > 0 else last
        return Answer(
            f"That {'line' if passage.scope.line else 'page'} has {passage.label}.",
            True if passage.scope.bars and not position else value,
            passage.evidence(),
        )
    index = passage.bar_indices[0]
    page, on_page = next((n, page) for n, page in enumerate(pages_of(passage.sheet), 1) if index in page)
    row, on_line = next((n, row) for n, row in enumerate(lines_of(passage.score, on_page), 1) if index in row)
    text = f"Bar {first} is on page {page}, the {ordinal(on_line.index(index) + 1)} bar of line {row}."
    return Answer(text, row if line else page, passage.evidence([index]))


@tool(
    "Which bars are doubtful?",
    "Are there any bars you are unsure of?",
    "Where might you have misread the scan?",
    "How confident are you about bar 6?",
    "Which bars of the reading are uncertain?",
    "How many doubtful bars are there?",
)
def doubtful_bars(passage: Passage, count: Annotated[bool, flag("Count them.", "count")] = False) -> Answer:
    """The bars that may have been misread from the page, and why."""
    bars = passage.score.bars
    found = [index for index in passage.bar_indices if bars[index].doubtful]
    numbers = frozenset(bars[index].number for index in found)
    reasons = listed((f"bar {bars[i].number}: {', '.join(bars[i].doubts)}" for i in found), limit=5, last="; ")
    text = (
        f"I have doubts about {bars_label(numbers)} ({reasons})."
        if found
        else f"I have no doubts about {passage.label}."
    )
    return Answer(text, len(numbers) if count else numbers, passage.evidence(found))
