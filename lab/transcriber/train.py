"""Train the built-in network for a given time, on a GPU if there is one.

python lab/transcriber/train.py DATA OUT --seconds 380
python lab/transcriber/train.py DATA OUT --seconds 3600 --start lab/transcriber/weights.pt --rate 3e-4
"""

import argparse
import random
import time
from collections.abc import Iterator
from pathlib import Path

import torch
import torch.nn.functional as F
from network import Network
from recordings import Studio
from torch import Tensor

REPORT_S = 20
WARM_UP_STEPS = 150
DECAY_SHARE = 0.6  # the last part of the time, in which the rate falls to nothing


def batches(data: Path, device: torch.device, size: int) -> Iterator[tuple[Tensor, ...]]:
    """Clips are never used twice. They are made many batches at a time, and one piano is replaced between times."""
    pianos, together = (48, 12) if device.type == "cuda" else (4, 4)
    with device:
        studio = Studio(data, pianos=pianos)
    while True:
        for _ in range(1 if device.type == "cuda" else 8):
            with device:
                clips = [part.nan_to_num(0, 0, 0) for part in studio.record(size * together)]
            yield from zip(*(part.split(size) for part in clips), strict=True)
        with device:
            studio.replace_piano()


def losses(keys: Tensor, pedal: Tensor, wanted: Tensor, wanted_pedal: Tensor) -> Tensor:
    """Strikes, held keys, timing, velocity and pedal, weighted for adding up."""
    struck = wanted[:, 0]
    return torch.stack(
        [
            100 * F.binary_cross_entropy_with_logits(keys[:, 0], struck, 1 + 0.5 * struck),
            8 * F.binary_cross_entropy_with_logits(keys[:, 1], wanted[:, 1]),
            30 * (struck * F.smooth_l1_loss(keys[:, 2], wanted[:, 2], reduction="none", beta=0.2)).mean(),
            100 * (struck * F.smooth_l1_loss(keys[:, 3], wanted[:, 3], reduction="none", beta=0.1)).mean(),
            0.06 * F.binary_cross_entropy_with_logits(pedal, wanted_pedal),
        ]
    )


def train(arguments: argparse.Namespace) -> None:
    began = reported = time.monotonic()
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    on_gpu = device.type == "cuda"
    torch.backends.cudnn.benchmark = True
    torch.manual_seed(arguments.seed)
    random.seed(arguments.seed)
    network = Network()
    if arguments.start:
        network.load_state_dict(torch.load(arguments.start, map_location="cpu"))
    network.to(device, memory_format=torch.channels_last)
    groups = [
        {"params": [weight for weight in network.parameters() if weight.ndim > 1], "weight_decay": 0.04},
        {"params": [weight for weight in network.parameters() if weight.ndim == 1], "weight_decay": 0.0},
    ]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98))
    recent = []
    for step, (spectra, wanted, pedal) in enumerate(batches(arguments.data, device, arguments.batch), 1):
        left = 1 - (time.monotonic() - began) / arguments.seconds
        for group in groups:
            group["lr"] = arguments.rate * min(step / WARM_UP_STEPS, 1, max(0, left) / DECAY_SHARE)
        with torch.autocast(device.type, torch.bfloat16, enabled=on_gpu):
            outputs = network(spectra)
        parts = losses(*(output.float() for output in outputs), wanted, pedal)
        optimiser.zero_grad()
        parts.sum().backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        recent.append(parts.detach())
        if step == 1 or left <= 0 or time.monotonic() - reported > REPORT_S:
            reported = time.monotonic()
            means = " ".join(f"{mean:.4f}" for mean in torch.stack(recent).mean(0).tolist())
            print(f"{reported - began:5.0f} s  step {step}  losses {means}", flush=True)
            recent.clear()
            torch.save(
                {name: value.cpu() for name, value in network.state_dict().items()}, arguments.out / "weights.pt"
            )
        if left <= 0:
            return


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that prepare.py wrote")
    parser.add_argument("out", type=Path)
    parser.add_argument("--seconds", type=float, required=True)
    parser.add_argument("--start", type=Path, help="weights to go on from")
    parser.add_argument("--rate", type=float, default=4e-3)
    parser.add_argument("--batch", type=int, default=24)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    train(options)
