"""Finding the files under a folder, and telling whether they have changed."""

import hashlib
import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Literal

from museagent.errors import cause_of
from museagent.library.records import Failure

Grouping = Literal["auto", "folder", "each"]  # which pictures of a folder are the pages of one item

_PAGE_NAME = re.compile(r"(?i)(?:^|[\W_\d])(?:pages?|pg|p|seite|s|scan|folio|fol|f)[\W_]*$|^[\W_]*$")


@dataclass(frozen=True, slots=True)
class Source:
    """A file, or a folder with the names of its page images."""

    path: Path
    kind: str
    names: tuple[str, ...] = ()

    @property
    def files(self) -> tuple[Path, ...]:
        return tuple(self.path / name for name in self.names) or (self.path,)

    def stamp(self) -> str:
        """Changes when a file is written to. Raises `OSError`."""
        facts = [(status.st_size, status.st_mtime_ns) for status in map(os.stat, self.files)]
        return hashlib.sha256(ascii((self.names, facts)).encode()).hexdigest()[:24]


def natural_key(name: str) -> list[tuple[int, str]]:
    """Sorts page2 before page10."""
    return [(int(digits or -1), text) for digits, text in re.findall(r"(\d{1,18})|(\D+)", name.casefold())]


def walk(
    root: Path, kind_of: Callable[[Path], str | None], grouping: Grouping, failures: list[Failure]
) -> Iterator[Source]:
    """Everything with a name that `kind_of` knows. Hidden files are passed over, and no folder is entered twice."""

    def fail(error: OSError) -> None:
        failures.append(Failure(Path(error.filename), cause_of(error)))

    entered = set()
    for name, folders, names in os.walk(root, onerror=fail, followlinks=True):
        folder = Path(name).resolve()
        folders[:] = [] if folder in entered else sorted(filter(_is_visible, folders), key=natural_key)
        if folder in entered:
            continue
        entered.add(folder)
        kinds = {
            name: kind for name in sorted(names, key=natural_key) if _is_visible(name) and (kind := kind_of(Path(name)))
        }
        pictures = [name for name, kind in kinds.items() if kind == "pages" and not name.lower().endswith(".pdf")]
        pages = pictures if len(pictures) > 1 and _are_pages(pictures, grouping) else []
        if pages:
            yield Source(folder, "pages", tuple(pages))
        yield from (Source(folder / name, kinds[name]) for name in sorted(kinds.keys() - pages, key=natural_key))


def _is_visible(name: str) -> bool:
    return not name.startswith((".", "~$", "__MACOSX"))


def _are_pages(names: Sequence[str], grouping: Grouping) -> bool:
    """Unasked, pictures are pages if they are numbered as such: page1.png, 002.tif, book-p3.jpg."""
    if grouping != "auto":
        return grouping == "folder"
    stems = [stem for stem, _ in groupby(re.sub(r"\d+[rv]?$", "\0", Path(name).stem) for name in names)]
    return len(stems) == 1 and stems[0].endswith("\0") and bool(_PAGE_NAME.search(stems[0][:-1]))
