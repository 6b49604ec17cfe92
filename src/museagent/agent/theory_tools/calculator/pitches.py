"""Calculations with one note: its other names, its frequency and its MIDI number."""

from math import log2

from museagent.agent.phrasing import counted
from museagent.agent.theory_tools.calculator.givens import Fact, Givens, Unfit, calculation, fact, require
from museagent.agent.theory_tools.calculator.intervals import goes_down, respelled
from museagent.score import Pitch
from museagent.theory.intervals import Interval
from museagent.theory.tones import BLACK_KEYS, CONCERT_A_HZ, Tone, frequency_hz


@calculation("What is the enharmonic equivalent of G sharp?")
def enharmonic_note(givens: Givens) -> Fact:
    note = givens.one("note")
    double = abs(note.tone.alter) > 1 and givens.says(r"what|which")
    require(givens.has("enharmonic") or (givens.has("equal") and givens.has("note", "sounding")) or double)
    givens.has("double", "black")
    others = [respelled(note.tone.at(note.octave or 4), tone, note.octave) for tone in note.tone.enharmonics()]
    require(others)
    rarer = "".join(f" (or {other})" for other in others[1:])
    return fact(f"{note} is the same pitch as {others[0]}{rarer}.", *others)


@calculation("What is the frequency of A3?", "What is the MIDI number of middle C?", "Which note is MIDI 69?")
def note_in_numbers(givens: Givens) -> Fact:
    midi, hertz = givens.has("midi"), givens.has("frequency")
    require(midi != hertz)
    if hertz and (interval := givens.maybe("interval")):
        givens.every("note")
        base = float(givens.maybe("number") or CONCERT_A_HZ)
        result = round(base * 2 ** (interval.semitones / (-12 if goes_down(givens) else 12)), 2)
        require(base != CONCERT_A_HZ or givens.says(r"A ?4\b|440"))
        return fact(f"That is {result:g} Hz.", f"{result:g}")
    notes = [note for note in givens.every("note") if note.octave is not None]
    if hertz and notes:
        givens.drop("number", 440)
    if notes:
        pitch = next((note for note in notes if note != (Tone(3), 4)), notes[0])
        pitch = pitch.tone.at(pitch.octave)
        if midi:
            return fact(f"{pitch} is MIDI note {pitch.midi}.", pitch.midi)
        frequency = frequency_hz(pitch)
        text = f"{pitch} is {round(frequency, 2):g} Hz, in equal temperament with A4 at 440 Hz."
        return fact(text, *dict.fromkeys(f"{round(frequency, places):g}" for places in (2, 1, 0)))
    number = givens.one("number")
    if number <= 0 or not 0 <= (key := int(number) if midi else round(69 + 12 * log2(number / CONCERT_A_HZ))) < 128:
        raise Unfit
    pitch = Interval.of_semitones(key).above(Pitch("C", -1))
    return fact(f"{f'MIDI note {number}' if midi else f'The nearest note to {float(number):g} Hz'} is {pitch}.", pitch)


@calculation("What is Es-Dur in English?", "Which key is ré mineur?")
def english_name(givens: Givens) -> Fact:
    givens.need("foreign")
    require(not givens.has("count", "signature", "spell", "interval", "clef"))
    named = givens.one("named", "note")
    name = f"{named.tone} {getattr(named, 'kind', '')}".strip()
    return fact(f"In English that is {name}.", name)


@calculation("Which black keys does the D major scale use?")
def black_keys_of_scale(givens: Givens) -> Fact:
    givens.need("black")
    scale = givens.scale()
    black = [tone for tone in scale.tones if tone.at(4).midi % 12 in BLACK_KEYS]
    names = ", ".join(map(str, black))
    text = f"{scale} uses {counted(len(black), 'black key') if black else 'no black keys'}{f': {names}' * bool(black)}."
    if givens.says(r"^(?:do|does|is|are|has)\b(?!.*\d)"):
        return fact(text, bool(black))
    return fact(text, *([len(black), names] if givens.has("count") else [names or "none", len(black)]))
