"""Calculations with scales, modes and their degrees."""

from itertools import pairwise

from museagent.agent.phrasing import counted, listed, ordinal
from museagent.agent.theory_tools.calculator.givens import Fact, Givens, Unfit, article, calculation, fact, require
from museagent.agent.theory_tools.calculator.intervals import describe, given_interval
from museagent.theory.intervals import Interval
from museagent.theory.keys import MAX_SIGNATURE, Tonality, signature_name
from museagent.theory.scales import DEGREE_NAMES, MODES, SCALES, SOLFEGE, Scale, degree_name, scales_of, step_pattern
from museagent.theory.tones import Tone, spell

_STEPS = {1: ("H", "semitone"), 2: ("W", "tone"), 3: ("W+H", "tone and a half")}


def degree_tone(scale: Scale, degree: tuple[int, str]) -> Tone:
    """The leading tone is always a semitone below the tonic, and the subtonic a whole tone."""
    number, name = degree
    if name in ("leadingtone", "subtonic"):
        return Tone(scale.tonic.fifths + (5 if name == "leadingtone" else -2))
    require(number <= len(scale.tones) + 1)
    return scale.run()[number - 1]


def degree_label(degree: tuple[int, str]) -> str:
    number, name = degree
    return "leading tone (leading note)" if name == "leadingtone" else name or f"{ordinal(number)} degree"


def scale_kind(givens: Givens, default: str | None = None) -> str:
    kind = givens.maybe("kind") or default
    kind = "natural minor" if kind == "minor" else kind
    if kind not in SCALES:
        raise Unfit
    return kind


def _travelling(givens: Givens) -> Scale:
    down, up = _directions(givens)
    scale = givens.scale()
    return scale.falling if down and not up else scale


def _directions(givens: Givens) -> tuple[bool, bool]:
    """Down, and up. A word that can only be a direction outweighs those of "write down" and "under the heading"."""
    loose = givens.has("down"), givens.has("up")
    sure = (
        givens.says(r"descend|downward|falling|(?:going|coming|way) down"),
        givens.says(r"ascend|upward|rising|(?:going|way) up"),
    )
    return sure if any(sure) else loose


def _label(givens: Givens, scale: Scale) -> str:
    return f"{scale.tonic} minor" if scale.kind == "natural minor" and not givens.says("natural") else str(scale)


@calculation("The Dorian mode on D is derived from which major scale?")
def parent_scale(givens: Givens) -> Fact:
    key = givens.key()
    require(key.mode in MODES and (givens.drop("kind", "major") | givens.has("parent", "relative")))
    parent, number = Tonality.of_signature(key.fifths), MODES.index(key.mode) + 1
    text = (
        f"{key} has the notes of {parent} ({signature_name(key.fifths)}), starting from its {ordinal(number)} degree."
    )
    return fact(text, parent)


@calculation("Which mode starts on the fifth degree of the major scale?", "Which mode uses the white keys from E to E?")
def mode_on_degree(givens: Givens) -> Fact:
    givens.need("mode") if not givens.says(r"\d\w\w mode") else None
    givens.has("parent")
    named = givens.maybe("named")
    require(named is None or named.kind == "major")
    givens.drop("kind", "major")
    fifths = named.tone.fifths if named else givens.maybe("signature") or 0
    parent = Tonality.of_signature(fifths)
    if note := givens.maybe("note"):
        require(
            note.tone in parent.scale.tones
            and (named or fifths or givens.has("white") or givens.says("no sharps|natural"))
        )
        number = parent.scale.tones.index(note.tone) + 1
    else:
        require((number := givens.one("degree")[0]) <= len(MODES))
    mode = MODES[number - 1]
    text = (
        f"The mode on the {ordinal(number)} degree of a major scale is {mode}: "
        f"in {parent}, {parent.degree(number)} {mode}."
    )
    return fact(text, mode, f"{parent.degree(number)} {mode}")


@calculation("On which degree of the major scale does the Lydian mode begin?")
def degree_of_mode(givens: Givens) -> Fact:
    givens.drop("kind", "major")
    named = givens.maybe("named")
    require((mode := givens.one("kind")) in MODES and (named is None or named.kind == "major"))
    require(givens.says(r"start|begin|built|tonic|final") and givens.has("degree", "note", "white"))
    givens.drop("degree", (1, "tonic")), givens.drop("signature", 0)
    parent, number = Tonality(named.tone if named else Tone(0)), MODES.index(mode) + 1
    tone = parent.degree(number)
    text = f"{mode} starts on the {ordinal(number)} degree of a major scale: on {tone} with the notes of {parent}."
    values = [f"{ordinal(number)} degree", number, ordinal(number)]
    return fact(text, *(values if givens.has("degree") else []), tone, f"{tone} {mode}")


@calculation("What is the submediant of A flat major?", "What is the seventh note of G harmonic minor?")
def note_of_degree(givens: Givens) -> Fact:
    require(not givens.has("chord") and not givens.asks_for("key|major key|minor key"))
    scale = _travelling(givens)
    degrees = givens.every("degree") or [(number, "") for number in givens.every("ordinal")]
    require(degrees)
    givens.has("solfege")
    if len(degrees) == 2 and givens.has("interval"):
        low, high = (degree_tone(scale, degree) for degree in degrees)
        return describe(givens, f"{low} up to {high}", low.up_to(high))
    if len({number for number, _ in degrees}) == 1:
        degrees = [max(degrees, key=lambda degree: degree[1])]
    tones = [degree_tone(scale, degree) for degree in degrees]
    change = givens.has("raise") - givens.has("reduce") or givens.says("sharpened") - givens.says("flattened")
    if change:
        plain = Scale(scale.tonic, "natural minor") if scale.kind.endswith("minor") else scale
        plain = Scale(scale.tonic, "major") if scale.kind in MODES else plain
        tones = [Tone(degree_tone(plain, (number, "")).fifths + 7 * change) for number, _ in degrees]
    names = {1: "raised ", -1: "lowered ", 0: ""}[change] + listed(map(degree_label, degrees))
    text = f"The {names} of {_label(givens, scale)} {'is' if len(tones) == 1 else 'are'} {listed(tones)}."
    return fact(text, spell(tones), ordered=True)


@calculation("In which major key is F sharp the leading note?")
def key_with_degree(givens: Givens) -> Fact:
    require(givens.asks_for("key|scale|major|minor") or givens.says("(?:what|which) (?:\\w+ ){0,2}(?:key|scale)"))
    require(not givens.has("chord"))
    degree, note, kind = givens.one("degree"), givens.one("note"), givens.maybe("kind")
    kinds = [{"minor": "natural minor"}.get(kind, kind)] if kind else ["major", "natural minor"]
    require(set(kinds) <= SCALES.keys())
    scales = [Scale(Tone(note.tone.fifths - degree_tone(Scale(Tone(0), kind), degree).fifths), kind) for kind in kinds]
    names = [_label(givens, scale) for scale in scales]
    return fact(f"{note} is the {degree_label(degree)} of {listed(names)}.", ", ".join(names), any_of=True)


@calculation("What is the technical name of B in the key of G major?", "Which scale degree is F in B flat major?")
def degree_of_note(givens: Givens) -> Fact:
    require(givens.has("degree", "solfege") or givens.says("role|called"))
    scale, note = _travelling(givens), givens.one("note")
    require(len(scale.tones) == 7 and not givens.has("chord"))
    number, name = scale.tonic.up_to(note.tone).number, degree_name(scale.tonic, note.tone)
    change = (note.tone.fifths - scale.tones[number - 1].fifths) // 7
    if change and not (name == "leading tone" and note.tone.fifths == scale.tonic.fifths + 5):
        name = f"{'raised' if change > 0 else 'lowered'} {ordinal(number)} degree"
        return fact(f"{note} is not in {_label(givens, scale)}: it is the {name}.", name)
    label = "leading tone (leading note)" if name == "leading tone" else name
    syllable = SOLFEGE[number - 1]
    text = f"{note} is the {ordinal(number)} degree of {_label(givens, scale)}, the {label}"
    if givens.has("solfege"):
        require(scale.kind == "major")
        return fact(f"{text}, sung as {syllable}.", syllable)
    return fact(f"{text}.", name, number, ordinal(number))


@calculation("What is the technical name of the sixth degree of a scale?", "Which degree is the mediant?")
def name_of_degree(givens: Givens) -> Fact:
    require(
        not givens.has("chord", "mode", "interval") and not givens.says("semitone|step|tone (?:below|above)|function")
    )
    kind = givens.maybe("kind")
    number, name = givens.maybe("degree") or (givens.one("ordinal"), "")
    require(number in range(1, 8) and (givens.has("degree", "solfege", "scale") or givens.says("degree")))
    name = "subtonic" if name == "subtonic" or (number, kind) == (7, "natural minor") else DEGREE_NAMES[number - 1]
    label = "leading tone (leading note)" if name == "leading tone" else name
    text = f"The {ordinal(number)} degree of the scale is the {label}"
    if givens.has("solfege"):
        return fact(f"{text}, sung as {SOLFEGE[number - 1]}.", SOLFEGE[number - 1], number, ordinal(number))
    return fact(f"{text}.", name, number, ordinal(number))


@calculation("Which degree lies a fifth below the tonic?")
def degree_at_interval(givens: Givens) -> Fact:
    givens.need("up", "down")
    start, kind = givens.one("degree"), scale_kind(givens, "major")
    number = givens.maybe("ordinal")
    sign = -1 if givens.has("down") else 1
    if number:
        name = DEGREE_NAMES[(start[0] - 1 + sign * (number - 1)) % 7]
    else:
        interval = given_interval(givens)
        name = degree_name(Tone(0), Tone(degree_tone(Scale(Tone(0), kind), start).fifths + sign * interval.fifths))
    place = DEGREE_NAMES.index(name) + 1 if name in DEGREE_NAMES else 7
    return fact(
        f"That is the {name}{' (leading note)' * (name == 'leading tone')}, the {ordinal(place)} degree.", name, place
    )


@calculation("What is the interval between the sixth and seventh degrees of a harmonic minor scale?")
def interval_between_degrees(givens: Givens) -> Fact:
    givens.need("interval", "semitones")
    scale = givens.maybe_scale() or Scale(Tone(0), scale_kind(givens, "major"))
    degrees = [
        m.value if m.kind == "degree" else (int(m.value), "") for m in givens.mentions("degree", "ordinal", "number")
    ]
    require(len(degrees) == 2 and all(0 < number < 9 for number, _ in degrees))
    low, high = (degree_tone(scale, degree) for degree in degrees)
    subject = f"in {article(scale.kind)} scale, the {degree_label(degrees[0])} up to the {degree_label(degrees[1])}"
    return describe(givens, subject, low.up_to(high) if low != high else Interval(7, 12))


@calculation("Which note is raised in D harmonic minor?", "How does the Dorian mode differ from natural minor?")
def altered_degrees(givens: Givens) -> Fact:
    require(givens.has("raise", "reduce", "differ") or givens.says("sharpened|flattened|accidental|characteristic"))
    require(not givens.says("called|name of|known as"))
    givens.drop("size", 1)
    things = [
        (m.value.tone, m.value.kind) if m.kind == "named" else (None, m.value) for m in givens.mentions("named", "kind")
    ]
    tonic = next((tone for tone, _ in things if tone), None)
    kinds = list(dict.fromkeys({"minor": "natural minor"}.get(kind, kind) for _, kind in things))
    require(0 < len(kinds) < 3 and all(len(SCALES.get(kind, ())) == 7 for kind in kinds) and not givens.has("chord"))
    require({tone for tone, _ in things} <= {tonic, None})
    kinds.sort(
        key=lambda kind: ("major", "natural minor").index(kind) if kind in ("major", "natural minor") else 2,
        reverse=True,
    )
    plain = kinds[1] if len(kinds) > 1 else "natural minor" if SCALES[kinds[0]][2].semitones == 3 else "major"
    plain = "major" if plain == kinds[0] else plain
    ours, theirs = (Scale(tonic or Tone(0), kind).tones for kind in (kinds[0], plain))
    changed = [number for number in range(1, 8) if ours[number - 1] != theirs[number - 1]]
    require(changed)
    ways = [f"{'raised' if ours[n - 1] > theirs[n - 1] else 'lowered'} {ordinal(n)}" for n in changed]
    notes = [ours[n - 1] for n in changed]
    text = f"Compared with {plain}, {f'{tonic} ' if tonic else ''}{kinds[0]} has {listed(map(article, ways))} degree"
    text += f": {listed(f'{theirs[n - 1]} becomes {ours[n - 1]}' for n in changed)}" * bool(tonic)
    text += ", going up; going down it is the natural minor" * (kinds[0] == "melodic minor")
    values = [", ".join(ways), ", ".join(map(str, changed)), ", ".join(DEGREE_NAMES[n - 1] for n in changed)]
    return fact(f"{text}.", *[spell(notes), spell(theirs[n - 1] for n in changed)] * bool(tonic), *values)


@calculation("What is the pattern of tones and semitones in a major scale?", "How many notes has a pentatonic scale?")
def pattern_of_scale(givens: Givens) -> Fact:
    scale = givens.maybe_scale()
    kind = scale.kind if scale else scale_kind(givens)
    require(
        not givens.has("chord", "signature", "sharp", "flat")
        and (givens.has("scale", "mode") or kind not in ("major", "natural minor"))
    )
    steps = step_pattern(kind)
    halves, wholes = givens.has("semitones"), givens.has("wholetones")
    givens.drop("interval", Interval(7, 12)), givens.drop("number", 1)
    if givens.has("count"):
        givens.has("differ")
        require(halves != wholes or givens.has("note"))
        count = steps.count(1 if halves else 2) if halves or wholes else len(steps)
        noun = "semitone step" if halves else "whole-tone step" if wholes else "different note"
        return fact(f"The {kind} scale has {counted(count, noun)} in each octave.", count)
    if halves and not wholes and givens.says("where|between|which (?:scale )?(?:degrees|notes)|fall|occur"):
        places = [n for n, step in enumerate(steps, 1) if step == 1]
        text = (
            f"The semitones (half steps) of {article(kind)} scale lie "
            f"between degrees {listed(f'{n}–{n + 1}' for n in places)}"
        )
        pairs = [f"{scale.run()[n - 1]}–{scale.run()[n]}" for n in places] if scale else []
        return fact(
            text + f": {listed(pairs)}" * bool(pairs) + ".",
            ", ".join(f"{n}, {n + 1}" for n in places),
            *[", ".join(pairs)] * bool(pairs),
        )
    require(givens.has("pattern") or (halves and wholes) or (halves and givens.says("tones and")))
    short, long = ("–".join(_STEPS[step][side] for step in steps) for side in (0, 1))
    return fact(
        f"The {kind} scale goes {short} in whole and half steps: {long.replace('–', ', ')}.", short, ordered=True
    )


@calculation("Which scale has the pattern W-H-W-W-W-H-W?")
def scale_of_pattern(givens: Givens) -> Fact:
    steps = givens.one("pattern")
    givens.has("semitones", "wholetones", "before"), givens.every("size")
    require(kinds := [kind for kind in SCALES if step_pattern(kind) == steps])
    return fact(f"That is the {kinds[0]} scale" + "".join(f" (the {kind} mode)" for kind in kinds[1:]) + ".", *kinds)


@calculation("Which scale is D, E, F, G, A, B, C, D?")
def scale_of_notes(givens: Givens) -> Fact:
    tones = [note.tone for note in givens.every("note")]
    require(len(set(tones)) > 4 and not all((b.fifths - a.fifths) % 7 == 4 for a, b in pairwise(tones)))  # no thirds
    kinds = givens.every("kind")
    givens.drop("degree", (1, "tonic"))
    scales = scales_of(tones)
    if kinds or not scales:
        wanted = [k for k in SCALES if any(kind in k for kind in kinds or ("major", "minor"))][:3]
        tonics = (Tone(fifths) for fifths in range(-MAX_SIGNATURE, MAX_SIGNATURE + 4))
        fitting = [
            scale for tonic in tonics for kind in wanted if set(tones) <= set((scale := Scale(tonic, kind)).tones)
        ]
        scales = [scale for scale in scales if scale.kind in wanted] or fitting
    require(scales)
    return fact(
        f"Those are the notes of {listed(scales[:3], last=' or ')}.", *scales, *(scale.kind for scale in scales)
    )


@calculation("Which major keys contain both F sharp and C natural?")
def keys_with_notes(givens: Givens) -> Fact:
    require(givens.asks_for("key|scale") and givens.has("spell"))
    givens.has("pivot")
    tones, mode = {note.tone for note in givens.every("note")}, givens.maybe("kind") or "major"
    require(tones and mode in ("major", "minor"))
    keys = (Tonality.of_signature(fifths, mode) for fifths in range(-MAX_SIGNATURE, MAX_SIGNATURE + 1))
    names = [str(key) for key in keys if tones <= set(key.scale.tones)]
    return fact(
        f"{spell(sorted(tones))}: in {listed(names) or f'no {mode} key'}.", ", ".join(names) or "none", any_of=True
    )


@calculation("Which note turns G major into G Mixolydian?")
def note_between_scales(givens: Givens) -> Fact:
    require(givens.asks_for("note") and givens.says(r"(?:turn|chang|mak|convert)\w* .* into "))
    require(len(named := givens.every("named")) == 2 and named[0].tone == named[1].tone)
    kinds = ["natural minor" if each.kind == "minor" else each.kind for each in named]
    require(set(kinds) <= SCALES.keys())
    first, second = (Scale(named[0].tone, kind) for kind in kinds)
    require(new := spell(tone for tone in second.tones if tone not in first.tones))
    return fact(f"{second} has {new}, which {first} lacks.", new)


@calculation("What are the notes of the E harmonic minor scale?", "Write F melodic minor, descending.")
def notes_of_scale(givens: Givens) -> Fact:
    require(not givens.has("chord", "count") and not givens.asks_for("key|interval|mode|clef|instrument"))
    scale = givens.scale()
    require(
        givens.has("note", "spell", "scale", "mode", "sharp", "flat", "up", "down") or givens.says(r"^(?:is|what is) ")
    )
    givens.drop("interval", Interval(7, 12))
    down, up = _directions(givens)
    if count := givens.take("number", before="1st ", after=" (?:notes|degrees|pitches)"):
        givens.drop("ordinal", 1)
        first = spell(scale.run(descending=down)[: int(count)])
        return fact(f"{scale} starts {first}.", first, ordered=True)
    run = spell(scale.run(descending=down and not up))
    text = f"{scale}{', descending,' * (down and not up)} is {run}"
    if scale.kind == "melodic minor" and down == up:
        text += f" going up, and {spell(scale.run(descending=True))} coming down"
    if givens.has("sharp", "flat", "signature"):
        altered = [tone for tone in scale.tones if tone.alter]
        return fact(f"{text}.", spell(altered) or "none", len(altered))
    return fact(f"{text}.", run, any_of=True, ordered=True)
