"""The one training loop: budgeted in CPU seconds, and resumable at any checkpoint."""

import io
import json
import math
import random
import sys
import time
from collections.abc import Sequence
from dataclasses import asdict
from statistics import fmean
from typing import Any

import torch
from torch import Tensor, nn

from lab.reference.jobs import Job
from lab.reference.optimiser import Optimiser
from museagent.bench.runner.dataset import Question, write_file
from museagent.bench.runner.predictions import Prediction, run
from museagent.errors import FileError

CHECKPOINT_EVERY_S = 60
MAX_GRADIENT_NORM = 1.0


class Model(nn.Module):
    """A model has its training examples, a loss, and answers to its test set."""

    examples: Sequence[Any]

    def __init__(self, job: Job) -> None:
        super().__init__()
        self.job, self.config = job, job.config
        self.register_buffer("anchor", torch.zeros(0), persistent=False)

    @property
    def device(self) -> torch.device:
        return self.anchor.device

    def precision(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self.config.bfloat16)

    def loss(self, batch: Sequence[Any], rng: random.Random) -> Tensor:
        raise NotImplementedError

    def answer(self, question: Question) -> Prediction:
        raise NotImplementedError

    def draw(self, rng: random.Random) -> Sequence[Any]:
        return rng.choices(self.examples, k=self.config.batch)

    def learn(self, batch: Sequence[Any], rng: random.Random) -> float:
        """Leave gradients for the loop's next step, and return the loss."""
        with self.precision():
            loss = self.loss(batch, rng)
        (loss / self.config.accumulation).backward()
        return loss.item()

    def predict(self) -> None:
        run(self.answer, self.job.questions(), self.job.predictions)

    def epoch_size(self) -> int:
        return len(self.examples)


def train(model: Model, seconds: float) -> list[tuple[float, float]]:
    """Go on until `seconds` are spent in all, and return the seconds and loss after each step.

    On an accelerator the seconds are the clock's. A step's batch depends only on its number.
    """
    job, config = model.job, model.config
    optimiser = Optimiser(model, config)
    history = _resume(model, optimiser)
    if not model.examples:
        raise FileError(job.folder, "there is nothing to learn from; make more data with --set")
    per_epoch = math.ceil(model.epoch_size() / (config.batch * config.accumulation))
    last_step = min(config.steps or math.inf, config.epochs * per_epoch or math.inf)
    clock = time.process_time if model.device.type == "cpu" else time.perf_counter
    spent = saved = history[-1][0] if history else 0.0
    origin = clock() - spent
    model.train()
    while spent < seconds and (step := len(history)) < last_step:
        rng = random.Random(step)
        torch.manual_seed(step)
        rate = config.learning_rate * min(1, (step + 1) / (config.warmup_steps + 1))
        rate *= min(1, 2.5 * (1 - spent / seconds)) if config.anneal else 1
        loss = fmean(model.learn(model.draw(rng), rng) for _ in range(config.accumulation))
        if not math.isfinite(loss):
            raise FileError(job.folder, f"the loss at step {step} is {loss}; the last checkpoint is kept")
        optimiser.step(rate, max_norm=MAX_GRADIENT_NORM)
        spent = clock() - origin
        history.append((spent, loss))
        if spent - saved > CHECKPOINT_EVERY_S or spent >= seconds or len(history) >= last_step:
            _save(model, optimiser, history)
            saved = spent
    model.eval()
    return history


def _resume(model: Model, optimiser: Optimiser) -> list[tuple[float, float]]:
    path = model.job.folder / "checkpoint.pt"
    if not path.exists():
        return []
    kept = torch.load(path, map_location=model.device)
    if changed := [name for name, value in asdict(model.config).items() if kept["config"].get(name) != value]:
        raise FileError(path, f"was trained with another {', '.join(changed)}; name another folder with --runs")
    model.load_state_dict(kept["weights"], strict=False)
    optimiser.restore(kept["optimiser"])
    return kept["history"]


def _save(model: Model, optimiser: Optimiser, history: list[tuple[float, float]]) -> None:
    """Frozen weights are left out. What earlier weights predicted is dropped first."""
    job = model.job
    for stale in (job.predictions, *job.folder.glob("heard/*")):
        stale.unlink(missing_ok=True)
    frozen = {name for name, each in model.named_parameters(remove_duplicate=False) if not each.requires_grad}
    weights = {name: value for name, value in model.state_dict().items() if name not in frozen}
    kept = {"config": asdict(job.config), "weights": weights, "optimiser": optimiser.state(), "history": history}
    torch.save(kept, data := io.BytesIO())
    write_file(job.folder / "checkpoint.pt", data.getvalue())
    tenth = max(1, len(history) // 10)
    summary = {
        "device": model.device.type,
        "seconds": round(history[-1][0], 1),
        "steps": len(history),
        "examples": len(model.examples),
        "learned_values": sum(value.numel() for value in weights.values()),
        "first_loss": round(fmean(loss for _, loss in history[:tenth]), 4),
        "last_loss": round(fmean(loss for _, loss in history[-tenth:]), 4),
    }
    write_file(job.folder / "training.json", json.dumps(summary | {"config": kept["config"]}, indent=2).encode())
    print(job.name, *(f"{name} {value}" for name, value in summary.items()), sep="  ", file=sys.stderr)
