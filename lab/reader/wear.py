"""What printing, age, scanners and cameras do to ink. Works on a batch, with fixed shapes."""

import torch
from torch import Tensor
from torch.nn import functional as F


def _between(low: float, high: float, like: Tensor) -> Tensor:
    return low + (high - low) * torch.rand(len(like), 1, 1, 1, device=like.device)


def _sometimes(share: float, like: Tensor) -> Tensor:
    return (_between(0, 1, like) < share).float()


def _clouds(like: Tensor, cell: int) -> Tensor:
    noise = torch.randn(len(like), 1, like.shape[2] // cell + 2, like.shape[3] // cell + 2, device=like.device)
    return F.interpolate(noise, like.shape[2:], mode="bilinear")


def _blur(ink: Tensor, sigma: Tensor) -> Tensor:
    ink = ink.transpose(0, 1)
    taps = torch.arange(-3, 4, device=ink.device)
    for shape in ((-1, 1, 1, 7), (-1, 1, 7, 1)):
        kernel = (-0.5 * (taps / (sigma * _between(0.8, 1.25, sigma))) ** 2).softmax(-1)
        ink = F.conv2d(ink, kernel.view(shape), padding="same", groups=len(sigma))
    return ink.transpose(0, 1)


def wear(ink: Tensor) -> Tensor:
    """Oversampled ink from 0 to 1 to what the network sees."""
    roughness = _between(0, 1, ink) ** 1.5
    spread = _blur(ink, 0.3 + _between(0.1, 1.4, ink))
    grain = _clouds(ink, 2) * _between(0, 0.2, ink) + _clouds(ink, 5) * _between(0, 0.14, ink)
    # Noise bites at the edges of strokes far more than on bare paper or solid ink.
    spread = spread + roughness * grain * (0.35 + 4 * spread * (1 - spread))
    level = 0.46 + _between(-0.24, 0.1, ink) + 0.07 * roughness * _clouds(ink, 48)
    printed = torch.sigmoid((spread - level.clamp(min=0.17)) * _between(14, 40, ink))
    printed = torch.lerp(printed, spread.clamp(0, 1), _sometimes(0.2, ink))
    flecks = _clouds(ink, 4)
    printed = torch.maximum(printed, (flecks > _between(2.1, 4.2, ink)).float())
    printed = printed * (1 - _sometimes(0.25, ink) * (flecks < -_between(1.1, 2.4, ink)))

    page = F.avg_pool2d(printed, 2)
    page = _blur(page, 0.2 + _between(0, 1, page) ** 5 * 0.85)
    behind = _blur(page.roll(1, 0).flip(3), _between(0.8, 2, page))
    page = torch.maximum(page, behind * _sometimes(0.15, page) * _between(0.05, 0.3, page))
    grey = _sometimes(0.3, page)
    page = page ** (1 + grey * _between(-0.3, 0.4, page))
    page = page * (1 - grey * (_between(0, 0.3, page) + 0.07 * _clouds(page, 64)))
    paper = _between(0, 0.06, page) * (1 + _clouds(page, 32)) + _between(0, 0.06, page) * torch.randn_like(page)
    return (page + grey * paper).clamp(0, 1)
