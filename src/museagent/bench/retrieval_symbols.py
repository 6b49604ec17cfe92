"""One staff as a line of kern-like symbols: what a transcriber learns, and what the symbol error rate counts.

`*clefG2 *k-1 *M3/4 4c +e 2:2.A 8b-[ =` has a clef, one flat, a meter, a chord of C4 and E4, a dotted half in the second
voice, a B flat that is tied on, and a barline. Symbols are in order of time. A grace note's value is `q`, a rest's
pitch `r`, and `y` is a gap in a voice.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import count

from museagent.score import Bar, Chord, Clef, ClefChange, Meter, Note, Part, Pitch, Score
from museagent.score.notes import dotted

_PITCH = r"(?P<letters>(?P<letter>[a-gA-G])(?P=letter){0,4})(?P<alter>#{0,2}|-{0,2})(?P<tied>\]?)(?P<tie>\[?)"
_VALUE = r"(?:q|(?P<parts>[1-9]\d{0,3})(?:%(?P<wholes>[1-9]\d{0,3}))?(?P<dots>\.{0,3}))"
_EVENT = re.compile(rf"(?:\+|(?:(?P<voice>\d):)?{_VALUE})(?:[ry]|{_PITCH})")
_CLEF = re.compile(r"\*clef([GFC])([1-5])")
_METER = re.compile(r"\*M([1-9]\d?)/([1-9]\d?)")


def staff_symbols(staff: Score) -> list[str]:
    """For a score of one staff. It opens with the signs in force, printed or not."""
    voices = sorted({chord.voice for bar in staff.bars for chord in bar.chords})
    symbols: list[str] = []
    meter = None
    for bar in staff.bars:
        timed = [(change.onset, f"*clef{change.clef.sign}{change.clef.line}") for change in bar.clefs]
        timed += [(change.onset, f"*k{change.key.fifths}") for change in bar.keys]
        if bar.meter and str(bar.meter) != meter:
            meter = str(bar.meter)
            timed.append((Fraction(0), f"*M{meter}"))
        for number, voice in enumerate(voices, 1):
            timed += _voice([chord for chord in bar.chords if chord.voice == voice], f"{number}:" * (number > 1))
        symbols += [*(symbol for _, symbol in sorted(timed, key=lambda pair: pair[0])), "="]
    return symbols


def parse_symbols(symbols: Sequence[str]) -> Score:
    """Whatever is not a symbol is passed over, as a transcriber may write anything."""
    bars: list[Bar] = []
    chords: list[Chord] = []
    clefs: list[ClefChange] = []
    ends: dict[int, Fraction] = defaultdict(Fraction)
    meter, ids = None, map(str, count())
    for symbol in (*symbols, "="):
        if symbol == "=" and (chords or clefs):
            bars.append(Bar(len(bars) + 1, max(ends.values(), default=Fraction(0)), meter, (*chords,), (*clefs,)))
            chords, clefs, ends = [], [], defaultdict(Fraction)
        elif found := _CLEF.fullmatch(symbol):
            clefs.append(ClefChange(1, ends[1], Clef(found[1], int(found[2]))))  # type: ignore[arg-type]
        elif found := _METER.fullmatch(symbol):
            meter = Meter(int(found[1]), int(found[2]))
        elif found := _EVENT.fullmatch(symbol):
            notes = (_note(found, next(ids)),) if found["letter"] else ()
            if not symbol.startswith("+"):
                voice, duration = int(found["voice"] or 1), _duration(found)
                grace = None if duration else "acciaccatura"
                chords.append(Chord(next(ids), ends[voice], duration, 1, voice, notes, grace=grace))  # type: ignore[arg-type]
                ends[voice] += duration
            elif chords:
                chords[-1] = replace(chords[-1], notes=chords[-1].notes + notes)
    return Score((Part((1,)),), tuple(bars))


def _voice(chords: Sequence[Chord], prefix: str) -> Iterator[tuple[Fraction, str]]:
    end = Fraction(0)
    for chord in chords:
        if chord.hidden:
            continue
        if chord.onset > end:
            yield end, f"{prefix}{_value(chord.onset - end)}y"
        pitches = [_pitch(note) for note in sorted(chord.notes, key=lambda note: note.pitch.midi)] or ["r"]
        yield chord.onset, f"{prefix}{_value(chord.duration)}{pitches[0]}"
        yield from ((chord.onset, f"+{pitch}") for pitch in pitches[1:])
        end = max(end, chord.end)


def _value(quarters: Fraction) -> str:
    if not quarters:
        return "q"
    for dots in range(3):
        if (parts := dotted(Fraction(4), dots) / quarters).denominator == 1:
            return f"{parts}{'.' * dots}"
    return str(4 / quarters).replace("/", "%")


def _duration(found: re.Match[str]) -> Fraction:
    if not found["parts"]:
        return Fraction(0)
    return dotted(Fraction(4 * int(found["wholes"] or 1), int(found["parts"])), len(found["dots"]))


def _pitch(note: Note) -> str:
    step, octave, alter = note.pitch.step, note.pitch.octave, note.pitch.alter
    letters = step.lower() * (octave - 3) + step * (4 - octave)
    return letters + "#" * alter + "-" * -alter + "]" * note.tied + "[" * note.tie


def _note(found: re.Match[str], name: str) -> Note:
    letters, alter = found["letters"], found["alter"]
    octave = 3 + len(letters) if letters.islower() else 4 - len(letters)
    pitch = Pitch(letters[0].upper(), octave, alter.count("#") - alter.count("-"))
    return Note(name, pitch, 1, tie=bool(found["tie"]), tied=bool(found["tied"]))
