import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

import pytest

from museagent.api.library import add_to_library, list_pieces
from museagent.api.search import search
from museagent.errors import MuseAgentError

# A network namespace with nothing but loopback, from which no process of Ray's can reach anything.
ISOLATED = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]


def can_isolate():
    return shutil.which("unshare") and not subprocess.run([*ISOLATED, "true"], capture_output=True).returncode


@pytest.fixture
def no_ray(monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)


@pytest.mark.parametrize("address", ["local", "", "6379", "localhost:99999"])
def test_a_cluster_is_never_started(folder, no_ray, address):
    with pytest.raises(MuseAgentError, match="not the address of a running Ray cluster"):
        add_to_library(folder, cluster=address)


def test_an_address_that_does_not_answer_fails_at_once(folder, no_ray):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(MuseAgentError, match="no Ray cluster answers"):
            add_to_library(folder, cluster=f"127.0.0.1:{deaf.getsockname()[1]}")


def test_a_ray_worker_that_is_killed_loses_nothing(folder):
    if not find_spec("ray") or not can_isolate():
        pytest.skip("needs the cluster extra, and a network namespace to keep Ray in")
    shutil.copy(Path(__file__).parents[2] / "examples" / "minuet.pdf", folder)
    with tempfile.TemporaryDirectory() as scratch:  # short enough for the paths of Ray's sockets
        settings = {"HOME": scratch, "RAY_TMPDIR": scratch, "RAY_USAGE_STATS_ENABLED": "0"}
        settings["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # makes Ray listen on loopback
        command = [*ISOLATED, sys.executable, str(Path(__file__).with_name("on_local_ray.py")), str(folder)]
        run = subprocess.run(command, env=os.environ | settings, capture_output=True, encoding="utf-8")
    assert run.returncode == 0, run.stderr
    report = json.loads(run.stdout)
    assert len(report["added"]) == len(list_pieces()) == 4 and not report["failures"]
    assert [piece.kind for piece in list_pieces()].count("pages") == 1
    assert [hit.title for hit in search(pitch="E5 D#5 E5 D#5 E5 B4")] == ["Für Elise"]
