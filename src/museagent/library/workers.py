"""Running one function over many jobs, on this machine, so that a job that crashes fails alone."""

import multiprocessing
import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from itertools import chain, islice
from multiprocessing.connection import wait as wait_for
from typing import Any, TypeVar

from museagent.errors import MuseAgentError

Job = TypeVar("Job")
Result = TypeVar("Result")


class CrashError(MuseAgentError):
    def __str__(self) -> str:
        return "the process that was reading it died; it may be damaged, or too large for this machine's memory"


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_here(
    work: Callable[[Job], Result], jobs: Iterable[Job], *, processes: int
) -> Iterator[tuple[Job, Result | CrashError]]:
    """Each job with its result, as it is finished. A single job, or a single process, needs no pool."""
    jobs = iter(jobs)
    first = list(islice(jobs, 2))
    jobs = chain(first, jobs)
    if processes == 1 or len(first) < 2:
        yield from ((job, work(job)) for job in jobs)
        return
    while suspects := (yield from _until_crash(work, jobs, processes)):
        for job in suspects:
            if (yield from _until_crash(work, iter([job]), 1)):
                yield job, CrashError()


def _until_crash(work: Callable[[Job], Result], jobs: Iterator[Job], processes: int) -> Any:
    """Yields results, and returns the jobs that were under way when a process died."""
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), initializer=_end_with_parent)
    running: dict[Future[Result], Job] = {}
    submitting: list[Job] = []
    try:
        while True:
            for job in islice(jobs, processes + 1 - len(running)):
                submitting = [job]
                running[pool.submit(work, job)] = job
                submitting = []
            if not running:
                return []
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                result = future.result()
                yield running.pop(future), result
    except BrokenProcessPool:
        return [*running.values(), *submitting]
    finally:
        pool.shutdown(wait=not running, cancel_futures=True)


def _end_with_parent() -> None:
    """A pool's processes would otherwise outlive a parent that is killed."""

    def watch(sentinel: int) -> None:
        wait_for([sentinel])
        os._exit(1)

    if parent := multiprocessing.parent_process():
        threading.Thread(target=watch, args=(parent.sentinel,), daemon=True).start()
