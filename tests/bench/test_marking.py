"""Marking replies: values, distances and intervals."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

from museagent.bench.runner import similarity
from museagent.bench.runner.abc_distance import abc_distance
from museagent.bench.runner.dataset import Question
from museagent.bench.runner.scoring import interval
from museagent.bench.runner.values import chosen, is_right

JSON_NOTES = '```json\n[{"pitch": "Bb4", "duration": "8."},\n {"duration": "16_", "pitch": "E♭5"}]\n```'


@pytest.mark.parametrize(
    ("kind", "answer", "right", "wrong"),
    [
        ("words", "Aloha Nupy", "The title is “Aloha Nupy”.", "The title is Aloha Nupy Uca."),
        ("words", "Uca", "It is by UCA.", "It is by Lucas."),
        ("number", "96 BPM", "At bar 1, in 3/4: ♩ = 96.", "69, or perhaps 96"),
        ("number", "2", "There are two clefs.", "One clef, on 2 pages."),
        ("meter", "4/4", "It is in common time.", "2/4, not 4/4"),
        ("signature", "3 flats", "C minor", "three sharps"),
        ("signature", "no sharps or flats", "There are no accidentals.", "1 sharp"),
        ("key", "F# minor", "It is in F-sharp minor.", "Gb minor"),
        ("chord", "A minor", "A triad, in C major: Am.", "A major"),
        ("chord", "Bb major", "The chord is B♭.", "B♭7"),
        ("chord", "E diminished", "Edim", "E minor or E diminished"),
        ("clefs", "treble", "The G clef; there is no bass clef.", "treble and bass"),
        ("bar_range", "bars 3 to 7", "One repeat: measures 3–7.", "bars 3 to 8"),
        ("pitches", "C#4, Bb3", "Bar 2: C♯4 B♭3", "C#4, Bb3, Bb3"),
        ("durations", "dotted eighth, sixteenth (tied)", "e. s~", "dotted quaver, semiquaver"),
        ("durations", "double-dotted half, eighth", '["2..", "8"]', "dotted half, eighth"),
        ("notes", "e.Bb4 sEb5~", JSON_NOTES, "e.Bb4 sEb5"),
        ("notes", "treble: hC5\nbass: hC3", "Right hand hC5, left hand hC3", "hC3 hC5"),
        ("boolean", "yes", "True: it occurs in bar 3.", "No, though yes elsewhere."),
    ],
)
def test_replies_are_marked_by_their_value(kind, answer, right, wrong):
    question = Question("q", "c", "t", "?", answer, kind)
    assert is_right(question, answer)
    assert is_right(question, right)
    assert not is_right(question, wrong)
    assert not is_right(question, "")


@pytest.mark.parametrize(
    ("reply", "letter"),
    [
        ("B", "B"),
        ("**C.** It has three flats.", "C"),
        ("The answer is (D).", "D"),
        ("A minor", "C"),
        ("The answer is A minor.", "C"),
        ("I think it is in E-flat major.", "B"),
        ("Either C major or A minor.", None),
        ("A hard question.", None),
    ],
)
def test_a_choice_is_found_in_free_words(reply, letter):
    assert chosen(reply, ("C major", "E♭ major", "A minor", "E major")) == letter


def test_pnls_ignores_what_surrounds_the_answer():
    assert similarity.pnls("C major", "I would say that it is c major, on the whole.") == 1
    assert similarity.pnls("C major chord", "D major chord") == pytest.approx(12 / 13)
    assert similarity.pnls("abcdef", "..abcXdef..") == pytest.approx(6 / 7)
    assert similarity.pnls("abc", "") == 0


@given(st.text("ab", min_size=1, max_size=6), st.text("abc", max_size=8))
def test_pnls_rests_on_the_best_substring(reference, reply):
    edits = min(Levenshtein.distance(reference, reply[a:b]) for a in range(9) for b in range(a, 9))
    assert 1 - edits / len(reference) <= similarity.pnls(reference, reply) + 1e-9
    assert similarity.pnls(reference, reply) <= 1 - edits / (len(reference) + edits) + 1e-9


def test_word_measures_on_a_worked_example():
    reference, reply = "the melody rises in E♭ major", "in Eb major the melody falls"
    assert similarity.rouge_1(reference, reply) == pytest.approx(6 / 7)
    assert similarity.rouge_l(reference, reply) == pytest.approx(4 / 7)
    pytest.importorskip("nltk")
    assert similarity.meteor(reference, reply) == pytest.approx(6 / 7 * (1 - 0.5 * (2 / 6) ** 3))
    assert similarity.meteor("rising scales", "rises scale") > 0.9


def test_lsa_ranks_the_same_text_over_a_related_one_over_none():
    same, related, empty = similarity.lsa(["a slow waltz"] * 3, ["a slow waltz", "a quick waltz", ""])
    assert same == pytest.approx(1)
    assert 0 == empty < related < 0.9


def test_abc_is_compared_after_rewriting():
    truth = "X:1\nM:2/4\nL:1/8\nK:G\nGA Bc|d2 F2|]"
    assert abc_distance(truth, "Here it is:\n```abc\nX:7\nT:Air\nM:2/4\nL:1/4\nK:Em\nG/A/B/c/|!p!d ^F|\n```")[0] == 0
    assert abc_distance(truth, truth.replace("d2", "e2"))[0] == 1
    assert abc_distance(truth, "")[1] == 1


def test_the_interval_widens_when_errors_come_by_the_page():
    assert interval([[True]] * 10) == (72.2, 100.0)
    spread, clustered = interval([[True, False] * 10] * 6), interval([[True] * 20, [False] * 20] * 3)
    assert clustered[0] < spread[0] - 15 and clustered[1] > spread[1] + 15
