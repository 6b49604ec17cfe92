"""Layers that several models have."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn


def staff_convolutions(channels: Sequence[int], *, narrowings: int, strided: bool) -> nn.Sequential:
    """Each block halves the height, and the first `narrowings` of them halve the width too.

    Striding costs a third of what pooling does, and keeps a notehead's exact height.
    """
    layers: list[nn.Module] = []
    for index, (before, after) in enumerate(zip((1, *channels), channels, strict=False)):
        shrink, kernel = (2, 2 if index < narrowings else 1), 5 if strided and not index else 3
        layers.append(nn.Conv2d(before, after, kernel, shrink if strided else 1, kernel // 2, bias=False))
        layers += [nn.BatchNorm2d(after), nn.ReLU(inplace=True), nn.Identity() if strided else nn.MaxPool2d(shrink)]
    return nn.Sequential(*layers).to(memory_format=torch.channels_last)


def column_reader(before: int, after: int) -> nn.Sequential:
    """For `columns`: sees the whole height of three at a time."""
    return nn.Sequential(nn.Conv1d(before, after, 3, padding=1, bias=False), nn.BatchNorm1d(after), nn.ReLU())


def columns(features: Tensor) -> Tensor:
    """A feature map as (picture, channel and row, column)."""
    return features.flatten(1, 2)


def sinusoids(length: int, size: int, device: torch.device) -> Tensor:
    angles = torch.arange(length, device=device)[:, None] * 300 ** -torch.linspace(0, 1, size // 2, device=device)
    return torch.cat([angles.sin(), angles.cos()], 1)


def placed(features: Tensor, widths: Tensor) -> tuple[Tensor, Tensor]:
    """A feature map as (picture, place, channel) with 2-D positions added, and which places are padding."""
    _, size, height, width = features.shape
    down = sinusoids(height, size // 2, features.device)[:, None].expand(-1, width, -1)
    across = sinusoids(width, size // 2, features.device)[None].expand(height, -1, -1)
    padding = torch.arange(width, device=features.device) >= widths.clamp(min=1)[:, None]
    return (features.permute(0, 2, 3, 1) + torch.cat([down, across], 2)).flatten(1, 2), padding.repeat(1, height)
