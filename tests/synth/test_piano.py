from itertools import pairwise

import numpy as np
import pytest

from museagent.formats import parse_score
from museagent.score import Pedal, Performance, PlayedNote
from museagent.synth.piano import render
from museagent.synth.piano_playing import damper_times, improvise, perform


def test_a_score_is_played_with_its_notes_near_its_tempo():
    score = parse_score("**kern\n*M4/4\n=1\n4c\n4d\n4e\n[4f\n=2\n4f]\n4g\n2a\n*-\n", ".krn")
    notes = perform(score, quarters_per_minute=120, seed=1).notes
    assert [note.pitch for note in notes] == [60, 62, 64, 65, 67, 69]
    assert notes[-1].onset - notes[0].onset == pytest.approx(3, rel=0.25)
    assert len({note.velocity for note in notes}) > 1


@pytest.mark.parametrize("seed", range(5))
def test_exercises_can_be_played_on_a_piano(seed):
    notes = improvise(20, seed=seed).notes
    assert notes == improvise(20, seed=seed).notes
    assert all(21 <= note.pitch <= 108 and note.onset < note.offset for note in notes)
    by_key = sorted(notes, key=lambda note: (note.pitch, note.onset))
    assert all(a.offset <= b.onset for a, b in pairwise(by_key) if a.pitch == b.pitch)


def test_the_pedal_holds_a_note_until_it_lifts_or_the_key_is_struck_again():
    notes = (PlayedNote(0, 0.5, 60), PlayedNote(0, 0.5, 64), PlayedNote(1, 2.5, 64))
    assert damper_times(Performance(notes, (Pedal(0.2, 2),))) == [2, 1, 2.5]


def test_a_note_sounds_at_its_time_and_pitch():
    sound = render(Performance((PlayedNote(0.5, 1.5, 69),)))
    assert np.flatnonzero(sound)[0] / 16_000 == pytest.approx(0.5, abs=0.002)
    assert np.abs(np.fft.rfft(sound, 32_000)).argmax() / 2 == pytest.approx(440, abs=1)
