"""The pages that questions are asked about: scans that have a truth file, and scores that are engraved here."""

import io
import random
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from pathlib import Path

from museagent.bench.musebench.facts import grouped, interleaved
from museagent.bench.runner.dataset import write_media
from museagent.bench.wordings import Split, load, piece_in_split
from museagent.errors import FileError
from museagent.formats import MIDI_SUFFIXES, SCORE_SUFFIXES, read_score, score_bytes
from museagent.score import Score
from museagent.score.excerpt import excerpt
from museagent.sheet import PAGE_SUFFIXES

SEALED_EDITIONS = ("joplin", "wfbach")  # never in the development split
DPI = 200
ENGRAVED_BARS = 24
ENGRAVED_CHORDS = 450  # about a page


@dataclass(frozen=True, slots=True)
class Piece:
    name: str
    score: Score  # with a title and composer only if they are known to be printed
    files: tuple[str, ...]
    groups: tuple[str, ...]


def pieces_in(source: Path, folder: Path, rng: random.Random, *, count: int, split: Split, photos: bool) -> list[Piece]:
    """Up to `count` pieces, from all editions alike, copied or engraved into `folder`.

    A scan is a folder with a `truth.*` and a PDF or, with `photos`, pictures. Any other score file is engraved.
    """
    scores = [file for file in sorted(source.rglob("*")) if file.suffix.lower() in SCORE_SUFFIXES - MIDI_SUFFIXES]
    found = [
        file
        for file in scores
        if _in_split(_name(file, source), split) and (photos or all(p.suffix.lower() == ".pdf" for p in _pages(file)))
    ]
    if not found:
        raise FileError(source, "has no scores, nor folders with a PDF and a truth file (for pictures, add --photos)")
    rng.shuffle(found)
    headings = load(__package__, "headings.toml") | _own_headings(source)
    pieces = []
    for file in interleaved(grouped(found, lambda file: _name(file, source).split("/")[0]))[:count]:
        name, score = _name(file, source), read_score(file)
        if pages := _pages(file):
            heading = headings.get(name, {})
            score = replace(score, title=heading.get("title", ""), composer=heading.get("composer", ""))
            files = tuple(write_media(folder, "images", page.suffix.lower(), page.read_bytes()) for page in pages)
            sealed = ("image_sealed_scans",) * (name.split("/")[0] in SEALED_EDITIONS)
            pieces.append(Piece(name, score, files, ("image_real_scans", *sealed)))
        else:
            pieces.append(engraved(name, opening(score), folder))
    return pieces


def opening(score: Score, *, bars: int = ENGRAVED_BARS) -> Score:
    """The first bars, up to about a page."""
    chords = accumulate(len(bar.chords) for bar in score.bars[:bars])
    return excerpt(score, range(max(1, sum(total <= ENGRAVED_CHORDS for total in chords))))


def engraved(name: str, score: Score, folder: Path) -> Piece:
    """Pictures of a score, without any chord symbols."""
    import pypdfium2

    bars = (replace(bar, marks=tuple(m for m in bar.marks if m.kind != "chord"), starts=None) for bar in score.bars)
    score = replace(score, bars=tuple(bars), credits=())
    files = []
    with pypdfium2.PdfDocument(score_bytes(score, ".pdf")) as document:
        for page in document:
            page.render(scale=DPI / 72, grayscale=True).to_pil().save(picture := io.BytesIO(), "PNG")
            files.append(write_media(folder, "images", ".png", picture.getvalue()))
    return Piece(name, score, tuple(files), ("image_rendered",))


def countable_bars(score: Score) -> Iterator[tuple[int, int]]:
    """Position and number of each bar, up to the first place where two readers might count differently.

    That is an ending under a bracket, or a short bar that is neither the pickup nor half of a split bar.
    """
    expected = None
    for bars in grouped(enumerate(score.bars), lambda pair: pair[1].number):
        (index, bar), length = bars[0], sum(each.length for _, each in bars)
        pickup = index == 0 and bar.meter is not None and length < bar.meter.length
        whole = bar.meter is not None and length == bar.meter.length
        if any(each.endings for _, each in bars) or not (whole or pickup) or bar.number != (expected or 1 - pickup):
            return
        yield from ((index, each.number) for index, each in bars)
        expected = bar.number + 1


def _name(file: Path, source: Path) -> str:
    """`EDITION/PIECE` for a truth file, wherever the folder lies."""
    if file.stem == "truth":
        return f"{file.resolve().parent.parent.name}/{file.resolve().parent.name}"
    return file.relative_to(source).with_suffix("").as_posix()


def _in_split(name: str, split: Split) -> bool:
    return split != "dev" if name.split("/")[0] in SEALED_EDITIONS else piece_in_split(name, split)


def _pages(truth: Path) -> Sequence[Path]:
    beside = truth.parent.iterdir() if truth.stem == "truth" else ()
    return sorted((p for p in beside if p.suffix.lower() in PAGE_SUFFIXES), key=lambda page: (len(page.name), page))


def _own_headings(source: Path) -> dict[str, dict[str, str]]:
    path = source / "headings.toml"
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig")) if path.exists() else {}
    except ValueError as error:
        raise FileError(path, str(error)) from None
