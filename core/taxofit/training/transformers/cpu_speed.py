"""Two things that make a CPU run a transformer faster, with the same results."""

from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import torch
from torch.nn.functional import scaled_dot_product_attention
from torch.overrides import TorchFunctionMode

_MOST_LANES = 4  # more would wait for each other in Python


class AttentionInFloat32(TorchFunctionMode):
    """On short texts, a CPU's attention is several times slower in bfloat16."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is not scaled_dot_product_attention or not args or not args[0].is_cpu:
            return func(*args, **kwargs or {})
        widened = {name: _widened(value) for name, value in (kwargs or {}).items()}
        return func(*map(_widened, args), **widened).to(args[0].dtype)


def _widened(value: Any) -> Any:
    return value.float() if isinstance(value, torch.Tensor) and value.is_floating_point() else value


def in_lanes[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item], device: torch.device
) -> Generator[Result, None, None]:
    """`map`, with a share of the cores for each of a few items, since small products divide poorly among them all."""
    threads = torch.get_num_threads()
    lanes = min(threads, _MOST_LANES) if device.type == "cpu" else 1
    pool = ThreadPoolExecutor(lanes, initializer=_use_threads, initargs=(threads // lanes,))
    try:
        yield from pool.map(work, items)
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(threads)


def _use_threads(count: int) -> None:
    torch.get_num_threads()  # a thread's first call would otherwise reset the number
    torch.set_num_threads(count)
