"""Mend what crashes leave behind. Every API replica and worker does this, and all steps are safe to repeat."""

import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from sqlalchemy import Exists, delete, insert, select, update

from taxofit.support.atomic import clear_dead_drafts, remove
from taxofit_worker.background import repeat
from taxofit_worker.database import Database
from taxofit_worker.jobs import UNFINISHED, finish, forget, model_id, retry_or_fail
from taxofit_worker.models import MODEL_ID
from taxofit_worker.tables import Now, findings, jobs, models, queues
from taxofit_worker.uploads import ABANDONED_SECONDS, PARTIAL

if TYPE_CHECKING:
    from taxofit_worker.broker import Broker

NO_GPU_WORKER = "waiting for a GPU worker; none is running"
_FORGET_EVERY_SECONDS, _FORGET_AT_ONCE = 60, 500
_FINDINGS_SECONDS = 7 * 24 * 3600


class Sweeper:
    def __init__(self, database: Database, broker: Broker | None, serving: Sequence[str] = ()) -> None:
        self.database, self.settings, self.broker, self.serving = database, database.settings, broker, serving
        self._next_forgetting = 0.0

    def start(self, stop: threading.Event) -> None:
        repeat(self.sweep, self.settings.lease_seconds / 8, stop)

    def sweep(self) -> None:
        self._clear_files()  # first, since on a full disk the database cannot be written
        self.database.reserve.refill()
        with self.database.write() as connection:
            expired = (jobs.c.state == "running") & (jobs.c.due_at < Now())
            retry_or_fail(connection, expired, "its worker stopped answering.", self.settings.max_attempts)
            for name in self.serving:
                connection.execute(delete(queues).where(queues.c.name == name))
                connection.execute(insert(queues).values(name=name, served_at=Now()))
        self._forget_old_jobs()
        if self.broker:
            self._watch_gpu_queue()
            self._resend(self.broker)

    def _forget_old_jobs(self) -> None:
        """A job is kept for as long as its model is."""
        if time.monotonic() < self._next_forgetting:
            return
        self._next_forgetting = time.monotonic() + _FORGET_EVERY_SECONDS
        has_model = select(models.c.id).where(models.c.job == jobs.c.id).exists()
        spent = select(jobs.c.id).where(jobs.c.state.not_in(UNFINISHED), ~has_model).order_by(jobs.c.id.desc())
        stale = select(jobs.c.id).where(jobs.c.finished_at < Now() - _FINDINGS_SECONDS)
        with self.database.write() as connection:
            connection.execute(delete(findings).where(findings.c.job.in_(stale)))
            oldest = connection.execute(spent.offset(self.settings.max_kept_jobs).limit(_FORGET_AT_ONCE)).scalars()
            forget(connection, self.settings.models_dir, oldest.all())

    def _watch_gpu_queue(self) -> None:
        def served_within(seconds: float) -> Exists:
            return select(queues).where(queues.c.name == "gpu", queues.c.served_at > Now() - seconds).exists()

        waiting, patience = (jobs.c.state == "queued") & (jobs.c.queue == "gpu"), self.settings.gpu_wait_seconds
        error = (
            f"The job asks for CUDA, and no GPU worker has run for {patience:g} seconds. "
            "Start `taxofit worker --queue gpu`, or use the device `auto`."
        )
        with self.database.write() as connection:
            served = connection.execute(select(served_within(self.settings.lease_seconds))).scalar()
            connection.execute(update(jobs).where(waiting).values(stage=None if served else NO_GPU_WORKER))
            if not served:
                overdue = waiting & (jobs.c.created_at < Now() - patience) & ~served_within(patience)
                finish(connection, overdue, "failed", error=error)

    def _resend(self, broker: Broker) -> None:
        """A job that still waits while its queue is empty has lost its message."""
        due = (jobs.c.state == "queued") & (jobs.c.due_at < Now())
        for waiting in self.database.rows(select(jobs.c.queue).where(due).distinct()):
            if broker.is_empty(queue := waiting["queue"]):
                lost = due & (jobs.c.queue == queue)
                with self.database.write() as connection:
                    ids = sorted(connection.execute(select(jobs.c.id).where(lost)).scalars())
                    connection.execute(update(jobs).where(lost).values(due_at=Now() + self.settings.lease_seconds / 2))
                for id in ids:
                    broker.send(id, queue)

    def _clear_files(self) -> None:
        for partial in self.settings.files_dir.glob(f"*{PARTIAL}"):
            with suppress(FileNotFoundError):
                if partial.stat().st_mtime < time.time() - ABANDONED_SECONDS:
                    partial.unlink()
        clear_dead_drafts(self.settings.models_dir)
        found = {path: named for path in self.settings.models_dir.iterdir() if (named := MODEL_ID.search(path.name))}
        published = {row["id"] for row in self.database.rows(select(models.c.id))}
        for path, named in found.items():
            if path.name not in published and self._is_abandoned(named[1], named[0]):
                remove(path)

    def _is_abandoned(self, job_id: str, folder: str) -> bool:
        """A folder that this database knows nothing of is kept: the database may be the wrong one, or an old backup."""
        model = select(models.c.id).where(models.c.job == jobs.c.id).scalar_subquery().label("published")
        return any(
            job["published"] != folder
            and int(folder.rpartition("-")[2]) <= job["attempt"]
            and not (job["state"] == "running" and model_id(job_id, job["attempt"]) == folder)
            for job in self.database.rows(select(jobs.c.state, jobs.c.attempt, model).where(jobs.c.id == job_id))
        )
