"""Telling what a person asks from what they mention on the way.

In "My pupil hates black keys. What is the lowest note in bar 3?" only the second sentence counts. In "I keep tripping
over the trill in bar 5. Which note is it on?" the first is needed too. So a question has several readings, and the
controller takes the one that a tool accounts for best.
"""

import re
from dataclasses import replace

from museagent.agent.language.lexicon import concepts
from museagent.agent.language.reader import read_terms
from museagent.agent.language.terms import SCOPE_KINDS, Term
from museagent.agent.question import Question

_ABBREVIATION = (
    r"(?<!\bm\.)(?<!\bmm\.)(?<!\bb\.)(?<!\bno\.)(?<!\bop\.)(?<!\bvs\.)(?<!\bmeas\.)(?<!\bvar\.)(?<!\.[a-z]\.)"
)
_WH = r"what|which|who|whose|where|when|why|how|whereabouts"
_ORDER = (
    r"list|name|give|show|identify|tell|count|find|describe|spell|explain|write|read|compare|locate|state|select|"
    r"provide|report|supply|classify|determine|enumerate|specify|transcribe"
)
_VERB = r"is|are|was|were|am|do|does|did|has|have|can|could|should|would|will|any"
_OPENER = (
    rf"(?:(?:so|and|but|also|please|just|roughly|about|exactly),? )*"
    rf"(?:(?:in|on|at|to|for|from|by|after|under|around|over) )?(?:{_WH}|{_ORDER}|{_VERB})(?:n?'?[st])?\b"
)
_BREAK = re.compile(
    rf"(?<=[.?!]){_ABBREVIATION} +(?=\w)|, +(?=(?:numbering|counting|taking|please|give|giving)\b)|"
    rf"(?:[,:;]| [-–—]|—) *(?={_OPENER})|, +(?=so |because |as I |since )"
    r"| (?=because )",
    re.I,
)
_ASKS = re.compile(
    rf"^\W*{_OPENER}(?! I(?: |')(?!\w+ing))|^\W*(?:{_VERB}) I\b|\?\W*$|\b(?:tell me|(?:like|need|want) to know|wonder)",
    re.I,
)
_CONDITION = re.compile(
    r"^\W*(?:if|suppos\w+|assum\w+|say|ignor\w+|(?:do not|don'?t) count|count\w*|leav\w+ out|includ\w+|exclud\w+|not "
    r"counting|with(?:out)?|tak(?:e|ing)|true or false|answer|in (?:semitones|beats|seconds)|\w+ (?:number )?please)\b",
    re.I,
)
_POINTS_BACK = re.compile(
    r"\b(?:it|its|they|them|that|those|one|she|he|so|true|right|correct)\b(?! (?:hand|bar|measure))", re.I
)
_PERSONAL = re.compile(r"\b(?:i|i'?m|i'?ve|my|we|our|me|sorry|because|catalog\w*|record)\b", re.I)
_TAG = re.compile(
    r"\W*(?:(?:is|was|am|are) (?:that|this|it|she|he|i|we|they)(?: really)? (?:right|correct|true|so|"
    r"accurate|the case)|"
    r"(?:can|could) you (?:confirm|check|verify)(?: that| this| it)?|true(?: or false)?|correct|right|agreed?|"
    r"do you agree|(?:is|does|are|do)(?:n'?t)? (?:it|there|they))\W*",
    re.I,
)
_HEARSAY = re.compile(
    r"^.*\b(?:says?|said|insists?|claims?|thinks?|reckons?|believes?|swears?|told me|tells me|states?|read|assume|"
    r"suspect|(?:pretty |fairly )?sure)(?: that)?(?= (?:the|it|this|there|bar|measure|my|i|she|he)\b) ",
    re.I,
)
_AT_A_LOSS = re.compile(
    r"\b(?:(?:can ?not|\w+n['’]?t|never) (?:\w+ )?(?:remember|recall|read|see|know|(?:make|work|figure) out)|"
    r"forg[eo]t\w*|(?:unsure|not sure) (?:of|about)) (the (?!(?:word|term|name)(?: for (?:it|this|that))?\W*$)[^.?!]+)",
    re.I,
)
_ONLY_POINTS = re.compile(
    r"\W*(?:so |please |(?:can|could) you |tell me |remind me )*(what|which|where|who)"
    r"(?:(?:['’]s| is| are| was) (?:it|they|that)| (?:it is|they are))(?: again| please)?\W*",
    re.I,
)
_SMALL_TALK = {"practise", "library", "search", "play", "exist", "what", "describe", "performer", "correct", "not"}
_ASKS_ONLY = {"where", "count", "bar"}
_PLACE_GROUPS = ({"bars", "relative", "page", "line"}, {"hand", "staff", "part", "voice"}, {"beat"}, {"file"})


def readings(question: Question, *, has_music: bool) -> list[Question]:
    """The likeliest first."""
    pieces = [piece.strip() for piece in _BREAK.split(question.text) if piece.strip()]
    if len(pieces) > 1 and _TAG.fullmatch(pieces[-1]):
        claim = _HEARSAY.sub("", pieces[-2]).rstrip(".,")
        places = _places([term for piece in pieces[:-2] for term in read_terms(piece)], read_terms(claim))
        return [replace(question, text=f"True or false: {places} {claim}?"), question]
    if plain := _pointed_at(pieces):
        return [replace(question, text=plain, said=plain), question]
    asking = [bool(_ASKS.search(piece) or _CONDITION.match(piece) or _is_fronted(piece)) for piece in pieces]
    if not any(_ASKS.search(piece) for piece in pieces):
        return [question]
    if all(asking):
        main = [piece for piece in pieces if piece.endswith("?")] or [piece for piece in pieces if _ASKS.search(piece)]
        places = _places([term for piece in pieces for term in read_terms(piece)], read_terms(main[0]))
        judging = pieces[0].lower().startswith(("judging", "considering", "going by", "based on"))
        alone = replace(question, text=f"{places * (not judging)} {main[0]}".strip())
        return list(dict.fromkeys([alone, question] if judging else [question, alone]))
    core = " ".join(_closed(piece) for piece, asks in zip(pieces, asking, strict=True) if asks)
    told = [term for piece, asks in zip(pieces, asking, strict=True) if not asks for term in read_terms(piece)]
    has_subject = any(
        _is_musical(term) and term.kind == "word" and term.value not in _ASKS_ONLY for term in read_terms(core)
    )
    has_subject |= any(term.kind in ("category", "bars") for term in read_terms(core))
    leans = bool(_POINTS_BACK.search(core)) or not any(
        _is_musical(t) and t.value not in _ASKS_ONLY for t in read_terms(core)
    )
    kept = " ".join(
        _closed(piece if asks else _musical_words(piece, whole=not has_music))
        for piece, asks in zip(pieces, asking, strict=True)
    )
    bare = f"{_places(told, read_terms(core))} {core}"
    if not has_music:
        given = any(term.kind not in ("word", "filler", "piece", "ordinal", "edge", "part") for term in told)
        texts = [question.text, kept] + [core] * (not (given and leans))
    else:
        texts = [question.text, kept, *[bare] * has_subject] if leans else [bare, kept, question.text]
    return [replace(question, text=text) for text in dict.fromkeys(" ".join(text.split()) for text in texts)]


def _pointed_at(pieces: list[str]) -> str | None:
    """The plain question in "The clef is smudged, what is it?" or "I can never remember the dominant of E"."""
    if len(pieces) == 1 and not _ASKS.search(pieces[0]) and (lost := _AT_A_LOSS.search(pieces[0])):
        return f"What is {lost[1]}?"
    if len(pieces) < 2 or not (asks := _ONLY_POINTS.fullmatch(pieces[-1])):
        return None
    lost = _AT_A_LOSS.search(pieces[-2])
    terms = read_terms(lost[1] if lost else pieces[-2])
    places = [n for n, term in enumerate(terms) if _is_musical(term)]
    if not places or not (lost or terms[0].text.lower() == "the"):
        return None
    named = terms[: places[-1] + 1]
    if any(term.kind == "word" and not _is_musical(term) for term in named) or len(pieces) > 2:
        return None
    return f"{asks[1]} is {' '.join(term.text for term in named)}?"


def told_and_asked(text: str) -> tuple[str, str]:
    """The remarks, and the rest. Where the rest only points back ("which one?"), the remarks belong to it."""
    pieces = [piece.strip() for piece in _BREAK.split(text) if piece.strip()]
    asked = " ".join(piece for piece in pieces if _ASKS.search(piece) or _CONDITION.match(piece) or _is_fronted(piece))
    if not any(_is_musical(term) and term.value not in _ASKS_ONLY for term in read_terms(asked)):
        return "", text
    return " ".join(piece for piece in pieces if piece not in asked), asked


def _is_fronted(piece: str) -> bool:
    """Whether it is no sentence, but a part of the question that has been put first."""
    return piece[-1] not in ".?!" and not _PERSONAL.search(piece) and any(map(_is_musical, read_terms(piece)))


def _closed(piece: str) -> str:
    return piece if not piece or piece[-1] in ".?!" else f"{piece},"


def _is_musical(term: Term) -> bool:
    if term.kind == "word":
        return term.value in concepts() and term.value not in _SMALL_TALK
    return term.kind not in ("filler", "piece") and term.value not in ("history", "publisher", "opinion", "why")


def _musical_words(piece: str, *, whole: bool) -> str:
    """Nothing of a remark that is not about music; of one that is, all or only the words that bear on it."""
    terms = read_terms(piece)
    if not any(map(_is_musical, terms)):
        return ""
    kept = (term for term in terms if term.kind == "filler" or _is_musical(term) or term.value in ("exist", "not"))
    return piece if whole else " ".join(term.text for term in kept).replace(" ,", ",").strip(", ")


def _places(told: list[Term], asked: tuple[Term, ...]) -> str:
    """The bars and hands that only the remarks name."""
    named = {term.kind for term in asked if term.kind != "relative" or term.value}
    wanted = {kind for group in _PLACE_GROUPS if not group & named for kind in group} & SCOPE_KINDS
    if "hand" in wanted and "clef" not in named and any(term.kind == "bars" for term in told):
        wanted.add("clef")  # "bar 3 of the bass clef"
    places = [term.text for term in told if term.kind in wanted and term.value != "piano"]
    return f"In {', '.join(places)}," if places else ""
