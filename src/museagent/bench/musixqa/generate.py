"""Writing a MusiXQA set."""

import random
from collections.abc import Callable, Sequence
from itertools import count
from pathlib import Path

from museagent.bench.musixqa.answers import NOTATIONS, Notation
from museagent.bench.musixqa.from_midi import midi_sheet
from museagent.bench.musixqa.questions import page_questions
from museagent.bench.musixqa.sampling import random_sheet
from museagent.bench.musixqa.truth import score_of
from museagent.bench.musixqa.typesetting import typeset
from museagent.bench.runner.dataset import Question, write_file, write_media
from museagent.bench.wordings import Split
from museagent.errors import FileError
from museagent.formats import MIDI_SUFFIXES, score_bytes


def generate(
    folder: Path,
    *,
    seed: int,
    limit: int,
    split: Split = "all",
    notations: Sequence[Notation] = NOTATIONS,
    midi: Path | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> list[Question]:
    """Engrave pages into `folder`, each with its truth as MusicXML, until there are `limit` questions.

    The music is random, or else taken from the MIDI file, or the folder of them, that `midi` names.
    """
    files = _midi_files(midi) if midi else []
    questions: list[Question] = []
    for page in count():
        if len(questions) >= limit:
            break
        rng = random.Random(f"musixqa {split} {seed} {page}")
        sheet, picture = typeset(midi_sheet(files[page % len(files)], rng) if files else random_sheet(rng))
        name = write_media(folder, "images", ".png", picture)
        write_file(folder / "truth" / f"{Path(name).stem}.musicxml", score_bytes(score_of(sheet), ".musicxml"))
        asked = page_questions(sheet, name, rng, split=split, notations=notations)
        questions += asked if len(questions) + len(asked) <= limit else rng.sample(asked, limit - len(questions))
        if progress:
            progress(len(questions), limit)
    return questions


def _midi_files(path: Path) -> list[Path]:
    files = [file for file in (path, *sorted(path.rglob("*"))) if file.suffix.lower() in MIDI_SUFFIXES]
    if not files:
        raise FileError(path, "is not a MIDI file, nor a folder that holds one")
    return files
