"""Measure-wise recognition: a ResNet sees each bar that the detector cuts, and an LSTM writes its ABC."""

import random
from collections.abc import Sequence

import torch
import torch.nn.functional as F
from PIL.Image import Image
from torch import Tensor, nn

from lab.reference import bars
from lab.reference.batches import END, PAD, START, Vocabulary, ink, padded, picture
from lab.reference.decoders import AttendingDecoder, PlainDecoder
from lab.reference.jobs import Job
from lab.reference.layers import column_reader, columns
from lab.reference.loop import Model
from museagent.api.loading import load_score
from museagent.api.picture import bar_picture
from museagent.bench.runner.dataset import Question
from museagent.bench.runner.predictions import Prediction

MAX_TOKENS = 250  # in a bar
_WIDTH_BANDS = 12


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
        config = job.config
        self.examples = sorted(job.data.bars(by_staff=config.by_staff), key=_aspect)
        self.vocabulary = Vocabulary(job.folder, ([*bar.clefs, *bars.tokenize(bar.abc)] for bar in self.examples))
        layers = [_normed(1, width := config.channels, 7, 2), nn.ReLU(), nn.MaxPool2d(3, 2, 1)]
        for stage, count in enumerate(config.blocks):
            for block in range(count):
                stride = 2 if stage and not block else 1
                layers.append(Residual(width, config.channels << stage, stride, bottleneck=config.bottleneck))
                width = layers[-1].after
        self.encoder = nn.Sequential(*layers).to(memory_format=torch.channels_last)
        self._stride_px = 2 ** (len(config.blocks) + 1)
        self.across = column_reader(width * -(-config.height_px // self._stride_px), config.hidden)
        self.embedding = nn.Embedding(len(self.vocabulary), config.hidden)
        self.decoder = (AttendingDecoder if config.attention else PlainDecoder)(config.hidden)
        self.head = nn.Linear(config.hidden, len(self.vocabulary))

    def draw(self, rng: random.Random) -> Sequence[bars.LabelledBar]:
        """Bars of about one width, so that little is padding."""
        reach = max(self.config.batch, len(self.examples) // _WIDTH_BANDS)
        start = rng.randrange(1 - reach, len(self.examples))
        return rng.choices(self.examples[max(start, 0) : start + reach], k=self.config.batch)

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
        clefs = [bars.clefs_at(layout, index) for index in range(len(layout.bars))]
        if self.config.by_staff:
            cut = zip(bars.staff_pictures(layout, pages), clefs, strict=True)
            written = [bars.NEXT_STAFF.join(map(self._read_staff, pictures, own)) for pictures, own in cut]
        else:
            written = [self._read(bar_picture(layout, pages, index), own) for index, own in enumerate(clefs)]
        return Prediction(question.id, bars.combined(layout, written))

    def _read_staff(self, staff: Image | None, clef: str) -> str:
        return self._read(staff, [clef]) if staff else ""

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
        places = self.across(columns(self.encoder(inked))).transpose(1, 2)
        return places, torch.arange(places.shape[1], device=self.device) * self._stride_px >= widths[:, None]

    def _decode(self, given: Tensor, places: Tensor, padding: Tensor, state: object = None) -> tuple[Tensor, object]:
        hidden, state = self.decoder(self.embedding(given), places, padding, state)
        return self.head(hidden), state


def _aspect(bar: bars.LabelledBar) -> float:
    return picture(bar.file).width / picture(bar.file).height


def _normed(before: int, after: int, kernel: int, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(before, after, kernel, stride, kernel // 2, bias=False), nn.BatchNorm2d(after))
