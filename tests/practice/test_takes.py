"""The commands, as a user runs them."""

import json
import re
from itertools import combinations

import pytest
from lxml import html
from practice.playing import RIGHT, abc, changed, study, take
from typer.testing import CliRunner

from museagent.api.grade import grade
from museagent.api.takes import compare_with_last, dismiss_finding, get_take, list_takes
from museagent.bench.runner.systems import leaving_no_takes
from museagent.cli import build_app
from museagent.errors import MuseAgentError
from museagent.formats import write_performance

FAULTY = changed(RIGHT, b2="d2 =F2 G4", b4="A3 B A2 =F2", b9="BcdB cdez")


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "study.abc").write_text(abc(), encoding="utf-8")
    write_performance(take(study(FAULTY)), tmp_path / "monday.mid")
    write_performance(take(study(changed(RIGHT, b4="A3 B A2 =F2"))), tmp_path / "friday.mid")
    return tmp_path


def run(*arguments):
    result = CliRunner().invoke(build_app(), arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout) if "--json" in arguments else result.stdout


def test_json_has_each_note_and_bar(files):
    result = run("grade", "monday.mid", "--score", "study.abc", "--json")
    assert len(result["notes"]) == len(take(study(FAULTY)).notes)
    assert {"onset", "pitch", "score_id", "status", "bar", "attempt"} <= result["notes"][0].keys()
    assert [(note["bar"], note["pitch"]) for note in result["notes"] if note["status"] == "wrong"] == [(2, 65), (4, 65)]
    assert [bar["bar"] for bar in result["bars"] if bar["eva_note"] < 1] == [2, 4, 9]
    assert 0.9 < result["eva_all"] < 1


def test_takes_are_found_without_their_accents(files):
    run("grade", "monday.mid", "--score", "study.abc", "--player", "Zoé")
    assert [row["player"] for row in run("takes", "list", "--player", "zoe", "--json")] == ["Zoé"]
    assert "No take matches the piece 'minuet'" in run("takes", "progress", "minuet")


def test_files_after_the_score_are_its_further_pages(files):
    with pytest.raises(MuseAgentError, match="can be joined into one score"):
        run("grade", "monday.mid", "--score", "study.abc", "study.abc")
    with pytest.raises(MuseAgentError, match="give one take"):
        run("grade", "monday.mid", "friday.mid")


def test_crowded_labels_in_the_report_stand_apart(files):
    write_performance(take(study(changed(RIGHT, b9="_B^c^d=B cdec"))), files / "crowded.mid")
    run("grade", "crowded.mid", "--score", "study.abc", "-o", "report.html")
    labels = html.parse("report.html").xpath("//g[contains(@class, 'mark')]/text")
    spots = [(float(label.get("x")), float(label.get("y"))) for label in labels]
    assert len(spots) >= 3
    assert all(abs(a[0] - b[0]) > 600 or abs(a[1] - b[1]) > 300 for a, b in combinations(spots, 2))


def test_a_benchmark_leaves_none_of_its_clips_among_the_takes(files):
    own = grade("monday.mid", "study.abc")
    with leaving_no_takes(files):
        grade("friday.mid", "study.abc")
    assert [each.id for each in list_takes()] == [own.id]


def test_the_summary_leads_with_what_to_practise(files):
    lines = run("grade", "monday.mid", "--score", "study.abc").splitlines()
    assert lines[:2] == ["Practise these first", "  Bar 2   F4 for F♯4 (right hand, beat 2)"]
    assert "  F for F♯ twice: key signature (bars 2, 4)" in lines


def test_takes_are_kept_once_and_can_be_relabelled_and_deleted(files):
    for name in ("monday.mid", "friday.mid", "monday.mid"):
        run("grade", name, "--score", "study.abc", "--player", "Zoë")
    run("grade", "monday.mid", "--score", "study.abc", "--no-keep", "--bars", "1-4")
    assert [(row["id"], row["piece"], row["errors"]) for row in run("takes", "list", "--json")] == [
        (1, "Study", 3),
        (2, "Study", 1),
    ]
    assert [each["bar"] for each in run("takes", "progress", "study", "--json")[0]["trouble"]] == [4]
    run("takes", "relabel", "1", "--player", "[b]Ann'; --", "--date", "2020-01-31")
    assert re.search(r"2020-01-31 00:00 +\[b\]Ann'; --", run("takes", "list"))
    assert [row["id"] for row in run("takes", "list", "--player", "ZOË", "--json")] == [2]
    with pytest.raises(MuseAgentError, match="no take 9"):
        run("takes", "delete", "1", "9")
    run("takes", "delete", "2")
    assert [each.id for each in list_takes()] == [1]


def test_a_take_is_compared_with_the_same_players_last(files):
    first, second = (grade(name, "study.abc") for name in ("monday.mid", "friday.mid"))
    assert compare_with_last(first) is None
    earlier, comparison = compare_with_last(second)
    assert (earlier.id, comparison.verdict, comparison.fixed) == (first.id, "better", (2, 9))
    assert compare_with_last(grade("friday.mid", "study.abc", player="someone else")) is None


def test_a_dismissed_error_stops_counting_and_can_come_back(files):
    first = grade("friday.mid", "study.abc")
    (finding,) = first.grading.findings
    cleared = dismiss_finding(first.id, finding.id).grading
    assert (cleared.wrong, cleared.eva_note, cleared.practise) == (0, 1, ())
    assert grade("friday.mid", "study.abc", tempo=100).grading.wrong == 0
    dismiss_finding(first.id, finding.id, dismissed=False)
    assert get_take(first.id).grading.wrong == 1


def test_the_report_is_one_page_with_the_mistakes_on_the_score(files):
    run("grade", "monday.mid", "--score", "study.abc", "--player", "<script>x</script>")
    run("takes", "comment", "1", "4", "<b>F sharp!</b>")
    run("takes", "show", "1", "-o", "report.html")
    page = html.fromstring((files / "report.html").read_text(encoding="utf-8"))
    assert not page.xpath("//script | //link | //*[@src]")
    assert "<b>F sharp!</b>" in page.text_content()
    wrong = {finding.score_ids[0] for finding in get_take(1).grading.findings if finding.kind == "wrong"}
    assert set(page.xpath("//g[@class='note wrong']/@id")) == wrong
    assert len(page.xpath("//g[@class='note missing']")) == 1
    assert page.xpath("//svg[@class='plot']/polyline")


def test_partitura_reads_the_match_file(files):
    partitura = pytest.importorskip("partitura")
    result = run("grade", "monday.mid", "--score", "study.abc", "-o", "take.match", "--json")
    performance, alignment = partitura.load_match(files / "take.match")
    labels = [pair["label"] for pair in alignment]
    assert (labels.count("match"), labels.count("insertion"), labels.count("deletion")) == (result["matched"], 2, 3)
    assert sorted(performance.note_array()["onset_sec"]) == pytest.approx(
        [n["onset"] for n in result["notes"]], abs=0.002
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["study.abc", "--score", "study.abc"], "study.abc: this is written music"),
        (["monday.mid", "--score", "gone.pdf"], "gone.pdf: no such file"),
        (["monday.mid"], "--score"),
        (["monday.mid", "--score", "study.abc", "-o", "monday.mid"], "must end in .html"),
        (["monday.mid", "--score", "study.abc", "--bars", "40-44"], "no bar 44"),
    ],
)
def test_bad_input_gets_one_clear_line_and_stores_nothing(files, arguments, message):
    with pytest.raises(MuseAgentError, match=message):
        run("grade", *arguments)
    assert list_takes() == []


def test_untitled_scores_with_one_vague_name_are_different_pieces(files):
    (files / "minuet").mkdir()
    (files / "minuet/score.abc").write_text(abc().replace("T:Study\n", ""), encoding="utf-8")
    assert grade("monday.mid", "minuet/score.abc").piece == "minuet/score"
