"""Threads for work that is too slow for the event loop. Each lane has its own, and a bounded queue."""

import asyncio
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from anyio import CancelScope, CapacityLimiter
from anyio.to_thread import run_sync
from fastapi import Request

from taxofit.support.cancellation import Abandoned, caller_left
from taxofit_worker.errors import BusyError


class Place:
    """One request's place in a lane. Its work stops when its caller hangs up."""

    def __init__(self, threads: CapacityLimiter) -> None:
        self._threads, self._left, self._waiting = threads, threading.Event(), CancelScope()

    async def run[Result](self, work: Callable[[], Result]) -> Result:
        def watched() -> Result:
            caller_left.set(self._left)  # in the thread's own context, which no later request inherits
            return work()

        if not self._left.is_set():
            with CancelScope() as self._waiting:  # which ends a wait for a thread; running work stops by itself
                return await run_sync(watched, limiter=self._threads)
        raise Abandoned

    async def watch(self, request: Request) -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass
        self._left.set()
        self._waiting.cancel()


class Lane:
    def __init__(self, kind: str, threads: int, places: int, setting: str) -> None:
        self._threads, self._free = CapacityLimiter(threads), places
        self._refusal = f"The number of {kind} requests in hand", places, "requests", setting, "Try again shortly"

    def check_room(self) -> None:
        if not self._free:
            raise BusyError(*self._refusal)

    @asynccontextmanager
    async def place(self, request: Request) -> AsyncIterator[Place]:
        """The request's body must have been read."""
        self.check_room()
        self._free -= 1
        watcher = asyncio.create_task((place := Place(self._threads)).watch(request))
        try:
            yield place
        finally:
            watcher.cancel()
            self._free += 1

    async def run[Result](self, request: Request, work: Callable[[], Result]) -> Result:
        async with self.place(request) as place:
            return await place.run(work)
