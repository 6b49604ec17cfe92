"""Trains the page network for a given time, on a GPU if there is one: python -m lab.reader.train --help."""

import argparse
import os
import queue
import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import torch
from torch import Tensor
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from lab.muon import Muon
from lab.reader.export import shipped_weights
from lab.reader.losses import NAMES, Losses
from lab.reader.network import PageNetwork
from lab.reader.tiles import HEIGHT, WIDTH, Tiles
from lab.reader.wear import wear
from museagent.synth.pages.typecase import load_typecase


class Shelf:
    """The latest tiles, on the training device. Workers restock it while batches are drawn from it."""

    def __init__(self, tiles: Tiles, capacity: int, workers: int, device: torch.device) -> None:
        self._pages: queue.Queue[list[Tensor]] = queue.Queue(32)
        loader = iter(torch.utils.data.DataLoader(tiles, None, num_workers=workers, in_order=False))
        threading.Thread(target=lambda: [self._pages.put(page) for page in loader], daemon=True).start()
        self._arrays = [torch.zeros(capacity, *a.shape[1:], dtype=a.dtype, device=device) for a in self._pages.get()]
        self._capacity, self._filled = capacity, torch.zeros((), device=device)
        self.received = 0

    def restock(self, least: int = 0) -> None:
        """Take in one waiting page, or wait for `least` tiles in all."""
        least = max(least, self.received + (not self._pages.empty()))
        while self.received < least:
            page = self._pages.get()
            start = self.received % self._capacity
            count = min(len(page[0]), self._capacity - start)
            for array, new in zip(self._arrays, page, strict=True):
                array[start : start + count].copy_(new[:count], non_blocking=True)
            self.received += count
        self._filled.fill_(min(self.received, self._capacity))

    def draw(self, count: int) -> list[Tensor]:
        rows = (torch.rand(count, device=self._filled.device) * (self._filled - 0.01)).long()
        return [array[rows] for array in self._arrays]


def _replayable(step: Callable[[], None]) -> Callable[[], None]:
    """The step as a CUDA graph: launching its small kernels one by one would take longer than running them."""
    stream = torch.cuda.Stream()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        for _ in range(3):
            step()
    torch.cuda.current_stream().wait_stream(stream)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph, capture_error_mode="thread_local"):
        step()
    return graph.replay


def train(options: argparse.Namespace) -> None:
    started = time.monotonic()
    cv2.setNumThreads(0)
    torch.set_flush_denormal(True)  # the tails of the heatmaps would slow a CPU tenfold
    torch.manual_seed(options.seed)
    on_gpu = torch.cuda.is_available()
    device = torch.device("cuda" if on_gpu else "cpu")
    torch.backends.cudnn.benchmark = True
    stocks = sorted(options.stock.iterdir()) if options.stock else []
    tiles = Tiles(load_typecase(options.fonts), options.corpus, stocks, options.scans, options.seed)
    batch = 24 if on_gpu else 6
    shelf = Shelf(tiles, 30_000 if on_gpu else 3000, max((os.cpu_count() or 1) - 1, 1), device)

    network = PageNetwork()
    if not options.afresh:
        network.load_state_dict(torch.load(options.start) if options.start else shipped_weights())
    losses = Losses(network, bfloat16=on_gpu or options.bfloat16).to(device, memory_format=torch.channels_last)
    rate, fast_rate = (torch.tensor(1e-6, device=device) for _ in range(2))
    matrices = [p for p in network.parameters() if p.ndim > 1 and len(p) >= 32]
    others = [p for p in network.parameters() if p.ndim == 1 or len(p) < 32]
    adam = partial(torch.optim.AdamW, lr=rate, betas=(0.9, 0.98), fused=True, capturable=on_gpu)
    optimisers = (
        adam(others, lr=fast_rate, weight_decay=0),
        adam(matrices, weight_decay=0.05) if on_gpu else Muon(matrices, rate, 0.05),
    )
    mean = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(0.97), use_buffers=True)  # what is saved
    size, totals = torch.tensor([WIDTH, HEIGHT], device=device).float(), torch.zeros(len(NAMES), device=device)

    def step() -> None:
        ink, regions, points, labels = shelf.draw(batch)
        network.zero_grad()
        parts = losses(wear(ink[:, None] / 255), regions, points, labels, size)
        (parts * losses.weights).sum().backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        for optimiser in optimisers:
            optimiser.step()
        totals.add_(parts.detach())

    def save() -> None:
        unfinished = options.out.with_suffix(".partial")
        weights = {name: t.half() if t.is_floating_point() else t for name, t in mean.module.state_dict().items()}
        torch.save({name: tensor.cpu().contiguous() for name, tensor in weights.items()}, unfinished)
        unfinished.replace(options.out)

    shelf.restock(least=8 * batch)
    run = _replayable(step) if on_gpu else step
    steps, reported, last_report = 0, 0, time.monotonic()
    while (done := (time.monotonic() - started) / options.seconds) < 1:
        steps += 1
        rate.fill_(options.rate * min(steps / 30, 1, (1 - done) / options.fading + 0.02))
        fast_rate.copy_(4 * rate)
        if not on_gpu and 1 - done < 0.3 * options.fading:
            network.eval()  # the last steps normalise as the reader does, not by a few tiles' statistics
        run()
        if steps % 4 == 0:
            mean.update_parameters(network)
        if on_gpu or steps % 3 == 0:
            shelf.restock()
        if steps % 8 == 0 and not totals.sum().isfinite():  # waiting for this also keeps the GPU's queue short
            raise SystemExit("the loss is no longer finite")
        if time.monotonic() - last_report > min(options.seconds / 8, 120):
            means = " ".join(f"{n} {v:.3f}" for n, v in zip(NAMES, (totals / (steps - reported)).tolist(), strict=True))
            print(f"{done:.0%}, step {steps}, {shelf.received} tiles: {means}", flush=True)
            totals.zero_()
            reported, last_report = steps, time.monotonic()
            save()
    save()
    print(f"{steps} steps of {batch} tiles, from {shelf.received} tiles")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fonts", type=Path, required=True, help="the folder that fetch_fonts.sh filled")
    parser.add_argument("--corpus", type=Path, required=True, help="holds the folders lieder and quartets")
    parser.add_argument("--stock", type=Path, help="the folder that engrave_stock.py filled")
    parser.add_argument("--scans", type=Path, help="the folder that label_scans.py fills")
    parser.add_argument("--start", type=Path, help="a checkpoint to go on from, instead of the shipped weights")
    parser.add_argument("--afresh", action="store_true", help="start from random weights")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--seconds", type=float, required=True)
    parser.add_argument("--rate", type=float, default=2e-3)
    parser.add_argument("--fading", type=float, default=0.7, help="the share of the run in which the rate falls to 0")
    parser.add_argument("--bfloat16", action="store_true", help="quicker on a CPU that has it, far slower on others")
    parser.add_argument("--seed", type=int, default=1)
    train(parser.parse_args())
