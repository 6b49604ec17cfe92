"""Places that are named by what is printed there: "in the Trio", "after the key change", "the second half"."""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import groupby, pairwise

from museagent.agent.answer import CannotAnswer
from museagent.agent.context import Context
from museagent.agent.knowledge import named_in
from museagent.agent.language.lexicon import concepts
from museagent.agent.language.reader import read_terms
from museagent.agent.language.spelling import bare, tidy
from museagent.agent.occurrences import sung_words
from museagent.agent.question import Question
from museagent.agent.recording import Recording
from museagent.agent.scope import Scope
from museagent.score import Bar, Score

_HEADINGS = r"trio|scherzo|coda|minore|maggiore|m[ei]nuett?o?(?: II?| [12])?|var(?:iation|\.)? ?\w+"
_TEMPOS = r"largo|adagio|andante|allegretto|allegro|presto|lento|moderato|vivace|(?:meno|pi[uù]) mosso"
_SECTION = re.compile(
    rf"\b(in|of|for|during|throughout|at|into|does|is|has) (?:the )?"
    rf"(?:(first|second) (?=m[ei]nu))?({_HEADINGS}|\"[^\"]+\"(?= section| passage)|"
    rf"(?:{_TEMPOS})(?= section))(?: section| passage)?(?!\w)",
    re.I,
)
_NTHS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")
_ROMANS = ("I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")
_NTH_VARIATION = re.compile(rf"\b(?:the )?({'|'.join(_NTHS)}) variation\b", re.I)
_NAMED_SIDE = re.compile(r"\bthe (trio|m[ei]nuett?o?|scherzo(?=.*trio))\b", re.I)
_OPENING = re.compile(
    r"\bthe (?:\w+ )?intro(?:duction)?\b|\bthe opening(?: (?:theme|tune|idea|figure|melody|material|bars))?(?=\W*$)|"
    r"(?<=as )(?:at |in )?the (?:start|beginning)\b(?! of)",
    re.I,
)
_DIRECTIONS = ("Italian term", "Italian tempo", "Italian performance")
_ENGLISH = {
    "come",
    "tacet",
    "solo",
    "simile",
    "tempo",
    "still",
    "will",
    "stand",
    "rest",
    "hand",
    "also",
    "fast",
    "time",
    "back",
}
_COMPARING = r"same|restat\w+|repeat\w*|brings? back|returns?|recall\w*|like|echo\w*|identical"
_ABOUT_THE_SECTION = re.compile(r"\b(?:where|when|(?:which|what) (?:bar|measure|page|line)|is there)\b", re.I)
_NTH_SECTION = re.compile(
    r"\b(?:the )?(first|opening|second|third|last|final) (?:repeated )?(?:section|strain|part(?! of| in))\b", re.I
)
_NTH_PART = r"(?:first|1st|opening|second|2nd|middle|third|last|final) (?:half|section|part|strain)"
_UNPRINTED = re.compile(r"\b(?:in|during) the (intro(?:duction)?|exposition)\b", re.I)
_MAX_INTRO = 8  # bars
_HALF_BAR = re.compile(r"\bthe (first|second) half of (?:bar|measure|m\.) ?(\d+)\b", re.I)
_HALF = re.compile(
    r"\b(?:the )?(first|1st|second|2nd|last|latter) half\b(?![- ](?:note|rest|of (?:bar|measure|m\.)))", re.I
)
_BOUNDARIES: dict[str, Callable[[Score, int], bool]] = {
    r"key(?: signature)? change|change of key(?: signature)?": lambda score, index: _changes_key(score, index),
    r"(?:time signature|meter|metre) change|change of (?:time|meter|metre)(?: signature)?": (
        lambda score, index: score.bars[index].meter != score.bars[index - 1].meter
    ),
    r"double bar(?: ?line)?": lambda score, index: _closes(score.bars[index - 1]),
    r"repeat(?: sign| bar(?: ?line)?| mark)?": lambda score, index: bool(score.bars[index - 1].repeat_times),
}
_BESIDE = re.compile(
    r"\b(?:just |right |straight )?(after|before|up to|until|by|at) the (first |second |"
    rf"last )?({'|'.join(_BOUNDARIES)})\b",
    re.I,
)


def with_bars_named(question: Question, context: Context) -> Question:
    """The question with bar numbers for its landmarks."""
    if not (context.written or context.abc):
        return question
    text = _with_quotes(question, context)
    text = _HALF_BAR.sub(lambda found: _half_bar(context.sheet().score, found), text)
    numbered = any(not bars.counted for ranges in question.values("bars") for bars in ranges)
    if numbered and not question.says(f"{_COMPARING}|than"):
        return replace(question, text=_HALF.sub("it", text))
    if (
        not context.recordings
        and question.says("she|her|he")
        and not question.values("part", "hand")
        and sung_words(context.sheet().score)
    ):
        text = f"In the voice, {text}"
    text = _NTH_VARIATION.sub(lambda found: f"variation {_NTHS.index(found[1].lower()) + 1}", text)
    text = re.sub(r"(?i)^the (trio|coda|m[ei]nuet)(?= has| is| starts| ends)", r"In the \1, it", text)
    if (found := _SECTION.search(text)) and not (found[1] in ("does", "is") and _ABOUT_THE_SECTION.search(text)):
        name = found[3].strip('"') + {"first": " I", "second": " II"}.get((found[2] or "").lower(), "")
        if span := _section(context.sheet().score, name):
            span = (max(0, span[0] - 1), span[0]) if found[1] == "at" and question.has("change") else span
            text = text.replace(found[0], f"{found[1]} bars {span[0]}-{span[1]}")
        elif re.match(r"trio|coda|minore|maggiore|var\w*\.? ?(?:\d|[IVX]+$)|\w+ (?:II|2)", name, re.I):
            raise CannotAnswer(f"I do not find “{name}” printed in the score. Give me its bars.")
    if question.says("or|than|same|halves"):
        text = _NAMED_SIDE.sub(lambda found: _bars_or_words(context.sheet().score, found), text)
    if (found := _OPENING.search(text)) and len(question.values("bars")) == 1 and question.says(_COMPARING):
        size = max(0, (bars := question.values("bars")[0][0]).last - bars.first)
        text = text.replace(found[0], f"bars 1-{1 + size}")
    if (found := _BESIDE.search(text)) and not question.says(r"go(?:es)? back|(?:where|what) do (?:i|we)|return|send"):
        text = text.replace(found[0], _beside(context.sheet().score, found))
    if (found := _NTH_SECTION.search(text)) and not (
        _ABOUT_THE_SECTION.search(text) or (question.has("repeat", "repeated") and not question.is_polar)
    ):
        span = _nth_section(context.sheet().score, found[1].lower())
        text = text.replace(found[0], f"bars {span[0]}-{span[1]}") if span else text
    if (found := _UNPRINTED.search(text)) and not sung_words(context.sheet().score):
        text = text.replace(found[0], f"in {_unprinted(context.sheet().score, found[1].lower())}")
    if _HALF.search(text):
        numbers = _numbers(question, context)
        middle = _middle(context.sheet().score, numbers, by_repeat=not context.recordings)
        halves = f"bars {numbers[0]}-{middle}", f"bars {min(middle + 1, numbers[-1])}-{numbers[-1]}"
        text = re.sub(r"(?i)(half\b.*\b(?:than|as|with|to) (?:in )?the (?:first|second))(?=\W*$)", r"\1 half", text)
        text = _HALF.sub(lambda half: halves[half[1].lower() not in ("first", "1st")], text)
    return replace(question, text=text)


def _bars_or_words(score: Score, found: re.Match[str]) -> str:
    span = _section(score, found[1])
    return f"bars {span[0]}-{span[1]}" if span else found[0]


def _with_quotes(question: Question, context: Context) -> str:
    """Words that mean nothing here but are printed or sung in the score are a quotation: "where is con forza?"."""
    text = question.text
    if not question.says(r"where|when|bars?|measures?|section|passage|sung|sings?|word") or question.values("quote"):
        return text
    runs = [
        [term.text for term in run]
        for strange, run in groupby(read_terms(text), lambda term: term.kind == "word" and term.value not in concepts())
        if strange
    ]
    if not runs:
        return text
    score = context.sheet().score
    printed = {bare(word) for bar in score.bars for mark in bar.marks for word in (mark.text, *mark.text.split())}
    printed |= {bare(word) for word in sung_words(score).values()}
    for run in runs:
        for words in (
            " ".join(run[a:b])
            for size in range(len(run), 0, -1)
            for a in range(len(run) - size + 1)
            for b in [a + size]
        ):
            if len(words) > 3 and words.lower() not in _ENGLISH and (bare(words) in printed or _is_direction(words)):
                return re.sub(rf"(?<!\w){re.escape(words)}(?!\w)", f'"{words}"', tidy(text), count=1)
    return text


def _is_direction(words: str) -> bool:
    named = named_in(words)
    return len(named) == 1 and len(named[0][1]) == len(words.split()) and named[0][0].topic.startswith(_DIRECTIONS)


def _numbers(question: Question, context: Context) -> list[int]:
    """Of the bars that were played, if the question is about playing; else of them all."""
    if context.recordings and question.is_about_playing:
        return sorted({bar.bar for bar in Recording(context, Scope()).attempts()})
    return sorted({bar.number for bar in context.sheet().score.bars})


def _half_bar(score: Score, found: re.Match[str]) -> str:
    """Harmony is asked for by the beat on which that half starts."""
    meter = next((bar.meter for bar in score.bars if bar.number == int(found[2])), None)
    if (
        not meter
        or (beats := meter.length / meter.beat) % 2
        or not re.search(r"(?i)chord|harmon|numeral", found.string)
    ):
        return found[0]
    return f"beat {1 if found[1].lower() == 'first' else beats // 2 + 1} of bar {found[2]}"


def _middle(score: Score, numbers: list[int], *, by_repeat: bool) -> int:
    """The last bar of the first half, which in a piece with one inner repeat sign ends at that sign."""
    signs = [bar.number for bar in score.bars if bar.repeat_times and bar.number < numbers[-1] - 2]
    return signs[0] if by_repeat and len(signs) == 1 else numbers[(len(numbers) - 1) // 2]


def _unprinted(score: Score, name: str) -> str:
    """The bars of a section that no heading names, where a repeat sign shows them."""
    bars = score.bars
    ends = [before.number for before, bar in pairwise(bars[: _MAX_INTRO + 2]) if bar.repeat_start or _closes(before)]
    if name == "exposition":
        ends = [bar.number for bar in bars[:-1] if bar.repeat_times]
    if not ends:
        raise CannotAnswer(f"I cannot tell where the {name} starts and ends. Give me its bars.")
    return f"bars {bars[0].number}-{ends[0]}"


def _section(score: Score, name: str) -> tuple[int, int] | None:
    """From the bar that a heading stands over to the next heading, or to the end."""
    pattern = re.sub(r"(?i)^var\w*\\?\.?\\? ?", r"var\\w*\\.? ?", re.escape(name))
    pattern = re.sub(r"(?<=\?)[1-9]$", lambda n: f"(?:{n[0]}|{_ROMANS[int(n[0]) - 1]})", pattern)
    wanted = re.compile(rf"\b{pattern}\b", re.I)
    words = [
        (i, m.text) for i, bar in enumerate(score.bars) for m in bar.marks if m.kind in ("words", "tempo", "rehearsal")
    ]
    words = [(index, text) for index, text in words if not re.search(r"(?i)da capo|d\. ?c\b", text)]
    headings = [index for index, text in words if re.match(rf"(?:{_HEADINGS}|{_TEMPOS})\b", text, re.I)]
    start = next((index for index, text in words if wanted.search(text)), None)
    if re.match(
        r"(?i)m[ei]nu|trio|scherzo", name
    ):  # the second dance also shows by its key signature, or by a final barline
        seams = [
            i for i in range(8, len(score.bars) - 4) if _changes_key(score, i) or score.bars[i - 1].barline == "final"
        ]
        headings = sorted({*headings, *seams[:1]}) if not any(index > 1 for index in headings) else headings
        second = next((index for index in headings if index > 1), None)
        start = (start or second) if re.search(r"(?i)trio|(?:II|2)$", name) else 0 if second else None
    if start is None:
        return None
    end = next((index for index in headings if index > start + 1), len(score.bars)) - 1
    if start not in headings and start:  # a word of expression holds until the next double bar
        end = next((i for i in range(start + 1, end) if _closes(score.bars[i])), min(end, start + 8))
    if start and score.bars[start].number == score.bars[start - 1].number and start < end:
        start += 1  # its upbeat shares a number with the bar before
    return score.bars[start].number, score.bars[end].number


def _beside(score: Score, found: re.Match[str]) -> str:
    starts_here = next(test for words, test in _BOUNDARIES.items() if re.fullmatch(words, found[3], re.I))
    indices = [index for index in range(1, len(score.bars)) if starts_here(score, index)]
    nth = {"second ": 1, "last ": -1}.get((found[2] or "").lower(), 0)
    if len(indices) <= max(nth, 0):
        raise CannotAnswer(f"I find no {found[2] or ''}{found[3]} within the piece.")
    index = indices[nth]
    if found[1].lower() in ("by", "at"):
        return f"in bar {score.bars[index - ('change' not in found[3])].number}"
    if found[1].lower() != "after":
        return f"in bars {score.bars[0].number}-{score.bars[index - 1].number}"
    end = next((later for later in indices if later > index), len(score.bars)) - 1
    return f"in bars {score.bars[index].number}-{score.bars[end].number}"


def _nth_section(score: Score, nth: str) -> tuple[int, int] | None:
    """Between double barlines and repeat signs; None if there are not so many."""
    bars = score.bars
    sections = list(pairwise([*section_starts(score), len(bars)]))
    place = {"second": 1, "third": 2, "last": -1, "final": -1}.get(nth, 0)
    if len(sections) <= max(place, 1):
        return None
    first, end = sections[place]
    first += bool(first and bars[first].number == bars[first - 1].number and first + 1 < end)
    return bars[first].number, bars[end - 1].number


def section_named(question: Question) -> str | None:
    found = re.search(rf"(?i)\b(?:{_NTH_PART}|{_HEADINGS})\b", question.text)
    return found[0] if found else "second section" if question.says("after the double bar") else None


def section_bars(score: Score, name: str) -> tuple[int, int] | None:
    """The first and last bar of "the Trio", "the second half" or "the first section"."""
    if not re.fullmatch(_NTH_PART, name, re.I):
        return _section(score, name)
    nth, noun = name.lower().replace("1st", "first").replace("2nd", "second").replace("middle", "second").split()
    if noun != "half":
        return _nth_section(score, nth)
    numbers = sorted({bar.number for bar in score.bars})
    middle = _middle(score, numbers, by_repeat=True)
    return (numbers[0], middle) if nth == "first" else (min(middle + 1, numbers[-1]), numbers[-1])


def section_starts(score: Score) -> list[int]:
    """The positions of the first bar, and of those after a double barline or a repeat sign."""
    bars = score.bars
    return [index for index, bar in enumerate(bars) if not index or (_closes(bars[index - 1]) and not bar.endings)]


def heading_over(score: Score, index: int) -> str:
    """The words that head the section which starts here, or else its tempo."""
    marks = [mark for bar in score.bars[max(0, index - 1) : index + 2] for mark in bar.marks if mark.text]
    named = [mark for mark in marks if re.match(rf"(?:{_HEADINGS})\b", mark.text, re.I)]
    return next((mark.text for mark in named or marks if named or mark.kind == "tempo"), "")


def _changes_key(score: Score, index: int) -> bool:
    keys = [change.key.fifths for bar in score.bars[: index + 1] for change in bar.keys if change.staff == 1]
    return any(change.staff == 1 for change in score.bars[index].keys) and len(keys) > 1 and keys[-1] != keys[-2]


def _closes(bar: Bar) -> bool:
    return bar.barline != "single" or bool(bar.repeat_times)
