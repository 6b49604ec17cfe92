"""Endless different pianos: sampled ones retuned and revoiced, and ones built from their partials."""

import math
import random
from pathlib import Path

import numpy as np
import torch
from numba import njit
from torch import Tensor

from lab.transcriber.chance import curves, gain, log_uniform, octave_places, sometimes, uniform, unit_rms
from museagent.audio.spectrum import KEYS, LOWEST_KEY, SAMPLE_RATE

LENGTH = 64_000  # samples in a note
BLOCK = 256  # samples; a partial is the product of its course within a block and from block to block
KNOCK = 8000  # samples
LEAD = 64  # of which come before the attack
LAYERS = (25, 65, 110)  # the velocities of a piano's three sets of notes
OVERSAMPLING = 4
SOURCE_SHARES = (5, 5, 4, 2, 1.5, 0.7, 0.7)  # in the order of prepare.py
MODELLED_SHARE = 0.3
PARTIALS = 50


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
        swell_s = log_uniform(0.0005, 0.012, 1) * 2 ** ((60 - self.keys[:, None]) / 36)
        notes[..., :KNOCK] *= 1 - uniform(0.3, 1, 1) * torch.exp(-self.seconds[:KNOCK] / swell_s)
        notes[..., :KNOCK] += self._knocks() * self._level(notes)
        notes = self._voiced(notes)
        fading = torch.exp(-self.seconds * (uniform(-0.4, 1.0, 1) + 0.2 * torch.randn(KEYS, 1)))
        notes *= fading * ((LENGTH - torch.arange(LENGTH)) / 12_000).clamp(max=1)
        return notes.mul_(gain(1.5 * torch.randn(KEYS, 1)) / self._level(notes))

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
        notes = torch.zeros(len(LAYERS), KEYS, LENGTH)
        for semitones, size in ((shift, torch.ones(KEYS)), (shift + unison, second[:, 0])):
            _add_retuned(
                notes.numpy(), self.notes.numpy(), chosen.numpy(), (2 ** (semitones / 12)).numpy(), size.numpy()
            )
        return notes

    def _modelled(self) -> Tensor:
        """Stiff strings struck near one end, each partial with a prompt sound and a slower, beating aftersound."""
        keys = self.keys[:, None]
        stiffness = torch.exp(0.085 * (keys - 60) - 8.0) + log_uniform(4e-5, 5e-4, 1) * torch.exp(-0.06 * (keys - 21))
        stiffness = stiffness * log_uniform(0.6, 1.7, 1)
        fundamental = 440 * 2 ** ((keys + self._tuning()[:, None] - 69) / 12)
        corner = log_uniform(350, 1200, 1) * torch.tensor([0.55, 1.0, 1.9])[:, None, None] * 2 ** ((keys - 60) / 40)
        strike, slope, damping = uniform(0.1, 0.14, KEYS, 1), uniform(2, 3.6, 1), log_uniform(0.6, 1.8, 1)
        radiation, tilt, beating = log_uniform(60, 220, 1), uniform(0.2, 0.8, 1), log_uniform(2e-4, 2e-3, 1)
        number = torch.arange(1, PARTIALS + 1)
        hertz = fundamental * number * ((1 + stiffness * number**2) / (1 + stiffness)).sqrt()
        size = ((math.pi * number * strike).sin().abs() + 0.08) / number**tilt * gain(4 * torch.randn(hertz.shape))
        size = size * (hertz < 7900) / (1 + (radiation / hertz) ** 3) / (1 + (hertz / corner) ** slope)
        decay = damping * (0.9 * 2 ** ((keys - 48) / 18) + hertz / 900) * log_uniform(0.6, 1.7, *hertz.shape)
        hertz = torch.cat([hertz, hertz * (1 + beating * torch.randn(hertz.shape))], -1)
        return _ringing(hertz, torch.cat([decay, decay / 4], -1), torch.cat([size, uniform(0.15, 0.5, 1) * size], -1))

    def _knocks(self) -> Tensor:
        """The hammer and the key bed, ringing in a soundboard that all keys share."""
        hertz, seconds = torch.fft.rfftfreq(KNOCK, 1 / SAMPLE_RATE), self.seconds[:KNOCK]
        body = gain(6 * curves(1, 80, octave_places(hertz))) / (1 + (hertz / log_uniform(200, 1200, 1)) ** 2)
        noise = unit_rms(torch.fft.irfft(torch.fft.rfft(torch.randn(KEYS, KNOCK)) * body * (hertz > 40)))
        envelope = torch.exp(-seconds / log_uniform(0.015, 0.1, 1)) * (seconds > 0)
        return noise * envelope * gain(uniform(-28, -6, 1) + (self.keys[:, None] - 70) / 4 + 3 * torch.randn(KEYS, 1))

    def _voiced(self, notes: Tensor) -> Tensor:
        """Each key gets its own uneven response, and softer layers are duller."""
        places = octave_places(self.hertz)
        decibels = uniform(1, 5, 1) * curves(KEYS, 70, places) + uniform(0, 3, 1) * curves(KEYS, 6, places)
        above = (self.hertz / (440 * 2 ** ((self.keys[:, None] - 69) / 12)).clamp(min=300)).clamp(min=1).log2()
        brightness = uniform(-3, 3, 1) + uniform(0.5, 3, 1) * torch.tensor([-1.2, 0, 0.7])[:, None, None]
        for layer, tilt in zip(notes, brightness, strict=True):
            layer[:] = torch.fft.irfft(torch.fft.rfft(layer) * gain(decibels + tilt * above))
        return notes


def _ringing(hertz: Tensor, decay: Tensor, size: Tensor) -> Tensor:
    """The sum of each key's damped partials, with random phases. `size` is (layer, key, partial)."""
    rate = torch.complex(-decay.double(), 2 * math.pi * hertz.double())[..., None] / SAMPLE_RATE
    phase = 1j * uniform(0, 2 * math.pi, *rate.shape)
    within = (rate * torch.arange(BLOCK) + phase).exp().cfloat()
    across = (rate * torch.arange(0, LENGTH, BLOCK)).exp().cfloat()
    left, right = torch.cat([across.real, across.imag], 1), torch.cat([within.imag, within.real], 1)
    notes = torch.zeros(len(LAYERS), KEYS, LENGTH)
    for layer, sizes in zip(notes, size.repeat(1, 1, 2), strict=True):
        layer[:, LEAD:] = ((left * sizes[..., None]).mT @ right).flatten(1)[:, :-LEAD]
    return notes


@njit(fastmath=True)
def _add_retuned(
    notes: np.ndarray, samples: np.ndarray, chosen: np.ndarray, ratios: np.ndarray, sizes: np.ndarray
) -> None:
    for layer, key in np.ndindex(chosen.shape):
        sample, ratio = samples[chosen[layer, key]], float(ratios[layer, key])
        for index in range(LENGTH if sizes[key] else 0):
            place = ((index - LEAD) * ratio + LEAD) * OVERSAMPLING
            if 0 <= place < len(sample) - 1:
                low = int(place)
                notes[layer, key, index] += sizes[key] * (sample[low] + (place - low) * (sample[low + 1] - sample[low]))
