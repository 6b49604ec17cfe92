"""The rules that turn the words of a theory question into mentions, in the order in which they are tried."""

import re
from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple

from museagent.agent.theory_tools.calculator import patterns as p
from museagent.agent.theory_tools.calculator.mentioned import Named, Note, Value
from museagent.score import Meter
from museagent.score.notes import dotted
from museagent.theory.chords import SUFFIXES, ChordName
from museagent.theory.clefs import TOP_LINE
from museagent.theory.intervals import Interval
from museagent.theory.scales import DEGREE_NAMES, SOLFEGE
from museagent.theory.tones import Tone

Found = re.Match[str]


class Setting(NamedTuple):
    text: str
    terse: bool
    about_chords: bool
    all_words: str

    def before(self, found: Found, pattern: str) -> bool:
        return bool(re.search(f"(?:{pattern})$", self.text[: found.start()], re.I))

    def after(self, found: Found, pattern: str) -> bool:
        return bool(re.match(pattern, self.text[found.end() :], re.I))

    def says(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.all_words))


_Made = tuple[str, Any] | None


def _tone(name: str) -> Tone:
    sign = name[1:].lower()
    if "sharp" in sign or "flat" in sign:
        alter = (1 if "sharp" in sign else -1) * (2 if "double" in sign else 1)
    else:
        alter = 0 if "natural" in sign else sign.count("#") + 2 * sign.count("x") - sign.count("b")
    return Tone.spelled(name[0].upper(), alter)


def _number(text: str | None) -> Fraction:
    """Of "3", "3rd", "1 1/2", "2 and a half" or "a"; 1 if there is nothing."""
    text = (text or "").lower()
    parts = [Fraction(part) for part in re.findall(r"\d+/[1-9]\d*|\d+(?:\.\d+)?", text)]
    parts += [Fraction(1, 2)] * ("half" in text) + [Fraction(1, 4)] * ("quarter" in text)
    return sum(parts, Fraction(0)) if parts else Fraction(2 if "pair" in text else 1)


def _first_match(table: dict[str, str], text: str) -> str:
    return next(name for name, pattern in table.items() if re.fullmatch(pattern, text, re.I))


def _is_article(found: Found, setting: Setting) -> bool:
    """Whether the "a" at the start of this match is the word and not the note."""
    rest = setting.text[found.start() + 1 :]
    if found[0][0] not in "Aa" or not re.match(r" \w", rest):
        return False
    if found[0][0] == "A" and not setting.before(found, r"^|[.?!:] "):
        return False
    if found[0] in "Aa" and re.match(rf"(?i: (?:compound|{p.KIND}))", rest):  # what follows was an interval, not a key
        return True
    if re.match(r" \w+ (?:scale|triad|chord) (?:with|that|which|whose)\b(?! \S+ in the bass)", rest):
        return True
    if re.match(r" (?:diatonic|chromatic|semitone|tone|tritone|whole|half|step|\d)", rest):
        return True
    if re.match(p.AFTER_THE_NOTE_A, rest) or re.match(r" [A-Ga-g][#b]?(?! m)[ ,]+[A-Ga-g]\b", rest):
        return False
    if found[0][0] == "a":
        return not (setting.before(found, r"\b(?:an|the|key of|note) ") or re.match(p.AFTER_THE_KEY_A, rest))
    if setting.terse:
        return not re.match(rf" (?:(?i:{p.KIND}|sharp|flat|natural|double)|[A-G][#b]?\d?\b)", rest)
    return not re.match(
        rf"(?i: (?:{p.KIND})(?! key\b)| (?:sharp|flat|natural|double)\b(?![- ](?:sign|rais|lower|dot)))", rest
    )


def _interval(found: Found, setting: Setting) -> _Made:
    compound, quality, size = found[1], found[2], found[3].lower()
    number = {"octave": 8, "8ve": 8, "unison": 1, "prime": 1, "seconds": 2}.get(size) or int(_number(size))
    as_chord = setting.after(found, r"[- ]chords?") or (
        number in (7, 9) and setting.about_chords and not setting.says(r"interval|\b(?:above|below)\b|semitone")
    )
    on_a_root = setting.after(found, r" (?:built )?on (?-i:[A-G])") and setting.says(r"\bnotes\b|spell")
    as_chord = as_chord or (number == 7 and on_a_root)
    rooted = number == 7 and re.search(rf"(?<=.)\b{p.CAPITAL_NOTE} $|^[B-G]\S* $", setting.text[: found.start()])
    as_chord = as_chord and not setting.before(found, r"(?:with|and|plus|adds?|adding|has) an? ")
    if as_chord or rooted or setting.before(found, r"half[- ]|fully[- ]"):
        return None
    try:
        return "interval", Interval.named(_first_match(p.INTERVAL_QUALITIES, quality), number + 7 * bool(compound))
    except ValueError:
        return "impossible", found[0]


def _short_interval(found: Found, setting: Setting) -> _Made:
    if found[0][0] in "Ad" and (
        setting.says(r"\b[b-ce-g][#b]?\d\b|hz|freq|midi|clef") or not setting.says("interval|inver")
    ):
        return None
    try:
        return "interval", Interval.parse(found[0])
    except ValueError:
        return None


def _named(found: Found, setting: Setting) -> _Made:
    if _is_article(found, setting):
        return None
    return "named", Named(_tone(found[1]), _first_match(p.KINDS, found[2]))


def _symbol(found: Found, setting: Setting) -> _Made:
    suffix = found[2].replace("(", "").replace(")", "")
    if suffix not in SUFFIXES or not (suffix or found[3]) or (found[0] == "Am" and setting.after(found, r" I\b")):
        return None
    if found[0] in ("Do", "Go") and not setting.terse and setting.before(found, r"^|[.?!:] "):
        return None
    octaves = setting.says(r"\b[a-g][#b]?[0-48]\b|midi|freq|hz|octave|interval|clef|semitone|half step")
    if suffix in ("5", "6", "7") and not found[3] and (octaves or (suffix != "7" and not setting.says("chord"))):
        return None
    if not suffix and not (setting.about_chords or setting.says("lead sheet|symbol|slash|mean|bass|chart|guitar")):
        return None
    if found[0].islower() and len(found[0]) < 3:
        return None
    chord = ChordName.parse(found[1].capitalize() + suffix + (found[3] or ""))
    return "named", Named(chord.root, chord.quality, chord.bass)


def _note(found: Found, setting: Setting) -> _Made:
    if _is_article(found, setting) or (found[0] == "f" and setting.says(r"dynamic|mean|loud|mark")):
        return None
    if (
        found[0] in "abcd"
        and setting.before(found, "the |letter ")
        and setting.after(found, r" (?:in|after) (?:chord )?[IV]")
    ):
        return None
    tone, octave = _tone(found[1]), int(found[2]) if found[2] else None
    if found[3]:
        octave = 3 if found[3].lower() == "below" else 5 if tone == Tone(0) else 4
    return "note", Note(tone, octave)


def _value(found: Found, setting: Setting) -> _Made:
    count, early, dots, name, plural, late, noun = found.groups()
    name = name.lower().replace("-", " ")
    sure = name in p.BRITISH_VALUES or dots or noun or early or late or (plural and name != "whole")
    stands_alone = setting.before(found, r"(?<!\d and )\ban? ") and setting.after(found, p.AFTER_A_BARE_VALUE)
    sure = sure or len(re.findall(r"\b(?:quarter|8th|16th|half|whole)s?\b(?![- ](?:step|tone))", setting.text)) > 2
    sure = sure or setting.after(found, " tied to")
    if not sure and not (
        setting.says(r"(?:quarter|8th|16th|half|whole)[- ](?:note|rest)|dotted|beats|tied")
        and (setting.terse or stands_alone)
    ):
        return None
    length = dotted(
        p.VALUES[name], 0 if not dots else 2 if "doub" in dots.lower() else 3 if "trip" in dots.lower() else 1
    )
    if setting.before(found, r"\d/"):
        return None
    return "value", Value(
        length * (Fraction(2, 3) if early or late else 1), _number(count), "rest" in (noun or "").lower()
    )


def _meter(found: Found, setting: Setting) -> _Made:
    if setting.after(found, r" (?:of a )?beats?") or (found[1] == "1" and setting.terse) or not int(found[1]):
        return None
    return "meter", Meter(int(found[1]), int(found[2]))


def _figures(found: Found, setting: Setting) -> _Made:
    if not setting.says(r"figur|inver|chord|triad|position") or setting.says(r"time sig|meter|metre|beats"):
        return None
    alone = found[0] in "67"
    if alone and not (setting.says(r"figur|inversion symbol") and not setting.before(found, "degree ")):
        return None
    plain = re.sub(r"\D", "", found[0])
    return "figures", {"53": "", "63": "6", "753": "7", "653": "65", "643": "43", "642": "42"}.get(plain, plain)


def _numeral(found: Found, setting: Setting) -> _Made:
    if found[0] in "Ii":
        beside = setting.before(found, r"chord |numeral |[-,] ?|to |by |and |of ") or setting.after(
            found, r" ?-|,| chord| triad| in | to | (?-i:[IV]+|[iv]+)\b"
        )
        if not (beside or setting.terse) or setting.after(
            found, r"'| (?:have|am|need|want|play|see|get|got|write|in \d|\w+(?:ed|ing|ten)\b)"
        ):
            return None
    if found[0] in ("It", "N", "Fr", "Gr", "Cad", "Id", "id"):
        return None
    return "numeral", re.sub(r"(?<=\d)/(?=\d)|\+(?=6)", "", found[0]).replace("°", "o").replace("dim", "o")


def _position(found: Found, setting: Setting) -> _Made:
    place, noun = found[1].lower(), found[2].lower()
    last = TOP_LINE if noun == "line" else TOP_LINE - 1
    named = {
        "bottom": last % 2,
        "lowest": last % 2,
        "middle": 4,
        "center": 4,
        "centre": 4,
        "top": last,
        "highest": last,
    }
    steps = 2 * int(_number(place)) - 2
    return "position", named.get(
        place, last - steps if "top" in (found[3] or "") or "down" in (found[3] or "") else last % 2 + steps
    )


def _ledger(found: Found, setting: Setting) -> _Made:
    above = found[3].lower() in ("above", "over")
    distance = 2 * int(_number(found[2])) + (0 if not found[1] else 1 if (found[1].lower() == "above") == above else -1)
    return "position", TOP_LINE + distance if above else -distance


def _instrument(found: Found, setting: Setting) -> _Made:
    if found[2].lower() == "piano" or (found[2].lower() == "instrument" and not (found[1] or found[3])):
        return None
    key = found[1] or found[3]
    if key == "A" and found[1] and _is_article(found, setting):
        key = found[3]
    name = re.sub(r"sax$", "saxophone", found[2].lower())
    return "instrument", (name.replace("french", "French").replace("english", "English"), key and _tone(key))


def _degree_name(found: Found, setting: Setting) -> _Made:
    name = re.sub(r"[- ]", "", found[1].lower())
    names = [known.replace(" ", "") for known in DEGREE_NAMES]
    number = {"keynote": 1, "leadingnote": 7, "subtonic": 7}.get(name) or names.index(name) + 1
    return "degree", (
        number,
        {"subtonic": "subtonic", "leadingnote": "leadingtone", "keynote": "tonic"}.get(name, name),
    )


def _solfege(found: Found, setting: Setting) -> _Made:
    name = {
        "doh": "do",
        "ray": "re",
        "me": "mi",
        "fah": "fa",
        "so": "sol",
        "soh": "sol",
        "lah": "la",
        "te": "ti",
        "si": "ti",
    }.get(found[0].lower(), found[0].lower())
    common = found[0].lower() in ("do", "so", "me") and not setting.terse
    if (
        not setting.says(r"solf|sol-fa|syllable|movable|moveable|\b[ds]oh\b")
        or setting.before(found, r"able[- ]|fixed[- ]")
        or setting.after(found, "-fa")
        or (found[0].lower() == "fa" and setting.before(found, r"\bsol-"))
    ):
        return None
    if common and not setting.before(found, r"is |note |syllable |as |to |called "):
        return None
    return "degree", (SOLFEGE.index(name) + 1, "")


def _size(found: Found, setting: Setting) -> _Made:
    unit = 1 if re.search(r"semi|half", found[2], re.I) else 2
    if setting.before(found, r"many |of ") and not found[1][0].isdigit():
        return None
    return "size", _number(found[1] + (found[3] or "")) * unit


def _ordinal(found: Found, setting: Setting) -> _Made:
    number = int(found[1])
    if setting.before(found, r"(?:circle|cycle) of "):
        return None
    return ("seventh", True) if number == 7 and setting.after(found, r"[- ]chord") else ("ordinal", number)


def _kind(found: Found, setting: Setting) -> _Made:
    if setting.before(found, r"tonic ") and found[0].lower() in ("major", "minor"):
        return None
    return "kind", _first_match(p.KINDS, found[0])


def _only_counts(found: Found, setting: Setting) -> bool:
    """As in "which three notes", where the number tells nothing new."""
    asked = found[0] == "2" or setting.before(found, r"(?:what|which|the|these|all) ")
    return asked and setting.after(found, p.PAIR_OF)


def _constant(kind: str, value: Any) -> Callable[[Found, Setting], _Made]:
    return lambda found, setting: (kind, value)


RULES: tuple[tuple[str, Callable[[Found, Setting], _Made]], ...] = (
    (p.STEP_PATTERN, lambda f, s: ("pattern", tuple(p.step_size(w) for w in re.findall(p.STEP, f[0], re.I)))),
    (p.INSTRUMENT, _instrument),
    (p.LEDGER, _ledger),
    (p.BESIDE_THE_STAFF, lambda f, s: ("position", TOP_LINE + 1 if f[1].lower() == "above" else -1)),
    (p.POSITION, _position),
    (p.NUMBERED_POSITION, lambda f, s: ("position", 2 * int(f[2]) - 2 + (f[1].lower() == "space"))),
    (p.CLEF, lambda f, s: ("clef", {"g": "treble", "f": "bass", "viola": "alto"}.get(f[1].lower(), f[1].lower()))),
    (p.INVERSION, lambda f, s: ("inversion", int(f[1] or 0))),
    (r"(?i)\bcadential (?:6[-/ ]?4|Ic)\b", _constant("numeral", "Cad64")),
    (p.CADENCE, lambda f, s: ("cadence", f[1].lower())),
    (p.BARE_CADENCE, lambda f, s: ("cadence", f[1].lower()) if s.terse and s.says("cadence") else None),
    (p.CHROMATIC_CHORD, lambda f, s: ("numeral", p.CHROMATIC_CHORDS[f[1].lower()])),
    (p.NUMERAL, _numeral),
    (p.FIGURES, _figures),
    (r"(?i)\b(?:cut(?: common)? time|alla breve)\b", _constant("meter", Meter(2, 2))),
    (r"(?i)\bcommon time\b(?! sig)", _constant("meter", Meter(4, 4))),
    (
        r"(?<=symbol )C\b(?=.*time)|(?<=signature )C\b(?![#\w ]*(?:sharp|flat|major|minor))",
        _constant("meter", Meter(4, 4)),
    ),
    (p.METER, _meter),
    (p.SPOKEN_METER, _meter),
    (p.NO_SIGNATURE, _constant("signature", 0)),
    (p.SIGNATURE, lambda f, s: ("signature", int(_number(f[1])) * (-1 if f[2].lower() == "flat" else 1))),
    (p.OCTAVES_AND, lambda f, s: ("octaves", int(_number(f[1])))),
    (p.INTERVAL, _interval),
    (p.VALUE, _value),
    (r"(?<![\w#])(?:[PMm]\d{1,2}|[Ad][2-8])\b", _short_interval),
    (r"(?i)\btritones?\b", _constant("tritone", Interval(3, 6))),
    (p.MIDDLE_C, _constant("note", Note(Tone(0), 4))),
    (p.NAMED, _named),
    (p.SYMBOL, _symbol),
    (p.NOTE_IN_OCTAVE, _note),
    (
        p.METER_CLASS,
        lambda f, s: ("class", {"asymmetric": "irregular", "odd": "irregular"}.get(f[1].lower(), f[1].lower())),
    ),
    (p.SIZE, _size),
    (p.OCTAVES, lambda f, s: ("interval", Interval(7 * int(_number(f[1])), 12 * int(_number(f[1]))))),
    (rf"(?i)\b(?:{p.KIND})\b", _kind),
    (p.DEGREE_NAME, _degree_name),
    (p.DEGREE, lambda f, s: ("degree", (int(f[1] or f[2]), ""))),
    (p.SYLLABLE, _solfege),
    (r"\b(\d{1,2})(?:st|nd|rd|th)s?\b", _ordinal),
    (p.NUMBER, lambda f, s: None if _only_counts(f, s) else ("number", _number(f[0]))),
)
