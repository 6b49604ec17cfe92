"""The usual question about what a text names, given the kind of its options.

A key and a numeral, with chords for options, ask for that chord, whatever story they come in. Where it is unclear which
of two things is which, both readings are given, the likelier first, and the options decide.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations

from museagent.agent.theory_tools.calculator.mentioned import Mention
from museagent.agent.theory_tools.calculator.mentions import Reading, read
from museagent.theory.keys import MODE_FIFTHS

_SAME_KIND = {"tritone": "interval", "size": "number", "ordinal": "degree"}
_DOWN = (
    r"below|beneath|under\w*|down\w*|descend\w*|falls?|drops?|lower(?:ed| than)|"
    r"(?:top|upper|higher) (?:note|pitch) (?:of|is)"
)
_INVERTED = (
    r"(?:reach|make|make up|complete|fill|fill out|form|span|from) (?:an|the|a \w+) octave|inver\w+|upside|"
    r"complement\w*|swap\w*|flip\w*|revers\w+|exchang\w+|switch\w*|trade\w*|(?:up|down|by) an octave|"
    r"an octave (?:high|low)er|turn\w* (?:\w+ )?(?:over|round|around)|on its head|"
    r"(?:bottom|lower|top|upper) (?:note|pitch)\b.*\b(?:to the|on|at the) (?:top|bottom)|chang\w+ places"
)
_SOUNDS_ALIKE = (
    r"enharmonic\w*|else|also|different\w*|shar\w+|disguise|twin|equal\w*|renam\w+|rewrit\w+|second name|same|"
    r"identical\w*|respel\w+|equivalent|another|other|alternative|indistinguishable|alike"
)
_STACKED = r"stack\w*|plus|add\w*|on top|combin\w+|together|sum|pil\w+|followed by"
_JOINED = rf"{_STACKED}|tied?|ties|tying|join\w*|link\w*|connect\w*|merg\w+|fus\w+|curve\w*|amounts?|total"
_KEY_BEFORE = r"(?:key|tonality|scale|[Ii]n|within|[Rr]elative to|context)(?: of| is|:)?(?: the)? $"
_CHORD_AROUND = r"(?:chord|triad|harmony)(?: of| is|:)? \0|\0 (?:chord|triad|harmony)"
_USUAL_WORDS = {
    "note": "enharmonic",
    "number": "semitones",
    "interval": "inversion",
    "value": "tied",
    "named": "relative",
}
_MOST_OPERANDS = 7


def likeliest_questions(text: str, options: Sequence[str]) -> Iterator[str]:
    """For a guess: the usual questions about all or most of what a text names, with its other words set aside."""
    reading = read(text)
    names = [reading.text[mention.start : mention.end] for mention in _operands(reading)]
    kinds = (_SAME_KIND.get(m.kind, m.kind) for m in read(options[0], terse=True, context=text).mentions)
    words = f"{_USUAL_WORDS.get(' '.join(kinds), '')} {'below' * _says(reading, _DOWN)}"
    if len(names) <= _MOST_OPERANDS:
        for size in range(len(names), max(len(names) - 3, 0), -1):
            for kept in combinations(names, size):
                pivot = "pivot" if size > 1 and "relative" in words else words  # two keys, with chords for options
                yield from usual_questions(f"{'; then '.join(kept)}; {pivot}?", options)


def usual_questions(text: str, options: Sequence[str]) -> Iterator[str]:
    offered = [read(option, terse=True, context=text).mentions for option in options]
    kinds = {_SAME_KIND.get(mention.kind, mention.kind) for each in offered for mention in each}
    if len(kinds) != 1 or not all(offered):
        return
    kind, size, reading = kinds.pop(), min(map(len, offered)), read(text)
    named: dict[str, list[str]] = {}
    for mention in _operands(reading):
        named.setdefault(_SAME_KIND.get(mention.kind, mention.kind), []).append(
            reading.text[mention.start : mention.end]
        )
    yield from _of_rhythm(kind, named, reading)
    yield from _of_pitches(kind, size, named, reading)
    yield from _of_keys(kind, size, named, reading)


def _operands(reading: Reading) -> list[Mention]:
    """Without repetitions, and without what is named in passing: "one octave", "which minor key", "from its tonic"."""
    intervals = sum(mention.kind in ("interval", "tritone") for mention in reading.mentions)

    def is_passing(mention: Mention) -> bool:
        match mention.kind:
            case "interval":
                return mention.value.steps == 7 and (intervals > 1 or "scale" in reading.cues)
            case "number":
                return mention.value in (1, 2) or bool(re.match(" (?:pitches|notes)", reading.text[mention.end :]))
            case "signature":
                return mention.value == 0 and len(reading.mentions) > 1
            case "instrument":
                return not _says(reading, r"sound\w*|written|concert|reads?")
            case "kind":
                return mention.value in ("major", "minor")
            case "degree":
                return mention.value[0] == 1
        return mention.kind == "ordinal" and mention.value == 1

    kept = [mention for mention in reading.mentions if not is_passing(mention)]
    return [m for n, m in enumerate(kept) if not any((o.kind, o.value) == (m.kind, m.value) for o in kept[:n])]


def _says(reading: Reading, words: str) -> bool:
    return bool(re.search(rf"\b(?:{words})\b", reading.text, re.I))


def _shape(named: dict[str, list[str]]) -> str:
    return " ".join(kind for kind in sorted(named) for _ in named[kind])


def _values(reading: Reading) -> list[Mention]:
    return [mention for mention in reading.mentions if mention.kind == "value"]


def _of_rhythm(kind: str, named: dict[str, list[str]], reading: Reading) -> Iterator[str]:
    values = [re.sub(r"^(?:an?|1) |s$", "", value) for value in named.get("value", ())]
    partial = _says(reading, r"upbeat|pickup|anacrusis|already|left|remain\w*|triplets?|half of|minus|rests?")
    match kind, _shape(named):
        case "number", "meter value" if not partial and not _says(reading, r"beats?|2 (?:bars|measures)"):
            yield f"How many {values[0]}s are in a bar of {named['meter'][0]}?"
        case "number", "value value" if not partial and not _says(reading, r"tied|plus|beats?"):
            lengths = [mention.value.length for mention in _operands(reading)]
            short, long = values if lengths[0] < lengths[1] else values[::-1]
            yield f"How many {short}s are in a {long}?"
        case "value", "value" if not partial and _says(reading, _JOINED) and len(_values(reading)) == 2:
            yield f"Which single note equals a {values[0]} tied to a {values[0]}?"
        case "value", "value value" if not partial and not _says(reading, r"subtract\w*|take|difference|beat|if"):
            yield f"Which single note equals a {values[0]} tied to a {values[1]}?"
        case "meter", "class class":
            yield f"Which time signature is {' '.join(named['class'])}?"
        case "class", _ if len(named.get("meter", ())) == 1 and named.keys() <= {"meter", "class"}:
            yield f"What kind of meter is {named['meter'][0]}?"


def _of_pitches(kind: str, size: int, named: dict[str, list[str]], reading: Reading) -> Iterator[str]:
    notes, down = named.get("note", []), _says(reading, _DOWN)
    interval = re.sub(r"^an? ", "", next(iter(named.get("interval", ())), ""))
    match kind, _shape(named):
        case "number", "interval" if _says(reading, r"semi-?tones?|half[- ](?:steps?|tones?)|frets?|chromatic\w*|keys"):
            if not _says(reading, _INVERTED):
                yield f"How many semitones are in a {interval}?"
        case "interval", "interval" if _says(reading, _INVERTED) and not _says(reading, r"compound|enharmonic\w*"):
            yield f"What is the inversion of a {interval}?"
        case "interval", "interval" if _says(reading, f"{_SOUNDS_ALIKE}|as (?:wide|big|large|many)") and not _says(
            reading, r"compound|simple|quality|larger|smaller|wider|narrower"
        ):
            yield f"What is the enharmonic equivalent of a {interval}?"
        case "interval", "interval interval" if _says(reading, _STACKED):
            yield f"What is {' plus '.join(named['interval'])}?"
        case "note", "interval named" if size == 2:
            yield f"Which two notes of the {named['named'][0]} chord form a {interval}?"
        case "interval", "note note" if not _says(reading, _INVERTED):
            above = re.search(
                rf"{re.escape(notes[0])}(?!\w).*\b(?:above|over|on top|higher)\b.*\b{re.escape(notes[1])}", reading.text
            )
            for low, high in (notes[::-1], notes) if down or above else (notes, notes[::-1]):
                yield f"What is the interval from {low} up to {high}?"
        case "note", "interval note" if size == 1:
            for way in ("below", "above") if down else ("above", "below"):
                yield f"Which note is a {interval} {way} {notes[0]}?"
        case "note", "note" if size == 1 and _says(reading, _SOUNDS_ALIKE):
            yield f"What is the enharmonic equivalent of {notes[0]}?"
        case "named", _ if named.keys() == {"note"} and len(notes) > 2:
            yield f"Which {'scale' if len(notes) > 4 else 'chord'} has the notes {', '.join(notes)}?"
        case "note", "clef position" if size == 1:
            yield f"Which note is on the {named['position'][0]} of the {named['clef'][0]}?"
        case "position", "clef note":
            yield f"Where is {notes[0]} written in the {named['clef'][0]}?"


def _of_keys(kind: str, size: int, named: dict[str, list[str]], reading: Reading) -> Iterator[str]:
    keys, notes = named.get("named", []), named.get("note", [])
    if _says(reading, r"transpos\w+"):
        return
    if reading.cues & {"parallel", "enharmonic", "secondary", "resolve", "raise", "reduce", "invert"}:
        return
    match kind, _shape(named):
        case "note", "named" if size > 2:
            yield f"What are the notes of the {keys[0]} {'scale' if size > 4 else 'chord'}?"
        case "note", "degree named" if size == 1 and "chord" not in reading.cues and "relative" not in reading.cues:
            yield f"What is the {named['degree'][0]} of the {keys[0]} scale?"
        case "named", "named numeral":
            yield f"Which chord is {named['numeral'][0]} in {keys[0]}?"
        case "numeral", "named" if len(re.findall(re.escape(keys[0]), reading.text)) > 1:
            yield f"What is the Roman numeral of the {keys[0]} chord in {keys[0]}?"
        case "numeral", "named named":
            key, chord = sorted(keys, key=lambda name: _like_a_chord(name, reading.text))
            yield f"What is the Roman numeral of the {chord} chord in the key of {key}?"
        case "signature", "named" if "relative" not in reading.cues:
            yield f"What is the key signature of {keys[0]}?"
        case "named", "named named" if "chord" in reading.cues or "pivot" in reading.cues:
            yield f"Which chord is a pivot chord between {keys[0]} and {keys[1]}?"
        case "named", "named" if keys[0].split()[-1] in MODE_FIFTHS.keys() - {"major", "minor"}:
            yield f"The {keys[0]} mode is derived from which major scale?"
        case "named", "named" if _says(
            reading,
            r"relative|signature|sharps|flats|accidentals|same (?:\w+ )?notes|pair\w*|partner|twin|cousin|sibling|"
            r"counterpart|looks?|shar\w+",
        ):
            yield f"What is the relative {'major' if 'minor' in keys[0] else 'minor'} of {keys[0]}?"
        case "named", "kind note":
            yield f"Which major scale has the same notes as {notes[0]} {named['kind'][0]}?"
        case "kind", "named note" if "chord" not in reading.cues:
            yield f"Which mode starts on {notes[0]} and uses the notes of {keys[0]}?"
        case "kind", _ if "pattern" in named and not (keys or notes):
            yield f"Which mode has the pattern {max(named['pattern'], key=len)}?"


def _like_a_chord(name: str, text: str) -> int:
    """More where the words round a name make it a chord, less where they make it a key."""
    before, _, after = text.partition(name)
    as_key = re.search(_KEY_BEFORE, before) or re.match(r" (?:as|is) the (?:home )?(?:key|tonality)", after)
    return 2 * bool(re.search(_CHORD_AROUND, f"{before}\0{after}")) + 4 * ("dim" in name) - bool(as_key)
