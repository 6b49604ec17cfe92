"""Trials with key signatures, and with the key that an accidental points to."""

from museagent.agent.theory_tools.calculator.givens import key_of, require
from museagent.agent.theory_tools.trials.quiz import Pick, Quiz, trial
from museagent.agent.theory_tools.trials.scales import scale_of
from museagent.theory.keys import signature_tones
from museagent.theory.tones import spell


@trial
def in_signature(quiz: Quiz) -> Pick:
    require((fifths := quiz.one("signature")) and not quiz.every("note", "named", "degree"))
    tones, roots = signature_tones(fifths), [note.tone for note in quiz.singles("note")]
    if quiz.says("last|final|right-?most|newest") and not quiz.says(r"\w+[- ](?:to|from)[- ]last|but 1"):
        return quiz.pick([root == tones[-1] for root in roots], f"the signature is {spell(tones)}.")
    quiz.need("(?:not|un)[- ]?(?:flat|sharp|alter|affect)\\w*|(?:stays?|remains?) natural")
    passes = [root.step not in {tone.step for tone in tones} for root in roots]
    return quiz.pick(passes, f"the signature is {spell(tones)}, so {{}} is left alone.")


@trial
def key_from_last_sign(quiz: Quiz) -> Pick:
    found = quiz.need(r"((?:next|2nd)[- ](?:to[- ]|from[- ])?last|penultimate)|last (?:sharp|flat)")
    require((tone := quiz.one("note").tone).alter and quiz.says("signature"))
    fifths = (tone.fifths - 5 + bool(found[1])) if tone.alter > 0 else tone.fifths + 1 - bool(found[1])
    passes = [key_of(scale_of(each)).fifths == fifths for each in quiz.singles("named")]
    return quiz.pick(passes, "that is the signature of {}.")


@trial
def key_approached(quiz: Quiz) -> Pick:
    quiz.need(r"modulat\w+|head\w+|approach\w+|mov\w+ to\w*|new key|suggest\w*|point\w*|probabl\w+|likely")
    home = scale_of(quiz.one("named"))
    require(new := {note.tone for note in quiz.every("note")} - set(home.tones))
    scales = [scale_of(each, minor="harmonic minor") for each in quiz.singles("named")]
    passes = [set(scale.tones) - set(home.tones) == new for scale in scales]
    return quiz.pick(passes, f"{{}} is {home} with {spell(sorted(new))} as its only new note.")


@trial
def steps_round_the_circle(quiz: Quiz) -> Pick:
    require(quiz.says("how many") and quiz.says("circle|cycle") and len(keys := quiz.every("named")) == 2)
    steps = abs(key_of(scale_of(keys[0])).fifths - key_of(scale_of(keys[1])).fifths)
    return quiz.count(steps, f"they are {steps} steps apart on the circle of fifths.")
