"""Rules that find musical values: pitches, keys and chords, intervals, note values, meters and numerals."""

import re
from fractions import Fraction

from museagent.agent.language.places import NTH, nth
from museagent.agent.language.rules import Rule, rule
from museagent.agent.language.terms import Interval, NoteName, NoteValue, Term, Tonality

_ALTER = r"(?:##|bb|#|b|x(?![a-z])|(?i:[- ]?(?:double[- ])?(?:sharp|flat)|[- ]?natural(?! minor)))"
_NOTE = rf"(?<![\w#'^=])([A-Ga-g])({_ALTER})?"
_BESIDE_MIDDLE_C = rf"{_NOTE} (?:just )?(?:above|below) $"
_QUALITIES = {
    "half-diminished 7": r"(?i:half[- ]diminished(?: 7(?:th)?)?)|ø7?|m7\(?b5\)?",
    "diminished 7": r"(?i:(?:fully[- ])?diminished 7(?:th)?|dim ?7)|[°o]7",
    "major 7": r"(?i:major 7(?:th)?|maj ?7)|M7",
    "minor 7": r"(?i:minor 7(?:th)?|min ?7)|m7",
    "7": r"(?i:dominant[- ]7(?:th)?|dom ?7|7th(?= chord)|7(?= chord|/[a-g]))",
    "diminished": r"(?i:diminished|dim\b\.?)|°",
    "augmented": r"(?i:augmented|aug\b\.?)|\+",
    "harmonic minor": r"(?i:harmonic minor|minor \(?harmonic\)?)",
    "melodic minor": r"(?i:melodic minor|minor \(?melodic\)?)",
    "major": r"(?i:major|maj\b\.?|ionian|dur)",
    "minor": r"(?i:(?:natural )?minor|min\b\.?|aeolian|moll)|(?<! )m",
    "sus2": r"sus2",
    "sus4": r"sus4?",
    "minor 6": r"m6",
} | {mode: rf"(?i:{mode}|{mode[:3]}\b)" for mode in ("dorian", "phrygian", "lydian", "mixolydian", "locrian")}
_QUALITY = "|".join(_QUALITIES.values())
_INTERVAL_QUALITY = r"perfect|major|minor|augmented|diminished|maj|min|aug|dim"
_SIZE = r"\d{1,2}(?:st|nd|rd|th)|octave|unison|seconds"
_BRITISH = ("breve", "semibreve", "minim", "crotchet", "quaver", "semiquaver", "demisemiquaver", "hemidemisemiquaver")
_AMERICAN = ("double whole", "whole", "half", "quarter", "8th", "16th", "32nd", "64th", "128th")
_VALUES = {name: Fraction(8, 2**n) for names in (_BRITISH, _AMERICAN) for n, name in enumerate(names)}
_ENDINGS = {"1": "first ending", "2": "second ending"}
_ROMAN = r"[b#]?(?:VII|III|VI|IV|II|V|I|vii|iii|vi|iv|ii|v|i)(?:°|o|ø|\+)?(?:maj7|6/?4|6/?5|4/?3|4/?2|[2679]|[bc])?"


def _alter(text: str | None) -> int:
    text = (text or "").lower()
    if "sharp" in text or "flat" in text:
        return (1 if "sharp" in text else -1) * (2 if "double" in text else 1)
    return 0 if "natural" in text else text.count("#") + 2 * text.count("x") - text.count("b")


def _is_article(found: re.Match[str]) -> bool:
    """Whether this "a" is the word and not the note."""
    before, after = found.string[: found.start()], found.string[found.end(1) :]
    if found[1] == "A":
        starts = not before.strip() or before.rstrip()[-1] in ".?!:"
        if starts and re.match(r" (?:major|minor) (?!7th)\d", after):
            return True
        return starts and bool(
            re.match(r" (?!(?i:major|minor|sharp|flat|natural|and|to|or|is|above|below)\b)[a-z\d\ue000-\uf8ff]", after)
        )
    if found[1] != "a" or re.match(r"[#b\d]|-(?:flat|sharp)|[ ?.!]*$", after):
        return False
    named = re.search(r"\b(?:in|of|an|note|is|to|from) $|^$", before, re.I)
    return not (
        named
        and re.match(r" (?:major|minor|flat|sharp)\b(?! (?:key|mode|or|chord|triad|sign|in|\d\w\w)\b)", after, re.I)
    )


def _tonality(found: re.Match[str]) -> Term | None:
    if _is_article(found) or found[0] == "am":
        return None
    quality = next(
        name for name, pattern in _QUALITIES.items() if re.compile(pattern).match(found.string, found.start(3))
    )
    bass = NoteName(found[4].upper(), _alter(found[5])) if found[4] else None
    return Term("tonality", Tonality(NoteName(found[1].upper(), _alter(found[2])), quality, bass))


def _pitch(found: re.Match[str]) -> Term | None:
    letter, sign, octave, side = found.groups()
    before = found.string[: found.start()].lower()
    if found[0] in ("as", "As") and not before.endswith(("many ", "of ", "the ")):
        return None
    if _is_article(found) or (found[0] == "f" and not before.endswith(("note ", "many ", " to ", " and "))):
        return None
    number = int(octave) if octave else {"above": 4, "below": 3}.get((side or "").lower())
    if side and side.lower() == "above" and letter in "Cc" and not sign:
        number = 5
    return Term("pitch", NoteName(letter.upper(), _alter(sign), number))


def _abc_pitch(found: re.Match[str]) -> Term:
    return Term("pitch", NoteName(found[2].upper(), found[1].count("^") - found[1].count("_")))


def _size(text: str) -> int:
    return {"octave": 8, "unison": 1, "seconds": 2}.get(text.lower()) or nth(text)


def _quality(text: str | None) -> str | None:
    names = ("perfect", "major", "minor", "augmented", "diminished")
    return next(name for name in names if name.startswith(text.lower())) if text else None


def _short_interval(found: re.Match[str]) -> Term:
    return Term("interval", Interval(int(found[2]), {"P": "perfect", "M": "major", "m": "minor"}[found[1]]))


def _compound_interval(found: re.Match[str]) -> Term:
    octaves = int(found[1]) if found[1].isdigit() else 1
    return Term("interval", Interval(7 * octaves + (_size(found[3]) if found[3] else 1), _quality(found[2])))


def _value(found: re.Match[str], *, bare: bool = False) -> Term | None:
    triplet, dots, name, plural, late_triplet, noun = found.groups()
    name = name.lower().replace("-", " ")
    if not (bare or name in _BRITISH or dots or noun or triplet or late_triplet or (plural and name != "whole")):
        return None
    count = 0 if not dots else 2 if "doubl" in dots.lower() else 1
    rest = noun.lower() == "rest" if noun else None
    return Term("value", NoteValue(_VALUES[name], count, bool(triplet or late_triplet), rest))


def _signature(found: re.Match[str]) -> Term:
    count = int(found[1]) if found[1].isdigit() else 1
    return Term("signature", count if found[2].lower() in ("sharp", "#") else -count)


def _numeral(found: re.Match[str]) -> Term | None:
    beside = found.string[max(0, found.start() - 6) : found.start()] + "|" + found.string[found.end() : found.end() + 6]
    if found[0] in "Ii" and not re.search(r"chord \||\| chord|- ?\||\| ?-|\|[ ?.!]*$", beside):
        return None
    return Term("numeral", re.sub(r"(?<=\d)/(?=\d)", "", found[0]).replace("°", "o"))


_VALUE = (
    rf"\b(triplet[- ])?((?:doubl[ey][- ])?dotted[- ])?({'|'.join(name.replace(' ', '[- ]') for name in _VALUES)})(s?)\b"
    r"(?![- ](?:step|tone|cadence|diminished|close|bar|measure))((?:[- ]note)?[- ]triplets?)?(?:[- ](note|rest)s?\b)?"
)
_NUMERAL = rf"(?<![\w#']){_ROMAN}(?:/{_ROMAN})?(?![\w:'])(?!\.\w)"

# Before places, which would take "1st note" or "bar 3/4" for their own.
EARLY: tuple[Rule, ...] = (
    rule(
        r"\b(?:outside(?: of)?|out of|foreign to|not (?:in|part of|covered by)|(?:altered|differs?|different|departs?"
        r"|deviates?|changed) from|(?:do|does)(?:n't| not) belong (?:to|in)) (?:the |its )?key(?: sig(?:nature)?)?\b"
        r"(?! of\b| sig)|\b(?:chromatic|non-? ?diatonic|out-of-key) (?:notes?|pitch(?:es)?)\b",
        lambda m: Term("subject", "chromatic note"),
    ),
    rule(
        r"\bwritten for(?= (?:the |my )?(?:piano(?:'s)? |pianist )?(?:left|right|[lr]\.?h\b))(?<!it written for)"
        r"|(?:(?<=\bto )|(?<=\bI )|(?<=\bwe )|(?<=will ))pick(?:ing)? (?:it )?up(?: again)?(?= (?:from|at|in) )"
        r"|\b(?:taking|with|considering) (?:all|both) (?:of )?(?:the )?(?:parts|hands|staves|voices)(?: together)?,",
        lambda m: Term("filler", "_"),
    ),
    rule(
        r"\b(?:this|the (?:whole|entire)) (?:sonata|sonatina|mazurka|waltz|nocturne|prelude|[eé]tude|minuet|lied)\b"
        r"(?![- ]form| time| and)",
        lambda m: Term("piece", "piece"),
    ),
    rule(r"\b(\d{1,2}) ?/ ?(1|2|4|8|16|32|64)\b(?: time\b(?! sig))?", lambda m: Term("meter", (int(m[1]), int(m[2])))),
    rule(r"\b(\d{1,2})[- ](2|4|8|16) (?:time|meter|metre)\b", lambda m: Term("meter", (int(m[1]), int(m[2])))),
    rule(r"\bcut(?: common)? time\b|\bcut common\b|\balla breve\b|\bC\|", lambda m: Term("meter", (2, 2))),
    rule(r"(?<=\bthe )\d{1,2}(?= (?:notes|pitches)\b)", lambda m: Term("aside", "")),
    rule(
        r"(?:(?<=what )|(?<=which )|(?<=\bmy )|(?<=\bof )|(?<=\ba ))piano(?! (?:mark|dyn|part|piece|solo|sign))",
        lambda m: Term("subject", "piano"),
    ),
    rule(r"\bwaltz time\b", lambda m: Term("meter", (3, 4))),
    rule(r"\bcommon time\b(?! sig)", lambda m: Term("meter", (4, 4))),
    rule(r"\b([GFC])[- ]clefs?\b", lambda m: Term("clef", {"G": "treble", "F": "bass", "C": "C"}[m[1].upper()])),
    rule(
        r"\b[DP]\. ?([CS])\b\.?(?: al (?:fine|coda))?",
        lambda m: Term("sign", "da capo" if m[1] in "Cc" else "dal segno"),
    ),
    rule(r"\b(?:e\.g\.|i\.e\.|a\.k\.a\.?)", lambda m: Term("aside", "")),
    rule(r"\ba tempo\b(?! (?:mark|change|indic|of|term|direction|word))", lambda m: Term("pace", "a tempo")),
)

MUSIC: tuple[Rule, ...] = (
    rule(
        r"\b(treble|bass|alto|tenor|soprano|baritone)(?:[- ]clefs?\b|(?= (?:and|or|&) \w+ clef))",
        lambda m: Term("clef", m[1].lower()),
    ),
    rule(
        r"\b(?:no|0|neither|without(?: any)?) (?:sharps? (?:or|and|nor|,) ?(?:no )?flats?|flats? (?:or|and"
        r"|nor) (?:no )?sharps?)",
        lambda m: Term("signature", 0),
    ),
    rule(r"\b([1-7]|single) ?(sharp|flat|#)s?(?!\w)", _signature),
    rule(_VALUE, _value),
    rule(
        rf"\b(\d|an) octaves?(?: (?:and|plus|\+) (?:an? )?(?:({_INTERVAL_QUALITY}) )?({_SIZE}))\b", _compound_interval
    ),
    rule(r"\b(\d) octaves?\b()()", _compound_interval),
    rule(
        rf"(?-i:(?<![A-G#] )(?<![A-G]b ))(?<!flat )(?<!sharp )\b({_INTERVAL_QUALITY})\.?[- ]?({_SIZE})s?\b(?! chord)",
        lambda m: Term("interval", Interval(_size(m[2]), _quality(m[1]))),
    ),
    rule(
        rf"^A ({_INTERVAL_QUALITY}) ({_SIZE})\b(?! chord)(?<!7th)",
        lambda m: Term("interval", Interval(_size(m[2]), _quality(m[1]))),
    ),
    rule(r"\b([PMm])(\d{1,2})\b", _short_interval, cased=True),
    rule(
        r"\bmiddle[- ]C\b(?![-# ]?(?:sharp|#))",
        lambda m: None if re.search(_BESIDE_MIDDLE_C, m.string[: m.start()]) else Term("pitch", NoteName("C", 0, 4)),
    ),
    rule(rf"{_NOTE}[- ]?({_QUALITY})(?:/([A-Ga-g])([#b])?)?(?![\w])", _tonality, cased=True),
    rule(
        rf"{_NOTE}(?: ?(?<![A-Ga-g] )(\d)(?![\d/]|st|nd|rd|th| times))?(?:'?s)?(?![\w#])(?: (?:just )?((?i:above"
        r"|below)) (?i:middle C))?",
        _pitch,
        cased=True,
    ),
    rule(r"(?<![\w])(\^{1,2}|_{1,2}|=)([A-Ga-g])[,']*(?!\w)", _abc_pitch),
    rule(_NUMERAL, _numeral, cased=True),
    rule(
        r"\ban? (\d{1,2}(?:nd|rd|th))\b(?![- ](?:inversion|ending|time|note|voice|theme))",
        lambda m: Term("interval", Interval(nth(m[1]))),
    ),
    rule(
        r"\b(?:1st|2nd)(?: (?:and|or) 2nd)?[- ](?:time )?endings?|\b(?:1st|2nd)(?:-? (?:and"
        r"|or) 2nd)?[- ]time (?:bar|measure)s?",
        lambda m: Term("sign", "ending" if re.search(" (?:and|or) ", m[0]) else _ENDINGS[m[0][0]]),
    ),
    rule(rf"\b({NTH}) (\d{{1,2}})\b(?! times)", lambda m: Term("several", int(m[2]) * (1 if nth(m[1]) > 0 else -1))),
    rule(
        rf"\b({NTH})(?:(?<=[dh])s)?\b(?!(?<=last)(?<!the last)(?<!and last)(?<!to last)(?<!comes last)(?: for"
        r"|[ ?.!]*$))(?! (?:bar ?line|double|take|attempt|recording))",
        lambda m: Term("ordinal", nth(m[1])),
    ),
    rule(
        r"(?<![\w.])(\d{1,9})(?:(?: and a| 1/2)( half)|(\.\d{1,6}))?(?!\w)",
        lambda m: Term("number", int(m[1]) + (0.5 if m[2] else float(m[3] or 0))),
    ),
)

# An option or a tool's value is no sentence: there "quarter" is a note value and "I" a chord.
TERSE: tuple[Rule, ...] = (
    rule(
        _VALUE,
        lambda m: (
            None if re.search(rf"(?:{_INTERVAL_QUALITY}) $", m.string[: m.start()], re.I) else _value(m, bare=True)
        ),
    ),
    rule(
        r"^(?:[Ii](?=$|[ ,;]+[^a-z ]|[ ,;]+[iv]+\b))|(?<=[,;] )[Ii]\b(?! [a-z]{3})|(?<=[IViv\d] )[Ii]\b(?! [a-z]{3})",
        lambda m: Term("numeral", m[0]),
        cased=True,
    ),
    rule(r"^A(?= [A-G][#b]?\d?\b)", lambda m: Term("pitch", NoteName("A")), cased=True),
)
