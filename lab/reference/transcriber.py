"""Onsets and frames from a constant-Q transform, by a CNN and BiLSTMs."""

import random
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

import museagent
from lab.reference.jobs import Job
from lab.reference.loop import Model
from lab.reference.onsets import measure_onsets
from lab.reference.sounds import FRAME_S, KEYS, LOWEST_KEY, MAX_SHIFT, SAMPLE_RATE, coloured, cqt, load_clip, transposed
from museagent.audio import decode
from museagent.bench.runner.dataset import Question
from museagent.bench.runner.predictions import Prediction
from museagent.bench.runner.systems import NO_CHOICE
from museagent.formats import write_performance
from museagent.score import Performance, PlayedNote

THRESHOLD = 0.5
_PRIOR_LOGITS = -4.0, -3.0  # strikes and sounding keys are rare


class Transcriber(Model):
    """On MuseBench it takes the place of the product's ears: the agent is given the notes that it heard."""

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        config, self.examples = job.config, job.data.clips()
        layers: list[nn.Module] = []
        for before, after in zip((1, *config.channels), config.channels, strict=False):
            layers += [nn.Conv2d(before, after, 3, padding=1), nn.ReLU(), nn.BatchNorm2d(after)]
        self.convolutions = nn.Sequential(*layers).to(memory_format=torch.channels_last)
        size = KEYS * config.channels[-1]
        self.onset_lstm = nn.LSTM(size, config.hidden, batch_first=True, bidirectional=True)
        self.frame_lstm = nn.LSTM(size + KEYS, config.hidden, batch_first=True, bidirectional=True)
        self.onset_head, self.frame_head = nn.Linear(2 * config.hidden, KEYS), nn.Linear(2 * config.hidden, KEYS)
        for head, prior in zip((self.onset_head, self.frame_head), _PRIOR_LOGITS, strict=True):
            nn.init.constant_(head.bias, prior)

    def forward(self, spectra: Tensor) -> tuple[Tensor, Tensor]:
        features = self.convolutions(spectra[:, None]).permute(0, 2, 3, 1).flatten(2)
        onsets = self.onset_head(self.onset_lstm(features)[0])
        return onsets, self.frame_head(self.frame_lstm(torch.cat([features, onsets.sigmoid().detach()], 2))[0])

    def epoch_size(self) -> int:
        return sum(max(1, len(load_clip(path).spectra) // self.config.frames) for path in self.examples)

    def loss(self, batch: Sequence[Path], rng: random.Random) -> Tensor:
        crops = np.zeros((3, len(batch), self.config.frames, KEYS), np.float32)
        for index, clip in enumerate(map(load_clip, batch)):
            start = rng.randrange(max(1, len(clip.spectra) - self.config.frames))
            for crop, whole in zip(crops, (clip.spectra, clip.struck, clip.sounding), strict=True):
                part = whole[start : start + self.config.frames]
                crop[index, : len(part)] = part
            if self.config.vary:
                crops[:, index] = transposed(crops[:, index], rng.randint(-MAX_SHIFT, MAX_SHIFT))
                crops[0, index] = coloured(crops[0, index], rng)
        spectra, struck, sounding = torch.from_numpy(crops).to(self.device)
        onsets, frames = self(spectra)
        weight = torch.tensor(self.config.onset_weight, device=self.device)
        missed = F.binary_cross_entropy_with_logits(onsets, struck, pos_weight=weight)
        return missed + F.binary_cross_entropy_with_logits(frames, sounding)

    def hear(self, samples: np.ndarray) -> Performance:
        onsets, frames = self(torch.from_numpy(cqt(samples))[None].to(self.device))
        return notes_of(*((logits[0].sigmoid() > THRESHOLD).cpu().numpy() for logits in (onsets, frames)))

    def predict(self) -> None:
        super().predict()
        measure_onsets(self.job.data, self.job.folder / "heard", self.hear)

    def answer(self, question: Question) -> Prediction:
        clip, score = (self.job.test_set / name for name in question.files)
        if not (midi := self.job.folder / "heard" / f"{clip.stem}.mid").exists():
            heard = self.hear(decode(clip, sample_rate=SAMPLE_RATE))
            if not heard.notes:
                return Prediction(question.id, "No note was heard.", NO_CHOICE)
            midi.parent.mkdir(exist_ok=True)
            write_performance(heard, midi)
        reply = museagent.ask(question.question, [midi, score], choices=question.choices, model="builtin")
        return Prediction(question.id, reply.answer, reply.choice or NO_CHOICE)


def notes_of(struck: np.ndarray, sounding: np.ndarray) -> Performance:
    """A note starts where a strike does, and lasts while its key sounds and is not struck again."""
    starts = struck & ~np.pad(struck, ((1, 0), (0, 0)))[:-1]
    ends = np.pad(starts | ~(struck | sounding), ((0, 1), (0, 0)), constant_values=True)
    notes = (
        PlayedNote(frame * FRAME_S, (frame + 1 + int(ends[frame + 1 :, key].argmax())) * FRAME_S, key + LOWEST_KEY)
        for frame, key in np.argwhere(starts).tolist()
    )
    return Performance(tuple(notes))
