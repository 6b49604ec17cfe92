"""Running one function over many jobs, here or on a Ray cluster, so that a job that crashes fails alone."""

import logging
import multiprocessing
import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from itertools import chain, islice
from multiprocessing.connection import wait as wait_for
from typing import Any, TypeVar

from museagent.errors import MissingExtraError, MuseAgentError

Job = TypeVar("Job")
Result = TypeVar("Result")

RETRIES = 3  # of a job whose worker or machine died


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


def run_on_cluster(
    work: Callable[[Any], Result], jobs: Iterable[Job], *, address: str, pack: Callable[[Job], Any]
) -> Iterator[tuple[Job, Result | CrashError]]:
    """Like `run_here`. `pack` makes a job into something that needs nothing from this machine."""
    with _connected(address) as ray:
        task, jobs = ray.remote(max_retries=RETRIES)(work), iter(jobs)
        running: dict[Any, Job] = {}
        while True:
            room = 2 * max(int(ray.cluster_resources().get("CPU", 1)), 1) - len(running)
            running |= {task.remote(pack(job)): job for job in islice(jobs, max(room, 0))}
            if not running:
                return
            (done,), _ = ray.wait(list(running))
            try:
                result = ray.get(done)
            except ray.exceptions.RayTaskError as error:
                raise MuseAgentError(f"a worker at {address} failed: {error.cause!r}") from error
            except ray.exceptions.RayError:
                result = CrashError()
            yield running.pop(done), result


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


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    try:
        import ray
    except ImportError:
        raise MissingExtraError("--cluster", "cluster") from None
    if ray.is_initialized():
        yield ray
        return
    try:
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except (ConnectionError, ValueError, RuntimeError) as error:
        raise MuseAgentError(f"no Ray cluster answers at {address}: {str(error).splitlines()[0]}") from error
    try:
        yield ray
    finally:
        ray.shutdown()
