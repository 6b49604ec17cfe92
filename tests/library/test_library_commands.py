import pytest
from typer.testing import CliRunner

from museagent.cli import build_app
from museagent.errors import MuseAgentError


def run(*arguments):
    return CliRunner().invoke(build_app(), list(map(str, arguments)), catch_exceptions=False).stdout


@pytest.mark.parametrize("typed", ["--pitch E5 D#5 E5", "--degree 1 1 5 5", "--chords I IV V", "--key E flat major"])
def test_a_value_without_quotation_marks_is_refused(library, typed):
    option, value = typed.split(" ", 1)
    with pytest.raises(MuseAgentError, match=f'{option} "{value}"'):
        run("search", *typed.split())


def test_words_go_with_a_pattern(library):
    assert "Twinkle" in run("search", "twinkle", "--contour", "RURURD")
    assert "Lindenbaum" in run("search", "89", "--key", "E")


def test_notes_typed_as_words_get_a_hint(library):
    assert '--pitch "E5 D#5 E5"' in run("search", "E5", "D#5", "E5")
    assert "--pitch" not in run("search", "ode", "to", "joy")


def test_an_empty_library_says_so():
    assert "library add" in run("search", "elise")


def test_like_takes_a_pieces_number(library):
    assert "exact" in run("search", "--like", 3, "--bars", "1-2").splitlines()[1]


def test_tables_have_short_paths_and_no_empty_columns(library, monkeypatch):
    monkeypatch.chdir(library)
    headings, row = run("search", "beethovn").splitlines()
    assert headings.split() == ["Piece", "Title", "Composer", "Page", "Bars", "File"]
    assert row.split()[-1] == "elise.abc"
    assert [line.split()[0] for line in run("library", "list", "twinkle.abc").splitlines()] == ["Piece", "3"]
