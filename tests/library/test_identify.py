import json
from dataclasses import replace

import numpy as np
import pytest
from typer.testing import CliRunner

from museagent import audio
from museagent.agent.conversation import ask
from museagent.api.grade import grade
from museagent.api.identify import identify, identify_music
from museagent.api.library import add_to_library, get_piece, list_pieces, recording_path
from museagent.api.loading import load_performance
from museagent.audio.humming import SAMPLE_RATE, track
from museagent.bench.identifying import write_wave
from museagent.cli import build_app
from museagent.errors import FileError
from museagent.formats import read_score, write_performance
from museagent.score import Performance, PlayedNote
from museagent.score.lines import top_lines
from museagent.synth.voice import hum


def tune(path):
    return [(float(n.start), float(n.duration), n.sounding.midi) for n in top_lines(read_score(path))[0].notes]


def played(path, shift=0):
    return Performance(tuple(PlayedNote(start, start + length, pitch + shift) for start, length, pitch in tune(path)))


def test_ten_seconds_of_real_playing_in_another_key(shared, library):
    vienna = shared / "performances/align/vienna"
    notes = load_performance(vienna / "Mozart_K331_1st-mov_p05.mid").notes
    clip = Performance(tuple(replace(n, pitch=n.pitch + 3) for n in notes if n.onset < notes[0].onset + 10))
    add_to_library(vienna / "Chopin_op10_no3.musicxml")
    assert identify_music(clip) == []
    add_to_library(vienna / "Mozart_K331_1st-mov.musicxml")
    assert [(hit.path.stem, hit.bar, hit.transposition) for hit in identify_music(clip)] == [
        ("Mozart_K331_1st-mov", 1, 3)
    ]


def test_each_piece_on_a_page_is_named(library, tmp_path):
    (page := tmp_path / "page.abc").write_bytes(b"\n".join(file.read_bytes() for file in sorted(library.iterdir())[:2]))
    assert [hit.title for hit in identify(page)] == ["Für Elise", "Der Lindenbaum"]


def test_grade_finds_the_score_even_if_the_take_is_in_the_library(library, tmp_path):
    write_performance(played(library / "elise.abc"), take := tmp_path / "take.mid")
    add_to_library(take)
    assert grade(take).sources.score == (library / "elise.abc",)
    write_performance(
        Performance(tuple(PlayedNote(n, n + 1, 40 + n * n % 31) for n in range(30))), take := tmp_path / "b.mid"
    )
    with pytest.raises(FileError, match="found none in the library"):
        grade(take)


def test_a_recording_is_linked_when_its_score_arrives(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(audio, "engine_version", lambda engine=None: "test")
    monkeypatch.setattr(audio, "transcribe", lambda *_, **__: played(folder / "elise.abc"))
    add_to_library(recording := write_wave(tmp_path / "lesson.wav", np.zeros(100), 8000))
    assert get_piece(1).recording_of is None
    add_to_library(folder, jobs=1)
    assert get_piece(get_piece(1).recording_of).title == "Für Elise"
    assert recording_path(str(get_piece(1).recording_of)) == recording


def test_midi_is_linked_to_its_score_and_not_to_other_midi(folder, tmp_path):
    for shift in range(3):
        write_performance(played(folder / "elise.abc", shift), tmp_path / f"{shift}.mid")
    add_to_library([tmp_path / "0.mid", tmp_path / "1.mid"], jobs=1)
    assert not list_pieces(recordings=True)
    add_to_library([tmp_path / "2.mid", folder], jobs=1)
    (take,) = list_pieces(recordings=True)
    assert (take.path.name, get_piece(take.recording_of).title) == ("2.mid", "Für Elise")


@pytest.mark.parametrize("midi", [40.3, 57.0, 69.5, 90.0])
def test_the_tracker_hears_pitch_from_a_bass_to_a_whistle(midi):
    times = np.arange(SAMPLE_RATE // 2) / SAMPLE_RATE
    tones = [np.sin(2 * np.pi * 440 * 2 ** ((pitch - 69) / 12) * times) for pitch in (midi, midi + 2)]
    singing = track(np.concatenate((tones[0], np.zeros(1500), *tones, np.zeros(1500))))
    assert [note.pitch for note in singing.notes] == pytest.approx([midi, midi, midi + 2], abs=0.1)
    assert singing.is_single_line and not singing.is_voice


def test_a_hummed_tune_is_named_and_noise_is_not(library, tmp_path):
    hummed = write_wave(tmp_path / "hum.wav", hum(tune(library / "twinkle.abc"), seed=1), SAMPLE_RATE)
    assert [(hit.title, hit.bar) for hit in identify(hummed)][:1] == [("Twinkle", 1)]
    noise = write_wave(tmp_path / "noise.wav", np.random.default_rng(0).normal(0, 0.1, 30_000), SAMPLE_RATE)
    assert identify(noise, sung=True) == []


def test_the_agent_searches_and_identifies(library, tmp_path):
    write_performance(played(library / "elise.abc", 2), take := tmp_path / "take.mid")
    for question, files, name in [
        ("Find me something in 3/4 by Schubert", [], "lindenbaum.abc"),
        ("Which pieces have the notes E5 D#5 E5 D#5 E5 B4?", [], "elise.abc"),
        ("which piece goes E D# E D# E B?", [], "elise.abc"),
        ("Do I have anything in G major?", [], "twinkle.abc"),
        ("Find the song with the words how I wonder", [], "twinkle.abc"),
        ("Is Für Elise in my library?", [], "elise.abc"),
        ("Is this in my library?", [take], "elise.abc"),
        ("Find passages like this in my library", [take], "elise.abc"),
    ]:
        reply = ask(question, files)
        assert [evidence.path for evidence in reply.evidence] == [str(library / name)], (question, reply.answer)


def test_the_commands_print_json(folder):
    def run(*arguments):
        result = CliRunner().invoke(build_app(), [*map(str, arguments), "--json"], catch_exceptions=False)
        return json.loads(result.stdout)

    assert run("library", "add", folder, "--jobs", 1)["pieces"] == 3
    assert run("library", "edit", 2, "--year", 1827)[0]["year"] == run("library", "show", 2)["year"] == "1827"
    (hit,) = run("search", "--interval", "-1 +1 -1 +1 -5")
    assert (hit["path"], hit["page"], hit["bar"]) == (str(folder / "elise.abc"), 1, 0)
    assert run("identify", folder / "elise.abc")[0]["piece"] == 1
    assert run("library", "remove", 1) == {"removed": 1}
    assert [piece["id"] for piece in run("library", "list")] == [2, 3]
