"""Questions about `study.abc`, model-labelled from its text, and the machinery that routes and judges them."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from museagent.agent.answer import Answer
from museagent.agent.builtin import BuiltinController
from museagent.agent.context import Context
from museagent.agent.matching import Text
from museagent.agent.passage import Passage
from museagent.agent.profiles import profile_of
from museagent.agent.question import Question
from museagent.agent.reply import Focus, Reply
from museagent.agent.routing import Router, default_router
from museagent.agent.scope import BarRange, Scope
from museagent.agent.scoping import read_scope
from museagent.agent.tool import all_tools, tool
from museagent.agent.verdict import choose
from museagent.bench.questions import Item, judge, load_items, run_items
from museagent.score import Pitch

HERE = Path(__file__).parent
WORDS = sorted(
    {
        word
        for line in (HERE / "questions.jsonl").open(encoding="utf-8")
        for word in json.loads(line)["question"].split()
    }
)


def test_the_questions_about_the_study_are_answered():
    results = run_items(load_items(HERE / "questions.jsonl"), HERE)
    assert [(result.item.question, result.reply) for result in results if result.outcome != "right"] == []


@tool("How many flags are in bar 3?", "Count the tails.")
def flags(passage: Passage) -> Answer:
    return Answer("There are four.", 4)


def test_a_new_kind_of_question_needs_only_a_tool(monkeypatch):
    profile = profile_of(flags)
    monkeypatch.setattr(type(profile), "tool", property(lambda self: (all_tools() | {profile.name: flags})[self.name]))
    controller = BuiltinController(Router([*default_router().profiles.values(), profile]))
    question = Question("Are there four flags in the third measure?")
    assert controller.reply(question, Context([HERE / "study.abc"]), Focus()).verdict is True
    assert not BuiltinController().reply(question, Context([HERE / "study.abc"]), Focus()).answered


@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=4), min_size=1, max_size=12))
def test_any_words_get_a_reply(words):
    reply = BuiltinController().reply(Question(" ".join(words)), Context([HERE / "study.abc"]), Focus())
    assert reply.answer and json.dumps(reply.to_json())


@pytest.mark.parametrize(
    ("text", "scope"),
    [
        ("in measure twenty-one", Scope(bars=(BarRange(21, 21),))),
        ("mm. 3–7, L.H.", Scope(bars=(BarRange(3, 7),), hand="left")),
        ("between bars 3 and 7", Scope(bars=(BarRange(3, 7),))),
        ("bars 3, 5 and 7", Scope(bars=(BarRange(3, 3), BarRange(5, 5), BarRange(7, 7)))),
        ("the last four bars", Scope(bars=(BarRange(-4, -1, True),))),
        ("the eighth bar, not the eighth note", Scope(bars=(BarRange(8, 8, True),))),
        ("from bar 9 to the end", Scope(bars=(BarRange(9, -1),))),
        ("the second violin on beat 2", Scope(part="violin 2", beat=2)),
        ("the soprano (V:1) on page 2", Scope(page=2, voice=1)),
        ("both hands", Scope()),
    ],
)
def test_places(text, scope):
    assert read_scope(Question(text)) == scope


@pytest.mark.parametrize(
    ("value", "options", "right"),
    [
        (Pitch("E", 5, -1), ["D♯", "E", "e flat"], 2),
        (Pitch("E", 5, -1), ["Eb4", "E-flat 5"], 1),
        ("dotted quarter note", ["crotchet", "dotted crotchet", "dotted quarter rest"], 1),
        ("F♯ minor", ["F# major", "F#m", "Fm"], 1),
        ("4/4", ["cut time", "common time"], 1),
        ("minor third", ["M3", "m3"], 1),
        (12, ["Measure 2", "the twelfth bar"], 1),
        ((Pitch("C", 4), Pitch("E", 4)), ["E, C", "C, E"], 1),
        (Text("Fr. Chopin"), ["Franz Liszt", "Frédéric Chopin"], 1),
        ((), ["trill", "There are none"], 1),
        (7, ["5", "6", "None of the above"], 2),
    ],
)
def test_options_are_matched_by_musical_value(value, options, right):
    assert choose(Question("Which?", tuple(options)), Answer("", value), None)[0] == right


def test_the_nearest_option_is_only_a_guess():
    assert choose(Question("Which?", ("5", "6")), Answer("", 7), None) == (1, False)


@pytest.mark.parametrize(
    ("expected", "reply", "outcome"),
    [
        ("E flat 5", Reply("It is E♭5."), "right"),
        ("E5", Reply("It is E♭5."), "wrong"),
        (6, Reply("I count 4 notes in bar 6.", value=4), "wrong"),
        (False, Reply("No.", verdict=False), "right"),
        ("G", Reply("I cannot answer that.", answered=False), "declined"),
        (None, Reply("It is G."), "wrong"),
    ],
)
def test_the_benchmark_judges_replies(expected, reply, outcome):
    assert judge(Item("?", expected), reply) == outcome


def test_abc_eval_items(shared, museagent):
    run = museagent("bench", "questions", shared / "questions" / "abceval_metadata_qa.jsonl", "--json")
    assert json.loads(run.out)["accuracy"]["all"] >= 90


def test_an_interval_is_not_matched_by_its_semitones():
    question = Question("What interval is it?", ("fourths", "thirds"))
    assert choose(question, Answer("", "major third", also=(4,)), None) == (1, True)
