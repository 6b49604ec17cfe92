import pytest

from museagent.score import Performance, PlayedNote
from museagent.synth.piano import render

TUNE = (60, 62, 64, 65, 67, 67, 69, 71, 72, 76, 74, 72)
BASS = ((48,), (43, 55), (41, 57), (36, 52))


@pytest.fixture(scope="session")
def played():
    """Five seconds of tune, growing louder, over a bass."""
    tune = [PlayedNote(0.5 + 0.35 * i, 0.78 + 0.35 * i, pitch, 50 + 5 * i) for i, pitch in enumerate(TUNE)]
    bass = [PlayedNote(0.5 + 1.05 * i, 1.4 + 1.05 * i, pitch, 60) for i, chord in enumerate(BASS) for pitch in chord]
    return Performance(tuple(sorted(tune + bass, key=lambda note: note.onset)))


@pytest.fixture(scope="session")
def sound(played):
    return render(played, sample_rate=16_000)
