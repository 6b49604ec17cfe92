"""The errors that users see."""

from os import PathLike


class MuseAgentError(Exception):
    """A failure that the user can act on. The message is one line."""


class FileError(MuseAgentError):
    """A file that cannot be read or written, and why."""

    def __init__(self, path: str | PathLike[str], cause: str) -> None:
        super().__init__(path, cause)
        self.path = path
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.path}: {self.cause}"


class MissingExtraError(MuseAgentError):
    """A feature whose optional packages are not installed."""

    def __init__(self, feature: str, extra: str) -> None:
        super().__init__(feature, extra)

    def __str__(self) -> str:
        feature, extra = self.args
        return f'{feature} needs the "{extra}" extra: in the museagent folder, run: uv sync --inexact --extra {extra}'
