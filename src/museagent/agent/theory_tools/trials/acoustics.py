"""Trials with frequencies: beating, harmonics and octaves."""

import re
from math import log2

from museagent.agent.theory_tools.calculator.givens import article, require
from museagent.agent.theory_tools.trials.quiz import Pick, Quiz, trial
from museagent.theory.intervals import Interval


def _hertz(quiz: Quiz) -> list[float]:
    quiz.need("hz|hertz")
    return [float(number) for number in quiz.every("number") if number > 19]


@trial
def beating(quiz: Quiz) -> Pick:
    quiz.need("beat(?:s|ing)?")
    require(len(hertz := _hertz(quiz)) == 2)
    rate = abs(hertz[0] - hertz[1])
    return quiz.count(rate, f"two tones beat at the difference of their frequencies: {rate:g} times a second.")


@trial
def harmonics(quiz: Quiz) -> Pick:
    quiz.need("harmonics?(?! minor| interval| major)|partials?|overtones?")
    overtones = quiz.says(r"\d\w\w overtones?")
    numbers = [number + overtones for number in quiz.every("ordinal")]
    require(numbers and not quiz.says(r"touch\w*|nodes?"))
    if quiz.says("hz|hertz"):
        require(len(hertz := _hertz(quiz)) == len(numbers) == 1)
        return quiz.count(hertz[0] * numbers[0], f"harmonic {numbers[0]} is {numbers[0]} times the fundamental: {{}}.")
    require(len(numbers) < 3 and all(numbers))
    low, high = sorted([*numbers, 1][:2])
    interval = Interval.of_semitones(round(12 * log2(high / low)))
    if quiz.offers("note"):
        tone = quiz.one("note").tone + interval
        return quiz.pick([root == tone for root in quiz.roots()], f"harmonic {high} is {tone}.")
    require(not any(re.search(r" (?:and|plus) ", option) for option in quiz.options))
    passes = [each == interval for each in quiz.intervals()]
    return quiz.pick(passes, f"harmonics {low} and {high} are {article(interval)} apart.")


@trial
def frequency_moved(quiz: Quiz) -> Pick:
    require(len(hertz := _hertz(quiz)) == 1 and (interval := quiz.one("interval")).steps % 7 == 0)
    octaves = interval.steps // 7 * (-1 if quiz.says("below|down|lower(?:ed)?|drop\\w*") else 1)
    require(abs(octaves) < 10)
    return quiz.count(hertz[0] * 2.0**octaves, "each octave doubles the frequency, which gives {}.")
