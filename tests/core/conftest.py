import io
import shutil
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path

import pytest

from museagent.cli import main
from museagent.formats import read_score, write_performance
from museagent.score import Performance, PlayedNote
from museagent.score.repeats import unfold


@dataclass
class Run:
    status: int
    out: str
    err: str


@pytest.fixture
def study(tmp_path):
    """Eleven bars for piano, with a little of everything."""
    return Path(shutil.copy(Path(__file__).with_name("study.abc"), tmp_path))


def play(score_path, path, *, wrong_in=None, missing_in=None, slow_in=None):
    """Write a MIDI take at 84 beats a minute. A fault goes on the right hand's first note in the bar that is named."""
    score = read_score(score_path)
    notes, now = [], 0.0
    for index in unfold(score):
        bar = score.bars[index]
        beat_s = 60 / 84 * (1.6 if bar.number == slow_in else 1)
        for chord in bar.chords:
            first = (chord.staff, chord.onset) == (1, 0)
            for note in () if first and bar.number == missing_in else chord.notes:
                onset, pitch = (
                    now + beat_s * chord.onset - 0.06 * bool(chord.grace),
                    note.pitch.midi + (first and bar.number == wrong_in),
                )
                notes += [] if note.tied else [PlayedNote(onset, onset + 0.9 * beat_s * (chord.duration or 0.1), pitch)]
        now += beat_s * bar.length
    write_performance(Performance(tuple(sorted(notes, key=lambda note: note.onset))), path)
    return path


@pytest.fixture
def take(study):
    return play(study, study.with_name("take.mid"), wrong_in=9, missing_in=10, slow_in=2)


@pytest.fixture
def clean_take(study):
    return play(study, study.with_name("clean.mid"))


@pytest.fixture
def other_take(tmp_path):
    """Of another piece, in E flat."""
    other = tmp_path / "other.abc"
    other.write_text("X:1\nM:4/4\nL:1/4\nK:Eb\n" + "E G B e|[EGB]2 [DFB]2|A c B D|[EGB]4|" * 4)
    return play(other, tmp_path / "other.mid")


@pytest.fixture
def museagent(monkeypatch):
    """Runs the command line in this process."""

    def run(*arguments, typed=""):
        monkeypatch.setattr(sys, "argv", ["museagent", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        with (
            redirect_stdout(io.StringIO()) as out,
            redirect_stderr(io.StringIO()) as err,
            pytest.raises(SystemExit) as end,
        ):
            main()
        return Run(end.value.code or 0, out.getvalue(), err.getvalue())

    return run
