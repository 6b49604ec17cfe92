"""Endless different pianos: sampled ones retuned and revoiced, and ones built from their partials."""

import math
import random
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from chance import curves, gain, log_uniform, octave_places, sometimes, uniform, unit_rms
from torch import Tensor

from museagent.audio.spectrum import KEYS, LOWEST_KEY, SAMPLE_RATE

LENGTH = 64_000  # samples in a note
LEAD = 64  # of which come before the attack
LAYERS = (25, 65, 110)  # the velocities of a piano's three sets of notes
OVERSAMPLING = 4
SOURCE_SHARES = (5, 5, 4, 2, 1.5, 0.7, 0.7)  # in the order of prepare.py
MODELLED_SHARE = 0.25


def unpacked(packed: np.ndarray) -> Tensor:
    return torch.tensor(packed.astype(np.int32)).cumsum(-1).cumsum(-1) / 8191


class PianoMaker:
    def __init__(self, sounds: Path) -> None:
        with np.load(sounds) as file:
            self.source, self.pitch, self.velocity = torch.tensor(file["labels"]).T
            notes = unpacked(file["notes"])
        self.notes = torch.fft.irfft(torch.fft.rfft(notes), OVERSAMPLING * LENGTH)
        self.keys = torch.arange(KEYS) + float(LOWEST_KEY)
        self.seconds = (torch.arange(LENGTH) - LEAD).clamp(min=0) / SAMPLE_RATE
        self.hertz = torch.fft.rfftfreq(LENGTH, 1 / SAMPLE_RATE)

    def make(self) -> Tensor:
        """(layer, key, sample), every note about equally loud."""
        notes = self._modelled() if random.random() < MODELLED_SHARE else self._sampled()
        notes = self._voiced(notes + self._knocks() * self._level(notes))
        notes *= torch.exp(-self.seconds * (uniform(-0.2, 1.0, 1) + 0.2 * torch.randn(KEYS, 1)))
        notes *= ((LENGTH - torch.arange(LENGTH)) / 12_000).clamp(max=1)
        return notes / self._level(notes) * gain(1.5 * torch.randn(KEYS, 1))

    @staticmethod
    def _level(notes: Tensor) -> Tensor:
        return notes[..., :3200].square().mean(-1, keepdim=True).sqrt() + 1e-9

    def _tuning(self) -> Tensor:
        """Each key's error in semitones: the whole piano's, the tuner's stretch, and its own."""
        stretch = uniform(-0.1, 0.25, 1) * ((self.keys - 64) / 44) ** 3
        return 0.06 * torch.randn(1) + stretch + log_uniform(0.01, 0.1, 1) * torch.randn(KEYS)

    def _sampled(self) -> Tensor:
        source = random.choices(range(len(SOURCE_SHARES)), SOURCE_SHARES)[0]
        borrowed = self.keys + 2 * torch.randn(1) + 1.2 * torch.randn(KEYS)  # a neighbour's string, retuned
        layers = torch.tensor(LAYERS)[:, None, None] + 12 * torch.randn(1)
        cost = (borrowed[:, None] - self.pitch).abs() + (layers - self.velocity).abs() / 10
        unusable = (self.source != source) | (self.pitch > 106)  # the top samples are up to a semitone sharp
        chosen = (cost + 1e3 * unusable).argmin(-1)
        shift = self.keys + self._tuning() - self.pitch[chosen]
        unison = log_uniform(0.005, 0.08, 1) * torch.randn(KEYS)
        second = sometimes(0.5, 1) * uniform(0, 0.8, KEYS, 1)
        return self._shifted(chosen, shift) + second * self._shifted(chosen, shift + unison)

    def _shifted(self, chosen: Tensor, semitones: Tensor) -> Tensor:
        ratio = 2 ** (semitones.double()[..., None] / 12)
        place = (((torch.arange(LENGTH) - LEAD) * ratio + LEAD) * OVERSAMPLING).clamp(0, OVERSAMPLING * LENGTH - 2)
        index, part = place.long(), place.frac().float()
        return torch.lerp(self.notes[chosen[..., None], index], self.notes[chosen[..., None], index + 1], part)

    def _modelled(self) -> Tensor:
        """Stiff strings struck near one end, each partial with a prompt sound and a slower, beating aftersound."""
        keys = self.keys[:, None]
        stiffness = torch.exp(0.085 * (keys - 60) - 8.0) + log_uniform(4e-5, 5e-4, 1) * torch.exp(-0.06 * (keys - 21))
        stiffness = stiffness * log_uniform(0.6, 1.7, 1)
        fundamental = 440 * 2 ** ((keys + self._tuning()[:, None] - 69) / 12)
        corner = log_uniform(350, 1200, 1) * torch.tensor([0.55, 1.0, 1.9])[:, None, None] * 2 ** ((keys - 60) / 40)
        strike, slope, damping = uniform(0.1, 0.14, KEYS, 1), uniform(2, 3.6, 1), log_uniform(0.6, 1.8, 1)
        radiation, tilt, beating = log_uniform(60, 220, 1), uniform(0.2, 0.8, 1), log_uniform(2e-4, 2e-3, 1)
        notes = torch.zeros(len(LAYERS), KEYS, LENGTH)
        for number in range(1, 61):
            count = min(KEYS, int(12 * math.log2(SAMPLE_RATE / 2 / 27.5 / number)))
            hertz = fundamental * number * ((1 + stiffness * number**2) / (1 + stiffness)).sqrt()
            size = ((math.pi * number * strike).sin().abs() + 0.08) / number**tilt * gain(4 * torch.randn(KEYS, 1))
            size = size * (hertz < 7900) / (1 + (radiation / hertz) ** 3) / (1 + (hertz / corner) ** slope)
            decay = damping * (0.9 * 2 ** ((keys - 48) / 18) + hertz / 900) * log_uniform(0.6, 1.7, KEYS, 1)
            fall, turn = -decay[:count] * self.seconds, 2 * math.pi * hertz[:count] * self.seconds
            after = (turn * (1 + beating * torch.randn(count, 1)) + uniform(0, 6.3, count, 1)).sin()
            wave = fall.exp() * (turn + uniform(0, 6.3, count, 1)).sin() + 0.25 * (fall / 4).exp() * after
            notes[:, :count] += size[:, :count] * wave
        return notes * (1 - torch.exp(-self.seconds / (log_uniform(0.001, 0.005, 1) * 2 ** ((60 - keys) / 30))))

    def _knocks(self) -> Tensor:
        """The hammer and the key bed, ringing in a soundboard that all keys share."""
        body = gain(6 * curves(1, 80, octave_places(self.hertz))) / (1 + (self.hertz / log_uniform(200, 1200, 1)) ** 2)
        noise = unit_rms(torch.fft.irfft(torch.fft.rfft(torch.randn(KEYS, LENGTH)) * body * (self.hertz > 40)))
        envelope = torch.exp(-self.seconds / log_uniform(0.015, 0.12, 1)) * (self.seconds > 0)
        return noise * envelope * gain(uniform(-28, -6, 1) + (self.keys[:, None] - 70) / 4 + 3 * torch.randn(KEYS, 1))

    def _voiced(self, notes: Tensor) -> Tensor:
        """Each key gets its own uneven response, and softer layers are duller."""
        places = octave_places(self.hertz)
        decibels = uniform(1, 5, 1) * curves(KEYS, 70, places) + uniform(0, 3, 1) * curves(KEYS, 6, places)
        above = (self.hertz / (440 * 2 ** ((self.keys[:, None] - 69) / 12)).clamp(min=300)).clamp(min=1).log2()
        brightness = uniform(-3, 3, 1) + uniform(0.5, 3, 1) * torch.tensor([-1.2, 0, 0.7])[:, None, None]
        shaped = torch.fft.irfft(torch.fft.rfft(notes) * gain(decibels + brightness * above))
        return F.pad(shaped[..., :-1], (1, 0))
