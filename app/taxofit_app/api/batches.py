"""What batches have in common: their limits, and being read and answered in a lane."""

import re
from collections.abc import Callable, Coroutine
from itertools import islice
from typing import Any

import orjson
from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from pydantic import BaseModel, ValidationError

from taxofit.errors import InputError, LimitError
from taxofit_app.api.service import service

SMALL_BODY = 4096  # bytes, which the event loop can parse without keeping anyone waiting
_OBJECT = re.compile(rb'\{\s*"\w+"\s*:')  # within a string, the quotation marks would be escaped


def check_k(request: Request, k: int) -> None:
    if k > (limit := service(request).settings.max_k):
        raise LimitError("k", limit, "results", "max_k")


def check_batch(request: Request, size: int, k: int = 1, dimensions: int = 0) -> None:
    settings = service(request).settings
    check_k(request, k)
    for subject, amount, unit, setting in (
        ("The batch", size, "items", "max_batch"),
        ("The batch's size times k", size * k, "results", "max_batch_results"),
        ("The batch's size times the dimensions", size * dimensions, "numbers", "max_batch_numbers"),
    ):
        if amount > getattr(settings, setting):
            raise LimitError(subject, getattr(settings, setting), unit, setting, "Split it")


async def read_body(request: Request) -> bytes:
    """A large one is refused unread if the heavy lane is full."""
    if not re.match(r"(?i)application/([\w.-]+\+)?json\b", request.headers.get("content-type", "application/json")):
        raise InputError("Send JSON, with `Content-Type: application/json`.")
    if int(request.headers.get("content-length", 0)) > SMALL_BODY:
        service(request).heavy.check_room()
    return await request.body()


def parsed[Body: BaseModel](request: Request, content: bytes, shape: type[Body]) -> Body:
    """Items are counted first, since parsing takes twenty times their memory."""
    objects = islice(_OBJECT.finditer(content), service(request).settings.max_batch + 2)
    check_batch(request, sum(1 for _ in objects) - 1)
    try:
        return shape.model_validate(orjson.loads(content))
    except orjson.JSONDecodeError as error:
        raise InputError(f"The body is not JSON: {error}.") from None
    except ValidationError as error:
        raise RequestValidationError([each | {"loc": ("body", *each["loc"])} for each in error.errors()]) from None


def answered_by(handler: Callable[[Request], Coroutine[Any, Any, Response]]) -> type[APIRoute]:
    """A route whose endpoint only describes it. FastAPI would parse its arguments slowly, and on the event loop."""

    class Route(APIRoute):
        def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
            return handler

    return Route
