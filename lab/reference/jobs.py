"""The training runs that make up each model, and the set that scores each."""

from collections import Counter
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from lab.reference.configs import Config
from lab.reference.data import Data
from museagent.bench.retrieval import read_staves
from museagent.bench.retrieval_scoring import EVERY_EDITION
from museagent.bench.runner.dataset import Question, read_questions
from museagent.bench.runner.predictions import read_predictions

NOTATIONS = ("kern", "json")
SETS = {
    "bar-reader": "abc",
    "transcriber": "audio",
    "hmm": "following",
    "crnn": "retrieval",
    "classifier": "retrieval",
    "vlm-musixqa": "musixqa",
    "vlm-retrieval": "retrieval",
}

questions_in = cache(read_questions)


@dataclass(frozen=True)
class Job:
    model: str
    variant: str  # the notation or the edition that it learns, if there is a choice
    share: float  # of the model's budget
    config: Config
    data: Data
    runs: Path

    @property
    def name(self) -> str:
        return f"{self.model}@{self.variant}" if self.variant else self.model

    @property
    def folder(self) -> Path:
        return self.runs / self.name

    @property
    def predictions(self) -> Path:
        return self.folder / f"{self.name}.jsonl"

    @property
    def test_set(self) -> Path:
        return self.data.test_set(SETS[self.model])

    def questions(self) -> list[Question]:
        questions, sizes = questions_in(self.test_set), self.data.sizes
        if SETS[self.model] == "retrieval":
            return questions[
                : (sizes.vlm_queries if self.model == "vlm-retrieval" else sizes.retrieval_queries) or None
            ]
        return [question for question in questions if self.takes(question)]

    def is_answered(self) -> bool:
        return self.predictions.exists() and self.questions()[-1].id in read_predictions(self.predictions)

    def takes(self, question: Question) -> bool:
        """Notes are asked for in the job's own notation only, and a description is not asked for."""
        return question.kind != "essay" and (question.kind != "notes" or question.task == f"notes_{self.variant}")

    def learns(self, edition: str) -> bool:
        return self.variant in (edition, EVERY_EDITION)


def jobs_of(model: str, config: Config, data: Data, runs: Path) -> list[Job]:
    """The vision-language model's budget is halved between its two tasks."""
    shares = {"": 1.0}
    if model == "vlm-musixqa":
        shares = dict.fromkeys(NOTATIONS, 1 / len(NOTATIONS))
    elif SETS[model] == "retrieval":
        staves = Counter(staff.edition for staff in read_staves(data.test_set("retrieval")) if not staff.test)
        editions = [edition for edition, _ in staves.most_common(data.sizes.editions)]
        shares = {EVERY_EDITION: data.sizes.multi_domain_share if editions else 1.0}
        shares |= {edition: (1 - data.sizes.multi_domain_share) / len(editions) for edition in editions}
    part = 0.5 if model.startswith("vlm") else 1.0
    return [Job(model, variant, part * share, config, data, runs) for variant, share in shares.items()]
