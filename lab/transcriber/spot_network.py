"""A network that judges one key at one frame by itself, so that it can be trained on the informative spots alone.

One small encoder describes what happens at each semitone over a third of a second. A key is then judged from the
descriptions at its partials and at the keys that could be mistaken for it.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from museagent.audio.spectrum import KEYS, SEMITONES

TAPS = (-9, -5, -3, -1, 0, 1, 3, 5, 9)  # frames
OFFSETS = (-28, -24, -19, -12, -7, -5, -2, -1, 0, 1, 2, 7, 12, 19, 24, 28, 31, 34, 36, 38)  # semitones
WIDTH = 5  # bins in a semitone's patch
PATCH = len(TAPS) * WIDTH * 3
SILENCE = -2.0
OVERVIEW = SEMITONES + 5  # the place of the patch that holds the loudest level in each of five bands

# For each key, the places of its patches. Places 0 and SEMITONES + 3 lie outside the spectrum.
PLACES = F.pad(
    (torch.arange(KEYS)[:, None] + torch.tensor(OFFSETS) + 2).clamp(0, SEMITONES + 3), (0, 1), value=OVERVIEW
)


def laid_out(spectra: Tensor) -> Tensor:
    """(batch, window, frame, bin) with margins and the overview added, so that place `p` starts at bin `3 * p`."""
    bands = torch.stack([spectra[..., low : low + 48].amax(-1) for low in range(40, 280, 48)], -1)
    return torch.cat([F.pad(spectra, (7, 8), value=SILENCE), bands], -1)


class SpotNetwork(nn.Module):
    """Spectra in; each key's strike, hold, timing and velocity out. It never hears the pedal."""

    def __init__(self) -> None:
        super().__init__()
        self.shape = nn.Linear(PATCH, 40)
        self.level = nn.Parameter(0.3 * torch.randn(40, 1))
        self.summary = nn.Linear(40, 16)
        self.partials = nn.Linear(16 * PLACES.shape[1], 192)
        self.register = nn.Linear(8, 192, bias=False)
        self.hidden = nn.ModuleList(nn.Linear(inputs, 96) for inputs in (192, 96))
        self.head = nn.Linear(96, 4)

    def forward(self, spectra: Tensor) -> tuple[Tensor, Tensor]:
        padded = F.pad(laid_out(spectra), (0, 0, -TAPS[0], TAPS[-1]), value=SILENCE)
        shifted = torch.cat([padded[:, :, tap - TAPS[0] : (tap - TAPS[-1]) or None] for tap in TAPS], 1)
        kernel = self._encoder().view(-1, len(TAPS), WIDTH, 3).transpose(2, 3).reshape(-1, 3 * len(TAPS), 1, WIDTH)
        encoded = F.conv2d(shifted, kernel, self.shape.bias, stride=(1, 3)).relu().permute(0, 2, 3, 1)
        keys = self._judge(self.summary(encoded)[:, :, PLACES].flatten(3), torch.arange(KEYS))
        return keys.permute(0, 3, 1, 2), 0 * spectra[:, 0, :, 0] - 10

    def at_spots(self, patches: Tensor, keys: Tensor) -> Tensor:
        """The four outputs, from patches given as (spot, place, tap × bin × window)."""
        encoded = F.linear(patches, self._encoder(), self.shape.bias).relu()
        return self._judge(self.summary(encoded).flatten(1), keys)

    def _encoder(self) -> Tensor:
        """A patch's shape and its level have weights of their own, since the level would swamp the shape."""
        return 4 * (self.shape.weight - self.shape.weight.mean(1, keepdim=True)) + self.level / PATCH

    def _judge(self, summaries: Tensor, keys: Tensor) -> Tensor:
        height = (1 - (keys[:, None] * (7 / (KEYS - 1)) - torch.arange(8)).abs()).clamp(min=0)
        hidden = self.hidden[0]((self.partials(summaries) + self.register(height)).relu()).relu()
        return self.head(hidden + self.hidden[1](hidden).relu())
