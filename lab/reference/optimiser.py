"""AdamW, as in the papers, or with Muon for the hidden matrices, which learns more from few steps."""

from typing import Any

import torch
from torch import nn

from lab.muon import Muon
from lab.reference.configs import Config

_GATES = 4  # of an LSTM, whose weights are stacked


class Optimiser:
    def __init__(self, model: nn.Module, config: Config) -> None:
        self.learned = [parameter for parameter in model.parameters() if parameter.requires_grad]
        self._blocks = {
            parameter: parameter.detach().chunk(_GATES if isinstance(layer, nn.LSTM | nn.LSTMCell) else 1)
            for name, layer in model.named_modules()
            for parameter in layer.parameters(recurse=False)
            if config.muon and parameter.ndim > 1 and not name.endswith(("head", "embedding"))
        }
        others = [parameter for parameter in self.learned if parameter not in self._blocks]
        self._parts: list[torch.optim.Optimizer] = [
            torch.optim.AdamW(others or [torch.zeros(0)], weight_decay=config.weight_decay)
        ]
        if blocks := [block for own in self._blocks.values() for block in own]:
            self._parts.append(Muon(blocks, torch.zeros(()), config.weight_decay))

    def step(self, rate: float, *, max_norm: float) -> None:
        """Use the gradients, and clear them."""
        nn.utils.clip_grad_norm_(self.learned, max_norm)
        for parameter, blocks in self._blocks.items():
            for block, gradient in zip(blocks, parameter.grad.chunk(len(blocks)), strict=True):
                block.grad = gradient
        for part in self._parts:
            part.param_groups[0]["lr"] = rate
            part.step()
        for parameter in self.learned:
            parameter.grad = None

    def state(self) -> list[dict[str, Any]]:
        return [part.state_dict() for part in self._parts]

    def restore(self, state: list[dict[str, Any]]) -> None:
        for part, own in zip(self._parts, state, strict=True):
            part.load_state_dict(own)
