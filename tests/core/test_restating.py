"""Questions that are told by their form. Answers are read off `study.abc`, and off the faults put into its take."""

from string import ascii_uppercase

import pytest

from museagent.agent.conversation import Conversation, ask
from museagent.agent.language.fields import without_fields
from museagent.agent.language.idioms import plainly
from museagent.agent.question import Question
from museagent.agent.restating.claims import claim_restated
from museagent.agent.restating.offered import kind_offered
from museagent.agent.scope import BarRange, Scope
from museagent.agent.scoping import read_scope

HANDS = "the right hand only ; the left hand only ; both hands ; neither hand"
WITH_OPTIONS = {
    "Is the F clef in force for the right hand, the left, both or neither in bar 6?": (HANDS, "neither hand"),
    "Who has to press several keys together in bar 1?": (HANDS, "the left hand only"),
    "Bar 2 gives one or more quavers to which of the hands?": (HANDS, "the right hand only"),
    "Which hand has more notes in bar 4?": (HANDS, "the left hand only"),
    "How wide does the lower of the two staves roam from bar 1 to the end of bar 3?": (
        "G2 to D4 ; A2 to D4 ; A2 to G5 ; G2 to G5",
        "A2 to D4",
    ),
    "When does B5 make its debut?": ("Bar 4 ; Bar 5 ; Bar 6 ; Bar 7", "Bar 6"),
    "Circle each D in the upper staff, starting at bar 1 and ending with bar 3. How many circles?": ("1 ; 2 ; 3", "1"),
    "Within bars 2-4, the left hand is written chiefly in notes of what length?": (
        "half notes ; quarter notes ; eighth notes",
        "quarter notes",
    ),
    "Measure: 2. Identify the hand(s) containing at least one eighth note.": (HANDS, "the right hand only"),
    "bar=6; in which hand is the clef bass?": (HANDS, "neither hand"),
    "Part: the staff underneath. Measures: 1-3. Select the minimum and maximum pitch.": (
        "G2 to D4 ; A2 to D4 ; A2 to G5 ; G2 to G5",
        "A2 to D4",
    ),
    "Bar 3 embellishes a note in what way?": ("turn ; trill ; mordent", "trill"),
    "Work out the key in which it begins. Which step of that scale is F♯?": (
        "tonic ; mediant ; leading tone",
        "leading tone",
    ),
}
CLAIMS = {
    "The performer stays faithful to the printed pitches in bar 9.": False,
    "The performer stays faithful to the printed pitches in bar 11.": True,
    "Bar 9 is not free of wrong notes.": True,
    "The student gets through bar 9 without striking a false note.": False,
    "Wrong notes are absent from bar 11.": True,
    "Not one of the notes written in bar 10 goes unplayed.": False,
    "The pianist leaves nothing out of bar 11.": True,
    "A note printed in bar 10 is never sounded.": True,
    "The student fails to keep a regular pulse in bar 9.": False,
    "There is no appreciable speeding up or slowing down during bar 9.": True,
    "Bar 2 would need to go a good deal faster to reach the written tempo.": True,
    "The score asks for a much slower tempo than is heard in bar 2.": False,
    "Against the marking, bar 2 is neither much too fast nor much too slow.": False,
    "Measure: 2. Claim: performed tempo < marked tempo.": True,
    "Measure: 10. Omitted notes: none.": False,
    "I played bar 2 about as fast as I was supposed to.": False,
    "The tempo of bar 4 differs little from the marked one.": True,
    "I listened for clunkers in bar 11 and didn't hear one.": True,
    "I was waiting for one of the notes in bar 10 and it just didn't come.": True,
    "A mark is lost in bar 9 for a misread pitch.": True,
    "Bar 2 moves along at more or less the clip the page asks for.": False,
}


@pytest.mark.parametrize("question", WITH_OPTIONS)
def test_options_tell_what_is_asked(study, question):
    options, right = WITH_OPTIONS[question][0].split(" ; "), WITH_OPTIONS[question][1]
    reply = ask(question, study, choices=options)
    assert reply.answered and reply.choice == ascii_uppercase[options.index(right)]


def test_options_alone_give_only_a_guess(study):
    reply = ask("Blorp the wug?", study, choices=["Morning Song", "Evening Study", "Night Piece"])
    assert (reply.choice, reply.answered) == ("B", False)


def test_mixed_options_are_of_no_kind():
    assert kind_offered(["3/4", "G major", "bar 3"]) is None


@pytest.mark.parametrize(
    ("question", "stated"),
    [
        ("What span of bars do the repeat barlines enclose?", "repeated: bars 1–7"),
        ("Give the first and last measure between the repeat signs.", "repeated: bars 1–7"),
        ("Counting each written bar once, how many are there?", "11 bars"),
        ("Leaving rhythm aside, write out the pitches of the left hand in bar 4.", "D3, F♯3, A3"),
        ("Never mind the rhythm, just read me the notes of the left hand in bar 4.", "D3, F♯3, A3"),
        ("Hand: left. Measure: 4. Return each pitch by letter name and octave number.", "D3, F♯3, A3"),
        ("Give the numbers of the first and last bars of the section to be repeated.", "repeated: bars 1–7"),
        ("Which accidentals stand beside the clef?", "1 sharp"),
        ("What fraction expresses the meter?", "3/4"),
        ("Could you turn this page into an ABC file?", "K:G"),
        ("Render every bar of this score as ABC notation.", "K:G"),
        ("What is the key signature of this ABC file?", "1 sharp"),
        ("I am counting out the left hand in bar 4. What are its notes?", "D3, F♯3, A3"),
        ("I want to warm up with the scale that matches this piece. Which major or minor one is it?", "G major"),
        ("Which piano keys, octave and all, go down in turn in bar 4 of the left hand?", "D3, F♯3, A3"),
    ],
)
def test_the_subject_tells_what_is_asked(study, question, stated):
    assert stated in ask(question, study).answer


@pytest.mark.parametrize("question", ["How many bars long are the phrases?", "Who taught the composer?"])
def test_a_subject_named_in_passing_does_not(study, question):
    assert not {"bar_count", "composer"}.intersection(ask(question, study).tools)


def test_a_subject_is_not_of_the_whole_piece_where_some_bars_are_named(study):
    assert "1 flat" in ask("I'm copying out the last two bars. How many sharps or flats do I write?", study).answer


def test_both_pitch_and_value_is_not_both_staves(study):
    reply = ask("Give both the pitch and the value of each note of the left hand in bar 4, in kern+.", study)
    assert reply.answer == "qD3 qF#3 qA3"


def test_a_printed_chord_symbol_comes_before_an_estimate():
    reply = ask('What chord is in bar 2?\nM:4/4\nL:1/4\nK:C\n"C"CEGc|"Am"CECE|"G"DGBd|"C"c4|')
    assert reply.answer.startswith("The score gives Am.")


@pytest.mark.parametrize(
    "text",
    [
        "the higher of the two staves from measure 3 to the end of measure 6",
        "the first of the two staves, starting at bar 3 and stopping after bar 6",
        "the staff on top in bars 3 to 6",
        "the stave that is printed above, bars 3 to 6",
        "the top line of the grand staff in bars 3 up to and including 6",
    ],
)
def test_roundabout_places(text):
    assert read_scope(Question(plainly(text))) == Scope(bars=(BarRange(3, 6),), staff=1)


@pytest.mark.parametrize(
    ("text", "scope"),
    [
        ("Staff: lower. Measures: 3-6. List the notes.", Scope(bars=(BarRange(3, 6),), staff=-1)),
        ("Start bar: 3; End bar: 6; Hand: right; list the notes", Scope(bars=(BarRange(3, 6),), hand="right")),
        ("bar=2, beat=3, what is the chord?", Scope(bars=(BarRange(2, 2),), beat=3)),
        ("Part: the line that gets sung. Scope: all measures. Give the range.", Scope(part="voice")),
    ],
)
def test_places_given_as_fields(text, scope):
    assert read_scope(Question(plainly(without_fields(text)))) == scope


@pytest.mark.parametrize("text", ["Bar 3: what is the chord?", "Output format: JSON.", "Hand: which plays the trill?"])
def test_a_colon_alone_makes_no_field(text):
    assert without_fields(text) == text


def test_negations_in_a_statement_about_a_take(study, take):
    conversation = Conversation([take, study], remember=False)
    assert {claim: conversation.ask(claim, choices=["True", "False"]).verdict for claim in CLAIMS} == CLAIMS


@pytest.mark.parametrize(
    "text",
    ["Was bar 3 faster than bar 4?", "Did I miss the F sharp in bar 2?", "Does the piano double the voice in bar 6?"],
)
def test_other_claims_are_left_to_the_router(text):
    assert claim_restated(Question(text)) is None


def test_an_unknown_recording_is_described(take):
    reply = ask("what is this?", take)
    assert reply.answered and "do not find this piece" in reply.answer and "G major" in reply.answer
