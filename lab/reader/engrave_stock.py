"""Engrave the corpus with LilyPond and Verovio, as shards of labelled pages for the reader's training.

    python lab/reader/engrave_stock.py list CORPUS/mutopia WORK --minutes 14
    python lab/reader/engrave_stock.py lilypond WORK STOCK
    python lab/reader/engrave_stock.py verovio CORPUS/lieder STOCK --minutes 3

`list` runs LilyPond, and goes on from where it stopped; `lilypond` labels what it has listed so far.
"""

import os
import random
import re
import shutil
import subprocess
import time
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice, takewhile
from pathlib import Path

import typer

from museagent.synth.pages import stock
from museagent.synth.pages.drawing import Drawing
from museagent.synth.pages.engraved import UnlabelledPage
from museagent.synth.pages.engraved_checks import faults
from museagent.synth.pages.lilypond.listing import read_listing
from museagent.synth.pages.lilypond.pages import draw_page as draw_lilypond_page
from museagent.synth.pages.lilypond.running import Job, run_lilypond
from museagent.synth.pages.verovio.pages import draw_page as draw_verovio_page
from museagent.synth.pages.verovio.running import run_verovio

app = typer.Typer(add_completion=False)

HELD_OUT = [
    re.compile(line, re.IGNORECASE)
    for line in Path(__file__).with_name("held_out.txt").read_text(encoding="utf-8").splitlines()
    if line and not line.startswith("#")
]
SECOND_COPY = re.compile(r"-let\.|letter|title-hub|_alt\.|-low\.|-PS-")  # the same music on other paper
VERSION = re.compile(r'\\version\s*"([\d.]+)"')
PIECES_A_RUN = 12
PAGES_A_SHARD = 100


def is_held_out(path: Path) -> bool:
    return any(pattern.search(path.as_posix()) for pattern in HELD_OUT)


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")


def _update_syntax(folder: Path) -> None:
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    for path in files:
        text = _text(path)
        if not VERSION.search(text):  # an included file is as old as its neighbours
            found = (VERSION.search(_text(other)) for other in files if other.parent == path.parent)
            text = next((match[0] + "\n" for match in found if match), "") + text
        path.write_text(text, encoding="utf-8")
    # convert-ly crashes on the markup of files older than 2.6.
    known = [path for path in files if (match := VERSION.search(_text(path))) and int(match[1].split(".")[1]) >= 6]
    for start in range(0, len(known), 40):
        subprocess.run(["convert-ly", "--edit", *known[start : start + 40]], capture_output=True)


def _jobs(sources: Path, listings: Path) -> list[Job]:
    """The opening of every piece, with solo music tending to come first and Bach, who is a third of it, later."""
    texts = {path: _text(path) for path in sorted(sources.rglob("*.ly"))}
    included = {
        (path.parent / name).resolve()
        for path, text in texts.items()
        for name in re.findall(r'\\include\s*"([^"]+)"', text)
    }
    ranked = []
    for path, text in texts.items():
        if is_held_out(path) or SECOND_COPY.search(path.name):
            continue
        if path.resolve() in included and "\\score" not in text:
            continue
        seed = zlib.crc32(path.relative_to(sources).as_posix().encode())
        delay, heads = (0.6, 450) if "lyric" in text.lower() else (0.4, 600) if "BachJS" in path.parts else (0, 1200)
        job = Job(path, listings / f"{seed:010}.txt", seed, heads)
        ranked.append((delay + random.Random(seed).random(), job))
    return [job for _, job in sorted(ranked, key=lambda pair: pair[0])]


def _child_minutes() -> float:
    times = os.times()
    return (times.children_user + times.children_system) / 60


@app.command("list")
def list_pages(corpus: Path, work: Path, minutes: float = 14) -> None:
    """Run LilyPond on the corpus for so many CPU minutes."""
    sources, listings = work / "sources", work / "listings"
    if not listings.exists():
        shutil.copytree(corpus, sources, copy_function=shutil.copyfile, dirs_exist_ok=True)
        _update_syntax(sources)
        listings.mkdir()
    jobs = (job for job in _jobs(sources, listings) if not job.listing.with_suffix(".ly").exists())
    while _child_minutes() < minutes and (batch := list(islice(jobs, PIECES_A_RUN))):
        run_lilypond(batch)
        failed = [job.source.name for job in batch if not job.listing.exists()]
        print(f"{_child_minutes():.1f} min; failed: {failed}", flush=True)


def _save_checked(pages: Iterable[Callable[[], Drawing]], folder: Path, name: str) -> None:
    """Save the pages whose every label agrees with their ink, and say what became of the others."""
    outcomes: Counter[str] = Counter()

    def checked() -> Iterator[Drawing]:
        for draw in pages:
            try:
                drawing = draw()
            except UnlabelledPage as reason:
                outcomes[str(reason)] += 1
                continue
            fault = next(faults(drawing), None)
            outcomes[f"wrong {fault[0]}" if fault else "kept"] += 1
            if not fault:
                yield drawing

    folder.mkdir(parents=True, exist_ok=True)
    drawings, number = checked(), 0
    while shard := list(islice(drawings, PAGES_A_SHARD)):
        stock.save(shard, folder / f"{name}-{(number := number + 1):02}.zip")
    print(dict(outcomes.most_common()))


@app.command("lilypond")
def label_listings(work: Path, stock_folder: Path) -> None:
    """Label and save the pages that LilyPond has listed."""
    pages = (page for path in sorted((work / "listings").glob("*.txt")) for page in read_listing(path))
    _save_checked((partial(draw_lilypond_page, page) for page in pages), stock_folder, "lilypond")


@app.command("verovio")
def engrave_songs(corpus: Path, stock_folder: Path, minutes: float = 3) -> None:
    """Engrave, label and save the openings of songs, most as piano music, for so many CPU minutes."""
    rng = random.Random(0)
    songs = [path for path in sorted(corpus.rglob("*.mxl")) if not is_held_out(path)]
    rng.shuffle(songs)
    in_time = takewhile(lambda _: time.process_time() < 60 * minutes, songs)
    pages = (page for song in in_time for page in run_verovio(song, rng, bars=28, piano_alone=rng.random() < 0.6))
    _save_checked((partial(draw_verovio_page, page) for page in pages), stock_folder, "verovio")


if __name__ == "__main__":
    app()
