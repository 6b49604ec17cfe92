"""What comes between a piano and its recording: a room, a microphone, noise, and the other sounds of practice."""

import math
import random

import torch
import torch.nn.functional as F
from torch import Tensor

from lab.transcriber.chance import curves, gain, log_uniform, octave_places, sometimes, uniform, unit_rms
from museagent.audio.spectrum import HOP, SAMPLE_RATE

RENDERED = 320  # frames in a clip
SAMPLES = RENDERED * HOP
FFT_SIZE = 2**17
STOCK = 24  # of each kind; a clip gets one of the many combinations


class Surroundings:
    def __init__(self, speech: Tensor) -> None:
        self.speech = speech
        self.hertz = torch.fft.rfftfreq(FFT_SIZE, 1 / SAMPLE_RATE)
        self.places = octave_places(self.hertz)
        self.seconds = torch.arange(SAMPLES) / SAMPLE_RATE
        self.rooms, self.microphones, self.noises = self.room(STOCK), self.microphone(STOCK), self.noise(STOCK)
        self.others = ((0.12, self.talk(STOCK)), (0.12, self.metronome(STOCK)), (0.5, self.bumps(STOCK)))

    def capture(self, piano: Tensor) -> Tensor:
        """A clip of about unit level as it is recorded. One without piano always has talk."""
        sound = piano if piano.any() else random.choice(self.others[0][1]).clone()
        for share, stock in self.others:
            if random.random() < share:
                sound = sound + random.choice(stock).roll(random.randrange(SAMPLES))
        response = random.choice(self.rooms) * random.choice(self.microphones)
        heard = torch.fft.irfft(torch.fft.rfft(sound, FFT_SIZE) * response)[:SAMPLES]
        passed = (heard.norm() / sound.norm()).clamp(min=0.05)
        return squeezed((heard / passed + random.choice(self.noises).roll(random.randrange(SAMPLES)))[None])[0]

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
        wet = gain(uniform(-14, 10, clips, 1))
        return (1 + (early + tail * wet) * sometimes(0.93, clips, 1)) / (1 + wet**2).sqrt()

    def microphone(self, clips: int) -> Tensor:
        decibels = sum(
            uniform(0, most, clips, 1) * curves(clips, knots, self.places) for most, knots in ((6, 5), (4, 24))
        )
        bass = log_uniform(20, 90, clips, 1) * (1 + sometimes(0.35, clips, 1) * uniform(0, 4, clips, 1))
        treble = torch.where(torch.rand(clips, 1) < 0.25, uniform(3200, 7500, clips, 1), uniform(7300, 9000, clips, 1))
        cuts = (1 + (bass / (self.hertz + 1)) ** uniform(1.5, 4, clips, 1)) * (1 + (self.hertz / treble) ** 40)
        return gain(decibels) / cuts

    def noise(self, clips: int) -> Tensor:
        colour = gain(4 * curves(clips, 16, self.places)) / (self.hertz + 40) ** uniform(0, 1.2, clips, 1)
        hiss = torch.fft.irfft(torch.fft.rfft(torch.randn(clips, FFT_SIZE)) * colour)[:, :SAMPLES]
        mains = 2 * math.pi * (50 + 10 * sometimes(0.5, clips, 1)) * self.seconds
        hum = sum(torch.randn(clips, 1) * (mains * number).sin() for number in (1, 2, 3, 5)) * sometimes(0.2, clips, 1)
        return (unit_rms(hiss) + 0.3 * hum) * gain(uniform(-58, -26, clips, 1) + 16 * sometimes(0.15, clips, 1))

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
        return tone * envelope * gain(uniform(-8, 18, clips, 1))

    def bumps(self, clips: int) -> Tensor:
        """Pedal and key noise, a chair, a page, the phone being put down."""
        hits = sometimes(0.02, clips, 1, RENDERED) * log_uniform(0.1, 1, clips, 1, RENDERED)
        fading = torch.exp(-torch.arange(15.0, -1, -1) / log_uniform(0.5, 5, clips, 1, 1))
        envelope = (F.pad(hits, (15, 0)).unfold(2, 16, 1)[:, 0] * fading).sum(-1).repeat_interleave(HOP, 1)
        colour = gain(7 * curves(clips, 60, self.places)) / (1 + (self.hertz / log_uniform(100, 5000, clips, 1)) ** 2)
        noise = unit_rms(torch.fft.irfft(torch.fft.rfft(torch.randn(clips, FFT_SIZE)) * colour)[:, :SAMPLES])
        return noise * envelope * gain(uniform(-25, 4, clips, 1))


def squeezed(sound: Tensor) -> Tensor:
    """A phone's automatic gain, and overload."""
    clips = len(sound)
    power = F.avg_pool1d(sound[:, None].square(), HOP)
    power = F.avg_pool1d(F.pad(power, (17, 2), mode="replicate"), 20, 1)
    strength = sometimes(0.25, clips, 1, 1) * uniform(0, 0.35, clips, 1, 1)
    sound = sound * F.interpolate((power + 0.02) ** -strength, SAMPLES, mode="linear")[:, 0]
    ceiling = torch.where(torch.rand(clips, 1) < 0.12, uniform(2, 6, clips, 1), 1e3)
    return ceiling * torch.tanh(sound / ceiling)
