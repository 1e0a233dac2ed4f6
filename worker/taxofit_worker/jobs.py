"""A job's life. Its row is its only state, and every change to it is one guarded update."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sqlalchemy import ColumnElement, Connection, RowMapping, delete, func, insert, select, update

from taxofit.constraints.findings import Finding
from taxofit.errors import InputError, NotFoundError
from taxofit.pipeline.spec import JobSpec
from taxofit.support.atomic import remove
from taxofit_worker.database import Database, find
from taxofit_worker.errors import ConflictError, QueueFullError
from taxofit_worker.logs import log, request_id
from taxofit_worker.models import MODEL_ID, add_model, check_alias
from taxofit_worker.sources import resolve_sources
from taxofit_worker.tables import Now, findings, jobs, models, new_id, stage_times

QUEUE_OF_DEVICE = {"auto": "auto", "cpu": "cpu", "cuda": "gpu"}
UNFINISHED = "queued", "running"
# A frozen runner stops renewing its lease, and then holds up no other job.
ANY_RUNNING = select(jobs.c.id).where(jobs.c.state == "running", jobs.c.due_at >= Now()).correlate(None).exists()


def submit(database: Database, spec: JobSpec, idempotency_key: str | None = None) -> RowMapping:
    settings, fields = database.settings, spec.model_dump()
    with database.write() as connection:
        same_key = select(jobs).where(jobs.c.idempotency_key == idempotency_key)
        if idempotency_key and (earlier := connection.execute(same_key).mappings().first()):
            if JobSpec(**earlier["spec"]) != spec:
                raise InputError(
                    f"That Idempotency-Key belongs to job {earlier['id']}, which has another spec. Use a new key."
                )
            return earlier
        resolve_sources(connection, settings, spec)
        check_alias(spec.alias)
        queued = connection.execute(select(func.count()).where(jobs.c.state == "queued")).scalar_one()
        if queued >= settings.max_queued_jobs:
            raise QueueFullError("The queue", settings.max_queued_jobs, "jobs", "max_queued_jobs", "Wait")
        row: dict[str, Any] = {
            "id": new_id(),
            "idempotency_key": idempotency_key,
            "request_id": request_id.get(),
            "spec": fields,
        }
        row |= {"queue": QUEUE_OF_DEVICE[spec.device], "state": "queued", "progress": 0, "losses": []}
        row |= {"attempt": 0, "failures": 0, "due_at": Now() + settings.lease_seconds / 4, "created_at": Now()}
        connection.execute(insert(jobs).values(row))
        job = find(connection, jobs, row["id"])
    log.info("job queued", extra={"job_id": job["id"]})
    return job


def cancel(database: Database, id: str) -> RowMapping:
    """The runner, if there is one, notices at its next heartbeat."""

    def change(connection: Connection) -> None:
        if find(connection, jobs, id)["state"] in UNFINISHED:
            finish(connection, jobs.c.id == id, "cancelled")

    database.free_space(change)  # its files cannot be deleted until it ends
    job = database.get(jobs, id)
    if job["state"] != "cancelled":
        raise ConflictError(f"Job {id} has already {job['state']}, so it cannot be cancelled.")
    return job


def delete_job(database: Database, id: str) -> None:
    """Its model stays."""

    def change(connection: Connection) -> None:
        if (state := find(connection, jobs, id)["state"]) in UNFINISHED:
            raise ConflictError(f"Job {id} is {state}. Cancel it first.")
        forget(connection, database.settings.models_dir, [id])

    database.free_space(change)


def forget(connection: Connection, models_dir: Path, ids: Sequence[str]) -> None:
    """Delete finished jobs, and what their attempts left, which without their rows would never be swept."""
    kept = set(connection.execute(select(models.c.id).where(models.c.job.in_(ids))).scalars())
    for path in models_dir.iterdir():
        if (named := MODEL_ID.search(path.name)) and named[1] in ids and path.name not in kept:
            remove(path)
    connection.execute(update(models).where(models.c.job.in_(ids)).values(job=None))
    for column in findings.c.job, stage_times.c.job, jobs.c.id:
        connection.execute(delete(column.table).where(column.in_(ids)))


def findings_of(database: Database, id: str) -> list[Finding]:
    for row in database.rows(select(findings).where(findings.c.job == database.get(jobs, id)["id"])):
        return row["rows"]
    raise NotFoundError(f"Job {id} has no findings. Only a dry run has them, for a week after it has succeeded.")


def finish(connection: Connection, which: ColumnElement[bool], state: str, **values: Any) -> bool:
    change = update(jobs).where(which).values(state=state, stage=None, finished_at=Now(), **values)
    return bool(connection.execute(change).rowcount)


def requeue(connection: Connection, which: ColumnElement[bool], **values: Any) -> None:
    connection.execute(
        update(jobs).where(which).values(state="queued", stage=None, progress=0, losses=[], due_at=Now(), **values)
    )


def retry_or_fail(connection: Connection, which: ColumnElement[bool], reason: str, max_attempts: int) -> None:
    error = f"The job was given up after {max_attempts} attempts. In the last, {reason}"
    finish(connection, which & (jobs.c.failures + 1 >= max_attempts), "failed", error=error)
    requeue(connection, which, failures=jobs.c.failures + 1)


def model_id(job_id: str, attempt: int) -> str:
    """Each attempt writes a folder of its own, so a stale runner can never touch a published model."""
    return f"{job_id}-{attempt}"


@dataclass
class Attempt:
    """One runner's hold on a job. Once the job is cancelled or claimed again, nothing that it does counts."""

    database: Database
    job: RowMapping

    @classmethod
    def claim(cls, database: Database, id: str, alone: bool = False) -> Attempt | None:
        """With `alone`, only if no other job is running."""
        due = Now() + database.settings.lease_seconds
        change = update(jobs).where(jobs.c.id == id, jobs.c.state == "queued")
        change = change.values(state="running", stage="starting", attempt=jobs.c.attempt + 1, due_at=due)
        with database.write() as connection:
            if (alone and connection.execute(select(ANY_RUNNING)).scalar()) or not connection.execute(change).rowcount:
                return None
            return cls(database, find(connection, jobs, id))

    @property
    def model(self) -> str:
        return model_id(self.job["id"], self.job["attempt"])

    @property
    def _held(self) -> ColumnElement[bool]:
        return (jobs.c.id == self.job["id"]) & (jobs.c.attempt == self.job["attempt"]) & (jobs.c.state == "running")

    def renew(self, progress: dict[str, Any]) -> bool:
        """Extend the lease and record progress. False if the job is no longer this attempt's."""
        due = Now() + self.database.settings.lease_seconds
        with self.database.write() as connection:
            return bool(connection.execute(update(jobs).where(self._held).values(due_at=due, **progress)).rowcount)

    def publish(self, summary: dict[str, Any], seconds: dict[str, float], losses: list[float]) -> None:
        with self.database.write() as connection:
            if finish(connection, self._held, "succeeded", progress=1, model=self.model, losses=losses):
                add_model(connection, self.model, self.job["id"], summary, self.job["spec"]["alias"])
                times = [{"job": self.job["id"], "stage": stage, "seconds": spent} for stage, spent in seconds.items()]
                connection.execute(insert(stage_times), times)

    def conclude(self, result: dict[str, Any]) -> None:
        """End a dry run, which has no model."""
        summary = {name: part for name, part in result.items() if name != "findings"}
        with self.database.write() as connection:
            if finish(connection, self._held, "succeeded", progress=1, result=summary):
                connection.execute(insert(findings).values(job=self.job["id"], rows=result["findings"]))

    def fail(self, error: str) -> None:
        with self.database.write() as connection:
            finish(connection, self._held, "failed", error=error.replace("\0", ""))

    def retry(self, reason: str) -> None:
        with self.database.write() as connection:
            retry_or_fail(connection, self._held, reason, self.database.settings.max_attempts)

    def hand_back(self) -> None:
        """For a shutdown, which is no fault of the job's."""
        with self.database.write() as connection:
            requeue(connection, self._held)
