"""Adds a folder on a new local Ray cluster, and kills the first worker that starts to read. Run by test_cluster.py."""

import socket
import subprocess
import sys
import time
from contextlib import suppress
from unittest import mock


def kill_a_reader(run):
    import psutil  # Ray brings its own

    while run.poll() is None:
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                if "".join(process.cmdline()).startswith("ray::read_parcel"):
                    process.kill()
                    return
        time.sleep(0.05)
    sys.exit("no worker was seen reading")


def main(folder):
    import ray

    # The head's API server is what asks cloud providers' metadata addresses; so does the search for a TPU.
    unwanted = dict.fromkeys(("start_api_server", "start_monitor", "start_log_monitor"), mock.DEFAULT)
    with mock.patch.multiple("ray._private.node.Node", **unwanted):
        cluster = ray.init("local", num_cpus=1, resources={"TPU": 0}, object_store_memory=80 * 2**20)
    command = ["library", "add", folder, "--json", "--cluster", cluster.address_info["address"]]
    try:
        with subprocess.Popen([sys.executable, "-c", "from museagent.cli import main; main()", *command]) as run:
            kill_a_reader(run)
    finally:
        ray.shutdown()
    return run.returncode


if __name__ == "__main__":
    interfaces = [name for _, name in socket.if_nameindex()]
    if interfaces != ["lo"]:
        sys.exit(f"this must run in a network namespace that has only loopback, not {interfaces}")
    sys.exit(main(sys.argv[1]))
