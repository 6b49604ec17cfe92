"""Trials with note values and time signatures."""

import re
from collections.abc import Sequence
from fractions import Fraction

from museagent.agent.theory_tools.calculator.givens import require
from museagent.agent.theory_tools.calculator.mentioned import Value
from museagent.agent.theory_tools.trials.quiz import Pick, Quiz, trial
from museagent.theory.values import mixed_number, written_value

_LONGER = r"doubl(?:ed|ing|e(?![- ](?:dot|whole)))|twice|augment\w+"
_SHORTER = r"halv\w+|half (?:the|as|their|its|of)|by half|diminution|diminished"
_GROUPS = r"\d(?: ?\+ ?\d)+"


def _lengths(quiz: Quiz) -> list[Fraction]:
    return [value.length * value.times for value in quiz.every("value")]


def _lasting(quiz: Quiz, length: Fraction, text: str) -> Pick:
    """The option that lasts so long, whether in values, or in a number of beats or of the value asked for."""
    require(length > 0)
    if quiz.offers("value"):
        return quiz.pick([sum(v.length * v.times for v in each) == length for each in quiz.lists("value")], text)
    if units := [m for m in quiz.named("value") if quiz.before(m, "how many (?:more )?")]:
        return quiz.count(length / units[0].value.length, text)
    quiz.need("beats")
    return quiz.count(length / quiz.one("meter").beat, text)


def _factor(quiz: Quiz) -> Fraction:
    require(quiz.says(_LONGER) != quiz.says(_SHORTER))
    return Fraction(2) if quiz.says(_LONGER) else Fraction(1, 2)


@trial
def rest_of_bar(quiz: Quiz) -> Pick:
    quiz.need(r"silen\w+|rests|left|remain\w*|missing|still|complet\w+|finish\w*|(?:last|final) (?:bar|measure)")
    meter = quiz.one("meter")
    given = [m.value for m in quiz.named("value") if not quiz.before(m, "how many (?:more )?")]
    require(given and not quiz.says(r"triplets?|\d (?:bars|measures)"))
    left = meter.length - sum(value.length * value.times for value in given)
    return _lasting(quiz, left, f"that leaves {{}} to fill a bar of {meter}.")


@trial
def next_beat(quiz: Quiz) -> Pick:
    quiz.need(r"(?:which|what) beat\b.*\b(?:next|following) note")
    require(_lengths(quiz))
    start = quiz.find(r"on beat (\d)|on the (\d)\w\w beat")
    beat = (int(start[1] or start[2]) if start else 1) + sum(_lengths(quiz)) / quiz.one("meter").beat
    return quiz.count(beat, f"the next note falls on beat {mixed_number(beat)}.")


@trial
def worth_of_dot(quiz: Quiz) -> Pick:
    dot = quiz.need(r"(?:the|a|its) (?:(\d)\w\w )?dot")
    require(quiz.says("adds?") or (dot[1] and quiz.says("worth|value|long")))
    require(
        not quiz.says("total|altogether|becomes?|result\\w*") and (written := written_value(quiz.one("value").length))
    )
    assert written
    return _lasting(quiz, written[0] / 2 ** int(dot[1] or 1), "each dot adds half of what comes before it: {}.")


@trial
def value_taken_away(quiz: Quiz) -> Pick:
    quiz.need(r"minus|subtract\w*|take\w*\b.*\b(?:from|away|off)|difference|how much (?:longer|shorter)")
    require(len(lengths := _lengths(quiz)) == 2 and not quiz.every("meter"))
    return _lasting(quiz, abs(lengths[0] - lengths[1]), "the difference is {}.")


@trial
def grouping(quiz: Quiz) -> Pick:
    unit = next(iter(quiz.every("value")), None)
    if found := quiz.find(_GROUPS):
        length = sum(map(int, re.findall(r"\d", found[0]))) * (unit.length if unit else Fraction(1, 2))
        return quiz.pick(
            [meter.length == length for meter in quiz.singles("meter")], f"{found[0]} fills a bar of {{}}."
        )
    require(all(re.fullmatch(_GROUPS, option) for option in quiz.options))
    meter = quiz.one("meter")
    total = meter.length / unit.length if unit else meter.beats
    passes = [sum(map(int, option.split("+"))) == total for option in quiz.options]
    return quiz.pick(passes, f"{{}} does {'not ' * quiz.denies}fill a bar of {meter}.", denied=quiz.denies)


@trial
def meters_compared(quiz: Quiz) -> Pick:
    meters = quiz.singles("meter")
    if not quiz.every("meter"):
        quiz.need(r"(?:long|short)est (?:bar|measure)s?|(?:bar|measure)s? (?:is|are) (?:the )?(?:long|short)est")
        return quiz.extreme([meter.length for meter in meters])
    given = quiz.one("meter")
    if quiz.says(r"as many (?!beats)\w+|as long|same (?:\w+ )?(?:length|duration|number of (?!beats)\w+)"):
        return quiz.pick(
            [m.length == given.length and m != given for m in meters], f"{{}} has bars as long as {given}."
        )
    quiz.need("values?|lengths?|notes?|durations?")
    unit = given.unit / _factor(quiz)
    return quiz.pick([(m.beats, m.unit) == (given.beats, unit) for m in meters], f"{given} becomes {{}}.")


@trial
def top_number(quiz: Quiz) -> Pick:
    quiz.need("(?:top|upper) (?:number|figure|numeral)|numerator")
    classes, beats = set(quiz.every("class")), {"duple": 2, "triple": 3, "quadruple": 4}
    require(len(classes) == 2 and len(counted := classes & beats.keys()) == 1)
    top = beats[counted.pop()] * (3 if "compound" in classes else 1)
    return quiz.count(top, f"the top number is {top}.")


@trial
def tempo_in_other_value(quiz: Quiz) -> Pick:
    quiz.need(r"tempo|metronome|marking|speed")
    require(len(values := quiz.every("value")) == 2 and not quiz.says("seconds?|2nds?|bars?|measures?|new|becomes"))
    require((rate := quiz.one("number")) > 19)
    return quiz.count(rate * values[0].length / values[1].length, "the same speed in the other value is {}.")


@trial
def rhythm_changed(quiz: Quiz) -> Pick:
    def spread(values: Sequence[Value]) -> list[Fraction]:
        return [value.length for value in values for _ in range(min(int(value.times), 32))]

    rhythm, offered = spread(quiz.every("value")), [spread(each) for each in quiz.lists("value")]
    require(rhythm and not quiz.every("meter"))
    if quiz.says("retrograde|backwards?|reversed?"):
        return quiz.pick([each == rhythm[::-1] for each in offered], "backwards, that is {}.")
    factor = _factor(quiz)
    return quiz.pick([each == [length * factor for length in rhythm] for each in offered], "that gives {}.")


@trial
def multiple_of_length(quiz: Quiz) -> Pick:
    found = quiz.need(r"(twice|half|(\d+) times|(?:a|1) (quarter|3rd)) (?:as long as|the (?:length|value|duration) of)")
    factor = {"twice": Fraction(2), "half": Fraction(1, 2), "quarter": Fraction(1, 4), "3rd": Fraction(1, 3)}.get(
        (found[3] or found[1]).lower()
    ) or Fraction(found[2])
    if quiz.offers("meter"):
        length = quiz.one("meter").length * factor
        return quiz.pick([meter.length == length for meter in quiz.singles("meter")], "that is a bar of {}.")
    require(len(values := [m.value for m in quiz.named("value") if m.start >= found.end()]) == 1)
    return _lasting(quiz, values[0].length * values[0].times * factor, "that is {}.")


@trial
def rhythm_against_bar(quiz: Quiz) -> Pick:
    found = quiz.need(r"too (long|short|many|few)|over(?:fill|flow)s?|falls? short")
    room, way = quiz.one("meter").length, -1 if re.search("short|few", found[0]) else 1
    lengths = [sum(value.length * value.times for value in each) for each in quiz.lists("value")]
    return quiz.pick([(length - room) * way > 0 for length in lengths], "only {} misses the bar's length that way.")


@trial
def beats_of_meters(quiz: Quiz) -> Pick:
    quiz.need("beats")
    beats = [meter.length / meter.beat for meter in quiz.singles("meter")]
    if quiz.says("odd 1 out|the others"):
        return quiz.pick([beats.count(each) == 1 for each in beats], "{} alone has another number of beats.")
    quiz.need("most|fewest")
    return quiz.extreme(beats)


@trial
def tempo_scaled(quiz: Quiz) -> Pick:
    quiz.need("tempo|metronome|bpm")
    require(
        (rate := quiz.one("number")) > 19 and len(set(quiz.every("value"))) < 2 and not quiz.says("how (?:long|many)")
    )
    return quiz.count(rate * (2 if quiz.says("doppio") else _factor(quiz)), "the new tempo is {}.")
