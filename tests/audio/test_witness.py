from dataclasses import replace

import numpy as np
import pytest

from museagent.audio.witness import weigh_strikes
from museagent.score import PlayedNote
from museagent.synth.piano_recording import write_sound

RATE = 16_000


@pytest.mark.parametrize(("silence_s", "cents"), [(0, 0), (19, -50)])
def test_struck_keys_are_told_from_their_neighbours_and_overtones(tmp_path, played, sound, silence_s, cents):
    """The silence puts the notes across the join of two windows."""
    rate = round(RATE * 2 ** (cents / 1200))
    write_sound(tmp_path / "take.wav", np.pad(sound, (silence_s * RATE, 0)), rate)
    struck = [replace(note, onset=(note.onset + silence_s) * RATE / rate) for note in played.notes]
    unstruck = [replace(note, pitch=note.pitch + step) for note in struck if note.pitch >= 60 for step in (1, 12)]
    odds = np.array(weigh_strikes(tmp_path / "take.wav", struck, struck + unstruck))
    true, neighbours, overtones = odds[: len(struck)], odds[len(struck) :: 2], odds[len(struck) + 1 :: 2]
    assert np.quantile(true, 0.1) > 0 > np.median(overtones)
    assert neighbours.max() < -4


def test_nothing_is_struck_outside_the_recording_or_the_keyboard(tmp_path, played, sound):
    write_sound(tmp_path / "take.wav", sound, RATE)
    disputed = [PlayedNote(-1, 0, 60), PlayedNote(99, 100, 60), PlayedNote(0.5, 1, 12), PlayedNote(0.5, 1, 120)]
    assert max(weigh_strikes(tmp_path / "take.wav", played.notes, disputed)) < -10
