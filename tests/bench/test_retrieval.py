import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw
from typer.testing import CliRunner

from museagent.bench.retrieval import Staff, held_out_pieces, read_staves, typed_lines
from museagent.bench.retrieval_scoring import score
from museagent.bench.retrieval_staves import staff_picture
from museagent.bench.retrieval_symbols import parse_symbols, staff_symbols
from museagent.bench.retrieval_systems import exact_matcher
from museagent.bench.runner.dataset import Question, read_questions
from museagent.bench.runner.predictions import Prediction, write_predictions
from museagent.cli import build_app
from museagent.errors import MuseAgentError
from museagent.formats import parse_score, write_score
from museagent.score import Place

TWO_VOICES = "X:1\nM:3/4\nL:1/4\nK:F\n[CE] (3d/e/f/ B- & x A,2 | B {a}^c'3/2 z/ |"
SYMBOLS = "*clefG2 *k-1 *M3/4 4c +e 2:4y 12dd 2:2A 12ee 12ff 4b-[ = 4b-] qaa 4.ccc# 8r ="


def question(edition, task, query, answer="yes"):
    text = f"Does this staff have it: {query}?"
    return Question(f"{edition} {task} {query}", edition, task, text, answer, "boolean", files=(edition,))


def test_a_staff_is_written_in_order_of_time():
    assert " ".join(staff_symbols(parse_score(TWO_VOICES, ".abc"))) == SYMBOLS


@pytest.mark.parametrize(
    ("task", "query", "there"),
    [
        ("clef", "G2", True),
        ("clef", "F4", False),
        ("meter", "3/4", True),
        ("pitch", "E4 D5 E5", True),
        ("pitch", "C4 D5 E5", False),  # only a chord's top note is in the line
        ("pitch_class", "D E F", True),
        ("interval", "2 1 -7 15", True),
        ("interval", "2 1 -7 1", False),
        ("rhythm", "12 12 2", True),  # the tied quarters are one note
        ("melody", "4e 12dd 12ee", True),
        ("melody", "4e 8dd 12ee", False),
    ],
)
def test_exact_matching(task, query, there):
    assert exact_matcher(SYMBOLS.split())(question("a", task, query)) is there


@given(st.lists(st.lists(st.tuples(*map(st.sampled_from, (("", "^", "_"), "CGceb", ("", ","), ["1", "2", "3", "/"]))))))
def test_symbols_keep_every_line(bars):
    music = "|".join("".join(map("".join, notes[:6])) for notes in bars[:5] if notes)
    staff = parse_score(f"X:1\nM:4/4\nL:1/8\nK:D\nD2{music}|", ".abc")
    assert typed_lines(parse_symbols(staff_symbols(staff))) == typed_lines(staff)


@given(st.lists(st.sampled_from([*SYMBOLS.split(), "+", "0c", "4", "c]", "9999%1...CCCCC--", "*M0/0", "qr", "4cC"])))
def test_any_transcription_can_be_matched(symbols):
    assert not exact_matcher(symbols)(question("a", "pitch", "G1 G1"))


def test_a_tilted_staff_is_cut_level_and_to_scale():
    staff, page = parse_score("X:1\nL:1/4\nK:C\nEGBdfdBG|", ".abc"), Image.new("L", (2000, 1000), 255)
    ImageDraw.Draw(page).line([(200, 410), (1800, 490)], fill=0, width=4)  # the middle line, 20 px to a space
    chords = []
    for index, chord in enumerate(staff.bars[0].chords):
        x = 300 + 200 * index
        y = 400 + x / 20 - 10 * (chord.notes[0].pitch.diatonic - 34) + 70 * (index == 3)  # one is misread
        box = ((x - 14) / 2000, (y - 11) / 1000, (x + 14) / 2000, (y + 11) / 1000)
        chords.append(replace(chord, notes=(replace(chord.notes[0], place=Place(1, box)),)))
    bar = replace(staff.bars[0], chords=tuple(chords), place=Place(1, (0.1, 0.3, 0.9, 0.6)))
    cut = np.asarray(staff_picture(replace(staff, bars=(bar,)), page))
    assert cut.shape == (130, 830)
    assert set(cut[:, 30:800].argmin(0)) <= {64, 65}
    assert staff_picture(staff, page) is None


def test_the_split_is_by_piece_and_sealed_editions_are_never_learned():
    pieces = [*(f"a/{n}" for n in range(6)), "b/0", "joplin/0", "joplin/1"]
    held_out = held_out_pieces(pieces, 0)
    assert {"b/0", "joplin/0", "joplin/1"} < held_out
    assert len(held_out) == 5
    assert held_out == held_out_pieces(pieces[::-1], 0)


def test_protocols_and_figures():
    staves = [Staff(e, f"{e}/1", True, "4c 4d 4e =", e) for e in "abc"] + [
        Staff("", f"{e}/2", False, "", "") for e in "ab"
    ]
    kinds = [("clef", "G2", "yes"), ("pitch", "1", "yes"), ("pitch", "2", "yes"), ("pitch", "3", "no")]
    questions = [question(edition, *kind) for edition in "abc" for kind in kinds]
    said = {"a clef G2": "Yes.", "a pitch 1": "yes", "a pitch 2": "no", "a pitch 3": "yes", "a": "4c 8d 4e ="}
    replies = {name: Prediction(name, reply) for name, reply in said.items()}
    pooled, pairs = score(questions, staves, {"x@a": replies, "x@all": replies})
    assert [(row.protocol, row.queries, row.unanswered) for row in pooled] == [
        ("in-domain", 4, 0),
        ("out-of-domain", 12, 12),  # b and c from a, and c from all, as c has nothing to learn from
        ("multi-domain", 8, 4),
    ]
    own = pooled[0]
    assert (own.f1, own.macro_f1, own.micro_f1, own.ser) == ({"clef": 100, "pitch": 50}, 75, 66.7, 25)
    assert (pooled[1].micro_f1, pooled[1].ser) == (0, 100)
    assert len(pairs) == 6
    with pytest.raises(MuseAgentError, match="all or one of a, b"):
        score(questions, staves, {"x@c": replies})


def test_the_command_cuts_asks_and_scores(tmp_path):
    tunes = {"one": "GABc dBGB|cBAG F2D2|EFGA BcdB|A2F2 G4|", "two": "dcBA G2B2|ABcd e2c2|dBGB cAFA|G2D2 G4|"}
    scans, out = tmp_path / "data" / "scans", tmp_path / "set"
    for name, tune in tunes.items():
        (scans / "own" / name).mkdir(parents=True)
        for file in ("truth.musicxml", "score.pdf"):
            write_score(parse_score(f"X:1\nM:4/4\nL:1/8\nK:G\n{tune}", ".abc"), scans / "own" / name / file)
    rows = "".join(f"own/{name}/truth.musicxml\tsystem breaks: yes\n" for name in tunes)
    (scans / "manifest.tsv").write_text(f"local_path\tremarks\n{rows}", encoding="utf-8")

    def figures(*arguments):
        command = ["bench", "retrieval", "--data", str(scans.parent), "-o", str(out), "--json", *arguments]
        result = CliRunner().invoke(build_app(), command, catch_exceptions=False)
        return {row["system"]: row for row in json.loads(result.stdout)["protocols"]}

    found = figures()
    assert found["product"]["micro_f1"] > 90 > found["always yes"]["micro_f1"]
    assert found["product"]["ser"] < 10
    questions, training = read_questions(out), read_questions(out / "train")
    assert {each.source for each in questions}.isdisjoint(each.source for each in training)

    shutil.rmtree(scans)
    truth = exact_matcher(next(staff for staff in read_staves(out) if staff.test).symbols.split())
    write_predictions(file := tmp_path / "truth@own.jsonl", (Prediction(q.id, str(truth(q))) for q in questions))
    oracle = figures(str(file), "--system", "none")["truth"]
    assert (oracle["protocol"], oracle["macro_f1"], oracle["ser"]) == ("in-domain", 100, None)
