"""Search on real scans: tunes from their truth files, sought among all of them."""

import csv
import random
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from museagent.api.loading import kind_by_name, load_score
from museagent.api.search import search
from museagent.bench.library_setup import Figures, data_folder, percent
from museagent.library.records import Hit
from museagent.library.walking import natural_key
from museagent.score import Score
from museagent.score.lines import top_lines
from museagent.theory.tones import Tone

TUNE_NOTES = 8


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


def measure_tunes(scans: Sequence[tuple[Scan, Collection[int]]], *, tunes: int = 10, seed: int = 0) -> Figures:
    """Mean reciprocal rank, for eight notes from anywhere in the top line of each scan's truth.

    Some music was scanned more than once. For `mrr`, any scan whose truth has the tune in its top line is right; for
    `mrr_own_scan`, only the one that it was taken from.
    """
    lines = [top_lines(scan.truth)[0].notes for scan, _ in scans]
    pitches = [bytes(note.sounding.midi for note in notes) for notes in lines]
    ranks = defaultdict(list)
    for (scan, own), notes, line in zip(scans, lines, pitches, strict=True):
        rng, starts = random.Random(f"{seed} {scan.name}"), range(len(notes) - TUNE_NOTES + 1)
        groups = ["all", *["printed set"] * (scan.files[0].name == "score.pdf"), scan.name.split("/")[0]]
        for start in rng.sample(starts, min(tunes, len(starts))):
            tune = slice(start, start + TUNE_NOTES)
            hits = search(pitch=" ".join(str(note.sounding) for note in notes[tune]))
            right = {
                piece for (_, ids), other in zip(scans, pitches, strict=True) if line[tune] in other for piece in ids
            }
            for group in groups:
                ranks[group].append((_reciprocal_rank(hits, right), _reciprocal_rank(hits, own)))
    return {
        group: {
            "mrr": round(fmean(rank for rank, _ in pairs), 3),
            "mrr_own_scan": round(fmean(rank for _, rank in pairs), 3),
            "lost": percent(sum(not rank for rank, _ in pairs), len(pairs)),
            "queries": len(pairs),
        }
        for group, pairs in ranks.items()
    }


def _reciprocal_rank(hits: Sequence[Hit], right: Collection[int]) -> float:
    return next((1 / rank for rank, hit in enumerate(hits, 1) if hit.piece in right), 0.0)


def pitch_name(midi: int) -> str:
    return str(Tone((7 * midi + 1) % 12 - 1).at(min(max(midi // 12 - 1, 0), 8)))


def kern_pitch(midi: int) -> str:
    step, *sharps, octave = list(pitch_name(midi))
    return step.lower() * (int(octave) - 3) + step * (4 - int(octave)) + "#" * len(sharps)
