"""The built-in engine's input, computed in torch."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from museagent.audio import spectrum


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
