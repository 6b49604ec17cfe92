"""The eight theory tasks: facts that are worked out, terms with their meanings, and questions written whole."""

import random
from collections.abc import Callable, Iterator
from dataclasses import replace

from museagent.bench.musebench import text_computed as computed
from museagent.bench.musebench.facts import Fact, questions_from
from museagent.bench.runner.dataset import Question, question_id
from museagent.bench.wordings import Split, piece_in_split, tables_of, wordings_of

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
    wordings = wordings_of(__package__, "text_wordings.toml", split)
    return questions_from("text", task, facts, wordings, rng, count=count)


def _written_facts(task: str, split: Split) -> Iterator[Fact]:
    """A term's wrong options come from its own family in its own file, as another file may hold a synonym of it."""
    groups = ("text_knowledge",)
    for table in tables_of(__package__, "text_terms.toml", split):
        for family in table.get(task, {}).values():
            for term, meaning in family.items():
                slots = {"term": term, "meaning": meaning}
                yield Fact("term_of", term, list(family), slots, source=term, groups=groups)
                yield Fact("meaning_of", meaning, list(family.values()), slots, source=term, groups=groups)
    for question, answer, *wrong in wordings_of(__package__, "text_questions.toml", split).get(task, ()):
        yield Fact("", answer, wrong, {"question": question}, source=question_id("written", question), groups=groups)
