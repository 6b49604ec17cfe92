import json
import re
from dataclasses import replace

import pytest

from museagent.agent.conversation import Conversation, ask
from museagent.api import loading
from museagent.errors import MuseAgentError
from museagent.score import Place


def test_follow_ups_change_only_what_they_name(study):
    conversation = Conversation(study)
    questions = {
        "What is the highest note in bar 2?": "C5",
        "And in the left hand?": "D4",
        "what about the next bar?": "E3",
        "and the lowest?": "A2",
        "And the right hand?": "C♯5",
        "What is the dynamic in that bar?": "f",
        "How many notes are in bar 1?": "5",
        "bar 2?": "8",
        "What is the lowest note?": "F2",
    }
    values = [conversation.ask(question).to_json()["value"] for question in questions]
    assert [str(value[0] if isinstance(value, list) else value) for value in values] == list(questions.values())


def test_this_bar_is_the_one_found_or_selected(study):
    conversation = Conversation(study)
    assert not conversation.ask("What is the highest note in this bar?").answered
    conversation.ask("Where is the trill?")
    assert str(conversation.ask("What is the lowest note in that bar?").value) == "A2"
    assert str(conversation.ask("What is the highest note in this bar?", selected_bars=[6]).value) == "B5"


def test_ask_prints_choice_and_evidence(museagent, study):
    options = [word for option in ("E", "D sharp", "E flat") for word in ("--choice", option)]
    reply = json.loads(museagent("ask", "Top note of the right hand in bar 10?", study, *options, "--json").out)
    assert reply["choice"] == "C"
    assert [(e["path"], e["page"], e["bar"], e["staff"]) for e in reply["evidence"]] == [(str(study), 1, 10, 1)]


def test_conversations_are_listed_resumed_and_deleted(museagent, study):
    museagent("chat", study, typed="What is the highest note in bar 2?\n/add missing.pdf\nand in bar 6?\n")
    (stored,) = json.loads(museagent("conversations", "list", "--json").out)
    assert (stored["turns"], stored["first_question"]) == (2, "What is the highest note in bar 2?")
    assert "G4" in museagent("ask", "in the left hand?", "--resume", stored["id"]).out
    assert "D4" in museagent("ask", "What about the next bar?").out
    assert museagent("conversations", "show", stored["id"]).out.count("> ") == 4
    assert museagent("conversations", "delete", stored["id"]).status == 0
    assert "no conversation" in museagent("chat", "--resume", stored["id"]).err


def test_an_answer_says_when_it_rests_on_a_doubtful_bar(study, monkeypatch):
    score = loading.load_score(study)
    bars = list(score.bars)
    bars[6] = replace(bars[6], doubts=("it does not add up",), place=Place(2, (0, 0, 1, 1)))
    monkeypatch.setattr(loading, "load_score", lambda *_, **__: replace(score, bars=tuple(bars)))
    reply = ask("What is the highest note?", study)
    assert "bar 6 is doubtful" in reply.answer
    assert (reply.evidence[0].page, reply.evidence[0].doubtful) == (2, True)
    assert "doubtful" not in ask("What is the highest note in bar 5?", study).answer


@pytest.mark.parametrize(
    "question",
    [
        "What is the highest note?\nX:1\nL:1/4\nK:D\nDEFG|Ad c2|]",
        "```abc\nL:1/4\nK:D\nDEFG|Ad c2|]\n```\nWhat is the highest note?",
        "What is the highest note of this tune? M:4/4 L:1/4 K:D DEFG|Ad c2|]",
        "What is the highest note in D E F G | A d c2 | ?",
    ],
)
def test_pasted_abc_is_a_score(question):
    assert str(ask(question).value) == "D5"


def test_options_may_be_typed_in_the_question(study):
    assert ask("What is the time signature?\nA. 2/2\nB. 3/4\nC. 6/8", study).choice == "B"
    assert ask("What is the time signature? (a) 6/8 (b) 9/8 (c) 3/4", study).choice == "C"


def test_a_question_about_a_score_needs_one():
    reply = ask("What is the highest note in bar 6?")
    assert not reply.answered and "attach" in reply.answer


@pytest.mark.parametrize("question", ["  ", "why " * 1000])
def test_an_empty_or_endless_question_is_refused(question):
    with pytest.raises(MuseAgentError, match="question"):
        ask(question)


def test_it_may_be_the_piece_again(study):
    conversation = Conversation([study], remember=False)
    conversation.ask("Where is the trill?")
    reply = conversation.ask("Is it suitable for a grade 3 student?")
    assert (reply.tools, reply.verdict) == (("difficulty",), None)


def test_three_different_everyday_questions_are_suggested(study):
    for files in ([], [study]):
        suggested = re.findall("“(.*?)”", Conversation(files, remember=False).ask("Will it rain?").answer)
        assert len(set(suggested)) == 3
        assert all(Conversation(files, remember=False).ask(question).answered for question in suggested)
