"""Finding the chord that a question means: by name, by its notes, or by its place in a key."""

from museagent.agent.theory_tools.calculator.givens import (
    Givens,
    Unfit,
    is_scale,
    key_of,
    require,
)
from museagent.agent.theory_tools.calculator.mentioned import Named
from museagent.theory.chords import QUALITIES, ChordName, name_chord
from museagent.theory.intervals import Interval
from museagent.theory.keys import Tonality
from museagent.theory.numerals import chord_of, diatonic_chord, scale_chord
from museagent.theory.scales import Scale
from museagent.theory.tones import Tone

FIGURES = {"": (0, 3), "6": (1, 3), "64": (2, 3), "7": (0, 4), "65": (1, 4), "43": (2, 4), "42": (3, 4)}
_IN_THE_KEY = (
    r"(?:\bin|key(?: of| is)?|scale of|degree of|note of|(?:chord|triad|7th"
    r"|[IViv]\S*|tonic|nant|iant|tone|6th) (?:of|for)) (?:the key of |the )?"
)
_IN_THE_BASS = r"(?: is| as| in| at| on)+ (?:the |its )?(?:bass|bottom|lowest)"
_BASS_IS = r"(?:bass(?: note)?|(?:lowest|bottom) note|over|above)(?: is| of)? (?:an? |the note )?"
_DOMINANT_OF_A_CHORD = r"dominant (?:7th )?(?:chord )?of (?:the \w+(?:nant|nic|iant)|[IViv]+\b)"


def maybe_key(givens: Givens) -> Scale | None:
    def is_key(named: Named) -> bool:
        return is_scale(named) and not named.bass and not givens.says(r"notes (?:\w+ ){1,2}(?-i:[A-G][#b]?m)\b")

    named = givens.take("named", before=r"\bin |key of ", after=r"(?! chord| triad)", only=is_key)
    named = named or givens.take("named", before=_IN_THE_KEY, after=r"(?! chord| triad)", only=is_key)
    named = named or givens.take("named", after=r"(?: scale|, )", only=is_key)
    if named is None and (note := givens.take("note", before=r"(?:key of|\bin) ")):
        named = Named(note.tone, "major")
    if named is None:
        return None
    kind = givens.take("kind", before=r"(?:using|with|from|\() ?(?:the )?") or named.kind
    scale = Scale(named.tone, "natural minor" if kind == "minor" else kind)
    key_of(scale)
    return scale


def on_degree(givens: Givens, scale: Scale, degree: tuple[int, str], *, seventh: bool) -> ChordName:
    number, name = degree
    require(number < 8)
    if scale.kind == "natural minor" and not givens.says("natural|pure") and name != "subtonic":
        return diatonic_chord(key_of(scale), number, seventh=seventh)
    scale = Scale(scale.tonic, "Mixolydian") if (name, scale.kind) == ("subtonic", "major") else scale
    if (chord := scale_chord(scale, number, seventh=seventh)) is None:
        raise Unfit
    return chord


def of_numeral(givens: Givens, numeral: str, scale: Scale) -> ChordName:
    """British numerals are capitals whatever the quality, so a plain capital takes the key's own chord."""
    key = key_of(scale)
    try:
        chord = chord_of(numeral, key)
    except ValueError:
        raise Unfit from None
    if numeral.rstrip("abcd0123456789") in ("I", "II", "III", "IV", "V", "VI", *["VII"] * (key.mode == "major")):
        degree = (key.tonic.up_to(chord.root).number, "")
        if len(chord.tones) < 5:
            return on_degree(givens, scale, degree, seventh=len(chord.tones) > 3).inverted(chord.inversion)
    if numeral.rstrip("abcd0123456789") in ("ii", "vii"):  # often written without their circle
        return diatonic_chord(key, key.tonic.up_to(chord.root).number, seventh=len(chord.tones) > 3).inverted(
            chord.inversion % 4
        )
    return chord


def chord_in_key(givens: Givens, scale: Scale) -> ChordName | None:
    """From "V7", "the subdominant triad", "the dominant seventh" or "the dominant of the dominant"."""
    seventh = bool(givens.every("seventh")) | givens.drop("kind", "dominant seventh")
    seventh |= bool(givens.take("ordinal", before=r"(?:tonic|nant|iant|tone|note) ", after=r"(?! of)"))
    degrees = [(5, "dominant")] * givens.says("dominant[- ]?7") + givens.every("degree")
    numerals = givens.every("numeral")
    twice = [numeral for numeral in numerals if numerals.count(numeral) > 1]  # "the ii of a ii-V-I"
    numerals = list(dict.fromkeys(twice or numerals))
    diminished = givens.drop("kind", "diminished seventh")
    applied = givens.has("secondary") or givens.says(_DOMINANT_OF_A_CHORD)
    if applied and not (numerals and "/" in numerals[0]):
        last = degrees[-1] if degrees else (5, "")
        goal = of_numeral(givens, numerals[0], scale) if numerals else on_degree(givens, scale, last, seventh=False)
        return ChordName(Tone(goal.root.fifths + 1), "dominant seventh" if seventh else "major")
    if numerals:
        require(len(numerals) == 1)
        return of_numeral(givens, numerals[0], scale)
    if diminished:
        return chord_of("viio7", key_of(scale))
    require(len({number for number, _ in degrees}) < 2)
    return on_degree(givens, scale, degrees[0], seventh=seventh) if degrees else None


def chord_by_name(givens: Givens) -> ChordName | None:
    """From "E flat minor", "F#m7" or "a diminished triad on B"."""
    if named := givens.maybe("named"):
        require(named.kind in QUALITIES)
        return ChordName(named.tone, named.kind, named.bass)
    root = givens.take(
        "note",
        before=r"(?:\bon|root(?: note)?(?: is| of)?|from|above) (?:the (?:note|root) )?",
        after=r"(?![-, ]+(?-i:[A-G])\S*[-, ]+(?-i:[A-G]))",
    ) or givens.take("note", after=r" (?:chord|triad|as (?:the|its) root|is the root)")
    if root is None:
        return None
    if intervals := givens.every("interval"):
        quality = quality_of(intervals, [])
    else:
        require((quality := givens.maybe("kind") or "major") in QUALITIES)
    return ChordName(root.tone, quality)


def chord_of_notes(givens: Givens, bass: Tone | None) -> ChordName | None:
    notes = givens.every("note")
    if notes and all(note.octave is not None for note in notes):
        notes.sort(key=lambda note: note.tone.at(note.octave).midi)
    elif givens.says(r"top to bottom|highest to lowest|top down"):
        notes.reverse()
    tones = [*filter(None, [bass]), *(note.tone for note in notes)]
    if len(set(tones)) < 3:
        require(not notes)
        return None
    givens.has("largest")
    givens.drop("number", len(tones))
    givens.every("seventh")
    require(chord := name_chord(tones))
    return chord


def given_chord(givens: Givens) -> tuple[ChordName, Tonality | None, bool]:
    """The chord however it is given, its key if there is one, and whether it was given by its notes."""
    scale = maybe_key(givens)
    if givens.says(r"(?:chord|triad|7th) (?:over|above) ") and (root := givens.take("note", before=r"(?:over|above) ")):
        require((quality := givens.one("kind")) in QUALITIES)
        return ChordName(root.tone, quality), key_of(scale) if scale else None, False
    if givens.says(r"which (?:\w+ )?(?:augmented 6th|m..or (?:triad|chord))"):
        givens.every("interval"), givens.take("kind", before="which ")
    bass = givens.take("note", after=_IN_THE_BASS) or givens.take("note", before=_BASS_IS, after=r"(?![-, ]+[A-G]\b)")
    chord = scale and chord_in_key(givens, scale)
    chord = chord or chord_by_name(givens)
    by_notes = chord is None
    chord = chord or chord_of_notes(givens, bass and bass.tone)
    if chord is None and scale and not givens.says(r"key|scale"):  # "the notes in C major triad"
        require(givens.has("chord") and not givens.says("chords|triads") and scale.kind in ("major", "natural minor"))
        chord, scale, by_notes = ChordName(scale.tonic, key_of(scale).mode), None, False
    if chord is None:
        raise Unfit
    if not by_notes and (notes := givens.take("note", before=r"\(")):
        require({notes.tone, *(note.tone for note in givens.every("note"))} == set(chord.tones))
    if bass:
        require(bass.tone in chord.tones)
        chord = chord.over(bass.tone)
    inversion = givens.maybe("inversion")
    if (figures := givens.maybe("figures")) is not None:
        inversion = FIGURES[figures][0]
    if inversion is not None:
        require(inversion < len(chord.tones) and (not by_notes or inversion == chord.inversion or not chord.inversion))
        chord = chord.inverted(inversion)
    return chord, key_of(scale) if scale else None, by_notes


def quality_of(intervals: list[Interval], below: list[Interval]) -> str:
    """Thirds are stacked on what is below them; larger intervals are measured from the root."""
    stack = below or [Interval(0, 0)]
    for interval in intervals:
        stack.append(stack[-1] + interval if interval.steps == 2 else interval)
    for quality, shape in QUALITIES.items():
        if list(shape) == stack:
            return quality
    raise Unfit
