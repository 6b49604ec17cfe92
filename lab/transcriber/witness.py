"""Train the witness, which says whether one key was struck when it is told the other notes.

python -m lab.transcriber.witness CLIPS OUT --seconds 200
"""

import argparse
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from lab.transcriber.clips import Clip, cut_patches, inside, load_clips
from lab.transcriber.networks import Witness
from lab.transcriber.recordings import SLIPS
from lab.transcriber.train import HELD_OUT, fit, rng
from museagent.audio import candidates
from museagent.audio.spectrum import KEYS
from museagent.audio.witness import SAME_STRIKE, others_around

CLIPS_A_STEP = 20
TRUE_NOTES, GHOSTS = 36, 16  # of a clip, at most
EASY_SHARE = 0.06  # of the cases that it already gets right, so many are learnt from

_PLACES = candidates.places(candidates.PARTIALS)


def disputes(clip: Clip) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """Patches, other notes, keys and truth: for true notes, notes left out, and a transcriber's ghosts."""
    on, key = clip.notes["on"], clip.notes["key"]
    true, beside, kind = rng.permutation(len(on))[:TRUE_NOTES], rng.integers(len(on), size=GHOSTS), rng.random(GHOSTS)
    in_order = on.argsort()
    lately = in_order[(in_order.argsort()[beside] - rng.integers(-4, 12, GHOSTS)).clip(0, len(on) - 1)]
    ghost_keys = np.where(kind < 0.4, key[beside] + rng.choice(SLIPS, GHOSTS), key[lately])
    ghost_times = on[beside] + (rng.random(GHOSTS) < 0.3) * rng.uniform(-6, 14, GHOSTS)
    times = np.concatenate([on[true], clip.left_out["on"], ghost_times])
    keys = np.concatenate([key[true], clip.left_out["key"], ghost_keys])
    frames = np.rint(times + rng.normal(0, 0.6, len(times)).clip(-1.4, 1.4)).astype(int)
    away = np.where(keys[:, None] == key, np.abs(frames[:, None] - on), np.inf).min(1)
    kept = np.flatnonzero(inside(frames) & (keys >= 0) & (keys < KEYS) & ((away < 2) | (away > SAME_STRIKE + 0.5)))
    kept = kept[frames[kept].argsort()]
    frames, keys = frames[kept], keys[kept]
    return (
        cut_patches(clip, frames, _PLACES[keys], rng),
        torch.from_numpy(others_around(frames, keys, as_believed(clip.notes))),
        torch.from_numpy(keys),
        torch.from_numpy(away[kept] < 2).float(),
    )


def as_believed(notes: np.ndarray) -> np.ndarray:
    """The notes as score and transcription together know them: a little out of time, a few lacking, a few false."""
    known = np.stack([notes["on"] + rng.normal(0, 0.5, len(notes)), notes["key"], np.ones(len(notes))], 1)
    false = known[rng.random(len(known)) < rng.uniform(0, 0.06)]
    false[:, 1] += rng.choice(SLIPS, len(false))
    return np.concatenate([known[rng.random(len(known)) > rng.uniform(0, 0.08)], false])


def batch(clips: list[Clip]) -> list[Tensor]:
    return [torch.cat(parts) for parts in zip(*map(disputes, clips), strict=True)]


def train(clips: list[Clip], out: Path, seconds: float, rate: float) -> None:
    held_out, clips = (
        [c for c in some if inside(c.notes["on"]).any()] for some in (clips[:HELD_OUT], clips[HELD_OUT:])
    )
    witness = Witness()
    witness.start_from(torch.load(Path(__file__).with_name("weights") / "judge.pt"))

    def losses() -> Tensor:
        *inputs, wanted = batch([clips[index] for index in rng.integers(len(clips), size=CLIPS_A_STEP)])
        with torch.no_grad():
            chance = (3 * (witness(*inputs).sigmoid() - wanted).abs()).clamp(EASY_SHARE, 1)
        picked = torch.rand(len(chance)) < chance
        logits = witness(*(each[picked] for each in inputs))
        loss = F.binary_cross_entropy_with_logits(logits, wanted[picked], 1 / chance[picked], reduction="sum")
        return loss[None] / len(chance)

    fit(witness, losses, seconds, rate, out / "witness.pt")
    torch.save(witness.state_dict(), out / "witness.pt")
    with torch.no_grad():
        *inputs, wanted = batch(held_out)
        logits = witness(*inputs)
    loss, right = F.binary_cross_entropy_with_logits(logits, wanted), ((logits > 0) == wanted).float().mean()
    print(f"unheard pianos: loss {loss:.4f}; {right:.1%} of {len(wanted)} disputes settled rightly")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", type=Path, help="the folder that recordings.py wrote with --slips")
    parser.add_argument("out", type=Path)
    parser.add_argument("--seconds", type=float, required=True)
    parser.add_argument("--rate", type=float, default=2e-3)
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    torch.set_flush_denormal(True)
    torch.manual_seed(0)
    train(load_clips(options.clips), options.out, options.seconds, options.rate)
