"""Taking a term, or the description of one, out of the words that frame it as a quiz does."""

import re

from museagent.agent.knowledge.base import named_in
from museagent.agent.knowledge.index import is_known, is_telling, weight
from museagent.agent.knowledge.words import ideas, plain_words

_QUOTED = re.compile(r"(?<!\w)(?:[\"“«]([^\"”»]+)[\"”»]|['‘](.+?)['’](?!\w))")
_BREAK = re.compile(r"(?<=\w\w[.?!]) +|: +| [-–—] |—")
_OF_WORDS = re.compile(
    r"\b(?:terms?|words?|names?|label\w*|call(?:ed)?|defin\w+|mean\w*|descri\w+|expla\w+|gloss\w*|dictionary|vocabulary|"
    r"clue|flash ?cards?|concept|entry|expression|understand|sense|paraphrase|translat\w+|refer\w*|match\w*|answer)\b",
    re.I,
)
_NEGATED_ASK = re.compile(  # the "which" of "a form in which the tune does not return" asks nothing
    r"(?:^\W*|[.,:;?!] |\b(?:me|and|but|so|say|know|identify|select|choose|pick|state|decide|indicate|out) )"
    r"(?:(?:in|of|to|for|on|at) )?(?:which|what)\b[^:.\"“]*(?:\bnot\b|n't\b)(?<!do not)(?<!that is not)|\bexcept\b",
    re.I,
)
_FRAME = frozenset(
    ideas(
        "phrase expression term technical theory lesson answer question subject entry card front back side reverse "
        "list "
        "below above following complete sentence fill blank gap proper right exact single one best closest nearest "
        "score part margin heading book text read come across meet find appear say speak use idea sum up capture four "
        "italian standard usual accepted short plain beginner class test note crossword puzzle quiz "
        "recall can t don not"
    )
)
_TURNS_IT = re.compile(
    r"\b(?:opposite|reverse of|antonym|cancel\w*|undo\w*|differ\w*|instead of|who (?!has|is|was)\w+)\b", re.I
)
_PLACED = re.compile(r"\b(?:after|before|follow(?:s|ed by)|precede\w*|why|how many|abbreviat\w+)\b", re.I)
_MAX_TERM_WORDS = 5
_LITTLE = 3.0  # the weight of the words that a frame may have beside those


def is_negated(question: str) -> bool:
    """As in "which is not a cadence?"."""
    return bool(_NEGATED_ASK.search(question))


def asks_for_definition(question: str) -> bool:
    """Whether it is about what a word means, or which word has a meaning."""
    return bool(_QUOTED.search(question) or _OF_WORDS.search(question))


def is_definition(question: str) -> bool:
    """Whether it asks for nothing but the meaning of a term, or the term for a meaning in quotation marks."""
    quotes = len(_QUOTED.findall(question)) == 1 and bool(_OF_WORDS.search(_QUOTED.sub(" ", question)))
    return quotes or bool(re.match(r"(?i)define\b|what defines\b", question))


def unframed(question: str, *, of_terms: bool, of_meanings: bool) -> str:
    """The flags tell whether the options are terms, or else phrases that could be the meanings of terms."""
    quoted = [found[1] or found[2] for found in _QUOTED.finditer(question)]
    rest = _QUOTED.sub(" ", question)
    if len(quoted) == 1 and not _TURNS_IT.search(rest):
        if of_terms and quoted[0][0].islower() and not _is_a_name(quoted[0]):
            return quoted[0]
        if of_meanings and len(quoted[0].split()) <= _MAX_TERM_WORDS and not _PLACED.search(rest):
            return f'What does "{quoted[0]}" mean?'
    if len(quoted) == 1 and not _names_more(rest):
        if _is_a_name(quoted[0]):
            return f'What does "{quoted[0]}" mean?' if not of_terms and _is_frame(rest, times=3) else question
        return quoted[0] if of_terms and len(quoted[0].split()) + 6 * _is_frame(rest, times=3) > 5 else question
    if of_terms:
        parts = _BREAK.split(question)
        return " ".join(part for part in parts if not (_OF_WORDS.search(part) and _is_frame(part))) or question
    names = [" ".join(name) for _, name in named_in(question)]
    names = [name for name in names if not set(ideas(name)) <= _FRAME] or names
    if len(set(names)) == 1 and _OF_WORDS.search(question):
        before, _, after = " ".join(plain_words(question)).partition(names[0])
        placed = re.match(r" (?:\w+ed )?(?:above|below|over|under|after|before|through|with|on)\b", after)
        return f'What does "{names[0]}" mean?' if _is_frame(f"{before} {after}") and not placed else question
    return question


def _is_frame(text: str, *, times: int = 1) -> bool:
    return weight(idea for idea in set(ideas(text)) - _FRAME if is_known(idea)) < times * _LITTLE


def _is_a_name(text: str) -> bool:
    return sum(len(name) for _, name in named_in(text)) >= len(plain_words(text)) - 1 and len(named_in(text)) in (1, 2)


def _names_more(text: str) -> bool:
    return any(is_telling(name) and not set(ideas(" ".join(name))) <= _FRAME for _, name in named_in(text))
