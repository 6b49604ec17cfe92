"""Our aligner beside parangonar's DualDTW, on the same whole performances in one process.

    python -m lab.practice.parangonar_side_by_side DATA_FOLDER [PATTERN]

Both start from a parsed score and played notes. DualDTW is given the score already unfolded as it was played.
"""

import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from statistics import fmean, median
from typing import TypeVar

import partitura
from parangonar import DualDTWNoteMatcher

from museagent.bench.alignment import matched_ids, note_match_f1
from museagent.bench.performances import Counts, aligned_performances

T = TypeVar("T")


def timed(work: Callable[..., T], *arguments: object) -> tuple[T, float]:
    started = time.process_time()
    return work(*arguments), time.process_time() - started


def dual_dtw(match: Path) -> tuple[float, float]:
    """Its F1 and CPU seconds."""
    performance, truth, score = partitura.load_match(match, create_score=True)
    written, played = score.note_array(include_grace_notes=True), performance.note_array()
    found, seconds = timed(DualDTWNoteMatcher(), written, played)
    ours, true = (
        {(a["score_id"], a["performance_id"]) for a in pairs if a["label"] == "match"} for pairs in (found, truth)
    )
    return Counts(len(ours & true), len(ours), len(true)).f1, seconds


def main(data: str, only: str = "") -> None:
    warnings.simplefilter("ignore")
    rows = []
    for count, whole in enumerate(aligned_performances(Path(data), only)):
        match = Path(data, "performances/align", f"{whole.name}.match")
        if count == 0:  # both compile or load their inner loops
            matched_ids(whole.score, whole.performance)
            dual_dtw(match)
        matched, seconds = timed(matched_ids, whole.score, whole.performance)
        rows.append((note_match_f1(whole.notes, matched), seconds, *dual_dtw(match)))
        print(whole.name, *(f"{figure:.3f}" for figure in rows[-1]), sep="\t", flush=True)
    our_f1, our_seconds, their_f1, their_seconds = zip(*rows, strict=True)
    print(f"ours: F1 {fmean(our_f1):.2f} in {sum(our_seconds):.1f} s")
    print(f"DualDTW: F1 {fmean(their_f1):.2f} in {sum(their_seconds):.1f} s")
    print(f"median share of its time: {median(row[1] / row[3] for row in rows):.3f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
