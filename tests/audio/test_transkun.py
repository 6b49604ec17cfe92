from importlib.util import find_spec

import numpy as np
import pytest

from museagent import audio
from museagent.audio.transkun.intervals import best_intervals, strike_probabilities
from museagent.bench.transcription import recordings, run
from museagent.errors import MissingExtraError

INSTALLED = find_spec("transkun") is not None


def readings(frames, frame=0):
    """Every set of notes that do not overlap."""
    for single in ([], [(frame, frame)]):
        if frame == frames - 1:
            yield single
            continue
        for note, following in [([], frame + 1), *(([(frame, end)], end) for end in range(frame + 1, frames))]:
            yield from (single + note + rest for rest in readings(frames, following))


@pytest.mark.parametrize("seed", range(4))
def test_decoding_agrees_with_trying_every_reading(seed):
    scores = np.random.default_rng(seed).normal(-1, 2, (5, 5)).astype(np.float32)
    every = list(readings(5))
    weights = np.exp([sum(scores[note] for note in reading) for reading in every])
    starts = [np.bincount([begin for begin, _ in reading], minlength=5) for reading in every]
    # Uncompiled, since compiling takes longer than all the other tests here.
    assert best_intervals.py_func(scores) == every[weights.argmax()]
    assert strike_probabilities.py_func(scores)[0] == pytest.approx(np.average(starts, 0, weights), abs=1e-3)


@pytest.mark.skipif(INSTALLED, reason="Transkun is installed")
def test_without_the_extra_the_message_names_it():
    assert audio.chosen_engine(None) == "builtin"
    with pytest.raises(MissingExtraError, match="--extra transkun"):
        audio.engine_version("transkun")


@pytest.mark.skipif(not INSTALLED, reason="needs the transkun extra")
def test_transkun_is_converted_and_hears_a_real_piano(shared, home):
    (result,) = run(recordings(shared, "other")[:1], first_s=10)
    assert result.f1 > 97
    assert list(home.glob("models/transkun-*/network.onnx"))
