"""Every error as `application/problem+json`. This is the one place that gives errors their statuses."""

import json
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from taxofit.errors import DamagedModelError, NotFoundError, TaxofitError, UnavailableError, UnknownWordError, explain
from taxofit.support.cancellation import Abandoned
from taxofit_app.schemas import Problem
from taxofit_worker.disk import NO_ROOM
from taxofit_worker.errors import BusyError, ConflictError, DiskFullError, QueueFullError

MEDIA_TYPE = "application/problem+json"
_STATUSES = {
    NotFoundError: 404,
    ConflictError: 409,
    DamagedModelError: 409,
    QueueFullError: 429,
    BusyError: 429,
    DiskFullError: 507,
    UnavailableError: 503,
}


def problem(status: int, detail: str) -> Problem:
    return {"type": "about:blank", "title": HTTPStatus(status).phrase, "status": status, "detail": detail}


def problem_of(error: TaxofitError) -> Problem:
    found = problem(next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 422), str(error))
    if isinstance(error, UnknownWordError):
        found["suggestions"] = error.suggestions
    return found


def refusal(found: Problem, headers: Any = None) -> Response:
    headers = {"Retry-After": "5"} if found["status"] in (429, 503) else headers
    body = {**found, "error": {"message": found["detail"]}}  # where OpenAI's clients look for the cause
    return Response(json.dumps(body), found["status"], headers, MEDIA_TYPE)


async def _handle(request: Request, error: Exception) -> Response:
    if isinstance(error, TaxofitError):
        return refusal(problem_of(error))
    if isinstance(error, RequestValidationError):
        advice = " Send JSON, with `Content-Type: application/json`." if isinstance(error.body, bytes) else ""
        return refusal(problem(422, f"{explain(error.errors()[:5])}.{advice}"))
    if isinstance(error, HTTPException):
        return refusal(problem(error.status_code, error.detail), error.headers)
    if isinstance(error, ClientDisconnect):
        return refusal(problem(400, "The request was cut off."))
    if isinstance(error, Abandoned):  # only the log and the metrics see this; 499 is nginx's number for it
        return Response(status_code=499)
    if isinstance(error, OSError) and error.errno in NO_ROOM:
        return refusal(problem_of(DiskFullError()))
    raise error


async def _apologise(request: Request, error: Exception) -> Response:
    return refusal(problem(500, "This is a fault in taxofit. The server's log has the details."))


def install(app: FastAPI) -> None:
    for kind in TaxofitError, RequestValidationError, HTTPException, ClientDisconnect, Abandoned, OSError:
        app.add_exception_handler(kind, _handle)
    app.add_exception_handler(Exception, _apologise)
