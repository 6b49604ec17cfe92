"""Writing a MuseBench set."""

import random
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from math import ceil
from pathlib import Path

from museagent.bench.musebench import audio, harmony_facts, image_facts, text
from museagent.bench.musebench.analyses import analysed_openings
from museagent.bench.musebench.facts import Fact, interleaved, questions_from
from museagent.bench.musebench.open_ended import open_questions
from museagent.bench.musebench.pieces import Piece, engraved, pieces_in
from museagent.bench.musebench.takes import listed_recordings, recordings_in
from museagent.bench.runner.dataset import Question
from museagent.bench.wordings import Split, wordings_of

TASK_COUNTS = {
    "text": len(text.TASKS),
    "image": len(image_facts.TASKS) + len(harmony_facts.TASKS),
    "audio": len(audio.TASKS),
    "open": 0,
}
SURPLUS = 1.15  # each task makes more than its share, to fill in for those that have too few facts
# How many pieces are used for each question of a task. Reading and listening take the time, so small sets use few.
SCANS, ANALYSED, CLIPS, EXCERPTS = 0.7, 0.25, 0.25, 0.12


@dataclass(frozen=True, slots=True)
class Sources:
    data: Path  # the evaluation data, for whatever is not named below
    scores: Path | None = None
    analyses: Path | None = None
    recordings: Path | None = None
    photos: bool = False


def generate(
    folder: Path,
    *,
    sources: Sources,
    seed: int,
    limit: int,
    split: Split = "all",
    categories: Collection[str] = tuple(TASK_COUNTS),
    progress: Callable[[int, int], None] | None = None,
) -> list[Question]:
    """At most `limit` questions, shared evenly among the tasks, in order of their files."""
    share = limit / (sum(TASK_COUNTS[category] for category in categories) or 2 * EXCERPTS)
    makers = {"text": _text, "image": _image, "audio": _audio, "open": _open}
    tasks: list[list[Question]] = []
    for done, (category, make) in enumerate(each for each in makers.items() if each[0] in categories):
        if progress:
            progress(done, len(categories))
        tasks += make(folder, sources, random.Random(f"musebench {split} {seed} {category}"), share, split)
    questions = interleaved(tasks)[:limit]
    used = {folder / name for question in questions for name in question.files}
    for name in {name for task in tasks for question in task for name in question.files}:
        if folder / name not in used:
            (folder / name).unlink()
    return sorted(questions, key=lambda question: (question.category, question.files))


def _text(folder: Path, sources: Sources, rng: random.Random, share: float, split: Split) -> Iterator[list[Question]]:
    for task in text.TASKS:
        yield text.text_questions(task, rng, count=ceil(SURPLUS * share), split=split)


def _image(folder: Path, sources: Sources, rng: random.Random, share: float, split: Split) -> Iterator[list[Question]]:
    source = sources.scores or sources.data / "scans"
    pieces = pieces_in(source, folder, rng, count=ceil(SCANS * share) + 2, split=split, photos=sources.photos)
    facts = {
        task: [_on(piece, fact) for piece in pieces for fact in find(piece.score, rng)]
        for task, find in image_facts.TASKS.items()
    }
    # Half the analysed pieces are chosen for having a modulation, as few openings do.
    wanted = ceil(ANALYSED * share / 2)
    missing = {True: wanted, False: wanted}
    for name, score, harmonies in islice(analysed_openings(_analyses(sources), rng, split), 8 * wanted):
        if missing[modulates := any(harmony_facts.modulations(score, harmonies, rng))]:
            missing[modulates] -= 1
            piece = engraved(name, score, folder)
            for task, find_in in harmony_facts.TASKS.items():
                facts.setdefault(task, []).extend(_on(piece, fact) for fact in find_in(score, harmonies, rng))
        if not any(missing.values()):
            break
    wordings = wordings_of(__package__, "image_wordings.toml", split)
    for task, found in facts.items():
        yield questions_from("image", task, found, wordings, rng, count=ceil(SURPLUS * share))


def _audio(folder: Path, sources: Sources, rng: random.Random, share: float, split: Split) -> Iterator[list[Question]]:
    own = sources.recordings
    recordings = recordings_in(own, split) if own else listed_recordings(sources.data, split)
    statements = audio.audio_statements(recordings, folder, rng, clips=ceil(CLIPS * share) + 1)
    for task in audio.TASKS:
        yield audio.audio_questions(task, statements, rng, count=ceil(SURPLUS * share), split=split)


def _open(folder: Path, sources: Sources, rng: random.Random, share: float, split: Split) -> Iterator[list[Question]]:
    openings = islice(analysed_openings(_analyses(sources), rng, split), ceil(EXCERPTS * share))
    yield from map(list, zip(*(open_questions(*each, folder, rng, split=split) for each in openings), strict=True))


def _analyses(sources: Sources) -> Path:
    return sources.analyses or sources.data / "harmony"


def _on(piece: Piece, fact: Fact) -> Fact:
    return replace(fact, source=piece.name, files=piece.files, groups=piece.groups)
