"""Calculations with chords, Roman numerals and figured bass."""

from museagent.agent.phrasing import listed, ordinal
from museagent.agent.theory_tools.calculator.given_chords import (
    FIGURES,
    chord_by_name,
    chord_in_key,
    chord_of_notes,
    given_chord,
    maybe_key,
    of_numeral,
    on_degree,
    quality_of,
)
from museagent.agent.theory_tools.calculator.givens import (
    Fact,
    Givens,
    Unfit,
    article,
    calculation,
    fact,
    key_of,
    require,
)
from museagent.agent.theory_tools.calculator.intervals import describe
from museagent.theory.chords import AUGMENTED_SIXTHS, POSITIONS, QUALITIES, ChordName
from museagent.theory.keys import MAX_SIGNATURE, Tonality
from museagent.theory.numerals import british, chord_of, diatonic_chord, function_of, numeral_of, printed
from museagent.theory.scales import DEGREE_NAMES, Scale
from museagent.theory.tones import Tone, spell

_MEMBERS = ("root", "third", "fifth", "seventh", "ninth")


def _slashed(figures: str) -> str:
    return "/".join(figures) or "5/3"


def chord_fact(givens: Givens, chord: ChordName, key: Tonality | None, *, by_notes: bool) -> Fact:
    """Says all there is to say of a chord; what was asked for leads the values."""
    plain = chord.over(chord.root)
    tones = spell(chord.from_bass)
    name = f"{chord} ({chord.symbol})" if chord.quality not in AUGMENTED_SIXTHS else f"the {chord}"
    placed = chord.bass and chord.bass in chord.tones and chord.quality not in AUGMENTED_SIXTHS
    position = f" in {chord.position}" * bool(placed or givens.has("invert", "figures", "where"))
    text = f"{tones} is {name}{position}" if by_notes else f"{name}{position} is {tones}"
    values: dict[str, list[object]] = {
        "notes": [tones] * (not by_notes),
        "name": [chord.symbol, plain.symbol, chord.quality, *[plain] * (chord.quality not in AUGMENTED_SIXTHS)][::-1],
        "position": [chord.position, _slashed(chord.figures)],
    }
    if key:
        numeral, lettered = printed(numeral_of(chord, key)), british(chord, key)
        text = f"In {key}, {text}: {numeral}" + f" ({lettered})" * (lettered != numeral and len(lettered) < 7)
        degree = DEGREE_NAMES[key.tonic.up_to(chord.root).steps]
        function = function_of(chord, key)
        values["numeral"] = [numeral, lettered, printed(numeral_of(plain, key)), function if "/" in numeral else degree]
        if not by_notes and len(chord.tones) == 3 and chord.root in key.scale.tones:  # jazz players add the seventh
            values["seventh"] = [diatonic_chord(key, key.tonic.up_to(chord.root).number, seventh=True).symbol]
        text += f", {article(function)} chord" * givens.says("function")
        values["numeral"] += [function] * givens.says("function")
    member = givens.maybe("ordinal")
    if givens.says(r"(?:middle|top|upper) note") and len(chord.tones) == 3:
        tone = chord.from_bass[1 if givens.says("middle") else 2]
        return fact(f"In close position it is {tone}. {text[0].upper()}{text[1:]}.", tone)
    if member or givens.asks_for("root") or (givens.has("root") and by_notes):
        require((place := (member or 1) // 2) < min(len(chord.tones), len(_MEMBERS)) and (member or 1) % 2)
        if givens.has("bass") and not givens.asks_for("note"):
            return chord_fact(givens, chord.inverted(place), key, by_notes=False)
        return fact(f"The {_MEMBERS[place]} is {chord.tones[place]}. {text[0].upper()}{text[1:]}.", chord.tones[place])
    if (givens.has("bass") or (chord.bass and givens.says("left hand") and givens.has("missing"))) and givens.says(
        r"(?:what|which|name the) (?:is the |would be the )?(?:note|pitch|bass|lowest|bottom|is in|goes)"
    ):
        return fact(
            f"{chord.lowest} is in the bass. {text[0].upper()}{text[1:]}.", chord.lowest, chord.member(chord.lowest)
        )
    if givens.has("figures"):
        text, lead = f"{text}, figured {_slashed(chord.figures)}", "position"
    elif givens.has("invert"):
        lead = "position"
    elif givens.has("note", "spell") and not by_notes:
        lead = "notes"
    else:
        lead = (
            "numeral"
            if key and (givens.has("numeral", "degree") or givens.says(r"[A-G]\S* \w+ (?:chord|triad)"))
            else "name"
        )
        lead = lead if by_notes or key else "notes"
    return fact(
        f"{text}.",
        *values.pop(lead),
        *(value for each in values.values() for value in each),
        any_of=givens.says(r"not\b|belong|^is [A-G]\S* (?:in|part|a note)"),
    )


@calculation("Which note completes a D major triad with D and A?")
def missing_chord_note(givens: Givens) -> Fact:
    require(givens.has("missing") or givens.says("add"))
    named = givens.maybe("named")
    given = {note.tone for note in givens.every("note")}
    require(given and (quality := named.kind if named else givens.one("kind")) in QUALITIES)
    roots = (
        [named.tone]
        if named
        else [Tone(tone.fifths - step.fifths) for step in QUALITIES[quality] for tone in sorted(given)]
    )
    require(chords := [chord for root in roots if given < set((chord := ChordName(root, quality)).tones)])
    givens.drop("ordinal", 3, 5, 7)
    missing = [tone for tone in chords[0].tones if tone not in given]
    return fact(f"Add {listed(missing)}: {chords[0]} is {spell(chords[0].tones)}.", spell(missing))


@calculation("In which key is D7 the dominant seventh?", "To which chord does G7 resolve?")
def key_of_chord(givens: Givens) -> Fact:
    resolves = givens.has("resolve")
    require(resolves or givens.asks_for("key"))
    if resolves and (scale := maybe_key(givens)):
        require(chord := chord_in_key(givens, scale) or chord_by_name(givens))
        assert chord is not None
        key, numeral = key_of(scale), numeral_of(chord, key_of(scale))
        require(not givens.asks_for("note") and function_of(chord, key) != "tonic")
        givens.has("secondary")
        goal = (
            chord_of(numeral.partition("/")[2], key)
            if "/" in numeral
            else diatonic_chord(key, 1 if function_of(chord, key) == "dominant" else 5)
        )
        return fact(f"In {key}, {chord} resolves to {goal} ({numeral_of(goal, key)}).", goal, numeral_of(goal, key))
    if resolves and not givens.says(r"(?-i:[A-G])\S* ?(?:7|major|minor|dom|dim)") and not givens.asks_for("note"):
        key = Tonality(Tone(0))
        require((chord := chord_in_key(givens, key.scale)) and function_of(chord, key) == "dominant")
        return fact("It resolves to the tonic chord, I.", "I", "tonic")
    mode = givens.take("kind", after=" key")
    role = givens.take("numeral") or (givens.take("degree") or ("",))[0] or (5 if givens.says("dominant 7") else None)
    givens.drop("kind", "dominant seventh")
    require(chord := chord_by_name(givens) or chord_of_notes(givens, None))
    assert chord is not None
    role = role or (5 if resolves and chord.quality == "dominant seventh" else None)
    require(role or (not resolves and givens.has("chord")))
    keys = [
        Tonality.of_signature(n, m)
        for m in ([mode] if mode in ("major", "minor") else ["major", "minor"])
        for n in range(-MAX_SIGNATURE, MAX_SIGNATURE + 1)
    ]

    def fits(key: Tonality) -> bool:
        if isinstance(role, str):
            return of_numeral(givens, role, key.scale).tones == chord.tones
        return any(
            diatonic_chord(key, n, seventh=len(chord.tones) > 3).tones == chord.tones
            for n in ([role] if role and role < 8 else range(1, 8))
        )

    require(found := [key for key in keys if fits(key)])
    text = (
        f"{chord} {'resolves to' if resolves else 'is that chord in' if role else 'belongs to'} "
        f"{listed(found, last=' or ')}."
    )
    return fact(text, ", ".join(map(str, found)), any_of=True)


@calculation(
    "Spell a B flat minor triad.",
    "Which chord is made of F, A, C and E flat?",
    "What is the dominant seventh chord in A major?",
    "Which note is in the bass of a G major triad in second inversion?",
    "What is the Roman numeral of an E minor chord in G major?",
)
def describe_chord(givens: Givens) -> Fact:
    require(not givens.asks_for("key|scale|mode|clef|instrument") or givens.says(r"keys (?:do|should|to|go|make)"))
    require(not givens.says("key signature"))
    if givens.says(r"or\b"):
        givens.drop("kind", "major", "minor", "diminished", "augmented")
    chord, key, by_notes = given_chord(givens)
    plain = chord.quality in ("major", "minor") and not chord.bass and not key and not by_notes
    require(
        givens.has("chord", "root", "invert", "symbol") or not plain or givens.says(r"(?-i:[A-G][#b]?m)\b|position")
    )
    require(
        givens.has("chord", "numeral")
        or not key
        or not givens.says(r"tonic|iant|leading|degree|nant(?! 7)")
        or givens.says("7th")
    )
    if givens.has("count"):
        givens.need("note")
        return fact(f"{chord} has {len(chord.tones)} notes: {spell(chord.tones)}.", len(chord.tones))
    if givens.has("interval"):
        return _construction(givens, chord.quality)
    return chord_fact(givens, chord, key, by_notes=by_notes)


@calculation("What is the quality of the triad on the seventh degree of a major scale?")
def quality_on_degree(givens: Givens) -> Fact:
    givens.need("chord", "quality")
    kind = (
        givens.take("kind", after=r" (?:key|scale|mode)")
        or givens.take("kind", before=r"\bin (?:an? |the )?")
        or "major"
    )
    scale = Scale(Tone(0), "natural minor" if kind == "minor" else kind)
    key = key_of(scale)
    where = f"In {article(kind)} {'key' if kind in ('major', 'minor') else 'scale'}"
    wanted = None if givens.says(r"or\b") or givens.says("dominant 7th (?:chord )?(?:is|in)") else givens.take("kind")
    if wanted:
        require(wanted in QUALITIES and givens.says(r"degree|which (?:\w+ )?(?:chord|triad)|many|numeral"))
        givens.every("seventh")
        chords = {n: on_degree(givens, scale, (n, ""), seventh=len(QUALITIES[wanted]) > 3) for n in range(1, 8)}
        found = {
            n: printed(numeral_of(chord, key, applied=False)) for n, chord in chords.items() if chord.quality == wanted
        }
        require(found)
        text = (
            f"{where}, the {wanted} chords are on the "
            f"{listed(f'{ordinal(n)} degree ({numeral})' for n, numeral in found.items())}."
        )
        values = (found.values(), (f"{ordinal(n)} degree" for n in found), map(str, found), map(ordinal, found))
        return fact(text, *[len(found)] * givens.has("count"), *(", ".join(each) for each in values), any_of=True)
    givens.drop("kind", "major", "minor", "diminished", "augmented")
    require(
        givens.has("quality", "numeral")
        or givens.says(r"or\b|what (?:chord|triad)|which (?:chord|triad)|^is|is (?:an? )?\w+\W*$")
    )
    if (chord := chord_in_key(givens, scale)) is None:
        raise Unfit
    numeral = printed(numeral_of(chord, key, applied=False))
    text = (
        f"{where}, the chord on the {ordinal(key.tonic.up_to(chord.root).number)} "
        f"degree is {chord.quality} ({numeral})."
    )
    return fact(text, *[numeral] * givens.has("numeral"), chord.quality, numeral)


@calculation("Which inversion does the figure 6/4 show?", "How is a seventh chord in first inversion figured?")
def inversion_and_figures(givens: Givens) -> Fact:
    seventh = bool(givens.every("seventh")) | any(kind.endswith("seventh") for kind in givens.every("kind"))
    figures, inversion, numeral = givens.maybe("figures"), givens.maybe("inversion"), givens.maybe("numeral")
    givens.has("figures", "invert")
    if numeral:
        require(
            givens.has("invert", "bass", "where")
            or (givens.says(r"mean|letter") and numeral.strip("IViv")[:1] in tuple("bcd246"))
        )
        require(not numeral.startswith(("It", "Fr", "Ger", "Cad")))
        chord = of_numeral(givens, numeral, Scale(Tone(0), "major"))
        inversion, seventh = chord.inversion if inversion is None else inversion, len(chord.tones) > 3
    elif figures is not None:
        inversion, seventh = FIGURES[figures][0], FIGURES[figures][1] > 3
    elif inversion is None:
        givens.need("bass")
        require((member := givens.maybe("ordinal") or givens.has("root")) in (1, 3, 5, 7))
        inversion = member // 2
    else:
        givens.need("figures", "bass", "symbol", "interval")
    seventh = seventh or inversion == 3
    figures = next(name for name, shape in FIGURES.items() if shape == (inversion, 3 + seventh))
    text = (
        f"{'A seventh chord' if seventh else 'A triad'} in {POSITIONS[inversion]} has its {_MEMBERS[inversion]} in the "
        f"bass, and is figured {_slashed(figures)}{' (in full, 6/3)' * (figures == '6')}."
    )
    values = [POSITIONS[inversion], _slashed(figures), _MEMBERS[inversion], "seventh chord" if seventh else "triad"]
    lead = (
        0
        if givens.has("invert") or givens.says(r"\d/\d|(?:what|which) position")
        else 1
        if givens.has("figures")
        else 2
    )
    return fact(text, values.pop(lead), *values)


@calculation("How many inversions has a triad?")
def count_inversions(givens: Givens) -> Fact:
    require(givens.has("invert") and givens.says(r"many (?:\w+ )?inversions") and not givens.says("including"))
    givens.drop("inversion", 0)
    seventh, quality = bool(givens.every("seventh")), givens.maybe("kind")
    require(quality in QUALITIES or seventh or givens.says("triad"))
    size = 4 if seventh else len(QUALITIES[quality or "major"])
    return fact(f"A chord of {size} notes has {size - 1} inversions, besides root position.", size - 1)


@calculation("In G major, how is B7 labelled when it goes to E minor?")
def label_by_goal(givens: Givens) -> Fact:
    givens.need("numeral")
    givens.has("resolve", "secondary", "transpose")
    require(givens.take("named", before=r"(?:(?:go|mov|lead|resolv)\w* to|followed by) "))
    chord, key, by_notes = given_chord(givens)
    require(key)
    return chord_fact(givens, chord, key, by_notes=by_notes)


@calculation("Which intervals make up a diminished triad?")
def chord_construction(givens: Givens) -> Fact:
    givens.need("chord")
    givens.drop("inversion", 0)
    plain = "major" if givens.says(r"many (?:\w+ )?notes.* triad") else ""
    require((quality := givens.maybe("kind") or plain) in QUALITIES)
    if givens.has("count") and givens.has("note"):
        return fact(f"{article(quality)} chord has {len(QUALITIES[quality])} notes.", len(QUALITIES[quality]))
    require(givens.has("interval", "semitones") or givens.says("built|stack|constructed"))
    return _construction(givens, quality)


@calculation("Which triad has a minor third and a diminished fifth above its root?")
def chord_of_intervals(givens: Givens) -> Fact:
    require(givens.has("chord") or givens.says("7th chord"))
    givens.every("seventh")
    triad, intervals = givens.maybe("kind"), givens.every("interval")
    givens.has("before")
    if count := givens.maybe("number"):
        require(count < 5)
        intervals *= int(count) if len(intervals) == 1 else 1
    if givens.says(r"3rd (?:stacked )?(?:on top of|above|over) an? m"):
        intervals.reverse()
    require(intervals and len(QUALITIES[quality := quality_of(intervals, list(QUALITIES.get(triad, ()))[:3])]) > 2)
    return fact(f"That is {article(quality)} {'triad' if len(QUALITIES[quality]) == 3 else 'chord'}.", quality)


def _construction(givens: Givens, quality: str) -> Fact:
    shape = QUALITIES[quality]
    members = [number // 2 for number in givens.every("ordinal")]
    require(all(place < len(shape) for place in members) and len(members) < 3)
    if members:
        low, high = sorted([0, *members][-2:])
        subject = f"in {article(quality)} chord, the {_MEMBERS[low]} up to the {_MEMBERS[min(high, 4)]}"
        return describe(givens, subject, shape[high] + -shape[low])
    thirds = [shape[n + 1] + -shape[n] for n in range(len(shape) - 1)]
    text = (
        f"{article(quality)} chord has {listed(map(article, shape[1:]))} "
        f"above its root; stacked, {listed(map(article, thirds))}."
    )
    return fact(text, ", ".join(map(str, shape[1:])), ", ".join(map(str, thirds)), ordered=True)
