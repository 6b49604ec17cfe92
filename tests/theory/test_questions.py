import random
from pathlib import Path
from string import ascii_uppercase

import pytest

from museagent.agent.conversation import ask
from museagent.agent.knowledge import all_entries, named_in
from museagent.agent.question import Question
from museagent.agent.theory_tools.calculator.solving import CALCULATIONS, solve
from museagent.agent.theory_tools.general import look_up_term, music_theory

LINES = Path(__file__).with_name("questions.txt").read_text(encoding="utf-8").splitlines()[1:]
ITEMS = [tuple(line.rsplit(" | ", 1)) for line in LINES]


def is_right(question, expected):
    options = expected.split(" ; ") if " ; " in expected else []
    reply = ask(question, choices=[option.lstrip("*") for option in options])
    if options:
        return reply.choice == ascii_uppercase[[option[0] for option in options].index("*")]
    if expected == "?":
        return not reply.answered
    if expected in ("True", "False"):
        return str(reply.verdict) == expected
    return reply.answered and (
        expected[1:].lower() in reply.answer.lower() if expected[0] == "~" else str(reply.value) == expected
    )


def test_exam_questions_are_answered():
    assert [question for question, expected in ITEMS if not is_right(question, expected)] == []


def test_every_calculation_answers_its_own_examples():
    examples = [example for calculation in CALCULATIONS for example in calculation.examples]
    assert [example for example in examples if not ask(example).answered] == []


def test_steps_are_chained():
    fact = solve("What is the leading note of the relative minor of F major?").fact
    assert "D minor" in fact.text
    assert fact.values[0] == "C♯"


def test_muddled_questions_are_scored_without_failing():
    shuffler = random.Random(0)
    for _ in range(400):
        first, second = (question.split() for question, _ in shuffler.sample(ITEMS, 2))
        words = first[: shuffler.randrange(1, len(first) + 1)] + second[shuffler.randrange(len(second)) :]
        options = shuffler.choice(ITEMS)[1].replace("*", "").split(" ; ")
        question = Question(" ".join(words), tuple(options) if len(options) > 1 else ())
        assert all(0 <= tool.recognises(question, False) <= 1 for tool in (music_theory, look_up_term))


def test_every_entry_is_found_by_its_name():
    assert len(all_entries()) > 900
    assert [entry.name for entry in all_entries() if named_in(entry.name)[0][0] != entry] == []


def test_the_glossary_is_cited():
    reply = ask("What does smorzando mean?")
    assert reply.source == "smorzando"
    assert "[Glossary: smorzando]" in reply.answer


@pytest.mark.parametrize(
    ("question", "options", "right"),
    [
        ("Which time signature fits?\nL:1/8\nK:G\n| BAG FED | G3 G2 A |", ["3/4", "6/8", "4/4"], "B"),
        ("Which time signature fits?\nL:1/8\nK:G\n| BA GF ED | G2 G2 A2 |", ["3/4", "6/8", "4/4"], "A"),
        (
            "Which version is barred correctly?\nL:1/4\nM:3/4\nK:C\nC D E F2 G",
            ["L:1/4\nM:3/4\nK:C\n| C D | E F2 G |", "L:1/4\nM:3/4\nK:C\n| C D E | F2 G |"],
            "B",
        ),
        ("Name this interval.\nL:1/4\nK:D\nD F", ["minor third", "major third"], "B"),
        ("What is the root of this chord?\nL:1/4\nK:F\n[DFB]", ["D", "_B", "B"], "B"),
        ("Which note completes the D major triad?\nL:1/4\nK:C\n[DA]", ["F", "F sharp", "G"], "B"),
        ("Which note is a major sixth above the given note?\nL:1/4\nK:C\nE", ["C#", "C", "D"], "A"),
        ("Which key best fits these notes?\nL:1/4\nK:C\nD E ^F G A B ^c d", ["G", "D", "Dm"], "B"),
    ],
)
def test_exercises_on_pasted_music(question, options, right):
    assert ask(question, choices=options).choice == right
