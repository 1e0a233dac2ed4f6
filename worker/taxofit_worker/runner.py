"""Run one job in a child process, and keep its row true. Both modes call `Runner.run`."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from taxofit.errors import InputError, LimitError, TaxofitError, UnavailableError
from taxofit.model import load
from taxofit.pipeline.spec import JobSpec
from taxofit.store.verification import verify
from taxofit_worker.database import Database
from taxofit_worker.jobs import Attempt
from taxofit_worker.logs import log
from taxofit_worker.models import summarise
from taxofit_worker.sources import resolve_sources

_HEARTBEAT_SECONDS = 0.4
_SECRETS = "TAXOFIT_API_KEYS", "TAXOFIT_READ_KEYS", "TAXOFIT_DATABASE_URL", "TAXOFIT_BROKER_URL", "PGPASSWORD"


class _Child:
    def __init__(self, orders: dict[str, Any], environment: dict[str, str]) -> None:
        self.progress: dict[str, Any] = {}
        self.outcome: dict[str, Any] | None = None
        self.done = threading.Event()
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "taxofit_worker.child"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={name: value for name, value in os.environ.items() if name not in _SECRETS} | environment,
            start_new_session=True,
            text=True,
        )
        threading.Thread(target=self._converse, args=[orders], daemon=True).start()

    def _converse(self, orders: dict[str, Any]) -> None:
        assert self.process.stdin and self.process.stdout  # noqa: PT018
        with suppress(OSError, ValueError), self.process.stdin, self.process.stdout:
            print(json.dumps(orders), file=self.process.stdin, flush=True)
            for message in map(json.loads, self.process.stdout):
                self.progress, self.outcome = message.get("progress", self.progress), message.get("outcome")
                if self.outcome:
                    break
            else:
                self.process.wait()  # closing its input first would kill it, and hide why it ended
        self.done.set()

    def end(self) -> int:
        """End it and whatever it started, and return its exit status."""
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        return self.process.wait()


def _verify_under_lease(attempt: Attempt, folder: Path) -> None:
    """Reading a large model can take longer than a lease lasts."""
    with ThreadPoolExecutor(1) as pool:
        verifying = pool.submit(verify, folder)
        while wait([verifying], _HEARTBEAT_SECONDS).not_done:
            with suppress(UnavailableError):
                attempt.renew({})
        verifying.result()


class Runner:
    def __init__(self, database: Database, environment: dict[str, str] | None = None) -> None:
        self.database, self.settings = database, database.settings
        self._environment = environment or {}
        self._hand_back_at = float("inf")

    @property
    def draining(self) -> bool:
        return self._hand_back_at != float("inf")

    def drain(self) -> None:
        """Take no more jobs, and give the running one a while to finish before it goes back to the queue."""
        self._hand_back_at = min(self._hand_back_at, time.monotonic() + self.settings.drain_seconds)

    def run(self, id: str, alone: bool = False) -> None:
        """Safe to call for any job, any number of times: only one that is queued can be claimed."""
        if self.draining or not (attempt := Attempt.claim(self.database, id, alone)):
            return None
        about = {"job_id": id, "attempt": attempt.job["attempt"], "request_id": attempt.job["request_id"]}
        log.info("job started", extra=about)
        try:
            outcome, record = self._supervise(attempt)
        except InputError as error:
            outcome, record = "failed", partial(attempt.fail, str(error))
        except (TaxofitError, OSError) as error:
            outcome, record = "died", partial(attempt.retry, str(error))
        # If the database stays away, the lease runs out and the job is tried again.
        deadline = time.monotonic() + 3 * self.settings.lease_seconds
        while time.monotonic() < min(deadline, self._hand_back_at + 3):
            try:
                record()
                return log.info(f"job {outcome}", extra=about)
            except UnavailableError:
                time.sleep(_HEARTBEAT_SECONDS)
        log.error(f"job {outcome}, but that could not be recorded", extra=about)

    def _supervise(self, attempt: Attempt) -> tuple[str, Callable[[], None]]:
        """Wait for the child. Returns what happened, and the call that records it."""
        settings, folder = self.settings, self.settings.models_dir / attempt.model
        with self.database.write() as connection:
            given = resolve_sources(connection, settings, JobSpec.parse(**attempt.job["spec"]))
        files = {source: [str(file.path), file.name] for source, file in given.items()}
        orders = {
            "spec": attempt.job["spec"],
            "files": files,
            "folder": str(folder),
            "memory": settings.max_job_memory_bytes,
        }
        child, deadline = _Child(orders, self._environment), time.monotonic() + settings.max_job_seconds
        try:
            while not child.done.wait(_HEARTBEAT_SECONDS):
                with suppress(UnavailableError):
                    if not attempt.renew(child.progress):
                        return "was cancelled or taken over", lambda: None
                if time.monotonic() > deadline:
                    raise LimitError("The job", round(settings.max_job_seconds), "seconds", "max_job_seconds")
                if time.monotonic() > self._hand_back_at:
                    return "handed back", attempt.hand_back
        finally:
            status = child.end()
        cap = settings.max_job_memory_bytes
        match child.outcome:
            case {"seconds": seconds, "losses": losses}:
                _verify_under_lease(attempt, folder)
                return "succeeded", partial(attempt.publish, summarise(load(folder)), seconds, losses)
            case {"result": result}:
                return "succeeded", partial(attempt.conclude, result)
            case {"error": error}:
                return "failed", partial(attempt.fail, error)
            case {"out_of_memory": True} if cap:  # it would meet the same cap again
                raise LimitError("The job's memory", cap, "bytes", "max_job_memory_bytes", "Set `max_words`")
            case {"out_of_memory": True}:
                return "died", partial(attempt.retry, "it ran out of memory. Set `max_words`, or give the worker more.")
        cause = (
            "was killed, perhaps for lack of memory" if status == -signal.SIGKILL else f"crashed with status {status}"
        )
        # Some libraries just exit when they get no memory.
        advice = "TAXOFIT_MAX_JOB_MEMORY_BYTES may be too low." if cap else "The worker's log may say more."
        return "died", partial(attempt.retry, f"its process {cause}. {advice}")
