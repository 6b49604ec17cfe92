"""The take has a wrong note in bar 9 and a missing one in bar 10, and bar 2 is slow."""

import pytest

from museagent.agent.conversation import Conversation, ask

CLAIMS = {
    "Did I miss any notes in bar 10?": True,
    "Did I leave anything out in the first bar?": False,
    "Measure 10 has no missing notes.": False,
    "Measure 3 has no missing notes.": True,
    "Measure 9 confirms full key accuracy.": False,
    "Measure 11 confirms full key accuracy.": True,
    "Did I hit any wrong notes in measure nine?": True,
    "Was bar 9 note-perfect?": False,
    "Did I nail bar 11?": True,
    "Did I mess up bar 9?": True,
    "Bar 1 was played exactly as written.": True,
    "Are all the notes of measure 10 present in the recording?": False,
    "In the recording, measure 10 is incomplete.": True,
    "Did the student play any notes that aren't in the score in bar 4?": False,
    "Was my left hand correct in bar 9?": True,
    "Is the performance free of errors?": False,
    "Measure 2's speed is significantly slower than required.": True,
    "Measure 3's speed is significantly slower than required.": False,
    "Was I dragging in bar 2?": True,
    "Did I take bar 2 too quickly?": False,
    "Was bar 4 up to tempo?": True,
    "Was I close to the metronome marking?": True,
    "Is bar 9 steady?": True,
    "Measure 9's tempo matches reference stability.": True,
    "Did my tempo wobble in bars 9-10?": False,
    "Did I play the repeat?": True,
    "Did I make it to the end?": True,
    "At least one note is missing from measure 10.": True,
    "Did I skip a bar?": False,
    "Did I play hands separately?": False,
    "Is the recording longer than a minute?": False,
}
FACTS = {
    "Where did I slow down?": [2],
    "Which measure was played the slowest?": 2,
    "In which bar is there a wrong note?": 9,
    "Which bar is missing a note?": 10,
    "Which hand left a note out?": "right hand",
    "Where did I stop?": 11,
    "Roughly how many quavers a minute did I play?": 168,
    "Which note did I leave out in bar 10?": ["E♭5"],
    "How many wrong notes did I play?": 1,
    "How many errors are there in the whole take?": 2,
    "Roughly what BPM am I playing at?": 84,
    "How many times is bar 3 played in the recording?": 2,
    "What is the highest note in bar 6?": "B5",
    "What is the tempo marking?": "Andante",
}


def test_questions_about_a_take(study, take):
    conversation = Conversation([take, study], remember=False)
    assert {claim: conversation.ask(claim).verdict for claim in CLAIMS} == CLAIMS
    assert {question: conversation.ask(question).to_json()["value"] for question in FACTS} == FACTS
    assert [item.bar for item in conversation.ask("Where did I go wrong?").evidence] == [9, 10]
    assert conversation.ask("How fast did I play?", choices=["About 60", "About 80", "About 120"]).choice == "B"


def test_a_take_is_compared_with_the_last(study, take, clean_take):
    conversation = Conversation([study, take])
    assert "first take" in conversation.ask("Was that better than my last take?").answer
    conversation.attach(clean_take)
    for files in (conversation.files, [study, clean_take]):
        reply = ask("Was that better than my last take?", files)
        assert reply.verdict and "Fixed: bars 9–10" in reply.answer


@pytest.mark.parametrize("question", ["Did I miss any notes in bar 8?", "Where did I slow down?"])
def test_a_question_about_playing_needs_a_recording(study, question):
    reply = ask(question, study)
    assert not reply.answered and "attach a recording" in reply.answer
