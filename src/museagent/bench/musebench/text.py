"""The eight theory tasks: facts that are worked out, terms with their meanings, and questions written whole."""

import random
from collections.abc import Callable, Iterator
from dataclasses import replace

from museagent.bench.musebench import text_computed as computed
from museagent.bench.musebench.facts import Fact, questions_from
from museagent.bench.runner.dataset import Question, question_id
from museagent.bench.wordings import Split, load, of_split, piece_in_split

TASKS: dict[str, Callable[[random.Random], Iterator[Fact]] | None] = {
    "pitch_and_intervals": computed.pitch_and_intervals,
    "rhythm_and_meter": computed.rhythm_and_meter,
    "harmony_and_tonality": computed.harmony_and_tonality,
    "melody_structure": None,
    "scales_and_modes": computed.scales_and_modes,
    "clefs_and_notation": computed.clefs_and_notation,
    "dynamics_and_articulations": None,
    "form_and_structure": None,
}


def text_questions(task: str, rng: random.Random, *, count: int, split: Split) -> list[Question]:
    facts = list(_written_facts(task, split))
    if work_out := TASKS[task]:
        for fact in work_out(rng):
            source = question_id(fact.variant, fact.slots)
            if piece_in_split(source, split):
                facts.append(replace(fact, source=source, groups=("text_computed",)))
    return questions_from("text", task, facts, load(__package__, "text_wordings.toml"), rng, count=count, split=split)


def _written_facts(task: str, split: Split) -> Iterator[Fact]:
    """A term's wrong options come from its own family. Every third term and question is held out."""
    groups = ("text_knowledge",)
    for family in load(__package__, "text_terms.toml").get(task, {}).values():
        for term, meaning in of_split(list(family.items()), split):
            slots = {"term": term, "meaning": meaning}
            yield Fact("term_of", term, list(family), slots, source=term, groups=groups)
            yield Fact("meaning_of", meaning, list(family.values()), slots, source=term, groups=groups)
    for question, answer, *wrong in of_split(load(__package__, "text_questions.toml").get(task, ()), split):
        yield Fact("", answer, wrong, {"question": question}, source=question_id("written", question), groups=groups)
