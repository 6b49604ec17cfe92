"""Following a recording through its score with a two-layer HMM, whose emissions are GMMs on PCA-reduced CQT frames.

The top layer moves among the score's chords, and the bottom one through a chord's onset, sustain and silence. The
chords of a new score were never heard in training, so mixtures belong to keys: one for a key's onset and one for its
sustain. A chord's likelihood is the product of its keys' likelihood ratios against a mixture of all sound.
"""

import math
import random
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from lab.reference.following import moment_s
from lab.reference.jobs import Job
from lab.reference.loop import Model
from lab.reference.sounds import FRAME_S, KEYS, LOWEST_KEY, SAMPLE_RATE, cqt, load_clip
from museagent.audio import decode
from museagent.bench.runner.dataset import Question
from museagent.bench.runner.predictions import Prediction
from museagent.formats import read_score
from museagent.score import Score
from museagent.score.lookup import struck_notes

ONSET, SUSTAIN, SILENCE = range(3)
# From each of a chord's states: to onset, sustain and silence in the same chord, and out of the chord.
WITHIN = np.array([[0.5, 0.4, 0.0, 0.1], [0.0, 0.8, 0.02, 0.18], [0.0, 0.0, 0.95, 0.05]])
FORWARD = (0.97, 0.02, 0.01)  # to the next chord, or over one or two
JUMP = 1e-12  # to any one chord, back or ahead; small, as frames are far from independent

_QUIET, _ANY = 2 * KEYS, 2 * KEYS + 1  # the mixtures after those of the keys' onsets and sustains
_PRIOR_FRAMES = 2.0  # of all sound, which every component starts with: a key that is never heard then says nothing
_PCA_CLIPS = 200


class Hmm(Model):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        config, self.examples = job.config, job.data.clips()
        frames = np.concatenate([load_clip(path).spectra for path in self.examples[:_PCA_CLIPS]]).astype(np.float32)
        variances, axes = np.linalg.eigh(np.cov(frames.T))
        whitening = (axes / np.sqrt(variances.clip(1e-6)))[:, -config.dimensions :]
        self.register_buffer("centre", torch.from_numpy(frames.mean(0)))
        self.register_buffer("axes", torch.from_numpy(whitening).float())
        shape = (_ANY + 1, config.components)
        self.register_buffer("counts", torch.zeros(*shape, 1))
        self.register_buffer(
            "sums", 0.3 * _PRIOR_FRAMES * torch.randn(1, shape[1], config.dimensions).repeat(shape[0], 1, 1)
        )
        self.register_buffer("squares", torch.zeros(*shape, config.dimensions))
        self.register_buffer("rounds", torch.zeros(()))
        self._followed: dict[tuple[str, ...], np.ndarray] = {}

    def learn(self, batch: Sequence[Path], rng: random.Random) -> float:
        """One round of stepwise EM. The loss is the mean negative log likelihood before it."""
        clips = [load_clip(path) for path in batch]
        spectra, struck, sounding = (
            np.concatenate(each) for each in zip(*(vars(c).values() for c in clips), strict=True)
        )
        quiet = ~sounding.any(1, keepdims=True)
        members = np.hstack([struck, sounding & ~struck, quiet, np.ones_like(quiet)])
        frames = self._reduced(spectra)
        kept = 1 - float(self.rounds + 1.5) ** -0.8
        loss = 0.0
        for mixture in np.flatnonzero(members.any(0)).tolist():
            own = frames[torch.from_numpy(members[:, mixture])]
            joint = self._joint(own, slice(mixture, mixture + 1))[:, 0]
            shares = joint.softmax(1).T
            loss -= float(joint.logsumexp(1).sum())
            for total, values in ((self.counts, own[:, :1] ** 0), (self.sums, own), (self.squares, own**2)):
                total[mixture] = kept * total[mixture] + shares @ values
        self.rounds += 1
        return loss / members.sum()

    def follow(self, samples: np.ndarray, score: Score) -> np.ndarray:
        """The number of the bar at each frame."""
        struck, held, bars = chords_of(score)
        frames = self._reduced(cqt(samples))
        likelihoods = torch.cat([self._joint(part, slice(None)).logsumexp(2) for part in frames.split(2048)])
        ratios = (likelihoods - likelihoods[:, _ANY, None]).cpu().numpy()
        onsets, sustains = ratios[:, :KEYS], ratios[:, KEYS:_QUIET]
        scale = np.sqrt((struck + held).sum(0))  # a chord's keys are not independent witnesses
        emissions = [(onsets @ struck + sustains @ held) / scale, sustains @ (struck + held) / scale]
        return bars[viterbi(np.stack([*emissions, np.broadcast_to(ratios[:, _QUIET, None], emissions[0].shape)], 1))]

    def answer(self, question: Question) -> Prediction:
        if question.files not in self._followed:
            clip, score = (self.job.test_set / name for name in question.files)
            self._followed[question.files] = self.follow(decode(clip, sample_rate=SAMPLE_RATE), read_score(score))
        return Prediction(question.id, str(self._followed[question.files][int(moment_s(question) / FRAME_S)]))

    def _reduced(self, spectra: np.ndarray) -> Tensor:
        return (torch.from_numpy(spectra).float().to(self.device) - self.centre) @ self.axes

    def _joint(self, frames: Tensor, mixtures: slice) -> Tensor:
        """The log probability of each frame with each component, as (frame, mixture, component)."""
        counts = self.counts[mixtures] + _PRIOR_FRAMES
        means = self.sums[mixtures] / counts
        variances = ((self.squares[mixtures] + _PRIOR_FRAMES) / counts - means**2).clamp(min=0.1)
        weights = (counts / counts.sum(1, keepdim=True)).log()[..., 0]
        constant = weights - ((2 * math.pi * variances).log() + means**2 / variances).sum(2) / 2
        terms = torch.cat([means / variances, -0.5 / variances], 2)
        return constant + torch.einsum("fd,mcd->fmc", torch.cat([frames, frames**2], 1), terms)


def chords_of(score: Score) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each moment at which notes are struck, as printed: the keys struck and held as (key, chord), and its bar."""
    notes = [note for note in struck_notes(score) if 0 <= note.sounding.midi - LOWEST_KEY < KEYS]
    bars = {note.start: score.bars[note.bar_index].number for note in notes}
    starts = np.array(sorted(map(float, bars)))
    struck, held = np.zeros((2, KEYS, len(starts)), np.float32)
    for note in notes:
        first, stop = np.searchsorted(starts, [float(note.start), float(note.start + note.duration)])
        struck[note.sounding.midi - LOWEST_KEY, first] = 1
        held[note.sounding.midi - LOWEST_KEY, first + 1 : stop] = 1
    return struck, held * (1 - struck), np.array([bars[start] for start in sorted(bars)])


def viterbi(emissions: np.ndarray) -> np.ndarray:
    """The chord at each frame, from log likelihoods as (frame, state, chord). Linear in the length of the score."""
    with np.errstate(divide="ignore"):
        within = np.log(WITHIN)
    frames, _, count = emissions.shape
    chords = np.arange(count)
    best = np.full((3, count), math.log(JUMP))
    best[:, 0] = 0
    sources = np.empty(emissions.shape, np.int32)  # state * count + chord, a frame earlier
    for frame in range(frames):
        moves = best[:, None] + within[:, :, None]
        reached, source = moves.max(0), moves.argmax(0) * count + chords
        leaving, left = reached[-1], source[-1]
        entries = [(np.full(count, leaving.argmax()), math.log(JUMP))]
        entries += [(chords - step, math.log(share)) for step, share in enumerate(FORWARD, 1)]
        for origins, cost in entries:
            offered = np.where(origins >= 0, leaving[origins.clip(0)] + cost, -np.inf)
            better = offered > reached[ONSET]
            reached[ONSET, better], source[ONSET, better] = offered[better], left[origins[better]]
        best, sources[frame] = reached[:3] + emissions[frame], source[:3]
    path = [int(best.argmax())]
    for frame in range(frames - 1, 0, -1):
        path.append(int(sources[frame].flat[path[-1]]))
    return np.array(path[::-1]) % count
