"""A question about a score, told by its options and by the things that it names.

Options that are all Roman numerals, with a bar and a key in the question, leave little else to be asked. So the other
words, which vary most, need only be searched for a sign that something rarer is meant.
"""

import re
from collections.abc import Callable
from dataclasses import replace

from museagent.agent.language.terms import SIGN_KINDS, Term
from museagent.agent.question import Question
from museagent.agent.restating.offered import NONCHORD, kind_offered
from museagent.agent.restating.plain import Plain
from museagent.agent.scope import Scope

_NAMED = SIGN_KINDS | {"pitch", "value", "tonality", "meter", "interval", "numeral", "signature", "subject", "category"}
_LANDMARKS = ("category", "subject", "clef")  # named to say where a sign stands, or who put it there
DENIES = r"(?:which|what)\b[^.?,]*(?<!if )(?<!or )\b(?:not|never|no|without|lacks?)|\w+n['’]t|except|absent|missing"
_RELATIVE = r"after|before|next|follow(?:s|ed)|preced\w+|transpos\w+"
_RARE = r"(?<!at )least|rarest|fewest|longest|shortest|smallest|briefest|fastest|slowest|second[- ]most"
_LAST = r"(?<!to )(?<!to the )(?<!and )(?:last|final|closing|latest)"
_MOST = (
    r"most\w*|common\w*|frequen\w+|often\w*|outnumber\w*|prevail\w*|prevalent|(?:pre)?dominat\w+|predominant\w*|majority|"
    r"chiefly|mainly|largely|primar\w+|principal\w*|tall(?:y|ied)|count\w*|more (?:\w+ )?than|recur\w*|"
    r"abundant|numerous|"
    r"(?:greatest|highest|largest) (?:number|total|share)|occurrences|histogram|favou?r\w*|fond\w*|prefer\w*|modal|"
    r"typical\w*|bulk|wins?|plentiful|usual"
)
_NEW_KEY = (
    r"modulat\w+|(?:new|another|different|other|second|next|fresh|foreign) (?:key|ton\w+)|key other|key[- ]change|"
    r"chang\w+|shift\w*|mov(?:es?|ed|ing)|leav\w+|left|depart\w*|abandon\w*|quits?|gives? way|takes? over|switch\w*|"
    r"arriv\w+|destination|goal|heads?|turns?|travel\w*|goes|no longer|ceases?|stops?|replac\w+|"
    r"displac\w+|away|pivots?|"
    r"tonici[sz]\w+|lands?|ends? up|establish\w+|reach\w*|settl\w+|migrat\w+|transition\w*|drifts?|strays?|wanders?"
)
_AT_ONCE = (
    r"chord\w*|dyads?|double[- ](?:notes?|stops?)|simultane\w+|together|at (?:once|a time|the same \w+)|stack\w*|"
    r"multi\w+|(?:same|one|single|a) stem|vertical\w*|harmonic intervals?|more than (?:one|a single)|"
    r"several|concurrent\w*|in (?:twos|pairs)|(?:two|2) or more"
)


def restated_by_options(question: Question, scope: Scope) -> Plain | None:
    """None unless the options are of one kind, and the question names just what the usual one of that kind does."""
    if question.truths or question.abc or not (restate := _BY_KIND.get(kind_offered(question.choices) or "")):
        return None
    return restate(question, scope)


def _named(question: Question, *idle: str) -> list[Term]:
    """What it names outside its asides, less the `idle` kinds. An octave is mostly named to be disregarded."""
    terms = (t for t in question.terms if t.kind in _NAMED.difference(idle) and not t.text.lower().startswith("octave"))
    return list({term.value: term for term in terms}.values())


def _kinds(question: Question, *idle: str) -> list[str]:
    return sorted(term.kind for term in _named(question, *idle))


def _is_plain(question: Question) -> bool:
    return not question.says(f"{DENIES}|{_RELATIVE}|{_RARE}|{_LAST}")


def _side(question: Question, scope: Scope) -> Plain | None:
    compares = (
        r"most|\w+est|(?<!or )more(?! than (?:one|a single))|fewer|(?:higher|lower)(?! sta| one| or|,)|first|melody"
    )
    if not scope.bars or not _is_plain(question) or question.says(compares):
        return None
    scope, named, clefs = scope.on_all_staves(), _named(question), set(question.values("clef"))
    if not clefs and question.says("clefs?|(?:is|are|reads?) in (?:treble|bass)"):  # "whose clef is bass"
        clefs = {name for name in ("treble", "bass") if question.says(name)}
    if len(clefs) == 1 and not named and not question.says(r"chang\w+|switch\w*"):
        return Plain("clefs", f"Which hand is in {clefs.pop()} clef?", scope)
    if all(term.value == "stem" for term in named) and question.says(_AT_ONCE):
        return Plain("compare_staves", "Which hands have chords?", scope)
    if (
        len(named) == 1
        and named[0].kind == "value"
        and not question.says(r"(?<!hand )(?<!right )(?<!left )only|(?<!at )all|nothing but|rests?|tied|staccato")
    ):
        return Plain("compare_staves", f"Which hands have {named[0].text}?", scope)
    return None


def _clefs(question: Question, scope: Scope) -> Plain | None:
    if not scope.bars or question.says(rf"chang\w+|switch\w*|{_RELATIVE}"):
        return None
    return Plain("clefs", "What clefs are used?", replace(scope.on_all_staves(), part="piano"))


def _bar(question: Question, scope: Scope) -> Plain | None:
    if any(not bars.counted for bars in scope.bars) or question.says(f"{_LAST}|{_RARE}|second|third|returns?|back"):
        return None
    named, scope = _named(question), replace(scope, bars=())
    if _kinds(question) == ["pitch"] and not question.says(r"most|\w+est note|chord|after|tied|long\w*|h[eo]lds?"):
        if not question.says(r"first|earliest|initial\w*|introduc\w+|debut|until|soonest|before"):
            return None
        return Plain("find_notes", f"In which bar is the first {named[0].value}?", scope)
    if _kinds(question) in ([], ["tonality"]) and question.says(_NEW_KEY) and not question.says("signature|chord"):
        goal = named and re.search(
            rf"(?:to|reach\w*|arriv\w+ (?:at|in)) (?:the key of )?{re.escape(named[0].text)}", question.text
        )
        if not goal and (named or question.says(r"key|modulat\w+|tonal\w*|tonic")):
            return Plain("modulations", "Where is the first modulation?", scope.on_all_staves())
    return None


def _pitch(question: Question, scope: Scope) -> Plain | None:
    kinds = {found.lower() for found in re.findall(rf"\b(?:{NONCHORD})\b", question.text, re.I)}
    if len(kinds) == 1 and scope.bars and not question.values("pitch") and not question.says(r"resol\w+|after|before"):
        return Plain("nonchord_tones", f"Which note is the {kinds.pop()} note?", scope)
    classes = not any(char.isdigit() for choice in question.choices for char in choice)
    extreme = question.says(r"(?:highest|lowest|top|bottom) (?:note|pitch)|root|tonic|pedal")
    if classes and question.says(_MOST) and _is_plain(question) and not (_named(question) or extreme):
        return Plain("commonest_pitch", "Which pitch class is the most common?", scope)
    return None


def _pitches(question: Question, scope: Scope) -> Plain | None:
    spans = all(re.search(r"\d ?(?:to|up to|-|–) ?[A-G]", choice) for choice in question.choices)
    if (
        not spans
        or _named(question)
        or question.says(r"leaps?|jumps?|slur\w*|(?:first|last) (?:\w+ )?notes?|moves? from")
    ):
        return None
    return Plain("pitch_range", "What is the range?", scope) if _is_plain(question) else None


def _number(question: Question, scope: Scope) -> Plain | None:
    if _kinds(question) != ["pitch"] or not scope.bars or not _is_plain(question):
        return None
    if question.says(
        r"above|below|(?:higher|lower) than|beats?|semitones?|steps?|finger\w*|midi|degree|"
        r"(?:which|what|many) (?:bar|measure)s?|ledger|long|h[eo]lds?|hertz|hz|row|grace|(?:which|what) octave"
    ):
        return None
    return Plain("find_notes", f"How many times does {_named(question)[0].value} occur?", scope)


def _value(question: Question, scope: Scope) -> Plain | None:
    stretch = any(bars.first != bars.last for bars in scope.bars)
    single = question.says(r"(?:first|highest|lowest|top|second|third) (?:note|chord|pitch)|rests?|beat|unit|tied?")
    if _named(question) or single or not _is_plain(question) or not (stretch or question.says(_MOST)):
        return None
    return Plain("commonest_rhythm", "Which note value is most common?", scope)


def _values(question: Question, scope: Scope) -> Plain | None:
    some = question.says(r"(?:first|last) (?:two|three|four|\d)|beats? \d|half")
    if _named(question) or some or not scope.is_one_bar:
        return None
    return Plain("rhythm", "What is the rhythm?", scope) if not question.says(f"{DENIES}|{_RELATIVE}") else None


def _ornament(question: Question, scope: Scope) -> Plain | None:
    if _named(question, *_LANDMARKS) or not _is_plain(question) or question.says(r"first (?:note|ornament)|mean\w*"):
        return None
    if scope.bars:
        return Plain("markings", "Which ornament is there?", scope)
    return Plain("commonest_sign", "Which ornament is most common?", scope) if question.says(_MOST) else None


def _chord(question: Question, scope: Scope) -> Plain | None:
    if (
        not (scope.bars and scope.beat)
        or _kinds(question, "category") not in ([], ["tonality"])
        or question.says(_RELATIVE)
    ):
        return None
    key = "".join(f" in {term.value.root} {term.value.quality}" for term in _named(question, "category"))
    return Plain("chords", f"What is the chord{key}?", scope if scope.hand or scope.staff else scope.on_all_staves())


def _degree(question: Question, scope: Scope) -> Plain | None:
    if _kinds(question) != ["pitch"] or question.says(rf"{_LAST}|ends?|rais\w+|lower\w+|chord|triad|new key"):
        return _chord(question, scope)
    scope = replace(scope, bars=tuple(bars for bars in scope.bars if not bars.counted), line=None)
    return Plain("note_function", f"Which degree of the opening key is {_named(question)[0].value}?", scope)


def _nonchord(question: Question, scope: Scope) -> Plain | None:
    if len(notes := set(question.values("pitch"))) != 1 or not scope.bars:
        return None
    return Plain("nonchord_tones", f"What kind of non-chord tone is the {notes.pop()}?", scope)


def _tonality(question: Question, scope: Scope) -> Plain | None:
    of_key = question.says(r"keys?|tonal\w*|tonic|modulat\w+")
    if scope.beat:
        return None if of_key or _named(question, "category") else _chord(question, scope)
    if question.says(rf"chords?|triads?|harmony|{_LAST}|ends?(?! up)|relative|parallel|dominant|transpos\w+|signature"):
        return None
    moves = question.says(_NEW_KEY.replace(r"establish\w+|", "") if not scope.bars else f"{_NEW_KEY}|around|near|about")
    if not (of_key and moves) or any(bars.first != bars.last for bars in scope.bars):
        return None
    if scope.bars:
        return Plain("modulations", "To what key does it modulate, roughly?", scope.on_all_staves())
    return Plain("modulations", "To what key is the first modulation?", Scope(scope.file))


def _heading(tool: str, text: str) -> Callable[[Question, Scope], Plain | None]:
    """For a sign that the piece opens with."""

    def restate(question: Question, scope: Scope) -> Plain | None:
        later = question.says(rf"chang\w+|new|ends?|{_LAST}|transpos\w+|would|parallel|dominant|modulat\w+|{DENIES}")
        placed = any(not bars.counted or bars.first != 1 for bars in scope.bars) or scope.line not in (None, 1)
        if later or placed or scope.page not in (None, 1) or scope.part or _named(question, *_LANDMARKS):
            return None
        return Plain(tool, text, Scope(scope.file))

    return restate


_BY_KIND: dict[str, Callable[[Question, Scope], Plain | None]] = {
    "side": _side,
    "clefs": _clefs,
    "bar": _bar,
    "pitch": _pitch,
    "pitches": _pitches,
    "number": _number,
    "value": _value,
    "values": _values,
    "ornament": _ornament,
    "numeral": _chord,
    "function": _degree,
    "degree": _degree,
    "nonchord": _nonchord,
    "tonality": _tonality,
    "meter": _heading("meter", "What is the opening time signature?"),
    "signature": _heading("key_signature", "What is the opening key signature?"),
    "tonalities": _heading("key_signature", "What is the opening key signature?"),
    "forces": _heading("instruments", "What is the instrumentation?"),
}
