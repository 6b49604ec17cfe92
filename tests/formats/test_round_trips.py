import os
import random
import shutil
import subprocess
from dataclasses import replace
from fractions import Fraction as F

import pytest
from lxml import etree

from museagent.formats import parse_score, read_performance, read_score, score_bytes, write_performance, write_score
from museagent.score import Bar, Chord, Lyric, Mark, Meter, Note, Pedal, Performance, Pitch, PlayedNote, Tuplet
from museagent.score.lookup import struck_notes
from museagent.score.repeats import unfold

NOTATIONS = [".musicxml", ".mxl", ".abc", ".krn", ".mei"]


def misread(score, seed, count=12):
    """Bars as a page reader may leave them: gaps, overlaps, overflow, loose triplets and chords across staves."""
    rng, bars = random.Random(seed), []
    for number in range(1, count + 1):
        chords = []
        for voice in rng.sample([1, 2, 5], rng.randint(0, 3)):
            now = F(0)
            for _ in range(rng.randint(1, 7)):
                value, dots = F(2, rng.choice([1, 2, 4, 4, 8])), int(rng.random() < 0.15)
                tuplet = Tuplet(3, 2) if not dots and rng.random() < 0.3 else None
                grace = "acciaccatura" if rng.random() < 0.05 else None
                duration = F(0) if grace else value * (F(2, 3) if tuplet else F(2 + dots, 2))
                now = max(F(0), now + rng.choice([0] * 8 + [F(1, 2), F(-1, 2)]))
                staff, name = 1 + ((voice == 5) ^ (rng.random() < 0.1)), f"b{number}c{len(chords)}"
                steps = rng.sample(range(20, 40), rng.randint(bool(grace), 2))
                notes = tuple(
                    Note(
                        f"{name}n{step}",
                        Pitch.from_diatonic(step, rng.randint(-1, 1)),
                        rng.choice([staff] * 9 + [3 - staff]),
                    )
                    for step in sorted(steps)
                )
                beam = rng.choice([None, "begin", "continue", "end"])
                chords.append(Chord(name, now, duration, staff, voice, notes, value, dots, tuplet, grace, beam=beam))
                now += duration
        bars.append(Bar(number, F(3), Meter(3, 4), tuple(chords), doubts=("does not add up",)))
    bars[0] = replace(bars[0], clefs=score.bars[0].clefs, keys=score.bars[0].keys)
    return replace(score, bars=tuple(bars), spans=())


@pytest.mark.parametrize("suffix", NOTATIONS)
def test_notes_and_signs_survive(minuet, notes, suffix, tmp_path):
    write_score(minuet, tmp_path / f"a{suffix.upper()}")
    again = read_score(tmp_path / f"a{suffix.upper()}")
    assert notes(again) == notes(minuet)
    assert (again.title, again.composer, again.parts) == (minuet.title, minuet.composer, minuet.parts)
    assert [bar.number for bar in again.bars] == [0, 1, 2, 3, 4]
    assert unfold(again) == [0, 1, 2, 3, 1, 2, 4]
    assert [set(bar.clefs) for bar in again.bars] == [set(bar.clefs) for bar in minuet.bars]
    assert [change.key.fifths for change in again.bars[4].keys] == [-1, -1]
    assert [span.kind for span in again.spans] == ["slur"]
    assert [lyric.text for bar in again.bars for c in bar.chords for lyric in c.lyrics] == ["Oh", "hap", "py", "day"]
    assert [m.metronome.per_minute for m in again.bars[0].marks if m.metronome] == [120]


@pytest.mark.parametrize("suffix", [".musicxml", ".abc", ".krn", ".mei"])
@pytest.mark.parametrize("seed", range(8))
def test_bars_that_do_not_add_up_keep_their_notes(minuet, notes, schema, suffix, seed):
    score = misread(minuet, seed)
    data = score_bytes(score, suffix)
    again = parse_score(data.decode(), suffix)
    assert notes(again) == notes(score)
    if suffix == ".musicxml":
        schema.assertValid(etree.fromstring(data))
        assert again.bars[3].doubts == ("does not add up",)


@pytest.mark.skipif(not shutil.which("musescore3"), reason="needs MuseScore 3")
def test_musescore_opens_the_output_without_complaint(minuet, tmp_path):
    write_score(replace(minuet, bars=minuet.bars + misread(minuet, 1, 60).bars), tmp_path / "a.musicxml")
    done = subprocess.run(
        ["musescore3", "-o", tmp_path / "a.mscx", tmp_path / "a.musicxml"],
        env=os.environ | {"QT_QPA_PLATFORM": "offscreen"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0
    assert not [line for line in done.stderr.splitlines() if "rror" in line or "Measure" in line]


@pytest.mark.parametrize("suffix", NOTATIONS[2:])
@pytest.mark.parametrize("text", ['50% "off" a\\', "Sonata\nK:331\tC", "[a] &amp; <b> | !a! *^ =1", "!!a:b~c_d"])
def test_words_never_become_music(minuet, notes, suffix, text):
    bar, plain = minuet.bars[1], " ".join(text.split())
    sung = replace(bar.chords[0], lyrics=(Lyric(text, 1, "single"),))
    bar = replace(bar, chords=(sung, *bar.chords[1:]), marks=(Mark("words", F(0), 1, text),))
    score = replace(minuet, title=text, bars=(minuet.bars[0], bar, *minuet.bars[2:]))
    again = parse_score(score_bytes(score, suffix).decode(), suffix)
    assert notes(again) == notes(minuet)
    assert {again.title, again.bars[1].marks[0].text, again.bars[1].chords[0].lyrics[0].text} == {plain}


def test_midi_keeps_what_sounds_with_the_repeat_played(minuet, tmp_path):
    def sounds(score, order=None):
        notes = struck_notes(score, order)
        return sorted((n.start, n.sounding.midi, n.duration) for n in notes if n.duration > F(1, 8))

    write_score(minuet, tmp_path / "a.mid")
    again = read_score(tmp_path / "a.mid")
    assert sounds(again) == sounds(minuet, [0, 1, 2, 3, 1, 2, 4])
    assert [(bar.number, bar.length) for bar in again.bars] == [(0, 1), *((number, 3) for number in range(1, 7))]
    assert again.staves == (1, 2)


def test_a_performance_keeps_times_velocities_and_pedal(tmp_path):
    played = Performance((PlayedNote(0.5, 1.0, 60, 30), PlayedNote(1.0, 1.25, 60, 99)), (Pedal(0.25, 2.0),))
    write_performance(played, tmp_path / "a.mid")
    assert read_performance(tmp_path / "a.mid") == played


def test_the_public_musicxml_suite_survives_and_validates(shared, notes, schema):
    for path in sorted((shared / "formats" / "musicxml").glob("*.*l")):
        if path.stem != "32ad-Notations5":  # not well-formed
            score = read_score(path)
            data = score_bytes(score, ".musicxml")
            schema.assertValid(etree.fromstring(data))
            assert notes(parse_score(data.decode(), ".xml")) == notes(score), path.name
