"""Cutting text into terms."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache

from museagent.agent.language.lexicon import look_up
from museagent.agent.language.music import EARLY, MUSIC, TERSE
from museagent.agent.language.places import PLACES
from museagent.agent.language.rules import Rule, rule
from museagent.agent.language.spelling import digits, tidy
from museagent.agent.language.terms import Term

_FIRST_MARKER = 0xE000  # a term that a rule has found stands in the text as one private-use character
_MAX_MARKERS = 6000

_QUOTED = r"\"([^\"]{1,200})\"|(?<![\w'])'([^']{2,200})'(?!\w)"
_ASIDES: tuple[Rule, ...] = (
    rule(
        rf"(?<=\w)(?<!\bis)(?<!\bit) (?:titled|entitled|called|named) (?:{_QUOTED})(?=.{{3}})"
        rf"|(?<=of the piece) (?:titled|entitled|called|named) (?:{_QUOTED})",
        lambda m: Term("aside", m[0]),
    ),
    rule(
        r"\((?:use|using|e\.?g|for example|such as|answer|give|in |with |I, II|where|middle|scientific|if )[^()]*\)",
        lambda m: Term("aside", m[0]),
    ),
    rule(r"\([^()]*\b(?:separately|individually)\)", lambda m: Term("aside", m[0].lower())),
    rule(
        r"\(?\b(?:excluding|ignoring|ignore|not counting|not including|without counting|leaving out|apart from"
        r"|other than|except|including|counting|regardless of|in any octave|disregarding)\b[^,;.?()]{0,60}?(?:\)"
        r"|(?=[,;.?(]|$| (?:how|what|which|in (?:bar|measure|the)|are|is|does)\b))",
        lambda m: Term("aside", m[0].lower()),
    ),
    rule(
        r"\b(?:in|using|use|as|with) (?:scientific pitch(?: notation)?|kern\+?(?: notation| format"
        r"| representation)?|json(?: format)?|octave numbers?|(?:its|the|their) octaves?|(?:british"
        r"|american) (?:terms|names))",
        lambda m: Term("aside", m[0].lower()),
    ),
    rule(
        r"(?<=, )[\w -]{3,24} (?:included|excluded|aside)\b",
        lambda m: Term("aside", " ".join(m[0].lower().split()[::-1])),
    ),
    rule(_QUOTED, lambda m: _quote(m[1] or m[2])),
)


@lru_cache(maxsize=512)
def read_terms(text: str, *, terse: bool = False) -> tuple[Term, ...]:
    """The terms of a sentence, fillers included. `terse` is for an option or a value, which is no sentence."""
    found: list[Term] = []
    text = tidy(text)
    if not terse:
        text = _apply(_ASIDES, text, found)
    text = _apply((*EARLY, *PLACES, *(TERSE if terse else ()), *MUSIC), digits(text), found)
    terms: list[Term] = []
    for marker, stop, run in re.findall(r"([\ue000-\uf8ff])|([,;:.?!])|([^\ue000-\uf8ff,;:.?!()]+)", text):
        if stop:
            terms.append(Term("filler", "_", ","))
        terms += [found[ord(marker) - _FIRST_MARKER]] if marker else look_up(re.findall(r"[^\W_]+", run))
    return tuple(terms)


def _quote(text: str) -> Term:
    """Quoted words are a quotation, unless they are just one sign or value: "ff"."""
    inner = [term for term in read_terms(text) if term.kind != "filler"]
    alone = len(inner) == 1 and inner[0].kind not in ("word", "piece", "edge", "part")
    return inner[0] if alone else Term("quote", text.strip(" ?.,"))


def _apply(rules: Iterable[Rule], text: str, found: list[Term]) -> str:
    for pattern, make, flags in rules:
        pieces, position = [], 0
        for match in re.finditer(pattern, text, flags):
            if len(found) < _MAX_MARKERS and (term := make(match)):
                pieces += [text[position : match.start()], chr(_FIRST_MARKER + len(found))]
                found.append(replace(term, text=match[0]))
                position = match.end()
        text = "".join([*pieces, text[position:]])
    return text
