"""Calculations with note values."""

from fractions import Fraction

from museagent.agent.phrasing import listed
from museagent.agent.theory_tools.calculator.givens import Fact, Givens, article, calculation, fact, require
from museagent.agent.theory_tools.calculator.mentioned import Value
from museagent.theory.values import both_names, mixed_number, value_name, written_value

BRITISH = r"\w*(?:breve|minim|crotchet|quaver)"
_COUNTED = r"(?:many|number of|in) "


def name_as_asked(givens: Givens, length: Fraction, *, rest: bool = False) -> str:
    return both_names(length, british=givens.says(BRITISH), rest=rest)


def so_many(givens: Givens, length: Fraction, count: Fraction) -> str:
    return f"{mixed_number(count)} {value_name(length, british=givens.says(BRITISH))}{'s' * (count != 1)}"


def _phrase(givens: Givens, values: list[Value]) -> str:
    british = givens.says(BRITISH)
    return listed(
        article(value_name(v.length, british=british, rest=v.rest))
        if v.times == 1
        else so_many(givens, v.length, v.times)
        for v in values
    )


def given_values(givens: Givens) -> list[Value]:
    """With "a triplet of quavers" as three, and "a minim with two dots" as dotted."""
    values = givens.every("value")
    if len(values) == 2 and values[0] == values[1] and givens.says(rf"note \((?:an? )?{BRITISH}|{BRITISH}s? \("):
        values.pop()
    if len(values) == 1 and givens.says(
        r"triplet (?:group )?of|triplet group|group of \w* ?triplet|note triplet\b(?!s)|quaver triplet\b(?!s)"
    ):
        length = values[0].length if values[0].length.denominator % 3 == 0 else values[0].length * 2 / 3
        return [Value(length, Fraction(3))]
    if len(values) == 1 and givens.says(r"(?:with|by|add|adding) (?:a|1|2) dots?"):
        dots = 2 if givens.drop("number", 2) else 1
        givens.drop("number", 1), givens.has("before")
        return [values[0]._replace(length=values[0].length * (2 - Fraction(1, 2**dots)))]
    return values


def total_length(values: list[Value]) -> Fraction:
    return sum((value.length * value.times for value in values), Fraction(0))


def _count_fact(text: str, count: Fraction, *others: object) -> Fact:
    return fact(text, mixed_number(count), *others)


@calculation("At dotted quarter = 60, how many eighth notes are there per minute?")
def rate_at_tempo(givens: Givens) -> Fact:
    per_second = givens.says(r"(?:per|each|every|a|in 1) (?:second|2nd)\W*$")
    require(per_second or givens.says(r"(?:per|each|every|a|in 1) minute\W*$"))
    givens.has("tempo", "beat", "seconds"), givens.drop("ordinal", 2), givens.drop("number", 1)
    unit = givens.take("value", after=r" ?(?:=|equals)")
    pace, wanted = givens.one("number"), givens.maybe("value")
    require(wanted or per_second)
    size = unit.length if unit else Fraction(1)
    count = pace * size / (wanted.length if wanted else size) / (60 if per_second else 1)
    amount = so_many(givens, wanted.length, count) if wanted else f"{mixed_number(count)} beat{'s' * (count != 1)}"
    return _count_fact(f"That is {amount} a {'second' if per_second else 'minute'}.", count)


@calculation("How long do 8 bars of 3/4 last at 120 beats per minute?")
def time_at_tempo(givens: Givens) -> Fact:
    require(givens.has("tempo") | givens.says(r"\w+ ?= ?\d"))
    givens.has("seconds", "beat")
    meter, unit = givens.maybe("meter"), givens.take("value", after=r" ?(?:=|equals| (?:per|a|to the) min)")
    bars, beats = (
        givens.take("number", after=r"[- ](?:bar|measure)"),
        givens.take("number", after=r" beats?\b(?! (?:per|a) min)"),
    )
    seconds, minutes = givens.take("number", after=" sec"), givens.take("number", after=" minutes")
    values, pace = givens.every("value"), unit.times if unit and unit.times > 20 else givens.one("number")
    require(pace > 0 and (givens.has("count") or givens.says("duration|length")))
    beat = unit.length if unit else meter.beat if meter else Fraction(1)
    if seconds or minutes:
        count = (seconds or 60 * minutes) * pace / 60 / (meter.length / beat if meter and givens.has("bar") else 1)
        return _count_fact(
            f"That is {mixed_number(count)} {'bars' if meter and givens.has('bar') else 'beats'}.", count
        )
    if givens.has("bar"):
        require(meter)
        length = (bars or 1) * meter.length
    else:
        length = total_length(values) or (beats or 1) * beat
    lasting = length / beat * 60 / pace
    if givens.says(r"(?:in|many) minutes"):
        return fact(
            f"At {mixed_number(pace)} beats a minute, that lasts {float(lasting / 60):.3g} minutes.",
            f"{float(lasting / 60):.3g}",
        )
    text = f"At {mixed_number(pace)} beats a minute, that lasts {float(lasting):.4g} second{'s' * (lasting != 1)}."
    return fact(text, f"{float(lasting):.4g}")


@calculation("Which rest completes a bar of 4/4 that has a dotted half note?")
def rest_of_bar(givens: Givens) -> Fact:
    givens.need("missing")
    meter, unit = givens.one("meter"), givens.take("value", before=r"many (?:more )?")
    beats = givens.take("number", after=" beats") or 0
    givens.drop("number", 1), givens.has("beat", "before")
    used = total_length(values := given_values(givens)) + beats * meter.beat
    require(used)
    if (left := meter.length - used) <= 0:
        return fact(f"Nothing: that {'fills' if not left else 'is already too long for'} a bar of {meter}.", "none", 0)
    size = unit.length if unit else meter.beat
    rest = givens.says(r"(?:what|which)(?: \w+)? rest")
    single = f", {article(name_as_asked(givens, left, rest=rest))}" * bool(written_value(left))
    amount = so_many(givens, size, left / size) if unit else f"{mixed_number(left / size)} beat{'s' * (left > size)}"
    text = f"After {_phrase(givens, values) or f'{beats} beats'}, a bar of {meter} needs {amount} more{single}."
    answers = [value_name(left, rest=rest), mixed_number(left / size)]
    return fact(text, *(answers[::-1] if givens.has("count") else answers))


@calculation("How many quavers are there in a dotted minim?", "How many sixteenth notes fill a bar of 6/8?")
def values_in_length(givens: Givens) -> Fact:
    givens.need("count", "value", "fraction")
    unit = givens.take("value", before=r"(?:many|number of|fraction of an?) ")
    if not (unit or givens.asks_for("note|rest|note value")):
        unit = givens.take("value", before=r"\bin ", after=r" beats|\W*$")
    require(unit)
    meter, values, beat = givens.maybe("meter"), given_values(givens), givens.has("beat")
    givens.has("divide"), givens.says("(?:complete|full) (?:bar|measure)") and givens.has("missing")
    times = givens.maybe("number") or 1
    if values:
        length, whole = total_length(values) * times, _phrase(givens, values)
    elif beat and not givens.has("bar") and givens.says(r"(?:each|per|1|a|the|\d) (?:\w+ )?beats?"):
        length, whole = (
            times * (meter.beat if meter else 1),
            f"{f'{times} beats' if times != 1 else 'a beat'} of {meter or '4/4'}",
        )
    else:
        require(meter)
        length, whole = times * meter.length, f"{f'{times} bars' if times != 1 else 'a bar'} of {meter}"
    count = length / unit.length
    return _count_fact(
        f"There {'is' if count == 1 else 'are'} {so_many(givens, unit.length, count)} in {whole}.", count
    )


@calculation("How many bars of 3/4 do twelve crotchets fill?")
def bars_of_values(givens: Givens) -> Fact:
    require(givens.says(r"many (?:\w+ )?(?:bars|measures)"))
    meter, values = givens.one("meter"), given_values(givens)
    beats = givens.take("number", after=" beats") or 0
    givens.has("beat", "missing")
    require(count := (total_length(values) + beats * meter.beat) / meter.length)
    return _count_fact(f"That fills {mixed_number(count)} bar{'s' * (count > 1)} of {meter}.", count)


@calculation("How many beats is a dotted half note worth in 4/4?")
def beats_of_values(givens: Givens) -> Fact:
    require(givens.has("beat") or givens.says(r"how long|worth|value of|duration of|length of"))
    require(not givens.asks_for(r"time signature|meter|metre|note|single note|rest|note value"))
    meter = givens.maybe("meter")
    unit = givens.take(
        "value", after=r" (?:gets|is|as|=|equals|receives|has|is worth|lasts) (?:the|1|a) (?:beat|count)| beats?\b"
    )
    givens.drop("number", 1)
    require(values := given_values(givens))
    beat = unit.length if unit else meter.beat if meter else Fraction(1)
    whole_bar = meter and values == [Value(Fraction(4), rest=True)] and meter.length < 4
    count = (meter.length if whole_bar else total_length(values)) / beat
    where = f"In {meter}" if meter else f"With {article(name_as_asked(givens, beat))} as the beat"
    text = (
        f"{where}, {_phrase(givens, values)} last{'s' * (total_length(values) == values[0].length)} "
        f"{mixed_number(count)} beat{'s' * (count > 1)}"
    )
    others = [value_name(total_length(values))] * bool(written_value(total_length(values)))
    if meter and meter.is_compound and not unit:
        small = total_length(values) * meter.unit / 4
        text += f" of {article(value_name(beat))}, which is {so_many(givens, Fraction(4, meter.unit), small)}"
        others.append(mixed_number(small))
    return _count_fact(f"{text}.", count, *others)


@calculation("What is a crotchet called in American terms?")
def other_name(givens: Givens) -> Fact:
    require(givens.has("british", "american", "enharmonic") or givens.says(r"called|name|term"))
    value = givens.one("value")
    require(value.times == 1 and not givens.has("count"))
    american, british = (value_name(value.length, british=side, rest=value.rest) for side in (False, True))
    text = f"{article(british)} in British terms is {article(american)} in American terms."
    return fact(text, american if givens.says(BRITISH) else british)


@calculation("How many flags has a demisemiquaver?")
def flags_of_value(givens: Givens) -> Fact:
    givens.need("flags")
    givens.has("stem")
    if (value := givens.maybe("value")) is None:
        require((flags := givens.one("number")) in range(1, 6))
        length = Fraction(1, 2 ** int(flags))
    else:
        length = (written_value(value.length) or (value.length,))[0]
        flags = length.denominator.bit_length() - 1
    text = f"{article(name_as_asked(givens, length))} has {flags or 'no'} flag{'s' * (flags != 1)}."
    return fact(text, flags if value else value_name(length))


@calculation("Which is longer, a dotted quaver or a crotchet?")
def longer_value(givens: Givens) -> Fact:
    longer, shorter = givens.has("largest"), givens.has("smallest")
    given = givens.every("value")
    values = sorted(given, key=lambda value: value.length * value.times, reverse=longer)
    require(longer != shorter and len(values) > 1)
    if len(given) == 2 and givens.says("longer than|shorter than") and not givens.says("how|which|what"):
        lengths = [total_length([value]) for value in given]
        text = listed(f"{_phrase(givens, [v])} lasts {so_many(givens, Fraction(1), total_length([v]))}" for v in given)
        return fact(f"{text}.", lengths[0] != lengths[1] and given == values)
    if total_length(values[:1]) == total_length(values[1:2]):
        return fact("They last the same time.", "the same")
    name = _phrase(givens, values[:1])
    return fact(f"The {'longer' if longer else 'shorter'} is {name}.", name)


@calculation("Which single note equals a crotchet tied to a quaver?", "Which note lasts three beats in 4/4?")
def value_of_length(givens: Givens) -> Fact:
    require(not givens.asks_for("time signature|meter|metre") and not givens.has("count"))
    meter, values = givens.maybe("meter"), given_values(givens)
    scale = Fraction(1, 2) if givens.has("half") else 2 if givens.has("twice") else 1
    givens.has("double")
    if values:
        require(givens.has("equal", "value", "half", "twice") or givens.says(r".*\+|dot add"))
        require(len(values) > 1 or values[0].times != 1 or scale != 1 or givens.says(r"dot|worth|value"))
        givens.drop("number", 1), givens.has("beat")
        length, whole = total_length(values), _phrase(givens, values)
        if givens.says(r"dot (?:add|after|on)"):
            scale = Fraction(1, 2)
    elif givens.has("beat"):
        beats = givens.one("number")
        require(
            not (meter and (beats == 1 or givens.says(r"(?:the|a) beat\b"))) and givens.has("note", "rest", "value")
        )
        length, whole = beats * (meter.beat if meter else 1), f"{mixed_number(beats)} beats of {meter or '4/4'}"
    else:
        require(meter and givens.has("bar") and givens.says(r"fills?|whole|entire|full|complete"))
        givens.has("missing"), givens.drop("number", 1)
        if givens.has("rest"):
            return fact("A whole rest (semibreve rest) fills a silent bar in any meter.", "whole rest")
        length, whole = meter.length, f"a bar of {meter}"
    length *= scale
    require(length)
    lead = "" if scale == 1 else "twice " if scale == 2 else "half of "
    rest = givens.says(r"(?:what|which)(?: \w+)? rest")
    name = article(name_as_asked(givens, length, rest=rest)) if written_value(length) else value_name(length)
    return fact(f"{lead}{whole} equals {name}.", value_name(length, rest=rest), mixed_number(length))
