import shutil
import subprocess
import sys
from dataclasses import replace
from fractions import Fraction
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from museagent import formats, sheet
from museagent.api.corrections import correct, corrected_score, undo_correction
from museagent.api.library import add_to_library
from museagent.api.loading import load_score
from museagent.api.search import search
from museagent.api.stand import playback, transposed
from museagent.errors import MuseAgentError
from museagent.score import BASS, Meter, Place
from museagent.score.edits import Edit, Kind, edited


def tune(body, key="C"):
    return formats.parse_score(f"X:1\nM:4/4\nL:1/4\nK:{key}\n{body}\n", ".abc")


def names(score, index, staff=1):
    chords = (chord for chord in score.bars[index].chords if chord.staff == staff)
    return " ".join("+".join(str(note.pitch) for note in chord.notes) or "rest" for chord in chords)


def target(score, index, position):
    chord = score.bars[index].chords[position]
    return chord.notes[0].id if chord.notes else chord.id


@pytest.mark.parametrize(
    ("body", "position", "edit", "expected"),
    [
        ("E G A B", 0, Edit("step", steps=1), "F♯4 G4 A4 B4"),
        ("_B A A G", 1, Edit("step", steps=1), "B♭4 B♭4 A4 G4"),
        ("c c =c c", 0, Edit("accidental", alter=1), "C♯5 C♯5 C5 C5"),
        ("D G A B", 0, Edit("add"), "D4+F♯4 G4 A4 B4"),
        ("z G A B", 0, Edit("add"), "B4 G4 A4 B4"),
        ("D G A", 1, Edit("insert"), "D4 G4 G4 A4"),
        ("G A B", 0, Edit("insert", before=True), "G4 G4 A4 B4"),
        ("D G A B", 1, Edit("remove"), "D4 rest A4 B4"),
        ("D z G A B", 1, Edit("remove"), "D4 G4 A4 B4"),
    ],
)
def test_note_edits(body, position, edit, expected):
    score = tune(f"G4 | {body} | G4 |]", "G")
    assert names(edited(score, 1, replace(edit, target=target(score, 1, position))), 1) == expected


def test_a_value_moves_the_rest_of_the_voice_and_says_if_the_bar_adds_up():
    score = tune("G4 | C D E F | G4 |]")
    long = edited(score, 1, Edit("value", target(score, 1, 0), dots=1))
    assert long.bars[1].doubts == ("staff 1 holds 4.5 quarter notes, where the bar should have 4",)
    right = edited(long, 1, Edit("value", target(score, 1, 1), value=Fraction(1, 2)))
    assert [chord.onset for chord in right.bars[1].chords] == [0, Fraction(3, 2), 2, 3]
    assert (right.bars[1].length, right.bars[1].doubts) == (4, ())


def test_tied_notes_move_together():
    score = tune("C2 D2- | D4- | D2 D2 |]")
    moved = edited(score, 1, Edit("step", target(score, 1, 0), steps=1))
    assert [names(moved, index) for index in range(3)] == ["C4 E4", "E4", "E4 D4"]


def test_a_tie_carries_its_accidental_over_the_barline_and_can_be_undone():
    score = tune("C2 ^F2 | F2 F2 |]")
    tie = Edit("tie", target(score, 0, 1))
    tied = edited(score, 0, tie)
    assert [note[:3] for note in playback(tied).notes] == [(0, 2, 60), (2, 4, 66), (6, 2, 65)]
    assert len(playback(edited(tied, 0, tie)).notes) == 4
    with pytest.raises(MuseAgentError, match="no C4 follows"):
        edited(score, 0, Edit("tie", target(score, 0, 0)))


@pytest.mark.parametrize(
    ("body", "notes", "onsets"),
    [
        ("C/D/E/ F G A", 3, "0 1/3 2/3 1 2 3"),
        ("C D/ F G A", 3, "0 2/3 1 2 3"),
        ("C/D//E//F/ G A B", 3, "0 1/3 1/2 2/3 1 2 3"),
        ("C//D//E//F//G// A3", 5, "0 1/5 2/5 3/5 4/5 1"),
    ],
)
def test_a_tuplet_makes_a_long_bar_add_up_and_can_be_undone(body, notes, onsets):
    score = tune(f"G4 | {body} | G4 |]")
    grouped = edited(score, 1, Edit("tuplet", target(score, 1, 0), notes=notes))
    assert " ".join(str(chord.onset) for chord in grouped.bars[1].chords) == onsets
    assert (grouped.bars[1].length, grouped.bars[1].doubts) == (4, ())
    plain = edited(grouped, 1, Edit("tuplet", target(score, 1, 1)))
    assert plain.bars[1].chords == score.bars[1].chords


def test_missed_notes_go_into_a_gap_or_a_new_voice_and_move_nothing():
    score = tune("G4 | x d e f | G4 |]")
    name = next(chord.notes[0].id for chord in score.bars[1].chords if chord.notes)
    score = edited(edited(score, 1, Edit("insert", name, before=True)), 1, Edit("voice", name))
    found = [(chord.voice, chord.onset) for chord in score.bars[1].chords]
    assert (found, names(score, 1)) == ([(1, 0), (1, 1), (1, 2), (1, 3), (2, 1)], "D5 D5 E5 F5 B4")


def test_signs_hold_until_the_next_one():
    score = tune("F4 | F =F c2 | [K:F] B4 |]")
    keyed = edited(score, 1, Edit("key", fifths=2))
    assert [names(keyed, index) for index in range(3)] == ["F4", "F♯4 F4 C♯5", "B♭4"]
    assert names(edited(score, 1, Edit("clef", clef=BASS)), 1) == "A2 A2 E3"
    metered = edited(score, 1, Edit("meter", meter=Meter(2, 2)))
    assert [str(bar.meter) for bar in metered.bars] == ["4/4", "2/2", "2/2"]


EDITS = st.builds(
    Edit,
    st.sampled_from(get_args(Kind)),
    notes=st.sampled_from([0, 2, 3, 5]),
    before=st.booleans(),
    steps=st.integers(-7, 7),
    alter=st.integers(-2, 2),
    value=st.sampled_from([Fraction(1, 4), Fraction(1), Fraction(4)]),
    dots=st.integers(0, 1),
    clef=st.just(BASS),
    fifths=st.integers(-7, 7),
    meter=st.just(Meter(6, 8)),
)


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 9), EDITS), max_size=8))
def test_any_edits_leave_a_score_that_can_be_saved(edits):
    score = tune("(C/D/ E) [FA]2- | [FA] (3G/A/B/ {d}c z | z4 |]")
    for index, position, edit in edits:
        try:
            name = target(score, index, position % len(score.bars[index].chords))
            score = edited(score, index, replace(edit, target=name))
        except MuseAgentError:
            continue
    again = formats.parse_score(formats.score_bytes(score, ".musicxml").decode(), ".musicxml")
    assert [note[2] for note in playback(again).notes] == [note[2] for note in playback(score).notes]
    assert b"<measure" in formats.score_bytes(score, ".mei")


def test_corrections_reach_copies_and_the_library_and_can_be_undone(minuet, tmp_path):
    add_to_library(minuet, jobs=1)
    correct(minuet, 1, Edit("step", target(load_score(minuet), 1, 0), steps=4))
    assert names(load_score(shutil.copy(minuet, tmp_path / "copy.abc")), 1) == "A5 G4 G4"
    assert [hit.bar for hit in search(pitch="A5 G4 G4 E5") if not hit.errors] == [2]
    assert undo_correction(minuet) == 1
    assert (names(load_score(minuet), 1), corrected_score(minuet)[1]) == ("D5 G4 G4", [])
    assert all(hit.errors for hit in search(pitch="A5 G4 G4 E5"))


def test_the_command_line_exports_the_corrected_notes_and_heading(minuet, tmp_path):
    correct(minuet, 0, Edit("heading", title="Menuet  in G", composer="Petzold"))
    correct(minuet, 1, Edit("tie", target(load_score(minuet), 1, 1)))
    command = [sys.executable, "-c", "from museagent.cli import main; main()"]
    subprocess.run([*command, "read", minuet, "-o", tmp_path / "out.musicxml"], check=True, capture_output=True)
    saved = formats.read_score(tmp_path / "out.musicxml")
    assert (saved.title, saved.composer, saved.bars[1].chords[1].notes[0].tie) == ("Menuet in G", "Petzold", True)


def test_a_bar_changed_in_the_file_wins_over_its_correction(minuet):
    for index in (1, 3):
        correct(minuet, index, Edit("step", target(load_score(minuet), index, 0), steps=1))
    minuet.write_text(minuet.read_text().replace("| d G G |", "| B G G |"))
    assert [names(load_score(minuet), index) for index in (1, 3)] == ["B4 G4 G4", "A5 G4 G4"]


@pytest.fixture
def reads_as(monkeypatch):
    """Stands in for the reader, with bars side by side from `left`."""

    def install(body, left=0.0):
        score = tune(body)
        boxes = [(left + at / 10, 0.1, left + (at + 1) / 10, 0.2) for at in range(len(score.bars))]
        bars = tuple(replace(bar, place=Place(1, box)) for bar, box in zip(score.bars, boxes, strict=True))
        monkeypatch.setattr(sheet, "reader_version", lambda: body)
        monkeypatch.setattr(sheet, "read_pages", lambda *_, **__: replace(score, bars=bars))

    return install


def test_corrections_survive_a_new_reader_and_a_new_scan(reads_as, tmp_path):
    scan = tmp_path / "page.png"
    scan.write_bytes(b"first scan")
    reads_as("C D E F | G A B c | c B A A | F E D C | C E G c |]", left=0.1)
    correct(scan, 2, Edit("step", target(load_score(scan), 2, 3), steps=-1))
    correct(scan, 0, Edit("key", fifths=-1))

    reads_as("z4 | C D E F | G A B c | c z z z | F E D C | C E G c |]")
    assert names(load_score(scan), 3) == "C5 B♭4 A4 G4"
    assert names(load_score(scan), 2) == "G4 A4 B♭4 C5"

    scan.write_bytes(b"second scan")
    reads_as("C D E F | G A B d | c B B A | F E D C | C E G c |]", left=0.35)
    assert names(load_score(scan), 2) == "C5 B♭4 A4 G4"

    scan.write_bytes(b"another piece")
    reads_as("e2 g2 | a4 | d e f g | e4 | c4 |]")
    assert not corrected_score(scan)[1]


@pytest.mark.parametrize(("semitones", "fifths", "note"), [(1, -4, "A♭4"), (-2, -1, "F4"), (12, 1, "G5")])
def test_transposing_chooses_the_plainer_key(semitones, fifths, note):
    moved = transposed(tune("G4 |]", "G"), semitones)
    assert (moved.bars[0].keys[0].key.fifths, names(moved, 0)) == (fifths, note)
