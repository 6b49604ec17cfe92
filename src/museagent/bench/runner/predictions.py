"""A system's replies, one JSON object a line, and a run that can be stopped and taken up again."""

import json
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from museagent.bench.runner.dataset import Question, read_rows, write_file
from museagent.errors import MuseAgentError

MAX_FAILURES_IN_A_ROW = 5  # on different files, or of a model: then the system itself is taken to be down


@dataclass(frozen=True, slots=True)
class Prediction:
    id: str
    reply: str = ""
    choice: str | None = None  # a letter; without it, the choice is looked for in the reply
    seconds: float | None = None
    cpu_seconds: float | None = None  # of this process, so not those of a server
    error: str | None = None  # counts as wrong, and is tried again when the run resumes


System = Callable[[Question], Prediction]


def read_predictions(path: Path) -> dict[str, Prediction]:
    """By id. Of two lines with one id, the later counts."""
    return {prediction.id: prediction for prediction in read_rows(path, Prediction)}


def write_predictions(path: Path, predictions: Iterable[Prediction]) -> None:
    write_file(path, b"".join(map(_line, predictions)))


def run(
    system: System, questions: Sequence[Question], path: Path, *, progress: Callable[[int, int], None] | None = None
) -> dict[str, Prediction]:
    """Ask whatever `path` has no reply to yet, appending each reply as it comes."""
    lines = path.read_bytes().splitlines(keepends=True) if path.exists() else []
    write_file(path, b"".join(line for line in lines if line.rstrip().endswith(b"}")).rstrip() + b"\n" * bool(lines))
    predictions = read_predictions(path)
    failed: set[object] = set()
    with path.open("ab", buffering=0) as file:
        for done, question in enumerate(questions, 1):
            if question.id not in predictions or predictions[question.id].error:
                prediction = predictions[question.id] = _timed(system, question)
                file.write(_line(prediction))
                failed = failed | {question.files or question.id} if prediction.error else set()
                if len(failed) >= MAX_FAILURES_IN_A_ROW:
                    raise MuseAgentError(f"stopped after {len(failed)} failures in a row; the last: {prediction.error}")
            if progress:
                progress(done, len(questions))
    return predictions


def _timed(system: System, question: Question) -> Prediction:
    started, started_cpu = time.perf_counter(), time.process_time()
    try:
        prediction = system(question)
    except MuseAgentError as error:
        prediction = Prediction(question.id, error=str(error))
    except Exception as error:  # a fault in the system under test is one wrong answer, and is kept with its cause
        prediction = Prediction(question.id, error=f"crashed: {error!r}")
    seconds, cpu_seconds = time.perf_counter() - started, time.process_time() - started_cpu
    return replace(prediction, seconds=round(seconds, 4), cpu_seconds=round(cpu_seconds, 4))


def _line(prediction: Prediction) -> bytes:
    return (json.dumps({k: v for k, v in asdict(prediction).items() if v is not None}) + "\n").encode()
