"""Trials with the ladder of dynamics, from ppp to fff."""

import re

from museagent.agent.theory_tools.calculator.givens import require
from museagent.agent.theory_tools.trials.quiz import LEAST, MOST, Pick, Quiz, trial

_LADDER = ("pppp", "ppp", "pp", "p", "mp", "mf", "f", "ff", "fff", "ffff")
_WORDS = {"pianissimo": "pp", "mezzo piano": "mp", "mezzo forte": "mf", "fortissimo": "ff", "piano": "p", "forte": "f"}
_LOUDER = r"louder|stronger|cresc\w*|increas\w+|grow\w*|ris\w+|above|up"
_SOFTER = r"softer|quieter|dim(?:in\w+)?|decresc\w*|decreas\w+|drop\w*|fad\w+|below|down"


def _levels(text: str) -> list[int]:
    words = "|".join(word.replace(" ", "[- ]") for word in _WORDS)
    marks = re.findall(rf"(?<![\w-])(?:(?i:{words})|m[pf]|p{{1,4}}|f{{1,4}})(?![\w-])", text)
    return [_LADDER.index(_WORDS.get(mark.lower().replace("-", " "), mark)) for mark in marks]


def _direction(quiz: Quiz) -> int:
    require(quiz.says(_LOUDER) != quiz.says(_SOFTER))
    return 1 if quiz.says(_LOUDER) else -1


@trial
def changes(quiz: Quiz) -> Pick:
    offered = [_levels(option) for option in quiz.options]
    require(all(len(each) == 2 for each in offered) and not _levels(quiz.text))
    moves = [last - first for first, last in offered]
    if quiz.says(f"{MOST}|{LEAST}"):
        way = _direction(quiz) if quiz.says(f"{_LOUDER}|{_SOFTER}") else 0
        return quiz.extreme([move * way or abs(move) for move in moves])
    way = _direction(quiz)
    text = f"{{}} gets {'louder' if (way > 0) != quiz.denies else 'softer'}."
    return quiz.pick([move * way > 0 for move in moves], text, denied=quiz.denies)


@trial
def level(quiz: Quiz) -> Pick:
    offered, named = [_levels(option) for option in quiz.options], _levels(quiz.text)
    require(all(len(each) == 1 for each in offered) and all(len(option.split()) < 3 for option in quiz.options))
    levels = [each[0] for each in offered]
    if not named:
        quiz.need(r"[23][nr]d[- ](?:loud|soft|quiet)est")
        return quiz.extreme(levels)
    require(len(named) == 1)
    way, start = _direction(quiz), named[0]
    word = "louder" if way > 0 else "softer"
    if steps := quiz.find(r"(\d|a) (?:dynamic )?(?:step|level|notch|degree|grade)e?s?|next|just|immediately"):
        size = int(steps[1]) if (steps[1] or "").isdigit() else 1
        return quiz.pick(
            [each == start + way * size for each in levels], f"so much {word} than {_LADDER[start]} is {{}}."
        )
    text = f"only {{}} is {'not ' * quiz.denies}{word} than {_LADDER[start]}."
    return quiz.pick([(each - start) * way > 0 for each in levels], text, denied=quiz.denies)
