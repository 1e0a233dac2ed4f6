"""Chores that a process repeats while it runs."""

import threading
from collections.abc import Callable

from taxofit.errors import UnavailableError
from taxofit_worker.logs import log


def repeat(action: Callable[[], object], seconds: float, stop: threading.Event) -> threading.Thread:
    """Call `action` on a thread of its own until `stop`, whatever it raises."""

    def loop() -> None:
        failing = False
        while not stop.is_set():
            try:
                action()
                failing = False
            except UnavailableError as error:
                if not failing:
                    log.warning(str(error))
                failing = True
            except Exception:
                log.exception("a background task failed")
            stop.wait(seconds)

    thread = threading.Thread(target=loop, daemon=True)
    thread.start()
    return thread
