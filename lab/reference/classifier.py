"""Retrieval without transcription: a Transformer decoder reads the query, attends to the staff, and says yes or no."""

import random
import re
from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from lab.reference.batches import PAD, Vocabulary, ink, padded, picture
from lab.reference.jobs import Job, questions_in
from lab.reference.layers import placed, sinusoids, staff_convolutions
from lab.reference.loop import Model
from museagent.bench.musebench.facts import grouped
from museagent.bench.retrieval import TRAINING, query_of
from museagent.bench.runner.dataset import Question
from museagent.bench.runner.predictions import Prediction, write_predictions

_NARROWINGS = 3


class Classifier(Model):
    """An example is one staff's questions, which share the work of seeing it."""

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        config, size = job.config, job.config.channels[-1]
        questions = [each for each in questions_in(job.test_set / TRAINING) if job.learns(each.category)]
        self.examples = grouped(questions, lambda question: question.files)
        self.vocabulary = Vocabulary(job.folder, map(_tokens, questions))
        yes = sum(question.answer == "yes" for question in questions) / len(questions)
        self.register_buffer("balance", torch.tensor([yes, 1 - yes]))  # else it learns to say no, for an F1 of 0
        self.convolutions = staff_convolutions(config.channels, narrowings=_NARROWINGS, strided=config.strided)
        self.embedding = nn.Embedding(len(self.vocabulary), size)
        self.layers = nn.ModuleList(
            nn.TransformerDecoderLayer(size, 4, 4 * size, dropout=0.0, batch_first=True, norm_first=True)
            for _ in range(config.layers)
        )
        self.norm, self.head = nn.LayerNorm(size), nn.Linear(size, 2)

    def forward(self, staves: Sequence[Sequence[Question]], rng: random.Random | None = None) -> Tensor:
        """The logits of no and yes for every question, in order."""
        pictures = [picture(self.job.test_set / asked[0].files[0]) for asked in staves]
        inked, widths = ink(pictures, self.config.height_px, self.device, rng)
        places, padding = placed(self.convolutions(inked), widths >> _NARROWINGS)
        owners = [index for index, asked in enumerate(staves) for _ in asked]
        tokens = padded([self.vocabulary.encode(_tokens(each)) for asked in staves for each in asked], self.device)
        hidden, blank = self.embedding(tokens) + sinusoids(tokens.shape[1], places.shape[2], self.device), tokens == PAD
        for layer in self.layers:
            hidden = layer(hidden, places[owners], tgt_key_padding_mask=blank, memory_key_padding_mask=padding[owners])
        return self.head(self.norm(hidden.masked_fill(blank[..., None], 0).sum(1) / (~blank).sum(1, keepdim=True)))

    def loss(self, batch: Sequence[Sequence[Question]], rng: random.Random) -> Tensor:
        staves = [rng.sample(asked, min(len(asked), self.config.queries)) for asked in batch]
        wanted = torch.tensor([int(each.answer == "yes") for asked in staves for each in asked], device=self.device)
        return F.cross_entropy(self(staves, rng), wanted, self.balance)

    def predict(self) -> None:
        if not self.job.is_answered():
            said = (
                Prediction(question.id, "yes" if yes else "no")
                for asked in grouped(self.job.questions(), lambda question: question.files)
                for question, yes in zip(asked, self([asked]).argmax(1).tolist(), strict=True)
            )
            write_predictions(self.job.predictions, said)


def _tokens(question: Question) -> list[str]:
    """The type of query, then its words, with a melody's values apart from its pitches."""
    return [question.task, *re.findall(r"[\d%.]+(?=[a-gA-G])|\S+", " ".join(query_of(question)))]
