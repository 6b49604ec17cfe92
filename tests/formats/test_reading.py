import random
import re
import unicodedata
import zipfile
from fractions import Fraction as F

import pytest

from museagent.errors import FileError
from museagent.formats import parse_score, read_score, read_scores, score_bytes, write_score
from museagent.score import Score
from museagent.store import lasting


def spelled(score):
    return " ".join(f"{n.pitch}:{c.duration}" for bar in score.bars for c in bar.chords for n in c.notes)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("C D2 e/ f'3/2 G,//", "C4:1/2 D4:1 E5:1/4 F6:3/4 G3:1/8"),
        ("M:2/4\nK:D\nF>c (3ABc", "F♯4:3/8 C♯5:1/8 A4:1/6 B4:1/6 C♯5:1/6"),
        ("L:1/4\n^F F f ^G-|G G", "F♯4:1 F♯4:1 F5:1 G♯4:1 G♯4:1 G4:1"),
        ("X:1 M:4/4 L:1/4 K:Bb B E|[CE]2", "B♭4:1 E♭4:1 C4:2 E♭4:2"),
        ("```abc\nK:A dor\nL:1/4\nF c’|\n```", "F♯4:1 C6:1"),
        ("M:2/4 3/4\nK:C\nC2", "C4:1/2"),
        ("K:C clef=treble-8\n{g}c2 & E2|", "G4:0 C4:1 E3:1"),
    ],
)
def test_abc_as_people_type_it(text, expected):
    assert spelled(parse_score(text, "abc")) == expected


def test_a_tune_book_with_prose(tmp_path):
    path = tmp_path / "book.abc"
    path.write_text("Tunes for a cold day\n\nX:1\nT:One\nK:C\nC|\n\nA bad egg, faded.\n\nX:2\nT:Two\nK:G\nF|\n")
    assert [(score.title, spelled(score)) for score in read_scores(path)] == [("One", "C4:1/2"), ("Two", "F♯4:1/2")]
    assert "first of 2" in read_score(path).warnings[0]


def test_kern_with_a_split_spine():
    score = parse_score("**kern\n*M2/4\n8c\n=1\n*^\n[4e-\t2C\n4e-]\t.\n*v\t*v\n=2\n12g\n12a\n12bb#\n4r\n==\n*-", "krn")
    assert spelled(score) == "C4:1/2 E♭4:1 E♭4:1 C3:2 G4:1/3 A4:1/3 B♯5:1/3"
    assert [bar.number for bar in score.bars] == [0, 1, 2]


def test_a_kern_line_break_belongs_to_the_next_bar():
    score = parse_score("**kern\n=1\n1c\n!!LO:LB:g=original\n=2\n1d\n=3\n!!pagebreak:original\n1e\n==\n*-", "krn")
    assert [bar.starts for bar in score.bars] == [None, "line", "page"]


@pytest.mark.parametrize(("text", "meter"), [("2/4 3/4", (2, 4)), ("5/4 (2/4 3/4)", (5, 4)), ("2 + 3 / 8", (5, 8))])
def test_abc_meters_with_spaces(text, meter):
    found = parse_score(f"M:{text}\nK:C\nC2|", "abc").bars[0].meter
    assert (found.beats, found.unit) == meter


@pytest.mark.parametrize(
    ("durs", "inner", "expected"),
    [
        ("8 16 16 16 8 4", (1, 3), "1/3 1/9 1/9 1/9 1/3 1"),
        ("16 16 16 8 8 4", (0, 2), "1/9 1/9 1/9 1/3 1/3 1"),
    ],
)
def test_nested_mei_tuplet_spans_multiply(durs, inner, expected):
    layer = "".join(f'<note xml:id="a{n}" pname="c" oct="4" dur="{dur}"/>' for n, dur in enumerate(durs.split()))
    spans = "".join(f'<tupletSpan startid="#a{a}" endid="#a{b}" num="3" numbase="2"/>' for a, b in (inner, (0, 4)))
    text = f"<mei><music><measure><staff><layer>{layer}</layer></staff>{spans}</measure></music></mei>"
    text = text.replace("<music>", "<music><section>").replace("</music>", "</section></music>")
    assert " ".join(str(chord.duration) for chord in parse_score(text, "mei").bars[0].chords) == expected


def measures(*bars):
    body = "".join(f'<measure number="{number}">{content}</measure>' for number, content in bars)
    return f'<score-partwise><part id="P">{body}</part></score-partwise>'


def note(ticks, more="", attributes=""):
    return (
        f"<note {attributes}><pitch><step>C</step><octave>4</octave></pitch><duration>{ticks}</duration>{more}</note>"
    )


OPENING = "<attributes><divisions>10</divisions><time><beats>3</beats><beat-type>4</beat-type></time></attributes>"


@pytest.mark.parametrize(
    ("given", "expected"), [("1 2 3 4", [0, 1, 2, 2]), ("0 1 2 X1", [0, 1, 2, 2]), ("8 9 10 11", [8, 9, 10, 11])]
)
def test_musicxml_bar_numbers(given, expected):
    contents = [OPENING + note(10), note(30), note(20), note(10)]
    score = parse_score(measures(*zip(given.split(), contents, strict=True)), ".xml")
    assert [bar.number for bar in score.bars] == expected


def test_musicxml_ids_rounded_triplets_and_undeclared_staves():
    third = "<type>half</type><time-modification><actual-notes>3</actual-notes>"
    third += "<normal-notes>2</normal-notes></time-modification>"
    score = parse_score(
        measures((1, OPENING + note(13, third) + note(13, third + "<staff>2</staff>", 'id="n1"'))), ".xml"
    )
    assert [(c.notes[0].id, c.onset, c.staff) for c in score.bars[0].chords] == [("n2", 0, 1), ("n1", F(4, 3), 2)]


def test_what_the_model_cannot_hold_is_reported():
    odd = "<note><unpitched/><duration>10</duration></note>" + note(10).replace(
        "<octave>", "<alter>0.5</alter><octave>"
    )
    warnings = " ".join(parse_score(measures((1, OPENING + odd)), ".xml").warnings)
    assert "percussion" in warnings and "microtones" in warnings


@pytest.mark.parametrize("suffix", [".abc", ".krn", ".musicxml", ".mei"])
@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\n"), ("utf-8", "\r"), ("cp1252", "\n")]
)
def test_files_as_people_save_them(minuet, notes, tmp_path, suffix, encoding, newline):
    declared = {"utf-16": "UTF-16", "cp1252": "windows-1252"}.get(encoding, "UTF-8")
    text = score_bytes(minuet, suffix).decode().replace("UTF-8", declared).replace("\n", newline)
    (tmp_path / f"a{suffix}").write_bytes(text.encode(encoding, errors="replace"))
    score = read_score(tmp_path / f"a{suffix}")
    assert (notes(score), score.title) == (notes(minuet), "Ménuet & <trio>")


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace(" ", "\u00a0").encode(),
        lambda text: text.replace("\n", "\u2028").encode(),
        lambda text: unicodedata.normalize("NFD", text).encode() + b"\x1a",
        lambda text: f"%%abc-charset iso-8859-2\n{text}".encode("iso-8859-2"),
    ],
)
def test_abc_that_was_pasted_or_is_old(minuet, minuet_text, tmp_path, saved):
    (tmp_path / "a.abc").write_bytes(saved(minuet_text))
    assert read_score(tmp_path / "a.abc") == minuet


def test_a_book_joined_from_files_with_byte_order_marks(minuet, minuet_text, tmp_path):
    (tmp_path / "a.abc").write_bytes(minuet_text.encode("utf-8-sig") * 2)
    assert read_scores(tmp_path / "a.abc") == [minuet, minuet]


LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.abc", "", "empty"),
        ("a.abc", "Just some words about music.", "no ABC music"),
        ("a.abc", "K:C\nZ99999|", "more than 20,000 bars"),
        ("a.krn", "**kern\t**kern\n4c\n", "line 2"),
        ("a.xml", "<score-partwise><part>", "not well-formed"),
        ("a.xml", "<catalogue/>", "not a MusicXML"),
        ("a.mxl", "\n<!DOCTYPE html><html>", "a web page"),
        ("a.abc", "{\\rtf1\\ansi K:C\\\nCDE}", "rich text"),
        ("a.abc", "K\0:\0C\0\n\0C\0", "save it as UTF-8"),
        ("a.xml", "<a>" * 5000, "levels deep"),
        ("a.xml", f'<!DOCTYPE a [<!ENTITY e0 "ha">{LAUGHS}]><a>&e10;</a>', "runaway entity"),
        ("a.xml", '<!DOCTYPE a [<!ENTITY e SYSTEM "a.xml">]><a>&e;</a>', "not well-formed"),
        ("a.mxl", "PK\x03\x04", "damaged"),
        ("a.mid", "words", "not a MIDI"),
        ("a.doc", "words", "not a score format"),
    ],
)
def test_a_bad_file_gets_one_line(tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    with pytest.raises(FileError, match=cause) as caught:
        read_score(tmp_path / name)
    assert name in str(caught.value) and "\n" not in str(caught.value)


def test_an_archive_that_expands_too_far(tmp_path, monkeypatch):
    monkeypatch.setattr("museagent.formats.xml.MAX_FILE_BYTES", 10**6)
    with zipfile.ZipFile(tmp_path / "a.mxl", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.xml", b" " * 2 * 10**6)
    with pytest.raises(FileError, match="expands"):
        read_score(tmp_path / "a.mxl")


@pytest.mark.parametrize("suffix", [".abc", ".krn", ".musicxml", ".mxl", ".mei", ".mid"])
def test_damage_gives_a_score_or_a_message(minuet, tmp_path, suffix):
    rng, whole, path = random.Random(0), score_bytes(minuet, suffix), tmp_path / f"a{suffix}"
    for _ in range(40):
        data = bytearray(whole)
        for _ in range(rng.randint(1, 4)):
            data[rng.randrange(len(data))] = rng.choice(whole + b"0123456789" * (len(whole) // 10))
        path.write_bytes(data)
        try:
            score = read_score(path)
        except FileError:
            continue
        assert score_bytes(score, rng.choice([".abc", ".krn", ".musicxml", ".mei", ".mid"]))


@pytest.mark.parametrize("suffix", [".abc", ".krn", ".musicxml", ".mei"])
def test_odd_numbers_give_a_score_that_can_be_stored_or_a_message(minuet, suffix):
    rng, pieces = random.Random(0), re.split(r"(\d+)", score_bytes(minuet, suffix).decode())
    odd = ["", "0", "-1", "7", "999", "65537", "9" * 5000, "0.5", "1e9", "nan", "inf", "²", "٣"]
    for _ in range(40):
        changes = {rng.randrange(1, len(pieces), 2): rng.choice(odd) for _ in range(2)}
        try:
            score = parse_score("".join(changes.get(at, piece) for at, piece in enumerate(pieces)), suffix)
        except FileError:
            continue
        assert lasting.unpack(lasting.pack(score), Score) == score


def test_a_failed_write_leaves_the_old_file(minuet, tmp_path):
    (tmp_path / "a.txt").write_text("old")
    with pytest.raises(FileError, match="can be written"):
        write_score(minuet, tmp_path / "a.txt")
    assert (tmp_path / "a.txt").read_text() == "old"
