"""Where the converted model is kept, and its making on first use."""

import os
import subprocess
import sys
import zlib
from importlib.metadata import version
from pathlib import Path

from platformdirs import user_cache_path

from museagent.errors import FileError, MuseAgentError

SAMPLE_RATE = 44_100
HOP = 1024
FFT_SIZE = 4096
FRAMES = 691  # the 16 seconds that it was trained on
SUSTAIN, SOFT = -64, -67
SYMBOLS = (SUSTAIN, SOFT, *range(21, 109))
NETWORK_FILE, TABLES_FILE = "network.onnx", "tables.npz"


def converted_model() -> Path:
    """The folder with both files. Each is written whole, and the network last."""
    home = Path(os.environ.get("MUSEAGENT_HOME") or user_cache_path("museagent", appauthor=False)).expanduser()
    exporter = zlib.crc32(Path(__file__).with_name("export.py").read_bytes())
    folder = home / "models" / f"transkun-{version('transkun')}-{exporter:08x}"
    if not all((folder / name).is_file() for name in (NETWORK_FILE, TABLES_FILE)):
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise FileError(folder, f"cannot keep Transkun's model here ({error.strerror})") from error
        command = [sys.executable, "-P", "-m", f"{__package__}.export", str(folder)]
        result = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if result.returncode:
            cause = result.stderr.strip().rpartition("\n")[2] or f"status {result.returncode}"
            raise MuseAgentError(f"Transkun could not be prepared ({cause}); use --engine builtin")
    return folder
