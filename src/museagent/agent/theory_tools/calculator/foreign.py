"""Names of notes and keys in German and the Romance languages."""

import re

MARKER = "foreignname"  # left in the text, so that the name can be given in English where nothing else is asked

_SYLLABLES = {"ut": "C", "do": "C", "re": "D", "mi": "E", "fa": "F", "sol": "G", "la": "A", "si": "B", "ti": "B"}
_GERMAN_NOTE = r"[a-h]is|[cdfg]es|as|es|[a-h]"
_GERMAN_KEY = re.compile(rf"\b({_GERMAN_NOTE})[- ]?(dur|moll)\b", re.I)
_GERMAN_ALONE = re.compile(r"\b([CDFGAEH]is|[CDFG]es|As|Es|H|B(?![- ](?:flat|natural|sharp)))\b(?![#])")
_SIGN = r"(?: (diese|diesis|sostenido|sharp)| (bemolle|bemol|flat))?"
_ROMANCE_KEY = re.compile(
    rf"\b({'|'.join(_SYLLABLES)}){_SIGN} (?:(majeur|maggiore|mayor|major)|mineur|minore|menor|minor)\b", re.I
)
_ROMANCE_ALONE = re.compile(
    rf"(?<!fixed )(?<!fixed-)\b(Do|Ut|[Rr]e|[Mm]i|[Ff]a|[Ss]ol|[Ll]a|[Ss]i){_SIGN}\b(?!-fa| (?:I|you|we)\b)"
)
_BY_LETTER = re.compile(r"fixed[- ]do|letter|french|italian|spanish|in english", re.I)


def in_english(text: str) -> str:
    """The text must be without accents."""
    plain = _GERMAN_KEY.sub(lambda m: f"{_german(m[1])} {'major' if m[2].lower() == 'dur' else 'minor'}", text)
    plain = _ROMANCE_KEY.sub(lambda m: f"{_romance(m)} {'major' if m[4] else 'minor'}", plain)
    if (
        plain == text
        and re.search(r"(?i)\bgerman\b(?! (?:6|aug|sixth))", text)
        and not re.search(r"(?i)in german\W*$", text)
    ):
        plain = _GERMAN_ALONE.sub(lambda m: _german(m[1]), text)
    elif plain == text and _BY_LETTER.search(text) and "movable" not in text.lower():
        plain = (
            re.sub(r"(?i)\bfixed[- ]do\b|\bsol[- ]?f\w+", "", named)
            if (named := _ROMANCE_ALONE.sub(_romance, text)) != text
            else text
        )
    return plain if plain == text else f"{MARKER}: {plain}"


def _german(name: str) -> str:
    name = name.lower()
    letter = "B" if name[0] in "hb" else name[0].upper()
    return letter + ("#" if name.endswith("is") else "b" if name.endswith("s") or name == "b" else "")


def _romance(found: re.Match[str]) -> str:
    return _SYLLABLES[found[1].lower()] + ("#" if found[2] else "b" if found[3] else "")
