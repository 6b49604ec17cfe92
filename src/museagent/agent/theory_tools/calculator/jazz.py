"""Calculations with chord symbols: extensions, substitutes and the scales that fit."""

import re

from museagent.agent.theory_tools.calculator.given_chords import maybe_key
from museagent.agent.theory_tools.calculator.givens import Fact, Givens, calculation, fact, require
from museagent.theory.chords import QUALITIES, ChordName
from museagent.theory.intervals import Interval
from museagent.theory.scales import MODES, Scale
from museagent.theory.tones import Tone, spell

_EXTENSION = re.compile(
    r"(?i)(?:\b(sharp|raised|augmented)[- ]|\b(flat(?:ted|tened)?|lowered)[- ]|(?<!\w)(#)|(?<!\w)(b)|"
    r"\b)(5|9|11|13)(?:th)?\b"
    r"(?=.* (?:on|of|in|over|for|above) )|(?<= )(?:(sharp|#)|(flat|b)) ?(5|9|11|13)(?:th)?\W*$"
)
_USUAL_SCALES = {
    "minor seventh": "Dorian",
    "dominant seventh": "Mixolydian",
    "major seventh": "Ionian",
    "half-diminished seventh": "Locrian",
}


def _chord(givens: Givens) -> ChordName:
    named = givens.one("named", "note")
    quality = getattr(named, "kind", "dominant seventh" if getattr(named, "octave", None) == 7 else "major")
    require(quality in QUALITIES)
    return ChordName(named.tone, quality)


@calculation("What is the sharp eleven on a C7?", "Which note is the thirteenth of G7?")
def chord_extension(givens: Givens) -> Fact:
    require(found := _EXTENSION.search(givens.text))
    assert found
    number = int(found[5] or found[8])
    change = bool(found[1] or found[3] or found[6]) - bool(found[2] or found[4] or found[7])
    require((change or number > 5) and not givens.has("scale", "mode", "key", "count"))
    require(givens.has("chord") or givens.says(r"(?-i:[A-G])[#b]?(?:m|maj)?7"))
    givens.every("number", "ordinal", "interval", "figures"), givens.has("raise", "reduce")
    chord = _chord(givens)
    tone = Tone((chord.root + Interval.named("major" if number in (9, 13) else "perfect", number)).fifths + 7 * change)
    same = [other for other in tone.enharmonics() if abs(other.alter) < abs(tone.alter)][:1]
    name = {1: "♯", -1: "♭", 0: ""}[change] + str(number)
    return fact(
        f"The {name} of {chord.symbol} is {tone}" + "".join(f", played as {o}" for o in same) + ".", tone, *same
    )


@calculation("Which scale fits a Dm7 in C major?", "Which mode goes with G7?")
def scale_for_chord(givens: Givens) -> Fact:
    require(givens.asks_for("scale|mode") and givens.says(r"fits?\b|over\b|go(?:es)? with|for\b|on\b|suit|match"))
    givens.every("numeral")
    key = maybe_key(givens)
    chord = _chord(givens)
    require(len(chord.tones) > 3)
    if key:
        require(key.kind == "major" and set(chord.tones) <= set(key.tones))
    mode = MODES[key.tones.index(chord.root)] if key else _USUAL_SCALES.get(chord.quality)
    require(mode)
    scale = Scale(chord.root, mode or "")
    return fact(f"Over {chord.symbol}, {scale}: {spell(scale.tones)}.", scale, mode)


@calculation("What is the tritone substitute for G7?")
def tritone_substitute(givens: Givens) -> Fact:
    require(givens.says(r"substitut|sub\b") and givens.every("tritone"))
    root = _chord(givens).root
    other = ChordName(Tone(root.fifths + (-6 if root.fifths > -1 else 6)), "dominant seventh")
    return fact(f"{other.symbol}: the dominant seventh whose root is a tritone from {root}.", other.symbol, other.root)


@calculation("Do C6 and Am7 have the same notes?")
def same_notes(givens: Givens) -> Fact:
    require(givens.says(r"same (?:\w+ )?(?:notes|pitches|tones)") and not givens.asks_for("chord|scale|mode|key"))
    things = givens.every("named", "note")
    require(len(things) == 2)
    givens.every("number")
    kinds = [
        getattr(each, "kind", {6: "major sixth", 7: "dominant seventh"}.get(getattr(each, "octave", 0), ""))
        for each in things
    ]
    as_chords = givens.has("chord") or any(
        kind not in ("major", "minor", *MODES) and "minor" not in kind[-5:] for kind in kinds
    )
    require(all(kind in QUALITIES for kind in kinds) if as_chords else all(kinds))
    first, second = (
        ChordName(each.tone, kind) if as_chords else Scale(each.tone, "natural minor" if kind == "minor" else kind)
        for each, kind in zip(things, kinds, strict=True)
    )
    text = f"{first} is {spell(first.tones)}, and {second} is {spell(second.tones)}."
    return fact(text, {tone.pitch_class for tone in first.tones} == {tone.pitch_class for tone in second.tones})
