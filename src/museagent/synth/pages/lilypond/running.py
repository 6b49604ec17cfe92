"""Run LilyPond on pieces in varied house styles, for lists of what it put on each page."""

import json
import random
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

SECONDS_A_PIECE = 60


@dataclass(frozen=True, slots=True)
class Job:
    source: Path  # in the syntax of LilyPond 2.24
    listing: Path  # to be written
    seed: int
    head_limit: int = 1000  # engraving stops at the next barline after this many heads
    plain: bool = False  # add no fingerings and hide no numbers


def _overrides(rng: random.Random, *, plain: bool) -> dict[str, object]:
    beam = rng.uniform(0.42, 0.65)
    overrides: dict[str, object] = {
        "SpacingSpanner.spacing-increment": rng.triangular(0.55, 1.3, 0.85),
        "SpacingSpanner.shortest-duration-space": rng.triangular(1.2, 2.3, 1.7),
        "Beam.beam-thickness": beam,
        "Beam.length-fraction": max(rng.uniform(0.9, 1.05), beam * 1.65),
        "Beam.damping": rng.choice((0.2, 0.4, 0.7, 1, 1, 2)),
        "Stem.details.beamed-lengths": "'({0} {0} {0})".format(rng.uniform(2.8, 3.5)),
        "Slur.thickness": rng.uniform(1.0, 2.2),
        "Tie.thickness": rng.uniform(1.0, 2.0),
        "Slur.height-limit": rng.uniform(1.4, 3.0),
        "Hairpin.height": rng.uniform(0.45, 0.8),
        "NoteCollision.merge-differently-dotted": rng.choice(("#t", "#f")),
        "NoteCollision.merge-differently-headed": rng.choice(("#t", "#f")),
        "Fingering.staff-padding": rng.choice(("'()", 0.5)),
        "StaffGrouper.staff-staff-spacing.basic-distance": rng.uniform(8.5, 12),
    }
    if rng.random() < 0.7:
        overrides["BarNumber.stencil"] = "#f"
    if rng.random() < 0.35 and not plain:
        overrides["TupletNumber.stencil"] = overrides["TupletBracket.stencil"] = "#f"
    elif rng.random() < 0.5:
        overrides["TupletBracket.bracket-visibility"] = "#f"
    return overrides


def _quoted(path: Path) -> str:
    return json.dumps(path.resolve().as_posix(), ensure_ascii=False)


def _wrapper(job: Job) -> str:
    rng = random.Random(job.seed)
    finger_rate = rng.uniform(0.05, 0.35) if rng.random() < 0.3 and not job.plain else 0
    lines = [
        '\\version "2.24.0"',
        f"#(define dump-path {_quoted(job.listing)})",
        f"#(define head-limit {job.head_limit})",
        f"#(define finger-rate {finger_rate})",
        f"#(define dump-seed {job.seed})",
        f"\\include {_quoted(Path(__file__).with_name('dump.ily'))}",
        "\\layout { \\context { \\Score",
        *(f"\\override {name} = #{value}" for name, value in _overrides(rng, plain=job.plain).items()),
        f"ottavationMarkups = #{rng.choice(('ottavation-numbers', 'ottavation-simple-ordinals'))}",
        "} }",
        f"\\include {_quoted(job.source)}",
    ]
    return "\n".join(lines) + "\n"


def run_lilypond(jobs: Sequence[Job]) -> None:
    """Write each job's listing, or none where LilyPond fails. The jobs share a process, as it is slow to start."""
    wrappers = [job.listing.resolve().with_suffix(".ly") for job in jobs]
    for job, wrapper in zip(jobs, wrappers, strict=True):
        wrapper.write_text(_wrapper(job), encoding="utf-8")
    while wrappers:
        command = ["lilypond", "--loglevel=BASIC", "-dno-point-and-click", *map(str, wrappers)]
        try:
            log = subprocess.run(
                command, cwd=wrappers[0].parent, capture_output=True, timeout=SECONDS_A_PIECE * len(wrappers)
            ).stderr
        except subprocess.TimeoutExpired as expired:
            log = expired.stderr or b""
        # A crash ends the whole run, so go on after the last piece that it began.
        begun = [index for index, wrapper in enumerate(wrappers) if f"{wrapper.name}'".encode() in log]
        wrappers = wrappers[max(begun, default=0) + 1 :]
