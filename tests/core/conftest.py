import io
import shutil
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path

import pytest

from museagent.cli import main


@dataclass
class Run:
    status: int
    out: str
    err: str


@pytest.fixture
def study(tmp_path):
    """Eleven bars for piano, with a little of everything."""
    return Path(shutil.copy(Path(__file__).with_name("study.abc"), tmp_path))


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
