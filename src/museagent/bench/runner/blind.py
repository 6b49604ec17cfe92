"""A system that sees no picture and hears no sound, and learns whatever the questions' text gives away."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from math import log

from museagent.bench.runner.dataset import LETTERS, Question
from museagent.bench.runner.predictions import Prediction, System

_PRIOR_WEIGHT = 8  # sightings that a feature needs before it is half believed


def blind_system(questions: Sequence[Question]) -> System:
    """Answers from what was right in those of `questions` that have the same task and another source."""
    features = {q.id: [list(_features(q, at)) for at in range(len(q.choices))] for q in questions}
    by_task: dict[tuple[str, str], list[Question]] = defaultdict(list)
    for question in questions:
        by_task[question.category, question.task].append(question)

    def answer(question: Question) -> Prediction:
        others = [
            other
            for other in by_task[question.category, question.task]
            if other.id != question.id and (not other.source or other.source != question.source)
        ]
        if not question.choices:
            commonest = Counter(other.answer for other in others).most_common(1)
            return Prediction(question.id, commonest[0][0] if commonest else "")
        letter = _likeliest(question, others, features)
        return Prediction(question.id, letter, letter)

    return answer


def _likeliest(question: Question, others: Sequence[Question], features: Mapping[str, list[list[tuple]]]) -> str:
    offered, right = Counter[tuple](), Counter[tuple]()
    for other in others:
        for letter, own in zip(LETTERS, features[other.id], strict=False):
            offered.update(own)
            right.update(own if letter == other.answer else ())
    prior = _PRIOR_WEIGHT / len(question.choices)
    order = random.Random(question.id).sample(range(len(question.choices)), len(question.choices))
    odds = [
        sum(log((right[f] + prior) / (offered[f] + _PRIOR_WEIGHT)) for f in _features(question, at)) for at in order
    ]
    return LETTERS[order[odds.index(max(odds))]]


def _features(question: Question, at: int) -> Iterator[tuple]:
    """An option's text, alone and with the wording; its place; its rank by length, number and likeness to others."""
    option, options = question.choices[at], question.choices
    yield "text", option
    yield "wording", re.sub(r"\d+", "", question.question), option
    yield "place", at
    yield "length", sum(len(other) < len(option) for other in options)
    numbers = [[int(number) for number in re.findall(r"\d{1,9}", other)] for other in options]
    yield "number", sum(other < numbers[at] for other in numbers)
    words = [set(other.split()) for other in options]
    shared = [sum(len(each & other) for other in words) - len(each) for each in words]
    yield "likeness", sum(other < shared[at] for other in shared)
