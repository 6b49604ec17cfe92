import pickle
import shutil
from dataclasses import replace
from random import Random

import pytest

from museagent.synth.pages import stock
from museagent.synth.pages.drawing import Drawing, Fill, Glyph, Region, Stroke, Symbol, Text, Voicing
from museagent.synth.pages.engraved import UnlabelledPage
from museagent.synth.pages.engraved_checks import faults
from museagent.synth.pages.lilypond import pages as lilypond_pages
from museagent.synth.pages.lilypond.listing import read_listing
from museagent.synth.pages.lilypond.running import Job, run_lilypond
from museagent.synth.pages.verovio import pages as verovio_pages
from museagent.synth.pages.verovio.running import run_verovio
from museagent.vocabulary import ATTRIBUTES, KINDS

PIECES = {
    "piano": r"""
        \new PianoStaff <<
          \new Staff { \key d \major \time 2/4
            \tuplet 3/2 { b'8(\p cis''-3 dis'') } \acciaccatura e''8 d''4~ |
            d''8. r16 <d'' fis''>4\arpeggio \bar ":|." }
          \new Staff { \clef bass \key d \major
            << { d8 e fis4 } \\ { d4 \once \hideNotes a,4 } >> | R2 }
        >>""",
    "broken": r"{ c'4 \noSuchCommand",
    "crosses": r"{ \override NoteHead.style = #'cross c'4 }",
}


def of_kind(drawing, kind):
    return sorted((symbol for symbol in drawing.symbols if symbol.kind == kind), key=lambda s: (round(s.x, 1), -s.y))


def heads_by_staff(drawing):
    middles = sorted(start.y for start in of_kind(drawing, "staff_start"))
    heads = of_kind(drawing, "head")
    return [[h for h in heads if abs(h.y + h.attributes["position"] / 2 - middle) < 0.2] for middle in middles]


def read(symbols, name):
    return [symbol.attributes.get(name, ATTRIBUTES[name][0]) for symbol in symbols]


@pytest.fixture(scope="module")
def listings(tmp_path_factory):
    if not shutil.which("lilypond"):
        pytest.skip("needs LilyPond")
    folder = tmp_path_factory.mktemp("lilypond")
    for name, music in PIECES.items():
        (folder / f"{name}-source.ly").write_text(music, encoding="utf-8")
    run_lilypond([Job(folder / f"{name}-source.ly", folder / f"{name}.txt", seed=1, plain=True) for name in PIECES])
    return folder


@pytest.fixture
def piano(listings):
    (page,) = read_listing(listings / "piano.txt")
    return lilypond_pages.draw_page(page)


def test_lilypond_notes_are_labelled_as_written(piano):
    upper, _ = heads_by_staff(piano)
    assert read(upper, "position") == [0, 1, 2, 3, 2, 2, 2, 4]
    assert read(upper, "value_down") == [0.5, 0.5, 0.5, 0, 1, 0.5, 1, 1]
    assert read(upper[:4], "tuplet_down") == [(3, 2)] * 3 + [(1, 1)]
    assert read(upper[:3], "beam_down") == ["begin", "continue", "end"]
    assert read(upper[:3], "accidental") == [None, None, 1]
    assert (upper[3].attributes["size"], upper[3].attributes["value_up"], upper[3].moment) == ("acciaccatura", 0.5, 0)
    assert upper[4].attributes["tie"] and upper[5].attributes["tied"] and upper[5].attributes["dots_down"] == 1
    assert upper[0].attributes["slur_start"] and upper[2].attributes["slur_end"]
    assert read(upper[5:], "arpeggio") == [False, True, True]
    assert upper[6].voicings == upper[7].voicings
    assert upper[4].voicings["down"].previous == upper[2].voicings["down"].chord
    assert upper[5].voicings["down"].previous == 0
    assert not list(faults(piano))


def test_a_shared_head_is_one_symbol_and_a_hidden_one_is_none(piano):
    upper, lower = heads_by_staff(piano)
    assert read(lower, "position") == [0, 1, 2]
    assert (lower[0].attributes["value_up"], lower[0].attributes["value_down"]) == (0.5, 1)
    assert lower[0].moment == upper[0].moment != lower[1].moment
    assert sum(isinstance(shape, Glyph) and shape.name.startswith("notehead") for shape in piano.shapes) == 11


def test_lilypond_signs_are_labelled(piano):
    counts = {"key_sharp": 4, "time_2": 2, "time_4": 2, "p": 1, "finger_3": 1, "tuplet_3": 1, "single": 2, "rest": 2}
    assert {kind: len(of_kind(piano, kind)) for kind in counts} == counts
    assert read(of_kind(piano, "clef_G") + of_kind(piano, "clef_F"), "position") == [-2, 2]
    assert read(of_kind(piano, "staff_start"), "link_above") == ["brace", None]
    assert read(of_kind(piano, "repeat_end"), "link_below") == [None, "line"]


def test_a_page_that_cannot_be_labelled_is_refused_and_a_broken_piece_stops_no_other(listings):
    (page,) = read_listing(listings / "crosses.txt")
    with pytest.raises(UnlabelledPage):
        lilypond_pages.draw_page(page)


@pytest.mark.parametrize(("name", "wrong", "fault"), [("position", 1, "position"), ("value_down", 0.25, "value")])
def test_the_checks_find_a_wrong_label(piano, name, wrong, fault):
    heads_by_staff(piano)[0][0].attributes[name] = wrong
    assert [kind for kind, _ in faults(piano)] == [fault]


def note(step, octave, length, kind, before="", after=""):
    pitch = f"<pitch><step>{step}</step><octave>{octave}</octave></pitch>"
    return f"<note>{before}{pitch}<duration>{length}</duration><voice>1</voice><type>{kind}</type>{after}</note>"


def test_verovio_notes_are_labelled_as_written(tmp_path):
    notes = (
        note("E", 4, 1, "eighth", after="<stem>up</stem><beam number='1'>begin</beam>"),
        note("G", 4, 1, "eighth", after="<accidental>natural</accidental><stem>up</stem><beam number='1'>end</beam>"),
        note("C", 5, 6, "half", after="<dot/><stem>down</stem><notations><fermata/></notations>"),
        note("E", 5, 6, "half", before="<chord/>", after="<dot/><stem>down</stem>"),
    )
    path = tmp_path / "song.musicxml"
    path.write_text(
        "<score-partwise><part-list><score-part id='P'><part-name/></score-part></part-list><part id='P'>"
        "<measure number='1'><attributes><divisions>2</divisions><key><fifths>-1</fifths></key>"
        f"<clef><sign>G</sign><line>2</line></clef></attributes>{''.join(notes)}</measure></part></score-partwise>",
        encoding="utf-8",
    )
    (page,) = run_verovio(path, Random(1))
    drawing = verovio_pages.draw_page(page)
    (heads,) = heads_by_staff(drawing)
    assert read(heads, "position") == [-4, -2, 1, 3]
    assert read(heads, "value_up") == [0.5, 0.5, 0, 0]
    assert read(heads, "beam_up") == ["begin", "end", None, None]
    assert (read(heads, "value_down"), read(heads, "dots_down")) == ([0, 0, 2, 2], [0, 0, 1, 1])
    assert read(heads, "accidental") == [None, 0, None, None]
    assert heads[2].voicings["down"].previous == heads[1].voicings["up"].chord
    assert read(of_kind(drawing, "key_flat"), "position") == [0]
    assert len(of_kind(drawing, "fermata")) == 1
    assert not list(faults(drawing))


def random_drawing(rng):
    def point():
        return rng.randint(-50, 4000) / stock.STEPS_A_SPACE, rng.randint(-50, 4000) / stock.STEPS_A_SPACE

    def points():
        return [point() for _ in range(rng.randint(2, 5))]

    drawing = Drawing(120, 160)
    for _ in range(rng.randint(0, 12)):
        glyph = Glyph("gClef", *point(), rng.choice((1.0, 0.75)), rng.random() < 0.5, rng.choice((None, 1.25)))
        drawing.shapes += [
            glyph,
            Stroke(points(), 0.12, "stem"),
            Fill(points()),
            Text("più", *point(), 1.5, region=None),
        ]
        drawing.regions.append(Region("staff", points()))
        attributes = {name: rng.choice(ATTRIBUTES[name]) for name in rng.sample(sorted(ATTRIBUTES), 6)}
        ways = rng.sample(("up", "down"), rng.randint(0, 2))
        voicings = {way: Voicing(rng.randint(1, 4), rng.randint(0, 4), rng.randint(0, 4)) for way in ways}
        drawing.symbols.append(Symbol(rng.choice(KINDS), *point(), attributes, rng.randint(0, 9), voicings))
    return drawing


def test_a_stock_keeps_its_pages(tmp_path):
    def in_order(drawing):
        return replace(drawing, shapes=sorted(drawing.shapes, key=repr), regions=sorted(drawing.regions, key=repr))

    drawings = [Drawing(1, 1), *(random_drawing(Random(seed)) for seed in range(30))]
    stock.save(drawings, tmp_path / "shard.zip")
    loaded = pickle.loads(pickle.dumps(stock.load(tmp_path / "shard.zip")))
    assert list(map(in_order, loaded)) == list(map(in_order, drawings))
    assert loaded[-2:] == [loaded[29], loaded[30]]
