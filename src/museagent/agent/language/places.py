"""Rules that find where a question points: bars, beats, pages, hands, staves, parts and voices."""

import re

from museagent.agent.language.rules import Rule, rule
from museagent.agent.language.terms import Term
from museagent.agent.scope import BarRange

_BAR = r"(?:bars?|measures?|meas\.?|mm\.?|bb?\.|ms?\.|takt)"
_NUMBER = r"(?:(?:number|no\.?|nr\.?|#) ?)?\d{1,6}(?![\d/]|st|nd|rd|th)"
_TO = r"(?:-|to|through to|through|thru|until|till|up to)"
_LAST = r"(?:very )?(?:last|final|closing|concluding)"
_FIRST = r"(?:very )?(?:1st|opening|initial)"
_ORDINAL = r"\d{1,6}(?:st|nd|rd|th)"
_FROM_END = rf"{_ORDINAL}[- ](?:to[- ]|from[- ](?:the )?)?(?:last|end\b)|next[- ]to[- ]last|last but 1|penultimate"
NTH = rf"(?:{_FROM_END}|{_LAST}|{_FIRST}|{_ORDINAL})"
_FULL = r"(?:(?:full|complete|whole|numbered|written|printed) )?"
_UPPER, _LOWER = r"(?:upper(?:most)?|top(?:most)?|higher|highest)", r"(?:lower(?:most)?|bottom|lowest)"
_STAFF = r"(?:staff|stave|staves)"
_OF_TWO = r"(?:(?:1 |one )?of (?:the |its |these )?(?:(?:piano|keyboard|pianist) )?(?:2 |pair of )?)"
_LYING = r"(?:(?:that|which)(?:'s)? )?(?:(?:is|sits|lies|comes|appears|stands|printed|written|placed|shown) ){0,2}"
_NO_OBJECT = (
    r"(?! (?:the|an?|it|them|this|that|middle|of (?!(?:each|every|the) (?:system|pair|grand|brace|2))|\d|"
    r"(?-i:[A-G]))\b)"
)
_INSTRUMENT = (
    r"violin|viola|violoncello|cello|double bass|flute|oboe|clarinet|bassoon|horn|trumpet|trombone|saxophone|guitar|"
    r"organ|harp|soprano|alto|tenor"
)


def nth(text: str) -> int:
    """3 for "3rd", -1 for "last", -2 for "2nd to last"."""
    text = text.lower()
    number = int(found[0]) if (found := re.search(r"\d+", text)) else 1
    if re.search("penultimate|next|but", text):
        return -2
    return -number if re.search("last|final|clos|conclud|end", text) else number


def _bars(*ranges: BarRange) -> Term:
    return Term("bars", ranges)


def _numbered(found: re.Match[str]) -> Term:
    ranges: list[BarRange] = []
    for joint, digits in re.findall(r"(\D*)(\d+)", found["list"]):
        if ranges and (re.search(_TO, joint, re.I) or (found["between"] and "and" in joint)):
            ranges[-1] = BarRange(ranges[-1].first, int(digits))
        else:
            ranges.append(BarRange(int(digits), int(digits)))
    return _bars(*ranges)


def _ordinal_bars(found: re.Match[str]) -> Term:
    first, last = nth(found[1]), nth(found[3] or found[1])
    if (found[2] or "").strip() == "and":
        return _bars(BarRange(first, first, True), BarRange(last, last, True))
    return _bars(BarRange(first, last, True))


def _instrument(found: re.Match[str]) -> Term:
    name = found[2].lower().replace("violoncello", "cello")
    number = nth(found[1]) if found[1] else {"I": 1, "II": 2, "1": 1, "2": 2}.get((found[3] or "").upper())
    return Term("part", f"{name} {number}" if number else name)


def _bare_hand(found: re.Match[str]) -> Term | None:
    """ "The left" is a hand at the end of a phrase, or beside the other hand; "the right note" is none."""
    beside_another = re.search("[\ue000-\uf8ff].* (?:than|or|and|as) $", found.string[: found.start()])
    names_a_thing = re.match(r" (?:note|pitch|key|tempo|speed|rhythm|time|way)", found.string[found.end() :])
    return (
        Term("hand", found[1].lower()) if found["alone"] is not None or (beside_another and not names_a_thing) else None
    )


_LIST = (
    rf"{_NUMBER}(?: ?(?:{_TO}|and|&|or|,(?= ?\d+ ?(?:,|and|&|-))|, and) ?(?:{_BAR} ?)?{_NUMBER}(?! (?:notes|beats"
    r"|times)))*"
)
PLACES: tuple[Rule, ...] = (
    rule(
        rf"\b(?:from )?{_BAR} ?(\d{{1,6}}) (?:onwards?|on(?=[,?.]|$)|{_TO} the (?:end|last {_BAR}))",
        lambda m: _bars(BarRange(int(m[1]), -1)),
    ),
    rule(rf"\bafter {_BAR} ?(\d{{1,6}})\b", lambda m: _bars(BarRange(int(m[1]) + 1, -1))),
    rule(rf"\bbefore {_BAR} ?(\d{{1,6}})\b", lambda m: _bars(BarRange(0, max(0, int(m[1]) - 1)))),
    rule(
        rf"(?<!\d )\b(?:up to|until|from the (?:start|beginning) to) {_BAR} ?(\d{{1,6}})\b",
        lambda m: _bars(BarRange(0, int(m[1]))),
    ),
    rule(
        r"\b(?:beats?|(?:(?<=on )|(?<=at )|(?<=\d, ))count) (\d{1,2}(?:\.\d+)?)\b"
        r"(?![/ ]?\d|\s*(?:and|to|-) ?\d)",
        lambda m: Term("beat", float(m[1])),
    ),
    rule(rf"(?P<between>\bbetween )?(?<![\w/.-])(?<!per )(?<!\ba )(?<!\beach ){_BAR} ?(?P<list>{_LIST})", _numbered),
    rule(r"(?P<between>)(?:(?<=\bin )|(?<=\bof )|(?<=\bat ))m ?(?P<list>\d{1,6}(?:-\d{1,6})?)\b", _numbered),
    rule(rf"\b{_FIRST} (\d{{1,4}}) {_FULL}(?:bars|measures)\b", lambda m: _bars(BarRange(1, int(m[1]), True))),
    rule(rf"\b{_LAST} (\d{{1,4}}) {_FULL}(?:bars|measures)\b", lambda m: _bars(BarRange(-int(m[1]), -1, True))),
    rule(
        rf"\b({_FIRST}|{_LAST}) (?:few )?(?:bars|measures)\b(?<!and last bars)(?<!and last measures)",
        lambda m: _bars(BarRange(1, 4, True) if nth(m[1]) > 0 else BarRange(-4, -1, True)),
    ),
    rule(
        rf"\b({NTH})(?:( and | {_TO} )(?:the )?({NTH}))? {_FULL}(?:bar|measure)s?\b(?! ?line| (?:to|that|with"
        r"|where|in which|containing|which)\b(?! the end| bar| measure))",
        _ordinal_bars,
    ),
    rule(
        r"(?:\b(?:in|of|during|on)|(?<=note is)|(?<=pitch is)|(?<=notes are)) the (?:opening |initial |1st )?"
        r"(?:pick-? ?up|anacrusis|up-?beat)(?: bar| measure)?",
        lambda m: _bars(BarRange(0, 0)),
    ),
    rule(
        r"\b(?:next|following) (?:bar|measure|one)\b|\b(?:bar|measure|one) after(?: that| this| it|(?=[ ?.!]*$))",
        lambda m: Term("relative", 1),
    ),
    rule(
        r"\b(?:previous|preceding|prior) (?:bar|measure|one)\b|\b(?:bar|measure|one) before(?: that| this| it"
        r"|(?=[ ?.!]*$))",
        lambda m: Term("relative", -1),
    ),
    rule(
        r"\b(?:this|that|(?<!of )these|(?<!of )those|the same) (?:same )?(?:bar|measure)s?\b"
        r"|(?<!\bis )(?<!\bare )(?<!\bwere )(?<!\bwas )\bthere(?=[ ?.!]*$)",
        lambda m: Term("relative", 0),
    ),
    rule(
        r"\b(\d) (?:bars|measures) (?:(later|on)|earlier|back)\b",
        lambda m: Term("relative", int(m[1]) * (1 if m[2] else -1)),
    ),
    rule(rf"\b({NTH}) beat\b", lambda m: Term("beat", float(nth(m[1])))),
    rule(r"\bdown-? ?beats?\b", lambda m: Term("beat", 1.0)),
    rule(r"\bthe \"?and\"? of (\d)\b", lambda m: Term("beat", int(m[1]) + 0.5)),
    rule(rf"\b({NTH}) page\b|\b(?:page|pg?\.) ?(\d{{1,5}})\b", lambda m: Term("page", nth(m[1] or m[2]))),
    rule(rf"\b({NTH}) (?:line|system)\b|\b(?:line|system) (\d{{1,4}})\b", lambda m: Term("line", nth(m[1] or m[2]))),
    rule(
        r"\b([12])(?:st|nd|th) (?:take|recording|attempt|performance|run-through)\b", lambda m: Term("take", int(m[1]))
    ),
    rule(rf"\b({NTH}) (?:score|file|pdf|attachment)\b", lambda m: Term("file", nth(m[1]))),
    rule(
        r"(?<!er of )(?<!top of )(?<!bottom of )(?<!st of )(?<!2nd of )(?<!second of )(?<!1 of )(?<!one of "
        r")\b(?:both|either|the 2|all) (?:hands?|staves|staffs|parts|voices|clefs)(?: together| combined)?\b",
        lambda m: Term("hand", None),
    ),
    rule(r"\b(left|right)[- ]?hand(?:ed)?(?: part| staff| stave)?\b", lambda m: Term("hand", m[1].lower())),
    rule(r"\b([lr])\.?h\b\.?", lambda m: Term("hand", "left" if m[1] in "lL" else "right")),
    rule(
        r"\b(?:the|my|her|his) (left|right)\b(?P<alone>(?=[ ?.!]*$|,| (?:or|and|in|on|at|plays?|has)\b))?", _bare_hand
    ),
    rule(
        rf"\b(?:({_UPPER})|{_LOWER}) {_OF_TWO}?(?:piano|keyboard|accompaniment) {_STAFF}\b",
        lambda m: Term("hand", "right" if m[1] else "left"),
    ),
    rule(
        rf"\b(?:({_UPPER}|1st)|{_LOWER}|2nd) (?:{_OF_TWO}{_STAFF}|(?:printed|system|notated) {_STAFF}|(?:1 |half |"
        rf"line |part |{_STAFF} )?of the grand {_STAFF})\b",
        lambda m: Term("staff", 1 if m[1] else -1),
    ),
    rule(
        rf"(?<!\babove )(?<!\bbelow )\bthe (?:{_STAFF}|hand|part) {_LYING}"
        rf"(?:(on top|up top|at the top|above|higher up|{_UPPER}(?=\W*$| in\b))|underneath|below|beneath|"
        rf"(?:at|on) the bottom|lower down|down below){_NO_OBJECT}\b",
        lambda m: Term("staff", 1 if m[1] else -1),
    ),
    rule(rf"\b(?:({_UPPER})|{_LOWER}) (?:{_STAFF}|clef)\b", lambda m: Term("staff", 1 if m[1] else -1)),
    rule(rf"\b({NTH}) {_STAFF}\b|\b{_STAFF} (\d{{1,2}})\b", lambda m: Term("staff", nth(m[1] or m[2]))),
    rule(
        rf"\b(treble|bass)(?:[- ]clef)? (?:{_STAFF}|register)\b|\b(?:the )?(treble)\b(?![- ]clef| sta| reg| and| or"
        r"|[ ?.!]*$(?<=in treble))(?: part| line| voice)?",
        lambda m: Term("part", f"{(m[1] or m[2]).lower()} clef"),
    ),
    rule(
        rf"\b(?:voice )?V: ?(\d{{1,2}})\b|\bvoice V?(\d{{1,2}})\b|\b({NTH}) voice\b",
        lambda m: Term("voice", nth(m[1] or m[2] or m[3])),
    ),
    rule(
        rf"\b(?:({_UPPER})|{_LOWER}) (?:voice|part|line)\b", lambda m: Term("part", "melody" if m[1] else "bass line")
    ),
    rule(rf"\bmiddle {_STAFF}\b", lambda m: Term("staff", 2)),
    rule(r"\bpart (\d{1,2})\b", lambda m: Term("part", f"part {m[1]}")),
    rule(
        rf"\b(?:({NTH}) )?({_INSTRUMENT})s?\b(?![- ]clef)(?: (II?|[12])\b)?(?: part| line| voice| {_STAFF})?",
        _instrument,
    ),
    rule(
        r"\b(?:the|for|solo|with|(?<=voice )and|(?<=[\ue000-\uf8ff] )and) (?:piano(?:forte)?"
        r"|keyboard)\b(?! (?:mark|dynamic|sign))(?: part| accompaniment)?"
        rf"|\bpiano (?:piece|solo|music|part|accompaniment|intro\w*|postlude|{_STAFF})",
        lambda m: Term("part", "piano"),
    ),
    rule(
        rf"\b(?:vocal|voice|sung) (?:part|line|melody|{_STAFF})\b|\b(?:the|for) voice\b|\bvoice(?= (?:and|with) )"
        r"|\b(2nd )?singers?\b|\bvocal(?:s|ist)?\b"
        rf"|\b(?:part|line|melody|tune|music|{_STAFF}) (?:that |which )?(?:(?:is|gets|meant|to|be|being) ){{0,4}}sung\b"
        rf"|\b(?:part|line|melody|tune|{_STAFF}) (?:that |which )?(?:I|you|we|she|he) (?:would )?sings?\b"
        rf"|\b(?:singing|song|texted) (?:part|line|{_STAFF})\b",
        lambda m: Term("part", "voice 2" if m[1] else "voice"),
    ),
    rule(
        r"\bbass[- ]?line\b|\bbass (?:part|voice)\b|\bthe bass\b(?![- ](?:clef|note))", lambda m: Term("part", "bass")
    ),
    rule(r"\b(?:the|this) (?:melody|melodic line)(?: line)?\b|\bmelody(?= notes?)", lambda m: Term("part", "melody")),
    rule(r"\bthe accompaniment\b", lambda m: Term("part", "accompaniment")),
)
