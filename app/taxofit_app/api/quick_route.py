"""A route that checks its whole query string in one call."""

import inspect
from collections.abc import Callable, Coroutine
from typing import Any
from urllib.parse import parse_qs

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from pydantic import ValidationError, create_model


class QuickRoute(APIRoute):
    """For an `async` endpoint that takes the request and query parameters, and returns a `Response`.

    FastAPI resolves parameters one by one, which takes longer than most of our answers. The
    signature still gives the same checks and the same OpenAPI document.
    """

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        endpoint = self.endpoint
        fields: dict[str, Any] = {
            name: (parameter.annotation, ... if parameter.default is parameter.empty else parameter.default)
            for name, parameter in inspect.signature(endpoint).parameters.items()
            if name != "request"
        }
        validate = create_model("query", **fields).model_validate
        repeatable = {name for name, (annotation, _) in fields.items() if "list[" in str(annotation)}

        async def handle(request: Request) -> Response:
            given = parse_qs(request.scope["query_string"].decode(errors="replace"), keep_blank_values=True)
            try:
                query = validate({name: values if name in repeatable else values[-1] for name, values in given.items()})
            except ValidationError as error:
                raise RequestValidationError(
                    [each | {"loc": ("query", *each["loc"])} for each in error.errors()]
                ) from None
            return await endpoint(request, **vars(query))

        return handle
