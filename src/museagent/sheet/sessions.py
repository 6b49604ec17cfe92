"""ONNX models, each loaded once."""

from functools import cache
from pathlib import Path

import onnxruntime


@cache
def session(path: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # pages run side by side instead
    options.enable_cpu_mem_arena = False  # every page has another size, so an arena only grows
    options.enable_mem_pattern = False
    options.add_session_config_entry("session.set_denormal_as_zero", "1")
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
