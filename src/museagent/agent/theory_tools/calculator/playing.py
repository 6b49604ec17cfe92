"""Calculations of what is played: ornaments written out, and chords under a capo."""

from museagent.agent.theory_tools.calculator.givens import Fact, Givens, Unfit, article, calculation, fact, require
from museagent.theory.chords import QUALITIES, ChordName
from museagent.theory.tones import Tone, spell

# Scale steps from the main note. A longer name comes before one that it ends with.
_ORNAMENTS = {
    "inverted turn": (-1, 0, 1, 0),
    "turn": (1, 0, -1, 0),
    "upper mordent": (0, 1, 0),
    "inverted mordent": (0, 1, 0),
    "lower mordent": (0, -1, 0),
    "mordent": (0, -1, 0),
    "trill": (0, 1),
}


@calculation("How is a turn on E played in D major?")
def ornament_notes(givens: Givens) -> Fact:
    givens.need("ornament")
    if (name := next((name for name in _ORNAMENTS if givens.says(name)), None)) is None:
        raise Unfit
    require(note := givens.take("note", before=r"(?:on|over|above|around) (?:an? |the (?:note )?)?"))
    require(not givens.has("count") and not givens.says("start|begin|end|1st|last"))
    scale = givens.scale()
    require(len(scale.tones) == 7 and note.tone in scale.tones)
    place = scale.tones.index(note.tone)
    tones = spell(scale.tones[(place + step) % 7] for step in _ORNAMENTS[name])
    verb = "alternates" if name == "trill" else "is played"
    return fact(f"In {scale}, {article(name)} on {note.tone} {verb} {tones}.", tones, ordered=name != "trill")


@calculation("With a capo on fret 3, which chord does a D shape sound?")
def chord_under_capo(givens: Givens) -> Fact:
    givens.need("capo")
    require(givens.says("capo"))
    givens.drop("instrument", ("guitar", None))
    fret, chord = givens.one("number", "ordinal"), givens.one("note", "named")
    quality = getattr(chord, "kind", "major")
    require(fret in range(1, 13) and quality in QUALITIES)
    to_shape = givens.says(r"(?:what|which)(?: chord)? shape")
    fifths = chord.tone.fifths + 7 * int(-fret if to_shape else fret)
    flattest = -3 if quality == "minor" else -5
    given, found = ChordName(chord.tone, quality), ChordName(Tone((fifths - flattest) % 12 + flattest), quality)
    shape, sound = (found, given) if to_shape else (given, found)
    return fact(f"With a capo on fret {fret}, {article(shape)} shape sounds as {sound}.", found)
