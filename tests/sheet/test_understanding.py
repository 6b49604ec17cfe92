"""From what is written on a page to a score, with pages written down by hand instead of seen."""

from fractions import Fraction

import pytest

from museagent.score import BASS, TREBLE, Clef, Meter, Place
from museagent.score.repeats import unfold
from museagent.sheet.combine import combine
from museagent.sheet.endings import numbers_in
from museagent.sheet.heading import read_heading
from museagent.sheet.pieces import split_pieces
from museagent.sheet.terms import mend_direction, mend_title
from museagent.sheet.written import Caption, Event, Stretch, WrittenBar, WrittenClef, WrittenHead, WrittenSystem

PLACE = Place(1, (0, 0, 1, 1))
THIRD = Fraction(1, 3)


def note(x, value, position=0, *, staff=0, stem="up", accidental=None, tie=0.0, tied=0.0, or_value=None):
    values = [(Fraction(value), 0, 0.0)] + ([(Fraction(or_value), 0, 1.5)] if or_value else [])
    head = WrittenHead(staff, position, accidental, tie, tied, PLACE)
    return Event(x, -position / 2, staff, [head], stem, values, {(1, 1): 0, (3, 2): 6}, "normal", 9, 9, 0, None)


def bar(*events, **fields):
    return WrittenBar(0, 40, PLACE, sorted(events, key=lambda event: event.x), **{"closes": "single"} | fields)


def system(*bars, staves=1, fifths=0, meter=None, **fields):
    bars[0].clefs[:0] = [WrittenClef(staff, 0, BASS if staff else TREBLE) for staff in range(staves)]
    bars[0].keys, bars[0].meter = dict.fromkeys(range(staves), fifths), meter
    return WrittenSystem((staves,), (1.0,) * staves, 0, 120, list(bars), **fields)


def quarters(count, position=0):
    return bar(*(note(5 + 5 * beat, 1, position) for beat in range(count)))


def rhythm(score, index, staff=1):
    return [(chord.onset, chord.duration) for chord in score.bars[index].chords if chord.staff == staff]


def names(score, index):
    return [str(note.pitch) for chord in score.bars[index].chords for note in chord.notes]


def test_unmarked_triplets_are_found_against_the_other_hand():
    right = [note(5 + 3 * index, 0.5) for index in range(6)]
    score = combine([system(bar(*right, note(5, 1, staff=1), note(14, 1, staff=1)), staves=2, meter=Meter(2, 4))])
    assert rhythm(score, 0) == [(index * THIRD, THIRD) for index in range(6)]
    assert rhythm(score, 0, 2) == [(0, 1), (1, 1)]


def test_the_second_likeliest_value_wins_where_only_it_adds_up():
    middle = bar(note(5, 1), note(10, 0.25, or_value=0.5), note(13, 0.5))
    score = combine([system(quarters(2), middle, quarters(2), meter=Meter(2, 4))])
    assert rhythm(score, 1) == [(0, 1), (1, 0.5), (1.5, 0.5)]


def test_a_voice_may_enter_without_rests():
    events = [note(5 + 5 * beat, 1, 4) for beat in range(3)] + [note(10, 2, -4, stem="down")]
    chords = combine([system(bar(*events), meter=Meter(3, 4))]).bars[0].chords
    assert [(c.voice, c.onset) for c in chords if c.duration == 2] == [(2, 1)]


def test_a_bar_that_does_not_add_up_is_doubtful_and_shifts_nothing():
    score = combine([system(quarters(3), quarters(2), quarters(3), quarters(3), meter=Meter(3, 4))])
    assert [b.doubtful for b in score.bars] == [False, True, False, False]
    assert [(b.number, b.length) for b in score.bars] == [(1, 3), (2, 3), (3, 3), (4, 3)]


def test_a_first_bar_that_is_nearly_full_is_no_pickup():
    first = bar(note(5, 2), note(15, 1), note(20, 0.5), note(25, 0.25))
    first.events[-1].values.append((Fraction(1, 2), 0, 3.0))
    assert combine([system(first, quarters(4), quarters(4), meter=Meter(4, 4))]).bars[0].number == 1


def test_a_pickup_is_no_fault():
    score = combine([system(quarters(1), quarters(3), quarters(2), meter=Meter(3, 4))])
    assert [(b.number, b.length, b.doubtful) for b in score.bars] == [(0, 1, False), (1, 3, False), (2, 2, False)]


@pytest.mark.parametrize("printed", [None, Meter(2, 4)])
def test_a_missing_or_misread_meter_comes_from_the_bars(printed):
    score = combine([system(*(quarters(3) for _ in range(6)), meter=printed)])
    assert {b.meter for b in score.bars} == {Meter(3, 4)}


def test_the_bars_choose_among_what_an_unclear_meter_could_be():
    line = system(quarters(5), quarters(5), quarters(5), meter=Meter(6, 4))
    line.bars[0].other_meters = {Meter(5, 4): 2.0}
    assert combine([line]).bars[0].meter == Meter(5, 4)


def test_one_misread_key_signature_is_outvoted():
    score = combine([system(quarters(2, 4), fifths=fifths, meter=None) for fifths in (1, 1, 0, 1)])
    assert [names(score, index)[0] for index in range(4)] == ["F♯5"] * 4


def test_an_unsure_clef_is_dropped_when_the_next_line_contradicts_it():
    doubtful = bar(note(45, 2), clefs=[WrittenClef(0, 42, BASS, 0.6)])
    score = combine([system(quarters(2), doubtful, meter=Meter(2, 4)), system(quarters(2))])
    assert names(score, 1) == ["B4"]


def test_an_accidental_lasts_the_bar_and_through_a_tie():
    first = bar(note(5, 1, 1, accidental=1), note(10, 1, 1, tie=0.9))
    second = bar(note(5, 1, 1, tied=0.9), note(10, 1, 1))
    score = combine([system(first, second, meter=Meter(2, 4))])
    assert names(score, 0) + names(score, 1) == ["C♯5", "C♯5", "C♯5", "C5"]
    assert score.bars[0].chords[1].notes[0].tie


def test_an_octave_line_goes_on_to_the_next_system():
    first = system(quarters(2), meter=Meter(2, 4), stretches=[Stretch("octave", 8, 120, 0, 1)])
    score = combine([first, system(quarters(2), stretches=[Stretch("octave", 2, 7, 0)])])
    assert names(score, 0) + names(score, 1) == ["B4", "B5", "B5", "B4"]


def test_repeat_signs_imply_the_ones_that_were_missed():
    bars = [bar(note(5, 2), closes=kind) for kind in ("repeat_end", "single", "single", "final")]
    bars[3].ending = (2,)
    score = combine([system(*bars, meter=Meter(2, 4))])
    assert unfold(score) == [0, 0, 1, 2, 1, 3]
    assert score.bars[1].repeat_start


def test_endings_go_on_to_the_next_line_and_count_on():
    def half(**fields):
        return bar(note(5, 2), **fields)

    first = system(half(), half(ending=(1, 2)), meter=Meter(2, 4))
    second = system(half(), half(closes="repeat_end"), half(ending=(1,)))
    score = combine([first, second, system(half(in_bracket=True), half())])
    assert [b.endings for b in score.bars] == [(), (1, 2), (1, 2), (1, 2), (3,), (3,), ()]


@pytest.mark.parametrize(
    ("label", "numbers"),
    [("2.", (2,)), ("1, 2", (1, 2)), ("1.2.3.", (1, 2, 3)), ("1.-4.", (1, 2, 3, 4)), ("1ma", (1,)), ("1.5", ())],
)
def test_the_label_of_an_ending(label, numbers):
    assert numbers_in(label) == numbers


def test_one_missed_eight_under_a_clef_is_outvoted():
    lines = [system(quarters(2), meter=Meter(2, 4)) for _ in range(3)]
    for line in lines[::2]:
        line.bars[0].clefs[0].clef = Clef("G", 2, -1)
    assert names(combine(lines), 1) == ["B3", "B3"]


def test_a_book_is_split_at_a_final_barline_and_a_new_meter():
    closing = system(bar(note(5, 2), closes="final"))
    systems = [system(quarters(2), meter=Meter(2, 4)), closing, system(quarters(3), meter=Meter(3, 4))]
    assert [len(piece) for piece in split_pieces(systems)] == [2, 1]


@pytest.mark.parametrize(
    ("lines", "title", "composer"),
    [
        (
            [("Trois Valses.", 0.5, 4), ("À Madame Marie", 0.1, 2), ("F. CHOPIN. Op. 64", 0.9, 2)],
            "Trois Valses",
            "F. CHOPIN",
        ),
        ([("SONATE", 0.5, 3), ("von", 0.5, 1), ("J. HAYDN.", 0.5, 4)], "SONATE", "J. HAYDN"),
        ([("A Little Tune", 0.5, 3), ("Edited by A. Teacher", 0.9, 2)], "A Little Tune", ""),
    ],
)
def test_title_and_composer(lines, title, composer):
    assert read_heading([Caption(*line) for line in lines])[:2] == (title, composer)


def beamed(count, value, start=5):
    events = [note(start + 2 * index, value) for index in range(count)]
    for index, event in enumerate(events):
        event.beam = "begin" if index == 0 else "end" if index == count - 1 else "continue"
    return events


def linked(events):
    for index, event in enumerate(events):
        if event.beam in ("continue", "end"):
            event.beamed[index - 1] = event.follows[index - 1] = 0.99
    return bar(*events)


def test_seven_notes_under_a_beam_may_be_an_unmarked_septuplet():
    score = combine([system(quarters(2), linked([*beamed(7, 0.25), note(22, 1)]), quarters(2), meter=Meter(2, 4))])
    assert rhythm(score, 1) == [(Fraction(index, 7), Fraction(1, 7)) for index in range(7)] + [(1, 1)]


@pytest.mark.parametrize(("arc", "tied"), [(0.9, True), (0.0, False)])
def test_a_faint_tie_is_believed_where_a_curve_joins_the_notes(arc, tied):
    first, second = note(5, 1, tie=0.05), note(10, 1, tied=0.05)
    second.heads[0].arc = arc
    score = combine([system(bar(first, second), meter=Meter(2, 4))])
    assert score.bars[0].chords[0].notes[0].tie == tied


def test_a_head_that_may_have_been_overlooked_makes_its_bar_doubtful():
    middle = quarters(2)
    middle.clarity = 0.3
    score = combine([system(quarters(2), middle, quarters(2), meter=Meter(2, 4))])
    assert [b.doubts for b in score.bars] == [(), ("a note or accidental is hard to read",), ()]


def test_a_title_may_take_two_lines_and_a_name_be_widely_spaced():
    lines = [Caption("Variations on a Theme", 0.5, 3, 10), Caption("of the Sea", 0.5, 2.8, 14)]
    lines += [Caption("for four hands", 0.5, 1.5, 18), Caption("W. A. MO ZART.", 0.5, 2, 24)]
    assert read_heading(lines) == ("Variations on a Theme of the Sea", "W. A. MOZART", ("for four hands",))


@pytest.mark.parametrize(
    ("read", "meant"),
    [
        ("Tegato", "legato"),
        ("ALLBGRo", "ALLEGRO"),
        ("Allegretto4", "Allegretto"),
        (", poco ritenuio", "poco ritenuto"),
        ("molta voce", "molta voce"),
        ("wie aus der Ferne", "wie aus der Ferne"),
    ],
)
def test_a_misread_term_is_mended(read, meant):
    assert mend_direction(read) == meant


def test_a_gap_in_spaced_capitals_is_closed():
    assert [mend_title(text) for text in ("SONAT E IN C", "S UITE V")] == ["SONATE IN C", "SUITE V"]
