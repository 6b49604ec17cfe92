"""Trials with intervals that are stacked, altered or reduced."""

from fractions import Fraction

from museagent.agent.theory_tools.calculator.givens import article, require
from museagent.agent.theory_tools.trials.quiz import Pick, Quiz, trial
from museagent.theory.intervals import Interval
from museagent.theory.tones import BLACK_KEYS

_WIDER = r"widen\w*|enlarg\w+|expand\w*|stretch\w*|wider|larger|bigger"
_NARROWER = r"narrow\w*|shrink\w*|contract\w*|smaller"
_RAISED, _LOWERED = r"rais\w+|sharpen\w*|sharped", r"lower(?:ed|ing|s)|lower (?:the|its|both)|flatten\w*|flatted"


def _is(quiz: Quiz, interval: Interval, text: str) -> Pick:
    if quiz.says("how many (?:semitones|half[- ]steps)"):
        return quiz.count(interval.semitones, f"that is {interval.semitones} semitones.")
    return quiz.pick([each == interval for each in quiz.intervals()], text)


@trial
def stacked(quiz: Quiz) -> Pick:
    """Several intervals end to end, perhaps from a note."""
    total, count, down = Interval(0, 0), 0, False
    for mention in quiz.named("interval", "tritone"):
        times = quiz.before(mention, r"(\d|pair of|double|triple) (?:stacked |successive |consecutive )?")
        twice = quiz.after(mention, r" (?:\w+ )?(?:above|on|on top of|upon|over|to) (?:another|itself)| twice")
        if way := quiz.before(mention, r"(up|down|ris\w+|fall\w*|drop\w*) (?:by )?(?:\w+ )?"):
            down = way[1][0].lower() in "df"
        elif way := quiz.after(mention, r" (up|above|higher|down|below|lower)\b"):
            down = way[1] in ("down", "below", "lower")
        for _ in range(
            2 if twice else 1 if not times else int(times[1]) if times[1].isdigit() else 2 + (times[1] == "triple")
        ):
            total, count = total + (-mention.value if down else mention.value), count + 1
    if quiz.says("double octave"):
        return _is(quiz, Interval(14, 24), "a double octave is {}.")
    require(count > 1 and not quiz.says("chord|triad|inver\\w+|parallel|consecutive|differ\\w*|than"))
    if quiz.every("note"):
        tone = quiz.one("note").tone + total
        return quiz.pick([root == tone for root in quiz.roots()], f"that leads to {tone}.")
    require(len(quiz.named("interval", "tritone")) == 1)
    return _is(quiz, total, "together they span {}.")


@trial
def times_it_fits(quiz: Quiz) -> Pick:
    quiz.need("how many")
    units = [m for m in quiz.named("interval", "tritone") if quiz.before(m, r"how many (?:\w+ )?")]
    require(len(units) == 1 and units[0].value.semitones and quiz.says("(?:an|the|1) octave"))
    return quiz.count(Fraction(12, units[0].value.semitones), "an octave of twelve semitones holds {}.")


@trial
def altered(quiz: Quiz) -> Pick:
    interval = quiz.one("interval")
    require(not quiz.every("note", "named") and not quiz.says(r"inver\w+|octave (?:higher|lower)|by an octave"))
    size = int(quiz.one("size")) if quiz.every("size") else 1
    way = quiz.says(_RAISED) - quiz.says(_LOWERED) or quiz.says("up") - quiz.says("down")
    if way and quiz.says("both (?:of )?(?:its |the )?(?:notes|pitches)(?! names)"):
        return _is(quiz, interval, "moving both notes alike leaves {}.")
    if way:
        top, bottom = (quiz.says(f"(?:{end}) (?:note|pitch)") for end in ("upper|top|higher", "lower|bottom"))
        require(top != bottom)
        way *= 1 if top else -1
    else:
        require(way := quiz.says(_WIDER) - quiz.says(_NARROWER))
        require(quiz.every("size"))
    result, offered = Interval(interval.steps, interval.semitones + way * size), quiz.intervals()
    if result in offered:
        return _is(quiz, result, "with the same letters, that gives {}.")
    return quiz.pick([each.semitones == result.semitones for each in offered], "that gives {}.")


@trial
def reduced(quiz: Quiz) -> Pick:
    quiz.need(r"reduc\w+|simple|remov\w+|tak\w+|minus|subtract\w*|within")
    require(len(wide := [each for each in quiz.every("interval") if each.is_compound]) == 1)
    require(all(each.steps == 7 for each in quiz.every("interval") if each not in wide) and not quiz.says(r"inver\w+"))
    return _is(quiz, wide[0].simple, f"{article(wide[0])} is an octave and {article(wide[0].simple)}.")


@trial
def octave_added(quiz: Quiz) -> Pick:
    simple = quiz.one("interval")
    require(quiz.one("octaves") < 5 and not quiz.every("note"))
    octaves = quiz.one("octaves")
    return _is(quiz, simple + Interval(7 * octaves, 12 * octaves), "together they span {}.")


@trial
def odd_interval_out(quiz: Quiz) -> Pick:
    require(not quiz.every("interval", "note", "named", "kind"))
    if quiz.says(r"exists?|impossible|real|valid"):
        impossible = quiz.singles("interval", "tritone", "impossible")
        require(quiz.denies or quiz.says("impossible"))
        return quiz.pick([isinstance(each, str) for each in impossible], "there is no {}.")
    quiz.need("the others|the rest|odd 1 out")
    sizes = [each.semitones for each in quiz.intervals()]
    return quiz.pick([sizes.count(size) == 1 for size in sizes], "the others are of one size, unlike {}.")


@trial
def keys_between(quiz: Quiz) -> Pick:
    require(len(notes := quiz.every("note")) == 2 and quiz.says("between"))
    low, high = (note.tone.at(note.octave or 4).midi for note in notes)
    high += 12 * (high <= low and notes[1].octave is None)
    if quiz.says("half-?way|midway"):
        return quiz.pick([(low + high) / 2 % 12 == root.pitch_class for root in quiz.roots()], "halfway lies {}.")
    black = quiz.need("how many (white|black) (?:keys|notes)")[1] == "black"
    ends = quiz.says("inclu\\w+|counting both")
    number = sum((key % 12 in BLACK_KEYS) == black for key in range(low + 1 - ends, high + ends))
    return quiz.count(number, f"there are {number}, {'with' if ends else 'without'} the two ends.")
