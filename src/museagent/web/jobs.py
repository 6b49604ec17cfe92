"""Long work, off the threads that answer requests."""

import logging
import threading
import uuid
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from museagent.api.loading import Progress
from museagent.errors import EXPECTED, FileError, one_line

KEPT_JOBS = 500  # finished ones; unfinished ones are never dropped
FAULT = "a fault in museagent stopped this; the terminal that runs the server has the details"


@dataclass
class Job:
    label: str
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    state: Literal["waiting", "running", "done", "failed", "cancelled"] = "waiting"
    done: int = 0
    total: int = 0
    result: Any = None
    error: str | None = None

    @property
    def finished(self) -> bool:
        return self.state not in ("waiting", "running")


class _Cancelled(BaseException):
    """Not an `Exception`, so that code which carries on after a bad file does not swallow it."""


class Jobs:
    """Two queues, so that a question never waits for a book to be read."""

    def __init__(self) -> None:
        self._pools = {"slow": ThreadPoolExecutor(2), "quick": ThreadPoolExecutor(3)}
        self._jobs: dict[str, Job] = {}
        self._tickets: dict[str, Path] = {}
        self._by_key: dict[Hashable, Job] = {}
        self._lock = threading.Lock()

    def start(
        self,
        label: str,
        work: Callable[[Progress], Any],
        *,
        slow: bool = True,
        key: Hashable = None,
        ticket: Path | None = None,
    ) -> Job:
        """An unfinished job with the same `key` stands for this one.

        The file `ticket` is deleted when the job ends. So one that is left marks work which a restart cut short.
        """
        with self._lock:
            self._by_key = {its: job for its, job in self._by_key.items() if not job.finished}
            if key is not None and key in self._by_key:
                return self._by_key[key]
            for old in [old for old in self._jobs.values() if old.finished][:-KEPT_JOBS]:
                del self._jobs[old.id]
            job = Job(label)
            self._jobs[job.id] = self._by_key[key] = job
            if ticket:
                self._tickets[job.id] = ticket
        self._pools["slow" if slow else "quick"].submit(self._run, job, work)
        return job

    def get(self, job_id: str) -> Job | None:
        return self._jobs.get(job_id)

    def unfinished(self) -> list[Job]:
        with self._lock:
            return [job for job in self._jobs.values() if not job.finished]

    def cancel(self, job: Job) -> None:
        """Running work stops when it next reports progress."""
        self._advance(job, "cancelled")

    def close(self) -> None:
        """Stops all work. What does not get done keeps its ticket."""
        for job in self.unfinished():
            job.state = "cancelled"
        for pool in self._pools.values():
            pool.shutdown(cancel_futures=True)

    def _advance(self, job: Job, state: Any) -> None:
        with self._lock:
            if state != "running" and (ticket := self._tickets.pop(job.id, None)):
                ticket.unlink(missing_ok=True)
            job.state = job.state if job.finished else state

    def _run(self, job: Job, work: Callable[[Progress], Any]) -> None:
        def progress(done: int, total: int) -> None:
            if job.finished:
                raise _Cancelled
            job.done, job.total = done, total

        self._advance(job, "running")
        try:
            progress(0, 0)
            job.result = work(progress)
        except _Cancelled:
            return
        except EXPECTED as error:
            job.error = message_of(error)
        except Exception:
            logging.getLogger(__name__).exception("a job failed")
            job.error = FAULT
        self._advance(job, "failed" if job.error else "done")


def message_of(error: Exception) -> str:
    """A file is named as the user knows it, without the folder that the server put it in."""
    return f"{Path(error.path).name}: {error.cause}" if isinstance(error, FileError) else one_line(error)
