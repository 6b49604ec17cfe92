"""Grading a recording or a MIDI file against a score in any form."""

import hashlib
import re
from collections.abc import Collection, Iterable
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Literal

from museagent.api.library import recording_path
from museagent.api.loading import (
    AnyPath,
    Paths,
    Progress,
    as_paths,
    kind_of,
    load_performance,
    load_score,
    source_version,
)
from museagent.api.takes import MAX_LABEL_CHARACTERS, Sources, Take, get_take, keep_take, relabel_take, tidy_label
from museagent.errors import FileError, MuseAgentError
from museagent.files import as_text
from museagent.practice import Assignment, Grading, OtherPieceError
from museagent.practice.assignment import check_assignment
from museagent.score import Performance, Score
from museagent.store import codec, takes
from museagent.store.cache import content_key


def grade(
    take: AnyPath,
    score: Paths | None = None,
    *,
    pages: Collection[int] | None = None,
    bars: Iterable[int] | None = None,
    hand: Literal["right", "left", "both"] | None = None,
    part: str | None = None,
    tempo: float | None = None,
    reference: AnyPath | None = None,
    player: str | None = None,
    date: datetime | None = None,
    engine: str | None = None,
    keep: bool = True,
    progress: Progress | None = None,
) -> Take:
    """Grade a take bar by bar, and store it unless `keep` is off.

    Without `score`, the piece is looked for in the library. `bars`, `hand` and `part` say what was assigned; without
    them, whatever was not attempted is no error. The tempo wanted is `tempo`, else that of the `reference` recording,
    else the score's. Grading a recording again updates its stored take, and does no work if nothing has changed.
    Raises `OtherPieceError` if the take is of another piece.
    """
    recording, player = Path(take), tidy_label(player)
    if kind_of(recording) not in ("audio", "midi"):
        raise FileError(recording, "this is written music; a take is a recording or a MIDI file")
    sources = _find_score(recording, engine, progress) if score is None else _sources(recording, score, pages)
    written = load_score(sources.score, pages=sources.pages, progress=progress)
    assignment = Assignment(None if bars is None else tuple(sorted(set(bars))), hand, part, tempo)
    check_assignment(written, assignment)
    if not any(chord.notes for bar in written.bars for chord in bar.chords):
        raise FileError(sources.score[0], "the score has no notes to play")
    played = load_performance(recording, engine=engine, progress=progress)
    reference = recording_path(reference) if reference else None
    model = None if reference is None else load_performance(reference, engine=engine, progress=progress)
    keys = content_key([recording]), content_key(sources.score, sources.pages)
    version = _version(written, played, model, assignment, sources)
    stored = takes.find(*keys) if keep else None
    if stored and stored.version == version:
        take_id = stored.id
    else:
        guide = _grade(written, model, Path(reference), Assignment(part=part), None) if reference and model else None
        grading = _grade(written, played, recording, assignment, guide)
        title = " ".join(written.title.split())[:MAX_LABEL_CHARACTERS] or _name_of(sources.score[0])
        graded = Take(None, player or "", date or datetime.now().replace(microsecond=0), title, sources, grading)
        if not keep:
            return graded
        take_id = keep_take(keys, version, graded)
    return get_take(take_id) if player is None and date is None else relabel_take(take_id, player=player, date=date)


def _name_of(file: Path) -> str:
    """Takes under one name share a history, so a name that any score might have gets its folder's too."""
    vague = re.fullmatch(r"(score|scan|page|music|sheet|untitled|document)?[\W_\d]*", file.stem, re.IGNORECASE)
    return as_text(f"{file.parent.name}/{file.stem}" if vague else file.stem)[-MAX_LABEL_CHARACTERS:]


def _sources(recording: Path, score: Paths, pages: Collection[int] | None) -> Sources:
    files = as_paths(score)
    for file in files:
        kind_of(file)  # so that an error names the file as it was given
    return Sources(
        recording.absolute(), tuple(file.absolute() for file in files), tuple(sorted(pages)) if pages else None
    )


def _find_score(recording: Path, engine: str | None, progress: Progress | None) -> Sources:
    """The library's score of the piece that a recording plays."""
    from museagent.api.identify import score_played

    return Sources(recording.absolute(), *score_played(recording, engine=engine, progress=progress))


def _grade(score: Score, played: Performance, path: Path, assignment: Assignment, guide: Grading | None) -> Grading:
    from museagent.audio.witness import weigh_strikes
    from museagent.practice.grading import grade_performance

    witness = partial(weigh_strikes, path) if kind_of(path) == "audio" else None
    try:
        return grade_performance(score, played, assignment=assignment, reference=guide, witness=witness)
    except OtherPieceError as error:
        raise OtherPieceError(f"{path}: {error}") from None
    except FileError:
        raise
    except MuseAgentError as error:
        raise FileError(path, str(error)) from None


def _version(
    score: Score, played: Performance, model: Performance | None, assignment: Assignment, sources: Sources
) -> str:
    """Changes with anything that a grading depends on, such as a correction to the score."""
    digest = hashlib.sha256(f"{source_version('audio', 'practice')} {assignment} {sources!a}".encode())
    for music in (score, played, model):
        digest.update(codec.dumps(music) if music else b"")
    return digest.hexdigest()
