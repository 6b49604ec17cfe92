"""Calculations with time signatures."""

from fractions import Fraction

from museagent.agent.phrasing import listed
from museagent.agent.theory_tools.calculator.givens import Fact, Givens, Unfit, calculation, fact, require
from museagent.agent.theory_tools.calculator.rhythm import BRITISH, given_values, name_as_asked, so_many, total_length
from museagent.score import Meter
from museagent.theory.meters import COMMON_METERS, beats_in_bar, counterpart, meter_class
from museagent.theory.values import value_name


@calculation("What is the compound equivalent of 2/4?")
def equivalent_meter(givens: Givens) -> Fact:
    meter = givens.one("meter")
    require(givens.drop("class", "simple" if meter.is_compound else "compound") and meter.unit > 1)
    require(
        givens.says(r"equivalent|correspond|counterpart|same number|rewrit|convert")
        and (meter.is_compound or meter.beats < 5)
    )
    givens.drop("class", *meter_class(meter).split()), givens.has("beat")
    other = counterpart(meter)
    return fact(f"{other} ({meter_class(other)}) has as many beats as {meter} ({meter_class(meter)}).", other)


@calculation("Is 9/8 simple or compound?", "How many beats are in a bar of 12/8?", "Which note gets the beat in 3/2?")
def describe_meter(givens: Givens) -> Fact:
    meter = givens.one("meter")
    require(not givens.asks_for("dance|form|piece|symbol|sign") and not givens.says("strong|accent"))
    if givens.says(r"or\b|as "):
        givens.every("class")
    if givens.says(r"(?:quick|fast|brisk|lively|moderate|normal) tempo"):
        givens.has("tempo")
    beats, unit, kind = beats_in_bar(meter), Fraction(4, meter.unit), meter_class(meter)
    text = f"{meter} is {kind}: {beats} {name_as_asked(givens, meter.beat)} beat{'s' * (beats > 1)} in a bar"
    text += f", each of three {value_name(unit, british=givens.says(BRITISH))}s" * meter.is_compound + "."
    givens.take("number", before=r"\bin ", only=lambda number: number == beats)  # "counted in two"
    numbered = givens.take("number", before=r"the |number ")
    if givens.has("lower") or (numbered == meter.unit != meter.beats):
        return fact(
            f"The lower number, {meter.unit}, stands for the {name_as_asked(givens, unit)}. {text}",
            value_name(unit),
            *[meter.unit] * (not numbered),
        )
    if givens.has("upper") or numbered == meter.beats:
        givens.has("beat")
        return fact(
            f"The upper number counts {so_many(givens, unit, Fraction(meter.beats))} in a bar. {text}", meter.beats
        )
    require(numbered is None)
    times = givens.take("number", after=r" (?:\w+ )?(?:bars|measures)") or 1
    givens.drop("number", 1)
    if givens.has("divide"):
        givens.has("beat")
        parts = 3 if meter.is_compound else 2
        return fact(
            f"Each beat divides into {so_many(givens, meter.beat / parts, Fraction(parts))}. {text}",
            parts,
            value_name(meter.beat / parts),
        )
    if givens.has("beat") and givens.has("count"):
        return fact(
            f"{times} bars have {times * beats} beats. " * (times != 1) + text, times * beats, value_name(meter.beat)
        )
    require(times == 1 and not givens.has("count"))
    values = [kind, f"{beats} {value_name(meter.beat)}s", meter]
    if givens.has("beat") and givens.has("note", "value") | givens.says("unit"):
        return fact(f"The beat is the {name_as_asked(givens, meter.beat)}. {text}", value_name(meter.beat))
    return fact(text, *(values[::-1] if givens.asks_for("time signature") else values), beats)


@calculation("Which time signature is compound quadruple?", "Which time signature has three minim beats in a bar?")
def find_meter(givens: Givens) -> Fact:
    require(givens.has("meter", "upper") and not givens.asks_for("note|rest|single note"))
    unit = givens.take(
        "value", before=r"(?:with|in|counted in|taking) (?:an? |the )?", after=r" (?:as the )?(?:beat|pulse|unit)"
    )
    lower = givens.take("number", before=r"(?:bottom|lower|denominator)(?: number| figure| one)?(?: is| of)? (?:an? )?")
    classes, values = set(givens.every("class")), given_values(givens)
    if len(values) == 2 and givens.says(r"each\b") and values[0].length == values[1].length * values[1].times:
        values.pop()  # "two dotted quarters, each of three eighths"
        givens.has("flags")
    if values and (lower or (unit and len(values) > 1)):
        givens.has("beat")
        size = Fraction(4) / lower if lower else unit.length
        count, per = total_length(values) / size, 4 / size
        count, per = (3 * count, 3 * per) if size.numerator == 3 else (count, per)
        require(count.denominator == per.denominator == 1)
        found = Meter(int(count), int(per))
        answers = [found.beats, found][:: 1 if givens.has("upper") else -1]
        return fact(f"{found}: that is {so_many(givens, Fraction(4, found.unit), count)}.", *answers)
    values += [unit] * bool(unit)
    beats = givens.take("number", after=r"(?: main)? beats")
    givens.has("beat", "divide"), givens.drop("number", 1)
    require(classes or values or beats)
    meters = [meter for meter in COMMON_METERS if classes <= set(meter_class(meter).split())]
    if beats:
        meters = [meter for meter in meters if beats_in_bar(meter) == beats]
    if len(values) == 1 and values[0].times == 1 and givens.has("beat"):
        meters = [meter for meter in meters if meter.beat == values[0].length]
    elif values:
        meters = [meter for meter in meters if meter.length == total_length(values)]
        if givens.take("number", before=r"groups? of ") == 3 or givens.says("in 3s"):
            meters = [meter for meter in meters if meter.is_compound]
            givens.every("number")
        if len(values) == 1 and (exact := [meter for meter in meters if meter.beat == values[0].length]):
            meters = exact
        elif len(values) == 1:
            meters.sort(key=lambda meter: Meter(meter.beats, meter.unit).beats != values[0].times)
    else:
        require(givens.says("time signature|example|which met|what met") and (classes or givens.says("time signature")))
    if not meters:
        raise Unfit
    others = f" ({listed(meters[1:4])} also fit{'s' * (len(meters) == 2)})" * (len(meters) > 1)
    return fact(f"{meters[0]}, which is {meter_class(meters[0])}{others}.", *meters, meter_class(meters[0]))
