"""ONNX Runtime sessions."""

import contextlib
import functools
import os
import sys
from pathlib import Path
from typing import Any

# ONNX Runtime reports usage to Microsoft unless this is set before it loads.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import numpy as np
import onnxruntime as ort

from dejadit.arrays import Floats
from dejadit.errors import DejaditError

__all__ = ["Stage", "check_gpu", "gpu_session", "ort", "probe_weights", "signed_weights_overflow"]
_PROBE_WIDTH = 64
GPU_PROVIDER = "CUDAExecutionProvider"


@functools.cache
def _share_one_arena() -> None:
    """Each session would otherwise keep the memory of its own largest batch for good."""
    ort.disable_telemetry_events()
    kind = ort.OrtAllocatorType.ORT_ARENA_ALLOCATOR
    device = ort.OrtMemoryInfo("Cpu", kind, 0, ort.OrtMemType.DEFAULT)
    ort.create_and_register_allocator(device, ort.OrtArenaCfg(0, -1, -1, -1))


class Stage:
    """One graph. Any number of threads may run it at once."""

    def __init__(self, path: Path, unsigned_weights: bool) -> None:
        _share_one_arena()
        options = ort.SessionOptions()
        options.add_session_config_entry("session.use_env_allocators", "1")
        options.add_session_config_entry("session.x64quantprecision", str(int(unsigned_weights)))
        options.intra_op_num_threads = 1  # Cores are filled by workers, each with its own batch.
        options.enable_mem_pattern = False  # It plans for one batch size, and ours always changes.
        options.log_severity_level = 3
        self._session = ort.InferenceSession(path, options, ["CPUExecutionProvider"])
        self._inputs = [value.name for value in self._session.get_inputs()]
        self._outputs = [value.name for value in self._session.get_outputs()]

    def __call__(self, *inputs: Floats) -> list[Floats]:
        feed = dict(zip(self._inputs, inputs, strict=True))
        return self._session.run(self._outputs, feed)  # type: ignore[no-any-return]


def probe_weights() -> Floats:
    """One full weight in each two neighbours. Any other way of pairing them would overflow."""
    patterns = np.array([[1, 0, 1, 0], [0, 1, 1, 0], [1, 0, 0, 1], [0, 1, 0, 1]], np.float32)
    return np.tile(patterns, (16, _PROBE_WIDTH // 4))


def signed_weights_overflow(probe: Path) -> bool:
    """They are scaled not to; see `graph.py`. Unsigned ones never do, but are half as fast."""
    stage = Stage(probe, unsigned_weights=False)
    sums = (stage(np.ones((lines, _PROBE_WIDTH), np.float32))[0] for lines in (1, 7))
    return not all(np.allclose(each, _PROBE_WIDTH / 2, rtol=0.01) for each in sums)


def check_gpu() -> None:
    if GPU_PROVIDER not in ort.get_available_providers():
        raise DejaditError(
            "--device cuda needs ONNX Runtime's GPU build. Install it with: pip install "
            "'dejadit[gpu]' && pip install --force-reinstall --no-deps onnxruntime-gpu"
        )


def gpu_session(path: Path) -> Any:
    """ONNX Runtime would otherwise go on with the CPU, and say so only in its log."""
    _load_cuda_libraries()
    options = ort.SessionOptions()
    options.intra_op_num_threads, options.enable_mem_pattern, options.log_severity_level = (
        1,
        False,
        4,
    )
    missing = DejaditError("--device cuda finds no NVIDIA GPU that works. Check `nvidia-smi`.")
    try:
        session = ort.InferenceSession(path, options, [GPU_PROVIDER], enable_fallback=False)
    except RuntimeError as error:
        raise missing from error
    if GPU_PROVIDER not in session.get_providers():
        raise missing
    return session


@functools.cache
def _load_cuda_libraries() -> None:
    ort.disable_telemetry_events()
    ort.set_default_logger_severity(4)
    if ort.get_device() == "GPU":
        with contextlib.redirect_stdout(sys.stderr):
            ort.preload_dlls()
