"""Running one function over many jobs on a Ray cluster.

A cluster is only ever joined, never started: the head of a new one asks cloud providers' metadata addresses where it
is, even with usage statistics off.
"""

import logging
import re
import socket
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from itertools import islice
from typing import Any

from museagent.errors import MuseAgentError, needing
from museagent.library.workers import CrashError, Job, Result

RETRIES = 3  # of a job whose worker or machine died
ANSWER_S = 5.0  # Ray itself would keep trying a wrong address for minutes

_ADDRESS = re.compile(r"(?:ray://)?(?:\[([0-9a-fA-F:.]+)\]|([\w.-]+)):(\d{1,5})", re.ASCII)


def run_on_cluster(
    work: Callable[[Any], Result], jobs: Iterable[Job], *, address: str, pack: Callable[[Job], Any]
) -> Iterator[tuple[Job, Result | CrashError]]:
    """Like `workers.run_here`. `pack` makes a job into something that needs nothing from this machine."""
    with redirect_stdout(sys.stderr), _connected(address) as ray:  # Ray prints its news of dead workers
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


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    if address != "auto":
        _knock(address)
    with needing("--cluster", "cluster"):
        import ray
    if ray.is_initialized():
        yield ray
        return
    try:
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except (ConnectionError, ValueError, RuntimeError) as error:
        cause = str(error).partition("\n")[0]
        raise MuseAgentError(f"cannot join a Ray cluster at {address}: {cause}") from error
    try:
        yield ray
    finally:
        ray.shutdown()


def _knock(address: str) -> None:
    if not (found := _ADDRESS.fullmatch(address)) or int(found[3]) > 65_535:
        raise MuseAgentError(
            f"--cluster: {address!r} is not the address of a running Ray cluster, such as 10.0.0.1:6379 or auto"
        )
    try:
        socket.create_connection((found[1] or found[2], int(found[3])), ANSWER_S).close()
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or str(error)
        raise MuseAgentError(f"no Ray cluster answers at {address}: {cause.lower()}") from error
