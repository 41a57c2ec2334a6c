"""ONNX Runtime, set up for our graphs. Import it only through this module."""

import os
from pathlib import Path

# Its builds report each use to their maker, unless this is set before they load.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ.setdefault("ORT_GQA_DISABLE_FLASH_ATTENTION", "1")  # the plain kernel is faster for one token

import onnxruntime


def open_session(model: Path | bytes, threads: int = 1) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.enable_mem_pattern = False
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
