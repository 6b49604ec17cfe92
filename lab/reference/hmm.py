"""Following a recording through its score with a two-layer HMM, whose emissions are GMMs on PCA-reduced CQT frames.

The top layer moves among the score's chords, and the bottom one through a chord's onset, sustain and silence. The
chords of a new score were never heard in training, so a chord's mean is the sum of what its keys add to a frame, struck
or held, and all chords share the mixture around it. Thus a key that sounds and is not in the chord counts against it.
"""

import math
import random
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from lab.reference.following import moment_s
from lab.reference.jobs import Job
from lab.reference.loop import Model
from lab.reference.sounds import FRAME_S, KEYS, LOWEST_KEY, MAX_SHIFT, SAMPLE_RATE, cqt, load_clip, transposed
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
EVIDENCE = 0.3  # the weight of a frame's log likelihood, as it says much what its neighbours do

_PRIOR_FRAMES = 2.0  # of unit variance, which every component starts with
_PCA_CLIPS = 200
_TERMS = 2 * KEYS + 1  # of a chord's mean: each key struck, each key held, and a constant


class Hmm(Model):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        config, self.examples = job.config, job.data.clips()
        shifts = range(-MAX_SHIFT, MAX_SHIFT + 1)
        heard = [load_clip(path).spectra for path in self.examples[:_PCA_CLIPS]]
        frames = _levelled(np.vstack([transposed(each[:: len(shifts)], shift) for each in heard for shift in shifts]))
        variances, axes = np.linalg.eigh(np.cov(frames.T))
        whitening = (axes / np.sqrt(variances.clip(1e-6)))[:, -config.dimensions :]
        self.register_buffer("centre", torch.from_numpy(frames.mean(0)))
        self.register_buffer("axes", torch.from_numpy(whitening).float())
        self.register_buffer("gram", torch.eye(_TERMS))  # with `moments`, the least squares of the keys' sounds
        self.register_buffer("moments", torch.zeros(_TERMS, config.dimensions))
        self.register_buffer("counts", torch.zeros(config.components, 1))
        self.register_buffer("sums", 0.3 * _PRIOR_FRAMES * torch.randn(config.components, config.dimensions))
        self.register_buffer("squares", torch.zeros(config.components, config.dimensions))
        self.register_buffer("rounds", torch.zeros(()))
        self._followed: dict[tuple[str, ...], np.ndarray] = {}

    def learn(self, batch: Sequence[Path], rng: random.Random) -> float:
        """One round of stepwise EM, on transposed clips. The loss is the mean negative log likelihood before it."""
        clips = [(vars(load_clip(path)).values(), rng.randint(-MAX_SHIFT, MAX_SHIFT)) for path in batch]
        moved = ([transposed(array, shift) for array in arrays] for arrays, shift in clips)
        spectra, struck, sounding = map(np.concatenate, zip(*moved, strict=True))
        frames, terms = self._reduced(spectra), self._terms(struck, sounding & ~struck)
        rests = frames - self._means(terms)
        joint = self._joint(rests, torch.zeros_like(rests[:1]))[..., 0]
        kept, shares = 1 - float(self.rounds + 1.5) ** -0.8, joint.softmax(0)
        for total, values in ((self.counts, rests[:, :1] ** 0), (self.sums, rests), (self.squares, rests**2)):
            total.copy_(kept * total + shares @ values)
        self.gram += terms.T @ terms
        self.moments += terms.T @ frames
        self.rounds += 1
        return -float(joint.logsumexp(0).mean())

    def follow(self, samples: np.ndarray, score: Score) -> np.ndarray:
        """The number of the bar at each frame."""
        struck, held, bars = chords_of(score)
        return bars[viterbi(self.emissions(cqt(samples), struck.T, held.T))]

    def emissions(self, spectra: np.ndarray, struck: np.ndarray, held: np.ndarray) -> np.ndarray:
        """As (frame, state, chord), from keys as (chord, key)."""
        states = ((struck, held), (0 * struck, struck + held), (0 * struck, 0 * held))
        means = self._means(torch.cat([self._terms(*keys) for keys in states]))
        found = torch.cat([self._joint(part, means).logsumexp(0) for part in self._reduced(spectra).split(256)])
        return EVIDENCE * found.unflatten(1, (len(states), -1)).cpu().numpy()

    def answer(self, question: Question) -> Prediction:
        if question.files not in self._followed:
            clip, score = (self.job.test_set / name for name in question.files)
            self._followed[question.files] = self.follow(decode(clip, sample_rate=SAMPLE_RATE), read_score(score))
        return Prediction(question.id, str(self._followed[question.files][int(moment_s(question) / FRAME_S)]))

    def _reduced(self, spectra: np.ndarray) -> Tensor:
        return (torch.from_numpy(_levelled(spectra)).to(self.device) - self.centre) @ self.axes

    def _terms(self, struck: np.ndarray, held: np.ndarray) -> Tensor:
        """Frames are levelled, so a key counts for less in a full chord."""
        keys = torch.from_numpy(np.hstack([struck, held])).float().to(self.device)
        return F.pad(keys / keys.sum(1, keepdim=True).clamp(min=1).sqrt(), (0, 1), value=1)

    def _means(self, terms: Tensor) -> Tensor:
        return terms @ torch.linalg.solve(self.gram, self.moments)

    def _joint(self, frames: Tensor, chords: Tensor) -> Tensor:
        """Log probabilities as (component, frame, chord), with the mixture laid around each chord's mean."""
        counts = self.counts + _PRIOR_FRAMES
        offsets = self.sums / counts
        spreads = ((self.squares + _PRIOR_FRAMES) / counts - offsets**2).clamp(min=0.1).sqrt()[:, None]
        distances = torch.cdist((frames - offsets[:, None]) / spreads, chords / spreads)
        scales = (math.sqrt(2 * math.pi) * spreads).log().sum(2, keepdim=True)
        return (counts / counts.sum()).log()[..., None] - scales - distances**2 / 2


def _levelled(spectra: np.ndarray) -> np.ndarray:
    """Compressed magnitudes of about unit length, so that the principal components are of pitch, not of loudness."""
    magnitudes = np.expm1(3 * spectra.astype(np.float32)) ** 0.6
    return magnitudes / (np.linalg.norm(magnitudes, axis=1, keepdims=True) + 3)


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
