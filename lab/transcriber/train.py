"""Train the scout, and then the judge on the scout's candidates, each for some CPU seconds of one core.

python -m lab.transcriber.train scout CLIPS OUT --seconds 100
python -m lab.transcriber.train judge CLIPS OUT --seconds 1200 [--start WEIGHTS]
"""

import argparse
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from lab.muon import Muon
from lab.transcriber.clips import Clip, cut_patches, inside, load_clips
from lab.transcriber.networks import SCOUT_PARTIALS, Judge, Scout
from lab.transcriber.recordings import FRAMES
from museagent.audio import candidates
from museagent.audio.spectrum import KEYS

SCOUT_CLIPS, SCOUT_FRAMES, SCOUT_KEYS = 6, 14, 14  # a step's clips, the frames of each, and the keys of each frame
CANDIDATES_PER_NOTE = 3.5
FRESH_SHARE = 0.3  # of a step's clips; scouting one costs as much as learning from it
BATCH = 800  # candidates, about
TOLERANCE = 2.6  # frames between a candidate and its note
CONFUSIONS = np.array([-24, -19, -12, -12, -7, -2, -1, 1, 2, 7, 12, 12, 12, 19, 19, 24, 28])
HELD_OUT = 240  # clips, from the first three pianos

rng = np.random.default_rng(0)


def fit(network: nn.Module, losses: Callable[[], Tensor], seconds: float, rate: float, out: Path) -> None:
    matrices = [
        layer.weight for layer in network.modules() if isinstance(layer, nn.Linear) and min(layer.weight.shape) > 8
    ]
    others = [weight for weight in network.parameters() if all(weight is not other for other in matrices)]
    now = torch.tensor(0.0)
    optimisers = (
        Muon(matrices, now, weight_decay=0.05),
        torch.optim.Adam(others, lr=now, betas=(0.9, 0.98), fused=True),
    )
    losses()  # compiles, which is not timed
    began, step, recent = time.process_time(), 0, []
    while (left := 1 - (time.process_time() - began) / seconds) > 0:
        step += 1
        parts = losses()
        network.zero_grad()
        parts.sum().backward()
        now.fill_(rate * min(step / 50, 1, left / 0.7))
        for optimiser in optimisers:
            optimiser.step()
        recent.append(parts.detach())
        if step % 200 == 0:
            means = " ".join(f"{mean:.4f}" for mean in torch.stack(recent).mean(0).tolist())
            print(f"{time.process_time():5.0f} CPU s  step {step}  losses {means}", flush=True)
            recent.clear()
            torch.save(network.state_dict(), out)


def scout_spots(clip: Clip) -> tuple[Tensor, Tensor, Tensor]:
    """Patches, keys and targets. Few of a clip's spots teach anything, so these are at and round its notes."""
    notes = clip.notes
    frames, keys = rng.integers(FRAMES, size=SCOUT_FRAMES), rng.integers(KEYS, size=(SCOUT_FRAMES, SCOUT_KEYS))
    if len(notes):
        shifts = rng.choice([0, 1, 0, 1, 0, 1, 0, 1, -3, -2, 3, 4, 6, 9, 14, 20], SCOUT_FRAMES)
        frames[2:] = np.floor(rng.choice(notes["on"], SCOUT_FRAMES) + shifts)[2:]
        distances = np.abs(notes["on"] - frames[:, None]) + rng.random((SCOUT_FRAMES, len(notes)))
        near = notes["key"][distances.argsort(1)[:, np.arange(6) % len(notes)]]
        keys[:, :6] = near
        keys[:, 6:10] = (near[:, [0, 0, 1, 2]] + rng.choice(CONFUSIONS, (SCOUT_FRAMES, 4))) % KEYS
    frames, keys = frames[inside(frames)].repeat(SCOUT_KEYS), keys[inside(frames)].flatten()
    patches = cut_patches(clip, frames, candidates.places(SCOUT_PARTIALS)[keys], rng)
    spot, note = np.nonzero(keys[:, None] == notes["key"])
    since, left = frames[spot] - notes["on"][note], notes["off"][note] - frames[spot]
    wanted = np.zeros((len(keys), 2), np.float32)
    wanted[spot[np.abs(since) < 1], 0] = wanted[spot[(since > -0.5) & (left > 0.5)], 1] = 1
    return patches, torch.from_numpy(keys), torch.from_numpy(wanted)


@torch.no_grad()
def strikes(scout: Scout, clip: Clip) -> np.ndarray:
    return scout(torch.from_numpy(clip.laid_out()))[..., 0].numpy()


def train_scout(clips: list[Clip], out: Path, seconds: float) -> None:
    scout = Scout()

    def losses() -> Tensor:
        spots = [scout_spots(clips[index]) for index in rng.integers(HELD_OUT, len(clips), size=SCOUT_CLIPS)]
        patches, keys, wanted = map(torch.cat, zip(*spots, strict=True))
        each = F.binary_cross_entropy_with_logits(scout.at_spots(patches, keys), wanted, reduction="none")
        return each.mean(0) * torch.tensor([1, 0.5])

    fit(scout, losses, seconds, 8e-3, out / "scout.pt")
    heights, notes = [], 0
    for clip in clips[:HELD_OUT:2]:  # the bias is set so that a positive logit marks a candidate
        logits = strikes(scout, clip)
        frames, keys = candidates.peaks(logits + 8)
        heights += logits[frames, keys][inside(frames)].tolist()
        notes += inside(clip.notes["on"]).sum()
    scout.head.bias.data[0] -= sorted(heights)[-int(CANDIDATES_PER_NOTE * notes)]
    torch.save(scout.state_dict(), out / "scout.pt")


@dataclass(frozen=True)
class Case:
    """A clip's candidates, with the strike, timing and velocity wanted of each."""

    clip: Clip
    frames: np.ndarray
    keys: np.ndarray
    relations: dict[str, np.ndarray]
    wanted: np.ndarray


def case_of(clip: Clip, scout: Scout) -> Case | None:
    logits = strikes(scout, clip)
    frames, keys = candidates.peaks(logits)
    frames, keys = frames[inside(frames)], keys[inside(frames)]
    if not len(frames):
        return None
    wanted = np.zeros((len(frames), 3), np.float32)
    for key, on, velocity in clip.notes[["key", "on", "velocity"]].tolist():
        distances = np.where(keys == key, np.abs(frames - on), np.inf)
        if distances[nearest := distances.argmin()] < TOLERANCE:
            wanted[nearest] = 1, on - frames[nearest], min(velocity / 127, 1)
    return Case(clip, frames, keys, candidates.relations(frames, keys, logits[frames, keys]), wanted)


def judged(judge: Judge, cases: list[Case]) -> tuple[Tensor, Tensor]:
    """Outputs and targets, with the cases' candidates end to end."""
    places, parts, before = candidates.places(candidates.PARTIALS), [], 0
    for case in cases:
        facts, neighbours, spans = (torch.from_numpy(case.relations[name]) for name in ("facts", "neighbours", "spans"))
        patches = cut_patches(case.clip, case.frames, places[case.keys], rng)
        parts.append(
            (patches, facts, neighbours + before * (neighbours > 0), spans + before, torch.tensor(case.wanted))
        )
        before += len(case.frames)
    *inputs, wanted = map(torch.cat, zip(*parts, strict=True))
    return judge(*inputs), wanted


def train_judge(clips: list[Clip], out: Path, seconds: float, start: Path | None, rate: float) -> None:
    scout, judge, cases = Scout(), Judge(), []
    unseen = rng.permutation(range(HELD_OUT, len(clips))).tolist()
    scout.load_state_dict(torch.load(out / "scout.pt"))
    for name, learnt in scout.encoder.state_dict().items():
        if not name.startswith("summary"):
            judge.encoder.state_dict()[name][: len(learnt)] = learnt
    if start:
        judge.load_state_dict(torch.load(start))

    def losses() -> Tensor:
        chosen: list[Case] = []
        while sum(len(case.frames) for case in chosen) < BATCH:
            if unseen and (len(cases) < 40 or rng.random() < FRESH_SHARE):
                cases.extend(filter(None, [case_of(clips[unseen.pop()], scout)]))
                chosen += cases[-1:]
            else:
                chosen.append(cases[int(len(cases) * rng.random() ** 0.6)])  # the newer have been seen less
        outputs, wanted = judged(judge, chosen)
        heard = F.binary_cross_entropy_with_logits(outputs[:, :1], wanted[:, :1], reduction="none")
        measured = F.smooth_l1_loss(outputs[:, 1:], wanted[:, 1:], reduction="none", beta=0.1) * wanted[:, :1]
        return torch.cat([heard, measured], 1).mean(0) * torch.tensor([1, 0.3, 2])

    fit(judge, losses, seconds, rate, out / "judge.pt")
    torch.save(judge.state_dict(), out / "judge.pt")
    with torch.no_grad():
        held_out = filter(None, (case_of(clip, scout) for clip in clips[:HELD_OUT:3]))
        outputs, wanted = map(torch.cat, zip(*(judged(judge, [case]) for case in held_out), strict=True))
    notes, found = sum(inside(clip.notes["on"]).sum() for clip in clips[:HELD_OUT:3]), outputs[:, 0] > 0
    f1 = 200 * wanted[found, 0].sum() / (found.sum() + notes)
    print(f"unheard pianos: the scout finds {100 * wanted[:, 0].sum() / notes:.1f}% of notes; F1 {f1:.1f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("network", choices=["scout", "judge"])
    parser.add_argument("clips", type=Path, help="the folder that recordings.py wrote")
    parser.add_argument("out", type=Path)
    parser.add_argument("--seconds", type=float, required=True)
    parser.add_argument("--start", type=Path, help="the judge's weights to go on from")
    parser.add_argument("--rate", type=float, default=3e-3, help="the judge's")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    torch.set_flush_denormal(True)
    torch.manual_seed(0)
    if options.network == "scout":
        train_scout(load_clips(options.clips), options.out, options.seconds)
    else:
        train_judge(load_clips(options.clips), options.out, options.seconds, options.start, options.rate)
