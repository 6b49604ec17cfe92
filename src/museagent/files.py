"""Handling files safely: a failed write leaves the old file as it was, and threads take turns with PDFs."""

import os
import threading
from pathlib import Path

PDFIUM = threading.RLock()  # held around every use of PDFium, which is not thread-safe even across documents


def write_atomically(path: Path, data: bytes) -> None:
    """Write beside `path`, then rename over it. Raises `OSError`."""
    target = path.resolve()
    partial = target.with_name(f".{os.getpid()}-{os.urandom(4).hex()}.partial")
    try:
        with partial.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
