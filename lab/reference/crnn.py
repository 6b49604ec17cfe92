"""Retrieval by transcription: a CRNN trained with CTC writes a staff's symbols, and queries are matched exactly."""

import random
import re
from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from lab.reference.batches import PAD, Vocabulary, ink, padded, picture
from lab.reference.jobs import Job
from lab.reference.layers import column_reader, columns, staff_convolutions
from lab.reference.loop import Model
from museagent.bench.retrieval import Staff, read_staves
from museagent.bench.retrieval_systems import Matcher, exact_matcher, replies
from museagent.bench.runner.predictions import write_predictions

_PIECE = re.compile(r" (?:\*\S+|=|\+|(?:\d:)?(?:q|[\d%.]+))|[a-gA-G]+|#+|-+|\S")


def pieces_of(symbols: str) -> list[str]:
    """Value, pitch, accidental and tie apart, as whole symbols are too rare to learn. A space opens each symbol."""
    return _PIECE.findall(f" {symbols}")


class Crnn(Model):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        config, self.staves = job.config, read_staves(job.test_set)
        self.examples = [staff for staff in self.staves if staff.file and not staff.test and job.learns(staff.edition)]
        self.vocabulary = Vocabulary(job.folder, (pieces_of(staff.symbols) for staff in self.examples))
        self.convolutions = staff_convolutions(config.channels, narrowings=config.narrowings, strided=config.strided)
        size, between = config.channels[-1] * (config.height_px >> len(config.channels)), config.layers > 1
        self.shortcut = column_reader(size, size := config.hidden) if config.shortcut else None
        self.lstm = nn.LSTM(size, config.hidden, config.layers, dropout=config.dropout * between, bidirectional=True)
        self.dropout, outputs = nn.Dropout(config.dropout), 2 ** (config.narrowings - 1) * len(self.vocabulary)
        self.head = nn.Linear((3 if config.shortcut else 2) * config.hidden, outputs)

    def forward(self, staves: Sequence[Staff], rng: random.Random | None = None) -> tuple[Tensor, Tensor]:
        """Log probabilities as (frame, staff, token), and each staff's frames: one to every two pixels."""
        pictures = [picture(self.job.test_set / staff.file) for staff in staves]
        inked, widths = ink(pictures, self.config.height_px, self.device, rng)
        seen = columns(self.convolutions(inked))
        seen = (self.shortcut(seen) if self.shortcut else seen).permute(2, 0, 1)
        hidden = torch.cat([self.lstm(seen)[0], *[seen] * bool(self.shortcut)], 2)
        logits = self.head(self.dropout(hidden)).unflatten(2, (-1, len(self.vocabulary)))
        return logits.transpose(1, 2).flatten(0, 1).log_softmax(2), widths // 2

    def loss(self, batch: Sequence[Staff], rng: random.Random) -> Tensor:
        labels = [self.vocabulary.encode(pieces_of(staff.symbols)) for staff in batch]
        logs, frames = self(batch, rng)
        lengths = torch.tensor([len(label) for label in labels])
        return F.ctc_loss(logs, padded(labels, self.device), frames, lengths, blank=PAD, zero_infinity=True)

    def predict(self) -> None:
        if not self.job.is_answered():
            write_predictions(self.job.predictions, replies(self._transcribe, self.staves, self.job.questions()))

    def _transcribe(self, staff: Staff) -> tuple[list[str], Matcher]:
        symbols = self.vocabulary.decode(self([staff])[0][:, 0].argmax(1).unique_consecutive().tolist()).split()
        return symbols, exact_matcher(symbols)
