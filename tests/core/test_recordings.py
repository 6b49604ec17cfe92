"""The take has a wrong note in bar 9 and a missing one in bar 10, and bar 2 is slow."""

import shutil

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
    "A note in bar 9 differs from the printed one.": True,
    "The playing in bar 11 departs from the score.": False,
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


def test_one_hand_has_its_own_figures(study, take):
    left, right = (ask(f"How was my {hand} hand?", [study, take]).answer for hand in ("left", "right"))
    assert "(100%). I hear 0 mistakes" in left.replace("no mistakes", "0 mistakes")
    assert "2 mistakes" in right


def test_a_rate_is_no_length_of_time(study, take):
    options = ["about 25 a minute", "about 80 a minute", "about 140 a minute"]
    assert ask("How fast did I play?", [study, take], choices=options).choice == "B"


def test_the_time_at_which_a_bar_is_reached(study, take):
    assert ask("How many seconds in does she first reach bar 9?", [study, take]).answer.startswith("Bar 9 is played")


def test_options_may_name_the_takes(study, take, clean_take, tmp_path):
    files = [shutil.copy(take, tmp_path / "study_p07.mid"), shutil.copy(clean_take, tmp_path / "study_p11.mid")]
    assert ask("Which take has fewer mistakes?", [study, *files], choices=["p11", "p07"]).choice == "A"
    assert ask("Is p07 more accurate than p11?", [study, *files]).verdict is False


def test_a_midi_file_named_score_is_the_score_in_either_order(take, clean_take, tmp_path):
    files = [shutil.copy(clean_take, tmp_path / "Score_1.mid"), shutil.copy(take, tmp_path / "pupil.mid")]
    assert [ask("How many notes did he miss?", each).value for each in (files, files[::-1])] == [1, 1]
