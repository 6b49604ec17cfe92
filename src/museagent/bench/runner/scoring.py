"""From questions and predictions to figures, with confidence intervals."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from math import sqrt
from statistics import fmean

import numpy as np

from museagent.bench.runner import similarity
from museagent.bench.runner.abc_distance import abc_distance
from museagent.bench.runner.dataset import LETTERS, Question
from museagent.bench.runner.predictions import Prediction
from museagent.bench.runner.values import is_right

RESAMPLES = 2000
_Z_95 = 1.96

Judge = Callable[[Question, str], bool]


@dataclass(frozen=True, slots=True)
class Outcome:
    question: Question
    prediction: Prediction | None
    right: bool | None  # None where there is only a distance
    measures: Mapping[str, float]


@dataclass(frozen=True, slots=True)
class Figures:
    questions: int
    sources: int
    accuracy: float | None  # percent
    interval: tuple[float, float] | None  # 95%
    chance: float | None
    measures: dict[str, float]  # means
    seconds: float | None  # for a question
    cpu_seconds: float | None


@dataclass(frozen=True, slots=True)
class Report:
    accuracy: dict[str, float]  # percent, by category and group
    categories: dict[str, Figures]  # and groups
    tasks: dict[str, Figures]
    unanswered: int  # questions that have no prediction, or one that is an error


def mark(
    questions: Sequence[Question], predictions: Mapping[str, Prediction], *, judge: Judge | None = None
) -> list[Outcome]:
    """A question without a prediction is marked as if the reply were empty."""
    replies = {q.id: predictions[q.id].reply if q.id in predictions else "" for q in questions}
    essays = [question for question in questions if question.kind == "essay"]
    cosines = similarity.lsa([q.answer for q in essays], [replies[q.id] for q in essays]) if essays else []
    lsa = {question.id: cosine for question, cosine in zip(essays, cosines, strict=True)}
    outcomes = []
    for question in questions:
        prediction, reply, right = predictions.get(question.id), replies[question.id], None
        measures: dict[str, float] = {}
        if question.kind == "abc":
            edits, share = abc_distance(question.answer, reply)
            measures = {"levenshtein": edits, "levenshtein_percent": 100 * share}
        elif question.kind == "essay":
            overlaps = (similarity.rouge_1, similarity.rouge_l, similarity.meteor)
            measures = {"lsa": 100 * lsa[question.id]} | {f.__name__: 100 * f(question.answer, reply) for f in overlaps}
        else:
            right = is_right(question, reply, prediction.choice if prediction else None)
            if question.kind not in ("choice", "boolean"):
                measures = {"pnls": 100 * similarity.pnls(question.answer, reply)}
                if judge:
                    measures["g_acc"] = 100 * (bool(reply.strip()) and judge(question, reply))
        outcomes.append(Outcome(question, prediction, right, measures))
    return outcomes


def summarise(outcomes: Sequence[Outcome]) -> Report:
    categories: dict[str, list[Outcome]] = defaultdict(list)
    tasks: dict[str, list[Outcome]] = defaultdict(list)
    for outcome in outcomes:
        tasks[f"{outcome.question.category}/{outcome.question.task}"].append(outcome)
        for name in (outcome.question.category, *outcome.question.groups):
            categories[name].append(outcome)
    figures = {name: _figures(categories[name]) for name in sorted(categories)}
    return Report(
        accuracy={name: row.accuracy for name, row in figures.items() if row.accuracy is not None},
        categories=figures,
        tasks={name: _figures(tasks[name]) for name in sorted(tasks)},
        unanswered=sum(not outcome.prediction or bool(outcome.prediction.error) for outcome in outcomes),
    )


def miss(outcome: Outcome) -> dict[str, str]:
    """What is needed to study a wrong answer."""
    question, prediction = outcome.question, outcome.prediction or Prediction(outcome.question.id)
    return {
        "id": question.id,
        "source": question.source,
        "files": " ".join(question.files),
        "question": question.question,
        "choices": "  ".join(f"({letter}) {text}" for letter, text in zip(LETTERS, question.choices, strict=False)),
        "answer": question.answer,
        "choice": prediction.choice or "",
        "reply": prediction.error or prediction.reply,
    }


def interval(sources: Sequence[Sequence[bool]]) -> tuple[float, float]:
    """95%, in percent: Wilson's interval, widened to that of a bootstrap over whole sources."""
    right, asked = np.array([sum(each) for each in sources]), np.array([len(each) for each in sources])
    count, share = asked.sum(), right.sum() / asked.sum()
    centre = (share + _Z_95**2 / (2 * count)) / (1 + _Z_95**2 / count)
    half = _Z_95 * sqrt(share * (1 - share) / count + (_Z_95 / (2 * count)) ** 2) / (1 + _Z_95**2 / count)
    rng = np.random.default_rng(0)
    draws = (rng.integers(len(sources), size=len(sources)) for _ in range(RESAMPLES))
    low, high = np.quantile([right[draw].sum() / asked[draw].sum() for draw in draws], (0.025, 0.975))
    return round(100 * abs(float(min(low, centre - half))), 1), round(100 * float(max(high, centre + half)), 1)


def _figures(outcomes: Sequence[Outcome]) -> Figures:
    sources: dict[str, list[bool]] = defaultdict(list)
    measures: dict[str, list[float]] = defaultdict(list)
    for outcome in outcomes:
        if outcome.right is not None:
            sources[outcome.question.source or outcome.question.id].append(outcome.right)
        for name, value in outcome.measures.items():
            measures[name].append(value)
    predictions = [outcome.prediction for outcome in outcomes if outcome.prediction]
    return Figures(
        questions=len(outcomes),
        sources=len({outcome.question.source or outcome.question.id for outcome in outcomes}),
        accuracy=_mean([100 * right for each in sources.values() for right in each], 1),
        interval=interval(list(sources.values())) if sources else None,
        chance=_mean([100 / len(o.question.choices) for o in outcomes if o.question.choices], 1),
        measures={name: round(fmean(values), 1) for name, values in measures.items()},
        seconds=_mean([each.seconds for each in predictions if each.seconds is not None], 3),
        cpu_seconds=_mean([each.cpu_seconds for each in predictions if each.cpu_seconds is not None], 3),
    )


def _mean(values: Sequence[float], digits: int) -> float | None:
    return round(fmean(values), digits) if values else None
