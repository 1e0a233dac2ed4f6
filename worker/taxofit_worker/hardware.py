"""Which queues a worker may serve, and which GPU is its own."""

import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from taxofit.errors import UnavailableError

_LIST_GPUS = """
from torch import cuda
from taxofit.training.device import why_no_gpu
print(*(cuda.get_device_properties(n).uuid for n in range(cuda.device_count())))
raise SystemExit(0 if cuda.device_count() else why_no_gpu())
"""


@dataclass
class Assignment:
    queues: list[str]
    environment: dict[str, str]  # for the job's process
    gpu_lock: BaseFileLock | None = None


def visible_gpus() -> tuple[list[str], str]:
    """Their ids, or else why there are none. Asked of another process, so that the worker never loads torch."""
    probe = subprocess.run([sys.executable, "-P", "-c", _LIST_GPUS], capture_output=True, text=True, check=False)
    if probe.returncode:
        return [], probe.stderr.strip().rpartition("\n")[2] or f"the probe ended with status {probe.returncode}"
    return probe.stdout.split(), ""


def assign_hardware(queue: str | None, gpus: list[str], locks: Path, why_none: str = "") -> Assignment:
    """Take the first GPU that no other worker holds. Every worker also serves `auto` jobs."""
    for gpu in gpus:
        try:
            (lock := FileLock(locks / f"gpu-{gpu}")).acquire(timeout=0)
        except Timeout:
            continue
        return Assignment(["gpu", "auto", *([] if queue else ["cpu"])], {"CUDA_VISIBLE_DEVICES": f"GPU-{gpu}"}, lock)
    if queue == "gpu":
        cause = "every GPU here already has a worker" if gpus else f"torch finds no CUDA device here ({why_none})"
        raise UnavailableError(f"Cannot serve the gpu queue: {cause}. Use `--queue cpu`.")
    return Assignment(["cpu", "auto"], {"TAXOFIT_DEVICE": "cpu"})
