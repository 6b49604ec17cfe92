"""The bar reader's LSTMs. Each takes tokens and a picture's columns, and can go on from the state that it returns."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

_BACK, _AHEAD = 2, 12  # the columns that attention can move in a step
_ANYWHERE = 1e-3


class PlainDecoder(nn.Module):
    """Sees one embedding of the whole bar."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(2 * size, size, batch_first=True)

    def forward(self, tokens: Tensor, places: Tensor, padding: Tensor, state: Any) -> tuple[Tensor, Any]:
        whole = places.masked_fill(padding[..., None], 0).sum(1, keepdim=True) / (~padding).sum(1)[:, None, None]
        return self.lstm(torch.cat([tokens, whole.expand_as(tokens)], 2), state)


class AttendingDecoder(nn.Module):
    """Looks near where it last looked, or back at the start for a new voice, so reading order need not be learned."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.cell = nn.LSTMCell(2 * size, size)
        self.query, self.move_head = nn.Linear(size, size), nn.Linear(size, _AHEAD + _BACK + 2)
        self.mix = nn.Sequential(nn.Linear(2 * size, 2 * size), nn.ReLU(), nn.Dropout(0.1), nn.Linear(2 * size, size))
        with torch.no_grad():
            self.move_head.bias.copy_(torch.tensor([*(-0.4 * step for step in range(_AHEAD, -1, -1)), -2, -3, -3]))

    def forward(self, tokens: Tensor, places: Tensor, padding: Tensor, state: Any) -> tuple[Tensor, Any]:
        start = (-0.3 * torch.arange(places.shape[1], device=places.device)).softmax(0).expand(padding.shape)
        memory, seen, weights = state or (None, torch.zeros_like(tokens[:, 0]), start)
        barred, outputs = torch.where(padding, -torch.inf, 0.0), []
        for token in tokens.unbind(1):
            hidden, _ = memory = self.cell(torch.cat([token, seen], 1), memory)
            origins = torch.cat([F.pad(weights, (_AHEAD, _BACK)).unfold(1, _AHEAD + _BACK + 1, 1), start[..., None]], 2)
            expected = (origins * self.move_head(hidden).softmax(1)[:, None]).sum(2)
            likeness = (places * self.query(hidden)[:, None]).sum(2) / places.shape[2] ** 0.5
            weights = (likeness + (expected + _ANYWHERE).log() + barred).softmax(1)
            seen = (places * weights[..., None]).sum(1)
            outputs.append(torch.cat([hidden, seen], 1))
        return self.mix(torch.stack(outputs, 1)), (memory, seen, weights)
