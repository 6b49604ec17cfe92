"""Retrieval by transcription: a CRNN trained with CTC writes a staff's symbols, and queries are matched exactly."""

import random
import re
from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from lab.reference.batches import PAD, Vocabulary, ink, padded, picture
from lab.reference.jobs import Job
from lab.reference.layers import staff_convolutions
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
        self.convolutions = staff_convolutions(config.channels, narrowings=1)
        size, between = config.channels[-1] * (config.height_px >> len(config.channels)), config.layers > 1
        self.lstm = nn.LSTM(size, config.hidden, config.layers, dropout=config.dropout * between, bidirectional=True)
        self.head = nn.Sequential(nn.Dropout(config.dropout), nn.Linear(2 * config.hidden, len(self.vocabulary)))

    def forward(self, staves: Sequence[Staff], rng: random.Random | None = None) -> tuple[Tensor, Tensor]:
        """Log probabilities as (column, staff, token), and each staff's columns."""
        pictures = [picture(self.job.test_set / staff.file) for staff in staves]
        inked, widths = ink(pictures, self.config.height_px, self.device, rng)
        columns = self.convolutions(inked).permute(3, 0, 2, 1).flatten(2)
        return self.head(self.lstm(columns)[0]).log_softmax(2), widths // 2

    def loss(self, batch: Sequence[Staff], rng: random.Random) -> Tensor:
        labels = [self.vocabulary.encode(pieces_of(staff.symbols)) for staff in batch]
        logs, columns = self(batch, rng)
        lengths = torch.tensor([len(label) for label in labels])
        return F.ctc_loss(logs, padded(labels, self.device), columns, lengths, blank=PAD, zero_infinity=True)

    def predict(self) -> None:
        if not self.job.is_answered():
            write_predictions(self.job.predictions, replies(self._transcribe, self.staves, self.job.questions()))

    def _transcribe(self, staff: Staff) -> tuple[list[str], Matcher]:
        symbols = self.vocabulary.decode(self([staff])[0][:, 0].argmax(1).unique_consecutive().tolist()).split()
        return symbols, exact_matcher(symbols)
