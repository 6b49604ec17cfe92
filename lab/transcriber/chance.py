"""Random tensors."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor


def uniform(low: float, high: float, *shape: int) -> Tensor:
    return low + (high - low) * torch.rand(shape)


def log_uniform(low: float, high: float, *shape: int) -> Tensor:
    return uniform(math.log(low), math.log(high), *shape).exp()


def sometimes(share: float, *shape: int) -> Tensor:
    return (torch.rand(shape) < share).float()


def gain(decibels: Tensor) -> Tensor:
    return (decibels * (math.log(10) / 20)).exp()


def curves(count: int, knots: int, places: Tensor) -> Tensor:
    """Smooth random curves of about unit spread, read at `places` between 0 and 1."""
    dense = F.interpolate(torch.randn(count, 1, knots), 4096, mode="linear", align_corners=True)[:, 0]
    return dense[:, (places.clamp(0, 1) * 4095).long()]


def octave_places(hertz: Tensor) -> Tensor:
    """0 at 25 Hz and 1 at 8 kHz, evenly by octaves."""
    return (hertz.clamp(min=25) / 25).log() / math.log(320)


def unit_rms(sound: Tensor) -> Tensor:
    return sound / (sound.square().mean(-1, keepdim=True).sqrt() + 1e-9)
