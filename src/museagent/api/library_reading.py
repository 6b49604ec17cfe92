"""The work of a library's worker: from files to entries, on this machine or on another."""

import os
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from museagent.api.loading import Progress, load_performance, load_pieces
from museagent.errors import FileError, MuseAgentError, StoreError, cause_of
from museagent.library.entries import Entry, entry_of
from museagent.library.walking import Source
from museagent.score import Performance


@dataclass(frozen=True, slots=True)
class Job:
    source: Source
    stamp: str
    digest: str


@dataclass(frozen=True, slots=True)
class Reading:
    entries: tuple[Entry, ...] = ()
    performance: Performance | None = None  # of a recording
    failure: str = ""


@dataclass(frozen=True, slots=True)
class Parcel:
    """A job with the content of its files, for a worker that cannot see them."""

    job: Job
    contents: tuple[bytes, ...]
    failure: str = ""


def read_job(job: Job, progress: Progress | None = None) -> Reading:
    """Raises only `StoreError`, so that one bad file does not stop a run."""
    source = job.source
    try:
        if source.kind == "audio":
            return Reading(performance=load_performance(source.path, progress=progress))
        entries = tuple(entry_of(score) for score in load_pieces(source.files, progress=progress) if score.bars)
        return Reading(entries, failure="" if entries else "there are no bars of music in it")
    except StoreError:
        raise
    except FileError as error:
        return Reading(failure=f"{Path(error.path).name}: {error.cause}" if source.names else error.cause)
    except MuseAgentError as error:
        return Reading(failure=str(error))
    except Exception as error:
        return Reading(failure=f"a fault in museagent stopped the reading ({error!r})")


def pack(job: Job) -> Parcel:
    try:
        return Parcel(job, tuple(file.read_bytes() for file in job.source.files))
    except OSError as error:
        return Parcel(job, (), cause_of(error))


def read_parcel(parcel: Parcel) -> Reading:
    """`read_job` in a scratch folder, which also takes the cache, so that nothing stays on the worker."""
    if parcel.failure:
        return Reading(failure=parcel.failure)
    with tempfile.TemporaryDirectory() as scratch:
        source = replace(parcel.job.source, path=Path(scratch, "files", parcel.job.source.path.name))
        for file, content in zip(source.files, parcel.contents, strict=True):
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)
        os.environ["MUSEAGENT_HOME"] = scratch
        return read_job(replace(parcel.job, source=source))
