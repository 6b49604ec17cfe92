"""The built-in network: convolutions over time, shared by all keys, that look along each key's harmonic series."""

from functools import cache

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from museagent.audio import spectrum
from museagent.audio.spectrum import KEYS

# In semitones: a key's own partials, and the keys that have a partial where it has one.
PARTIALS = (-24, -19, -12, -1, 0, 1, 7, 12, 19, 24, 28, 31, 34, 36, 38, 40)
RIVALS = (-24, -19, -12, -2, -1, 1, 2, 12, 19, 24)
SLOW = 4  # frames to one step of the slow path; inputs must be a multiple of it long


def unit(inputs: int, outputs: int, kernel=(1, 1), *, stride=(1, 1), dilation: int = 1) -> nn.Sequential:
    padding = (dilation * (kernel[0] // 2), 0 if stride[1] > 1 else kernel[1] // 2)
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, padding, (dilation, 1), bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


@cache
def selection(offsets: tuple[int, ...], height: int, device: torch.device, dtype: torch.dtype) -> Tensor:
    wanted = (torch.arange(KEYS)[:, None] + torch.tensor(offsets)).reshape(-1, 1)
    return (wanted == torch.arange(height + -height % 8)).to(device, dtype)


def stacked(features: Tensor, offsets: tuple[int, ...]) -> Tensor:
    """For each key, the features at these distances from it, as channels."""
    if features.is_cuda:  # there, one product is much quicker than many slices
        batch, channels, frames, height = features.shape
        rows = F.pad(features.permute(0, 2, 3, 1), (0, 0, 0, -height % 8)).reshape(batch * frames, -1, channels)
        choice = selection(offsets, height, rows.device, rows.dtype).expand(len(rows), -1, -1)
        return torch.bmm(choice, rows).view(batch, frames, KEYS, -1).permute(0, 3, 1, 2)
    padded = F.pad(features.permute(0, 2, 3, 1), (0, 0, -offsets[0], offsets[-1]))
    return torch.cat([padded.narrow(2, offset - offsets[0], KEYS) for offset in offsets], 3).permute(0, 3, 1, 2)


class Block(nn.Module):
    """Follow each key through time, then weigh it against its rivals."""

    def __init__(self, width: int, dilation: int) -> None:
        super().__init__()
        self.time = unit(width, width, (3, 1), dilation=dilation)
        self.summary = unit(width, 16)
        self.rivals = nn.Conv2d(16 * len(RIVALS), width, 1, bias=False)
        self.own = nn.Conv2d(width, width, 1, bias=False)
        self.norm = nn.BatchNorm2d(width)
        nn.init.constant_(self.norm.weight, 0.3)

    def forward(self, features: Tensor) -> Tensor:
        hidden = self.time(features)
        return F.relu(features + self.norm(self.own(hidden) + self.rivals(stacked(self.summary(hidden), RIVALS))))


class SlowPath(nn.Module):
    """A second or so either way, and the whole keyboard, at a quarter of the frame rate."""

    def __init__(self, width: int, inner: int = 64) -> None:
        super().__init__()
        self.down = unit(width, inner, (SLOW + 1, 1), stride=(SLOW, 1))
        self.layers = nn.ModuleList(unit(inner, inner, (3, 1), dilation=dilation) for dilation in (1, 3, 8))
        self.keyboard = nn.Sequential(unit(inner, inner, (5, 1)), unit(inner, inner, (5, 1), dilation=3))
        self.pedal = nn.Conv2d(inner, SLOW, 1)
        self.up = nn.Conv2d(inner, width, 1)

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        hidden = self.down(features)
        hidden = hidden + self.layers[0](hidden)
        keyboard = self.keyboard(hidden.mean(3, keepdim=True))
        hidden = hidden + keyboard
        for layer in self.layers[1:]:
            hidden = hidden + layer(hidden)
        context = self.up(hidden).permute(0, 2, 3, 1)[:, :, None].expand(-1, -1, SLOW, -1, -1).flatten(1, 2)
        return features + context.permute(0, 3, 1, 2), self.pedal(keyboard)[..., 0].transpose(1, 2).flatten(1)


class Network(nn.Module):
    """Spectra (batch, window, frame, bin) to keys (batch, 4, frame, key) and the pedal's logit (batch, frame).

    A key's four outputs are the logits of a strike within a frame of this one and of the key being down, the
    strike's time in frames from this one, and its velocity as a share of 127.
    """

    def __init__(self, width: int = 48) -> None:
        super().__init__()
        self.stem = nn.Sequential(unit(8, 16, (3, 3)), unit(16, 32, (3, 3), stride=(1, 3)))
        self.local = unit(32, 32, (3, 1))
        self.partials = unit(32 * len(PARTIALS), width)
        self.register = nn.Parameter(torch.zeros(1, width, 1, KEYS))
        self.early = nn.Sequential(Block(width, 1), Block(width, 2))
        self.slow = SlowPath(width)
        self.late = nn.Sequential(Block(width, 3), Block(width, 1))
        self.head = nn.Conv2d(width, 8, (3, 1), padding=(1, 0))  # eight, as kernels are faster for it; four are used
        with torch.no_grad():
            self.head.weight *= 0.1
            self.head.bias[:4] = torch.tensor([-5, -3.5, 0, 0.5])

    def forward(self, spectra: Tensor) -> tuple[Tensor, Tensor]:
        before = torch.cat([spectra[:, :, :1], spectra[:, :, :-1]], 2)
        level = spectra[:, 1:2].mean(3, keepdim=True)
        height = torch.linspace(-1, 1, spectrum.BINS, device=spectra.device).expand_as(spectra[:, :1])
        inputs = torch.cat([spectra, 3 * (spectra - before), spectra[:, :1] - level, height], 1)
        features = self.stem(inputs.contiguous(memory_format=torch.channels_last))
        features = self.partials(stacked(features + self.local(features), PARTIALS))
        features, pedal = self.slow(self.early(features + self.register.to(features.dtype)))
        return self.head(self.late(features))[:, :4], pedal


class Spectra(nn.Module):
    """`spectrum.spectra` for a batch, on any device."""

    def __init__(self, device: torch.device) -> None:
        super().__init__()
        self.windows = [torch.tensor(spectrum.window(length), device=device) for length in spectrum.WINDOWS]
        self.banks = [torch.tensor(spectrum.filterbank(size), device=device) for size in spectrum.FFT_SIZES]

    def forward(self, sound: Tensor) -> Tensor:
        powers = []
        for window, bank, size in zip(self.windows, self.banks, spectrum.FFT_SIZES, strict=True):
            frames = F.pad(sound, (len(window) // 2,) * 2).unfold(1, len(window), spectrum.HOP)[:, :-1]
            powers.append(torch.fft.rfft(frames * window, size).abs().square() @ bank)
        return ((torch.stack(powers, 1) + spectrum.POWER_FLOOR).log() - spectrum.LOG_CENTRE) / spectrum.LOG_SPREAD
