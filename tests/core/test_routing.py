"""The learned router, the checks on a reply's kind, and questions that take more than one tool. About `study.abc`."""

import pytest

from museagent.agent.chances import DECLINE, chances, setting_of
from museagent.agent.conversation import Conversation, ask
from museagent.agent.forms import has_form, wanted
from museagent.agent.quantities import option_for
from museagent.agent.question import Question
from museagent.agent.reply import Reply
from museagent.agent.routing import default_router
from museagent.agent.tool import all_tools
from museagent.bench.questions import Item, judge


def misses(expected, files):
    replies = {question: ask(question, files) for question in expected}
    return {q: reply.answer for q, reply in replies.items() if judge(Item(q, expected[q]), reply) != "right"}


def test_the_model_knows_only_tools_that_exist():
    question = Question("What clef is it in?")
    odds = chances(question, (*setting_of(has_music=True, recordings=0), *default_router().hints(question)))
    assert set(odds) - {DECLINE} <= set(all_tools())
    assert max(odds, key=odds.get) == "clefs" and sum(odds.values()) == pytest.approx(1)


@pytest.mark.parametrize(
    ("question", "kind"),
    [
        ("I keep missing a D sharp. Which measure is it in?", "where"),
        ("What is the last left-hand note of bar 3?", "note"),
        ("What note value opens it?", "rhythm"),
        ("When a sixth is inverted, which interval results?", "interval"),
        ("Is it in G?", None),
    ],
)
def test_the_kind_of_answer_is_read_from_the_question(question, kind):
    assert wanted(Question(question)) == kind


def test_a_reply_of_another_kind_does_not_count():
    question = Question("Which notes does the recording start with?")
    assert not has_form(Reply("It starts in bar 1.", value=1), question)
    assert has_form(Reply("The first notes are E5 and G5.", value=("E5", "G5")), question)


@pytest.mark.parametrize(
    ("value", "options", "right"),
    [
        (94, ["about 30 seconds", "about a minute and a half", "about three minutes"], 1),
        (105, ["45 s", "1 min 45 s", "2:45"], 1),
        (99, ["under 50%", "60 to 80%", "more than 95%"], 2),
        (130, ["1-2 minutes", "2-3 minutes"], 1),
        (1480, ["about 500", "about 1,500"], 1),
        (10, ["100", "200"], None),
    ],
)
def test_rough_options(value, options, right):
    assert option_for(value, dict(enumerate(options))) == right


def test_places_and_figures(study):
    expected = {
        "What chord is under the fermata?": "F major",
        "What is the top note in each of bars 1 to 3?": ["D5", "C5", "G5"],
        "Which note is the highest in the second ending?": "G5",
        "Which is marked louder, bar 1 or bar 3?": 3,
        "Is bar 8 marked softer than bar 3?": True,
        "What sort of figure does the left hand have in bar 4?": "broken chord",
        "Do the hands ever cross?": False,
        "On the repeat, which bar do I skip?": 7,
        "Do I play F sharp or F natural in bar 2?": "F#4",
        "Will it fit on a 61-key keyboard?": True,
        "What key is the first episode in?": None,
    }
    assert misses(expected, study) == {}


def test_follow_ups_name_a_bar_by_its_number_or_as_that(study):
    conversation = Conversation(study, remember=False)
    conversation.ask("What does the left hand play in bar 2?")
    assert "E3" in conversation.ask("what about 3").answer
    assert conversation.ask("is that the same as bar 4?").verdict is False


def test_two_takes_are_compared(study, take, clean_take):
    expected = {
        "Which attempt has fewer mistakes?": "the second",
        "Is the first recording longer than the second?": True,
        "How many wrong notes are in the second take?": 0,
        "How many wrong notes are in the first take?": 1,
    }
    assert misses(expected, [study, take, clean_take]) == {}


def test_what_a_take_is_of(study, other_take):
    expected = {
        "Is this a recording of this piece?": False,
        "What key is the recording in?": "E flat major",
        "What chord does the recording end on?": "E flat major",
    }
    assert misses(expected, [study, other_take]) == {}


@pytest.mark.parametrize(
    ("first", "then", "stated"),
    [
        ("What is a major sixth above E?", "and a minor one?", "C."),
        ("How many quavers are in a semibreve?", "and in a dotted minim?", "6 quavers"),
        ("What are the notes of A melodic minor ascending?", "and descending?", "A, G, F, E"),
    ],
)
def test_follow_ups_in_theory(first, then, stated):
    conversation = Conversation(remember=False)
    conversation.ask(first)
    assert stated in conversation.ask(then).answer
