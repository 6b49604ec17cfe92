"""Calculations with a few notes of melody."""

from itertools import groupby, pairwise

from museagent.agent.theory_tools.calculator.givens import Fact, Givens, article, calculation, fact, require
from museagent.agent.theory_tools.calculator.mentioned import Named
from museagent.agent.theory_tools.calculator.voices import letters_moved
from museagent.theory.chords import QUALITIES, ChordName, name_chord
from museagent.theory.tones import Tone, spell


def _steps(tones: list[Tone]) -> list[int]:
    """From each note to the next by the shorter way, in letters; up is positive."""
    return [letters_moved(first, second) for first, second in pairwise(tones)]


@calculation("Over a C major chord a melody moves E, F, G. What is the F?")
def kind_of_nonchord_tone(givens: Givens) -> Fact:
    root = givens.take("note", after=" (?:chord|triad)")
    named = Named(root.tone, "major") if root else givens.one("named")
    require(named.kind in QUALITIES and givens.has("chord") and givens.says(r"over|against|above|under|during"))
    tones, chord = [note.tone for note in givens.every("note")][:3], ChordName(named.tone, named.kind)
    require(len(tones) == 3 and [bool(chord.member(tone)) for tone in tones] == [True, False, True])
    givens.has("transpose", "resolve", "largest")
    into, out = _steps(tones)
    names = {
        (True, True): ("passing tone", "passing note") if into == out else ("neighbor tone", "auxiliary note"),
        (False, True): ("appoggiatura",),
        (True, False): ("escape tone",),
    }.get((abs(into) <= 1, abs(out) <= 1))
    require(names)
    assert names
    return fact(
        f"Over {chord}, {tones[1]} is {article(names[0])}" + "".join(f" ({name})" for name in names[1:]) + ".", *names
    )


@calculation(
    "C, D, E is followed by D, E, F. Which device is this?", "A motif C-D-G comes back as G-D-C. What is that?"
)
def melodic_device(givens: Givens) -> Fact:
    require(givens.says(r"device|technique|motif|motive|figure|theme|process|transform|called|becomes|followed"))
    notes = givens.mentions("note")
    apart = [len(givens.text[first.end : second.start].strip(" ,-")) > 0 for first, second in pairwise(notes)]
    runs = [
        [note.value.tone for note, _ in run]
        for _, run in groupby(((note, sum(apart[:n])) for n, note in enumerate(notes)), lambda pair: pair[1])
    ]
    require(len(runs) > 1 and len(runs[0]) == len(runs[1]) > 2 and not givens.has("chord"))
    givens.has("transpose", "figures")
    first, second = map(_steps, runs[:2])
    devices = {
        "repetition": runs[0] == runs[1],
        "retrograde": runs[0] == runs[1][::-1],
        "sequence": first == second,
        "inversion": first == [-step for step in second],
        "retrograde inversion": first == second[::-1],
    }
    require(names := [name for name, holds in devices.items() if holds])
    return fact(f"From {spell(runs[0])} to {spell(runs[1])} is {names[0]}.", names[0])


@calculation(
    "A melody goes C, D, E, F, E, D, C. Is its motion conjunct or disjunct?", "What is the contour of C, E, G, E, C?"
)
def melodic_motion(givens: Givens) -> Fact:
    by_shape = givens.says("contour|shape")
    require(by_shape or givens.says("motion|junct|stepwise|by step"))
    require(len(tones := [note.tone for note in givens.every("note")]) > 2)
    givens.has("transpose", "largest")
    steps = [step for step in _steps(tones) if step]
    if by_shape:
        ways = tuple(up for up, _ in groupby(step > 0 for step in steps))
        shapes = {(): "static", (True,): "ascending", (False,): "descending", (True, False): "arch"}
        shape = "inverted arch" if ways == (False, True) else shapes.get(ways, "undulating")
        return fact(f"The contour of {spell(tones)} is: {shape}.", shape)
    if 2 * sum(abs(step) == 1 for step in steps) > len(steps):
        return fact(f"{spell(tones)} moves by step: it is conjunct.", "conjunct", "stepwise", "step")
    outline = ["arpeggiated", "triadic"] if name_chord(tones) else []
    return fact(f"{spell(tones)} moves by leap: it is disjunct.", "disjunct", "leap", *outline)
