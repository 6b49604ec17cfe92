"""From true facts to multiple-choice questions whose options give little away."""

import random
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any, TypeVar

from museagent.bench.runner.dataset import LETTERS, Question, question_id

OPTIONS = 4
MAX_ASKINGS = 4  # of one fact, each time with other words or options

Item = TypeVar("Item")


@dataclass(frozen=True, slots=True)
class Fact:
    variant: str  # names a list of wordings; empty if `slots["question"]` is the whole wording
    answer: str
    wrong: Sequence[str]  # none of these is right; three are drawn
    slots: Mapping[str, object] = field(default_factory=dict)  # `staff` names a list of the wordings' `staves`
    pooled: bool = False  # answers are evened out, and wrong options are offered as often as they are right elsewhere
    source: str = ""
    files: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()
    kind: str = ""  # what is evened out, if not the answer itself


def questions_from(
    category: str,
    task: str,
    facts: Iterable[Fact],
    wordings: Mapping[str, Any],
    rng: random.Random,
    *,
    count: int,
) -> list[Question]:
    """Up to `count` questions, spread over the variants, then over the answers or sources, then over the letters."""
    usable = [fact for fact in facts if len(set(fact.wrong) - {fact.answer}) >= OPTIONS - 1]
    rng.shuffle(usable)
    variants = [_spread(group) for group in grouped(usable, lambda fact: fact.variant)]
    chosen = interleaved(variants)[:count]
    places = rng.sample(range(OPTIONS), OPTIONS) * count
    rng.shuffle(chosen)
    questions = {}
    for fact, place in zip(chosen, places, strict=False):
        options = _distractors(fact, [other.answer for other in chosen if other.variant == fact.variant], rng)
        options.insert(place, fact.answer)
        slots = {k: rng.choice(wordings["staves"][v]) if k == "staff" else v for k, v in fact.slots.items()}
        text = rng.choice(wordings[fact.variant]) if fact.variant else "{question}"
        text = text.format(**slots)
        text = text[0].upper() + text[1:]
        name = question_id(task, text, options, fact.files)
        questions[name] = Question(
            name,
            category,
            task,
            text,
            LETTERS[place],
            "choice",
            tuple(options),
            fact.files,
            fact.source,
            (),
            fact.groups,
        )
    return list(questions.values())


def grouped(items: Iterable[Item], key: Callable[[Item], Hashable]) -> list[list[Item]]:
    groups: dict[Hashable, list[Item]] = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return list(groups.values())


def interleaved(groups: Iterable[Sequence[Item]]) -> list[Item]:
    """The first of each group, then the second of each, and so on."""
    return [item for row in zip_longest(*groups) for item in row if item is not None]


def around(value: int, rng: random.Random, *, step: int = 1, lowest: int = 0, highest: int = 10**6) -> list[int]:
    """Three numbers that make an even run with `value`, which may stand anywhere in it. Empty if no run fits."""
    runs = [range(value - below * step, value + (OPTIONS - below) * step, step) for below in range(OPTIONS)]
    runs = [run for run in runs if run[0] >= lowest and run[-1] <= highest]
    return [number for number in rng.choice(runs) if number != value] if runs else []


def _spread(facts: Sequence[Fact]) -> list[Fact]:
    """The facts of one variant in the order of asking. No pooled answer comes more often than the third commonest."""
    facts = interleaved(grouped(facts, lambda fact: fact.source))
    if not facts[0].pooled:
        return facts * MAX_ASKINGS
    kinds = [kind * MAX_ASKINGS for kind in grouped(facts, lambda fact: fact.kind or fact.answer)]
    most = min(sorted(map(len, kinds))[-3:])
    return interleaved(kind[:most] for kind in kinds)


def _distractors(fact: Fact, answers: Sequence[str], rng: random.Random) -> list[str]:
    likely = [answer for answer in answers if fact.pooled and answer in fact.wrong]
    order = [*rng.sample(likely, len(likely)), *rng.sample(fact.wrong, len(fact.wrong))]
    options = [option for option in dict.fromkeys(order) if option != fact.answer][: OPTIONS - 1]
    return rng.sample(options, len(options))
