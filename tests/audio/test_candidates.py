import numpy as np
import pytest

from museagent.audio import candidates
from museagent.audio.candidates import PARTIALS, REPEATS, RIVALS, SPANS, TAPS, WIDTH
from museagent.audio.spectrum import BINS, KEYS


def test_a_patch_is_centred_on_its_partial():
    spectra = np.random.default_rng(0).normal(size=(3, 60, BINS)).astype(np.float32)
    (patches,) = candidates.patches(candidates.laid_out(spectra), np.array([30]), np.array([39]))
    centre = 1 + 3 * (39 + 12)
    expected = [spectra[window, 30 + lag, centre - 2 : centre + 3] for window, lag in TAPS]
    assert np.array_equal(patches[PARTIALS.index(12)].reshape(-1, WIDTH), expected)


@pytest.mark.parametrize("seed", range(3))
def test_candidates_are_related_as_a_plain_search_finds(seed):
    frames, keys = candidates.peaks(np.random.default_rng(seed).normal(-2, 1, (90, KEYS)))
    relations = candidates.relations(frames, keys, np.ones(len(frames)))
    for index, (frame, key) in enumerate(zip(frames, keys, strict=True)):
        rivals, repeats = np.split(relations["neighbours"][index] - 1, [len(RIVALS)])
        for step, found in zip(RIVALS, rivals, strict=True):
            assert found in (np.flatnonzero((keys == key + step) & (abs(frames - frame) <= 2)).tolist() or [-1])
        same = dict(enumerate(np.flatnonzero(keys == key)))
        place = sum(other < index for other in same.values())
        assert repeats.tolist() == [same.get(place + step, -1) for step in REPEATS]
        for span, (start, stop) in zip(SPANS, relations["spans"][index], strict=True):
            assert list(range(start, stop)) == np.flatnonzero(abs(frames - frame) <= span).tolist()
