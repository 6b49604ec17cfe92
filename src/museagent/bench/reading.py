"""Reads every piece in a folder of scans, and scores it against the truth file beside it."""

import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Literal

import numpy as np

from museagent.bench.omr_ned import edit_counts
from museagent.bench.reading_metrics import compare, percentages
from museagent.bench.reading_pages import photograph, render
from museagent.errors import FileError
from museagent.formats import read_score
from museagent.sheet import PAGE_SUFFIXES, read_pages
from museagent.sheet.detect import detect
from museagent.sheet.prepare import UnreadablePageError, prepare
from museagent.sheet.sources import open_pages

PRINTED = "printed set"  # the pieces that come as a PDF
ALL = "total"

Pages = Literal["scans", "photos", "rendered"]


@dataclass(frozen=True, slots=True)
class Piece:
    edition: str
    pages: tuple[Path, ...]
    truth: Path


def find_pieces(folder: Path) -> list[Piece]:
    """Each folder, at any depth, that holds a `truth.*` and pages. Its parent names the edition."""
    pieces = []
    for truth in sorted(folder.resolve().rglob("truth.*")):
        pages = [file for file in truth.parent.iterdir() if file.suffix.lower() in PAGE_SUFFIXES]
        if pages:
            pieces.append(Piece(truth.parent.parent.name, tuple(sorted(pages, key=lambda p: (len(p.name), p))), truth))
    if not pieces:
        raise FileError(folder, "no folder in it holds both pages and a truth file (truth.musicxml, truth.krn)")
    return pieces


def evaluate(
    pieces: list[Piece],
    progress: Callable[[int, int], None],
    *,
    pages: Pages = "scans",
    omr_ned: bool = False,
    forward: bool = False,
) -> dict[str, dict[str, float | None]]:
    """The figures of each edition, of the printed set and of all. No stored reading is used."""
    editions: dict[str, Counter[str]] = {}
    totals: dict[str, Counter[str]] = {}
    for done, piece in enumerate(pieces, 1):
        with TemporaryDirectory() as folder:
            remade = _remade(piece, pages, Path(folder))
            counts = _measure(remade, omr_ned=omr_ned)
            counts["forward_ms"] = round(1000 * _forward_seconds(remade.pages)) if forward else 0
        editions.setdefault(piece.edition, Counter()).update(counts)
        for name in (PRINTED, ALL) if piece.pages[0].suffix.lower() == ".pdf" else (ALL,):
            totals.setdefault(name, Counter()).update(counts)
        progress(done, len(pieces))
    return {
        name: {
            "pages": counts["pages"],
            "cpu_s_per_page": round(counts["cpu_ms"] / max(counts["pages"], 1) / 1000, 2),
            "forward_passes": round(counts["cpu_ms"] / counts["forward_ms"], 1) if counts["forward_ms"] else None,
            **percentages(counts),
        }
        for name, counts in (editions | dict(sorted(totals.items()))).items()
    }


def _remade(piece: Piece, pages: Pages, folder: Path) -> Piece:
    rng = Random(piece.truth.parent.name)
    if pages == "photos":
        return replace(piece, pages=photograph(piece.pages, folder, rng))
    if pages == "rendered":
        rendered, truth = render(piece.truth, folder, rng)
        return replace(piece, pages=(rendered,), truth=truth)
    return piece


def _measure(piece: Piece, *, omr_ned: bool) -> Counter[str]:
    started, pages = time.process_time(), 0
    try:
        for path in piece.pages:
            with open_pages(path) as source:
                pages += source.page_count
        reading = read_pages(piece.pages)
    except FileError:
        reading = None  # counts as all wrong
    counts = Counter(pages=pages, cpu_ms=round(1000 * (time.process_time() - started)))
    truth = read_score(piece.truth)
    counts.update(compare(truth, reading))
    if omr_ned:
        counts.update(edit_counts(truth, reading))
    return counts


def _forward_seconds(paths: tuple[Path, ...]) -> float:
    """The CPU time of one pass of the page network over each page: a yardstick that holds on any machine."""
    seconds = 0.0
    for path in paths:
        with suppress(FileError, UnreadablePageError), open_pages(path) as source:
            for page in range(1, source.page_count + 1):
                ink = prepare(np.asarray(source.render(page))).ink
                started = time.process_time()
                detect(ink)
                seconds += time.process_time() - started
    return seconds
