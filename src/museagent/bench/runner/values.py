"""The musical value that a reply gives, however it is worded. The first value of the right kind counts."""

import re
from collections.abc import Callable
from fractions import Fraction

from museagent.bench.runner.dataset import LETTERS, Question

_SIGNS = str.maketrans({"♯": "#", "♭": "b", "𝄪": "##", "𝄫": "bb", "♮": "", "’": "'", "–": "-", "—": " - ", "*": ""})
_COUNTS = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_NUMBERS = {word: number for number, word in enumerate(f"{_COUNTS} seventeen eighteen nineteen twenty".split())}
_NUMBER = rf"\b(\d{{1,6}}|{'|'.join(_NUMBERS)})\b"
_TONE = r"[A-G](?:##|#|bb|b)?"
_KERN_VALUES = {"w": 1, "h": 2, "q": 4, "e": 8, "s": 16}
_VALUE_NAMES = {
    **{"whole": 1, "half": 2, "quarter": 4, "eighth": 8, "sixteenth": 16, "8th": 8, "16th": 16},
    **{"semibreve": 1, "minim": 2, "crotchet": 4, "quaver": 8, "semiquaver": 16},
}
_QUALITIES = {"": "major", "maj": "major", "m": "minor", "min": "minor", "dim": "diminished", "°": "diminished"}

Length = tuple[Fraction, bool]  # in whole notes, and whether it is tied to the next


def is_right(question: Question, reply: str, choice: str | None = None) -> bool:
    """Exact match by value. Not for the kinds that are measured by distance: `abc` and `essay`."""
    if question.kind == "choice":
        return (choice.strip().upper() if choice else chosen(reply, question.choices)) == question.answer
    answers = (question.answer, *question.accepted)
    if question.kind == "words":
        return any(_names(reply, answer) for answer in answers)
    read = _READERS[question.kind]
    value = read(_plain(reply))
    return value not in (None, []) and any(value == read(_plain(answer)) for answer in answers)


def chosen(reply: str, choices: tuple[str, ...]) -> str | None:
    """The letter that a reply gives, or that of the one option which it quotes."""
    reply, letters = _plain(reply).strip(), LETTERS[: len(choices)]
    options = {_plain(option).casefold().rstrip("."): letter for option, letter in zip(choices, letters, strict=False)}
    if len(reply.rstrip(".")) > 1 and (letter := options.get(reply.casefold().rstrip("."))):
        return letter
    for pattern in (
        rf"^\(?([{letters}])(?:[).:]|$|\n)",
        rf"(?i:answer|option|choice)(?: is)?:?\s*\(?([{letters}])\b(?![#\w]| (?:major|minor))",
        rf"\(([{letters}])\)",
    ):
        if found := re.search(pattern, reply):
            return found[1]
    quoted = [option for option in options if re.search(rf"(?<![\w#]){re.escape(option)}(?![\w#])", reply.casefold())]
    longest = [option for option in quoted if not any(option != other and option in other for other in quoted)]
    return options[longest[0]] if len(longest) == 1 else None


def _plain(text: str) -> str:
    text = re.sub(r"\b([A-G])[- ](?i:sharp)", r"\1#", text.translate(_SIGNS))
    return re.sub(r"\b([A-G])[- ](?i:flat)", r"\1b", text)


def _names(reply: str, name: str) -> bool:
    """Whether the name stands whole in the reply, with no further capitalised word joined to it."""
    for found in re.finditer(r"(?<!\w)" + r"\s+".join(map(re.escape, name.split())) + r"(?!\w)", reply, re.IGNORECASE):
        before, after = reply[: found.start()], reply[found.end() :]
        if not re.search(r"\b(?!By )[A-Z]\w* $", before) and not re.match(r" [A-Z]", after):
            return True
    return False


def _numbers(text: str) -> list[int]:
    return [
        _NUMBERS.get(word.lower()) or int(word.lower().replace("zero", "0")) for word in re.findall(_NUMBER, text, re.I)
    ]


def _number(text: str) -> int | None:
    text = re.sub(r"(?i)\d+/\d+|\b(?:bar|measure|page|staff) \d+", "", text)
    return next(iter(_numbers(text)), None)


def _boolean(text: str) -> bool | None:
    found = re.search(r"\b(yes|true|no|false)\b", text, re.IGNORECASE)
    return found[1].lower() in ("yes", "true") if found else None


def _meter(text: str) -> tuple[str, ...] | None:
    if found := re.search(r"\b(\d+) ?/ ?(\d+)\b", text):
        return found.groups()
    return ("4", "4") if "common time" in text.lower() else None


def _key(text: str) -> tuple[str, ...] | None:
    found = re.search(rf"\b({_TONE}) ((?i:major|minor))", text)
    return (found[1], found[2].lower()) if found else None


def _signature(text: str) -> int | None:
    """Sharps, or flats if negative: counted, or implied by a key's name."""
    if found := re.search(rf"(?:{_NUMBER}|\bno) (sharp|flat|accidental)", text, re.IGNORECASE):
        return _numbers(found[1] or "0")[0] * (-1 if found[2].lower() == "flat" else 1)
    if key := _key(text):
        tonic, mode = key
        return "FCGDAEB".index(tonic[0]) - 1 + 7 * (tonic.count("#") - tonic.count("b")) - 3 * (mode == "minor")
    return None


def _chord(text: str) -> tuple[str, str] | None:
    """A triad by name or symbol. Keys are passed over, and so is an `A` that only begins a sentence."""
    text = re.sub(rf"\b(?i:in|key of) {_TONE} (?:major|minor)", "", text)
    long = r"(?i:major|minor|diminished|augmented)"
    pattern = rf"(?<![\w#])(?!A (?!{long}|chord)[a-z])({_TONE})(?: ({long})|(maj|min|dim|m|°|))(?![\w#])( seventh)?"
    if not (found := re.search(pattern, text)):
        return None
    return found[1], (found[2] or _QUALITIES[found[3]]).lower() + (found[4] or "")


def _clefs(text: str) -> list[str]:
    names = {"g": "treble", "f": "bass"}
    text = re.sub(r"(?i)\bno (?:treble|bass)", "", text)
    found = re.findall(r"\b(treble|bass|alto|tenor|[gf](?=[- ]clef))", text.lower())
    return sorted({names.get(name, name) for name in found})


def _bar_range(text: str) -> list[int]:
    """The first two numbers that stand for bars."""
    found = re.search(r"(?is)\b(?:bars?|measures?|mm?\.) ?\d.*", text)
    return _numbers(found[0] if found else text)[:2]


def _pitches(text: str) -> list[str]:
    return re.findall(rf"(?<![A-Z])({_TONE}\d)(?!\d)", text)


def _length(value: int, dots: int, tie: object) -> Length:
    return Fraction(1, max(value, 1)) * (2 - Fraction(1, 2**dots)), bool(tie)


def _durations(text: str) -> list[Length]:
    """From notes, JSON, names such as `dotted eighth tied to`, or bare kern+ values."""
    if notes := _notes(text):
        return [length for _, length in notes]
    if found := re.findall(r'"(_?)(\d{1,2})(\.*)(_?)"', text):
        return [_length(int(value), len(dots), before or after) for before, value, dots, after in found]
    name = rf"(double[- ])?(dotted )?\b({'|'.join(_VALUE_NAMES)})\b(?: note)?(,? \(?tied(?! from| over)| ?~)?"
    if found := re.findall(name, text.lower()):
        return [_length(_VALUE_NAMES[value], bool(twice) + bool(dot), tie) for twice, dot, value, tie in found]
    found = re.findall(r"(?<![\w'.])([whqes])(\.*)(~?)(?![\w'.])", text)
    return [_length(_KERN_VALUES[value], len(dots), tie) for value, dots, tie in found]


def _notes(text: str) -> list[tuple[str, Length]]:
    """From JSON objects or kern+. Staves follow each other in the reply's order."""
    notes = []
    for fields in re.findall(r"\{[^{}]*\}", text):
        pitch = re.search(rf'"pitch"\s*:\s*"_?({_TONE}\d)', fields)
        duration = re.search(r'"duration"\s*:\s*"?_?(\d{1,2})(\.*)', fields)
        if pitch and duration:
            notes.append((pitch[1], _length(int(duration[1]), len(duration[2]), "_" in fields)))
    kern = re.findall(rf"(?<!\w)([whqes])(\.*)({_TONE}\d)(~?)", text)
    return notes or [(pitch, _length(_KERN_VALUES[value], len(dots), tie)) for value, dots, pitch, tie in kern]


_READERS: dict[str, Callable[[str], object]] = {
    "boolean": _boolean,
    "number": _number,
    "meter": _meter,
    "signature": _signature,
    "key": _key,
    "chord": _chord,
    "clefs": _clefs,
    "bar_range": _bar_range,
    "pitches": _pitches,
    "durations": _durations,
    "notes": _notes,
}
