"""The Muon optimiser."""

from collections import defaultdict

import torch
from torch import Tensor


class Muon(torch.optim.Optimizer):
    """Momentum with each layer's update made nearly orthogonal. Unlike torch's own, it takes convolutions."""

    def __init__(self, weights: list[Tensor]) -> None:
        super().__init__(weights, {"lr": 0.0})
        self.speeds = [torch.zeros_like(weight) for weight in weights]

    @torch.no_grad()
    def step(self) -> None:
        (group,) = self.param_groups
        alike = defaultdict(list)
        for weight, speed in zip(group["params"], self.speeds, strict=True):
            alike[weight.shape].append((weight, weight.grad.lerp(speed.lerp_(weight.grad, 0.07), 0.93)))
        for pairs in alike.values():
            updates = torch.stack([update.flatten(1) for _, update in pairs])
            updates = updates / (updates.norm(dim=(1, 2), keepdim=True) + 1e-12)
            for _ in range(5):  # Newton-Schulz
                gram = updates @ updates.mT
                polynomial = torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
                updates = torch.baddbmm(updates, polynomial, updates, beta=3.4445)
            rate = group["lr"] * 0.2 * max(updates.shape[1:]) ** 0.5  # as large a step as Adam's
            for (weight, _), update in zip(pairs, updates, strict=True):
                weight.mul_(1 - 0.05 * group["lr"]).sub_(update.view(weight.shape), alpha=rate)
