import json

import pytest

from museagent.cli.console import parse_numbers
from museagent.errors import MuseAgentError
from museagent.formats import read_score

TUNES = "X:1\nT:One\nL:1/4\nK:C\nCDEF|G4|]\n\nX:2\nT:Two\nL:1/4\nK:G\nGABc|d4|d4|]\n"


def test_read_converts_and_reports(museagent, study, tmp_path):
    run = museagent("read", study, "-o", tmp_path / "new" / "study.musicxml", "--json")
    report = json.loads(run.out)
    assert (run.status, report["bars"], report["doubtful_bars"]) == (0, 11, [])
    assert read_score(tmp_path / "new" / "study.musicxml").title == "Evening Study"


def test_split_writes_a_file_for_each_piece(museagent, tmp_path):
    (tmp_path / "book.abc").write_text(TUNES)
    run = museagent("read", tmp_path / "book.abc", "--split", "-o", tmp_path / "tune.musicxml", "--json")
    assert [piece["bars"] for piece in json.loads(run.out)] == [2, 3]
    assert read_score(tmp_path / "tune-2.musicxml").title == "Two"


def test_each_goes_past_a_bad_file_and_keeps_namesakes_apart(museagent, study, tmp_path):
    (tmp_path / "other").mkdir()
    namesake, bad = tmp_path / "other" / "study.abc", tmp_path / "bad.mxl"
    namesake.write_text(TUNES)
    bad.write_text("not a score")
    run = museagent("read", study, bad, namesake, "--each", "-o", tmp_path / "out")
    assert run.status == 1
    assert "bad.mxl" in run.err
    assert sorted(read_score(file).title for file in (tmp_path / "out").iterdir()) == ["Evening Study", "One"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pdf", b"", "empty"),
        ("a.docx", b"words", "not a PDF"),
        ("a.musicxml", b"<score", ""),
        ("a.abc", None, "no such"),
    ],
)
def test_a_failure_is_one_line_and_leaves_the_output(museagent, tmp_path, name, content, cause):
    output = tmp_path / "kept.musicxml"
    output.write_text("earlier work")
    if content is not None:
        (tmp_path / name).write_bytes(content)
    run = museagent("read", tmp_path / name, "-o", output, "--json")
    assert (run.status, run.out, run.err.count("\n")) == (1, "", 1)
    assert name in run.err and cause in run.err
    assert output.read_text() == "earlier work"


def test_what_cannot_work_is_refused(museagent, study, tmp_path):
    assert "the file being read" in museagent("read", study, "-o", study).err
    assert ".musicxml" in museagent("read", study, "-o", tmp_path / "out.doc").err
    assert "only from PDFs" in museagent("read", study, "--pages", "2").err
    assert "overlay needs" in museagent("read", study, "--overlay").err
    assert "joined" in museagent("read", study, study).err


def test_a_title_cannot_steer_the_terminal(museagent, tmp_path):
    (tmp_path / "a.abc").write_text("X:1\nT:[bold]Air\x1b[2J\nK:C\nCDEF|]\n")
    out = museagent("read", tmp_path / "a.abc").out
    assert "[bold]Air" in out and "\x1b" not in out


def test_page_ranges():
    assert parse_numbers("7-9, 1,3") == [1, 3, 7, 8, 9]
    for text in ("0", "5-2", "two", "", "1-999999999"):
        with pytest.raises(MuseAgentError, match="--pages"):
            parse_numbers(text)
