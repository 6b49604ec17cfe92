from dataclasses import replace
from itertools import accumulate

import pytest
from practice.playing import LEFT, RIGHT, changed, errors, retimed, study, take

from museagent.errors import MuseAgentError
from museagent.formats import parse_score, read_score, write_performance
from museagent.practice import Assignment, compare, recurring_trouble
from museagent.practice.grading import grade_performance
from museagent.score import Performance, Place, PlayedNote

SCORE = study()
BAR_SECONDS = 2.4


def graded(right=RIGHT, left=LEFT, **options):
    """The study, graded on a take that plays other notes."""
    return grade_performance(SCORE, take(study(right, left)), **options)


def graded_by_ear(heard, score=SCORE, log_odds=0.0):
    """As a recording, with a witness that says the same of every note."""
    return grade_performance(score, heard, witness=lambda _, disputed: [log_odds] * len(disputed))


def start_of(bar):
    return 1 + BAR_SECONDS * (bar - 1)


def remarks(grading, kind):
    return [(finding.bar, finding.text) for finding in grading.findings if finding.kind == kind]


def test_a_clean_take_scores_one():
    grading = graded()
    assert (grading.findings, grading.practise, grading.tempo) == ((), (), 100)
    assert {(b.eva_all, b.eva_note, b.eva_speed, b.eva_stability, b.eva_tempo_sync) for b in grading.bars} == {(1,) * 5}
    assert [bar.start for bar in grading.bars] == pytest.approx([start_of(bar) for bar in range(1, 13)], abs=0.02)


def test_wrong_missing_and_extra_notes_by_name_hand_and_beat():
    grading = graded(changed(RIGHT, b3="e2 ^d2 c2 B2", b5="G2 B2 [da]2 g2"), changed(LEFT, b9="G,4 z4"))
    assert [(f.kind, f.bar, f.beat, f.hand, f.played, f.expected) for f in grading.findings] == [
        ("wrong", 3, 2, "right", "D♯5", "D5"),
        ("extra", 5, 3, "right", "A5", None),
        ("missing", 9, 3, "left", None, "A3"),
    ]
    third = grading.attempts_at(3)[0]
    assert (third.matched, third.wrong, third.status, third.eva_note) == (5, 1, "wrong", 0.833)
    assert [note.score_id for note in grading.notes if note.status == "extra"] == [None]


def test_a_forgotten_key_signature_is_one_pattern():
    grading = graded([bar.replace("F", "=F").replace("f", "=f") for bar in RIGHT])
    assert [pattern.text for pattern in grading.patterns] == ["F for F♯ seven times: key signature"]
    assert grading.patterns[0].bars == (2, 4, 6, 8, 10, 11, 12)


def test_one_hand_an_octave_off_is_one_pattern():
    notes = tuple(replace(note, pitch=note.pitch - 12) if note.pitch < 60 else note for note in take(SCORE).notes)
    grading = grade_performance(SCORE, Performance(notes))
    assert [pattern.cause for pattern in grading.patterns] == ["an octave too low"]
    assert grading.patterns[0].text.startswith("left hand")


def test_a_dotted_figure_played_evenly():
    assert errors(graded(changed(RIGHT, b4="A2 B2 A2 F2"))) == [("rhythm", 4, "a dotted figure played evenly")]


def test_even_notes_played_dotted():
    assert errors(graded(changed(RIGHT, b3="e3 d c2 B2"))) == [("rhythm", 3, "even notes played long-short")]


def test_a_tie_struck_again():
    assert errors(graded(changed(RIGHT, b6="f2 e2 d4"))) == [("rhythm", 7, "the tied D5 struck again")]


def test_starting_on_a_tied_note_is_no_error():
    assert errors(grade_performance(SCORE, take(study(changed(RIGHT, b6="f2 e2 d4")), range(7, 11)))) == []


def test_a_skipped_rest():
    hurried = retimed(take(SCORE), lambda time: time - 1.2 * (time > start_of(8)))
    assert errors(grade_performance(SCORE, hurried)) == [("rhythm", 7, "a rest skipped or cut short")]


def test_a_hesitation_unless_at_a_fermata():
    halting = retimed(take(SCORE), lambda time: time + 1.5 * (time > start_of(5) + 1.1))
    assert errors(grade_performance(SCORE, halting)) == [("hesitation", 5, "a hesitation of 1.5 s")]
    assert errors(grade_performance(study(changed(RIGHT, b5="G2 HB2 d2 g2")), halting)) == []


def test_a_hesitation_at_a_barline_is_reported_once():
    halting = retimed(take(SCORE), lambda time: time + 1.5 * (time > start_of(5) - 0.01))
    assert [(finding.kind, finding.bar) for finding in grade_performance(SCORE, halting).findings] == [
        ("hesitation", 5)
    ]


def test_a_marked_ritardando_is_not_unsteadiness():
    slowing = retimed(take(SCORE), lambda time: time + 0.13 * max(time - start_of(10), 0) ** 2)
    unmarked, marked = (grade_performance(s, slowing) for s in (SCORE, study(changed(RIGHT, b10='"^rit."defd g2 b2'))))
    assert remarks(unmarked, "tempo")
    assert unmarked.eva_tempo_sync < 1
    assert (marked.findings, marked.eva_stability, marked.eva_tempo_sync) == ((), 1, 1)
    assert marked.tempo_curve[-1].tempo < 60


def test_an_unsteady_bar():
    def lurch(time):
        beat = round((time - start_of(5)) / 0.6)
        return time + {1: 0.16, 2: -0.05, 3: 0.14}.get(beat, 0)

    grading = grade_performance(SCORE, retimed(take(SCORE), lurch))
    assert [bar.bar for bar in grading.bars if not bar.steady] == [5]


def test_tempo_against_the_marking_a_number_and_a_reference():
    marked, slow = study(header="Q:1/4=100\n"), take(SCORE, tempo=70)
    by_mark = grade_performance(marked, slow)
    assert (by_mark.tempo, by_mark.target_tempo, by_mark.eva_speed) == (70, 100, 0.5)
    assert grade_performance(marked, slow, assignment=Assignment(tempo=72)).eva_speed == 1
    by_model = grade_performance(marked, slow, reference=grade_performance(marked, take(SCORE, tempo=140)))
    assert (by_model.target_tempo, by_model.target_source, by_model.eva_speed) == (140, "the reference", 0)


def test_uneven_runs_and_hands_apart():
    def limp(note):
        step = round((note.onset - start_of(9)) / 0.3)
        return replace(note, onset=note.onset + 0.06) if 0 < step < 8 and step % 2 else note

    def lag(note):
        return replace(note, onset=note.onset + 0.1) if note.pitch < 60 and 0 <= note.onset - start_of(3) < 2 else note

    grading = grade_performance(SCORE, Performance(tuple(lag(limp(note)) for note in take(SCORE).notes)))
    assert [bar for bar, _ in remarks(grading, "uneven")] == [9]
    assert remarks(grading, "together") == [(3, "the hands are not together, by about 104 ms, the left late")]


def test_articulation_against_the_marks():
    score = study(changed(RIGHT, b1="(G2 A2 B2 c2)", b3=".e2 .d2 .c2 .B2"))
    short = Performance(tuple(replace(note, offset=note.onset + 0.15) for note in take(score).notes))
    assert remarks(grade_performance(score, take(score)), "articulation") == [(3, "staccato notes held long")]
    assert remarks(grade_performance(score, short), "articulation") == [(1, "slurred notes detached")]


def test_dynamics_against_the_marks():
    score = study(changed(RIGHT, b1="!p!G2 A2 B2 c2", b5="!f!G2 B2 d2 g2"))
    flat = take(score)
    loud = Performance(tuple(replace(n, velocity=n.velocity + 25 * (n.onset >= start_of(5))) for n in flat.notes))
    assert remarks(grade_performance(score, flat), "dynamics") == [(5, "f is no louder than the p before it")]
    assert remarks(grade_performance(score, loud), "dynamics") == []


def test_only_assigned_bars_and_hands_count():
    faulty = take(study(changed(RIGHT, b2="d2 =F2 G4", b4="A3 B A2 =F2")), range(1, 6))
    grading = grade_performance(SCORE, faulty, assignment=Assignment(bars=(3, 4, 5, 6), hand="left"))
    assert errors(grading) == [("missing", 6, "A2 missed"), ("missing", 6, "D3 missed")]
    assert [bar.status for bar in grading.bars] == ["not assigned"] * 2 + ["right"] * 3 + ["not played"]


def test_an_assigned_hand_that_did_not_play_is_missed():
    grading = grade_performance(SCORE, take(SCORE, range(3, 6), staves=[1]), assignment=Assignment(hand="both"))
    assert (grading.missing, grading.patterns[0].cause) == (6, "the left hand did not play")


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        (Assignment(bars=(12, 13)), "no bar 13"),
        (Assignment(tempo=0), "tempo must be"),
        (Assignment(part="oboe"), "does not name one part"),
    ],
)
def test_an_impossible_assignment(assignment, message):
    with pytest.raises(MuseAgentError, match=message):
        graded(assignment=assignment)


def test_a_song_is_graded_on_its_piano_part_unless_another_is_named():
    voice = "B8 | A4 B4 | G8 | F8 | d8"
    text = (
        'X:1\nM:4/4\nL:1/8\n%%score 1 {2 | 3}\nV:1 name="Voice"\nV:2 name="Piano"\nV:3 clef=bass\nK:G\n'
        f"V:1\n{voice} |]\nV:2\n{' | '.join(RIGHT[:5])} |]\nV:3\n{' | '.join(LEFT[:5])} |]\n"
    )
    song = parse_score(text, ".abc")
    assert errors(grade_performance(song, take(song, staves=[2, 3]))) == []
    assert grade_performance(song, take(song, staves=[1]), assignment=Assignment(part="voice")).matched == 6


def test_a_doubtful_bar_is_unsure_not_wrong():
    bars = list(SCORE.bars)
    bars[2] = replace(bars[2], doubts=("the bar does not add up",))
    grading = grade_performance(replace(SCORE, bars=tuple(bars)), take(study(changed(RIGHT, b3="e2 ^d2 c2 B2"))))
    assert (errors(grading), grading.attempts_at(3)[0].status, grading.eva_note) == ([], "unsure", 1)
    assert [note.name for note in grading.notes if note.status == "unsure"] == ["D♯5"]


def test_a_doubtful_grace_note_excuses_the_main_note_on_its_key():
    score = study(changed(RIGHT, b3="e2 {d}d2 c2 B2"))

    def placed(chord):
        place = Place(1, (0, 0, 1, 1), 0.5 if chord.grace else 1)
        return replace(chord, notes=tuple(replace(note, place=place) for note in chord.notes))

    read = replace(score, bars=tuple(replace(bar, chords=tuple(map(placed, bar.chords))) for bar in score.bars))
    findings = grade_performance(read, take(study(changed(RIGHT, b3="e2 {d}_e2 c2 _B2")))).findings
    assert [(finding.expected, bool(finding.unsure)) for finding in findings] == [("D5", True), ("B4", False)]


def test_a_faint_note_in_a_recording_is_not_missed():
    notes = take(SCORE).notes
    soft = next(note for note in notes if note.pitch == 76)
    heard = tuple(note for note in notes if note is not soft)
    with_trace = Performance(heard, faint=(replace(soft, confidence=0.35),))
    assert errors(graded_by_ear(with_trace)) == []
    assert errors(graded_by_ear(Performance(heard))) == [("missing", 3, "E5 missed")]


def test_an_overtone_in_a_recording_is_not_an_extra_note():
    notes = take(SCORE).notes
    ghost = PlayedNote(notes[0].onset, notes[0].offset, 67 + 19, velocity=25, confidence=0.6)
    assert errors(graded_by_ear(Performance((ghost, *notes)))) == []


def test_the_witness_settles_what_the_transcriber_leaves_open():
    notes = take(SCORE).notes
    heard = Performance((replace(notes[0], pitch=70, confidence=0.99), *(n for n in notes if n.pitch != 61 + 12)))
    assert [kind for kind, _, _ in errors(graded_by_ear(heard, log_odds=8))] == ["extra"]
    assert [kind for kind, _, _ in errors(graded_by_ear(heard, log_odds=-8))] == ["missing"]


def test_a_soft_wrong_note_that_left_only_a_trace_is_named():
    notes = take(SCORE).notes
    meant = next(note for note in notes if note.pitch == 76)
    heard = Performance(tuple(n for n in notes if n is not meant), faint=(replace(meant, pitch=77, confidence=0.3),))
    assert errors(graded_by_ear(heard, log_odds=5)) == [("wrong", 3, "F5 for E5")]
    assert errors(graded_by_ear(heard, log_odds=-5)) == [("missing", 3, "E5 missed")]


def test_an_extra_note_needs_more_evidence_among_many_ghosts():
    notes = take(SCORE).notes
    extra, ghosts = replace(notes[0], pitch=70), [replace(n, pitch=n.pitch + 19, confidence=0.6) for n in notes[5::6]]
    assert [kind for kind, _, _ in errors(graded_by_ear(Performance((extra, *notes)), log_odds=3))] == ["extra"]
    assert errors(graded_by_ear(Performance((extra, *ghosts, *notes)), log_odds=3)) == []


def test_progress_over_takes():
    first = graded(changed(RIGHT, b3="e2 ^d2 c2 B2", b5="G2 _B2 d2 g2", b8="z2 A2 =F2 G2"))
    second = graded(changed(RIGHT, b3="e2 ^d2 c2 B2"))
    comparison = compare(first, second)
    assert (comparison.verdict, comparison.errors, comparison.fixed, comparison.new) == ("better", (3, 1), (5, 8), ())
    assert [(trouble.bar, trouble.failed_takes) for trouble in recurring_trouble([first, second])] == [(3, 2)]


def test_a_new_tempo_to_aim_for_does_not_make_a_take_worse():
    assert compare(graded(), graded(assignment=Assignment(tempo=160))).verdict == "about the same"


def test_the_hand_that_was_not_assigned_earns_nothing():
    assert graded(assignment=Assignment(hand="left")).matched == len(take(SCORE, staves=[2]).notes)


def test_mistakes_planted_in_real_performances_are_found(shared):
    from museagent.bench.grading import measure_planted_notes
    from museagent.bench.performances import aligned_performances

    figures = measure_planted_notes(aligned_performances(shared, "K331.*p0[123]"))["planted notes"]
    assert figures["count"] > 60
    assert figures["f1"] > 95


def test_a_badly_heard_take_is_unsure_rather_than_wrong():
    heard = tuple(replace(note, confidence=0.6) for note in take(SCORE).notes if note.pitch != 76)
    grading = graded_by_ear(Performance(heard))
    assert (errors(grading), grading.attempts_at(3)[0].status) == ([], "unsure")
    assert "hard to hear" in grading.warnings[0]


def test_a_stray_note_is_not_taken_for_the_written_one_that_follows():
    notes = take(SCORE).notes
    written = next(note for note in notes if note.pitch == 69)
    stray = replace(written, onset=written.onset - 0.25, offset=written.onset - 0.1)
    grading = grade_performance(SCORE, Performance((stray, *notes)))
    assert [note.onset for note in grading.notes if note.status == "extra"] == [stray.onset]


def test_a_midi_score_played_freely_keeps_fast_repeats_and_excuses_its_silent_notes(tmp_path):
    onsets = accumulate([0.31, 0.09, 0.08, 0.43, 0.17] * 8)
    notes = [PlayedNote(onset, onset + 0.06, 50 + 7 * (index // 3) % 30) for index, onset in enumerate(onsets)]
    soft, loud = PlayedNote(3.0, 3.2, 85, velocity=20), PlayedNote(5.0, 5.2, 86)
    write_performance(Performance(tuple(sorted([*notes, soft, loud], key=lambda n: n.onset))), tmp_path / "model.mid")
    grading = graded_by_ear(Performance(tuple(notes)), read_score(tmp_path / "model.mid"))
    assert [text for _, _, text in errors(grading)] == ["D6 missed"]


def test_a_key_held_on_may_be_a_tie_that_we_did_not_read():
    untied, place = study(changed(RIGHT, b6="f2 e2 d4")), Place(1, (0, 0, 1, 1))

    def placed(chord):
        return replace(chord, notes=tuple(replace(note, place=place) for note in chord.notes))

    read = replace(untied, bars=tuple(replace(bar, chords=tuple(map(placed, bar.chords))) for bar in untied.bars))
    assert errors(grade_performance(untied, take(SCORE))) == [("missing", 7, "D5 missed")]
    assert grade_performance(read, take(SCORE)).attempts_at(7)[0].status == "right"
    let_go = take(study(changed(RIGHT, b6="f2 e2 d4", b7="z2 c2 B2 z2")))
    assert grade_performance(read, let_go).attempts_at(7)[0].status == "unsure"


def test_a_note_is_not_called_missed_where_its_neighbours_were_barely_heard():
    notes = take(SCORE).notes
    gone, *barely = (next(n for n in notes if n.pitch == pitch and n.onset > start_of(3)) for pitch in (76, 48, 74))
    heard = tuple(note for note in notes if note not in (gone, *barely))
    faint = tuple(replace(note, confidence=0.2) for note in barely)
    assert errors(graded_by_ear(Performance((*heard, *barely)), log_odds=1)) == [("missing", 3, "E5 missed")]
    grading = graded_by_ear(Performance(heard, faint=faint), log_odds=1)
    assert [(finding.text, bool(finding.unsure)) for finding in grading.findings] == [("E5 missed", True)]
