"""The whole reader, with its weights."""

import io
import runpy
from pathlib import Path

import numpy as np
import pypdfium2 as pdfium
import pytest
from PIL import Image, ImageDraw, ImageOps

from museagent import sheet
from museagent.bench.reading_metrics import compare, percentages
from museagent.errors import FileError
from museagent.formats import read_score, write_score

EXAMPLE = Path(__file__).parents[2] / "examples" / "minuet.pdf"
TRUTH = read_score(EXAMPLE.with_suffix(".abc"))


def note_f1(score, truth=TRUTH):
    return percentages(compare(truth, score))["note_f1"]


@pytest.fixture(scope="module")
def reading():
    return sheet.read_pages([EXAMPLE])


@pytest.fixture(scope="module")
def picture():
    page = sheet.page_image(EXAMPLE, 1)
    return ImageOps.expand(page.crop(ImageOps.invert(page).getbbox()), 60, 255)


def prose():
    page = Image.new("L", (900, 1200), 255)
    ImageDraw.Draw(page).text((60, 60), "A preface, with not a note in it. " * 2 + "\nMore of it.\n" * 14, font_size=24)
    return page


def test_the_example(reading):
    assert note_f1(reading) == 100
    assert (reading.title, reading.composer) == ("Minuet in G", "Christian Petzold")
    assert [mark.text for mark in reading.bars[0].marks if mark.kind == "tempo"] == ["Allegretto"]
    assert [bar.number for bar in reading.bars] == list(range(1, 17))
    assert reading.bars[-1].repeat_times == 2


def test_notes_lie_in_their_bars_and_on_ink(reading):
    page = np.asarray(sheet.page_image(EXAMPLE, 1))
    for bar in reading.bars:
        for note in (note for chord in bar.chords for note in chord.notes):
            left, top, right, bottom = note.place.box
            assert bar.place.box[0] < left < bar.place.box[2] and bar.place.box[1] < top < bar.place.box[3]
            rows, columns = (np.array([(top, bottom), (left, right)]) * np.array(page.shape)[:, None]).astype(int)
            assert (page[slice(*rows), slice(*columns)] < 128).mean() > 0.2


def test_the_overlay_is_the_page_with_colour_on_it(reading):
    (overlay,) = sheet.draw_overlay(reading, [EXAMPLE])
    assert overlay.size == sheet.page_image(EXAMPLE, 1).size
    assert (np.ptp(np.asarray(overlay), axis=2) > 60).sum() > 10_000


def transparent(page):
    black = Image.new("RGBA", page.size)
    black.putalpha(ImageOps.invert(page))
    return black


def shadowed(page):
    return Image.fromarray((np.asarray(page) * np.linspace(0.35, 0.9, page.width) + 20).astype(np.uint8))


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("sideways.png", lambda page: page.rotate(90, expand=True)),
        ("upside down.webp", lambda page: page.rotate(180)),
        ("skewed.JPG", lambda page: shadowed(page.rotate(4, Image.Resampling.BICUBIC, expand=True, fillcolor=255))),
        ("negative.png", ImageOps.invert),
        ("deep.tif", lambda page: Image.fromarray(np.asarray(page).astype(np.uint16) * 257)),
        ("cmyk.jpg", lambda page: page.convert("CMYK")),
        ("transparent.png", transparent),
        ("coarse.png", lambda page: page.resize((page.width * 4 // 9, page.height * 4 // 9))),
    ],
)
def test_pictures_as_people_save_them(picture, tmp_path, name, change):
    change(picture).save(tmp_path / name)
    assert note_f1(sheet.read_pages([tmp_path / name])) > 95


def test_a_tiff_is_turned_and_stretched_as_its_tags_say(tmp_path):
    page = Image.fromarray(np.random.default_rng(0).integers(0, 256, (60, 100), np.uint8))
    page.rotate(90, expand=True).save(tmp_path / "turned.tif", tiffinfo={274: 6})
    assert sheet.page_image(tmp_path / "turned.tif", 1).tobytes() == page.tobytes()
    page.save(tmp_path / "fax.tif", dpi=(200, 100))
    assert sheet.page_image(tmp_path / "fax.tif", 1).size == (100, 120)


def test_a_page_without_music_costs_only_itself(picture, tmp_path):
    prose().save(tmp_path / "book.tiff", save_all=True, append_images=[picture])
    score = sheet.read_pages([tmp_path / "book.tiff"])
    assert note_f1(score) > 95
    assert {bar.place.page for bar in score.bars} == {2}
    assert [warning.split(" was ")[0] for warning in score.warnings] == ["page 1"]


def saved(image, kind):
    image.save(buffer := io.BytesIO(), kind)
    return buffer.getvalue()


def locked_pdf():
    """The example, claiming to be encrypted under a password that is not the empty one."""
    pdfium.PdfDocument(EXAMPLE).save(buffer := io.BytesIO())
    head, _, tail = buffer.getvalue().rpartition(b"/Root")
    return head + b"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O(%s)/U(%s)>>/Root" % (b"o" * 32, b"u" * 32) + tail


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("cut.pdf", lambda: EXAMPLE.read_bytes()[:900], "cut short"),
        ("locked.pdf", locked_pdf, "password"),
        ("cut.png", lambda: saved(prose(), "PNG")[:2000], "cut short"),
        ("words.jpg", lambda: b"not a picture", "not a picture"),
        ("preface.png", lambda: saved(prose(), "PNG"), "no music"),
        ("blank.pdf", lambda: saved(Image.new("L", (600, 800), 255), "PDF"), "no music"),
        ("dot.png", lambda: saved(Image.new("L", (1, 1)), "PNG"), "too small"),
        ("huge.png", lambda: saved(Image.new("1", (13_000, 13_000)), "PNG"), "megapixels"),
    ],
)
def test_a_bad_file_gets_one_line_with_its_name_and_the_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content())
    with pytest.raises(FileError, match=f"^[^\n]*{name}: [^\n]*{cause}[^\n]*$"):
        sheet.read_pages([tmp_path / name])


def test_a_page_that_is_not_there():
    with pytest.raises(FileError, match="no page 3"):
        sheet.read_pages([EXAMPLE], pages=[1, 3])


def test_a_real_scan_by_our_measure_and_by_the_reference_one(shared, tmp_path):
    piece = shared / "scans" / "chopin-schirmer" / "mazurka24-1"
    score = sheet.read_pages([piece / "score.pdf"])
    write_score(score, tmp_path / "read.musicxml")
    tool = runpy.run_path(str(shared / "tools" / "note_f1.py"))
    counts = tool["compare"](tool["read_bars"](piece / "truth.krn"), tool["read_bars"](tmp_path / "read.musicxml"))
    assert 200 * counts["right"] / counts["notes"] > 90
    assert note_f1(score, read_score(piece / "truth.krn")) == round(200 * counts["right"] / counts["notes"], 1)


def test_slurs_ties_duplets_and_dynamics(tmp_path):
    tune = "X:1\nM:6/8\nL:1/8\nK:G\n!mf!(GAB) (cde) | (d3 B2 G | !p!A3) (2Bc | d3- d(cB) | (A2 B) (2AF | G6 |]\n"
    (tmp_path / "tune.abc").write_text(tune)
    truth = read_score(tmp_path / "tune.abc")
    write_score(truth, tmp_path / "tune.pdf")
    figures = percentages(compare(truth, sheet.read_pages([tmp_path / "tune.pdf"])))
    assert [figures[name] for name in ("note_f1", "ties_f1", "slurs_f1", "dynamics_f1")] == [100] * 4


def test_an_ending_for_several_verses(tmp_path):
    (tmp_path / "tune.abc").write_text("X:1\nM:2/4\nL:1/4\nK:G\nGA | Bc |[1,2 dB | AF :|[3 AF | G2 |]\n")
    truth = read_score(tmp_path / "tune.abc")
    write_score(truth, tmp_path / "tune.pdf")
    endings = [bar.endings for bar in sheet.read_pages([tmp_path / "tune.pdf"]).bars]
    assert endings == [(), (), (1, 2), (1, 2), (3,), (3,)]


def test_a_bracket_under_the_bass_is_the_pedal(reading, tmp_path):
    page = sheet.page_image(EXAMPLE, 1)
    left, _, right, bottom = np.array(reading.bars[-2].place.box) * (page.size * 2)
    space = (right - left) / 14
    corners = [(left + space, bottom), (left + space, bottom + space), (right, bottom + space), (right, bottom)]
    ImageDraw.Draw(page).line(corners, 0, 2)
    page.save(tmp_path / "pedal.png")
    spans = sheet.read_pages([tmp_path / "pedal.png"]).spans
    assert [span.start.bar_index for span in spans if span.kind == "pedal"] == [14]


@pytest.mark.parametrize(("title", "times"), [("Little Dance", 1), ("A Little Dance for the Last Evening of May", 6)])
def test_a_heading_is_found_over_one_short_line_or_close_over_the_clef(tmp_path, title, times):
    abc = f"X:1\nT:{title}\nC:Joseph Haydn\nM:2/4\nL:1/8\nK:C\n" + "CDEF|G2G2|AFcA|G4|" * times
    (tmp_path / "dance.abc").write_text(abc)
    write_score(read_score(tmp_path / "dance.abc"), tmp_path / "dance.pdf")
    score = sheet.read_pages([tmp_path / "dance.pdf"])
    assert (score.title, score.composer) == (title, "Joseph Haydn")
