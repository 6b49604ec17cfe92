"""Train the built-in network for a given time, on a GPU if there is one.

python lab/transcriber/train.py DATA OUT --seconds 380
python lab/transcriber/train.py DATA OUT --seconds 3600 --start OUT/weights.pt --rate 3e-4
"""

import argparse
import random
import time
from collections.abc import Iterator
from pathlib import Path

import torch
import torch.nn.functional as F
from muon import Muon
from network import Network
from recordings import FRAMES, Studio
from torch import Tensor

REPORT_S = 20
WARM_UP_STEPS = 40
DECAY_SHARE = 0.6  # the last part of the time, in which the rate falls to nothing


def gpu_batches(data: Path, device: torch.device, size: int = 24) -> Iterator[tuple[Tensor, ...]]:
    """Clips are never used twice. They are made many batches at a time, and one piano is replaced between times."""
    with device:
        studio = Studio(data, pianos=48)
    while True:
        with device:
            clips = [part.nan_to_num(0, 0, 0) for part in studio.record(12 * size)]
            studio.replace_piano()
        yield from zip(*(part.split(size) for part in clips), strict=True)


def cpu_batches(data: Path, size: int = 3, frames: int = 48) -> Iterator[tuple[Tensor, ...]]:
    """Short crops of different clips, since with little computing many small steps teach more than a few large."""
    studio = Studio(data, pianos=6)
    while True:
        crops = []
        for _ in range(16):
            for spectra, wanted, pedal in zip(*studio.record(4), strict=True):
                spans = (slice(start, start + frames) for start in range(0, FRAMES - frames + 1, frames))
                crops += [(spectra[:, span], wanted[:, span], pedal[span]) for span in spans]
        crops = [crop for crop in crops if crop[1][0].any() or random.random() < 0.3]
        random.shuffle(crops)
        for start in range(0, len(crops) - size + 1, size):
            yield tuple(torch.stack(parts) for parts in zip(*crops[start : start + size], strict=True))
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
    torch.set_flush_denormal(True)  # dying notes are full of them, and a CPU is slow on them
    torch.manual_seed(arguments.seed)
    random.seed(arguments.seed)
    network = Network()
    if arguments.start:
        network.load_state_dict(torch.load(arguments.start, map_location="cpu"))
    network.to(device, memory_format=torch.channels_last)
    outputs_only = (network.head, network.slow.pedal)
    hidden = [m.weight for m in network.modules() if isinstance(m, torch.nn.Conv2d) and m not in outputs_only]
    others = [weight for weight in network.parameters() if all(weight is not other for other in hidden)]
    optimisers = (Muon(hidden), torch.optim.Adam(others, betas=(0.9, 0.98)))
    batches = gpu_batches(arguments.data, device) if on_gpu else cpu_batches(arguments.data)
    recent = []
    for step, (spectra, wanted, pedal) in enumerate(batches, 1):
        left = 1 - (time.monotonic() - began) / arguments.seconds
        rate = arguments.rate * min(step / WARM_UP_STEPS, 1, max(0, left) / DECAY_SHARE)
        with torch.autocast(device.type, torch.bfloat16, enabled=on_gpu):
            outputs = network(spectra)
        parts = losses(*(output.float() for output in outputs), wanted, pedal)
        network.zero_grad()
        parts.sum().backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = rate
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
    parser.add_argument("--rate", type=float, default=3e-3)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    train(options)
