"""The user's library: finding pieces in it, and naming the piece of a page or a recording."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Annotated, Any

from museagent.agent.answer import Answer, CannotAnswer, Evidence
from museagent.agent.context import Context
from museagent.agent.passage import Passage, select
from museagent.agent.phrasing import counted, listed
from museagent.agent.question import Question
from museagent.agent.recording import Recording
from museagent.agent.scope import Scope
from museagent.agent.theory_tools import tonality
from museagent.agent.tool import CERTAIN, Slot, tool
from museagent.agent.tools.takes.hearing import heard
from museagent.errors import MuseAgentError
from museagent.library.query import EXAMPLES, QueryError
from museagent.library.records import Hit

_SHOWN = 5
_MOST = 100
_LIKELY = 1.01  # above the theory tools, which would explain the 3/4 of "find me something in 3/4"

_LIBRARY = r"(?:my|the|our) (?:\w+ )?(?:library|collection|catalog(?:ue)?|shelf|shelves)|my (?:scores|pieces|scans)"
_WORKS = r"something|anything|pieces?|songs?|scores?|works?|tunes?|music|waltz(?:es)?|sonatas?|minuets?|lieder"
_SEEK = r"find|look(?:ing)? (?:for|up)|search|suggest|recommend|give me|show me|get me|list|i (?:want|need)|i'd like"
_OWN = r"(?:do|have) (?:i|we) (?:have|own|got)"
_THIS = r"this|that|it|these|i|he|she|they|the (?:recording|photo|page|take|clip|tune|melody|audio|scan)"
_NOTE = r"[A-G](?:[#b♯♭]|[ -](?:sharp|flat))?"
_KEY = (
    rf"\bin (?:the key of )?(?:an? )?((?:{_NOTE}|[b-g][#b]?|a(?= m)) ?(?:major|minor|m)\b|{_NOTE}(?![\w#])|major|minor)"
)
_CHORD = r"[b#]?[IViv]+[o°+ø]?\d*|[A-G][#b]?(?:m|maj|dim|aug|sus)?\d?"
_AFTER_NAME = "in|with|that|which|for|and|from|called|do|is|are|have|please"
_PATTERNS = {  # each is taken out of the question before the next is looked for
    "pitch": rf"((?:\b{_NOTE}\d[\s,-]*){{3,}})",
    "chords": rf"(?:chords?|progression)(?: of)?:? ((?:(?:{_CHORD})(?![\w#])[\s,–-]*){{2,}})",
    "numerals": r"\b((?:[IViv]+[o°]?\d*\b[\s,–-]*){3,})",
    "pitch_class": rf"((?:\b{_NOTE}(?![\w#])[\s,-]*){{3,}})",
    "rhythm": r"rhythm:? ((?:\d+\.*r?[\s,]*){3,})",
    "interval": r"((?:(?<!\w)(?:[+-][mMPAd]?\d+|0)[\s,]*){3,})",
    "degree": r"degrees?:? ((?:[#b]?[1-8][\s,-]*){3,})",
    "contour": r"\b([UDR]{4,})\b",
    "meter": r"\b(\d\d?/\d\d?|(?:common|cut) time)\b",
    "clef": r"\b(treble|bass|alto|tenor|soprano) clef",
    "key": _KEY,
    "difficulty": r"(?i)\b(easy|simple|beginner|elementary|intermediate|advanced|hard|difficult|grade \d\d?)s?\b",
    "lyrics": r"(?i)(?:with the (?:words?|lyrics?|line)|lyrics?|that (?:goes|says)|mention(?:s|ing)?) [\"“]?([^\"”?]+)",
    "composer": rf"(?i)\b(?:composed |written )?by ((?:(?!(?:{_AFTER_NAME})\b)[^\W\d][\w.'-]* ?)+)",
}
_IDLE = (
    rf"{_LIBRARY}|{_SEEK}|{_OWN}|something|anything|pieces?|songs?|scores?|works?|tunes?|music|how many|please|can you"
    r"|could you|what'?s?|which|where|there|is|are|me|i|a|an|the|any|some|all|of|in|on|to|for|from|with|that|and|time"
    r"|key|meter|called|titled|named|notes?|melody|scale|has|have|contains?|containing|starts?|starting|begins?|goes|go"
    r"|play|learn|like|sheet|written|intervals?|contour|chords?|progression|use[sd]?|about|signature|does|my"
)
_PLURAL = re.compile(r"(?i)\b(waltz|march)es\b|\b(\w+(?:ata|ina|uet|urka|urne|ude|ion|gue|rag))s\b")


def _criteria(question: Question) -> dict[str, str]:
    """What a request asks for. The words that are left over are looked for in the catalogue."""
    text, found = question.text, {}
    for kind, pattern in _PATTERNS.items():
        if match := re.search(pattern, text):
            found["chords" if kind == "numerals" else kind] = match[1].strip(" ,-–")
            text = f"{text[: match.start()]} {text[match.end() :]}"
    if "difficulty" in found:
        found["difficulty"] = found["difficulty"].lower().removeprefix("grade ").replace("simple", "easy")
    if "pitch_class" in found:
        found["pitch"] = found.pop("pitch_class")
    text = _PLURAL.sub(r"\1\2", re.sub(rf"(?i)\b(?:{_IDLE}|me)\b|['’]s\b", " ", text))
    return found | ({"text": " ".join(words)} if (words := re.findall(r"\w+", text)) else {})


def _slot(kind: str, description: str) -> Slot:
    example = f' For example "{EXAMPLES[kind]}".' if kind in EXAMPLES else ""
    uses = frozenset({"meter", "tonality", "name", "clef", "number", "quote"})
    return Slot(description + example, lambda question: _criteria(question).get(kind), uses)


def _asks_to_identify(question: Question, has_music: bool) -> float:
    naming = question.says(
        rf"(?:identify|recogni[sz]e|name) (?:{_THIS}|the)(?: (?:{_WORKS}|recording|page))?"
        r"(?=\W*$| for| in| from| i)"
        rf"|(?:what|which) (?:{_WORKS}) (?:is|am|was|are|does) (?:{_THIS}|being)"
        r"|what am i (?:play|humm|sing)ing"
        rf"|where (?:is|does) (?:{_THIS})(?: page)? (?:come )?from"
        r"|find (?:me )?the (?:score|sheet music|rest) (?:of|for)"
    )
    owned = question.says(rf"{_LIBRARY}|{_OWN}") and question.says("this|that|it") and not _wants_alike(question)
    return _LIKELY + 0.01 if has_music and (naming or owned) and not question.values("subject") else 0.0


def _wants_alike(question: Question) -> bool:
    return question.says(r"(?<!'d )(?<!would )like|similar|resembl\w+|same (?:tune|melody|theme)")


def _asks_for_alike(question: Question, has_music: bool) -> float:
    elsewhere = question.says(rf"{_LIBRARY}|other (?:{_WORKS})|(?:{_SEEK}) (?:me )?(?:\w+ )?(?:{_WORKS}|passages)")
    within = question.says(r"(?:in|of|within) (?:this|the) (?:piece|score|song)")
    return _LIKELY + 0.02 if has_music and elsewhere and not within and _wants_alike(question) else 0.0


def _asks_to_search(question: Question, has_music: bool) -> float:
    if question.choices or question.abc or (has_music and question.values("subject")):
        return 0.0
    if question.says(rf"(?:{_LIBRARY})(?! (?:record|entry|card|open|close|shut))|{_OWN} (?:any|an?|some)\w*"):
        return _LIKELY if has_music else CERTAIN
    other = r"(?<! this)(?<! the)" if has_music else r"(?<! this)"
    asked = question.says(rf"(?:{_SEEK})(?: me)?(?: an?| some| any| all)?(?: \w+){{0,2}}{other} (?:{_WORKS})")
    which = question.says(r"(?:which|what) (?:pieces|songs|scores|works) (?!did|was|were|mean|will)\w+")
    by_tune = question.says(r"(?:which|what) (?:piece|song|tune) (?:goes|starts|begins|opens|has the notes)")
    if by_tune and not has_music:
        return CERTAIN
    if asked or which or by_tune:
        return _LIKELY if not has_music or not question.points_at_music else 0.0
    return 0.58 if not has_music and question.says(r"^(?:please )?(?:find|search|look for)") else 0.0


@tool(
    "Find me something in 3/4 by Schubert.",
    "Which pieces in my library have the notes E5 D#5 E5 D#5 E5 B4?",
    "Do I have any easy minuets in G major?",
    recognises=_asks_to_search,
)
def search_library(
    context: Context,
    text: Annotated[str | None, _slot("text", "Words of the title, the composer or the lyrics.")] = None,
    composer: Annotated[str | None, _slot("composer", "The composer's name.")] = None,
    lyrics: Annotated[str | None, _slot("lyrics", "Words that are sung.")] = None,
    pitch: Annotated[str | None, _slot("pitch", "Notes, with or without octaves; ? is any note.")] = None,
    interval: Annotated[str | None, _slot("interval", "Steps in semitones, for a tune in any key.")] = None,
    degree: Annotated[str | None, _slot("degree", "Degrees of the key.")] = None,
    contour: Annotated[str | None, _slot("contour", "Up, down or repeated.")] = None,
    rhythm: Annotated[str | None, _slot("rhythm", "Note values.")] = None,
    chords: Annotated[str | None, _slot("chords", "A progression, as numerals or symbols.")] = None,
    key: Annotated[str | None, _slot("key", "The estimated key.")] = None,
    meter: Annotated[str | None, _slot("meter", "A time signature.")] = None,
    clef: Annotated[str | None, _slot("clef", "A clef.")] = None,
    difficulty: Annotated[str | None, _slot("difficulty", "Estimated, from 1 to 10.")] = None,
) -> Answer:
    """Pieces in the user's library that fit everything given, with the place in each; with nothing given, them all."""
    from museagent.api.library import list_pieces
    from museagent.api.search import search

    given: dict[str, Any] = {"text": text, "composer": composer, "lyrics": lyrics, "key": key, "meter": meter}
    given |= {"pitch": pitch, "interval": interval, "degree": degree, "contour": contour, "rhythm": rhythm}
    given |= {"chords": chords, "clef": clef, "difficulty": difficulty}
    if not (given := {name: value for name, value in given.items() if value}):
        names = [piece.name for piece in list_pieces() if context.may_read(piece.path)]
        shown = f": {listed(names, between='; ')}" if names else ". `museagent library add FOLDER` adds some"
        return Answer(f"The library has {counted(len(names), 'piece')}{shown}.", len(names))
    asked = listed(f"{name.replace('text', 'the words')} “{value}”" for name, value in given.items())
    answer = _found(_allowed(context, lambda: search(**given, limit=_MOST)), asked)
    return replace(answer, estimate=bool(key or chords or difficulty or degree))


@tool("Find passages like bars 1-4 in my library.", "Find me something like this.", recognises=_asks_for_alike)
def find_similar_passages(context: Context, passage: Passage) -> Answer:
    """Other pieces in the user's library with a tune like that of these bars, in any key."""
    from museagent.api.search import search

    sheet = passage.sheet
    bars = {sheet.score.bars[index].number for index in passage.bar_indices}
    staff = None if passage.all_staves else min(passage.staves)
    hits = _allowed(context, lambda: search(like=sheet.score, bars=bars, staff=staff, limit=_MOST))
    own = {path.resolve() for path in sheet.paths}
    return _found([hit for hit in hits if hit.path not in own], f"the tune of {passage.label}")


@tool("Identify this piece.", "Is this in my library?", "What am I humming?", recognises=_asks_to_identify)
def identify_piece(context: Context) -> Answer:
    """Which piece of the user's library the attached page, recording or hummed tune is from, and the place in it."""
    from museagent.api.identify import identify, identify_music

    if context.recordings and not context.abc:
        hits = _allowed(context, lambda: identify(context.recordings[0], progress=context.progress))
    elif paths := context.sheet().paths:
        hits = _allowed(context, lambda: identify(paths, progress=context.progress))
    else:
        hits = _allowed(context, lambda: identify_music(context.sheet().score))
    if not hits:
        unknown = Answer("I do not find this piece in the library.", False)
        return unknown if context.written or context.abc else _with_description(unknown, context)
    best, *others = hits
    sure = (best.confidence or 0) >= 0.8
    shift = best.transposition or 0
    moved = f", {counted(abs(shift), 'semitone')} {'higher' if shift > 0 else 'lower'}" if shift else ""
    text = f"This {'is' if sure else 'may be'} {_described(best)}{moved}."
    text += f" It also fits {listed(map(_described, others), between='; ')}." if others else ""
    return Answer(text, True, _evidence(hits), also=(_name(best),), estimate=not sure)


def _with_description(answer: Answer, context: Context) -> Answer:
    """What can be said of a recording without knowing the piece."""
    recording = Recording(context, Scope())
    try:
        facts = [heard(recording, "length"), heard(recording, "range"), tonality.key(select(context.sheet(), Scope()))]
    except MuseAgentError:
        return answer
    told = " ".join(fact.text.partition(" Its key signature")[0] for fact in facts)
    return replace(answer, text=f"{answer.text} {told}", evidence=facts[0].evidence, estimate=True)


def _allowed(context: Context, find: Callable[[], list[Hit]]) -> list[Hit]:
    try:
        return [hit for hit in find() if context.may_read(hit.path)]
    except QueryError as error:
        kind, cause = error.args
        raise CannotAnswer(f'I cannot search for that {kind}: {cause}. An example is "{EXAMPLES[kind]}".') from None
    except MuseAgentError as error:
        raise CannotAnswer(str(error)) from None


def _found(hits: Sequence[Hit], asked: str) -> Answer:
    if not hits:
        return Answer(f"I find nothing in the library for {asked}.", False, also=(0,))
    count = "at least " * (len(hits) == _MOST) + counted(len(hits), "piece")
    shown = "; ".join(map(_described, hits[:_SHOWN]))
    text = f"I find {count} for {asked}{'. The first are' * (len(hits) > _SHOWN)}: {shown}."
    return Answer(text, True, _evidence(hits[:_SHOWN]), also=(len(hits),))


def _name(hit: Hit) -> str:
    return hit.title or hit.path.stem


def _described(hit: Hit) -> str:
    details = [hit.path.name, *([f"page {hit.page}", f"bar {hit.bar}"] if hit.page else ["a recording"])]
    details += [f"{counted(hit.errors, 'note')} different"] * bool(hit.errors) + ["offline"] * hit.offline
    return f"“{_name(hit)}”{f' by {hit.composer}' * bool(hit.composer)} ({', '.join(details)})"


def _evidence(hits: Sequence[Hit]) -> tuple[Evidence, ...]:
    return tuple(Evidence(str(hit.path), hit.page, hit.bar, hit.staff, hit.bar_index, hit.box) for hit in hits)
