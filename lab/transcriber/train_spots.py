"""Train the spot network on one CPU core for a given time.

python lab/transcriber/train_spots.py DATA OUT --seconds 1800 [--start lab/transcriber/weights.pt]

Fewer than one in a hundred of a clip's keys and frames teach anything. So this draws strikes, the spots most like
them and the network's own false alarms, and adds new clips all the while.
"""

import argparse
import random
import time
from pathlib import Path

import pianos
import torch
import torch.nn.functional as F
from muon import Muon
from recordings import FRAMES, Studio
from spot_network import OVERVIEW, PLACES, TAPS, WIDTH, SpotNetwork, laid_out
from torch import Tensor

from museagent.audio.spectrum import KEYS

CLIPS = 1600  # kept at a time
SPOTS = 1024  # kept for each
BINS = 3 * OVERVIEW + WIDTH
BATCH = 512
STEPS_PER_REFILL = 12
REFILLS_PER_PIANO = 15
RIVALS = torch.tensor([-24, -19, -12, -12, -12, -7, -5, -2, -1, -1, 1, 1, 2, 5, 7, 12, 12, 12, 12, 19, 19, 24, 28])
SHARES = {
    "strikes": 0.2,
    "early or late": 0.1,
    "rivals": 0.15,
    "sounding": 0.15,
    "held": 0.1,
    "lively": 0.1,
    "wrong": 0.2,
}
TRIED = slice(80, 176)  # the frames of each new clip on which the network is tried


def choose_spots(spectra: Tensor, wanted: Tensor, alarms: Tensor) -> tuple[Tensor, Tensor]:
    """The frames and keys of one clip to learn from."""

    def drawn(weights: Tensor, name: str) -> tuple[Tensor, Tensor]:
        total = (weights.flatten() + 1e-6).cumsum(0)
        index = torch.searchsorted(total, torch.rand(int(SHARES[name] * SPOTS) + 1) * total[-1])
        return index // KEYS, index % KEYS

    struck, down = wanted[0], wanted[1]
    level = spectra[1, :, 1 : 3 * KEYS : 3]
    rise = (level.roll(-2, 0) - level.roll(2, 0)).clamp(min=0) + 0.03
    loud = (2.5 * (level.roll(-2, 0) - level.amax(1, keepdim=True))).clamp(max=1).exp()
    spots = [drawn(struck, "strikes")]
    frames, keys = drawn(struck, "early or late")
    spots.append((frames + torch.randint(-5, 7, frames.shape), keys))
    frames, keys = drawn(struck, "rivals")
    spots.append((frames, keys + RIVALS[torch.randint(len(RIVALS), keys.shape)]))
    spots.append(drawn((loud + 0.3 * down) * struck.amax(1, keepdim=True) * (1 - struck), "sounding"))
    spots.append(drawn(down + down.roll(6, 0) + 0.5 * down.roll(15, 0), "held"))
    spots.append(drawn(rise * (loud + 0.05), "lively"))
    spots.append(drawn(alarms * (1 - struck), "wrong"))
    frames, keys = (torch.cat(parts)[:SPOTS] for parts in zip(*spots, strict=True))
    return frames.clamp(-TAPS[0], FRAMES - 1 - TAPS[-1]), keys % KEYS


class Pool:
    def __init__(self, data: Path) -> None:
        pianos.MODELLED_SHARE = 0.1  # they are slow to make
        self.studio = Studio(data, pianos=6)
        self.spectra = torch.empty(CLIPS, FRAMES, BINS, 3, dtype=torch.float16)
        self.spots = torch.zeros(CLIPS, SPOTS, 2, dtype=torch.long)
        self.wanted = torch.zeros(CLIPS, SPOTS, 4)
        self.worth = torch.zeros(CLIPS)
        self.count = 0

    @torch.no_grad()
    def refill(self, network: SpotNetwork) -> None:
        spectra, wanted, _ = self.studio.record(4)
        for clip, laid, truth in zip(spectra, laid_out(spectra), wanted, strict=True):
            alarms = torch.zeros(FRAMES, KEYS)
            alarms[TRIED][9:-9] = network(clip[None, :, TRIED])[0][0, 0, 9:-9].sigmoid()
            slot, (frames, keys) = self.count % CLIPS, choose_spots(clip, truth, alarms)
            self.spectra[slot] = laid.permute(1, 2, 0)
            self.spots[slot] = torch.stack([frames, keys], 1)
            self.wanted[slot] = truth[:, frames, keys].T
            self.worth[slot] = 70 + truth[0].sum().clamp(max=200)
            self.count += 1
        if self.count % (4 * REFILLS_PER_PIANO) == 0:
            self.studio.replace_piano()

    def batch(self) -> tuple[Tensor, Tensor, Tensor]:
        """Patches, keys and targets. Each partial's level is changed a little, as on another piano."""
        clips, chosen = torch.multinomial(self.worth, BATCH, replacement=True), torch.randint(SPOTS, (BATCH,))
        frames, keys = self.spots[clips, chosen].T
        rows = ((clips * FRAMES + frames)[:, None, None] + torch.tensor(TAPS)) * BINS + 3 * PLACES[keys][..., None]
        patches = self.spectra.view(-1).unfold(0, 3 * WIDTH, 3).index_select(0, rows.flatten()).float()
        patches = patches.view(BATCH, PLACES.shape[1], -1)
        patches += 0.1 * torch.randn(BATCH, 1, 1) + 0.07 * torch.randn(BATCH, PLACES.shape[1], 1)
        return patches, keys, self.wanted[clips, chosen]


def losses(outputs: Tensor, wanted: Tensor) -> Tensor:
    """Strikes, held keys, timing and velocity."""
    heard = F.binary_cross_entropy_with_logits(outputs[:, :2], wanted[:, :2], reduction="none")
    measured = F.smooth_l1_loss(outputs[:, 2:], wanted[:, 2:], reduction="none", beta=0.1) * wanted[:, :1]
    return torch.cat([heard, measured], 1).mean(0) * torch.tensor([1, 0.3, 0.3, 1.5])


def train(arguments: argparse.Namespace) -> None:
    began = time.monotonic()
    torch.set_flush_denormal(True)
    torch.manual_seed(arguments.seed)
    random.seed(arguments.seed)
    network, pool = SpotNetwork(), Pool(arguments.data)
    if arguments.start:
        network.load_state_dict(torch.load(arguments.start))
    hidden = [layer.weight for layer in (network.shape, network.summary, network.partials, *network.hidden)]
    others = [weight for weight in network.parameters() if all(weight is not other for other in hidden)]
    optimisers = (Muon(hidden), torch.optim.Adam(others, betas=(0.9, 0.98)))
    for _ in range(8):
        pool.refill(network)
    step, recent = 0, []
    while (left := 1 - (time.monotonic() - began) / arguments.seconds) > 0:
        step += 1
        if step % STEPS_PER_REFILL == 0:
            pool.refill(network)
        patches, keys, wanted = pool.batch()
        parts = losses(network.at_spots(patches, keys), wanted)
        network.zero_grad()
        parts.sum().backward()
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = arguments.rate * min(step / 20, 1, left / 0.6)
            optimiser.step()
        recent.append(parts.detach())
        if step % 200 == 0:
            means = " ".join(f"{mean:.4f}" for mean in torch.stack(recent).mean(0).tolist())
            print(f"{time.process_time():5.0f} CPU s  step {step}  clips {pool.count}  losses {means}", flush=True)
            recent.clear()
            torch.save(network.state_dict(), arguments.out / "weights.pt")
    torch.save(network.state_dict(), arguments.out / "weights.pt")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that prepare.py wrote")
    parser.add_argument("out", type=Path)
    parser.add_argument("--seconds", type=float, required=True)
    parser.add_argument("--start", type=Path, help="weights to go on from")
    parser.add_argument("--rate", type=float, default=4e-3)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    train(options)
