"""The folders that a client may read."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from museagent.api.loading import kind_by_name
from museagent.errors import FileError


class Folders:
    def __init__(self, folders: Sequence[Path]) -> None:
        for folder in folders:
            if not folder.is_dir():
                raise FileError(folder, "no such folder")
        self.roots = tuple(folder.resolve() for folder in folders)

    def allows(self, path: Path) -> bool:
        """Links are followed first, so none leads out."""
        try:
            return any(path.resolve().is_relative_to(root) for root in self.roots)
        except (OSError, ValueError, RuntimeError):
            return False

    def find(self, name: str) -> Path:
        """A file by its full path, or by its path within one of the folders."""
        allowed = [root / name for root in self.roots if self.allows(root / name)]
        if not allowed:
            raise FileError(name, "not inside the folders that this server was started with")
        return next((path for path in allowed if path.exists()), allowed[0]).resolve()

    def music_files(self) -> Iterator[Path]:
        for root in self.roots:
            yield from (path for path in root.rglob("*") if kind_by_name(path) and path.is_file() and self.allows(path))
