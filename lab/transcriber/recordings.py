"""Labelled clips, synthesised on the training device: notes on a piano, in a room, through a microphone."""

import math
import random
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from chance import curves, gain, log_uniform, octave_places, sometimes, uniform, unit_rms
from pianos import LAYERS, LEAD, LENGTH, PianoMaker, unpacked
from spectra import Spectra
from torch import Tensor

from museagent.audio.spectrum import HOP, KEYS, LOUD_RMS, LOWEST_KEY, SAMPLE_RATE

FRAME_S = HOP / SAMPLE_RATE
FRAMES = 256  # that the network sees
BEFORE, AFTER = 56, 8  # frames rendered round them, for the room to ring in
RENDERED = BEFORE + FRAMES + AFTER
SAMPLES = RENDERED * HOP
FFT_SIZE = 2**17
MOST_NOTES = 320
SLOT = HOP + LENGTH + HOP  # a stored note, with silence either side


@dataclass(frozen=True)
class Notes:
    """The notes of many clips, with times in frames from the start of their own clip."""

    clip: Tensor
    key: Tensor
    onset: Tensor
    release: Tensor
    damped: Tensor
    velocity: Tensor


class Studio:
    def __init__(self, data: Path, *, pianos: int) -> None:
        self.maker = PianoMaker(data / "sounds.npz")
        self.speech = unit_rms(unpacked(np.load(data / "sounds.npz")["speech"]))
        with np.load(data / "notes.npz") as file:
            self.notes, self.pedals = torch.tensor(file["notes"]).long(), torch.tensor(file["pedals"]).long()
        self.pianos = torch.zeros(pianos, len(LAYERS), KEYS, SLOT, dtype=torch.float16)
        for index in range(pianos):
            self.replace_piano(index)
        self.spectra = Spectra(self.pianos.device)
        self.hertz = torch.fft.rfftfreq(FFT_SIZE, 1 / SAMPLE_RATE)
        self.places = octave_places(self.hertz)
        self.seconds = torch.arange(SAMPLES) / SAMPLE_RATE

    def replace_piano(self, index: int | None = None) -> None:
        self.pianos[random.randrange(len(self.pianos)) if index is None else index, ..., HOP:-HOP] = self.maker.make()

    def record(self, clips: int) -> tuple[Tensor, Tensor, Tensor]:
        """Spectra, and the targets for the keys and the pedal."""
        notes, pedal = self.choose(clips)
        seen = slice(BEFORE, BEFORE + FRAMES)
        spectra = self.spectra(self.capture(self.play(notes, clips)))[:, :, seen]
        return roughened(spectra), targets(notes, clips)[:, :, seen], pedal[:, seen]

    def choose(self, clips: int) -> tuple[Notes, Tensor]:
        """Passages at a new tempo, key and loudness. Dense ones come up more often than sparse ones."""
        onsets = self.notes[0]
        by_note = onsets[torch.randint(len(onsets), (clips, 1))] - torch.randint(6000, (clips, 1))
        start = torch.where(torch.rand(clips, 1) < 0.6, by_note, torch.randint(int(onsets[-1]), (clips, 1)))
        index = (torch.searchsorted(onsets, start - 2000) + torch.arange(MOST_NOTES)).clamp(max=len(onsets) - 1)
        onset, held, ringing, pitch, velocity = self.notes[:, index]
        frames_per_ms = log_uniform(0.8, 1.3, clips, 1) / (1000 * FRAME_S)
        onset = (onset - start + torch.rand(index.shape)) * frames_per_ms
        key = pitch - LOWEST_KEY + (5 * torch.randn(clips, 1)).round().long() + 1
        velocity = (velocity + 8 * torch.randn(clips, 1) + 3 * torch.randn(index.shape)).clamp(14, 124)
        begins = sometimes(0.1, clips, 1) * uniform(100, 100 + RENDERED, clips, 1) + 1e3 * sometimes(0.08, clips, 1)
        kept = (onset > begins - 100) & (onset < RENDERED) & (key >= 0) & (key < KEYS) & (index < len(onsets) - 1)
        kept &= torch.rand(index.shape) > sometimes(0.2, clips, 1) * uniform(0, 0.6, clips, 1)
        fields = (torch.arange(clips)[:, None].expand_as(key), key, onset)
        fields += (onset + held * frames_per_ms, onset + ringing * frames_per_ms, velocity)
        times = start + (torch.arange(RENDERED) / frames_per_ms).long()
        pedal = (torch.searchsorted(self.pedals, times) % 2) * (torch.arange(RENDERED) > begins - 100)
        where = kept.nonzero(as_tuple=True)
        return Notes(*(field[where] for field in fields)), pedal.float()

    def play(self, notes: Notes, clips: int) -> Tensor:
        """Add up the notes a frame at a time, skipping the frames in which they are silent."""
        clip, count = notes.clip, len(notes.clip)
        damping = (log_uniform(1.2, 5, clips)[clip] * 2 ** ((40 - notes.key) / 45)) * log_uniform(0.7, 1.4, count)
        damping = torch.where(notes.key > 68, 25.0, damping)  # the top keys have no dampers
        first_sample = (notes.onset * HOP).long() - LEAD
        first = first_sample.div(HOP, rounding_mode="floor").clamp(min=0)
        last = torch.minimum(notes.damped + 7 * damping, notes.onset + LENGTH / HOP - 2).long().clamp(max=RENDERED)
        lengths = (last - first).clamp(min=0)
        note = torch.repeat_interleave(lengths)
        frame = torch.arange(len(note)) - (lengths.cumsum(0) - lengths - first)[note]

        layer = ((notes.velocity + 8 * torch.randn(count) - 2) / 43).long().clamp(0, len(LAYERS) - 1)
        slot = (torch.randint(len(self.pianos), (clips,))[clip] * len(LAYERS) + layer) * KEYS + notes.key
        starts = (slot * SLOT + HOP - first_sample)[note] + frame * HOP
        sound = self.pianos.view(-1)[starts[:, None] + torch.arange(HOP)]

        decibels = uniform(24, 42, clips)[clip] * (notes.velocity / 64).log10() + torch.randn(count)
        decibels += uniform(-0.12, 0.05, clips)[clip] * (notes.key - 40) - 0.25 * (notes.key - 62).clamp(min=0)
        since = ((frame - notes.damped[note])[:, None] + torch.arange(HOP) / HOP).clamp(min=0)
        sound = sound * torch.exp(-since / damping[note, None]) * gain(decibels)[note, None]
        mixed = torch.zeros(clips * RENDERED, HOP).index_add_(0, clip[note] * RENDERED + frame, sound)
        return mixed.view(clips, SAMPLES)

    def capture(self, piano: Tensor) -> Tensor:
        clips = len(piano)
        level = piano.square().mean(1, keepdim=True).sqrt().clamp(min=0.3)
        others = (
            self.talk(clips) * (sometimes(0.17, clips, 1) + (piano == 0).all(1, keepdim=True))
            + self.metronome(clips)
            + self.bumps(clips)
        )
        response = self.microphone(clips)
        heard = torch.fft.rfft(piano / level + others, FFT_SIZE) * self.room(clips) * response
        heard = torch.fft.irfft(heard)[:, :SAMPLES]
        passed = heard.std(1, keepdim=True) / (piano / level + others).std(1, keepdim=True).clamp(min=1e-6)
        sound = heard / passed.clamp(min=0.05) + self.noise(clips, response)
        sound = squeezed(sound)
        loudness = uniform(-10, 5, clips, 1) - sometimes(0.2, clips, 1) * uniform(0, 18, clips, 1)
        return sound * LOUD_RMS * gain(loudness) * (level / 2).sqrt()

    def room(self, clips: int) -> Tensor:
        """A direct sound, a few reflections, and a tail that dies sooner in the treble."""
        seconds = self.seconds[: FFT_SIZE - SAMPLES]
        decay = 6.9 / log_uniform(0.2, 2.2, clips, 1)
        low, high = (
            torch.fft.rfft(torch.randn(clips, len(seconds)) * torch.exp(-rate * seconds) * swell, FFT_SIZE)
            for rate, swell in ((decay, (seconds / 0.015).clamp(max=1)), (decay * 1.8, (seconds / 0.008).clamp(max=1)))
        )
        treble = 1 / (1 + (log_uniform(800, 4000, clips, 1) / (self.hertz + 1)) ** 2)
        tail = (low * (1 - treble) + high * treble) * (2 * decay / SAMPLE_RATE).sqrt()
        early = torch.zeros(clips, 800).scatter_(1, torch.randint(8, 800, (clips, 8)), torch.randn(clips, 8))
        early = torch.fft.rfft(early * uniform(0, 0.4, clips, 1), FFT_SIZE)
        wet = gain(uniform(-16, 8, clips, 1))
        return (1 + (early + tail * wet) * sometimes(0.93, clips, 1)) / (1 + wet**2).sqrt()

    def microphone(self, clips: int) -> Tensor:
        decibels = sum(
            uniform(0, most, clips, 1) * curves(clips, knots, self.places) for most, knots in ((6, 5), (4, 24))
        )
        bass = log_uniform(20, 90, clips, 1) * (1 + sometimes(0.35, clips, 1) * uniform(0, 4, clips, 1))
        treble = torch.where(torch.rand(clips, 1) < 0.25, uniform(3200, 7500, clips, 1), uniform(7300, 9000, clips, 1))
        cuts = (1 + (bass / (self.hertz + 1)) ** uniform(1.5, 4, clips, 1)) * (1 + (self.hertz / treble) ** 40)
        return gain(decibels) / cuts

    def noise(self, clips: int, response: Tensor) -> Tensor:
        colour = gain(4 * curves(clips, 16, self.places)) / (self.hertz + 40) ** uniform(0, 1.2, clips, 1)
        hiss = torch.fft.irfft(torch.fft.rfft(torch.randn(clips, FFT_SIZE)) * colour * response)[:, :SAMPLES]
        mains = 2 * math.pi * (50 + 10 * sometimes(0.5, clips, 1)) * self.seconds
        hum = sum(torch.randn(clips, 1) * (mains * number).sin() for number in (1, 2, 3, 5)) * sometimes(0.2, clips, 1)
        return (unit_rms(hiss) + 0.3 * hum) * gain(uniform(-58, -24, clips, 1) + 16 * sometimes(0.2, clips, 1))

    def talk(self, clips: int) -> Tensor:
        """Speech at many pitches and speeds, from a drawl to a child's."""
        place = torch.arange(SAMPLES) * log_uniform(0.6, 1.6, clips, 1)
        index = place.long() + torch.randint(len(self.speech) - 2 * SAMPLES, (clips, 1))
        voice = torch.lerp(self.speech[index], self.speech[index + 1], place.frac())
        return voice * gain(uniform(-20, 8, clips, 1))

    def metronome(self, clips: int) -> Tensor:
        """Wooden ticks and electronic beeps."""
        since = (self.seconds + torch.rand(clips, 1)) % uniform(0.28, 1.2, clips, 1)
        turn = 2 * math.pi * log_uniform(600, 3500, clips, 1) * since
        wood = uniform(0, 1, clips, 1) * (turn * uniform(1.2, 2.2, clips, 1)).sin() + 0.5 * torch.randn(clips, SAMPLES)
        tone = turn.sin() + wood * sometimes(0.5, clips, 1)
        length = log_uniform(0.003, 0.03, clips, 1)
        envelope = torch.where(torch.rand(clips, 1) < 0.25, (since < 2 * length).float(), torch.exp(-since / length))
        return tone * envelope * gain(uniform(-8, 18, clips, 1)) * sometimes(0.17, clips, 1)

    def bumps(self, clips: int) -> Tensor:
        """Pedal and key noise, a chair, a page, the phone being put down."""
        hits = sometimes(0.02, clips, 1, RENDERED) * log_uniform(0.1, 1, clips, 1, RENDERED)
        fading = torch.exp(-torch.arange(15.0, -1, -1) / log_uniform(0.5, 5, clips, 1, 1))
        envelope = (F.pad(hits, (15, 0)).unfold(2, 16, 1)[:, 0] * fading).sum(-1).repeat_interleave(HOP, 1)
        colour = gain(7 * curves(clips, 60, self.places)) / (1 + (self.hertz / log_uniform(100, 5000, clips, 1)) ** 2)
        noise = unit_rms(torch.fft.irfft(torch.fft.rfft(torch.randn(clips, FFT_SIZE)) * colour)[:, :SAMPLES])
        return noise * envelope * gain(uniform(-25, 4, clips, 1)) * sometimes(0.5, clips, 1)


def squeezed(sound: Tensor) -> Tensor:
    """A phone's automatic gain, and overload."""
    clips = len(sound)
    power = F.avg_pool1d(sound[:, None].square(), HOP)
    power = F.avg_pool1d(F.pad(power, (17, 2), mode="replicate"), 20, 1)
    strength = sometimes(0.25, clips, 1, 1) * uniform(0, 0.35, clips, 1, 1)
    sound = sound * F.interpolate((power + 0.02) ** -strength, SAMPLES, mode="linear")[:, 0]
    ceiling = torch.where(torch.rand(clips, 1) < 0.12, uniform(2, 6, clips, 1), 1e3)
    return ceiling * torch.tanh(sound / ceiling)


def roughened(spectra: Tensor) -> Tensor:
    """As a lossy codec does: bands whose level is a little off from one moment to the next."""
    clips, _, frames, bins = spectra.shape
    error = F.interpolate(torch.randn(clips, 1, frames // 2, bins // 6), (frames, bins), mode="bilinear")
    return spectra + error * sometimes(0.3, clips, 1, 1, 1) * uniform(0, 0.1, clips, 1, 1, 1)


def targets(notes: Notes, clips: int) -> Tensor:
    """(clip, 4, frame, key), in the order of the network's outputs. The frames either side of a strike carry it."""
    wanted = torch.zeros(clips, 4, RENDERED + 1, KEYS)
    for step in (0, 1):
        frame = (notes.onset.floor().long() + step).clamp(0, RENDERED)
        wanted[notes.clip, 0, frame, notes.key] = 1.0
        wanted[notes.clip, 2, frame, notes.key] = notes.onset - frame
        wanted[notes.clip, 3, frame, notes.key] = notes.velocity / 127
    changes = torch.zeros(clips, RENDERED + 1, KEYS)
    for time, change in ((notes.onset, 1.0), (notes.release, -1.0)):
        place = (notes.clip, time.round().long().clamp(0, RENDERED), notes.key)
        changes.index_put_(place, torch.full_like(time, change), accumulate=True)
    wanted[:, 1] = changes.cumsum(1).clamp(0, 1)
    return wanted
