import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.signal import lfilter
from typer.testing import CliRunner

from museagent import audio
from museagent.api.transcribe import transcribe
from museagent.audio.survey import survey
from museagent.bench.transcription import judge, matches, recordings, run
from museagent.cli import build_app
from museagent.errors import FileError, MuseAgentError
from museagent.formats import read_performance, read_score, write_performance
from museagent.score import PlayedNote
from museagent.score.lookup import struck_notes
from museagent.synth import piano_recording as effects
from museagent.synth.piano import render
from museagent.synth.piano_playing import improvise

RATE = 16_000


@pytest.fixture
def hear(tmp_path):
    def hear(sound, suffix=".wav", **options):
        effects.write_sound(tmp_path / f"take{suffix}", sound, RATE)
        return audio.transcribe(tmp_path / f"take{suffix}", engine="builtin", **options)

    return hear


def f1(played, heard):
    return judge("", played.notes, heard, 1e9, 0).f1


def vowels(seconds):
    """A gliding voice, four syllables a second."""
    time = np.arange(seconds * RATE) / RATE
    voice = np.diff(np.cumsum(150 + 30 * np.sin(2.3 * time) + 15 * np.sin(17 * time)) // RATE, prepend=0)
    for formant in (600, 1200, 2500):
        voice = lfilter([1], [1, -1.94 * np.cos(2 * np.pi * formant / RATE), 0.94], voice)
    return 0.3 * voice / np.abs(voice).max() * np.sin(4 * np.pi * time) ** 2


def test_notes_lengths_and_dynamics_are_heard(hear, played, sound):
    steps = []
    heard = hear(sound, progress=lambda done, total: steps.append((done, total)))
    result = judge("", played.notes, heard, 1e9, 0)
    assert result.f1 > 94
    assert result.velocity_correlation > 0.7
    assert np.median([abs(a.offset - b.offset) for a, b in matches(played.notes, heard.notes)]) < 0.1
    assert all(note.confidence >= 0.5 for note in heard.notes)
    assert all(note.confidence <= 0.5 for note in heard.faint)
    assert steps[-1] == (6, 6)
    assert not heard.warnings


def test_a_quiet_phone_recording_with_a_metronome(hear, played, sound):
    sound = effects.in_room(effects.with_metronome(sound, RATE), RATE)
    assert f1(played, hear(0.02 * effects.with_noise(effects.through_phone(sound, RATE)), ".m4a")) > 85


@pytest.mark.parametrize("cents", [-55, -20, 0, 25])
def test_tuning_is_measured(played, cents):
    assert survey([render(played, cents=cents)]).cents == pytest.approx(cents, abs=6)


def test_a_flat_piano_keeps_its_keys_and_times(hear, played):
    heard = hear(render(played, cents=-50))
    assert f1(played, heard) > 94
    assert "cents flat" in heard.warnings[0]


def test_talk_before_the_playing_gives_no_notes(hear, played, sound):
    heard = hear(np.concatenate([vowels(21), sound]))  # the playing crosses from one window to the next
    assert heard.notes[0].onset == pytest.approx(21.5, abs=0.03)
    assert len(heard.notes) == pytest.approx(len(played.notes), abs=1)


def test_silence_is_called_that(hear):
    with pytest.raises(FileError, match="silent"):
        hear(np.zeros(3 * RATE))


@pytest.mark.parametrize("sound", [vowels(6), np.random.default_rng(0).normal(0, 0.01, 4 * RATE), np.hanning(200)])
def test_other_sounds_are_not_piano(hear, sound):
    with pytest.raises(FileError, match="no piano"):
        hear(sound)


def test_a_real_piano(shared):
    (result,) = run(recordings(shared, "maps")[:1], engine="builtin", first_s=15)
    assert result.f1 > 80


def test_fast_detached_playing_is_piano_though_it_shows_no_tuning(hear, monkeypatch, played, sound):
    monkeypatch.setattr("museagent.audio.survey.survey", lambda blocks: replace(survey(blocks), tuned=False))
    assert f1(played, hear(sound)) > 94


def test_the_benchmark_matches_notes_as_mir_eval_does():
    from mir_eval.transcription import match_notes

    rng = np.random.default_rng(0)
    truth = improvise(20).notes
    heard = [PlayedNote(abs(note.onset + rng.normal(0, 0.05)), 99, note.pitch) for note in truth]
    tables = [([(n.onset, 99) for n in notes], [2 ** (n.pitch / 12) for n in notes]) for notes in (truth, heard)]
    expected = match_notes(*(np.array(column) for table in tables for column in table), offset_ratio=None)
    assert len(matches(truth, heard)) == len(expected) < len(truth)


def test_the_command_writes_midi_and_json(tmp_path, played, sound):
    effects.write_sound(take := tmp_path / "take.flac", sound, RATE)
    arguments = ["transcribe", str(take), "-o", str(tmp_path / "out" / "take.mid"), "--engine", "builtin", "--json"]
    report = json.loads(CliRunner().invoke(build_app(), arguments).stdout)
    written = read_performance(report["output"])
    assert len(report["notes"]) == len(written.notes)
    assert f1(played, written) > 94


def test_performed_midi_becomes_notation(tmp_path, played):
    write_performance(played, tmp_path / "take.mid")
    transcribe(tmp_path / "take.mid", tmp_path / "take.musicxml")
    pitches = [note.sounding.midi for note in struck_notes(read_score(tmp_path / "take.musicxml"))]
    assert sorted(pitches) == sorted(note.pitch for note in played.notes)


def test_bad_requests_are_refused_before_listening(tmp_path, played):
    (take := tmp_path / "take.wav").write_bytes(b"never opened")
    with pytest.raises(FileError, match="must end in"):
        transcribe(take, tmp_path / "take.doc")
    with pytest.raises(MuseAgentError, match="builtin or transkun"):
        transcribe(take, engine="other")
    write_performance(played, tmp_path / "take.mid")
    with pytest.raises(FileError, match="being read"):
        transcribe(tmp_path / "take.mid", tmp_path)


def test_the_package_is_light():
    code = "import sys, museagent.audio as a; a.engine_version(); assert not {'numpy', 'av'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
    assert 0 < sum(file.stat().st_size for file in Path(audio.__file__).parent.glob("*.onnx")) < 6e6
