"""How many cores this process may really use. Numerical libraries count the host's, and then get throttled."""

import math
import os
from contextlib import suppress
from pathlib import Path

_THREAD_SETTINGS = "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS"
_QUOTA_FILES = ["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]  # of cgroups 2 and 1


def usable_cpus(cgroup: Path = Path("/sys/fs/cgroup")) -> int:
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for names in _QUOTA_FILES:
        with suppress(OSError, ValueError):  # no such file, or `max`
            quota, period = (int(field) for name in names for field in (cgroup / name).read_text().split())
            count = min(count, math.ceil(quota / period)) if quota > 0 else count
    return count


def respect_cpu_quota() -> None:
    """Call before numpy loads. Child processes inherit it, and what the user has set stands."""
    if (count := usable_cpus()) < (os.cpu_count() or 1) and "OMP_NUM_THREADS" not in os.environ:
        for name in _THREAD_SETTINGS:
            os.environ.setdefault(name, str(count))
