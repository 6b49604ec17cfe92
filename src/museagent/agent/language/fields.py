"""A question that gives its particulars as a form does, "Staff: bass. Measure: 7. List the notes.", put into prose."""

import re

_FIELD = re.compile(
    r"(?:^|(?<=[.;,|?(\[\n]))\s*(?:[-*•] )?(?P<label>[a-z][a-z ()_-]{1,30}?) ?[:=] ?"
    r"(?P<value>(?:(?:\b(?:mm?|no|bb?)\.|\d\.\d)|(?!, ?[\w ]+[:=]|, (?:what|which|how|who|where|is|"
    r"does)\b)[^.;|:=?\]\n])+?)"
    r"(?:[.;|\]\n]|,(?= ?[\w ]+[:=]| (?:what|which|how|who|where|is|does)\b)|$)(?<!\bm\.)(?<!\bmm\.)(?<!\bno\.)(?!\d)",
    re.I,
)
_QUALIFIERS = re.compile(
    r"\b(?:the|target|selected|given|query|relevant|of interest|number|no|index|id|range|span|name)s?\b|\(e?s\)", re.I
)
_COUNTED = r"(bar|measure|beat|page|line|system|staff|stave|voice|part)s?"
_SIDES = r"treble|bass|upper|lower|top|bottom|left|right|both"
_CLEFS = r"treble|bass|alto|tenor|soprano|[gf]"
_WHERE = (
    r"part|staff|stave|staves|hands?|voice|instrument|scope|location|passage|region|excerpt|where|place|bars?|measures?"
)
_ENDS = {"from": r"(?:start|first|from)\w*(?: bar| measure)?", "to": r"(?:end|last|to|final)\w*(?: bar| measure)?"}
_ASKED = r"question|task|query|prompt|request|instruction|claim|statement|assertion|proposition|hypothesis"
_WHOLE = r"(?:all|every|(?:the )?(?:whole|entire|full|complete))(?: (?:bars?|measures?|piece|score|excerpt|page))?"


def without_fields(text: str) -> str:
    """The places come first, as one phrase. Fields that name no place stay as they are."""
    places: list[str] = []

    def taken(field: re.Match[str]) -> str:
        label = " ".join(_QUALIFIERS.sub("", field["label"].replace("_", " ")).lower().split())
        if (place := _place(label, field["value"].strip())) is None:
            return field[0]
        places.append(place)
        return " "

    rest = _FIELD.sub(taken, text)
    if not places or not re.search(r"\w", rest):
        return text
    rest = re.sub(rf"(?i)(?:^|(?<=[.;] ))(?:{_ASKED}) ?: ?", "", " ".join(rest.split()).lstrip("[( "))
    where = ", ".join(filter(None, places)).replace(", to bar", " to bar")
    if not where:
        return rest
    return f"In {where}, {rest[0].lower() + rest[1:] if re.match('[A-Z][a-z]+ ', rest) else rest}"


def _place(label: str, value: str) -> str | None:
    """Empty for the whole piece, and None for what is no place."""
    if not re.fullmatch(rf"{_COUNTED}|{_WHERE}|{'|'.join(_ENDS.values())}|clef", label) or len(value.split()) > 12:
        return None
    if (counted := re.fullmatch(_COUNTED, label)) and value[0].isdigit():
        return f"{label} {value}" if counted[1] in ("bar", "measure") else f"{counted[1]} {value}"
    if end := next((end for end, words in _ENDS.items() if re.fullmatch(words, label)), None):
        number = re.fullmatch(r"(?i)(?:bar |measure |m\. ?)?(\d+)", value)
        return f"{'to ' * (end == 'to')}bar {number[1]}" if number else None
    if label == "clef":
        return f"the {value} clef" if re.fullmatch(_CLEFS, value, re.I) else None
    if re.fullmatch(_WHOLE, value, re.I):
        return ""
    if re.fullmatch(_SIDES, value, re.I) and label != "voice":
        noun = "hand" if value.lower() in ("left", "right") else "staff"
        return f"both {'hands' if 'hand' in label else 'staves'}" if value.lower() == "both" else f"the {value} {noun}"
    if re.fullmatch(rf"(?:{_SIDES})\W+(?:\w+ ){{0,2}}(?:{_SIDES})", value, re.I):
        return "both staves"
    return None if re.match(r"(?i)what|which|how|is\b|does\b|are\b", value) else value
