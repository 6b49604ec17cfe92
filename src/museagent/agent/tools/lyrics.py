"""The words that are sung."""

from typing import Annotated

from museagent.agent.answer import Answer
from museagent.agent.matching import Text
from museagent.agent.passage import Passage
from museagent.agent.phrasing import bars_label, counted, listed
from museagent.agent.tool import Slot, tool
from museagent.agent.tools.slots import Positions, flag, pick


@tool(
    "What are the lyrics?",
    "What words are sung in bar 5?",
    "What is the first word of the song?",
    "What is the last word sung?",
    "What does the singer sing in bars 3 to 6?",
    "Which syllable is under the notes in bar 2?",
    "What is the text of the first line?",
    "Does it have lyrics?",
    "Are there any words to sing?",
    "How many verses are there?",
    'In which bar is the word "Liebe" sung?',
    'Where do the lyrics say "night"?',
    "Which staff has the lyrics?",
    "What is the first line of the text?",
)
def lyrics(
    passage: Passage,
    word: Annotated[
        str | None, Slot("Words to look for.", lambda q: next(iter(q.values("quote")), None), frozenset({"quote"}))
    ] = None,
    positions: Positions = None,
    count: Annotated[bool, flag("Count verses.", "count")] = False,
) -> Answer:
    """The words that are sung, or where some word is."""
    sung = [event for event in passage.events if event.chord.lyrics]
    if not sung:
        return Answer(
            f"There are no lyrics in {passage.label}.", 0 if count else (), passage.evidence(passage.bar_indices[:1])
        )
    verses: dict[int, list[tuple[int, str]]] = {}
    for event in (event for event in sung if event.chord.staff == sung[0].chord.staff):
        for lyric in event.chord.lyrics:
            words = verses.setdefault(lyric.verse, [])
            index, start = words.pop() if words and lyric.syllabic in ("middle", "end") else (event.bar_index, "")
            words.append((index, start + lyric.text))
    staff = sung[0].chord.staff
    if count:
        return Answer(
            f"I count {counted(len(verses), 'verse')} under the notes.",
            len(verses),
            passage.evidence([sung[0].bar_index], staff),
        )
    if word:
        size = len(word.split())
        found = [
            words[n][0]
            for words in verses.values()
            for n in range(len(words))
            if _bare(" ".join(w for _, w in words[n : n + size])) == _bare(word)
        ]
        numbers = frozenset(passage.score.bars[index].number for index in found)
        text = f"“{word}” is sung in {bars_label(numbers)}." if found else f"“{word}” is not sung in {passage.label}."
        return Answer(text, numbers, passage.evidence(found, staff), (min(numbers),) if found else ())
    if positions:
        verses = {1: [pick(verses[min(verses)], position, "word", passage.label) for position in positions]}
    texts = [" ".join(text for _, text in verses[verse]) for verse in sorted(verses)]
    text = listed((f"“{text}”" for text in texts), last=", then ")
    evidence = passage.evidence((index for words in verses.values() for index, _ in words), staff)
    return Answer(
        f"The words, under staff {staff}, are {text}.",
        Text(texts[0]),
        evidence,
        (*map(Text, texts[1:]), f"staff {staff}"),
    )


def _bare(text: str) -> str:
    return "".join(char for char in text.casefold() if char.isalnum())
