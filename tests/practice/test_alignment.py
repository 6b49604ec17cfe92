import random
from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from practice.playing import LEFT, RIGHT, changed, errors, play, study, take

from museagent.errors import MuseAgentError
from museagent.practice import OtherPieceError
from museagent.practice.grading import grade_performance
from museagent.score import Performance, PlayedNote

SCORE = study()


def follows(score, *stretches, **options):
    played = play(score, *stretches, **options)
    grading = grade_performance(score, Performance(tuple(note for note, _ in played)))
    assert [note.score_id for note in grading.notes] == [score_id for _, score_id in played]
    assert [bar.bar for bar in grading.bars] == [bar for stretch in stretches for bar in stretch]
    assert errors(grading) == []
    return grading


@pytest.mark.parametrize(
    "stretches",
    [
        [range(1, 13)],
        [range(5, 9)],
        [range(1, 5), range(3, 9)],
        [range(1, 4), range(9, 13)],
    ],
    ids=["whole", "middle only", "restart", "skip"],
)
def test_follows_practice(stretches):
    follows(SCORE, *stretches)


def test_a_drilled_bar_has_five_attempts():
    grading = follows(SCORE, [1, 2, 3], [3], [3], [3], [3, 4])
    assert [bar.attempt for bar in grading.attempts_at(3)] == [1, 2, 3, 4, 5]
    assert {note.attempt for note in grading.notes if note.bar == 3} == {1, 2, 3, 4, 5}


@given(
    st.lists(st.tuples(st.sampled_from([1, 3, 4, 5, 9, 10]), st.integers(2, 3)), min_size=1, max_size=5),
    st.integers(50, 180),
)
def test_any_order_of_passages_is_followed(passages, tempo):
    assume(all(sum(one) != other[0] for one, other in pairwise(passages)))  # going on after a pause is a hesitation
    follows(SCORE, *(range(first, first + count) for first, count in passages), tempo=tempo)


@pytest.mark.parametrize(("staff", "hand"), [(1, "right"), (2, "left")])
def test_one_hand_alone_is_no_error(staff, hand):
    assert {bar.hands for bar in follows(SCORE, range(1, 13), staves=[staff]).bars} == {hand}


@pytest.mark.parametrize("order", [[1, 2, 3, 4, 1, 2, 3, 5, 6, 7], [1, 2, 3, 5, 6, 7]], ids=["taken", "not taken"])
def test_repeats_and_endings(order):
    right, left = (changed(hand, b4=f"[1 {hand[3]} :|", b5=f"[2 {hand[4]} |") for hand in (RIGHT, LEFT))
    grading = follows(study(right, left), order)
    assert not [finding for finding in grading.findings if finding.kind in ("restart", "skip")]


def test_da_capo():
    score = study(changed(RIGHT, b4="A3 B A2 !fine!F2", b12="d2 F2 !D.C.!G4"))
    assert len({point.run for point in follows(score, [*range(1, 13), 1, 2, 3, 4]).tempo_curve}) == 1


def test_grace_notes():
    follows(study(changed(RIGHT, b3="{f}e2 d2 {de}c2 B2")), range(1, 6))


def test_a_trill_adds_no_extra_notes():
    score = study(changed(RIGHT, b2="d2 F2 TG4"))
    shake = [PlayedNote(4.7 + 0.1 * step, 4.78 + 0.1 * step, 67 if step % 2 else 69) for step in range(10)]
    grading = grade_performance(score, Performance((*take(score).notes, *shake)))
    assert errors(grading) == []
    assert sum(note.status == "ornament" for note in grading.notes) == 10


def test_a_rolled_chord():
    score = study(changed(RIGHT, b2="d2 F2 !arpeggio![GBdg]4"))
    rolled = [
        replace(n, onset=n.onset + (n.pitch - 67) * 0.03) if 4.5 < n.onset < 4.7 and n.pitch > 60 else n
        for n in take(score).notes
    ]
    assert errors(grade_performance(score, Performance(tuple(rolled)))) == []


def test_a_take_an_octave_off_is_told_once():
    high = Performance(tuple(replace(note, pitch=note.pitch + 12) for note in take(SCORE).notes))
    grading = grade_performance(SCORE, high)
    assert (grading.shift, errors(grading)) == (12, [])
    assert "an octave above" in grading.warnings[0]
    assert [note.pitch for note in grading.notes] == [note.pitch for note in high.notes]


def test_noodling_before_the_piece_is_left_out():
    rng = random.Random(1)
    noodling = [
        PlayedNote(0.3 * step - 12, 0.3 * step - 11.8, rng.choice([61, 63, 68, 70, 75, 80])) for step in range(25)
    ]
    grading = grade_performance(SCORE, Performance((*noodling, *take(SCORE).notes)))
    assert errors(grading) == []
    assert [note.status for note in grading.notes[:25]] == ["ignored"] * 25


def test_another_piece_in_the_same_key_is_not_graded():
    right = ["dBGB dBGB", "ecAc ecAc", "g4 G4", "FAdA FAdA", "b2 a2 b2 e2", "c6 E2", "DDEE FFAA", "g8"]
    left = ["G,,8", "A,,8", "B,,2 C,2 D,2 E,2", "D,,8", "E,,8", "A,2 A,2 A,2 A,2", "D,8", "G,,8"]
    with pytest.raises(OtherPieceError, match="another piece"):
        grade_performance(SCORE, take(study(right, left)))


def test_an_empty_take_gets_a_message():
    with pytest.raises(MuseAgentError, match="no playing"):
        grade_performance(SCORE, Performance(()))


def test_real_performances_meet_their_published_alignment(shared):
    from museagent.bench.alignment import measure_alignment
    from museagent.bench.performances import aligned_performances

    figures = measure_alignment(aligned_performances(shared, "Chopin_op10_no3_p0[12]|bwv_858"), splices=1)
    assert figures["whole"]["takes"] == 3
    assert figures["whole"]["all"] > 98.5
    assert figures["spliced"]["all"] > 95
