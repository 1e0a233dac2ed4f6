"""For each query, a GET that takes one question and a POST that takes many. Both are made from its declaration."""

from functools import partial
from typing import Annotated, Any, TypedDict
from urllib.parse import parse_qs

import fastapi
import orjson
from fastapi import APIRouter, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model

from taxofit.choices import DEFAULT_ALIAS
from taxofit.errors import UnknownWordError
from taxofit.model import QUERIES
from taxofit.queries.base import Query, takes_list
from taxofit.support.arrays import blocks
from taxofit_app import schemas
from taxofit_app.api.batches import SMALL_BODY, answered_by, check_batch, check_k, parsed, read_body
from taxofit_app.api.problems import problem_of
from taxofit_app.api.service import json_response, service

AnyQuery = Query[..., Any, Any]

_QUICK_K, _QUICK_ITEMS = 100, 16
_NUMBERS_AT_ONCE, _NUMBERS_PER_RESULT = 400_000, 10  # as Python objects, before they become JSON
_MODEL_FIELD: Any = Annotated[str, Field(description="An id or an alias.")], DEFAULT_ALIAS


def _word_types(query: AnyQuery) -> dict[str, Any]:
    return {
        name: Annotated[str, Field(min_length=int(query.takes_words), examples=[example])]
        for name, example in zip(query.words, query.examples, strict=True)
    }


def _question(request: Request, parameters: type[BaseModel], repeatable: set[str]) -> dict[str, Any]:
    """The whole query string, checked in one call."""
    given = parse_qs(request.scope["query_string"].decode(errors="replace"), keep_blank_values=True)
    try:
        return vars(parameters.model_validate({name: v if name in repeatable else v[-1] for name, v in given.items()}))
    except ValidationError as error:
        raise RequestValidationError([each | {"loc": ("query", *each["loc"])} for each in error.errors()]) from None


def _is_heavy(query: AnyQuery, options: dict[str, Any]) -> bool:
    return query.is_slow(options) or options.get("k", 0) > _QUICK_K


def _add_get(router: APIRouter, query: AnyQuery) -> None:
    fields: dict[str, Any] = _word_types(query) | {"model": _MODEL_FIELD}
    fields |= {name: (field.annotation, field) for name, field in query.options.model_fields.items()}
    parameters = create_model(f"{query.name}_question", __config__=ConfigDict(allow_inf_nan=False), **fields)
    repeatable = {name for name, field in parameters.model_fields.items() if takes_list(field)}

    def described(question: Annotated[parameters, fastapi.Query()]) -> None: ...

    async def ask(request: Request) -> Response:
        options, running = _question(request, parameters, repeatable), service(request)
        id, data = await running.models.get(options.pop("model"))
        answer = partial(query.answer, data, {name: options.pop(name) for name in query.words}, options)
        check_k(request, options.get("k", 0))
        # Most answers take less time than a hop to a thread would. Only scans and transformers leave the loop.
        if _is_heavy(query, options) or data.has_transformer or ("k" in options and not data.searches_quickly):
            found = await running.light.run(request, answer)
        else:
            found = answer()
        found["model"] = id
        return json_response(found)

    router.add_api_route(
        f"/{query.name}",
        described,
        name=query.name,
        description=query.description,
        response_model=query.answer_type,
        tags=["queries"],
        route_class_override=answered_by(ask),
    )


def _answer_batch(request: Request, query: AnyQuery, batch: BaseModel) -> Response:
    options = vars(batch)
    items, name = options.pop("items"), options.pop("model")
    id, data = service(request).models.open(name)
    k, dimensions = options.get("k", 1), data.space(options["space"]).vectors.shape[1] if query.gives_vector else 0
    check_batch(request, len(items), k, dimensions)
    parts = []
    for block in blocks(len(items), max(_NUMBERS_AT_ONCE // max(dimensions, _NUMBERS_PER_RESULT * k), 1)):
        answers = query.answers(data, items[block], options)
        results = [{"error": problem_of(each)} if isinstance(each, UnknownWordError) else each for each in answers]
        parts.append(orjson.Fragment(orjson.dumps(results)[1:-1]))
    return json_response({"model": id, "results": parts})


def _add_post(router: APIRouter, query: AnyQuery) -> None:
    item = TypedDict(f"{query.name}_item", _word_types(query))  # type: ignore[misc]
    items = list[item], Field(fail_fast=True)
    body = create_model(f"{query.name}_batch", __base__=query.options, items=items, model=_MODEL_FIELD)

    def described(batch: body) -> None: ...

    async def ask_many(request: Request) -> Response:
        content, lane = await read_body(request), service(request).heavy
        batch = parsed(request, content, body) if len(content) <= SMALL_BODY else None
        if batch and len(vars(batch)["items"]) <= (1 if _is_heavy(query, vars(batch)) else _QUICK_ITEMS):
            lane = service(request).light
        return await lane.run(request, lambda: _answer_batch(request, query, batch or parsed(request, content, body)))

    router.add_api_route(
        f"/{query.name}",
        described,
        methods=["POST"],
        name=f"{query.name} in a batch",
        description="Many questions to a request. An unknown word fails its own item, and not the batch.",
        response_model=schemas.Batch[query.answer_type],  # type: ignore[name-defined]
        tags=["batches"],
        route_class_override=answered_by(ask_many),
    )


router = APIRouter()
for add in _add_get, _add_post:  # routes are tried in order, and single questions are the most sensitive to delay
    for each in QUERIES:
        add(router, each)
