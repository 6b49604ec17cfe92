"""Questions put together from parts, about `study.abc`; the answers are model-labelled from its text."""

import json

import pytest

from museagent.agent.conversation import Conversation, ask
from museagent.agent.query.parsing import parse
from museagent.agent.question import Question

FACTS = {
    "Which note comes after the trill?": "C♯5",
    "What is the note before the first F sharp in the right hand?": "G4",
    "What follows the rest in the right hand of bar 5?": "E5",
    "What does the left hand play under the trill?": "E3",
    "What is the second highest note in the right hand of bar 2?": "B4",
    "On which beat is the third staccato note?": 2,
    "In which bar is the last black key of the right hand?": 10,
    "How many black keys does the right hand play in bars 1 to 3?": 2,
    "How many notes higher than G5 are there?": 2,
    "How many ledger lines does the highest note need?": 1,
    "How many more notes does the right hand have than the left in bar 2?": 2,
    "How many beats does the right hand's D in bar 4 last, with its tie?": 4,
    "How many semitones are there from the last note of bar 1 to the first note of bar 3 in the right hand?": 5,
    "Which bars end with a rest in the left hand?": [0, 7, 8],
    "In which bar does the left hand have nothing to play?": [],
    "Which is higher, the first note of bar 1 or of bar 2, in the right hand?": 2,
    "How many flats are there after the key change?": 1,
    "What word is printed in bar 10?": "rit.",
    "My pupil hates black keys. What is the lowest note in bar 3?": "A2",
    "I keep tripping over the trill in bar 3. Which note is it on?": "G5",
    "how meny notes dose the left hand play in bar 2": 3,
    "I need the composer's name for the recital programme.": "Anonymous",
    "What Italian tempo word heads the piece?": "Andante",
}
CLAIMS = {
    "Is the first note of bar 2 staccato?": True,
    "Is the last note of bar 2 staccato?": False,
    "Is the third note of bar 1 higher than the second?": True,
    "Do both hands start bar 2 on the same note?": False,
    "Is the first trill in bar 3?": True,
    "Is the first trill in bar 4?": False,
    "Is every note of the left hand in bar 2 a crotchet?": True,
    "Is the right hand in bar 2 all quavers?": False,
    "Does the left hand ever go above middle C?": True,
    "Is the last note of bar 4 tied to the next bar?": True,
    "Does the right hand come in before the left?": True,
    "My teacher says the first right-hand note of bar 3 is an A. Is she right?": False,
}
OPTIONS = {
    "Which hands play crotchets in bar 2?": ["*both hands", "neither", "the left hand only"],
    "Which of these bars goes highest?": ["1", "2", "*3"],
    "Which of these notes is not played in bar 1?": ["G4", "B4", "*C5", "D5"],
    "What are the clefs in bar 7, at the end?": ["*treble and bass", "bass and bass", "bass and treble"],
    "How are the first notes of bar 2 articulated?": ["slurred", "*staccato", "accented"],
}
DECLINED = (
    "Who was the composer's teacher?",
    "What shelf is it on?",
    "What fingering did Horowitz use in bar 3?",
    "How many editorial notes are in bar 2?",
    "How fast did my teacher play this at her recital?",
    "What key is it in in the manuscript?",
)


def test_facts(study):
    assert {question: ask(question, study).to_json()["value"] for question in FACTS} == FACTS


def test_claims(study):
    assert {claim: ask(claim, study).verdict for claim in CLAIMS} == CLAIMS


@pytest.mark.parametrize("question", OPTIONS)
def test_options(study, question):
    reply = ask(question, study, choices=[option.lstrip("*") for option in OPTIONS[question]])
    assert reply.answered and OPTIONS[question][ord(reply.choice) - ord("A")].startswith("*")


def test_an_option_that_is_only_nearest_is_a_guess(study):
    reply = ask("Where is the trill?", study, choices=["bar 4", "bar 9"])
    assert (reply.choice, reply.answered) == ("A", False)


@pytest.mark.parametrize("question", DECLINED)
def test_what_the_page_cannot_tell_is_declined(study, question):
    assert not ask(question, study).answered


@pytest.mark.parametrize("word", ["editorial", "wrong", "tonic", "pretty"])
def test_a_word_that_narrows_the_subject_is_never_passed_over(word):
    assert parse(Question("How many notes are in bar 2?"))
    assert parse(Question(f"How many {word} notes are in bar 2?")) is None


def test_it_is_the_note_of_the_last_answer(study):
    conversation = Conversation(study, remember=False)
    conversation.ask("What is the highest note of the right hand in bar 3?")
    assert "half note" in conversation.ask("How long is it?").answer
    assert str(conversation.ask("And the next note?").value) == "C♯5"


def test_theory_is_followed_up():
    conversation = Conversation(remember=False)
    questions = {"Name the submediant of A flat major.": "F", "And its mediant?": "C", "what about D major?": "F♯"}
    assert {question: conversation.ask(question).value for question in questions} == questions


def test_notes_are_written_as_tokens(study):
    assert ask("Transcribe bar 4 of the treble staff in kern+.", study).answer == "h.D5~"
    reply = ask("Give the notes of the left hand in bar 3 as JSON.", study)
    assert json.loads(reply.answer) == [{"pitch": "E3", "duration": "2"}, {"pitch": "A2", "duration": "4"}]
