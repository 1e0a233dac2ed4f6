"""Stop long work whose caller has left. Loops call `check`, and whoever runs the work says what to watch."""

from contextvars import ContextVar
from threading import Event

caller_left: ContextVar[Event | None] = ContextVar("caller_left", default=None)


class Abandoned(Exception):
    """Nobody waits for the result."""


def check() -> None:
    if (event := caller_left.get()) and event.is_set():
        raise Abandoned
