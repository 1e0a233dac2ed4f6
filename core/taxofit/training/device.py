"""All that differs between CPU and CUDA."""

import math

import numpy as np
import torch

from taxofit.errors import UnavailableError
from taxofit.support.cpus import usable_cpus


def choose_device(wanted: str = "auto") -> torch.device:
    if wanted == "cuda" and not torch.cuda.is_available():
        raise UnavailableError(
            f"The device `cuda` was asked for, but torch finds no GPU here ({why_no_gpu()}). Use `auto` or `cpu`, "
            "or install a CUDA build of torch on a machine with a GPU."
        )
    torch.set_num_threads(min(torch.get_num_threads(), usable_cpus()))
    return torch.device("cuda" if wanted != "cpu" and torch.cuda.is_available() else "cpu")


def why_no_gpu() -> str:
    try:
        torch.cuda.init()
    except (AssertionError, RuntimeError) as error:  # such as a CPU build, or a driver that is too old
        return f"torch {torch.__version__}: {' '.join(str(error).split())[:300]}"
    return "none is visible"


def device_name(device: torch.device) -> str:
    return f"cuda ({torch.cuda.get_device_name(device)})" if device.type == "cuda" else "cpu"


def has_bfloat16(device: torch.device) -> bool:
    """In hardware. Emulated, it is far slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu._is_avx512_bf16_supported())


def runs_ahead(device: torch.device) -> bool:
    """Whether work is queued, so that asking for any result, even a size, makes the host wait for all of it."""
    return device.type == "cuda"


class Scratch:
    """Buffers that every step reuses. Fresh ones would cost a CPU more in page faults than in arithmetic."""

    def __init__(self, device: torch.device) -> None:
        self._device = device
        self._buffers: dict[str, torch.Tensor] = {}

    def __call__(self, name: str, *shape: int) -> torch.Tensor:
        size = math.prod(shape)
        if name not in self._buffers or len(self._buffers[name]) < size:
            # numpy asks the system for huge pages, and torch does not.
            self._buffers[name] = torch.as_tensor(np.empty(size, np.float32), device=self._device)
        return self._buffers[name][:size].view(shape)
