import json

import pytest
from typer.testing import CliRunner

from museagent.agent.conversation import ask
from museagent.api.analyze import analyze
from museagent.bench.harmony import compare, find_pieces, is_for_fitting, read_labels, read_piece
from museagent.cli import build_app
from museagent.errors import FileError
from museagent.formats import parse_score, read_score
from museagent.score.lines import melodic_lines, top_lines
from museagent.theory.analysis import Analysis
from museagent.theory.key_finding import estimate_mode
from museagent.theory.romantext import romantext

# I IV | V | I ii6 | V7 I, with a passing note in bar 1 and a 4-3 suspension in bar 2; then a phrase that ends in G.
HYMN = """X:1
T:Hymn
M:4/4
L:1/4
%%score {(1 2) (3 4)}
K:C
V:1
e d c2- | c B !fermata!B2 | c2 d2 | B2 !fermata!c2 | e2 d2 | c2 B2 | A2 A2 | !fermata!G4 |]
V:2
G2 A2 | G2 G2 | G2 A2 | F2 E2 | G2 G2 | ^F2 G2 | E2 ^F2 | D4 |]
V:3 clef=bass
C2 F2 | D2 D2 | E2 D2 | D2 C2 | C2 D2 | D2 D2 | C2 C2 | B,4 |]
V:4 clef=bass
C,2 F,2 | G,2 G,2 | C,2 F,2 | G,2 C,2 | C,2 B,,2 | A,,2 G,,2 | C,2 D,2 | G,,4 |]
"""
TUNE = "X:1\nM:4/4\nL:1/4\nK:C\n{}|]"
A, B = "C E G c | B G A2 | F D G B, | C4 |", "G3 A | B2 d2 | A3 ^F | G4 |"


@pytest.fixture
def hymn(tmp_path):
    path = tmp_path / "hymn.abc"
    path.write_text(HYMN, encoding="utf-8")
    return path


def analysis_of(abc):
    return Analysis(parse_score(abc, ".abc"))


def test_chords_keys_and_cadences():
    analysis = analysis_of(HYMN)
    assert [h.numeral for h in analysis.harmonies_in(range(4))][:7] == ["I", "IV", "V", "I", "ii6", "V7", "I"]
    assert [str(area.key) for area in analysis.key_areas] == ["C major", "G major"]
    found = [(c.arrival.start.bar_index + 1, c.kind) for c in analysis.cadences]
    assert found == [(2, "half"), (4, "perfect authentic"), (8, "perfect authentic")]


def test_nonchord_tones():
    found = [(str(t.note.sounding), t.kind) for t in analysis_of(HYMN).nonchord_tones]
    assert found == [("D5", "passing tone"), ("C5", "suspension")]


def test_an_alberti_bass_keeps_its_first_note_as_the_bass():
    abc = (
        "X:1\nM:4/4\nL:1/8\nK:C\nV:1\ne4 g4 | f4 d4 | c8 |]\nV:2 "
        "clef=bass\nC,G,E,G, C,G,E,G, | B,,G,D,G, B,,G,F,G, | C,8 |]"
    )
    assert [h.numeral for h in analysis_of(abc).harmonies] == ["I", "V65", "I"]


def test_form_and_repeated_bars():
    analysis = analysis_of(TUNE.format(f"{A}|{B}|{A}"[:-1]))
    assert (analysis.form.name, analysis.form.scheme) == ("ternary form", "ABA")
    assert [(r.first, r.again, r.length) for r in analysis.repetitions] == [(0, 8, 4)]
    assert [statement[0].bar_index for statement in analysis.motifs[0].statements] == [0, 8]
    assert list(analysis.textures) == ["monophonic"]


def test_a_modal_tune():
    analysis = analysis_of(TUNE.format("D F A B | c B A2 | G F E C | D2 A B | A F E C | D4"))
    assert str(estimate_mode(analysis.score, analysis.home.key)) == "D Dorian"


def test_fast_leaping_bars_are_the_hard_ones():
    easy, hard = "C4 | " * 6, "C/4c'/4_E/4^f'/4 C/4c'/4_E/4^f'/4 C/4c'/4_E/4^f'/4 C/4c'/4_E/4^f'/4 | "
    difficulty = analysis_of(TUNE.format(easy + hard + easy + "C4")).difficulty
    assert [(passage.first, passage.last) for passage in difficulty.hard_passages] == [(6, 6)]
    assert analysis_of(TUNE.format(easy + "C4")).difficulty.level == "beginner"


def test_lines_join_ties_and_follow_each_voice():
    score = parse_score(HYMN, ".abc")
    assert len(melodic_lines(score)) == 4
    assert [str(timed.sounding) for timed in top_lines(score)[0].notes[:4]] == ["E5", "D5", "C5", "B4"]


@pytest.mark.parametrize("meter_and_bars", ["3/8\nK:C\n[CEG]2 [B,DG] | [CEG]3", "2/4\nK:C\n[CEG]4 [B,DG]2 | [CEG]4"])
def test_romantext_places_chords_where_music21_finds_them(meter_and_bars):
    analysis = analysis_of(f"X:1\nL:1/8\nM:{meter_and_bars}|]")
    labels = read_labels(romantext(analysis.score, analysis.harmonies))
    assert [(label.onset, label.root) for label in labels] == [
        (h.start.onset, h.chord.root.pitch_class) for h in analysis.harmonies
    ]


def test_the_command_prints_json_and_writes_romantext(hymn, tmp_path):
    output = tmp_path / "hymn.rntxt"
    result = CliRunner().invoke(build_app(), ["analyze", str(hymn), "-o", str(output), "--json"])
    data = json.loads(result.stdout)
    assert [area["key"] for area in data["keys"]] == ["C major", "G major"]
    assert "m1 C: I b3 IV" in output.read_text(encoding="utf-8")


def test_annotated_musicxml_has_the_numerals(hymn, tmp_path):
    analyze(hymn, tmp_path / "out.musicxml")
    assert "C: I" in [mark.text for mark in read_score(tmp_path / "out.musicxml").bars[0].marks]


def test_bad_outputs_and_empty_scores_are_refused(hymn, tmp_path):
    for output in (hymn, tmp_path / "out.docx", tmp_path / "nowhere" / "out.rntxt"):
        with pytest.raises(FileError):
            analyze(hymn, output)
    assert hymn.read_text(encoding="utf-8") == HYMN
    hymn.write_text(TUNE.format("z4 | z4"), encoding="utf-8")
    with pytest.raises(FileError, match="no notes"):
        analyze(hymn)


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("What key is bar 3 in?", "C major"),
        ("Where does it modulate?", "to G major"),
        ("What is the second chord in bar 3?", "ii6"),
        ("Is there a first inversion D minor chord in bar 3?", "Yes"),
        ("Is there an E flat major chord in bar 3?", "No"),
        ("Does it begin on the tonic chord?", "Yes"),
        ("What kind of cadence is in bar 2?", "half cadence"),
        ("Is there a suspension in bar 2?", "Yes"),
        ("Which note is doubled in the first chord of bar 1?", "root"),
        ("What is the texture?", "chordal"),
        ("What is the function of the F sharp in bar 7?", "leading tone"),
        ("Transpose bar 3 up a major second.", "D5, E5"),
        ("Summarize this piece.", "By my estimate"),
    ],
)
def test_questions_about_a_score(hymn, question, words):
    reply = ask(question, hymn)
    assert words in reply.answer
    assert reply.estimate
    assert reply.evidence


def test_published_analyses_of_chorales_that_were_not_fitted(shared):
    pieces = [p for p in find_pieces(shared / "harmony") if p.parent.name == "chorale" and not is_for_fitting(p)][:3]
    chords = right = 0
    for score, reference in map(read_piece, pieces):
        counts = compare(reference, read_labels(romantext(score, Analysis(score).harmonies)))
        chords, right = chords + counts["chords"], right + counts["root_and_quality"]
    assert right / chords > 0.75


def test_a_transposition_goes_the_short_way(hymn):
    down, up = (ask(f"Transpose bar 3 {way}to B flat major.", hymn).answer for way in ("", "up "))
    assert down == ask("Transpose bar 3 down a major second.", hymn).answer != up
