import os
import subprocess
import sys
import time

from museagent.api.library import add_to_library, list_pieces
from museagent.api.search import search
from museagent.library.workers import CrashError, run_here


class Fatal:
    """Ends the process that receives it."""

    def __reduce__(self):
        return os._exit, (1,)


def test_a_job_that_crashes_its_process_fails_alone():
    results = list(run_here(str, [1, Fatal(), 2, 3], processes=2))
    assert sorted(result for _, result in results if isinstance(result, str)) == ["1", "2", "3"]
    assert [type(job) for job, result in results if isinstance(result, CrashError)] == [Fatal]


def test_a_killed_run_resumes_and_can_be_searched_meanwhile(folder):
    text = (folder / "elise.abc").read_text(encoding="utf-8")
    for number in range(30):
        (folder / f"a{number}.abc").write_text(text.replace("Für", str(number)), encoding="utf-8")
    script = f"from museagent.api.library import add_to_library; add_to_library({str(folder)!r}, jobs=2)"
    with subprocess.Popen([sys.executable, "-c", script]) as run:
        while run.poll() is None and not search(pitch="E5 D#5 E5 D#5 E5 B4"):
            time.sleep(0.05)
        run.kill()
    kept = len(list_pieces())
    report = add_to_library(folder, jobs=1)
    assert 0 < kept == report.unchanged and len(report.added) == 33 - kept
    assert len(list_pieces()) == 33 and len(search(pitch="E5 D#5 E5 D#5 E5 B4", limit=99)) == 31
