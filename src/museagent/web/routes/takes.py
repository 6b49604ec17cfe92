"""Grading takes, and a teacher's notes on them."""

import shutil
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, HTTPException, Query, UploadFile
from fastapi.responses import FileResponse
from pydantic import BaseModel, Field

from museagent import formats
from museagent.api import takes
from museagent.api.corrected import slot_of
from museagent.api.grade import grade
from museagent.api.loading import Progress, kind_by_name, kind_of
from museagent.formats.xml import xml_id
from museagent.practice import describe, summary
from museagent.practice.report.marks import mark_up
from museagent.score import Pedal, Performance, PlayedNote, Score
from museagent.store import takes as store
from museagent.store.cache import content_key
from museagent.web import shelf, uploads
from museagent.web.jobs import Job, Jobs
from museagent.web.routes.common import TheDocument, TheJobs

router = APIRouter(tags=["Practise"])

AREA = "takes"
Seconds = Annotated[float, Field(ge=0, le=7200)]
Midi = Annotated[int, Field(ge=0, le=127)]


class Task(BaseModel):
    player: str = Field("", max_length=takes.MAX_LABEL_CHARACTERS)
    first_bar: int | None = Field(None, ge=0, le=100_000, description="By the musician's number")
    last_bar: int | None = Field(None, ge=0, le=100_000)
    hand: Literal["right", "left", "both"] | None = None
    tempo: float | None = Field(None, gt=0, le=1000)


class Keys(BaseModel):
    notes: list[tuple[Seconds, Seconds, Midi, Midi]] = Field(min_length=1, description="Down, up, pitch, velocity")
    pedals: list[tuple[Seconds, Seconds]] = []


@dataclass
class Listed:
    id: int | None
    player: str
    date: datetime
    overall: float
    errors: int


@router.post("/scores/{score}/takes", status_code=202)
def upload_take(document: TheDocument, file: UploadFile, task: Annotated[Task, Query()], jobs: TheJobs) -> Job:
    """Grade a recording or a MIDI file. The job's result is the take's id."""
    (path,) = uploads.keep([file], AREA, ("audio", "midi"))
    ticket = uploads.write_ticket(path.parent, {"file": path.name, "score": document.id, "task": task.model_dump()})
    return _grading(path, document, task, jobs, ticket)


@router.post("/scores/{score}/takes/keys", status_code=202)
def played_take(document: TheDocument, keys: Keys, task: Annotated[Task, Query()], jobs: TheJobs) -> Job:
    """Grade what was played on a MIDI keyboard."""
    notes = tuple(PlayedNote(down, max(up, down + 0.01), *rest) for down, up, *rest in sorted(keys.notes))
    path = uploads.new_folder(AREA) / "keyboard.mid"
    formats.write_performance(Performance(notes, tuple(Pedal(*pedal) for pedal in keys.pedals)), path)
    return _grading(path, document, task, jobs)


@router.get("/scores/{score}/takes")
def list_takes(document: TheDocument) -> list[Listed]:
    """Every player's takes of this score, the oldest first."""
    key, slots = content_key(document.files, None), list(map(slot_of, document.files))

    sizes = [file.stat().st_size for file in document.files]

    @cache
    def is_copy(files: tuple[Path, ...], pages: tuple[int, ...] | None) -> bool:
        return [file.is_file() and file.stat().st_size for file in files] == sizes and content_key(files, pages) == key

    def of_score(take: takes.Take) -> bool:
        if list(map(slot_of, take.sources.score)) == slots:  # which a replaced page keeps
            return True
        return is_copy(take.sources.score, take.sources.pages)

    return [
        Listed(take.id, take.player, take.date, take.grading.eva_all, sum(f.is_error for f in take.grading.findings))
        for take in filter(of_score, takes.list_takes())
    ]


@router.get("/players")
def list_players() -> list[str]:
    return sorted({player for _, player, _ in store.labels() if player})


@router.get("/scores/{score}/takes/{take}")
def get_take(document: TheDocument, take: int) -> dict[str, Any]:
    """The take as `grade --json` prints it, with `marks` to draw on the score, and its summary in words."""
    found = takes.get_take(take)
    grading, data = found.grading, takes.take_json(found)
    for finding, shown in zip(grading.findings, data["findings"], strict=True):
        shown |= {"words": describe(finding), "is_error": finding.is_error}
    return (
        data
        | _marks(shelf.score_of(document), found)
        | {
            "has_sound": kind_by_name(found.sources.recording) == "audio" and found.sources.recording.is_file(),
            "overview": summary.overview(grading),
            "scores": summary.scores(grading),
            "advice": [(advice.bar, summary.advice_text(advice)) for advice in grading.practise],
        }
    )


@router.post("/scores/{score}/takes/{take}/again", status_code=202)
def grade_again(document: TheDocument, take: int, jobs: TheJobs) -> Job:
    """Grade a take against the score as it has been corrected since."""
    old = takes.get_take(take)
    asked = old.grading.assignment
    options: dict[str, Any] = {"bars": asked.bars, "hand": asked.hand, "part": asked.part, "tempo": asked.tempo}
    options |= {"player": old.player, "date": old.date}
    return jobs.start(
        "Grading again", lambda progress: grade(old.sources.recording, document.files, progress=progress, **options).id
    )


@router.get("/takes/{take}/sound", response_class=FileResponse)
def take_sound(take: int) -> FileResponse:
    path = takes.get_take(take).sources.recording
    kind_of(path)
    return FileResponse(path, media_type="application/octet-stream")


@router.put("/takes/{take}/dismissals", status_code=204)
def dismiss(take: int, finding: Annotated[str, Body()], dismissed: Annotated[bool, Body()] = True) -> None:
    takes.dismiss_finding(take, finding, dismissed=dismissed)


@router.put("/takes/{take}/comments/{bar}", status_code=204)
def comment(take: int, bar: int, text: Annotated[str, Body(embed=True)]) -> None:
    """An empty text removes the comment."""
    takes.comment_on_bar(take, bar, text)


@router.delete("/takes/{take}", status_code=204)
def delete_take(take: int) -> None:
    """Forget a take, and delete its recording if that was made or uploaded here."""
    folder = takes.get_take(take).sources.recording.parent
    takes.delete_takes(take)
    needed = any(other.sources.recording.parent == folder for other in takes.list_takes())
    if folder.parent == uploads.area_folder(AREA) and not needed:
        shutil.rmtree(folder, ignore_errors=True)


def resume(jobs: Jobs) -> None:
    """Grade the takes that were waiting when the server stopped."""
    for folder, ticket in uploads.take_tickets(AREA):
        with suppress(HTTPException):  # its score has been removed
            _grading(folder / ticket["file"], shelf.get(ticket["score"]), Task(**ticket["task"]), jobs)


def _grading(path: Path, document: shelf.Document, task: Task, jobs: Jobs, ticket: Path | None = None) -> Job:
    def work(progress: Progress) -> int | None:
        bars = None
        if task.first_bar is not None or task.last_bar is not None:
            numbers = [bar.number for bar in shelf.score_of(document).bars]
            first = min(numbers) if task.first_bar is None else task.first_bar
            last = max(numbers) if task.last_bar is None else task.last_bar
            bars = range(min(first, last), max(first, last) + 1)
        options: dict[str, Any] = {"player": task.player, "hand": task.hand, "tempo": task.tempo}
        return grade(path, document.files, bars=bars, progress=progress, **options).id

    return jobs.start(f"Grading {path.name}", work, slow=kind_by_name(path) == "audio", ticket=ticket)


def _marks(score: Score, take: takes.Take) -> dict[str, Any]:
    bars = take.grading.bars
    if any(bar.bar_index >= len(score.bars) or score.bars[bar.bar_index].number != bar.bar for bar in bars):
        warning = "the score has changed since this take was graded, so its mistakes are not drawn"
        return {"marks": [], "bar_styles": [], "warnings": [*take.grading.warnings, warning]}
    markup = mark_up(score, take.grading)
    marks = [
        asdict(mark) | {"bar_index": index, "element": xml_id(note.id), "box": note.place and note.place.box}
        for index, bar in enumerate(score.bars)
        for chord in bar.chords
        for note in chord.notes
        for mark in markup.notes.get(note.id, ())
    ]
    return {"marks": marks, "bar_styles": list(markup.bars.items())}
