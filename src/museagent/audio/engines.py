"""The engines by name: which can run here, and which version of each."""

from __future__ import annotations

import os
import zlib
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from museagent.errors import MissingExtraError, MuseAgentError

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

ENGINES = ("builtin", "transkun")


def default_engine() -> str:
    """Transkun where its extra is installed."""
    return "transkun" if _has_transkun() else "builtin"


def chosen_engine(engine: str | None) -> str:
    name = default_engine() if engine is None else engine.lower()
    if name not in ENGINES:
        raise MuseAgentError(f"there is no engine {engine!r}; choose {' or '.join(ENGINES)}")
    if name == "transkun" and not _has_transkun():
        raise MissingExtraError("The Transkun engine", "transkun")
    return name


def engine_version(engine: str | None = None) -> str:
    """A string that changes whenever the engine's results may."""
    name = chosen_engine(engine)
    if name == "transkun":
        from importlib.metadata import version

        name += f"-{version('transkun')}"
    return f"{name}-{_checksum():08x}"


def open_network(path: Path) -> InferenceSession:
    """Runs on all cores, or on as many as `OMP_NUM_THREADS` allows."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    threads = os.environ.get("OMP_NUM_THREADS", "")
    options.intra_op_num_threads = int(threads) if threads.isdecimal() else 0
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.enable_mem_pattern = False  # its plan takes a second block of memory, which is slow to touch
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])


def _has_transkun() -> bool:
    return all(find_spec(name) for name in ("transkun", "torch", "onnx"))


@cache
def _checksum() -> int:
    files = sorted(file for file in Path(__file__).parent.rglob("*") if file.suffix in (".py", ".onnx"))
    return zlib.crc32(b"".join(file.read_bytes() for file in files))
