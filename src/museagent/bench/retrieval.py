"""The score-image retrieval set: pictures of single staves from real scans, each with yes-or-no queries.

It is a set like any other for the runner. `staves.jsonl` adds each staff's symbols, and `train/` holds the queries
about the pieces that a system may learn from.
"""

import io
import json
import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path

from museagent.api.loading import load_score
from museagent.bench.musebench.facts import grouped, interleaved
from museagent.bench.musebench.pieces import SEALED_EDITIONS
from museagent.bench.retrieval_staves import first_place, staff_picture
from museagent.bench.retrieval_symbols import staff_symbols
from museagent.bench.runner.dataset import Question, question_id, read_rows, write_file, write_media, write_questions
from museagent.bench.search import Scan, labelled_scans
from museagent.bench.search_queries import (
    KINDS,
    PairedStaff,
    negative_queries,
    paired_staves,
    positive_queries,
    spelled,
    staff_lines,
)
from museagent.errors import FileError
from museagent.score import Score
from museagent.sheet import page_image

STAVES = "staves.jsonl"
TRAINING = "train"
TEST_SHARE = 1 / 3

_ASKED = {
    "clef": "the clef",
    "meter": "the meter",
    "melody": "these notes in a row, in kern",
    "rhythm": "these note values in a row",
    "pitch": "these pitches in a row",
    "pitch_class": "these pitch classes in a row",
    "interval": "these intervals in a row, in semitones",
}


@dataclass(frozen=True, slots=True)
class Staff:
    id: str
    piece: str  # EDITION/PIECE
    test: bool
    symbols: str
    file: str | None  # None if the reader did not find the staff, so that nothing is asked about it

    @property
    def edition(self) -> str:
        return edition_of(self.piece)


def edition_of(piece: str) -> str:
    return piece.split("/")[0]


def query_of(question: Question) -> list[str]:
    return question.question.partition(": ")[2].removesuffix("?").split()


def typed_lines(staff: Score) -> dict[str, list[list[str]]]:
    """By type of query, the lines in which a query is sought, spelled as queries are."""
    return {kind: [[spelled(kind, t) for t in line] for line in lines] for kind, lines in staff_lines(staff).items()}


def read_staves(folder: Path) -> list[Staff]:
    return list(read_rows(folder / STAVES, Staff))


def staff_id(piece: str, paired: PairedStaff) -> str:
    return question_id("staff", piece, paired.system, paired.staff)


def retrieval_scans(data: Path) -> list[Scan]:
    """Those whose truth breaks its lines where the page does."""
    if scans := [scan for scan in labelled_scans(data) if scan.keeps_breaks]:
        return scans
    raise FileError(data, "has no scan whose truth keeps the line breaks")


def read_scan(files: Sequence[Path]) -> Score | None:
    try:
        return load_score(files)
    except FileError:
        return None


def held_out_pieces(pieces: Sequence[str], seed: int) -> set[str]:
    """A third of each edition, and at least one piece. All of a sealed edition."""
    chosen: set[str] = set()
    for own in grouped(sorted(pieces), edition_of):
        edition = edition_of(own[0])
        count = len(own) if edition in SEALED_EDITIONS else max(1, round(TEST_SHARE * len(own)))
        chosen.update(random.Random(f"retrieval {seed} {edition}").sample(own, count))
    return chosen


def generate(
    folder: Path, *, scans: Sequence[Scan], seed: int, progress: Callable[[int, int], None] | None = None
) -> list[Question]:
    """Write all but the test questions, and return those: staff by staff, with the editions taking turns."""
    held_out = held_out_pieces([scan.name for scan in scans], seed)
    truths: dict[Staff, Score] = {}
    for done, scan in enumerate(scans):
        if progress:
            progress(done, len(scans))
        for paired, picture in _cut(scan):
            file = picture and write_media(folder, "images", ".png", picture)
            symbols = " ".join(staff_symbols(paired.truth))
            truths[Staff(staff_id(scan.name, paired), scan.name, scan.name in held_out, symbols, file or None)] = (
                paired.truth
            )
    write_file(folder / STAVES, "".join(json.dumps(asdict(staff)) + "\n" for staff in truths).encode())
    rng = random.Random(f"retrieval {seed}")
    training, test = (_questions({s: t for s, t in truths.items() if s.test == part}, rng) for part in (False, True))
    write_questions(folder / TRAINING, training, {"benchmark": "retrieval", "seed": seed, "files": "relative to .."})
    return test


def _cut(scan: Scan) -> Iterator[tuple[PairedStaff, bytes | None]]:
    page_of = lru_cache(maxsize=1)(page_image)
    for paired in paired_staves(scan.truth, read_scan(scan.files)):
        place = paired.reading and first_place(paired.reading)
        picture = (
            paired.reading and place and staff_picture(paired.reading, page_of(scan.files[place.file], place.page))
        )
        if picture:
            picture.save(data := io.BytesIO(), "PNG", compress_level=3)
        yield paired, data.getvalue() if picture else None


def _questions(truths: Mapping[Staff, Score], rng: random.Random) -> list[Question]:
    """Queries are drawn for every staff, found or not, so that they do not change with the reader."""
    lines = {staff: staff_lines(truth) for staff, truth in truths.items()}
    asked: dict[Staff, list[Question]] = {staff: [] for staff in truths}
    for kind in KINDS:
        positives = {staff: positive_queries(lines[staff][kind], kind, rng) for staff in truths}
        pool = [query for queries in positives.values() for query in queries]
        for staff, own in positives.items():
            queries = list(dict.fromkeys((*own, *negative_queries(own, pool, lines[staff][kind], rng)))) if own else []
            for query in rng.sample(queries, len(queries)):
                text = f"Does this staff have {_ASKED[kind]}: {' '.join(spelled(kind, token) for token in query)}?"
                name, answer = question_id(kind, staff.id, text), "yes" if query in own else "no"
                asked[staff].append(
                    Question(name, staff.edition, kind, text, answer, "boolean", (), (staff.file or "",), staff.piece)
                )
    order = interleaved(grouped(rng.sample(list(truths), len(truths)), lambda staff: staff.edition))
    return [question for staff in order if staff.file for question in asked[staff]]
