"""MusiXQA's pages and answers."""

import random
import shutil
from dataclasses import replace
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from museagent.bench.musixqa import typesetting
from museagent.bench.musixqa.answers import NOTATIONS, kern_plus, notes_text
from museagent.bench.musixqa.from_midi import midi_sheet
from museagent.bench.musixqa.generate import generate
from museagent.bench.musixqa.questions import determines_chord, page_questions
from museagent.bench.musixqa.sampling import random_sheet
from museagent.bench.musixqa.sheet import Event, SheetBar, triads, written
from museagent.bench.musixqa.truth import score_of
from museagent.bench.runner.values import is_right
from museagent.errors import MuseAgentError
from museagent.formats import parse_score, score_bytes, write_score
from museagent.score import Pitch

needs_tex = pytest.mark.skipif(not shutil.which("musixflx"), reason="MusiXTeX is not installed")
C4 = Pitch.parse("C4")


@pytest.fixture
def tune(tmp_path):
    abc = "X:1\nM:3/4\nL:1/8\nQ:1/4=90\nK:G\n[GB]2 ^c2 d2-|d2 z2 f2|g3 a b2|g6|]"
    write_score(parse_score(abc, ".abc"), tmp_path / "tune.mid")
    return tmp_path / "tune.mid"


@given(st.integers())
def test_bars_are_full_and_keep_to_their_chords(seed):
    sheet = random_sheet(random.Random(seed))
    assert sheet.bars[0].chord == triads(sheet.fifths, minor=sheet.minor)[0]
    assert 1 <= sheet.repeat[0] < sheet.repeat[1] <= len(sheet.bars)
    for bar in sheet.bars:
        assert bar.tones <= set(bar.chord.tones)
        for staff in bar.staves:
            assert sum(event.length for event in staff) == 4 * sheet.meter.beats
            assert 1 <= sum(not event.tie for event in staff) <= 3 * sheet.meter.beats


def test_every_setting_of_the_paper_occurs():
    sheets = [random_sheet(random.Random(seed)) for seed in range(200)]
    assert len({(sheet.fifths, sheet.minor) for sheet in sheets}) == 30
    assert {len(sheet.bars) for sheet in sheets} == set(range(10, 21))
    assert len({(sheet.clefs, sheet.meter) for sheet in sheets}) == 9
    assert len({(sheet.spacing, sheet.large, sheet.beamed) for sheet in sheets}) == 16
    assert len({(sheet.chord_names, sheet.bar_numbers) for sheet in sheets}) == 4


def test_lengths_are_dotted_before_they_are_tied():
    assert kern_plus(written(0, 7, C4, beat=None)) == "q..C4"
    assert kern_plus(written(0, 5, C4, beat=None)) == "qC4~ sC4"
    assert kern_plus(written(1, 10, C4, beat=4)) == "e.C4~ qC4~ eC4"
    assert notes_text({"bass": written(0, 3, C4, beat=4, held=True)}, "json") == '[{"pitch": "C4", "duration": "8._"}]'


def test_triads_and_the_bars_that_determine_them():
    assert [triad.symbol for triad in triads(7, minor=True)] == ["A#m", "B#dim", "C#", "D#m", "E#m", "F#", "G#"]
    for names, determined in (("C4 G4", True), ("C4 E4", False), ("C4 E4 A4", True), ("B3", False)):
        assert determines_chord(SheetBar((tuple(Event(0, 1, Pitch.parse(n)) for n in names.split()),)), 0) == determined


@given(st.integers())
def test_answers_agree_with_the_truth_file(seed):
    rng = random.Random(seed)
    sheet = random_sheet(rng)
    score = parse_score(score_bytes(score_of(sheet), ".musicxml").decode(), ".musicxml")
    letters = {Fraction(4): "w", Fraction(2): "h", Fraction(1): "q", Fraction(1, 2): "e", Fraction(1, 4): "s"}
    lines = [
        " ".join(f"{letters[c.value]}{'.' * c.dots}{c.notes[0].pitch}{'~' * c.notes[0].tie}" for c in chords)
        for bar in score.bars
        for staves in ((1,), (2,), (1, 2))
        for chords in [sorted((c for c in bar.chords if c.staff in staves), key=lambda c: (c.staff, c.onset))]
    ]
    for question in page_questions(sheet, "page.png", rng, split="all", notations=NOTATIONS):
        assert is_right(question, question.answer)
        assert question.kind != "notes" or any(is_right(question, line) for line in lines)


def test_a_midi_file_gives_its_top_line(tune):
    sheet = midi_sheet(tune, random.Random(1))
    assert (sheet.fifths, sheet.tempo_bpm, str(sheet.meter), sheet.clefs) == (1, 90, "3/4", ("treble",))
    assert [kern_plus(bar.staves[0]) for bar in sheet.bars[:2]] == ["qB4 qC#5 qD5~", "qD5 qr qF#5"]


@needs_tex
def test_a_seed_gives_the_same_page_and_questions(tmp_path, tune):
    one, two = (generate(tmp_path / name, seed=3, limit=9) for name in "ab")
    assert one == two and len(one) == 9
    assert (tmp_path / "a" / one[0].files[0]).read_bytes().startswith(b"\x89PNG")
    assert {question.category for question in generate(tmp_path, seed=0, limit=10, midi=tune)} == {
        "ocr",
        "omr",
        "layout",
    }


@needs_tex
def test_music_too_long_for_a_page_is_shortened():
    sheet = next(
        s for seed in range(99) if len((s := random_sheet(random.Random(seed))).clefs) == 2 and len(s.bars) > 17
    )
    fitted, _ = typesetting.typeset(replace(sheet, large=True, spacing=2, repeat=(2, len(sheet.bars))), dpi=30)
    assert fitted.repeat == (2, len(fitted.bars)) and len(fitted.bars) < len(sheet.bars)


def test_missing_tex_names_its_package(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(MuseAgentError, match="texlive-music"):
        generate(tmp_path, seed=0, limit=1)
