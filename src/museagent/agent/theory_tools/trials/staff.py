"""Trials with places on the staff."""

import re

from museagent.agent.theory_tools.calculator.givens import require
from museagent.agent.theory_tools.trials.quiz import Pick, Quiz, trial
from museagent.theory.clefs import CLEFS, ledger_lines, pitch_at, position_name, position_of
from museagent.theory.intervals import number_name
from museagent.theory.tones import Tone


@trial
def read_in_other_clef(quiz: Quiz) -> Pick:
    require(len(clefs := list(dict.fromkeys(quiz.every("clef")))) == 2 and len(notes := quiz.every("note")) < 2)
    require(not quiz.says("same pitch|rewrit\\w+|transpos\\w+|middle C"))
    if quiz.every("position"):
        position = quiz.one("position")
    else:
        require(notes and quiz.says(r"same (?:line|space|place|position|spot)|mis\w+|as if|instead"))
        position = position_of(CLEFS[clefs[0]], notes[0].tone.at(notes[0].octave or 4))
    pitches = [pitch_at(CLEFS[clef], position) for clef in clefs]
    require(notes)
    require(len(others := [pitch for pitch in pitches if pitch.step != notes[0].tone.step]) == 1)
    passes = [root == Tone.of(others[0]) for root in quiz.roots()]
    return quiz.pick(passes, "in the other clef that place is {}.")


@trial
def clef_that_fits(quiz: Quiz) -> Pick:
    quiz.need("clef")
    names = [re.sub(r"^the |[- ]clef$", "", option.lower()) for option in quiz.options]
    require(set(names) <= CLEFS.keys())
    note = quiz.one("note")
    if not quiz.every("position"):
        require(note.octave is not None)
        places = [position_of(CLEFS[name], note.tone.at(note.octave)) for name in names]
        return quiz.extreme([ledger_lines(place) for place in places] if quiz.says("le[d]?ger") else places)
    pitches = [pitch_at(CLEFS[name], position := quiz.one("position")) for name in names]
    passes = [pitch.step == note.tone.step and note.octave in (None, pitch.octave) for pitch in pitches]
    return quiz.pick(passes, f"{note} is on the {position_name(position)} in that clef: {{}}.")


@trial
def line_or_space(quiz: Quiz) -> Pick:
    place = quiz.need(r"(?:on|in|needs?|requires?) a (line|space|le[d]?ger)")[1]
    clef, notes = quiz.one("clef"), quiz.singles("note")
    require(not quiz.every("position", "note") and all(note.octave is not None for note in notes))
    places = [position_of(CLEFS[clef], note.tone.at(note.octave)) for note in notes]
    passes = [ledger_lines(each) if "ger" in place else each % 2 == (place == "space") for each in places]
    return quiz.pick(passes, f"in the {clef} clef, that is so only of {{}}.", denied=quiz.denies)


@trial
def interval_on_staff(quiz: Quiz) -> Pick:
    require(not quiz.every("note", "clef") and quiz.says("interval|apart|distance|far"))
    if len(places := quiz.every("position")) == 2:
        number = abs(places[0] - places[1]) + 1
    elif quiz.says(r"line\b.*\bspace|space\b.*\bline"):
        quiz.need("next|adjacent|(?:just|directly|immediately) (?:above|below)")
        number = 2
    else:
        quiz.need(r"(?:adjacent|neighbou?ring|consecutive|next) (?:staff )?(?:line|space)s?")
        number = 3
    passes = [bool(re.fullmatch(f"(?:an? )?{number_name(number)}", option.lower())) for option in quiz.options]
    return quiz.pick(passes, "counting lines and spaces, that is {}.")
