from pathlib import Path

import numpy as np
import pytest

from lab.reference import bars, sounds
from museagent.bench.runner.abc_distance import abc_distance, canonical_abc
from museagent.formats import parse_score, read_score
from museagent.score import Performance, PlayedNote

MIXED = """X:1
M:3/4
L:1/16
%%score {1 | 2}
V:1 clef=treble
V:2 clef=bass
K:Eb
[V:1] [CEG]3c (3d2=e2f2 g/a/b^c'd'- & x4 B,8 |: d'4 {/a}g6 z2 | [M:2/4] [K:G] F8 :|
[V:2] C,12 |: z4 [K:clef=treble] G8 | [M:2/4] [K:G] [K:clef=bass] D,2E,2 z4 :|
"""


def test_tokens_are_musical():
    assert bars.tokenize("(3^c'/ [CE]3/2-[K:clef=bass]") == [
        *("(3", "^", "c'", "/", "[", "C", "E", "]", "3/2", "-", "[K:clef=bass]")
    ]


@pytest.mark.parametrize("name", ["mixed", "minuet"])
def test_true_bars_combine_into_the_piece(name):
    minuet = Path(__file__).parents[2] / "examples" / "minuet.abc"
    score = parse_score(MIXED, ".abc") if name == "mixed" else read_score(minuet)
    written = [bars.bar_abc(score, index) for index in range(len(score.bars))]
    assert abc_distance(canonical_abc(score), bars.combined(score, written))[0] == 0
    assert abc_distance(canonical_abc(score), bars.combined(score, [""] * len(written)))[1] > 0.2


def test_a_tested_opening_is_recognised():
    score = parse_score("X:1\nK:C\nCDEFG", ".abc")
    assert bars.same_opening([60, 62, 64, 65, 67], score)
    assert not bars.same_opening([60, 62, 71, 72, 74], score)


@pytest.mark.parametrize("pitch", [21, 45, 69, 108])
def test_a_tone_lights_its_own_bin_at_its_own_time(pitch):
    seconds = np.arange(3 * sounds.SAMPLE_RATE, dtype=np.float32) / sounds.SAMPLE_RATE
    tone = np.sin(2 * np.pi * 440 * 2 ** ((pitch - 69) / 12) * seconds) * (abs(seconds - 1.5) < 0.5)
    clip = sounds.labelled(tone, Performance((PlayedNote(1.0, 2.0, pitch),)))
    assert clip.spectra[47].argmax() == pitch - 21
    assert not clip.spectra[:15].any()
    assert np.argwhere(clip.struck).tolist() == [[31, pitch - 21], [32, pitch - 21]]
    assert clip.sounding.sum() == 31
    assert np.allclose(sounds.cqt(tone / 50), clip.spectra, atol=0.01)
