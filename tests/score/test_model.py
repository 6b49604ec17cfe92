from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from museagent.formats import parse_score
from museagent.score import Bar, Mark, Meter, Part, Pitch, Score
from museagent.score.lookup import struck_notes
from museagent.score.numbering import number_bars
from museagent.score.pitch import key_alter
from museagent.score.repeats import unfold

pitches = st.builds(Pitch, st.sampled_from("CDEFGAB"), st.integers(0, 8), st.integers(-2, 2))


def bar(length=3, *, signs=(), **fields):
    marks = tuple(Mark(s, Fraction(0), 1) if s.islower() else Mark("jump", Fraction(0), 1, s) for s in signs)
    return Bar(0, Fraction(length), Meter(3, 4), marks=marks, **fields)


@given(pitches)
def test_a_pitch_is_read_back_from_its_name(pitch):
    assert Pitch.parse(str(pitch)) == pitch


@given(pitches, st.integers(-9, 9), st.integers(-14, 14))
def test_transposing_moves_both_letter_and_sound(pitch, steps, semitones):
    moved = pitch.transposed(steps, semitones)
    assert (moved.diatonic - pitch.diatonic, moved.midi - pitch.midi) == (steps, semitones)


@pytest.mark.parametrize(
    ("fifths", "scale"), [(0, [0] * 7), (2, [1, 0, 0, 1, 0, 0, 0]), (-3, [0, 0, -1, 0, 0, -1, -1])]
)
def test_key_signatures(fifths, scale):
    assert [key_alter(fifths, step) for step in "CDEFGAB"] == scale


def test_a_pickup_is_0_and_a_split_bar_counts_once():
    bars = [bar(length) for length in (1, 3, 2, 1, 3, 2)]
    assert [b.number for b in number_bars(bars)] == [0, 1, 2, 2, 3, 4]
    assert [b.number for b in number_bars(bars, {4: 10})] == [0, 1, 2, 2, 10, 11]


@pytest.mark.parametrize(
    ("bars", "order"),
    [
        ([bar(), bar(repeat_times=2), bar(), bar(repeat_times=2)], [0, 1, 0, 1, 2, 3, 2, 3]),
        ([bar(), bar(repeat_start=True), bar(endings=(1,), repeat_times=2), bar(endings=(2,))], [0, 1, 2, 1, 3]),
        ([bar(repeat_times=2, signs=["Fine"]), bar(signs=["D.C. al Fine"])], [0, 0, 1, 0]),
        (
            [bar(), bar(signs=["segno"]), bar(signs=["To Coda"]), bar(signs=["D.S. al Coda"]), bar(signs=["coda"])],
            [0, 1, 2, 3, 1, 2, 4],
        ),
    ],
)
def test_playing_order(bars, order):
    assert unfold(Score((Part((1,)),), tuple(bars))) == order


def test_tied_notes_are_struck_once():
    notes = struck_notes(parse_score("X:1\nM:2/4\nL:1/4\nK:C\nC D- | D E |", ".abc"))
    assert [(str(n.sounding), n.start, n.duration) for n in notes] == [("C4", 0, 1), ("D4", 1, 2), ("E4", 3, 1)]
