"""Pages to scores. The heavy imports wait until a page is read."""

import zlib
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from museagent.score import Score

if TYPE_CHECKING:
    from PIL.Image import Image

PAGE_SUFFIXES = frozenset(
    (".pdf", ".png", ".jpg", ".jpeg", ".tif", ".tiff", ".webp", ".heic", ".heif", ".avif", ".bmp", ".gif", ".jp2")
)

Progress = Callable[[int, int], None]


@cache
def reader_version() -> str:
    """Changes whenever the reader's code or weights do."""
    checksum = 0
    for file in sorted(Path(__file__).parent.rglob("*")):
        if file.suffix in (".py", ".onnx", ".txt"):
            checksum = zlib.crc32(file.read_bytes(), checksum)
    return f"{checksum:08x}"


def read_pages(
    paths: Sequence[Path],
    *,
    pages: Collection[int] | None = None,
    progress: Progress | None = None,
    preview: Callable[[Score], None] | None = None,
) -> Score:
    """All the music on the pages as one score. `pages` counts on through the files.

    `preview` gets the score so far after each of the first 8 pages, then 16, 32...: each costs more than the last.
    """
    from museagent.sheet.book import read_book

    return read_book(paths, pages, progress, split=False, preview=preview)[0]


def read_pieces(
    paths: Sequence[Path], *, pages: Collection[int] | None = None, progress: Progress | None = None
) -> list[Score]:
    """A score for each piece or movement."""
    from museagent.sheet.book import read_book

    return read_book(paths, pages, progress, split=True)


def page_image(path: Path, page: int) -> "Image":
    """The page as the file shows it, in grey. The boxes of a `Place` are fractions of this picture."""
    from museagent.sheet.sources import open_pages

    with open_pages(path) as source:
        return source.render(page)


def draw_overlay(score: Score, paths: Sequence[Path]) -> Iterator["Image"]:
    """Each page that has music, with what was read drawn over it."""
    from museagent.sheet.overlay import draw_page

    for file, page in dict.fromkeys((bar.place.file, bar.place.page) for bar in score.bars if bar.place):
        bars = [bar for bar in score.bars if bar.place and (bar.place.file, bar.place.page) == (file, page)]
        yield draw_page(page_image(paths[file], page), bars)
