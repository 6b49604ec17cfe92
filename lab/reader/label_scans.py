"""Labels real scans for self-training: python -m lab.reader.label_scans --help.

The shipped network looks at each page at two sizes. A label is kept where the looks agree and the bar adds up.
"""

import argparse
import csv
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from random import Random

import cv2
import numpy as np

from lab.reader.tiles import SCANNED, UNSURE, encode
from museagent.sheet.clefs import settle_clefs
from museagent.sheet.detect import Symbol, detect
from museagent.sheet.layout import lay_out
from museagent.sheet.looks import pool_looks
from museagent.sheet.markings import attach_markings
from museagent.sheet.page import find_rows
from museagent.sheet.parts import take_second_opinions
from museagent.sheet.placing import Row
from museagent.sheet.prepare import PreparedPage, UnreadablePageError, prepare
from museagent.sheet.sources import open_pages
from museagent.sheet.staves import find_staves
from museagent.sheet.timing import TimedBar, time_bars
from museagent.synth.pages import drawing
from museagent.synth.pages.paint import OVERSAMPLING
from museagent.vocabulary import ATTRIBUTES, GROUP_OF, STAFF_SPACE_PX

SEALED = ("joplin", "wfbach")
_CLOSER = 1.15
_SURE = 0.8
_UNSAID = "?"  # no attribute has this value, so it takes no part in the loss
_JOINED = {kind for kind, group in GROUP_OF.items() if group in ("barline", "start")}
_IDS = count(1)


def _oversampled(page: PreparedPage) -> np.ndarray:
    step = OVERSAMPLING * STAFF_SPACE_PX / np.hypot(*page.to_source[:, 0])
    source = cv2.resize(
        page.source, None, fx=step, fy=step, interpolation=cv2.INTER_AREA if step < 1 else cv2.INTER_CUBIC
    )
    matrix = step * page.to_source @ np.diag([1 / (OVERSAMPLING * STAFF_SPACE_PX)] * 2 + [1])
    size = [round(side * OVERSAMPLING) for side in page.ink.shape[::-1]]
    return cv2.warpAffine(source, matrix, size, flags=cv2.WARP_INVERSE_MAP | cv2.INTER_CUBIC)


def _as_seen(symbol: Symbol) -> drawing.Symbol:
    names = {"head": ("accidental", "size", "tie", "tied", "slur_start", "slur_end", "arpeggio", "tremolo")}
    sure = {
        name: symbol.best(name) if symbol.has(name) < 0.03 or symbol.odds(name)[1:].max() > _SURE else _UNSAID
        for name in names.get(GROUP_OF[symbol.kind], ("link_above", "link_below") if symbol.kind in _JOINED else ())
    }
    unsaid = dict.fromkeys(ATTRIBUTES, _UNSAID)
    return drawing.Symbol(symbol.kind, symbol.x * STAFF_SPACE_PX, symbol.y * STAFF_SPACE_PX, unsaid | sure)


def _label_rhythm(bar: TimedBar, row: Row, labels: dict[Symbol, drawing.Symbol]) -> None:
    moments: dict[int, int] = {}
    voicings: list[drawing.Voicing] = []
    written = {(event.x, event.y, event.stem): event for event in bar.written.events}
    for event, step in zip(bar.events, bar.rhythm.steps, strict=True):
        voicings.append(voicing := drawing.Voicing(next(_IDS), beam=next(_IDS) if event.beam else 0))
        if step.after is not None:
            voicing.previous = voicings[step.after].chord
            voicing.beam = voicings[step.after].beam if event.beamed.get(step.after, 0) > 0.5 else voicing.beam
        way = event.stem or "up"
        for item in row.members[written[event.x, event.y, event.stem]] if step.ticks else ():
            label = labels.setdefault(item.symbol, _as_seen(item.symbol))
            label.moment, label.voicings[way] = moments.setdefault(step.onset, next(_IDS)), voicing
            read = {"value": step.value, "dots": step.dots, "beam": event.beam, "tuplet": step.ratio}
            label.attributes |= {f"{name}_{way}": value for name, value in read.items()}
            other = "down" if way == "up" else "up"
            if other not in label.voicings and item.symbol.has(f"value_{other}") < 1 - _SURE:
                label.attributes[f"value_{other}"] = 0


def label_page(grey: np.ndarray) -> dict[str, np.ndarray]:
    page = prepare(grey)
    detection = pool_looks([detect(page.ink), detect(page.ink, _CLOSER)])
    take_second_opinions(detection, page.ink)
    rows = find_rows(page, find_staves(detection))
    attach_markings(rows, detection)
    lines = lay_out(list(dict.fromkeys(row.written for row in rows)))[1]
    settle_clefs(lines)
    believed = {clef.x for line in lines for bar in line.system.bars for clef in bar.clefs}
    labels = {
        s: _as_seen(s) for s in detection.symbols if s.confidence > _SURE or ("clef" in s.kind and s.x in believed)
    }
    regions = np.full(page.ink.shape, SCANNED | UNSURE, np.int32)
    for bar in time_bars(lines):
        own = [row for row in rows if row.written is bar.line.system]
        if bar.is_full and bar.rhythm.cost < 2 + 0.1 * len(bar.events):
            _label_rhythm(bar, own[0], labels)
            box = bar.written.left - 1, own[0].staff.ys.min() - 7, bar.written.right + 1, own[-1].staff.ys.max() + 7
            left, top, right, bottom = (max(round(side * STAFF_SPACE_PX), 0) for side in box)
            regions[top:bottom, left:right] = SCANNED
    for symbol in (symbol for symbol in detection.symbols if symbol not in labels and symbol.confidence > 0.2):
        cv2.circle(
            regions, (round(symbol.x * STAFF_SPACE_PX), round(symbol.y * STAFF_SPACE_PX)), 9, SCANNED | UNSURE, -1
        )
    for row in rows:
        for symbol, (position, confidence) in row.staff.positions.items():
            if symbol in labels and symbol.kind == "head" and confidence > 0.9:
                labels[symbol].attributes["position"] = position
    return {
        "ink": _oversampled(page),
        "regions": regions,
        "points": np.array([(label.x, label.y) for label in labels.values()], np.float32),
        "labels": np.array([encode(label) for label in labels.values()], np.int32),
    }


def _pages(folder: Path, rng: Random) -> Iterator[tuple[Path, int]]:
    """A page of each edition in turn, but none that is sealed or whose status is unverified."""
    editions: dict[str, list[tuple[Path, int]]] = {}
    with (folder / "manifest.tsv").open(encoding="utf-8", newline="") as manifest:
        for entry in csv.DictReader(manifest, delimiter="\t"):
            path = folder / entry["local_path"]
            if path.parent.name not in SEALED and "unverified" not in " ".join(entry.values()).lower():
                with open_pages(path) as source:
                    editions.setdefault(path.parent.name, []).extend((path, n + 1) for n in range(source.page_count))
    while any(editions.values()):
        yield from (pages.pop(rng.randrange(len(pages))) for pages in editions.values() if pages)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scans", type=Path, help="a folder of editions, with a manifest.tsv")
    parser.add_argument("out", type=Path)
    parser.add_argument("--pages", type=int, default=80)
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    for _, (file, number) in zip(range(options.pages), _pages(options.scans, Random(0)), strict=False):
        out = options.out / f"{file.parent.name}-{file.stem}-{number}.page"
        if out.exists():
            continue
        try:
            with open_pages(file) as pages:
                arrays = label_page(np.asarray(pages.render(number)))
        except UnreadablePageError:
            continue
        trusted = (arrays["regions"] == SCANNED).mean()
        print(file.parent.name, file.stem, number, f"{trusted:.0%} trusted", flush=True)
        if trusted > 0.15:
            np.savez_compressed(options.out / "unfinished.npz", **arrays)
            (options.out / "unfinished.npz").replace(out)
