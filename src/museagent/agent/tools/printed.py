"""Words that are printed among the notes, and what they mean."""

from museagent.agent.answer import Answer, WrongTool
from museagent.agent.matching import Text
from museagent.agent.occurrences import Occurrence, as_printed, cite, occurrences
from museagent.agent.passage import Passage
from museagent.agent.phrasing import bars_label, listed, sentence
from museagent.agent.things import MARKINGS
from museagent.agent.tool import Choices, tool
from museagent.agent.tools.lyrics import lyrics
from museagent.agent.tools.slots import Position

_MAX_EXPLAINED = 3
_ABBREVIATED = {"crescendo": "a crescendo (cresc.)", "diminuendo": "a diminuendo (dim.)"}


def _words_in(passage: Passage) -> list[Occurrence]:
    """Those of every staff, since words between two staves belong to both."""
    return [
        Occurrence(as_printed(" ".join(mark.text.split())), frozenset({mark.kind}), index, mark.onset, mark.staff)
        for index in passage.bar_indices
        for mark in passage.score.bars[index].marks
        if mark.kind in ("words", "tempo", "jump") and any(map(str.isalpha, mark.text))
    ]


@tool(
    "What word is printed in bar 12?",
    "What direction is written above the first bar?",
    "Which Italian term is there in bar 8?",
    "What does it say between the staves in bar 3?",
    "What instruction is given at the end?",
    about=r"(?:section )?label(?! of)(?<!chord label)|does it read|"
    r"words?|directions?(?! (?:does|do|of|is the (?:melody|line|bass)))|instructions?|"
    r"(?:italian|german|french) term|"
    r"(?:it|score|music) says?|abbreviation|text",
)
def printed_words(passage: Passage, position: Position = None) -> Answer:
    """The words of direction that are printed in some bars: dolce, rit., Fine."""
    if passage.scope.bars and passage.bar_indices[0] == 1 and passage.score.bars[0].number == 0:
        passage = passage.narrowed((0, *passage.bar_indices))  # what stands over the pickup runs into the first bar
    found = _words_in(passage)
    if not found and any(event.chord.lyrics for event in passage.events):
        return lyrics(passage)
    if not found:
        signs = [item for item in occurrences(passage) if "hairpin" in item.tags or "dynamic" in item.tags]
        names = frozenset(item.name for item in signs)
        others = listed(_ABBREVIATED.get(name, name) for name in sorted(names))
        text = f"I find no words of direction in {passage.label}" + f", only {others}" * bool(names)
        return Answer(f"{text}.", (), passage.evidence(passage.bar_indices[:8]), (names,) * bool(names))
    if position:
        found = [item for item in found if item.bar_index == found[0 if position > 0 else -1].bar_index]
    bars = passage.score.bars
    told = (f"“{item.name}” in {bars_label([bars[item.bar_index].number])}" for item in found)
    words = list(dict.fromkeys(item.name for item in found))
    also = (frozenset(words), *map(Text, words[1:]))
    return Answer(f"It says {listed(dict.fromkeys(told), limit=12)}.", Text(words[0]), cite(passage, found), also)


@tool(
    "What does the marking in bar 5 mean?",
    "What does the tempo marking mean?",
    "What does the word in bar 9 tell me to do?",
    "Explain the sign in bar 2.",
    "Translate the direction at the start.",
    about=r"(?:marking|mark|sign|symbol|word|term|direction|instruction)s? (?:\S+ ){0,7}(?:mean|tell me|"
    r"in english)|translate",
)
def meaning_of_marking(passage: Passage, position: Position = None, choices: Choices = None) -> Answer:
    """What the words and signs of some bars mean, or else the opening tempo."""
    from museagent.agent.knowledge import choosing, named_in

    if passage.all_bars:
        passage = passage.narrowed(passage.bar_indices[-2:] if position == -1 else passage.bar_indices[:2])
    signs = [item for item in occurrences(passage) if item.tags.intersection(MARKINGS) and item.name != "slur"]
    found = [(item, entry) for item in (*_words_in(passage), *signs) for entry, _ in named_in(item.name)]
    if not (entries := list(dict.fromkeys(entry for _, entry in found))[:_MAX_EXPLAINED]):
        raise WrongTool(f"I find no marking that I know in {passage.label}.")
    names = ", ".join(entry.name for entry in entries)
    chosen = (choosing.choose(f"What does {entry.name} mean?", choices) for entry in entries if choices)
    choice = next((finding.choice for finding in chosen if finding), None)
    text = sentence(f"{passage.label} has {listed(dict.fromkeys(item.name for item, e in found if e in entries))}")
    text += f" {' '.join(map(str, entries))} [Glossary: {names}]"
    evidence = cite(passage, [item for item, _ in found])
    return Answer(text, Text(entries[0].meanings[0]), evidence, choice=choice, source=names)
