"""F1 of retrieval and symbol error rate, by edition and under the three protocols.

A file of predictions is named `SYSTEM@EDITION` for what the system learned from, or `SYSTEM@all`. A system without
that ending has seen no edition.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from rapidfuzz.distance import Levenshtein

from museagent.bench.performances import Counts
from museagent.bench.retrieval import Staff
from museagent.bench.runner.dataset import Question
from museagent.bench.runner.predictions import Prediction
from museagent.bench.runner.values import is_right
from museagent.bench.search_queries import KINDS
from museagent.errors import MuseAgentError

EVERY_EDITION = "all"
PROTOCOLS = IN_DOMAIN, OUT_OF_DOMAIN, MULTI_DOMAIN = "in-domain", "out-of-domain", "multi-domain"


@dataclass(frozen=True, slots=True)
class Row:
    system: str
    protocol: str
    trained_on: str | None  # None where editions are pooled, or for a system that has seen none
    tested_on: str | None  # None where editions are pooled
    queries: int
    unanswered: int
    macro_f1: float  # the mean over types
    micro_f1: float  # over all queries at once
    ser: float | None  # percent; None for a system that transcribes nothing
    f1: dict[str, float]  # by type


@dataclass(slots=True)
class _Tally:
    counts: dict[str, Counts] = field(default_factory=lambda: defaultdict(Counts))
    queries: int = 0
    unanswered: int = 0
    edits: int = 0
    symbols: int = 0


def score(
    questions: Sequence[Question], staves: Sequence[Staff], runs: Mapping[str, Mapping[str, Prediction]]
) -> tuple[list[Row], list[Row]]:
    """A row for each system and protocol, and a row for each pair of editions. No reply counts as a wrong one."""
    learnable = {staff.edition for staff in staves if not staff.test}
    files = {question.files[0] for question in questions}
    asked = [staff for staff in staves if staff.test and staff.file in files]
    tallies: dict[tuple[str, str, str | None, str | None], _Tally] = defaultdict(_Tally)
    for name, predictions in runs.items():
        system, _, trained = name.partition("@")
        if trained not in (*learnable, EVERY_EDITION, ""):
            raise MuseAgentError(f"{name}: after @ comes {EVERY_EDITION} or one of {', '.join(sorted(learnable))}")
        transcribes = any(staff.id in predictions for staff in asked)
        for edition in sorted({question.category for question in questions}):
            shared = trained == EVERY_EDITION and edition in learnable
            protocol = IN_DOMAIN if trained == edition else MULTI_DOMAIN if shared else OUT_OF_DOMAIN
            for tally in (tallies[system, protocol, None, None], tallies[system, protocol, trained or None, edition]):
                _count_answers(tally, [question for question in questions if question.category == edition], predictions)
                _count_edits(tally, [staff for staff in asked if transcribes and staff.edition == edition], predictions)
    rows = [_row(*key, tally) for key, tally in tallies.items()]
    pooled = sorted((row for row in rows if not row.tested_on), key=lambda r: (r.system, PROTOCOLS.index(r.protocol)))
    return pooled, [row for row in rows if row.tested_on]


def always_yes(questions: Sequence[Question]) -> dict[str, Prediction]:
    """The F1 to beat: no system that ignores its input does better."""
    return {question.id: Prediction(question.id, "yes") for question in questions}


def _count_answers(tally: _Tally, questions: Sequence[Question], predictions: Mapping[str, Prediction]) -> None:
    for question in questions:
        prediction, present = predictions.get(question.id), question.answer == "yes"
        said_yes = present == bool(prediction and is_right(question, prediction.reply))
        tally.counts[question.task].add(said_yes and present, said_yes, present)
        tally.queries += 1
        tally.unanswered += not prediction or bool(prediction.error)


def _count_edits(tally: _Tally, staves: Sequence[Staff], predictions: Mapping[str, Prediction]) -> None:
    for staff in staves:
        truth, written = staff.symbols.split(), predictions[staff.id].reply.split() if staff.id in predictions else []
        tally.edits += Levenshtein.distance(truth, written)
        tally.symbols += len(truth)


def _row(system: str, protocol: str, trained_on: str | None, tested_on: str | None, tally: _Tally) -> Row:
    together = Counts()
    for counts in tally.counts.values():
        together.add(counts.hits, counts.predicted, counts.true)
    f1s = {kind: tally.counts[kind].f1 for kind in KINDS if kind in tally.counts}
    return Row(
        system,
        protocol,
        trained_on,
        tested_on,
        tally.queries,
        tally.unanswered,
        macro_f1=round(fmean(f1s.values()), 1),
        micro_f1=round(together.f1, 1),
        ser=round(100 * tally.edits / tally.symbols, 1) if tally.symbols else None,
        f1={kind: round(f1, 1) for kind, f1 in f1s.items()},
    )
