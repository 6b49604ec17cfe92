"""Calculations with voice leading."""

from museagent.agent.theory_tools.calculator.given_chords import chord_by_name, chord_in_key, maybe_key
from museagent.agent.theory_tools.calculator.givens import Fact, Givens, article, calculation, fact, key_of, require
from museagent.theory.tones import Tone

_PERFECT = {5: "fifths", 1: "octaves"}


def letters_moved(first: Tone, second: Tone) -> int:
    """By the shorter way; up is positive."""
    return (first.up_to(second).steps + 3) % 7 - 3


@calculation("In E flat major, to which note does the seventh of V7 resolve?", "Resolve the leading note in D major.")
def resolved_note(givens: Givens) -> Fact:
    givens.need("resolve")
    scale = maybe_key(givens)
    key = key_of(scale) if scale else None
    if givens.says(r"leading[- ](?:note|tone)(?! (?:chord|triad|7th))") and scale and key:
        require(not givens.asks_for("chord") and givens.take("degree"))
        givens.every("numeral")
        return fact(f"In {key}, the leading tone, {Tone(key.tonic.fifths + 5)}, rises to {key.tonic}.", key.tonic)
    member = givens.take("ordinal", after=" (?:of|in) ") or givens.take("ordinal", before="chordal ")
    chord = (scale and chord_in_key(givens, scale)) or chord_by_name(givens)
    require(member in (3, 7) and chord and chord.quality == "dominant seventh")
    assert chord
    goal = Tone(chord.root.fifths - 1)
    if member == 3:
        return fact(f"The third of {chord}, {chord.tones[1]}, rises to {goal}.", goal)
    minor = bool(key and key.mode == "minor" and key.tonic == goal)
    third = Tone(goal.fifths + (-3 if minor else 4))
    return fact(f"The seventh of {chord}, {chord.tones[3]}, falls by a step to {third}.", third)


@calculation("The soprano moves from G to A while the bass moves from C to D. What kind of motion is that?")
def motion_of_voices(givens: Givens) -> Fact:
    require(givens.says("motion|parallel|consecutive") and givens.says("soprano|alto|tenor|bass|voice|part"))
    require(len(tones := [note.tone for note in givens.every("note")]) == 4)
    givens.has("transpose", "parallel", "why"), givens.drop("number", 1, 2)
    if givens.says(r"(?:bass|lower|bottom|tenor)\b.*\b(?:soprano|alto|upper|top)"):
        tones = tones[2:] + tones[:2]
    moves = letters_moved(*tones[:2]) * letters_moved(*tones[2:])
    before, after = tones[2].up_to(tones[0]), tones[3].up_to(tones[1])
    kept = "parallel" if before.number == after.number else "similar"
    names = [f"{'oblique' if not moves else 'contrary' if moves < 0 else kept} motion"]
    if moves > 0 and before == after and before.number in _PERFECT and before.semitones in (0, 7):
        names.append(f"parallel {_PERFECT[before.number]}")
    text = f"The voices go from {article(before)} to {article(after)}: {', and '.join(names)}."
    givens.every("ordinal", "interval")
    if givens.says(r"(?:parallel|consecutive) (?:perfect )?(?:5th|octave)") and not givens.says("what|which|or\\b"):
        return fact(text, f"parallel {'fifths' if givens.says('5th') else 'octaves'}" in names)
    return fact(text, *names)
