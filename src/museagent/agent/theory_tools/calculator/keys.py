"""Calculations with keys and key signatures."""

import re

from museagent.agent.phrasing import listed, ordinal
from museagent.agent.theory_tools.calculator.givens import Fact, Givens, Unfit, calculation, fact, key_of, require
from museagent.theory.keys import MAX_SIGNATURE, MODE_FIFTHS, Tonality, signature_name, signature_tones
from museagent.theory.numerals import common_chords, numeral_of
from museagent.theory.scales import Scale
from museagent.theory.tones import spell


def given_key(givens: Givens) -> Tonality:
    """As `Givens.key`, but a bare note is a key too: of the mode opposite to the one asked for."""
    if scale := givens.maybe_scale():
        return key_of(scale)
    return Tonality(givens.one("note").tone, "minor" if givens.says(r"(?:relative|parallel) major") else "major")


@calculation("Do B minor and D major have the same key signature?")
def same_signature(givens: Givens) -> Fact:
    require(givens.has("equal") and givens.has("signature") and not givens.has("count"))
    require(len(named := givens.every("named")) == 2 and all(each.kind in MODE_FIFTHS for each in named))
    first, second = (Tonality(each.tone, each.kind) for each in named)
    text = listed(f"{key} has {signature_name(key.fifths)}" for key in (first, second))
    return fact(f"{text}.", first.fifths == second.fifths)


@calculation("Which is more distant from G major, D major or E flat major?")
def distant_key(givens: Givens) -> Fact:
    givens.need("distant")
    givens.has("largest", "missing", "related")
    require(home := givens.take("named", before=r"(?:from|to) (?:the key of )?"))
    named = [home, *givens.every("named")]
    require(len(named) > 2 and all(each.kind in MODE_FIFTHS for each in named))
    start, *keys = (Tonality(each.tone, each.kind) for each in named)
    steps = {key: abs((key.fifths - start.fifths + 6) % 12 - 6) for key in keys}
    far, other, *_ = *sorted(steps, key=steps.__getitem__, reverse=True), start
    require(steps[far] > steps.get(other, 0))
    return fact(f"{far} is the furthest from {start}: {steps[far]} steps round the circle of fifths.", far)


@calculation("A tune has one flat and many C sharps. Which key is it in?")
def key_of_leading_tone(givens: Givens) -> Fact:
    require(givens.asks_for("key") and givens.says(r"lots? of|many|frequent|keeps?|throughout|accidental|often"))
    key = Tonality.of_signature(givens.one("signature"), "minor")
    require(givens.one("note").tone.fifths == key.tonic.fifths + 5)
    return fact(f"Probably {key}: it has {signature_name(key.fifths)}, and that note is its leading tone.", key)


@calculation("What is the relative minor of E flat major?", "Which major key has the same signature as F sharp minor?")
def relative_key(givens: Givens) -> Fact:
    asked = givens.take("kind", before="relative ")
    same = (
        (givens.has("equal") or givens.says("and (?:of )?(?:which|what)"))
        and givens.has("signature")
        and not givens.has("count")
    )
    require(givens.has("relative") or same)
    key = given_key(givens)
    givens.drop("signature", key.fifths)
    asked = asked or givens.maybe("kind")
    if givens.says(r"(?:of|to|for) (?:which|what)"):  # the key that is named is the relative
        asked = None
        givens.drop("kind", "major", "minor")
    require(asked in (None, "major", "minor") and asked != key.mode)
    other = Tonality.of_signature(key.fifths, asked) if asked else key.relative
    require(not givens.asks_for("note|chord|triad") and not givens.has("count"))
    text = f"The relative {other.mode} of {key} is {other}; both have {signature_name(key.fifths)}."
    return fact(text, *[signature_name(key.fifths)] * givens.asks_for("key signature"), other)


@calculation("What is the parallel minor of D major?")
def parallel_key(givens: Givens) -> Fact:
    givens.need("parallel")
    givens.take("kind", before="parallel ")
    key = given_key(givens)
    other = key.parallel
    givens.drop("kind", other.mode)
    require(not givens.asks_for("note|chord|triad|key signature") and not givens.has("count"))
    return fact(f"The parallel (tonic) {other.mode} of {key} is {other}, with {signature_name(other.fifths)}.", other)


@calculation("Which key is enharmonically equivalent to F sharp major?")
def enharmonic_key(givens: Givens) -> Fact:
    givens.need("enharmonic")
    key = givens.key()
    givens.drop("kind", key.mode)
    if (other := key.enharmonic) is None:
        return fact(f"{key} has no enharmonic key that can be written with seven accidentals or fewer.", "none")
    return fact(f"{key} sounds the same as {other}, which has {signature_name(other.fifths)}.", other)


@calculation("Which keys are closely related to D major?")
def related_keys(givens: Givens) -> Fact:
    givens.need("related")
    givens.has("modulate", "largest")
    key = givens.key()
    keys = key.closely_related
    return fact(f"The keys closely related to {key} are {listed(keys)}.", ", ".join(map(str, keys)), any_of=True)


@calculation("Which pivot chord leads from C major to G major?")
def pivot_chords(givens: Givens) -> Fact:
    givens.need("pivot")
    givens.has("modulate")
    require(len(named := givens.every("named")) == 2 and {each.kind for each in named} <= {"major", "minor"})
    first, second = (Tonality(each.tone, each.kind) for each in named)
    if givens.has("note") and not givens.says("pivot"):
        pools = [key.scale.tones[:5:2] if givens.has("chord") else key.scale.tones for key in (first, second)]
        tones = [tone for tone in pools[0] if tone in pools[1]]
        text = f"{first} and {second} share {spell(tones) or 'no notes'}."
        return fact(text, *[len(tones)] * givens.has("count"), spell(tones) or "none", any_of=True)
    chords = common_chords(first, second)
    chords.sort(key=lambda chord: second.tonic.up_to(chord.root).number not in (2, 4))
    if not chords:
        return fact(f"{first} and {second} have no triad in common.", "none")
    names = listed(
        f"{c} ({numeral_of(c, first)} in {first.tonic}, {numeral_of(c, second)} in {second.tonic})" for c in chords
    )
    text = f"The triads common to {first} and {second} are {names}. The smoothest pivot is ii or IV of the new key."
    numerals = [numeral_of(chord, key) for chord in chords for key in (first, second)]
    return fact(text, *[len(chords)] * givens.has("count"), *chords, *numerals)


@calculation("Which key comes after A major on the circle of fifths?")
def next_on_the_circle(givens: Givens) -> Fact:
    givens.need("circle")
    steps = int(givens.maybe("number") or 1)
    givens.has("before", "transpose")
    back = givens.has("anticlockwise") or givens.says(r"before|preced|circle of 4ths|flat (?:side|direction)")
    key = given_key(givens)
    givens.drop("kind", key.mode)
    steps = 6 if givens.says("opposite") else steps
    require(steps < 13)
    other = key.shifted(-steps if back else steps)
    side = "counterclockwise" if back else "clockwise"
    return fact(f"Going {side} round the circle of fifths from {key}, that is {other}.", other, other.tonic)


@calculation("Which key has one more flat than B flat major?")
def key_with_more(givens: Givens) -> Fact:
    found = re.search(
        r"(?i)\b([1-7]) (?:(more|extra|fewer|less) (sharp|flat)|(sharp|flat)s? (more|fewer|less))", givens.text
    )
    require(found and givens.says("than"))
    assert found
    givens.every("number", "signature"), givens.has("missing", "smallest")
    key = givens.key()
    givens.drop("kind", key.mode)
    sign = (1 if "sharp" in found[0].lower() else -1) * (1 if re.search("(?i)more|extra", found[0]) else -1)
    other = key.shifted(sign * int(found[1]))
    return fact(f"{key} has {signature_name(key.fifths)}, and {other} has {signature_name(other.fifths)}.", other)


@calculation("Does D minor have any sharps?")
def has_any(givens: Givens) -> Fact:
    require(givens.says(r"(?:any|ha(?:s|ve)|got|there) (?:sharps|flats)\b") and not givens.says("how|what|which"))
    givens.has("signature")
    key = givens.key()
    sides = [key.fifths > 0] * givens.has("sharp") + [key.fifths < 0] * givens.has("flat")
    return fact(f"{key} has {signature_name(key.fifths)}.", any(sides or [key.fifths]))


@calculation("What is the dominant key of B flat major?")
def key_on_degree(givens: Givens) -> Fact:
    asks_key = givens.says(r"(?:what|which) key is the \w+ of") and not givens.has("chord")
    require(
        asks_key
        or givens.says(
            r"(?:\w*dominant|\w*mediant|supertonic) (?:key|major|minor)\b|key of (?:the|its) \w*(?:dominant|mediant)"
        )
        or givens.has("modulate")
    )
    givens.has("transpose")
    number, name = givens.one("degree")
    mode = givens.take("kind", before=rf"{name} ")
    home = givens.key()
    tonic = home.degree(number)
    key = next((key for key in home.closely_related if key.tonic == tonic), Tonality(tonic, "minor"))
    key = Tonality(tonic, mode) if mode in ("major", "minor") else key
    require(not givens.has("count"))
    return fact(f"The {name} key of {home} is {key}, with {signature_name(key.fifths)}.", key)


@calculation("How are C major and A minor related?")
def key_relation(givens: Givens) -> Fact:
    require(len(named := givens.every("named")) > 1 and {each.kind for each in named} <= {"major", "minor"})
    first, second, *others = (Tonality(each.tone, each.kind) for each in named)
    if givens.has("largest", "smallest", "missing"):
        givens.need("sharp", "flat", "signature")
        sign = (-1 if givens.has("flat") else 1) * (-1 if givens.has("smallest") else 1)
        keys, either = (first, second, *others), givens.has("sharp") == givens.has("flat")
        winner = max(keys, key=lambda key: sign * (abs(key.fifths) if either else key.fifths))
        text = listed(f"{key} has {signature_name(key.fifths)}" for key in keys) + "."
        return fact(text, abs(first.fifths - second.fifths) if givens.has("count") else winner)
    require(not others and givens.says(r"relationship|how [\w# ]+ related"))
    givens.has("related", "modulate")
    relation = "the enharmonic equivalent" if second == first.enharmonic else second.relation_to(first)
    return fact(f"{second} is {relation} of {first}.", relation.split()[1], relation)


@calculation("How many sharps are in the key of E major?", "What is the key signature of B flat minor?")
def signature_of_key(givens: Givens) -> Fact:
    require(givens.has("signature", "sharp", "flat") and not givens.has("before"))
    position = givens.maybe("ordinal")
    scale = givens.maybe_scale()
    require(scale or not givens.says(r"(?:an?|the) (?:sharp|flat)\b"))
    scale = scale or Scale(givens.one("note").tone, "major")
    require(scale.kind not in ("harmonic minor", "melodic minor") or givens.says("signature"))
    key = key_of(scale)
    tones, name = signature_tones(key.fifths), signature_name(key.fifths)
    text = f"{key} has {name}" + f": {spell(tones)}" * bool(tones) + "."
    if abs(key.fifths) > MAX_SIGNATURE:
        text += f" That takes double accidentals, so it is written as {key.enharmonic}." * bool(key.enharmonic)
    if tones and (position or givens.says(r"last|final|new")):
        require((position or 0) <= len(tones))
        tone = tones[(position or 0) - 1]
        return fact(f"It is {tone}. {text}", tone)
    other_kind = givens.has("sharp") != givens.has("flat") and givens.has("flat") == (key.fifths > 0)
    count = 0 if other_kind else len(tones)
    values = [name, spell(tones) or "none", count]
    lead = (
        2
        if givens.has("count")
        else int(givens.says(r"(?:which|what|list|name|are)(?: the)? (?:only )?(?:sharp|flat|note)"))
    )
    return fact(text, values.pop(lead), *values, any_of=givens.says(r"which (?:\w+ )*?(?:note|sharp|flat) is"))


@calculation("Which major key has four flats?", "Which minor key has a signature of F sharp and C sharp?")
def key_of_signature(givens: Givens) -> Fact:
    require(not givens.has("up", "down"))
    fifths = givens.maybe("signature")
    if tones := {note.tone for note in givens.every("note")}:
        require(givens.has("signature") or (givens.has("key", "scale") and givens.says(r"only|has|have|with")))
        if len(tones) == 1 and givens.says("last|final"):
            tone = tones.pop()
            fifths = tone.fifths - 5 if tone.alter > 0 else tone.fifths + 1
        else:
            count = len(tones) if min(tones).alter > 0 else -len(tones)
            require(tones == set(signature_tones(count)) and fifths in (None, count))
            fifths = count
    if fifths is None:
        raise Unfit
    modes = [{"natural minor": "minor"}.get(kind, kind) for kind in dict.fromkeys(givens.every("kind"))]
    require(set(modes) <= MODE_FIFTHS.keys() and not givens.asks_for("chord|triad"))
    if len(modes) > 1:
        givens.has("relative")
    givens.drop("number", 2)
    tonic = givens.drop("degree", (1, "tonic"))
    keys = [Tonality.of_signature(fifths, mode) for mode in modes or ("major", "minor")]
    accidentals = spell(signature_tones(fifths))
    text = (
        f"{listed(keys)} {'has' if len(keys) == 1 else 'have'} {signature_name(fifths)}"
        + f" ({accidentals})" * bool(fifths)
    )
    values = [", ".join(map(str, keys)), *(key.tonic for key in keys if tonic)]
    return fact(f"{text}.", *values, *[accidentals] * (not modes and not givens.asks_for("key")), any_of=True)


@calculation("What is the order of sharps in a key signature?", "What is the third flat in a key signature?")
def order_of_accidentals(givens: Givens) -> Fact:
    sharp, flat = givens.has("sharp"), givens.has("flat")
    position, count, last = givens.maybe("ordinal"), givens.maybe("signature"), givens.maybe("note")
    require(sharp != flat or count)
    sign = 1 if sharp or (count or 0) > 0 else -1
    tones, noun = signature_tones(sign * MAX_SIGNATURE), "sharp" if sign > 0 else "flat"
    order = f"The order of {noun}s is {spell(tones)}."
    if last:
        givens.need("before", "order")
        steps = [tone.step for tone in tones]
        position = steps.index(last.tone.step) + (0 if givens.says("before|preced") else 2)
    elif count:
        require(position == 1 or givens.has("order"))
        first = spell(tones[: abs(count)])
        return fact(f"They are {first}.", first, ", ".join(tone.step for tone in tones[: abs(count)]), ordered=True)
    if position or givens.says("last"):
        require(
            (position := position or MAX_SIGNATURE) <= MAX_SIGNATURE
            and givens.has("signature", "order", "pattern", "before")
        )
        return fact(
            f"The {ordinal(position)} {noun} is {tones[position - 1]}. {order}",
            tones[position - 1],
            tones[position - 1].step,
        )
    require(givens.says("order|sequence"))
    return fact(order, spell(tones), ", ".join(tone.step for tone in tones), ordered=True)
