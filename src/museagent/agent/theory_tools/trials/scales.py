"""Trials with the notes of scales: what a scale has or lacks, and how two differ."""

import re
from collections.abc import Callable
from itertools import pairwise

from museagent.agent.theory_tools.calculator.givens import Unfit, require
from museagent.agent.theory_tools.calculator.mentioned import Named
from museagent.agent.theory_tools.trials.quiz import Pick, Quiz, trial
from museagent.theory.intervals import Interval
from museagent.theory.scales import SCALES, Scale, step_pattern
from museagent.theory.tones import BLACK_KEYS, Tone, spell

SHARED = r"shares?|shared|common|both"


def scale_of(named: Named, *, minor: str = "natural minor") -> Scale:
    kind = getattr(named, "kind", "major")
    require(kind == "minor" or kind in SCALES)
    return Scale(named.tone, minor if kind == "minor" else kind)


def _offered(quiz: Quiz) -> list[Scale]:
    """Options that name no tonic are built on C."""
    if quiz.offers("named"):
        form = quiz.find("(?:harmonic|melodic) minor")
        return [scale_of(each, minor=form[0].lower() if form else "natural minor") for each in quiz.singles("named")]
    return [scale_of(Named(Tone(0), kind)) for kind in quiz.singles("kind")]


def _given(quiz: Quiz) -> list[Scale]:
    require(not quiz.says("chords?|triads?"))
    return [scale_of(each) for each in dict.fromkeys(quiz.every("named"))]


def _classes(scale: Scale) -> set[int]:
    return {tone.pitch_class for tone in scale.tones}


def _property(quiz: Quiz) -> Callable[[Scale], bool]:
    if quiz.says("no black"):
        return lambda scale: bool(_classes(scale) & BLACK_KEYS)  # the "no" is taken as a denial
    if found := quiz.find(r"(\d) black (?:key|note)s?"):
        number = int(found[1])
        return lambda scale: len(_classes(scale) & BLACK_KEYS) == number
    if found := quiz.find("double[- ](sharp|flat)s?"):
        alter = 2 if found[1] == "sharp" else -2
        return lambda scale: any(tone.alter == alter for tone in scale.tones)
    if quiz.says("both (?:a )?(?:flat|sharp)s? and"):
        return lambda scale: {-1, 1} <= {tone.alter for tone in scale.tones}
    if quiz.says("(?:all|every) (?:\\w+ ){0,2}black"):
        return lambda scale: _classes(scale) >= BLACK_KEYS
    if notes := {note.tone for note in quiz.every("note")}:
        require(quiz.offers("named") and not quiz.every("degree", "ordinal") and not quiz.says("signature|start\\w*"))
        return lambda scale: notes <= set(scale.tones)
    if quiz.says("leading[- ](?:note|tone)"):
        return lambda scale: step_pattern(scale.kind)[-1] == 1
    if Interval(1, 3) in quiz.every("interval"):
        return lambda scale: any(a.up_to(b) == Interval(1, 3) for a, b in pairwise(scale.run()))
    raise Unfit


@trial
def scale_that_has(quiz: Quiz) -> Pick:
    quiz.need("scales?|modes?")
    require(not quiz.every("named") and not quiz.says("chords?|triads?|relative|parallel"))
    scales = _offered(quiz)
    if quiz.says("(?:most|fewest) (?:different )?(?:notes|pitches)"):
        return quiz.extreme([len(scale.tones) for scale in scales])
    if quiz.says("(?:most|fewest) black"):
        return quiz.extreme([len(_classes(scale) & BLACK_KEYS) for scale in scales])
    return quiz.pick(list(map(_property(quiz), scales)), "of these, that is so only of {}.", denied=quiz.denies)


@trial
def same_notes(quiz: Quiz) -> Pick:
    quiz.need("same (?:\\w+ )?(?:notes|pitches)")
    require(len(given := _given(quiz)) == 1 and quiz.offers("named"))
    passes = [_classes(each) == _classes(given[0]) and each != given[0] for each in _offered(quiz)]
    return quiz.pick(passes, f"{{}} has {'not ' * quiz.denies}the notes of {given[0]}.", denied=quiz.denies)


@trial
def tetrachords(quiz: Quiz) -> Pick:
    halves = re.findall(r"(?i)\b(?:(upper|top|last|2nd)|lower|bottom|1st) (?:4|tetrachord|half)\b", quiz.text)
    require(len(given := _given(quiz)) == 1 and halves)

    def half(scale: Scale, upper: str) -> list[Tone]:
        return list(scale.run()[4:] if upper else scale.run()[:4])

    if len(halves) == 1:
        return quiz.pick([line == half(given[0], halves[0]) for line in quiz.lines()], "those notes are {}.")
    own, other = halves[:2] if quiz.named("named")[0].start < quiz.text.lower().rfind("which") else halves[1::-1]
    passes = [half(scale, other) == half(given[0], own) for scale in _offered(quiz)]
    return quiz.pick(passes, f"{given[0]} shares {spell(half(given[0], own))} with {{}}.")


@trial
def two_scales(quiz: Quiz) -> Pick:
    require(len(given := _given(quiz)) == 2)
    first, second = given
    own = [tone for tone in first.tones if tone not in second.tones]
    if quiz.says("how many (?:\\w+ )?(?:notes|pitches)") and quiz.says(SHARED):
        quiz.need("scales?|keys")
        shared = len(first.tones) - len(own)
        return quiz.count(shared, f"{first} and {second} share {shared} notes.")
    quiz.need("but not|lacks|missing from|absent from|left out of|that\\b.*\\b(?:does not|doesn't|is not)")
    passes = [note.tone in own for note in quiz.singles("note")]
    return quiz.pick(passes, f"{first} has {spell(own)}, which {second} lacks.")


@trial
def degree_that_differs(quiz: Quiz) -> Pick:
    quiz.need(r"differ\w*|separat\w+|distinguish\w*")
    kinds = [*dict.fromkeys([*quiz.every("kind"), *(each.kind for each in quiz.every("named"))])]
    require(len(kinds) == 2 and not quiz.says("descending|chords?|triads?|relative"))
    first, second = (scale_of(Named(Tone(0), kind)).tones for kind in kinds)
    require(len(first) == len(second) == 7)
    degrees = [n for n, (a, b) in enumerate(zip(first, second, strict=True), 1) if a != b]
    offered = [[each if isinstance(each, int) else each[0] for each in o] for o in quiz.lists("ordinal", "degree")]
    return quiz.pick([each == degrees for each in offered], f"{kinds[0]} and {kinds[1]} differ in {{}}.")


@trial
def within_scale(quiz: Quiz) -> Pick:
    quiz.need("outside|foreign|absent|is not in|(?:uses?|using) only|only uses|(?:stays?|keeps?) (?:within|to)")
    require(len(given := _given(quiz)) == 1 and not quiz.every("note"))
    passes = [{tone.pitch_class for tone in line} <= _classes(given[0]) for line in quiz.lines()]
    return quiz.pick(passes, f"{given[0]} is {spell(given[0].tones)}.", denied=quiz.denies)
