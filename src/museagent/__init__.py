"""Reads sheet music, hears piano playing, and answers with the bars that prove the answer.

The names here, and the types in `museagent.score`, are the public interface. Every other module is private.
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from museagent.errors import FileError, MuseAgentError

if TYPE_CHECKING:
    from museagent.agent.conversation import ask
    from museagent.api.analyze import analyze
    from museagent.api.grade import grade
    from museagent.api.identify import identify
    from museagent.api.library import add_to_library, list_pieces, remove_from_library
    from museagent.api.read import read
    from museagent.api.search import search
    from museagent.api.transcribe import transcribe

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # ONNX Runtime otherwise reports its use to its makers

_HOMES = {
    "add_to_library": "api.library",
    "analyze": "api.analyze",
    "ask": "agent.conversation",
    "grade": "api.grade",
    "identify": "api.identify",
    "list_pieces": "api.library",
    "read": "api.read",
    "remove_from_library": "api.library",
    "search": "api.search",
    "transcribe": "api.transcribe",
}

__all__ = [
    "FileError",
    "MuseAgentError",
    "add_to_library",
    "analyze",
    "ask",
    "grade",
    "identify",
    "list_pieces",
    "read",
    "remove_from_library",
    "search",
    "transcribe",
]


def __getattr__(name: str) -> Any:
    """Import a verb when it is first used, so that each command pays only for its own."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
