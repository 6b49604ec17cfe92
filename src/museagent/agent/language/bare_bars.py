"""Bar numbers said without the word, as in a rehearsal: "dynamic at 17?", "LH 45", "is 15 the same as 7?"."""

import re

_NUMBERS = r"\d{1,3}(?: ?[-–] ?\d{1,3})?"
_COUNTS_NOTHING = (
    r"(?=\W*$|[,:;?]|\.(?!\d)| (?:in|on|is|are|does|do|has|have|the|than|what|which|onwards?|for|and (?!a |\d))\b)"
)
_UNITS = (
    r"(?:\w+ )?(?:notes|beats|times|bars|measures|semitones|octaves?|sharps|flats|keys|voices|chords|rests|fingers)"
)
_PLACES = (
    re.compile(rf"(\b(?:at|in|through|from|until|around) )({_NUMBERS}){_COUNTS_NOTHING}", re.I),
    re.compile(
        rf"(\b[LR]\.?H\.?,? |\b(?:hand|voice|bass|melody|staff|stave), )({_NUMBERS})\b(?![/.]\d| {_UNITS})", re.I
    ),
    re.compile(
        rf"(^(?:is|are|does) )({_NUMBERS})(?= (?:just |exactly )?(?:the same|like|identical|differ|repeat|match))", re.I
    ),
    re.compile(r"(\b(?:each|every) (?:bar|measure) from )(\d{1,3} (?:to|through) \d{1,3})", re.I),
    re.compile(r"([a-z], )(\d{1,3} ?[-–] ?\d{1,3})(?=\W*$|[.?] )"),
)
_OTHER_NUMBERS = re.compile(
    r"(?:\b(?:it|this|piece|counted|felt|conducted|beat|divided|grouped|beamed) in"
    r"|scale (?:from|of).*|\b(?:fingers?|fingering|beats?|degrees?|grade|verses?|lines?|pages?)\b.{0,12}) $",
    re.I,
)
_PACE = re.compile(r"\b(?:tempo|speed|metronome|bpm|fast|slow|quick|take|taking|play|playing|played|long|click)", re.I)


def with_bare_bars_named(text: str) -> str:
    def named(found: re.Match[str]) -> str:
        lead, is_range = found[1], not found[2].isdigit()
        before = found.string[: found.end(1)]
        is_pace = lead.lower() in ("at ", "around ", "from ") and _PACE.search(found.string)
        if is_pace or _OTHER_NUMBERS.search(before):
            return found[0]
        return f"{lead}bar{'s' * is_range} {found[2]}"

    for pattern in _PLACES:
        text = pattern.sub(named, text)
    return text
