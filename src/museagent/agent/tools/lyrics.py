"""The words that are sung."""

import re
from collections import Counter
from typing import Annotated

from museagent.agent.answer import Answer, CannotAnswer, WrongTool
from museagent.agent.language.spelling import bare
from museagent.agent.matching import Text
from museagent.agent.occurrences import sung_words
from museagent.agent.passage import Passage
from museagent.agent.phrasing import bars_label, counted, listed
from museagent.agent.question import Question
from museagent.agent.tool import Slot, tool
from museagent.agent.tools.slots import Positions, flag, pick
from museagent.theory.repetition import Stroke, resemblance

_VERSE_OPENING_BARS = 4
_LINE_WORDS = 8
_COMMON_WORDS = {
    "German": "der die das und ich du mit nicht ein mein ist sie im dem den",
    "English": "the and of to you my is that with thy love",
    "French": "le les et je de des une mon qui dans est vous",
    "Italian": "il che di non per mio mia del con gli",
    "Latin": "et nobis dominus deus est qui ave sanctus in",
    "Spanish": "el los y que mi por una con del",
}


def _step(question: Question) -> int | None:
    return 1 if question.says("after|follows") else -1 if question.says("before|precedes") else None


def _unit(question: Question) -> str | None:
    return next((unit for unit in ("syllable", "word") if question.says(f"{unit}s")), None)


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
    about=r"strophes?|language|"
    r"lyrics?|words?|syllables?|verses?|text|stanzas?",
)
def lyrics(
    passage: Passage,
    word: Annotated[
        str | None, Slot("Words to look for.", lambda q: next(iter(q.values("quote")), None), frozenset({"quote"}))
    ] = None,
    positions: Positions = None,
    count: Annotated[bool, flag("Count verses.", "count")] = False,
    unit: Annotated[str | None, Slot("", _unit)] = None,
    step: Annotated[int | None, Slot("1 for the word after that one, -1 before.", _step)] = None,
    of_verses: Annotated[
        bool, Slot("", lambda q: q.says("verses?|stanzas?|strophes?") and q.has("count", "where"))
    ] = False,
    of_singing: Annotated[
        bool,
        Slot(
            "",
            lambda q: (
                (q.is_polar and not q.values("bars"))
                or q.says(r"lyric\w*|s[iu]ng\w*|verses?|syllables?|stanzas?|voice|vocal")
            ),
        ),
    ] = True,
    several: Annotated[
        bool,
        Slot("A line's worth.", lambda q: q.says("words|text|lyrics|line|incipit") and not q.says("word|syllable")),
    ] = False,
) -> Answer:
    """The words that are sung, or where some word is."""
    sung = [event for event in passage.events if event.chord.lyrics]
    if not sung and not (of_singing or sung_words(passage.score)):
        raise WrongTool("That asks for words of direction.")
    if not sung:
        return Answer(
            f"There are no lyrics in {passage.label}.", 0 if count else (), passage.evidence(passage.bar_indices[:1])
        )
    verses: dict[int, list[tuple[int, str]]] = {}
    for event in (event for event in sung if event.chord.staff == sung[0].chord.staff):
        for lyric in event.chord.lyrics:
            words = verses.setdefault(lyric.verse, [])
            index, start = words.pop() if words and lyric.syllabic in ("middle", "end") else (event.bar_index, "")
            words.append((index, start + re.sub(r"^\d\.\s*", "", lyric.text)))
    staff = sung[0].chord.staff
    if of_verses and len(verses) == 1 and len(starts := _verse_starts(passage, staff)) > 1:
        text = f"The tune of the voice comes {len(starts)} times, so the verses seem to start in {bars_label(starts)}."
        value = (
            len(starts) if count else pick(starts, positions[0], "verse", passage.label) if positions else tuple(starts)
        )
        cited = [index for index, bar in enumerate(passage.score.bars) if bar.number in starts]
        return Answer(text, value, passage.evidence(cited, staff), estimate=True)
    if count and unit and not word:
        total = len(verses[min(verses)]) if unit == "word" else sum(event.chord.staff == staff for event in sung)
        return Answer(f"I count {counted(total, unit)} in {passage.label}.", total, passage.evidence(staff=staff))
    if count and not word:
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
            if bare(" ".join(w for _, w in words[n : n + size])) == bare(word)
        ]
        numbers = frozenset(passage.score.bars[index].number for index in found)
        if step and found:
            line = [each for _, each in verses[min(verses)]]
            place = next((n for n, each in enumerate(line) if bare(each) == bare(word.split()[-(step > 0)])), 0)
            beside = pick(line, place + step + 1, "word", passage.label)
            text = f"“{beside}” comes {'after' if step > 0 else 'before'} “{word}”."
            return Answer(text, Text(beside), passage.evidence(found[:1], staff))
        text = f"“{word}” is sung in {bars_label(numbers)}." if found else f"“{word}” is not sung in {passage.label}."
        also = (min(numbers),) if found and not count else ()
        return Answer(text, len(found) if count else numbers, passage.evidence(found, staff), also)
    if several and positions in ([1], [-1]):
        words = verses[min(verses)]
        verses = {1: words[:_LINE_WORDS] if positions == [1] else words[-_LINE_WORDS:]}
    elif positions:
        verses = {1: [pick(verses[min(verses)], position, "word", passage.label) for position in positions]}
    texts = [" ".join(text for _, text in verses[verse]) for verse in sorted(verses)]
    text = listed((f"“{text}”" for text in texts), last=", then ")
    evidence = passage.evidence((index for words in verses.values() for index, _ in words), staff)
    return Answer(
        f"The words, under staff {staff}, are {text}.",
        Text(texts[0]),
        evidence,
        (*map(Text, texts[1:]), f"staff {staff}", *map(Text, texts[0].split()[:_LINE_WORDS])),
    )


def _verse_starts(passage: Passage, staff: int) -> list[int]:
    """The bars where the words of a song that is written out begin again to the same tune."""
    bars = passage.score.bars
    sung = [index for index, bar in enumerate(bars) if any(c.lyrics for c in bar.chords if c.staff == staff)]

    def tune(start: int) -> list[Stroke]:
        return [
            Stroke(n, float(chord.onset), float(chord.duration), chord.notes[-1].pitch)
            for n, bar in enumerate(bars[start : start + _VERSE_OPENING_BARS])
            for chord in bar.chords
            if chord.staff == staff and chord.notes
        ]

    starts = sung[:1]
    for index in sung:
        if index > starts[-1] + _VERSE_OPENING_BARS and resemblance(tune(sung[0]), tune(index), moved=False)[0] > 0.6:
            starts.append(index)
    return [bars[index].number for index in starts]


@tool("In what language are the words?", "Is it sung in German?", about="language")
def language_of_lyrics(passage: Passage) -> Answer:
    """The language of the words that are sung, judged by its commonest small words."""
    words = Counter(map(bare, sung_words(passage.score).values()))
    counts = {name: sum(words[word] for word in common.split()) for name, common in _COMMON_WORDS.items()}
    if not counts[best := max(counts, key=counts.__getitem__)]:
        raise CannotAnswer("I find too few words to tell their language.")
    return Answer(
        f"The words seem to be in {best}.", Text(best), passage.evidence(passage.bar_indices[:1]), estimate=True
    )
