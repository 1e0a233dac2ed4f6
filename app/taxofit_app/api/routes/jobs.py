from collections.abc import AsyncIterator
from typing import Annotated

import anyio
import orjson
from anyio.to_thread import run_sync
from fastapi import APIRouter, Header, Request, Response
from fastapi.responses import StreamingResponse
from sqlalchemy import RowMapping, select

from taxofit.choices import DEFAULT_ALIAS
from taxofit.constraints.findings import Finding, as_csv
from taxofit.errors import NotFoundError, UnavailableError
from taxofit.pipeline.spec import JobSpec
from taxofit_app import schemas
from taxofit_app.api.redaction import without_server_folders
from taxofit_app.api.service import PAGE_SIZE, Cursor, Limit, attachment, json_response, service, timestamp
from taxofit_worker import tables
from taxofit_worker.jobs import UNFINISHED, cancel, delete_job, findings_of, submit

router = APIRouter(tags=["jobs"])

_EVENT_SECONDS = 0.3


def _shown(request: Request, row: RowMapping) -> schemas.Job:
    models, model = service(request).models, row["model"]
    return {
        "id": row["id"],
        "state": row["state"],
        "stage": row["stage"],
        "progress": row["progress"],
        "losses": row["losses"],
        "attempts": row["attempt"],
        "spec": row["spec"],
        "model": model,
        "query_url": model and f"{request.base_url}neighbors?model={model}&word=",
        "is_default": model is not None and models.known_id(DEFAULT_ALIAS) == model,
        "result": row["result"],
        "error": row["error"] and without_server_folders(row["error"], service(request).settings),
        "created": timestamp(row["created_at"]),
        "finished": row["finished_at"] and timestamp(row["finished_at"]),
    }


@router.post("/jobs", status_code=202)
def create_job(
    request: Request,
    response: Response,
    spec: JobSpec,
    idempotency_key: Annotated[str | None, Header(max_length=255, description="Makes a retry safe.")] = None,
) -> schemas.Job:
    """Queue a job. Once it has its 202, it is finished exactly once or fails with a reason."""
    job = submit(service(request).database, spec, idempotency_key or None)
    service(request).dispatcher.announce(job["id"], job["queue"])
    response.headers["Location"] = f"/jobs/{job['id']}"
    return _shown(request, job)


@router.get("/jobs")
def list_jobs(
    request: Request, state: schemas.State | None = None, limit: Limit = PAGE_SIZE, cursor: Cursor = None
) -> schemas.Page[schemas.Job]:
    query = select(tables.jobs).where(tables.jobs.c.state == state) if state else select(tables.jobs)
    rows, following = service(request).database.page(query, limit, cursor)
    service(request).models_changed()
    return {"items": [_shown(request, row) for row in rows], "next": following}


@router.get("/jobs/{id}")
def get_job(request: Request, id: str) -> schemas.Job:
    job = service(request).database.get(tables.jobs, id)
    if job["model"]:  # whoever sees a job succeed must find its alias moved
        service(request).models_changed()
    return _shown(request, job)


@router.get("/jobs/{id}/findings", response_model=list[Finding])
def job_findings(request: Request, id: str) -> Response:
    """Of a dry run: every term that is missing, composed or left out, and every conflict."""
    return json_response(findings_of(service(request).database, id))


@router.get("/jobs/{id}/findings.csv", response_class=Response, responses={200: {"content": {"text/csv": {}}}})
def job_findings_file(request: Request, id: str) -> Response:
    """The same, for a spreadsheet."""
    return attachment(as_csv(findings_of(service(request).database, id)), "findings.csv", "text/csv")


@router.delete("/jobs/{id}", status_code=204)
def remove_job(request: Request, id: str) -> None:
    """Refused until the job has ended. Its model stays."""
    delete_job(service(request).database, id)


@router.post("/jobs/{id}/cancel")
def cancel_job(request: Request, id: str) -> schemas.Job:
    return _shown(request, cancel(service(request).database, id))


@router.get(
    "/jobs/{id}/events", response_class=StreamingResponse, responses={200: {"content": {"text/event-stream": {}}}}
)
async def job_events(request: Request, id: str) -> StreamingResponse:
    """Server-sent events: the job each time that it changes, up to its end."""

    async def events(job: schemas.Job) -> AsyncIterator[bytes]:
        sent = None
        while True:
            yield b": waiting\n\n" if job == sent else b"data: %b\n\n" % orjson.dumps(job)
            if (sent := job)["state"] not in UNFINISHED:
                return
            await anyio.sleep(_EVENT_SECONDS)
            try:
                job = await run_sync(get_job, request, id)
            except NotFoundError:
                return
            except UnavailableError:
                pass

    headers = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
    return StreamingResponse(
        events(await run_sync(get_job, request, id)), headers=headers, media_type="text/event-stream"
    )
