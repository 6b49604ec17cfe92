"""Trials with the notes of chords: which they hold, share or change, and which key has them."""

import re

from museagent.agent.theory_tools.calculator.givens import Unfit, key_of, require
from museagent.agent.theory_tools.calculator.mentioned import Named
from museagent.agent.theory_tools.trials.quiz import Pick, Quiz, trial
from museagent.agent.theory_tools.trials.scales import SHARED, scale_of
from museagent.theory.chords import QUALITIES, ChordName
from museagent.theory.keys import Tonality
from museagent.theory.numerals import ROMANS, chord_of, diatonic_chord
from museagent.theory.tones import Tone, spell

_CADENCES = {"plagal": (4, 1), "perfect": (5, 1), "authentic": (5, 1), "deceptive": (5, 6), "interrupted": (5, 6)}


def _chord(named: Named) -> ChordName:
    require(named.kind in QUALITIES)
    return ChordName(named.tone, named.kind)


def _offered(quiz: Quiz) -> list[ChordName]:
    return [_chord(each) for each in quiz.singles("named")]


def _given(quiz: Quiz) -> list[ChordName]:
    """By name, or by degree or numeral in one key."""
    if not (places := quiz.named("degree", "numeral")):
        return [_chord(each) for each in quiz.every("named")]
    key = key_of(scale_of(quiz.one("named"))) if quiz.every("named") else Tonality(Tone(0))
    require(quiz.every("named") or (quiz.says("how many") and not quiz.says("minor")))
    require(all(m.kind == "numeral" or m.value[0] < 8 for m in places))
    try:
        return [chord_of(m.value, key) if m.kind == "numeral" else diatonic_chord(key, m.value[0]) for m in places]
    except ValueError:
        raise Unfit from None


@trial
def notes_shared(quiz: Quiz) -> Pick:
    quiz.need(SHARED)
    require((quiz.says("chords?|triads?") or quiz.every("numeral")) and not quiz.says("scales?|pivot|keys"))
    chords = _given(quiz)
    if len(chords) == 1:
        found = quiz.need(r"(no|\d) (?:common )?(?:note|tone|pitch)e?s?")
        number = int(found[1]) if found[1].isdigit() else 0
        passes = [len({*each.tones} & {*chords[0].tones}) == number for each in _offered(quiz)]
        return quiz.pick(passes, f"{{}} shares {found[0]} with {chords[0]}.")
    require(len(chords) == 2 and quiz.says("notes?|tones?|pitch(?:es)?"))
    common = [tone for tone in chords[0].tones if tone in chords[1].tones]
    text = f"{chords[0]} and {chords[1]} share {spell(common) or 'no note'}."
    if quiz.says("how many"):
        return quiz.count(len(common), text)
    lines = quiz.lines()
    if quiz.says(r"not (?:\w+ ){0,2}(?:common|shared?)"):
        return quiz.pick([bool(set(line) - set(common)) for line in lines], text)
    return quiz.pick([set(line) == set(common) or (len(line) == 1 and line[0] in common) for line in lines], text)


@trial
def chord_altered(quiz: Quiz) -> Pick:
    chord = _chord(quiz.one("named"))
    if quiz.says("picardy|picardie"):
        return quiz.pick([each == ChordName(chord.root, "major") for each in _offered(quiz)], "it ends on {}.")
    verb = quiz.need(r"(rais|sharpen)\w*|(lower|flatten)\w*|remov\w+|omit\w*|without|take\b.*\baway")
    require(quiz.says("chord|triad") and len(members := re.findall(r"\b(?:root|[357](?:rd|th))\b", quiz.text)) == 1)
    require((place := 0 if members[0] == "root" else int(members[0][0]) // 2) < len(chord.tones))
    tones = list(chord.tones)
    tones[place : place + 1] = [Tone(tones[place].fifths + (7 if verb[1] else -7))] if verb[1] or verb[2] else []
    return quiz.pick([set(each.tones) == set(tones) for each in _offered(quiz)], f"that gives {spell(tones)}: {{}}.")


@trial
def chord_before_the_last(quiz: Quiz) -> Pick:
    quiz.need("penultimate|but 1|(?:next|2nd)[- ](?:to[- ])?last|before the (?:last|final)")
    require((cadence := quiz.one("cadence").split()[-1]) in _CADENCES)
    chord = diatonic_chord(key_of(scale_of(quiz.one("named"))), _CADENCES[cadence][0])
    return quiz.pick([each == chord for each in _offered(quiz)], f"the cadence starts from {chord}.")


@trial
def chord_that_holds(quiz: Quiz) -> Pick:
    quiz.need(r"which (?:\w+ ){0,4}(?:chord|triad)s?")
    offered = _offered(quiz)
    require(not quiz.every("degree", "numeral", "ordinal", "interval", "cadence"))
    if notes := {note.tone for note in quiz.every("note")}:
        require(not quiz.every("named") and quiz.says("contains?|includes?|has|have|lacks?"))
        passes = [notes <= set(each.tones) for each in offered]
        return quiz.pick(passes, f"only {{}} {'lacks' if quiz.denies else 'has'} {spell(notes)}.", denied=quiz.denies)
    quiz.need("belongs?|diatonic|foreign|occurs?|found|is (?:not )?in")
    named = quiz.one("named")
    scales = [set(scale_of(named, minor=form).tones) for form in ("natural minor", "harmonic minor")]
    passes = [any(set(each.tones) <= scale for scale in scales) for each in offered]
    return quiz.pick(passes, f"only {{}} is {'not ' * quiz.denies}in the key.", denied=quiz.denies)


@trial
def part_of_chord(quiz: Quiz) -> Pick:
    found = quiz.need(r"(?:(upper|top|highest)|lower|bottom|lowest) 3 (?:notes|tones)")
    tones = _chord(quiz.one("named")).tones
    part = tones[-3:] if found[1] else tones[:3]
    return quiz.pick([each.tones == part for each in _offered(quiz)], f"{spell(part)} is {{}}.")


@trial
def numeral_that_holds(quiz: Quiz) -> Pick:
    """In a major key."""
    quiz.need("contains?|includes?|harmoni[sz]es?")
    require((degrees := {number for number, _ in quiz.every("degree")}) and not quiz.says("minor"))
    numerals = [each.rstrip("o").upper() for each in quiz.singles("numeral")]
    require(set(numerals) <= set(ROMANS))
    passes = [degrees <= {(ROMANS.index(each) + step) % 7 + 1 for step in (0, 2, 4)} for each in numerals]
    return quiz.pick(passes, "of these triads, that is so only of {}.", denied=quiz.denies)


@trial
def slash_chord_meant(quiz: Quiz) -> Pick:
    require((named := quiz.one("named")).bass and not quiz.every("note"))
    offered = [[each.tone for each in option] for option in quiz.lists("named", "note")]
    passes = [
        tones == [named.tone, named.bass] and bool(re.search("bass|bottom|lowest|over", option))
        for tones, option in zip(offered, quiz.options, strict=True)
    ]
    return quiz.pick(passes, "the letter after the slash is the bass note: {}.")
