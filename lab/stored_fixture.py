"""Makes tests/core/stored/VERSION.zip, a data folder of this release: python -m lab.stored_fixture

It uses every table, on examples/minuet.*. Later releases must open it, so a released one is never made again.
"""

import os
import shutil
import tempfile
from dataclasses import replace
from datetime import datetime
from importlib.metadata import version
from pathlib import Path

import museagent
from museagent import formats
from museagent.agent.conversation import Conversation
from museagent.api import corrections, library, takes
from museagent.score import Performance
from museagent.score.edits import Edit
from museagent.store import database
from museagent.synth import piano
from museagent.synth.piano_recording import write_sound
from museagent.web import shelf, uploads

PROJECT = Path(__file__).parents[1]


def fill(music: Path) -> None:
    score, pdf = (Path(shutil.copy(PROJECT / "examples" / name, music)) for name in ("minuet.abc", "minuet.pdf"))
    take, sound = music / "take.mid", music / "take.flac"
    museagent.read(score, take)
    notes = [note for note in formats.read_performance(take).notes if note.onset < 12]
    write_sound(sound, piano.render(Performance(tuple(notes))), 16_000)
    slip = next(note for note in notes if note.pitch == 76)  # the E that opens bar 3
    played = (replace(note, pitch=75) if note is slip else note for note in notes)
    formats.write_performance(Performance(tuple(played)), take)

    for file in (score, pdf, sound):
        library.add_to_library(file, jobs=1)
    library.edit_piece(1, {"shelfmark": "Bä 114", "tags": "first year"})
    library.link_recording(3, 2)

    graded = museagent.grade(take, score, player="Zoë", date=datetime(2025, 3, 1, 17, 30))
    takes.comment_on_bar(1, 3, "E, not E♭")
    takes.dismiss_finding(1, next(finding.id for finding in graded.grading.findings if finding.is_error))
    Conversation([score]).ask("What is the highest note in bar 3?")

    last_note = next(chord for chord in museagent.read(score).score.bars[15].chords if chord.staff == 1).notes[0]
    corrections.correct(score, 15, Edit("step", last_note.id, steps=2))
    corrections.correct(score, 0, Edit("heading", title="Menuett", composer="Christian Petzold"))
    folder = uploads.new_folder(shelf.AREA)
    shelf.add([Path(shutil.copy(score, folder))], folder)

    database.compact()
    pdf.unlink()
    sound.unlink()


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["MUSEAGENT_HOME"] = str(Path(scratch, "home"))
        Path(scratch, "music").mkdir()
        fill(Path(scratch, "music"))
        shutil.make_archive(str(PROJECT / "tests" / "core" / "stored" / version("museagent")), "zip", scratch)


if __name__ == "__main__":
    main()
