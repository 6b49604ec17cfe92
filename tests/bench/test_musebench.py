"""MuseBench's labels, on music whose answers are known by construction, and the balance of its options."""

import random
import re
import wave
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest

from museagent.bench.musebench import audio, harmony_facts, image_facts, text
from museagent.bench.musebench import fifths as f
from museagent.bench.musebench.clips import _stretched, make_clip, stretches
from museagent.bench.musebench.facts import Fact, questions_from
from museagent.bench.musebench.generate import TASK_COUNTS, Sources, generate
from museagent.bench.musebench.pieces import countable_bars
from museagent.bench.musebench.takes import SAMPLE_RATE, matched_take, recordings_in
from museagent.bench.runner.blind import blind_system
from museagent.bench.runner.dataset import LETTERS
from museagent.bench.wordings import wordings_of
from museagent.formats import parse_score, read_score, write_performance, write_score
from museagent.score import Performance, PlayedNote
from museagent.score.lookup import struck_notes

PIECE = """X:1
T:Study
M:4/4
L:1/4
%%score {1 | 2}
V:1 clef=treble
V:2 clef=bass
K:Cmajor
[V:1] c d e c | d e d B | c2 Te2 | c c G2 | ^f2 a2 | g2 b2 | a2 ^f2 | g4 | g2 d2 | [ce]4 |]
[V:2] [C,E,G,]4 | [G,,B,,D,]4 | [C,E,G,]4 | [C,E,G,]4 |
[V:2] [D,^F,A,]4 | [G,,B,,D,]4 | [D,^F,A,]4 | [G,,B,,D,]4 | B,,4 | C,4 |]
"""
ANALYSIS = "Time Signature: 4/4\nm1 C: I\nm2 V\nm3 I\nm4 I\nm5 G: V\nm6 I\nm7 V\nm8 I\nm9 I\nm10 IV\n"
SCORE = parse_score(PIECE, ".abc")


def answers(facts, variant, **slots):
    return {x.answer for x in facts if x.variant == variant and all(x.slots[k] == v for k, v in slots.items())}


@pytest.fixture
def take(tmp_path):
    """Twenty bars of quarter notes at 120, in which the pianist leaves out a note of bar 7."""
    score = parse_score("X:1\nM:4/4\nL:1/4\nK:C\n" + "C G e c|D A f d|E B g e|F c a f|" * 5, ".abc")
    notes = [
        PlayedNote(1 + n.start / 2, 1.4 + n.start / 2, n.sounding.midi) for n in struck_notes(score) if n.start != 25
    ]
    write_score(score, tmp_path / "study.musicxml")
    write_performance(Performance(tuple(notes)), tmp_path / "study.mid")
    return matched_take(*recordings_in(tmp_path, "all"))


def test_there_are_28_tasks():
    assert TASK_COUNTS == {"text": 8, "image": 16, "audio": 4, "open": 0}


def test_the_benchmarks_own_theory_agrees_with_music21():
    music21 = pytest.importorskip("music21")
    for size in (*range(-9, 0), *range(1, 11)):
        name = f.tone(size).replace("♯", "#").replace("♭", "-")
        if size not in (7, -7):
            interval = music21.interval.Interval(music21.pitch.Pitch("C4"), music21.pitch.Pitch(f"{name}4"))
            assert (interval.niceName.lower(), interval.semitones) == (f.interval(size), f.semitones(size))


def test_computed_theory_answers():
    facts = [fact for make in text.TASKS.values() if make for fact in make(random.Random(0))]
    assert answers(facts, "semitones", interval="an augmented sixth") == {"10"}
    assert answers(facts, "note_at_place", clef="alto", place="fourth space") == {"F"}
    assert answers(facts, "parent_scale", mode="Dorian", final="D") == {"C major"}
    assert answers(facts, "mode_steps", steps="H-W-W-W-H-W-W") == {"Phrygian"}
    assert answers(facts, "chord_of_numeral", key="C minor", numeral="vii°") == {"B diminished"}
    assert answers(facts, "tied_values", long="a half note", short="a quarter note") == {"dotted half note"}
    assert answers(facts, "pivot", key="C major", goal="G major") < {"C major", "E minor", "G major", "A minor"}


def test_text_questions_are_balanced_seeded_and_split():
    def make(split):
        return [q for task in text.TASKS for q in text.text_questions(task, random.Random(1), count=40, split=split)]

    dev, test = make("dev"), make("test")
    assert test == make("test")
    computed = ({q.source for q in each if "text_computed" in q.groups} for each in (dev, test))
    assert not set.intersection(*computed)
    assert all(len(set(q.choices)) == 4 and "{" not in q.question for q in dev + test)
    assert min(Counter(q.answer for q in test).values()) > len(test) / 5


def lists_of(table):
    for key, value in table.items():
        yield from (
            (((key, *path), each) for path, each in lists_of(value)) if isinstance(value, dict) else [((key,), value)]
        )


@pytest.mark.parametrize(
    "file", ["musebench/text_wordings", "musebench/image_wordings", "musebench/audio_wordings", "musixqa/wordings"]
)
def test_the_splits_word_the_same_questions(file):
    package, name = f"museagent.bench.{file}".split("/")
    dev, test, both = (dict(lists_of(wordings_of(package, f"{name}.toml", split))) for split in ("dev", "test", "all"))
    assert dev.keys() == test.keys()
    for key, wordings in both.items():
        assert test[key] and sorted(wordings) == sorted({*dev[key], *test[key]})


def test_a_common_answer_is_no_better_guess_than_a_rare_one():
    rng, meters = random.Random(0), ["2/4", "3/4", "4/4", "6/8", "9/8"]
    facts = [
        Fact("meter", rng.choices(meters, [8, 4, 1, 1, 1])[0], meters, {"n": n}, True, str(n)) for n in range(1500)
    ]
    questions = questions_from("image", "meter", facts, {"meter": ["Piece {n}?"]}, rng, count=200)
    guess = blind_system(questions)
    assert sum(guess(question).choice == question.answer for question in questions) < 0.33 * len(questions)


def test_the_blind_system_finds_what_options_give_away():
    facts = [Fact("v", f"the longest option {n}", ["a", "b", "c"], source=str(n)) for n in range(30)]
    questions = questions_from("image", "t", facts, {"v": ["Which?"]}, random.Random(0), count=30)
    guess = blind_system(questions)
    assert all(guess(question).choice == question.answer for question in questions)


def test_facts_of_a_page():
    facts = [fact for find in image_facts.TASKS.values() for fact in find(SCORE, random.Random(0))]
    assert answers(facts, "first_bar_with", staff="upper", note="F♯5") == {"Measure 5"}
    assert answers(facts, "commonest_pitch", staff="upper", first=1, last=4) == {"C"}
    assert answers(facts, "range_overall", staff="upper") == {"G4 to B5"}
    assert answers(facts, "hands_with_chords", bar=10) == {"the right hand only"}
    assert answers(facts, "staves_in_bass") == {"the lower staff only"}
    assert answers(facts, "ornament_in_bar", bar=3) == {"trill"}
    assert answers(facts, "key") == {"C major"}


def test_bars_after_an_ending_are_not_asked_about():
    score = parse_score("X:1\nM:2/4\nL:1/4\nK:C\nC|DE|FG|1 AB:|2 cd|ef|]", ".abc")
    assert list(countable_bars(score)) == [(0, 0), (1, 1), (2, 2)]


def test_facts_of_an_analysis(tmp_path):
    pytest.importorskip("music21")
    from museagent.bench.musebench.analyses import read_harmonies

    (tmp_path / "analysis.txt").write_text(ANALYSIS, encoding="utf-8")
    harmonies = read_harmonies(tmp_path / "analysis.txt", SCORE)
    facts = [fact for find in harmony_facts.TASKS.values() for fact in find(SCORE, harmonies, random.Random(0))]
    assert answers(facts, "chord_at") == {"C major", "G major", "D major"}
    assert answers(facts, "kind_of_non_chord_tone", bar=1, note="D5") == {"passing tone"}
    assert answers(facts, "kind_of_non_chord_tone", bar=2, note="E5") == {"neighbor tone"}
    assert answers(facts, "modulation_goal") == {"G major"}
    assert answers(facts, "degree_of_note", note="B") == {"leading tone"}


def test_the_pianists_own_slip_gets_no_label(take):
    assert take.bars[6] is None
    assert (take.bars[7].start_s, take.bars[7].faultless) == (pytest.approx(15), True)


def test_a_clips_labels_follow_its_faults(take, tmp_path):
    run = list(stretches(take, 60))[-1]
    labels = []
    for seed in range(4):
        clip = make_clip(take, run, np.zeros(60 * SAMPLE_RATE, np.float32), tmp_path, random.Random(seed))
        bars = read_score(tmp_path / clip.files[1]).bars
        for label in clip.bars:
            written, played = (
                {(chord.onset, note.pitch) for chord in bar.chords for note in chord.notes}
                for bar in (bars[label.number - 1], take.score.bars[run[label.number - 1].index])
            )
            assert label.notes != "right" or written == played
            assert (label.notes == "missing") == (written > played)
            assert (label.notes == "wrong") == bool(played - written)
        with wave.open(str(tmp_path / clip.files[0])) as file:
            seconds = 1 + 2 * (2 + sum(label.pace for label in clip.bars))
            assert file.getnframes() / SAMPLE_RATE == pytest.approx(seconds, abs=0.01)
        assert bars[0].marks[0].metronome.per_minute == 120 and bars[0].marks[0].metronome.beat == Fraction(1)
        labels += clip.bars
    assert {round(label.pace, 2) for label in labels} == {1, 1.5, 0.67, 1.05}
    assert {label.notes for label in labels} == {"right", "wrong", "missing", None}


def test_stretching_moves_an_attack_and_keeps_its_pitch():
    seconds = np.arange(SAMPLE_RATE) / SAMPLE_RATE
    longer = _stretched((np.sin(2 * np.pi * 440 * seconds) * (seconds > 0.5)).astype(np.float32), 1.5)
    assert np.argmax(np.abs(longer) > 0.5) / SAMPLE_RATE == pytest.approx(0.75, abs=0.05)
    assert np.argmax(np.abs(np.fft.rfft(longer))) / 1.5 == pytest.approx(440, abs=3)


def test_each_audio_wording_is_true_as_often_as_false(take, tmp_path):
    statements = audio.audio_statements([take.recording], tmp_path, random.Random(0), clips=4)
    questions = audio.audio_questions("speed", statements, random.Random(0), count=8, split="dev")
    true, false = (Counter(re.sub(r"\d", "", q.question) for q in questions if q.answer == letter) for letter in "AB")
    assert true == false and true.total() == 4


def test_a_folder_of_scores_is_engraved_and_asked_about(tmp_path):
    pytest.importorskip("music21")
    (piece := tmp_path / "scores" / "study").mkdir(parents=True)
    (piece / "score.abc").write_text(PIECE, encoding="utf-8")
    (piece / "analysis.txt").write_text(ANALYSIS, encoding="utf-8")
    sources = Sources(tmp_path, scores=piece.parent, analyses=piece.parent)
    questions = generate(tmp_path / "set", sources=sources, seed=0, limit=32, categories=("image", "open"))
    titles = {q.choices[LETTERS.index(q.answer)] for q in questions if q.task == "title_recognition"}
    assert titles == {"Study"} and {question.kind for question in questions} == {"choice", "abc", "essay"}
    assert all((tmp_path / "set" / name).exists() for question in questions for name in question.files)
