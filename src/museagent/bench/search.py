"""Search on real scans: tunes from their truth files, sought among all of them."""

import csv
import random
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from museagent.api.loading import kind_by_name, load_score
from museagent.api.search import search
from museagent.bench.library_setup import Figures, data_folder, percent
from museagent.library.walking import natural_key
from museagent.score import Score
from museagent.score.lines import top_lines
from museagent.theory.tones import Tone


@dataclass(frozen=True, slots=True)
class Scan:
    name: str  # such as joplin/entertainer
    files: tuple[Path, ...]
    truth: Score
    keeps_breaks: bool  # the truth's systems are those of the page


def labelled_scans(data: Path) -> Iterator[Scan]:
    folder = data_folder(data, "scans")
    with (folder / "manifest.tsv").open(encoding="utf-8", newline="") as manifest:
        remarks = {folder / row["local_path"]: row["remarks"] for row in csv.DictReader(manifest, delimiter="\t")}
    for truth in sorted(folder.glob("*/*/truth.*")):
        pages = sorted(truth.parent.iterdir(), key=lambda file: natural_key(file.name))
        files = tuple(file for file in pages if kind_by_name(file) == "pages")
        keeps_breaks = bool(re.search("system breaks: (yes|probably)", remarks[truth]))
        yield Scan(f"{truth.parent.parent.name}/{truth.parent.name}", files, load_score(truth), keeps_breaks)


def measure_tunes(scans: Iterable[tuple[Scan, Collection[int]]], *, tunes: int = 10, seed: int = 0) -> Figures:
    """Mean reciprocal rank of a scan's pieces, for eight notes from anywhere in the top line of its truth."""
    ranks = defaultdict(list)
    for scan, pieces in scans:
        rng, notes = random.Random(f"{seed} {scan.name}"), top_lines(scan.truth)[0].notes
        for start in rng.sample(range(len(notes) - 7), min(tunes, len(notes) - 7)) if len(notes) > 7 else ():
            hits = search(pitch=" ".join(str(note.sounding) for note in notes[start : start + 8]))
            rank = next((1 / rank for rank, hit in enumerate(hits, 1) if hit.piece in pieces), 0.0)
            for group in (
                "all",
                *(["printed set"] if scan.files[0].name == "score.pdf" else []),
                scan.name.split("/")[0],
            ):
                ranks[group].append(rank)
    return {
        group: {"mrr": round(sum(r) / len(r), 3), "lost": percent(r.count(0), len(r)), "queries": len(r)}
        for group, r in ranks.items()
    }


def pitch_name(midi: int) -> str:
    return str(Tone((7 * midi + 1) % 12 - 1).at(min(max(midi // 12 - 1, 0), 8)))


def kern_pitch(midi: int) -> str:
    step, *sharps, octave = list(pitch_name(midi))
    return step.lower() * (int(octave) - 3) + step * (4 - int(octave)) + "#" * len(sharps)
