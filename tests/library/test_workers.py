import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from museagent.api import library_adding
from museagent.api.library import add_to_library, list_pieces
from museagent.api.library_reading import read_parcel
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


def test_a_ray_worker_that_is_killed_loses_nothing(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # or Ray trades 127.0.0.1 for a routable address
    ray = pytest.importorskip("ray")
    # Even with the dashboard and usage statistics off, this process would ask cloud providers' metadata addresses.
    monkeypatch.setattr("ray._private.node.Node.start_api_server", lambda *_, **__: None)
    killed = str(tmp_path / "killed")

    def die_once(parcel):
        if parcel.job.source.path.stem == "lindenbaum" and not Path(killed).exists():
            Path(killed).touch()
            os.kill(os.getpid(), 9)
        return read_parcel(parcel)

    monkeypatch.setattr(library_adding, "read_parcel", die_once)
    monkeypatch.setenv("HOME", str(tmp_path))  # Ray keeps a token there
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    cluster = ray.init(
        "local", num_cpus=1, include_dashboard=False, object_store_memory=80 * 2**20, _node_ip_address="127.0.0.1"
    )
    try:
        assert cluster.address_info["address"].startswith("127.0.0.1:")
        report = add_to_library(folder, cluster=cluster.address_info["address"])
    finally:
        ray.shutdown()
    assert Path(killed).exists() and not report.failures
    assert sorted(piece.title for piece in list_pieces()) == ["Der Lindenbaum", "Für Elise", "Twinkle"]
