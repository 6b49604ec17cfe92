"""The Muon optimiser (Keller Jordan and others, 2024), which gets more than AdamW out of the few steps a CPU takes."""

from collections.abc import Iterable

import torch
from torch import Tensor

_COEFFICIENTS = (3.4445, -4.775, 2.0315)
_MOMENTUM = 0.92


class Muon(torch.optim.Optimizer):
    """Steps along the momentum with its singular values evened out, scaled to suit AdamW's learning rates."""

    def __init__(self, matrices: Iterable[Tensor], rate: Tensor, weight_decay: float) -> None:
        super().__init__(matrices, {"lr": rate, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:
        for group in self.param_groups:
            rate = float(group["lr"])
            for weights in group["params"]:
                momentum = self.state[weights].setdefault("momentum", torch.zeros_like(weights))
                momentum.lerp_(weights.grad, 1 - _MOMENTUM)
                update = _orthogonal(weights.grad.lerp(momentum, _MOMENTUM).flatten(1))
                weights.mul_(1 - rate * group["weight_decay"])
                weights.sub_(update.reshape(weights.shape), alpha=rate * 0.2 * max(update.shape) ** 0.5)


def _orthogonal(matrix: Tensor) -> Tensor:
    """Newton-Schulz steps, taken on the small Gram matrix."""
    if len(matrix) > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-12)
    gram, identity = matrix @ matrix.T, torch.eye(len(matrix), device=matrix.device)
    product = identity
    for _ in range(4):
        factor = _COEFFICIENTS[0] * identity + _COEFFICIENTS[1] * gram + _COEFFICIENTS[2] * gram @ gram
        product, gram = factor @ product, factor @ gram @ factor
    return product @ matrix
