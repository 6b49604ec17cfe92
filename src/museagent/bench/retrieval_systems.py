"""Systems that answer retrieval queries from a transcription: the product's search, and exact matching.

A system's transcription of a staff is one more prediction, under the staff's id.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from museagent.bench.musebench.facts import grouped
from museagent.bench.retrieval import Staff, query_of, read_scan, staff_id, typed_lines
from museagent.bench.retrieval_symbols import parse_symbols, staff_symbols
from museagent.bench.runner.dataset import Question
from museagent.bench.runner.predictions import Prediction
from museagent.bench.search import Scan
from museagent.bench.search_queries import paired_staves
from museagent.library.filters import sign_words
from museagent.library.matching import find
from museagent.library.query import Query
from museagent.library.syntax import parse_pattern
from museagent.library.tracks import Layout, extract
from museagent.score import Score
from museagent.score.excerpt import excerpt

Matcher = Callable[[Question], bool]
Transcriber = Callable[[Staff], tuple[Sequence[str], Matcher]]


def replies(
    transcribe: Transcriber,
    staves: Sequence[Staff],
    questions: Sequence[Question],
    *,
    progress: Callable[[int, int], None] | None = None,
) -> Iterator[Prediction]:
    """For each staff that is asked about, its transcription and then the answers."""
    asked = {own[0].files[0]: own for own in grouped(questions, lambda question: question.files)}
    wanted = [staff for staff in staves if staff.test and staff.file in asked]
    for done, staff in enumerate(wanted):
        if progress:
            progress(done, len(wanted))
        started = time.process_time()
        symbols, has = transcribe(staff)
        yield Prediction(staff.id, " ".join(symbols), cpu_seconds=round(time.process_time() - started, 4))
        for question in asked[staff.file or ""]:
            yield Prediction(question.id, "yes" if has(question) else "no")


def exact_matcher(symbols: Sequence[str]) -> Matcher:
    lines = typed_lines(parse_symbols(symbols))
    return lambda question: any(
        f" {' '.join(query_of(question))} " in f" {' '.join(line)} " for line in lines[question.task]
    )


def from_pages(scans: Sequence[Scan]) -> Transcriber:
    """The product as it is used: it reads the whole scan, and its search is held to one staff."""
    by_name = {scan.name: scan for scan in scans}
    readings: dict[str, Score | None] = {}

    def transcribe(staff: Staff) -> tuple[Sequence[str], Matcher]:
        if staff.id not in readings and (scan := by_name.get(staff.piece)):
            pairs = paired_staves(scan.truth, read_scan(scan.files))
            readings.update({staff_id(scan.name, paired): paired.reading for paired in pairs})
        return _searched(readings.get(staff.id))

    return transcribe


def from_pictures(folder: Path) -> Transcriber:
    """The product with no more than the other systems get: the picture of the staff."""

    def transcribe(staff: Staff) -> tuple[Sequence[str], Matcher]:
        reading = read_scan([folder / (staff.file or "")])
        return _searched(reading and excerpt(reading, staves=[_fullest_staff(reading)]))

    return transcribe


def _fullest_staff(score: Score) -> int:
    return max(score.staves, key=lambda staff: sum(c.staff == staff for bar in score.bars for c in bar.chords))


def _searched(reading: Score | None) -> tuple[Sequence[str], Matcher]:
    """A yes is an exact hit, by the library's own parser and matcher."""
    if not reading:
        return (), lambda _: False
    tracks = extract(reading, None, harmony=False)
    signs = {word for word, _, _ in Layout.unpacked(tracks.layout).signs}

    def has(question: Question) -> bool:
        query = Query(**{question.task: " ".join(query_of(question))})  # type: ignore[arg-type]
        if pattern := parse_pattern(query):
            columns = {column: getattr(tracks, column) for column in (*pattern.columns, "doubt")}
            return bool((find(pattern, columns, 0).cost == 0).any())
        return bool(signs.intersection(*sign_words(query)))

    return staff_symbols(reading), has
