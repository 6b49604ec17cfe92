"""What kind of thing all the options of a question are."""

import re
from collections.abc import Sequence

from museagent.agent.language.spelling import tidy
from museagent.agent.matching import terms_of
from museagent.agent.nearest import sides_named

NONCHORD = (
    r"passing|neighbou?r\w*|auxiliary|suspension|retardation|anticipation|appoggiatura|escape (?:note|tone)|echappee"
)
_BY_WORDS = {
    "bar": r"(?:bar|measure|m\.) ?\d+",
    "function": r"tonic|(?:pre-?|sub|secondary |applied )?dominant",
    "degree": r"(?:super|sub)?tonic|(?:sub)?(?:mediant|dominant)|leading[- ](?:note|tone)",
    "nonchord": rf"(?:\w+ )?(?:{NONCHORD})(?: note| tone)?|pedal \w+|chord tone",
    "forces": r"(?=.*(?:piano|organ|quartet|voice|orchestra|choir|violin|guitar|flute))[a-z ,]+",
}
_BY_TERMS = {
    "clefs": r"clef clef",
    "pitch": r"pitch",
    "pitches": r"pitch pitch",
    "number": r"number",
    "value": r"value",
    "values": r"(?:number |value )*value",
    "ornament": r"ornament",
    "numeral": r"numeral",
    "tonality": r"tonality",
    "tonalities": r"tonality tonality",
    "signature": r"signature",
    "meter": r"meter",
}


def kind_offered(options: Sequence[str]) -> str | None:
    if len(options) < 3:
        return None
    plain = [re.sub(r"^(?:the|an?) ", "", tidy(option).lower()) for option in options]
    if all(re.search(r"\b(?:hands?|staff|staves?|both|neither)\b", o) and sides_named(o) is not None for o in plain):
        return "side" if all(len(option.split()) < 5 for option in plain) else None
    for kind, words in _BY_WORDS.items():
        if all(re.fullmatch(words, option) for option in plain):
            return kind
    shapes = [" ".join(term.kind for term in terms_of(option) if term.value != "note") for option in options]
    return next((kind for kind, shape in _BY_TERMS.items() if all(re.fullmatch(shape, s) for s in shapes)), None)
