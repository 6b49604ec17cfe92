"""Libraries for benchmarks, kept apart from the user's own."""

import os
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from museagent.api.loading import kind_by_name
from museagent.errors import FileError, MuseAgentError
from museagent.store.database import home

Figures = dict[str, dict[str, float]]


@contextmanager
def scratch_home(folder: Path | None) -> Iterator[Path]:
    """Point `MUSEAGENT_HOME` at `folder`, where a second run finds what the first read, or at a temporary one."""
    if folder and folder.resolve() == home().resolve():
        raise MuseAgentError("a benchmark fills a library of its own; give another folder")
    before = os.environ.get("MUSEAGENT_HOME")
    with tempfile.TemporaryDirectory() as temporary:
        os.environ["MUSEAGENT_HOME"] = str(folder or temporary)
        try:
            yield home()
        finally:
            os.environ.pop("MUSEAGENT_HOME")
            os.environ.update({"MUSEAGENT_HOME": before} if before else {})


def data_folder(data: Path, name: str) -> Path:
    if not (data / name).is_dir():
        raise FileError(data / name, "no such folder; name the evaluation data with --data")
    return data / name


def corpus_files(data: Path) -> list[Path]:
    """The corpus's MusicXML. Its archives are unpacked into the home."""
    corpus, unpacked = data_folder(data, "corpus"), home() / "corpus"
    for name in ("lieder", "quartets"):
        if not (unpacked / name).is_dir():
            with tarfile.open(corpus / f"{name}.tar.xz") as archive:
                archive.extractall(unpacked, filter="data")
    return [*score_files(corpus), *score_files(unpacked)]


def score_files(folder: Path) -> list[Path]:
    return [file for file in sorted(folder.rglob("*")) if kind_by_name(file) == "score"]


def percent(count: float, total: float) -> float:
    return round(100 * count / max(total, 1), 1)
