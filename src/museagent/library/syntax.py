"""Reading the patterns of notes and chords that musicians type."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction

from museagent.errors import MuseAgentError
from museagent.library import grams
from museagent.library.codes import chord_code, duration_code, fifths_code, with_seventh
from museagent.library.grams import ANY, BREAK, Family
from museagent.library.matching import Pattern, Step
from museagent.library.query import PATTERNS, Query, QueryError
from museagent.score import Pitch
from museagent.score.lookup import TimedNote
from museagent.score.notes import dotted
from museagent.theory.chords import ChordName
from museagent.theory.intervals import Interval
from museagent.theory.keys import Tonality
from museagent.theory.numerals import chord_of
from museagent.theory.tones import Tone

MAX_PATTERN_CHARS = 2000
MAX_PATTERN_NOTES = 200
MAX_GAP_NOTES = 8  # that a `*` stands for

_SIGNS = str.maketrans({"♯": "#", "♭": "b", "−": "-", "–": "-", "—": "-", "→": " ", "𝄪": "##", "𝄫": "bb"})
_VALUES = {
    name: Fraction(4, 2**halvings)
    for halvings, names in enumerate(
        ("w whole semibreve", "h half minim", "q quarter crotchet", "e eighth quaver", "s sixteenth semiquaver 16th")
    )
    for name in names.split()
}
_VALUE = rf"(?:dotted[ -])?(?:\d+/\d+|0?\.\d+|{'|'.join(sorted(_VALUES, key=len, reverse=True))}|\d+(?:%\d+)?)\.*"
_KERN = re.compile(r"[\[({]*(\d+(?:%\d+)?\.*)?(?:(r+)|(([a-gA-G])\4*)(#+|-+|n)?)([^\d\s]*)")
_DIRECTIONS = {"u": 1, "/": 1, "+": 1, "d": -1, "\\": -1, "-": -1, "r": 0, "s": 0, "=": 0}
_DEGREE_FIFTHS = (0, 2, 4, -1, 1, 3, 5)
_SOLFA = {"do": 1, "re": 2, "mi": 3, "fa": 4, "sol": 5, "so": 5, "la": 6, "ti": 7, "si": 7}


@dataclass(frozen=True, slots=True)
class _Token:
    """A step with its symbols for the index, or a wildcard."""

    step: Step = field(default_factory=Step)
    symbols: dict[Family, int] = field(default_factory=dict)
    wildcard: str = ""


def parse_pattern(query: Query) -> Pattern | None:
    """The query's notes or chords, if it has any. Raises `QueryError`."""
    given = {kind: text for kind in PATTERNS if (text := getattr(query, kind)) is not None}
    if not given:
        return None
    if len(given) > 1 + ("rhythm" in given) or given.keys() >= {"rhythm", "chords"}:
        raise MuseAgentError("search for one pattern at a time; only --rhythm can be joined with notes")
    readings = [_read(kind, text, query.spelled) for kind, text in given.items()]
    if len(readings[0]) != len(readings[-1]):
        raise QueryError("rhythm", "give one value for each note of the other pattern")
    return _pattern([_joined(first, second) for first, second in zip(readings[0], readings[-1], strict=True)])


def tune_pattern(pitches: Sequence[Pitch]) -> Pattern:
    """These notes in any key."""
    return _pattern([_Token(Step(heights={"pitch": p.midi}), {grams.INTERVALS: p.midi % 12}) for p in pitches])


def _read(kind: str, text: str, spelled: bool) -> list[_Token]:
    try:
        if len(text) > MAX_PATTERN_CHARS:
            raise ValueError(f"longer than {MAX_PATTERN_CHARS:,} characters")
        tokens = list(_READERS[kind](text.translate(_SIGNS).strip(), spelled))
        if sum(not token.wildcard for token in tokens) < 1 + (kind in ("interval", "contour")):
            raise ValueError("there is nothing to look for")
        if len(tokens) > MAX_PATTERN_NOTES:
            raise ValueError(f"more than {MAX_PATTERN_NOTES} notes")
    except ZeroDivisionError:
        raise QueryError(kind, "a note value cannot be divided by zero") from None
    except ValueError as error:
        raise QueryError(kind, str(error)) from None
    return tokens


def _joined(first: _Token, second: _Token) -> _Token:
    if first.wildcard or second.wildcard:
        return second if first.wildcard else first
    shaped = first if first.step.heights or first.step.direction is not None else second
    step = replace(shaped.step, allowed={**first.step.allowed, **second.step.allowed})
    return _Token(step, first.symbols | second.symbols)


def _pattern(tokens: Sequence[_Token]) -> Pattern:
    runs: dict[Family, list[int]] = {family: [] for token in tokens for family in token.symbols}
    steps: list[Step] = []
    fewest = most = 0
    for token in tokens:
        if token.wildcard:
            fewest, most = fewest + (token.wildcard == "?"), most + (1 if token.wildcard == "?" else MAX_GAP_NOTES)
        else:
            steps.append(replace(token.step, skips=range(fewest, min(most, fewest + 2 * MAX_GAP_NOTES) + 1)))
            fewest = most = 0
        broken = token.wildcard == "*" or (len(steps) > 1 and steps[-1].phrase != steps[-2].phrase)
        for family, run in runs.items():
            run.append(BREAK if broken else token.symbols.get(family, ANY))
    return Pattern(tuple(steps), tuple((family, tuple(run)) for family, run in runs.items()))


def _scan(text: str, token: str, what: str, between: str = r"[\s,;|]") -> Iterator[str]:
    """Each token or wildcard, with or without spaces between them."""
    for found in re.finditer(rf"([?*]|{token})|{between}+|(\S+)", text):
        if found[found.re.groups]:
            word = text[: found.start()].rpartition(" ")[2] + found[0]
            raise ValueError(f"{word!r} is not {what}")
        if found[1]:
            yield found[1]


def _note(tone: Tone, octave: int | None, spelled: bool) -> _Token:
    midi = range(tone.pitch_class or 12, 128, 12) if octave is None else [tone.at(octave).midi]
    if not all(0 < number < 128 for number in midi):
        raise ValueError(f"{tone}{octave} is out of range")
    spelling = {"spelling": frozenset({fifths_code(tone.fifths)})} if spelled else {}
    return _Token(Step({"pitch": frozenset(midi), **spelling}), {grams.PITCH_CLASSES: tone.pitch_class})


def _pitches(text: str, spelled: bool, *, octaves: bool = True) -> Iterator[_Token]:
    text = re.sub(r"(?i)[ -]?(sharp|flat)", lambda found: "#" if found[1].lower() == "sharp" else "b", text)
    text = text.replace("-", " ") if re.search(r"-[A-Ga-g]| -", text) else text.replace("-", "b")
    for word in _scan(text, r"[A-Ga-g](?:##?|x|bb?|[n♮])?\d?", "a note's name"):
        if word in "?*":
            yield _Token(wildcard=word)
        else:
            tone = Tone.parse(word.rstrip("0123456789n"))
            yield _note(tone, int(word[-1]) if octaves and word[-1].isdigit() else None, spelled)


def _intervals(text: str, spelled: bool) -> Iterator[_Token]:
    words = list(_scan(text, r"[+-]?(?:dd|AA|[dmPpMA])?\d\d?(?!\d)|[rR]", "a number of semitones or a name like +M2"))
    spelled = spelled and not any(word.lstrip("+-").isdigit() for word in words)
    height = fifths = phrase = 0
    for word in ("0", *words):
        if word in "?*":
            phrase += 1
            if word == "*":
                yield _Token(wildcard=word)
        elif word not in "rR":
            size, sign = word.lstrip("+-").replace("p", "P"), -1 if word[0] == "-" else 1
            interval = Interval.of_semitones(int(size)) if size.isdigit() else Interval.parse(size)
            height += sign * interval.semitones
            fifths += sign * (7 * interval.semitones - 12 * interval.steps)
        heights = {"pitch": height, "spelling": fifths} if spelled else {"pitch": height}
        yield _Token(Step(heights=heights, phrase=phrase), {grams.INTERVALS: height % 12})


def _contour(text: str, spelled: bool) -> Iterator[_Token]:
    """Parsons code, whose opening `*` stands for the first note."""
    yield _Token()
    for word in _scan(text.lower().removeprefix("*"), r"up|down|same|repeat|[udrs/\\+=-]", "U, D or R"):
        yield _Token(wildcard=word) if word == "*" else _Token(Step(direction=_DIRECTIONS.get(word[0])))


def _degrees(text: str, spelled: bool) -> Iterator[_Token]:
    """A plain degree may be raised or lowered; a sharp or flat is counted from the major scale."""
    for word in _scan(text.lower(), rf"[#b]?[1-8]|{'|'.join(_SOLFA)}", "a degree from 1 to 7", r"[\s,;|^-]"):
        if word in "?*":
            yield _Token(wildcard=word)
            continue
        degree = ((_SOLFA.get(word) or int(word[-1])) - 1) % 7
        changes = {"#": [1], "b": [-1]}.get(word[0], range(-2, 3))
        allowed = frozenset(fifths_code(_DEGREE_FIFTHS[degree] + 7 * change) for change in changes)
        yield _Token(Step({"degree": allowed}), {grams.DEGREES: degree})


def _chords(text: str, spelled: bool) -> Iterator[_Token]:
    for word in re.split(r"(?:[\s,;|]|-(?=[\sA-Giv#bIV]))+", text) if text else ():
        if word in ("?", "*"):
            yield _Token(wildcard=word)
        elif re.match(r"[b#]?[IViv]|N|It|Ger|Fr|Cad", word):
            codes = {chord_code(chord_of(word, Tonality(Tone(0), mode))) for mode in ("major", "minor")}
            yield _chord("numeral", grams.NUMERALS, codes)
        elif word:
            yield _chord("chord", grams.CHORDS, {chord_code(ChordName.parse(word[0].upper() + word[1:]))})


def _chord(column: str, family: Family, codes: set[int]) -> _Token:
    """A triad also stands for its seventh chord."""
    triads = {code // 2 for code in codes}
    allowed = frozenset({*codes, *map(with_seventh, codes)})
    return _Token(Step({column: allowed}), {family: triads.pop() if len(triads) == 1 else ANY})


def _quarters(word: str) -> Fraction:
    name = re.sub("dotted[ -]", "", word).rstrip(".")
    dots = len(word) - len(word.rstrip(".")) + word.startswith("dotted")
    if name in _VALUES:
        return dotted(_VALUES[name], dots)
    if "/" in name or "." in name:
        return dotted(4 * Fraction(name), dots)
    return dotted(Fraction(8) if name == "0" else 4 / Fraction(name.replace("%", "/")), dots)


_Timed = tuple[_Token | None, Fraction | None]  # a note or a rest, and its length


def _with_times(events: Sequence[_Timed]) -> Iterator[_Token]:
    """Rests in the score are passed over; a rest in the pattern fixes the time from one note to the next."""
    for index, (token, length) in enumerate(events):
        if token and length:
            times = {"duration": frozenset({duration_code(length)})}
            after = next((at for at in range(index + 1, len(events)) if events[at][0]), index + 1)
            if rests := sum(rest or 0 for _, rest in events[index + 1 : after]):
                times["spacing"] = frozenset({duration_code(length + rests)})
            yield _joined(token, _Token(Step(times), {grams.DURATIONS: duration_code(length)}))
        elif token:
            yield token


def _rhythm(text: str, spelled: bool) -> Iterator[_Token]:
    events: list[_Timed] = []
    for word in _scan(text.lower(), rf"{_VALUE}(?:[~_+]{_VALUE})*(?: ?rest|r)?(?![\w/])", "a note value"):
        values = re.sub(r" ?rest$|(?<![a-z]{2})r$", "", word)
        if word in "?*":
            events.append((_Token(wildcard=word), None))
        else:
            length = sum(map(_quarters, re.split("[~_+]", values)), Fraction(0))
            events.append((_Token() if values == word else None, length))
    return _with_times(events)


def _melody(text: str, spelled: bool) -> Iterator[_Token]:
    words = [word for word in text.replace(",", " ").split() if not re.match(r"=\d*\W*$|\||\*\S|!", word)]
    first = next((word for word in words if word not in ("?", "*")), "")
    if re.match(r"[\[({]*\d+(%\d+)?\.*[a-gA-Gr]", first) and not re.match(r"\(3[A-Ga-g][,']*[_^=]?[A-Ga-g]", first):
        return _with_times(_kern(words, spelled))
    if re.search("[A-Ga-g]#", re.sub(r'K:.*|"[^"]*"', "", text)):
        raise ValueError("this is neither kern nor ABC (for names such as F#4, use --pitch)")
    return _with_times(_abc(text, spelled))


def _kern(words: Sequence[str], spelled: bool) -> list[_Timed]:
    events: list[_Timed] = []
    for word in words:
        if word in ("?", "*"):
            events.append((_Token(wildcard=word), None))
            continue
        if not (found := _KERN.fullmatch(word)):
            raise ValueError(f"{word!r} is not a kern note")
        value, rest, letters, letter, accidental, signs = found.groups()
        length = _quarters(value) if value else None
        if rest:
            events.append((None, length))
        elif set(signs) & set("]_") and events and events[-1][1] and length:
            events[-1] = (events[-1][0], events[-1][1] + length)
        elif "q" not in signs.lower():
            tone = Tone.spelled(letter.upper(), (accidental or "").count("#") - (accidental or "").count("-"))
            events.append((_note(tone, 3 + len(letters) if letter.islower() else 4 - len(letters), spelled), length))
    return events


def _abc(text: str, spelled: bool) -> list[_Timed]:
    from museagent.formats import parse_score
    from museagent.score.lines import top_lines

    tune = re.sub(r"^((?:[LMK]:\S+\s+)+)(?!.*\n)", lambda head: "\n".join(head[1].split()) + "\n", text)
    has_head = re.search(r"^K:", tune, re.M)
    try:
        lines = top_lines(parse_score(tune if has_head else f"X:1\nL:1/8\nK:C\n{tune}", ".abc"))
    except MuseAgentError:
        lines = []
    if not lines or (not has_head and re.search("[h-wI-W?*]", re.sub(r'\[\w:.*?\]|"[^"]*"|!.*?!|^\w:.*', "", tune))):
        raise ValueError("this is neither kern nor ABC")
    notes: Sequence[TimedNote] = lines[0].notes
    events: list[_Timed] = []
    for note, following in zip(notes, (*notes[1:], None), strict=True):
        events.append((_note(Tone.of(note.sounding), note.sounding.octave, spelled), note.duration))
        if following and following.start > note.start + note.duration:
            events.append((None, following.start - note.start - note.duration))
    return events


_READERS: dict[str, Callable[[str, bool], Iterator[_Token]]] = {
    "pitch": _pitches,
    "pitch_class": lambda text, spelled: _pitches(text, spelled, octaves=False),
    "interval": _intervals,
    "melody": _melody,
    "rhythm": _rhythm,
    "degree": _degrees,
    "contour": _contour,
    "chords": _chords,
}
