"""How musical things are written in English, after numbers have become digits ("third" is "3rd")."""

from fractions import Fraction

from museagent.theory.numerals import FULL_NUMERAL
from museagent.theory.scales import MODES
from museagent.theory.transposition import INSTRUMENTS

_SIGN = r"(?:##|bb|#|b|x(?![a-z])|(?i:[- ]?(?:double[- ]?)?(?:sharp|flat)\b|[- ]?natural\b(?! minor)))"
CAPITAL_NOTE = rf"[A-G]{_SIGN}?"
_NOTE = rf"(?<![\w#'.])([A-Ga-g]{_SIGN}?)"
MIDDLE_C = r"(?i)(?<![a-g#b] above )(?<![a-g#b] below )\bmiddle[- ]c\b(?![- ]?(?:#|sharp))"
NOTE_IN_OCTAVE = (
    rf"{_NOTE}(\d(?![\d/]))?(?![\w#]|\.[a-z])(?: (?i:(?:just |immediately |directly )?(above|below) middle c\b))?"
)
AFTER_THE_NOTE_A = (
    r" (?:to|and|or|is|in|as|up to|down to|above|below|on|at|the|becomes?|would|sounds?|then|followed|going|goes)\b"
)
AFTER_THE_KEY_A = (
    r" (?:(?:flat|sharp) (?:major|minor)|(?:(?:harmonic|melodic|natural)"
    r" )?(?:major|minor|dorian|phrygian|mixolydian|lydian)"
    r"(?=\W*$|,| (?:have|has|and|to|is|in)\b))"
)

_7 = r"[- ]?7(?:th)?"
# Kinds of scale and qualities of chord. A longer name comes before one that it starts with.
KINDS = {
    "half-diminished seventh": rf"half[- ]diminished(?:{_7})?|minor{_7} flat[- ](?:5|5th)",
    "diminished seventh": rf"(?:fully[- ])?dim(?:inished)?{_7}|fully[- ]diminished",
    "dominant seventh": rf"dom(?:inant)?{_7}|major[- ]minor{_7}",
    "minor-major seventh": rf"minor[- ]major{_7}",
    "major seventh": rf"major{_7}",
    "minor seventh": rf"minor{_7}",
    "augmented seventh": rf"augmented{_7}",
    "dominant ninth": r"dominant 9(?:th)?",
    "major ninth": r"major 9(?:th)?",
    "minor ninth": r"minor 9(?:th)?",
    "major sixth": r"major 6(?:th)?(?= chord)|added 6th",
    "minor sixth": r"minor 6(?:th)?(?= chord)",
    "suspended second": r"sus(?:pended)? ?2(?:nd)?",
    "suspended fourth": r"sus(?:pended)? ?4(?:th)?",
    "harmonic minor": r"harmonic[- ]minor|minor,? \(?harmonic\)?",
    "melodic minor": r"melodic[- ]minor|minor,? \(?melodic\)?",
    "natural minor": r"(?:natural|pure)[- ]minor|minor,? \(?natural\)?",
    "harmonic major": r"harmonic major",
    "Hungarian minor": r"hungarian minor",
    "Phrygian dominant": r"phrygian dominant",
    "Lydian dominant": r"lydian dominant",
    "minor pentatonic": r"minor pentatonic|pentatonic minor",
    "major pentatonic": r"major pentatonic|pentatonic(?: major)?",
    "blues": r"(?:minor )?blues",
    "whole-tone": r"whole[- ]tone(?= scale|\W*$)",
    "half-whole octatonic": r"half[- /]whole(?: diminished| octatonic)?|dominant diminished",
    "octatonic": r"whole[- /]half(?: diminished| octatonic)?|octatonic|diminished(?= scale)",
    "chromatic": r"chromatic(?= scale|\W*$)",
    **{mode: mode.lower() for mode in MODES},
    "diminished": r"diminished|dim\b",
    "augmented": r"augmented|aug\b",
    "major": r"major|maj\b",
    "minor": r"minor|min\b",
    "perfect": r"perfect",
}
KIND = "|".join(KINDS.values())
NAMED = rf"{_NOTE}[- ](?:(?:a|de)scending (?=melodic))?((?i:{KIND}))(?!\w)"
SYMBOL = r"(?<![\w#])([A-Ga-g](?:#|b(?!5))?)((?:[a-zM°øΔ+]|\(?[#b]?\d\)?)*)(/[A-G][#b]?)?(?![\w#])"
CHORD_CONTEXT = r"chord|triad|\broot\b|numeral|figured|spell|notes (?:of|in|are|make)|(?:1st|2nd|3rd) inversion"

INTERVAL_QUALITIES = {
    "doubly augmented": r"doubl[ye][- ]augmented",
    "doubly diminished": r"doubl[ye][- ]diminished",
    "perfect": r"perfect|perf\.?",
    "major": r"major|maj\.?",
    "minor": r"minor|min\.?",
    "augmented": r"augmented|aug\.?",
    "diminished": r"diminished|dim\.?",
}
INTERVAL = (
    rf"(?i)\b(compound )?({'|'.join(INTERVAL_QUALITIES.values())})[- ]?"
    r"(\d{1,2}(?:st|nd|rd|th)|(?<=[ -])\d{1,2}(?![\d/])(?! (?:sharp|flat))|octave|8ve|unison|prime|seconds)s?\b"
    r"(?! (?:degree|note|mode|line|space))"
)
OCTAVES_AND = r"(?i)\b(\d|an) octaves? (?:and|plus|\+)(?= an? )"
OCTAVES = r"(?i)\b(\d|an)[- ]octaves?\b(?![- ](?:scale|of))"
_AMOUNT = r"\d{1,4}/[1-9]\d?|\d{1,4}(?:\.\d{1,3}| \d/[1-9]\d?| and (?:a|1)[- ](?:half|quarter))?"
SIZE = (
    rf"(?i)\b({_AMOUNT}|an?) (?:(?:chromatic|diatonic) )?(semi-?tone"
    r"|half[- ]?(?:step|tone)|whole[- ](?:step|tone)|tone)s?\b"
    r"(?! scale)( and a half)?"
)
NUMBER = rf"(?i)(?<![\w/.])(?:{_AMOUNT}|(?:a |1 )?(?:half|quarter)(?= (?:of )?a beat| beat|\W*$))(?![\w/])"
PAIR_OF = r" (?:\w+ )?(?:keys|notes|pitches|chords|degrees|lines|spaces)\b"
STEP = r"(?:tone and a half|w\+h|wh\b|1\.5|a2|semitone|tone|whole|half|[WHTS])"
_NO_LEGEND = r"(?!(?<=, [WHTS]) (?:being|meaning|means|for|is|=|stand|denot|represent))"
STEP_PATTERN = (
    rf"(?i:\b{STEP}(?:(?:[- ]steps?)?[-, ]+{STEP}\b{_NO_LEGEND}){{4,}}(?:[- ]step)?\b)|\b(?:[WH]{{5,}}|[TS]{{5,}})\b"
)

BRITISH_VALUES = (
    *("breve", "semibreve", "minim", "crotchet", "quaver", "semiquaver", "demisemiquaver", "hemidemisemiquaver"),
)
_AMERICAN_VALUES = ("double whole", "whole", "half", "quarter", "8th", "16th", "32nd", "64th", "128th")
VALUES = {name: Fraction(8, 2**n) for names in (BRITISH_VALUES, _AMERICAN_VALUES) for n, name in enumerate(names)}
VALUE = (
    r"(?i)\b(?:(?<![/\d])(\d{1,3}|pair of) (?:tied )?)?(triplet[- ])?((?:(?:doubl|tripl)[ey][- ])?dotted[- ])?"
    rf"({'|'.join(name.replace(' ', '[- ]') for name in VALUES)})(s?)\b(?![- ](?:step|tone|cadence|dimin|a beat|of a))"
    r"((?:[- ]note)?[- ]triplets?)?((?:[- ]notes?)?[- ]rests?\b|[- ]notes?\b)?"
)
AFTER_A_BARE_VALUE = r"$|[.,?;]| (?:and|tied|plus|lasts?|equals?|is|in|then|so far)\b"
METER = r"(?<![\d/])(\d{1,2}) ?/ ?(1|2|4|8|16|32)\b(?!/)"
SPOKEN_METER = r"(?i)\b(\d{1,2})[- ](2|4|8|16)(?= (?:time|meter|metre)\b)"
METER_CLASS = (
    r"(?i)\b(simple|compound|irregular|asymmetric|odd|duple|triple|quadruple|quintuple|septuple)(?:al)?\b(?![- ]dotted)"
)

SIGNATURE = r"(?i)\b([1-7]|a single|only a)[- ]?(sharp|flat|#)s?(?!\w)"
NO_SIGNATURE = (
    r"(?i)\b(?:no|0|neither|without(?: any)?) (?:(?:sharps?|flats?)"
    r"(?: or| and| nor|,) (?:no |0 )?(?:flats?|sharps?)|accidentals)"
)
DEGREE_NAME = (
    r"(?i)\b(super-?tonic|sub-?tonic|tonic(?! (?:minor|major)"
    r"\b(?! (?:chord|triad)))(?<!same tonic)|key[- ]?note|sub-?mediant|"
    r"mediant|sub-?dominant|dominant|leading[- ](?:tone|note))s?\b"
)
DEGREE = (
    r"(?i)\b([1-8])(?:st|nd|rd|th) (?:scale[- ])?(?:degree|note|step"
    r"|tone|pitch|mode)\b|(?:\bdegree |\bscale step |\^)([1-8])\b"
)
SYLLABLE = r"(?i)\b(?:doh?|re|ray|mi|me|fah?|sol|soh?|lah?|ti|te|si)\b"

INVERSION = r"(?i)\b(?:([123])(?:st|nd|rd)[- ]inversion|root[- ]position)\b"
FIGURES = r"(?<![\w/])(?:7[-/ ]5[-/ ]3|6[-/ ]?5[-/ ]3|6[-/ ]4[-/ ][23]|6[-/ ]?[345]|5[-/ ]?3|4[-/ ]?[23]|[67])(?![\w/])"
_CADENCE_NAME = (
    r"(perfect authentic|imperfect authentic|authentic|perfect|imperfect|phrygian(?: half)?|half|plagal|deceptive|"
    r"interrupted)(?: \(\w+\))?"
)
CADENCE = rf"(?i)\b{_CADENCE_NAME} (?:cadence|close)s?\b"
BARE_CADENCE = rf"(?i)^{_CADENCE_NAME}$"
CHROMATIC_CHORDS = {"neapolitan": "N6", "italian": "It6", "german": "Ger65", "french": "Fr43"}
CHROMATIC_CHORD = r"(?i)\b(neapolitan|(?:italian|german|french)(?= (?:aug|6)))(?: augmented)?(?: 6(?:th)?)?\b"
NUMERAL = rf"(?<![\w#'])(?:(?:It|Ger|Fr)\+6|{FULL_NUMERAL})(?![\w']|\.\w)"

CLEF = r"(?i)\b(treble|bass|alto|tenor|mezzo-soprano|soprano|baritone|viola|G|F)[- ](?:(?:C[- ])?clefs?|staff|stave)\b"
POSITION = (
    r"(?i)\b([1-5](?:st|nd|rd|th)|bottom|lowest|middle|center|centre"
    r"|top|highest)\)?(?: \(\w+\))?[- ](?:staff )?(line|space)\b"
    r"( from the (?:top|bottom)| down| up)?"
)
NUMBERED_POSITION = r"(?i)\b(line|space) (?:number )?([1-5])\b"
LEDGER = (
    r"(?i)\b(?:(?:space |just )+(above|below) the )?(?:(\d)(?:st|nd|rd|th)? |(?:a|the) )le[d]?ger[- ]lines? "
    r"(?:\w+ly |just )?(above|below|under|over|beneath)\b"
)
BESIDE_THE_STAFF = (
    r"(?i)\b(?:space (?:just |\w+ly )?|just |directly |immediately )(above|below)"
    r"(?: the (?:top|bottom) line|(?= the (?:\w+[- ])*?(?:staff|stave)))"
)

_INSTRUMENTS = "|".join([*INSTRUMENTS, r"(?:soprano|alto|tenor|baritone) sax", "instrument"])
INSTRUMENT = (
    rf"\b(?:({CAPITAL_NOTE}|[be]b|[be][- ]flat) )?((?i:{_INSTRUMENTS}))s?\b(?![- ]clef)"
    rf"(?: \(?(?:pitched )?in ({CAPITAL_NOTE})(?![\w#])(?![- ](?:major|minor|flat|sharp)))?"
)


def step_size(word: str) -> int:
    word = word.lower()
    return 1 if word in ("h", "s", "half", "semitone") else 2 if word in ("w", "t", "whole", "tone") else 3
