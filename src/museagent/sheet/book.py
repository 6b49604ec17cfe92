"""Reads files page by page, and makes scores of them."""

from collections.abc import Callable, Collection, Sequence
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

import numpy as np

from museagent.errors import FileError
from museagent.score import Score
from museagent.sheet.combine import combine
from museagent.sheet.page import read_page
from museagent.sheet.pieces import split_pieces
from museagent.sheet.prepare import UnreadablePageError
from museagent.sheet.sources import open_pages
from museagent.sheet.written import WrittenSystem


def read_book(
    paths: Sequence[Path],
    pages: Collection[int] | None,
    progress: Callable[[int, int], None] | None,
    *,
    split: bool,
    preview: Callable[[Score], None] | None = None,
) -> list[Score]:
    wanted = _wanted(paths, pages)
    systems: list[WrittenSystem] = []
    failures: list[tuple[Path, int, str]] = []
    for done, (file, page) in enumerate(wanted, 1):
        try:
            with open_pages(paths[file]) as source:
                grey = np.asarray(source.render(page))
            systems += read_page(grey, page=page, file=file)
        except UnreadablePageError as error:
            failures.append((paths[file], page, str(error)))
        except FileError as error:
            failures.append((paths[file], page, error.cause))
        if preview and systems and (done <= 8 or done.bit_count() == 1) and done < len(wanted):
            preview(combine(deepcopy(systems)))
        if progress:
            progress(done, len(wanted))
    if not systems:
        path, _, cause = failures[0]
        raise FileError(path, f"no music could be read: {cause}")
    scores = [combine(piece) for piece in (split_pieces(systems) if split else [systems])]
    skipped = tuple(
        f"page {page}{f' of {path.name}' * (len(paths) > 1)} was skipped: {cause}" for path, page, cause in failures
    )
    return [replace(scores[0], warnings=skipped + scores[0].warnings), *scores[1:]]


def _wanted(paths: Sequence[Path], pages: Collection[int] | None) -> list[tuple[int, int]]:
    """Each page to read, as its file's position and its number there."""
    every = []
    for file, path in enumerate(paths):
        with open_pages(path) as source:
            every += [(file, page) for page in range(1, source.page_count + 1)]
    if missing := [page for page in pages or () if not 1 <= page <= len(every)]:
        raise FileError(paths[-1], f"there is no page {min(missing)}: the last is {len(every)}")
    if not every:
        raise FileError(paths[0], "it has no pages")
    return [every[page - 1] for page in sorted(set(pages))] if pages else every
