"""Measure-wise recognition: a ResNet sees each bar that the detector cuts, and an LSTM writes its ABC."""

import random
from collections.abc import Sequence

import torch
import torch.nn.functional as F
from PIL.Image import Image
from torch import Tensor, nn

from lab.reference import bars
from lab.reference.batches import END, PAD, START, Vocabulary, ink, padded, picture
from lab.reference.jobs import Job
from lab.reference.layers import placed
from lab.reference.loop import Model
from museagent.api.loading import load_score
from museagent.api.picture import bar_picture
from museagent.bench.runner.dataset import Question
from museagent.bench.runner.predictions import Prediction

MAX_TOKENS = 250  # in a bar


class Residual(nn.Module):
    def __init__(self, before: int, width: int, stride: int, *, bottleneck: bool) -> None:
        super().__init__()
        self.after = 4 * width if bottleneck else width
        if bottleneck:
            steps = [_normed(before, width, 1), _normed(width, width, 3, stride), _normed(width, self.after, 1)]
        else:
            steps = [_normed(before, width, 3, stride), _normed(width, width, 3)]
        self.body = nn.Sequential(*(layer for step in steps[:-1] for layer in (step, nn.ReLU())), steps[-1])
        self.short = nn.Identity() if (before, stride) == (self.after, 1) else _normed(before, self.after, 1, stride)

    def forward(self, features: Tensor) -> Tensor:
        return (self.body(features) + self.short(features)).relu()


class BarReader(Model):
    """A bar seldom shows its clefs, so the decoder is told them first."""

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        config, self.examples = job.config, job.data.bars()
        self.vocabulary = Vocabulary(job.folder, ([*bar.clefs, *bars.tokenize(bar.abc)] for bar in self.examples))
        layers = [_normed(1, width := config.channels, 7, 2), nn.ReLU(), nn.MaxPool2d(3, 2, 1)]
        for stage, count in enumerate(config.blocks):
            for block in range(count):
                stride = 2 if stage and not block else 1
                layers.append(Residual(width, config.channels << stage, stride, bottleneck=config.bottleneck))
                width = layers[-1].after
        self.encoder = nn.Sequential(*layers, nn.Conv2d(width, config.hidden, 1)).to(memory_format=torch.channels_last)
        self.embedding = nn.Embedding(len(self.vocabulary), config.hidden)
        self.lstm = nn.LSTM(2 * config.hidden, config.hidden, batch_first=True)
        self.attention = nn.MultiheadAttention(config.hidden, 4, batch_first=True) if config.attention else None
        self.head = nn.Linear(config.hidden, len(self.vocabulary))

    def loss(self, batch: Sequence[bars.LabelledBar], rng: random.Random) -> Tensor:
        prompts = [self._prompt(bar.clefs) for bar in batch]
        labels = [[*self.vocabulary.encode(bars.tokenize(bar.abc)), END][:MAX_TOKENS] for bar in batch]
        given = padded([prompt + label[:-1] for prompt, label in zip(prompts, labels, strict=True)], self.device)
        wanted = [[PAD] * (len(prompt) - 1) + label for prompt, label in zip(prompts, labels, strict=True)]
        logits, _ = self._decode(given, *self._encode([picture(bar.file) for bar in batch], rng))
        return F.cross_entropy(logits.transpose(1, 2), padded(wanted, self.device), ignore_index=PAD)

    def answer(self, question: Question) -> Prediction:
        pages = [self.job.test_set / name for name in question.files]
        layout = load_score(pages)
        indices = range(len(layout.bars))
        written = [self._read(bar_picture(layout, pages, index), bars.clefs_at(layout, index)) for index in indices]
        return Prediction(question.id, bars.combined(layout, written))

    def _read(self, bar: Image, clefs: Sequence[str]) -> str:
        seen, given, state, numbers = self._encode([bar]), self._prompt(clefs), None, []
        while len(numbers) < MAX_TOKENS and END not in given:
            logits, state = self._decode(padded([given], self.device), *seen, state)
            numbers += (given := [int(logits[0, -1].argmax())])
        return self.vocabulary.decode(numbers)

    def _prompt(self, clefs: Sequence[str]) -> list[int]:
        return [*self.vocabulary.encode(clefs), START]

    def _encode(self, pictures: Sequence[Image], rng: random.Random | None = None) -> tuple[Tensor, Tensor]:
        inked, widths = ink(pictures, self.config.height_px, self.device, rng)
        return placed(self.encoder(inked), -(-widths // 2 ** (len(self.config.blocks) + 1)))

    def _decode(self, given: Tensor, places: Tensor, padding: Tensor, state: object = None) -> tuple[Tensor, object]:
        whole = places.masked_fill(padding[..., None], 0).sum(1, keepdim=True) / (~padding).sum(1)[:, None, None]
        hidden, state = self.lstm(torch.cat([self.embedding(given), whole.expand(-1, given.shape[1], -1)], 2), state)
        if self.attention:
            hidden = hidden + self.attention(hidden, places, places, padding, need_weights=False)[0]
        return self.head(hidden), state


def _normed(before: int, after: int, kernel: int, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(before, after, kernel, stride, kernel // 2, bias=False), nn.BatchNorm2d(after))
