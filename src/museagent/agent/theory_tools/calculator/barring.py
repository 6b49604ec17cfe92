"""Calculations with a rhythm that is given in words, and with the beats of a bar."""

from fractions import Fraction
from itertools import accumulate, pairwise

from museagent.agent.phrasing import counted, listed, ordinal
from museagent.agent.theory_tools.calculator.givens import Fact, Givens, calculation, fact, require
from museagent.theory.meters import beats_in_bar, place_barlines
from museagent.theory.values import mixed_number, value_name


def _lengths(givens: Givens) -> list[Fraction]:
    values = givens.every("value")
    require(all(value.times.denominator == 1 and value.times < 33 for value in values))
    return [value.length for value in values for _ in range(int(value.times))]


@calculation("Where do the barlines go in 2/4: crotchet, crotchet, minim, quaver, quaver, crotchet?")
def barlines_in_words(givens: Givens) -> Fact:
    require(givens.says(r"bar ?-?lines?|(?:1st|2nd) (?:bar|measure) (?:end|finish)|in the 1st (?:bar|measure)"))
    meter, lengths = givens.one("meter"), _lengths(givens)
    givens.has("line", "beat", "divide", "missing")
    require(len(lengths) > 2 and (counts := place_barlines(lengths, meter)))
    assert counts
    cuts = list(accumulate(counts, initial=0))
    british = givens.says(r"\w*(?:breve|minim|crotchet|quaver)")
    bars = (", ".join(value_name(length, british=british) for length in lengths[a:b]) for a, b in pairwise(cuts))
    inner = cuts[1:-1] or cuts[1:]
    text = f"In {meter}: {' | '.join(bars)} |. A barline comes after the {listed(map(ordinal, inner))} note."
    if nth := givens.maybe("ordinal"):
        require(nth < len(cuts))
        return fact(text, cuts[nth], ordinal(cuts[nth]), f"{ordinal(cuts[nth])} note")
    if givens.says(r"how many (?:\w+ )?(?:bars|measures)"):
        return fact(text, len(counts))
    if givens.says(r"how many bar ?-?lines"):
        return fact(text, len(inner))
    return fact(text, ", ".join(map(str, inner)), ", ".join(map(ordinal, inner)), ordered=True)


@calculation("Do a minim and two quavers fill a bar of 3/4?")
def fills_bar(givens: Givens) -> Fact:
    require(
        givens.says(
            r"^(?:\w+[,:] )?(?:is|are|do|does|can|will|would)\b|[.:,?] (?:is|are|do|does|can|will|would)\b|true"
        )
    )
    require(givens.says(r"fill|fit|add up|complete|full|correct|right|enough|too (?:many|much|long|few|short)|make"))
    meter, lengths = givens.one("meter"), _lengths(givens)
    require(lengths and not givens.has("count"))
    givens.has("missing", "beat"), givens.drop("number", 1)
    total = sum(lengths, Fraction(0))
    text = f"That makes {mixed_number(total / meter.beat)} beats, and a bar of {meter} has {beats_in_bar(meter)}."
    if givens.says("too (?:many|much|long|few|short)"):
        return fact(text, total > meter.length if givens.says("too (?:many|much|long)") else total < meter.length)
    return fact(text, total <= meter.length if givens.says(r"fit (?:in|into|inside)") else total == meter.length)


@calculation("Which beats are strong in 4/4?")
def strong_beats(givens: Givens) -> Fact:
    require(givens.says(r"strong|stress|accent|emphas|weak") and (givens.has("beat") or givens.says("quaver|8th")))
    meter = givens.one("meter")
    givens.has("largest", "beat"), givens.every("value")
    second = bool(givens.drop("ordinal", 2)) or givens.says("secondary|next")
    givens.has("secondary")
    small = meter.is_compound and givens.says("quaver|8th")
    beats = meter.beats if small else beats_in_bar(meter)
    strong = list(range(1, beats + 1, 3)) if small else [1, 3] if beats == 4 else [1]
    text = f"Of the {counted(beats, 'beat')} of {meter}, the first is the strongest"
    text += f", and the {listed(map(ordinal, strong[1:]))} next" * (len(strong) > 1) + "."
    if givens.says("weak"):
        strong = [beat for beat in range(1, beats + 1) if beat not in strong]
    elif second or givens.says("strongest|main|most|beat (?:is|gets|has|carries)"):
        strong = strong[1:2] if second else strong[:1]
    require(strong)
    return fact(text, ", ".join(map(str, strong)), ", ".join(map(ordinal, strong)))


@calculation("A tune in 4/4 has a one-beat pickup. How many beats has its last bar?")
def last_bar_after_pickup(givens: Givens) -> Fact:
    require(givens.says(r"pick-? ?up|anacrusis|up-?beat") and givens.says(r"(?:last|final|closing) (?:bar|measure)"))
    meter, beats = givens.one("meter"), givens.take("number", after=r"[- ]beats?")
    givens.has("beat", "missing")
    givens.take("value", before="many ")
    require(0 < (given := beats * meter.beat if beats else sum(_lengths(givens), Fraction(0))) < meter.length)
    left = mixed_number((meter.length - given) / meter.beat)
    return fact(
        f"{left} beats, so that it and the pickup make one full bar of {meter}.", left, value_name(meter.length - given)
    )
