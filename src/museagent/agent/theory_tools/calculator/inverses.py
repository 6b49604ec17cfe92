"""Calculations that work backwards, from what is said of a key, mode, chord or note to which one it is."""

import re

from museagent.agent.phrasing import listed, ordinal
from museagent.agent.theory_tools.calculator.givens import Fact, Givens, article, calculation, fact, require
from museagent.agent.theory_tools.calculator.intervals import moved
from museagent.theory.chords import QUALITIES, ChordName
from museagent.theory.keys import MODE_FIFTHS, Tonality, signature_name
from museagent.theory.scales import DEGREE_NAMES, MODES, SCALES, SOLFEGE
from museagent.theory.tones import Tone, spell

_MEMBERS = {1: "root", 3: "third", 5: "fifth", 7: "seventh"}
_ALTERED = re.compile(
    r"(?i)\b(rais|sharp|#|lower|flat|b)\w* ?(?:\w+ )?([2-7])(?:nd|rd|th)?\b(?: (?:and|&) ([2-7])\w\w)?"
)


@calculation("A hymn has three flats and ends on C. Which key is it in?")
def key_of_final(givens: Givens) -> Fact:
    fifths = givens.one("signature")
    ending = r"(?:end|finish|clos|rest|cent(?:er|r)|start|begin)\w* (?:\w+ ){0,2}(?:on|with|around) (?:an? |the note )?"
    final = givens.take("note", before=ending + r"|(?:last|final) (?:bass )?note (?:is |of )?(?:an? )?")
    final = final or givens.take("named", before=ending)
    require(final and (givens.has("key", "mode", "scale") or givens.says("major or minor")))
    givens.drop("kind", "major", "minor"), givens.drop("note", final), givens.has("largest")
    modes = [mode for mode in ("major", "minor", *MODES) if mode in MODE_FIFTHS]
    require(keys := [key for mode in modes if (key := Tonality.of_signature(fifths, mode)).tonic == final.tone])
    givens.drop("note", *(note for note in givens.every("note") if note.tone.fifths == final.tone.fifths + 5))
    return fact(
        f"Probably {keys[0]}: it has {signature_name(fifths)}, and {final.tone} is its tonic.", keys[0], keys[0].mode
    )


@calculation("Which mode is a major scale with a raised fourth?", "Which mode has a diminished fifth above its tonic?")
def mode_of_description(givens: Givens) -> Fact:
    require(
        givens.asks_for("mode|scale")
        or givens.says(r"scale with .* called|(?:what|which) (?:\w+ ){0,2}mode|mode (?:is|do|does|would)")
    )
    changes = {
        int(number): 1 if found[1].lower() in ("rais", "sharp", "#") else -1
        for found in _ALTERED.finditer(givens.text)
        for number in found.groups()[1:]
        if number
    }
    intervals = [interval for interval in givens.every("interval", "tritone") if 0 < interval.steps < 7]
    require(changes or intervals)
    base = givens.maybe("kind")
    base = "natural minor" if base == "minor" else base
    require(base is None or len(SCALES.get(base, ())) == 7)
    givens.has("raise", "reduce", "differ"), givens.drop("degree", (1, "tonic"), *((n, "") for n in changes))
    givens.drop("ordinal", *changes), givens.drop("number", *changes), givens.drop("size", 1)
    plain = SCALES[base or "major"]

    def strays(kind: str) -> int:
        return sum(a != b for n, (a, b) in enumerate(zip(SCALES[kind], plain, strict=True), 1) if n not in changes)

    kinds = [
        kind
        for kind in (*MODES, "harmonic minor", "melodic minor")
        if all(SCALES[kind][n - 1].semitones == plain[n - 1].semitones + way for n, way in changes.items())
        and all(interval in SCALES[kind] for interval in intervals)
    ]
    require(kinds)
    kinds.sort(key=strays)
    require(not (base and changes and strays(kinds[0])) and (changes or len(kinds) == 1))
    return fact(f"That is {kinds[0]}.", kinds[0])


@calculation("E is the third of which major triad?", "If G is the fifth, what is the root?")
def chord_of_member(givens: Givens) -> Fact:
    require(givens.asks_for("root|chord|triad") or givens.says(r"(?:what|which) (?:\w+ ){0,2}(?:chord|triad)"))
    require(givens.says(r"(?:is|as|for) (?:the|its) (?:\w+ )?(?:3rd|5th|7th)|(?:3rd|5th|7th) (?:of (?:\w+ ){1,3})?is"))
    note, interval, quality = givens.one("note"), givens.maybe("interval"), givens.maybe("kind")
    if interval is None:
        require((number := givens.one("ordinal")) in _MEMBERS and (quality in QUALITIES or number == 5))
        require(number // 2 < len(shape := QUALITIES[quality or "major"]))
        interval = shape[number // 2]
    root = moved(note, -interval).tone
    chord = ChordName(root, quality) if quality in QUALITIES else None
    text = f"The root is {root}, {article(interval)} below {note}" + (
        f": {chord} is {spell(chord.tones)}." if chord else "."
    )
    values = [root, *filter(None, [chord])]
    return fact(text, *(values if givens.asks_for("root") else values[::-1]))


@calculation("Which note lies between F and G?")
def note_between(givens: Givens) -> Fact:
    require(givens.says(r"(?:note|key|pitch)s? (?:\w+ ){0,3}between") and not givens.has("count", "interval"))
    require(len(notes := givens.every("note")) == 2)
    givens.has("black")
    low, high = (note.tone for note in notes)
    low, high = (low, high) if low.up_to(high).semitones <= 6 else (high, low)
    require((size := low.up_to(high).semitones) in (1, 2))
    if size == 1:
        return fact(f"None: {low} and {high} are a semitone apart.", "False" if givens.says("there") else "none")
    names = Tone(low.fifths + 7), Tone(high.fifths - 7)
    return fact(f"{names[0]}, which is also {names[1]}.", *["True"] * givens.says("there"), *names)


@calculation("What does a double sharp do to F?")
def note_with_accidental(givens: Givens) -> Fact:
    require(found := re.search(r"(?i)\b(?:an?|the) (double[- ])?(sharp|flat)\b(?! (?:major|minor))", givens.text))
    require(givens.says(r"do to|in front|before|next to|appl|put|add|becom") and not givens.has("key", "signature"))
    assert found
    note = givens.one("note")
    givens.has("double", "enharmonic", "black")
    tone = Tone(note.tone.fifths + 7 * (2 if found[1] else 1) * (1 if found[2].lower() == "sharp" else -1))
    same = [other for other in tone.enharmonics() if abs(other.alter) < 2]
    text = f"{note} becomes {tone}" + f", the same key as {listed(same[:1])}" * bool(same)
    return fact(f"{text}.", tone, *same[:1])


@calculation("In solfege, which syllable comes after fa?", "Which degree comes before the dominant?")
def next_degree(givens: Givens) -> Fact:
    require(givens.has("before") and not givens.has("chord") and not givens.says("cadence"))
    number = (givens.one("degree")[0] - 1 + (-1 if givens.says("before|preced") else 1)) % 7
    names = [DEGREE_NAMES[number], SOLFEGE[number]][:: -1 if givens.has("solfege") else 1]
    return fact(f"That is {names[0]} ({names[1]}), the {ordinal(number + 1)} degree.", names[0])


@calculation("What is the dominant of the dominant in C major?")
def degree_of_degree(givens: Givens) -> Fact:
    require(givens.says(r"(?:nant|nic|iant|tone|note) of the \w*(?:nant|nic|iant)\b") and not givens.has("chord"))
    key, degrees = givens.key(), givens.every("degree")
    require(len(degrees) == 2 and max(degrees)[0] < 8)
    inner = key.degree(degrees[1][0])
    other = next((each for each in key.closely_related if each.tonic == inner), Tonality(inner))
    tone = Tonality(inner).degree(7) if degrees[0][1] == "leadingtone" else other.degree(degrees[0][0])
    outer, middle = (DEGREE_NAMES[number - 1] for number, _ in degrees)
    return fact(
        f"The {middle} of {key} is {inner}, and its {outer} is {tone} ({tone} major, as a chord).",
        tone,
        f"{tone} major",
    )


@calculation("Which note makes C and G a minor triad?")
def completing_note(givens: Givens) -> Fact:
    require(givens.has("chord") and givens.says(r"(?:what|which) (?:\w+ )?note"))
    require(
        len(given := [note.tone for note in givens.every("note")]) == 2 and (quality := givens.one("kind")) in QUALITIES
    )
    givens.has("missing"), givens.drop("degree", (3, "")), givens.drop("ordinal", 3, 5)
    roots = (Tone(tone.fifths - step.fifths) for step in QUALITIES[quality] for tone in given)
    require(chords := [chord for root in roots if set(given) < set((chord := ChordName(root, quality)).tones)])
    missing = [tone for tone in chords[0].tones if tone not in given]
    return fact(f"Add {listed(missing)}: {chords[0]} is {spell(chords[0].tones)}.", spell(missing))
